//! An image in memory, and one thread's run of it.

use std::io;
use std::mem::MaybeUninit;
use std::sync::Mutex;
use std::thread;

use super::image::{ConstantSlot, Image, Isolation};
use super::late_code::LoadedCode;
use super::services::Routine;
use super::threads::{Sharing, give_up_stretch};
use super::transfer;
use crate::SystemHost;
use crate::constants::Constants;
use crate::limits;
use crate::memory::machine::address_space_limit;
use crate::memory::object::{NONE, Word};
use crate::outside::host::Host;
use crate::run::{Argument, RunOutcome};
use crate::runtime::{Budget, Failed, Outcome, Runtime, Status};

/// A function with a larger frame checks the stack's size along with the depth of calls.
pub const LARGEST_UNCHECKED_FRAME: usize = 512;
/// How much of the stack lies above its limit. Cranelift spills a Number to two words, and has values of its own.
const FEWEST_CHECKED_BYTES: usize = limits::STACK_BYTES / 2;
const MOST_CHECKED_BYTES: usize = 3 * limits::STACK_BYTES;
/// Between two calls that count there may be three that do not: a choice by shape, an adapter and a wrapper.
const UNCHECKED_BYTES: usize = 4 * limits::CALL_DEPTH * LARGEST_UNCHECKED_FRAME;
/// For the runtime, the host, and frames that are not part of a recursion.
const SPARE_BYTES: usize = 32 * 1024 * 1024;
/// Of a call between the runtime and native code, which passes them in the words of the machine.
pub const MOST_ARGUMENTS: usize = 4;

/// The size of a `Runtime` depends on the system, but the offsets of what follows it in a `Machine` must not.
const ROOM_FOR_RUNTIME: usize = 2048;

/// Byte offsets into a `Machine`, for its code. They are the same on every target, so each can compile for the others.
pub mod offset {
    use std::mem::offset_of;

    use super::super::threads::Notes;
    use super::{Machine, Runtime};

    pub const STEPS: usize = Runtime::STEPS_OFFSET;
    pub const STATUS: usize = Runtime::STATUS_OFFSET;
    /// The bytes that may still be allocated without asking.
    pub const AVAILABLE: usize = Runtime::AVAILABLE_OFFSET;
    /// For each size in words, the first free cell.
    pub const FREE_CELLS: usize = Runtime::FREE_CELLS_OFFSET;
    /// Five words: an entry's arguments, and then its error and result. In between, code may use them as it likes.
    pub const WORDS: usize = offset_of!(Machine, words);
    /// The address of the image's objects.
    pub const STATICS: usize = offset_of!(Machine, statics);
    /// The address of a pair of words for each constant: whether it can simply be read, and its value.
    pub const CONSTANTS: usize = offset_of!(Machine, slots_address);
    /// The stack pointer below which calls overflow.
    pub const STACK_LIMIT: usize = offset_of!(Machine, stack_limit);
    /// A byte: whether the processor has AVX2.
    pub const HAS_AVX2: usize = offset_of!(Machine, has_avx2);
    /// The address of each `Routine`, by its position.
    pub const TABLE: usize = offset_of!(Machine, table);
    /// The address of a word for each entry: the rounds until the loop that it maps asks for threads.
    pub const CREDITS: usize = offset_of!(Machine, sharing.credits_address);
    /// The address of a byte that another thread sets to stop this one. Code must read it anew each time.
    pub const INTERRUPT: usize = offset_of!(Machine, sharing.interrupt);
    /// For plain and for counted values, the address of the next note, and that at which there is no more room.
    pub const NEXT_NOTE: [usize; 2] = in_notes(offset_of!(Notes, next));
    pub const END_OF_NOTES: [usize; 2] = in_notes(offset_of!(Notes, end));

