//! Builds the tree of one function. It checks nothing: whoever uses it knows the types.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use smallvec::{SmallVec, smallvec};
use strict_abi::{Pattern, Primitive};
use strict_syntax::Span;

use super::{Callee, Count, Function, FunctionId, FunctionKind, Kind, LocalId, Node, Provision};
use crate::sources::FileId;
use crate::types::TypeId;

/// Nodes that run in order before a value is given.
pub(crate) type Steps<'a> = SmallVec<[Node<'a>; 3]>;

pub(crate) struct Builder<'a> {
    arena: &'a Bump,
    /// The source that new nodes stand for.
    pub span: Span,
    pub locals: ArenaVec<'a, TypeId>,
    /// How many of the first locals are parameters.
    pub parameters: u32,
    pub uses: ArenaVec<'a, FunctionId>,
    pub provides: Vec<Provision>,
}

impl<'a> Builder<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let (locals, uses) = (ArenaVec::new_in(arena), ArenaVec::new_in(arena));
        Builder { arena, span: Span::default(), locals, parameters: 0, uses, provides: Vec::new() }
    }

    /// Gives the function, and starts on another.
    pub fn finish(
        &mut self,
        file: FileId,
        trace_name: Option<(&'a str, &'a str)>,
        line: u32,
        kind: FunctionKind,
        result: TypeId,
        body: Node<'a>,
    ) -> &'a Function<'a> {
        let next = Builder { span: self.span, ..Builder::new(self.arena) };
        let Builder { locals, parameters, mut uses, provides, .. } = std::mem::replace(self, next);
        uses.sort_unstable();
        uses.dedup();
        let (locals, uses) = (locals.into_bump_slice(), uses.into_bump_slice());
        let (body, provides) = (self.boxed(body), self.arena.alloc_slice_copy(&provides));
        self.arena.alloc(Function { file, trace_name, line, kind, parameters, locals, result, body, uses, provides })
    }

    /// Callers know the kind, so that inlining leaves only the look at its own children.
    #[inline(always)]
    pub fn node(&self, kind: Kind<'a>, ty: TypeId) -> Node<'a> {
        let node = Node { kind, ty, span: self.span, changes_locals: false };
        let mut changes_locals = matches!(kind, Kind::Update(..) | Kind::Assign(..));
        node.for_each_child(|child| changes_locals |= child.changes_locals);
        Node { changes_locals, ..node }
    }

    pub fn boxed(&self, node: Node<'a>) -> &'a Node<'a> {
        self.arena.alloc(node)
    }

    pub fn slice(&self, nodes: &[Node<'a>]) -> &'a [Node<'a>] {
        self.arena.alloc_slice_copy(nodes)
    }

    // Values

    pub fn nothing(&self) -> Node<'a> {
        self.node(Kind::Nothing, TypeId::NOTHING)
    }

    /// Stands for code with an error.
    pub fn unknown(&self) -> Node<'a> {
        self.node(Kind::Nothing, TypeId::UNKNOWN)
    }

    pub fn number(&self, number: f64) -> Node<'a> {
        self.node(Kind::Number(number), TypeId::NUMBER)
    }

    pub fn boolean(&self, truth: bool) -> Node<'a> {
        self.node(Kind::Boolean(truth), TypeId::BOOLEAN)
    }

    pub fn text(&self, text: &str) -> Node<'a> {
        self.node(Kind::Text(self.arena.alloc_str(text)), TypeId::TEXT)
    }

    pub fn list(&self, elements: &[Node<'a>], ty: TypeId) -> Node<'a> {
        self.node(Kind::List(self.slice(elements)), ty)
    }

    pub fn record(&self, ty: TypeId, fields: &[Node<'a>]) -> Node<'a> {
        self.node(if fields.is_empty() { Kind::Nothing } else { Kind::Record(self.slice(fields)) }, ty)
    }

    pub fn element(&self, container: Node<'a>, index: Node<'a>, ty: TypeId) -> Node<'a> {
        self.node(Kind::Element(self.boxed(container), self.boxed(index)), ty)
    }

    pub fn widen(&self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        let is_none = value.ty == TypeId::NOTHING && value.is_literal();
        let kind = if is_none { Kind::Nothing } else { Kind::Widen(self.boxed(value)) };
        Node { span: value.span, ..self.node(kind, ty) }
    }

    pub fn narrow(&self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        Node { span: value.span, ..self.node(Kind::Narrow(self.boxed(value)), ty) }
    }

    pub fn holds(&self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        self.node(Kind::Holds(self.boxed(value), ty), TypeId::BOOLEAN)
    }

    // Calls

    /// A primitive whose result always has the same type.
    pub fn primitive(&self, primitive: Primitive, arguments: &[Node<'a>]) -> Node<'a> {
        let ty = match primitive.signature().result {
            Pattern::Nothing => TypeId::NOTHING,
            Pattern::Number => TypeId::NUMBER,
            Pattern::Boolean => TypeId::BOOLEAN,
            Pattern::Text => TypeId::TEXT,
            Pattern::Decimal => TypeId::DECIMAL,
            Pattern::Error => TypeId::ERROR,
            _ => unreachable!("{primitive:?} needs `primitive_as`"),
        };
        self.primitive_as(primitive, arguments, ty)
    }

    pub fn primitive_as(&self, primitive: Primitive, arguments: &[Node<'a>], ty: TypeId) -> Node<'a> {
        self.node(Kind::Primitive(primitive, self.slice(arguments)), ty)
    }

    pub fn call(&mut self, function: FunctionId, arguments: &[Node<'a>], ty: TypeId) -> Node<'a> {
        self.uses.push(function);
        self.node(Kind::Call(Callee::Function(function), self.slice(arguments)), ty)
    }

    pub fn read_constant(&mut self, function: FunctionId, ty: TypeId) -> Node<'a> {
        self.uses.push(function);
        self.node(Kind::Constant(function), ty)
    }

    pub fn code_of(&self, value: Node<'a>) -> Node<'a> {
        if value.is_void() { value } else { self.primitive(Primitive::ValueCode, &[value]) }
    }

    pub fn characters_of(&self, text: Node<'a>) -> Node<'a> {
        Node { span: text.span, ..self.primitive_as(Primitive::TextCharacters, &[text], TypeId::CHARACTERS) }
    }

    /// Two Texts as one.
    pub fn join(&self, first: Node<'a>, second: Node<'a>) -> Node<'a> {
        self.primitive(Primitive::TextJoin, &[first, second])
    }

    // Conditions

    pub fn not(&self, condition: Node<'a>) -> Node<'a> {
        match condition.kind {
            Kind::Boolean(truth) => self.boolean(!truth),
            _ if condition.is_void() => condition,
            _ => self.primitive(Primitive::BooleanNot, &[condition]),
        }
    }

    pub fn and(&self, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        self.choice(left, right, self.boolean(false), TypeId::BOOLEAN)
    }

    pub fn or(&self, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        self.choice(left, self.boolean(true), right, TypeId::BOOLEAN)
    }

    /// Whether one of the conditions holds, asked from the left.
    pub fn any_of(&self, conditions: &[Node<'a>]) -> Node<'a> {
        conditions.iter().rev().copied().reduce(|rest, first| self.or(first, rest)).unwrap_or(self.boolean(false))
    }

    pub fn same_number(&self, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        self.primitive(Primitive::NumberEqual, &[left, right])
    }

    // Control flow

    /// An `If` of the given type, or of `NEVER` when neither branch finishes.
    pub fn choice(&self, condition: Node<'a>, then: Node<'a>, otherwise: Node<'a>, ty: TypeId) -> Node<'a> {
        let ty = if then.ty == TypeId::NEVER && otherwise.ty == TypeId::NEVER { TypeId::NEVER } else { ty };
        self.node(Kind::If(self.arena.alloc([condition, then, otherwise])), ty)
    }

    pub fn when(&self, condition: Node<'a>, then: Node<'a>) -> Node<'a> {
        self.choice(condition, then, self.nothing(), TypeId::NOTHING)
    }

    pub fn while_loop(&self, condition: Node<'a>, body: Node<'a>) -> Node<'a> {
        self.node(Kind::While(self.arena.alloc([condition, body])), TypeId::NOTHING)
    }

    pub fn on_line(&self, line: u32, code: Node<'a>) -> Node<'a> {
        Node { span: code.span, ..self.node(Kind::Line(line, self.boxed(code)), code.ty) }
    }

    pub fn leave(&self, result: Node<'a>) -> Node<'a> {
        match result.ty {
            TypeId::NEVER => result,
            _ => self.node(Kind::Return(self.boxed(result)), TypeId::NEVER),
        }
    }

    /// The value, once the steps have run.
    pub fn after(&self, mut steps: Steps<'a>, value: Node<'a>) -> Node<'a> {
        if steps.is_empty() {
            return value;
        }
        steps.push(value);
        self.node(Kind::Block(self.slice(&steps)), value.ty)
    }

    pub fn after_step(&self, step: Node<'a>, value: Node<'a>) -> Node<'a> {
        self.after(smallvec![step], value)
    }

    /// The steps as a block without a value.
    pub fn sequence(&self, steps: &[Node<'a>]) -> Node<'a> {
        match steps.iter().position(|step| step.ty == TypeId::NEVER) {
            Some(last) => self.node(Kind::Block(self.slice(&steps[..=last])), TypeId::NEVER),
            None => self.node(Kind::Block(self.slice(steps)), TypeId::NOTHING),
        }
    }

    /// What remains of an operation when an operand is broken or does not finish.
    pub fn abandoned(&self, operands: &[Node<'a>]) -> Node<'a> {
        let is_broken = operands.iter().any(|operand| operand.ty == TypeId::UNKNOWN);
        if is_broken { self.unknown() } else { self.sequence(operands) }
    }

    /// A copy of the node with `map` applied to those directly below it, from the left.
    pub fn map_children(&mut self, node: Node<'a>, mut map: impl FnMut(&mut Self, Node<'a>) -> Node<'a>) -> Node<'a> {
        let arena = self.arena;
        let mut map = |part: &Node<'a>| crate::program::with_stack(|| map(self, *part));
        let mut all = |parts: &[Node<'a>]| &*arena.alloc_slice_fill_iter(parts.iter().map(&mut map));
        let kind = match node.kind {
            Kind::Nothing
            | Kind::Number(_)
            | Kind::Boolean(_)
            | Kind::Text(_)
            | Kind::Unset
            | Kind::Local(_)
            | Kind::Constant(_)
            | Kind::Break
            | Kind::EmptyDictionary => return node,
            Kind::List(parts) => Kind::List(all(parts)),
            Kind::Record(parts) => Kind::Record(all(parts)),
            Kind::Primitive(primitive, parts) => Kind::Primitive(primitive, all(parts)),
            Kind::Call(callee, parts) => Kind::Call(callee, all(parts)),
            Kind::Update(callee, on_error, parts) => Kind::Update(callee, on_error, all(parts)),
            Kind::TailCall(parts) => Kind::TailCall(all(parts)),
            Kind::Block(parts) => Kind::Block(all(parts)),
            Kind::Field(record, field) => Kind::Field(arena.alloc(map(record)), field),
            Kind::Widen(value) => Kind::Widen(arena.alloc(map(value))),
            Kind::Narrow(value) => Kind::Narrow(arena.alloc(map(value))),
            Kind::Holds(value, ty) => Kind::Holds(arena.alloc(map(value)), ty),
            Kind::Line(line, code) => Kind::Line(line, arena.alloc(map(code))),
            Kind::Breakable(code) => Kind::Breakable(arena.alloc(map(code))),
            Kind::Return(value) => Kind::Return(arena.alloc(map(value))),
            Kind::Raise(error) => Kind::Raise(arena.alloc(map(error))),
            Kind::Copy(source, fields) => Kind::Copy(
                arena.alloc(map(source)),
                arena.alloc_slice_fill_iter(fields.iter().map(|(field, value)| (*field, map(value)))),
            ),
            Kind::Element(container, index) => Kind::Element(arena.alloc(map(container)), arena.alloc(map(index))),
            Kind::Assign(place, value) => Kind::Assign(arena.alloc(map(place)), arena.alloc(map(value))),
            Kind::If(parts) => Kind::If(arena.alloc(parts.each_ref().map(map))),
            Kind::While(parts) => Kind::While(arena.alloc(parts.each_ref().map(map))),
            Kind::Try(error, parts) => Kind::Try(error, arena.alloc(parts.each_ref().map(map))),
            Kind::Count(count) => {
                let [start, end, step, body] = [&count.start, &count.end, &count.step, &count.body].map(map);
                Kind::Count(arena.alloc(Count { start, end, step, body, ..*count }))
            }
        };
        Node { span: node.span, ..self.node(kind, node.ty) }
    }

    // Errors

    pub fn raise(&self, error: Node<'a>) -> Node<'a> {
        self.node(Kind::Raise(self.boxed(error)), TypeId::NEVER)
    }

    pub fn raise_named(&self, name: Node<'a>) -> Node<'a> {
        self.raise(self.primitive(Primitive::ErrorNew, &[name]))
    }

    pub fn fail(&self, name: &str) -> Node<'a> {
        self.raise_named(self.text(name))
    }

    /// With or without a detail after the name.
    pub fn is_named(&self, error: Node<'a>, name: Node<'a>) -> Node<'a> {
        self.primitive(Primitive::ErrorMatches, &[error, name])
    }

    /// The value of `body`, or of `handler` for the error that arises in it.
    pub fn attempt(
        &mut self,
        body: Node<'a>,
        ty: TypeId,
        handler: impl FnOnce(&Self, Node<'a>) -> Node<'a>,
    ) -> Node<'a> {
        let error = self.new_local(TypeId::ERROR);
        self.catch(body, error, handler(self, self.local(error)), ty)
    }

    /// As `attempt`, for a handler that finds the error in the local.
    pub fn catch(&self, body: Node<'a>, error: LocalId, handler: Node<'a>, ty: TypeId) -> Node<'a> {
        self.node(Kind::Try(error, self.arena.alloc([body, handler])), ty)
    }

    // Locals

    pub fn new_local(&mut self, ty: TypeId) -> LocalId {
        self.locals.push(ty);
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn new_parameter(&mut self, ty: TypeId) -> LocalId {
        self.parameters += 1;
        self.new_local(ty)
    }

    /// Adds a parameter, and gives the node that reads it.
    pub fn parameter(&mut self, ty: TypeId) -> Node<'a> {
        let local = self.new_parameter(ty);
        self.local(local)
    }

    pub fn local(&self, local: LocalId) -> Node<'a> {
        self.node(Kind::Local(local), self.locals[local.0 as usize])
    }

    pub fn assign(&self, place: Node<'a>, value: Node<'a>) -> Node<'a> {
        self.node(Kind::Assign(self.boxed(place), self.boxed(value)), TypeId::NOTHING)
    }

    /// Adds an element to the list in a place.
    pub fn append(&self, list: Node<'a>, element: Node<'a>) -> Node<'a> {
        self.assign(list, self.primitive_as(Primitive::ListAppend, &[list, element], list.ty))
    }

    /// Gives a local its first value, which changes nothing that was read before.
    pub fn define(&self, local: LocalId, value: Node<'a>) -> Node<'a> {
        Node { changes_locals: value.changes_locals, ..self.assign(self.local(local), value) }
    }

    /// Adds a step that keeps the value in a new local.
    pub fn stored(&mut self, value: Node<'a>, steps: &mut Steps<'a>) -> LocalId {
        let local = self.new_local(value.ty);
        steps.push(self.define(local, value));
        local
    }

    /// As `stored`, but gives the node that reads the local.
    pub fn variable(&mut self, value: Node<'a>, steps: &mut Steps<'a>) -> Node<'a> {
        let local = self.stored(value, steps);
        self.local(local)
    }
}
