//! A compiled program as plain data.

use crate::ResultKind;
use crate::error::FunctionName;
use crate::memory::statics::Statics;
use crate::shape::{Representation, Shape, ShapeId};

#[derive(Clone, Debug, Default, PartialEq)]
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

/// A function that a host can call. Its code takes no arguments: it finds them in the machine, and leaves the error
/// or `NONE` there, and the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// In `Image::code`.
    pub start: u32,
    pub result: ResultKind,
}

/// The place of a constant that is computed on first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantSlot(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    /// A program: nobody asks whether it has touched the outside.
    #[default]
    None,
    /// Tests: whatever reads a constant that touched the outside does so too.
    EachRun,
}
