//! Each code action, by the text before and after it.

use serde_json::{Value, json};

use super::editor::{Editor, Project, items, position, uri};

/// The start of the action's title, the text with `|` for the cursor, and the text after the action.
const CASES: &[(&str, &str, &str)] = &[
    ("Fill in", "Two = 2\nHalf Number\n\tHalf is|\n\tTwo / 4\n", "Two = 2\nHalf Number\n\tHalf is 0.5\n\tTwo / 4\n"),
    ("Fill in", "Hi Text\r\n  Hi + \"😀\" is |\r\n  \"é\"\r\n", "Hi Text\r\n  Hi + \"😀\" is \"é😀\" \r\n  \"é\"\r\n"),
    (
        "Fill in",
        "mutable Count = 0\nAdvance\n\tmutable sample = Sample\n\tsample.Advance\n\tsample.Count is|\n\tCount = Count + 1\n",
        "mutable Count = 0\nAdvance\n\tmutable sample = Sample\n\tsample.Advance\n\tsample.Count is 1\n\tCount = Count + 1\n",
    ),
    ("Fill in", "Two = 2\nAccepts\n\tTwo is 2\n\tTwo + 1 is|\n", "Two = 2\nAccepts\n\tTwo is 2\n\tTwo + 1 is 3\n"),
    ("Fill in", "Big(number) Boolean\n\tBig(9) is|\n\tnumber > 1\n", "Big(number) Boolean\n\tBig(9)\n\tnumber > 1\n"),
    (
        "Fill in",
        "At(number) Number\n\tAt(9) is|\n\t(1, 2)(number)\n",
        "At(number) Number\n\tAt(9) is IndexOutOfRange\n\t(1, 2)(number)\n",
    ),
    (
        "Add a test",
        "has number\n|Plus(other Number) Number\n\tnumber + other\n",
        "has number\nPlus(other Number) Number\n\tSample(1).Plus(1) is 2\n\tnumber + other\n",
    ),
    (
        "Add a test",
        "has number\nTwice = number| * 2\n",
        "has number\nTwice Number\n\tSample(1).Twice is 2\n\tnumber * 2\n",
    ),
    (
        "Add a test",
        "|Twice(number) Number\n\tTwice(1) is 2\n\tTwice(2) is 4\n\tnumber * 2\n",
        "Twice(number) Number\n\tTwice(1) is 2\n\tTwice(2) is 4\n\tTwice(3) is 6\n\tnumber * 2\n",
    ),
    (
        "Add a test",
        "|IsShort(text) Boolean\n\tIsShort(\"a\")\n\ttext.Length < 2\n",
        "IsShort(text) Boolean\n\tIsShort(\"a\")\n\tIsShort(\"b\")\n\ttext.Length < 2\n",
    ),
    ("Add a test", "Broken| Number\n\tmissing\n", "Broken Number\n\tBroken is not Error\n\tmissing\n"),
    (
        "Add the counterexample",
        "Same(number) Number\n\tfor any given Number\n\t\t|Same(given) is given\n\tnumber + 1\n",
        "Same(number) Number\n\tSame(0) is 0\n\tfor any given Number\n\t\tSame(given) is given\n\tnumber + 1\n",
    ),
    (
        "Add the test `Big(3) is false`",
        "Big(number) Boolean\n\tBig(9)\n\tBig(0) is false\n\tnumber |> 3\n",
        "Big(number) Boolean\n\tBig(9)\n\tBig(0) is false\n\tBig(3) is false\n\tnumber > 3\n",
    ),
    (
        "Use the body `number * number`",
        "Square|(number) Number\n\tSquare(3) is 9\n\tSquare(5) is 25\n",
        "Square(number) Number\n\tSquare(3) is 9\n\tSquare(5) is 25\n\tnumber * number\n",
    ),
    (
        "Use a suggested body",
        "Square(number) Number\n\t|Square(3) is 9\n\tSquare(5) is 25\n\tlet same = number\n\tsame\nOne = 1\n",
        "Square(number) Number\n\tSquare(3) is 9\n\tSquare(5) is 25\n\tnumber * number\nOne = 1\n",
    ),
    (
        "Use `numbers.Sum`",
        "has numbers\n|Total Number\n\tSample(1, 2, 4).Total is 7\n\tfor numbers\n\t\tvalue\n",
        "has numbers\nTotal Number\n\tSample(1, 2, 4).Total is 7\n\tnumbers.Sum\n",
    ),
    (
        "",
        "Hi Text\n\tHi is \"😀\"\n\t|let face = \"😀\"\n\tface\n",
        "Hi Text\n\tHi is \"😀\"\n\tconstant face = \"😀\"\n\tface\n",
    ),
    ("Format", "One| =  1\r\nTwo = 2\r\n", "One = 1\r\nTwo = 2\r\n"),
    (
        "Add a test",
        "has number\r\nTwice = number| * 2\r\n",
        "has number\r\nTwice Number\r\n\tSample(1).Twice is 2\r\n\tnumber * 2\r\n",
    ),
    ("Format", "\u{feff}|One  = 1\n", "One = 1\n"),
];

