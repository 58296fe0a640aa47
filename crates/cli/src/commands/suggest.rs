//! `strict suggest`.

use std::fmt::Write;
use std::path::Path;

use strict_project::MethodAt;

use crate::arguments::Suggest;
use crate::commands::{Outcome, print, standard_input};
use crate::output::{self, Printable};

pub fn suggest(arguments: &Suggest) -> Outcome {
    let unsaved = arguments.unsaved.as_ref().map(|_| standard_input()).transpose()?;
    let method = MethodAt { path: &arguments.file, unsaved: unsaved.as_deref(), name: &arguments.method };
    if let Some(candidates) = &arguments.candidates {
        return judge(method, candidates);
    }
    let bodies = strict_project::suggest(method)?;
    if bodies.is_empty() {
        output::print_error(&format!("No body was found that passes the tests of {}\n", Printable(method.name)));
    }
    let lines = |body: &String| body.lines().map(|line| Printable(line).to_string()).collect::<Vec<_>>().join("\n\t");
    print(&bodies.iter().map(|body| format!("Suggestion: {}\n", lines(body))).collect::<String>())?;
    Ok(u8::from(bodies.is_empty()))
}

fn judge(method: MethodAt, candidates: &Path) -> Outcome {
    let bytes =
        std::fs::read(candidates).map_err(|error| format!("cannot read `{}`: {error}", candidates.display()))?;
    let text =
        strict_project::text_of(&bytes).ok_or_else(|| format!("`{}` is not UTF-8 text", candidates.display()))?;
    let lines: Vec<&str> = text.lines().collect();
    let paragraphs = lines.split(|line| line.trim().is_empty()).filter(|lines| !lines.is_empty());
    let bodies: Vec<String> = paragraphs.map(|lines| lines.join("\n")).collect();
    if bodies.is_empty() {
        return Err(format!("`{}` holds no candidates", candidates.display()).into());
    }
    let verdicts =
        strict_project::try_candidates(method, &bodies.iter().map(String::as_str).collect::<Vec<_>>(), None)?;
    let mut report = String::new();
    for (number, verdict) in (1..).zip(&verdicts) {
        match verdict {
            Ok(()) => writeln!(report, "Candidate {number}: passed")?,
            Err(reason) => writeln!(report, "Candidate {number}: failed: {}", Printable(reason))?,
        }
    }
    print(&report)?;
    Ok(u8::from(!verdicts.iter().any(Result::is_ok)))
}
