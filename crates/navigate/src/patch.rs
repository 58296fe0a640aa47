//! Changes to a text, and how offsets move with them.

use strict_syntax::Span;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Patch {
    pub span: Span,
    pub text: String,
}

impl Patch {
    pub fn insert(at: u32, text: impl Into<String>) -> Patch {
        Patch { span: Span { start: at, end: at }, text: text.into() }
    }
}

#[derive(Default)]
pub(crate) struct Patched {
    pub text: String,
    /// Each replaced span, with the span of what replaced it.
    moves: Vec<(Span, Span)>,
}

impl Patched {
    /// The patches are in order and do not overlap.
    pub fn new(original: &str, patches: &[Patch]) -> Patched {
        let (mut patched, mut copied) = (Patched::default(), 0);
        for patch in patches {
            patched.text.push_str(&original[copied..patch.span.start as usize]);
            let start = patched.text.len();
            patched.text.push_str(&patch.text);
            patched.moves.push((patch.span, Span::of(start..patched.text.len())));
            copied = patch.span.end as usize;
        }
        patched.text.push_str(&original[copied..]);
        patched
    }

    /// Where what started at the offset starts now. Nothing within a replaced span.
    pub fn forward(&self, offset: u32) -> Option<u32> {
        self.moved(offset, |&(old, new)| (old, new))
    }

    /// Where what starts at the offset came from. Nothing if it was inserted.
    pub fn backward(&self, offset: u32) -> Option<u32> {
        self.moved(offset, |&(old, new)| (new, old))
    }

    /// The place of the original that is nearest to the offset.
    pub fn near(&self, offset: u32) -> u32 {
        let replaced = || self.moves[self.moves.partition_point(|(_, new)| new.end <= offset)].0.start;
        self.backward(offset).unwrap_or_else(replaced)
    }

    fn moved(&self, offset: u32, direct: impl Fn(&(Span, Span)) -> (Span, Span)) -> Option<u32> {
        let passed = self.moves.partition_point(|each| direct(each).0.start <= offset);
        match self.moves[..passed].last().map(direct) {
            None => Some(offset),
            Some((from, to)) if from.end <= offset => Some(to.end + (offset - from.end)),
            Some((from, to)) => (from.start == offset && to.start < to.end).then_some(to.start),
        }
    }
}
