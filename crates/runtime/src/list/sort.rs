//! Stable sorting and the extremes of lists whose elements are naturally ordered. In these methods `shape` is that of the list.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::list::List;
use crate::memory::object::Word;
use crate::number::sort_key;
use crate::runtime::{Outcome, Runtime, Stop};
use crate::shape::view::{Part, Shapes, View};
use crate::shape::{Representation, Shape, ShapeId};
use crate::text::Text;

/// A start is looked for only this deep within a value.
const DEEPEST_START: usize = 8;

impl Runtime {
    /// Consumes the list.
    pub(crate) fn sort(&mut self, list: List, shape: ShapeId) -> Outcome<List> {
        if list.is_flat() {
            return self.sort_flat(list, shape);
        }
        if self.shapes.representation(self.shapes.element(shape)) == Representation::Number {
            self.charge_sorting(list.length())?;
            // The library's stable sort allocates up to this much.
            self.scratch::<Word>(list.length() / 2)?;
            return self.rework(list, sort_numbers);
        }
        let positions = self.sorted_positions(list, shape)?;
        let mut sorted = self.scratch(list.length())?;
        sorted.extend(positions.iter().map(|&position| list.words()[position as usize]));
        self.rework(list, |words| words.copy_from_slice(&sorted))
    }

    fn sort_flat(&mut self, list: List, shape: ShapeId) -> Outcome<List> {
        if self.shapes.representation(self.shapes.element(shape)) != Representation::Number {
            let order = self.order(list, shape)?;
            let sorted = self.pick(list, order)?;
            self.heap.release(order.word());
            self.heap.release(list.word());
            return Ok(sorted);
        }
        self.charge_sorting(list.length())?;
        let mut list = self.unique_list(list)?;
        if list.holds_bytes() {
            list.bytes_mut().sort_unstable();
            return Ok(list);
        }
        let mut words = self.scratch(list.length())?;
        words.extend(list.iter());
        sort_numbers(&mut words);
        let place = list.0.header().placement();
        for (bytes, word) in list.bytes_mut().chunks_exact_mut(place.stride.into()).zip(words) {
            place.storage.write(bytes, word);
        }
        Ok(list)
    }

    /// The old position of each element of the sorted list.
    pub(crate) fn order(&mut self, list: List, shape: ShapeId) -> Outcome<List> {
        let positions = self.sorted_positions(list, shape)?;
        self.list_of_numbers(positions.len(), positions.iter().map(|&position| f64::from(position)))
    }

    /// The position of the first element that no other lies beyond, in the direction of `Less` or `Greater`.
    /// An element that starts with NaN is the extreme in both.
    pub(crate) fn extreme(&mut self, list: List, shape: ShapeId, beyond: Ordering) -> Outcome<usize> {
        self.checked_position(0.0, list.length())?;
        self.charge_elements(list.length())?;
        let element = self.shapes.element(shape);
        if self.shapes.representation(element) == Representation::Number {
            return Ok(extreme_number(list, if beyond.is_gt() { 1.0 } else { -1.0 }));
        }
        let mut found = 0;
        for (position, word) in list.iter().enumerate() {
            if starts_with_nan(&self.shapes, Part { word, shape: element }) {
                return Ok(position);
            }
            let order = self.comparison().order(word, list.at(found), element);
            if self.or_stop(order)? == beyond {
                found = position;
            }
        }
        Ok(found)
    }

    fn charge_sorting(&mut self, length: usize) -> Outcome<()> {
        self.charge_elements(length.saturating_mul(length.checked_ilog2().unwrap_or(0) as usize))
    }

