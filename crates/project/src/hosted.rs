//! A project for a host program: all in memory, and with no outside world but the one that the host gives it.

use std::path::Path;

use bumpalo::Bump;
use strict_analysis::Problem;
use strict_analysis::sources::{FileId, Sources};
use strict_workspace::{EMBEDDED, Part, default_file_system};

use crate::options::{Options, Selection};
use crate::report::problems::Problems;
use crate::session::batches::in_batches;
use crate::session::{Findings, Pass, Session};
use crate::{Grants, Scope, TestReport, UsageError};

pub struct Hosted(Part);

impl Hosted {
    /// Each source is a path from the project's root, and the file's bytes.
    pub fn in_memory<'a>(sources: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Result<Hosted, UsageError> {
        Ok(Hosted(Part::in_memory(sources)?))
    }

    /// The source files of the folder and its sub-folders, as they are now.
    pub fn copy_of_folder(root: &Path) -> Result<Hosted, UsageError> {
        Ok(Hosted(Part::copy_of_folder(default_file_system(), root)?))
    }

    pub fn sources(&self) -> &dyn Sources {
        &self.0.files
    }

    /// The project's own files, folder by folder.
    pub fn files(&self) -> &[FileId] {
        &self.0.covered
    }

    /// The base types and the bundled packages.
    pub fn library_files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..EMBEDDED as u32).map(FileId)
    }

    /// Those of all files and of all that their tests need, found without running anything.
    pub fn compile_errors(&self) -> TestReport {
        self.each_file(Selection::All, Pass::Gather, &Grants::default())
    }

    /// Runs the unit tests on this thread.
    pub fn test(&self, grants: &Grants) -> TestReport {
        self.each_file(Selection::Unit, Pass::Unit, grants)
    }

    fn each_file(&self, selection: Selection, pass: Pass, grants: &Grants) -> TestReport {
        let Part { files, covered } = &self.0;
        let options = Options { selection, ..Options::default() };
        let mut findings = Findings::default();
        in_batches(files, covered.iter(), |arena: &Bump, batch| {
            let mut session =
                Session::with_hosts(files, arena, &options, pass, Box::new(|_| grants.for_tests().host()));
            batch.for_each(|&file| session.test_file(file));
            findings.absorb(session.finish());
        });
        TestReport::new(String::new(), Scope::Folder, findings.into_reports(files))
    }

    /// The problems as diagnostics, each once.
    pub fn report(&self, found: &[Problem]) -> TestReport {
        Problems::report(found, &self.0.files, "")
    }
}
