//! Runs whole processes, and takes their times and peak memory.

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::peers;

pub struct Timing {
    pub median: Duration,
    /// The median of user and system time, where the system tells it. Other work on the machine disturbs it less.
    processor: Option<Duration>,
    /// What the last run printed.
    pub printed: String,
}

impl Timing {
    pub fn ratio_to(&self, peer: &Timing) -> f64 {
        self.median.div_duration_f64(peer.median)
    }

    pub fn processor_ratio_to(&self, peer: &Timing) -> Option<f64> {
        Some(self.processor?.div_duration_f64(peer.processor?))
    }

    pub fn shown(&self) -> String {
        let milliseconds = self.median.as_secs_f64() * 1000.0;
        format!("{milliseconds:.*} ms", if milliseconds < 100.0 { 2 } else { 0 })
    }
}

/// Runs a command to its end. A failure is an error that holds the end of what it printed.
pub fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("starting {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} ended with {}\n{}\n{}",
        output.status,
        last_lines(&output.stdout),
        last_lines(&output.stderr)
    );
    Ok(output)
}

fn last_lines(printed: &[u8]) -> String {
    let text = String::from_utf8_lossy(printed);
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

/// Times the commands in turns, so that a busy moment of the machine falls on all of them alike.
pub fn interleaved<const N: usize>(commands: [Command; N], rounds: usize) -> Result<[Timing; N]> {
    interleaved_after(&mut || Ok(()), commands, rounds)
}

/// The same, with work that is not timed before each round.
pub fn interleaved_after<const N: usize>(
    prepare: &mut dyn FnMut() -> Result<()>,
    mut commands: [Command; N],
    rounds: usize,
) -> Result<[Timing; N]> {
    let mut runs = [const { (Vec::new(), Vec::new(), Vec::new()) }; N];
    for _ in 0..rounds {
        prepare()?;
        for (command, (times, processor_times, printed)) in commands.iter_mut().zip(&mut runs) {
            let used_before = processor_time_of_children();
            let start = Instant::now();
            *printed = run(command)?.stdout;
            times.push(start.elapsed());
            processor_times.push(processor_time_of_children().zip(used_before).map(|(after, before)| after - before));
        }
    }
    Ok(runs.map(|(times, processor_times, printed)| Timing {
        median: median(times),
        processor: median(processor_times),
        printed: String::from_utf8_lossy(&printed).into(),
    }))
}

#[cfg(unix)]
fn processor_time_of_children() -> Option<Duration> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).ok()?;
    (usage.user_time() + usage.system_time()).num_microseconds().try_into().ok().map(Duration::from_micros)
}

#[cfg(not(unix))]
fn processor_time_of_children() -> Option<Duration> {
    None
}

/// The median peak of resident memory. A child's peak starts from that of the process that started it, so the
/// small GNU `time` starts it and not this process.
pub fn peak_megabytes(command: &Command, rounds: usize) -> Result<f64> {
    let mut timed = peers::GNU_TIME.command()?;
    timed.args(["--format", "\n%M"]).arg(command.get_program()).args(command.get_args());
    timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let mut peaks: Vec<u32> = Vec::new();
    for _ in 0..rounds {
        let report = String::from_utf8(run(&mut timed)?.stderr)?;
        let kibibytes = report.lines().last().and_then(|line| line.parse().ok());
        peaks.push(kibibytes.with_context(|| format!("`time` reported no memory: {report}"))?);
    }
    Ok(f64::from(median(peaks)) * 1024.0 / 1e6)
}

pub fn median<T: Ord>(mut samples: Vec<T>) -> T {
    samples.sort();
    samples.swap_remove(samples.len() / 2)
}

#[expect(clippy::disallowed_methods, reason = "the last digits of a timing do not matter")]
pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(median(vec![900, 2, 3, 1, 4]), 3);
    }

    #[test]
    fn opposite_ratios_cancel_in_the_mean() {
        assert!((geometric_mean(&[4.0, 0.25, 8.0]) - 2.0).abs() < 1e-12);
    }
}
