//! The primitives behind the package Json. A `Json` is a record of one member: `NONE` for null, or a box.

mod numeral;
mod read;
mod write;

pub(crate) use self::numeral::is_long_numeral;
use crate::memory::object::{Object, Word};
use crate::shape::view::Part;

/// The library's `Json.DeepestNesting`.
const DEEPEST_NESTING: usize = 1000;

/// Nothing for null.
#[inline]
fn content_of(json: Word) -> Option<Part> {
    // SAFETY: analysis has checked that the type is such a record.
    unsafe { Object::from_counted(Object::from_counted(json)?.field(0)) }.map(Part::in_box)
}
