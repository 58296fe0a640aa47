//! A compiled program as plain data.

use serde::{Deserialize, Serialize};

use crate::ResultKind;
use crate::error::FunctionName;
use crate::memory::statics::Statics;
use crate::shape::{Representation, Shape, ShapeId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Runs at any address that is aligned to a page.
    pub code: Vec<u8>,
    pub entries: Vec<Entry>,
    pub statics: Statics,
    pub shapes: Vec<(ShapeId, Shape)>,
    pub trace_names: Vec<(u32, FunctionName)>,
    /// What the constant in each slot holds.
    pub constants: Vec<Representation>,
    pub isolation: Isolation,
    /// In bytes, among the functions that check the stack's size because they may be part of a recursion.
    pub largest_checked_frame: u64,
    /// Whether the code can change files or run tools.
    pub has_lasting_effects: bool,
}

impl Image {
    /// The same image gives the same bytes on every computer.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("an image is plain data")
    }

    /// Gives nothing for bytes that are cut short or have more behind them. Other damage may go unnoticed.
    pub fn from_bytes(bytes: &[u8]) -> Option<Image> {
        let (image, rest) = postcard::take_from_bytes(bytes).ok()?;
        rest.is_empty().then_some(image)
    }
}

/// A function that a host can call. Its code takes no arguments: it finds them in the machine, and leaves the error
/// or `NONE` there, and the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// In `Image::code`.
    pub start: u32,
    pub result: ResultKind,
}

/// The place of a constant that is computed on first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantSlot(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Isolation {
    /// A program: nobody asks whether it has touched the outside.
    #[default]
    None,
    /// Tests: whatever reads a constant that touched the outside does so too.
    EachRun,
}
