//! The intermediate representation: plain data in which loops, error paths and reference counts are explicit.
//!
//! `lower` turns a typed tree into instructions without counts, and `ownership` adds them.

mod display;
mod forwarding;
mod function;
mod instruction;
mod lower;
mod ownership;
mod shapes;

pub use forwarding::Forwarding;
pub use function::{Function, FunctionId, FunctionKind, OnError, Provision, Run, Selector, TraceName};
pub use instruction::{Callee, Instruction, Label, Operand, Operation, Register, Step, Test};
pub use lower::{Arrival, Lowering, Probe, Probes};
