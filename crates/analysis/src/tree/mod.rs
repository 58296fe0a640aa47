//! The typed tree: what a function means, with every name, overload, conversion and loop form resolved.

mod builder;

use strict_abi::{Effect, Primitive};
use strict_syntax::Span;

use crate::sources::FileId;
use crate::types::TypeId;
pub(crate) use builder::{Builder, Steps};

/// One method for one set of types, a constant, a test, or a helper that analysis wrote. Ids are dense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

/// A method that is chosen at run time, by the type of a boxed value. Ids are dense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selector(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub file: FileId,
    /// `Type` and `Method` in a trace. Without them an error leaves the function without a trace line.
    pub trace_name: Option<(&'a str, &'a str)>,
    /// The line of the code that no `Line` node encloses.
    pub line: u32,
    pub kind: FunctionKind,
    /// The first locals are the parameters. A method's instance is the first, unless its type stores nothing.
    pub parameters: u32,
    pub locals: &'a [TypeId],
    pub result: TypeId,
    /// Its value is the result. It has the result's type or `NEVER`; where the result is `NOTHING` it is dropped.
    pub body: &'a Node<'a>,
    /// Every function that the body calls, reads as a constant, or provides.
    pub uses: &'a [FunctionId],
    /// The dynamic methods of the values that the body boxes.
    pub provides: &'a [Provision],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    Plain,
    /// Has no parameters, and is read with `Constant`.
    Constant,
    /// Hands its first local back to the caller along with its result, and is called with `Update`.
    Updating(OnError),
}

/// What becomes of the instance when an error leaves an updating function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnError {
    /// It is released: the caller does not catch the error, so nobody can look at it again.
    Release,
    /// It is handed back with the changes made so far.
    HandBack,
}

/// `function` answers `selector` for boxes that hold `ty`. Its first parameter is the box itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provision {
    pub ty: TypeId,
    pub selector: Selector,
    pub function: FunctionId,
}

/// Operands are evaluated left to right. A node of type `NEVER` does not finish, and may stand anywhere.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub ty: TypeId,
    pub span: Span,
    /// An `Update` or `Assign` lies within, so a local that was read before this node may change during it.
    pub changes_locals: bool,
}

impl<'a> Node<'a> {
    /// Whether nothing can be done with the node: it is broken, or it does not finish.
    pub(crate) fn is_void(&self) -> bool {
        matches!(self.ty, TypeId::UNKNOWN | TypeId::NEVER)
    }

