//! Decides when a worker starts afresh. Fresh memory costs more than analysing a few shared methods again,
//! and reusing it keeps a run's memory level however large the project is. No verdict depends on this.

use std::time::{Duration, Instant};

use bumpalo::Bump;

/// Small enough to stay in the processor's cache.
const ENOUGH_BYTES: usize = 400 << 10;

#[derive(Default)]
pub(crate) struct Wear {
    total: Duration,
    slowest: Duration,
}

impl Wear {
    /// Times the work on one file.
    pub fn time(&mut self, work: impl FnOnce()) {
        let started = Instant::now();
        work();
        let spent = started.elapsed();
        self.total += spent;
        self.slowest = self.slowest.max(spent);
    }

    /// The slowest file may have done work that others share, such as a long chain of types or a costly constant.
    /// Doing that again must stay a small part of the whole.
    pub fn is_worth_renewing(&self, arena: &Bump) -> bool {
        arena.allocated_bytes() - arena.chunk_capacity() > ENOUGH_BYTES && self.total > 5 * self.slowest
    }
}
