//! Tells an edit within the bodies of methods from one that may change what other files see of a type.

use bumpalo::Bump;
use strict_syntax::ast::{self, Outline};
use strict_syntax::parse_outline;

/// The positions of the methods in which two texts of a file differ. Nothing if they differ elsewhere too, other than
/// in blank lines.
pub fn changed_bodies(old: &str, new: &str) -> Option<Vec<u32>> {
    let arena = Bump::new();
    let (before, after) = (parse_outline(old, &arena), parse_outline(new, &arena));
    let is_whole = |outline: &Outline| outline.problems.is_empty() && !outline.methods.is_empty();
    if !is_whole(&before) || !is_whole(&after) || !declarations(&before, old).eq(declarations(&after, new)) {
        return None;
    }
    let methods = (0..).zip(before.methods.iter().zip(after.methods));
    let changed = methods.filter(|(_, (before, after))| before.span.text(old) != after.span.text(new));
    Some(changed.map(|(position, _)| position).collect())
}

/// Each line that is not indented, with whether a block follows it.
fn declarations<'t>(outline: &Outline, text: &'t str) -> impl Iterator<Item = (&'t str, bool)> {
    let members = outline.members.iter().map(|member| (member.span.text(text), false));
    let methods = outline.methods.iter();
    members.chain(methods.map(|method| match method.body {
        ast::Body::Block(_) => (method.header.text(text), true),
        ast::Body::Missing | ast::Body::Expression(_) => (method.span.text(text), false),
    }))
}
