//! Starts a thread that is to work at the same time as the one that starts it.

use std::thread::{Builder, Scope, ScopedJoinHandle};

/// Gives nothing if the system has no thread to give.
///
/// Linux often queues a new thread behind its parent, and leaves another core idle for as long as a whole test run takes.
pub fn start_worker<'scope, T: Send + 'scope>(
    builder: Builder,
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    #[cfg(target_os = "linux")]
    {
        let busy_core = rustix::thread::sched_getcpu();
        let worker = builder.spawn_scoped(scope, move || {
            // Where the system refuses, the thread only stays where it is.
            let _ = leave_core(busy_core);
            work()
        });
        // A worker that is queued here has to run for a moment, to leave.
        std::thread::yield_now();
        worker.ok()
    }
    #[cfg(not(target_os = "linux"))]
    builder.spawn_scoped(scope, work).ok()
}

/// Afterwards the thread may run on any core again.
#[cfg(target_os = "linux")]
fn leave_core(core: usize) -> rustix::io::Result<()> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
    if sched_getcpu() != core || core >= CpuSet::MAX_CPU {
        return Ok(());
    }
    let allowed = sched_getaffinity(None)?;
    let mut others = allowed;
    others.unset(core);
    sched_setaffinity(None, &others)?;
    sched_setaffinity(None, &allowed)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::thread::{sched_getaffinity, sched_getcpu};

    #[test]
    fn a_thread_that_has_left_a_core_may_use_all_again() {
        let allowed = sched_getaffinity(None).unwrap();
        // With only one core there is no other to go to.
        assert_eq!(super::leave_core(sched_getcpu()).is_ok(), allowed.count() > 1);
        assert_eq!(sched_getaffinity(None).unwrap(), allowed);
    }
}
