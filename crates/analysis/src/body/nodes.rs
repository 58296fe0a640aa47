//! Builders for tree nodes.

use strict_abi::Primitive;

use crate::body::Checker;
use crate::tree::{Callee, FunctionId, Kind, LocalId, Node, Steps};
use crate::types::TypeId;

impl Node<'_> {
    /// Whether nothing can be done with the node: it is broken, or it does not finish.
    pub(super) fn is_void(&self) -> bool {
        matches!(self.ty, TypeId::UNKNOWN | TypeId::NEVER)
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Number(_) | Kind::Boolean(_) | Kind::Text(_) | Kind::Nothing)
    }

    /// Whether reading the node twice is as good as reading it once.
    pub(super) fn is_simple(&self) -> bool {
        self.is_literal() || matches!(self.kind, Kind::Local(_))
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn node(&self, kind: Kind<'a>, ty: TypeId) -> Node<'a> {
        let any = |nodes: &[Node]| nodes.iter().any(|node| node.changes_locals);
        let changes_locals = match kind {
            Kind::Nothing
            | Kind::Number(_)
            | Kind::Boolean(_)
            | Kind::Text(_)
            | Kind::Unset
            | Kind::Local(_)
            | Kind::Constant(_)
            | Kind::EmptyDictionary => false,
            Kind::Update(..) | Kind::Assign(..) => true,
            Kind::List(nodes)
            | Kind::Record(nodes)
            | Kind::Primitive(_, nodes)
            | Kind::Call(_, nodes)
            | Kind::TailCall(nodes)
            | Kind::Block(nodes) => any(nodes),
            Kind::Field(node, _)
            | Kind::Widen(node)
            | Kind::Narrow(node)
            | Kind::Holds(node, _)
            | Kind::Line(_, node)
            | Kind::Return(node)
            | Kind::Raise(node) => node.changes_locals,
            Kind::Copy(node, fields) => node.changes_locals || fields.iter().any(|(_, field)| field.changes_locals),
            Kind::Element(container, index) => container.changes_locals || index.changes_locals,
            Kind::If(nodes) => any(nodes),
            Kind::While(nodes) | Kind::Try(_, nodes) => any(nodes),
            Kind::Count(count) => any(&[count.start, count.end, count.step, count.body]),
        };
        Node { kind, ty, span: self.span, changes_locals }
    }

    pub(super) fn boxed(&self, node: Node<'a>) -> &'a Node<'a> {
        self.arena.alloc(node)
    }

    pub(super) fn slice(&self, nodes: &[Node<'a>]) -> &'a [Node<'a>] {
        self.arena.alloc_slice_copy(nodes)
    }

    pub(super) fn nothing(&self) -> Node<'a> {
        self.node(Kind::Nothing, TypeId::NOTHING)
    }

    pub(super) fn number(&self, number: f64) -> Node<'a> {
        self.node(Kind::Number(number), TypeId::NUMBER)
    }

    pub(super) fn boolean(&self, truth: bool) -> Node<'a> {
        self.node(Kind::Boolean(truth), TypeId::BOOLEAN)
    }

    pub(super) fn text(&self, text: &str) -> Node<'a> {
        self.node(Kind::Text(self.arena.alloc_str(text)), TypeId::TEXT)
    }

    pub(super) fn primitive(&self, primitive: Primitive, arguments: &[Node<'a>], ty: TypeId) -> Node<'a> {
        self.node(Kind::Primitive(primitive, self.slice(arguments)), ty)
    }

    pub(super) fn call(&self, function: FunctionId, arguments: &[Node<'a>], ty: TypeId) -> Node<'a> {
        self.node(Kind::Call(Callee::Function(function), self.slice(arguments)), ty)
    }

    pub(super) fn not(&self, condition: Node<'a>) -> Node<'a> {
        match condition.kind {
            Kind::Boolean(truth) => self.boolean(!truth),
            _ if condition.is_void() => condition,
            _ => self.primitive(Primitive::BooleanNot, &[condition], TypeId::BOOLEAN),
        }
    }

    pub(super) fn same_number(&self, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        self.primitive(Primitive::NumberEqual, &[left, right], TypeId::BOOLEAN)
    }

    /// Whether one of the conditions holds, asked from the left.
    pub(super) fn any_of(&self, conditions: &[Node<'a>]) -> Node<'a> {
        let either = |rest, first| self.choice(first, self.boolean(true), rest, TypeId::BOOLEAN);
        conditions.iter().rev().copied().reduce(either).unwrap_or(self.boolean(false))
    }

    /// A field that the source does not name.
    pub(super) fn field(&mut self, record: Node<'a>, position: u32) -> Node<'a> {
        if self.is_indexing {
            self.note_field(record.ty, position, self.span, crate::index::Usage::Implied);
        }
        self.named_field(record, position)
    }

    pub(super) fn named_field(&mut self, record: Node<'a>, position: u32) -> Node<'a> {
        let ty = self.members(record.ty).fields[position as usize].ty;
        Node { span: record.span, ..self.node(Kind::Field(self.boxed(record), position), ty) }
    }

    pub(super) fn element(&self, container: Node<'a>, index: Node<'a>, ty: TypeId) -> Node<'a> {
        self.node(Kind::Element(self.boxed(container), self.boxed(index)), ty)
    }

    pub(super) fn holds(&self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        self.node(Kind::Holds(self.boxed(value), ty), TypeId::BOOLEAN)
    }

    pub(super) fn narrow(&self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        Node { span: value.span, ..self.node(Kind::Narrow(self.boxed(value)), ty) }
    }

    /// An `If` of the given type, or of `NEVER` when neither branch finishes.
    pub(super) fn choice(&self, condition: Node<'a>, then: Node<'a>, otherwise: Node<'a>, ty: TypeId) -> Node<'a> {
        let ty = if then.ty == TypeId::NEVER && otherwise.ty == TypeId::NEVER { TypeId::NEVER } else { ty };
        self.node(Kind::If(self.arena.alloc([condition, then, otherwise])), ty)
    }

    pub(super) fn when(&self, condition: Node<'a>, then: Node<'a>) -> Node<'a> {
        self.choice(condition, then, self.nothing(), TypeId::NOTHING)
    }

    pub(super) fn on_line(&self, line: u32, code: Node<'a>) -> Node<'a> {
        let code = if self.variation.trap == Some(line) { self.after_trap(code) } else { code };
        Node { span: code.span, ..self.node(Kind::Line(line, self.boxed(code)), code.ty) }
    }

    pub(super) fn leave(&self, result: Node<'a>) -> Node<'a> {
        match result.ty {
            TypeId::NEVER => result,
            _ => self.node(Kind::Return(self.boxed(result)), TypeId::NEVER),
        }
    }

    /// The value, once the steps have run.
    pub(super) fn after(&self, mut steps: Steps<'a>, value: Node<'a>) -> Node<'a> {
        if steps.is_empty() {
            return value;
        }
        steps.push(value);
        self.node(Kind::Block(self.slice(&steps)), value.ty)
    }

    /// The steps as a block without a value.
    pub(super) fn sequence(&self, steps: &[Node<'a>]) -> Node<'a> {
        match steps.iter().position(|step| step.ty == TypeId::NEVER) {
            Some(last) => self.node(Kind::Block(self.slice(&steps[..=last])), TypeId::NEVER),
            None => self.node(Kind::Block(self.slice(steps)), TypeId::NOTHING),
        }
    }

    /// What remains of an operation when an operand is broken or does not finish.
    pub(super) fn abandoned(&self, operands: &[Node<'a>]) -> Node<'a> {
        match operands.iter().any(|operand| operand.ty == TypeId::UNKNOWN) {
            true => self.unknown(),
            false => self.sequence(operands),
        }
    }

    pub(super) fn new_local(&mut self, ty: TypeId) -> LocalId {
        self.locals.push(ty);
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(super) fn new_parameter(&mut self, ty: TypeId) -> LocalId {
        self.parameters += 1;
        self.new_local(ty)
    }

    pub(super) fn local(&self, local: LocalId) -> Node<'a> {
        self.node(Kind::Local(local), self.locals[local.0 as usize])
    }

    pub(super) fn assign(&self, place: Node<'a>, value: Node<'a>) -> Node<'a> {
        self.node(Kind::Assign(self.boxed(place), self.boxed(value)), TypeId::NOTHING)
    }

    /// Gives a local its first value, which changes nothing that was read before.
    pub(super) fn define(&self, local: LocalId, value: Node<'a>) -> Node<'a> {
        Node { changes_locals: value.changes_locals, ..self.assign(self.local(local), value) }
    }

    /// Adds a step that keeps the value in a new local.
    pub(super) fn stored(&mut self, value: Node<'a>, steps: &mut Steps<'a>) -> LocalId {
        let local = self.new_local(value.ty);
        steps.push(self.define(local, value));
        local
    }

    /// A node that gives the value as it is now, however often and whenever it is read.
    pub(super) fn kept(&mut self, value: Node<'a>, steps: &mut Steps<'a>) -> Node<'a> {
        let can_change = matches!(value.kind, Kind::Local(local) if self.can_change(local));
        if value.is_simple() && !can_change {
            return value;
        }
        let local = self.stored(value, steps);
        Node { span: value.span, ..self.local(local) }
    }
}
