//! The part of a report that a call asks about, as the records that an agent reads.

use serde::Serialize;
use serde_json::{Value, json};
use strict_project::records::{DiagnosticRecord, MutantRecord, TestRecord, ValueRecord};
use strict_project::{Diagnostic, Entry, Fate, Mutant, Status, TestReport, TestResult};

use crate::answer::Answer;

pub(crate) struct Findings<'c> {
    pub report: TestReport,
    /// Only the tests, lines and mutants of the methods with this name count.
    pub method: Option<&'c str>,
}

impl Findings<'_> {
    fn is_chosen(&self, method: &str) -> bool {
        self.method.is_none_or(|chosen| strict_project::is_called(method, chosen))
    }

    fn tests(&self) -> impl Iterator<Item = (&str, &TestResult)> {
        self.report.entries().filter_map(|(file, entry)| match entry {
            Entry::Test(test) if self.is_chosen(&test.method) => Some((file, test)),
            _ => None,
        })
    }

    fn mutants(&self) -> impl Iterator<Item = &Mutant> {
        self.report.mutants.iter().flatten().filter(|mutant| self.is_chosen(&mutant.method))
    }

    pub fn count_mutants(&self, is_counted: impl Fn(&Fate) -> bool) -> usize {
        self.mutants().filter(|mutant| is_counted(&mutant.fate)).count()
    }

    /// Whether the report says nothing of the chosen method, and no error explains why.
    pub fn lacks_method(&self) -> bool {
        // A method of one line has no tests, but those of others reach it.
        let files = self.report.coverage.iter().flat_map(|coverage| coverage.tested_files());
        let has_lines = files.flat_map(|file| &file.methods).any(|method| self.is_chosen(&method.name));
        let is_known = has_lines || self.tests().next().is_some() || self.mutants().next().is_some();
        !is_known && self.report.counts.errors == 0
    }

    /// The counts and the faults, with which every answer about a run of tests begins.
    pub fn summary(&self, limit: usize) -> Answer {
        let count = |status| self.tests().filter(|(_, test)| test.status == status).count();
        let (passed, skipped) = match self.method {
            Some(_) => (count(Status::Passed), count(Status::Skipped)),
            None => (self.report.counts.passed, self.report.counts.skipped),
        };
        let failures: Vec<_> = self.tests().filter(|(_, test)| test.failure().is_some()).collect();
        let errors = self.report.counts.errors;
        let open_mutants = self.count_mutants(|fate| fate.is_survivor() || *fate == Fate::Skipped);
        let mut answer = Answer::new(errors + failures.len() + open_mutants == 0, limit)
            .with("passed", passed)
            .with("failed", failures.len())
            .with("skipped", skipped)
            .with("errors", errors);
        if passed + failures.len() == 0 {
            answer = answer.with("note", "no tests ran");
        }
        let failures =
            failures.into_iter().map(|(file, test)| without(&["status", "cached", "ms"], TestRecord::new(file, test)));
        answer
            .listing("diagnostics", diagnostics(&self.report, |_| true))
            .listing("failures", failures)
            .listing("left_out", &self.report.left_out)
    }

    /// Each line of code with its source, also those that never ran.
    pub fn lines(&self) -> Vec<Value> {
        let mut lines = Vec::new();
        for file in self.report.coverage.iter().flat_map(|coverage| coverage.tested_files()) {
            let source: Vec<&str> = file.written_lines().collect();
            for method in file.methods.iter().filter(|method| self.is_chosen(&method.name)) {
                for line in file.lines_in(&method.lines) {
                    let mut record = json!(ValueRecord::new(line));
                    record["code"] = source.get(line.line as usize - 1).map_or("", |code| code.trim()).into();
                    lines.push(record);
                }
            }
        }
        lines
    }

    /// The survivors, and then the undecided ones.
    pub fn living_mutants(&self) -> impl Iterator<Item = Value> {
        let survivors = self.mutants().filter(|mutant| mutant.fate.is_survivor());
        let undecided = self.mutants().filter(|mutant| mutant.fate == Fate::Undecided);
        survivors.chain(undecided).map(|mutant| without(&["cached"], MutantRecord::new(mutant)))
    }
}

pub(crate) fn diagnostics(report: &TestReport, is_wanted: impl Fn(&Diagnostic) -> bool) -> Vec<DiagnosticRecord<'_>> {
    let records = report.entries().filter_map(|(file, entry)| match entry {
        Entry::Diagnostic(diagnostic) if is_wanted(diagnostic) => Some(DiagnosticRecord::new(file, diagnostic)),
        _ => None,
    });
    records.collect()
}

/// Leaves out fields that would only make an answer longer.
fn without(names: &[&str], record: impl Serialize) -> Value {
    let mut record = json!(record);
    if let Some(fields) = record.as_object_mut() {
        fields.retain(|name, _| !names.contains(&name.as_str()));
    }
    record
}
