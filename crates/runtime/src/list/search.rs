//! Finding and removing a list's elements by equality. In these methods `shape` is that of the list.

use crate::list::List;
use crate::memory::object::{UNSET_PLAIN, Word};
use crate::runtime::{Outcome, Runtime};
use crate::shape::compare::Equality;
use crate::shape::{Shape, ShapeId};
use crate::text::Text;

/// Up to this many elements, comparing with each is faster than hashing.
const FEW: usize = 4;

/// A set of elements of one list, as an open-addressed table.
struct ElementSet {
    list: List,
    element: ShapeId,
    /// Each is 0, or the upper half of a hash beside a position plus one.
    slots: Vec<u64>,
}

impl Runtime {
    /// The first position from `start` on that has the wanted value.
    pub(crate) fn find_element(
        &mut self,
        list: List,
        start: usize,
        wanted: Word,
        shape: ShapeId,
    ) -> Outcome<Option<usize>> {
        let element = self.shapes.element(shape);
        let mut rest = list.iter_from(start);
        let found = match self.shapes.get(element) {
            Shape::Number => {
                list.words()[start..].iter().position(|&word| f64::from_bits(word) == f64::from_bits(wanted))
            }
            Shape::Boolean => list.bytes()[start..].iter().position(|&truth| Word::from(truth) == wanted),
            _ if list.holds_bytes() => list.bytes()[start..]
                .iter()
                .position(|&byte| byte == f64::from_bits(wanted) as u8 && wanted != UNSET_PLAIN),
            // SAFETY: the shape says that the wanted value is a Text.
            Shape::Text
                if let wanted = unsafe { Text::from_word(wanted) }
                    && wanted.length() <= 64 =>
            {
                // SAFETY: so are the elements.
                rest.position(|word| unsafe { Text::from_word(word) }.equals(wanted))
            }
            _ => {
                let mut comparison = self.comparison();
                let outcomes = rest.map(|word| comparison.equal(word, wanted, element, Equality::Exact));
                let found = (start..).zip(outcomes).find(|(_, outcome)| *outcome != Ok(false));
                return self.or_stop(found.map(|(position, outcome)| outcome.map(|_| position)).transpose());
            }
        };
        self.charge_elements(found.unwrap_or(list.length() - start))?;
        Ok(found.map(|distance| start + distance))
    }

    pub(crate) fn count_element(&mut self, list: List, wanted: Word, shape: ShapeId) -> Outcome<usize> {
        self.charge_elements(list.length())?;
        if self.shapes.get(self.shapes.element(shape)) == &Shape::Boolean {
            return Ok(list.bytes().iter().filter(|&&truth| truth == wanted as u8).count());
        }
        let (mut start, mut count) = (0, 0);
        while let Some(position) = self.find_element(list, start, wanted, shape)? {
            (start, count) = (position + 1, count + 1);
        }
        Ok(count)
    }

    /// Consumes the list, and removes every element that equals `unwanted`, which may be one of them.
    pub(crate) fn remove_element(&mut self, list: List, unwanted: Word, shape: ShapeId) -> Outcome<List> {
        let Some(first) = self.find_element(list, 0, unwanted, shape)? else { return Ok(list) };
        let mut kept = self.scratch(list.length())?;
        kept.resize(list.length(), true);
        let mut found = Some(first);
        while let Some(position) = found {
            kept[position] = false;
            found = self.find_element(list, position + 1, unwanted, shape)?;
        }
        self.keep_elements(list, &kept)
    }

    /// Consumes the first list.
    pub(crate) fn remove_elements(&mut self, list: List, unwanted: List, shape: ShapeId) -> Outcome<List> {
        let mut kept = self.scratch(list.length())?;
        if unwanted.length() <= FEW {
            for word in list.iter() {
                kept.push(self.find_element(unwanted, 0, word, shape)?.is_none());
            }
            return self.keep_elements(list, &kept);
        }
        let mut set = self.element_set(unwanted, shape)?;
        for position in 0..unwanted.length() {
            self.add_to_set(&mut set, position)?;
        }
        for word in list.iter() {
            kept.push(self.vacancy(&set, word)?.is_some());
        }
        self.keep_elements(list, &kept)
    }

    /// Consumes the list, and keeps the first of equal elements.
    pub(crate) fn remove_repeats(&mut self, list: List, shape: ShapeId) -> Outcome<List> {
        let mut kept = self.scratch(list.length())?;
        let mut set = self.element_set(list, shape)?;
        for position in 0..list.length() {
            kept.push(self.add_to_set(&mut set, position)?);
        }
        self.keep_elements(list, &kept)
    }

    fn keep_elements(&mut self, list: List, kept: &[bool]) -> Outcome<List> {
        self.charge_elements(list.length())?;
        if !kept.contains(&false) {
            return Ok(list);
        }
        let (list, mut length) = (self.unique_list(list)?, 0);
        for position in (0..kept.len()).filter(|&position| kept[position]) {
            list.swap(length, position);
            length += 1;
        }
        self.truncate_list(list, length)
    }

    fn element_set(&mut self, list: List, shape: ShapeId) -> Outcome<ElementSet> {
        self.charge_elements(list.length())?;
        let size = (list.length() * 3 / 2 + 1).next_power_of_two();
        let mut slots = self.scratch(size)?;
        slots.resize(size, 0);
        Ok(ElementSet { list, element: self.shapes.element(shape), slots })
    }

    /// Says whether the element at the position was new.
    fn add_to_set(&mut self, set: &mut ElementSet, position: usize) -> Outcome<bool> {
        let Some((slot, tag)) = self.vacancy(set, set.list.at(position))? else { return Ok(false) };
        set.slots[slot] = tag << 32 | (position as u64 + 1);
        Ok(true)
    }

    /// Unless the set has the value: the slot for it, and the upper half of its hash.
    fn vacancy(&mut self, set: &ElementSet, word: Word) -> Outcome<Option<(usize, u64)>> {
        let tag = self.hash(word, set.element)? >> 32;
        let mask = set.slots.len() - 1;
        let mut slot = tag as usize & mask;
        while set.slots[slot] != 0 {
            let member = || set.list.at(set.slots[slot] as u32 as usize - 1);
            if set.slots[slot] >> 32 == tag && self.equal(member(), word, set.element, Equality::Key)? {
                return Ok(None);
            }
            slot = (slot + 1) & mask;
        }
        Ok(Some((slot, tag)))
    }
}
