//! `to Text` and `Code` of any value.

use std::fmt::{self, Write};

use crate::dictionary::Dictionary;
use crate::error::FunctionName;
use crate::list::List;
use crate::memory::heap::Heap;
use crate::memory::object::{Kind, Word};
use crate::number::text::NumberText;
use crate::runtime::{Outcome, Runtime, Stop};
use crate::shape::view::{Meter, Part, Shapes, View};
use crate::shape::{RecordShape, Shape, ShapeId};
use crate::text::{Text, character_of};

/// How many bytes of a value an error's name shows.
const LONGEST_DETAIL: usize = 200;

/// Characters as a text literal.
pub(crate) struct Quoted<T>(pub T);

impl<T: fmt::Display> fmt::Display for Quoted<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_char('"')?;
        write!(Escaping(&mut *out), "{}", self.0)?;
        out.write_char('"')
    }
}

struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        piece.chars().try_for_each(|character| match character {
            '\\' => self.0.write_str("\\\\"),
            '"' => self.0.write_str("\\\""),
            '\n' => self.0.write_str("\\n"),
            '\r' => self.0.write_str("\\r"),
            '\t' => self.0.write_str("\\t"),
            _ => self.0.write_char(character),
        })
    }
}

/// A control character without an escape can be neither seen nor typed.
fn has_no_literal(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\r' | '\t')
}

/// The start of a text, for an error's name.
pub(crate) fn excerpt(text: Text) -> String {
    let ending = if text.length() > LONGEST_DETAIL { "..." } else { "" };
    text.characters().take(LONGEST_DETAIL).chain(ending.chars()).collect()
}

pub(crate) fn short_quote(text: Text) -> String {
    Quoted(excerpt(text)).to_string()
}

pub(crate) enum Form<'a> {
    Code,
    Text,
    /// `Text`, with these texts in turn for the parts that have their own `to Text`.
    TextWith(&'a [Word]),
    /// Writes nothing, and collects those parts.
    OwnTextParts(&'a mut Vec<Part>),
}

/// Why printing ended early.
enum Interruption {
    Stop(Stop),
    TooLong,
    InvalidCharacter(f64),
}

/// A list, dictionary or record whose parts are being printed.
struct Frame {
    part: Part,
    /// A dictionary's parts are its keys and values in turn.
    next: usize,
}

/// A Set, as its `Code` shows it.
struct Set {
    dictionary: Dictionary,
    key: ShapeId,
    /// Its only element could be taken for the elements, if it stood alone.
    is_in_list: bool,
    type_if_empty: Option<String>,
}

struct Printer<'a> {
    shapes: &'a Shapes,
    functions: &'a [Option<FunctionName>],
    host: &'a dyn crate::Host,
    meter: Meter<'a>,
    /// Without a heap to ask for room, the result is cut off at `longest` bytes.
    heap: Option<&'a mut Heap>,
    longest: usize,
    form: Form<'a>,
    out: String,
    interruption: Option<Interruption>,
    shows_trace: bool,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if matches!(self.form, Form::OwnTextParts(_)) {
            return Ok(());
        }
        let room = self.longest - self.out.len();
        if piece.len() > room {
            self.out.push_str(&piece[..piece.floor_char_boundary(room)]);
            return self.interrupt(Interruption::TooLong);
        }
        let allowed =
            self.meter.characters(piece.len() + 1).and_then(|()| self.check_room(self.out.len() + piece.len()));
        let reserved = allowed.and_then(|()| self.out.try_reserve(piece.len()).map_err(|_| Stop::OutOfMemory));
        self.or_stop(reserved)?;
        self.out.push_str(piece);
        Ok(())
    }
}

