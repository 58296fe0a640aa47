//! A project for the tests of navigation, in which one document is typed over, with `¦` for the cursor.

use std::fs;

use lsp_server::ResponseError;
use serde_json::{Value, json};

use super::editor::{Editor, Project, items, offset, position};

pub const CURSOR: char = '¦';

pub const BANK: &[(&str, &str)] = &[
    (
        "Account",
        "has owner Text
has balance Number with value >= 0
constant Limit = 500
Withdrawn(amount Number, fee = 0) Account
	Account(\"é😀\", 50).Withdrawn(20, fee = 1).balance is 29
	let rest = balance - amount - fee
	Account(value, balance = rest)
Withdrawn(text) Account
	Account(\"a\", 5).Withdrawn(\"2\").balance is 3
	Withdrawn(text to Number)
IsRich = balance > Limit
",
    ),
    (
        "office/Branch",
        "has accounts
has Clock
Now Number
	Branch.Now is 0
	accounts.Length
Richest(account) Boolean
	Branch.Richest(Account(\"b\", 900))
	for any account
		account.IsRich or account.balance <= Account.Limit
	for accounts + account
		IsRich
",
    ),
    ("Clock", "Now Number\n"),
    ("Sundial", "has Clock\nNow Number\n\tSundial.Now is 12\n\t12\n"),
    ("Alarm", "has source Clock\nRings Boolean\n\tAlarm(Sundial).Rings\n\tsource.Now > 6\n"),
    (
        "Money",
        "has cents Number\nfrom(euros Number, cents Number)\n\tMoney(1, cents = 5).cents is 105\n\teuros * 100 + cents\n",
    ),
    ("Colour", "constant Red\nconstant Green\n"),
];

pub struct Marked {
    pub project: Project,
    pub editor: Editor,
}

impl Marked {
    pub fn new(files: &[(&str, &str)]) -> Marked {
        let project = Project::new(files);
        Marked { editor: Editor::start(&project), project }
    }

    /// Opens the text as the file's unsaved one, and gives the parameters of a request at its cursor.
    pub fn type_in(&mut self, name: &str, marked: &str) -> Value {
        let (uri, text) = (self.project.uri(name), marked.replace(CURSOR, ""));
        self.editor.open(&uri, &text);
        let cursor = marked.find(CURSOR).expect("a cursor");
        json!({ "textDocument": { "uri": uri }, "position": position(&text, cursor) })
    }

    /// The parameters of a request about a saved file, at the cursor in the first place that reads like `marked`.
    pub fn point_at(&self, name: &str, marked: &str) -> Value {
        let text = self.text(&self.project.uri(name));
        let start = text.find(&marked.replace(CURSOR, "")).unwrap_or_else(|| panic!("no {marked} in {name}"));
        let cursor = position(&text, start + marked.find(CURSOR).expect("a cursor"));
        json!({ "textDocument": { "uri": self.project.uri(name) }, "position": cursor })
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.editor.try_request(&format!("textDocument/{method}"), params)
    }

    /// Of an open document, or else of the file.
    pub fn text(&self, uri: &str) -> String {
        let saved = || fs::read_to_string(path_of(uri)).unwrap();
        self.editor.documents.get(uri).map_or_else(saved, |(text, _)| text.clone())
    }

    /// Each location as `Type:line word`, with lines from 1.
    pub fn listed(&self, locations: &Value) -> String {
        let describe = |location: &Value| {
            let (uri, range) = (location["uri"].as_str().unwrap(), &location["range"]);
            let (text, line) = (self.text(uri), range["start"]["line"].as_u64().unwrap() + 1);
            let word = &text[offset(&text, &range["start"])..offset(&text, &range["end"])];
            format!("{}:{line} {word}", uri.rsplit('/').next().unwrap().trim_end_matches(".strict")).trim().to_owned()
        };
        items(locations).iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

pub fn path_of(uri: &str) -> String {
    uri.trim_start_matches(if cfg!(windows) { "file:///" } else { "file://" })
        .replace("%20", " ")
        .replace("%C3%A9", "é")
}

/// Reports all cases that differ at once.
#[track_caller]
pub fn assert_all<'c>(outcomes: impl IntoIterator<Item = (&'c str, String, &'c str)>) {
    let wrong = outcomes.into_iter().filter(|(_, got, expected)| got != expected);
    let wrong: String =
        wrong.map(|(case, got, expected)| format!("{case:?}\n  got: {got:?}\n  not: {expected:?}\n")).collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
