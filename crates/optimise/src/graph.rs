//! A function in static single assignment (SSA) form: each value is made by one node, and never changes.
//!
//! A variable of the source becomes many values. Where paths with different ones join, the block has a parameter, and
//! each `Jump` to it passes an argument. A block that a branch or a call leads to has no other predecessor, so each
//! edge has a place for code of its own.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use strict_ir::FunctionId;
use strict_runtime::native::Routine;
use strict_runtime::{Passing, Representation, Word};

use crate::operation::{Integer, Operation};
use crate::passes::call_facts::CallFacts;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(Value, BlockId, GraphId);

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub operation: Operation,
    pub inputs: Values,
    pub representation: Representation,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Values,
    pub nodes: Vec<Value>,
    pub exit: Exit,
    /// An error starts here, or something else that is rare.
    pub is_unlikely: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Exit {
    #[default]
    Unreachable,
    Jump(BlockId, Values),
    /// Takes the first block unless the word is 0.
    Branch(Value, [BlockId; 2]),
    Call(CallSite),
    Return(Values),
    /// With the error, and the instance if one is handed back.
    Fail(Values),
}

#[derive(Clone, Debug)]
pub struct CallSite {
    pub callee: Callee,
    pub arguments: Values,
    /// Its parameters are the results.
    pub success: BlockId,
    /// Its parameters are what `Fail` hands over.
    pub failure: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Graph(GraphId),
    /// One that may raise an error.
    Routine(Routine),
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub name: String,
    /// Not all of them need be in use.
    pub nodes: Vec<Node>,
    /// The first has the function's parameters, and no predecessor. A tidy graph has them in reverse postorder.
    pub blocks: Vec<Block>,
    pub results: Vec<Representation>,
    /// What `Fail` hands over. Empty in a finished graph that cannot fail.
    pub failure: Vec<Representation>,
    /// In a finished graph: no loop or recursion calls it, and few places do.
    pub is_seldom_called: bool,
    /// The positions of the counted parameters that the caller keeps.
    pub(crate) borrowed: Vec<usize>,
    /// It only passes its arguments on to a graph with a better signature, and is always inlined.
    pub(crate) is_wrapper: bool,
    pub(crate) facts: CallFacts,
    /// The parameters of loops that stay Numbers, but are known to be whole, far from being rounded, and never -0.
    pub(crate) whole_totals: Vec<Value>,
    literals: FxHashMap<(Operation, Representation), Value>,
    /// For listings. The newest nodes may have no entry.
    locations: Vec<Option<Location>>,
}

/// The source line that a node comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location {
    pub function: FunctionId,
    pub line: u32,
}

impl Index<Value> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Graph {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);
}

impl Block {
    /// All that it defines: its parameters, and then its nodes.
    pub(crate) fn values(&self) -> impl Iterator<Item = Value> {
        self.parameters.iter().chain(&self.nodes).copied()
    }
}

impl Exit {
    pub fn inputs(&self) -> &[Value] {
        match self {
            Exit::Unreachable => &[],
            Exit::Branch(condition, _) => std::slice::from_ref(condition),
            Exit::Jump(_, values) | Exit::Return(values) | Exit::Fail(values) => values,
            Exit::Call(call) => &call.arguments,
        }
    }

    pub(crate) fn inputs_mut(&mut self) -> &mut [Value] {
        match self {
            Exit::Unreachable => &mut [],
            Exit::Branch(condition, _) => std::slice::from_mut(condition),
            Exit::Jump(_, values) | Exit::Return(values) | Exit::Fail(values) => values,
            Exit::Call(call) => &mut call.arguments,
        }
    }

    #[inline]
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            Exit::Jump(target, _) => smallvec![*target],
            Exit::Branch(_, targets) => SmallVec::from_buf(*targets),
            Exit::Call(CallSite { success, failure: Some(failure), .. }) => SmallVec::from_buf([*success, *failure]),
            Exit::Call(call) => smallvec![call.success],
            Exit::Unreachable | Exit::Return(_) | Exit::Fail(_) => SmallVec::new(),
        }
    }

    pub(crate) fn rename_successors(&mut self, mut rename: impl FnMut(BlockId) -> BlockId) {
        match self {
            Exit::Jump(target, _) => *target = rename(*target),
            Exit::Branch(_, targets) => *targets = targets.map(rename),
            Exit::Call(call) => (call.success, call.failure) = (rename(call.success), call.failure.map(rename)),
            Exit::Unreachable | Exit::Return(_) | Exit::Fail(_) => {}
        }
    }

    pub fn called_graph(&self) -> Option<GraphId> {
        match self {
            Exit::Call(CallSite { callee: Callee::Graph(callee), .. }) => Some(*callee),
            _ => None,
        }
    }
}

