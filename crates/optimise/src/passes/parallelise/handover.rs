//! How a loop gives rounds to the runtime and gets their outcome: in two records, on a rare path at its head.

use std::collections::BTreeSet;
use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_runtime::Representation::{self, Counted, Number, Plain};
use strict_runtime::native::Service;
use strict_runtime::{Header, Kind, MOST_FIELDS, NONE, Primitive, Statics, Word};

use super::counted::CountedLoop;
use super::division::Division;
use crate::analysis::flow::Flow;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::operation::{Operation, Sharing};

pub(super) struct Handover {
    pub counted: CountedLoop,
    pub division: Division,
    /// What the loop reads and does not change, and the counters at the first round that is handed over.
    pub captured: Vec<Value>,
    pub captured_layout: Layout,
    /// What a round leaves behind: an argument for each parameter of the head, then the rest of `read_later`.
    pub outcome: Vec<Value>,
    /// The fields of `outcome`, and then whether the loop has ended.
    pub state_layout: Layout,
    read_later: Vec<Value>,
    /// The blocks that only the loop's end leads to.
    later_blocks: Vec<BlockId>,
    constants: BTreeSet<u32>,
}

/// A record with fields in any order, whose slots have the counted ones first.
pub(super) struct Layout(Vec<Representation>);

impl Layout {
    /// The field in each slot.
    fn order(&self) -> impl Iterator<Item = usize> {
        let fields = |is_counted| (0..self.0.len()).filter(move |&field| (self.0[field] == Counted) == is_counted);
        fields(true).chain(fields(false))
    }

    pub fn pack(&self, graph: &mut Graph, block: BlockId, fields: &[Value]) -> Value {
        let header = Header::new(Kind::Record, fields.len(), self.0.iter().filter(|&&each| each == Counted).count());
        let slots: Values = self.order().map(|field| fields[field]).collect();
        graph.append(block, Operation::Record(header), &slots, Counted)
    }

    pub fn unpack(&self, graph: &mut Graph, block: BlockId, record: Value) -> Vec<Value> {
        let mut fields = vec![record; self.0.len()];
        for (slot, field) in (0..).zip(self.order()) {
            fields[field] = graph.append(block, Operation::Field(slot), &[record], self.0[field]);
        }
        fields
    }
}

impl Handover {
    pub fn plan(
        graph: &Graph,
        flow: &Flow,
        counted: CountedLoop,
        mut division: Division,
        constants: BTreeSet<u32>,
    ) -> Option<Handover> {
        let (mut read_later, mut later_blocks) = (BTreeSet::new(), Vec::new());
        let (mut seen, mut pending) = (FxHashSet::from_iter([counted.head()]), vec![counted.end]);
        while let Some(block) = pending.pop() {
            if !seen.insert(block) {
                continue;
            }
            pending.extend(graph[block].exit.successors());
            let mut reads = inputs(graph, block).filter(|&input| counted.defines(input));
            if flow.dominates(counted.end, block) {
                read_later.extend(reads);
                later_blocks.push(block);
            } else if reads.next().is_some() {
                return None;
            }
        }
        let mut outcome = graph[counted.latch].exit.inputs().to_vec();
        let others: Vec<Value> = read_later.iter().copied().filter(|value| !outcome.contains(value)).collect();
        division.note(&counted, counted.latch, others.iter().copied());
        outcome.extend(others);
        let read = counted.blocks.iter().flat_map(|&block| inputs(graph, block));
        let from_outside = read.filter(|&input| !counted.defines(input) && !graph[input].operation.is_literal());
        let captured = BTreeSet::from_iter(from_outside.chain(counted.counters.iter().map(|it| it.parameter)));
        let captured = Vec::from_iter(captured);
        (captured.len().max(outcome.len()) < MOST_FIELDS).then(|| Handover {
            captured_layout: Layout(graph.representations(&captured)),
            state_layout: Layout([graph.representations(&outcome), vec![Plain]].concat()),
            read_later: Vec::from_iter(read_later),
            counted,
            division,
            captured,
            outcome,
            later_blocks,
            constants,
        })
    }

