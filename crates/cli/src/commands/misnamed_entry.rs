//! Says why a program did not start when its entry has the name that other languages give it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use strict_syntax::limits::SOURCE_BYTES;

const HABITS: [&str; 3] = ["Main", "main", "run"];

pub fn point_out(file: &Path) {
    let is_source = file.metadata().is_ok_and(|found| found.is_file() && found.len() <= SOURCE_BYTES as u64);
    let Some(text) = is_source.then(|| fs::read_to_string(file).ok()).flatten() else { return };
    let declares = |name: &str| {
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        lines.any(|line| line.split(['(', ' ']).next() == Some(name))
    };
    if let Some(habit) = HABITS.into_iter().find(|habit| declares(habit)).filter(|_| !declares("Run")) {
        _ = writeln!(io::stderr(), "hint: a program starts at `Run`, so rename `{habit}` to that");
    }
}
