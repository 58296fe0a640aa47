//! What the inner loop does with frames and objects.

use std::hint::cold_path;
use strict_runtime::Placement;

use strict_runtime::{
    NONE, Outcome, Runtime, ShapeId, UNSET_OBJECT, Word, elements, fields, is_unique, length, position,
};

use crate::code::{Near, Operator, Reach, Slot};

/// The slots of a running function. The loader keeps every slot within the margin that the stack has above a frame.
///
/// # Safety
/// Each method demands that the frame lies in the stack, and that the slots are those of an instruction of its function.
#[derive(Clone, Copy)]
pub struct Frame(pub *mut Word);

impl Frame {
    #[inline(always)]
    pub unsafe fn at(self, slot: impl Into<Slot>) -> *mut Word {
        // SAFETY: the slot lies within the stack.
        unsafe { self.0.add(slot.into() as usize) }
    }

    #[inline(always)]
    pub unsafe fn get(self, slot: impl Into<Slot>) -> Word {
        // SAFETY: the slot lies within the stack, all of which is initialised.
        unsafe { *self.at(slot) }
    }

    #[inline(always)]
    pub unsafe fn set(self, slot: impl Into<Slot>, word: Word) {
        // SAFETY: the slot lies within the stack.
        unsafe { *self.at(slot) = word }
    }

    #[inline(always)]
    pub unsafe fn number(self, slot: impl Into<Slot>) -> f64 {
        // SAFETY: the caller's promise is passed on.
        f64::from_bits(unsafe { self.get(slot) })
    }

    #[inline(always)]
    pub unsafe fn set_number(self, slot: impl Into<Slot>, number: f64) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.set(slot, number.to_bits()) }
    }

    #[inline(always)]
    pub unsafe fn operate(self, operator: Operator, [to, left, right]: [Near; 3]) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.set_number(to, apply(operator, self.number(left), self.number(right))) }
    }

    /// Loads a field into its slot, and also gives it.
    ///
    /// # Safety
    /// The slot `record` holds a record that has the field.
    #[inline(always)]
    pub unsafe fn load_field(self, [to, record, slot]: [Near; 3]) -> Word {
        // SAFETY: the record has the field.
        unsafe {
            let word = *fields(self.get(record)).add(slot.into());
            self.set(to, word);
            word
        }
    }
}

#[inline(always)]
pub fn apply(operator: Operator, left: f64, right: f64) -> f64 {
    match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
    }
}

#[inline(always)]
pub fn is_object(word: Word) -> bool {
    word > UNSET_OBJECT
}

/// Makes the object in a place unique, and gives it.
///
/// # Safety
/// The place owns an object.
#[inline(always)]
pub unsafe fn own(runtime: &mut Runtime, place: *mut Word) -> Outcome<Word> {
    // SAFETY: the place owns an object.
    unsafe {
        if !is_unique(*place) {
            cold_path();
            *place = copy(runtime, *place)?;
        }
        Ok(*place)
    }
}

/// # Safety
/// The object is owned.
#[inline(never)]
unsafe fn copy(runtime: &mut Runtime, object: Word) -> Outcome<Word> {
    // SAFETY: the caller owns the object.
    unsafe { runtime.make_unique(object) }
}

/// As `own`, for a place that may be unset. The next instruction then refuses it.
///
/// # Safety
/// The place owns a counted word.
#[inline(always)]
pub unsafe fn own_part(runtime: &mut Runtime, place: *mut Word) -> Outcome<Word> {
    // SAFETY: the place owns a counted word.
    unsafe { if is_object(*place) { own(runtime, place) } else { Ok(*place) } }
}

/// The address of an element.
///
/// # Safety
/// The list is live.
#[inline(always)]
pub unsafe fn element(runtime: &mut Runtime, list: Word, index: f64) -> Outcome<*mut Word> {
    // SAFETY: the word is a list, and the position lies within it.
    unsafe {
        match position(index, length(list)) {
            Some(position) => Ok(elements(list).add(position)),
            None => Err(runtime.raise_index_out_of_range(index, length(list))),
        }
    }
}

/// The address of an element of a flat list, or of a part of one.
///
/// # Safety
/// The list is live, and has that layout.
#[inline(always)]
pub unsafe fn flat_part(runtime: &mut Runtime, list: Word, index: f64, place: Placement) -> Outcome<*mut u8> {
    // SAFETY: the word is a list, and the part lies within an element of it.
    unsafe {
        let Some(position) = position(index, length(list)) else {
            return Err(runtime.raise_index_out_of_range(index, length(list)));
        };
        Ok(elements(list).cast::<u8>().add(position * usize::from(place.stride) + usize::from(place.offset)))
    }
}

/// Finishes a step of a `Forget`, given the part's place if its container is unique.
///
/// # Safety
/// The place owns a counted word, and `to` is a slot.
#[inline(always)]
pub unsafe fn reached(runtime: &mut Runtime, place: Option<*mut Word>, reach: Reach, to: *mut Word) {
    // SAFETY: the place owns a counted word, and `to` is a slot.
    unsafe {
        match (reach, place) {
            (Reach::Onward, _) => *to = place.map_or(NONE, |place| *place),
            (Reach::Forget, Some(place)) => runtime.release(place.replace(NONE)),
            (Reach::Forget, None) => {}
        }
    }
}

/// Keeps a jump a branch. As a conditional move it would stall the next dispatch until the comparison is done.
#[inline(always)]
pub fn keep_branch() {
    // SAFETY: it does nothing.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// # Safety
/// As for `Runtime::key_value`.
#[inline(never)]
pub unsafe fn key_value(runtime: &mut Runtime, table: Word, key: Word, shape: ShapeId) -> Outcome<Word> {
    // SAFETY: the caller's promise is passed on.
    unsafe { runtime.key_value(table, key, shape) }
}

/// # Safety
/// As for `Runtime::key_slot`.
#[inline(never)]
pub unsafe fn key_slot(runtime: &mut Runtime, table: *mut Word, key: Word, shape: ShapeId) -> Outcome<*mut Word> {
    // SAFETY: the caller's promise is passed on.
    unsafe { runtime.key_slot(&mut *table, key, shape) }
}
