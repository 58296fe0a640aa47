//! Stable sorting of lists whose elements are naturally ordered. In these methods `shape` is that of the list.

use std::cmp::Ordering;

use crate::list::List;
use crate::number::sort_key;
use crate::object::Word;
use crate::runtime::{Outcome, Runtime, Stop};
use crate::shape::{Representation, Shape, ShapeId};
use crate::text::Text;

impl Runtime {
    /// Consumes the list.
    pub(crate) fn sort(&mut self, list: List, shape: ShapeId) -> Outcome<List> {
        if self.shapes.representation(self.shapes.element(shape)) == Representation::Number {
            self.charge_sorting(list.length())?;
            // The library's sort allocates up to this much.
            self.scratch::<Word>(list.length() / 2)?;
            return self.rework(list, |words| words.sort_by_key(|&word| sort_key(f64::from_bits(word))));
        }
        let positions = self.sorted_positions(list, shape)?;
        let mut sorted = self.scratch(list.length())?;
        sorted.extend(positions.iter().map(|&position| list.words()[position as usize]));
        self.rework(list, |words| words.copy_from_slice(&sorted))
    }

    /// The old position of each element of the sorted list.
    pub(crate) fn order(&mut self, list: List, shape: ShapeId) -> Outcome<List> {
        let positions = self.sorted_positions(list, shape)?;
        self.list_of_numbers(positions.len(), positions.iter().map(|&position| f64::from(position)))
    }

    fn charge_sorting(&mut self, length: usize) -> Outcome<()> {
        self.charge_elements(length * length.checked_ilog2().unwrap_or(0) as usize)
    }

    fn sorted_positions(&mut self, list: List, shape: ShapeId) -> Outcome<Vec<u32>> {
        let (element, words) = (self.shapes.element(shape), list.words());
        let mut positions = self.scratch(words.len())?;
        if self.shapes.representation(element) == Representation::Number {
            self.charge_sorting(words.len())?;
            let mut keyed = self.scratch(words.len())?;
            keyed.extend(list.numbers().map(sort_key).zip(0u32..));
            keyed.sort_unstable();
            positions.extend(keyed.iter().map(|&(_, position)| position));
            return Ok(positions);
        }
        positions.extend(0..words.len() as u32);
        let mut spare = self.scratch(words.len() / 2)?;
        let are_texts = self.shapes.get(element) == &Shape::Text;
        let mut comparison = self.comparison();
        let result = merge_sort(&mut positions, &mut spare, &mut |left, right| {
            let (left, right) = (words[left as usize], words[right as usize]);
            if !are_texts {
                return comparison.order(left, right, element);
            }
            let (left, right) = (Text::from_word(left), Text::from_word(right));
            comparison.meter.characters(2 + left.length().min(right.length())).map(|()| left.order(right))
        });
        self.or_stop(result)?;
        Ok(positions)
    }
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
