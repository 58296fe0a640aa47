//! The syntax tree. Nodes live in an arena and borrow their names from the source text.

use crate::{Diagnostic, Span};

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A file's members and method headers. Bodies are parsed only when something needs them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outline<'a> {
    pub members: &'a [Member<'a>],
    pub methods: &'a [Method<'a>],
    /// Problems that belong to no member or method, such as a top-level line without a name.
    pub problems: &'a [Diagnostic<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    Has,
    Mutable,
    Constant,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub kind: MemberKind,
    pub declaration: Declaration<'a>,
    pub line: u32,
    pub span: Span,
    /// Set when the line is broken after its name. The member still exists, so that its uses raise no further errors.
    pub problem: Option<&'a Diagnostic<'a>>,
}

/// `name Type = default with constraint`: a member, a parameter or a name of a property.
#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub name: Name<'a>,
    pub declared: Option<&'a Type<'a>>,
    pub default: Option<&'a Expression<'a>>,
    pub constraint: Option<&'a Constraint<'a>>,
}

/// What follows `with`. Roundings joined by `and` are taken out of the condition, wherever they stand in it.
#[derive(Clone, Copy, Debug)]
pub struct Constraint<'a> {
    pub step: Option<Step>,
    /// `value.Bits is 32`.
    pub single_precision: bool,
    /// The remaining operands of the top-level `and`s, in order.
    pub conditions: &'a [Expression<'a>],
    /// The declared type, if its elements have constraints. Then there is a `Constraint` even without a `with`.
    pub elements: Option<&'a Type<'a>>,
    /// Everything after `with`. Empty, at the end of the type, if only the elements have constraints.
    pub span: Span,
}

impl<'a> Constraint<'a> {
    /// Its own conditions, and those on the elements.
    pub fn all_conditions(&self) -> impl Iterator<Item = &'a Expression<'a>> + use<'a> {
        let of_elements = self.elements.map(Type::constraints).unwrap_or_default();
        self.conditions.iter().chain(of_elements.into_iter().flat_map(|constraint| constraint.conditions))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// Finite and above 0.
    pub size: f64,
    pub rounding: Rounding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Floor,
    Ceiling,
}

#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    /// That of the `Number` in `List(Number with value >= 0)`.
    pub constraint: Option<&'a Constraint<'a>>,
    /// Without its own constraint.
    pub span: Span,
}

impl<'a> Type<'a> {
    /// Its type arguments, alternatives or the parts of a tuple.
    pub fn parts(&self) -> &'a [Type<'a>] {
        let (TypeKind::Named { arguments: parts, .. } | TypeKind::Union(parts) | TypeKind::Tuple(parts)) = self.kind;
        parts
    }

    /// The constraints within its brackets, at any depth, in the order of the source.
    pub fn constraints(&self) -> Vec<&'a Constraint<'a>> {
        let mut found = Vec::new();
        self.add_constraints(&mut found);
        found
    }

    fn add_constraints(&self, found: &mut Vec<&'a Constraint<'a>>) {
        for part in self.parts() {
            part.add_constraints(found);
            found.extend(part.constraint);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    /// `Number`, `List(Number)`, or `Geometry/Point`, whose package is `Geometry`.
    Named { package: Option<&'a str>, name: Name<'a>, arguments: &'a [Type<'a>] },
    /// `Number or Text`.
    Union(&'a [Type<'a>]),
    /// `(Text, Number)`.
    Tuple(&'a [Type<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Method<'a> {
    /// A word, an operator's symbol, or one of the keywords `to`, `in`, `for`, `from`, `not`, `and`, `or`, `xor`.
    pub name: Name<'a>,
    pub parameters: &'a [Declaration<'a>],
    /// `Slow(T)` is given as `T`, with `slow` set.
    pub result: Option<&'a Type<'a>>,
    pub result_constraint: Option<&'a Constraint<'a>>,
    pub slow: bool,
    pub body: Body<'a>,
    pub line: u32,
    pub header: Span,
    /// The header and the body.
    pub span: Span,
    /// Set when the header is broken after its name. The method still exists, so that its calls raise no further errors.
    pub problem: Option<&'a Diagnostic<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    /// A header alone, as in a trait.
    Missing,
    /// `Name = expression`.
    Expression(&'a Expression<'a>),
    Block(Block),
}

/// Indented lines that have not been parsed yet.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// From the start of the first line, before its indentation, to the end of the last.
    pub span: Span,
    pub first_line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub line: u32,
    /// The statement's own line, without indentation, trailing blanks or the block below it.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Constant,
    Let,
    Mutable,
}

