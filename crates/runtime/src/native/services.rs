//! What native code calls besides primitives: the same work that the VM asks of the runtime directly.

use super::image::ConstantSlot;
use super::machine::{LineEvent, Machine};
use crate::constants::Wanted;
use crate::dictionary::Dictionary;
use crate::error::Site;
use crate::memory::object::{NONE, Object, UNSET_OBJECT, Word};
use crate::memory::words::read_text;
use crate::number;
use crate::runtime::{Failed, Outcome, Stop};
use crate::shape::{Representation, ShapeId};
use crate::text::Text;
use crate::{Primitive, ShapeArgument};

/// In place of a function, this has `Trace` give back any word as it is.
pub const NO_FUNCTION: Word = Word::MAX;

/// An entry of the machine's table. Each takes the machine and up to four words, and gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Primitive(Primitive),
    Service(Service),
}

impl Routine {
    pub(super) const COUNT: usize = Service::ALL.len() + Primitive::ALL.len();

    pub fn position(self) -> usize {
        match self {
            Routine::Service(service) => service as usize,
            Routine::Primitive(primitive) => Service::ALL.len() + primitive as usize,
        }
    }

    /// How many words it takes, a shape included.
    pub fn parameters(self) -> usize {
        match self {
            Routine::Service(service) => service.parameters(),
            Routine::Primitive(primitive) => {
                primitive.signature().parameters.len() + usize::from(primitive.signature().shape != ShapeArgument::None)
            }
        }
    }

    pub(super) fn all() -> impl Iterator<Item = Routine> {
        Service::ALL.iter().copied().map(Routine::from).chain(Primitive::ALL.iter().copied().map(Routine::from))
    }

    pub(super) fn addresses() -> [usize; Routine::COUNT] {
        std::array::from_fn(|position| match position.checked_sub(Service::ALL.len()) {
            None => Service::ALL[position].address(),
            Some(primitive) => crate::implementation(Primitive::ALL[primitive]) as usize,
        })
    }
}

impl From<Primitive> for Routine {
    fn from(primitive: Primitive) -> Routine {
        Routine::Primitive(primitive)
    }
}

impl From<Service> for Routine {
    fn from(service: Service) -> Routine {
        Routine::Service(service)
    }
}

