//! The state of one running program or test: its memory, budget and status.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::case::Chooser;
use crate::error::FunctionName;
use crate::exchange::Exchange;
use crate::memory::heap::Heap;
use crate::memory::object::{
    Header, Kind, LONGEST_SEQUENCE, NONE, Object, SequenceHeader, Word, offset, sequence_size, share,
};
use crate::outside::Outside;
use crate::outside::host::Host;
use crate::recorder::Recorder;
use crate::shape::compare::Frame;
use crate::shape::view::{Part, Shapes};
use crate::shape::{Shape, ShapeId};
use crate::text::{Extent, Text};

/// Primitives charge one step for this many list elements, or parts of a value.
pub const ELEMENTS_PER_STEP: usize = 8;
/// Primitives charge one step for this many characters or bytes.
pub(crate) const CHARACTERS_PER_STEP: usize = 16;

/// The first byte is 0 exactly while the status is `Running`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    Running,
    /// An error is pending, until `take_error` catches it.
    Raised,
    /// No code may run, and values need no releasing, until `reset`.
    Stopped(Stop),
}

/// An end that no code can catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Stop {
    TestTookTooLong,
    TestUsedTooMuchMemory,
    OutOfMemory,
    /// Nobody reads standard output any more.
    OutputClosed,
    /// A unit test tried what its sandbox forbids. As an error, that could satisfy the test.
    InputOutputMustBeSlow,
}

impl Stop {
    pub fn name(self) -> &'static str {
        match self {
            Stop::TestTookTooLong => "TestTookTooLong",
            Stop::TestUsedTooMuchMemory => "TestUsedTooMuchMemory",
            Stop::OutOfMemory => "OutOfMemory",
            Stop::OutputClosed => "OutputClosed",
            Stop::InputOutputMustBeSlow => "InputOutputMustBeSlow",
        }
    }
}

/// An operation did not finish. The runtime's status says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed;

pub type Outcome<T> = Result<T, Failed>;

/// What code may still use, whatever was used before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub steps: i64,
    /// `None` allows what the machine has.
    pub bytes: Option<usize>,
}

impl Budget {
    pub const UNLIMITED: Budget = Budget { steps: i64::MAX, bytes: None };
}

/// Tells one runtime from all others. A back end lends its own mutably, so safe code could swap it for another, and
/// the back end must notice that before it follows a word that it has kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuntimeId(u64);

#[repr(C)]
pub struct Runtime {
    /// The steps left. Whoever takes it below 0 stops with `TestTookTooLong`.
    pub steps: i64,
    pub(crate) status: Status,
    pub(crate) pending_error: Word,
    pub(crate) heap: Heap,
    pub(crate) copied_bytes: u64,
    pub(crate) shapes: Shapes,
    pub(crate) functions: Vec<Option<FunctionName>>,
    pub(crate) literals: Vec<Vec<Word>>,
    pub(crate) observations: [Option<Part>; 2],
    pub(crate) recorder: Option<Box<Recorder>>,
    pub(crate) chooser: Option<Box<dyn Chooser>>,
    pub(crate) exchange: Option<Box<Exchange>>,
    /// The stacks of comparing and hashing, kept to spare an allocation for each use.
    pub(crate) compare_stack: Vec<Frame>,
    pub(crate) hash_stack: Vec<crate::shape::hash::Frame>,
    pub(crate) outside: Outside,
    /// Native code never sees a stop: this takes control back from it.
    pub(crate) on_stop: Option<unsafe fn(*mut Runtime) -> !>,
    id: RuntimeId,
}

impl Runtime {
    pub const STEPS_OFFSET: usize = std::mem::offset_of!(Runtime, steps);
    pub const STATUS_OFFSET: usize = std::mem::offset_of!(Runtime, status);
    pub(crate) const AVAILABLE_OFFSET: usize = std::mem::offset_of!(Runtime, heap) + Heap::AVAILABLE_OFFSET;
    pub(crate) const FREE_CELLS_OFFSET: usize = std::mem::offset_of!(Runtime, heap) + Heap::FREE_CELLS_OFFSET;

    /// A runtime with an unlimited budget. It allocates nothing until it is used.
    pub fn new(host: Box<dyn Host>) -> Runtime {
        static RUNTIMES_MADE: AtomicU64 = AtomicU64::new(0);
        Runtime {
            steps: Budget::UNLIMITED.steps,
            status: Status::Running,
            pending_error: NONE,
            heap: Heap::new(),
            copied_bytes: 0,
            shapes: Shapes::default(),
            functions: Vec::new(),
            literals: Vec::new(),
            observations: [None; 2],
            recorder: None,
            chooser: None,
            exchange: None,
            compare_stack: Vec::new(),
            hash_stack: Vec::new(),
            outside: Outside::new(host),
            on_stop: None,
            id: RuntimeId(RUNTIMES_MADE.fetch_add(1, Relaxed)),
        }
    }

