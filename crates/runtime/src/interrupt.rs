//! Lets a flag stop running code. The code gets its steps in slices, so only the end of a slice looks at the flag.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::runtime::{Budget, Stop};

const SLICE: i64 = 100_000;

thread_local! {
    static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

/// Code that `run` starts with the given budget goes on until the flag is set, and then stops as out of steps.
pub fn until_interrupted<T>(flag: &Arc<AtomicBool>, run: impl FnOnce(Budget) -> T) -> T {
    FLAG.set(Some(flag.clone()));
    let result = run(Budget { steps: SLICE, bytes: None });
    FLAG.set(None);
    result
}

/// For steps that are used up.
#[cold]
#[inline(never)]
pub(crate) fn renew_steps(steps: &mut i64) -> Result<(), Stop> {
    if FLAG.with_borrow(|flag| flag.as_ref().is_none_or(|flag| flag.load(Ordering::Relaxed))) {
        return Err(Stop::TestTookTooLong);
    }
    *steps = SLICE;
    Ok(())
}
