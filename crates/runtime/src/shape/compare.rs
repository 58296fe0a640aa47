//! One walk over two values, which finds where they differ: for `is`, test lines, keys and sorting.

use std::cmp::Ordering;

use strict_abi::Storage;

use crate::dictionary::Dictionary;
use crate::list::List;
use crate::memory::object::Word;
use crate::number;
use crate::runtime::{Outcome, Runtime, Stop};
use crate::shape::view::{Leaf, Meter, Part, Shapes, View};
use crate::shape::{Shape, ShapeId};

/// When two Numbers count as the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Equality {
    /// As `is` in code.
    Exact,
    /// As `is` on a test line.
    Tolerant,
    /// As `Exact`, but NaN equals itself, so that a key can always be found again.
    Key,
}

impl Equality {
    #[inline]
    fn holds(self, left: f64, right: f64) -> bool {
        left == right
            || match self {
                Equality::Exact => false,
                Equality::Tolerant => number::matches(left, right),
                Equality::Key => left.is_nan() && right.is_nan(),
            }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    AnyDifference,
    /// Lists of unequal length are still compared element by element.
    FirstDifference,
}

#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub left: Part,
    pub right: Part,
    pub equality: Equality,
}

/// Two lists, dictionaries or records whose parts are being compared.
pub(crate) struct Frame {
    pub pair: Pair,
    /// One past the part that is being compared. A dictionary's parts are its keys and values in turn.
    pub next: usize,
    /// The position in the right dictionary of the left one's current key.
    partner: usize,
}

enum Next {
    Parts(Pair),
    Same,
    Different,
}

pub(crate) struct Comparison<'a> {
    pub shapes: &'a Shapes,
    pub meter: Meter<'a>,
    /// After a difference is found, the way to it.
    pub stack: &'a mut Vec<Frame>,
    /// What a tolerant comparison allows for the numbers that its test writes: sizes, ascending, with their gaps.
    pub decimals: &'a [[Word; 2]],
}

/// Whole blocks go first, since the processor compares a block in few instructions.
fn equal_numbers_in_front(left: &[Word], right: &[Word]) -> usize {
    const BLOCK: usize = 8;
    let is_equal = |(&left, &right): (&Word, &Word)| f64::from_bits(left) == f64::from_bits(right);
    let blocks = left.as_chunks::<BLOCK>().0.iter().zip(right.as_chunks::<BLOCK>().0);
    let same = blocks.take_while(|(left, right)| left.iter().zip(*right).fold(true, |all, pair| all & is_equal(pair)));
    let start = same.count() * BLOCK;
    start + left[start..].iter().zip(&right[start..]).take_while(|&pair| is_equal(pair)).count()
}

