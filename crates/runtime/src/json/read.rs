//! Builds the value of a document as `jiter` parses it.
//!
//! Most documents repeat themselves. So equal short strings and equal numbers that are near each other become one value,
//! and objects with the same keys share those and their index.

use jiter::{Jiter, JiterError, Peek};
use strict_abi::parse_number;

use crate::dictionary::Dictionary;
use crate::json::{DEEPEST_NESTING, content_of, numeral};
use crate::list::List;
use crate::memory::object::{Kind, NONE, Object, Word, share};
use crate::runtime::{Failed, Outcome, Runtime};
use crate::shape::view::{Shapes, View};
use crate::shape::{Representation, ShapeId, hash};
use crate::text::Text;

/// A longer string is seldom repeated.
const LONGEST_REPEATED: usize = 24;
const MOST_REMEMBERED: usize = 1024;

/// The positions in the list of examples, whose boxes have the shapes that new ones need.
#[derive(Clone, Copy)]
enum Example {
    Number,
    Numeral,
    String,
    True,
    False,
    EmptyArray,
    EmptyObject,
    Null,
}

fn are_examples(shapes: &Shapes, examples: List) -> bool {
    let view = |json| content_of(json).map(|mut content| shapes.view(&mut content));
    matches!(
        <[Word; 8]>::try_from(examples.words()).map(|examples| examples.map(view)),
        Ok([
            Some(View::Number(_)),
            Some(View::Record(_)),
            Some(View::Text(_)),
            Some(View::Boolean(true)),
            Some(View::Boolean(false)),
            Some(View::List { .. }),
            Some(View::Dictionary { .. }),
            None,
        ])
    )
}

enum Refusal {
    Invalid,
    Failed,
}

impl From<JiterError> for Refusal {
    fn from(_: JiterError) -> Refusal {
        Refusal::Invalid
    }
}

impl From<Failed> for Refusal {
    fn from(_: Failed) -> Refusal {
        Refusal::Failed
    }
}

/// Owns the last object for each of some slots, beside its hash.
struct Recent(Vec<(u64, Word)>);

impl Recent {
    #[inline]
    fn slot(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.0.len() - 1)
    }

    #[inline]
    fn find(&self, hash: u64) -> Option<Object> {
        let (known, word) = self.0[self.slot(hash)];
        // SAFETY: the slot owns its object.
        unsafe { Object::from_counted(word) }.filter(|_| known == hash)
    }

    #[inline]
    fn remember(&mut self, runtime: &mut Runtime, hash: u64, word: Word) {
        let slot = self.slot(hash);
        runtime.heap.release(std::mem::replace(&mut self.0[slot], (hash, share(word))).1);
    }
}

/// An array or an object whose end is still to come.
struct Open {
    /// Where its values start among those that wait.
    first: usize,
    /// For an object, the hash of its keys so far.
    keys: Option<u64>,
}

struct Builder<'r> {
    runtime: &'r mut Runtime,
    examples: List,
    /// What the open arrays and objects have so far.
    values: List,
    keys: List,
    recent_keys: Recent,
    recent_strings: Recent,
    recent_numbers: Recent,
    recent_objects: Recent,
}