    /// Sorts by how the elements start, and then compares in full only those that start alike.
    fn sorted_positions(&mut self, list: List, shape: ShapeId) -> Outcome<Vec<u32>> {
        let (element, length) = (self.shapes.element(shape), list.length());
        self.charge_sorting(length)?;
        // SAFETY: it is called only if the shape says that the elements are Texts.
        let text = |position: usize| unsafe { Text::from_word(list.words()[position]) };
        if self.shapes.get(element) == &Shape::Text
            && let Some(positions) = self.order_texts(text, length)?
        {
            return Ok(positions);
        }
        let (mut keyed, mut positions) = (self.scratch(length)?, self.scratch(length)?);
        let starts = list.iter().map_while(|word| start_of(&self.shapes, Part { word, shape: element }));
        keyed.extend(starts.zip(0..).map(|(start, position)| start << u32::BITS | position));
        if keyed.len() < length {
            keyed.clear();
            keyed.extend(0..length as u128);
        }
        keyed.sort_unstable();
        positions.extend(keyed.iter().map(|&key| key as u32));
        if self.shapes.representation(element) == Representation::Number {
            return Ok(positions);
        }
        let mut spare = self.scratch(length / 2)?;
        let mut comparison = self.comparison();
        let mut order =
            |left: u32, right: u32| comparison.order(list.at(left as usize), list.at(right as usize), element);
        let mut rest = &mut positions[..];
        let result = keyed.chunk_by(|one, other| one >> u32::BITS == other >> u32::BITS).try_for_each(|alike| {
            merge_sort(rest.split_off_mut(..alike.len()).expect("each key has a position"), &mut spare, &mut order)
        });
        self.or_stop(result)?;
        Ok(positions)
    }
}

/// The position of the first NaN, or else of the first number that is largest when multiplied by `sign`.
fn extreme_number(list: List, sign: f64) -> usize {
    let (mut found, mut largest) = (0, f64::NEG_INFINITY);
    for (position, number) in list.numbers().enumerate() {
        if number.is_nan() {
            return position;
        }
        if number * sign > largest {
            (found, largest) = (position, number * sign);
        }
    }
    found
}

fn starts_with_nan(shapes: &Shapes, part: Part) -> bool {
    // The start of no text has these bits, since they are not UTF-8.
    start_of(shapes, part) == Some(start_of_number(f64::NAN))
}

fn sort_numbers(words: &mut [Word]) {
    let has_other_forms = |word: &Word| f64::from_bits(*word).is_nan() || *word == (-0.0f64).to_bits();
    if words.iter().any(has_other_forms) {
        return words.sort_by_key(|&word| sort_key(f64::from_bits(word)));
    }
    // Equal Numbers have equal bits, so nobody can see their order. The change to keys is its own inverse.
    let flip = |word: &mut Word| *word ^= (*word as i64 >> 63) as Word >> 1;
    words.iter_mut().for_each(flip);
    words.sort_unstable_by_key(|&key| key as i64);
    words.iter_mut().for_each(flip);
}

/// The first Number or Text within a value, in 96 bits. Of two values, the lesser never has the greater start.
fn start_of(shapes: &Shapes, mut part: Part) -> Option<u128> {
    if shapes.representation(part.shape) == Representation::Number {
        return Some(start_of_number(f64::from_bits(part.word)));
    }
    for _ in 0..DEEPEST_START {
        part = match shapes.view(&mut part) {
            View::Number(number) | View::Character(number) => return Some(start_of_number(number)),
            View::Text(text) => return Some(start_of_text(text)),
            View::Record(record) if !record.fields.is_empty() => part.field(record, 0),
            View::List { list, .. } if list.length() == 0 => return Some(0),
            View::List { list, element, .. } => Part { word: list.get(0)?, shape: element },
            _ => return None,
        };
    }
    None
}

fn start_of_number(number: f64) -> u128 {
    u128::from((sort_key(number) ^ i64::MIN) as u64)
}

/// UTF-8 has the order of its code points.
fn start_of_text(text: Text) -> u128 {
    const BYTES: usize = 12;
    let (mut bytes, content) = ([0; 16], text.as_str().map_or_else(|| text.piece(0..BYTES), Cow::Borrowed));
    let start = &content.as_bytes()[..content.len().min(BYTES)];
    bytes[..start.len()].copy_from_slice(start);
    u128::from_be_bytes(bytes) >> u32::BITS
}

/// The library's sorts cannot end early when the steps run out, and their comparisons may differ between versions.
fn merge_sort(
    items: &mut [u32],
    spare: &mut Vec<u32>,
    order: &mut impl FnMut(u32, u32) -> Result<Ordering, Stop>,
) -> Result<(), Stop> {
    if items.len() < 2 {
        return Ok(());
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], spare, order)?;
    merge_sort(&mut items[middle..], spare, order)?;
    if order(items[middle - 1], items[middle])?.is_le() {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let target = left + right - middle;
        if right < items.len() && order(items[right], spare[left])?.is_lt() {
            items[target] = items[right];
            right += 1;
        } else {
            items[target] = spare[left];
            left += 1;
        }
    }
    Ok(())
}
