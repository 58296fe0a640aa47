//! Definitions, implementations and references.

use gen_lsp_types::DocumentHighlightKind;
use serde_json::{Value, json};
use strict_ide::navigation::{Access, Place};

use super::Question;
use crate::dispatch::Answer;

pub fn definition(question: &Question) -> Answer<Value> {
    locations(question, &question.navigator().definitions(question.offset()?))
}

pub fn implementation(question: &Question) -> Answer<Value> {
    locations(question, &question.navigator().implementations(question.offset()?))
}

pub fn references(question: &Question) -> Answer<Value> {
    let wants_declarations = question.params["context"]["includeDeclaration"] == true;
    let mentions = question.navigator().references(question.offset()?);
    let wanted = mentions.iter().filter(|mention| wants_declarations || mention.access != Access::Declaration);
    locations(question, &wanted.map(|mention| mention.place).collect::<Vec<_>>())
}

pub fn highlights(question: &Question) -> Answer<Value> {
    let (mentions, own) = (question.navigator().references_in_file(question.offset()?), question.own());
    let ranges = own.positions.ranges(mentions.iter().map(|mention| mention.place.span));
    let highlights = mentions.iter().zip(ranges).map(|(mention, range)| {
        let kind =
            if mention.access == Access::Read { DocumentHighlightKind::Read } else { DocumentHighlightKind::Write };
        json!({ "range": range, "kind": kind })
    });
    Ok(highlights.collect())
}

fn locations(question: &Question, places: &[Place]) -> Answer<Value> {
    let mut locations = Vec::new();
    for in_file in places.chunk_by(|first, second| first.file == second.file) {
        let shown = question.show(in_file[0].file)?;
        let ranges = shown.positions.ranges(in_file.iter().map(|place| place.span));
        locations.extend(ranges.map(|range| json!({ "uri": shown.uri, "range": range })));
    }
    Ok(locations.into())
}
