//! Joins what several runners recorded, so that the result does not depend on which of them ran which test.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use strict_analysis::LineForm;
use strict_runtime::{FIRST_VALUES, SeriesId, Tally};

use super::{
    Coverage, CoveringTest, FileCoverage, LineCoverage, Recorded, RecordedFile, RecordedLine, TestIndex, Values,
};

/// A tally, and what its runner's test numbers stand for.
#[derive(Clone, Copy)]
struct Share<'r> {
    tally: &'r Tally,
    indices: &'r [TestIndex],
    constant: Option<&'r (String, u32)>,
}

impl Share<'_> {
    fn tests(&self) -> impl Iterator<Item = TestIndex> {
        self.tally.tests.iter().map(|&test| self.indices[test as usize])
    }
}

struct MergedFile<'r> {
    file: &'r RecordedFile,
    is_tested: bool,
    /// For each line.
    shares: Vec<Vec<Share<'r>>>,
}

impl Coverage {
    pub fn merge(mut runners: Vec<Recorded>) -> Coverage {
        let mut indices: Vec<_> = runners.iter().map(|runner| vec![TestIndex(0); runner.tests.len()]).collect();
        let mut tests = Vec::new();
        for (position, runner) in runners.iter_mut().enumerate() {
            tests.extend(runner.tests.drain(..).enumerate().map(|(number, test)| (test, position, number)));
        }
        tests.sort_by(|(first, ..), (second, ..)| order_of_running(first).cmp(&order_of_running(second)));
        for (index, &(_, runner, number)) in (0..).zip(&tests) {
            indices[runner][number] = TestIndex(index);
        }
        let mut files = BTreeMap::new();
        runners.iter().zip(&indices).for_each(|(runner, indices)| add_shares(runner, indices, &mut files));
        let files = files.into_values().map(file_coverage).collect();
        Coverage { tests: tests.into_iter().map(|(test, ..)| test).collect(), files }
    }
}

fn order_of_running(test: &CoveringTest) -> impl Ord {
    let path = Path::new(&test.path);
    (test.is_slow, path.parent(), path.file_stem(), test.line)
}

fn add_shares<'r>(runner: &'r Recorded, indices: &'r [TestIndex], files: &mut BTreeMap<PathBuf, MergedFile<'r>>) {
    let mut tallies: Vec<&Tally> = runner.tallies.iter().collect();
    tallies.sort_by_key(|tally| tally.line);
    let (mut tallies, mut id) = (tallies.into_iter().peekable(), 0);
    for file in &runner.files {
        let blank = || MergedFile { file, is_tested: false, shares: vec![Vec::new(); file.lines.len()] };
        let merged = files.entry(PathBuf::from(&file.outline.path)).or_insert_with(blank);
        merged.is_tested |= file.outline.is_tested;
        for line in &file.lines {
            // Two projects, one inside the other, may read a file differently.
            let position = merged.file.lines.binary_search_by_key(&line.line, |known| known.line).ok();
            while let Some(tally) = tallies.next_if(|tally| tally.line == id) {
                let constant = tally.constant.map(|constant| &runner.constants[&constant]);
                if let Some(position) = position {
                    merged.shares[position].push(Share { tally, indices, constant });
                }
            }
            id += 1;
        }
    }
}

fn file_coverage(MergedFile { file, is_tested, shares }: MergedFile) -> FileCoverage {
    let is_code = |(line, shares): &(&RecordedLine, Vec<Share>)| line.form != LineForm::Shared || !shares.is_empty();
    let lines = file.lines.iter().zip(shares).filter(is_code).map(|(line, shares)| line_coverage(line, shares));
    FileCoverage { is_tested, lines: lines.collect(), ..file.outline.clone() }
}

