//! Takes the IR of a whole program to graphs that a native back end can translate node by node.
//!
//! `build` makes a graph of each function, in SSA form and without reference counts, so that every value is
//! immutable and code can be moved and dropped freely. `pipeline` lists the `passes` that follow, which ask
//! `analysis` for facts. In debug builds `verify` checks the graphs after each pass.

mod analysis;
mod build;
mod graph;
mod kernel;
mod listing;
mod module;
mod operation;
mod pass_manager;
mod passes;
mod pipeline;
mod ssa_repair;
mod tidy;
mod verify;

pub use analysis::flow::Flow;
pub use graph::{Block, BlockId, CallSite, Callee, Exit, Graph, GraphId, Node, Value};
pub use kernel::{
    Access, FEWEST_ROUNDS, Input, Instruction, Kernel, LaneOperator, MOST_LISTS, NO_SUM, Piece, ROUNDS_AT_ONCE, Vector,
};
pub use listing::{list_graphs, list_ir, list_pass, pass_names, routine_name};
pub use module::{Loops, Mode, Module, Source};
pub use operation::{Integer, Operation, Part, Presence, SATURATED, Sharing, exact_reciprocal};

/// The graphs of all that the entries can reach.
pub fn prepare(source: &mut dyn Source, entries: &[strict_ir::FunctionId], mode: Mode) -> Module {
    let mut module = build::module(source, entries, mode);
    pass_manager::run(&mut module, None);
    module
}
