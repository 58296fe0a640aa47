//! A value that Strict code has given to its host, which reads it where it lies.

use std::borrow::Cow;
use std::ptr;

use crate::limits::HOSTED_DEPTH;
use crate::list::List;
use crate::memory::object::{UNSET_OBJECT, UNSET_PLAIN};
use crate::shape::view::{Part, Shapes, View};
use crate::shape::{RecordShape, Shape, ShapeId};
use crate::text::character_of;

/// It borrows the runtime, which keeps the value alive. It holds no error, and is of a size that can be copied.
#[derive(Clone, Copy)]
pub struct Given<'g> {
    shapes: &'g Shapes,
    part: Part,
}

/// What lies inside any optionals and boxes.
pub enum Content<'g> {
    /// A default instance's member that could not be omitted.
    Unset,
    None,
    Number(f64),
    Boolean(bool),
    Character(char),
    Text(Cow<'g, str>),
    /// Its digits.
    Decimal(String),
    List(Elements<'g>),
    Dictionary(Entries<'g>),
    /// Also a tuple.
    Record(Members<'g>),
}

pub struct Elements<'g> {
    shapes: &'g Shapes,
    /// The runtime is borrowed for `'g`, so it is neither freed nor changed.
    list: List,
    shape: ShapeId,
}

pub struct Entries<'g>(Given<'g>);

pub struct Members<'g> {
    whole: Given<'g>,
    pub record: &'g RecordShape,
}

impl<'g> Given<'g> {
    #[inline]
    pub(crate) fn new(shapes: &'g Shapes, part: Part) -> Self {
        Given { shapes, part }
    }

    #[inline(always)]
    pub fn content(mut self) -> Content<'g> {
        let shapes = self.shapes;
        match shapes.view(&mut self.part) {
            View::Unset => Content::Unset,
            View::None | View::Error(_) => Content::None,
            View::Number(number) => Content::Number(number),
            View::Boolean(truth) => Content::Boolean(truth),
            View::Character(code) => Content::Character(character_of(code).unwrap_or_default()),
            View::Text(text) => Content::Text(match text.as_str() {
                // SAFETY: the runtime is borrowed for `'g`, so the value is neither freed nor changed.
                Some(content) => Cow::Borrowed(unsafe { &*ptr::from_ref(content) }),
                None => text.characters().collect(),
            }),
            View::Decimal(decimal) => Content::Decimal(decimal.to_string()),
            View::List { list, element, .. } => Content::List(Elements { shapes, list, shape: element }),
            View::Dictionary { .. } => Content::Dictionary(Entries(self)),
            View::Record(record) => Content::Record(Members { whole: self, record }),
        }
    }

    /// For a value of a union or a trait, the type that it has.
    pub(crate) fn shape_in_box(mut self) -> Option<ShapeId> {
        if !matches!(self.shapes.get(self.part.shape), Shape::Boxed) {
            return None;
        }
        self.shapes.view(&mut self.part);
        Some(self.part.shape)
    }

    /// If its type is Number itself.
    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        let Part { word, shape } = self.part;
        (matches!(self.shapes.get(shape), Shape::Number) && word != UNSET_PLAIN).then(|| f64::from_bits(word))
    }

    #[inline]
    pub fn is_none(mut self) -> bool {
        matches!(self.shapes.view(&mut self.part), View::None | View::Unset)
    }

    #[inline]
    pub fn is_unset(mut self) -> bool {
        matches!(self.part.word, UNSET_PLAIN | UNSET_OBJECT) && matches!(self.shapes.view(&mut self.part), View::Unset)
    }

    /// How many parts a copy has. Nothing if it would have too many, nest too deep, or hold an error.
    pub(crate) fn parts(self, most: usize) -> Option<usize> {
        let mut left = most;
        self.count(HOSTED_DEPTH, &mut left).map(|()| most - left)
    }

    #[inline(always)]
    fn count(mut self, levels: usize, left: &mut usize) -> Option<()> {
        let levels = levels.checked_sub(1)?;
        *left = left.checked_sub(1)?;
        match self.shapes.view(&mut self.part) {
            View::Unset | View::None | View::Number(_) | View::Boolean(_) => {}
            View::Error(_) => return None,
            View::Character(code) => _ = character_of(code)?,
            View::Text(text) => *left = left.checked_sub(text.length() / 8)?,
            View::Decimal(decimal) => *left = left.checked_sub(decimal.most_characters() / 8)?,
            View::List { .. } | View::Dictionary { .. } | View::Record(_) => self.count_inside(levels, left)?,
        }
        Some(())
    }

    fn count_inside(self, levels: usize, left: &mut usize) -> Option<()> {
        match self.content() {
            Content::List(list) if list.numbers().is_some() && levels > 0 => {
                left.checked_sub(list.list.length()).map(|rest| *left = rest)
            }
            Content::List(list) => list.iter().try_for_each(|element| element.count(levels, left)),
            Content::Dictionary(entries) => {
                entries.iter().try_for_each(|(key, mapped)| key.count(levels, left).and(mapped.count(levels, left)))
            }
            Content::Record(members) => members.iter().try_for_each(|member| member.count(levels, left)),
            _ => Some(()),
        }
    }
}

impl<'g> Elements<'g> {
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Given<'g>> + use<'g> {
        let Elements { shapes, list, shape } = *self;
        list.iter().map(move |word| Given::new(shapes, Part { word, shape }))
    }

    /// If it is a list of Numbers.
    #[inline]
    pub fn numbers(&self) -> Option<impl ExactSizeIterator<Item = f64> + use<'g>> {
        matches!(self.shapes.get(self.shape), Shape::Number)
            // SAFETY: the list lives for `'g`, and a list of Numbers is not flat.
            .then(|| unsafe { &*ptr::from_ref(self.list.words()) }.iter().map(|&word| f64::from_bits(word)))
    }
}

impl<'g> Entries<'g> {
    pub fn iter(&self) -> impl Iterator<Item = (Given<'g>, Given<'g>)> + use<'g> {
        let Given { shapes, mut part } = self.0;
        let View::Dictionary { dictionary, key, mapped, .. } = shapes.view(&mut part) else {
            unreachable!("only a dictionary has entries")
        };
        let (keys, values) = (dictionary.keys(), dictionary.values());
        let given = move |word, shape| Given::new(shapes, Part { word, shape });
        dictionary.entries().map(move |at| (given(keys.words()[at], key), given(values.words()[at], mapped)))
    }
}

impl<'g> Members<'g> {
    #[inline]
    pub fn shape(&self) -> ShapeId {
        self.whole.part.shape
    }

    /// In the order of their declarations.
    #[inline]
    pub fn get(&self, position: usize) -> Given<'g> {
        Given::new(self.whole.shapes, self.whole.part.field(self.record, position))
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Given<'g>> {
        (0..self.record.fields.len()).map(|position| self.get(position))
    }
}