    #[inline]
    pub fn id(&self) -> RuntimeId {
        self.id
    }

    /// A shape, and every shape within it, must be defined before a value of it is compared, hashed or printed.
    ///
    /// # Safety
    /// The shape is laid out as the compiler lays it out, and the id had no other shape before.
    pub unsafe fn define_shape(&mut self, id: ShapeId, shape: Shape) {
        self.shapes.define(id, shape);
    }

    pub fn shape(&self, id: ShapeId) -> Option<&Shape> {
        self.shapes.find(id)
    }

    /// What is left of the budget.
    pub fn budget(&self) -> Budget {
        Budget { steps: self.steps + crate::interrupt::steps_held_back(), bytes: self.heap.budget() }
    }

    pub fn set_budget(&mut self, budget: Budget) {
        self.steps = crate::interrupt::first_slice(budget.steps);
        self.heap.set_budget(budget.bytes);
    }

    /// The size of all live objects but the immortal ones.
    pub fn bytes_in_use(&self) -> usize {
        self.heap.in_use()
    }

    /// The bytes that were copied so far because a value to be changed had another owner.
    pub fn copied_bytes(&self) -> u64 {
        self.copied_bytes
    }

    /// Frees every value but the immortal ones, and makes the status `Running`. Shapes, names and output stay.
    ///
    /// # Safety
    /// No word that was made before is used again, unless it is immortal. Whoever keeps constants abandons them.
    pub unsafe fn reset(&mut self) {
        self.heap.reset();
        self.status = Status::Running;
        self.pending_error = NONE;
        self.observations = [None; 2];
        if let Some(exchange) = &mut self.exchange {
            exchange.forget_values();
        }
    }

    #[inline]
    pub fn status(&self) -> Status {
        self.status
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        matches!(self.status, Status::Running)
    }

    #[cold]
    pub fn stop(&mut self, reason: Stop) -> Failed {
        if !matches!(self.status, Status::Stopped(_)) {
            self.status = Status::Stopped(reason);
        }
        Failed
    }

    /// The last act of a primitive that did not finish. Gives the word that stands for no result.
    #[cold]
    pub(crate) fn give_up(&mut self) -> Word {
        if let (Status::Stopped(_), Some(leave)) = (self.status, self.on_stop) {
            // SAFETY: whoever has set the function is running code, and the frames above that own nothing.
            unsafe { leave(self) }
        }
        NONE
    }

    #[inline]
    pub(crate) fn or_stop<T>(&mut self, result: Result<T, Stop>) -> Outcome<T> {
        result.map_err(|reason| self.stop(reason))
    }

    #[inline]
    pub fn charge(&mut self, steps: usize) -> Outcome<()> {
        let result = spend(&mut self.steps, steps);
        self.or_stop(result)
    }

    #[inline]
    pub(crate) fn charge_elements(&mut self, elements: usize) -> Outcome<()> {
        self.charge(elements / ELEMENTS_PER_STEP)
    }

    #[inline]
    pub(crate) fn charge_characters(&mut self, characters: usize) -> Outcome<()> {
        self.charge(characters / CHARACTERS_PER_STEP)
    }

    /// An empty vector for a primitive's own use, within the budget.
    pub(crate) fn scratch<T>(&mut self, capacity: usize) -> Outcome<Vec<T>> {
        let allowed = self.heap.check(capacity.saturating_mul(size_of::<T>()));
        self.or_stop(allowed)?;
        let mut vector = Vec::new();
        self.or_stop(vector.try_reserve_exact(capacity).map_err(|_| Stop::OutOfMemory))?;
        Ok(vector)
    }

    /// An object whose fields the caller must set.
    #[inline]
    pub(crate) fn allocate_fields(&mut self, header: Header) -> Outcome<Object> {
        let allocated = self.heap.allocate(offset::FIELDS + 8 * header.fields());
        let object = self.or_stop(allocated)?;
        // SAFETY: the memory is fresh, and large enough for the header.
        unsafe { object.at::<Header>(0).write(header) };
        Ok(object)
    }

    /// Takes over the counted words, which come first.
    #[inline]
    pub(crate) fn object_of(&mut self, kind: Kind, fields: &[Word], counted: usize) -> Outcome<Object> {
        let object = self.allocate_fields(Header::new(kind, fields.len(), counted))?;
        for (slot, &field) in fields.iter().enumerate() {
            object.set_field(slot, field);
        }
        Ok(object)
    }

    /// An empty list or text with room for `capacity` elements.
    #[inline(always)]
    pub(crate) fn allocate_sequence(&mut self, kind: Kind, capacity: usize) -> Outcome<Object> {
        let (size, capacity) = self.sequence_room(kind, capacity)?;
        let allocated = self.heap.allocate(size);
        let object = self.or_stop(allocated)?;
        let header = SequenceHeader { header: Header::new(kind, 0, 0), length: 0, capacity };
        // SAFETY: the memory is fresh, and large enough for the header.
        unsafe { object.at::<SequenceHeader>(0).write(header) };
        Ok(object)
    }

