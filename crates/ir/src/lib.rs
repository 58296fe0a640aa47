//! The intermediate representation (IR): linear code on registers, in which loops and error paths are explicit.
//!
//! `lower` turns a typed tree into instructions, and the two passes of `ownership` finish them: see [`Stage`]. In
//! debug builds `verify` checks the function after each.

mod forwarding;
mod function;
mod instruction;
mod listing;
mod lower;
mod ownership;
mod shapes;
mod verify;

pub use forwarding::Forwarding;
pub use function::{Function, FunctionId, FunctionKind, OnError, Provision, Run, Selector, Stage, TraceName};
pub use instruction::{Callee, Instruction, Label, Operand, Operation, Register, Step, Test, representation_of};
pub use listing::{Symbols, prefix_of};
pub use lower::{Arrival, Lowering, Probe, Probes};
