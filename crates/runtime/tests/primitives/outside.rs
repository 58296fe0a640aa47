//! The primitives that reach the outside world through a host.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use strict_runtime::Primitive::*;
use strict_runtime::{
    Budget, Change, DirectoryEntry, Failure, Host, HostResult, Input, Metadata, ProcessOutput, SystemHost,
};

use crate::harness::{Harness, NUMBER, NUMBERS, number};

struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> (Folder, Harness) {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}", std::process::id()));
        std::fs::create_dir_all(&path).unwrap();
        (Folder(path.clone()), Harness::with_host(SystemHost::in_folder(path)))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.0);
    }
}

#[test]
fn files_are_written_read_moved_and_deleted() {
    let (_folder, mut harness) = Folder::new("files");
    let [old, new, content] = ["old.txt", "new.txt", "\u{feff}größe"].map(|each| harness.text(each));
    assert!(!harness.runtime.touched_outside());
    harness.call(FileWriteText, &[old, content], NUMBER);
    assert!(harness.runtime.touched_outside());
    harness.call(FileRename, &[old, new], NUMBER);
    assert_eq!(harness.text_from(FileReadText, &[new]), "größe");
    assert_eq!(harness.number_from(FileLength, &[new]), 10.0);
    assert_eq!(harness.failure(FileReadText, &[old]), "FileNotFound: old.txt");
    let bytes = harness.numbers(&[0, 255]);
    harness.call(FileWriteBytes, &[new, bytes], NUMBER);
    let read = harness.call(FileReadBytes, &[new], NUMBERS);
    assert_eq!(harness.code(read), "(0, 255)");
    assert_eq!(harness.failure(FileReadText, &[new]), "InvalidEncoding: byte 2 in line 1 of new.txt is not UTF-8");
    harness.call(FileDelete, &[new], NUMBER);
    assert!(!harness.holds(FileExists, &[new]));
    assert_eq!(harness.texts_from(ProcessFilesRead, &[]), ["new.txt", "old.txt"]);
}

#[test]
fn a_file_that_is_copied_in_pieces_keeps_its_text_and_its_lines() {
    let (folder, mut harness) = Folder::new("pieces");
    let short_lines: String = (0..200_000).map(|line| format!("日本語 {line}\r\n\n")).collect();
    let one_long_line = format!("a\n{}\nb\r", "語".repeat(1_000_000));
    for (content, mark) in [(&*short_lines, "\u{feff}"), (&one_long_line, ""), ("", "\u{feff}"), ("\n", "")] {
        std::fs::write(folder.0.join("large.txt"), format!("{mark}{content}")).unwrap();
        let path = harness.text("large.txt");
        assert!(harness.text_from(FileReadText, &[path]) == content);
        let lines = harness.call(FileReadLines, &[path], crate::harness::TEXTS);
        let lines = harness.elements(lines).into_iter().map(|line| unsafe { strict_runtime::read_text(line.word) });
        assert!(lines.eq(content.lines()));
    }
}

#[test]
fn folders_are_listed_in_order() {
    let (folder, mut harness) = Folder::new("folders");
    let [top, inner, empty] = ["top", "top/inner", ""].map(|each| harness.text(each));
    harness.call(DirectoryCreate, &[inner], NUMBER);
    ["b.txt", "a.txt", "ab.md"].iter().for_each(|name| std::fs::write(folder.0.join("top").join(name), "").unwrap());
    let cases =
        [("", "top/a.txt top/ab.md top/b.txt"), ("*.txt", "top/a.txt top/b.txt"), ("a?.*", "top/ab.md"), ("a", "")];
    for (pattern, paths) in cases {
        let pattern = harness.text(pattern);
        assert_eq!(harness.texts_from(DirectoryFiles, &[top, pattern]).join(" "), paths);
    }
    assert_eq!(harness.texts_from(DirectoryDirectories, &[top]), ["top/inner"]);
    assert_eq!(harness.failure(FileLength, &[top]), "NotAFile: top");
    assert_eq!(harness.failure(DirectoryDelete, &[empty]), "DirectoryNotFound");
    harness.call(DirectoryDelete, &[top], NUMBER);
    assert_eq!(harness.failure(DirectoryDirectories, &[top]), "DirectoryNotFound: top");
}

#[test]
fn a_file_beyond_the_budget_stops() {
    let (folder, mut harness) = Folder::new("large");
    std::fs::write(folder.0.join("large.txt"), [b'x'; 5000]).unwrap();
    let path = harness.text("large.txt");
    harness.runtime.set_budget(Budget { steps: i64::MAX, bytes: Some(4000) });
    assert_eq!(harness.failure(FileReadText, &[path]), "TestUsedTooMuchMemory");
}

