//! Gives a file, a folder or a text the one layout.

use std::path::Path;

use bumpalo::Bump;
use strict_analysis::Problem;
use strict_analysis::sources::{FileId, Sources};
use strict_syntax::{Diagnostic, Span};
use strict_workspace::{Files, Part, Target, default_file_system};

use crate::UsageError;
use crate::report::problems::Problems;
use crate::report::{Scope, TestReport};

const UNSAVED: &str = "<standard input>";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Formatting {
    Rewrite,
    OnlyCompare,
}

pub struct FormatReport {
    /// The paths of the files that had another layout.
    pub changed: Vec<String>,
    /// The diagnostics of the files that do not parse or cannot be written, which are left alone.
    pub unparsed: TestReport,
}

pub fn format(path: &Path, formatting: Formatting) -> Result<FormatReport, UsageError> {
    let Target { scope, parts, left_out, .. } = Target::open(default_file_system(), path, None)?;
    let (mut changed, mut reports) = (Vec::new(), Vec::new());
    for Part { files, covered } in &parts {
        let mut problems = Problems::default();
        for &file in covered {
            let source = files.source(file);
            let Some(text) = formatted(files, file, &mut problems) else { continue };
            let is_in_layout = match formatting {
                Formatting::Rewrite => text == source.text,
                Formatting::OnlyCompare => strict_format::differs_only_in_line_ends(source.text, &text),
            };
            if is_in_layout && !files.has_byte_order_mark(file) {
                continue;
            }
            if formatting == Formatting::Rewrite
                && let Err(error) = files.rewrite(file, source.text, &text)
            {
                problems.add_unwritable(file, &error);
                continue;
            }
            changed.push(source.path.into());
        }
        reports.extend(problems.into_reports(files));
    }
    let unparsed = TestReport { left_out, ..TestReport::new(path, scope, reports) };
    Ok(FormatReport { changed, unparsed })
}

/// The bytes of a source file in the one layout, or the diagnostics of why they do not parse.
pub fn format_unsaved(bytes: &[u8]) -> Result<String, Box<TestReport>> {
    let mut files = Files::library_alone();
    let (file, mut problems) = (files.add_unsaved("", UNSAVED, ""), Problems::default());
    files.replace_text(file, bytes);
    let text = formatted(&files, file, &mut problems);
    text.ok_or_else(|| TestReport::new(UNSAVED.as_ref(), Scope::File, problems.into_reports(&files).collect()).into())
}

fn formatted(files: &Files, file: FileId, problems: &mut Problems) -> Option<String> {
    let (source, arena) = (files.source(file), Bump::new());
    let outcome = match source.unreadable {
        Some((rule, message)) => Err(vec![Diagnostic { rule, span: Span::default(), message, hint: None }]),
        None => strict_format::format(source.text, &arena),
    };
    outcome.map_err(|found| found.into_iter().for_each(|diagnostic| problems.add(&Problem::new(file, diagnostic)))).ok()
}
