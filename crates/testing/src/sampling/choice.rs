//! The tree of a case's choices, stored parent first, and which of two trees is simpler.

use std::cmp::Ordering;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

/// What kind of choice or group this is. Only what has the same label can stand in for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label(u32);

impl Label {
    pub const NUMBER: Label = Label(0);
    /// A character's rank in the alphabet.
    pub const CHARACTER: Label = Label(1);
    pub const PICK: Label = Label(2);
    pub const PRESENCE: Label = Label(3);
    /// The number of a trait's value, which is handed out and not chosen.
    pub const INSTANCE: Label = Label(4);
    pub const CASE: Label = Label(5);
    pub const ANSWER: Label = Label(6);
    pub const NUMBERS: Label = Label(Label::LIST);
    pub const TEXT: Label = Label(Label::LIST + 1);

    const NAMED: u32 = 1 << 30;
    const LIST: u32 = 1 << 31;

    pub fn group(name: u32) -> Label {
        Label(name % Label::NAMED + Label::NAMED)
    }

    pub fn list(name: u32) -> Label {
        Label(Label::group(name).0 + Label::LIST)
    }

    pub fn is_list(self) -> bool {
        self.0 >= Label::LIST
    }

    pub fn is_group(self) -> bool {
        self >= Label::CASE
    }

    /// Whether it is a value that can be made simpler.
    pub fn is_chosen(self) -> bool {
        self < Label::INSTANCE
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choice {
    pub label: Label,
    /// Of the tree that starts here. 0 while a group is open.
    pub size: u32,
    pub value: f64,
}

/// The positions of the children of the choice at `parent`.
pub(super) fn children(all: &[Choice], parent: usize) -> impl Iterator<Item = usize> + Clone {
    let end = parent + all[parent].size as usize;
    let within = move |position: usize| Some(position).filter(|&position| position < end);
    std::iter::successors(within(parent + 1), move |&child| within(child + all[child].size as usize))
}

/// A whole case, or one of its values. The default is the simplest case of any code.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices(pub(super) Vec<Choice>);

impl Default for Choices {
    fn default() -> Choices {
        Choices(vec![Choice { label: Label::CASE, size: 1, value: 0.0 }])
    }
}

impl Choices {
    pub(super) fn range(&self, position: usize) -> Range<usize> {
        position..position + self.0[position].size as usize
    }

    pub(super) fn tree(&self, position: usize) -> &[Choice] {
        &self.0[self.range(position)]
    }

    pub(super) fn children(&self, parent: usize) -> Vec<usize> {
        children(&self.0, parent).collect()
    }

    /// Puts other trees in the place of some of the children of `parent`.
    pub(super) fn splice(&mut self, parent: usize, place: Range<usize>, trees: &[Choice]) {
        for (position, ancestor) in self.0[..=parent].iter_mut().enumerate() {
            if position + ancestor.size as usize > parent {
                ancestor.size = ancestor.size + trees.len() as u32 - place.len() as u32;
            }
        }
        self.0.splice(place, trees.iter().copied());
    }

    /// Puts another tree in the place of the one at `position`.
    pub(super) fn replace(&mut self, position: usize, tree: &[Choice]) {
        let place = self.range(position);
        self.splice(position, position + 1..place.end, &tree[1..]);
        self.0[position] = tree[0];
    }

    pub(super) fn hash(&self) -> u64 {
        let words =
            |choice: &Choice| [u64::from(choice.label.0) << 32 | u64::from(choice.size), choice.value.to_bits()];
        let bytes: Vec<[[u8; 8]; 2]> = self.0.iter().map(|choice| words(choice).map(u64::to_le_bytes)).collect();
        xxh3_64(bytes.as_flattened().as_flattened())
    }

    pub(super) fn is_simpler_than(&self, other: &Choices) -> bool {
        order(&self.0, &other.0).is_lt()
    }
}

/// A shorter list or a smaller recursive value is simpler. Otherwise the parts decide, from the left.
pub(super) fn order(left: &[Choice], right: &[Choice]) -> Ordering {
    let label = left[0].label;
    if label != right[0].label {
        return label.cmp(&right[0].label);
    }
    if !label.is_group() {
        return if label.is_chosen() { number_order(left[0].value, right[0].value) } else { Ordering::Equal };
    }
    let count = |tree: &[Choice]| children(tree, 0).count();
    let bulk = |tree: &[Choice]| match label.is_list() {
        true => count(tree),
        false => tree[..tree[0].size as usize].iter().filter(|part| part.label == label).count(),
    };
    let mut parts = children(left, 0).zip(children(right, 0)).map(|(one, other)| order(&left[one..], &right[other..]));
    (bulk(left).cmp(&bulk(right)))
        .then_with(|| parts.find(|order| order.is_ne()).unwrap_or(Ordering::Equal))
        .then_with(|| count(left).cmp(&count(right)))
}

/// Fewer decimals first, then nearer to 0, then positive before negative.
pub(super) fn number_order(left: f64, right: f64) -> Ordering {
    if left == right {
        return Ordering::Equal;
    }
    (decimals(left).cmp(&decimals(right))).then(left.abs().total_cmp(&right.abs())).then(right.total_cmp(&left))
}

/// Numbers that need more decimals count as having one more.
pub(super) const MOST_DECIMALS: u32 = 15;

pub(super) fn scale(decimals: u32) -> f64 {
    10_u64.pow(decimals) as f64
}

pub(super) fn decimals(number: f64) -> u32 {
    let is_enough = |&decimals: &u32| (number * scale(decimals)).round() / scale(decimals) == number;
    (0..=MOST_DECIMALS).find(is_enough).unwrap_or(MOST_DECIMALS + 1)
}
