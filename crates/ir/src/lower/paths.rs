//! Reading and assigning the parts of a value, a whole chain of fields and elements at a time.

use std::slice;
use strict_abi::{Primitive, ShapeId, Storage};

use strict_abi::Representation;
use strict_analysis::tree::{Kind, LocalId, Node};
use strict_analysis::types::{Type, TypeId};

use super::builder::Place;
use super::inspect::{self, Indexing};
use super::{Destination, Lowerer, register};
use crate::function::Run;
use crate::instruction::{Operand, Operation, Register, Step};

impl<'a> Lowerer<'_, 'a, '_> {
    pub(super) fn load(&mut self, node: &'a Node<'a>, destination: Destination) -> Operand {
        match node.kind {
            Kind::Field(base, _) | Kind::Element(base, _) | Kind::Narrow(base) if base.ty == TypeId::NEVER => {
                self.lower(base, Destination::Any)
            }
            _ => {
                let first_step = self.builder.steps.len();
                let root = self.path(node);
                if let (Kind::Field(record, position), true) = (node.kind, self.tells_ranges) {
                    let storage = self.types.layout(record.ty).fields[position as usize].storage;
                    self.builder.steps.extend(storage.bounds().map(|_| Step::Whole(storage)));
                }
                let representation = self.representation(node.ty);
                self.load_path(root, first_step, representation, destination)
            }
        }
    }

    pub(super) fn load_ending_in(
        &mut self,
        node: &'a Node<'a>,
        last: Step,
        representation: Representation,
        destination: Destination,
    ) -> Operand {
        let first_step = self.builder.steps.len();
        let root = self.path(node);
        self.builder.steps.push(last);
        self.load_path(root, first_step, representation, destination)
    }

    /// Pushes the steps that lead to a node's value, and gives the operand that they start from.
    pub(super) fn path(&mut self, node: &'a Node<'a>) -> Operand {
        match node.kind {
            Kind::Field(record, position) if record.ty != TypeId::NEVER => {
                let root = self.nested(|this| this.path(record));
                self.push_field(record.ty, position);
                root
            }
            Kind::Element(container, index) if container.ty != TypeId::NEVER => {
                let first_step = self.builder.steps.len();
                let mut root = self.nested(|this| this.path(container));
                if self.must_read_before(index, root, first_step) {
                    root = match self.load_path(root, first_step, Representation::Counted, Destination::Any) {
                        Operand::Register(local) if self.builder.is_local(local) => self.builder.copy(local),
                        loaded => loaded,
                    };
                }
                let index = self.value(index);
                self.push_element(container.ty, index);
                root
            }
            Kind::Narrow(union) if union.ty != TypeId::NEVER => self.nested(|this| this.narrowing_path(union, node.ty)),
            _ => self.value(node),
        }
    }

    /// Whether it could be noticed if the path so far were followed only after the index is evaluated.
    fn must_read_before(&self, index: &'a Node<'a>, root: Operand, first_step: usize) -> bool {
        let steps = &self.builder.steps[first_step..];
        if index.changes_locals {
            let changes = |read: Register| inspect::may_change([index], LocalId(read.0));
            return !steps.is_empty() || root.register().is_some_and(changes);
        }
        let may_fail = |step: &Step| step.can_fail() && !matches!(step, Step::Required(..));
        steps.iter().rev().any(may_fail) && !inspect::only_reads(index, Indexing::Excluded, &|_| true)
    }

    fn push_field(&mut self, record: TypeId, position: u32) {
        let field = &self.types.layout(record).fields[position as usize];
        if let Some(Step::Flat(_, place, shape)) = self.builder.steps.last_mut() {
            let (offset, storage) = self.shapes.flat_place(record, position as usize, self.types);
            *place = place.within(offset, storage);
            *shape = self.shapes.need_flat(*place, field.ty);
            // Only a word can be unset there.
            if storage != Storage::Word {
                return;
            }
        } else if !self.types.is_transparent(record) {
            let slot = self.shapes.slots(record, self.types).0[position as usize];
            self.builder.steps.push(Step::Field(slot));
        }
        if field.required {
            let step = Step::Required(self.builder.function.add_text(field.name), self.representation(field.ty));
            self.builder.steps.push(step);
        }
    }

    fn push_element(&mut self, container: TypeId, index: Operand) {
        let container = self.types.unwrapped(container);
        let step = match self.types.get(container) {
            Type::Dictionary(..) => Step::Key(index, self.shapes.need(container)),
            Type::Text => Step::Character(index),
            _ => match self.shapes.flat_elements(container, self.types) {
                Some((place, element)) => Step::Flat(index, place, self.shapes.need_flat(place, element)),
                None => Step::Element(index),
            },
        };
        self.builder.steps.push(step);
    }

