//! Counts the hits of lines and keeps their first values, as text: it owns no value, and takes nothing of a budget.

use std::collections::{HashMap, HashSet};

use crate::SeriesId;
use crate::error::Site;
use crate::memory::object::Word;
use crate::runtime::Runtime;
use crate::shape::view::{Part, View};
use crate::shape::{Representation, ShapeId};

/// How many values of a series are kept.
pub const FIRST_VALUES: usize = 10;
/// In bytes. A longer value is summarised.
const LONGEST_VALUE: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct Series {
    pub count: u64,
    pub first: Vec<Sample>,
    /// The first value, if its word alone identifies it.
    plain: Option<(Word, ShapeId)>,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub test: u32,
    /// Orders the samples of one test.
    pub moment: u64,
    pub text: String,
}

/// What one line did, either for one constant or for all tests.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub line: u32,
    /// The function of the constant that was being computed.
    pub constant: Option<u32>,
    pub entries: u64,
    /// In rising order.
    pub tests: Vec<u32>,
    /// Whether any series has had two different values.
    pub varies: bool,
    /// By `SeriesId`.
    pub series: Vec<Series>,
    computation: u32,
}

/// A constant that is being computed. It may be computed again, which must not count twice.
#[derive(Clone, Copy)]
struct Computation {
    constant: u32,
    number: u32,
}

#[derive(Default)]
struct Constant {
    tests: Vec<u32>,
    reads: HashSet<u32>,
}

/// Lines and tests are numbers that the host gives out.
#[derive(Default)]
pub struct Recorder {
    tallies: Vec<Tally>,
    positions: HashMap<(u32, Option<u32>), usize>,
    /// For each line, the position of the tally that it used last.
    latest: Vec<usize>,
    /// The lines whose result an error may be, by function and line number.
    fallible: HashMap<(u32, u32), u32>,
    constants: HashMap<u32, Constant>,
    computing: Vec<Computation>,
    computations: u32,
    test: u32,
    moment: u64,
}

impl Recorder {
    /// What runs from now on belongs to this test. Numbers must rise.
    pub fn start_test(&mut self, test: u32) {
        self.test = test;
    }

    /// An error that leaves the function at this site is a result of the line.
    pub fn watch_errors(&mut self, site: Site, line: u32) {
        self.fallible.insert((site.function, site.line), line);
    }

    /// Whoever reads a constant reaches all that computing it reached, however long ago that was.
    pub fn read_constant(&mut self, constant: u32) {
        if let Some(reader) = self.computing.last() {
            self.constants.entry(reader.constant).or_default().reads.insert(constant);
        }
        let (mut next, mut pending) = (Some(constant), Vec::new());
        while let Some(constant) = next {
            let Constant { tests, reads } = self.constants.entry(constant).or_default();
            if tests.last() != Some(&self.test) {
                tests.push(self.test);
                pending.extend(reads.iter().copied());
            }
            next = pending.pop();
        }
    }

    pub fn enter_constant(&mut self, constant: u32) {
        self.computations += 1;
        self.computing.push(Computation { constant, number: self.computations });
    }

    pub fn leave_constant(&mut self) {
        self.computing.pop();
    }

    pub fn abandon_constants(&mut self) {
        self.computing.clear();
    }

    pub fn into_tallies(mut self) -> Vec<Tally> {
        for tally in &mut self.tallies {
            if let Some(constant) = tally.constant {
                tally.tests.clone_from(&self.constants[&constant].tests);
            }
        }
        self.tallies
    }

    /// The position of the line's tally, unless it was filled when the constant was computed before.
    #[inline]
    fn position(&mut self, line: u32) -> Option<usize> {
        let constant = self.computing.last().map(|computation| computation.constant);
        let computation = self.computing.last().map_or(0, |computation| computation.number);
        let mut position = self.latest.get(line as usize).copied().unwrap_or(0);
        if self.tallies.get(position).is_none_or(|tally| (tally.line, tally.constant) != (line, constant)) {
            position = *self.positions.entry((line, constant)).or_insert_with(|| {
                self.tallies.push(Tally { line, constant, computation, ..Tally::default() });
                self.tallies.len() - 1
            });
            self.latest.resize(self.latest.len().max(line as usize + 1), 0);
            self.latest[line as usize] = position;
        }
        (self.tallies[position].computation == computation).then_some(position)
    }

