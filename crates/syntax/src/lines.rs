//! Splits text into lines, which end in LF, CRLF or a lone CR.

use crate::Span;

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// A line that is not blank.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub number: u32,
    pub start: u32,
    /// Without indentation and trailing blanks.
    pub content: Span,
}

impl Line {
    pub fn indentation(self) -> Span {
        Span { start: self.start, end: self.content.start }
    }

    pub fn is_indented(self) -> bool {
        self.content.start > self.start
    }
}

/// The lines of a range of text that are not blank.
pub struct Lines<'a> {
    bytes: &'a [u8],
    position: usize,
    number: u32,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, range: Span, first_number: u32) -> Self {
        Lines { bytes: &text.as_bytes()[..range.end as usize], position: range.start as usize, number: first_number }
    }
}

impl Iterator for Lines<'_> {
    type Item = Line;

    #[inline]
    fn next(&mut self) -> Option<Line> {
        let bytes = self.bytes;
        while self.position < bytes.len() {
            let (start, number) = (self.position, self.number);
            let mut first = start;
            loop {
                match bytes.get(first) {
                    Some(b' ' | b'\t') => first += 1,
                    // Pasted from a web page, it looks like indentation, and the line must stay in its method.
                    Some(0xC2) if bytes[first..].starts_with(NO_BREAK_SPACE) => first += NO_BREAK_SPACE.len(),
                    _ => break,
                }
            }
            let (mut end, next) = line_end(bytes, first);
            self.position = next;
            self.number += 1;
            while end > first && matches!(bytes[end - 1], b' ' | b'\t') {
                end -= 1;
            }
            if end > first {
                return Some(Line { number, start: start as u32, content: Span::of(first..end) });
            }
        }
        None
    }
}

/// Where the line that holds `from` ends, and where the next one starts.
#[inline]
fn line_end(bytes: &[u8], from: usize) -> (usize, usize) {
    let Some(length) = find_line_break(&bytes[from..]) else { return (bytes.len(), bytes.len()) };
    let end = from + length;
    (end, if bytes[end..].starts_with(b"\r\n") { end + 2 } else { end + 1 })
}

#[inline]
fn find_line_break(bytes: &[u8]) -> Option<usize> {
    // Lines are too short for wider vectors to repay the time that detecting and calling them takes.
    #[cfg(target_arch = "x86_64")]
    if let Some(breaks) = memchr::arch::x86_64::sse2::memchr::Two::new(b'\n', b'\r') {
        return breaks.find(bytes);
    }
    memchr::memchr2(b'\n', b'\r', bytes)
}

/// Both count from 1; a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Turns offsets into lines and columns.
#[derive(Debug)]
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<u32>,
    /// The characters before each block of the text. Only a long line needs them, which may have many errors.
    characters: std::sync::OnceLock<Vec<usize>>,
}

const BLOCK: usize = 4096;

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        let mut position = 0;
        while let (end, next) = line_end(text.as_bytes(), position)
            && end < next
        {
            starts.push(next as u32);
            position = next;
        }
        LineIndex { text, starts, characters: Default::default() }
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        let (start, end) = (self.starts[line - 1] as usize, self.text.floor_char_boundary(offset as usize));
        let before = match end - start {
            ..BLOCK => self.text[start..end].chars().count(),
            _ => self.characters_before(end) - self.characters_before(start),
        };
        Position { line: line as u32, column: before as u32 + 1 }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let start_of = |block: usize| self.text.floor_char_boundary(block * BLOCK);
        let before_blocks = self.characters.get_or_init(|| {
            let mut counts = vec![0];
            for block in 0..self.text.len() / BLOCK {
                counts.push(counts[block] + self.text[start_of(block)..start_of(block + 1)].chars().count());
            }
            counts
        });
        before_blocks[offset / BLOCK] + self.text[start_of(offset / BLOCK)..offset].chars().count()
    }

    /// The line with its indentation, without its line break.
    pub fn line(&self, number: u32) -> Option<Span> {
        let start = *self.starts.get((number as usize).checked_sub(1)?)? as usize;
        let next = self.starts.get(number as usize).map_or(self.text.len(), |&next| next as usize);
        Some(Span::of(start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()))
    }
}
