//! Finds where a file calls operators, conversions, `from`, `get`, `in` and `for`, which no call names.

use rustc_hash::FxHashMap;
use strict_analysis::index::{FileIndex, Target};
use strict_analysis::walk::{any_part, each_part};
use strict_syntax::Span;
use strict_syntax::ast::{Body, Expression, ExpressionKind};

pub(crate) enum Operation {
    /// At its operator.
    Written(Span, Target),
    /// At the expression that calls it.
    Implicit(Span, Target),
}

/// `calls` are what analysis noted: each expression with the method and its name.
pub(crate) fn place_operations<'a>(index: &FileIndex<'a>, calls: &[(Span, Target, &str)]) -> Vec<Operation> {
    let (text, gaps) = (index.source.text, if calls.is_empty() { FxHashMap::default() } else { operator_gaps(index) });
    let is_header = |span: Span| index.outline.methods.binary_search_by_key(&span.start, |it| it.header.start).is_ok();
    // Analysis also calls methods from code that it writes itself.
    let written = calls.iter().filter(|&&(span, ..)| span.start < span.end && !is_header(span));
    let operations = written.map(|&(span, target, name)| {
        let operator = gaps.get(&span).and_then(|gap| Some(gap.start as usize + gap.text(text).rfind(name)?));
        match operator {
            Some(start) => Operation::Written(Span::of(start..start + name.len()), target),
            None => Operation::Implicit(span, target),
        }
    });
    operations.collect()
}

/// For each operation, the text between its two sides.
fn operator_gaps<'a>(index: &FileIndex<'a>) -> FxHashMap<Span, Span> {
    let mut gaps = FxHashMap::default();
    let mut add = |part: &'a Expression<'a>| match part.kind {
        ExpressionKind::Binary(_, operator, _) => _ = gaps.insert(part.span, operator),
        ExpressionKind::To(left, ty) => _ = gaps.insert(part.span, Span { start: left.span.end, end: ty.span.start }),
        _ => {}
    };
    let mut values: Vec<_> = index.outline.members.iter().filter_map(|member| member.declaration.default).collect();
    for method in &index.methods {
        each_part(method.tests, &mut add);
        each_part(method.code, &mut add);
        if let Body::Expression(value) = method.method.body {
            values.push(value);
        }
    }
    for value in values {
        any_part(value, |part| {
            add(part);
            false
        });
    }
    gaps
}
