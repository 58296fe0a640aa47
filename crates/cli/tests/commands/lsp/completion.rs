//! Completion and signature help, nearly always in a line that is half typed.

use serde_json::json;

use super::editor::items;
use super::marked::{BANK, Marked, assert_all};

/// What follows the test of `Try`.
fn in_code(lines: &str) -> String {
    let start =
        "has account\nhas pair (Text, Number)\nconstant Top = 3\nTry(count Number) Number\n\tconstant sample = 1";
    format!("{start}\n\tTry(sample) is 1\n\t{}\n", lines.replace('\n', "\n\t"))
}

/// Those of the labels that the expectation names, in their order. One with `!` before it must be absent.
fn offered(marked: &mut Marked, text: &str, expected: &str) -> String {
    let params = marked.type_in("Draft", text);
    let list = marked.ask("completion", params).unwrap();
    let labels: Vec<_> =
        items(&list["items"]).iter().map(|item| item["label"].as_str().unwrap().replace(' ', "")).collect();
    assert!(items(&list["items"]).is_sorted_by_key(|item| item["sortText"].as_str()));
    let named = |label: &&String| expected.is_empty() || expected.split(' ').any(|word| word == *label);
    let absent =
        expected.split(' ').filter(|word| word.strip_prefix('!').is_some_and(|it| !labels.contains(&it.into())));
    labels.iter().filter(named).map(String::as_str).chain(absent).collect::<Vec<_>>().join(" ")
}

#[test]
fn code_offers_what_its_types_have() {
    let cases = [
        ("account.¦", "balance Limit Withdrawn IsRich Floor Code !count !Account !let"),
        ("account.With¦drawn(1)", "Withdrawn"),
        ("let sum = (1 + account.owner.¦", "Upper Sorted Code !Floor !+ !to"),
        ("if account.¦\n\treturn 1\n2", "balance"),
        ("if account.Withdrawn(count.¦", "Floor digits !balance"),
        ("count > 1 then Colour.¦", "Red Green"),
        ("pair.¦", "Key Value"),
        ("count.Missing.¦", ""),
        ("let half = count / 2\n¦", "half count value account pair Top Try Withdrawn let return Number Account !index"),
        ("¦\ncount", "sample count account"),
        ("if count > 1\n\tlet inner = 1\n\treturn inner\nin¦", "count !inner"),
        ("for (account, account)\n\t¦", "count index account Withdrawn balance Top"),
        ("for \"text\"\n\tvalue.¦", "number IsDigit"),
        ("for item in (account, account)\n\tfor 2\n\t\touter.¦", "value index"),
        ("for word in account.owner.Split(\" \"\n\tword.¦", "Upper"),
        ("let broken = count +\nlet text = \"a\nif text == \"b\"\n\ttext.¦", "Upper"),
        ("if count is\n\t1 then account.¦\n\telse 2", "balance"),
        ("if count is\n\tColour.¦", "Red"),
        ("account.Withdrawn(1, ¦", "count fee= true"),
        ("Account(balance = 1, ¦)", "owner= !balance="),
        ("count is ¦", "count in not IndexOutOfRange !let"),
        ("count ¦", "is to then !count"),
        ("count to ¦", "Text Numbers Account Accounts !count"),
        ("for ¦", "count all any"),
        ("for all ¦", "count"),
        ("let sizes = ¦", "count for"),
        ("let sizes = for ¦", "count all !any"),
        ("let sizes = for item in (account, account)\n\titem.¦", "balance"),
        ("let sizes = for 3\n\tvalue\nsizes.¦", "Sum"),
        ("let first, ¦", ""),
        ("let first, second = (account, count)\nfirst.¦", "balance Members"),
        ("for as long as ¦", "count"),
        ("let ¦", ""),
        ("\"account.¦", ""),
        ("1¦", ""),
    ];
    let mut marked = Marked::new(BANK);
    assert_all(cases.map(|(code, expected)| (code, offered(&mut marked, &in_code(code), expected), expected)));
}

