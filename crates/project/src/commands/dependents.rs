//! Finds and tests the files that one unsaved text can break, for a front door that keeps no results between calls.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_analysis::{Input, Program};
use strict_workspace::{Files, Part, PathError, default_file_system};

use crate::UsageError;
use crate::cache::Caching;
use crate::commands::suite;
use crate::options::{Options, Selection};
use crate::report::problems::Problems;
use crate::report::{FileReport, TestReport};
use crate::session::batches::in_batches;

/// The other files in and below the current folder that use a file, directly or through others.
pub struct Dependents {
    part: Part,
    errors: Problems,
}

impl Dependents {
    /// As if the file held `text`.
    pub fn of(path: &Path, text: &[u8]) -> Result<Dependents, UsageError> {
        let current = default_file_system().current_folder().map_err(PathError::unreadable(Path::new(".")))?;
        let (files, changed) = Files::open_with(default_file_system(), path, Some(text))?;
        // Analysis does not track what it asks about base types, and every file may use them.
        let is_base_type = files.origin(changed) == Origin::Base;
        let mut candidates = if is_base_type { files.project_files() } else { files_leading_to(&files, changed) };
        candidates.retain(|&file| file != changed && is_within(&files, file, &current));
        candidates.sort_unstable_by_key(|&file| files.shown(file));
        let (mut covered, mut errors) = (Vec::new(), Problems::default());
        in_batches(&files, candidates.into_iter(), |arena, batch| {
            let mut program = Program::new(&files, arena);
            program.track_inputs();
            for file in batch {
                program.start_work();
                let checked = program.check_file(file);
                for function in checked.tests.iter().flat_map(|test| test.form.functions()) {
                    program.is_sound(function);
                }
                if is_base_type || program.inputs_of_work().any(|input| input == Input::Source(changed)) {
                    covered.push(file);
                    for problem in checked.problems.iter().filter(|problem| !problem.diagnostic.rule.is_style()) {
                        errors.add(problem);
                    }
                }
            }
        });
        Ok(Dependents { part: Part { files, covered }, errors })
    }

    pub fn add_errors_to(self, report: &mut TestReport) {
        join(report, self.errors.into_reports(&self.part.files));
    }

    /// Runs their unit tests.
    pub fn add_tests_to(self, report: &mut TestReport) {
        let options = Options { selection: Selection::Unit, caching: Caching::Off, ..Options::default() };
        join(report, suite::test_on_vm(&[self.part], &options).0.into_iter());
    }
}

fn is_within(files: &Files, file: FileId, folder: &Path) -> bool {
    files.file_system().with_real_folder(&folder.join(files.shown(file))).starts_with(folder)
}

fn join(report: &mut TestReport, more: impl Iterator<Item = FileReport>) {
    let files = std::mem::take(&mut report.files).into_iter().chain(more).collect();
    let TestReport { files, counts, .. } = TestReport::new("".as_ref(), report.scope, files);
    (report.files, report.counts) = (files, counts);
}

/// The files from which a chain of names may lead to this one. Reading words costs far less than analysis.
fn files_leading_to(files: &Files, target: FileId) -> Vec<FileId> {
    // A type is also named by its plural, and in lower case.
    let stem = |word: &str| word.trim_end_matches('s').to_ascii_lowercase();
    let mut users = FxHashMap::<String, Vec<FileId>>::default();
    for file in files.project_files() {
        let words: FxHashSet<_> =
            files.source(file).text.split(|letter: char| !letter.is_ascii_alphanumeric()).collect();
        for word in words {
            users.entry(stem(word)).or_default().push(file);
        }
    }
    let (mut found, mut pending) = (FxHashSet::from_iter([target]), vec![target]);
    while let Some(file) = pending.pop() {
        let users = users.remove(&stem(files.name(file))).unwrap_or_default();
        pending.extend(users.into_iter().filter(|&user| found.insert(user)));
    }
    found.into_iter().collect()
}
