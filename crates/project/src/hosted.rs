//! Checks and tests a project for a host program, with no outside world but the one that the host gives it.

use strict_workspace::Part;

use crate::options::{Options, Selection};
use crate::session::batches::in_batches;
use crate::session::{Findings, Pass, Session};
use crate::{Grants, Scope, TestReport};

/// Those of all files and of all that their tests need, found without running anything.
pub fn compile_errors(project: &Part) -> TestReport {
    each_file(project, Selection::All, Pass::Gather, &Grants::default())
}

/// Runs the unit tests on this thread.
pub fn test(project: &Part, grants: &Grants) -> TestReport {
    each_file(project, Selection::Unit, Pass::Unit, grants)
}

fn each_file(Part { files, covered }: &Part, selection: Selection, pass: Pass, grants: &Grants) -> TestReport {
    let options = Options { selection, ..Options::default() };
    let mut findings = Findings::default();
    in_batches(files, covered.iter(), |arena, batch| {
        let mut session = Session::with_hosts(files, arena, &options, pass, Box::new(|_| grants.for_tests().host()));
        batch.for_each(|&file| session.test_file(file));
        findings.absorb(session.finish());
    });
    TestReport::new("".as_ref(), Scope::Folder, findings.into_reports(files))
}