fn line_coverage(line: &RecordedLine, mut shares: Vec<Share>) -> LineCoverage {
    let mut tests: Vec<TestIndex> = shares.iter().flat_map(Share::tests).collect();
    tests.sort_unstable();
    tests.dedup();
    // Each runner computes a constant for itself, but it counts once.
    shares.sort_by_key(|share| (share.constant, share.tests().next()));
    shares.dedup_by(|later, first| later.constant.is_some() && later.constant == first.constant);
    let entries = shares.iter().map(|share| share.tally.entries).sum();
    let series = |id| MergedSeries::of(&shares, id);
    let (hits, values) = match line.form {
        _ if entries == 0 => (0, Values::None),
        LineForm::Loop => (series(SeriesId::ROUNDS).count, loop_values(&shares)),
        _ => (entries, calculated_values(line, &shares, entries)),
    };
    LineCoverage { line: line.line, entries, hits, values, tests, time: None }
}

struct MergedSeries<'r> {
    count: u64,
    first: Vec<&'r str>,
    /// Whether this or another series of the line has had different values.
    varies: bool,
}

impl<'r> MergedSeries<'r> {
    fn of(shares: &[Share<'r>], id: SeriesId) -> Self {
        let (mut count, mut samples) = (0, Vec::new());
        for share in shares {
            let Some(series) = share.tally.series.get(id.0 as usize) else { continue };
            count += series.count;
            let timed = series.first.iter().map(|at| (share.indices[at.test as usize], at.moment, at.text.as_str()));
            samples.extend(timed);
        }
        samples.sort_unstable();
        let varies = shares.iter().any(|share| share.tally.varies) || samples.iter().any(|at| at.2 != samples[0].2);
        MergedSeries { count, first: samples.iter().take(FIRST_VALUES).map(|sample| sample.2).collect(), varies }
    }

    fn each(&self, text: impl Fn(usize) -> String) -> Values {
        match self.count {
            0 => Values::None,
            count => Values::Each { first: (0..self.first.len()).map(text).collect(), count },
        }
    }
}

fn loop_values(shares: &[Share]) -> Values {
    let sources = (0..).map(|position| MergedSeries::of(shares, SeriesId::operand(position)));
    let mut parts: Vec<_> = sources.take_while(|source| source.count > 0).collect();
    if parts.is_empty() {
        parts.push(MergedSeries::of(shares, SeriesId::RESULT));
    }
    let element = |round: usize| match &parts[..] {
        [only] => only.first[round].to_owned(),
        _ => format!("({})", parts.iter().map(|part| part.first[round]).collect::<Vec<_>>().join(", ")),
    };
    match parts[0].count > 0 && parts.iter().all(|part| !part.varies) {
        true => Values::Same(element(0)),
        false => parts[0].each(element),
    }
}

fn calculated_values(RecordedLine { calculation, .. }: &RecordedLine, shares: &[Share], hits: u64) -> Values {
    let results = MergedSeries::of(shares, SeriesId::RESULT);
    let operands: Vec<_> =
        (0..calculation.operands().count()).map(|at| MergedSeries::of(shares, SeriesId::operand(at))).collect();
    let on_hit = |hit: usize| calculation.with(|position| operands[position].first.get(hit).copied());
    let varies = results.varies || operands.iter().any(|operand| operand.varies);
    if !varies && (results.count == 0 || results.count >= hits) {
        let mut steps: Vec<String> = on_hit(0).into_iter().chain(results.first.first().map(|&it| it.into())).collect();
        steps.dedup();
        return match steps.is_empty() {
            true => Values::None,
            false => Values::Same(calculation.target.iter().cloned().chain(steps).collect::<Vec<_>>().join(" = ")),
        };
    }
    if results.count > 0 {
        return results.each(|hit| results.first[hit].into());
    }
    // A call without a result shows its arguments, if no call among them can have come by this line in between.
    let is_name = |written: &str| written.starts_with(char::is_lowercase) && written.chars().all(char::is_alphanumeric);
    let are_in_step = (operands.len() == 1 || calculation.operands().all(is_name))
        && operands.iter().all(|operand| operand.count == 0 || operand.count == hits);
    let lead = operands.iter().find(|operand| are_in_step && operand.count > 0);
    lead.map_or(Values::None, |lead| lead.each(|hit| on_hit(hit).unwrap_or_default()))
}
