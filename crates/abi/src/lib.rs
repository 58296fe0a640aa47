//! What the compiler and the runtime agree on: the primitives, how values are held, limits, and numbers as text.
//!
//! The front end needs nothing else of the runtime, so it is compiled without it.

mod errors;
pub mod limits;
pub mod number;
mod primitive;
mod shape;
mod storage;
mod target;
mod value;

pub use errors::BUILT_IN_ERRORS;
pub use number::{NumberText, loses_digits, parse_number};
pub use primitive::codes::{Relation, SeriesId};
pub use primitive::{Effect, Parameter, Passing, Pattern, Primitive, ShapeArgument, Signature};
pub use shape::{Field, RecordShape, Shape, ShapeId};
pub use storage::{MOST_FLAT_FIELDS, Placement, Storage, unset_in_flat_list};
pub use target::{Architecture, System, Target};
pub use value::{NONE, Representation, ResultKind, UNSET_OBJECT, UNSET_PLAIN, Word};
