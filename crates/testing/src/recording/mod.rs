//! Records what each line of code does while tests run: how often, with which values, and for which tests.
//!
//! `placing` puts probes on each function as it is loaded, the runtime's recorder tallies them, and `merging` turns
//! the tallies of any number of threads into one `Coverage`. On native code, `stopwatch` adds times.

mod calculation;
mod coverage;
mod merging;
mod placing;
mod stopwatch;

use std::collections::HashMap;

use strict_analysis::sources::{FileId, Sources};
use strict_analysis::tree::{FunctionId, FunctionKind};
use strict_analysis::{CodeLine, LineForm, Program};
use strict_ir::Probes;
use strict_runtime::{Recorder, Runtime, Site, Tally};
use strict_syntax::Lines;

pub use coverage::{Coverage, CoveringTest, FileCoverage, LineCoverage, LineTime, MethodLines, TestIndex, Values};
pub use stopwatch::Stopwatch;

use crate::runner::Runner;
use calculation::Calculation;

/// What one runner recorded. It borrows nothing.
#[derive(Default)]
pub struct Recorded {
    files: Vec<RecordedFile>,
    tests: Vec<CoveringTest>,
    /// The path and line of each constant, by its function.
    constants: HashMap<u32, (String, u32)>,
    tallies: Vec<Tally>,
}

impl Recorded {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.outline.path.as_str())
    }

    /// Native code knows a constant by its slot, which means something only within one image.
    pub(crate) fn name_constants_by_slot(&mut self, slots: u32) {
        let image = self.paths().next().unwrap_or_default().to_owned();
        self.constants = (0..slots).map(|slot| (slot, (image.clone(), slot))).collect();
    }

    pub(crate) fn add_test(&mut self, test: CoveringTest, runtime: &mut Runtime) {
        self.tests.push(test);
        runtime.recorder().into_iter().for_each(|recorder| recorder.start_test(self.tests.len() as u32));
    }

    pub(crate) fn with_tallies_of(self, runtime: &mut Runtime) -> Option<Recorded> {
        Some(Recorded { tallies: runtime.finish_recording()?.into_tallies(), ..self })
    }
}

struct RecordedFile {
    /// Without its lines.
    outline: FileCoverage,
    /// The recorder numbers the lines of all files in a row.
    lines: Vec<RecordedLine>,
}

struct RecordedLine {
    line: u32,
    form: LineForm,
    calculation: Calculation,
}

struct WatchedFile<'a> {
    position: usize,
    first_line: u32,
    lines: Vec<CodeLine<'a>>,
}

pub(crate) struct Recording<'a> {
    is_wanted: Box<dyn Fn(FileId) -> bool>,
    files: HashMap<FileId, WatchedFile<'a>>,
    line_count: u32,
    recorded: Recorded,
}

impl<'a> Recording<'a> {
    fn watch(&mut self, file: FileId, program: &mut Program<'a>, sources: &dyn Sources) -> &WatchedFile<'a> {
        self.files.entry(file).or_insert_with(|| {
            let (source, lines) = (sources.source(file), program.code_lines(file));
            let methods = program.method_places(file).into_iter().map(|method| MethodLines {
                name: method.name.into(),
                lines: method.line
                    ..=Lines::new(source.text, method.span, method.line).last().map_or(method.line, |last| last.number),
            });
            let (path, text, methods) = (source.path.into(), source.text.into(), methods.collect());
            let describe = |line: &CodeLine| RecordedLine {
                line: line.line,
                form: line.form,
                calculation: Calculation::of(line, source.text),
            };
            self.recorded.files.push(RecordedFile {
                outline: FileCoverage { path, text, is_tested: false, methods, lines: Vec::new() },
                lines: lines.iter().map(describe).collect(),
            });
            let first_line = self.line_count;
            self.line_count += lines.len() as u32;
            WatchedFile { position: self.recorded.files.len() - 1, first_line, lines }
        })
    }

    /// The probes for a function that is about to be loaded.
    pub fn probes(
        &mut self,
        id: FunctionId,
        program: &mut Program<'a>,
        sources: &dyn Sources,
        recorder: &mut Recorder,
    ) -> Option<Probes> {
        let function = program.function(id);
        if function.kind == FunctionKind::Constant {
            self.recorded.constants.insert(id.0, (sources.source(function.file).path.into(), function.line));
        }
        if !(self.is_wanted)(function.file) || !program.has_code_lines(id) {
            return None;
        }
        let file = self.watch(function.file, program, sources);
        let placed = placing::place(function, &file.lines, file.first_line);
        for (number, line) in placed.fallible {
            recorder.watch_errors(Site { function: id.0, line: number }, line);
        }
        Some(placed.probes)
    }
}

impl<'a> Runner<'a> {
    /// Records the lines of the wanted files from now on. Nothing may have been loaded yet.
    pub fn start_recording(&mut self, is_wanted: Box<dyn Fn(FileId) -> bool>) {
        self.vm.runtime_mut().start_recording();
        let recording = Recording { is_wanted, files: HashMap::new(), line_count: 0, recorded: Recorded::default() };
        self.recording = Some(Box::new(recording));
    }

    /// Lists a wanted file as tested, with all its lines, even if none of them runs.
    pub fn record_file(&mut self, file: FileId) {
        let Some(recording) = self.recording.as_mut().filter(|recording| (recording.is_wanted)(file)) else { return };
        let position = recording.watch(file, &mut self.program, self.sources).position;
        recording.recorded.files[position].outline.is_tested = true;
    }

    /// Names the test that everything since the last one belongs to. They must run in the order of `Coverage::tests`.
    pub fn record_test(&mut self, test: impl FnOnce() -> CoveringTest) {
        if let Some(recording) = &mut self.recording {
            recording.recorded.add_test(test(), self.vm.runtime_mut());
        }
    }

    pub fn finish_recording(&mut self) -> Option<Recorded> {
        self.recording.take()?.recorded.with_tallies_of(self.vm.runtime_mut())
    }
}