/// Blocks are never empty: a header without its block is `Broken`.
#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Expression(&'a Expression<'a>),
    Declare(LocalKind, &'a Name<'a>, &'a Expression<'a>),
    /// `let year, month = parts`, with at least two names.
    DeclareParts(LocalKind, &'a [Name<'a>], &'a Expression<'a>),
    /// `let lengths = for hand in hands`, with its block.
    DeclareLoop(LocalKind, &'a Name<'a>, &'a Loop<'a>),
    /// `target = value`, which also declares a name that is unknown so far.
    Assign(&'a Expression<'a>, &'a Expression<'a>),
    Return(Option<&'a Expression<'a>>),
    Ignore(&'a Expression<'a>),
    /// `* value`, a loop's last line that multiplies.
    Factor(&'a Expression<'a>),
    /// `if`, every `else if`, and last the `else`, if any.
    If(&'a [Branch<'a>]),
    /// `if subject is`, with the `else` case, if any, last.
    Select(&'a Expression<'a>, &'a [Case<'a>]),
    For(&'a Loop<'a>),
    /// `for any`.
    Property(&'a Property<'a>),
    CompileTest(&'a CompileTest<'a>),
    /// `primitive ListAppend`: the base library's mark for a method that the runtime implements.
    Primitive(&'a Name<'a>),
    Broken(&'a Broken<'a>),
}

impl<'a> Statement<'a> {
    /// The keyword and the names of a line that starts with `let`, `constant` or `mutable`.
    pub fn locals(&self) -> Option<(LocalKind, &'a [Name<'a>])> {
        match self.kind {
            StatementKind::Declare(kind, name, _) | StatementKind::DeclareLoop(kind, name, _) => {
                Some((kind, std::slice::from_ref(name)))
            }
            StatementKind::DeclareParts(kind, names, _) => Some((kind, names)),
            _ => None,
        }
    }

    /// The names of a line that starts with `mutable`.
    pub fn variables(&self) -> &'a [Name<'a>] {
        match self.locals() {
            Some((LocalKind::Mutable, names)) => names,
            _ => &[],
        }
    }

    /// The loop that starts in this line, by itself or as the value of a local.
    pub fn as_loop(&self) -> Option<&'a Loop<'a>> {
        match self.kind {
            StatementKind::For(rounds) | StatementKind::DeclareLoop(_, _, rounds) => Some(rounds),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    /// Absent for `else`.
    pub condition: Option<&'a Expression<'a>>,
    pub body: &'a [Statement<'a>],
    pub line: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// Absent for `else`.
    pub pattern: Option<&'a Expression<'a>>,
    pub result: &'a Expression<'a>,
    pub line: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    pub header: LoopHeader<'a>,
    /// `for all`, which asks whether every round is true.
    pub asks_all: bool,
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum LoopHeader<'a> {
    /// `for source`, or a bare `for`.
    Over(Option<&'a Expression<'a>>),
    /// `for names in sources`: one source, or as many sources as names.
    Named(&'a [Name<'a>], &'a [Expression<'a>]),
    /// `for as long as condition`.
    While(&'a Expression<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    pub names: &'a [Declaration<'a>],
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct CompileTest<'a> {
    /// The rule after `rejects`; absent for `accepts`.
    pub rejects: Option<Name<'a>>,
    /// Any text at all.
    pub block: Block,
}

/// A line that does not parse.
#[derive(Clone, Copy, Debug)]
pub struct Broken<'a> {
    pub problem: Diagnostic<'a>,
    /// The names that the line evidently meant to declare, so that their uses raise no further errors.
    pub declares: &'a [Name<'a>],
    /// The lines below it, and for a broken `if` the other branches too. Only their syntax errors are reported.
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    /// For an expression in grouping brackets, the brackets are included.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind<'a> {
    /// A minus directly before a literal is part of it.
    Number(f64),
    Boolean(bool),
    /// With its escapes resolved.
    Text(&'a str),
    Name(&'a str),
    /// `receiver.Name`.
    Dot(&'a Expression<'a>, &'a Name<'a>),
    /// `callee(arguments)`: a call, a construction or an index. There is at least one argument.
    Apply(&'a Expression<'a>, &'a [Argument<'a>]),
    /// A list or tuple of at least one element. Analysis decides whether `(-4)` is one.
    List(&'a [Expression<'a>]),
    /// Brackets that group.
    Group(&'a Expression<'a>),
    Negate(&'a Expression<'a>),
    Not(&'a Expression<'a>),
    To(&'a Expression<'a>, &'a Type<'a>),
    /// The span is the operator's.
    Binary(Operator, Span, &'a [Expression<'a>; 2]),
    /// `condition then chosen else otherwise`.
    Conditional(&'a [Expression<'a>; 3]),
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub name: Option<&'a Name<'a>>,
    pub value: Expression<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    Xor,
    And,
    Is,
    IsNot,
    IsIn,
    IsNotIn,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Or => "or",
            Operator::Xor => "xor",
            Operator::And => "and",
            Operator::Is => "is",
            Operator::IsNot => "is not",
            Operator::IsIn => "is in",
            Operator::IsNotIn => "is not in",
            Operator::Less => "<",
            Operator::Greater => ">",
            Operator::LessOrEqual => "<=",
            Operator::GreaterOrEqual => ">=",
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Modulo => "%",
            Operator::Power => "^",
        }
    }

    pub fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Is | IsNot | IsIn | IsNotIn | Less | Greater | LessOrEqual | GreaterOrEqual)
    }
}