/// Some actions come only once typing has paused, and then a `strict/lines` follows.
fn action(editor: &mut Editor, uri: &str, cursor: usize, title: &str) -> Value {
    let place = position(editor.text(uri), cursor);
    let range = json!({ "start": place, "end": place });
    let params = json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
    editor.settle();
    loop {
        let (seen, actions) = (editor.shown.log.len(), editor.request("textDocument/codeAction", params.clone()));
        if let Some(found) = items(&actions).iter().find(|found| found["title"].as_str().unwrap().starts_with(title)) {
            return found.clone();
        }
        editor.wait_until(|shown| shown.log[seen..].iter().any(|(method, _)| method == "strict/lines"));
    }
}

fn take_actions(mut start: Value) {
    let project = Project::new(&[]);
    (start["rootUri"], start["initializationOptions"]) = (uri(&project.root).into(), json!({ "results": true }));
    let (mut editor, uri) = (Editor::start_with(start), project.uri("Sample"));
    for (title, before, after) in CASES {
        editor.open(&uri, &before.replace('|', ""));
        let mut action = action(&mut editor, &uri, before.find('|').unwrap(), title);
        if action["data"].is_object() {
            action = editor.request("codeAction/resolve", action);
        }
        match action["command"] {
            Value::String(_) => _ = editor.request("workspace/executeCommand", action),
            Value::Object(_) => _ = editor.request("workspace/executeCommand", action["command"].take()),
            _ => editor.apply(&action["edit"]),
        }
        assert_eq!(editor.text(&uri), *after, "{title}");
        editor.close(&uri);
    }
}

#[test]
fn a_client_that_resolves_edits_can_take_each_action() {
    take_actions(json!({}));
}

#[test]
fn a_plain_client_can_take_each_action() {
    take_actions(json!({ "capabilities": { "workspace": { "applyEdit": true } } }));
}

#[test]
fn a_client_that_knows_literals_but_cannot_resolve_them_can_take_each_action() {
    let literals = json!({ "codeAction": { "codeActionLiteralSupport": {} } });
    take_actions(json!({ "capabilities": { "textDocument": literals, "workspace": { "applyEdit": true } } }));
}

#[test]
fn a_new_test_has_values_of_the_projects_types() {
    let project = Project::new(&[
        ("Money", "has cents Number with value > 100\nhas Unit Text\n"),
        ("Colour", "constant Red\nconstant Green\n"),
        ("Clock", "Now Number\n"),
        ("Stopped", "has Clock\nhas hour Number\nNow Number\n\tStopped(3).Now is 3\n\thour\n"),
    ]);
    let (mut editor, uri) = (Editor::start(&project), project.uri("Sample"));
    let mut added_to = |text: &str| {
        editor.open(&uri, text);
        let add = action(&mut editor, &uri, text.find("Probed").unwrap(), "Add a test");
        let resolved = editor.request("codeAction/resolve", add);
        editor.apply(&resolved["edit"]);
        editor.settle();
        let new = editor.text(&uri).lines().find(|line| !text.contains(line)).unwrap().trim().to_owned();
        (new, editor.shown.statuses(&uri).replace("cached", "passed"), editor.text(&uri).to_owned())
    };
    for text in [
        "has money\nProbed Number\n\tmoney.cents\n",
        "Probed(money) Money\n\tMoney(money, cents = money.cents + 1)\n",
        "has moneys\nProbed(table Dictionary(Text, Money)) Number\n\tmoneys.Length + table.Length\n",
        "has pair (Money, Colour)\nProbed(other) Boolean\n\tpair is other.pair\n",
        "has Next Sample or None\nProbed(generic, money) Number\n\tmoney.cents + (generic, generic).Length\n",
        "has source Clock\nProbed(clock) Number\n\tsource.Now + clock.Now\n",
        "Probed(count Number with value > 40) Number\n\tcount\n",
    ] {
        let (first, statuses, text) = added_to(text);
        assert!(statuses == "passed" && !first.contains("Error") && !first.contains("NotMet"), "{first}: {statuses}");
        let (second, statuses, _) = added_to(&text);
        assert!(statuses == "passed passed" && first != second, "{second}: {statuses}");
    }
    // These cannot run, but the new line must compile.
    for text in ["Probed(money) Money\n\tmissing\n", "Probed(money) Money slow\n\tmoney\n"] {
        let (line, statuses, _) = added_to(text);
        assert!(statuses == "skipped" && line.starts_with("Probed(Money(") && line.ends_with("not Error"), "{line}");
    }
    for text in ["Probed(number) Number slow\n\tnumber * 10\n", "Probed(number) Number\n\tmissing\n"] {
        assert_eq!(added_to(text).0, "Probed(1) is not Error");
    }
}

