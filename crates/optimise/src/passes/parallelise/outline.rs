//! Writes the two entries of a loop: the map and the fold.

use rustc_hash::FxHashMap;
use strict_runtime::Primitive;
use strict_runtime::Representation::{self, Counted, Number, Plain};

use super::counted::{CountedLoop, Counter};
use super::division::{Division, Half, appended_character};
use super::handover::{Handover, keep_doubts};
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, CallSite, Callee, Exit, Graph, Value, Values};
use crate::operation::{Integer, Operation, Sharing};
use crate::tidy::Unused;

/// `captured, skipped, rounds`: after skipping some rounds, writes the notes of the next. Says whether all of them
/// ended as usual.
pub(super) fn map(source: &Graph, handover: &Handover, presences: &Presences) -> Graph {
    let mut copy = Outline::new(source, handover, presences, Half::Map, &[Counted, Plain, Plain]);
    let (counted, division) = (copy.counted, copy.division);
    let &[_, skipped, rounds] = copy.graph.parameters() else { unreachable!("it has three") };
    let (mut block, mut starts) = (BlockId::ENTRY, Values::new());
    for &counter in &counted.counters {
        let (first, step) = (copy.value(counter.parameter), copy.value(counter.step));
        block = copy.require_exact(block, first, step);
        starts.push(copy.advanced(block, first, step, skipped));
    }
    copy.enter_loop(block, starts, rounds);
    for &id in counted.blocks.iter().filter(|&&id| division.is_in_map(id)) {
        let block = copy.start(id);
        for &value in division.notes(id) {
            let value = copy.value(value);
            copy.note(block, value);
        }
        if id == counted.latch {
            let done = copy.repeat(block);
            copy.graph[done].exit = Exit::Return(Values::from_slice(&[copy.graph.integer(1)]));
        } else {
            copy.graph[block].exit = copy.map_exit(id);
        }
    }
    copy.finish()
}

/// `captured, state, rounds, has_ended`: reads the notes of some rounds, and gives the state after them.
pub(super) fn fold(source: &Graph, handover: &Handover, presences: &Presences) -> Graph {
    let mut copy = Outline::new(source, handover, presences, Half::Fold, &[Counted, Counted, Plain, Plain]);
    let (counted, division) = (copy.counted, copy.division);
    let &[_, state, rounds, has_ended] = copy.graph.parameters() else { unreachable!("it has four") };
    let before = handover.state_layout.unpack(&mut copy.graph, BlockId::ENTRY, state);
    let carried = &source[counted.head()].parameters;
    let totals = carried.iter().zip(&before).filter(|&(&parameter, _)| division.is_in_fold(parameter));
    copy.enter_loop(BlockId::ENTRY, totals.map(|(_, &total)| total).collect(), rounds);
    for &id in &counted.blocks {
        let block = copy.start(id);
        if id != counted.latch {
            copy.graph[block].exit = copy.fold_exit(id);
            continue;
        }
        let done = copy.repeat(block);
        let mut after = Vec::new();
        for (field, &value) in handover.outcome.iter().enumerate() {
            after.push(match carried.get(field).and_then(|&parameter| counted.counter(parameter)) {
                Some(Counter { step, .. }) => {
                    let step = copy.value(step);
                    copy.advanced(done, before[field], step, rounds)
                }
                None => copy.value(value),
            });
        }
        after.push(has_ended);
        let state = handover.state_layout.pack(&mut copy.graph, done, &after);
        copy.graph[done].exit = Exit::Return(Values::from_slice(&[state]));
    }
    copy.finish()
}

/// One half of a loop, being copied.
struct Outline<'a> {
    source: &'a Graph,
    counted: &'a CountedLoop,
    division: &'a Division,
    presences: &'a Presences,
    half: Half,
    graph: Graph,
    blocks: FxHashMap<BlockId, BlockId>,
    values: FxHashMap<Value, Value>,
    /// What the fold has recalled, by the block that noted it.
    recalled: FxHashMap<(BlockId, Value), Value>,
    noting_block: BlockId,
    doubted: Vec<Value>,
}

