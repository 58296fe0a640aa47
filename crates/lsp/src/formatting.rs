//! Gives a document the one layout.

use gen_lsp_types::{DocumentFormattingParams, TextEdit};
use strict_syntax::Span;

use crate::dispatch::Answer;
use crate::documents::Document;
use crate::positions::{Encoding, Positions};
use crate::server::Server;

/// Text that does not parse is left alone; its diagnostics say why.
pub fn format(server: &mut Server, params: DocumentFormattingParams) -> Answer<Option<Vec<TextEdit>>> {
    let document = server.documents.get(&params.text_document.uri);
    Ok(document.and_then(|document| edits(document, server.capabilities.encoding)))
}

pub fn edits(document: &Document, encoding: Encoding) -> Option<Vec<TextEdit>> {
    let formatted = document.with_own_line_breaks(&formatted(document.source())?);
    Some(if formatted == *document.text { Vec::new() } else { vec![replacement(document, &formatted, encoding)] })
}

pub fn formatted(source: &str) -> Option<String> {
    strict_project::format_unsaved(source.as_bytes()).ok()
}

/// Only what differs is replaced, so that the cursor and marks elsewhere stay.
pub fn replacement(document: &Document, formatted: &str, encoding: Encoding) -> TextEdit {
    let written = &*document.text;
    let is_same = |(one, other): &(char, char)| one == other;
    let start: usize = written.chars().zip(formatted.chars()).take_while(is_same).map(|(one, _)| one.len_utf8()).sum();
    let ends = written[start..].chars().rev().zip(formatted[start..].chars().rev());
    let end: usize = ends.take_while(is_same).map(|(one, _)| one.len_utf8()).sum();
    let positions = Positions::new(written, encoding);
    positions.edit(Span::of(start..written.len() - end), &formatted[start..formatted.len() - end])
}
