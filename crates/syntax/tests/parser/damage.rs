//! No text makes the parser panic, or gives a span that cuts a character.

use bumpalo::Bump;

use crate::{show, trees};

const PIECES: &str = "(|)|\"|\\|\t|\n|\r| |\u{a0}|é|😀|\0|.|,|=|-|--|_|1e|if |else| is|for |to |with |Step |then |\
    accepts|has |}|'|\u{feff}|\u{c}|\u{2028}|/|let |mutable |not |in ";

#[test]
fn damaged_text_parses() {
    let pieces: Vec<_> = PIECES.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20_000 {
        let mut text = trees::STATEMENTS.replace('\t', if round % 4 == 0 { "  " } else { "\t" });
        for _ in 0..random.usize(1..12) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let longest = if random.bool() { 2 } else { 30 };
            let end = text.floor_char_boundary(start + random.usize(..longest));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        show::file(&text);
        let line = text.lines().nth(round % 20).unwrap_or_default();
        if let Err(problem) = strict_syntax::parse_expression(line, &Bump::new()) {
            assert!(line.get(problem.span.range()).is_some(), "{problem:?} in {line:?}");
        }
    }
}
