//! Any text to the Json package, which must agree with `serde_json`, and read back what it prints.
#![no_main]

use std::cell::RefCell;

use libfuzzer_sys::fuzz_target;
use serde_json::Value as Peer;
use strict_embed::{Instance, Project, Value};

/// It gives the text on one line, indented, and as plain values.
const READER: &str = "Read(text) (Text, Text, Json or None)
\tRead(\"[ 1 ]\")(0) is \"[1]\"
\tlet json = Json.Parse(text)
\tJson.Parse(json to Text) is json
\tJson.Parse(json.Indented) is json
\t(json to Text, json.Indented, text.Count(\"[\") + text.Count(\"{\") < 99 then json else None)
";
const SEEDS: [&str; 6] = [
    r#"{"a": [1, -0, 2.5e-3, 1E+400, 123456789012345678901234567890], "b": {"a": null, "a": true}}"#,
    r#"["\"\\\/\b\f\n\r\t", "\u00e9\ud83d\ude00\u0000", "é😀"]"#,
    "\u{feff} \t\r\n[false, {}, [], 0.1, 5e-324, 1.7976931348623157e308]",
    r#""\ud800""#,
    "[1,]",
    "9007199254740993",
];

thread_local! {
    static INSTANCE: RefCell<Instance> = Project::from_memory([("Reader.strict", READER)]).unwrap().instance().into();
}

fuzz_target!(init: seed(), |bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let read = INSTANCE.with_borrow_mut(|instance| instance.call("Reader.Read", &[(*text).into()]));
    match (read, serde_json::from_str::<Peer>(text.strip_prefix('\u{feff}').unwrap_or(&text))) {
        // The peer nests only 128 deep. So much indentation can also take more than a call's steps.
        (read, Err(refusal)) if refusal.to_string().starts_with("recursion limit") => {
            assert!(!read.is_err_and(|error| matches!(error, strict_embed::Error::Raised(_)) && !error.is("InvalidJson")))
        }
        (Err(error), Err(_)) => assert!(error.is("InvalidJson"), "{error}"),
        (Ok(Value::List(forms)), Ok(peer)) => {
            for printed in &forms[..2] {
                assert_eq!(plain(serde_json::from_str(&printed.to::<String>().unwrap()).unwrap()), plain(peer.clone()));
            }
            assert!(forms[2] == Value::None || is_same(&forms[2], &peer), "{:?} is not {peer}", forms[2]);
        }
        (read, peer) => panic!("Json gives {read:?}, and the peer {peer:?}"),
    }
});

/// With every number as a double.
fn plain(peer: Peer) -> Peer {
    match peer {
        Peer::Number(number) => number.as_f64().into(),
        Peer::Array(items) => items.into_iter().map(plain).collect(),
        Peer::Object(members) => members.into_iter().map(|(key, member)| (key, plain(member))).collect(),
        other => other,
    }
}

fn is_same(json: &Value, peer: &Peer) -> bool {
    match (json.member("Content").unwrap(), peer) {
        (Value::None, Peer::Null) => true,
        (Value::Boolean(truth), _) => truth == peer,
        (Value::Number(number), _) => Some(*number) == peer.as_f64(),
        (Value::Text(text), _) => text == peer,
        (Value::List(items), Peer::Array(others)) => {
            items.len() == others.len() && items.iter().zip(others).all(|(item, other)| is_same(item, other))
        }
        (Value::Dictionary(members), Peer::Object(others)) => {
            let other = |key: &Value| others.get(&key.to::<String>().unwrap());
            members.len() == others.len()
                && members.iter().all(|(key, json)| other(key).is_some_and(|it| is_same(json, it)))
        }
        _ => false,
    }
}

/// Besides the list above, each text that the package's own tests and the fixtures parse.
fn seed() {
    let sources = strict_fuzz::texts("library/Json", "strict").chain(strict_fuzz::texts("tests/fixtures", "case"));
    let literal = |rest: &str| serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok();
    let parsed = sources.flat_map(|(_, text)| text.split("Parse(").skip(1).filter_map(literal).collect::<Vec<_>>());
    strict_fuzz::seed("json", parsed.chain(SEEDS.map(String::from)));
}