    const fn in_notes(field: usize) -> [usize; 2] {
        let first = offset_of!(Machine, sharing.notes) + field;
        [first, first + size_of::<Notes>()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEvent {
    /// A function starts, at the line of its first instruction.
    Enter,
    /// The function goes on in this line, coming from another or from a jump.
    Reach,
    /// The function returns or fails.
    Leave,
}

/// Is told of each event, with the function and the line, by code that was compiled to tell.
pub type LineHook<'a> = Box<dyn FnMut(LineEvent, u32, u32) + 'a>;

/// An image whose code and objects are in place. They never change, so any number of machines may share it.
pub struct Program {
    image: Image,
    code: LoadedCode,
    statics: Vec<Word>,
}

impl Program {
    /// # Safety
    /// The image is one that this version of the compiler has made for this processor, since its code will run. If it
    /// lacks its maps and folds, a machine that uses threads gets them through `expect_late_code`.
    pub unsafe fn load(image: Image) -> io::Result<Program> {
        if !super::IS_SUPPORTED {
            return Err(io::ErrorKind::Unsupported.into());
        }
        #[cfg(target_arch = "x86_64")]
        if !std::arch::is_x86_feature_detected!("sse4.1") {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "it needs a processor with SSE 4.1"));
        }
        Ok(Program {
            code: LoadedCode::new(&image.code, image.entries.clone())?,
            statics: image.statics.placed(),
            image,
        })
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The stack with which the levels of calls run out first.
    fn checked_bytes(&self) -> usize {
        let level = self.image.largest_checked_frame as usize + LARGEST_UNCHECKED_FRAME;
        level.saturating_mul(limits::CALL_DEPTH).clamp(FEWEST_CHECKED_BYTES, MOST_CHECKED_BYTES)
    }
}

/// Proof that this thread's stack has room for the deepest recursion.
pub struct LargeStack {
    limit: usize,
    not_to_be_sent: std::marker::PhantomData<*const ()>,
}

/// Does some work on a thread that can run these programs. The system gives that stack memory only as it is used.
///
/// Under a limit on address space the stack is smaller, and leaves most of it to the heap.
pub fn on_large_stack<'p, T: Send>(
    programs: impl IntoIterator<Item = &'p Program>,
    work: impl FnOnce(&LargeStack) -> T + Send,
) -> io::Result<T> {
    let most = address_space_limit().map_or(usize::MAX, |limit| limit / 3);
    let sizes = StackSize::full(programs).into_iter().chain(StackSize::reduced());
    on_stack(sizes.filter(|size| size.bytes <= most), work, || ())
}

/// The same, with other work for this thread. It fails rather than take a smaller stack.
pub fn on_large_stack_meanwhile<'p, T: Send>(
    programs: impl IntoIterator<Item = &'p Program>,
    work: impl FnOnce(&LargeStack) -> T + Send,
    meanwhile: impl FnOnce(),
) -> io::Result<T> {
    on_stack(StackSize::full(programs), work, meanwhile)
}

#[derive(Clone, Copy)]
struct StackSize {
    bytes: usize,
    /// How much of it lies above the limit that large frames check.
    checked_bytes: usize,
}

impl StackSize {
    fn with_checked(checked_bytes: usize) -> StackSize {
        StackSize { bytes: checked_bytes + UNCHECKED_BYTES + SPARE_BYTES, checked_bytes }
    }

    /// Those that no recursion can overrun, the better one first.
    fn full<'p>(programs: impl IntoIterator<Item = &'p Program>) -> [StackSize; 2] {
        let wanted = programs.into_iter().map(Program::checked_bytes).max().unwrap_or(FEWEST_CHECKED_BYTES);
        [wanted, FEWEST_CHECKED_BYTES].map(StackSize::with_checked)
    }

    /// Ever smaller ones. Small frames may overrun these, which Rust reports before it ends the process.
    fn reduced() -> impl Iterator<Item = StackSize> {
        [384, 256, 192, 128, 96, 64, 32, 16, 8, 4, 2]
            .into_iter()
            .map(|megabytes: usize| StackSize { bytes: megabytes << 20, checked_bytes: megabytes << 19 })
    }
}

