//! Compiles the expressions of `strict_abi`'s table into one function for each primitive.
//!
//! Most imports here are for those expressions.

use std::cmp::Ordering;

use strict_abi::{NumberText, Primitive, Relation, SeriesId, ShapeId, Word};
use unicode_width::UnicodeWidthStr;

use crate::json::is_long_numeral;
use crate::list::{self, amount, found, start_at};
use crate::memory::object::share;
use crate::number::{self, Rounding};
use crate::outside::host::{Change, EntryKind, Input};
use crate::outside::world::{duration, operating_system, process_id};
use crate::runtime::{Outcome, Runtime};
use crate::shape::compare::Equality;
use crate::shape::hash::key_bits;
use crate::shape::observe::Side;
use crate::shape::print::Form;
use crate::text::forms::{Case, Ends, character_in_case};
use crate::text::{self, character_of, code_of};
use crate::{decimal, dictionary, error};

/// Takes the arguments, then the shape if one is asked for, and ignores the remaining words. The result is owned, and
/// means nothing unless the status is still `Running`, which the caller checks after every call.
///
/// # Safety
/// Each argument is a live value of its pattern, and owned if the signature says that it is consumed.
pub type PrimitiveFunction = unsafe extern "C" fn(&mut Runtime, Word, Word, Word, Word) -> Word;

#[inline]
pub fn implementation(primitive: Primitive) -> PrimitiveFunction {
    FUNCTIONS[primitive as usize]
}

/// How a value of a type that the table names crosses between a word and Rust.
trait Crossing {
    type Rust;
    /// # Safety
    /// The word is a live value of the type.
    unsafe fn read(word: Word) -> Self::Rust;
    fn write(value: Self::Rust) -> Word;
}

/// Only the caller cares who owns a value.
type Consumed<T> = T;

macro_rules! crossings {
    ($($name:ident: $rust:ty, $read:expr, $write:expr;)*) => {$(
        enum $name {}

        impl Crossing for $name {
            type Rust = $rust;
            #[inline]
            #[allow(unused_unsafe)]
            unsafe fn read(word: Word) -> $rust {
                // SAFETY: the caller's promise is passed on.
                unsafe { $read(word) }
            }
            #[inline]
            fn write(value: $rust) -> Word {
                $write(value)
            }
        }
    )*};
}

crossings! {
    Nothing: (), |_| (), |()| 0;
    Number: f64, f64::from_bits, f64::to_bits;
    Boolean: bool, |word| word != 0, Word::from;
    Text: text::Text, text::Text::from_word, text::Text::word;
    Decimal: decimal::Decimal, decimal::Decimal::from_word, decimal::Decimal::word;
    Error: error::Error, error::Error::from_word, error::Error::word;
    List: list::List, list::List::from_word, list::List::word;
    Dictionary: dictionary::Dictionary, dictionary::Dictionary::from_word, dictionary::Dictionary::word;
    Any: Word, Word::from, Word::from;
}

type Character = Number;
type Numbers = List;
type Texts = List;
type Keys = List;
type Elements = List;
type Key = Any;
type Element = Any;

macro_rules! implement {
    ($runtime:ident; $(
        $(#[$documentation:meta])*
        $name:ident($($parameter:ident: $type:ty),* $(; $shape:ident: $of:ident)?)
            -> $result:ident $($conduct:ident)? = $body:expr;
    )*) => {
        static FUNCTIONS: [PrimitiveFunction; Primitive::ALL.len()] = [
            $({
                #[inline(always)]
                #[allow(unused_variables, clippy::needless_question_mark, clippy::unit_arg)]
                unsafe fn run($runtime: &mut Runtime, words: [Word; 4]) -> Outcome<<$result as Crossing>::Rust> {
                    let [$($parameter,)* $($shape,)? ..] = words;
                    // SAFETY: as `PrimitiveFunction` demands of its callers.
                    $(let $parameter = unsafe { <$type>::read($parameter) };)*
                    $(let $shape = ShapeId($shape as u32);)?
                    Ok($body)
                }
                #[allow(non_snake_case)]
                unsafe extern "C" fn $name(runtime: &mut Runtime, a: Word, b: Word, c: Word, d: Word) -> Word {
                    // SAFETY: the caller's promise is passed on.
                    let outcome = unsafe { run(runtime, [a, b, c, d]) };
                    outcome.map_or_else(|_| runtime.give_up(), $result::write)
                }
                $name
            },)*
        ];
    };
}

strict_abi::primitive_table!(implement);

/// The result of an arithmetic primitive, unless it fails. The optimiser folds constants with it.
#[cfg(not(target_family = "wasm"))]
pub fn compute(primitive: Primitive, arguments: &[Word]) -> Option<Word> {
    assert!(primitive.is_arithmetic(), "{} is not arithmetic", primitive.name());
    let [a, b, c, d] = std::array::from_fn(|position| arguments.get(position).copied().unwrap_or_default());
    let mut runtime = Runtime::new(Box::new(crate::SystemHost::new()));
    // SAFETY: any word is a Number, and a Boolean is read by comparing it with 0.
    let result = unsafe { implementation(primitive)(&mut runtime, a, b, c, d) };
    runtime.is_running().then_some(crate::memory::statics::portable(result))
}
