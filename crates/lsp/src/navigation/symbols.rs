//! The outline of a document, and the search for a symbol in the workspace.

use gen_lsp_types::SymbolKind;
use serde_json::{Value, json};
use strict_ide::navigation::{Kind, Navigation, Symbol};

use super::{Question, Shown, Snapshot};
use crate::dispatch::{Answer, parse};

const MOST_FOUND: usize = 200;

pub fn of_document(question: &Question) -> Answer<Value> {
    let (symbols, own) = (question.navigator().symbols(), question.own());
    if !question.snapshot.client.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return Ok(symbols.iter().map(|symbol| located(symbol, &own)).collect());
    }
    let mut nodes = symbols.iter().map(|symbol| {
        json!({
            "name": symbol.name,
            "detail": symbol.declaration,
            "kind": symbol_kind(symbol.kind),
            "range": own.positions.range(symbol.whole),
            "selectionRange": own.positions.range(symbol.place.span),
        })
    });
    let mut root = nodes.next().expect("the file's type comes first");
    root["children"] = nodes.collect();
    Ok(json!([root]))
}

pub fn search(snapshot: &Snapshot, params: &Value) -> Answer<Value> {
    let (query, mut found) = (parse::<String>(&params["query"])?, Vec::new());
    for navigation in Navigation::of_folders(&snapshot.workspace) {
        for symbol in navigation.search(&query).iter().take(MOST_FOUND) {
            found.push(located(symbol, &snapshot.show(&navigation, symbol.place.file)?));
        }
    }
    Ok(found.into())
}

fn located(symbol: &Symbol, file: &Shown) -> Value {
    let location = json!({ "uri": file.uri, "range": file.positions.range(symbol.place.span) });
    json!({ "name": symbol.name, "kind": symbol_kind(symbol.kind), "containerName": symbol.owner, "location": location })
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Type => SymbolKind::Class,
        Kind::Trait => SymbolKind::Interface,
        Kind::Enum => SymbolKind::Enum,
        Kind::Constant => SymbolKind::Constant,
        Kind::Method => SymbolKind::Method,
        _ => SymbolKind::Field,
    }
}
