//! Reads how deep a block's lines are indented: by tabs, or by one number of spaces throughout.

use bumpalo::Bump;

use crate::Diagnostic;
use crate::ast::Block;
use crate::lines::{Line, Lines};
use crate::messages::{Blanks, SyntaxError};

#[derive(Clone, Copy)]
pub(crate) struct Indentation<'a> {
    text: &'a str,
    blank: u8,
    /// How many blanks make one level.
    step: usize,
}

impl<'a> Indentation<'a> {
    /// The indentation that a block's header and first line set, and the level of its statements.
    pub fn of(text: &'a str, block: Block) -> (Self, usize) {
        let (above, lines) = text.as_bytes().split_at(block.span.start as usize);
        let above = above.trim_ascii_end();
        let header = &above[above.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).map_or(0, |end| end + 1)..];
        let leading = |line: &[u8], blank| line.iter().take_while(|&&byte| byte == blank).count();
        let indented = if matches!(header.first(), Some(b' ' | b'\t')) { header } else { lines };
        let blank = if indented.first() == Some(&b' ') { b' ' } else { b'\t' };
        let outer = leading(header, blank);
        let step = if blank == b'\t' { 1 } else { common_divisor(outer, leading(lines, blank)).max(1) };
        (Indentation { text, blank, step }, outer / step + 1)
    }

    /// The line's level, if it has exactly one reading.
    #[inline]
    pub fn level(self, line: Line) -> Option<usize> {
        let blanks = &self.text.as_bytes()[line.indentation().range()];
        if blanks.iter().any(|&byte| byte != self.blank) {
            return None;
        }
        if self.step == 1 {
            return Some(blanks.len());
        }
        blanks.len().is_multiple_of(self.step).then_some(blanks.len() / self.step)
    }

    /// Why the line does not belong on the level `expected`.
    #[cold]
    pub fn explain(self, line: Line, expected: usize, arena: &'a Bump) -> &'a Diagnostic<'a> {
        let blanks = line.indentation().text(self.text);
        let counted = |count| Blanks { count, blank: self.blank };
        let wanted = counted(expected * self.step);
        let error = if blanks.contains('\u{a0}') {
            SyntaxError::IndentedByNoBreakSpaces { wanted }
        } else if blanks.contains(' ') && blanks.contains('\t') {
            SyntaxError::MixedIndentation { wanted }
        } else if self.blank == b'\t' && !blanks.starts_with('\t') {
            SyntaxError::SpacesAmongTabs { wanted }
        } else if self.blank == b' ' && !blanks.starts_with(' ') {
            SyntaxError::TabsAmongSpaces { wanted }
        } else if self.level(line).is_none() {
            SyntaxError::BetweenLevels { found: counted(blanks.len()), level: counted(self.step), wanted }
        } else {
            SyntaxError::IndentedTooDeep { wanted }
        };
        error.at(line.content, self.text, arena)
    }
}

/// The block's lines, each with how many levels it lies below the block's statements, if that has one reading.
pub fn block_lines(text: &str, block: Block) -> impl Iterator<Item = (Line, Option<usize>)> {
    let (indentation, top) = Indentation::of(text, block);
    let depth = move |line| indentation.level(line)?.checked_sub(top);
    Lines::new(text, block.span, block.first_line).map(move |line| (line, depth(line)))
}

fn common_divisor(first: usize, second: usize) -> usize {
    if second == 0 { first } else { common_divisor(second, first % second) }
}
