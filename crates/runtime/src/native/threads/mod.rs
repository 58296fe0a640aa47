//! Shares the rounds of a loop among threads, with the outcome of running them in order.
//!
//! The compiler gives such a loop two entries. Workers, each a machine with its own heap, run the *map* for stretches
//! of rounds and write notes. The main machine then runs the *fold* over the notes in order. A worker gives a stretch
//! up if anything unusual happens in it, and the loop itself then runs those rounds: so no error, early result, output
//! or stop ever comes from a worker.

mod batch;
mod frozen;
mod notes;
mod pace;
mod setting;

use std::mem::take;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::late_code::{LateCode, LoadedCode};
use super::machine::Machine;
use super::services::{Routine, Service};
use crate::list::List;
use crate::memory::machine::usable_memory;
use crate::memory::object::{NONE, Word};
use crate::runtime::{Outcome, Stop};
use crate::shape::Representation;
use crate::{Effect, Pattern};
use batch::{Batch, Stretch};
use frozen::Frozen;
pub(super) use notes::Notes;
use pace::{Decision, Pace, Progress, Report};
pub use setting::Threads;

/// The fold runs when this much waits for it, unless freezing again would cost too much.
const WAITING_BYTES: usize = 512 * 1024;
const WAITING_BYTES_PER_FROZEN_OBJECT: usize = 64;
/// Keeps the credits of two machines out of one cache line.
const PADDING: usize = 16;

/// The flag of a machine that is not in a batch.
static NEVER_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// What a machine knows about the loops that it may share.
#[repr(C)]
pub(super) struct Sharing<'a> {
    /// For each entry that is a map, how many rounds its loop runs before it asks again.
    pub credits_address: *mut i64,
    /// The flag that code polls. It lies outside the machine, which its own thread borrows mutably.
    pub interrupt: *const AtomicBool,
    /// Of plain and of counted values.
    pub notes: [Notes; 2],
    /// It has the maps and folds, unless `late_code` is still to bring them.
    pub code: &'a LoadedCode,
    late_code: Option<&'a LateCode>,
    credits: Vec<i64>,
    paces: Vec<Pace>,
    threads: Threads,
    /// None of them moves while it runs.
    workers: Vec<Machine<'a>>,
    /// What each worker may take, once that has been asked.
    worker_bytes: Option<usize>,
    /// The rounds that have just been found worth sharing.
    offered: Progress,
    is_folding: bool,
    shared_loops: u64,
    /// How long threads have worked together so far.
    shared_time: Duration,
}

impl<'a> Sharing<'a> {
    pub fn new(entries: usize, code: &'a LoadedCode) -> Self {
        let mut credits = vec![i64::MAX; entries + 2 * PADDING];
        Sharing {
            credits_address: credits.as_mut_ptr().wrapping_add(PADDING),
            interrupt: &NEVER_INTERRUPTED,
            notes: Default::default(),
            code,
            late_code: None,
            credits,
            paces: Vec::new(),
            threads: Threads::ONE,
            workers: Vec::new(),
            worker_bytes: None,
            offered: Progress::default(),
            is_folding: false,
            shared_loops: 0,
            shared_time: Duration::ZERO,
        }
    }

    /// While a loop's rounds are short it goes on in order, and does not wait for the compiler.
    fn has_code(&mut self, site: usize) -> bool {
        let Some(late) = self.late_code else { return true };
        let waits = self.threads.are_forced() || self.paces[site].has_long_rounds();
        let Some(code) = (if waits { late.wait() } else { late.ask() }) else { return false };
        (self.code, self.late_code) = (code, None);
        true
    }

    fn set_credit(&mut self, site: usize, rounds: u64) {
        assert!(PADDING + site < self.credits.len());
        // SAFETY: the address lies within `credits`.
        unsafe { *self.credits_address.add(site) = rounds.min(i64::MAX as u64) as i64 };
    }
}

impl Routine {
    /// Whether it touches what only the main machine has: the outside, observations, or the making of constants.
    pub fn needs_main_thread(self) -> bool {
        match self {
            Routine::Primitive(primitive) => {
                primitive.signature().effect != Effect::Pure || primitive.signature().result == Pattern::Nothing
            }
            Routine::Service(service) => service == Service::WantConstant,
        }
    }
}

