//! Lets a flag stop running code. The code gets its steps in slices, so only the end of a slice looks at the flag.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::runtime::Stop;

const SLICE: i64 = 50_000;

thread_local! {
    /// Null outside `until_interrupted`.
    static FLAG: Cell<*const AtomicBool> = const { Cell::new(std::ptr::null()) };
    /// The steps of the budget that are not in the running slice.
    static RESERVE: Cell<i64> = const { Cell::new(0) };
}

/// Puts back what the thread had before, also after a panic.
struct Outer(*const AtomicBool, i64);

impl Drop for Outer {
    fn drop(&mut self) {
        FLAG.set(self.0);
        RESERVE.set(self.1);
    }
}

/// Code whose budget `run` sets stops as out of steps soon after the flag is set, and otherwise just where it would
/// without it. Also gives the steps that were held back at the end, which belong to the runtime's.
#[inline]
pub fn until_interrupted<T>(flag: &AtomicBool, run: impl FnOnce() -> T) -> (T, i64) {
    let _outer = Outer(FLAG.replace(flag), RESERVE.replace(0));
    (run(), RESERVE.get())
}

/// The steps of a budget that code gets at once. The others are held back.
#[inline]
pub(crate) fn first_slice(steps: i64) -> i64 {
    if FLAG.get().is_null() {
        return steps;
    }
    let slice = steps.min(SLICE);
    RESERVE.set(steps - slice);
    slice
}

#[inline]
pub(crate) fn steps_held_back() -> i64 {
    RESERVE.get()
}

/// For steps that are used up.
#[cold]
#[inline(never)]
pub(crate) fn renew_steps(steps: &mut i64) -> Result<(), Stop> {
    let left = *steps + RESERVE.replace(0);
    // SAFETY: `until_interrupted` borrows the flag for as long as the pointer is not null.
    if left < 0 || unsafe { FLAG.get().as_ref() }.is_none_or(|flag| flag.load(Ordering::Relaxed)) {
        return Err(Stop::TestTookTooLong);
    }
    *steps = first_slice(left);
    Ok(())
}
