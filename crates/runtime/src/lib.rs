//! Values, memory and primitives: everything that a running Strict program needs, on any back end.
//!
//! # Safety
//!
//! Every `unsafe` function here, primitives included, has the same contract. Each word is a value of the type that
//! the function names, made by this runtime since its last `reset`, or immortal. A word that the function consumes is
//! owned by the caller, and one that it borrows stays alive during the call. A `ShapeId` describes its word.

// The contract above is stated once for all of them.
#![allow(clippy::missing_safety_doc)]

mod bytes;
mod case;
mod compare;
mod constants;
mod datum;
mod dictionary;
mod dictionary_index;
mod error;
mod exchange;
mod hash;
mod heap;
mod host;
mod interrupt;
mod kept;
#[cfg(launcher)]
mod launcher;
pub mod limits;
mod list;
mod list_search;
mod machine;
pub mod native;
pub mod number;
mod number_text;
mod object;
mod observe;
mod outside;
mod pages;
pub mod payload;
mod primitive;
mod print;
pub mod process;
mod recorder;
mod run;
mod runtime;
mod shape;
mod sort;
mod standard_input;
mod statics;
mod system_host;
mod text;
mod text_change;
mod text_forms;
mod text_search;
mod view;
mod words;
mod world;

pub use case::{Chooser, Refused, Relation};
pub use constants::{Constants, Wanted};
pub use datum::Datum;
pub use error::{BUILT_IN_ERRORS, ErrorReport, FunctionName, Site, TraceLine, error_name_matches};
pub use exchange::{Answerer, Delivery, Exchange, NoAnswer, Question};
pub use heap::LARGEST_SMALL;
pub use host::{Change, DirectoryEntry, EntryKind, Failure, Host, HostResult, Input, Metadata, ProcessOutput};
pub use interrupt::until_interrupted;
pub use kept::Kept;
#[cfg(launcher)]
use launcher::main;
pub use list::position;
pub use number_text::{NumberText, parse_number};
pub use object::{Header, Kind, MOST_FIELDS, NONE, SequenceHeader, UNSET_OBJECT, UNSET_PLAIN, Word, offset};
pub use observe::{Difference, Side};
pub use pages::shed_idle_pages;
pub use primitive::{Effect, Parameter, Passing, Pattern, Primitive, PrimitiveFunction, ShapeArgument, Signature};
pub use recorder::{FIRST_VALUES, Recorder, SeriesId, Tally};
pub use run::{Argument, ResultKind, RunOutcome, Value};
pub use runtime::{Budget, ELEMENTS_PER_STEP, Failed, Outcome, Runtime, Status, Stop};
pub use shape::{Field, RecordShape, Representation, Shape, ShapeId};
pub use statics::Statics;
pub use system_host::SystemHost;
pub use words::{
    box_payload, box_shape, elements, empty_list, empty_text, fields, is_unique, length, read_text, retain, texts_equal,
};