impl Printer<'_> {
    fn interrupt(&mut self, interruption: Interruption) -> fmt::Result {
        self.interruption = Some(interruption);
        Err(fmt::Error)
    }

    fn or_stop(&mut self, result: Result<(), Stop>) -> fmt::Result {
        result.or_else(|reason| self.interrupt(Interruption::Stop(reason)))
    }

    fn check_room(&mut self, bytes: usize) -> Result<(), Stop> {
        self.heap.as_mut().map_or(Ok(()), |heap| heap.check(bytes))
    }

    fn is_code(&self) -> bool {
        matches!(self.form, Form::Code)
    }

    fn print(&mut self, mut part: Part) -> fmt::Result {
        let mut stack = Vec::new();
        loop {
            let paid = self.meter.parts(1);
            self.or_stop(paid)?;
            if self.open(&mut part)? {
                stack.push(Frame { part, next: 0 });
            }
            part = loop {
                let Some(frame) = stack.last_mut() else { return Ok(()) };
                match self.advance(frame)? {
                    Some(next) => break next,
                    None => stack.pop(),
                };
            };
        }
    }

    /// Writes a simple value, or the start of one with parts, and says whether parts follow.
    fn open(&mut self, part: &mut Part) -> Result<bool, fmt::Error> {
        let is_code = self.is_code();
        match self.shapes.view(part) {
            View::Unset => self.write_str("unset")?,
            View::None => self.write_str("None")?,
            View::Number(number) if is_code => self.write_str(&NumberText::code(number))?,
            View::Number(number) => self.write_str(&NumberText::new(number))?,
            View::Boolean(truth) => write!(self, "{truth}")?,
            View::Character(code) => match character_of(code) {
                Some(character) if is_code && has_no_literal(character) => write!(self, "Character({code})")?,
                Some(character) if is_code => write!(self, "Character({})", Quoted(character))?,
                Some(character) => self.write_char(character)?,
                None if is_code => write!(self, "Character({})", NumberText::code(code))?,
                None => self.interrupt(Interruption::InvalidCharacter(code))?,
            },
            View::Text(_) | View::Decimal(_) | View::Error(_) if matches!(self.form, Form::OwnTextParts(_)) => {}
            View::Decimal(decimal) => {
                let paid = self.meter.parts(decimal.printing_cost());
                self.or_stop(paid)?;
                if is_code { write!(self, "Decimal(\"{decimal}\")")? } else { write!(self, "{decimal}")? }
            }
            View::Text(text) if is_code && text.characters().any(has_no_literal) => self.write_as_sum(text)?,
            View::Text(text) if is_code => write!(self, "{}", Quoted(text))?,
            View::Text(text) => write!(self, "{text}")?,
            View::Error(error) if is_code => write!(self, "Error({})", Quoted(error.name()))?,
            View::Error(error) => {
                self.shows_trace = true;
                write!(self, "Error: {}", error.name())?;
                error
                    .trace_for_code(self.functions, self.host)
                    .iter()
                    .try_for_each(|line| write!(self, "\n\t{line}"))?;
            }
            View::List { list, element, name } => {
                // In bare brackets, a division would be grouped instead of becoming a list of one.
                let is_division =
                    |word| self.shapes.get(element) == &Shape::Number && !f64::from_bits(word).is_finite();
                let prefix = if list.length() == 1 && list.iter().all(is_division) { "Numbers" } else { "" };
                return self.open_brackets(list.length(), prefix, name);
            }
            View::Dictionary { dictionary, name, .. } => {
                return self.open_brackets(dictionary.length(), "Dictionary", name);
            }
            View::Record(record) if is_code && let Some(set) = self.set_of(*part, record) => return self.open_set(set),
            View::Record(record) => return self.open_record(*part, record),
        }
        Ok(false)
    }

    /// Such as `("a" + Character(27) + "b")`.
    fn write_as_sum(&mut self, text: Text) -> fmt::Result {
        self.write_str("(\"")?;
        let mut is_in_quotes = true;
        for character in text.characters() {
            let was_in_quotes = std::mem::replace(&mut is_in_quotes, !has_no_literal(character));
            self.write_str(match (was_in_quotes, is_in_quotes) {
                (true, true) => "",
                (true, false) => "\" + ",
                (false, true) => " + \"",
                (false, false) => " + ",
            })?;
            match is_in_quotes {
                true => Escaping(&mut *self).write_char(character)?,
                false => write!(self, "Character({})", u32::from(character))?,
            }
        }
        self.write_str(if is_in_quotes { "\")" } else { ")" })
    }

    fn open_brackets(&mut self, length: usize, prefix: &str, code_when_empty: &str) -> Result<bool, fmt::Error> {
        if self.is_code() {
            self.write_str(if length == 0 { code_when_empty } else { prefix })?;
        }
        if length > 0 {
            self.write_str("(")?;
        }
        Ok(length > 0)
    }

    /// Nothing for another record, and for an empty set of lists: `Set(List(Number))` reads as one of Numbers.
    fn set_of(&self, part: Part, record: &RecordShape) -> Option<Set> {
        if !record.is_set {
            return None;
        }
        let View::Dictionary { dictionary, key, .. } = self.shapes.view(&mut part.field(record, 0)) else {
            return None;
        };
        let name = match self.shapes.get(record.fields[0].shape) {
            Shape::Dictionary { name, .. } => name.strip_prefix("Dictionary(")?.strip_suffix(", None)")?,
            _ => return None,
        };
        let is_plain = matches!(
            self.shapes.get(key),
            Shape::Number | Shape::Decimal | Shape::Text | Shape::Character | Shape::Boolean
        );
        let length = dictionary.length();
        if length == 0 && matches!(self.shapes.get(key), Shape::List { .. }) {
            return None;
        }
        Some(Set {
            dictionary,
            key,
            is_in_list: length == 1 && !is_plain,
            type_if_empty: (length == 0).then(|| name.into()),
        })
    }

    fn open_set(&mut self, set: Set) -> Result<bool, fmt::Error> {
        match set.type_if_empty {
            Some(name) => write!(self, "Set({name})").map(|()| false),
            None => self.write_str(if set.is_in_list { "Set((" } else { "Set(" }).map(|()| true),
        }
    }

    fn open_record(&mut self, part: Part, record: &RecordShape) -> Result<bool, fmt::Error> {
        match &mut self.form {
            Form::TextWith([text, rest @ ..]) if record.own_text => {
                // SAFETY: this form holds Texts.
                let text = unsafe { Text::from_word(*text) };
                self.form = Form::TextWith(rest);
                write!(self, "{text}").map(|()| false)
            }
            Form::OwnTextParts(parts) if record.own_text => {
                parts.push(part);
                let bytes = size_of_val(parts.as_slice());
                let allowed = self.check_room(bytes);
                self.or_stop(allowed).map(|()| false)
            }
            _ if let Some(method) = &record.method => match self.shapes.name_if_unset(part.field(record, 0)) {
                Some(name) => write!(self, "{name}.{method}").map(|()| false),
                None => Ok(true),
            },
            _ if record.fields.is_empty() => self.write_str(&record.name).map(|()| false),
            Form::Code => self.open_brackets(record.fields.len(), &record.name, ""),
            _ if record.shows_field_alone => Ok(true),
            _ => self.open_brackets(record.fields.len(), "", ""),
        }
    }

    /// Writes what precedes the next part, or the end.
    fn advance(&mut self, frame: &mut Frame) -> Result<Option<Part>, fmt::Error> {
        let position = frame.next;
        frame.next += 1;
        let (mut separator, mut end) = (if position == 0 { "" } else { ", " }, ")");
        let mut label = None;
        let next = match self.shapes.view(&mut frame.part) {
            View::List { list, element, .. } => list.get(position).map(|word| Part { word, shape: element }),
            View::Record(record)
                if self.is_code()
                    && let Some(set) = self.set_of(frame.part, record) =>
            {
                end = if set.is_in_list { "))" } else { ")" };
                set.dictionary.next_entry(position).map(|entry| {
                    frame.next = entry + 1;
                    Part { word: set.dictionary.keys().words()[entry], shape: set.key }
                })
            }
            View::Record(record) => {
                if let Some(method) = record.method.as_ref().filter(|_| position > 0) {
                    return write!(self, ".{method}").map(|()| None);
                }
                if record.shows_field_alone && !self.is_code() {
                    end = "";
                }
                label = record.fields.get(position).filter(|_| record.names_fields && self.is_code());
                (position < record.fields.len()).then(|| frame.part.field(record, position))
            }
            View::Dictionary { dictionary, mapped, .. } if position % 2 == 1 => {
                Some(Part { word: dictionary.values().words()[position / 2], shape: mapped })
            }
            View::Dictionary { dictionary, key, .. } => {
                (separator, end) = (if position == 0 { "(" } else { "), (" }, "))");
                dictionary.next_entry(position / 2).map(|entry| {
                    frame.next = 2 * entry + 1;
                    Part { word: dictionary.keys().words()[entry], shape: key }
                })
            }
            _ => None,
        };
        self.write_str(if next.is_some() { separator } else { end })?;
        label.map_or(Ok(()), |field| write!(self, "{} = ", field.name))?;
        Ok(next)
    }
}

