//! The values of a loop's counter for which all positions that follow it exist. The fast loop runs only within them.

use smallvec::SmallVec;
use strict_runtime::Primitive;
use strict_runtime::Representation::{Number, Plain};

use super::guards::Guards;
use crate::graph::{Graph, Value};
use crate::operation::{Integer, Operation};

const MOST_TERMS: usize = 4;
/// A few whole Numbers of this size add up to a position without rounding.
const LARGEST_TERM: i64 = 1 << 40;

pub(super) struct Window {
    /// The parameter of the fast loop.
    pub counter: Value,
    pub start: Option<Value>,
    /// Exclusive. There is one whenever there is a start.
    pub end: Option<Value>,
}

/// What is added to the counter or subtracted from it: fixed integers and Numbers.
type Terms = SmallVec<[(Integer, Value); MOST_TERMS]>;

impl Window {
    /// Narrows the window so that a check passes within it, if it can. Gives how many steps that spares a round.
    pub fn take_check(&mut self, graph: &mut Graph, guards: &mut Guards, check: Value) -> Option<usize> {
        let &[position, length] = &graph[check].inputs[..] else { return None };
        let may_be_negative = match graph[check].operation {
            Operation::Integer(Integer::Below) => true,
            Operation::Integer(Integer::Less) if graph[length].operation == Operation::Length => false,
            Operation::Integer(Integer::Less) if graph.word_of(length).is_some() => false,
            _ => return None,
        };
        let is_converted = may_be_negative && graph[position].operation == Operation::Position;
        let index = if is_converted { graph[position].inputs[0] } else { position };
        let terms = self.terms(graph, guards, index).filter(|_| guards.is_fixed(length))?;
        let numbers = terms.iter().filter(|&&(_, term)| graph[term].representation == Number).count();
        if numbers > 0 && !may_be_negative {
            return None;
        }
        let zero = graph.integer(0);
        let offset = terms.into_iter().fold(zero, |sum, (operation, term)| {
            let term = if graph[term].representation == Number { as_integer(graph, guards, term) } else { term };
            guards.node(graph, operation, &[sum, term], Plain)
        });
        let mut narrow = |bound: &mut Option<Value>, to: Value, operation: Integer| {
            let own = guards.node(graph, Integer::Subtract, &[to, offset], Plain);
            *bound = Some(bound.map_or(own, |old| guards.node(graph, operation, &[old, own], Plain)));
        };
        narrow(&mut self.end, length, Integer::Minimum);
        if may_be_negative {
            narrow(&mut self.start, zero, Integer::Maximum);
        }
        if is_converted {
            (graph[position].operation, graph[position].inputs) =
                (Integer::Add.into(), [self.counter, offset][..].into());
        }
        Some(1 + usize::from(is_converted) + 2 * numbers)
    }

    /// Gives nothing unless the index is the counter and some terms.
    fn terms(&self, graph: &Graph, guards: &Guards, mut index: Value) -> Option<Terms> {
        let (mut terms, mut has_left_integers) = (Terms::new(), false);
        while index != self.counter {
            let node = &graph[index];
            let operation = match (&node.operation, node.operation.primitive()) {
                (Operation::Truncate, _) if terms.is_empty() && !has_left_integers => {
                    (index, has_left_integers) = (node.inputs[0], true);
                    continue;
                }
                (Operation::ToNumber, _) => {
                    index = node.inputs[0];
                    continue;
                }
                (Operation::Integer(Integer::Add), _) | (_, Some(Primitive::NumberAdd)) => Integer::Add,
                (Operation::Integer(Integer::Subtract), _) | (_, Some(Primitive::NumberSubtract)) => Integer::Subtract,
                _ => return None,
            };
            let (mut rest, mut term) = (node.inputs[0], node.inputs[1]);
            if operation == Integer::Add && guards.is_fixed(rest) {
                (rest, term) = (term, rest);
            }
            let has_fraction =
                node.representation == Number && graph.number_of(term).is_some_and(|it| it.fract() != 0.0);
            if !guards.is_fixed(term) || has_fraction || terms.len() == MOST_TERMS {
                return None;
            }
            terms.push((operation, term));
            index = rest;
        }
        Some(terms)
    }
}

/// Also requires that the Number is whole and small.
fn as_integer(graph: &mut Graph, guards: &mut Guards, number: Value) -> Value {
    let integer = guards.node(graph, Operation::Truncate, &[number], Plain);
    let again = guards.node(graph, Operation::ToNumber, &[integer], Number);
    guards.test(graph, Primitive::NumberEqual, &[again, number]);
    let [largest, span] = [LARGEST_TERM, 2 * LARGEST_TERM].map(|bound| graph.integer(bound));
    let raised = guards.node(graph, Integer::Add, &[integer, largest], Plain);
    guards.test(graph, Integer::Below, &[raised, span]);
    integer
}