    /// The size in bytes for at least `wanted` elements, and how many fit into it.
    #[inline]
    fn sequence_room(&mut self, kind: Kind, wanted: usize) -> Outcome<(usize, u32)> {
        if wanted > LONGEST_SEQUENCE {
            let reason = self.heap.check(wanted).err().unwrap_or(Stop::OutOfMemory);
            return Err(self.stop(reason));
        }
        let size = sequence_size(kind, wanted);
        Ok((size, ((size - offset::ELEMENTS) >> kind.element_bits()) as u32))
    }

    /// Consumes a list or text, and gives an equal one that has one owner and room for `extra` more elements.
    #[inline]
    pub(crate) fn reserve(&mut self, sequence: Object, extra: usize) -> Outcome<Object> {
        if sequence.is_unique() && extra <= sequence.capacity() - sequence.length() {
            return Ok(sequence);
        }
        self.enlarge(sequence, extra)
    }

    #[inline(never)]
    fn enlarge(&mut self, sequence: Object, extra: usize) -> Outcome<Object> {
        match sequence.kind() {
            Kind::AsciiText => self.enlarge_kind(Kind::AsciiText, sequence, extra),
            Kind::WideText => self.enlarge_kind(Kind::WideText, sequence, extra),
            Kind::Utf8Text | Kind::TextPart => {
                self.reserve_text(Text(sequence), Extent::ascii(extra)).map(|text| text.0)
            }
            Kind::PlainList => self.enlarge_kind(Kind::PlainList, sequence, extra),
            Kind::FlatList => self.enlarge_flat(crate::list::List(sequence), extra).map(|list| list.0),
            _ => self.enlarge_kind(Kind::CountedList, sequence, extra),
        }
    }

    #[inline(always)]
    fn enlarge_kind(&mut self, kind: Kind, sequence: Object, extra: usize) -> Outcome<Object> {
        let length = sequence.length();
        let needed = length.saturating_add(extra);
        if sequence.is_unique() {
            return self.grow_sequence(kind, sequence, needed);
        }
        let is_text = matches!(kind, Kind::AsciiText | Kind::WideText);
        self.charge(length / if is_text { CHARACTERS_PER_STEP } else { ELEMENTS_PER_STEP })?;
        // What is appended to once is mostly appended to again.
        let least = match (extra, is_text) {
            (0, _) => 0,
            (_, true) => 16 >> kind.element_bits(),
            (_, false) => 4,
        };
        let copy = self.allocate_sequence(kind, needed.max(least))?;
        if length == 0 {
            self.heap.release(sequence.word());
            return Ok(copy);
        }
        match kind {
            Kind::AsciiText => Text(copy).extend_narrow(Text(sequence), 0..length),
            Kind::WideText => copy.extend::<u32>(sequence.elements()),
            _ => copy.extend::<Word>(sequence.elements()),
        }
        self.finish_copy(sequence, length * kind.element_size());
        Ok(copy)
    }

    /// Moves a list or text that has one owner into at least twice the room.
    #[inline(always)]
    pub(crate) fn grow_sequence(&mut self, kind: Kind, sequence: Object, needed: usize) -> Outcome<Object> {
        let doubled = (sequence.capacity() * 2).clamp(4, LONGEST_SEQUENCE);
        let (size, capacity) = self.sequence_room(kind, needed.max(doubled))?;
        let grown = self.heap.grow(sequence, size);
        let grown = self.or_stop(grown)?;
        // SAFETY: the object has one owner, and now this much room.
        unsafe { *grown.at(offset::CAPACITY) = capacity };
        Ok(grown)
    }

    /// Consumes a record, box or error, and gives an equal one that has one owner.
    #[inline]
    pub(crate) fn unique_fields(&mut self, object: Object) -> Outcome<Object> {
        if object.is_unique() { Ok(object) } else { self.copy_fields(object) }
    }

    #[inline(never)]
    fn copy_fields(&mut self, object: Object) -> Outcome<Object> {
        let header = object.header();
        self.charge_elements(header.fields())?;
        let copy = self.allocate_fields(Header { count: 1, ..header })?;
        for slot in 0..header.fields() {
            copy.set_field(slot, object.field(slot));
        }
        self.finish_copy(object, 8 * header.fields());
        Ok(copy)
    }

    #[inline]
    fn finish_copy(&mut self, original: Object, bytes: usize) {
        for &child in original.children() {
            share(child);
        }
        self.copied_bytes += bytes as u64;
        self.heap.release(original.word());
    }
}

#[inline]
pub(crate) fn spend(steps: &mut i64, amount: usize) -> Result<(), Stop> {
    *steps = steps.saturating_sub_unsigned(amount as u64);
    if *steps < 0 { crate::interrupt::renew_steps(steps) } else { Ok(()) }
}
