//! Coverage as an LCOV tracefile, which `genhtml`, editors and CI services read.

use std::collections::HashSet;
use std::fmt::{self, Display};

use strict_project::{Coverage, FileCoverage};

use super::Printable;

pub fn report(coverage: &Coverage) -> String {
    coverage.tested_files().filter(|file| !file.lines.is_empty()).map(|file| record(file).to_string()).collect()
}

fn record(file: &FileCoverage) -> impl Display {
    fmt::from_fn(move |out| {
        writeln!(out, "TN:\nSF:{}", Printable(&file.path))?;
        let (mut names, mut called) = (HashSet::new(), 0);
        for method in &file.methods {
            // A local that is shared with the tests may stand first, but is listed only if every call computes it.
            let Some(first) = file.lines_in(&method.lines).first() else { continue };
            // The format ends a name at a comma, and takes overloads for one function.
            let mut name = method.name.replace(',', "");
            if names.contains(&name) {
                name = format!("{name} (line {})", method.lines.start());
            }
            // `genhtml` refuses a function that starts on a line without a count, as the header is.
            writeln!(out, "FN:{},{name}\nFNDA:{},{name}", first.line, first.entries, name = Printable(&name))?;
            names.insert(name);
            called += usize::from(first.has_run());
        }
        writeln!(out, "FNF:{}\nFNH:{called}", names.len())?;
        for line in &file.lines {
            // A loop without a round has run all the same.
            writeln!(out, "DA:{},{}", line.line, if line.hits > 0 { line.hits } else { line.entries })?;
        }
        let reached = file.lines.iter().filter(|line| line.has_run()).count();
        writeln!(out, "LF:{}\nLH:{reached}\nend_of_record", file.lines.len())
    })
}
