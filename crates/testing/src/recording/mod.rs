//! Records what each line of code does while tests run: how often, with which values, and for which tests.
//!
//! `placing` puts probes on each function as it is loaded, the runtime's recorder tallies them, and `merging` turns
//! the tallies of any number of threads into one `Coverage`.

mod calculation;
mod coverage;
mod merging;
mod placing;

use std::collections::HashMap;

use strict_analysis::sources::{FileId, Sources};
use strict_analysis::tree::{FunctionId, FunctionKind};
use strict_analysis::{CodeLine, LineForm, Program};
use strict_ir::Probes;
use strict_runtime::{Recorder, Runtime, Site, Tally};
use strict_syntax::Lines;

pub use coverage::{Coverage, CoveringTest, FileCoverage, LineCoverage, LineTime, MethodLines, TestIndex, Values};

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
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.outline.path.as_str())
    }

    /// Native code knows a constant by its slot, which means something only within one image.
    pub fn name_constants_by_slot(&mut self, slots: u32) {
        let image = self.paths().next().unwrap_or_default().to_owned();
        self.constants = (0..slots).map(|slot| (slot, (image.clone(), slot))).collect();
    }

    pub fn add_test(&mut self, test: CoveringTest, runtime: &mut Runtime) {
        self.tests.push(test);
        if let Some(recorder) = runtime.recorder() {
            recorder.start_test(self.tests.len() as u32);
        }
    }

    pub fn with_tallies_of(self, runtime: &mut Runtime) -> Option<Recorded> {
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

/// Records the lines of the wanted files for one machine.
pub struct Recording<'a> {
    is_wanted: Box<dyn Fn(FileId) -> bool>,
    files: HashMap<FileId, WatchedFile<'a>>,
    line_count: u32,
    pub recorded: Recorded,
}

impl<'a> Recording<'a> {
    pub fn new(is_wanted: Box<dyn Fn(FileId) -> bool>) -> Self {
        Recording { is_wanted, files: HashMap::new(), line_count: 0, recorded: Recorded::default() }
    }

    /// Lists a wanted file as tested, with all its lines, even if none of them runs.
    pub fn add_tested_file(&mut self, file: FileId, program: &mut Program<'a>, sources: &dyn Sources) {
        if (self.is_wanted)(file) {
            let position = self.watch(file, program, sources).position;
            self.recorded.files[position].outline.is_tested = true;
        }
    }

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
