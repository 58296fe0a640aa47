//! Unicode's title case, which the standard library lacks. It is the upper case for all but about 130 letters.

use crate::runtime::{Outcome, Runtime};
use crate::text::{Extent, Text};

const IOTA_BELOW: char = '\u{345}';

fn title_case(letter: char) -> String {
    let code = u32::from(letter);
    let single = |code| char::from_u32(code).into_iter().collect();
    match code {
        // Digraphs such as Ǆ, ǅ and ǆ come in threes, with the title case in the middle.
        0x1C4..=0x1CC => single(code - (code - 0x1C4) % 3 + 1),
        0x1F1..=0x1F3 => single(0x1F2),
        // Georgian has capitals only for words that are all capitals.
        0x10D0..=0x10FF => letter.into(),
        // A Greek letter keeps its iota below it, whereas its upper case spells the iota out.
        0x1F80..=0x1FAF => single(code | 8),
        0x1FB3 | 0x1FBC | 0x1FC3 | 0x1FCC | 0x1FF3 | 0x1FFC => single(code & !0xF | 0xC),
        0x1FB2 | 0x1FB4 | 0x1FB7 | 0x1FC2 | 0x1FC4 | 0x1FC7 | 0x1FF2 | 0x1FF4 | 0x1FF7 => {
            let upper = letter.to_uppercase();
            upper.clone().take(upper.len() - 1).chain([IOTA_BELOW]).collect()
        }
        // In ŉ the letter comes after the apostrophe.
        0x149 => letter.to_uppercase().collect(),
        // Of a ligature or ß, only the first letter becomes a capital.
        _ => {
            let mut upper = letter.to_uppercase();
            upper.next().into_iter().chain(upper.flat_map(char::to_lowercase)).collect()
        }
    }
}

impl Runtime {
    pub(crate) fn capitalize(&mut self, text: Text) -> Outcome<Text> {
        let content = text.content();
        let Some(first) = content.chars().next() else { return Ok(Text::empty()) };
        let (small, large);
        let capital = if first.is_ascii() {
            small = [first.to_ascii_uppercase() as u8];
            str::from_utf8(&small).unwrap_or_default()
        } else {
            large = title_case(first);
            &large
        };
        let (start, rest) = (Extent::of(capital), &content[first.len_utf8()..]);
        let capitalized = self.text_with_room(start.plus(Extent { length: text.length() - 1, size: rest.len() }))?;
        capitalized.put(capital, start.length);
        capitalized.put(rest, text.length() - 1);
        Ok(capitalized)
    }
}
