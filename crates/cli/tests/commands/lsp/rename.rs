//! A rename changes all that it must and keeps the meaning, or says why it cannot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use strict_syntax::lexer::{Lexer, TokenKind};
use strict_syntax::{Lines, Span};

use super::editor::{Editor, Project, items, offset, position, uri};
use super::marked::{BANK, Marked, assert_all, path_of};

/// By their paths in the project, without the extension.
pub type Texts = BTreeMap<String, String>;

pub fn applied(marked: &Marked, files: &Texts, edit: &Value) -> Texts {
    let mut texts = files.clone();
    let name = |uri: &Value| {
        let path = path_of(uri.as_str().unwrap());
        Path::new(&path).strip_prefix(&marked.project.root).unwrap().with_extension("").to_str().unwrap().to_owned()
    };
    for change in items(&edit["documentChanges"]) {
        if change["kind"] == "rename" {
            let text = texts.remove(&name(&change["oldUri"])).unwrap();
            texts.insert(name(&change["newUri"]), text);
        }
        for edit in items(&change["edits"]).iter().rev() {
            let text = texts.get_mut(&name(&change["textDocument"]["uri"])).unwrap();
            let [start, end] = ["start", "end"].map(|end| offset(text, &edit["range"][end]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
    }
    texts
}

fn borrowed(texts: &Texts) -> Vec<(&str, &str)> {
    texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect()
}

/// The counts of a fresh run of the unit tests.
pub fn verdict(texts: &Texts, data: &Texts) -> String {
    let project = Project::new(&[borrowed(texts), borrowed(data)].concat());
    let mut command = Command::new(env!("CARGO_BIN_EXE_strict"));
    command.args(["test", ".", "unit", "--no-cache", "--cases", "5", "--jobs", "1"]).current_dir(&project.root);
    let report = String::from_utf8(command.output().unwrap().stdout).unwrap();
    report.lines().last().and_then(|counts| counts.split(" (").next()).unwrap_or_default().into()
}

/// The lines that changed, or the refusal. The tests must give the same counts as before.
pub fn outcome(files: &[(&str, &str)], name: &str, place: &str, new_name: &str) -> String {
    let mut marked = Marked::new(files);
    let mut params = marked.point_at(name, place);
    params["newName"] = new_name.into();
    let before: Texts = files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
    let after = match marked.ask("rename", params) {
        Ok(edit) => applied(&marked, &before, &edit),
        Err(refusal) => return refusal.message,
    };
    assert_eq!(verdict(&after, &Texts::new()), verdict(&before, &Texts::new()), "{place}: {after:#?}");
    let moved = after.keys().filter(|name| !before.contains_key(*name)).map(|name| format!("{name}.strict"));
    let is_new = |line: &&str| !before.values().any(|text| text.lines().any(|old| old == *line));
    let changed = after.values().flat_map(|text| text.lines()).filter(is_new).map(|line| line.trim().to_owned());
    moved.chain(changed).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_rename_reaches_every_use() {
    let cases = [
        ("Account", "let ¦rest", "left", "let left = balance - amount - fee; Account(value, balance = left)"),
        (
            "Account",
            "20, ¦fee",
            "toll",
            "Withdrawn(amount Number, toll = 0) Account; Account(\"é😀\", 50).Withdrawn(20, toll = 1).balance is 29; \
             let rest = balance - amount - toll",
        ),
        ("Account", "Withdrawn(¦text)", "typed", "Withdrawn(typed Text) Account; Withdrawn(typed to Number)"),
        (
            "office/Branch",
            "\t\t¦IsRich",
            "IsWealthy",
            "IsWealthy = balance > Limit; account.IsWealthy or account.balance <= Account.Limit; IsWealthy",
        ),
        ("office/Branch", "has ¦accounts", "all", "has all Accounts; all.Length; for all + account"),
        (
            "Sundial",
            "¦Now Number",
            "Hour",
            "source.Hour > 6; Hour Number; Hour Number; Sundial.Hour is 12; Hour Number; Branch.Hour is 0",
        ),
        ("Sundial", "has ¦Clock", "Watch", "Watch.strict; has source Watch; has Watch; has Watch"),
        ("Money", "has ¦cents", "pennies", "has pennies Number; Money(1, cents = 5).pennies is 105"),
        ("Account", "¦Limit =", "Limit", ""),
    ];
    assert_all(cases.map(|(name, place, new_name, lines)| (place, outcome(BANK, name, place, new_name), lines)));
}

#[test]
fn a_type_takes_its_file_its_plural_and_the_names_that_imply_it() {
    let cart = "has boxes Boxs\nhas box\nTotal(boxs) Number\n\tCart(Boxs, box = Box(1)).Total(Box(2)) is 2\n\tbox.size + boxs.Length\n";
    let files = [("goods/Box", "has size Number\n"), ("Cart", cart)];
    let following = "goods/Crate.strict; has boxes Crates; has crate; Total(crates) Number; \
        Cart(Crates, crate = Crate(1)).Total(Crate(2)) is 2; crate.size + crates.Length";
    // A member cannot be called `let`, so the names stay and get their types written out.
    let staying = "goods/Let.strict; has boxes Lets; has box Let; Total(boxs Lets) Number; \
        Cart(Lets, box = Let(1)).Total(Let(2)) is 2";
    assert_all(
        [("Crate", following), ("Let", staying)]
            .map(|(new, lines)| (new, outcome(&files, "Cart", "¦Boxs", new), lines)),
    );
}

#[test]
fn parts_named_loops_conditions_on_elements_and_passed_methods_follow() {
    let sample = "has sizes List(Number with value < Limit)\nconstant Limit = 9\nDoubled(number) = number * 2\n\
                  Once(rule) Number\n\tOnce(Doubled) is 0\n\tlet low, high = (1, 2)\n\tlet results = for size in sizes\n\
                  \t\trule.Apply(size + low)\n\tresults.Sum * high\n";
    let files = [("Rule", "Apply(number) Number\n"), ("Sample", sample)];
    let cases = [
        ("< ¦Limit", "has sizes List(Number with value < fresh); constant fresh = 9"),
        ("Once(¦Doubled", "fresh(number) = number * 2; Once(fresh) is 0"),
        ("low, ¦high", "let low, fresh = (1, 2); results.Sum * fresh"),
        ("let ¦results", "let fresh = for size in sizes; fresh.Sum * high"),
        ("for ¦size", "let results = for fresh in sizes; rule.Apply(fresh + low)"),
    ];
    assert_all(cases.map(|(place, lines)| (place, outcome(&files, "Sample", place, "fresh"), lines)));
}

#[test]
fn a_parameter_is_renamed_in_the_calls_of_other_files() {
    let lamp = "has watts Number\nfrom(volts = 1, amps = 1) = volts * amps\nDim(part = 2) = watts / part\n";
    let files = [("Lamp", lamp), ("rooms/Hall", "Lit = Lamp(amps = 2, volts = 3)\nLow = Lit.Dim(part  = 4)\n")];
    let cases = [
        ("¦amps", "from(volts = 1, fresh = 1) = volts * fresh; Lit = Lamp(fresh = 2, volts = 3)"),
        ("¦part", "Dim(fresh = 2) = watts / fresh; Low = Lit.Dim(fresh  = 4)"),
    ];
    assert_all(cases.map(|(place, lines)| (place, outcome(&files, "Lamp", place, "fresh"), lines)));
}

#[test]
fn unions_templates_and_half_typed_lines_are_renamed_too() {
    let shape = |name| format!("has size Number\nArea Number\n\t{name}(2).Area is 2\n\tsize\n");
    let (disc, tile) = (shape("Disc"), shape("Tile"));
    let cases = [
        (
            "Of(shape Disc or Tile) = shape.¦Area",
            "Space Number; Disc(2).Space is 2; Of(shape Disc or Tile) = shape.Space; Space Number; Tile(2).Space is 2",
        ),
        (
            "Of(generic) = generic.¦Area\nTwo = Of(Disc(1)) + Of(Tile(1))",
            "Space Number; Disc(2).Space is 2; Of(generic) = generic.Space; Space Number; Tile(2).Space is 2",
        ),
        (
            "Of(disc) Number\n\tif (disc.¦Area >\n\t\tdisc.Area +",
            "Space Number; Disc(2).Space is 2; if (disc.Space >; disc.Space +",
        ),
        ("+(¦other) = other", "+(Space Sum) = Space"),
    ];
    assert_all(cases.map(|(text, lines)| {
        let files = [("Disc", &*disc), ("Tile", &*tile), ("Sum", &*text.replace('¦', ""))];
        (text, outcome(&files, "Sum", text, "Space"), lines)
    }));
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let cases = [
        ("Try = 1.5.¦Floor", "Down", "`Floor` belongs to the library, in Strict/Number.strict"),
        ("has Closeable\n¦Close\n\tignore(1)", "Shut", "`Close` belongs to the library, in Strict/Closeable.strict"),
        ("¦Run\n\tignore(1)", "Go", "the language calls `Run` by this name"),
        ("¦Go = 1", "Run", "the language gives a method called `Run` a meaning of its own"),
        ("Go = ¦value", "it", "`value` is not declared in the project"),
        (
            "¦Go = 1",
            "if",
            "`if` cannot be a name: a name is ASCII letters and digits, starts with a letter, and is no keyword",
        ),
        ("Go = ¦Draft", "draft", "a type's name starts with a capital letter"),
        ("Go = ¦Draft", "Range", "the name `Range` is taken"),
        ("Go = ¦Draft", "Accounts", "one of `Accounts` and `Account` would hide the plural of the other"),
        (
            "Go(¦left = 1, right = 2) = left",
            "right",
            "this would cause an error at Draft.strict:1: `right` is already declared",
        ),
        (
            "has size = 1\nGo(¦left = 1) = left + size",
            "size",
            "`size` at Draft.strict:2 would then mean something else",
        ),
        (
            "¦Rich = true\nGo(accounts) Boolean\n\tfor accounts\n\t\tRich",
            "IsRich",
            "`IsRich` at Draft.strict:4 would then mean something else",
        ),
        ("has clock\n¦Hour = 3", "Now", "this would change what `Draft` stores, or which traits it implements"),
        ("¦Go = 1\nTry = Missing.Go", "Walk", "an error hides what `Go` means at Draft.strict:2; mend that first"),
        (
            "Go Number\n\trejects NameAlreadyDeclared\n\t\tlet ¦fee = 1\n\t\tlet fee = 2\n\t1",
            "toll",
            "this would change the compile test at Draft.strict:2",
        ),
        (
            "constant ¦Cold = Error\nGo = Cold is Error(\"Cold\")",
            "Icy",
            "errors match by their names, and `Cold` is also at Draft.strict:2",
        ),
        (
            "constant ¦Cold = Error",
            "IndexOutOfRange",
            "errors match by their names, and `IndexOutOfRange` is also one of the library's",
        ),
        (
            "has ¦text\nShown = (value, value) to Text",
            "body",
            "this would change `Draft` as Text, which the project uses: it has brackets unless the only member is named after its type",
        ),
    ];
    let mut marked = Marked::new(BANK);
    assert_all(cases.map(|(text, new_name, reason)| {
        let mut params = marked.type_in("Draft", text);
        params["newName"] = new_name.into();
        (text, marked.ask("rename", params).map_or_else(|refusal| refusal.message, |edit| edit.to_string()), reason)
    }));
}

#[test]
fn the_edit_has_the_form_that_the_client_takes() {
    let mut marked = Marked::new(BANK);
    let mut params = marked.type_in("Draft", "\u{feff}Go(all ¦Accounts) = 1");
    let prepared = marked.ask("prepareRename", params.clone()).unwrap();
    assert_eq!((&prepared["placeholder"], &prepared["range"]["start"]["character"]), (&json!("Account"), &json!(8)));
    params["newName"] = "Ledger".into();
    let edit = marked.ask("rename", params).unwrap();
    let changes = items(&edit["documentChanges"]);
    let draft = changes.iter().find(|change| change["textDocument"]["uri"] == marked.project.uri("Draft")).unwrap();
    assert_eq!((&draft["textDocument"]["version"], &draft["edits"][0]["range"]), (&json!(1), &prepared["range"]));
    assert_eq!(changes.last().unwrap()["newUri"], marked.project.uri("Ledger"));

    marked.editor = Editor::start_with(json!({ "rootUri": uri(&marked.project.root), "capabilities": {} }));
    let mut rename = |place| {
        let mut params = marked.point_at("Alarm", place);
        params["newName"] = "Other1".into();
        marked.ask("rename", params)
    };
    assert_eq!(rename("¦Rings").unwrap()["changes"].as_object().unwrap().len(), 1);
    assert!(rename("¦Clock").unwrap_err().message.ends_with("this editor cannot rename files"));
}

/// Each example by itself: its sources, and the other files that its tests may read.
fn examples() -> Vec<(Texts, Texts)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let mut examples = BTreeMap::<_, (Texts, Texts)>::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().flatten() {
        let (path, Ok(text)) = (entry.path().strip_prefix(&root).unwrap(), fs::read_to_string(entry.path())) else {
            continue;
        };
        let (sources, data) = examples.entry(Path::new(path.iter().next().unwrap()).with_extension("")).or_default();
        match path.to_str().unwrap().strip_suffix(".strict") {
            Some(name) => sources.insert(name.replace(std::path::MAIN_SEPARATOR, "/"), text),
            None => data.insert(path.to_str().unwrap().into(), text),
        };
    }
    examples.into_values().filter(|(sources, _)| !sources.is_empty()).collect()
}

/// Renames one name after the other, each in the result of the last, so that one run of the tests judges many.
/// `RENAME_ALL=1` takes the large examples too.
#[test]
fn renaming_each_name_of_the_examples_keeps_their_tests_passing() {
    let (mut renamed, mut refusals) = (0, Vec::new());
    let is_small = |sources: &Texts| sources.values().map(|text| text.lines().count()).sum::<usize>() < 150;
    for (mut sources, data) in
        examples().into_iter().filter(|(all, _)| is_small(all) || env::var_os("RENAME_ALL").is_some())
    {
        // With no folder open, the server runs no tests after each change.
        let mut marked =
            Marked { project: Project::new(&[(".git/HEAD.txt", "")]), editor: Editor::start_with(json!({})) };
        let before = verdict(&sources, &data);
        assert!(before.contains(" 0 failed") && !before.contains("errors"), "{before} in {:?}", sources.keys());
        sources.iter().for_each(|(name, text)| marked.project.write(name, text));
        let mut tried = Tried::new();
        while let Some((name, at, word)) = next_name(&sources, &tried) {
            let (document, cursor) = (json!({ "uri": marked.project.uri(&name) }), position(&sources[&name], at));
            let mut params = json!({ "textDocument": document, "position": cursor });
            let old = marked.ask("prepareRename", params.clone()).map(|found| found["placeholder"].clone());
            params["newName"] = format!("{}{MARK}", old.as_ref().map_or("", |old| old.as_str().unwrap())).into();
            match old.map(|_| marked.ask("rename", params)) {
                Ok(Ok(edit)) => {
                    let after = applied(&marked, &sources, &edit);
                    assert_ne!(after, sources, "{word} in {name}");
                    let moved = sources.keys().filter(|name| !after.contains_key(*name));
                    moved.for_each(|name| fs::remove_file(marked.project.path(name)).unwrap());
                    let changed = after.iter().filter(|&(name, text)| sources.get(name) != Some(text));
                    changed.for_each(|(name, text)| marked.project.write(name, text));
                    (sources, renamed) = (after, renamed + 1);
                    continue;
                }
                Ok(Err(refusal)) => refusals.push(format!("{word} in {name}: {}", refusal.message)),
                Err(_) => {}
            }
            tried.entry(name).or_default().insert(word);
        }
        assert_eq!(verdict(&sources, &data), before, "{sources:#?}");
    }
    let is_expected = |refusal: &String| ["library", "errors match", "as Text"].iter().any(|why| refusal.contains(why));
    assert!(refusals.iter().all(is_expected) && refusals.len() * 20 < renamed, "{renamed} renamed, but {refusals:#?}");
    println!("{renamed} renamed, but {refusals:#?}");
}

/// The words of each file that cannot be renamed.
type Tried = BTreeMap<String, BTreeSet<String>>;

const MARK: &str = "Q7";

/// The first word that is neither renamed nor tried, with its file and offset.
fn next_name(sources: &Texts, tried: &Tried) -> Option<(String, usize, String)> {
    sources.iter().find_map(|(name, text)| {
        let tokens = Lines::new(text, Span::of(0..text.len()), 1).flat_map(|line| Lexer::new(text, line.content));
        let mut words =
            tokens.filter(|token| token.kind == TokenKind::Name).map(|token| (token.span, token.span.text(text)));
        let is_tried = |word| tried.get(name).is_some_and(|words| words.contains(word));
        let (span, word) = words.find(|&(_, word)| !word.contains(MARK) && !is_tried(word))?;
        Some((name.clone(), span.start as usize, word.to_owned()))
    })
}