impl<'a> Outline<'a> {
    fn new(
        source: &'a Graph,
        handover: &'a Handover,
        presences: &'a Presences,
        half: Half,
        parameters: &[Representation],
    ) -> Outline<'a> {
        let (name, result) = if half == Half::Map { ("map", Plain) } else { ("fold", Counted) };
        let mut graph = Graph::new(format!("{name} in {}", source.name), parameters, &[result], &[]);
        graph.borrowed = vec![0];
        let record = graph.parameters()[0];
        let captured = handover.captured_layout.unpack(&mut graph, BlockId::ENTRY, record);
        let mut copy = Outline {
            source,
            counted: &handover.counted,
            division: &handover.division,
            presences,
            half,
            graph,
            blocks: FxHashMap::default(),
            values: FxHashMap::default(),
            recalled: FxHashMap::default(),
            noting_block: BlockId::ENTRY,
            doubted: Vec::new(),
        };
        for (&original, field) in handover.captured.iter().zip(captured) {
            copy.define(original, field);
        }
        copy
    }

    /// Makes the loop's blocks. The head gets one more parameter, for the rounds that are left.
    fn enter_loop(&mut self, entrance: BlockId, mut arguments: Values, rounds: Value) {
        for &id in &self.counted.blocks {
            let mut parameters = self.source[id].parameters.clone();
            parameters.retain(|&mut parameter| self.division.half(parameter) == self.half);
            let mut representations = self.source.representations(&parameters);
            representations.extend((id == self.counted.head()).then_some(Plain));
            let block = self.graph.add_block(&representations);
            self.graph[block].is_unlikely = self.source[id].is_unlikely;
            self.blocks.insert(id, block);
            for (original, parameter) in parameters.into_iter().zip(self.graph[block].parameters.clone()) {
                self.define(original, parameter);
            }
        }
        arguments.push(rounds);
        self.graph[entrance].exit = Exit::Jump(self.blocks[&self.counted.head()], arguments);
    }

    fn define(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
        if self.presences.is_doubted(original) {
            self.doubted.push(copy);
        }
    }

    fn value(&mut self, original: Value) -> Value {
        let known = self.recalled.get(&(self.noting_block, original)).or_else(|| self.values.get(&original));
        known.copied().unwrap_or_else(|| {
            let node = &self.source[original];
            assert!(node.operation.is_literal(), "{:?} is neither captured nor noted", node.operation);
            self.graph.literal(node.operation.clone(), node.representation)
        })
    }

    fn all_values(&mut self, originals: &[Value]) -> Values {
        originals.iter().map(|&original| self.value(original)).collect()
    }

    /// Copies this half's nodes of a block.
    fn start(&mut self, id: BlockId) -> BlockId {
        let block = self.blocks[&id];
        self.noting_block = self.division.noting_block(id);
        let notes = if self.half == Half::Fold { self.division.notes(id) } else { &[] };
        for &original in notes {
            let value = self.recall(block, self.source[original].representation);
            self.recalled.insert((id, original), value);
            if self.presences.is_doubted(original) {
                self.doubted.push(value);
            }
        }
        for &original in &self.source[id].nodes {
            if self.division.half(original) == self.half {
                let inputs = self.all_values(&self.source[original].inputs);
                let value = self.graph.append_copy(block, self.source, original, &inputs);
                self.define(original, value);
            }
        }
        block
    }

    fn note(&mut self, block: BlockId, value: Value) {
        self.graph.append(block, Operation::Sharing(Sharing::Note), &[value], Plain);
    }

    fn recall(&mut self, block: BlockId, representation: Representation) -> Value {
        self.graph.append(block, Operation::Sharing(Sharing::Recall), &[], representation)
    }

    fn map_exit(&mut self, id: BlockId) -> Exit {
        let (exit, onward) = (&self.source[id].exit, self.counted.onward(self.source, id));
        if let Exit::Jump(target, arguments) = exit {
            return self.jump(*target, arguments);
        }
        if id == self.counted.test || self.division.folds_exit(self.source, id) {
            let skip = self.jump(self.division.meeting(id), &[]);
            let Some(character) = appended_character(exit).filter(|_| onward.len() < exit.successors().len()) else {
                return skip;
            };
            let (success, failure) = (self.graph.add_block(&[Counted]), Some(self.giving_up(&[Counted])));
            self.graph[success].exit = skip;
            let (callee, arguments) =
                (Callee::Routine(Primitive::CharacterToText.into()), self.all_values(&[character]));
            return Exit::Call(CallSite { callee, arguments, success, failure });
        }
        if self.division.is_followed(id) {
            for (next, outcome) in onward.into_iter().zip([1, 0]) {
                let outcome = self.graph.integer(outcome);
                self.note(self.blocks[&next], outcome);
            }
        }
        let mut exit = self.with_own_inputs(exit);
        exit.rename_successors(|next| match self.blocks.get(&next) {
            Some(&block) => block,
            None => self.giving_up(&self.source.representations(&self.source[next].parameters)),
        });
        exit
    }

    fn fold_exit(&mut self, id: BlockId) -> Exit {
        let exit = &self.source[id].exit;
        if let Exit::Jump(target, arguments) = exit {
            return self.jump(*target, arguments);
        }
        if self.division.is_followed(id) {
            let onward = self.counted.onward(self.source, id);
            return Exit::Branch(self.recall(self.blocks[&id], Plain), [0, 1].map(|way| self.blocks[&onward[way]]));
        }
        if !self.division.folds_exit(self.source, id) {
            return self.jump(self.division.meeting(id), &[]);
        }
        let mut exit = self.with_own_inputs(exit);
        if let Exit::Call(call) = &mut exit {
            call.failure.take_if(|failure| !self.counted.contains(*failure));
        }
        exit.rename_successors(|next| self.blocks[&next]);
        exit
    }

    fn with_own_inputs(&mut self, exit: &Exit) -> Exit {
        let mut exit = exit.clone();
        for input in exit.inputs_mut() {
            *input = self.value(*input);
        }
        exit
    }

    fn jump(&mut self, target: BlockId, arguments: &[Value]) -> Exit {
        let arguments = self.division.arguments(self.source, target, arguments, self.half);
        Exit::Jump(self.blocks[&target], self.all_values(&arguments))
    }

    /// A block that ends the map after a round that the loop itself must run.
    fn giving_up(&mut self, parameters: &[Representation]) -> BlockId {
        let block = self.graph.add_unlikely_block(parameters);
        self.graph[block].exit = Exit::Return(Values::from_slice(&[self.graph.integer(0)]));
        block
    }

    /// Ends the latch, and gives the block that follows the last round.
    fn repeat(&mut self, latch: BlockId) -> BlockId {
        let mut jump = self.jump(self.counted.head(), self.source[self.counted.latch].exit.inputs());
        let Exit::Jump(head, arguments) = &mut jump else { unreachable!("it was made as a jump") };
        let inputs = [*self.graph[*head].parameters.last().expect("it counts rounds"), self.graph.integer(-1)];
        let left = self.graph.append(latch, Integer::Add, &inputs, Plain);
        arguments.push(left);
        let [again, done] = [(); 2].map(|()| self.graph.add_block(&[]));
        (self.graph[latch].exit, self.graph[again].exit) = (Exit::Branch(left, [again, done]), jump);
        done
    }

    /// Gives the block that is reached only if multiplying the step gives what adding it again and again does.
    fn require_exact(&mut self, mut block: BlockId, first: Value, step: Value) -> BlockId {
        use Primitive::{NumberAbsolute, NumberEqual, NumberFloor, NumberLess};
        const SURELY_EXACT: f64 = (1u64 << 51) as f64;
        if self.graph[first].representation == Plain {
            return block;
        }
        let [one, largest] = [1.0, SURELY_EXACT].map(|number: f64| self.graph.word(number.to_bits(), Number));
        let checks = [
            (NumberFloor, first, NumberEqual, first),
            (NumberAbsolute, first, NumberLess, largest),
            (NumberAbsolute, step, NumberEqual, one),
        ];
        for (operation, input, comparison, other) in checks {
            let number = self.graph.append(block, operation, &[input], Number);
            let holds = self.graph.append(block, comparison, &[number, other], Plain);
            let ways = [self.graph.add_block(&[]), self.giving_up(&[])];
            self.graph[block].exit = Exit::Branch(holds, ways);
            block = ways[0];
        }
        block
    }

    /// A counter after some rounds.
    fn advanced(&mut self, block: BlockId, first: Value, step: Value, rounds: Value) -> Value {
        let graph = &mut self.graph;
        if graph[first].representation == Plain {
            let distance = graph.append(block, Integer::Multiply, &[rounds, step], Plain);
            return graph.append(block, Integer::Add, &[first, distance], Plain);
        }
        let count = graph.append(block, Operation::ToNumber, &[rounds], Number);
        let distance = graph.append(block, Primitive::NumberMultiply, &[count, step], Number);
        let moved = graph.append(block, Primitive::NumberAdd, &[first, distance], Number);
        // Adding 0 would make 0 of -0.
        graph.append(block, Operation::Select, &[rounds, moved, first], Number)
    }

    fn finish(mut self) -> Graph {
        self.graph.tidy(Unused::Dropped);
        keep_doubts(&mut self.graph, &self.doubted);
        self.graph
    }
}
