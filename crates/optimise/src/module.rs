//! A whole program: its graphs, and the data that they name.

use strict_ir::{Function, FunctionId};
use strict_runtime::{FunctionName, Representation, ResultKind, Shape, ShapeId, Statics, Word};

use crate::graph::{Graph, GraphId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As fast as it can be made. It counts no steps of its own.
    Optimised,
    /// The same, with more entries after the given ones, through which the runtime shares loops among threads.
    Threaded(Loops),
    /// As written, taking steps and memory where the VM does.
    CountingSteps,
    /// The same, and it tells the machine's line hook where it is.
    TellingLines,
}

/// The loops that threads may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loops {
    /// Those whose rounds are not too light to gain from it.
    Heavy,
    /// To test the toolchain. All code then counts as often run, so that small programs try its fast forms too.
    Eligible,
}

/// Where a program comes from.
pub trait Source {
    fn function(&mut self, id: FunctionId) -> Function;

    /// Of a shape that a function has named, or one within it.
    fn shape(&self, id: ShapeId) -> Shape;

    /// The value of a constant, if that is quickly computed without the outside. An object is added to `statics`.
    fn constant(&mut self, id: FunctionId, statics: &mut Statics) -> Option<Word>;
}

#[derive(Default)]
pub struct Module {
    pub graphs: Vec<Graph>,
    /// No graph calls these. They own the arguments that they do not borrow.
    pub entries: Vec<(GraphId, ResultKind)>,
    pub statics: Statics,
    pub shapes: Vec<(ShapeId, Shape)>,
    pub trace_names: Vec<(u32, FunctionName)>,
    /// What the constant in each slot holds.
    pub constants: Vec<Representation>,
}

impl Module {
    pub fn is_entry(&self, graph: GraphId) -> bool {
        graph.index() < self.entries.len()
    }
}
