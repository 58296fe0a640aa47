//! Blocks, conditionals, loops and the catching of errors.

use strict_abi::{Primitive, Representation};
use strict_analysis::tree::{Count, Kind, LocalId, Node};
use strict_analysis::types::TypeId;

use super::{Destination, Lowerer, NOTHING, inspect, register};
use crate::instruction::{Operand, Operation, Test};

impl<'a> Lowerer<'_, 'a, '_> {
    pub(super) fn block(&mut self, ty: TypeId, nodes: &'a [Node<'a>], destination: Destination) -> Operand {
        let Some((last, earlier)) = nodes.split_last() else { return self.deliver(NOTHING, destination) };
        for node in earlier {
            self.lower(node, Destination::Drop);
        }
        self.part(ty, last, destination)
    }

    /// Lowers a node with several branches, which `branches` takes to one destination that is not `Any`.
    pub(super) fn merging(
        &mut self,
        ty: TypeId,
        destination: Destination,
        branches: impl FnOnce(&mut Self, Destination),
    ) -> Operand {
        if ty == TypeId::NOTHING {
            branches(self, Destination::Drop);
            return self.deliver(NOTHING, destination);
        }
        if destination != Destination::Any {
            branches(self, destination);
            return NOTHING;
        }
        let result = self.temporary(ty);
        branches(self, Destination::Register(result));
        self.builder.set_origin(result, None);
        result.into()
    }

    pub(super) fn conditional(&mut self, mut parts: &'a [Node<'a>; 3], destination: Destination) {
        let (end, line) = (self.builder.label(), self.builder.line);
        // A loop, because a chain of `else` can be very long.
        loop {
            let [condition, then, otherwise] = parts;
            if destination == Destination::Drop && matches!(otherwise.kind, Kind::Nothing | Kind::Block([])) {
                self.branch(condition, false, end);
                self.lower(then, destination);
                break;
            }
            let next = self.builder.label();
            self.branch(condition, false, next);
            self.lower(then, destination);
            self.builder.jump(end);
            self.builder.place(next);
            let mut otherwise = otherwise;
            while let Kind::Line(line, inner) = otherwise.kind
                && inner.ty == otherwise.ty
                && self.probes.is_none()
            {
                self.builder.line = line;
                otherwise = inner;
            }
            match otherwise.kind {
                Kind::If(rest) if destination == Destination::Drop || otherwise.ty != TypeId::NOTHING => parts = rest,
                _ => {
                    self.lower(otherwise, destination);
                    break;
                }
            }
        }
        self.builder.line = line;
        self.builder.place(end);
    }

    pub(super) fn attempt(&mut self, error: LocalId, [body, fallback]: &'a [Node<'a>; 2], destination: Destination) {
        let (caught, end) = (self.builder.label(), self.builder.label());
        let outer = std::mem::replace(&mut self.handler, caught);
        self.lower(body, destination);
        self.handler = outer;
        self.builder.jump(end);
        self.builder.place(caught);
        self.builder.emit(Operation::Catch, Some(register(error)), &[], None);
        self.lower(fallback, destination);
        self.builder.place(end);
    }

    pub(super) fn breakable(&mut self, body: &'a Node<'a>) {
        let end = self.builder.label();
        let outer = std::mem::replace(&mut self.after_break, end);
        self.lower(body, Destination::Drop);
        self.after_break = outer;
        self.builder.place(end);
    }

    pub(super) fn repeat_while(&mut self, condition: &'a Node<'a>, body: &'a Node<'a>) {
        let (head, end) = (self.builder.label(), self.builder.label());
        self.builder.place_loop_head(head);
        self.branch(condition, false, end);
        self.lower(body, Destination::Drop);
        self.builder.effect(Operation::Repeat, &[], Some(head));
        self.builder.place(end);
    }

    pub(super) fn count(&mut self, count: &'a Count<'a>) {
        let counter = register(count.counter);
        self.lower(&count.start, Destination::Register(counter));
        let limit = self.builder.temporary(Representation::Number);
        self.lower(&count.end, Destination::Register(limit));
        let step = self.value_before(&count.step, |_| true);
        if step.register().is_none() || !self.is_for_optimiser || !inspect::is_short_and_loop_free(&count.body) {
            return self.rounds(count, limit.into(), step);
        }
        // The optimiser can bound a counter only if it knows which way it goes, so each way gets a loop.
        let [zero, up, down] = [0.0, 1.0, -1.0].map(|number: f64| Operand::Word(number.to_bits()));
        let (falling, end) = (self.builder.label(), self.builder.label());
        self.builder.effect(Operation::Branch { test: Test::Less, when: false }, &[zero, step], Some(falling));
        self.builder.hold(limit.into());
        self.rounds(count, limit.into(), up);
        self.builder.jump(end);
        self.builder.place(falling);
        self.rounds(count, limit.into(), down);
        self.builder.place(end);
    }

    fn rounds(&mut self, count: &'a Count<'a>, limit: Operand, step: Operand) {
        let (head, end) = (self.builder.label(), self.builder.label());
        let counter = Operand::from(register(count.counter));
        self.builder.hold(limit);
        let ordered = match step {
            Operand::Word(step) if f64::from_bits(step) > 0.0 => [counter, limit],
            Operand::Word(_) => [limit, counter],
            _ => [counter, limit].map(|bound| {
                let signed = self.builder.temporary(Representation::Number);
                let operands = [bound, self.builder.hold(step)];
                self.builder.emit(Operation::Primitive(Primitive::NumberMultiply, None), Some(signed), &operands, None);
                signed.into()
            }),
        };
        self.builder.effect(Operation::Branch { test: Test::Less, when: false }, &ordered, Some(end));
        self.builder.place_loop_head(head);
        self.lower(&count.body, Destination::Drop);
        self.builder.emit(Operation::Next, counter.register(), &[counter, limit, step], Some(head));
        self.builder.place(end);
    }
}
