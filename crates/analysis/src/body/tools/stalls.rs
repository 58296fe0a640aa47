//! Lets a mutant notice that one of its loops can never end, so that it need not run through a test's whole budget.
//!
//! A loop has stalled when a round starts with the same values as the one before, in all the locals that have a say in
//! what it does. A count that is only added to has none. The loop then uses up the budget at once, which gives the
//! verdict that running on would give. A loop that touches the outside, or changes more than numbers, just runs.

use rustc_hash::FxHashSet;
use strict_abi::{Effect, Primitive};

use crate::body::Checker;
use crate::program::Program;
use crate::tree::{Callee, Count, Function, Kind, LocalId, Node, Steps};
use crate::types::TypeId;

impl<'a> Program<'a> {
    /// The same function, but quick to give up in loops that stall. All that it uses must be prepared.
    pub fn noticing_stalls(&mut self, function: &'a Function<'a>) -> &'a Function<'a> {
        if !has_open_loop(function.body) {
            return function;
        }
        let file = self.file(function.file);
        let mut checker = Checker::new(self, file, TypeId::UNKNOWN);
        checker.locals.extend_from_slice(function.locals);
        let mut defined = (0..function.parameters).map(LocalId).collect();
        let body = checker.with_stall_checks(*function.body, &mut defined);
        let locals = checker.arena.alloc_slice_copy(&checker.locals);
        checker.arena.alloc(Function { body: checker.boxed(body), locals, ..*function })
    }

    /// Whether the same values always lead the code the same way.
    fn is_deterministic(&self, code: &'a Node<'a>) -> bool {
        let (mut pending, mut seen) = (vec![code], FxHashSet::default());
        while let Some(node) = pending.pop() {
            match node.kind {
                Kind::Primitive(primitive, _) if primitive.signature().effect != Effect::Pure => return false,
                Kind::Call(Callee::Dynamic(_), _) | Kind::Update(Callee::Dynamic(_), ..) => return false,
                Kind::Call(Callee::Function(id), _) | Kind::Update(Callee::Function(id), ..) if seen.insert(id) => {
                    pending.push(self.function(id).body);
                }
                _ => {}
            }
            node.for_each_child(|child| pending.push(child));
        }
        true
    }
}

