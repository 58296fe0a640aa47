//! Values that the runtime keeps for a front door to describe, which needs no `unsafe` for it.

use std::fmt::Write;

use crate::error::{Error, ErrorReport, TraceLine};
use crate::memory::object::{Word, share};
use crate::runtime::Runtime;
use crate::shape::compare::{Comparison, Equality, Frame, Pair, Wanted};
use crate::shape::print::Quoted;
use crate::shape::view::{Meter, Part, View};
use crate::shape::{Representation, ShapeId};
use crate::text::Text;

/// How long a path or a side of a difference may be, in bytes.
const LONGEST_DESCRIPTION: usize = 200;
/// The characters that are shown before and after the place where two texts differ.
const CONTEXT: usize = 20;
const STEPS_TO_FIND_A_DIFFERENCE: i64 = 20_000_000;

/// The sides of a test line's comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Got,
    Expected,
}

/// Where two values first differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `(3).Name`. Empty if the values differ as a whole.
    pub path: String,
    /// If the path leads to two texts, the first position at which they differ.
    pub text_position: Option<usize>,
    /// The `Code` of each side there, an excerpt for long texts, or `nothing` past a list's end.
    pub got: String,
    pub expected: String,
}

impl Runtime {
    pub(crate) fn share_as(&self, word: Word, shape: ShapeId) -> Word {
        if self.shapes.representation(shape) == Representation::Counted { share(word) } else { word }
    }

    pub(crate) fn keep(&mut self, side: Side, word: Word, shape: ShapeId) {
        let part = Part { word: self.share_as(word, shape), shape };
        self.forget(side);
        self.observations[side as usize] = Some(part);
    }

    fn forget(&mut self, side: Side) {
        if let Some(part) = self.observations[side as usize].take()
            && self.shapes.representation(part.shape) == Representation::Counted
        {
            self.heap.release(part.word);
        }
    }

    #[inline]
    pub fn clear_observations(&mut self) {
        self.forget(Side::Got);
        self.forget(Side::Expected);
    }

    fn observed(&self, side: Side) -> Option<View<'_>> {
        Some(self.shapes.view(&mut self.observations[side as usize].as_ref().copied()?))
    }

    /// The `Code` of an observed value, cut off with `...` after `longest` bytes.
    pub fn observed_code(&self, side: Side, longest: usize) -> Option<String> {
        Some(self.limited_code(self.observations[side as usize]?, longest))
    }

    /// The observed value, if it is an Error.
    pub fn observed_error(&self, side: Side) -> Option<ErrorReport> {
        let View::Error(error) = self.observed(side)? else { return None };
        let mut report = self.report(error);
        if let Some(value) = error.held()
            && !matches!(report.trace.first(), Some(TraceLine::Value(_)))
        {
            let value = self.limited_code(value, LONGEST_DESCRIPTION);
            report.trace.insert(0, TraceLine::Value(format!("value: {value}")));
        }
        Some(report)
    }

    /// A failed assertion carries a text, with a line for each side of its comparison.
    pub(crate) fn asserted_values(&self, error: Error) -> Vec<TraceLine> {
        let held = error.held().map(|mut value| self.shapes.view(&mut value));
        let Some(View::Text(text)) = held else { return Vec::new() };
        let shortened = |line: &str| match line.char_indices().nth(LONGEST_DESCRIPTION) {
            Some((end, _)) => TraceLine::Value(format!("{}...", &line[..end])),
            None => TraceLine::Value(line.to_owned()),
        };
        text.to_string().lines().take(2).map(shortened).collect()
    }

    /// Where the two observed values first differ, as a test line compares them.
    pub fn observed_difference(&self) -> Option<Difference> {
        let [Some(left), Some(right)] = self.observations else { return None };
        let (mut steps, mut way) = (STEPS_TO_FIND_A_DIFFERENCE, Vec::new());
        let mut comparison =
            Comparison { shapes: &self.shapes, meter: Meter::new(&mut steps), stack: &mut way, decimals: &[] };
        let pair = Pair { left, right, equality: Equality::Tolerant };
        let Pair { mut left, mut right, .. } = comparison.difference(pair, Wanted::FirstDifference).ok()??;
        let mut path = self.path(&way);
        let code = |part| self.limited_code(part, LONGEST_DESCRIPTION);
        let (text_position, [got, expected]) = match (self.shapes.view(&mut left), self.shapes.view(&mut right)) {
            _ if left.shape != right.shape => (None, [left, right].map(code)),
            (View::Text(left), View::Text(right)) => {
                let position =
                    left.characters().zip(right.characters()).take_while(|(left, right)| left == right).count();
                (Some(position), [left, right].map(|text| surroundings(text, position)))
            }
            (View::List { list: left, element: shape, .. }, View::List { list: right, .. }) => {
                let position = left.length().min(right.length());
                _ = write!(path, "({position})");
                let elements = [left, right].map(|list| list.get(position));
                (None, elements.map(|word| word.map_or("nothing".into(), |word| code(Part { word, shape }))))
            }
            _ => (None, [left, right].map(code)),
        };
        Some(Difference { path, text_position, got, expected })
    }

    fn path(&self, way: &[Frame]) -> String {
        let mut path = String::new();
        for frame in way {
            if path.len() > LONGEST_DESCRIPTION {
                return path + "...";
            }
            let (mut part, position) = (frame.pair.left, frame.next - 1);
            _ = match self.shapes.view(&mut part) {
                View::Record(record) if !record.name.is_empty() => write!(path, ".{}", record.fields[position].name),
                View::Dictionary { dictionary, key, .. } => {
                    write!(path, "({})", self.short_code(dictionary.keys().words()[position / 2], key))
                }
                _ => write!(path, "({position})"),
            };
        }
        path
    }
}

fn surroundings(text: Text, position: usize) -> String {
    let (start, end) = (position.saturating_sub(CONTEXT), text.length().min(position + CONTEXT));
    let shown: String = (start..end).map(|position| text.at(position)).collect();
    let dots = |is_cut| if is_cut { "..." } else { "" };
    format!("{}{}{}", dots(start > 0), Quoted(shown), dots(end < text.length()))
}
