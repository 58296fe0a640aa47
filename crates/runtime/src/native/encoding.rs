//! An image as bytes, which are the same for the same image on every computer.

use super::image::{Entry, Image, Isolation};
use crate::ResultKind;
use crate::error::FunctionName;
use crate::memory::statics::Statics;
use crate::shape::{Field, RecordShape, Representation, Shape, ShapeId};

impl Image {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    /// Gives nothing for bytes that are cut short or have more behind them. Other damage may go unnoticed.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Image> {
        Image::read(&mut bytes).filter(|_| bytes.is_empty())
    }
}

trait Encoded: Sized {
    fn write(&self, bytes: &mut Vec<u8>);
    fn read(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Encoded for $type {
            fn write(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                let (first, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(<$type>::from_le_bytes(*first))
            }
        }
    )*};
}

macro_rules! structures {
    ($($type:ident { $($field:tt),* })*) => {$(
        impl Encoded for $type {
            fn write(&self, bytes: &mut Vec<u8>) {
                $(self.$field.write(bytes);)*
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                Some($type { $($field: Encoded::read(bytes)?),* })
            }
        }
    )*};
}

macro_rules! choices {
    ($($type:ident { $($tag:literal $variant:ident $({ $($field:tt: $name:ident),* })?),* })*) => {$(
        impl Encoded for $type {
            fn write(&self, bytes: &mut Vec<u8>) {
                match self {
                    $($type::$variant { $($($field: $name),*)? } => {
                        bytes.push($tag);
                        $($($name.write(bytes);)*)?
                    })*
                }
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                match u8::read(bytes)? {
                    $($tag => Some($type::$variant { $($($field: Encoded::read(bytes)?),*)? }),)*
                    _ => None,
                }
            }
        }
    )*};
}

integers!(u8, u32, u64);

structures! {
    Image { code, entries, statics, shapes, trace_names, constants, isolation, largest_checked_frame, has_lasting_effects }
    Entry { start, result }
    Statics { words, pointers }
    FunctionName { type_name, method, path }
    ShapeId { 0 }
    RecordShape { name, fields, transparent, own_text, shows_field_alone, names_fields }
    Field { name, shape, representation, slot, exact }
}

choices! {
    Isolation { 0 None, 1 EachRun }
    Representation { 0 Number, 1 Plain, 2 Counted }
    ResultKind { 0 Number, 1 Boolean, 2 Text, 3 OtherPlain, 4 OtherCounted }
    Shape {
        0 Nothing, 1 Number, 2 Boolean, 3 Character, 4 Text, 5 Error, 6 List { name: text, element: inner },
        7 Dictionary { name: text, key: first, mapped: second }, 8 Record { 0: record }, 9 Optional { 0: inner },
        10 Boxed
    }
}

impl Encoded for bool {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(u8::from(*self));
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some(u8::read(bytes)? != 0)
    }
}

fn write_all<T: Encoded>(items: &[T], bytes: &mut Vec<u8>) {
    (items.len() as u64).write(bytes);
    items.iter().for_each(|item| item.write(bytes));
}

impl<T: Encoded> Encoded for Vec<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        write_all(self, bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        (0..u64::read(bytes)?).map(|_| T::read(bytes)).collect()
    }
}

impl Encoded for String {
    fn write(&self, bytes: &mut Vec<u8>) {
        write_all(self.as_bytes(), bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        String::from_utf8(Vec::read(bytes)?).ok()
    }
}

impl<A: Encoded, B: Encoded> Encoded for (A, B) {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.0.write(bytes);
        self.1.write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some((A::read(bytes)?, B::read(bytes)?))
    }
}
