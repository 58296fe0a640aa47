//! Finds out whether a program's entry has the name that other languages give it.

use std::path::Path;

use strict_workspace::{declares, default_file_system, source_text};

const HABITS: [&str; 3] = ["Main", "main", "run"];

/// The method that was probably meant to be `Run`, in a file that has none. It need not parse.
pub fn misnamed_entry(file: &Path) -> Option<&'static str> {
    let text = source_text(default_file_system(), file)?;
    HABITS.into_iter().find(|habit| declares(&text, habit)).filter(|_| !declares(&text, "Run"))
}
