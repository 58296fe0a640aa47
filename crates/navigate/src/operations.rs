//! Finds where a file calls operators, conversions, `from`, `get`, `in` and `for`, which no call names.

use rustc_hash::FxHashMap;
use strict_analysis::index::{FileIndex, Target};
use strict_analysis::walk::{parts_in, parts_of};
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
    let defaults = index.outline.members.iter().filter_map(|member| member.declaration.default);
    let mut parts: Vec<_> = defaults.flat_map(parts_of).collect();
    for method in &index.methods {
        parts.extend(parts_in(method.tests).chain(parts_in(method.code)));
        if let Body::Expression(value) = method.method.body {
            parts.extend(parts_of(value));
        }
    }
    let gap = |part: &Expression| match part.kind {
        ExpressionKind::Binary(_, operator, _) => Some((part.span, operator)),
        ExpressionKind::To(left, ty) => Some((part.span, Span { start: left.span.end, end: ty.span.start })),
        _ => None,
    };
    parts.into_iter().filter_map(gap).collect()
}
