//! Definitions, implementations and references.

use gen_lsp_types::DocumentHighlightKind;
use serde_json::{Value, json};
use strict_project::navigation::{Access, Place};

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
    let highlights = mentions.iter().map(|mention| {
        let kind =
            if mention.access == Access::Read { DocumentHighlightKind::Read } else { DocumentHighlightKind::Write };
        json!({ "range": own.positions.range(mention.place.span), "kind": kind })
    });
    Ok(highlights.collect())
}

fn locations(question: &Question, places: &[Place]) -> Answer<Value> {
    let mut locations = Vec::new();
    for in_file in places.chunk_by(|first, second| first.file == second.file) {
        let shown = question.show(in_file[0].file)?;
        locations.extend(
            in_file.iter().map(|place| json!({ "uri": shown.uri, "range": shown.positions.range(place.span) })),
        );
    }
    Ok(locations.into())
}
