//! Hashes of values. They are the same in every run, so that step counts and `HashCode`s are too.

use crate::memory::object::Word;
use crate::runtime::{Outcome, Runtime, Stop};
use crate::shape::ShapeId;
use crate::shape::view::{Leaf, Meter, Part, Shapes, View};
use crate::text::Text;

/// Digits of pi and of the golden ratio.
const SEED: u64 = 0x243F_6A88_85A3_08D3;
pub(crate) const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline]
pub(crate) fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word) * u128::from(MULTIPLIER);
    (product as u64 ^ (product >> 64) as u64).wrapping_add(SEED)
}

/// The same bits for Numbers that are the same key.
#[inline]
pub(crate) fn key_bits(number: f64) -> u64 {
    if number.is_nan() { f64::NAN.to_bits() } else { (number + 0.0).to_bits() }
}

#[inline]
pub(crate) fn of_number(number: f64) -> u64 {
    mix(mix(SEED, key_bits(number)), 0)
}

#[inline]
pub(crate) fn of_text(text: Text) -> u64 {
    of_str(&text.content())
}

#[inline]
pub(crate) fn of_str(content: &str) -> u64 {
    let bytes = content.as_bytes();
    let state = mix(SEED, bytes.len() as u64);
    // Pieces from both ends, which may overlap, cover what whole words leave over.
    let (state, last) = match (bytes.last_chunk(), bytes.first_chunk().zip(bytes.last_chunk())) {
        (Some(&last), _) => {
            let words = bytes[..bytes.len() - 1].as_chunks().0.iter();
            (words.fold(state, |state, &word| mix(state, u64::from_le_bytes(word))), u64::from_le_bytes(last))
        }
        (None, Some((&first, &last))) => {
            (state, u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last)))
        }
        (None, None) => (state, bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))),
    };
    mix(mix(state, last), 0)
}

/// A list, dictionary or record whose parts are being hashed.
pub(crate) struct Frame {
    part: Part,
    next: usize,
    /// For a dictionary, whose order must not count: the state before it plus the hashes of its entries so far.
    sum: u64,
}

/// As `of_value` would have it.
#[inline]
fn of_flat_record(meter: &mut Meter, fields: impl ExactSizeIterator<Item = Leaf>) -> Result<u64, Stop> {
    meter.parts(1 + fields.len())?;
    let mut state = mix(SEED, fields.len() as u64);
    for field in fields {
        let word = match field {
            Leaf::Number(number) => key_bits(number),
            Leaf::Text(text) => meter.characters(text.length()).map(|()| text.hash())?,
        };
        state = mix(state, word);
    }
    Ok(mix(state, 0))
}

fn of_value(shapes: &Shapes, meter: &mut Meter, stack: &mut Vec<Frame>, mut part: Part) -> Result<u64, Stop> {
    stack.clear();
    let mut state = SEED;
    loop {
        meter.parts(1)?;
        let mut open = |part, length: usize| {
            stack.push(Frame { part, next: 0, sum: 0 });
            length as u64
        };
        let word = match shapes.view(&mut part) {
            View::Unset | View::None => MULTIPLIER,
            View::Number(number) | View::Character(number) => key_bits(number),
            View::Boolean(truth) => 1 + u64::from(truth),
            View::Text(text) => meter.characters(text.length()).map(|()| text.hash())?,
            View::Decimal(decimal) => meter.parts(decimal.words()).map(|()| decimal.hash())?,
            View::Error(error) => meter.characters(error.name().length()).map(|()| error.name().hash())?,
            View::List { list, .. } => open(part, list.length()),
            View::Dictionary { dictionary, .. } => open(part, dictionary.length()),
            View::Record(record) => open(part, record.fields.len()),
        };
        state = mix(state, word);
        part = loop {
            let Some(frame) = stack.last_mut() else { return Ok(mix(state, 0)) };
            match advance(shapes, frame, &mut state) {
                Some(next) => break next,
                None => stack.pop(),
            };
        };
    }
}

#[inline]
fn advance(shapes: &Shapes, frame: &mut Frame, state: &mut u64) -> Option<Part> {
    let position = frame.next;
    frame.next += 1;
    match shapes.view(&mut frame.part) {
        View::List { list, element, .. } => Some(Part { word: list.get(position)?, shape: element }),
        View::Record(record) => (position < record.fields.len()).then(|| frame.part.field(record, position)),
        View::Dictionary { dictionary, mapped, .. } => {
            frame.sum = frame.sum.wrapping_add(mix(*state, 0));
            *state = frame.sum;
            let entry = dictionary.next_entry(position)?;
            frame.next = entry + 1;
            *state = dictionary.hashes().words()[entry];
            Some(Part { word: dictionary.values().words()[entry], shape: mapped })
        }
        _ => None,
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn hash(&mut self, word: Word, shape: ShapeId) -> Outcome<u64> {
        let meter = &mut Meter::new(&mut self.steps);
        let result = match self.shapes.flat(word, shape) {
            Some(fields) => of_flat_record(meter, fields),
            None => of_value(&self.shapes, meter, &mut self.hash_stack, Part { word, shape }),
        };
        self.or_stop(result)
    }
}
