//! Bounds a total that a loop adds whole Numbers to, or takes them from: by the largest term, times the most rounds.
//!
//! Range analysis alone would see the total grow in every round, and give up on it.

use strict_runtime::Primitive;

use super::ranges::{LARGE, LONGEST_LIST, Range, Ranges};
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Graph, Value};
use crate::operation::Operation;

/// How many additions and joins may lie between the total of one round and that of the next.
const MOST_STEPS: u32 = 6;

/// All that a parameter of a loop's head can be. `latch` jumps back to the head.
pub(super) fn range(graph: &Graph, flow: &Flow, ranges: &Ranges, latch: BlockId, position: usize) -> Option<Range> {
    let (head, next) = (graph[latch].exit.successors()[0], graph[latch].exit.inputs());
    let &[entrance, _] = flow.predecessors(head) else { return None };
    let (parameters, sum) = (&graph[head].parameters, Sum { graph, flow, ranges });
    let rounds_of = |counter: usize| {
        let whole = ranges.values[parameters[counter].index()].range.whole()?;
        let step = &graph[next[counter]];
        let counts = step.operation.primitive() == Some(Primitive::NumberAdd)
            && step.inputs[0] == parameters[counter]
            && graph.number_of(step.inputs[1]) == Some(1.0);
        (counts && counter != position && whole.high.max(-whole.low) <= LARGE).then_some(whole.high - whole.low + 1)
    };
    // No list is longer than this, so a loop that appends in every round has no more rounds.
    let appends =
        |(&list, &longer): (&Value, &Value)| graph[longer].operation.appends() && graph[longer].inputs[0] == list;
    let by_list = parameters.iter().zip(next).any(appends).then_some(LONGEST_LIST);
    // The condition of the loop bounds its counter, unless the end is not known.
    let test = flow.condition(graph, latch).map_or(&[][..], |(goes_on, _)| &graph[goes_on].inputs);
    let is_bounded =
        |&side: &Value| ranges.within(flow, latch, side).whole().is_some_and(|it| it.high.max(-it.low) <= LONGEST_LIST);
    let rounds = if test.contains(&next[position]) {
        by_list.filter(|_| !test.iter().any(|side| *side != next[position] && is_bounded(side)))?
    } else {
        (0..parameters.len()).filter_map(rounds_of).chain(by_list).min()?
    };
    let (least, most) = sum.added(parameters[position], next[position], MOST_STEPS)?;
    let first = ranges.within(flow, entrance, graph[entrance].exit.inputs()[position]).whole()?;
    let (low, high) = (first.low + rounds * least.min(0), first.high + rounds * most.max(0));
    (high.max(-low) <= LARGE / 2).then(|| Range::between(low, high, first.may_be_minus_zero))
}

struct Sum<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    ranges: &'a Ranges,
}

impl Sum<'_> {
    /// The least and the most by which `value` exceeds `total`.
    fn added(&self, total: Value, value: Value, steps: u32) -> Option<(i128, i128)> {
        if value == total {
            return Some((0, 0));
        }
        let (steps, node, (home, position)) =
            (steps.checked_sub(1)?, &self.graph[value], self.ranges.homes[value.index()]);
        if node.operation == Operation::Parameter && self.flow.is_join(self.graph, home) && !self.flow.is_head(home) {
            let mut arguments =
                self.flow.arguments(self.graph, home, position).map(|each| self.added(total, each, steps));
            let first = arguments.next()??;
            return arguments.try_fold(first, |(least, most), each| each.map(|it| (least.min(it.0), most.max(it.1))));
        }
        let operator =
            node.operation.primitive().filter(|it| matches!(it, Primitive::NumberAdd | Primitive::NumberSubtract))?;
        let ((least, most), term) = (self.added(total, node.inputs[0], steps)?, node.inputs[1]);
        // Within these bounds no addition on the way is rounded.
        let term = self.ranges.within(self.flow, home, term).whole().filter(|it| it.high.max(-it.low) <= 1 << 40)?;
        let (low, high) =
            if operator == Primitive::NumberAdd { (term.low, term.high) } else { (-term.high, -term.low) };
        Some((least + low, most + high))
    }
}
