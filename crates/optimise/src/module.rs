//! A whole program: its graphs, and the data that they name.

use std::ops::{Index, IndexMut};

use strict_ir::{Function, FunctionId, Stage, Symbols};
use strict_runtime::{FunctionName, Passing, Representation, ResultKind, Shape, ShapeId, Statics, Word};

use crate::graph::{Callee, Exit, Graph, GraphId};
use crate::operation::routine_passing;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// As fast as it can be made. It counts no steps of its own.
    #[default]
    Optimised,
    /// The same, with more entries after the given ones, through which the runtime shares loops among threads.
    Threaded(Loops),
    /// As written, taking steps and memory where the VM does.
    CountingSteps,
    /// The same, and it tells the machine's line hook where it is.
    TellingLines,
}

impl Mode {
    pub fn optimises(self) -> bool {
        matches!(self, Mode::Optimised | Mode::Threaded(_))
    }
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
    fn function(&mut self, id: FunctionId, stage: Stage) -> Function;

    /// The path and the text of a function's file.
    fn file(&self, id: FunctionId) -> (&str, &str);

    /// Of a shape that a function has named, or one within it.
    fn shape(&self, id: ShapeId) -> Shape;

    /// The value of a constant, if that is quickly computed without the outside. An object is added to `statics`.
    fn constant(&mut self, id: FunctionId, statics: &mut Statics) -> Option<Word>;
}

#[derive(Default)]
pub struct Module {
    pub mode: Mode,
    pub graphs: Vec<Graph>,
    /// No graph calls these. They own the arguments that they do not borrow.
    pub entries: Vec<(GraphId, ResultKind)>,
    pub statics: Statics,
    pub shapes: Vec<(ShapeId, Shape)>,
    pub trace_names: Vec<(u32, FunctionName)>,
    /// What the constant in each slot holds.
    pub constants: Vec<Representation>,
    /// The entries that worker threads run.
    pub(crate) maps: Vec<GraphId>,
    /// Those that graphs were built from, in that order.
    pub(crate) functions: Vec<FunctionId>,
    pub(crate) symbols: Symbols,
    /// Whether the graphs have their `Retain` and `Release` nodes.
    pub(crate) has_counts: bool,
}

impl Index<GraphId> for Module {
    type Output = Graph;

    fn index(&self, id: GraphId) -> &Graph {
        &self.graphs[id.index()]
    }
}

impl IndexMut<GraphId> for Module {
    fn index_mut(&mut self, id: GraphId) -> &mut Graph {
        &mut self.graphs[id.index()]
    }
}

impl Module {
    pub fn is_entry(&self, graph: GraphId) -> bool {
        graph.index() < self.entries.len()
    }

    pub fn graph_ids(&self) -> impl Iterator<Item = GraphId> + Clone + use<> {
        (0..self.graphs.len() as u32).map(GraphId)
    }

    pub(crate) fn graph_and_statics(&mut self, id: GraphId) -> (&mut Graph, &mut Statics) {
        (&mut self.graphs[id.index()], &mut self.statics)
    }

    /// What happens to a counted input of an exit.
    pub(crate) fn exit_passing(&self, exit: &Exit, position: usize) -> Passing {
        let Exit::Call(call) = exit else { return Passing::Consumed };
        match call.callee {
            Callee::Graph(callee) => self[callee].passing(position),
            Callee::Routine(routine) => routine_passing(routine, position),
        }
    }

    /// For when graphs have moved.
    pub(crate) fn rename_callees(&mut self, rename: impl Fn(GraphId) -> GraphId) {
        for block in self.graphs.iter_mut().flat_map(|graph| &mut graph.blocks) {
            if let Exit::Call(call) = &mut block.exit
                && let Callee::Graph(callee) = &mut call.callee
            {
                *callee = rename(*callee);
            }
        }
    }
}