impl Runtime {
    fn print(&mut self, part: Part, form: Form) -> Outcome<String> {
        let mut printer = Printer {
            shapes: &self.shapes,
            functions: &self.functions,
            host: &*self.outside.host,
            meter: Meter::new(&mut self.steps),
            heap: Some(&mut self.heap),
            longest: usize::MAX,
            form,
            out: String::new(),
            interruption: None,
            shows_trace: false,
        };
        _ = printer.print(part);
        let Printer { out, interruption, shows_trace, .. } = printer;
        if shows_trace {
            self.mark_unrepeatable();
        }
        match interruption {
            None => Ok(out),
            Some(Interruption::Stop(reason)) => Err(self.stop(reason)),
            Some(Interruption::TooLong) => Err(self.stop(Stop::OutOfMemory)),
            Some(Interruption::InvalidCharacter(code)) => Err(self.raise_invalid_code_point(code)),
        }
    }

    pub(crate) fn print_to_text(&mut self, word: Word, shape: ShapeId, form: Form) -> Outcome<Text> {
        let content = self.print(Part { word, shape }, form)?;
        self.text_of(&content)
    }

    /// Boxes of the outermost parts that have their own `to Text`, in the order of printing.
    pub(crate) fn own_text_parts(&mut self, word: Word, shape: ShapeId) -> Outcome<List> {
        let mut parts = Vec::new();
        self.print(Part { word, shape }, Form::OwnTextParts(&mut parts))?;
        let boxes = self.list_with_room(Kind::CountedList, parts.len())?;
        for Part { word, shape } in parts {
            let payload = self.owned(Part { word, shape })?;
            boxes.push(self.box_of(payload, shape, self.shapes.representation(shape))?);
        }
        Ok(boxes)
    }

    /// `Code` outside any budget, cut off with `...` after `longest` bytes.
    pub(crate) fn limited_code(&self, part: Part, longest: usize) -> String {
        let mut steps = i64::MAX;
        let mut printer = Printer {
            shapes: &self.shapes,
            functions: &self.functions,
            host: &*self.outside.host,
            meter: Meter::new(&mut steps),
            heap: None,
            longest,
            form: Form::Code,
            out: String::new(),
            interruption: None,
            shows_trace: false,
        };
        if printer.print(part).is_err() {
            printer.out.push_str("...");
        }
        printer.out
    }

    pub(crate) fn short_code(&self, word: Word, shape: ShapeId) -> String {
        self.limited_code(Part { word, shape }, LONGEST_DETAIL)
    }
}
