//! Values, memory and primitives: everything that a running Strict program needs, on any back end.
//!
//! WebAssembly has no operating system and cannot load machine code, so `system` and `native` are left out there. The
//! rest reaches the outside only through the `Host` that it is given.
//!
//! # Safety
//!
//! A value is a bare word, so Rust's types cannot tell a live object from any other number. The safety sections of
//! this crate use two terms for what a caller must know instead:
//!
//! - A word is *live* if it is a value of the type that the function names, and is either immortal, or was made by
//!   this runtime since its last `reset` and has an owner during the call. A `ShapeId` beside it describes it.
//! - A word is *owned* if it is live, and the caller hands over one of its owners.
//!
//! Every public function that follows a word is `unsafe`. Inside the crate, each word that is passed is live, and each
//! that a function consumes is owned. Private code keeps that invariant as a `Vec` keeps its length, and the `unsafe`
//! blocks that turn a word into an `Object` rest on it. `.ci/sanitize` checks it.

// Some of the heap serves only native code.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod case;
mod command_line;
mod constants;
mod decimal;
mod dictionary;
mod error;
mod exchange;
mod interrupt;
mod json;
mod list;
mod memory;
#[cfg(not(target_family = "wasm"))]
pub mod native;
pub mod number;
mod outside;
pub mod paths;
mod primitive;
mod recorder;
mod run;
mod runtime;
mod shape;
#[cfg(not(target_family = "wasm"))]
mod system;
mod text;
mod worker;

pub use case::{Chooser, Refused};
pub use constants::{Constants, Wanted};
pub use decimal::is_decimal;
pub use error::{ErrorReport, FunctionName, Site, TraceLine, error_name_matches};
pub use exchange::datum::Datum;
pub use exchange::delivery::{Delivering, Mark};
pub use exchange::given::{Content, Elements, Entries, Given, Members};
pub use exchange::{Answerer, NoAnswer, Question};
pub use interrupt::until_interrupted;
pub use list::position;
pub use memory::heap::{LARGEST_SMALL, separates_objects};
pub use memory::kept::Kept;
pub use memory::object::{Header, Kind, MOST_FIELDS, NONE, SequenceHeader, UNSET_OBJECT, UNSET_PLAIN, Word, offset};
pub use memory::statics::Statics;
pub use memory::words::{
    box_payload, box_shape, elements, empty_flat_list, empty_list, fields, is_unique, length, read_text, retain,
};
pub use outside::host::{
    Change, DirectoryEntry, EntryKind, Failure, Host, HostResult, Input, Lock, Metadata, ProcessOutput,
};
#[cfg(not(target_family = "wasm"))]
pub use primitive::compute;
pub use primitive::{PrimitiveFunction, implementation};
pub use recorder::{FIRST_VALUES, Recorder, Tally};
pub use run::{Argument, RunOutcome, Value};
pub use runtime::{Budget, ELEMENTS_PER_STEP, Failed, Outcome, Runtime, RuntimeId, Status, Stop};
pub use shape::observe::{Difference, Side};
pub use shape::{Field, RecordShape, Representation, Shape, ShapeId};
pub use strict_abi::{
    BUILT_IN_ERRORS, Effect, NumberText, Parameter, Passing, Pattern, Placement, Primitive, Relation, ResultKind,
    SeriesId, ShapeArgument, Signature, Storage, limits, loses_digits, parse_number, unset_in_flat_list,
};
#[cfg(not(target_family = "wasm"))]
pub use system::{Draft, SystemHost, process, replace_file};
pub use text::index::layout as text_index;
pub use text::part::layout as text_part;
pub use worker::start_worker;