#[test]
fn declarations_and_tests_offer_what_fits_there() {
    let cases = [
        ("¦", "has mutable constant"),
        ("has ¦", "numbers account Account"),
        ("has first ¦", "Number Account with"),
        ("has all List(¦", "Number Account !account"),
        ("has text with ¦", "value Length"),
        ("has all List(Text with ¦", "value Upper"),
        ("constant Most = Account.¦", "Limit"),
        ("Try(count Number, ¦", "account other"),
        ("Try(count Number) ¦", "Account slow"),
        ("Try(account) = account.¦", "balance"),
        ("Try(account, \n\taccount.¦", "balance"),
        ("Try Number\n\trejects ¦", "TypeMismatch IsTrueIsNotNeeded !Number"),
        ("Try(account) Number\n\trejects TypeMismatch\n\t\taccount.¦\n\t1", "balance"),
        ("Try Number\n\tfor any ¦", "account"),
        ("Try Number\n\tfor any account\n\t\taccount.¦\n\t1", "balance"),
        ("Try(count Number) Number\n\tconstant one = Account\n\t¦\n\tTry(1) is 1\n\t1", "one !count"),
        ("Try(either Account or Text) Number\n\teither.¦", "balance Upper"),
        ("Try(either Account or Number) Number\n\tif either is Number\n\t\teither.¦", "Floor !balance"),
        ("has generic\nTry(account) Number\n\taccount.¦", "balance"),
        ("Try(account) Number\r\n    if true\r\n        account.¦\r\n", "balance"),
    ];
    let mut marked = Marked::new(BANK);
    assert_all(cases.map(|(text, expected)| (text, offered(&mut marked, text, expected), expected)));
}

#[test]
fn an_item_replaces_the_typed_start_and_shows_its_header() {
    let mut marked = Marked::new(BANK);
    let params = marked.type_in("Draft", "Try = Account(\"😀\").Wi¦");
    let list = marked.ask("completion", params).unwrap();
    let item = items(&list["items"]).iter().find(|item| item["label"] == "Withdrawn").unwrap();
    assert_eq!(item["detail"], "Withdrawn(amount Number, fee = 0) Account");
    let range = json!({ "start": { "line": 0, "character": 20 }, "end": { "line": 0, "character": 22 } });
    assert_eq!(item["textEdit"], json!({ "range": range, "newText": "Withdrawn" }));
}

#[test]
fn among_many_types_the_list_narrows_to_what_is_typed() {
    let names: Vec<_> = (0..450).map(|number| format!("Kind{number}")).collect();
    let mut marked = Marked::new(&names.iter().map(|name| (name.as_str(), "constant One\n")).collect::<Vec<_>>());
    let params = marked.type_in("Draft", "Try = Kind449¦");
    let list = marked.ask("completion", params).unwrap();
    assert_eq!((&list["isIncomplete"], &list["items"][0]["label"]), (&json!(true), &json!("Kind449")));
}

#[test]
fn signature_help_marks_the_overload_and_the_parameter() {
    const BOTH: &str = "Withdrawn(amount Number, fee = 0) Account; Withdrawn(text) Account";
    let cases = [
        ("account.Withdrawn(¦", "0 amount Number", BOTH),
        ("account.Withdrawn(\"2\"¦)", "1 text", BOTH),
        ("Withdrawn((1, 2).Sum, ¦", "0 fee = 0", BOTH),
        ("if account.Withdrawn(fee = (1 + ¦\n\t1", "0 fee = 0", BOTH),
        ("account.Withdrawn(1, 2, ¦", "0 ", BOTH),
        (
            "Account(\"a, b\", ¦",
            "0 balance Number with value >= 0",
            "Account(owner Text, balance Number with value >= 0)",
        ),
        ("Money(1, ¦", "0 cents Number", "Money(euros Number, cents Number); Money(cents Number)"),
        ("Account(count.Round(¦", "0 decimals = 0", "Round(decimals = 0) Number"),
        ("account.Withdrawn(1)¦", "", ""),
        ("Missing(¦", "", ""),
    ];
    let (mut marked, mut outcomes) = (Marked::new(BANK), Vec::new());
    for (code, active, labels) in cases {
        let params = marked.type_in("Draft", &in_code(code));
        let help = marked.ask("signatureHelp", params).unwrap();
        let marks = help["activeSignature"].as_u64().map(|chosen| {
            let parameters = &help["signatures"][chosen as usize]["parameters"];
            let parameter = &parameters[help["activeParameter"].as_u64().unwrap() as usize];
            format!("{chosen} {}", parameter["label"].as_str().unwrap_or_default())
        });
        let all: Vec<_> = items(&help["signatures"]).iter().map(|each| each["label"].as_str().unwrap()).collect();
        outcomes.extend([(code, marks.unwrap_or_default(), active), (code, all.join("; "), labels)]);
    }
    assert_all(outcomes);
}