macro_rules! services {
    ($machine:ident; $($(#[$documentation:meta])* $name:ident($($parameter:ident),*) = $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Service {
            $($(#[$documentation])* $name,)*
        }

        impl Service {
            const ALL: &[Service] = &[$(Service::$name,)*];

            fn parameters(self) -> usize {
                match self {
                    $(Service::$name => <[&str]>::len(&[$(stringify!($parameter)),*]),)*
                }
            }

            fn address(self) -> usize {
                match self {
                    $(Service::$name => {
                        #[inline(always)]
                        #[allow(unused_unsafe, unused_variables, clippy::needless_question_mark)]
                        unsafe fn run($machine: &mut Machine $(, $parameter: Word)*) -> Outcome<Word> {
                            // SAFETY: the code passes what the service's documentation names.
                            Ok(unsafe { $body })
                        }
                        #[allow(non_snake_case)]
                        unsafe extern "C" fn $name($machine: &mut Machine $(, $parameter: Word)*) -> Word {
                            // SAFETY: the caller's promise is passed on.
                            let outcome = unsafe { run($machine $(, $parameter)*) };
                            outcome.unwrap_or_else(|Failed| $machine.runtime.give_up())
                        }
                        $name as *const () as usize
                    })*
                }
            }
        }
    };
}

services! {
    machine;

    Release(word) = { machine.runtime.release(word); NONE };
    /// Frees an object that has lost its last owner.
    Destroy(object) = { machine.runtime.heap.destroy(Object::from_word(object)); NONE };
    /// The same without releasing what it owns, for a heap that has no free lists.
    Free(object) = { machine.runtime.heap.free(Object::from_word(object)); NONE };
    /// Memory for an object of so many bytes, when its free list is empty.
    Allocate(size) = {
        let allocated = machine.runtime.heap.allocate_and_stock(size as usize);
        machine.runtime.or_stop(allocated)?.word()
    };
    /// Consumes an object, and gives an equal one with one owner.
    MakeUnique(object) = machine.runtime.make_unique(object)?;
    NewList(is_counted, capacity) = {
        let elements = if is_counted != 0 { Representation::Counted } else { Representation::Plain };
        machine.runtime.new_list(elements, capacity as usize)?
    };
    /// Consumes a list, and gives an equal one with one owner and room for so many more elements, unless that is 0.
    Reserve(list, extra) = if extra == 0 { list } else { machine.runtime.reserve(Object::from_word(list), extra as usize)?.word() };
    /// The code at a position that exists, as an integer.
    Character(text, position) = Word::from(Text::from_word(text).at(position as usize));
    NewDictionary() = machine.runtime.new_dictionary()?;
    /// The position of a key's value in the dictionary's list of them, or -1.
    FindEntry(table, key, shape) = {
        let entry = machine.runtime.find_entry(Dictionary::from_word(table), key, ShapeId(shape as u32))?;
        entry.map_or(Word::MAX, |entry| entry as Word)
    };
    /// `%` of two Numbers, of which the right one is not 0.
    Modulo(left, right) = number::modulo(f64::from_bits(left), f64::from_bits(right)).to_bits();
    /// A Number of at most 2^51 rounded to a step of 1. The mode is that of `NumberRoundToStep`, as an integer.
    Round(number, mode) = {
        let rounding = number::Rounding::from_mode(mode as f64);
        number::round_to_step(f64::from_bits(number), 1.0, rounding).unwrap_or_default().to_bits()
    };
    /// `and`, `or` or `xor` of two Numbers as an integer, or `INEXACT_BITS`. The operator is a `Primitive`.
    CombineBits(left, right, operator) = {
        let operator = Primitive::ALL[operator as usize];
        let result = number::combine_bits(operator, f64::from_bits(left), f64::from_bits(right));
        result.unwrap_or(number::INEXACT_BITS) as Word
    };

    /// Gives a new error, as do the next six.
    IndexOutOfRange(index, length) = {
        machine.runtime.raise_index_out_of_range(f64::from_bits(index), length as usize);
        machine.caught()?
    };
    KeyNotFound(key, shape) = {
        machine.runtime.raise_about_key("KeyNotFound", key, ShapeId(shape as u32));
        machine.caught()?
    };
    MemberNotSet(name) = { machine.runtime.raise_member_not_set(&read_text(name)); machine.caught()? };
    WrongType(found, expected) = {
        let found = machine.runtime.boxed_type_name(if found > UNSET_OBJECT { found } else { NONE });
        machine.runtime.raise_wrong_type(&machine.runtime.type_name(ShapeId(expected as u32)), &found);
        machine.caught()?
    };
    ModuloByZero() = { machine.runtime.raise_modulo_by_zero(); machine.caught()? };
    InexactBits(left, right, operator) = {
        let operator = Primitive::ALL[operator as usize];
        machine.runtime.raise_inexact_bits(operator, f64::from_bits(left), f64::from_bits(right));
        machine.caught()?
    };
    StackOverflow() = { machine.runtime.raise_stack_overflow(); machine.caught()? };
    /// The error that a primitive or service has just raised.
    TakeError() = machine.runtime.take_error();
    /// Consumes an error, and gives it with one more line in its trace.
    Trace(error, function, line) = {
        if function == NO_FUNCTION {
            return Ok(error);
        }
        machine.runtime.raise(error);
        machine.runtime.add_trace(Site { function: function as u32, line: line as u32 });
        machine.caught()?
    };
    /// Also for a worker that is told to stop.
    OutOfSteps() = Err(machine.runtime.stop(Stop::TestTookTooLong))?;

    /// Whether the constant must now be computed, and then kept or given up. This may raise an error.
    WantConstant(slot, stack_pointer) = {
        // Each constant may nest its calls anew, so only the stack itself limits a chain of them.
        if (stack_pointer as usize) < machine.stack_limit {
            return Err(machine.runtime.raise_stack_overflow());
        }
        Word::from(machine.constants.want(slot as u32, &mut machine.runtime)? == Wanted::ToBeComputed)
    };
    /// Consumes the value.
    KeepConstant(value, slot) = {
        let representation = machine.image.constants[slot as usize];
        let is_from_outside = machine.constants.keep(value, representation, &mut machine.runtime);
        machine.publish(ConstantSlot(slot as u32), value, is_from_outside);
        NONE
    };
    GiveUpConstant() = { machine.constants.give_up(&mut machine.runtime); NONE };

    /// Takes three Numbers: where the loop is, where it is a round later, and what it stays below.
    IsWorthSharing(site, position, next, limit) = {
        Word::from(machine.is_worth_sharing(site as usize, [position, next, limit].map(f64::from_bits)))
    };
    /// Follows `IsWorthSharing`. Consumes the state of the loop, and gives a later one or the same.
    ShareRounds(state, captured, site, constants) = machine.share_rounds(state, captured, site as usize, constants)?;
    /// Gives the place of the next note.
    MakeRoomForNotes(stream) = {
        let place = machine.sharing.notes[stream as usize].make_room();
        machine.runtime.or_stop(place)? as Word
    };

    /// Tells the line hook of a `LineEvent`, which is given by its position.
    Line(event, function, line) = {
        let event = [LineEvent::Enter, LineEvent::Reach, LineEvent::Leave][event as usize];
        machine.line_hook.iter_mut().for_each(|hook| hook(event, function as u32, line as u32));
        NONE
    };
}

impl Machine<'_> {
    /// The error that was just raised, unless there was no memory for it.
    fn caught(&mut self) -> Outcome<Word> {
        Some(self.runtime.take_error()).filter(|&error| error != NONE).ok_or(Failed)
    }
}
