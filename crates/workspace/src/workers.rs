//! Shares a list of files among threads.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use strict_runtime::start_worker;

/// The same as a main thread usually has, so that no verdict depends on the thread.
pub const STACK_BYTES: usize = 8 << 20;
const LONGEST_RUN: usize = 32;

/// Hands out runs of neighbouring items, since neighbours mostly need the same other files analysed.
pub struct Queue<'a, T> {
    items: &'a [T],
    taken: AtomicUsize,
    workers: usize,
}

impl<'a, T> Queue<'a, T> {
    /// The items for one worker, each taken only when it is ready for more.
    pub fn share(&self) -> impl Iterator<Item = &'a T> {
        std::iter::from_fn(|| self.take_run()).flatten()
    }

    /// Runs get shorter toward the end, so that all workers finish together.
    fn take_run(&self) -> Option<&'a [T]> {
        let end = |start: usize| start + ((self.items.len() - start) / (4 * self.workers)).clamp(1, LONGEST_RUN);
        let start =
            self.taken.fetch_update(Relaxed, Relaxed, |start| (start < self.items.len()).then(|| end(start))).ok()?;
        Some(&self.items[start..end(start)])
    }
}

/// Calls `work` once on each of up to `jobs` threads, this one among them. A panic in any goes on in this one.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&Queue<T>) -> R + Sync,
) -> Vec<R> {
    // Counting the cores reads several files, which a single item can spare. It fails where there are no threads.
    let cores = || (items.len() > 1).then(thread::available_parallelism)?.ok();
    let workers = jobs.or_else(cores).map_or(1, usize::from).min(items.len()).max(1);
    let queue = Queue { items, taken: AtomicUsize::new(0), workers };
    if workers == 1 {
        return vec![work(&queue)];
    }
    thread::scope(|scope| {
        let spawn = |_| start_worker(thread::Builder::new().stack_size(STACK_BYTES), scope, || work(&queue));
        // If the system has no more threads to give, those that did start take all the work.
        let others: Vec<_> = (1..workers).map_while(spawn).collect();
        let mut results = vec![work(&queue)];
        results
            .extend(others.into_iter().map(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))));
        results
    })
}

/// The results are in the order of the items. Each thread has one `Scratch` for all its work, such as an arena.
pub fn map<T: Sync, R: Send, Scratch: Default>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&T, &mut Scratch) -> R + Sync,
) -> Vec<R> {
    let numbered: Vec<_> = items.iter().enumerate().collect();
    let shares = in_parallel(&numbered, jobs, |queue| {
        let mut scratch = Scratch::default();
        Vec::from_iter(queue.share().map(|&(position, item)| (position, work(item, &mut scratch))))
    });
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Has another thread do `aside`, if the system has one to give, while this one does `work`.
pub fn beside<A: Send, T>(aside: impl FnOnce() -> A + Send, work: impl FnOnce() -> T) -> (Option<A>, T) {
    thread::scope(|scope| {
        let other = start_worker(thread::Builder::new().stack_size(STACK_BYTES), scope, aside);
        let result = work();
        (other.map(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))), result)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_taken_once() {
        for (count, jobs) in [(0, 2), (1, 4), (7, 1), (1000, 3)] {
            let items: Vec<usize> = (0..count).collect();
            let shares =
                in_parallel(&items, NonZeroUsize::new(jobs), |queue| queue.share().copied().collect::<Vec<_>>());
            let mut taken = shares.concat();
            taken.sort_unstable();
            assert_eq!(taken, items);
        }
    }

    #[test]
    #[should_panic(expected = "on another thread")]
    fn a_panic_on_another_thread_is_not_lost() {
        let main = thread::current().id();
        in_parallel(&[1, 2], NonZeroUsize::new(2), |_| assert!(thread::current().id() == main, "on another thread"));
    }
}
