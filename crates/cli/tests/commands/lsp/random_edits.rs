//! After random edits, in documents and on disk, a server shows what a fresh one does. `STRICT_SEEDS=100` tries more.

use std::collections::BTreeMap;
use std::{env, fs};

use fastrand::Rng;
use serde_json::{Value, json};

use super::editor::{Editor, Project, Shown, items};

const FILES: [(&str, &str); 6] = [
    ("Rate", "constant Base = 2\nVat Number\n\tVat is 2\n\tBase\nTip(number) Number\n\tTip(10) is 1\n\tnumber / 10\n"),
    ("bills/Bill", "has number\nGross Number\n\tBill(10).Gross is 12\n\tnumber + Rate.Vat\nSaved slow\n\tDiary.Save\n"),
    (
        "bills/Guest",
        "Paid Number\n\tPaid is Lamp(13, \"é😀\").watts\n\tfor any tip Number\n\t\tRate.Tip(tip) is tip / 10\n\tBill(11).Gross\n",
    ),
    ("Lamp", "has watts Number\nhas colour Text\nName = \"😀 \" + colour\n"),
    ("Maths", "Less(first Generic, second Generic) Generic\n\tLess(3, 1) is 2\n\tfirst - second\n"),
    (
        "Diary",
        "Save\n\tlogger.Log(Maths.Less(2, 1))\nRows Number\n\tfor (1, 2)\n\t\tMaths.Less(Rows, value) > 0\n\t3\n",
    ),
];
const WORDS: [&str; 16] = [
    "",
    "1",
    "true",
    "\"é😀\"",
    "Rate",
    "Lamp",
    "watts",
    "colour",
    "Maths.Less(true, true)",
    "File(\"a\").Delete",
    "\n",
    "\n\t",
    "\r\n",
    "(",
    " is ",
    "bills/Rate",
];

/// Without what depends on the past, or comes only after a pause.
fn essence(shown: &Shown) -> BTreeMap<&String, Value> {
    let describe = |uri: &str| {
        let diagnostics = shown.diagnostics.get(uri).map_or(&[][..], |params| items(&params["diagnostics"]));
        let diagnostics: Vec<_> = diagnostics.iter().filter(|found| found["code"] != "MethodAlreadyExists").collect();
        let test = |test: &Value| json!([test["id"], test["line"], test["status"], test["message"]]);
        json!([diagnostics, shown.tests_of(uri).into_iter().map(test).collect::<Vec<_>>()])
    };
    let all = shown.tests.keys().chain(shown.diagnostics.keys()).map(|uri| (uri, describe(uri)));
    all.filter(|(uri, essence)| shown.tests.contains_key(*uri) || *essence != json!([[], []])).collect()
}

/// Replaces a digit, which mostly still compiles, or else a word, a line or nothing.
fn edit(editor: &mut Editor, uri: &str, random: &mut Rng) {
    let text = editor.text(uri);
    let digits: Vec<_> = text.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at).collect();
    if let Some(at) = random.choice(digits).filter(|_| random.bool()) {
        return editor.splice(uri, at..at + 1, &random.u8(1..4).to_string());
    }
    let is_cut = |at: usize| text.is_char_boundary(at) && !text[..at].ends_with('\r');
    let cuts: Vec<_> = (0..=text.len()).filter(|&at| is_cut(at)).collect();
    let at = cuts[random.usize(..cuts.len())];
    let around = |is_end: fn(char) -> bool| {
        let start = text[..at].rfind(is_end).map_or(0, |before| text.ceil_char_boundary(before + 1));
        start..text[at..].find(is_end).map_or(text.len(), |length| at + length)
    };
    let bytes = match random.u8(..8) {
        0 => at..at,
        1 => around(|letter| letter == '\n' || letter == '\r'),
        _ => around(|letter| !letter.is_alphanumeric()),
    };
    editor.splice(uri, bytes, random.choice(WORDS).unwrap());
}

fn change_something(editor: &mut Editor, project: &Project, random: &mut Rng) {
    let (name, original) = random.choice(FILES).unwrap();
    let name = if name == "Rate" && random.bool() { "bills/Rate" } else { name };
    let uri = project.uri(name);
    let is_open = editor.documents.contains_key(&uri);
    match random.u8(..12) {
        0 if is_open => return editor.close(&uri),
        1 if is_open => project.write(name, editor.text(&uri)),
        2 => project.write(name, original),
        3 if random.u8(..4) == 0 => _ = fs::remove_file(project.path(name)),
        4..7 if is_open => return editor.splice(&uri, 0..editor.text(&uri).len(), original),
        _ if is_open => return edit(editor, &uri, random),
        _ => return editor.open(&uri, original),
    }
    // The server would notice by itself, but not by the time of the next request.
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": uri, "type": 2 }] }));
}

#[test]
fn a_server_that_followed_edits_agrees_with_a_fresh_one() {
    let mut faults = 0;
    for seed in 0..env::var("STRICT_SEEDS").map_or(3, |count| count.parse().unwrap()) {
        let (project, mut random) = (Project::new(&FILES), Rng::with_seed(seed));
        let mut editor = Editor::start(&project);
        assert_eq!(
            [&editor.shown.status["passed"], &editor.shown.status["errors"]],
            [8, 0],
            "{:#?}",
            editor.shown.diagnostics
        );
        for step in 0..25 {
            for _ in 0..random.u8(1..5) {
                change_something(&mut editor, &project, &mut random);
                // Without a wait, the next change cancels the round.
                random.bool().then(|| editor.settle());
            }
            let mut fresh = Editor::start(&project);
            editor.documents.iter().for_each(|(uri, (text, _))| fresh.open(uri, text));
            editor.settle();
            fresh.settle();
            assert_eq!(
                essence(&editor.shown),
                essence(&fresh.shown),
                "seed {seed}, step {step}: {:#?}",
                editor.documents
            );
            for count in ["passed", "failed", "skipped", "errors"] {
                assert_eq!(editor.shown.status[count], fresh.shown.status[count], "seed {seed}, step {step}");
            }
            faults += editor.shown.status["failed"].as_u64().unwrap();
        }
    }
    assert!(faults > 0);
}