    pub(crate) fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Number(_) | Kind::Boolean(_) | Kind::Text(_) | Kind::Nothing)
    }

    /// Whether reading the node twice is as good as reading it once.
    pub(crate) fn is_simple(&self) -> bool {
        self.is_literal() || matches!(self.kind, Kind::Local(_))
    }

    /// Unlike the literal `None`, which has the same type.
    pub(crate) fn is_call_without_result(&self) -> bool {
        self.ty == TypeId::NOTHING && !self.is_literal()
    }

    /// The function that the node calls or updates with, unless that is chosen at run time.
    pub(crate) fn callee(&self) -> Option<FunctionId> {
        match self.kind {
            Kind::Call(Callee::Function(id), _) | Kind::Update(Callee::Function(id), ..) => Some(id),
            _ => None,
        }
    }

    /// The same, or the constant that it reads.
    pub(crate) fn used_function(&self) -> Option<FunctionId> {
        if let Kind::Constant(id) = self.kind { Some(id) } else { self.callee() }
    }

    /// What the node does outside by itself, without the nodes below it and what it calls.
    pub(crate) fn effect(&self) -> Effect {
        if let Kind::Primitive(primitive, _) = self.kind { primitive.signature().effect } else { Effect::Pure }
    }

    /// This node and all below it, in no particular order.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            node.for_each_child(|child| pending.push(child));
            Some(node)
        })
    }

    /// Visits the nodes directly below this one, from the left.
    #[inline(always)]
    pub fn for_each_child(&self, mut visit: impl FnMut(&'a Node<'a>)) {
        match self.kind {
            Kind::Nothing
            | Kind::Number(_)
            | Kind::Boolean(_)
            | Kind::Text(_)
            | Kind::Unset
            | Kind::Local(_)
            | Kind::Constant(_)
            | Kind::Break
            | Kind::EmptyDictionary => {}
            Kind::List(nodes)
            | Kind::Record(nodes)
            | Kind::Primitive(_, nodes)
            | Kind::Call(_, nodes)
            | Kind::Update(_, _, nodes)
            | Kind::TailCall(nodes)
            | Kind::Block(nodes) => nodes.iter().for_each(visit),
            Kind::Field(node, _)
            | Kind::Widen(node)
            | Kind::Narrow(node)
            | Kind::Holds(node, _)
            | Kind::Line(_, node)
            | Kind::Breakable(node)
            | Kind::Return(node)
            | Kind::Raise(node) => visit(node),
            Kind::Copy(source, fields) => {
                visit(source);
                fields.iter().for_each(|(_, value)| visit(value));
            }
            Kind::Element(first, second) | Kind::Assign(first, second) => [first, second].into_iter().for_each(visit),
            Kind::If(nodes) => nodes.iter().for_each(visit),
            Kind::While(nodes) | Kind::Try(_, nodes) => nodes.iter().for_each(visit),
            Kind::Count(count) => [&count.start, &count.end, &count.step, &count.body].into_iter().for_each(visit),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind<'a> {
    /// No value, `None` as any union, or the instance of a type that stores nothing.
    Nothing,
    /// A Number or a Character.
    Number(f64),
    Boolean(bool),
    Text(&'a str),
    /// The member of a default instance that could not be omitted. Also fills a local that holds an error instead.
    Unset,
    Local(LocalId),
    Constant(FunctionId),

    /// A list. Literals can be very long.
    List(&'a [Node<'a>]),
    EmptyDictionary,
    /// A record or tuple from its fields in declaration order.
    Record(&'a [Node<'a>]),
    /// A record with some fields replaced.
    Copy(&'a Node<'a>, &'a [(u32, Node<'a>)]),
    /// A field by its position. Fails with `MemberNotSet` if the field is `required` and unset.
    Field(&'a Node<'a>, u32),
    /// A list's element, a text's Character, or a dictionary's value for a key.
    Element(&'a Node<'a>, &'a Node<'a>),

    /// A value as a union, trait or `ANY`. The operand may itself be one of those, a smaller union for instance.
    Widen(&'a Node<'a>),
    /// A union, trait or `ANY` value as the node's type, which is none of those. Fails with `WrongType`.
    Narrow(&'a Node<'a>),
    /// Whether a union, trait or `ANY` value holds the type, which is none of those. `NOTHING` asks for `None`.
    Holds(&'a Node<'a>, TypeId),

    /// The arguments are those of the primitive's signature, without the shape that it may ask for.
    Primitive(Primitive, &'a [Node<'a>]),
    Call(Callee, &'a [Node<'a>]),
    /// Calls an updating function. The first argument is a place, which is read after the other arguments are
    /// evaluated and receives the changed instance. A dynamic callee is always `HandBack`.
    Update(Callee, OnError, &'a [Node<'a>]),
    /// Starts this function again with new parameters. Its type is `NEVER`.
    TailCall(&'a [Node<'a>]),

    /// Sets a place: a local, or a chain of `Field` and `Element` on one. Also gives a local its first value.
    /// The place's indices are evaluated before the value. A dictionary's last key is inserted if it is missing.
    /// A text's Character is never a place.
    Assign(&'a Node<'a>, &'a Node<'a>),
    /// Has the value of its last node, or drops it if the block's type is `NOTHING`. Earlier values are dropped.
    /// A local that is first assigned directly in a block, or in a `Line` or `Try` there, is not used after the block.
    Block(&'a [Node<'a>]),
    /// The code of one source line.
    Line(u32, &'a Node<'a>),
    /// Condition, then, else; also the form of `and` and `or`. A node of type `NOTHING` drops its branches' values.
    If(&'a [Node<'a>; 3]),
    /// Condition and body. Each round is a step.
    While(&'a [Node<'a>; 2]),
    Count(&'a Count<'a>),
    /// Runs the node, and drops its value.
    Breakable(&'a Node<'a>),
    /// Goes on after the innermost `Breakable` around it. Its type is `NEVER`.
    Break,
    Return(&'a Node<'a>),

    /// Fails with an `ERROR` value.
    Raise(&'a Node<'a>),
    /// The first node's value; or, if it fails, the second's, with the error in the local. Typed as `If` is.
    Try(LocalId, &'a [Node<'a>; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(FunctionId),
    /// Chosen by the type in the first argument's box.
    Dynamic(Selector),
}

/// Runs `body` while `counter` is short of `end`, adding `step` after each round. Each round is a step.
/// `start`, `end` and `step` are evaluated once, in that order. `step` is 1 or -1, and the body never sets `counter`.
#[derive(Clone, Copy, Debug)]
pub struct Count<'a> {
    pub counter: LocalId,
    pub start: Node<'a>,
    pub end: Node<'a>,
    pub step: Node<'a>,
    pub body: Node<'a>,
}
