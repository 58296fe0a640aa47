//! One spell of work on several threads, which take stretches of rounds in turn until they have enough to hand over.
//!
//! Once a stretch is given up, the later ones no longer count, and one of them may never end. So their workers are
//! interrupted by a flag. Native code polls it in loops and recursions, and primitives after each slice of steps.

use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use super::{NEVER_INTERRUPTED, Notes, Threads};
use crate::interrupt::{first_slice, until_interrupted};
use crate::memory::object::Word;
use crate::native::machine::{Machine, large_stack_thread, stack_pointer};

/// A batch ends when a worker holds this much in notes and objects.
const HELD_BYTES: usize = 256 * 1024;
/// Long enough to hide the cost of taking a stretch, and short enough for all threads to end together.
const STRETCH_TIME: Duration = Duration::from_micros(40);
const WAIT_FOR_HELPER: Duration = Duration::from_micros(100);

pub(super) struct Stretch {
    pub first: u64,
    pub rounds: u64,
    pub is_complete: bool,
    pub time: Duration,
    pub worker: usize,
    /// Among the worker's plain and counted notes.
    pub notes: [Range<usize>; 2],
}

pub(super) struct Batch {
    site: usize,
    captured: Word,
    next: AtomicU64,
    end: u64,
    is_full: AtomicBool,
    /// The first round of the earliest stretch that was given up. No later one counts.
    given_up: AtomicU64,
    workers: Vec<WorkerState>,
}

/// What other threads know of a worker. Its flag is read all the time, so each has cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct WorkerState {
    /// The first round of its latest stretch.
    first_round: AtomicU64,
    is_interrupted: AtomicBool,
}

struct Lent<'a, 'p>(&'a mut Machine<'p>);

// SAFETY: a worker never calls its host and has no hooks, and all objects that it shares with others are frozen.
unsafe impl Send for Lent<'_, '_> {}

impl Batch {
    /// Gives stretches in order and without gaps from the start of `rounds`, or nothing if no thread can be started.
    /// This thread runs the first worker.
    pub fn run(
        workers: &mut [Machine],
        site: usize,
        captured: Word,
        rounds: Range<u64>,
        stack_limit: usize,
        threads: Threads,
    ) -> Option<Vec<Stretch>> {
        let batch = &Batch {
            site,
            captured,
            next: rounds.start.into(),
            end: rounds.end,
            is_full: false.into(),
            given_up: u64::MAX.into(),
            workers: workers.iter().map(|_| WorkerState::default()).collect(),
        };
        let (own, others) = workers.split_first_mut()?;
        let stack_left = stack_pointer().saturating_sub(stack_limit);
        thread::scope(|scope| {
            let start = |(position, worker)| {
                let lent = Lent(worker);
                crate::start_worker(large_stack_thread(stack_left), scope, move || {
                    batch.work(position, lent, stack_left)
                })
            };
            let helpers: Vec<_> = (1..).zip(others).map_while(start).collect();
            if helpers.is_empty() {
                return None;
            }
            // A small loop would be over before another thread has begun.
            while threads.are_forced() && batch.next.load(SeqCst) == rounds.start {
                thread::sleep(WAIT_FOR_HELPER);
            }
            let mut stretches = batch.work(0, Lent(own), stack_left);
            for helper in helpers {
                stretches.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            stretches.sort_unstable_by_key(|stretch| stretch.first);
            Some(stretches)
        })
    }

    fn work(&self, position: usize, Lent(worker): Lent, stack_left: usize) -> Vec<Stretch> {
        worker.stack_limit = stack_pointer().saturating_sub(stack_left);
        let flag = &self.workers[position].is_interrupted;
        worker.sharing.interrupt = flag;
        let (stretches, _) = until_interrupted(flag, || {
            worker.runtime.steps = first_slice(i64::MAX);
            self.take_stretches(position, worker)
        });
        worker.sharing.interrupt = &NEVER_INTERRUPTED;
        if let Some(last) = stretches.last().filter(|last| !last.is_complete)
            && self.given_up.fetch_min(last.first, SeqCst) > last.first
        {
            self.interrupt_after(last.first);
        }
        stretches
    }

    fn take_stretches(&self, position: usize, worker: &mut Machine) -> Vec<Stretch> {
        let (mut stretches, mut wanted) = (Vec::new(), 1);
        while !self.is_full.load(SeqCst) {
            let first = self.next.fetch_add(wanted, SeqCst);
            // Either this sees that an earlier stretch was given up, or whoever gives it up sees this.
            self.workers[position].first_round.store(first, SeqCst);
            if first >= self.end || first > self.given_up.load(SeqCst) {
                break;
            }
            let (rounds, started) = (wanted.min(self.end - first), Instant::now());
            let before = worker.sharing.notes.each_ref().map(Notes::count);
            let is_complete = worker.call_entry(self.site, [self.captured, first, rounds, 0]) == Ok(1);
            let (after, time) = (worker.sharing.notes.each_ref().map(Notes::count), started.elapsed());
            let notes = [0, 1].map(|stream| before[stream]..after[stream]);
            stretches.push(Stretch { first, rounds, is_complete, time, worker: position, notes });
            if !is_complete {
                break;
            }
            let noted = size_of::<Word>() * (after[0] + after[1]) + size_of_val(&stretches[..]);
            if noted + worker.runtime.bytes_in_use() >= HELD_BYTES {
                self.is_full.store(true, SeqCst);
            }
            // Stretches shrink towards the end, where a few rounds may be much heavier than those before.
            let fair_share = (self.end - first - rounds) / (4 * self.workers.len() as u64);
            let fitting = (rounds as f64 * STRETCH_TIME.div_duration_f64(time)) as u64;
            wanted = fitting.min(2 * rounds).min(fair_share).max(1);
        }
        stretches
    }

    fn interrupt_after(&self, round: u64) {
        for worker in &self.workers {
            if worker.first_round.load(SeqCst) > round {
                worker.is_interrupted.store(true, SeqCst);
            }
        }
    }
}
