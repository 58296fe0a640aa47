//! Executables on large texts, on one thread: JSON, a report on a log, and single operations.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use strict_bench::text_files;

use crate::measure::{self, geometric_mean, interleaved, peak_megabytes};
use crate::peers;
use crate::table::{Row, Verdict};
use crate::workbench::{Workbench, build_in_release};

/// With the rounds that make each outweigh reading the file.
const OPERATIONS: [(&str, &str); 12] = [
    ("scan", "20"),
    ("jump", "4"),
    ("count", "200"),
    ("split", "10"),
    ("replace", "20"),
    ("upper", "10"),
    ("consume", "10"),
    ("append", "20"),
    ("tally", "10"),
    ("tally-numbers", "10"),
    ("sort", "3"),
    ("sort-numbers", "5"),
];

pub fn json(workbench: &Workbench) -> Result<Vec<Row>> {
    let document = write(workbench, "orders.json", &text_files::orders(20_000_000))?;
    let reprint = build(workbench, "Reprint")?;
    let commands = || -> Result<[Command; 2]> {
        let mut node = peers::NODE.command()?;
        node.arg(source("reprint.js")).arg(&document);
        Ok([command(&reprint, [&document]), node])
    };
    let [own, node] = interleaved(commands()?, workbench.rounds_or(5))?;
    ensure!(own.printed == node.printed, "Strict and Node printed different documents");
    let [own_peak, node_peak] = commands()?.map(|command| peak_megabytes(&command, 1));
    let (own_peak, node_peak) = (own_peak?, node_peak?);
    let row = |what: &str, strict, peers, ratio, unit| Row {
        what: format!("Parse and print 20 MB of JSON, {what}"),
        strict,
        peers,
        must: Verdict::at_most(1.0, ratio, unit),
        goal: Verdict::at_most(0.5, ratio, unit),
    };
    Ok(vec![
        row("time", own.shown(), format!("Node {}", node.shown()), own.ratio_to(&node), "x Node's time"),
        row("memory", format!("{own_peak:.0} MB"), format!("Node {node_peak:.0} MB"), own_peak / node_peak, "x Node's"),
    ])
}

pub fn log(workbench: &Workbench) -> Result<Vec<Row>> {
    let log = write(workbench, "server.log", &text_files::log(100_000_000))?;
    let report = build(workbench, "LogReport")?;
    let mut python = peers::PYTHON.command()?;
    python.arg(source("log_report.py")).arg(&log);
    let commands = [command(&report, [&log]), command(&twins()?, [&log]), python];
    let [own, rust, python] = interleaved(commands, workbench.rounds_or(5))?;
    ensure!(own.printed == rust.printed && own.printed == python.printed, "the twins printed different reports");
    let peak = peak_megabytes(&command(&report, [&log]), 1)?;
    Ok(vec![Row {
        what: "Report on a 100 MB log".into(),
        strict: format!("{}, {peak:.0} MB", own.shown()),
        peers: format!("Rust {}, CPython {}", rust.shown(), python.shown()),
        must: None,
        goal: Verdict::at_most(1.0, own.ratio_to(&rust), "x Rust's time"),
    }])
}

pub fn operations(workbench: &Workbench) -> Result<Vec<Row>> {
    let executables = [build(workbench, "Operations")?, twins()?];
    let mut rows = Vec::new();
    let scripts = [("ASCII", text_files::ASCII), ("accents", text_files::ACCENTS), ("Cyrillic", text_files::CYRILLIC)];
    for (script, syllables) in scripts {
        let prose = write(workbench, "prose.txt", &text_files::prose(syllables, 1_000_000))?;
        let (mut ratios, mut shown) = (Vec::new(), Vec::new());
        for (operation, rounds) in OPERATIONS {
            let arguments = [operation.as_ref(), prose.as_os_str(), rounds.as_ref()];
            let commands = executables.each_ref().map(|executable| command(executable, arguments));
            let [own, rust] = interleaved(commands, workbench.rounds_or(3))?;
            ensure!(own.printed == rust.printed, "the twins of `{operation}` printed different results");
            ratios.push(own.ratio_to(&rust));
            shown.push(format!("{operation} {:.1}x", own.ratio_to(&rust)));
        }
        rows.push(Row {
            what: format!("Operations on a million words, {script}"),
            strict: shown.join(", "),
            peers: "Rust with memchr and rustc-hash".into(),
            must: None,
            goal: Verdict::at_most(1.0, geometric_mean(&ratios), "x Rust's time"),
        });
    }
    Ok(rows)
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("texts").join(name)
}

fn write(workbench: &Workbench, name: &str, content: &str) -> Result<PathBuf> {
    let path = workbench.scratch().join(name);
    fs::write(&path, content)?;
    Ok(path)
}

fn build(workbench: &Workbench, name: &str) -> Result<PathBuf> {
    let executable = workbench.scratch().join(name);
    measure::run(&mut workbench.build(&source(name).with_extension("strict"), &executable))?;
    Ok(executable)
}

fn twins() -> Result<PathBuf> {
    build_in_release(&["--package", "strict-bench", "--example", "text_twins"], "examples/text_twins")
}

fn command(executable: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(executable);
    command.args(arguments).env("STRICT_THREADS", "1");
    command
}
