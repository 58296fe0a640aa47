//! Definitions, references, hover's declarations, symbols and semantic tokens.

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use super::editor::{Editor, items, offset, position, uri};
use super::marked::{BANK, Marked, assert_all, path_of};

fn assert_places(method: &str, cases: &[(&str, &str, &str)]) {
    let mut marked = Marked::new(BANK);
    assert_all(cases.iter().map(|&(name, place, expected)| {
        let mut params = marked.point_at(name, place);
        params["context"] = json!({ "includeDeclaration": true });
        let found = marked.ask(method, params).unwrap();
        (place, marked.listed(&found), expected)
    }));
}

#[test]
fn a_name_leads_to_its_declaration() {
    let cases = [
        ("Account", "= rest¦)", "Account:6 rest"),
        ("Account", "20, ¦fee", "Account:4 fee"),
        ("Account", "1).¦balance", "Account:2 balance"),
        ("Account", "5).¦Withdrawn", "Account:8 Withdrawn"),
        ("Account", "\t¦Withdrawn(text to", "Account:4 Withdrawn"),
        ("office/Branch", "has acc¦ounts", "Account:1"),
        ("office/Branch", "\t\tIs¦Rich", "Account:11 IsRich"),
        ("office/Branch", "Account.¦Limit", "Account:3 Limit"),
        ("office/Branch", "\t\t¦account.IsRich", "Branch:8 account"),
        ("Sundial", "¦Now Number", "Clock:1 Now"),
        ("Money", "1, ¦cents", "Money:2 cents"),
        ("Account", "\"¦a\"", ""),
    ];
    assert_places("definition", &cases);
}

#[test]
fn a_trait_leads_to_its_implementations() {
    let cases = [("Alarm", "source.¦Now", "Sundial:2 Now, Branch:3 Now"), ("Alarm", "¦Clock", "Sundial:1, Branch:1")];
    assert_places("implementation", &cases);
}

#[test]
fn references_are_found_in_all_files_and_their_tests() {
    let cases = [
        ("Account", "¦IsRich", "Account:11 IsRich, Branch:9 IsRich, Branch:11 IsRich"),
        ("Account", "¦fee = 0", "Account:4 fee, Account:5 fee, Account:6 fee"),
        ("Account", "¦Withdrawn(text)", "Account:8 Withdrawn, Account:9 Withdrawn"),
        ("office/Branch", "Richest(¦account", "Branch:6 account, Branch:10 account"),
        ("Sundial", "¦Now Number", "Alarm:4 Now, Clock:1 Now, Sundial:2 Now, Sundial:3 Now"),
        ("Sundial", "has ¦Clock", "Alarm:1 Clock, Sundial:1 Clock, Branch:2 Clock"),
        ("Money", "has ¦cents", "Money:1 cents, Money:3 cents"),
    ];
    assert_places("references", &cases);
}

#[test]
fn operators_and_other_methods_without_a_name_have_their_uses() {
    let pile = "has size Number\nfrom(text) = text.Length\n+(other) = Pile(size + other.size)\n\
        to Text\n\tPile(1) to Text is \"a\"\n\t\"a\"\nin(number) = number < size\nget(number) = size * number\n";
    let user =
        "Sum(pile) = (pile + pile + Pile(\"ab\"))(2) + 1\nShown(pile) = \"\" + pile\nHolds(pile) = 1 is not in pile\n";
    let cases = [
        ("references", "Pile", "¦+(other)", "Pile:3 +, User:1 +, User:1 +"),
        ("references", "Pile", "¦from", "Pile:2 from, User:1 Pile(\"ab\")"),
        ("references", "Pile", "¦get", "Pile:8 get, User:1 (pile + pile + Pile(\"ab\"))(2)"),
        ("references", "Pile", "(1) ¦to", "Pile:4 to, Pile:5 to, User:2 \"\" + pile"),
        ("definition", "User", "pile ¦+ Pile", "Pile:3 +"),
        ("definition", "User", "not ¦in", "Pile:7 in"),
    ];
    let mut marked = Marked::new(&[("Pile", pile), ("User", user)]);
    assert_all(cases.map(|(method, name, place, expected)| {
        let mut params = marked.point_at(name, place);
        params["context"] = json!({ "includeDeclaration": true });
        let found = marked.ask(method, params).unwrap();
        (place, marked.listed(&found), expected)
    }));
}

