//! Reading a word through its shape: the common ground of comparing, hashing and printing.

use crate::decimal::Decimal;
use crate::dictionary::Dictionary;
use crate::error::Error;
use crate::list::List;
use crate::list::flat::field_of;
use crate::list::flat_record::Plan;
use crate::memory::object::{NONE, Object, UNSET_OBJECT, UNSET_PLAIN, Word};
use crate::runtime::{ELEMENTS_PER_STEP, Stop, spend};
use crate::shape::{Field, RecordShape, Representation, Shape, ShapeId};
use crate::text::Text;

/// A borrowed value with its shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub word: Word,
    pub shape: ShapeId,
}

impl Part {
    #[inline]
    pub fn in_box(boxed: Object) -> Part {
        Part { word: boxed.field(0), shape: ShapeId(boxed.field(1) as u32) }
    }

    /// The field at a position in declaration order, of a part that is this record.
    #[inline]
    pub fn field(self, record: &RecordShape, position: usize) -> Part {
        let field = &record.fields[position];
        if record.transparent {
            return Part { word: self.word, shape: field.shape };
        }
        Part { word: field_of(self.word, field), shape: field.shape }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum View<'a> {
    Unset,
    None,
    Number(f64),
    Boolean(bool),
    Character(f64),
    Text(Text),
    Decimal(Decimal),
    Error(Error),
    List { list: List, element: ShapeId, name: &'a str },
    Dictionary { dictionary: Dictionary, key: ShapeId, mapped: ShapeId, name: &'a str },
    Record(&'a RecordShape),
}

/// A field of a flat record.
pub(crate) enum Leaf {
    Number(f64),
    Text(Text),
}

#[derive(Default)]
pub(crate) struct Shapes {
    all: Vec<Option<Shape>>,
    /// By shape, as far as the last record.
    plans: Vec<Option<Plan>>,
}

impl Shapes {
    pub fn define(&mut self, id: ShapeId, shape: Shape) {
        let position = id.0 as usize;
        if self.all.len() <= position {
            self.all.resize(position + 1, None);
        }
        if let Shape::Record(record) = &shape {
            self.plans.resize(self.plans.len().max(position + 1), None);
            self.plans[position] = Plan::of(record);
        }
        self.all[position] = Some(shape);
    }

    #[inline(always)]
    pub fn plan(&self, id: ShapeId) -> Option<&Plan> {
        self.plans.get(id.0 as usize)?.as_ref()
    }

    #[inline]
    pub fn find(&self, id: ShapeId) -> Option<&Shape> {
        self.all.get(id.0 as usize)?.as_ref()
    }

    #[inline]
    pub fn get(&self, id: ShapeId) -> &Shape {
        self.find(id).expect("a shape is defined before it is used")
    }

    /// The shape that remains when transparent records are taken off.
    pub fn unwrapped(&self, mut id: ShapeId) -> &Shape {
        loop {
            match self.get(id) {
                Shape::Record(record) if record.transparent => id = record.fields[0].shape,
                shape => return shape,
            }
        }
    }

    pub fn representation(&self, id: ShapeId) -> Representation {
        match self.unwrapped(id) {
            Shape::Number | Shape::Character => Representation::Number,
            Shape::Nothing | Shape::Boolean => Representation::Plain,
            Shape::Record(record) if record.fields.is_empty() => Representation::Plain,
            _ => Representation::Counted,
        }
    }

    pub fn element(&self, list: ShapeId) -> ShapeId {
        match self.unwrapped(list) {
            Shape::List { element, .. } => *element,
            other => unreachable!("{other:?} is not a list"),
        }
    }

    pub fn flat_elements(&self, list: ShapeId) -> Option<strict_abi::Placement> {
        match self.unwrapped(list) {
            Shape::List { flat, .. } => *flat,
            other => unreachable!("{other:?} is not a list"),
        }
    }

    pub fn key_and_mapped(&self, dictionary: ShapeId) -> (ShapeId, ShapeId) {
        match self.unwrapped(dictionary) {
            Shape::Dictionary { key, mapped, .. } => (*key, *mapped),
            other => unreachable!("{other:?} is not a dictionary"),
        }
    }

    /// The fields of a record that has only Numbers and Texts, which most keys are. They need no walk.
    #[inline(always)]
    pub fn flat(&self, word: Word, shape: ShapeId) -> Option<impl ExactSizeIterator<Item = Leaf>> {
        let Shape::Record(record) = self.get(shape) else { return None };
        if record.transparent {
            return None;
        }
        if word <= UNSET_OBJECT {
            return None;
        }
        let word_of = move |field: &Field| field_of(word, field);
        let is_leaf = |field: &Field| match self.get(field.shape) {
            Shape::Number => word_of(field) != UNSET_PLAIN,
            Shape::Text => word_of(field) > UNSET_OBJECT,
            _ => false,
        };
        let leaf = move |field: &Field| match field.representation {
            // SAFETY: a counted leaf is a Text that is set.
            Representation::Counted => Leaf::Text(unsafe { Text::from_word(word_of(field)) }),
            _ => Leaf::Number(f64::from_bits(word_of(field))),
        };
        record.fields.iter().all(is_leaf).then(|| record.fields.iter().map(leaf))
    }

    /// The name of a record that has an unset member at any depth, as only a default instance does.
    pub fn name_if_unset(&self, mut part: Part) -> Option<&str> {
        let Shape::Record(outermost) = self.get(part.shape) else { return None };
        let mut pending = Vec::new();
        loop {
            // What a union or a trait holds was given, and may be nested without limit.
            let is_record = matches!(self.get(part.shape), Shape::Record(_));
            match self.view(&mut part) {
                View::Unset => return Some(&outermost.name),
                View::Record(record) if is_record => {
                    pending.extend((0..record.fields.len()).map(|position| part.field(record, position)));
                }
                _ => {}
            }
            part = pending.pop()?;
        }
    }

    /// Looks through optionals and boxes, and leaves `part` at the value inside them.
    #[inline(always)]
    pub fn view(&self, part: &mut Part) -> View<'_> {
        loop {
            let word = part.word;
            // SAFETY: the arms that ask have a counted shape, and come after those for `NONE` and an unset word.
            let object = || unsafe { Object::from_word(word) };
            return match self.get(part.shape) {
                Shape::Nothing => View::None,
                Shape::Record(record) if record.transparent || record.fields.is_empty() => View::Record(record),
                Shape::Number | Shape::Boolean | Shape::Character if word == UNSET_PLAIN => View::Unset,
                Shape::Number => View::Number(f64::from_bits(word)),
                Shape::Boolean => View::Boolean(word != 0),
                Shape::Character => View::Character(f64::from_bits(word)),
                _ if word == NONE => View::None,
                _ if word == UNSET_OBJECT => View::Unset,
                Shape::Text => View::Text(Text(object())),
                Shape::Decimal => View::Decimal(Decimal(object())),
                Shape::Error => View::Error(Error(object())),
                Shape::List { name, element, .. } => View::List { list: List(object()), element: *element, name },
                &Shape::Dictionary { ref name, key, mapped } => {
                    View::Dictionary { dictionary: Dictionary(object()), key, mapped, name }
                }
                Shape::Record(record) => View::Record(record),
                Shape::Optional(inner) => {
                    part.shape = *inner;
                    continue;
                }
                Shape::Boxed => {
                    *part = Part::in_box(object());
                    continue;
                }
            };
        }
    }
}

/// Charges for a walk as it goes, because shared parts can make a small value take exponential time.
pub(crate) struct Meter<'a> {
    steps: &'a mut i64,
    unpaid: usize,
}

impl<'a> Meter<'a> {
    pub fn new(steps: &'a mut i64) -> Meter<'a> {
        Meter { steps, unpaid: 0 }
    }

    #[inline]
    pub fn parts(&mut self, parts: usize) -> Result<(), Stop> {
        self.unpaid += parts;
        if self.unpaid < ELEMENTS_PER_STEP {
            return Ok(());
        }
        let due = self.unpaid / ELEMENTS_PER_STEP;
        self.unpaid %= ELEMENTS_PER_STEP;
        spend(self.steps, due)
    }

    #[inline]
    pub fn characters(&mut self, characters: usize) -> Result<(), Stop> {
        self.parts(characters / (crate::runtime::CHARACTERS_PER_STEP / ELEMENTS_PER_STEP))
    }
}