#[test]
fn an_action_that_cannot_be_made_says_why() {
    let mut editor = Editor::start(&Project::new(&[]));
    editor.open("untitled:1", "Endless Number\n\tEndless is\n\tfor as long as true\n\t\t1\n");
    let fill = action(&mut editor, "untitled:1", 20, "Fill in");
    let refusal = editor.try_request("codeAction/resolve", fill.clone()).unwrap_err();
    assert!(refusal.message.contains("10 million steps"), "{refusal:?}");
    editor.replace("untitled:1", "true", "false");
    assert_eq!(editor.try_request("codeAction/resolve", fill).unwrap_err().code, -32801);
    editor.open("untitled:2", "One Number\n\tOne is 1\n\t1\n");
    let add = action(&mut editor, "untitled:2", 0, "Add a test");
    assert!(editor.try_request("codeAction/resolve", add).unwrap_err().message.contains("have this call already"));
}

#[test]
fn all_fixes_come_only_on_request() {
    let mut editor = Editor::start(&Project::new(&[]));
    editor.open("untitled:1", "\u{feff}Sum Number\r\n\tSum is 3\r\n\tlet one = 1\r\n\tlet two = 2\r\n\tone+two\r\n");
    editor.settle();
    let start = json!({ "line": 0, "character": 0 });
    let (range, context) = (json!({ "start": start, "end": start }), json!({ "diagnostics": [], "only": ["source"] }));
    let params = json!({ "textDocument": { "uri": "untitled:1" }, "range": range, "context": context });
    let actions = editor.request("textDocument/codeAction", params);
    assert_eq!(items(&actions).len(), 1);
    editor.apply(&actions[0]["edit"]);
    assert_eq!(
        editor.text("untitled:1"),
        "Sum Number\r\n\tSum is 3\r\n\tconstant one = 1\r\n\tconstant two = 2\r\n\tone + two\r\n"
    );
}

#[test]
fn formatting_is_not_offered_where_it_would_change_nothing() {
    let mut editor = Editor::start(&Project::new(&[]));
    editor.open("untitled:1", "\u{feff}One = (1\n");
    editor.settle();
    let start = json!({ "line": 0, "character": 0 });
    let (range, context) = (json!({ "start": start, "end": start }), json!({ "diagnostics": [] }));
    let params = json!({ "textDocument": { "uri": "untitled:1" }, "range": range, "context": context });
    assert!(!editor.request("textDocument/codeAction", params).to_string().contains("Format"));
}

#[test]
fn formatting_leaves_what_does_not_parse() {
    let mut editor = Editor::start(&Project::new(&[]));
    for (before, after) in [
        ("Hi = \"😀\"+\"é\"\r\n\r\nOne=1\n", "Hi = \"😀\" + \"é\"\r\nOne = 1\r\n"),
        ("\u{feff}One = 1\r\n", "One = 1\r\n"),
        ("One = 1\n", "One = 1\n"),
        ("One =  (1\n", "One =  (1\n"),
    ] {
        editor.open("untitled:1", before);
        let params =
            json!({ "textDocument": { "uri": "untitled:1" }, "options": { "tabSize": 4, "insertSpaces": true } });
        let edits = editor.request("textDocument/formatting", params);
        editor.apply_edits("untitled:1", &edits);
        assert_eq!(editor.text("untitled:1"), after);
    }
}