impl Graph {
    /// A graph with nothing but its first block.
    pub(crate) fn new(
        name: String,
        parameters: &[Representation],
        results: &[Representation],
        failure: &[Representation],
    ) -> Graph {
        let mut graph = Graph { name, results: results.to_vec(), failure: failure.to_vec(), ..Graph::default() };
        graph.add_block(parameters);
        graph
    }

    pub fn parameters(&self) -> &[Value] {
        &self[BlockId::ENTRY].parameters
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The nodes of all blocks.
    pub fn all_nodes(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| &block.nodes).copied()
    }

    /// The first result of the call that an exit makes.
    pub fn call_result(&self, exit: &Exit) -> Option<Value> {
        let Exit::Call(call) = exit else { return None };
        self[call.success].parameters.first().copied()
    }

    pub(crate) fn location(&self, value: Value) -> Option<Location> {
        *self.locations.get(value.index())?
    }

    /// Gives a location to the newest nodes.
    pub(crate) fn locate_nodes_from(&mut self, first: usize, location: Option<Location>) {
        self.locations.resize(first, None);
        self.locations.resize(self.nodes.len(), location);
    }

    pub fn is_counted(&self, value: Value) -> bool {
        self[value].representation == Representation::Counted
    }

    pub fn word_of(&self, value: Value) -> Option<Word> {
        match self[value].operation {
            Operation::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn number_of(&self, value: Value) -> Option<f64> {
        self.word_of(value).map(f64::from_bits)
    }

    /// An integer as another, if it is no literal, plus a literal.
    pub(crate) fn base_and_offset(&self, value: Value) -> (Option<Value>, i64) {
        let node = &self[value];
        match (&node.operation, node.inputs.last().and_then(|&last| self.word_of(last))) {
            (&Operation::Word(word), _) => (None, word as i64),
            (Operation::Integer(Integer::Add), Some(offset)) => (Some(node.inputs[0]), offset as i64),
            _ => (Some(value), 0),
        }
    }

    pub(crate) fn passing(&self, parameter: usize) -> Passing {
        if self.borrowed.contains(&parameter) { Passing::Borrowed } else { Passing::Consumed }
    }

    /// Whether it is a parameter that the caller keeps, so that it neither dies nor changes while the graph runs.
    pub fn is_borrowed(&self, value: Value) -> bool {
        self.borrowed.iter().any(|&position| self.parameters()[position] == value)
    }

    pub(crate) fn callees(&self) -> impl Iterator<Item = GraphId> {
        self.blocks.iter().filter_map(|block| block.exit.called_graph())
    }

    /// For a tidy graph, where only a loop jumps backwards.
    pub fn has_loop(&self) -> bool {
        self.block_ids().any(|id| matches!(self[id].exit, Exit::Jump(target, _) if target <= id))
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block.exit, Exit::Fail(_)))
    }

