//! Questions about a tree, each answered in bounded time: when in doubt, with the answer that is always safe.

use strict_abi::Primitive;
use strict_analysis::tree::{Kind, LocalId, Node};

/// How many nodes one question may look at.
const EFFORT: u32 = 64;

/// Whether evaluating the nodes may give the local another value.
pub fn may_change<'a>(nodes: impl IntoIterator<Item = &'a Node<'a>>, local: LocalId) -> bool {
    any_changes(nodes, local, &mut { EFFORT })
}

/// Whether the body of a loop is cheap to compile twice.
pub fn is_short_and_loop_free(body: &Node) -> bool {
    let mut pending = vec![body];
    for _ in 0..EFFORT {
        let Some(node) = pending.pop() else { return true };
        if matches!(node.kind, Kind::Count(_) | Kind::While(_)) {
            return false;
        }
        node.for_each_child(|child| pending.push(child));
    }
    false
}

fn any_changes<'a>(nodes: impl IntoIterator<Item = &'a Node<'a>>, local: LocalId, effort: &mut u32) -> bool {
    nodes.into_iter().any(|node| changes(node, local, effort))
}

fn changes(node: &Node, local: LocalId, effort: &mut u32) -> bool {
    if *effort == 0 {
        return true;
    }
    *effort -= 1;
    if !node.changes_locals {
        return false;
    }
    match node.kind {
        Kind::Assign(place, value) => may_lie_in(place, local) || any_changes([place, value], local, effort),
        Kind::Update(_, _, arguments) => may_lie_in(&arguments[0], local) || any_changes(arguments, local, effort),
        Kind::List(nodes) | Kind::Record(nodes) | Kind::Block(nodes) | Kind::TailCall(nodes) => {
            any_changes(nodes, local, effort)
        }
        Kind::Primitive(_, nodes) | Kind::Call(_, nodes) => any_changes(nodes, local, effort),
        Kind::Field(inner, _) | Kind::Widen(inner) | Kind::Narrow(inner) | Kind::Holds(inner, _) => {
            changes(inner, local, effort)
        }
        Kind::Breakable(inner) | Kind::Line(_, inner) | Kind::Return(inner) | Kind::Raise(inner) => {
            changes(inner, local, effort)
        }
        Kind::Element(container, index) => any_changes([container, index], local, effort),
        Kind::Copy(source, fields) => {
            changes(source, local, effort) || any_changes(fields.iter().map(|(_, value)| value), local, effort)
        }
        Kind::If(nodes) => any_changes(nodes, local, effort),
        Kind::While(nodes) => any_changes(nodes, local, effort),
        Kind::Try(error, nodes) => error == local || any_changes(nodes, local, effort),
        Kind::Count(count) => {
            count.counter == local || any_changes([&count.start, &count.end, &count.step, &count.body], local, effort)
        }
        _ => false,
    }
}

fn may_lie_in(mut place: &Node, local: LocalId) -> bool {
    for _ in 0..EFFORT {
        match place.kind {
            Kind::Field(container, _) | Kind::Element(container, _) => place = container,
            Kind::Local(root) => return root == local,
            _ => break,
        }
    }
    true
}

/// What an expression without effects is allowed besides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indexing {
    /// So it cannot fail, unless it reads a member that is not set.
    Excluded,
    Allowed,
}

/// Whether a node only reads and calculates, and from no other locals than those that `accepts`.
pub fn only_reads(node: &Node, indexing: Indexing, accepts: &impl Fn(LocalId) -> bool) -> bool {
    reads(node, indexing, accepts, &mut { EFFORT })
}

fn reads(node: &Node, indexing: Indexing, accepts: &impl Fn(LocalId) -> bool, effort: &mut u32) -> bool {
    use Primitive::*;
    if *effort == 0 {
        return false;
    }
    *effort -= 1;
    let mut part = |node| reads(node, indexing, accepts, effort);
    match node.kind {
        Kind::Number(_) | Kind::Boolean(_) | Kind::Text(_) => true,
        Kind::Local(local) => accepts(local),
        Kind::Field(record, _) => part(record),
        Kind::Narrow(union) => indexing == Indexing::Allowed && part(union),
        Kind::Element(container, index) => indexing == Indexing::Allowed && part(container) && part(index),
        Kind::Primitive(NumberModulo, [left, right]) => {
            let is_safe = matches!(right.kind, Kind::Number(divisor) if divisor != 0.0);
            (is_safe || indexing == Indexing::Allowed) && part(left) && part(right)
        }
        Kind::Primitive(
            NumberAdd | NumberSubtract | NumberMultiply | NumberDivide | NumberFloor | ListLength,
            operands,
        ) => operands.iter().all(part),
        _ => false,
    }
}