/// Takes the first of the sizes that the system grants.
fn on_stack<T: Send>(
    sizes: impl IntoIterator<Item = StackSize>,
    work: impl FnOnce(&LargeStack) -> T + Send,
    meanwhile: impl FnOnce(),
) -> io::Result<T> {
    // A thread that is refused must not take the work with it.
    let work = &Mutex::new(Some(work));
    thread::scope(|scope| {
        let mut refusal = io::Error::from(io::ErrorKind::OutOfMemory);
        for StackSize { bytes, checked_bytes } in sizes {
            let started = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, move || {
                let work = work.lock().ok().and_then(|mut work| work.take()).expect("only one thread starts");
                work(&LargeStack { limit: stack_pointer() - checked_bytes, not_to_be_sent: std::marker::PhantomData })
            });
            match started {
                Ok(worker) => {
                    meanwhile();
                    return Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
                }
                Err(error) => refusal = error,
            }
        }
        Err(io::Error::new(refusal.kind(), format!("the system refuses a thread with a stack for it: {refusal}")))
    })
}

/// For a machine whose stack limit lies `checked_bytes` below the start.
pub(super) fn large_stack_thread(checked_bytes: usize) -> thread::Builder {
    thread::Builder::new().stack_size(StackSize::with_checked(checked_bytes).bytes)
}

/// Near enough.
#[inline(always)]
pub(super) fn stack_pointer() -> usize {
    let local = 0u8;
    &raw const local as usize
}