    /// A node that the caller must put into a block.
    pub(crate) fn add(
        &mut self,
        operation: impl Into<Operation>,
        inputs: &[Value],
        representation: Representation,
    ) -> Value {
        self.nodes.push(Node { operation: operation.into(), inputs: Values::from_slice(inputs), representation });
        Value(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn append(
        &mut self,
        block: BlockId,
        operation: impl Into<Operation>,
        inputs: &[Value],
        representation: Representation,
    ) -> Value {
        let value = self.add(operation, inputs, representation);
        self[block].nodes.push(value);
        value
    }

    /// Appends a copy of another graph's node, with other inputs.
    pub(crate) fn append_copy(&mut self, block: BlockId, source: &Graph, original: Value, inputs: &[Value]) -> Value {
        let copy = self.append(block, source[original].operation.clone(), inputs, source[original].representation);
        self.locate_nodes_from(copy.index(), source.location(original));
        copy
    }

    /// Puts new nodes right after the values that they are listed for. For a parameter that is the block's start.
    pub(crate) fn insert_after(&mut self, followers: &FxHashMap<Value, Vec<Value>>) {
        for block in &mut self.blocks {
            let mut nodes = Vec::with_capacity(block.nodes.len());
            for parameter in &block.parameters {
                nodes.extend(followers.get(parameter).into_iter().flatten());
            }
            for &node in &block.nodes {
                nodes.push(node);
                nodes.extend(followers.get(&node).into_iter().flatten());
            }
            block.nodes = nodes;
        }
    }

    pub(crate) fn literal(&mut self, operation: Operation, representation: Representation) -> Value {
        if let Some(&value) = self.literals.get(&(operation.clone(), representation)) {
            return value;
        }
        let value = self.add(operation.clone(), &[], representation);
        self.literals.insert((operation, representation), value);
        value
    }

    /// Takes back the newest nodes, which no block may hold.
    pub(crate) fn forget_nodes_from(&mut self, first: usize) {
        self.locations.truncate(first);
        for node in self.nodes.drain(first..).filter(|node| node.operation.is_literal()) {
            self.literals.remove(&(node.operation, node.representation));
        }
    }

    pub(crate) fn word(&mut self, word: Word, representation: Representation) -> Value {
        self.literal(Operation::Word(word), representation)
    }

    pub(crate) fn integer(&mut self, integer: i64) -> Value {
        self.word(integer as Word, Representation::Plain)
    }

    /// The literal for a word as statics hold it.
    pub(crate) fn static_word(&mut self, word: Word, representation: Representation) -> Value {
        match representation {
            Representation::Counted if word > strict_runtime::UNSET_OBJECT => {
                self.literal(Operation::Static(word as u32), representation)
            }
            _ => self.word(word, representation),
        }
    }

    /// The words that statics hold for some values, if all are literals.
    pub(crate) fn static_words(&self, values: &[Value]) -> Option<Vec<Word>> {
        let word = |&value: &Value| match self[self.resolve(value)].operation {
            Operation::Word(word) => Some(word),
            Operation::Static(object) => Some(Word::from(object)),
            _ => None,
        };
        values.iter().map(word).collect()
    }

    /// The same bits in a representation, by a node at the end of the block if need be.
    pub(crate) fn reinterpret(&mut self, block: BlockId, value: Value, representation: Representation) -> Value {
        match self.word_of(value) {
            _ if self[value].representation == representation => value,
            Some(word) => self.word(word, representation),
            None => self.append(block, Operation::Bits, &[value], representation),
        }
    }

    pub(crate) fn add_block(&mut self, parameters: &[Representation]) -> BlockId {
        let parameters = parameters.iter().map(|&each| self.add(Operation::Parameter, &[], each)).collect();
        self.blocks.push(Block { parameters, ..Block::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub(crate) fn add_unlikely_block(&mut self, parameters: &[Representation]) -> BlockId {
        let block = self.add_block(parameters);
        self[block].is_unlikely = true;
        block
    }

    /// Ends a block with a call whose error leaves the graph, and gives the blocks for success and failure.
    pub(crate) fn call(
        &mut self,
        block: BlockId,
        callee: Callee,
        arguments: Values,
        results: &[Representation],
    ) -> [BlockId; 2] {
        let success = self.add_block(results);
        let failure = self.add_unlikely_block(&self.failure.clone());
        self[failure].exit = Exit::Fail(self[failure].parameters.clone());
        let can_fail = !self.failure.is_empty();
        self[block].exit = Exit::Call(CallSite { callee, arguments, success, failure: can_fail.then_some(failure) });
        [success, failure]
    }

    pub(crate) fn representations(&self, values: &[Value]) -> Vec<Representation> {
        values.iter().map(|&value| self[value].representation).collect()
    }

    /// Lets `by` stand for a value. Its users learn of that when the graph is next tidied.
    pub(crate) fn replace(&mut self, value: Value, by: Value) {
        let by = self.resolve(by);
        debug_assert!(value != by && self[value].representation == self[by].representation);
        let node = &mut self[value];
        (node.operation, node.inputs) = (Operation::Replaced, smallvec![by]);
    }

    pub(crate) fn resolve(&self, mut value: Value) -> Value {
        while matches!(self[value].operation, Operation::Replaced) {
            value = self[value].inputs[0];
        }
        value
    }

    /// Visits each input of each node and exit.
    pub(crate) fn for_each_use(&self, mut visit: impl FnMut(BlockId, Option<Value>, Value)) {
        for id in self.block_ids() {
            for &user in &self[id].nodes {
                for &input in &self[user].inputs {
                    visit(id, Some(user), input);
                }
            }
            for &input in self[id].exit.inputs() {
                visit(id, None, input);
            }
        }
    }

    pub(crate) fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        self.for_each_use(|_, _, input| counts[input.index()] += 1);
        counts
    }

    /// The block of each value, and its position among the parameters there. Literals count as the entry's.
    pub(crate) fn homes(&self) -> Vec<(BlockId, usize)> {
        let mut homes = vec![(BlockId::ENTRY, 0); self.nodes.len()];
        for id in self.block_ids() {
            for (position, value) in self[id].values().enumerate() {
                homes[value.index()] = (id, position);
            }
        }
        homes
    }
}