    /// Follows the steps from position `first_step`, and takes them off the builder.
    pub(super) fn load_path(
        &mut self,
        root: Operand,
        first_step: usize,
        representation: Representation,
        destination: Destination,
    ) -> Operand {
        let path = self.builder.finish_path(first_step);
        if path.is_empty() {
            return self.deliver(root, destination);
        }
        let result = match destination {
            Destination::Register(register) => register,
            _ => self.builder.temporary(representation),
        };
        self.emit_load(result, root, path);
        self.builder.let_go_of_indices(path);
        if let Operand::Register(root) = root {
            self.note_origin(result, Place { root, path });
        }
        self.deliver(result.into(), destination)
    }

    /// The path's indices stay held.
    pub(super) fn emit_load(&mut self, result: Register, root: Operand, path: Run) {
        let can_fail = self.builder.function.path(path).iter().any(Step::can_fail);
        let operation = if path.is_empty() { Operation::Move } else { Operation::Load(path) };
        self.builder.emit(operation, Some(result), &[root], can_fail.then_some(self.handler));
    }

    /// The root and the path's indices stay held.
    pub(super) fn emit_store(&mut self, Place { root, path }: Place, value: Operand, representation: Representation) {
        // What is replaced need not be set.
        let steps = self.builder.function.path(path);
        let Some(last) = steps.iter().rposition(|step| !step.stays()) else { return self.builder.assign(root, value) };
        let can_fail =
            steps[..last].iter().any(Step::can_fail) || matches!(steps[last], Step::Element(_) | Step::Flat(..));
        if let Step::Flat(_, _, ShapeId(ty)) = steps[last] {
            self.require_members(value, TypeId(ty), TypeId(ty));
        }
        let path = Run { start: path.start, end: path.start + last as u32 + 1 };
        let value = self.apart_from(root, value);
        let operands = [self.builder.hold(root.into()), value];
        self.builder.effect(Operation::Store(path, representation), &operands, can_fail.then_some(self.handler));
    }

    /// Fails if a flat list cannot hold the value, which is of the type `ty`: that of an element, or a list of them.
    pub(super) fn require_members(&mut self, value: Operand, ty: TypeId, element: TypeId) {
        if self.shapes.flat(element, self.types).is_some_and(|flat| flat.may_be_unset) {
            let (check, value) = (Primitive::ValueRequireMembers, self.builder.hold(value));
            self.builder.effect(Operation::Primitive(check, Some(self.shapes.need(ty))), &[value], Some(self.handler));
        }
    }

    /// A store changes its root first, so the root's old value needs a register of its own to be stored or be a key.
    fn apart_from(&mut self, root: Register, operand: Operand) -> Operand {
        if operand == root.into() { self.builder.copy(root) } else { operand }
    }

    /// Pushes the steps of a place, with indices that keep their values while `later` runs, and gives its root.
    pub(super) fn place(&mut self, node: &'a Node<'a>, later: &'a [Node<'a>]) -> Register {
        match node.kind {
            Kind::Field(record, position) => {
                let root = self.nested(|this| this.place(record, later));
                self.push_field(record.ty, position);
                root
            }
            Kind::Element(container, index) => {
                let first_step = self.builder.steps.len();
                let root = self.nested(|this| this.place(container, later));
                if index.changes_locals {
                    self.copy_local_indices(first_step);
                }
                let index = self.value_before(index, |local| inspect::may_change(later, local));
                let index = self.apart_from(root, index);
                self.push_element(container.ty, index);
                root
            }
            _ => {
                let (value, representation) = (self.value(node), self.representation(node.ty));
                self.builder.in_register(value, representation)
            }
        }
    }

    fn copy_local_indices(&mut self, first_step: usize) {
        for position in first_step..self.builder.steps.len() {
            let mut step = self.builder.steps[position];
            if let Step::Element(index) | Step::Flat(index, ..) | Step::Key(index, _) = &mut step
                && let Some(local) = index.register().filter(|&register| self.builder.is_local(register))
            {
                *index = self.builder.copy(local);
                self.builder.steps[position] = step;
            }
        }
    }

    pub(super) fn assign(&mut self, target: &'a Node<'a>, value: &'a Node<'a>) {
        if let Kind::Local(local) = target.kind {
            self.lower(value, Destination::Register(register(local)));
            return;
        }
        let first_step = self.builder.steps.len();
        let root = self.place(target, slice::from_ref(value));
        let place = Place { root, path: self.builder.finish_path(first_step) };
        let (representation, outer) = (self.representation(target.ty), (self.assigning, self.replacing));
        (self.assigning, self.replacing) = (Some(place), (representation == Representation::Counted).then_some(place));
        let value = self.value(value);
        (self.assigning, self.replacing) = outer;
        self.emit_store(place, value, representation);
        self.builder.let_go_of_indices(place.path);
    }
}
