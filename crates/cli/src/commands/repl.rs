//! `strict eval` without an expression: reads entries from a terminal or a pipe, and runs each.

use std::env;
use std::error::Error;
use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustyline::error::ReadlineError;
use rustyline::{Cmd, Config, DefaultEditor, KeyCode, KeyEvent, Modifiers};
use signal_hook::consts::SIGINT;
use strict_project::{Ending, Repl, SOURCE_BYTES, Stop};
use strict_runtime::process;

use crate::commands::{FAILURE, Outcome, print};
use crate::output::{self, Palette, Stream};

const GREETING: &str = "Enter an expression or a statement. An empty line ends a block, and Ctrl-D leaves.\n";
const HISTORY_LINES: usize = 1000;
const KILLED_BY_INTERRUPT: i32 = 130;

enum Keyboard {
    Terminal(Box<DefaultEditor>, Option<PathBuf>),
    Pipe,
}

enum Typed {
    Line(String),
    Cancelled,
    End,
}

pub fn repl() -> Outcome {
    let interrupt = Arc::new(AtomicBool::new(false));
    let mut keyboard = Keyboard::Pipe;
    if io::stdin().is_terminal() {
        // Code that waits takes no steps and cannot see the flag, so a second Ctrl-C ends the process.
        signal_hook::flag::register_conditional_shutdown(SIGINT, KILLED_BY_INTERRUPT, interrupt.clone())?;
        signal_hook::flag::register(SIGINT, interrupt.clone())?;
        keyboard = Keyboard::terminal()?;
        print(GREETING)?;
    }
    Repl::open(|repl| converse(repl, &mut keyboard, &interrupt))?
}

fn converse(repl: &mut Repl, keyboard: &mut Keyboard, interrupt: &Arc<AtomicBool>) -> Outcome {
    let (mut code, mut ahead) = (0, None);
    while let Some(entry) = next_entry(keyboard, &mut ahead)? {
        interrupt.store(false, Ordering::Relaxed);
        match repl.enter(&entry, interrupt) {
            Ok(Ending::Finished(())) => continue,
            Ok(Ending::Stopped(Stop::OutputClosed)) => break,
            Ok(Ending::Stopped(Stop::TestTookTooLong)) => output::print_error("\nInterrupted\n"),
            Ok(Ending::Stopped(reason)) => _ = process::report_stop(reason),
            Ok(Ending::Raised(error)) => _ = process::report_error(&error),
            Err(report) => output::print_error(&output::text::diagnostics(&report, Palette::of(Stream::Error))),
        }
        code = if let Keyboard::Pipe = keyboard { FAILURE } else { 0 };
    }
    Ok(code)
}

/// A line, or a block up to an empty line. What ends a block by not being indented is left `ahead`.
fn next_entry(keyboard: &mut Keyboard, ahead: &mut Option<Typed>) -> Result<Option<String>, Box<dyn Error>> {
    let starts = |line: &str, word| line.split(|letter: char| !letter.is_alphanumeric()).next() == Some(word);
    let mut block = String::new();
    loop {
        let typed = ahead.take().map_or_else(|| keyboard.read(if block.is_empty() { "> " } else { ". " }), Ok)?;
        match typed {
            Typed::Cancelled => block.clear(),
            Typed::End if block.is_empty() => return Ok(None),
            Typed::Line(line) if block.is_empty() => match line.trim() {
                "" => {}
                "exit" | "quit" | "exit()" | "quit()" => return Ok(None),
                line if !starts(line, "else") && strict_syntax::opens_block(line) => block = line.into(),
                line => return Ok(Some(line.into())),
            },
            Typed::Line(line)
                if !line.trim().is_empty() && (line.starts_with([' ', '\t']) || starts(&line, "else")) =>
            {
                block = block + "\n" + &line;
            }
            other => {
                *ahead = Some(other);
                return Ok(Some(block));
            }
        }
    }
}

impl Keyboard {
    fn terminal() -> rustyline::Result<Keyboard> {
        let mut editor = DefaultEditor::with_config(Config::builder().max_history_size(HISTORY_LINES)?.build())?;
        editor.bind_sequence(KeyEvent(KeyCode::Tab, Modifiers::NONE), Cmd::Insert(1, "\t".into()));
        let history = env::home_dir().map(|home| home.join(".strict_history"));
        // The REPL is of use without a history, so a file that is missing or cannot be written stops nothing.
        _ = history.as_ref().map(|path| editor.load_history(path));
        Ok(Keyboard::Terminal(Box::new(editor), history))
    }

    fn read(&mut self, prompt: &str) -> Result<Typed, Box<dyn Error>> {
        let Keyboard::Terminal(editor, history) = self else { return piped_line() };
        match editor.readline(prompt) {
            Ok(line) => {
                editor.add_history_entry(&line)?;
                _ = history.as_ref().map(|path| editor.append_history(path));
                Ok(Typed::Line(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Typed::Cancelled),
            Err(ReadlineError::Eof) => Ok(Typed::End),
            Err(error) => Err(error.into()),
        }
    }
}

fn piped_line() -> Result<Typed, Box<dyn Error>> {
    let mut line = String::new();
    match io::stdin().lock().take(SOURCE_BYTES as u64 + 1).read_line(&mut line) {
        Ok(0) => Ok(Typed::End),
        Ok(length) if length > SOURCE_BYTES => {
            Err("a line of standard input is longer than a source file may be".into())
        }
        Ok(_) => Ok(Typed::Line(line.trim_start_matches('\u{feff}').trim_end().into())),
        Err(error) => Err(format!("cannot read standard input: {error}").into()),
    }
}
