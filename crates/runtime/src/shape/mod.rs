//! Comparing, hashing and printing any value, by following its shape.

pub(crate) mod compare;
pub(crate) mod hash;
pub(crate) mod observe;
pub(crate) mod print;
pub(crate) mod view;

pub use strict_abi::{Field, RecordShape, Representation, Shape, ShapeId};
