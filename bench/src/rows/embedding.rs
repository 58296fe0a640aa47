//! A call from Rust into Strict, against the same call from C into Lua 5.4.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::measure::{Timing, interleaved, run};
use crate::table::Row;
use crate::workbench::{Workbench, build_in_release, compile_c};

/// What is measured, the method, its size, and the number of calls.
const CALLS: [(&str, &str, u32, u32); 7] = [
    ("two numbers", "Add", 0, 2_000_000),
    ("a text of 20 characters, in and out", "Text", 20, 1_000_000),
    ("a text of 1 MB, in and out", "Text", 1_000_000, 300),
    ("100 numbers, in and out", "Numbers", 100, 200_000),
    ("a million numbers, in and out", "Numbers", 1_000_000, 10),
    ("1,000 records, in and out", "Points", 1000, 1000),
    ("1,000 calls back into the host", "Ask", 1000, 2000),
];

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let host = build_in_release(&["--package", "strict-embed", "--example", "timed_calls"], "examples/timed_calls")?;
    let twin = workbench.scratch().join("lua-host");
    run(compile_c(&Path::new(env!("CARGO_MANIFEST_DIR")).join("embedding/twin.c"), &twin)?
        .arg("-l:liblua5.4.a")
        .arg("-lm"))?;
    let row = |&(what, method, size, calls): &(&str, &str, u32, u32)| {
        let mut commands = [&host, &host, &twin].map(Command::new);
        commands.iter_mut().for_each(|command| _ = command.args([method, &size.to_string(), &calls.to_string()]));
        commands[1].arg("values");
        let [strict, values, lua] = interleaved(commands, workbench.rounds_or(5))?;
        for ours in [&strict, &values] {
            ensure!(ours.printed == lua.printed, "for {what}, Strict gave {} and Lua {}", ours.printed, lua.printed);
        }
        let each = |timing: &Timing| format!("{:.2?}", timing.median / calls);
        let peers = format!("Lua 5.4's C API {}; {:.2}x its time", each(&lua), strict.ratio_to(&lua));
        let strict = format!("{} ({} through `Value`s)", each(&strict), each(&values));
        Ok(Row { what: format!("Embedded call: {what}"), strict, peers, must: None, goal: None })
    };
    CALLS.iter().map(row).collect()
}
