//! Types into the large test project through the real language server, and times each keystroke until its results.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use strict_bench::test_project::TestProject;

use crate::editor::Editor;
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const PROJECT: TestProject = TestProject::LARGE;
const KEYSTROKES: usize = 10_000;
/// Long enough for the server to start on line values, and on mutants, which the next keystroke then interrupts.
const PAUSES: [Duration; 2] = [Duration::from_millis(35), Duration::from_millis(410)];
const TABS_OPEN: usize = 8;

/// Each is typed one character at a time, and then erased the same way.
struct Typing {
    what: &'static str,
    /// It is typed before the first of these, or else at the end.
    before: Option<&'static str>,
    text: &'static str,
    /// What the status must count more of once it is typed.
    raises: &'static str,
}

const TYPINGS: [Typing; 5] = [
    Typing {
        what: "code that another file calls",
        before: Some("number * "),
        text: "17 + (number - 2) + ",
        raises: "failed",
    },
    Typing { what: "a test", before: Some("\tScaled("), text: "\tScaled(12345) is not 0\n", raises: "passed" },
    Typing {
        what: "a method with a loop",
        before: None,
        text: "Sum(limit Number) Number\n\tSum(4) is 6\n\tfor limit\n\t\tvalue\n",
        raises: "passed",
    },
    Typing { what: "a constant that nothing reads", before: Some(""), text: "constant spare = 5\n", raises: "" },
    Typing { what: "an unknown type", before: Some("number * "), text: "Mystery.Size + ", raises: "errors" },
];

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = workbench.generate(PROJECT)?;
    let started = Instant::now();
    let mut editor = Editor::start(workbench, &format!("file://{}", folder.display()))?;
    let (opening, clean) = (editor.results(None).map(|_| started.elapsed())?, editor.status.clone());
    ensure!(clean["passed"] == PROJECT.test_count(), "the server ended its first round with {clean}");
    let sources: Vec<_> = PROJECT.sources().collect();
    let (mut times, mut memory, mut open) = (TYPINGS.map(|_| Vec::new()), Vec::new(), Vec::new());
    let typed = |times: &[Vec<Duration>]| times.iter().map(Vec::len).sum::<usize>();
    for (visit, (name, text)) in sources.iter().cycle().step_by(37).enumerate() {
        let uri = format!("file://{}", folder.join(name).display());
        editor.open(&uri, text)?;
        for (typing, times) in TYPINGS.iter().zip(&mut times) {
            times.extend(type_and_erase(&mut editor, &uri, text, typing, &clean)?);
            sleep(PAUSES[0]);
        }
        sleep(PAUSES[usize::from(visit % 4 == 0)]);
        open.push(uri);
        if open.len() > TABS_OPEN {
            editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": open.remove(0) } }))?;
            editor.results(None)?;
        }
        memory.push((typed(&times), editor.resident_megabytes()?));
        if typed(&times) >= KEYSTROKES {
            break;
        }
    }
    let row = |what: String, strict: String| Row { what, strict, peers: String::new(), must: None, goal: None };
    let (all, slowest) = spread(times.concat());
    let what = format!("Keystroke to results, {} tests, 95th percentile of {}", PROJECT.test_count(), typed(&times));
    let verdict = |limit| Verdict::at_most(limit, slowest, " ms");
    let mut rows = vec![Row { must: verdict(5.0), goal: verdict(2.0), ..row(what, all) }];
    rows.extend(
        TYPINGS.iter().zip(times).map(|(typing, times)| row(format!("  typing {}", typing.what), spread(times).0)),
    );
    rows.push(row("Opening the folder until all results".into(), format!("{} ms", opening.as_millis())));
    let most = |edits: std::ops::Range<usize>| {
        memory.iter().filter(|(typed, _)| edits.contains(typed)).map(|&(_, size)| size).fold(0.0, f64::max)
    };
    let (early, late) = (most(0..KEYSTROKES * 3 / 10), most(KEYSTROKES * 7 / 10..usize::MAX));
    let level =
        row("The server's memory, first and last 3,000 keystrokes".into(), format!("{early:.1} MB, {late:.1} MB"));
    rows.push(Row { must: Verdict::at_most(1.1, late / early, "x"), ..level });
    Ok(rows)
}

/// In words, and the 95th percentile in milliseconds.
fn spread(mut times: Vec<Duration>) -> (String, f64) {
    times.sort_unstable();
    let [median, high, most] = [50, 95, 100].map(|share| times[(times.len() - 1) * share / 100].as_secs_f64() * 1000.0);
    (format!("{high:.2} ms (median {median:.2}, most {most:.1})"), high)
}

fn type_and_erase(editor: &mut Editor, uri: &str, text: &str, typing: &Typing, clean: &Value) -> Result<Vec<Duration>> {
    let start = typing.before.map_or(Some(text.len()), |before| text.find(before)).context(typing.what)?;
    let place = |typed: usize| {
        let before = [&text[..start], &typing.text[..typed]].concat();
        json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().map(str::len) })
    };
    let mut times = Vec::new();
    for at in 0..typing.text.len() {
        times.push(editor.keystroke(uri, [place(at), place(at)], &typing.text[at..=at])?);
    }
    let has_risen = editor.status[typing.raises].as_u64() > clean[typing.raises].as_u64();
    ensure!(has_risen || typing.raises.is_empty(), "typing {} gave {}", typing.what, editor.status);
    for at in (0..typing.text.len()).rev() {
        times.push(editor.keystroke(uri, [place(at), place(at + 1)], "")?);
    }
    ensure!(editor.status == *clean, "erasing {} gave {}", typing.what, editor.status);
    Ok(times)
}
