//! Between `Value` and Rust's own types. No conversion rounds or wraps a whole number.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use strict_runtime::{Content, Entries};

use crate::{Borrowed, Error, Implementation, Record, Value};

/// Up to this size, every whole number is a Number.
const LARGEST_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// The types that [`Value::to`] and [`Instance::call_as`](crate::Instance::call_as) give.
/// Implement it to read records into a type of your own.
pub trait FromValue: Sized {
    /// Fails with [`Error::WrongValue`].
    fn from_value(value: &Value) -> Result<Self, Error>;

    /// The same for a result of [`Instance::call_as`](crate::Instance::call_as). Implement it too to spare the `Value`.
    #[inline]
    fn from_borrowed(value: Borrowed) -> Result<Self, Error> {
        Self::from_value(&value.copy())
    }
}

/// For a value that is not what is wanted, unless it is a record around one.
fn unwrapped<T: FromValue>(value: &Value, wanted: &str) -> Result<T, Error> {
    match value {
        Value::Record(record) if let [(_, only)] = &record.members[..] => only.to(),
        _ => Err(Error::WrongValue(format!("{wanted} is needed, but this is {}", value.outside()))),
    }
}

macro_rules! into_value {
    ($($rust:ty => $variant:ident),*) => {$(
        impl From<$rust> for Value {
            fn from(value: $rust) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}

into_value!(f64 => Number, f32 => Number, i32 => Number, u32 => Number, i16 => Number, u16 => Number);
into_value!(i8 => Number, u8 => Number, bool => Boolean, char => Text, &str => Text, String => Text);
into_value!(Record => Record, Implementation => Implementation);

macro_rules! try_into_value {
    ($($rust:ty),*) => {$(
        /// Fails beyond 2^53, where a Number would round it.
        impl TryFrom<$rust> for Value {
            type Error = Error;

            fn try_from(whole: $rust) -> Result<Value, Error> {
                let exact = (whole.abs_diff(0) as u64 <= LARGEST_EXACT).then_some(Value::Number(whole as f64));
                exact.ok_or_else(|| Error::WrongValue(format!("{whole} is too large for a Number to hold exactly")))
            }
        }
    )*};
}

try_into_value!(i64, u64, isize, usize);

impl From<()> for Value {
    fn from((): ()) -> Value {
        Value::None
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(optional: Option<T>) -> Value {
        optional.map_or(Value::None, T::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Value {
        Value::List(elements.into_iter().map(T::into).collect())
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(elements: Vec<T>) -> Value {
        elements.into_iter().collect()
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(elements: [T; N]) -> Value {
        elements.into_iter().collect()
    }
}

impl<T: Into<Value> + Clone> From<&[T]> for Value {
    fn from(elements: &[T]) -> Value {
        elements.iter().cloned().collect()
    }
}

impl<A: Into<Value>, B: Into<Value>> From<(A, B)> for Value {
    fn from((first, second): (A, B)) -> Value {
        Value::List(vec![first.into(), second.into()])
    }
}

fn dictionary(entries: impl IntoIterator<Item = (impl Into<Value>, impl Into<Value>)>) -> Value {
    Value::Dictionary(entries.into_iter().map(|(key, mapped)| (key.into(), mapped.into())).collect())
}

impl<K: Into<Value>, V: Into<Value>> From<BTreeMap<K, V>> for Value {
    fn from(map: BTreeMap<K, V>) -> Value {
        dictionary(map)
    }
}

impl<K: Into<Value>, V: Into<Value>, S> From<HashMap<K, V, S>> for Value {
    fn from(map: HashMap<K, V, S>) -> Value {
        dictionary(map)
    }
}

/// Each entry is `[generics] type, what is wanted, pattern => result`. A shorter way from Strict's memory may follow.
macro_rules! from_value {
    ($(
        [$($generics:tt)*] $rust:ty, $wanted:expr, $pattern:pat $(if $guard:expr)? => $result:expr
        $(, |$borrowed:ident| $content:pat => $read:expr)?;
    )*) => {$(
        impl<$($generics)*> FromValue for $rust {
            #[inline]
            fn from_value(value: &Value) -> Result<Self, Error> {
                match value {
                    $pattern $(if $guard)? => $result,
                    _ => unwrapped(value, $wanted),
                }
            }

            $(fn from_borrowed($borrowed: Borrowed) -> Result<Self, Error> {
                match $borrowed.given.content() {
                    $content => $read,
                    _ => Self::from_value(&$borrowed.copy()),
                }
            })?
        }
    )*};
}

from_value! {
    [] f64, "a Number", Value::Number(number) => Ok(*number);
    [] bool, "a Boolean", Value::Boolean(truth) => Ok(*truth);
    [] String, "a Text", Value::Text(text) => Ok(text.clone()),
        |whole| Content::Text(text) => Ok(text.into_owned());
    [] char, "one character", Value::Text(text) if text.parse::<char>().is_ok() => Ok(text.parse().unwrap_or_default());
    [] (), "None", Value::None => Ok(());
    [T: FromValue] Vec<T>, "a list", Value::List(elements) => list(elements.iter().map(Value::to)),
        |whole| Content::List(elements) => match elements.numbers() {
            Some(numbers) => list(numbers.map(|number| Value::Number(number).to())),
            None => list(elements.iter().map(|element| whole.part(element).to())),
        };
    [A: FromValue, B: FromValue] (A, B), "a pair", Value::List(pair) if pair.len() == 2 => Ok((pair[0].to()?, pair[1].to()?));
    [K: FromValue + Ord, V: FromValue] BTreeMap<K, V>, "a dictionary", Value::Dictionary(entries) => map(entries),
        |whole| Content::Dictionary(entries) => borrowed_map(whole, &entries);
    [K: FromValue + Hash + Eq, V: FromValue, S: BuildHasher + Default] HashMap<K, V, S>, "a dictionary",
        Value::Dictionary(entries) => map(entries),
        |whole| Content::Dictionary(entries) => borrowed_map(whole, &entries);
}

macro_rules! whole_from_value {
    ($($rust:ty),*) => {from_value! {$(
        [] $rust, concat!("a whole number that fits `", stringify!($rust), "`"),
            Value::Number(number) if number.fract() == 0.0 && <$rust>::try_from(*number as i128).is_ok()
            => Ok(*number as $rust);
    )*}};
}

whole_from_value!(i8, u8, i16, u16, i32, u32, i64, u64, isize, usize);

#[inline]
fn list<T>(elements: impl ExactSizeIterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let mut list = Vec::with_capacity(elements.len());
    for element in elements {
        list.push(element?);
    }
    Ok(list)
}

fn map<K: FromValue, V: FromValue, Map: FromIterator<(K, V)>>(entries: &[(Value, Value)]) -> Result<Map, Error> {
    entries.iter().map(|(key, mapped)| Ok((key.to()?, mapped.to()?))).collect()
}

fn borrowed_map<'b, K: FromValue, V: FromValue, Map: FromIterator<(K, V)>>(
    whole: Borrowed<'b>,
    entries: &Entries<'b>,
) -> Result<Map, Error> {
    entries.iter().map(|(key, mapped)| Ok((whole.part(key).to()?, whole.part(mapped).to()?))).collect()
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: &Value) -> Result<Self, Error> {
        if *value == Value::None { Ok(None) } else { value.to().map(Some) }
    }

    fn from_borrowed(value: Borrowed) -> Result<Self, Error> {
        if value.given.is_none() { Ok(None) } else { value.to().map(Some) }
    }
}

impl FromValue for Value {
    fn from_value(value: &Value) -> Result<Value, Error> {
        Ok(value.clone())
    }

    #[inline]
    fn from_borrowed(value: Borrowed) -> Result<Value, Error> {
        Ok(value.copy())
    }
}
