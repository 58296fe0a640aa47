//! How values lie in a *flat* list, which holds its elements themselves, each at its own size.
//!
//! The type of the elements decides whether a list is flat, so compiled code knows the layout of every list.

use serde::{Deserialize, Serialize};

use crate::value::Word;

/// The form that a value has within a flat list. In a register or a record it is a word as always.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum Storage {
    /// As it is.
    Word,
    Boolean,
    /// A whole Number, as are the next five. None is -0.
    Unsigned8,
    Unsigned16,
    Signed16,
    Unsigned32,
    Signed32,
    /// As far as `Step 1` goes.
    Signed64,
    /// A Number that has been rounded to single precision.
    Single,
    /// A record without counted parts. Its fields follow one another, with no gaps.
    Record,
}

/// Where each element of a list, or one part of each, lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placement {
    /// The size of an element in bytes.
    pub stride: u8,
    /// From the start of the element.
    pub offset: u8,
    pub storage: Storage,
}

impl Placement {
    /// An element of a list that is not flat.
    pub const WORD: Placement = Placement { stride: 8, offset: 0, storage: Storage::Word };

    /// The place of a part that lies so many bytes into this one.
    pub fn within(self, offset: u8, storage: Storage) -> Placement {
        Placement { offset: self.offset + offset, storage, ..self }
    }
}

/// As listings show it: `Unsigned8 at 1 of 4`.
impl std::fmt::Display for Placement {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?} at {} of {}", self.storage, self.offset, self.stride)
    }
}

/// A record with more Numbers and Booleans than this, at any depth, stays an object. Reading it would copy too much.
pub const MOST_FLAT_FIELDS: usize = 8;

/// What `MemberNotSet` says of a member that a flat list has no way to hold.
pub fn unset_in_flat_list(member: &str) -> String {
    format!("{member} needs a value or a default, for its record to go into a list")
}

impl Storage {
    pub const ALL: [Storage; 10] = {
        use Storage::*;
        [Word, Boolean, Unsigned8, Unsigned16, Signed16, Unsigned32, Signed32, Signed64, Single, Record]
    };

    /// In bytes. That of a record follows from its fields.
    #[inline(always)]
    pub const fn size(self) -> u8 {
        match self {
            Storage::Boolean | Storage::Unsigned8 => 1,
            Storage::Unsigned16 | Storage::Signed16 => 2,
            Storage::Unsigned32 | Storage::Signed32 | Storage::Single => 4,
            Storage::Word | Storage::Signed64 => 8,
            Storage::Record => 0,
        }
    }

    /// The least and the greatest value, if it holds whole Numbers.
    pub fn bounds(self) -> Option<(i64, i64)> {
        Some(match self {
            Storage::Unsigned8 => (0, u8::MAX.into()),
            Storage::Unsigned16 => (0, u16::MAX.into()),
            Storage::Signed16 => (i16::MIN.into(), i16::MAX.into()),
            Storage::Unsigned32 => (0, u32::MAX.into()),
            Storage::Signed32 => (i32::MIN.into(), i32::MAX.into()),
            Storage::Signed64 => (-(1 << 51), 1 << 51),
            Storage::Word | Storage::Boolean | Storage::Single | Storage::Record => return None,
        })
    }

    /// The smallest for the whole Numbers between two bounds.
    pub fn of_whole_numbers(low: f64, high: f64) -> Storage {
        let fits =
            |storage: &Storage| storage.bounds().is_some_and(|(from, to)| from as f64 <= low && high <= to as f64);
        Storage::ALL.into_iter().find(fits).unwrap_or(Storage::Signed64)
    }

    /// The value that the first bytes hold. It is no record.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> Word {
        fn first<const SIZE: usize>(bytes: &[u8]) -> [u8; SIZE] {
            *bytes.first_chunk().expect("the bytes hold a value")
        }
        let number = match self {
            Storage::Word => return Word::from_ne_bytes(first(bytes)),
            Storage::Boolean => return bytes[0].into(),
            Storage::Unsigned8 => bytes[0].into(),
            Storage::Unsigned16 => u16::from_ne_bytes(first(bytes)).into(),
            Storage::Signed16 => i16::from_ne_bytes(first(bytes)).into(),
            Storage::Unsigned32 => u32::from_ne_bytes(first(bytes)).into(),
            Storage::Signed32 => i32::from_ne_bytes(first(bytes)).into(),
            Storage::Signed64 => i64::from_ne_bytes(first(bytes)) as f64,
            Storage::Single => f32::from_ne_bytes(first(bytes)).into(),
            Storage::Record => unreachable!("a record is read field by field"),
        };
        f64::to_bits(number)
    }

    /// As `read`.
    ///
    /// # Safety
    /// A value of this storage lies at the address.
    #[inline(always)]
    pub unsafe fn read_at(self, address: *const u8) -> Word {
        // SAFETY: the value has this size.
        self.read(unsafe { std::slice::from_raw_parts(address, self.size().into()) })
    }

    /// As `write`.
    ///
    /// # Safety
    /// The address has room for a value of this storage, and nothing else looks at it.
    #[inline(always)]
    pub unsafe fn write_at(self, address: *mut u8, word: Word) {
        // SAFETY: the caller has promised the room.
        self.write(unsafe { std::slice::from_raw_parts_mut(address, self.size().into()) }, word)
    }

    /// Puts a value into the first bytes. Its constraint has seen to it that it fits.
    #[inline(always)]
    pub fn write(self, bytes: &mut [u8], word: Word) {
        let number = f64::from_bits(word);
        let whole = || crate::number::truncate(number);
        match self {
            Storage::Word => bytes[..8].copy_from_slice(&word.to_ne_bytes()),
            Storage::Boolean => bytes[0] = word as u8,
            Storage::Unsigned8 => bytes[0] = whole() as u8,
            Storage::Unsigned16 | Storage::Signed16 => bytes[..2].copy_from_slice(&(whole() as u16).to_ne_bytes()),
            Storage::Unsigned32 | Storage::Signed32 => bytes[..4].copy_from_slice(&(whole() as u32).to_ne_bytes()),
            Storage::Signed64 => bytes[..8].copy_from_slice(&whole().to_ne_bytes()),
            Storage::Single => bytes[..4].copy_from_slice(&(number as f32).to_ne_bytes()),
            Storage::Record => unreachable!("a record is written field by field"),
        }
    }
}
