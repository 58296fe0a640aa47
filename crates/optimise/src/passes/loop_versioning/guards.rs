//! The code before a fast loop: what is computed once for it, and the conditions on which it may run.

use rustc_hash::{FxHashMap, FxHashSet};
use strict_runtime::Representation::{self, Plain};

use crate::graph::{BlockId, Exit, Graph, Node, Value, Values};
use crate::operation::{Integer, Operation};

pub(super) struct Guards {
    /// New nodes go to its end.
    pub block: BlockId,
    /// Where a failed guard leads.
    pub slow_round: BlockId,
    /// The values of the loop and of its copy that differ from round to round.
    pub varying: FxHashSet<Value>,
    known: FxHashMap<Node, Value>,
    outcomes: FxHashMap<Value, bool>,
}

impl Guards {
    pub fn new(graph: &mut Graph) -> Guards {
        Guards {
            block: graph.add_block(&[]),
            slow_round: graph.add_unlikely_block(&[]),
            varying: FxHashSet::default(),
            known: FxHashMap::default(),
            outcomes: FxHashMap::default(),
        }
    }

    pub fn is_fixed(&self, value: Value) -> bool {
        !self.varying.contains(&value)
    }

    pub fn known(&self, node: &Node) -> Option<Value> {
        self.known.get(node).copied()
    }

    pub fn outcome(&self, condition: Value) -> Option<bool> {
        self.outcomes.get(&condition).copied()
    }

    pub fn node(
        &mut self,
        graph: &mut Graph,
        operation: impl Into<Operation>,
        inputs: &[Value],
        representation: Representation,
    ) -> Value {
        let node = Node { operation: operation.into(), inputs: inputs.into(), representation };
        let add = |node: &Node| graph.append(self.block, node.operation.clone(), inputs, representation);
        *self.known.entry(node).or_insert_with_key(add)
    }

    pub fn require(&mut self, graph: &mut Graph, condition: Value, outcome: bool) {
        if self.outcomes.insert(condition, outcome) == Some(outcome) {
            return;
        }
        let (passed, failed) = (graph.add_block(&[]), graph.add_unlikely_block(&[]));
        graph[failed].exit = Exit::Jump(self.slow_round, Values::new());
        graph[self.block].exit = Exit::Branch(condition, if outcome { [passed, failed] } else { [failed, passed] });
        self.block = passed;
    }

    pub fn test(&mut self, graph: &mut Graph, operation: impl Into<Operation>, inputs: &[Value]) {
        let condition = self.node(graph, operation, inputs, Plain);
        self.require(graph, condition, true);
    }

    pub fn require_position(&mut self, graph: &mut Graph, sequence: Value, position: Value) {
        let length = self.node(graph, Operation::Length, &[sequence], Plain);
        self.test(graph, Integer::Below, &[position, length]);
    }
}
