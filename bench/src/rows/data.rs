//! The data programs as built executables, against their twins from `gcc -O3`: time on one and two threads, and memory.

use anyhow::Result;
use strict_bench::programs::{Program, Suite};

use super::{ensure_same_as_c, memory, on_threads};
use crate::measure::{Timing, geometric_mean, interleaved, peak_megabytes};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const TIME_UNIT: &str = "x gcc's time";
const MEMORY_UNIT: &str = "x gcc's memory";
const WORST_TIME: f64 = 3.0;
const MEMORY_GOAL: f64 = 1.1;
/// A program's loops count as divided if a second thread makes it this many times as fast.
const DIVIDED: f64 = 1.25;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    rows(workbench, Suite::Data, "data programs")
}

pub fn measure_unseen(workbench: &Workbench) -> Result<Vec<Row>> {
    rows(workbench, Suite::Unseen, "unseen data programs")
}

fn rows(workbench: &Workbench, suite: Suite, title: &str) -> Result<Vec<Row>> {
    let all = workbench.programs(suite).map(|program| Figures::take(workbench, program)).collect::<Result<Vec<_>>>()?;
    let mut rows = vec![one_thread_summary(&all, title)];
    rows.extend(all.iter().map(Figures::time_row));
    rows.push(two_threads_summary(&all, title));
    rows.push(memory_summary(&all, title));
    rows.extend(all.iter().map(Figures::memory_row));
    Ok(rows)
}

struct Figures {
    name: String,
    one_thread: Timing,
    two_threads: Timing,
    twin: Timing,
    megabytes: f64,
    twin_megabytes: f64,
}

impl Figures {
    fn take(workbench: &Workbench, program: &Program) -> Result<Figures> {
        eprintln!("  {}", program.name);
        let (executable, c_twin) = (workbench.executable(program)?, workbench.c_twin(program)?);
        let megabytes = peak_megabytes(&executable, workbench.rounds_or(3))?;
        let twin_megabytes = peak_megabytes(&c_twin, workbench.rounds_or(3))?;
        let commands = [on_threads(&executable, 1), on_threads(&executable, 2), c_twin];
        let [one_thread, two_threads, twin] = interleaved(commands, workbench.rounds_or(5))?;
        ensure_same_as_c(program, &one_thread, &twin)?;
        ensure_same_as_c(program, &two_threads, &twin)?;
        Ok(Figures { name: program.name.clone(), one_thread, two_threads, twin, megabytes, twin_megabytes })
    }

    fn time_ratio(&self) -> f64 {
        self.one_thread.ratio_to(&self.twin)
    }

    fn processor_ratio(&self) -> Option<f64> {
        self.one_thread.processor_ratio_to(&self.twin)
    }

    fn two_threads_ratio(&self) -> f64 {
        self.two_threads.ratio_to(&self.twin)
    }

    fn memory_ratio(&self) -> f64 {
        self.megabytes / self.twin_megabytes
    }

    fn time_row(&self) -> Row {
        let (ratio, processor) = (self.time_ratio(), processor_note(self.processor_ratio()));
        let (time, two_threads) = (self.one_thread.shown(), self.two_threads_ratio());
        Row {
            what: format!("  {}", self.name),
            strict: format!("{ratio:.2}x{processor}, {time}; two threads {two_threads:.2}x"),
            peers: format!("gcc -O3 {}", self.twin.shown()),
            must: Verdict::at_most(WORST_TIME, ratio, TIME_UNIT),
            goal: None,
        }
    }

    fn memory_row(&self) -> Row {
        Row {
            what: format!("  {}", self.name),
            strict: format!("{:.1} MB", self.megabytes),
            peers: format!("gcc -O3 {:.1} MB", self.twin_megabytes),
            must: Verdict::at_most(memory::limit(self.twin_megabytes), self.megabytes, " MB"),
            goal: Verdict::at_most(MEMORY_GOAL, self.memory_ratio(), MEMORY_UNIT),
        }
    }
}

fn one_thread_summary(all: &[Figures], title: &str) -> Row {
    let (mean, worst) = mean_and_worst(all, Figures::time_ratio);
    let processor_ratios: Option<Vec<f64>> = all.iter().map(Figures::processor_ratio).collect();
    let processor = processor_note(processor_ratios.as_deref().map(geometric_mean));
    Row {
        what: format!("Executables, {title}, one thread, time over gcc -O3"),
        strict: format!("{mean:.2}x{processor}, the worst {worst:.2}x"),
        peers: "gcc -O3 1.00x".into(),
        must: Verdict::at_most(1.5, mean, TIME_UNIT),
        goal: Verdict::at_most(1.0, mean, TIME_UNIT),
    }
}

fn two_threads_summary(all: &[Figures], title: &str) -> Row {
    let (mean, _) = mean_and_worst(all, Figures::two_threads_ratio);
    let divided = all.iter().filter(|figures| figures.one_thread.ratio_to(&figures.two_threads) >= DIVIDED);
    let divided: Vec<f64> = divided.map(Figures::two_threads_ratio).collect();
    Row {
        what: format!("Executables, {title}, two threads, time over gcc -O3"),
        strict: format!("{mean:.2}x; loops divide in {} of {}", divided.len(), all.len()),
        peers: "gcc -O3 on one thread 1.00x".into(),
        must: None,
        goal: if divided.is_empty() {
            None
        } else {
            Verdict::at_most(0.55, geometric_mean(&divided), "x where they divide")
        },
    }
}

fn memory_summary(all: &[Figures], title: &str) -> Row {
    let (mean, worst) = mean_and_worst(all, Figures::memory_ratio);
    let (_, fullest) = mean_and_worst(all, |figures| figures.megabytes / memory::limit(figures.twin_megabytes));
    Row {
        what: format!("Executables, {title}, peak memory over gcc -O3"),
        strict: format!("{mean:.2}x, the worst {worst:.2}x"),
        peers: "gcc -O3 1.00x".into(),
        must: Verdict::at_most(1.0, fullest, "x the limit at worst"),
        goal: Verdict::at_most(MEMORY_GOAL, mean, MEMORY_UNIT),
    }
}

fn mean_and_worst(all: &[Figures], ratio: impl Fn(&Figures) -> f64) -> (f64, f64) {
    let ratios: Vec<f64> = all.iter().map(ratio).collect();
    (geometric_mean(&ratios), ratios.into_iter().fold(0.0, f64::max))
}

fn processor_note(ratio: Option<f64>) -> String {
    ratio.map(|ratio| format!(" (processor {ratio:.2}x)")).unwrap_or_default()
}
