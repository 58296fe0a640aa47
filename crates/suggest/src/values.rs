//! The values that candidates compute, each as one word, so that comparing and hashing results is cheap.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use strict_analysis::types::TypeId;
use strict_runtime::{Datum, number};

/// A Number's bits, a Boolean as 0 or 1, or the position of any other value in `Values`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Cell(pub u64);

impl Cell {
    /// In place of a result that was an error, or too large or slow to matter.
    pub const FAILED: Cell = Cell(u64::MAX);
    pub const TRUE: Cell = Cell(1);

    pub fn of(number: f64) -> Cell {
        if number.is_finite() { Cell((number + 0.0).to_bits()) } else { Cell::FAILED }
    }

    pub fn number(self) -> f64 {
        f64::from_bits(self.0)
    }
}

#[derive(Default)]
pub(crate) struct Values {
    data: Vec<Datum>,
    /// By hash alone: a collision costs a candidate, and cannot pass the check as real source.
    positions: FxHashMap<u64, u64>,
}

impl Values {
    pub fn cell(&mut self, datum: Datum, ty: TypeId) -> Cell {
        match (&datum, ty) {
            (&Datum::Number(number), TypeId::NUMBER) => return Cell::of(number),
            (&Datum::Boolean(truth), TypeId::BOOLEAN) => return Cell(truth.into()),
            _ => {}
        }
        let mut hasher = FxHasher::default();
        hash(&datum, &mut hasher);
        Cell(*self.positions.entry(hasher.finish()).or_insert_with(|| {
            self.data.push(datum);
            self.data.len() as u64 - 1
        }))
    }

    pub fn datum(&self, cell: Cell, ty: TypeId) -> std::borrow::Cow<'_, Datum> {
        match ty {
            TypeId::NUMBER => std::borrow::Cow::Owned(Datum::Number(cell.number())),
            TypeId::BOOLEAN => std::borrow::Cow::Owned(Datum::Boolean(cell == Cell::TRUE)),
            _ => std::borrow::Cow::Borrowed(&self.data[cell.0 as usize]),
        }
    }

    /// Whether a test line would take the two for the same.
    pub fn matches(&self, got: Cell, expected: Cell, ty: TypeId) -> bool {
        match ty {
            _ if got == expected => true,
            _ if got == Cell::FAILED => false,
            TypeId::NUMBER => number::matches(got.number(), expected.number()),
            TypeId::BOOLEAN | TypeId::TEXT => false,
            _ => is_near(&self.data[got.0 as usize], &self.data[expected.0 as usize]),
        }
    }
}

fn is_near(got: &Datum, expected: &Datum) -> bool {
    match (got, expected) {
        (&Datum::Number(got), &Datum::Number(expected)) => number::matches(got, expected),
        (Datum::List(got), Datum::List(expected)) | (Datum::Record(got), Datum::Record(expected)) => {
            got.len() == expected.len() && got.iter().zip(expected).all(|(got, expected)| is_near(got, expected))
        }
        _ => got == expected,
    }
}

fn hash(datum: &Datum, hasher: &mut FxHasher) {
    std::mem::discriminant(datum).hash(hasher);
    match datum {
        Datum::None | Datum::Unset => {}
        Datum::Number(number) => hasher.write_u64(spread(number.to_bits())),
        Datum::Boolean(truth) => truth.hash(hasher),
        Datum::Decimal(digits) => digits.hash(hasher),
        Datum::Character(character) => character.hash(hasher),
        Datum::Text(text) => text.hash(hasher),
        Datum::List(parts) | Datum::Record(parts) => {
            parts.len().hash(hasher);
            parts.iter().for_each(|part| hash(part, hasher));
        }
        Datum::Dictionary(entries) => {
            entries.iter().flat_map(|(key, mapped)| [key, mapped]).for_each(|part| hash(part, hasher))
        }
        Datum::Boxed(shape, inner) => {
            shape.hash(hasher);
            hash(inner, hasher);
        }
    }
}

/// Small whole numbers differ only in their top bits, which multiplying hashes lose.
pub(crate) fn spread(word: u64) -> u64 {
    word ^ (word >> 44) ^ (word >> 22)
}