#[test]
fn unsaved_and_half_typed_lines_count() {
    let mut marked = Marked::new(BANK);
    let text = "Try(account) Number\n\tif account.Is¦Rich &&\n\t\tlet left = (account.IsRich, \"é\n\tfor account.\n\t\taccount.IsRich\n";
    let mut params = marked.type_in("Draft", text);
    params["context"] = json!({ "includeDeclaration": false });
    let found = marked.ask("references", params.clone()).unwrap();
    assert_eq!(
        marked.listed(&found),
        "Draft:2 IsRich, Draft:3 IsRich, Draft:5 IsRich, Branch:9 IsRich, Branch:11 IsRich"
    );
    assert_eq!(items(&marked.ask("documentHighlight", params).unwrap()).len(), 3);
}

#[test]
fn the_library_opens_as_a_read_only_file_that_is_no_project() {
    let mut marked = Marked::new(BANK);
    let params = marked.type_in("Draft", "Try = Range(1, 3).¦Reverse");
    let found = marked.ask("definition", params.clone()).unwrap();
    assert!(marked.listed(&found).starts_with("Range:") && marked.listed(&found).ends_with(" Reverse"));
    let copy = found[0]["uri"].as_str().unwrap();
    let (text, is_read_only) = (marked.text(copy), || fs::metadata(path_of(copy)).unwrap().permissions().readonly());
    assert!(is_read_only());
    marked.editor.open(copy, &text);
    marked.editor.settle();
    assert!(!marked.editor.shown.tests.contains_key(copy) && marked.editor.shown.problems(copy).is_empty());
    let at = |word| json!({ "textDocument": { "uri": copy }, "position": position(&text, text.find(word).unwrap()) });
    let onward = marked.ask("definition", at("Ceiling")).unwrap();
    assert!(marked.listed(&onward).starts_with("Number:"));
    assert!(marked.ask("hover", at("Ceiling")).unwrap().to_string().contains("Ceiling Number"));
    assert_eq!(items(&marked.ask("codeLens", at("")).unwrap()), [] as [Value; 0]);
    let uses = marked.ask("references", at("Reverse Range")).unwrap();
    assert!(marked.listed(&uses).contains("Draft:1 Reverse"));
    let command = json!({ "command": "strict.testsForLine", "arguments": [{ "uri": copy, "line": 3 }] });
    assert!(marked.editor.try_request("workspace/executeCommand", command).unwrap_err().message.contains("library"));
    marked.editor.close(copy);
    fs::remove_file(path_of(copy)).and_then(|()| fs::write(path_of(copy), "damaged")).unwrap();
    assert_eq!(marked.ask("definition", params).unwrap(), found);
    assert!(marked.text(copy) == text && is_read_only());
}

#[test]
fn hover_shows_the_declaration_with_its_tests() {
    let cases = [
        ("Alarm", "(Sundial).¦Rings", "```strict\nRings Boolean\n\tAlarm(Sundial).Rings\n```"),
        ("Account", "= ¦rest", "```strict\nrest Number\n```"),
        ("office/Branch", "\t\t¦IsRich", "```strict\nIsRich = balance > Limit\n```\n\nHere it is `Boolean`."),
        ("Alarm", "¦Clock", "```strict\nClock\n\tNow Number\n```"),
    ];
    let mut marked = Marked::new(BANK);
    assert_all(cases.map(|(name, place, expected)| {
        marked.editor.open_file(&marked.project, name);
        let hover = marked.ask("hover", marked.point_at(name, place)).unwrap();
        (place, hover["contents"]["value"].as_str().unwrap().chars().take(expected.len()).collect(), expected)
    }));
}

#[test]
fn symbols_come_as_a_list_a_tree_and_from_a_search() {
    let mut marked = Marked::new(BANK);
    let params = marked.type_in("Draft", "has now Number\nto Text\n\t1 +\nBroken(¦\n");
    let locations = |symbols: &Value| items(symbols).iter().map(|symbol| symbol["location"].clone()).collect();
    let listed = marked.ask("documentSymbol", params).unwrap();
    assert_eq!(marked.listed(&locations(&listed)), "Draft:1, Draft:1 now, Draft:2 to, Draft:4 Broken");
    let found = marked.editor.request("workspace/symbol", json!({ "query": "nw" }));
    assert_eq!(marked.listed(&locations(&found)), "Clock:1 Now, Draft:1 now, Sundial:2 Now, Branch:3 Now");
    let capabilities = json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } });
    marked.editor = Editor::start_with(json!({ "rootUri": uri(&marked.project.root), "capabilities": capabilities }));
    let tree = marked.ask("documentSymbol", marked.point_at("Sundial", "¦")).unwrap();
    let method = &tree[0]["children"][1];
    assert_eq!([&tree[0]["name"], &method["name"], &method["detail"]], ["Sundial", "Now", "Now Number"]);
    assert_eq!([&method["range"]["start"]["line"], &method["range"]["end"]["line"]], [1, 3]);
}

