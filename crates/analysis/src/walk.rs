//! Walks over syntax, without recursion along chains, which can be very long.

use smallvec::SmallVec;
use strict_syntax::ast::{Case, Expression, ExpressionKind, LoopHeader, Operator, Statement, StatementKind};
use strict_syntax::{Diagnostic, Span};

/// The expression and all its parts, each whole before its parts. The name in `Name(arguments)` is no part of its own.
pub fn parts_of<'a>(expression: &'a Expression<'a>) -> impl Iterator<Item = &'a Expression<'a>> {
    let (mut next, mut pending) = (Some(expression), Pending::new());
    std::iter::from_fn(move || {
        let part = next.take().or_else(|| pending.pop())?;
        push_operands(part, &mut pending);
        Some(part)
    })
}

/// Every part of every expression in the statements and below them.
pub fn parts_in<'a>(statements: &'a [Statement<'a>]) -> impl Iterator<Item = &'a Expression<'a>> {
    let (mut statements, mut pending) = (statements_in(statements), Pending::new());
    std::iter::from_fn(move || {
        while pending.is_empty() {
            push_expressions(statements.next()?, &mut pending);
            pending.reverse();
        }
        let part = pending.pop()?;
        push_operands(part, &mut pending);
        Some(part)
    })
}

/// The unqualified names in the statements and below them.
pub fn names_in<'a>(statements: &'a [Statement<'a>]) -> impl Iterator<Item = &'a str> {
    parts_in(statements).filter_map(bare_name)
}

type Pending<'a> = SmallVec<[&'a Expression<'a>; 8]>;

#[inline(always)]
fn push_operands<'a>(whole: &Expression<'a>, pending: &mut Pending<'a>) {
    let operands = match whole.kind {
        ExpressionKind::Number(_) | ExpressionKind::Boolean(_) | ExpressionKind::Text(_) | ExpressionKind::Name(_) => {
            return;
        }
        ExpressionKind::Dot(inner, _)
        | ExpressionKind::Group(inner)
        | ExpressionKind::Negate(inner)
        | ExpressionKind::Not(inner)
        | ExpressionKind::To(inner, _) => std::slice::from_ref(inner),
        ExpressionKind::Apply(callee, arguments) => {
            if !matches!(callee.kind, ExpressionKind::Name(_)) {
                pending.push(callee);
            }
            return arguments.iter().for_each(|argument| pending.push(&argument.value));
        }
        ExpressionKind::List(parts) => parts,
        ExpressionKind::Binary(_, _, sides) => sides,
        ExpressionKind::Conditional(parts) => parts,
    };
    operands.iter().for_each(|operand| pending.push(operand));
}

/// A number, a text, a Boolean, or a list of literals.
pub fn is_literal(expression: &Expression) -> bool {
    use ExpressionKind::*;
    parts_of(expression).all(|part| matches!(part.kind, Number(_) | Text(_) | Boolean(_) | List(_)))
}

/// The unqualified name that the expression reads or applies.
pub fn bare_name<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.kind {
        ExpressionKind::Name(name) | ExpressionKind::Apply(&Expression { kind: ExpressionKind::Name(name), .. }, _) => {
            Some(name)
        }
        _ => None,
    }
}

/// The blocks directly below a statement.
pub fn blocks<'a>(statement: &Statement<'a>) -> impl DoubleEndedIterator<Item = &'a [Statement<'a>]> + use<'a> {
    let (branches, body): (&[_], _) = match statement.kind {
        StatementKind::If(branches) => (branches, None),
        StatementKind::For(header) | StatementKind::DeclareLoop(_, _, header) => (&[], Some(header.body)),
        StatementKind::Property(property) => (&[], Some(property.body)),
        StatementKind::Broken(broken) => (&[], Some(broken.body)),
        _ => (&[], None),
    };
    branches.iter().map(|branch| branch.body).chain(body)
}

/// The statements and all below them, in source order.
pub fn statements_in<'a>(block: &'a [Statement<'a>]) -> impl Iterator<Item = &'a Statement<'a>> {
    statements_entering(block, |_| true)
}

fn statements_entering<'a>(
    mut block: &'a [Statement<'a>],
    is_entered: impl Fn(&Statement) -> bool,
) -> impl Iterator<Item = &'a Statement<'a>> {
    let mut later = SmallVec::<[&[Statement]; 4]>::new();
    std::iter::from_fn(move || {
        while block.is_empty() {
            block = later.pop()?;
        }
        let statement = block.split_off_first()?;
        if !matches!(statement.kind, StatementKind::Expression(_)) && is_entered(statement) {
            blocks(statement).rev().for_each(|inner| later.push(std::mem::replace(&mut block, inner)));
        }
        Some(statement)
    })
}

/// The expressions of a statement itself, without those of the blocks below it.
pub fn expressions<'a>(statement: &Statement<'a>) -> Pending<'a> {
    let mut found = Pending::new();
    push_expressions(statement, &mut found);
    found
}

