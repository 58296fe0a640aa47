//! Lets a mutant notice that one of its loops can never end, so that it need not run through a test's whole budget.
//!
//! A loop has stalled when a round starts with the same values as the one before, in all the locals that have a say in
//! what it does. A count that is only added to has none. The loop then uses up the budget at once, which gives the
//! verdict that running on would give. A loop that touches the outside, or changes more than numbers, just runs.
//!
//! The opposite is here too: a trap, which makes a line endless to find out whether any test reaches it.

use rustc_hash::FxHashSet;
use strict_abi::{Effect, Primitive};

use crate::program::Program;
use crate::tree::{Builder, Callee, Function, FunctionId, Kind, LocalId, Node, Steps};
use crate::types::TypeId;

impl<'a> Program<'a> {
    /// The same function, but quick to give up in loops that stall. All that it uses must be prepared.
    pub fn noticing_stalls(&self, function: &'a Function<'a>) -> &'a Function<'a> {
        if !function.body.descendants().any(|node| matches!(node.kind, Kind::While(_))) {
            return function;
        }
        let mut tree = Builder::new(self.arena);
        tree.locals.extend_from_slice(function.locals);
        let mut defined = (0..function.parameters).map(LocalId).collect();
        let body = self.with_stall_checks(&mut tree, *function.body, &mut defined);
        self.arena.alloc(Function { body: tree.boxed(body), locals: tree.locals.into_bump_slice(), ..*function })
    }

    /// The prepared function, but running for ever once it reaches the line.
    pub fn trapped(&self, id: FunctionId, line: u32) -> &'a Function<'a> {
        let (real, mut tree) = (self.function(id), Builder::new(self.arena));
        let body =
            if line == real.line { after_trap(&tree, *real.body) } else { with_trap(&mut tree, *real.body, line) };
        self.arena.alloc(Function { body: tree.boxed(body), ..*real })
    }

    /// Whether the same values always lead the code the same way.
    fn is_deterministic(&self, code: &'a Node<'a>) -> bool {
        let (mut pending, mut seen) = (vec![code], FxHashSet::default());
        while let Some(node) = pending.pop() {
            match node.kind {
                _ if node.effect() != Effect::Pure => return false,
                Kind::Call(Callee::Dynamic(_), _) | Kind::Update(Callee::Dynamic(_), ..) => return false,
                _ if let Some(id) = node.callee()
                    && seen.insert(id) =>
                {
                    pending.push(self.function(id).body)
                }
                _ => {}
            }
            node.for_each_child(|child| pending.push(child));
        }
        true
    }

    /// `defined` gathers the locals that have got a value so far.
    fn with_stall_checks(&self, tree: &mut Builder<'a>, node: Node<'a>, defined: &mut FxHashSet<LocalId>) -> Node<'a> {
        let watched = if let Kind::While(_) = node.kind { self.deciding_locals(tree, node, defined) } else { None };
        let node = tree.map_children(node, |tree, part| self.with_stall_checks(tree, part, defined));
        if let Kind::Assign(&Node { kind: Kind::Local(local), .. }, _) = node.kind {
            defined.insert(local);
        }
        match (node.kind, watched) {
            (Kind::While(&parts), Some(locals)) => watched_loop(tree, node, parts, &locals),
            _ => node,
        }
    }

    /// The locals that carry what the next round depends on. Nothing if that cannot be told from numbers alone.
    fn deciding_locals(
        &self,
        tree: &Builder<'a>,
        whole_loop: Node<'a>,
        defined: &FxHashSet<LocalId>,
    ) -> Option<Vec<LocalId>> {
        let whole_loop = tree.boxed(whole_loop);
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
        let are_plain = assigned.iter().all(|&local| matches!(tree.local(local).ty, TypeId::NUMBER | TypeId::BOOLEAN));
        (are_plain && self.is_deterministic(whole_loop)).then_some(assigned)
    }
}

fn watched_loop<'a>(
    tree: &mut Builder<'a>,
    whole: Node<'a>,
    [condition, body]: [Node<'a>; 2],
    locals: &[LocalId],
) -> Node<'a> {
    // The 0 tells the first round from the others, and the reciprocals tell 0 from -0.
    let mut values = vec![tree.number(0.0)];
    for local in locals.iter().map(|&local| tree.local(local)) {
        if local.ty == TypeId::BOOLEAN {
            values.push(tree.choice(local, tree.number(1.0), tree.number(0.0), TypeId::NUMBER));
        } else {
            values.extend([local, tree.primitive(Primitive::NumberDivide, &[tree.number(1.0), local])]);
        }
    }
    let (mut steps, mut notes) = (Steps::new(), Steps::new());
    let mut check = tree.primitive(Primitive::TextRepeated, &[tree.text(" "), tree.number(1e15)]);
    for value in values {
        let earlier = tree.variable(tree.number(f64::NAN), &mut steps);
        check = tree.when(tree.same_number(earlier, value), check);
        notes.push(tree.assign(earlier, value));
    }
    notes.insert(0, check);
    let kind = tree.while_loop(tree.after(notes, condition), body).kind;
    tree.after(steps, Node { kind, changes_locals: true, ..whole })
}

fn with_trap<'a>(tree: &mut Builder<'a>, node: Node<'a>, line: u32) -> Node<'a> {
    let node = tree.map_children(node, |tree, part| with_trap(tree, part, line));
    match node.kind {
        Kind::Line(own, code) if own == line => {
            Node { kind: Kind::Line(line, tree.boxed(after_trap(tree, *code))), ..node }
        }
        _ => node,
    }
}

fn after_trap<'a>(tree: &Builder<'a>, code: Node<'a>) -> Node<'a> {
    tree.after_step(tree.while_loop(tree.boolean(true), tree.nothing()), code)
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
