//! Semantic tokens, for every word and literal, so that an editor needs no grammar to colour a file.

use gen_lsp_types::Position;
use serde_json::{Value, json};
use strict_project::navigation::{Highlight, Kind};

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
    let (text, encoding) = (question.navigation.text(question.file), question.snapshot.encoding);
    let (own, mut data) = (question.own(), Vec::new());
    let (mut last, mut last_offset) = (Position { line: 0, character: 0 }, None);
    for Highlight { span, kind, is_declaration, is_built_in } in question.navigator().highlights() {
        // Counting on from the last token keeps a long line linear.
        let between = last_offset.map(|last| &text[last..span.start as usize]);
        let start = match between.filter(|between| !between.contains(['\n', '\r'])) {
            Some(between) => Position { character: last.character + encoding.columns(between), ..last },
            None => own.positions.position(span.start),
        };
        let column = start.character - if start.line == last.line { last.character } else { 0 };
        let ty = TYPES.iter().position(|(_, kinds)| kinds.contains(&kind)).expect("every kind has a type");
        let modifiers = u32::from(is_declaration) | u32::from(is_built_in) << 1;
        data.extend([start.line - last.line, column, encoding.columns(span.text(text)), ty as u32, modifiers]);
        (last, last_offset) = (start, Some(span.start as usize));
    }
    Ok(json!({ "data": data }))
}
