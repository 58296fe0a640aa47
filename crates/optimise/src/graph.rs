//! A function in SSA form: blocks with parameters, and nodes that each give one value.
//!
//! Only a `Jump` passes arguments. A block that a branch or a call leads to has no other predecessor.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use strict_runtime::native::Routine;
use strict_runtime::{Passing, Representation, Word};

use crate::operation::{Integer, Operation};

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
    Call(Call),
    Return(Values),
    /// With the error, and the instance if one is handed back.
    Fail(Values),
}

#[derive(Clone, Debug)]
pub struct Call {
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
    literals: FxHashMap<(Operation, Representation), Value>,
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

    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            Exit::Jump(target, _) => smallvec![*target],
            Exit::Branch(_, targets) => SmallVec::from_buf(*targets),
            Exit::Call(call) => [call.success].into_iter().chain(call.failure).collect(),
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
            Exit::Call(Call { callee: Callee::Graph(callee), .. }) => Some(*callee),
            _ => None,
        }
    }
}

impl Graph {
    pub fn parameters(&self) -> &[Value] {
        &self[BlockId::ENTRY].parameters
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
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

    pub(crate) fn callees(&self) -> impl Iterator<Item = GraphId> {
        self.blocks.iter().filter_map(|block| block.exit.called_graph())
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

    pub(crate) fn representations(&self, values: &[Value]) -> Vec<Representation> {
        values.iter().map(|&value| self[value].representation).collect()
    }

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
                self[user].inputs.iter().for_each(|&input| visit(id, Some(user), input));
            }
            self[id].exit.inputs().iter().for_each(|&input| visit(id, None, input));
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
            for (position, value) in self[id].parameters.iter().chain(&self[id].nodes).enumerate() {
                homes[value.index()] = (id, position);
            }
        }
        homes
    }
}
