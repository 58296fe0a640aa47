//! Walks over syntax, without recursion along chains, which can be very long.

use smallvec::SmallVec;
use strict_syntax::ast::{Case, Expression, ExpressionKind, LoopHeader, Operator, Statement, StatementKind};

/// Whether `test` holds for the expression or any part of it. The name in `Name(arguments)` is no part of its own.
pub fn any_part<'a>(expression: &'a Expression<'a>, mut test: impl FnMut(&'a Expression<'a>) -> bool) -> bool {
    let mut pending = SmallVec::<[&Expression; 16]>::from_slice(&[expression]);
    while let Some(part) = pending.pop() {
        if test(part) {
            return true;
        }
        match part.kind {
            ExpressionKind::Number(_)
            | ExpressionKind::Boolean(_)
            | ExpressionKind::Text(_)
            | ExpressionKind::Name(_) => {}
            ExpressionKind::Dot(inner, _)
            | ExpressionKind::Group(inner)
            | ExpressionKind::Negate(inner)
            | ExpressionKind::Not(inner)
            | ExpressionKind::To(inner, _) => pending.push(inner),
            ExpressionKind::Apply(callee, arguments) => {
                pending.extend(Some(callee).filter(|callee| !matches!(callee.kind, ExpressionKind::Name(_))));
                pending.extend(arguments.iter().map(|argument| &argument.value));
            }
            ExpressionKind::List(parts) => pending.extend(parts),
            ExpressionKind::Binary(_, _, operands) => pending.extend(operands),
            ExpressionKind::Conditional(parts) => pending.extend(parts),
        }
    }
    false
}

/// A number, a text, a Boolean, or a list of literals.
pub fn is_literal(expression: &Expression) -> bool {
    use ExpressionKind::*;
    !any_part(expression, |part| !matches!(part.kind, Number(_) | Text(_) | Boolean(_) | List(_)))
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
        StatementKind::For(header) => (&[], Some(header.body)),
        StatementKind::Property(property) => (&[], Some(property.body)),
        StatementKind::Broken(broken) => (&[], Some(broken.body)),
        _ => (&[], None),
    };
    branches.iter().map(|branch| branch.body).chain(body)
}

/// Visits the statements and all below them.
pub fn each_statement<'a>(statements: &'a [Statement<'a>], visit: &mut impl FnMut(&'a Statement<'a>)) {
    for statement in statements {
        visit(statement);
        blocks(statement).for_each(|block| each_statement(block, visit));
    }
}

/// The expressions of a statement itself, without those of the blocks below it.
pub fn expressions<'a>(statement: &Statement<'a>) -> SmallVec<[&'a Expression<'a>; 2]> {
    let mut found = SmallVec::new();
    match statement.kind {
        StatementKind::Expression(value)
        | StatementKind::Declare(_, _, value)
        | StatementKind::Ignore(value)
        | StatementKind::Factor(value) => found.push(value),
        StatementKind::Assign(target, value) => found.extend([target, value]),
        StatementKind::Return(value) => found.extend(value),
        StatementKind::If(branches) => found.extend(branches.iter().filter_map(|branch| branch.condition)),
        StatementKind::Select(subject, cases) => {
            found.push(subject);
            found.extend(cases.iter().flat_map(|case| case.pattern.into_iter().chain([case.result])));
        }
        StatementKind::For(header) => match header.header {
            LoopHeader::Over(source) => found.extend(source),
            LoopHeader::Named(_, sources) => found.extend(sources),
            LoopHeader::While(condition) => found.push(condition),
        },
        StatementKind::Property(property) => {
            found.extend(property.names.iter().filter_map(|name| name.constraint).flat_map(|with| with.conditions));
        }
        StatementKind::CompileTest(_) | StatementKind::Primitive(_) | StatementKind::Broken(_) => {}
    }
    found
}

/// Visits every part of every expression in the statements and below them.
pub fn each_part<'a>(statements: &'a [Statement<'a>], mut visit: impl FnMut(&'a Expression<'a>)) {
    each_statement(statements, &mut |statement| {
        for expression in expressions(statement) {
            any_part(expression, |part| {
                visit(part);
                false
            });
        }
    });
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

/// Visits the lines that are only an expression, and the results of cases, in the statement and below it.
pub fn each_value_line<'a>(statement: &'a Statement<'a>, mut visit: impl FnMut(&'a Expression<'a>)) {
    each_statement(std::slice::from_ref(statement), &mut |inner| match inner.kind {
        StatementKind::Expression(line) => visit(line),
        StatementKind::Select(_, cases) => cases.iter().for_each(|case| visit(case.result)),
        _ => {}
    });
}

/// Whether a part of the expression runs only under a condition.
pub fn may_skip_parts(expression: &Expression) -> bool {
    any_part(expression, |part| {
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