impl Builder<'_> {
    fn document(&mut self, parser: &mut Jiter) -> Result<Word, Refusal> {
        let mut open = Vec::new();
        let mut next = parser.peek()?;
        loop {
            self.runtime.charge(1)?;
            let first = self.values.length();
            let mut value = match next {
                Peek::Array | Peek::Object if open.len() == DEEPEST_NESTING => return Err(Refusal::Invalid),
                Peek::Array => match parser.known_array()? {
                    Some(item) => {
                        open.push(Open { first, keys: None });
                        next = item;
                        continue;
                    }
                    None => share(self.example(Example::EmptyArray)),
                },
                Peek::Object => match parser.known_object()? {
                    Some(key) => {
                        open.push(Open { first, keys: Some(self.add_key(key, 0)?) });
                        next = parser.peek()?;
                        continue;
                    }
                    None => share(self.example(Example::EmptyObject)),
                },
                Peek::String => self.string(parser.known_str()?)?,
                Peek::Null => parser.known_null().map(|()| share(self.example(Example::Null)))?,
                Peek::True | Peek::False => {
                    share(self.example(if parser.known_bool(next)? { Example::True } else { Example::False }))
                }
                _ => self.number(parser, next)?,
            };
            next = loop {
                self.values = self.runtime.append(self.values, value)?;
                let Some(innermost) = open.last_mut() else {
                    parser.finish()?;
                    return Ok(share(value));
                };
                value = match innermost.keys {
                    None => match parser.array_step()? {
                        Some(item) => break item,
                        None => self.close_array(innermost.first)?,
                    },
                    Some(keys) => match parser.next_key()? {
                        Some(key) => {
                            innermost.keys = Some(self.add_key(key, keys)?);
                            break parser.peek()?;
                        }
                        None => self.close_object(innermost.first, keys)?,
                    },
                };
                open.pop();
            };
        }
    }

    #[inline]
    fn example(&self, example: Example) -> Word {
        self.examples.words()[example as usize]
    }

    #[inline]
    fn shape_of(&self, example: Example) -> ShapeId {
        content_of(self.example(example)).expect("only null has no content").shape
    }

    /// Consumes the content.
    #[inline]
    fn json_like(&mut self, example: Example, content: Word) -> Outcome<Word> {
        let is_number = matches!(example, Example::Number);
        let representation = if is_number { Representation::Number } else { Representation::Counted };
        let boxed = self.runtime.box_of(content, self.shape_of(example), representation)?;
        Ok(self.runtime.object_of(Kind::Record, &[boxed], 1)?.word())
    }

    fn number(&mut self, parser: &mut Jiter, first: Peek) -> Result<Word, Refusal> {
        // SAFETY: a numeral is ASCII.
        let written = unsafe { str::from_utf8_unchecked(parser.known_number_bytes(first)?) };
        let number = parse_number(written).ok_or(Refusal::Invalid)?;
        if numeral::is_long(written, number) {
            let digits = self.runtime.text_of(written)?;
            return Ok(self.json_like(Example::Numeral, digits.word())?);
        }
        let (bits, hash) = (number.to_bits(), hash::of_number(number));
        if let Some(known) = self.recent_numbers.find(hash).filter(|&known| known.child(0).field(0) == bits) {
            return Ok(share(known.word()));
        }
        let json = self.json_like(Example::Number, bits)?;
        self.recent_numbers.remember(self.runtime, hash, json);
        Ok(json)
    }

    fn string(&mut self, content: &str) -> Outcome<Word> {
        let hash = (content.len() <= LONGEST_REPEATED).then(|| hash::of_str(content));
        let known = hash.and_then(|hash| self.recent_strings.find(hash));
        if let Some(known) = known.filter(|known| Text(known.child(0).child(0)).holds(content)) {
            return Ok(share(known.word()));
        }
        let text = self.runtime.text_of(content)?;
        let json = self.json_like(Example::String, text.word())?;
        if let Some(hash) = hash {
            self.recent_strings.remember(self.runtime, hash, json);
        }
        Ok(json)
    }

    /// Gives the hash of the object's keys with this one.
    fn add_key(&mut self, content: &str, earlier: u64) -> Outcome<u64> {
        let hash = hash::of_str(content);
        let key = match self.recent_keys.find(hash).filter(|&known| Text(known).holds(content)) {
            Some(known) => share(known.word()),
            None => {
                let key = self.runtime.text_of(content)?.word();
                self.recent_keys.remember(self.runtime, hash, key);
                key
            }
        };
        self.keys = self.runtime.append(self.keys, key)?;
        Ok(hash::mix(earlier, hash))
    }

    /// Moves the values from a position on into a list of their own.
    fn take_values(&mut self, first: usize) -> Outcome<List> {
        let list = self.runtime.list_with_room(Kind::CountedList, self.values.length() - first)?;
        list.0.extend(&self.values.words()[first..]);
        self.values.0.set_length(first);
        Ok(list)
    }

    fn close_array(&mut self, first: usize) -> Outcome<Word> {
        let items = self.take_values(first)?;
        self.json_like(Example::EmptyArray, items.word())
    }

    fn close_object(&mut self, first: usize, hash: u64) -> Outcome<Word> {
        let (values, all_keys) = (self.take_values(first)?, self.keys);
        let kept = all_keys.length() - values.length();
        let keys = &all_keys.words()[kept..];
        // SAFETY: keys are Texts.
        let is_same = |(&one, &other): (&Word, &Word)| {
            one == other || unsafe { Text::from_word(one).equals(Text::from_word(other)) }
        };
        let has_keys =
            |known: &Dictionary| known.length() == keys.len() && known.keys().words().iter().zip(keys).all(is_same);
        let members = match self.recent_objects.find(hash).map(Dictionary).filter(has_keys) {
            Some(known) => self.runtime.with_values(known, values)?,
            None => {
                let members = self.runtime.dictionary_of(keys, values, self.shape_of(Example::EmptyObject))?;
                self.recent_objects.remember(self.runtime, hash, members.word());
                members
            }
        };
        keys.iter().for_each(|&key| self.runtime.heap.release(key));
        all_keys.0.set_length(kept);
        self.json_like(Example::EmptyObject, members.word())
    }

    fn release(self) {
        let recent = [self.recent_keys, self.recent_strings, self.recent_numbers, self.recent_objects];
        let remembered = recent.iter().flat_map(|recent| &recent.0).map(|&(_, word)| word);
        remembered.chain([self.values.word(), self.keys.word()]).for_each(|word| self.runtime.heap.release(word));
    }
}

impl Runtime {
    /// Raises `InvalidJson` without a detail, which the library's own reader then finds.
    pub(crate) fn read_json(&mut self, document: Text, examples: Word) -> Outcome<Word> {
        // SAFETY: the library passes a list.
        let examples = unsafe { List::from_word(examples) };
        if !are_examples(&self.shapes, examples) {
            return Err(self.raise_named("WrongType", "expected one Json of each kind"));
        }
        let content = self.utf8(&document)?;
        let slots = (content.len() / 16).clamp(1, MOST_REMEMBERED).next_power_of_two();
        let recent = || Recent(vec![(0, NONE); slots]);
        let mut builder = Builder {
            runtime: self,
            examples,
            values: List::empty(Kind::CountedList),
            keys: List::empty(Kind::CountedList),
            recent_keys: recent(),
            recent_strings: recent(),
            recent_numbers: recent(),
            recent_objects: recent(),
        };
        match builder.document(&mut Jiter::new(content.as_bytes())) {
            Ok(json) => {
                builder.release();
                Ok(json)
            }
            Err(Refusal::Invalid) => {
                builder.release();
                Err(self.raise_named("InvalidJson", ""))
            }
            // Only a stop, after which nothing is released.
            Err(Refusal::Failed) => Err(Failed),
        }
    }
}
