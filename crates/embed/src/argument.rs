//! Rust's data as an argument, which goes into Strict's memory without becoming a `Value` first.

use std::collections::{BTreeMap, HashMap};

use crate::{Implementation, Inlet, Record, Value};

/// What [`Instance::call_as`](crate::Instance::call_as) takes. Implement it to pass a type of your own.
pub trait Argument {
    /// Calls the method of the inlet that says what this is. That may be asked several times, for a union or overloads.
    fn pass(&self, inlet: Inlet);

    /// The number that `pass` would give, which makes long lists quick.
    #[doc(hidden)]
    #[inline]
    fn as_number(&self) -> Option<f64> {
        None
    }
}

/// Each entry is `[generics] type, |value, inlet| passing;`.
macro_rules! arguments {
    ($([$($generics:tt)*] $rust:ty, |$value:pat_param, $inlet:ident| $passing:expr;)*) => {$(
        impl<$($generics)*> Argument for $rust {
            #[inline]
            fn pass(&self, $inlet: Inlet) {
                let $value = self;
                $passing
            }
        }
    )*};
}

arguments! {
    [] (), |(), inlet| inlet.none();
    [] bool, |truth, inlet| inlet.boolean(*truth);
    [] char, |character, inlet| inlet.text(character.encode_utf8(&mut [0; 4]));
    [] str, |text, inlet| inlet.text(text);
    [] String, |text, inlet| inlet.text(text);
    [] Implementation, |methods, inlet| inlet.implementation(methods);
    [] Record, |record, inlet| inlet.record_of(&record.type_name, &record.members);
    [T: Argument] [T], |elements, inlet| inlet.list(elements);
    [T: Argument] Vec<T>, |elements, inlet| inlet.list(elements);
    [T: Argument, const N: usize] [T; N], |elements, inlet| inlet.list(elements);
    [A: Argument, B: Argument] (A, B), |(first, second), inlet| inlet.list(&[first as &dyn Argument, second]);
    [K: Argument, V: Argument] BTreeMap<K, V>, |map, inlet| inlet.dictionary(map.iter());
    [K: Argument, V: Argument, S] HashMap<K, V, S>, |map, inlet| inlet.dictionary(map.iter());
    [T: Argument] Option<T>, |optional, inlet| match optional {
        Some(value) => value.pass(inlet),
        None => inlet.none(),
    };
}

macro_rules! numbers {
    ($($rust:ty),*) => {$(
        impl Argument for $rust {
            #[inline]
            fn pass(&self, inlet: Inlet) {
                inlet.number((*self).into());
            }

            #[inline]
            fn as_number(&self) -> Option<f64> {
                Some((*self).into())
            }
        }
    )*};
}

numbers!(f64, f32, i32, u32, i16, u16, i8, u8);

macro_rules! wide_numbers {
    ($($rust:ty),*) => {$(
        /// Does not fit beyond 2^53, where a Number would round it.
        impl Argument for $rust {
            fn pass(&self, inlet: Inlet) {
                match Value::try_from(*self) {
                    Ok(number) => number.pass(inlet),
                    Err(error) => inlet.refuse(error),
                }
            }

            #[inline]
            fn as_number(&self) -> Option<f64> {
                Value::try_from(*self).ok()?.as_number()
            }
        }
    )*};
}

wide_numbers!(i64, u64, isize, usize);

impl<T: Argument + ?Sized> Argument for &T {
    #[inline]
    fn pass(&self, inlet: Inlet) {
        (**self).pass(inlet);
    }

    #[inline]
    fn as_number(&self) -> Option<f64> {
        (**self).as_number()
    }
}

impl Argument for Value {
    #[inline]
    fn pass(&self, inlet: Inlet) {
        match self {
            Value::None => inlet.none(),
            Value::Number(number) => inlet.number(*number),
            Value::Boolean(truth) => inlet.boolean(*truth),
            Value::Text(text) => inlet.text(text),
            Value::List(elements) => inlet.list(elements),
            Value::Dictionary(entries) => inlet.dictionary(entries.iter().map(|(key, mapped)| (key, mapped))),
            Value::Record(record) => record.pass(inlet),
            Value::Implementation(methods) => inlet.implementation(methods),
        }
    }

    #[inline]
    fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = self { Some(*number) } else { None }
    }
}
