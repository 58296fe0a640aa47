//! Checks a file or a folder against every rule, and makes the fixes.

use std::num::NonZeroUsize;

use bumpalo::Bump;
use strict_analysis::Problem;
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_driver::Runner;
use strict_rules::{Issue, Project, Replacement, apply_fixes};
use strict_suggest::Replacements;
use strict_syntax::Diagnostic;
use strict_workspace::{Files, Part, Target, workers};

use crate::access::sandbox;
use crate::report::TestReport;
use crate::report::problems::Problems;
use crate::session::batches::in_batches;

/// Each round makes the fixes that do not touch each other, so a few are enough.
const MOST_ROUNDS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fixing {
    Off,
    UntilNoneIsLeft,
}

pub struct CheckReport {
    /// Only diagnostics.
    pub issues: TestReport,
    /// How many of them have a fix.
    pub fixable: usize,
    /// The paths of the files that fixes changed.
    pub fixed: Vec<String>,
}

pub fn check(target: Target, fixing: Fixing, jobs: Option<NonZeroUsize>) -> CheckReport {
    let (mut reports, mut fixable, mut fixed) = (Vec::new(), 0, Vec::new());
    for mut part in target.parts {
        let mut findings = check_part(&part, jobs);
        if fixing == Fixing::UntilNoneIsLeft {
            findings = fix(&mut part, findings, jobs, &mut fixed);
        }
        fixable += findings.fixable.iter().map(|(_, issues)| issues.len()).sum::<usize>();
        reports.extend(findings.problems.into_reports(&part.files));
    }
    let issues = TestReport::new(&target.path, target.scope, reports);
    CheckReport { issues: TestReport { left_out: target.left_out, ..issues }, fixable, fixed }
}

/// The rounds work on text in memory, so that each file is written once.
fn fix(part: &mut Part, mut findings: Issues, jobs: Option<NonZeroUsize>, fixed: &mut Vec<String>) -> Issues {
    let mut originals = std::collections::BTreeMap::new();
    for _ in 0..MOST_ROUNDS {
        if findings.fixable.is_empty() {
            break;
        }
        for (file, issues) in findings.fixable {
            let text = part.files.source(file).text;
            originals.entry(file).or_insert_with(|| text.to_owned());
            let changed = apply_fixes(text, issues.iter().filter_map(|issue| issue.fix.as_ref()));
            part.files.replace_text(file, changed.as_bytes());
        }
        findings = check_part(part, jobs);
    }
    for &file in &part.covered {
        let source = part.files.source(file);
        // A fix can take a file past the limit on size, and then it has no text.
        if let Some(original) = originals.get(&file).filter(|_| source.unreadable.is_none()) {
            match part.files.rewrite(file, original, source.text) {
                Ok(()) => fixed.push(source.path.into()),
                Err(error) => findings.problems.add_unwritable(file, &error),
            }
        }
    }
    findings
}

#[derive(Default)]
struct Issues {
    problems: Problems,
    /// The issues with a fix, in files that parse.
    fixable: Vec<(FileId, Vec<Issue>)>,
}

fn check_part(Part { files, covered }: &Part, jobs: Option<NonZeroUsize>) -> Issues {
    let project = Project::new(|| files.project_files());
    let shares = workers::in_parallel(covered, jobs, |queue| {
        let mut findings = Issues::default();
        in_batches(files, queue.share(), |arena, batch| {
            let host = sandbox::for_named_folder(files);
            let (mut runner, mut finder) = (Runner::for_tests(files, arena, host), Replacements::default());
            runner.program().record_index();
            batch.for_each(|&file| check_file(files, (&mut runner, &mut finder), &project, file, &mut findings));
        });
        findings
    });
    let mut all = Issues::default();
    for findings in shares {
        all.problems.absorb(findings.problems);
        all.fixable.extend(findings.fixable);
    }
    all
}

fn check_file<'a>(
    files: &Files,
    (runner, finder): (&mut Runner<'a>, &mut Replacements<'a>),
    project: &Project,
    file: FileId,
    findings: &mut Issues,
) {
    runner.replace_host(sandbox::for_file(files, file));
    let (checked, index) = runner.program().index_file(file);
    let methods = if files.origin(file) == Origin::Project { index.outline.methods.len() as u32 } else { 0 };
    let host = || sandbox::for_file(files, file);
    let replacement = |method| Some(Replacement { method, call: finder.find(runner, files, &host, file, method)? });
    let replacements: Vec<Replacement> = (0..methods).filter_map(replacement).collect();
    checked.problems.iter().for_each(|problem| findings.problems.add(problem));
    let mut issues = strict_rules::check(runner.program(), &index, project, &replacements);
    if files.has_byte_order_mark(file) {
        strict_rules::add_byte_order_mark(&mut issues);
    }
    for Issue { rule, span, message, hint, .. } in &issues {
        findings.problems.add(&Problem::new(file, Diagnostic { rule: *rule, span: *span, message, hint: Some(hint) }));
    }
    issues.retain(|issue| issue.fix.is_some());
    if !issues.is_empty() && strict_format::format(index.source.text, &Bump::new()).is_ok() {
        findings.fixable.push((file, issues));
    }
}
