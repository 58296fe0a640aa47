//! `strict mcp`, driven over its pipes as a client does. Every line that it prints must be a message of the protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{fs, iter};

use serde_json::{Value, json};
use tempfile::TempDir;

const SHOP: &str = "\
has total Number
Discount Number
\tShop(200).Discount is 20
\tShop(50).Discount is 0
\ttotal > 100 then total / 10 else 0
Doubled Number
\tShop(2).Doubled is 4
\tShop(3).Doubled is 6
\ttotal * 2
";
const SAVER: &str = "\
Saved Boolean slow
\tSaver.Saved
\tFile(\"written.txt\").Write(\"x\")
\ttrue
";
/// Far more steps than any machine takes within a second, although each test stays within its budget.
fn long_work() -> String {
    let test = "\tfor row in 1e6\n\t\tSpin(row).Spun > -1\n";
    format!("has start Number\nSpun Number\n{test}\tfor 4e6\n\t\tstart + index\n")
}

struct Client {
    folder: TempDir,
    server: Child,
    output: BufReader<ChildStdout>,
    last_id: u32,
}

impl Client {
    /// The server works in `project`, so that files can lie outside it.
    fn start(files: &[(&str, &str)], options: &[&str]) -> Client {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("project")).unwrap();
        for (name, text) in files {
            let path = folder.path().join("project").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_strict"));
        command.args(["mcp", "project"]).args(options).current_dir(folder.path());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Client { folder, server, output, last_id: 0 }
    }

    fn write(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    fn read(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        (!line.is_empty()).then(|| serde_json::from_str(&line).unwrap())
    }

    fn send(&mut self, method: &str, parameters: Value) -> u32 {
        self.last_id += 1;
        self.write(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": parameters }).to_string());
        self.last_id
    }

    fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.send(method, parameters);
        let response = self.read().unwrap();
        assert_eq!((&response["jsonrpc"], &response["id"]), (&json!("2.0"), &json!(id)));
        response
    }

    fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"].take()
    }

    /// The structured answer, which must agree with the text and with the tool's schema.
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        let answer = result["structuredContent"].take();
        assert_eq!(
            result,
            json!({ "content": [{ "type": "text", "text": answer.to_string() }], "structuredContent": null })
        );
        let listed = self.request("tools/list", json!({}));
        let listing = listed["result"]["tools"].as_array().unwrap().iter().find(|each| each["name"] == tool).unwrap();
        for (name, value) in answer.as_object().unwrap() {
            assert!(fits(value, &listing["outputSchema"]["properties"][name]), "{name} of {tool}");
        }
        answer
    }

    fn page(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], Value::Null, "{result}");
        result["content"][0]["text"].as_str().unwrap().into()
    }

    fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().into()
    }

    /// What the server still sends once its input has ended.
    fn finish(&mut self) -> Vec<Value> {
        drop(self.server.stdin.take());
        let rest = iter::from_fn(|| self.read()).collect();
        assert!(self.server.wait().unwrap().success());
        rest
    }

    fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.folder.path()).sort_by_file_name().into_iter().flatten();
        entries
            .filter(|each| !each.file_type().is_dir())
            .map(|each| each.file_name().to_string_lossy().into())
            .collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn fits(value: &Value, schema: &Value) -> bool {
    match (value, schema["type"].as_str().unwrap_or("none")) {
        (Value::Array(entries), "array") => entries.iter().all(|entry| fits(entry, &schema["items"])),
        (Value::Bool(_), "boolean") | (Value::String(_), "string") | (Value::Object(_), "object") => true,
        (number, wanted) => wanted == "integer" && number.is_u64(),
    }
}

