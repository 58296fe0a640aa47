//! The options that a client can set.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    pub inlay_hints: bool,
    pub code_lenses: bool,
    pub mutants: bool,
    pub allow_untested: bool,
    /// The client wants the notifications of `messages`.
    pub results: bool,
}

impl Settings {
    pub fn new(options: &Value) -> Settings {
        let results = options["results"] == true;
        Settings { inlay_hints: true, code_lenses: true, mutants: true, allow_untested: false, results }
            .changed(options)
    }

    /// What the options do not name stays as it is.
    pub fn changed(self, options: &Value) -> Settings {
        let option = |name: &str, earlier| options[name].as_bool().unwrap_or(earlier);
        Settings {
            inlay_hints: option("inlayHints", self.inlay_hints),
            code_lenses: option("codeLenses", self.code_lenses),
            mutants: option("mutants", self.mutants),
            allow_untested: option("allowUntested", self.allow_untested),
            results: self.results,
        }
    }
}
