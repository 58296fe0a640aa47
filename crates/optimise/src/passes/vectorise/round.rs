//! Turns what one round of a loop computes into a kernel.
//!
//! Both sides of a branch are computed, and a mask picks between them. A branch out of the loop is a check, and goes
//! into the mask of failures.

use rustc_hash::FxHashMap;
use strict_runtime::Representation::{Number, Plain};
use strict_runtime::{Placement, Primitive, Storage};

use super::lanes::{Lanes, Typed, Whole};
use super::{Loop, Plan};
use crate::graph::{BlockId, Exit, Graph, Value};
use crate::kernel::{Input, Instruction, Kernel, LaneOperator, MOST_LISTS, Vector};
use crate::operation::{Integer, Operation};

/// A total is followed through no more additions and joins than this, on all paths together.
const MOST_SUM_STEPS: usize = 32;

pub(super) struct Round<'a> {
    graph: &'a Graph,
    of: &'a Loop<'a>,
    pub lanes: Lanes,
    /// What each of the kernel's inputs stands for: a list if it has one, and a value.
    pub inputs: Vec<(Option<Value>, Value)>,
    known: FxHashMap<Value, Typed>,
    masks: FxHashMap<BlockId, Vector>,
    sum_steps: usize,
}

impl<'a> Round<'a> {
    pub fn new(graph: &'a Graph, of: &'a Loop, lane_bytes: u8) -> Round<'a> {
        let lanes = Lanes { kernel: Kernel { lane_bytes, scalar_cost: of.scalar_cost(graph), ..Kernel::default() } };
        Round {
            graph,
            of,
            lanes,
            inputs: Vec::new(),
            known: FxHashMap::default(),
            masks: FxHashMap::default(),
            sum_steps: 0,
        }
    }

    fn input(&mut self, input: Input, list: Option<Value>, value: Value) -> usize {
        self.inputs.iter().position(|&known| known == (list, value)).unwrap_or_else(|| {
            self.lanes.kernel.inputs.push(input);
            self.inputs.push((list, value));
            self.inputs.len() - 1
        })
    }

    /// The input for the elements at a position, if that moves by one in each round.
    pub fn list(&mut self, list: Value, position: Value, stride: u8) -> Option<usize> {
        let position = self.of.counting(self.graph, position).filter(|_| self.of.is_outside(list))?;
        Some(self.input(Input::List { stride }, Some(list), position))
    }

    /// The first input, which a node for appending then fills in.
    pub fn growing_list(&mut self, list: Value, stride: u8) {
        self.input(Input::List { stride }, Some(list), list);
    }

    pub fn value(&mut self, value: Value) -> Option<Typed> {
        if let Some(&known) = self.known.get(&value) {
            return Some(known);
        }
        let typed = if self.of.is_outside(value) {
            self.fixed(value)?
        } else if let Some(counter) = self.of.counting(self.graph, value) {
            self.whole_input(Input::Counter, counter, 0)?
        } else {
            self.computed(value)?
        };
        self.known.insert(value, typed);
        Some(typed)
    }

    fn whole(&mut self, value: Value) -> Option<Whole> {
        let typed = self.value(value)?;
        self.lanes.as_whole(typed)
    }

    fn mask(&mut self, value: Value) -> Option<Vector> {
        let typed = self.value(value)?;
        self.lanes.as_mask(typed)
    }

    fn fixed(&mut self, value: Value) -> Option<Typed> {
        let instruction = match (self.graph[value].representation, self.graph.word_of(value)) {
            (Plain, Some(word)) => return self.lanes.literal((word as i64).into()).map(Typed::Whole),
            (Plain, None) => return self.whole_input(Input::Integer, value, i32::MIN),
            (Number, Some(word)) => Instruction::Literal(word as i64),
            (Number, None) => Instruction::Input(self.input(Input::Number, None, value)),
            _ => return None,
        };
        let vector = self.lanes.add(instruction);
        self.lanes.number(vector)
    }

    fn whole_input(&mut self, input: Input, value: Value, low: i32) -> Option<Typed> {
        let input = self.input(input, None, value);
        let vector = self.lanes.add(Instruction::Input(input));
        self.lanes.bounded(vector, low.into(), i32::MAX.into()).map(Typed::Whole)
    }

    fn computed(&mut self, value: Value) -> Option<Typed> {
        let node = &self.graph[value];
        match (&node.operation, &node.inputs[..]) {
            (Operation::Parameter, _) => self.joined(value, Self::value),
            (&Operation::Element(place), &[list, position]) => {
                if place.storage == Storage::Word && node.representation != Number {
                    return None;
                }
                let list = self.list(list, position, place.stride)?;
                self.lanes.load(list, place)
            }
            (Operation::Select, &[condition, then, otherwise]) => {
                let (mask, then, otherwise) = (self.mask(condition)?, self.value(then)?, self.value(otherwise)?);
                self.lanes.select(mask, then, otherwise)
            }
            (Operation::Same, &[left, right]) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.lanes.same(left, right)
            }
            (&Operation::Integer(operation), &[left, right]) => {
                let (left, right) = (self.whole(left)?, self.whole(right)?);
                self.lanes.integer(operation, left, right)
            }
            (Operation::ToNumber | Operation::Widen(_), &[integer]) => {
                let integer = self.whole(integer)?;
                self.lanes.whole_to_number(integer)
            }
            (Operation::ToInteger, &[number]) => self.whole_number(number).map(Typed::Whole),
            (operation, &[left, right] | &[left @ right]) => {
                let primitive = operation.primitive().filter(|primitive| primitive.is_arithmetic())?;
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.lanes.primitive(primitive, left, right)
            }
            _ => None,
        }
    }

    /// The integer of a value that is one, or a Number that is known to be whole and small.
    fn whole_number(&mut self, value: Value) -> Option<Whole> {
        let node = &self.graph[value];
        match (&node.operation, self.graph.number_of(value)) {
            _ if node.representation == Plain => self.whole(value),
            (_, Some(number)) => self.lanes.literal((number as i64).into()),
            (Operation::ToNumber | Operation::Widen(_), _) => self.whole(node.inputs[0]),
            _ => {
                let number = self.value(value)?;
                self.lanes.number_to_whole(number)
            }
        }
    }

    /// Picks among what `convert` makes of the arguments for a parameter, by the way that each round has come.
    fn joined(&mut self, parameter: Value, convert: impl Fn(&mut Self, Value) -> Option<Typed>) -> Option<Typed> {
        let (block, position) = self.of.homes[parameter.index()];
        if block == self.of.counted.head {
            return None;
        }
        let (&last, others) = self.of.flow.predecessors(block).split_last()?;
        let mut picked = convert(self, self.graph[last].exit.inputs()[position])?;
        for &from in others {
            let argument = convert(self, self.graph[from].exit.inputs()[position])?;
            let mask = self.reaching(from)?;
            picked = self.lanes.select(mask, argument, picked)?;
        }
        Some(picked)
    }

    /// The mask of the rounds that reach a block. Those that have failed may be among them.
    fn reaching(&mut self, block: BlockId) -> Option<Vector> {
        if self.of.flow.dominates(block, self.of.counted.latch) {
            return Some(self.lanes.all_rounds());
        }
        if let Some(&known) = self.masks.get(&block) {
            return Some(known);
        }
        let mut masks = Vec::new();
        for &from in self.of.flow.predecessors(block) {
            let is_choice = self.graph[from].exit.successors().iter().all(|&next| self.of.contains(next));
            masks.push(if is_choice { self.taking(from, block)? } else { self.reaching(from)? });
        }
        let mask = masks.into_iter().reduce(|left, right| self.lanes.apply(LaneOperator::Or, left, right))?;
        self.masks.insert(block, mask);
        Some(mask)
    }

    /// The mask of the rounds that go from one block to another.
    fn taking(&mut self, from: BlockId, to: BlockId) -> Option<Vector> {
        let reached = self.reaching(from)?;
        let Exit::Branch(condition, [taken, _]) = self.graph[from].exit else { return Some(reached) };
        let holds = self.mask(condition)?;
        let goes = if to == taken { holds } else { self.lanes.not(holds) };
        Some(self.lanes.and(reached, goes))
    }

    /// What a place of the stored list holds after a store in a block, which some rounds may not reach.
    pub fn after_store(&mut self, block: BlockId, place: Placement, new: Value, old: Option<Typed>) -> Option<Typed> {
        let new = self.value(new)?;
        if self.of.flow.dominates(block, self.of.counted.latch) {
            return Some(new);
        }
        let (mask, old) = (self.reaching(block)?, old.or_else(|| self.lanes.load(0, place))?);
        self.lanes.select(mask, new, old)
    }

    /// By how much `value` exceeds `total`, if it is that plus what does not depend on it.
    pub fn term(&mut self, total: Value, value: Value) -> Option<Typed> {
        if value == total {
            return self.lanes.literal(0).map(Typed::Whole);
        }
        self.sum_steps += 1;
        if self.sum_steps > MOST_SUM_STEPS || self.of.is_outside(value) {
            return None;
        }
        let node = &self.graph[value];
        let operation = match (&node.operation, node.operation.primitive()) {
            (Operation::Parameter, _) => return self.joined(value, |this, argument| this.term(total, argument)),
            (Operation::Select, _) => {
                let (then, otherwise) = (self.term(total, node.inputs[1])?, self.term(total, node.inputs[2])?);
                let mask = self.mask(node.inputs[0])?;
                return self.lanes.select(mask, then, otherwise);
            }
            (Operation::Integer(Integer::Add), _) | (_, Some(Primitive::NumberAdd)) => Integer::Add,
            (Operation::Integer(Integer::Subtract), _) | (_, Some(Primitive::NumberSubtract)) => Integer::Subtract,
            _ => return None,
        };
        let (earlier, added) = match self.term(total, node.inputs[0]) {
            Some(earlier) => (earlier, node.inputs[1]),
            None if operation == Integer::Add => (self.term(total, node.inputs[1])?, node.inputs[0]),
            None => return None,
        };
        let (earlier, added) = (self.lanes.as_whole(earlier)?, self.whole_number(added)?);
        self.lanes.integer(operation, earlier, added)
    }

    /// Adds the checks, and gives nothing unless the kernel is worth it.
    pub fn finish(mut self) -> Option<Plan> {
        for &block in &self.of.counted.blocks {
            let Exit::Branch(condition, sides) = self.graph[block].exit else { continue };
            let Some(&exit) = sides.iter().find(|&&side| !self.of.contains(side)) else { continue };
            if sides[0] == self.of.counted.latch || exit == sides[1] && self.checks_position(condition) {
                continue;
            }
            let (fails, earlier) = (self.taking(block, exit)?, self.lanes.kernel.failures);
            self.lanes.kernel.failures =
                Some(earlier.map_or(fails, |earlier| self.lanes.apply(LaneOperator::Or, earlier, fails)));
        }
        let kernel = self.lanes.kernel;
        let lists = self.inputs.iter().filter(|(list, _)| list.is_some()).count();
        // A list or a counter bounds the time that a kernel takes, in which a worker cannot be interrupted.
        let is_bounded = lists > 0 || kernel.inputs.contains(&Input::Counter);
        (is_bounded && lists <= MOST_LISTS && kernel.pays(32)).then_some((kernel, self.inputs))
    }

    /// Whether a condition only says that an element of an input exists, which the node finds out for all rounds.
    fn checks_position(&self, condition: Value) -> bool {
        let (test, graph) = (&self.graph[condition], self.graph);
        let (Operation::Integer(Integer::Below | Integer::Less), &[position, length]) =
            (&test.operation, &test.inputs[..])
        else {
            return false;
        };
        graph[length].operation == Operation::Length
            && self
                .of
                .counting(graph, position)
                .is_some_and(|it| self.inputs.contains(&(Some(graph[length].inputs[0]), it)))
    }
}
