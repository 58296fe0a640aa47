//! How the fields of errors and hints are put into words.

use std::fmt::{self, Formatter};

use strict_syntax::ast::Operator;
use strict_syntax::{Span, excerpt};

use crate::checked::Problem;
use crate::declarations::Wanted;
use crate::program::Program;
use crate::types::TypeId;

pub(crate) struct Context<'p, 'a> {
    pub program: &'p Program<'a>,
    /// The text that spans count in.
    pub text: &'a str,
}

pub(crate) trait Show {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result;

    /// The names in the field that may be those of types.
    fn type_names(&self, _: &Context) -> Vec<String> {
        Vec::new()
    }
}

impl Show for &str {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        out.write_str(self)
    }

    fn type_names(&self, _: &Context) -> Vec<String> {
        words(self).filter(|word| word.starts_with(char::is_uppercase)).map(String::from).collect()
    }
}

impl Show for usize {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        write!(out, "{self}")
    }
}

impl Show for Operator {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.symbol())
    }
}

/// The source that it covers.
impl Show for Span {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", excerpt(self.text(context.text)))
    }
}

/// `{ty}` is `Number`, and `{ty:#}` is `a Number`.
impl Show for Wanted {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result {
        let name = context.program.wanted_name(*self);
        out.write_str(&if out.alternate() { with_article(&name) } else { name })
    }

    fn type_names(&self, context: &Context) -> Vec<String> {
        context.program.wanted_name(*self).as_str().type_names(context)
    }
}

impl Show for TypeId {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result {
        Wanted::Exact(*self).show(context, out)
    }

    fn type_names(&self, context: &Context) -> Vec<String> {
        Wanted::Exact(*self).type_names(context)
    }
}

impl Show for &Problem<'_> {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.diagnostic.message)
    }

    fn type_names(&self, context: &Context) -> Vec<String> {
        self.error.map(|error| error.type_names(context)).unwrap_or_default()
    }
}

/// The type and the member that are to blame, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Culprit<'a>(pub Option<(&'a str, &'a str)>);

impl Show for Culprit<'_> {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        self.0.map_or(Ok(()), |(owner, member)| write!(out, ", because of `{owner}.{member}`"))
    }
}

/// Items, and what stands between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Joined<'a>(pub &'a [&'a str], pub &'static str);

impl Show for Joined<'_> {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.0.join(self.1))
    }

    fn type_names(&self, context: &Context) -> Vec<String> {
        self.0.iter().flat_map(|item| item.type_names(context)).collect()
    }
}

/// A number, and the singular of what it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counted(pub usize, pub &'static str);

impl Show for Counted {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}

/// An expression, in brackets if an operator after it would need them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operand {
    pub span: Span,
    pub is_literal: bool,
}

impl Show for Operand {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result {
        let written = excerpt(self.span.text(context.text)).to_string();
        if written.contains(' ') && !self.is_literal { write!(out, "({written})") } else { out.write_str(&written) }
    }
}

/// The source of a list with one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ListOfOne<'a> {
    pub element: &'a str,
    pub ty: TypeId,
}

impl Show for ListOfOne<'_> {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result {
        let name = context.program.types.name(self.ty);
        let has_plural = name.bytes().all(|letter| letter.is_ascii_alphanumeric()) && !name.ends_with('s');
        if has_plural { write!(out, "{name}s({})", self.element) } else { write!(out, "List({})", self.element) }
    }
}

/// What a call has to be made on to change a variable in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    ElementOf(Span),
    EntryOf(Span),
    Whole,
}

impl Show for Change {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result {
        match self {
            Change::ElementOf(list) => write!(out, "`{}(position)`", excerpt(list.text(context.text))),
            Change::EntryOf(dictionary) => write!(out, "`{}(key)`", excerpt(dictionary.text(context.text))),
            Change::Whole => out.write_str("the variable or member itself"),
        }
    }
}

/// The prefix that leads out of so many loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outward(pub usize);

impl Show for Outward {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        if self.0 == 0 { out.write_str("value.") } else { out.write_str(&"outer.".repeat(self.0)) }
    }
}

/// How a line touches the outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outside {
    Changes,
    Reads,
    Logs,
}

impl Show for Outside {
    fn show(&self, _: &Context, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Outside::Changes => "acts on the outside",
            Outside::Reads => "asks about the outside",
            Outside::Logs => "logs",
        })
    }
}

/// How to write a claim as code, by the condition under which it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AsCondition {
    If(Span),
    Unless(Span),
    UnlessBracketed(Span),
    Unknown,
}

impl Show for AsCondition {
    fn show(&self, context: &Context, out: &mut Formatter) -> fmt::Result {
        let quoted = |span: &Span| excerpt(span.text(context.text));
        let condition = match self {
            AsCondition::If(span) => quoted(span).to_string(),
            AsCondition::Unless(span) => format!("not {}", quoted(span)),
            AsCondition::UnlessBracketed(span) => format!("not ({})", quoted(span)),
            AsCondition::Unknown => "not ...".to_owned(),
        };
        write!(out, "write `if {condition}` with `return AssertionFailed` below it")
    }
}

/// The type's name with its article, for the middle of a sentence.
pub(crate) fn with_article(name: &str) -> String {
    match name {
        "None" => "nothing".to_owned(),
        _ if name.starts_with('(') => format!("a tuple {name}"),
        _ if name.starts_with(['A', 'E', 'I', 'O']) => format!("an {name}"),
        _ => format!("a {name}"),
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}
