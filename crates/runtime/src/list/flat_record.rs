//! Copies records into flat lists and out of them. The VM does that for every element, so it follows a short plan.

use strict_abi::Storage;

use crate::memory::object::{Header, Kind, Object, UNSET_OBJECT, UNSET_PLAIN, Word, offset};
use crate::runtime::{Outcome, Runtime};
use crate::shape::view::Shapes;
use crate::shape::{RecordShape, Representation, Shape, ShapeId};

/// What copying needs of a record's shape.
#[derive(Clone)]
pub(crate) struct Plan {
    header: Header,
    /// Whether the record's bytes in the list are those of its slots.
    is_verbatim: bool,
    members: Box<[Member]>,
}

#[derive(Clone, Copy)]
struct Member {
    shape: ShapeId,
    slot: u8,
    offset: u8,
    storage: Storage,
    /// The word that a flat list has no way to hold, if the member can have it.
    unset: Option<Word>,
}

impl Plan {
    /// It is of use only if the record is one that flat lists hold.
    pub fn of(record: &RecordShape) -> Option<Plan> {
        if record.transparent || record.fields.len() > strict_abi::MOST_FLAT_FIELDS {
            return None;
        }
        let members = record.fields.iter().map(|field| {
            let unset = if field.representation == Representation::Counted { UNSET_OBJECT } else { UNSET_PLAIN };
            let unset = (field.required && field.storage != Storage::Word).then_some(unset);
            Member { shape: field.shape, slot: field.slot as u8, offset: field.offset, storage: field.storage, unset }
        });
        let members: Box<[Member]> = members.collect();
        let counted = members.iter().filter(|member| member.storage == Storage::Record).count();
        let is_verbatim = members.iter().all(|member| member.storage == Storage::Word);
        Some(Plan { header: Header::new(Kind::Record, members.len(), counted), is_verbatim, members })
    }
}

impl Shapes {
    /// That of the record within any wrappers.
    #[inline(always)]
    fn plan_within(&self, mut shape: ShapeId) -> &Plan {
        loop {
            match (self.plan(shape), self.get(shape)) {
                (Some(plan), _) => return plan,
                (None, Shape::Record(wrapper)) => shape = wrapper.fields[0].shape,
                (None, other) => unreachable!("{other:?} is no record"),
            }
        }
    }

    /// Copies a borrowed record into a flat list.
    ///
    /// # Safety
    /// The record is live, the address has room for it, and nothing else looks there.
    pub(super) unsafe fn pack(&self, address: *mut u8, record: Word, shape: ShapeId) {
        // SAFETY: the record is live.
        let object = unsafe { Object::from_counted(record) };
        let plan = self.plan_within(shape);
        if let (Some(object), true) = (object, plan.is_verbatim) {
            // SAFETY: both have a word for each member.
            return unsafe { copy_words(object.at(offset::FIELDS), address, plan.members.len()) };
        }
        for member in &plan.members {
            // Compiled code has refused a member that is not set. One from a host is 0.
            let word = object.map_or(0, |object| object.field(member.slot.into()));
            // SAFETY: the member lies within the record.
            unsafe {
                let address = address.add(member.offset.into());
                match member.storage {
                    Storage::Word => address.cast::<Word>().write_unaligned(word),
                    Storage::Record => self.pack(address, word, member.shape),
                    narrow => narrow.write_at(address, word),
                }
            }
        }
    }

    /// Whether a flat list can surely hold the value. The slower `unset_member` has the last word.
    #[inline]
    pub(super) fn is_complete(&self, record: Word, shape: ShapeId) -> bool {
        let Some(plan) = self.plan(shape) else { return false };
        plan.is_verbatim
            || plan.members.iter().all(|member| {
                // SAFETY: a record that has a plan is an object, unless it is unset, which its holder has ruled out.
                let word = unsafe { Object::from_word(record) }.field(member.slot.into());
                Some(word) != member.unset
                    && (member.storage != Storage::Record || self.is_complete(word, member.shape))
            })
    }
}

impl Runtime {
    /// The record that lies at an address in a flat list, as a new object.
    ///
    /// # Safety
    /// A record of that shape lies there.
    #[inline(always)]
    pub unsafe fn load_flat_record(&mut self, address: *const u8, shape: ShapeId) -> Outcome<Word> {
        // SAFETY: the caller's promise is passed on, and a verbatim record has a word for each slot.
        unsafe {
            let Some(&Plan { header, is_verbatim: true, .. }) = self.shapes.plan(shape) else {
                return self.load_members(address, shape);
            };
            let record = self.allocate_fields(header)?;
            copy_words(address, record.at(offset::FIELDS), header.fields());
            Ok(record.word())
        }
    }

    /// # Safety
    /// As for `load_flat_record`.
    #[inline(never)]
    unsafe fn load_members(&mut self, address: *const u8, shape: ShapeId) -> Outcome<Word> {
        let plan = &raw const *self.shapes.plan_within(shape);
        // SAFETY: allocating leaves the shapes alone, and each member lies within the record.
        unsafe {
            let plan = &*plan;
            let record = self.allocate_fields(plan.header)?;
            for member in &plan.members {
                let address = address.add(member.offset.into());
                let word = match member.storage {
                    Storage::Word => address.cast::<Word>().read_unaligned(),
                    Storage::Record => self.load_flat_record(address, member.shape)?,
                    single => single.read_at(address),
                };
                record.set_field(member.slot.into(), word);
            }
            Ok(record.word())
        }
    }

    /// Consumes a record, and puts its fields at an address in a flat list.
    ///
    /// # Safety
    /// The record is owned, the list has one owner, and a record of that shape lies there.
    #[inline]
    pub unsafe fn store_flat_record(&mut self, address: *mut u8, record: Word, shape: ShapeId) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.shapes.pack(address, record, shape) };
        self.heap.release(record);
    }
}

/// Copies the words of a verbatim record, which is too short to repay a call of `memcpy`.
///
/// # Safety
/// Both places have that many words, and they do not overlap.
#[inline(always)]
unsafe fn copy_words(from: *const u8, to: *mut u8, count: usize) {
    // SAFETY: every position is below `count`.
    let copy = |at| unsafe { to.cast::<Word>().add(at).write_unaligned(from.cast::<Word>().add(at).read_unaligned()) };
    for position in 0..strict_abi::MOST_FLAT_FIELDS {
        if position == count {
            return;
        }
        copy(position);
        // Otherwise the compiler recognises the loop, and makes it that call.
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
    }
}
