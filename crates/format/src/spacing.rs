//! The blanks between the tokens of one line.

use smallvec::SmallVec;
use strict_syntax::Span;
use strict_syntax::ast::{Declaration, Type};
use strict_syntax::lexer::{Lexer, Token, TokenKind};

/// What only the parser knows about a line. Each list is in source order.
#[derive(Default)]
pub(crate) struct Marks {
    /// Where a type or an expression starts after a name, which a bracket or a minus there does not continue.
    pub starts: SmallVec<[u32; 4]>,
    /// Written types, in which a slash is part of a path.
    pub types: SmallVec<[Span; 4]>,
    /// The bracket of a method's parameters, which follows even a keyword or an operator directly.
    pub parameters: Option<u32>,
}

impl Marks {
    pub fn add_type(&mut self, written: Option<&Type>) {
        let Some(written) = written else { return };
        self.starts.push(written.span.start);
        // In a constraint on elements, a slash divides.
        let mut start = written.span.start;
        for constraint in written.constraints() {
            self.types.push(Span { start, end: constraint.span.start });
            start = constraint.span.end;
        }
        self.types.push(Span { start, end: written.span.end });
    }

    pub fn of_declarations(declarations: &[Declaration]) -> Marks {
        let mut marks = Marks::default();
        declarations.iter().for_each(|declaration| marks.add_type(declaration.declared));
        marks
    }

    fn is_in_type(&self, offset: u32) -> bool {
        self.types.get(self.types.partition_point(|span| span.end <= offset)).is_some_and(|span| span.start <= offset)
    }
}

/// An expression with the blanks that `format` gives it.
pub fn spaced_expression(expression: &str) -> String {
    let mut spaced = String::with_capacity(expression.len());
    write_line(expression, Span::of(0..expression.len()), &Marks::default(), &mut spaced);
    spaced
}

/// What a token is to the one after it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Before {
    /// The next token follows directly: after the line's start, `(`, a dot, a sign or a path's slash.
    Prefix,
    /// A bracket after it holds arguments, and a minus subtracts.
    Operand,
    Separator,
}

pub(crate) fn write_line(text: &str, line: Span, marks: &Marks, out: &mut String) {
    use TokenKind::*;
    let (mut before, mut previous) = (Before::Prefix, [End; 2]);
    // How deep the token lies in the brackets of a type after `to`.
    let mut type_depth = 0;
    for Token { kind, span } in Lexer::new(text, line) {
        let kind = if previous[1] == Dot { Name } else { kind };
        if before == Before::Operand && marks.starts.binary_search(&span.start).is_ok() {
            before = Before::Separator;
        }
        match (kind, previous) {
            (Open, [_, To] | [To, Name]) => type_depth += 1,
            (Open, _) if type_depth > 0 => type_depth += 1,
            (Close, _) if type_depth > 0 => type_depth -= 1,
            _ => {}
        }
        let is_path = kind == Slash && (type_depth > 0 || marks.is_in_type(span.start));
        let is_attached = match kind {
            Close | Comma | Dot => true,
            Open => before == Before::Operand || marks.parameters == Some(span.start),
            _ => is_path,
        };
        // In `- = value` the minus is a method's name, and `-=` would be another token.
        if kind == Equals || before != Before::Prefix && !is_attached {
            out.push(' ');
        }
        out.push_str(span.text(text));
        before = match kind {
            Name | Number | Text | True | False | Close => Before::Operand,
            // The method `-` of a type may have a result and no parameters.
            Minus if previous[1] == End && !marks.types.is_empty() => Before::Separator,
            Minus if before != Before::Operand => Before::Prefix,
            _ if is_path || matches!(kind, Open | Dot) => Before::Prefix,
            _ => Before::Separator,
        };
        previous = [previous[1], kind];
    }
}
