//! Source text as a tree of templates, each of which can be spelled in two ways that mean the same.

use strict_project::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    First,
    /// Other code that must log the same and meet the same errors.
    Second,
    /// The first, with one mistake that the compiler must name.
    Mistaken,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub kind: PieceKind,
    pub parts: Vec<Piece>,
    /// What a reduction may put here: a literal for an expression, and nothing for a statement.
    pub simplest: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum PieceKind {
    /// `$0` to `$9` stand for the parts, which get the brackets and the indentation that they need.
    Templates([String; 2]),
    Lines,
    Mistake(Rule, String),
}

impl Piece {
    /// `first ~ second` gives two spellings.
    pub fn new(template: impl AsRef<str>, parts: impl Into<Vec<Piece>>) -> Piece {
        let template = template.as_ref();
        let (first, second) = template.split_once(" ~ ").unwrap_or((template, template));
        Piece { kind: PieceKind::Templates([first.into(), second.into()]), parts: parts.into(), simplest: None }
    }

    pub fn text(template: impl AsRef<str>) -> Piece {
        Piece::new(template, [])
    }

    pub fn lines(parts: impl Into<Vec<Piece>>) -> Piece {
        Piece { kind: PieceKind::Lines, parts: parts.into(), simplest: None }
    }

    pub fn mistake(rule: Rule, text: String) -> Piece {
        Piece { kind: PieceKind::Mistake(rule, text), parts: Vec::new(), simplest: None }
    }

    pub fn reducible_to(self, simplest: String) -> Piece {
        Piece { simplest: Some(simplest), ..self }
    }

    pub fn removable(self) -> Piece {
        self.reducible_to(String::new())
    }

    pub fn mistaken_rule(&self) -> Option<Rule> {
        match self.kind {
            PieceKind::Mistake(rule, _) => Some(rule),
            _ => self.parts.iter().find_map(Piece::mistaken_rule),
        }
    }

    pub fn spell(&self, spelling: Spelling) -> String {
        let parts: Vec<_> = self.parts.iter().map(|part| part.spell(spelling)).collect();
        match &self.kind {
            PieceKind::Templates(templates) => fill(&templates[usize::from(spelling == Spelling::Second)], &parts),
            PieceKind::Lines => parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n"),
            PieceKind::Mistake(_, text) if spelling == Spelling::Mistaken => text.clone(),
            PieceKind::Mistake(..) => String::new(),
        }
    }
}

fn fill(template: &str, parts: &[String]) -> String {
    let mut segments = template.split('$');
    let mut text = String::from(segments.next().unwrap_or_default());
    for segment in segments {
        let (part, after) = (&parts[usize::from(segment.as_bytes()[0] - b'0')], &segment[1..]);
        let line = text.rsplit('\n').next().unwrap_or_default();
        if stands_alone(line, after) && !(line.ends_with("if ") && part.contains(" then ")) {
            let line_break = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
            text += &part.replace('\n', &line_break);
        } else if is_operation(part) {
            text += &format!("({part})");
        } else {
            text += part;
        }
        text += after;
    }
    text
}

fn stands_alone(before: &str, after: &str) -> bool {
    let opens = ["(", ", ", " = ", "\t", "if ", "return "].iter().any(|opening| before.ends_with(opening));
    (opens || before.is_empty()) && (after.is_empty() || after.starts_with([')', ',', '\n']))
}

/// Brackets group an operation, and make a list of anything else.
fn is_operation(expression: &str) -> bool {
    let (mut depth, mut in_text) = (0, false);
    let mut characters = expression.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '"' => in_text = !in_text,
            '(' if !in_text => depth += 1,
            ')' if !in_text => depth -= 1,
            ' ' if !in_text && depth == 0 => return true,
            _ => {}
        }
    }
    expression.strip_prefix('-').is_some_and(|rest| !rest.starts_with(|first: char| first.is_ascii_digit()))
}