impl<'a> Checker<'_, 'a> {
    /// `defined` gathers the locals that have got a value so far.
    fn with_stall_checks(&mut self, node: Node<'a>, defined: &mut FxHashSet<LocalId>) -> Node<'a> {
        let watched = matches!(node.kind, Kind::While(_)).then(|| self.deciding_locals(node, defined)).flatten();
        if let Kind::While([condition, _]) = node.kind {
            add_assigned(condition, defined);
        }
        let mut inner = |checker: &mut Self, node: &Node<'a>| checker.deeper(|it| it.with_stall_checks(*node, defined));
        let arena = self.arena;
        let kind = match node.kind {
            Kind::Block(nodes) => {
                let nodes: Steps = nodes.iter().map(|node| inner(self, node)).collect();
                Kind::Block(self.slice(&nodes))
            }
            Kind::Line(line, code) => Kind::Line(line, arena.alloc(inner(self, code))),
            Kind::If(nodes) => Kind::If(arena.alloc(nodes.each_ref().map(|node| inner(self, node)))),
            Kind::Count(count) => Kind::Count(arena.alloc(Count { body: inner(self, &count.body), ..*count })),
            Kind::While([condition, body]) => {
                let body = inner(self, body);
                match watched {
                    Some(locals) => return self.watched_loop(node, [*condition, body], &locals),
                    None => Kind::While(arena.alloc([*condition, body])),
                }
            }
            _ => {
                add_assigned(self.boxed(node), defined);
                return node;
            }
        };
        Node { kind, changes_locals: true, ..node }
    }

    /// The locals that carry what the next round depends on. Nothing if that cannot be told from numbers alone.
    fn deciding_locals(&self, whole_loop: Node<'a>, defined: &FxHashSet<LocalId>) -> Option<Vec<LocalId>> {
        let whole_loop = self.boxed(whole_loop);
        let (mut assigned, mut deciding, mut sums) = (Vec::new(), Vec::new(), Vec::new());
        let mut pending = vec![whole_loop];
        while let Some(node) = pending.pop() {
            match node.kind {
                Kind::Assign(&Node { kind: Kind::Local(local), .. }, value) => {
                    assigned.push(local);
                    match operands(value) {
                        Some(operands) => sums.push((local, operands)),
                        None => pending.push(value),
                    }
                }
                Kind::Assign(..) | Kind::Update(..) => return None,
                Kind::Local(local) => deciding.push(local),
                _ => node.for_each_child(|child| pending.push(child)),
            }
        }
        let mut has_say = FxHashSet::default();
        while let Some(local) = deciding.pop() {
            if has_say.insert(local) {
                deciding.extend(sums.iter().filter(|(sum, _)| *sum == local).flat_map(|(_, operands)| operands));
            }
        }
        assigned.retain(|local| defined.contains(local) && has_say.remove(local));
        let are_plain = assigned.iter().all(|&local| matches!(self.local(local).ty, TypeId::NUMBER | TypeId::BOOLEAN));
        (are_plain && self.program.is_deterministic(whole_loop)).then_some(assigned)
    }

    fn watched_loop(&mut self, whole: Node<'a>, [condition, body]: [Node<'a>; 2], locals: &[LocalId]) -> Node<'a> {
        // The 0 tells the first round from the others, and the reciprocals tell 0 from -0.
        let mut values = vec![self.number(0.0)];
        for local in locals.iter().map(|&local| self.local(local)) {
            if local.ty == TypeId::BOOLEAN {
                values.push(self.choice(local, self.number(1.0), self.number(0.0), TypeId::NUMBER));
            } else {
                let reciprocal = self.primitive(Primitive::NumberDivide, &[self.number(1.0), local], TypeId::NUMBER);
                values.extend([local, reciprocal]);
            }
        }
        let (mut steps, mut notes) = (Steps::new(), Steps::new());
        let mut check = self.primitive(Primitive::TextRepeated, &[self.text(" "), self.number(1e15)], TypeId::TEXT);
        for value in values {
            let earlier = self.stored(self.number(f64::NAN), &mut steps);
            let earlier = self.local(earlier);
            check = self.when(self.primitive(Primitive::NumberEqual, &[earlier, value], TypeId::BOOLEAN), check);
            notes.push(self.assign(earlier, value));
        }
        notes.insert(0, check);
        let parts = self.arena.alloc([self.after(notes, condition), body]);
        self.after(steps, Node { kind: Kind::While(parts), changes_locals: true, ..whole })
    }
}

fn has_open_loop(code: &Node) -> bool {
    let mut pending = vec![code];
    while let Some(node) = pending.pop() {
        if matches!(node.kind, Kind::While(_)) {
            return true;
        }
        node.for_each_child(|child| pending.push(child));
    }
    false
}

fn add_assigned(code: &Node, locals: &mut FxHashSet<LocalId>) {
    let mut pending = vec![code];
    while let Some(node) = pending.pop() {
        if let Kind::Assign(&Node { kind: Kind::Local(local), .. }, _) = node.kind {
            locals.insert(local);
        }
        node.for_each_child(|child| pending.push(child));
    }
}

/// The locals that the value is computed from, if that is arithmetic which cannot fail.
fn operands(value: &Node) -> Option<Vec<LocalId>> {
    let (mut pending, mut locals) = (vec![value], Vec::new());
    while let Some(node) = pending.pop() {
        match node.kind {
            Kind::Number(_) => {}
            Kind::Local(local) => locals.push(local),
            Kind::Primitive(primitive, parts) if primitive.is_arithmetic() && !primitive.signature().can_fail => {
                pending.extend(parts);
            }
            _ => return None,
        }
    }
    Some(locals)
}