#[inline]
fn push_expressions<'a>(statement: &Statement<'a>, found: &mut Pending<'a>) {
    match statement.kind {
        StatementKind::Expression(value)
        | StatementKind::Declare(_, _, value)
        | StatementKind::DeclareParts(_, _, value)
        | StatementKind::Ignore(value)
        | StatementKind::Factor(value) => found.push(value),
        StatementKind::Assign(target, value) => found.extend([target, value]),
        StatementKind::Return(value) => found.extend(value),
        StatementKind::If(branches) => found.extend(branches.iter().filter_map(|branch| branch.condition)),
        StatementKind::Select(subject, cases) => {
            found.push(subject);
            found.extend(cases.iter().flat_map(|case| case.pattern.into_iter().chain([case.result])));
        }
        StatementKind::For(header) | StatementKind::DeclareLoop(_, _, header) => match header.header {
            LoopHeader::Over(source) => found.extend(source),
            LoopHeader::Named(_, sources) => found.extend(sources),
            LoopHeader::While(condition) => found.push(condition),
        },
        StatementKind::Property(property) => {
            found.extend(
                property.names.iter().filter_map(|name| name.constraint).flat_map(|with| with.all_conditions()),
            );
        }
        StatementKind::CompileTest(_) | StatementKind::Primitive(_) | StatementKind::Broken(_) => {}
    }
}

/// Where the source of the statements ends.
pub fn end_of(statements: &[Statement]) -> u32 {
    let Some(last) = statements.last() else { return 0 };
    let own = match last.kind {
        StatementKind::Select(_, [.., case]) => case.span.end,
        _ => last.span.end,
    };
    blocks(last).next_back().map_or(own, |block| end_of(block).max(own))
}

/// From the first of the statements to the end of the last.
pub fn span_of(statements: &[Statement]) -> Span {
    Span { start: statements.first().map_or(0, |first| first.span.start), end: end_of(statements) }
}

/// The expression without the brackets that group it.
pub fn ungrouped<'a>(mut expression: &'a Expression<'a>) -> &'a Expression<'a> {
    while let ExpressionKind::Group(inner) = expression.kind {
        expression = inner;
    }
    expression
}

/// The values, types and errors that `or` separates in a case, in order.
pub fn choices<'a>(case: &Case<'a>) -> Vec<&'a Expression<'a>> {
    let (mut choices, mut rest) = (Vec::new(), case.pattern);
    while let Some(Expression { kind: ExpressionKind::Binary(Operator::Or, _, [earlier, last]), .. }) = rest {
        choices.push(last);
        rest = Some(earlier);
    }
    choices.extend(rest);
    choices.reverse();
    choices
}

/// The lines that are only an expression, and the results of cases, in the statements and below them.
/// Those of a loop that is the value of a local are parts of that value, and are left out.
pub fn value_lines<'a>(statements: &'a [Statement<'a>]) -> impl Iterator<Item = &'a Expression<'a>> {
    let is_entered = |statement: &Statement| !matches!(statement.kind, StatementKind::DeclareLoop(..));
    statements_entering(statements, is_entered).flat_map(|statement| {
        let (line, cases): (_, &[Case]) = match statement.kind {
            StatementKind::Expression(line) => (Some(line), &[]),
            StatementKind::Select(_, cases) => (None, cases),
            _ => (None, &[]),
        };
        line.into_iter().chain(cases.iter().map(|case| case.result))
    })
}

pub fn has_loop<'a>(statements: &'a [Statement<'a>]) -> bool {
    statements_in(statements).any(|statement| statement.as_loop().is_some())
}

pub fn has_return<'a>(statements: &'a [Statement<'a>]) -> bool {
    statements_in(statements).any(|statement| matches!(statement.kind, StatementKind::Return(_)))
}

/// What is wrong with the lines that do not parse, in the statements and below them.
pub fn syntax_errors<'a>(statements: &'a [Statement<'a>]) -> impl Iterator<Item = Diagnostic<'a>> {
    statements_in(statements).filter_map(|statement| match statement.kind {
        StatementKind::Broken(broken) => Some(broken.problem),
        _ => None,
    })
}

/// Whether a part of the expression runs only under a condition.
pub fn may_skip_parts(expression: &Expression) -> bool {
    parts_of(expression).any(|part| {
        matches!(part.kind, ExpressionKind::Conditional(_) | ExpressionKind::Binary(Operator::And | Operator::Or, ..))
    })
}

/// Whether the expression is a Boolean whatever its names mean.
pub fn is_evidently_boolean(mut expression: &Expression) -> bool {
    loop {
        expression = match expression.kind {
            ExpressionKind::Binary(operator, ..) if operator.is_comparison() => return true,
            ExpressionKind::Binary(Operator::And | Operator::Or, _, [_, right]) => right,
            ExpressionKind::Group(inner) => inner,
            kind => return matches!(kind, ExpressionKind::Not(_) | ExpressionKind::Boolean(_)),
        }
    }
}
