//! Sums and products of whole Numbers that may be too large to be exact, such as `row * side + column`.
//!
//! They have no integer. But they are whole and finite, and so a remainder of one has an integer, and an index can be
//! computed with integers.

use smallvec::SmallVec;
use strict_runtime::Primitive::{NumberAdd, NumberMultiply, NumberSubtract};

use super::ranges::{EXACT, LONGEST_LIST, Range};
use crate::graph::{Graph, Value};
use crate::operation::Integer;

/// With no more levels of operations than this, no product reaches infinity.
const DEEPEST: u32 = 3;

/// Each with whether it is added or subtracted.
type Terms = SmallVec<[(Integer, Value); 4]>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Integral {
    /// It is not negative, and not -0.
    Natural,
    Signed,
    /// No value has been seen to get to one of its parts.
    Empty,
}

pub(super) fn of(graph: &Graph, value: Value, range_of: &impl Fn(Value) -> Range) -> Option<Integral> {
    within_depth(graph, value, range_of, DEEPEST)
}

fn within_depth(graph: &Graph, value: Value, range_of: &impl Fn(Value) -> Range, depth: u32) -> Option<Integral> {
    match range_of(value) {
        Range::Empty => Some(Integral::Empty),
        Range::Whole(whole) if whole.low >= 0 && !whole.may_be_minus_zero => Some(Integral::Natural),
        Range::Whole(_) => Some(Integral::Signed),
        Range::Any => {
            let least = match graph[value].operation.primitive()? {
                NumberAdd | NumberMultiply => Integral::Natural,
                NumberSubtract => Integral::Signed,
                _ => return None,
            };
            let side =
                |position: usize| within_depth(graph, graph[value].inputs[position], range_of, depth.checked_sub(1)?);
            Some(least.max(side(0)?).max(side(1)?))
        }
    }
}

/// An index as a product of whole Numbers, and whole terms that are added to it or subtracted from it.
///
/// The terms are too small to bring a product that is not exact back to a position. So if the product is, integers give
/// the same sum, and if it is not, both ways give one that no list has.
pub(super) fn split_index(
    graph: &Graph,
    mut index: Value,
    range_of: &impl Fn(Value) -> Range,
) -> Option<(Value, Terms)> {
    let (mut terms, mut room) = (Terms::new(), EXACT - 4 * LONGEST_LIST);
    while terms.len() < terms.inline_size() {
        let operation = match graph[index].operation.primitive()? {
            NumberMultiply => {
                let are_whole = graph[index].inputs.iter().all(|&factor| range_of(factor).whole().is_some());
                return are_whole.then_some((index, terms));
            }
            NumberAdd => Integer::Add,
            NumberSubtract => Integer::Subtract,
            _ => return None,
        };
        let (mut rest, mut term) = (graph[index].inputs[0], graph[index].inputs[1]);
        if operation == Integer::Add && range_of(term).whole().is_none() {
            (rest, term) = (term, rest);
        }
        let whole = range_of(term).whole()?;
        room = Some(room - whole.high.max(-whole.low)).filter(|&left| left > 0)?;
        terms.push((operation, term));
        index = rest;
    }
    None
}