/// Stands in a worker's table for each routine that needs the main thread.
pub(super) extern "C" fn give_up_stretch(worker: &mut Machine) -> Word {
    worker.runtime.stop(Stop::TestTookTooLong);
    worker.runtime.give_up()
}

/// What the map has done and the fold has not.
#[derive(Default)]
struct Waiting {
    /// In order, each with the position of its worker's notes.
    stretches: Vec<(Stretch, usize)>,
    notes: Vec<[Vec<Word>; 2]>,
    report: Report,
}

impl<'a> Machine<'a> {
    /// Until this is called, all loops run in order.
    pub fn use_threads(&mut self, threads: Threads) {
        let entries = self.image.entries.len();
        if !threads.is_one() {
            (self.sharing.threads, self.sharing.paces) = (threads, vec![Pace::default(); entries]);
            (0..entries).for_each(|site| self.sharing.set_credit(site, 0));
        }
    }

    /// For an image that lacks its maps and folds.
    ///
    /// # Safety
    /// What it brings is the code of this same image, with its maps and folds.
    pub unsafe fn expect_late_code(&mut self, code: &'a LateCode) {
        self.sharing.late_code = Some(code);
    }

    /// How often several threads have run rounds of a loop.
    pub fn shared_loops(&self) -> u64 {
        self.sharing.shared_loops
    }

    /// If not, this sets when the loop asks again.
    pub(super) fn is_worth_sharing(&mut self, site: usize, [position, next, limit]: [f64; 3]) -> bool {
        const UNTIL_NEXT_CHANCE: u64 = 1024;
        let sharing = &mut self.sharing;
        let decision = match Progress::of(position, next, limit).filter(|_| !sharing.is_folding) {
            _ if sharing.threads.is_one() => Decision::RunInOrder(u64::MAX),
            None => Decision::RunInOrder(UNTIL_NEXT_CHANCE),
            Some(progress) => {
                sharing.offered = progress;
                sharing.paces[site].decide(progress, &mut sharing.threads, sharing.shared_time)
            }
        };
        match decision {
            Decision::RunInOrder(rounds) => sharing.set_credit(site, rounds),
            Decision::Share if sharing.threads.count() == 1 => sharing.set_credit(site, u64::MAX),
            Decision::Share if sharing.has_code(site) => return true,
            Decision::Share => sharing.set_credit(site, sharing.paces[site].longest_rest()),
        }
        false
    }

    /// Consumes the state, and gives that after any number of rounds. The loop may read the constants in `slots`.
    ///
    /// # Safety
    /// The words are those that the compiler passes for the loop whose map is `site`.
    pub(super) unsafe fn share_rounds(
        &mut self,
        state: Word,
        captured: Word,
        site: usize,
        slots: Word,
    ) -> Outcome<Word> {
        let (started, progress, threads) = (Instant::now(), self.sharing.offered, self.sharing.threads);
        let work = if threads.are_forced() { Duration::MAX } else { self.sharing.paces[site].work(progress) };
        let count = pace::threads_for(work).min(progress.left).min(self.sharing.threads.count() as u64) as usize;
        // SAFETY: the compiler passes a static list.
        let slots = unsafe { List::from_word(slots) };
        let roots = self.prepare_workers(count, captured, slots.words());
        let mut waiting = Waiting::default();
        let frozen = Frozen::new(roots, pace::objects_worth_freezing(work));
        if frozen.is_complete() {
            self.map_rounds(site, captured, count, &frozen, &mut waiting)?;
        } else {
            waiting.report.given_up = progress.left;
        }
        drop(frozen);
        self.sharing.shared_loops += u64::from(waiting.report.rounds > 0);
        let state = self.fold_rounds(site, captured, state, progress, &mut waiting)?;
        let time = started.elapsed();
        self.sharing.shared_time += time.min(waiting.report.work);
        let in_order = self.sharing.paces[site].learn(waiting.report, time, threads.are_forced());
        self.sharing.set_credit(site, in_order);
        Ok(state)
    }

