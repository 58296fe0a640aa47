//! Completion and signature help.

use gen_lsp_types::CompletionItemKind;
use serde_json::{Value, json};
use strict_ide::navigation::{Completion, Completions, Kind, Signature, abbreviates};

use super::Question;
use crate::capabilities::Capabilities;
use crate::dispatch::Answer;

/// A longer list is narrowed to what is typed, and the client asks again with each letter.
const MOST_ITEMS: usize = 400;

pub fn complete(question: &Question) -> Answer<Value> {
    let Completions { span, mut items } = question.navigator().complete(question.offset()?);
    let (is_incomplete, typed) = (items.len() > MOST_ITEMS, span.text(question.navigation.text(question.file)));
    if is_incomplete {
        items.retain(|item| abbreviates(typed, &item.text));
        items.sort_by_key(|item| !item.text.starts_with(typed));
        items.truncate(MOST_ITEMS);
    }
    let range = question.own().positions.range(span);
    let items = items.into_iter().enumerate().map(|(rank, Completion { text, kind, detail, note })| {
        let mut item = json!({
            "label": text.trim_end(),
            "kind": item_kind(kind, &question.snapshot.client),
            "sortText": format!("{rank:03}"),
            "textEdit": { "range": range, "newText": text },
        });
        if let Some(detail) = detail {
            item["detail"] = detail.into();
        }
        if let Some(note) = note {
            item["documentation"] = note.into();
        }
        item
    });
    Ok(json!({ "isIncomplete": is_incomplete, "items": items.collect::<Value>() }))
}

/// Kinds that are newer than the protocol's first version need to be among those that the client has declared.
fn item_kind(kind: Kind, client: &Capabilities) -> CompletionItemKind {
    let declared = "/textDocument/completion/completionItemKind/valueSet";
    let if_declared = |newer, older| if client.lists(declared, json!(newer)) { newer } else { older };
    match kind {
        Kind::Type => CompletionItemKind::Class,
        Kind::Trait => CompletionItemKind::Interface,
        Kind::Enum => CompletionItemKind::Enum,
        Kind::Member => CompletionItemKind::Field,
        Kind::Constant | Kind::BuiltInError => if_declared(CompletionItemKind::Constant, CompletionItemKind::Value),
        Kind::Method => CompletionItemKind::Method,
        Kind::Parameter | Kind::Local => CompletionItemKind::Variable,
        Kind::Label => CompletionItemKind::Property,
        Kind::Rule => if_declared(CompletionItemKind::EnumMember, CompletionItemKind::Value),
        Kind::Keyword => CompletionItemKind::Keyword,
        Kind::Operator => if_declared(CompletionItemKind::Operator, CompletionItemKind::Keyword),
        Kind::Number | Kind::Text => CompletionItemKind::Value,
    }
}

pub fn signature_help(question: &Question) -> Answer<Value> {
    let Some(help) = question.navigator().signature_help(question.offset()?) else { return Ok(Value::Null) };
    let supports =
        |what| question.snapshot.client.supports(&format!("/textDocument/signatureHelp/signatureInformation/{what}"));
    // Without a number, clients mark the first parameter; with one past the last, most mark none.
    let active = |signature: &Signature| signature.active_parameter.unwrap_or(signature.parameters.len());
    let describe = |signature: &Signature| {
        // These offsets count UTF-16 units, whatever positions do.
        let units = |at: usize| signature.label[..at].encode_utf16().count();
        let parameters =
            signature.parameters.iter().map(|(_, bytes)| match supports("parameterInformation/labelOffsetSupport") {
                true => json!({ "label": ([bytes.start, bytes.end].map(units)) }),
                false => json!({ "label": signature.label[bytes.clone()] }),
            });
        let parameters: Value = parameters.collect();
        let mut described = json!({ "label": signature.label, "parameters": parameters });
        if supports("activeParameterSupport") {
            described["activeParameter"] = active(signature).into();
        }
        if let Some(note) = signature.note {
            described["documentation"] = note.into();
        }
        described
    };
    Ok(json!({
        "signatures": help.signatures.iter().map(describe).collect::<Value>(),
        "activeSignature": help.active,
        "activeParameter": active(&help.signatures[help.active]),
    }))
}
