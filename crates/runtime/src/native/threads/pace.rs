//! Decides by the clock whether the rest of a loop is worth sharing. No result depends on that.

use std::time::{Duration, Instant};

use super::Threads;

/// A thread takes a fraction of this to start and to end.
const WORK_FOR_THREAD: Duration = Duration::from_micros(400);
/// A shorter measurement says too little.
const RELIABLE: Duration = Duration::from_micros(30);
/// A loop that is not worth it runs up to this long, or this many rounds, before it is measured again.
const LONGEST_REST: Duration = Duration::from_micros(200);
const MOST_RESTED: u64 = 8192;
/// The work that makes up for freezing and thawing an object.
const WORK_FOR_OBJECT: Duration = Duration::from_nanos(100);
/// With fewer rounds for each thread, the loops within them keep threads busier.
const ROUNDS_TO_BALANCE: u64 = 4;
const FORCED_TIMES: u32 = 8;
/// Positions up to here are exact, and so is the sum of two.
const FURTHEST: f64 = (1u64 << 50) as f64;

/// Where a loop is at the start of a round.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    position: i64,
    /// With this one.
    pub left: u64,
    is_cut_short: bool,
}

impl Progress {
    /// Gives nothing unless the loop counts whole numbers in ones.
    pub fn of(position: f64, next: f64, limit: f64) -> Option<Progress> {
        let counts = position.abs() < FURTHEST && position as i64 as f64 == position && next == position + 1.0;
        let left = limit.ceil() - position;
        let progress =
            Progress { position: position as i64, left: left.min(FURTHEST) as u64, is_cut_short: left > FURTHEST };
        (counts && left >= 1.0).then_some(progress)
    }

    pub fn ends_after(self, rounds: u64) -> bool {
        rounds == self.left && !self.is_cut_short
    }
}

pub(super) enum Decision {
    Share,
    /// At least one round.
    RunInOrder(u64),
}

/// What came of sharing.
#[derive(Clone, Copy, Default)]
pub(super) struct Report {
    pub rounds: u64,
    /// The time that those rounds took, on all threads together.
    pub work: Duration,
    /// The rounds after them that the loop must run itself.
    pub given_up: u64,
}

#[derive(Clone, Copy)]
struct Sample {
    started: Instant,
    shared_time: Duration,
    position: i64,
    rounds: u64,
}

/// What is known about one loop of the program, over all the times that it has run.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace {
    sample: Option<Sample>,
    seconds_per_round: f64,
    /// Sharing has paid the last time, so the loop is not measured first.
    has_paid: bool,
    /// How often in a row it has not.
    losses: u32,
    rest: u64,
    times_shared: u32,
}

impl Pace {
    /// `shared_time` is how long threads have worked together so far, on any loop.
    pub fn decide(&mut self, progress: Progress, threads: &mut Threads, shared_time: Duration) -> Decision {
        if threads.are_forced() && self.times_shared < FORCED_TIMES {
            return if progress.left > 1 { Decision::Share } else { Decision::RunInOrder(1) };
        }
        if self.has_paid && self.is_worth(progress) {
            return Decision::Share;
        }
        let (now, sample) = (Instant::now(), self.sample.take());
        let measure = |pace: &mut Pace, rounds| {
            pace.sample = Some(Sample { started: now, shared_time, position: progress.position, rounds });
            Decision::RunInOrder(rounds)
        };
        // Otherwise the loop has ended in between, and the time is not only its own.
        let Some(sample) = sample.filter(|sample| sample.position + sample.rounds as i64 == progress.position) else {
            return if progress.left > 1 { measure(self, 1) } else { self.rest_briefly() };
        };
        let time = now - sample.started;
        (self.seconds_per_round, self.has_paid) = (time.as_secs_f64() / sample.rounds as f64, false);
        let is_shared_within = shared_time - sample.shared_time > time / 2;
        match self.is_worth(progress) {
            true if is_shared_within && progress.left < ROUNDS_TO_BALANCE * threads.count() as u64 => measure(self, 1),
            true if time >= RELIABLE => Decision::Share,
            true => measure(self, (4 * sample.rounds).min(progress.left - 1)),
            false => self.rest_briefly(),
        }
    }

    /// Rests grow slowly, since later rounds may be much heavier than the first.
    fn rest_briefly(&mut self) -> Decision {
        self.rest = (self.rest + self.rest / 4 + 1).min(self.longest_rest());
        Decision::RunInOrder(self.rest)
    }

    pub fn longest_rest(&self) -> u64 {
        self.rounds_in(LONGEST_REST).clamp(1, MOST_RESTED)
    }

    pub fn has_long_rounds(&self) -> bool {
        self.rounds_in(WORK_FOR_THREAD) == 0
    }

    fn rounds_in(&self, time: Duration) -> u64 {
        (time.as_secs_f64() / self.seconds_per_round) as u64
    }

    fn is_worth(&self, progress: Progress) -> bool {
        progress.left > 1 && self.work(progress) >= 2 * WORK_FOR_THREAD
    }

    /// How long the rest would take in order.
    pub fn work(&self, progress: Progress) -> Duration {
        Duration::try_from_secs_f64(self.seconds_per_round * progress.left as f64).unwrap_or(Duration::MAX)
    }

    /// Gives the rounds that the loop now runs itself. The more often sharing has not paid, the more they are.
    pub fn learn(&mut self, report: Report, time: Duration, is_forced: bool) -> u64 {
        self.times_shared = self.times_shared.saturating_add(1);
        if report.rounds > 0 {
            self.seconds_per_round = report.work.as_secs_f64() / report.rounds as f64;
        }
        self.has_paid = report.work > time + time / 8;
        self.losses = if self.has_paid { 0 } else { self.losses.saturating_add(1) };
        if self.has_paid || is_forced && self.times_shared <= FORCED_TIMES {
            return report.given_up;
        }
        // Only the time that was lost counts: a loop that has merely gained nothing may try again soon.
        let lost = time.saturating_sub(report.work).max(WORK_FOR_THREAD);
        report.given_up.max(self.rounds_in(lost.saturating_mul(4 << self.losses.min(10)))).max(1)
    }
}

pub(super) fn threads_for(work: Duration) -> u64 {
    (work.div_duration_f64(WORK_FOR_THREAD) as u64).max(2)
}

pub(super) fn objects_worth_freezing(work: Duration) -> usize {
    work.div_duration_f64(WORK_FOR_OBJECT) as usize
}