#[test]
fn tokens_follow_the_meaning() {
    let mut marked = Marked::new(BANK);
    let text =
        "¦has Clock\nNow(text) Number slow\n\tfor any colour\n\t\t\"😀\" + text.Length is Colour.Red + (index\n\t1\n";
    let params = marked.type_in("Draft", text);
    let mut fresh = Editor::launch();
    let legend = &fresh.request("initialize", json!({}))["capabilities"]["semanticTokensProvider"]["legend"];
    let tokens = marked.ask("semanticTokens/full", params).unwrap();
    let (text, mut line, mut column, mut shown) = (marked.text(&marked.project.uri("Draft")), 0, 0, Vec::new());
    for token in items(&tokens["data"]).chunks(5) {
        let [down, right, length, ty, modifiers] = [0, 1, 2, 3, 4].map(|field| token[field].as_u64().unwrap());
        (line, column) = (line + down, if down == 0 { column + right } else { right });
        let [start, end] = [column, column + length].map(|at| offset(&text, &json!({ "line": line, "character": at })));
        let ty = legend["tokenTypes"][ty as usize].as_str().unwrap();
        shown.push(format!("{}:{ty}{}", &text[start..end], ["", "!", "*"][modifiers as usize]));
    }
    let expected = "has:keyword Clock:interface Now:method! text:parameter! Number:class* slow:keyword for:keyword \
        any:keyword colour:variable! \"😀\":string +:operator is:keyword Colour:enum Red:enumMember +:operator \
        index:variable* 1:number";
    assert_eq!(shown.join(" "), expected);
}

fn damaged(text: &str, random: &mut Rng) -> String {
    const PIECES: &[&str] = &[
        "(", ")", ".", ",", "\"", " = ", "\n", "\n\t", "\t", "\r\n", " ", "é😀", "==", "\\", " is ", " then ", "else",
        "for ", "if ", "for any ", "rejects ", "let ", "has ", " with ", " to ", "outer.", "value", "Generic",
        "\u{a0}", "from",
    ];
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..5) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.choice([0, 0, 1, 4, 20]).unwrap());
        text.replace_range(start..end, if random.bool() { "" } else { random.choice(PIECES).unwrap() });
    }
    text
}

/// Each request is made where the damage starts, and anywhere. `STRICT_SEEDS=5000` damages more texts.
#[test]
fn no_request_faults_in_damaged_sources() {
    const METHODS: [&str; 9] = [
        "completion",
        "signatureHelp",
        "definition",
        "implementation",
        "references",
        "documentHighlight",
        "prepareRename",
        "rename",
        "hover",
    ];
    let (mut marked, seeds) = (Marked::new(BANK), std::env::var("STRICT_SEEDS").map_or(14, |all| all.parse().unwrap()));
    for seed in 0..seeds {
        let ((name, sound), mut random) = (BANK[seed % BANK.len()], Rng::with_seed(seed as u64));
        let (document, text) = (marked.project.uri(name), damaged(sound, &mut random));
        marked.editor.open(&document, &text);
        let damage = text.bytes().zip(sound.bytes()).take_while(|(one, other)| one == other).count();
        let requests = METHODS.into_iter().flat_map(|method| {
            [damage + random.usize(..8), random.usize(..=text.len())].map(|at| (method, text.floor_char_boundary(at)))
        });
        for (method, at) in requests.chain([("semanticTokens/full", 0), ("documentSymbol", 0)]) {
            let params =
                json!({ "textDocument": { "uri": document }, "position": position(&text, at), "newName": "Fresh" });
            if let Err(error) = marked.ask(method, params) {
                let is_refusal = method.ends_with("ename") && error.code == lsp_server::ErrorCode::RequestFailed as i32;
                assert!(is_refusal, "seed {seed}, {method} at {at}: {}\n{text}", error.message);
            }
        }
        marked.editor.close(&document);
    }
}
