//! The graphs that stand for no function: what the VM does in its own instructions.

use strict_runtime::Representation::{self, Counted, Plain};
use strict_runtime::native::{ConstantSlot, Routine, Service};
use strict_runtime::{ShapeId, limits};

use super::Signature;
use crate::graph::{BlockId, Callee, Exit, Graph, GraphId, Value, Values};
use crate::module::Mode;
use crate::operation::{Integer, Operation};

/// A function that answers a selector for boxes of a shape.
pub(super) struct Choice {
    pub shape: ShapeId,
    pub graph: GraphId,
    pub signature: Signature,
    /// The VM does its work within the call, so that only the method behind it takes a step.
    pub only_forwards: bool,
}

/// Calls a function for a host, with the whole depth.
pub(super) fn entry(callee: GraphId, signature: &Signature) -> Graph {
    let mut graph =
        Signature { parameters: signature.parameters[1..].to_vec(), ..signature.clone() }.graph("entry".into());
    let mut arguments = Values::from_slice(graph.parameters());
    arguments.insert(0, graph.integer(limits::CALL_DEPTH as i64));
    graph.pass_on(BlockId::ENTRY, callee, signature, &arguments);
    graph
}

/// Calls the choice for the box in its first argument. The choices are sorted by their shapes.
pub(super) fn chooser(signature: &Signature, choices: &[Choice], mode: Mode) -> Graph {
    let mut graph = signature.graph("choice by shape".into());
    let arguments = Values::from_slice(graph.parameters());
    let shape = graph.append(BlockId::ENTRY, Operation::Shape, &[arguments[1]], Plain);
    let mut pending = vec![(BlockId::ENTRY, choices)];
    while let Some((block, choices)) = pending.pop() {
        let (lower, upper) = match choices {
            [] => continue,
            [only] => {
                if !mode.optimises() && !only.only_forwards {
                    graph.append(block, Operation::Step, &[], Plain);
                }
                graph.pass_on(block, only.graph, &only.signature, &arguments);
                continue;
            }
            _ => choices.split_at(choices.len() / 2),
        };
        let first_upper = graph.integer(upper[0].shape.0.into());
        let is_lower = graph.append(block, Integer::Less, &[shape, first_upper], Plain);
        let halves = [(); 2].map(|()| graph.add_block(&[]));
        graph[block].exit = Exit::Branch(is_lower, halves);
        pending.extend(halves.into_iter().zip([lower, upper]));
    }
    graph
}

/// Makes a constant readable, by computing it if need be.
pub(super) fn getter(slot: ConstantSlot, computer: GraphId, representation: Representation) -> Graph {
    let signature = Signature { parameters: Vec::new(), results: Vec::new(), failure: vec![Counted] };
    let mut graph = signature.graph(format!("constant {}", slot.0));
    let (slot, depth) = (graph.integer(slot.0.into()), graph.integer(limits::CALL_DEPTH as i64));
    let stack_pointer = graph.append(BlockId::ENTRY, Operation::StackPointer, &[], Plain);
    let want = Callee::Routine(Routine::Service(Service::WantConstant));
    let [wanted, _] = graph.call(BlockId::ENTRY, want, Values::from_slice(&[slot, stack_pointer]), &[Plain]);
    let [unknown, known] = [(); 2].map(|()| graph.add_block(&[]));
    graph[wanted].exit = Exit::Branch(graph[wanted].parameters[0], [unknown, known]);
    let [computed, failed] =
        graph.call(unknown, Callee::Graph(computer), Values::from_slice(&[depth]), &[representation]);
    let value: Value = graph[computed].parameters[0];
    graph.append(computed, Service::KeepConstant, &[value, slot], Plain);
    graph.append(failed, Service::GiveUpConstant, &[], Plain);
    graph[known].exit = Exit::Return(Values::new());
    graph[computed].exit = Exit::Return(Values::new());
    graph
}

impl Graph {
    /// Ends a block with a call whose results are the graph's.
    fn pass_on(&mut self, block: BlockId, callee: GraphId, signature: &Signature, arguments: &[Value]) {
        let arguments = self.reinterpret_all(block, arguments, &signature.parameters);
        let [success, _] = self.call(block, Callee::Graph(callee), arguments, &signature.results);
        let results = self.reinterpret_all(success, &self[success].parameters.clone(), &self.results.clone());
        self[success].exit = Exit::Return(results);
    }

    fn reinterpret_all(&mut self, block: BlockId, values: &[Value], representations: &[Representation]) -> Values {
        values.iter().zip(representations).map(|(&value, &each)| self.reinterpret(block, value, each)).collect()
    }
}
