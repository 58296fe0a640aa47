//! Takes the IR of a whole program to graphs that a native back end can translate node by node.
//!
//! `build` makes a graph of each function, in SSA form and without reference counts, so that every value is
//! immutable and `passes` can move and drop code freely. `counts` then decides again who owns what, and
//! `versions` takes the checks out of small loops.

mod build;
mod calls;
mod changes;
mod counts;
mod display;
mod flow;
mod graph;
mod module;
mod operation;
mod passes;
mod presence;
mod rejoin;
mod threads;
mod tidy;
mod versions;

pub use flow::Flow;
pub use graph::{Block, BlockId, Call, Callee, Exit, Graph, GraphId, Node, Value};
pub use module::{Loops, Mode, Module, Source};
pub use operation::{Integer, Lane, Operation, Part, Presence, Sharing};

/// The graphs of all that the entries can reach.
pub fn prepare(source: &mut dyn Source, entries: &[strict_ir::FunctionId], mode: Mode) -> Module {
    let (mode, shared_loops) = match mode {
        Mode::Threaded(loops) => (Mode::Optimised, Some(loops)),
        other => (other, None),
    };
    let mut module = build::module(source, entries, mode);
    if mode == Mode::Optimised {
        passes::optimise(&mut module);
        changes::choose_borrowed_parameters(&mut module);
        passes::read_fields_before_calls(&mut module);
    }
    calls::drop_impossible_failures(&mut module);
    if let Some(loops) = shared_loops {
        threads::share_loops(&mut module, loops);
    }
    counts::add(&mut module);
    if mode == Mode::Optimised {
        module.graphs.iter_mut().for_each(versions::add_fast_loops);
    }
    threads::add_polls(&mut module, entries.len());
    if shared_loops != Some(Loops::Eligible) {
        calls::mark_seldom_called(&mut module);
    }
    module
}
