//! Finds out whether a program's entry has the name that other languages give it.

use std::path::Path;

use crate::files::source_text;

const HABITS: [&str; 3] = ["Main", "main", "run"];

/// The method that was probably meant to be `Run`, in a file that has none. It need not parse.
pub fn misnamed_entry(file: &Path) -> Option<&'static str> {
    let text = source_text(file)?;
    let declares = |name: &str| text.lines().any(|line| line.split(['(', ' ']).next() == Some(name));
    HABITS.into_iter().find(|habit| declares(habit)).filter(|_| !declares("Run"))
}
