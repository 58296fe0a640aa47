//! Stops a worker from another thread. It takes a signal, so that code needs no checks.
//!
//! Native code can be left at any instruction, as a stop leaves it. The runtime cannot, so there the signal only
//! takes the worker's steps away, and is sent again.

use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::native::machine::Machine;

/// Elsewhere every loop runs in order.
pub(super) const IS_SUPPORTED: bool = cfg!(target_os = "linux");

thread_local! {
    static WORKER: Cell<*mut Machine<'static>> = const { Cell::new(null_mut()) };
}

/// Holds a thread while that runs a worker.
#[derive(Default)]
pub(super) struct Seat(Mutex<Option<usize>>);

impl Seat {
    pub fn while_seated<T>(&self, worker: &mut Machine, work: impl FnOnce(&mut Machine) -> T) -> T {
        let worker = &raw mut *worker;
        WORKER.set(worker.cast());
        *self.thread() = Some(system::listen());
        // SAFETY: the pointer was just made from this reference.
        let result = work(unsafe { &mut *worker });
        *self.thread() = None;
        WORKER.set(null_mut());
        result
    }

    /// Says whether a thread was still there.
    pub fn interrupt(&self) -> bool {
        // SAFETY: the thread cannot leave its seat, and so cannot end, while the lock is held.
        self.thread().inspect(|&thread| unsafe { system::signal(thread) }).is_some()
    }

    fn thread(&self) -> MutexGuard<'_, Option<usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::ptr::null_mut;
    use std::sync::Once;

    use super::WORKER;

    /// `SIGURG`, which is ignored by default and seldom used.
    const SIGNAL: i32 = 23;
    const WITH_CONTEXT: i32 = 4;
    const RESTARTING_CALLS: i32 = 0x1000_0000;
    /// The handler may never return, and so could not unblock the signal.
    const NOT_BLOCKING: i32 = 0x4000_0000;
    const UNBLOCK: i32 = 1;
    /// Where `ucontext_t` has the address of the interrupted instruction.
    const INSTRUCTION_OFFSET: usize = if cfg!(target_arch = "x86_64") { 168 } else { 440 };

    type Signals = [u64; 16];

    #[repr(C)]
    struct Action {
        handler: unsafe extern "C" fn(i32, *const u8, *const u8),
        blocked: Signals,
        flags: i32,
        restorer: usize,
    }

    unsafe extern "C" {
        fn sigaction(signal: i32, action: *const Action, old: *mut Action) -> i32;
        fn pthread_sigmask(how: i32, signals: *const Signals, old: *mut Signals) -> i32;
        fn pthread_self() -> usize;
        fn pthread_kill(thread: usize, signal: i32) -> i32;
    }

    /// Gives this thread, which can now be signalled.
    pub fn listen() -> usize {
        static INSTALLED: Once = Once::new();
        let action =
            Action { handler, blocked: [0; _], flags: WITH_CONTEXT | RESTARTING_CALLS | NOT_BLOCKING, restorer: 0 };
        let mut signals: Signals = [0; _];
        signals[0] = 1 << (SIGNAL - 1);
        // SAFETY: both structures have the layout of the C library's on 64-bit Linux.
        unsafe {
            INSTALLED.call_once(|| _ = sigaction(SIGNAL, &action, null_mut()));
            pthread_sigmask(UNBLOCK, &signals, null_mut());
            pthread_self()
        }
    }

    pub unsafe fn signal(thread: usize) {
        // SAFETY: the thread is alive.
        unsafe { pthread_kill(thread, SIGNAL) };
    }

    unsafe extern "C" fn handler(_signal: i32, _information: *const u8, context: *const u8) {
        let worker = WORKER.get();
        if worker.is_null() {
            return;
        }
        // SAFETY: the worker is this thread's. In native code nothing holds a reference to it, and elsewhere only its
        // steps are written, of which any number is valid.
        unsafe {
            let instruction = context.add(INSTRUCTION_OFFSET).cast::<usize>().read();
            if (*worker).sharing.code.addresses().contains(&instruction) {
                super::super::give_up_stretch(&mut *worker);
            }
            (&raw mut (*worker).runtime.steps).write_volatile(-1);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn listen() -> usize {
        unreachable!("no loop is shared on this system")
    }

    pub unsafe fn signal(_thread: usize) {}
}
