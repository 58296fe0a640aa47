//! Decides when a worker starts afresh. Fresh memory costs more than analysing a few shared methods again,
//! and reusing it keeps a run's memory level however large the project is. No verdict depends on this.

use std::time::{Duration, Instant};

use bumpalo::Bump;

/// Small enough to stay in the processor's cache.
const ENOUGH_BYTES: usize = 400 << 10;

/// Has `work` take all the files in stints, each with an empty arena. A stint's iterator ends when it is time to renew.
pub(crate) fn in_stints<T>(files: impl Iterator<Item = T>, mut work: impl FnMut(&Bump, &mut dyn Iterator<Item = T>)) {
    let (mut arena, mut files) = (Bump::new(), files.peekable());
    while files.peek().is_some() {
        let (mut wear, mut started) = (Wear::default(), None::<Instant>);
        let mut stint = std::iter::from_fn(|| {
            let now = Instant::now();
            wear.add(started.replace(now).map_or(Duration::ZERO, |started| now - started));
            if wear.is_worth_renewing(&arena) { None } else { files.next() }
        });
        work(&arena, &mut stint);
        arena.reset();
    }
}

#[derive(Default)]
struct Wear {
    total: Duration,
    slowest: Duration,
}

impl Wear {
    fn add(&mut self, spent: Duration) {
        self.total += spent;
        self.slowest = self.slowest.max(spent);
    }

    /// The slowest file may have done work that others share, such as a long chain of types or a costly constant.
    /// Doing that again must stay a small part of the whole.
    fn is_worth_renewing(&self, arena: &Bump) -> bool {
        arena.allocated_bytes() - arena.chunk_capacity() > ENOUGH_BYTES && self.total > 5 * self.slowest
    }
}
