//! Decides when a worker empties its arena and starts afresh. Fresh memory costs more than analysing a few shared
//! methods again, and reusing it keeps a run's memory level however large the project is. No verdict depends on this.

use bumpalo::Bump;
use strict_workspace::Files;
use strict_workspace::file_system::StandardInput;

/// Small enough to stay in the processor's cache.
const ENOUGH_BYTES: usize = 400 << 10;
/// What a worker's very first item may take beyond its own work, while the system pages in code and memory.
const WARM_UP_SECONDS: f64 = 0.005;

/// Has `work` take all the items in batches, each with an empty arena. A batch's iterator ends when it is time for
/// the next.
pub fn in_batches<T>(
    files: &Files,
    items: impl Iterator<Item = T>,
    mut work: impl FnMut(&Bump, &mut dyn Iterator<Item = T>),
) {
    let mut clock = files.file_system().host(None, StandardInput::Empty);
    // One chunk serves all batches, so each of its pages is touched for the first time only once.
    let mut arena = Bump::with_capacity(2 * ENOUGH_BYTES);
    let mut warm_up = WARM_UP_SECONDS;
    let mut items = items.peekable();
    while items.peek().is_some() {
        let mut times = Times { warm_up: std::mem::take(&mut warm_up), ..Times::default() };
        let mut batch = std::iter::from_fn(|| {
            times.lap(clock.elapsed().unwrap_or_default());
            let is_full = arena.allocated_bytes() - arena.chunk_capacity() > ENOUGH_BYTES;
            if is_full && times.allow_restart() { None } else { items.next() }
        });
        work(&arena, &mut batch);
        arena.reset();
    }
}

/// The seconds that the items of one batch took.
#[derive(Default)]
struct Times {
    last_reading: Option<f64>,
    total: f64,
    slowest: f64,
    /// The part of the slowest time that would not be spent again.
    warm_up: f64,
}

impl Times {
    fn lap(&mut self, now: f64) {
        let spent = now - self.last_reading.replace(now).unwrap_or(now);
        self.total += spent;
        self.slowest = self.slowest.max(spent);
    }

    /// The slowest item may have done work that others share, such as a long chain of types or a costly constant.
    /// Doing that again must stay a small part of the whole.
    fn allow_restart(&self) -> bool {
        self.total > 5.0 * (self.slowest - self.warm_up)
    }
}
