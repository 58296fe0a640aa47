//! Resolves names and checks types, on demand, and gives every function as a typed tree.

mod body;
mod check_file;
pub mod checked;
mod declarations;
mod dependencies;
mod fingerprint;
mod functions;
pub mod hints;
pub mod index;
mod literals;
mod messages;
mod mutants;
mod prepare;
mod program;
pub mod sources;
pub mod tree;
pub mod types;

pub use body::{Callable, Generics, HostedRecord, HostedTrait, Receiver};
pub use body::{CodeLine, EditedCode, LineForm, MethodPlace, Probe, ReplEntry, ReplLocal, walk};
pub use body::{Examples, Form, Offer};
pub use body::{WrittenPart, WrittenTypes};
pub use checked::{Cases, CheckedFile, Claim, Piece, Prepared, Problem, Test, TestForm};
pub use declarations::capitalised;
pub use dependencies::Input;
pub use fingerprint::{Fingerprint, Fingerprints};
pub use literals::Literals;
pub use mutants::{Change, Edit, Subject};
pub use program::Program;
