//! Turns what native code tells of its lines into the total and self time of each.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use strict_runtime::FunctionName;
use strict_runtime::native::LineEvent;
use strict_testing::{Coverage, LineTime, Recorded, Values};

/// How often the clock is read to learn what that costs.
const CALIBRATIONS: usize = 200;

#[derive(Clone, Copy, Default)]
struct Tally {
    time: LineTime,
    /// How many calls are in this line now. Under recursion the total runs from the first to the last.
    visitors: u32,
    first_arrival: Duration,
}

#[derive(Clone, Copy)]
struct SourceLine {
    file: usize,
    line: usize,
}

/// Times the lines of some files. What runs in other files is part of the line that called it.
pub struct Stopwatch {
    /// Each file's position in `tallies`.
    files: HashMap<String, usize>,
    /// The same, by function.
    file_of_function: Vec<Option<usize>>,
    /// By file and line.
    tallies: Vec<Vec<Tally>>,
    /// Where each call is, the innermost last.
    calls: Vec<SourceLine>,
    last_reading: Instant,
    cost_of_reading: Duration,
    /// The time that has passed in lines so far.
    elapsed: Duration,
}

impl Stopwatch {
    pub(crate) fn new<'a>(paths: impl Iterator<Item = &'a str>, functions: &[(u32, FunctionName)]) -> Stopwatch {
        let paths: Vec<&str> = paths.collect();
        let files: HashMap<String, usize> = paths.iter().map(|&path| path.into()).zip(0..).collect();
        let mut file_of_function = Vec::new();
        for (function, name) in functions {
            file_of_function.resize(file_of_function.len().max(*function as usize + 1), None);
            file_of_function[*function as usize] = files.get(&name.path).copied();
        }
        Stopwatch {
            files,
            file_of_function,
            tallies: vec![Vec::new(); paths.len()],
            calls: Vec::new(),
            last_reading: Instant::now(),
            cost_of_reading: (0..CALIBRATIONS).map(|_| Instant::now().elapsed()).min().unwrap_or_default(),
            elapsed: Duration::ZERO,
        }
    }

    pub fn note(&mut self, event: LineEvent, function: u32, line: u32) {
        let Some(&Some(file)) = self.file_of_function.get(function as usize) else { return };
        let passed = self.lap();
        self.advance(passed, event, SourceLine { file, line: line as usize });
    }

    /// A run that was stopped has not told of leaving its calls.
    pub fn end_run(&mut self) {
        while let Some(&place) = self.calls.last() {
            let passed = self.lap();
            self.advance(passed, LineEvent::Leave, place);
        }
    }

    fn lap(&mut self) -> Duration {
        let now = Instant::now();
        (now - std::mem::replace(&mut self.last_reading, now)).saturating_sub(self.cost_of_reading)
    }

    fn advance(&mut self, passed: Duration, event: LineEvent, place: SourceLine) {
        if let Some(&SourceLine { file, line }) = self.calls.last() {
            let current = &mut self.tallies[file][line];
            self.elapsed += passed;
            current.time.own += passed;
            if event != LineEvent::Enter {
                self.calls.pop();
                current.visitors -= 1;
                if current.visitors == 0 {
                    current.time.total += self.elapsed - current.first_arrival;
                }
            }
        }
        if event != LineEvent::Leave {
            self.arrive(place);
        }
    }

    fn arrive(&mut self, place: SourceLine) {
        let lines = &mut self.tallies[place.file];
        if lines.len() <= place.line {
            lines.resize(place.line + 1, Tally::default());
        }
        let tally = &mut lines[place.line];
        if tally.visitors == 0 {
            tally.first_arrival = self.elapsed;
        }
        tally.visitors += 1;
        self.calls.push(place);
    }

    /// Adds the times to the lines, which then have no values.
    fn add_to(&self, coverage: &mut Coverage) {
        for file in &mut coverage.files {
            let Some(&position) = self.files.get(&file.path) else { continue };
            for line in &mut file.lines {
                // Code may pass through a line that does not count as run, such as a case that is not chosen.
                let tally = self.tallies[position].get(line.line as usize).filter(|_| line.has_run());
                let (earlier, added) = (line.time.unwrap_or_default(), tally.copied().unwrap_or_default().time);
                line.time = Some(LineTime { total: earlier.total + added.total, own: earlier.own + added.own });
                line.values = Values::None;
            }
        }
    }
}

/// As `Coverage::merge`, for what native runners have recorded and timed.
pub fn merge_timed(runners: impl Iterator<Item = (Recorded, Stopwatch)>) -> Coverage {
    let (recorded, stopwatches): (Vec<_>, Vec<_>) = runners.unzip();
    let mut coverage = Coverage::merge(recorded);
    for stopwatch in stopwatches {
        stopwatch.add_to(&mut coverage);
    }
    coverage
}

#[cfg(test)]
mod tests {
    use LineEvent::{Enter, Leave, Reach};

    use super::*;

    /// The total and self seconds of lines 1 and 2. Each event has the seconds that passed before it, and its line.
    fn times(events: &[(u64, LineEvent, usize)]) -> [(u64, u64); 2] {
        let mut stopwatch = Stopwatch::new(["A.strict"].into_iter(), &[]);
        for &(seconds, event, line) in events {
            stopwatch.advance(Duration::from_secs(seconds), event, SourceLine { file: 0, line });
        }
        stopwatch.end_run();
        [1, 2].map(|line| stopwatch.tallies[0][line].time).map(|time| (time.total.as_secs(), time.own.as_secs()))
    }

    #[test]
    fn a_callee_counts_for_the_total_but_not_for_self() {
        assert_eq!(times(&[(90, Enter, 1), (1, Enter, 2), (10, Leave, 2), (2, Leave, 1)]), [(13, 3), (10, 10)]);
    }

    #[test]
    fn recursion_counts_once() {
        let events = [(0, Enter, 1), (1, Reach, 2), (10, Enter, 1), (2, Reach, 2), (20, Leave, 2), (40, Leave, 2)];
        assert_eq!(times(&events), [(3, 3), (72, 70)]);
    }

    #[test]
    fn a_stopped_run_keeps_its_time() {
        assert_eq!(times(&[(0, Enter, 1), (1, Enter, 2), (10, Reach, 2)]), [(11, 1), (10, 10)]);
    }
}