    /// Counts a value, and says whether its text could tell anything new.
    #[inline]
    fn count(&mut self, position: usize, series: SeriesId, plain: Option<(Word, ShapeId)>) -> bool {
        let tally = &mut self.tallies[position];
        if tally.series.len() <= series.0 as usize {
            tally.series.resize_with(series.0 as usize + 1, Series::default);
        }
        let series = &mut tally.series[series.0 as usize];
        series.count += 1;
        if series.count == 1 {
            series.plain = plain;
        }
        series.first.len() < FIRST_VALUES || !(tally.varies || (plain.is_some() && plain == series.plain))
    }

    fn keep(&mut self, position: usize, series: SeriesId, text: String) {
        let tally = &mut self.tallies[position];
        let first = &mut tally.series[series.0 as usize].first;
        tally.varies |= first.first().is_some_and(|sample| sample.text != text);
        if first.len() < FIRST_VALUES {
            self.moment += 1;
            first.push(Sample { test: self.test, moment: self.moment, text });
        }
    }
}

impl Runtime {
    pub fn start_recording(&mut self) {
        self.recorder = Some(Box::default());
    }

    #[inline]
    pub fn recorder(&mut self) -> Option<&mut Recorder> {
        self.recorder.as_deref_mut()
    }

    pub fn finish_recording(&mut self) -> Option<Recorder> {
        self.recorder.take().map(|recorder| *recorder)
    }

    pub(crate) fn record_entry(&mut self, line: u32) {
        let Some(recorder) = self.recorder() else { return };
        let Some(position) = recorder.position(line) else { return };
        let tally = &mut recorder.tallies[position];
        tally.entries += 1;
        if tally.tests.last() != Some(&recorder.test) {
            tally.tests.push(recorder.test);
        }
    }

    pub(crate) fn record_value(&mut self, line: u32, series: SeriesId, word: Word, shape: ShapeId) {
        let is_plain = self.shapes.representation(shape) != Representation::Counted;
        self.record(line, series, is_plain.then_some((word, shape)), |runtime| runtime.summary(Part { word, shape }));
    }

    /// The pending error leaves a function.
    pub(crate) fn record_error(&mut self, error: crate::error::Error, site: Site) {
        let Some(recorder) = self.recorder() else { return };
        let Some(&line) = recorder.fallible.get(&(site.function, site.line)) else { return };
        let Some(tally) = recorder.position(line).map(|position| &recorder.tallies[position]) else { return };
        // A line can fail after it has given its value, as when a constraint refuses that.
        if tally.series.first().map_or(0, |results| results.count) < tally.entries {
            self.record(line, SeriesId::RESULT, None, |_| {
                format!("Error({})", crate::shape::print::short_quote(error.name()))
            });
        }
    }

    #[inline]
    fn record(
        &mut self,
        line: u32,
        series: SeriesId,
        plain: Option<(Word, ShapeId)>,
        describe: impl FnOnce(&Runtime) -> String,
    ) {
        let Some(recorder) = self.recorder() else { return };
        let Some(position) = recorder.position(line) else { return };
        if recorder.count(position, series, plain) {
            let text = describe(self);
            self.recorder().expect("it was there before").keep(position, series, text);
        }
    }

    /// A value's `Code`, or the start of that with the value's length. The cost does not depend on the value's size.
    fn summary(&self, mut part: Part) -> String {
        let mut code = self.limited_code(part, LONGEST_VALUE);
        let Some(kept) = code.strip_suffix("...").map(str::len) else { return code };
        code.truncate(kept);
        let length = match self.shapes.view(&mut part) {
            View::Text(text) => return format!("{}...\" ({} characters)", code.trim_end_matches('\\'), text.length()),
            View::List { list, .. } => format!(" {} elements", list.length()),
            View::Dictionary { dictionary, .. } => format!(" {} entries", dictionary.length()),
            _ => String::new(),
        };
        format!("{}...{length})", whole_parts(&code))
    }
}

/// Code that was cut off within its brackets, up to the end of the last part that it has in full.
fn whole_parts(code: &str) -> &str {
    let (mut depth, mut end, mut is_in_text, mut is_escaped) = (0, None, false, false);
    for (position, character) in code.char_indices() {
        match character {
            '"' if !is_escaped => is_in_text = !is_in_text,
            _ if is_in_text => {}
            '(' => {
                depth += 1;
                end = end.or(Some(position + 1));
            }
            ')' => depth -= 1,
            ' ' if depth == 1 && code[..position].ends_with(',') => end = Some(position + 1),
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    &code[..end.unwrap_or(code.len())]
}