#[test]
fn it_agrees_on_a_version_and_lists_its_tools() {
    let mut client = Client::start(&[], &[]);
    for (wanted, agreed) in [("2025-11-25", "2025-11-25"), ("2024-11-05", "2024-11-05"), ("2999-01-01", "2025-11-25")] {
        let response = client.request("initialize", json!({ "protocolVersion": wanted, "capabilities": {} }));
        assert_eq!(response["result"]["protocolVersion"], agreed);
        assert_eq!(response["result"]["capabilities"], json!({ "tools": {} }));
    }
    client.write(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    let listed = client.request("tools/list", Value::Null);
    let names: Vec<_> = listed["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    let expected = ["check", "test", "values", "mutants", "suggest", "try_candidates", "evaluate", "doc", "explain"];
    assert_eq!(names, expected);
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/agents.md")).unwrap();
    assert_eq!(expected.iter().find(|name| !manual.contains(&format!("| `{name}` |"))), None);
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn it_tests_saved_and_unsaved_text_and_writes_nothing() {
    let mut client = Client::start(&[("Shop.strict", SHOP), ("Saver.strict", SAVER)], &[]);
    assert_eq!(
        client.call("test", json!({})),
        json!({ "ok": true, "passed": 4, "failed": 0, "skipped": 1, "errors": 0 })
    );
    let text = SHOP.replace("total * 2", "total + 2");
    let failure = json!({
        "file": "Shop.strict", "line": 8, "method": "Doubled", "expression": "Shop(3).Doubled is 6", "got": "5",
    });
    assert_eq!(
        client.call("test", json!({ "path": "Shop.strict", "text": text })),
        json!({ "ok": false, "passed": 3, "failed": 1, "skipped": 0, "errors": 0, "failures": [failure] })
    );
    let chosen = client.call("test", json!({ "path": "Shop.strict", "text": text, "method": "Discount" }));
    assert_eq!((&chosen["ok"], &chosen["passed"]), (&json!(true), &json!(2)));
    let new = client.call("test", json!({ "path": "Till.strict", "text": "Sum Number\n\tSum is 4\n\tShop(2).Dubled" }));
    assert_eq!(new["diagnostics"][0]["hint"], "did you mean `Doubled`?");
    for tool in ["test", "values", "mutants"] {
        assert_eq!(client.call(tool, json!({ "path": "Saver.strict", "method": "Saved" }))["skipped"], 1);
    }
    assert_eq!(client.refusal("test", json!({ "method": "Tripled" })), "`.` has no method `Tripled` with tests");
    assert_eq!(client.files(), ["Saver.strict", "Shop.strict"]);
    assert_eq!(fs::read_to_string(client.folder.path().join("project/Shop.strict")).unwrap(), SHOP);
}

#[test]
fn check_lists_errors_before_style() {
    let mut client = Client::start(&[("Shop.strict", SHOP)], &[]);
    assert_eq!(client.call("check", Value::Null), json!({ "ok": true, "issues": 0, "fixable": 0 }));
    let text = SHOP.replace("total > 100", "(total > 100) is true").replace("total * 2", "totl * 2");
    let answer = client.call("check", json!({ "path": "Shop.strict", "text": text }));
    let rules: Vec<_> = answer["diagnostics"].as_array().unwrap().iter().map(|each| &each["rule"]).collect();
    assert_eq!(rules, ["NameNotFound", "IsTrueIsNotNeeded"]);
    assert_eq!((&answer["ok"], &answer["issues"]), (&json!(false), &json!(2)));
}

#[test]
fn values_show_each_line_and_those_that_never_ran() {
    let text = "Sign(number) Number\n\tSign(5) is 1\n\tif number < 0\n\t\treturn -1\n\tnumber / 5\n";
    let mut client = Client::start(&[("Signs.strict", text)], &[]);
    let expected = json!([
        { "line": 3, "code": "if number < 0", "hits": 1, "value": "5 < 0 = false" },
        { "line": 4, "code": "return -1", "hits": 0 },
        { "line": 5, "code": "number / 5", "hits": 1, "value": "5 / 5 = 1" },
    ]);
    assert_eq!(client.call("values", json!({ "path": "Signs.strict" }))["lines"], expected);
    for line_break in ["\r\n", "\r"] {
        let arguments = json!({ "path": "Signs.strict", "text": text.replace('\n', line_break) });
        assert_eq!(client.call("values", arguments)["lines"], expected);
    }
}

#[test]
fn a_row_fails_at_its_line_whatever_the_line_breaks() {
    let mut client = Client::start(&[("One.strict", "One Number\r\tfor (1, 2)\r\t\tOne is value\r\t1\r")], &[]);
    assert_eq!(client.call("test", json!({ "path": "One.strict" }))["failures"][0]["line"], 3);
}

#[test]
fn only_the_chosen_method_runs() {
    // All its rows would take hours.
    let endless = "Spin(number) Number\n\tfor given in 1000000\n\t\tSpin(given) is 0\n\tfor as long as true\n\t\t1\n";
    let mut client = Client::start(&[("Shop.strict", &format!("{SHOP}{endless}")), ("Other.strict", endless)], &[]);
    let passed = json!({ "ok": true, "passed": 2, "failed": 0, "skipped": 0, "errors": 0 });
    assert_eq!(client.call("test", json!({ "method": "Doubled" })), passed);
    let broken = json!({ "path": "Shop.strict", "text": format!("{SHOP}Broken = missing\n"), "method": "Doubled" });
    assert_eq!(client.call("test", broken)["errors"], 1);
}

#[test]
fn a_failure_has_its_note() {
    let endless = "Spin Number\n\tSpin is 0\n\tfor as long as true\n\t\t1\n";
    let answer = Client::start(&[("Other.strict", endless)], &[]).call("test", json!({}));
    assert!(answer["failures"][0]["note"].as_str().unwrap().contains("10 million steps"), "{answer}");
}

#[test]
fn a_method_without_tests_of_its_own_has_values_and_mutants() {
    let text = "IsBig(number) = number > 1\nHolds Boolean\n\tHolds\n\tIsBig(5)\n";
    let mut client = Client::start(&[("Size.strict", text)], &[]);
    let arguments = json!({ "path": "Size.strict", "method": "IsBig" });
    assert_eq!(client.call("values", arguments.clone())["lines"][0]["value"], "5 > 1 = true");
    assert_eq!(client.call("mutants", arguments.clone())["mutants"][0]["line"], 1);
    assert!(client.refusal("test", arguments).contains("no method `IsBig` with tests"));
}

#[test]
fn the_killing_tests_of_mutants_kill_them() {
    let mut client = Client::start(&[("Shop.strict", SHOP)], &[]);
    let answer = client.call("mutants", json!({ "path": "Shop.strict" }));
    assert_eq!((&answer["ok"], &answer["failed"]), (&json!(false), &json!(0)));
    let survivors = answer["mutants"].as_array().unwrap().iter().filter(|each| each["status"] == "survived");
    let tests: String = survivors.map(|each| format!("\t{}\n", each["killing_test"].as_str().unwrap())).collect();
    assert_eq!(answer["survived"], tests.lines().count());
    let text = SHOP.replace("Discount Number\n", &format!("Discount Number\n{tests}"));
    assert_eq!(client.call("mutants", json!({ "path": "Shop.strict", "text": text }))["ok"], true);
    assert_eq!(client.call("mutants", json!({ "path": "Shop.strict", "method": "Doubled" }))["survived"], 0);
    let broken = json!({ "path": "Shop.strict", "text": SHOP.replace("* 2", "+ 2"), "method": "Discount" });
    let beside_a_failure = client.call("mutants", broken);
    assert_eq!((&beside_a_failure["survived"], &beside_a_failure["unjudged"]), (&answer["survived"], &json!(0)));
    let broken = json!({ "path": "Shop.strict", "text": SHOP.replace("* 2", "+ 2"), "method": "Doubled" });
    assert_eq!(client.call("mutants", broken)["unjudged"], 4);
}

#[test]
fn it_suggests_and_judges_bodies() {
    let mut client = Client::start(&[("Shop.strict", &SHOP.replace("\ttotal * 2\n", ""))], &[]);
    let mut method = json!({ "path": "Shop.strict", "method": "Doubled" });
    let suggested = client.call("suggest", method.clone())["suggestions"][0].take();
    method["candidates"] = json!(["total + 2", suggested, "for 2\n\ttotal", "for as long as true\n\t1"]);
    let failures = json!([
        { "candidate": 1, "reason": "Shop(3).Doubled is 6, got: 5" },
        { "candidate": 4, "reason": "Shop(2).Doubled is 4, got: Error(\"TestTookTooLong\")" },
    ]);
    assert_eq!(client.call("try_candidates", method), json!({ "ok": true, "passing": [2, 3], "failures": failures }));
}

#[test]
fn evaluate_has_the_rights_and_the_budget_of_a_test() {
    let tricks = "Endless Number\n\tfor as long as true\n\t\t1\nLoud Number\n\tlogger.Log(\"hello\")\n\t1\n";
    let files = [("Shop.strict", SHOP), ("Saver.strict", SAVER), ("Tricks.strict", tricks), ("../out.txt", "hidden")];
    let mut client = Client::start(&files, &[]);
    let mut evaluate = |expression: &str| client.call("evaluate", json!({ "expression": expression }));
    assert_eq!(evaluate("(Shop(3).Doubled, \"é\")"), json!({ "ok": true, "value": "(6, \"é\")" }));
    assert_eq!(evaluate("Tricks.Loud"), json!({ "ok": true, "value": "1", "log": "hello\n" }));
    assert_eq!(evaluate("Tricks.Endless"), json!({ "ok": false, "error": "TestTookTooLong" }));
    assert_eq!(evaluate("1 +")["diagnostics"][0]["rule"], "ParsingFailed");
    assert_eq!(evaluate("File(\"Shop.strict\").ReadText.Length")["value"], SHOP.len().to_string());
    for forbidden in ["Saver.Saved", "File(\"../out.txt\").ReadText"] {
        assert!(evaluate(forbidden)["error"].as_str().unwrap().starts_with("InputOutputMustBeSlow"), "{forbidden}");
    }
    assert!(!client.files().contains(&"written.txt".into()));
}

#[test]
fn doc_and_explain_give_pages() {
    let mut client = Client::start(&[("Shop.strict", SHOP)], &[]);
    assert!(client.page("doc", json!({})).contains("for any"));
    assert!(client.page("doc", json!({ "name": "*" })).contains("Shop.strict"));
    assert!(client.page("doc", json!({ "name": "Shop.Doubled" })).contains("Doubled Number\n\tShop(2).Doubled is 4"));
    assert!(client.refusal("doc", json!({ "name": "Text.Splt" })).contains("did you mean `Split`?"));
    assert!(client.page("explain", json!({ "rule": "MethodMustHaveTest" })).contains("MethodMustHaveTest"));
    assert!(client.refusal("explain", json!({ "rule": "TypeMismach" })).contains("did you mean `TypeMismatch`?"));
}

#[test]
fn paths_stay_inside_the_folder() {
    let files = [("Shop.strict", SHOP), ("../Other/Secret.strict", "has hidden words here")];
    let mut client = Client::start(&files, &[]);
    let outer = strict_runtime::paths::real_path(client.folder.path()).unwrap();
    let absolute = |path: &str| outer.join(path).to_str().unwrap().to_owned();
    #[cfg_attr(windows, expect(unused_mut))]
    let mut outside = vec!["..".into(), "../Other/Secret.strict".into(), "../Missing.strict".into(), absolute("Other")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../Other", outer.join("project/Far")).unwrap();
        std::os::unix::fs::symlink("../Other/Secret.strict", outer.join("project/Linked.strict")).unwrap();
        outside.extend(["Far", "Far/Secret.strict", "Far/New.strict", "Linked.strict"].map(String::from));
        let whole = client.call("check", json!({}));
        assert_eq!(whole["diagnostics"][0]["rule"], "FileUnreadable");
        assert!(!whole.to_string().contains("words"));
        assert!(!client.page("doc", json!({ "name": "Linked" })).contains("words"));
    }
    for path in outside {
        let calls = [
            ("test", json!({ "path": path })),
            ("check", json!({ "path": path, "text": "" })),
            ("suggest", json!({ "path": path, "method": "Any" })),
            ("evaluate", json!({ "path": path, "expression": "1" })),
        ];
        for (tool, arguments) in calls {
            assert!(client.refusal(tool, arguments).contains("not a file or folder within"), "{tool} {path}");
        }
    }
    assert_eq!(client.call("test", json!({ "path": absolute("project/Shop.strict") }))["passed"], 4);
}

#[test]
fn answers_stay_short() {
    let long = "x".repeat(5000);
    let text = format!("Word Text\n{}\t\"{long}\"\n", "\tWord is \"\"\n".repeat(300));
    let mut client = Client::start(&[("Long.strict", &text)], &[]);
    for (limit, most) in [(json!(3), 3), (Value::Null, 20), (json!(200), 25)] {
        let answer = client.call("test", json!({ "limit": limit }));
        let listed = answer["failures"].as_array().unwrap().len();
        assert!((3..=most).contains(&listed) && answer.to_string().len() < 25_000);
        assert_eq!((&answer["failed"], &answer["omitted"]), (&json!(300), &json!(300 - listed)));
    }
    let value = client.call("evaluate", json!({ "expression": "Long.Word + Long.Word" }));
    assert!(value["value"].as_str().unwrap().contains("[... 6002 bytes left out ...]"));
}

#[test]
fn malformed_messages_cost_only_themselves() {
    let mut client = Client::start(&[("Shop.strict", SHOP)], &[]);
    let deep = "[".repeat(100_000);
    let huge = " ".repeat((32 << 20) + 1) + "1";
    let lines: [(&[u8], i32); 8] = [
        (b"{", -32700),
        (b"\xff\xfe", -32700),
        (deep.as_bytes(), -32700),
        (huge.as_bytes(), -32600),
        (b"[]", -32600),
        (b"7", -32600),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600),
        (br#"{"jsonrpc":"2.0","id":{},"method":5}"#, -32600),
    ];
    for (line, code) in lines {
        client.write(line);
        let response = client.read().unwrap();
        assert_eq!((&response["error"]["code"], response.get("id")), (&json!(code), None));
    }
    for unanswered in
        ["", "\r", r#"{"jsonrpc":"2.0","method":"unheard/of"}"#, r#"{"jsonrpc":"2.0","id":1,"result":{}}"#]
    {
        client.write(unanswered);
    }
    assert_eq!(client.request("resources/list", json!({}))["error"]["code"], -32601);
    assert_eq!(client.request("initialize", json!(3))["error"]["code"], -32602);
    assert_eq!(client.request("tools/call", json!({ "name": "run" }))["error"]["code"], -32602);
    assert_eq!(client.request("tools/call", json!([]))["error"]["code"], -32602);
    for (tool, arguments, reason) in [
        ("values", json!({}), "`path` is missing"),
        ("test", json!({ "path": 3 }), "`path` must be a string"),
        ("test", json!({ "limit": 0 }), "`limit` must be a whole number from 1 to 200"),
        ("test", json!("."), "`arguments` must be an object"),
        ("explain", json!({ "name": "" }), "`explain` has no argument `name`; it takes `rule`"),
        ("test", json!({ "path": "Gone.strict" }), "there is no file or folder `Gone.strict`"),
        ("test", json!({ "text": "" }), "`text` needs a `path` such as `Account.strict`, which names its type"),
    ] {
        assert_eq!(client.refusal(tool, arguments), reason);
    }
    assert_eq!(client.call("test", json!({}))["passed"], 4);
}

#[test]
fn a_batch_gets_one_response() {
    let mut client = Client::start(&[("Shop.strict", SHOP)], &[]);
    let call = json!({ "jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": { "name": "test" } });
    let (ping, note) =
        (json!({ "jsonrpc": "2.0", "id": 0, "method": "ping" }), json!({ "jsonrpc": "2.0", "method": "x" }));
    client.write(json!([call, note, ping]).to_string());
    let Some(Value::Array(responses)) = client.read() else { panic!("one array") };
    assert_eq!(responses.iter().map(|response| &response["id"]).collect::<Vec<_>>(), [&json!(0), &json!("a")]);
    assert_eq!(responses[1]["result"]["structuredContent"]["passed"], 4);
}

#[test]
fn a_long_call_holds_up_no_other_and_can_be_cancelled() {
    let mut client = Client::start(&[("Shop.strict", SHOP), ("Spin.strict", &long_work())], &["--time-limit", "9999"]);
    let long = client.send("tools/call", json!({ "name": "test", "arguments": { "path": "Spin.strict" } }));
    assert_eq!(client.call("test", json!({ "path": "Shop.strict" }))["passed"], 4);
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": long } });
    client.write(cancel.to_string());
    assert_eq!(client.finish(), [] as [Value; 0]);
}

#[test]
fn a_call_ends_at_the_time_limit() {
    let mut client = Client::start(&[("Spin.strict", &long_work())], &["--time-limit", "1"]);
    assert!(client.refusal("test", json!({})).starts_with("this took more than 1 s"));
    assert_eq!(client.request("ping", Value::Null)["result"], json!({}));
}

#[test]
fn the_end_of_the_input_stops_the_calls() {
    let mut client = Client::start(&[("Spin.strict", &long_work())], &["--time-limit", "9999"]);
    // More than run at once.
    for _ in 0..6 {
        client.send("tools/call", json!({ "name": "test" }));
    }
    let stopped = client.finish();
    assert!(stopped.len() == 6 && stopped.iter().all(|each| each.to_string().contains("input has ended")));
}

#[test]
fn a_request_of_the_stateless_revision_needs_no_handshake() {
    let mut client = Client::start(&[("Shop.strict", SHOP)], &[]);
    let meta = |version: &str| json!({ "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} });
    let current = json!({ "_meta": meta("2026-07-28") });
    let called = client.request("tools/call", json!({ "_meta": meta("2026-07-28"), "name": "test" }))["result"].take();
    assert_eq!([&called["resultType"], &called["structuredContent"]["passed"]], [&json!("complete"), &json!(4)]);
    assert_eq!(called["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "strict");
    for method in ["server/discover", "tools/list"] {
        let result = client.request(method, current.clone())["result"].take();
        assert!(result["resultType"] == "complete" && result["ttlMs"].is_u64() && result["cacheScope"] == "public");
    }
    let versions = client.request("server/discover", current.clone())["result"]["supportedVersions"].take();
    let unsupported = client.request("tools/list", json!({ "_meta": meta("2999-01-01") }))["error"].take();
    assert_eq!((&versions[0], &unsupported["code"]), (&json!("2026-07-28"), &json!(-32022)));
    assert_eq!(unsupported["data"], json!({ "supported": versions, "requested": "2999-01-01" }));
    for (method, parameters, code) in [
        ("server/discover", json!({}), -32602),
        ("tools/list", json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } }), -32602),
        ("tools/list", json!({ "_meta": meta("2026-07-28"), "cursor": "2" }), -32602),
        ("ping", current.clone(), -32601),
    ] {
        assert_eq!(client.request(method, parameters)["error"]["code"], code, "{method}");
    }
    let id = client.send("subscriptions/listen", current);
    let [granted, ended] = [(); 2].map(|()| client.read().unwrap());
    assert_eq!(
        granted["params"],
        json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": id }, "notifications": {} })
    );
    assert_eq!(ended["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"], id);
    let older = client.request("initialize", json!({ "protocolVersion": "2026-07-28" }))["result"].take();
    assert_eq!([&older["protocolVersion"], &older["resultType"]], [&json!("2025-11-25"), &Value::Null]);
}

#[test]
fn a_request_that_cannot_be_read_is_answered_by_its_id() {
    let mut client = Client::start(&[], &[]);
    let (deep, long) = ("[".repeat(200) + &"]".repeat(200), format!("\"{}\"", "x".repeat(33 << 20)));
    for argument in [br#""\ud83d""#, &b"\"\xff\""[..], b"1e999", deep.as_bytes(), long.as_bytes()] {
        let start = br#"{"method":"tools/call","params":{"name":"evaluate","arguments":{"expression":"#;
        client.write([start, argument, br#"}},"jsonrpc":"2.0","id":"last"}"#].concat());
        let response = client.read().unwrap();
        assert!(response["id"] == "last" && response["error"]["message"].is_string(), "{response}");
    }
    assert_eq!(client.request("ping", Value::Null)["result"], json!({}));
}

#[test]
fn a_whole_number_may_have_a_fraction_of_zero() {
    let mut client = Client::start(&[("Zero.strict", "One Number\n\tfor 3\n\t\tOne is 0\n\t1\n")], &[]);
    assert_eq!(client.call("test", json!({ "limit": 2.0 }))["omitted"], 1);
    assert!(client.refusal("test", json!({ "limit": 2.5 })).contains("whole number"));
    client.write(r#"{"jsonrpc":"2.0","id":70.0,"method":"ping"}"#);
    assert_eq!(client.read().unwrap(), json!({ "jsonrpc": "2.0", "id": 70, "result": {} }));
}

#[test]
fn unsaved_text_is_tried_with_the_files_that_use_it() {
    let files = [
        ("Rate.strict", "constant Percent = 10\n"),
        ("bills/Bill.strict", "Gross = 100 + Rate.Percent\n"),
        ("Till.strict", "Sum Number\n\tSum is 110\n\tBill.Gross\n"),
        // It has the word, but not the type.
        ("Stranger.strict", "Word Text\n\tWord is \"\"\n\t\"Rate\"\n"),
    ];
    let mut client = Client::start(&files, &[]);
    let mut call = |tool, path: &str, text: &str| client.call(tool, json!({ "path": path, "text": text }));
    let passed = json!({ "ok": true, "passed": 1, "failed": 0, "skipped": 0, "errors": 0 });
    assert_eq!(call("test", "Rate.strict", "constant Percent = 5 + 5\n"), passed);
    for (tool, path) in [("test", "Rate.strict"), ("test", "bills/Rate.strict"), ("values", "Rate.strict")] {
        let answer = call(tool, path, "constant Percent = 20\n");
        assert_eq!([&answer["ok"], &answer["failed"]], [&json!(false), &json!(1)], "{tool} {path}");
        assert_eq!([&answer["failures"][0]["file"], &answer["failures"][0]["got"]], ["Till.strict", "120"]);
    }
    for tool in ["test", "check"] {
        let renamed = call(tool, "Rate.strict", "constant Share = 10\n");
        let [error] = &renamed["diagnostics"].as_array().unwrap()[..] else { panic!("{renamed}") };
        assert_eq!([&error["file"], &error["rule"]], ["bills/Bill.strict", "MethodNotFound"]);
        let broken = call(tool, "Rate.strict", "constant Percent = missing\n");
        assert_eq!(broken["diagnostics"].as_array().unwrap().len(), 1, "{broken}");
    }
}

#[test]
fn an_answer_without_a_body_says_why() {
    let mut client = Client::start(&[("Helper.strict", "Broken Number\n\tBroken is 1\n\tmissing\n")], &[]);
    let mut suggest = |tests: &str| {
        client
            .call("suggest", json!({ "path": "Kata.strict", "method": "One", "text": format!("One Number\n{tests}") }))
    };
    let contradicting = suggest("\tOne is 1\n\tOne is 2\n");
    assert!(contradicting["reason"].as_str().unwrap().contains("agree with each other"), "{contradicting}");
    for tests in ["\tOne is 1\n\tOne is Helpr.Broken\n", "\tOne is 1\n\tOne is Helper.Broken\n"] {
        let broken = suggest(tests);
        assert!(
            broken["reason"].as_str().unwrap().contains("compile errors") && broken["diagnostics"].is_array(),
            "{broken}"
        );
    }
}

#[test]
fn sources_that_are_not_tested_are_named() {
    let mut client = Client::start(&[("Shop.strict", SHOP), (".drafts/Shop.strict", SHOP)], &[]);
    for tool in ["check", "test", "mutants"] {
        assert!(client.call(tool, json!({}))["left_out"].to_string().contains(".drafts"), "{tool}");
    }
}

#[test]
fn a_run_without_tests_says_so() {
    let mut client = Client::start(&[("Saver.strict", SAVER)], &[]);
    for tool in ["test", "values", "mutants"] {
        assert_eq!(client.call(tool, json!({ "path": "Saver.strict" }))["note"], "no tests ran");
    }
}
