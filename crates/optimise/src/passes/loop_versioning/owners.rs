//! Finds the variables that a loop only reads and stores into. If one has a single owner before the loop, it keeps
//! that owner and its address.

use rustc_hash::FxHashSet;

use super::InnerLoop;
use crate::analysis::flow::Flow;
use crate::graph::{Exit, Graph, Value};
use crate::operation::{Operation, Part};

pub(super) struct Variable {
    /// The head's parameter.
    pub root: Value,
    /// All that it holds during a round.
    pub versions: FxHashSet<Value>,
    /// Only plain values are stored, into the same containers in each round, and none of those gets another owner.
    pub is_rigid: bool,
}

impl Variable {
    /// `is_fixed` says whether a value comes from before the loop.
    pub fn of(
        graph: &Graph,
        flow: &Flow,
        within: &InnerLoop,
        position: usize,
        is_fixed: impl Fn(Value) -> bool,
    ) -> Option<Variable> {
        let root = graph[within.head].parameters[position];
        let (mut versions, mut stores, mut is_rigid) = (FxHashSet::from_iter([root]), 0, true);
        for &id in &within.blocks {
            for (position, &parameter) in graph[id].parameters.iter().enumerate() {
                if flow.arguments(graph, id, position).all(|argument| versions.contains(&argument)) {
                    versions.insert(parameter);
                }
            }
            for &value in &graph[id].nodes {
                use Operation::*;
                let node = &graph[value];
                is_rigid &= !matches!(node.operation, Retain(_) | Release(_));
                match (&node.operation, node.inputs.iter().rposition(|input| versions.contains(input))) {
                    (_, None) | (Field(_) | Length | Element(_) | Same | IsObject, Some(0)) => {}
                    (Update(path), Some(0))
                        if path.iter().all(|part| matches!(part, Part::Field(_) | Part::Element(_))) =>
                    {
                        let leading =
                            path[..path.len() - 1].iter().filter(|part| matches!(part, Part::Element(_))).count();
                        is_rigid &= !graph.is_counted(node.inputs[1])
                            && node.inputs[2..][..leading].iter().all(|&input| is_fixed(input));
                        stores += 1;
                        versions.insert(value);
                    }
                    _ => return None,
                }
            }
        }
        let stays_itself = within.blocks.iter().all(|&id| match &graph[id].exit {
            Exit::Jump(target, arguments) => {
                let mut pairs = arguments.iter().zip(&graph[*target].parameters);
                pairs.all(|(argument, parameter)| versions.contains(argument) == versions.contains(parameter))
            }
            _ => true,
        });
        (stores > 0 && stays_itself).then_some(Variable { root, versions, is_rigid })
    }
}
