//! Semantic tokens, for every word and literal, so that an editor needs no grammar to colour a file.

use gen_lsp_types::{Position, Range};
use serde_json::{Value, json};
use strict_ide::navigation::{Highlight, Kind};

use super::Question;
use crate::dispatch::Answer;

const TYPES: [(&str, &[Kind]); 12] = [
    ("class", &[Kind::Type]),
    ("interface", &[Kind::Trait]),
    ("enum", &[Kind::Enum]),
    ("property", &[Kind::Member]),
    ("enumMember", &[Kind::Constant, Kind::BuiltInError, Kind::Rule]),
    ("method", &[Kind::Method]),
    ("parameter", &[Kind::Parameter, Kind::Label]),
    ("variable", &[Kind::Local]),
    ("keyword", &[Kind::Keyword]),
    ("operator", &[Kind::Operator]),
    ("number", &[Kind::Number]),
    ("string", &[Kind::Text]),
];

pub fn legend() -> Value {
    json!({ "tokenTypes": TYPES.map(|(name, _)| name), "tokenModifiers": ["declaration", "defaultLibrary"] })
}

pub fn of_document(question: &Question) -> Answer<Value> {
    let (highlights, own) = (question.navigator().highlights(), question.own());
    let (mut last, mut data) = (Position { line: 0, character: 0 }, Vec::new());
    let ranges = own.positions.ranges(highlights.iter().map(|highlight| highlight.span));
    for (Range { start, end }, &Highlight { kind, is_declaration, is_built_in, .. }) in ranges.zip(&highlights) {
        let column = start.character - if start.line == last.line { last.character } else { 0 };
        let ty = TYPES.iter().position(|(_, kinds)| kinds.contains(&kind)).expect("every kind has a type");
        let modifiers = u32::from(is_declaration) | u32::from(is_built_in) << 1;
        data.extend([start.line - last.line, column, end.character - start.character, ty as u32, modifiers]);
        last = start;
    }
    Ok(json!({ "data": data }))
}