impl Comparison<'_> {
    #[inline]
    pub fn equal(&mut self, left: Word, right: Word, shape: ShapeId, equality: Equality) -> Result<bool, Stop> {
        if let (Some(lefts), Some(rights)) = (self.shapes.flat(left, shape), self.shapes.flat(right, shape))
            && equality != Equality::Tolerant
        {
            self.meter.parts(1)?;
            for pair in lefts.zip(rights) {
                self.meter.parts(1)?;
                let is_equal = match pair {
                    (Leaf::Number(left), Leaf::Number(right)) => equality.holds(left, right),
                    (Leaf::Text(left), Leaf::Text(right)) => {
                        self.meter.characters(left.length().min(right.length()))?;
                        left.equals(right)
                    }
                    _ => unreachable!("both records have one shape"),
                };
                if !is_equal {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        Ok(self.difference(Pair::of(left, right, shape, equality), Wanted::AnyDifference)?.is_none())
    }

    /// The order of naturally ordered values: from the left, a prefix first, NaN last.
    pub fn order(&mut self, left: Word, right: Word, shape: ShapeId) -> Result<Ordering, Stop> {
        let pair = Pair::of(left, right, shape, Equality::Key);
        let Some(mut found) = self.difference(pair, Wanted::FirstDifference)? else { return Ok(Ordering::Equal) };
        Ok(match (self.shapes.view(&mut found.left), self.shapes.view(&mut found.right)) {
            (View::Number(left), View::Number(right)) | (View::Character(left), View::Character(right)) => {
                number::sort_key(left).cmp(&number::sort_key(right))
            }
            (View::Text(left), View::Text(right)) => left.order(right),
            (View::Decimal(left), View::Decimal(right)) => left.order(right, &mut self.meter)?,
            (View::List { list: left, .. }, View::List { list: right, .. }) => left.length().cmp(&right.length()),
            (View::Unset, _) => Ordering::Less,
            _ => Ordering::Greater,
        })
    }

    /// The innermost parts that differ.
    pub fn difference(&mut self, mut pair: Pair, wanted: Wanted) -> Result<Option<Pair>, Stop> {
        self.stack.clear();
        loop {
            if !self.enter(&mut pair, wanted)? {
                return Ok(Some(pair));
            }
            pair = loop {
                let Some(mut frame) = self.stack.pop() else { return Ok(None) };
                match self.advance(&mut frame)? {
                    Next::Parts(parts) => {
                        self.stack.push(frame);
                        break parts;
                    }
                    Next::Same => {}
                    Next::Different => return Ok(Some(frame.pair)),
                }
            };
        }
    }

    /// Compares what can be compared at once, and leaves a frame for the rest.
    #[inline]
    fn enter(&mut self, pair: &mut Pair, wanted: Wanted) -> Result<bool, Stop> {
        self.meter.parts(1)?;
        let mut next = 0;
        match (self.shapes.view(&mut pair.left), self.shapes.view(&mut pair.right)) {
            (View::None, View::None) | (View::Unset, View::Unset) => return Ok(true),
            _ if pair.left.shape != pair.right.shape => return Ok(false),
            (View::Number(left), View::Number(right)) => {
                return Ok(pair.equality.holds(left, right) && (left == right || self.has_digits(left, right)));
            }
            (View::Boolean(left), View::Boolean(right)) => return Ok(left == right),
            (View::Character(left), View::Character(right)) => return Ok(Equality::Key.holds(left, right)),
            (View::Text(left), View::Text(right)) => {
                self.meter.characters(left.length().min(right.length()))?;
                return Ok(left.equals(right));
            }
            (View::Decimal(left), View::Decimal(right)) => return Ok(left.order(right, &mut self.meter)?.is_eq()),
            (View::Error(left), View::Error(right)) => {
                self.meter.characters(left.name().length())?;
                return Ok(left.name().equals(right.name()));
            }
            (View::List { list: left, element, .. }, View::List { list: right, .. })
                if wanted == Wanted::FirstDifference || left.length() == right.length() =>
            {
                // Equal numbers are the same under every equality, so the walk starts after them.
                if left.is_flat() {
                    next = equal_integers_in_front(left, right);
                    self.meter.parts(next)?;
                } else if matches!(self.shapes.unwrapped(element), Shape::Number | Shape::Character) {
                    next = equal_numbers_in_front(left.words(), right.words());
                    self.meter.parts(next)?;
                }
            }
            (View::Dictionary { dictionary: left, .. }, View::Dictionary { dictionary: right, .. })
                if left.length() == right.length() => {}
            (View::Record(_), View::Record(_)) => {}
            _ => return Ok(false),
        }
        self.stack.push(Frame { pair: *pair, next, partner: 0 });
        Ok(true)
    }

    /// Whether the digits that the test writes for the expected number are right.
    fn has_digits(&self, got: f64, expected: f64) -> bool {
        let found = self.decimals.binary_search_by(|&[size, _]| f64::from_bits(size).total_cmp(&expected.abs()));
        let Ok(position) = found else { return true };
        let mut allowed = f64::from_bits(self.decimals[position][1]);
        if is_rounded_to_single(got) || is_rounded_to_single(expected) {
            allowed = allowed.max(2.0 * f64::from(f32::EPSILON) * expected.abs());
        }
        (got - expected).abs() <= allowed
    }

    #[inline]
    fn advance(&mut self, frame: &mut Frame) -> Result<Next, Stop> {
        let Pair { mut left, mut right, equality } = frame.pair;
        let position = frame.next;
        frame.next += 1;
        Ok(match (self.shapes.view(&mut left), self.shapes.view(&mut right)) {
            (View::List { list: left, element: shape, .. }, View::List { list: right, .. }) => {
                match (left.get(position), right.get(position)) {
                    (Some(left), Some(right)) => Next::Parts(Pair::of(left, right, shape, equality)),
                    (None, None) => Next::Same,
                    _ => Next::Different,
                }
            }
            (View::Record(record), _) if position < record.fields.len() => {
                let is_stepped = record.fields[position].exact && equality == Equality::Tolerant;
                let equality = if is_stepped { Equality::Exact } else { equality };
                Next::Parts(Pair { left: left.field(record, position), right: right.field(record, position), equality })
            }
            (View::Dictionary { dictionary: left, key, mapped, .. }, View::Dictionary { dictionary: right, .. }) => {
                if position % 2 == 1 {
                    let values = (left.values().words()[position / 2], right.values().words()[frame.partner]);
                    return Ok(Next::Parts(Pair::of(values.0, values.1, mapped, equality)));
                }
                let Some(entry) = left.next_entry(position / 2) else { return Ok(Next::Same) };
                let Some(partner) = self.partner(left, entry, right, key)? else { return Ok(Next::Different) };
                (frame.next, frame.partner) = (2 * entry + 1, partner);
                Next::Parts(Pair::of(left.keys().words()[entry], right.keys().words()[partner], key, Equality::Key))
            }
            _ => Next::Same,
        })
    }

    /// The only entry of `right` that can have the key of an entry of `left`. Only a full collision of hashes
    /// needs a comparison of its own, so dictionaries within keys do not deepen the call stack.
    fn partner(
        &mut self,
        left: Dictionary,
        entry: usize,
        right: Dictionary,
        key: ShapeId,
    ) -> Result<Option<usize>, Stop> {
        let hash = left.hashes().words()[entry];
        let index = right.index();
        let mut candidates = index.candidates(hash).filter(|&other| right.hashes().words()[other] == hash).peekable();
        while let Some(candidate) = candidates.next() {
            if candidates.peek().is_none() {
                return Ok(Some(candidate));
            }
            let way = std::mem::take(self.stack);
            let same = self.equal(left.keys().words()[entry], right.keys().words()[candidate], key, Equality::Key);
            *self.stack = way;
            if same? {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }
}

/// Whole Numbers and Booleans are equal if their bytes are. Other elements of flat lists may be NaN.
fn equal_integers_in_front(left: List, right: List) -> usize {
    let place = left.0.header().placement();
    if place.storage != Storage::Boolean && place.storage.bounds().is_none() {
        return 0;
    }
    let equal_bytes = left.bytes().iter().zip(right.bytes()).take_while(|(left, right)| left == right);
    equal_bytes.count() / usize::from(place.stride)
}

/// Such a number has only seven digits of its own. One like 0.5 fits single precision without having been rounded.
fn is_rounded_to_single(number: f64) -> bool {
    number::to_single(number) == number && (number as f32).to_bits() & 0xfff != 0
}

impl Pair {
    pub fn of(left: Word, right: Word, shape: ShapeId, equality: Equality) -> Pair {
        Pair { left: Part { word: left, shape }, right: Part { word: right, shape }, equality }
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn comparison(&mut self) -> Comparison<'_> {
        Comparison {
            shapes: &self.shapes,
            meter: Meter::new(&mut self.steps),
            stack: &mut self.compare_stack,
            decimals: &[],
        }
    }

    #[inline]
    pub(crate) fn equal(&mut self, left: Word, right: Word, shape: ShapeId, equality: Equality) -> Outcome<bool> {
        let result = self.comparison().equal(left, right, shape, equality);
        self.or_stop(result)
    }

    pub(crate) fn matches_decimals(
        &mut self,
        [got, expected]: [Word; 2],
        shape: ShapeId,
        decimals: List,
    ) -> Outcome<bool> {
        let mut comparison = Comparison { decimals: decimals.words().as_chunks().0, ..self.comparison() };
        let result = comparison.equal(got, expected, shape, Equality::Tolerant);
        self.or_stop(result)
    }
}
