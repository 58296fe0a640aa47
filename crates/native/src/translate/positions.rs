//! Turns an index into a position. A negative index counts from the end.
//!
//! A position is nearly always checked against the length at once. One unsigned comparison then does both for the usual
//! index, which is its own position.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use strict_optimise::{BlockId, Exit, Integer, Operation, Value};

use super::Translator;

impl Translator<'_> {
    pub fn position(&mut self, index: ir::Value, length: ir::Value) -> ir::Value {
        let is_negative = self.ins().icmp_imm_s(IntCC::SignedLessThan, index, 0);
        self.rarely(is_negative, [index], |this| [this.ins().iadd(index, length)])[0]
    }

    pub fn position_node(&mut self, node: Value) -> ir::Value {
        let inputs = &self.graph[node].inputs;
        let (index, length) = (self.value(inputs[0]), self.value(inputs[1]));
        if self.position_under_check() != Some(node) {
            return self.position(index, length);
        }
        // This serves any use that does not follow the check. Without one, Cranelift drops it.
        let is_negative = self.ins().icmp_imm_s(IntCC::SignedLessThan, index, 0);
        let from_end = self.ins().iadd(index, length);
        self.ins().select(is_negative, from_end, index)
    }

    /// The position that the current block makes, and ends by checking.
    pub fn position_under_check(&self) -> Option<Value> {
        let (graph, block) = (self.graph, &self.graph[self.block]);
        let Exit::Branch(check, [inside, _]) = block.exit else { return None };
        let &[position, length] = &graph[check].inputs[..] else { return None };
        let is_check = graph[check].operation == Operation::Integer(Integer::Below)
            && graph[position].operation == Operation::Position
            && graph[position].inputs[1] == length
            && block.nodes.ends_with(&[position, check]);
        (is_check && self.edge(inside).is_none() && self.flow.predecessors(inside).len() == 1).then_some(position)
    }

    pub fn check_position(&mut self, node: Value, [inside, outside]: [BlockId; 2]) {
        let inputs = &self.graph[node].inputs;
        let (index, length) = (self.value(inputs[0]), self.value(inputs[1]));
        let is_unusual = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        let [position] = self.rarely(is_unusual, [index], |this| {
            let (from_end, found) = (this.ins().iadd(index, length), this.new_block());
            let is_inside = this.ins().icmp(IntCC::UnsignedLessThan, from_end, length);
            let (failure, arguments) = this.destination(outside);
            this.ins().brif(is_inside, found, &[], failure, &arguments);
            this.start(found);
            [from_end]
        });
        self.checked_positions.insert(node, (inside, position));
        self.jump(self.blocks[inside.index()], &[]);
    }

    pub fn checked_position(&self, node: Value) -> Option<ir::Value> {
        let &(inside, position) = self.checked_positions.get(&node)?;
        self.flow.dominates(inside, self.block).then_some(position)
    }
}
