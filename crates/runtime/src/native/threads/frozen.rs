//! Objects between threads: those that workers read are frozen, and those that they make are copied.
//!
//! Freezing sets the sign of a count. The object then looks immortal, so no code writes to it.

use std::collections::HashMap;

use crate::memory::heap::Heap;
use crate::memory::object::{IMMORTAL, Kind, Object, Word, offset, sequence_size};
use crate::runtime::Stop;

/// All that some roots reach, until this is dropped.
pub(super) struct Frozen {
    roots: Vec<Word>,
    objects: usize,
    is_complete: bool,
}

impl Frozen {
    /// The roots must stay alive. This gives up on learning of more than `most` references, so at once for a long list.
    pub fn new(roots: Vec<Word>, most: usize) -> Frozen {
        let (mut objects, mut references) = (0, 0);
        let ended = walk(&roots, |object| {
            let is_new = object.count() > 0;
            if is_new {
                (objects, references) = (objects + 1, references + object.children().len());
                crate::text::index::complete(object);
                object.set_count(object.count() | IMMORTAL);
            }
            (references <= most).then_some(is_new)
        });
        Frozen { roots, objects, is_complete: ended.is_some() }
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub fn objects(&self) -> usize {
        self.objects
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        let mut left = self.objects;
        walk(&self.roots, |object| {
            let is_frozen = is_frozen(object);
            if is_frozen {
                left -= 1;
                object.set_count(object.count() & !IMMORTAL);
            }
            (left > 0).then_some(is_frozen)
        });
    }
}

fn is_frozen(object: Object) -> bool {
    object.count() < 0 && object.count() != IMMORTAL
}

/// Depth first. `visit` says whether to go into an object, or gives nothing to end the walk.
fn walk(roots: &[Word], mut visit: impl FnMut(Object) -> Option<bool>) -> Option<()> {
    let mut pending: Vec<*const [Word]> = vec![roots];
    while let Some(words) = pending.pop() {
        // SAFETY: these are the roots or children of what they reach, and a visit changes only counts.
        let mut words = unsafe { &*words };
        while let [word, rest @ ..] = words {
            words = rest;
            // SAFETY: roots and children are counted words.
            let Some(object) = (unsafe { Object::from_counted(*word) }) else { continue };
            if visit(object)? && !object.children().is_empty() {
                if !rest.is_empty() {
                    pending.push(rest);
                }
                pending.push(object.children());
                break;
            }
        }
    }
    Some(())
}

/// Replaces words that a resting worker owns by equal ones that the heap owns. What had several owners still has.
pub(super) fn adopt(heap: &mut Heap, words: &mut [Word]) -> Result<(), Stop> {
    let mut copies: HashMap<Word, Object> = HashMap::new();
    let mut pending = vec![words];
    while let Some(words) = pending.pop() {
        for word in words {
            // SAFETY: the word is counted, and the worker's heap is untouched until it is reset.
            let Some(original) = (unsafe { Object::from_counted(*word) }) else { continue };
            let existing = match original.count() {
                IMMORTAL => continue,
                _ if is_frozen(original) => Some(original),
                1 => None,
                _ => copies.get(word).copied(),
            };
            if let Some(object) = existing {
                // A count that overflows makes its object immortal, frozen or not.
                object.set_count(if object.count() == -1 { IMMORTAL } else { object.count().wrapping_add(1) });
                *word = object.word();
                continue;
            }
            let copy = shallow_copy(heap, original)?;
            if !original.is_unique() {
                copies.insert(*word, copy);
            }
            *word = copy.word();
            let children = copy.children().len();
            if children > 0 {
                let start = if copy.kind().has_fields() { offset::FIELDS } else { offset::ELEMENTS };
                // SAFETY: these are the children of a new object, which nothing else looks at.
                pending.push(unsafe { std::slice::from_raw_parts_mut(copy.at(start), children) });
            }
        }
    }
    Ok(())
}

fn shallow_copy(heap: &mut Heap, original: Object) -> Result<Object, Stop> {
    let (size, kind) = (original.size(), original.kind());
    let is_list = matches!(kind, Kind::PlainList | Kind::CountedList);
    let used = if is_list { sequence_size(kind, original.length()) } else { size };
    let copy = heap.allocate(size)?;
    // SAFETY: both are distinct blocks of `size` bytes.
    unsafe { copy.at::<u8>(0).copy_from_nonoverlapping(original.at(0), used) };
    copy.set_count(1);
    Ok(copy)
}