// With the runtime first, one address serves for both. Code reads the fields up to the start of `sharing`.
#[repr(C)]
pub struct Machine<'a> {
    pub(super) runtime: Runtime,
    padding: [MaybeUninit<u8>; ROOM_FOR_RUNTIME - size_of::<Runtime>()],
    words: [Word; MOST_ARGUMENTS + 1],
    statics: *const Word,
    slots_address: *mut [Word; 2],
    pub(super) stack_limit: usize,
    has_avx2: bool,
    table: [usize; Routine::COUNT],
    pub(super) sharing: Sharing<'a>,
    way_back: usize,
    pub(super) slots: Vec<[Word; 2]>,
    pub(super) constants: Constants,
    pub(super) line_hook: Option<LineHook<'a>>,
    pub(super) image: &'a Image,
    program: &'a Program,
    steps_taken: i64,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, host: Box<dyn Host>, stack: &'a LargeStack) -> Machine<'a> {
        Machine::with_stack_limit(program, host, stack.limit)
    }

    /// A machine for the maps of this one's loops.
    pub(super) fn new_worker(&self) -> Machine<'a> {
        let mut worker = Machine::with_stack_limit(self.program, Box::new(SystemHost::new()), self.stack_limit);
        worker.sharing.code = self.sharing.code;
        for routine in Routine::all().filter(|routine| routine.needs_main_thread()) {
            worker.table[routine.position()] = give_up_stretch as *const () as usize;
        }
        worker
    }

    fn with_stack_limit(program: &'a Program, host: Box<dyn Host>, stack_limit: usize) -> Machine<'a> {
        let image = &program.image;
        let mut runtime = Runtime::new(host);
        runtime.outside.has_lasting_effects = image.has_lasting_effects;
        for (id, shape) in &image.shapes {
            // SAFETY: the compiler has made the image's shapes.
            unsafe { runtime.define_shape(*id, shape.clone()) };
        }
        image.trace_names.iter().for_each(|(function, name)| runtime.define_function(*function, name.clone()));
        let constants = Constants::new(&runtime);
        Machine {
            runtime,
            padding: [MaybeUninit::uninit(); _],
            words: [NONE; _],
            statics: program.statics.as_ptr(),
            slots_address: std::ptr::null_mut(),
            stack_limit,
            #[cfg(target_arch = "x86_64")]
            has_avx2: std::arch::is_x86_feature_detected!("avx2"),
            #[cfg(not(target_arch = "x86_64"))]
            has_avx2: false,
            sharing: Sharing::new(image.entries.len(), &program.code),
            table: Routine::addresses(),
            way_back: 0,
            slots: vec![[0; 2]; image.constants.len()],
            constants,
            line_hook: None,
            image,
            program,
            steps_taken: 0,
        }
    }

    /// For the observations, output and copied bytes of a run.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub fn runtime_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    pub fn set_line_hook(&mut self, hook: LineHook<'a>) {
        self.line_hook = Some(hook);
    }

    /// Runs the entry at a position of the image's list. What it observes stays in the runtime until the next run.
    ///
    /// # Safety
    /// The entry is no map or fold, and its parameters have the types of the arguments.
    pub unsafe fn run(&mut self, entry: usize, arguments: &[Argument], budget: Budget) -> RunOutcome {
        assert!(arguments.len() <= MOST_ARGUMENTS, "an entry has too many parameters");
        let (address, entry) = (self.program.code.entry_address(entry), self.image.entries[entry]);
        self.constants.start_run(&mut self.runtime, budget, |slot| self.slots[slot as usize][0] = 0);
        for (word, &argument) in self.words.iter_mut().zip(arguments) {
            *word = self.runtime.argument_word(argument);
        }
        if self.runtime.is_running() {
            self.call(address);
        }
        self.steps_taken = budget.steps - self.runtime.steps.max(0);
        let [error, result, ..] = self.words;
        if let Status::Stopped(_) = self.runtime.status {
            self.constants.abandon(|slot| self.slots[slot as usize][0] = 0);
        } else if error != NONE {
            // SAFETY: the entry has handed over an error.
            unsafe { self.runtime.raise(error) };
        }
        // SAFETY: the entry has handed over a result of its kind, unless the status says otherwise.
        unsafe { self.runtime.finish_run(result, entry.result) }
    }

    /// Runs a map or a fold, also from within a service.
    pub(super) fn call_entry(&mut self, entry: usize, arguments: [Word; MOST_ARGUMENTS]) -> Outcome<Word> {
        self.words[..MOST_ARGUMENTS].copy_from_slice(&arguments);
        self.call(self.sharing.code.entry_address(entry));
        if self.runtime.is_running() { Ok(self.words[1]) } else { Err(Failed) }
    }

    fn call(&mut self, code: usize) {
        self.slots_address = self.slots.as_mut_ptr();
        let outer = (self.runtime.on_stop.replace(leave_code), self.way_back);
        let machine = &raw mut *self;
        // SAFETY: the address is that of an entry, whose arguments are in place.
        unsafe { transfer::enter(code, machine.cast(), &raw mut (*machine).way_back) };
        (self.runtime.on_stop, self.way_back) = outer;
    }

    /// The steps of the last run, without those of constants. Only code that was compiled to do so counts all.
    pub fn steps_taken(&self) -> u64 {
        self.steps_taken as u64
    }

    /// The bytes that runs have leaked since the last call. This clears the observations.
    pub fn take_leaked_bytes(&mut self) -> usize {
        self.constants.take_leaked_bytes(&mut self.runtime, |slot| self.slots[slot as usize][0] = 0)
    }

    /// Puts a constant where code reads it. Code asks again each time for one whose reading must be noted.
    pub(super) fn publish(&mut self, slot: ConstantSlot, value: Word, is_from_outside: bool) {
        let is_noted = is_from_outside || self.runtime.recorder().is_some();
        let is_readable = !is_noted || self.image.isolation == Isolation::None;
        // SAFETY: the address is that of `slots`, which has one for each constant.
        unsafe { *self.slots_address.add(slot.0 as usize) = [is_readable.into(), value] };
    }
}

/// # Safety
/// The runtime is that of a machine whose code is running, and no frame since has anything to drop.
unsafe fn leave_code(runtime: *mut Runtime) -> ! {
    // SAFETY: this is `on_stop` only for the runtime at the start of a machine, while its code runs.
    unsafe { transfer::leave((*runtime.cast::<Machine>()).way_back) }
}
