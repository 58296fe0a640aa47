//! Making values: lists, records, changed copies, and the results of primitives.

use crate::instruction::Register;
use strict_abi::Placement;
use strict_abi::{Passing, Pattern, Primitive, Representation, ShapeArgument, UNSET_OBJECT, UNSET_PLAIN};
use strict_analysis::tree::{Kind, Node};
use strict_analysis::types::{Type, TypeId};

use super::builder::Place;
use super::conditions::comparison;
use super::inspect::{self, Indexing};
use super::{Destination, Lowerer, NOTHING};
use crate::instruction::{Operand, Operation, Step};

/// A longer literal of a flat list is built of words first, which the optimiser can keep as data.
const LONGEST_DIRECT_LITERAL: usize = 7;

type Changes<'a> = &'a [(u32, Node<'a>)];

impl<'a> Lowerer<'_, 'a, '_> {
    pub(super) fn unset(&mut self, ty: TypeId, destination: Destination) -> Operand {
        let word = if self.representation(ty) == Representation::Counted { UNSET_OBJECT } else { UNSET_PLAIN };
        self.deliver(Operand::Word(word), destination)
    }

    /// Appends each element at once, so that a long literal needs few registers.
    pub(super) fn list(&mut self, ty: TypeId, elements: &'a [Node<'a>], destination: Destination) -> Operand {
        if let Some((place, element)) = self.shapes.flat_elements(ty, self.types)
            && elements.len() <= LONGEST_DIRECT_LITERAL
        {
            return self.flat_list(place, element, elements, destination);
        }
        let element = match self.types.get(self.types.unwrapped(ty)) {
            Type::List(element) => self.representation(element),
            _ => Representation::Plain,
        };
        let operation = Operation::List { capacity: elements.len() as u32, element };
        if elements.is_empty() {
            return self.compute(operation, self.builder.stack.len(), None, ty, destination);
        }
        let list = self.builder.temporary(Representation::Counted);
        self.builder.emit(operation, Some(list), &[], None);
        for element in elements {
            let operands = [self.builder.hold(list.into()), self.value(element)];
            self.builder.emit(Operation::Primitive(Primitive::ListAppend, None), Some(list), &operands, None);
        }
        self.flatten(list, ty);
        self.deliver(list.into(), destination)
    }

    fn flat_list(
        &mut self,
        place: Placement,
        ty: TypeId,
        elements: &'a [Node<'a>],
        destination: Destination,
    ) -> Operand {
        let list = self.builder.temporary(Representation::Counted);
        self.builder.emit(
            Operation::FlatList { capacity: elements.len() as u8, elements: place },
            Some(list),
            &[],
            None,
        );
        for element in elements {
            let operands = [self.builder.hold(list.into()), self.value(element)];
            self.require_members(operands[1], ty, ty);
            self.builder.emit(
                Operation::AppendFlat(place, self.shapes.need_flat(place, ty)),
                Some(list),
                &operands,
                None,
            );
        }
        self.deliver(list.into(), destination)
    }

    /// Gives a list of words the layout of its type.
    fn flatten(&mut self, list: Register, ty: TypeId) {
        let Some((_, element)) = self.shapes.flat_elements(ty, self.types) else { return };
        let ty = self.types.unwrapped(ty);
        self.require_members(list.into(), ty, element);
        let operation = Operation::Primitive(Primitive::ListFlattened, Some(self.shapes.need(ty)));
        let operands = [self.builder.hold(list.into())];
        self.builder.emit(operation, Some(list), &operands, None);
    }

    pub(super) fn record(&mut self, ty: TypeId, fields: &'a [Node<'a>], destination: Destination) -> Operand {
        match fields {
            [] => return self.deliver(NOTHING, destination),
            [only] if self.types.is_transparent(ty) => return self.lower(only, destination),
            _ => {}
        }
        let first = self.push_values(fields);
        if !self.builder.is_reachable() {
            self.builder.stack.truncate(first);
            return NOTHING;
        }
        let (slots, counted) = self.shapes.slots(ty, self.types);
        let stack = &mut self.builder.stack;
        stack.extend_from_within(first..);
        for (position, &slot) in slots.iter().enumerate() {
            stack[first + slot as usize] = stack[first + fields.len() + position];
        }
        stack.truncate(first + fields.len());
        self.compute(Operation::Record { counted }, first, None, ty, destination)
    }

    pub(super) fn copy(
        &mut self,
        ty: TypeId,
        source: &'a Node<'a>,
        changes: Changes<'a>,
        destination: Destination,
    ) -> Operand {
        let changing = changes.iter().rposition(|(_, value)| value.changes_locals).map_or(0, |last| last + 1);
        let may_change = |from: usize, local| {
            inspect::may_change(changes[from.min(changing)..changing].iter().map(|(_, value)| value), local)
        };
        // Read last, the source is no second owner of the fields whose new values are made from their old ones.
        let is_read_last = inspect::only_reads(source, Indexing::Allowed, &|local| !may_change(0, local));
        let early = (!is_read_last).then(|| self.value_before(source, |local| may_change(0, local)));
        if is_read_last && Self::failure_order_matters(source, changes) {
            let exists = self.bits(source);
            self.builder.let_go(exists);
        }
        let first = self.builder.stack.len();
        for (position, (_, value)) in changes.iter().enumerate() {
            let value = self.value_before(value, |local| may_change(position + 1, local));
            self.builder.stack.push(value);
        }
        let source = early.unwrap_or_else(|| self.value(source));
        if !self.builder.is_reachable() || changes.is_empty() {
            self.builder.stack.truncate(first);
            return self.deliver(source, destination);
        }
        if self.types.is_transparent(ty) {
            self.builder.let_go(source);
            let only = self.builder.stack[first];
            self.builder.stack.truncate(first);
            return self.deliver(only, destination);
        }
        self.propose_forgetting(source);
        let copy = match (destination, source) {
            (Destination::Register(register), _) if !self.builder.stack[first..].contains(&register.into()) => register,
            _ => self.builder.temporary(Representation::Counted),
        };
        self.builder.assign(copy, source);
        for (position, &(field, _)) in changes.iter().enumerate() {
            let slot = self.shapes.slots(ty, self.types).0[field as usize];
            self.builder.steps.push(Step::Field(slot));
            let path = self.builder.finish_path(self.builder.steps.len() - 1);
            let representation = self.representation(self.types.layout(ty).fields[field as usize].ty);
            self.emit_store(Place { root: copy, path }, self.builder.stack[first + position], representation);
        }
        self.builder.stack.truncate(first);
        self.deliver(copy.into(), destination)
    }

    /// Whether the source of a copy may not exist, and working out the changes may have an effect.
    fn failure_order_matters(source: &Node, changes: Changes) -> bool {
        !inspect::only_reads(source, Indexing::Excluded, &|_| true)
            && !changes.iter().all(|(_, value)| inspect::only_reads(value, Indexing::Allowed, &|_| true))
    }

    pub(super) fn primitive(
        &mut self,
        node: &'a Node<'a>,
        primitive: Primitive,
        arguments: &'a [Node<'a>],
        destination: Destination,
    ) -> Operand {
        match (primitive, arguments) {
            (Primitive::ListLength | Primitive::TextLength, [sequence]) => {
                return self.load_ending_in(sequence, Step::Length, Representation::Number, destination);
            }
            (Primitive::BooleanNot, [_]) => return self.truth(node, destination),
            (Primitive::NumberNegate, [Node { kind: Kind::Number(number), .. }]) => {
                return self.deliver(Operand::Word((-number).to_bits()), destination);
            }
            _ if comparison(primitive).is_some() => return self.truth(node, destination),
            _ => {}
        }
        let signature = primitive.signature();
        let first = self.push_values(arguments);
        if matches!(primitive, Primitive::ListAppend | Primitive::ListInsert)
            && let Some((place, element)) = self.shapes.flat_elements(arguments[0].ty, self.types)
        {
            self.require_members(self.builder.stack[first + arguments.len() - 1], element, element);
            if primitive == Primitive::ListAppend {
                self.propose_forgetting(self.builder.stack[first]);
                let append = Operation::AppendFlat(place, self.shapes.need_flat(place, element));
                return self.compute(append, first, None, node.ty, destination);
            }
        }
        let shape = match signature.shape {
            ShapeArgument::None => None,
            // What a dictionary's primitive works on may be wrapped, but a value's wrapper is part of what it is.
            ShapeArgument::OfFirst if signature.parameters[0].pattern == Pattern::Same => {
                Some(self.shapes.need(self.types.unwrapped(arguments[0].ty)))
            }
            ShapeArgument::OfFirst => Some(self.shapes.need(arguments[0].ty)),
            ShapeArgument::OfResult => Some(self.shapes.need(self.types.unwrapped(node.ty))),
        };
        if signature.parameters.first().is_some_and(|changed| changed.passing == Passing::Consumed) {
            self.propose_forgetting(self.builder.stack[first]);
        }
        let can_fail = match self.builder.stack[first..] {
            [_, Operand::Word(divisor)] if primitive == Primitive::NumberModulo => f64::from_bits(divisor) == 0.0,
            _ => signature.can_fail,
        };
        let entry = match (&self.builder.stack[first..], shape) {
            (&[Operand::Register(table), key, _], Some(shape)) if primitive == Primitive::DictionaryLookup => {
                Some((table, self.builder.origin(table.into()), Step::Key(key, shape)))
            }
            _ => None,
        };
        // Primitives make lists of words, unless they keep the layout of one that they are given.
        let needs_flattening = matches!(signature.result, Pattern::Numbers | Pattern::Keys | Pattern::Elements)
            && self.shapes.flat_elements(node.ty, self.types).is_some();
        let result = self.result_register(node.ty, if needs_flattening { Destination::Any } else { destination });
        self.builder.emit_stacked(
            Operation::Primitive(primitive, shape),
            Some(result),
            first,
            can_fail.then_some(self.handler),
        );
        if needs_flattening {
            self.flatten(result, node.ty);
        }
        if let Some((table, origin, key)) = entry {
            self.note_entry(result, table, origin, key);
        }
        self.deliver(result.into(), destination)
    }
}
