//! The tools as an agent sees them. One table gives their schemas and checks their arguments.

use serde_json::{Map, Value, json};

use crate::answer::shortened;
use crate::messages::whole_number;

pub(crate) const INSTRUCTIONS: &str = "\
Tools for projects in the Strict language (.strict files), where every method starts with its tests. \
Before writing Strict, call `doc` with no arguments: it gives the whole language on one page. \
After each edit call `test`, which takes milliseconds; to try a change without saving it, pass it as `text`. \
When the tests pass, `check` finds broken style rules and `mutants` finds missing tests. \
No tool writes files or runs the tests of `slow` methods.";

pub(crate) const USUAL_LIMIT: i64 = 20;
const HIGHEST_LIMIT: i64 = 200;
const MOST_CANDIDATES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tool {
    Check,
    Test,
    Values,
    Mutants,
    Suggest,
    TryCandidates,
    Evaluate,
    Doc,
    Explain,
}

#[derive(Clone, Copy)]
enum ParameterType {
    Text,
    Limit,
    Candidates,
}

#[derive(Clone, Copy)]
struct Parameter {
    name: &'static str,
    ty: ParameterType,
    is_required: bool,
    about: &'static str,
}

const fn optional(name: &'static str, about: &'static str) -> Parameter {
    Parameter { name, ty: ParameterType::Text, is_required: false, about }
}

const fn required(name: &'static str, about: &'static str) -> Parameter {
    Parameter { is_required: true, ..optional(name, about) }
}

const PATH: Parameter = optional("path", "A .strict file or a folder, from the project's folder. Default: all of it.");
const FILE: Parameter = required("path", "A .strict file, from the project's folder.");
const TEXT: Parameter = optional(
    "text",
    "The whole text of the file at `path`, used instead of what is on disk. The file need not exist. Indent with tabs.",
);
const METHOD: Parameter = required("method", "The method's name, such as `Squared`, `+` or `to Text`.");
const ONLY: Parameter = optional("method", "Report only on the methods of this name, such as `Squared` or `to Text`.");
const LIMIT: Parameter = Parameter { ty: ParameterType::Limit, ..optional("limit", "The most entries to list.") };
const CANDIDATES: Parameter = Parameter {
    ty: ParameterType::Candidates,
    ..required("candidates", "Bodies without header and tests. Start lines at the margin; indent blocks with tabs.")
};
const EXPRESSION: Parameter = required("expression", "One line, such as `(3, 1, 2).Sorted` or `Account(50).balance`.");
const SCOPE: Parameter = optional("path", "The folder whose types are nearest. Default: the project's folder.");
const NAME: Parameter = optional(
    "name",
    "A type (`List`), a method (`Text.Split`, or `Split` in any type), or `*` to list all types. Default: the language.",
);
const RULE: Parameter = optional("rule", "Such as `MethodMustHaveTest`. Default: list all rules.");

impl Tool {
    pub const ALL: [Tool; 9] = {
        use Tool::*;
        [Check, Test, Values, Mutants, Suggest, TryCandidates, Evaluate, Doc, Explain]
    };

    pub fn named(name: &str) -> Option<Tool> {
        Tool::ALL.into_iter().find(|tool| tool.entry().0 == name)
    }

    /// The name, the parameters and the description.
    fn entry(self) -> (&'static str, &'static [Parameter], &'static str) {
        match self {
            Tool::Check => (
                "check",
                &[PATH, TEXT, LIMIT],
                "List compile errors and broken style rules, errors first, each with its place and a hint. Runs no \
                 tests. `fixable` counts those that `strict check --fix` repairs.",
            ),
            Tool::Test => (
                "test",
                &[PATH, TEXT, ONLY, LIMIT],
                "Compile and run the unit tests of a file, a folder or unsaved text. Gives counts, compile errors, \
                 and each failure with the value it got; a false property comes with a minimal counterexample. Tests \
                 of `slow` methods, and those that need code with an error, count as skipped. With `text` and no \
                 `method`, the tests of the files that use it run too.",
            ),
            Tool::Values => (
                "values",
                &[FILE, TEXT, ONLY, LIMIT],
                "Run a file's unit tests and show what each line of code computed, such as `sum = 5 + 3 = 8`, and \
                 how often it ran; 0 hits means that none of them reaches it. Use it in place of logging to see \
                 why a test fails.",
            ),
            Tool::Mutants => (
                "mutants",
                &[PATH, TEXT, ONLY, LIMIT],
                "Find missing tests: make small changes to the code in memory, and list those that no test notices, \
                 most with a `killing_test` line to add below the method's header. Those that a failing test \
                 reaches stay `unjudged`. An \
                 `undecided` mutant may mean the same as the code, and is no fault.",
            ),
            Tool::Suggest => (
                "suggest",
                &[FILE, METHOD, TEXT],
                "Search for up to five small bodies that pass a method's tests, smallest first. The method needs a \
                 header and tests, but no code. A body can pass few tests by chance, so read it before using it.",
            ),
            Tool::TryCandidates => (
                "try_candidates",
                &[FILE, METHOD, CANDIDATES, TEXT],
                "Judge several bodies for one method against its tests in one call, without changing the file. Gives \
                 the numbers of those that pass, from 1, and for each other the first compile error or failed test.",
            ),
            Tool::Evaluate => (
                "evaluate",
                &[EXPRESSION, SCOPE],
                "Give the value of a Strict expression as code, with the library and the project's saved types in \
                 scope. It runs like a unit test: at most 10 million steps and 256 MB, and it may read the project's \
                 files, but not write, wait or start a process.",
            ),
            Tool::Doc => (
                "doc",
                &[NAME],
                "With no arguments, the whole Strict language on one page. With a name, the members and method \
                 headers of a library or project type, with their tests as examples.",
            ),
            Tool::Explain => {
                ("explain", &[RULE], "Describe the `rule` of a diagnostic, with a wrong and a right example.")
            }
        }
    }