    /// Gives the roots of all that the workers can read.
    fn prepare_workers(&mut self, count: usize, captured: Word, slots: &[Word]) -> Vec<Word> {
        while self.sharing.workers.len() < count {
            let worker = self.new_worker();
            self.sharing.workers.push(worker);
        }
        for worker in &mut self.sharing.workers[..count] {
            worker.slots.fill([0; 2]);
            slots.iter().for_each(|&slot| worker.slots[slot as usize] = self.slots[slot as usize]);
        }
        let counted = slots.iter().filter(|&&slot| self.image.constants[slot as usize] == Representation::Counted);
        let known = counted.map(|&slot| self.slots[slot as usize]).filter(|&[is_readable, _]| is_readable != 0);
        known.map(|[_, value]| value).chain([captured]).collect()
    }

    /// Runs batches until the loop ends, a stretch is given up, or enough waits for the fold.
    fn map_rounds(
        &mut self,
        site: usize,
        captured: Word,
        count: usize,
        frozen: &Frozen,
        waiting: &mut Waiting,
    ) -> Outcome<()> {
        let (left, before) = (self.sharing.offered.left, self.runtime.bytes_in_use());
        let most_waiting = WAITING_BYTES.max(frozen.objects() * WAITING_BYTES_PER_FROZEN_OBJECT);
        // Rounds that need more are given back, so a later one cannot take the memory that an earlier one needs.
        let parts = 2 * self.sharing.threads.count();
        let bytes = *self.sharing.worker_bytes.get_or_insert_with(|| usable_memory().unwrap_or(usize::MAX) / parts);
        let (mut workers, mut noted_bytes, mut outcome) = (take(&mut self.sharing.workers), 0, Ok(()));
        while outcome.is_ok()
            && waiting.report.rounds < left
            && waiting.report.given_up == 0
            && noted_bytes + self.runtime.bytes_in_use() - before < most_waiting
        {
            let crew = &mut workers[..count];
            for worker in &mut *crew {
                worker.runtime.heap.set_budget(Some(bytes));
            }
            let rounds = waiting.report.rounds..left;
            let Some(stretches) = Batch::run(crew, site, captured, rounds, self.stack_limit, self.sharing.threads)
            else {
                self.sharing.threads = Threads::ONE;
                break;
            };
            let first_notes = waiting.notes.len();
            waiting.notes.extend(crew.iter_mut().map(|worker| worker.sharing.notes.each_mut().map(Notes::take)));
            noted_bytes += waiting.notes[first_notes..].iter().flatten().map(|it| size_of_val(&it[..])).sum::<usize>();
            outcome = self.accept(stretches, first_notes, waiting);
            for worker in crew {
                // SAFETY: a worker computes no constants, and all else that it has made is copied or dropped by now.
                unsafe { worker.runtime.reset() };
            }
        }
        self.sharing.workers = workers;
        outcome
    }

    /// Takes over the objects of the stretches before the first that was given up.
    fn accept(&mut self, stretches: Vec<Stretch>, first_notes: usize, waiting: &mut Waiting) -> Outcome<()> {
        for stretch in stretches {
            if !stretch.is_complete {
                waiting.report.given_up = stretch.rounds;
                break;
            }
            let notes = first_notes + stretch.worker;
            let adopted = frozen::adopt(&mut self.runtime.heap, &mut waiting.notes[notes][1][stretch.notes[1].clone()]);
            self.runtime.or_stop(adopted)?;
            waiting.report.rounds += stretch.rounds;
            waiting.report.work += stretch.time;
            waiting.stretches.push((stretch, notes));
        }
        Ok(())
    }

    fn fold_rounds(
        &mut self,
        site: usize,
        captured: Word,
        mut state: Word,
        progress: Progress,
        waiting: &mut Waiting,
    ) -> Outcome<Word> {
        self.sharing.is_folding = true;
        for (stretch, notes) in &waiting.stretches {
            for (stream, words) in waiting.notes[*notes].iter_mut().enumerate() {
                self.sharing.notes[stream].recall_from(&mut words[stretch.notes[stream].clone()]);
            }
            let has_ended = progress.ends_after(stretch.first + stretch.rounds);
            let folded = self.call_entry(site + 1, [captured, state, stretch.rounds, has_ended.into()]);
            state = folded.unwrap_or(NONE);
            if folded.is_err() {
                break;
            }
        }
        (self.sharing.is_folding, self.sharing.notes) = (false, Default::default());
        Some(state).filter(|&state| state != NONE).ok_or(crate::runtime::Failed)
    }
}
