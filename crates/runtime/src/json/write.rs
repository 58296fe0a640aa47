//! Writes a `Json` as text, without recursion.

use crate::dictionary::Dictionary;
use crate::json::{DEEPEST_NESTING, content_of};
use crate::list::List;
use crate::memory::object::Word;
use crate::number::text::NumberText;
use crate::runtime::{Failed, Outcome, Runtime};
use crate::shape::view::View;
use crate::text::Text;

/// Output joins the text in pieces of up to so many bytes, and is paid for then.
const BUFFER_SIZE: usize = 16 * 1024;

/// An array or an object whose entries are being written.
struct Open {
    values: List,
    object: Option<Dictionary>,
    next: usize,
}

impl Open {
    fn brackets(&self) -> [&'static str; 2] {
        if self.object.is_some() { ["{", "}"] } else { ["[", "]"] }
    }

    fn next_entry(&self) -> Option<usize> {
        match self.object {
            Some(object) => object.next_entry(self.next),
            None => Some(self.next).filter(|&next| next < self.values.length()),
        }
    }
}

struct Writer<'w> {
    runtime: &'w mut Runtime,
    line_break: &'w str,
    indentation: &'w str,
    text: Text,
    buffer: String,
}

impl Writer<'_> {
    fn document(&mut self, mut json: Word) -> Outcome<()> {
        let mut open = Vec::new();
        loop {
            self.runtime.charge(1)?;
            if let Some(container) = self.value(json)? {
                if open.len() == DEEPEST_NESTING {
                    return Err(self.refuse(&format!("nested more than {DEEPEST_NESTING} deep")));
                }
                self.put(container.brackets()[0])?;
                open.push(container);
            }
            json = loop {
                let depth = open.len();
                let Some(innermost) = open.last_mut() else { return self.flush() };
                if let Some(entry) = innermost.next_entry() {
                    self.start_entry(innermost, entry, depth)?;
                    innermost.next = entry + 1;
                    break innermost.values.words()[entry];
                }
                if innermost.next > 0 {
                    self.start_line(depth - 1)?;
                }
                self.put(innermost.brackets()[1])?;
                open.pop();
            };
        }
    }

    /// Writes a value, unless it is an array or an object.
    #[inline]
    fn value(&mut self, json: Word) -> Outcome<Option<Open>> {
        let Some(mut content) = content_of(json) else { return self.put("null").map(|()| None) };
        match self.runtime.shapes.view(&mut content) {
            View::Text(text) => self.string(text)?,
            View::Number(number) if number.is_finite() => self.put(&NumberText::new(number))?,
            View::Number(number) => return Err(self.refuse(&format!("{} cannot be written", NumberText::new(number)))),
            View::Boolean(truth) => self.put(if truth { "true" } else { "false" })?,
            // SAFETY: the only record is `JsonNumeral`, which is its one member.
            View::Record(_) => self.put(&unsafe { Text::from_word(content.word) }.content())?,
            View::List { list, .. } => return Ok(Some(Open { values: list, object: None, next: 0 })),
            View::Dictionary { dictionary, .. } => {
                return Ok(Some(Open { values: dictionary.values(), object: Some(dictionary), next: 0 }));
            }
            _ => self.put("null")?,
        }
        Ok(None)
    }

    #[inline]
    fn start_entry(&mut self, container: &Open, entry: usize, depth: usize) -> Outcome<()> {
        if container.next > 0 {
            self.put(",")?;
        }
        self.start_line(depth)?;
        let Some(object) = container.object else { return Ok(()) };
        // SAFETY: the keys of an object are Texts.
        self.string(unsafe { Text::from_word(object.keys().words()[entry]) })?;
        if self.line_break.is_empty() { self.put(":") } else { self.put(": ") }
    }

    #[inline]
    fn start_line(&mut self, depth: usize) -> Outcome<()> {
        if self.line_break.is_empty() {
            return Ok(());
        }
        self.put(self.line_break)?;
        self.runtime.charge_elements(depth)?;
        (0..depth).try_for_each(|_| self.put(self.indentation))
    }

    fn string(&mut self, text: Text) -> Outcome<()> {
        let content = text.content();
        let mut rest = &*content;
        self.put("\"")?;
        while let Some(offset) = first_to_escape(rest.as_bytes()) {
            self.put(&rest[..offset])?;
            self.escape(rest.as_bytes()[offset])?;
            rest = &rest[offset + 1..];
        }
        self.put(rest)?;
        self.put("\"")
    }

    fn escape(&mut self, byte: u8) -> Outcome<()> {
        match byte {
            b'"' => self.put("\\\""),
            b'\\' => self.put("\\\\"),
            0x08 => self.put("\\b"),
            0x0C => self.put("\\f"),
            b'\n' => self.put("\\n"),
            b'\r' => self.put("\\r"),
            b'\t' => self.put("\\t"),
            _ => self.put(&format!("\\u{byte:04x}")),
        }
    }

    #[inline(always)]
    fn put(&mut self, piece: &str) -> Outcome<()> {
        if self.buffer.len() + piece.len() > BUFFER_SIZE {
            self.flush()?;
            self.text = self.runtime.append_str(self.text, piece)?;
        } else {
            self.buffer.push_str(piece);
        }
        Ok(())
    }

    fn flush(&mut self) -> Outcome<()> {
        self.text = self.runtime.append_str(self.text, &self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    #[cold]
    fn refuse(&mut self, reason: &str) -> Failed {
        self.runtime.heap.release(self.text.word());
        self.runtime.raise_named("InvalidJson", reason)
    }
}

#[inline]
fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    const BLOCK: usize = 16;
    let needs_escape = |&byte: &u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    // Without an early end, the processor tests a block at once.
    let is_plain = |block: &&[u8; BLOCK]| !block.iter().fold(false, |any, byte| any | needs_escape(byte));
    let passed = BLOCK * bytes.as_chunks().0.iter().take_while(is_plain).count();
    Some(passed + bytes[passed..].iter().position(needs_escape)?)
}

impl Runtime {
    /// Without a line break there are no blanks at all.
    pub(crate) fn write_json(&mut self, json: Word, line_break: Text, indentation: Text) -> Outcome<Text> {
        let (line_break, indentation) = (&line_break.content(), &indentation.content());
        let mut writer = Writer { runtime: self, line_break, indentation, text: Text::empty(), buffer: String::new() };
        writer.document(json)?;
        Ok(writer.text)
    }
}
