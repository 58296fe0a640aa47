//! The rules of folding for objects whose parts are in sight. They are what keeps small records in registers.

use std::sync::Arc;

use strict_runtime::Representation::{Counted, Plain};
use strict_runtime::native::Service;
use strict_runtime::{ELEMENTS_PER_STEP, NONE, Primitive, Word, error_name_matches, offset};

use super::fold::Folder;
use crate::graph::Value;
use crate::operation::{Operation, Part};

/// A record with more fields is changed where it lies, and not made anew.
pub(crate) const MOST_LOOSE_FIELDS: usize = 12;

impl Folder<'_> {
    pub fn fold_object(&mut self, value: Value) -> Option<Value> {
        let object = self.graph[value].inputs[0];
        match self.graph[value].operation.clone() {
            Operation::Field(slot) => self.field(value, object, slot),
            Operation::Payload => self.field(value, object, 0),
            Operation::Shape => self.field(value, object, 1),
            Operation::Length => match self.graph[object].operation {
                Operation::List { .. } => Some(self.graph.integer(self.graph[object].inputs.len() as i64)),
                Operation::Static(sequence) => Some(self.graph.integer(self.statics.length(sequence) as i64)),
                _ => self.flat_length(object).map(|length| self.graph.integer(length as i64)),
            },
            Operation::Element(place) => {
                let position = usize::try_from(self.integer_of(self.graph[value].inputs[1])?).ok()?;
                match self.graph[object].operation {
                    Operation::List { .. } => self.retyped(value, *self.graph[object].inputs.get(position)?),
                    Operation::FlatList { .. } => self.retyped(value, self.flat_part(object, position, place)?),
                    Operation::Static(list) if position < self.statics.length(list) => {
                        let word = self.statics.element(list, position, place);
                        Some(match place.storage.bounds() {
                            Some(_) => self.graph.integer(f64::from_bits(word) as i64),
                            None => self.graph.static_word(word, self.graph[value].representation),
                        })
                    }
                    _ => None,
                }
            }
            Operation::Append(places) => self.append_to_flat(value, places),
            Operation::Update(path) => self.change_loose_record(value, &path, Operation::Update),
            Operation::Forget(_) if self.graph[object].operation.is_literal() => Some(object),
            Operation::Forget(path) => self.change_loose_record(value, &path, Operation::Forget),
            operation => match operation.primitive()? {
                Primitive::ListAppend => self.append(value, object),
                Primitive::ErrorNew => {
                    let Operation::Static(name) = self.graph[object].operation else { return None };
                    Some(self.graph.literal(Operation::Static(self.statics.add_error(name)), Counted))
                }
                Primitive::TextEqual => self.text_equal(value),
                Primitive::TextContains => self.text_contains(value, object),
                Primitive::ErrorMatches => self.error_matches(value, object),
                _ => None,
            },
        }
    }

    fn field(&mut self, value: Value, record: Value, slot: u32) -> Option<Value> {
        match &self.graph[record].operation {
            Operation::Record(_) => self.retyped(value, *self.graph[record].inputs.get(slot as usize)?),
            &Operation::Static(record) => Some(self.static_part(value, record, offset::FIELDS + 8 * slot as usize)),
            Operation::Update(path) if path[..] == [Part::Field(slot)] => {
                self.retyped(value, self.graph[record].inputs[1])
            }
            _ => None,
        }
    }

    /// A part in the representation that `reader` expects. Only a literal's can differ.
    fn retyped(&mut self, reader: Value, part: Value) -> Option<Value> {
        let fits = self.graph.is_counted(reader) == self.graph.is_counted(part) || self.graph.word_of(part).is_some();
        fits.then(|| self.graph.reinterpret(self.block, part, self.graph[reader].representation))
    }

    fn static_part(&mut self, reader: Value, object: u32, offset: usize) -> Value {
        self.graph.static_word(self.statics.word(object, offset), self.graph[reader].representation)
    }

    /// Makes the record anew, with the rest of the path applied to its field.
    fn change_loose_record(
        &mut self,
        value: Value,
        path: &[Part],
        change: fn(Arc<[Part]>) -> Operation,
    ) -> Option<Value> {
        let mut inputs = self.graph[value].inputs.clone();
        let record = self.graph[inputs[0]].clone();
        let (Operation::Record(_), [Part::Field(slot), rest @ ..]) = (&record.operation, path) else { return None };
        let mut fields = record.inputs;
        if fields.len() > MOST_LOOSE_FIELDS {
            return None;
        }
        let is_update = matches!(self.graph[value].operation, Operation::Update(_));
        inputs[0] = fields[*slot as usize];
        fields[*slot as usize] = match rest {
            [] if is_update => inputs[1],
            [] => self.graph.word(NONE, Counted),
            [Part::Key(shape)] if is_update => {
                let inputs = [inputs[0], inputs[2], inputs[1], self.graph.integer(shape.0.into())];
                self.graph.append(self.block, Primitive::DictionarySet, &inputs, Counted)
            }
            _ => {
                let inner = self.graph.add(change(rest.into()), &inputs, Counted);
                self.fold(inner).unwrap_or_else(|| {
                    self.graph[self.block].nodes.push(inner);
                    inner
                })
            }
        };
        self.rewrite(value, record.operation, &fields)
    }

    /// Builds a short list literal in one node. The elements of a long one would need too many registers.
    fn append(&mut self, value: Value, list: Value) -> Option<Value> {
        let (element, operation) = (self.graph[value].inputs[1], self.graph[list].operation.clone());
        let Operation::List { capacity, .. } = operation else { return None };
        let is_short = (capacity as usize) < ELEMENTS_PER_STEP;
        if self.uses.get(list.index()) == Some(&1) && self.graph[list].inputs.len() < capacity as usize && is_short {
            let mut elements = std::mem::take(&mut self.graph[list].inputs);
            elements.push(element);
            (self.graph[value].operation, self.graph[value].inputs) = (operation, elements);
        }
        None
    }

    /// An error as it was before it left any function.
    pub fn without_trace(&self, mut error: Value) -> Value {
        while self.graph[error].operation == Service::Trace.into() {
            error = self.graph[error].inputs[0];
        }
        error
    }

    /// Compares with a short literal as with one word.
    fn text_equal(&mut self, value: Value) -> Option<Value> {
        let (left, right) = (self.graph[value].inputs[0], self.graph[value].inputs[1]);
        let (text, literal) = match (&self.graph[left].operation, &self.graph[right].operation) {
            (_, &Operation::Static(literal)) => (left, literal),
            (&Operation::Static(literal), _) => (right, literal),
            _ => return None,
        };
        let is_short = (1..=size_of::<Word>()).contains(&self.statics.length(literal));
        let literal = is_short.then(|| self.statics.text(literal)).filter(|literal| literal.is_ascii())?;
        if let (Operation::Letter, &[letter]) = (&self.graph[text].operation, literal.as_bytes()) {
            let codes = [self.graph[text].inputs[0], self.graph.integer(letter.into())];
            return self.rewrite(value, Operation::Same, &codes);
        }
        self.rewrite(value, Operation::IsText(literal.into()), &[text])
    }

    /// Looks for one character in a literal by a set of bits.
    fn text_contains(&mut self, value: Value, whole: Value) -> Option<Value> {
        let part = &self.graph[self.graph[value].inputs[1]];
        let (&Operation::Static(whole), Operation::Letter) = (&self.graph[whole].operation, &part.operation) else {
            return None;
        };
        let whole = self.statics.text(whole);
        if !whole.is_ascii() {
            return None;
        }
        let set = whole.bytes().fold(0, |set, code| set | 1 << code);
        self.rewrite(value, Operation::IsAmong(Arc::new(set)), &[part.inputs[0]])
    }

    fn error_matches(&mut self, value: Value, error: Value) -> Option<Value> {
        let error = self.without_trace(error);
        self.graph[value].inputs[0] = error;
        let (&Operation::Static(error), &Operation::Static(wanted)) =
            (&self.graph[error].operation, &self.graph[self.graph[value].inputs[1]].operation)
        else {
            return None;
        };
        let name = self.statics.text(self.statics.word(error, offset::ERROR_NAME) as u32);
        let matches = error_name_matches(name.chars(), self.statics.text(wanted).chars());
        Some(self.graph.word(matches.into(), Plain))
    }
}