    pub fn listing(self) -> Value {
        let (name, parameters, description) = self.entry();
        let properties: Map<_, _> = parameters.iter().map(|each| (each.name.into(), each.schema())).collect();
        let required: Vec<_> = parameters.iter().filter(|each| each.is_required).map(|each| each.name).collect();
        let mut listing = json!({
            "name": name,
            "description": description,
            "inputSchema": {
                "type": "object", "properties": properties, "required": required, "additionalProperties": false,
            },
            "annotations": { "readOnlyHint": true, "openWorldHint": false },
        });
        if let Some(schema) = self.output_schema() {
            listing["outputSchema"] = schema;
        }
        listing
    }

    /// `doc` and `explain` answer with a page of text.
    fn output_schema(self) -> Option<Value> {
        let tested = ["passed", "failed", "skipped", "errors"];
        let (counts, lists, texts): (&[&str], &[&str], &[&str]) = match self {
            Tool::Check => (&["issues", "fixable"], &["diagnostics", "left_out"], &[]),
            Tool::Test => (&tested, &["diagnostics", "failures", "left_out"], &["note"]),
            Tool::Values => (&tested, &["diagnostics", "failures", "lines"], &["note"]),
            Tool::Mutants => (
                &["passed", "failed", "skipped", "errors", "killed", "survived", "undecided", "unjudged"],
                &["diagnostics", "failures", "left_out", "mutants"],
                &["note"],
            ),
            Tool::Suggest => (&[], &["suggestions", "diagnostics"], &["reason"]),
            Tool::TryCandidates => (&[], &["passing", "failures"], &[]),
            Tool::Evaluate => (&[], &["diagnostics", "trace"], &["value", "error", "log"]),
            Tool::Doc | Tool::Explain => return None,
        };
        let mut properties = json!({
            "ok": { "type": "boolean", "description": "Whether all is well, or something was found that passes." },
            "omitted": { "type": "integer", "description": "Entries left out to keep the answer short." },
        });
        counts.iter().for_each(|&name| properties[name] = json!({ "type": "integer" }));
        texts.iter().for_each(|&name| properties[name] = json!({ "type": "string" }));
        for &name in lists {
            let entry = match name {
                "suggestions" | "trace" => "string",
                "passing" => "integer",
                _ => "object",
            };
            properties[name] = json!({ "type": "array", "items": { "type": entry } });
        }
        Some(json!({ "type": "object", "properties": properties, "required": ["ok"] }))
    }

    /// A null stands for an argument that is left out.
    pub fn validate(self, arguments: &Value) -> Result<(), String> {
        let (tool, parameters, _) = self.entry();
        if !arguments.is_object() && !arguments.is_null() {
            return Err("`arguments` must be an object".into());
        }
        let mut given = arguments.as_object().into_iter().flat_map(Map::keys);
        if let Some(unknown) = given.find(|name| parameters.iter().all(|each| each.name != *name)) {
            let known: Vec<_> = parameters.iter().map(|each| format!("`{}`", each.name)).collect();
            return Err(format!(
                "`{tool}` has no argument `{}`; it takes {}",
                shortened(unknown, 100),
                known.join(", ")
            ));
        }
        parameters.iter().try_for_each(|each| each.validate(&arguments[each.name]))
    }
}

impl Parameter {
    fn schema(&self) -> Value {
        let mut schema = match self.ty {
            ParameterType::Text => json!({ "type": "string" }),
            ParameterType::Limit => {
                json!({ "type": "integer", "minimum": 1, "maximum": HIGHEST_LIMIT, "default": USUAL_LIMIT })
            }
            ParameterType::Candidates => {
                json!({ "type": "array", "items": { "type": "string" }, "minItems": 1, "maxItems": MOST_CANDIDATES })
            }
        };
        schema["description"] = self.about.into();
        schema
    }

    fn validate(&self, given: &Value) -> Result<(), String> {
        let are_candidates =
            |all: &Vec<Value>| (1..=MOST_CANDIDATES).contains(&all.len()) && all.iter().all(Value::is_string);
        let wanted = match self.ty {
            _ if given.is_null() && self.is_required => return Err(format!("`{}` is missing", self.name)),
            _ if given.is_null() => return Ok(()),
            ParameterType::Text if !given.is_string() => "a string".into(),
            ParameterType::Limit if !whole_number(given).is_some_and(|limit| (1..=HIGHEST_LIMIT).contains(&limit)) => {
                format!("a whole number from 1 to {HIGHEST_LIMIT}")
            }
            ParameterType::Candidates if !given.as_array().is_some_and(are_candidates) => {
                format!("an array of 1 to {MOST_CANDIDATES} strings")
            }
            _ => return Ok(()),
        };
        Err(format!("`{}` must be {wanted}", self.name))
    }
}
