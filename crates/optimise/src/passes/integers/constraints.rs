//! What the branches on the way to a block have shown about whole Numbers.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use strict_runtime::Primitive;

use super::ranges::{Growing, LARGE, LONGEST_LIST, Range};
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Graph, Value};
use crate::operation::{Integer, Operation};

/// No more are kept for one value, so that asking takes bounded time.
const MOST_CONSTRAINTS: usize = 12;

#[derive(Clone, Copy)]
enum Constraint {
    /// It is less than the other Number by at least this much.
    Under(Value, u8),
    Over(Value, u8),
    Unequal(Value),
    /// It has served as an index.
    Index,
}

/// For each Number, its constraints and the blocks from which on they hold.
pub(super) struct Constraints(FxHashMap<Value, SmallVec<[(BlockId, Constraint); 2]>>);

impl Constraints {
    pub fn of(graph: &Graph, flow: &Flow) -> Constraints {
        let mut constraints = Constraints(FxHashMap::default());
        for id in graph.block_ids().filter(|&id| !flow.is_cold(id)) {
            let Some((condition, holds)) = flow.condition(graph, id) else { continue };
            let &[left, right] = &graph[condition].inputs[..] else { continue };
            let (lesser, greater, gap) = match (graph[condition].operation.primitive(), holds) {
                (Some(Primitive::NumberLess), true) => (left, right, 1),
                (Some(Primitive::NumberLess), false) => (right, left, 0),
                (Some(Primitive::NumberLessOrEqual), true) => (left, right, 0),
                (Some(Primitive::NumberLessOrEqual), false) => (right, left, 1),
                (Some(Primitive::NumberEqual), false) => {
                    constraints.add(graph, left, id, Constraint::Unequal(right));
                    continue;
                }
                (_, true) if graph[condition].operation == Integer::Below.into() => {
                    if let Some(index) = index_of(graph, left) {
                        constraints.add(graph, index, id, Constraint::Index);
                    }
                    continue;
                }
                _ => continue,
            };
            constraints.add(graph, lesser, id, Constraint::Under(greater, gap));
            constraints.add(graph, greater, id, Constraint::Over(lesser, gap));
        }
        constraints
    }

    fn add(&mut self, graph: &Graph, value: Value, block: BlockId, constraint: Constraint) {
        let known = self.0.entry(value).or_default();
        if known.len() < MOST_CONSTRAINTS && !graph[value].operation.is_literal() {
            known.push((block, constraint));
        }
    }

    /// The range of a value within a block. It is whole there only if it is whole everywhere.
    pub fn range(&self, flow: &Flow, block: BlockId, ranges: &[Growing], value: Value) -> Range {
        let range = ranges.get(value.index()).map_or(Range::Any, |known| known.range);
        let (Range::Whole(mut whole), Some(constraints)) = (range, self.0.get(&value)) else { return range };
        for &(_, constraint) in constraints.iter().filter(|&&(from, _)| flow.dominates(from, block)) {
            let other = match constraint {
                Constraint::Under(other, _) | Constraint::Over(other, _) | Constraint::Unequal(other) => {
                    ranges[other.index()].range
                }
                Constraint::Index => Range::Any,
            };
            // A bound beyond `LARGE` stands for a counter, and is no number to compute with.
            let (low, high) = match (constraint, other) {
                (_, Range::Empty) => return Range::Empty,
                (Constraint::Index, _) => (-LONGEST_LIST, LONGEST_LIST),
                (Constraint::Under(_, gap), Range::Whole(other)) if other.high.abs() < LARGE => {
                    (whole.low, other.high - i128::from(gap))
                }
                (Constraint::Over(_, gap), Range::Whole(other)) if other.low.abs() < LARGE => {
                    (other.low + i128::from(gap), whole.high)
                }
                (Constraint::Unequal(_), Range::Whole(other)) if other.low == other.high && other.low == whole.low => {
                    (whole.low + i128::from(whole.low.abs() < LARGE), whole.high)
                }
                _ => continue,
            };
            (whole.low, whole.high) = (low.clamp(whole.low, whole.high), high.clamp(whole.low, whole.high));
            whole.high = whole.high.max(whole.low);
        }
        whole.may_be_minus_zero &= whole.low <= 0 && whole.high >= 0;
        Range::Whole(whole)
    }
}

/// The Number that a position was computed from.
fn index_of(graph: &Graph, position: Value) -> Option<Value> {
    let input_of = |value: Value, operation| (graph[value].operation == operation).then(|| graph[value].inputs[0]);
    input_of(input_of(position, Operation::Position)?, Operation::Truncate)
}