#[cfg(unix)]
#[test]
fn tools_run_without_a_shell_and_within_their_time() {
    let mut harness = Harness::new();
    let mut run = |name: &str, arguments: &[&str], seconds: f64| {
        let arguments = [harness.text(name), harness.texts(arguments), number(seconds)];
        harness.try_call(ProcessRunTool, &arguments, crate::harness::TEXTS).map(|outcome| harness.code(outcome))
    };
    assert_eq!(run("echo", &["$HOME *"], 600.0).unwrap(), r#"("0", "$HOME *\n", "")"#);
    assert_eq!(run("sh", &["-c", "echo no >&2; exit 3"], 600.0).unwrap(), r#"("3", "", "no\n")"#);
    assert!(run("sh", &["-c", "seq 50000 >&2; seq 50000"], f64::INFINITY).unwrap().ends_with("50000\\n\")"));
    assert_eq!(run("sleep", &["60"], 0.01).unwrap_err(), "ProcessTimedOut: sleep after 0.01 s");
    assert_eq!(run("no such tool", &[], 600.0).unwrap_err(), "ToolNotFound: no such tool");
}

/// Standard input and output, and nothing else.
#[derive(Default)]
struct Console {
    lines: VecDeque<&'static str>,
    written: Rc<RefCell<Vec<u8>>>,
    is_terminal: bool,
    is_closed: bool,
}

fn refused<T>() -> HostResult<T> {
    Err(Failure::new("InputOutputMustBeSlow", "not a console's job"))
}

impl Host for Console {
    fn read_file(&mut self, _: &str, _: usize) -> HostResult<Vec<u8>> {
        refused()
    }
    fn metadata(&mut self, _: &str) -> HostResult<Option<Metadata>> {
        refused()
    }
    fn list_directory(&mut self, _: &str) -> HostResult<Vec<DirectoryEntry>> {
        refused()
    }
    fn current_directory(&mut self) -> HostResult<String> {
        refused()
    }
    fn temporary_directory(&mut self) -> HostResult<String> {
        Ok(String::new())
    }
    fn variable(&mut self, _: &str) -> HostResult<Option<String>> {
        Ok(None)
    }
    fn now(&mut self) -> HostResult<f64> {
        Ok(0.0)
    }
    fn elapsed(&mut self) -> HostResult<f64> {
        Ok(0.0)
    }
    fn random_seed(&mut self) -> u64 {
        fastrand::u64(..)
    }

    fn change(&mut self, _: &str, _: Change) -> HostResult<()> {
        refused()
    }
    fn run_tool(&mut self, _: &str, _: &[String], _: Option<&str>, _: Duration, _: usize) -> HostResult<ProcessOutput> {
        refused()
    }
    fn wait(&mut self, _: Duration) -> HostResult<()> {
        refused()
    }
    fn read_input(&mut self, amount: Input, _: usize) -> HostResult<Vec<u8>> {
        let count = if amount == Input::Line { self.lines.len().min(1) } else { self.lines.len() };
        Ok(self.lines.drain(..count).collect::<String>().into())
    }
    fn write_output(&mut self, bytes: &[u8]) -> HostResult<()> {
        self.written.borrow_mut().extend(bytes);
        if self.is_closed { Err(Failure::new(Failure::OUTPUT_CLOSED, "")) } else { Ok(()) }
    }
    fn output_is_terminal(&mut self) -> bool {
        self.is_terminal
    }
}

fn log(harness: &mut Harness, line: &str) -> Result<(), String> {
    let line = harness.text(line);
    harness.try_call(LoggerLog, &[line], NUMBER).map(drop)
}

#[test]
fn output_waits_until_input_is_read_or_the_program_ends() {
    let console = Console { lines: ["\u{feff}Ann\r\n", "\n", "a\n", "b"].into(), ..Console::default() };
    let (written, mut harness) = (console.written.clone(), Harness::with_host(console));
    log(&mut harness, "Name?").unwrap();
    assert_eq!(written.take(), b"");
    assert_eq!(harness.text_from(ProcessInputLine, &[]), "Ann");
    assert_eq!(written.take(), b"Name?\n");
    assert_eq!(harness.text_from(ProcessInputLine, &[]), "");
    assert_eq!(harness.text_from(ProcessInput, &[]), "a\nb");
    assert_eq!(harness.failure(ProcessInputLine, &[]), "EndOfInput");
    assert_eq!(harness.failure(ProcessWait, &[number(1)]), "InputOutputMustBeSlow: not a console's job");
    let long = "é".repeat(100_000);
    [long.as_str(), "end"].iter().for_each(|line| log(&mut harness, line).unwrap());
    drop(harness);
    assert_eq!(written.take(), format!("{long}\nend\n").as_bytes());
}

#[test]
fn a_terminal_gets_each_line_and_a_closed_pipe_stops() {
    let mut harness = Harness::with_host(Console { is_terminal: true, is_closed: true, ..Console::default() });
    assert_eq!(log(&mut harness, "first").unwrap_err(), "OutputClosed");
}

#[test]
fn captured_output_is_bounded() {
    let mut harness = Harness::with_host(Console { is_closed: true, ..Console::default() });
    harness.runtime.capture_output();
    ["first", &"x".repeat(2_000_000), "last"].iter().for_each(|line| log(&mut harness, line).unwrap());
    assert_eq!(harness.runtime.take_captured_output(), "first\n... 2 more lines\n");
    log(&mut harness, "next").unwrap();
    assert_eq!(harness.runtime.take_captured_output(), "next\n");
}
