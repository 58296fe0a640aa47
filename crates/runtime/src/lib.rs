//! Values, memory and primitives: everything that a running Strict program needs, on any back end.

mod shape;

pub use shape::{Field, RecordShape, Representation, Shape, ShapeId};
