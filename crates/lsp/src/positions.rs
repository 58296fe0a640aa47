//! Turns the protocol's positions into offsets in a text, and back.

use gen_lsp_types::{Position, Range, TextEdit};
use strict_syntax::{LineIndex, Span};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// The units that columns count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        if self == Encoding::Utf8 { "utf-8" } else { "utf-16" }
    }

    fn columns(self, text: &str) -> u32 {
        text.chars().map(|letter| self.width(letter)).sum()
    }

    fn width(self, character: char) -> u32 {
        (if self == Encoding::Utf8 { character.len_utf8() } else { character.len_utf16() }) as u32
    }
}

/// Whatever lies outside the text or a line, or inside a character, is moved back to the nearest place that exists.
pub struct Positions<'t> {
    text: &'t str,
    lines: LineIndex<'t>,
    encoding: Encoding,
    /// The columns that precede the text on its first line.
    shift: u32,
}

impl<'t> Positions<'t> {
    pub fn new(text: &'t str, encoding: Encoding) -> Self {
        Positions { text, lines: LineIndex::new(text), encoding, shift: 0 }
    }

    /// Offsets count as the toolchain's spans do: from the end of a byte order mark, if the text has one.
    pub fn of_source(text: &'t str, encoding: Encoding) -> Self {
        match text.strip_prefix(BYTE_ORDER_MARK) {
            Some(text) => Positions { shift: encoding.width(BYTE_ORDER_MARK), ..Positions::new(text, encoding) },
            None => Positions::new(text, encoding),
        }
    }

    pub fn offset(&self, Position { line, character }: Position) -> u32 {
        let Some(span) = self.lines.line(line.saturating_add(1)) else { return self.text.len() as u32 };
        let mut column = if line == 0 { self.shift } else { 0 };
        let beyond = span.text(self.text).char_indices().find(|&(_, letter)| {
            column += self.encoding.width(letter);
            column > character
        });
        beyond.map_or(span.end, |(at, _)| span.start + at as u32)
    }

    pub fn span(&self, Range { start, end }: Range) -> Span {
        Span { start: self.offset(start.min(end)), end: self.offset(start.max(end)) }
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize) as u32;
        let number = self.lines.position(offset).line;
        let line = self.line(number);
        let before = Span { start: line.start, end: offset.min(line.end) }.text(self.text);
        let columns = self.encoding.columns(before);
        Position { line: number - 1, character: columns + if number == 1 { self.shift } else { 0 } }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// For spans that each lie within a line. Counting on from the one before keeps a long line linear.
    pub fn ranges(&self, spans: impl Iterator<Item = Span>) -> impl Iterator<Item = Range> {
        let after =
            |start: Position, text| Position { character: start.character + self.encoding.columns(text), ..start };
        spans.scan(None::<(u32, Position)>, move |last, span| {
            let between =
                last.and_then(|(offset, start)| Some((start, self.text.get(offset as usize..span.start as usize)?)));
            let on_same_line = between.filter(|(_, text)| !text.contains(['\n', '\r']));
            let start = on_same_line.map_or_else(|| self.position(span.start), |(start, text)| after(start, text));
            *last = Some((span.start, start));
            Some(Range { start, end: after(start, span.text(self.text)) })
        })
    }

    /// Numbered from 1, and without its line break.
    pub fn line(&self, number: u32) -> Span {
        self.lines.line(number).unwrap_or(Span::of(self.text.len()..self.text.len()))
    }

    /// No position lies between CR and LF, so an edit that ends or starts there takes in the whole line break.
    pub fn edit(&self, span: Span, text: &str) -> TextEdit {
        let splits = |at: u32| at > 0 && self.text.as_bytes().get(at as usize - 1..=at as usize) == Some(b"\r\n");
        let (before, after) = (if splits(span.start) { "\r" } else { "" }, if splits(span.end) { "\n" } else { "" });
        let whole = Span { start: span.start - before.len() as u32, end: span.end + after.len() as u32 };
        TextEdit { range: self.range(whole), new_text: [before, text, after].concat() }
    }
}
