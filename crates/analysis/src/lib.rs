//! Resolves names and checks types, on demand, and gives every function as a typed tree.

mod body;
mod check_file;
pub mod checked;
mod declarations;
mod dependencies;
mod fingerprint;
mod functions;
mod generated;
pub mod hints;
pub mod index;
mod literals;
mod messages;
mod mutants;
mod prepare;
mod program;
mod sections;
pub mod sources;
mod tools;
pub mod tree;
pub mod types;
pub mod walk;

pub use checked::{Cases, CheckedFile, Claim, Piece, Prepared, Problem, Test, TestForm};
pub use declarations::capitalised;
pub use declarations::precedence::{name_ranks_last, type_ranks_last};
pub use dependencies::Input;
pub use fingerprint::{Fingerprint, Fingerprints};
pub use generated::hosting::{Callable, Generics, HostedRecord, HostedTrait, Receiver};
pub use generated::repl::{ReplEntry, ReplLocal};
pub use literals::Literals;
pub use mutants::{Change, Edit, Subject};
pub use program::Program;
pub use tools::code_lines::{CodeLine, LineForm, MethodPlace};
pub use tools::notation::{WrittenMember, WrittenPart, WrittenTypes};
pub use tools::probes::{Examples, Offer, OperationKind};
pub use tools::variants::{EditedCode, Probe};
