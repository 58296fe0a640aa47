//! Values, memory and primitives: everything that a running Strict program needs, on any back end.
//!
//! WebAssembly has no operating system and cannot load machine code, so `system` and `native` are left out there. The
//! rest reaches the outside only through the `Host` that it is given.
//!
//! # Safety
//!
//! Every `unsafe` function here, primitives included, has the same contract. Each word is a value of the type that
//! the function names, made by this runtime since its last `reset`, or immortal. A word that the function consumes is
//! owned by the caller, and one that it borrows stays alive during the call. A `ShapeId` describes its word.

// The contract above is stated once for all of them.
#![allow(clippy::missing_safety_doc)]
// Some of the heap serves only native code.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod case;
mod constants;
mod dictionary;
mod error;
mod exchange;
mod interrupt;
mod list;
mod memory;
#[cfg(not(target_family = "wasm"))]
pub mod native;
pub mod number;
mod outside;
mod primitive;
mod recorder;
mod run;
mod runtime;
mod shape;
#[cfg(not(target_family = "wasm"))]
mod system;
mod text;

pub use case::{Chooser, Refused};
pub use constants::{Constants, Wanted};
pub use error::{ErrorReport, FunctionName, Site, TraceLine, error_name_matches};
pub use exchange::delivery::{Delivering, Mark};
pub use exchange::given::{Content, Elements, Entries, Given, Members};
pub use exchange::{Answerer, Exchange, NoAnswer, Question};
pub use interrupt::until_interrupted;
pub use list::position;
pub use memory::heap::LARGEST_SMALL;
pub use memory::kept::Kept;
pub use memory::object::{Header, Kind, MOST_FIELDS, NONE, SequenceHeader, UNSET_OBJECT, UNSET_PLAIN, Word, offset};
pub use memory::statics::Statics;
pub use memory::words::{box_payload, box_shape, elements, empty_list, fields, is_unique, length, read_text, retain};
pub use outside::host::{Change, DirectoryEntry, EntryKind, Failure, Host, HostResult, Input, Metadata, ProcessOutput};
#[cfg(not(target_family = "wasm"))]
pub use primitive::compute;
pub use primitive::{PrimitiveFunction, implementation};
pub use recorder::{FIRST_VALUES, Recorder, Tally};
pub use run::{Argument, RunOutcome, Value};
pub use runtime::{Budget, ELEMENTS_PER_STEP, Failed, Outcome, Runtime, Status, Stop};
pub use shape::datum::Datum;
pub use shape::observe::{Difference, Side};
pub use shape::{Field, RecordShape, Representation, Shape, ShapeId};
pub use strict_abi::{
    BUILT_IN_ERRORS, Effect, NumberText, Parameter, Passing, Pattern, Primitive, Relation, ResultKind, SeriesId,
    ShapeArgument, Signature, limits, loses_digits, parse_number,
};
#[cfg(not(target_family = "wasm"))]
pub use system::{Draft, SystemHost, process, replace_file};
