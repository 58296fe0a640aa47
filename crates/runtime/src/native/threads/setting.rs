//! How many threads a program may use.

use std::num::NonZeroUsize;

const VARIABLE: &str = "STRICT_THREADS";
const MOST: usize = 1024;

/// By default, one for each core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Threads {
    count: Option<NonZeroUsize>,
    are_forced: bool,
}

impl Threads {
    pub const ONE: Threads = Threads { count: Some(NonZeroUsize::MIN), are_forced: false };

    pub fn from_environment() -> Result<Threads, String> {
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        let value = value.to_string_lossy();
        match value.trim().parse::<NonZeroUsize>() {
            Ok(count) if count.get() <= MOST => Ok(Threads { count: Some(count), are_forced: false }),
            _ if value.is_empty() => Ok(Threads::default()),
            _ => Err(format!("{VARIABLE} is `{value}`, but must be a whole number from 1 to {MOST}")),
        }
    }

    /// To test the toolchain: each loop is shared the first times that it runs, however small, even on one core.
    pub fn forced(self) -> Threads {
        Threads { count: self.count.or(NonZeroUsize::new(3)), are_forced: true }
    }

    pub fn is_one(self) -> bool {
        self.count == Some(NonZeroUsize::MIN)
    }

    pub(super) fn are_forced(self) -> bool {
        self.are_forced
    }

    /// Asks the system only now, since that takes longer than many programs do.
    pub(super) fn count(&mut self) -> usize {
        self.count.get_or_insert_with(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)).get()
    }
}