    /// `site` is the position of the map among the entries.
    pub fn install(&self, graph: &mut Graph, presences: &Presences, site: u32, statics: &mut Statics) {
        let (head, after) = (self.counted.head(), self.join_after_end(graph));
        let doubted = self.read_later.iter().zip(&graph[after].parameters).filter(|&(&it, _)| presences.is_doubted(it));
        let doubted: Vec<Value> = doubted.map(|(_, &parameter)| parameter).collect();
        let (parameters, round) = (graph[head].parameters.clone(), move_content(graph, head, &[]));
        let is_due = graph.append(head, Operation::Sharing(Sharing::IsDue(site)), &[], Plain);
        let asking = graph.add_unlikely_block(&[]);
        graph[head].exit = Exit::Branch(is_due, [asking, round]);

        let site = graph.integer(site.into());
        let [position, next, limit] = self.progress(graph, asking);
        let is_worth = graph.append(asking, Service::IsWorthSharing, &[site, position, next, limit], Plain);
        let [sharing, declined, ended, going_on] = [(); 4].map(|()| graph.add_block(&[]));
        graph[asking].exit = Exit::Branch(is_worth, [sharing, declined]);
        graph[declined].exit = Exit::Jump(head, parameters.clone());

        let slots: Vec<Word> = self.constants.iter().map(|&slot| slot.into()).collect();
        let slots = graph.static_word(statics.add_object(Header::new(Kind::PlainList, 0, 0), &slots).into(), Counted);
        let mut state = parameters.to_vec();
        state.extend(self.state_layout.0[parameters.len()..].iter().map(|&each| graph.word(NONE, each)));
        let captured = self.captured_layout.pack(graph, sharing, &self.captured);
        let state = self.state_layout.pack(graph, sharing, &state);
        let state = graph.append(sharing, Service::ShareRounds, &[state, captured, site, slots], Counted);
        let state = self.state_layout.unpack(graph, sharing, state);
        graph[sharing].exit = Exit::Branch(state[self.outcome.len()], [ended, going_on]);
        graph[going_on].exit = Exit::Jump(head, Values::from_slice(&state[..parameters.len()]));
        let field_of = |value| state[self.outcome.iter().position(|each| each == value).expect("it was planned")];
        graph[ended].exit = Exit::Jump(after, self.read_later.iter().map(field_of).collect());
        graph.order_blocks();
        keep_doubts(graph, &doubted);
    }

    /// Gives a block in place of the loop's end that has all values of the loop which are still needed as parameters.
    fn join_after_end(&self, graph: &mut Graph) -> BlockId {
        let after = move_content(graph, self.counted.end, &graph.representations(&self.read_later));
        let names: FxHashMap<Value, Value> =
            self.read_later.iter().copied().zip(graph[after].parameters.clone()).collect();
        let rename = |input: &mut Value| *input = names.get(input).copied().unwrap_or(*input);
        for &block in self.later_blocks.iter().chain([&after]) {
            for value in graph[block].nodes.clone() {
                graph[value].inputs.iter_mut().for_each(rename);
            }
            graph[block].exit.inputs_mut().iter_mut().for_each(rename);
        }
        graph[self.counted.end].exit = Exit::Jump(after, Values::from_slice(&self.read_later));
        after
    }

    /// As rising Numbers: where the loop is, where it is a round later, and what it stays below.
    fn progress(&self, graph: &mut Graph, block: BlockId) -> [Value; 3] {
        let bound = &self.counted.bound;
        let counter = self.counted.counter(bound.counter).expect("a bound is about a counter");
        let mut with_input = |node: Value, moving: Value| {
            let node = graph[node].clone();
            let inputs: Values =
                node.inputs.iter().map(|&it| if self.counted.defines(it) { moving } else { it }).collect();
            graph.append(block, node.operation, &inputs, node.representation)
        };
        let [position, next] = [counter.parameter, with_input(counter.next, counter.parameter)]
            .map(|count| bound.chain.iter().fold(count, |moving, &link| with_input(link, moving)));
        [position, next, bound.limit].map(|mut value| {
            if graph[value].representation == Plain {
                value = graph.append(block, Operation::ToNumber, &[value], Number);
            }
            if bound.falls { graph.append(block, Primitive::NumberNegate, &[value], Number) } else { value }
        })
    }
}

fn inputs(graph: &Graph, block: BlockId) -> impl Iterator<Item = Value> {
    graph[block].nodes.iter().flat_map(|&value| &graph[value].inputs).chain(graph[block].exit.inputs()).copied()
}

/// Gives a new block with the nodes and the exit of the old one.
fn move_content(graph: &mut Graph, old: BlockId, parameters: &[Representation]) -> BlockId {
    let new = graph.add_block(parameters);
    (graph[new].nodes, graph[new].exit) = (take(&mut graph[old].nodes), take(&mut graph[old].exit));
    new
}

/// Marks values whose tests lie elsewhere, so that `Presences` still sees that they may be absent.
pub(super) fn keep_doubts(graph: &mut Graph, values: &[Value]) {
    let mut doubts = FxHashMap::default();
    for &value in values {
        let value = graph.resolve(value);
        if graph.is_counted(value) {
            doubts.insert(value, vec![graph.add(Operation::Sharing(Sharing::Doubt), &[value], Plain)]);
        }
    }
    graph.insert_after(&doubts);
}
