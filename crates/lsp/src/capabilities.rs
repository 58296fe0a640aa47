//! What the editor has declared that it supports.

use std::sync::Arc;

use gen_lsp_types::{Diagnostic, DiagnosticTag};
use serde_json::{Value, json};

use crate::positions::Encoding;

#[derive(Clone, Default)]
pub struct Capabilities {
    /// Not typed, so that a part that this server does not know cannot spoil the rest.
    declared: Arc<Value>,
    pub encoding: Encoding,
}

impl Capabilities {
    pub fn new(declared: Value) -> Capabilities {
        let mut client = Capabilities { declared: declared.into(), encoding: Encoding::Utf16 };
        if client.lists("/general/positionEncodings", "utf-8") {
            client.encoding = Encoding::Utf8;
        }
        client
    }

    /// Whether the capability at this JSON pointer is `true`.
    pub fn supports(&self, pointer: &str) -> bool {
        self.declared.pointer(pointer) == Some(&Value::Bool(true))
    }

    /// The capability at this JSON pointer, if it is a list.
    fn list(&self, pointer: &str) -> &[Value] {
        self.declared.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn lists(&self, pointer: &str, item: impl Into<Value>) -> bool {
        self.list(pointer).contains(&item.into())
    }

    /// For a list in the order of preference.
    pub fn prefers(&self, pointer: &str, item: &str) -> bool {
        self.list(pointer).first().is_some_and(|first| first == item)
    }

    /// Otherwise a code action has to be a command.
    pub fn takes_action_literals(&self) -> bool {
        self.declared.pointer("/textDocument/codeAction/codeActionLiteralSupport").is_some_and(Value::is_object)
    }

    pub fn resolves_edits(&self) -> bool {
        self.takes_action_literals()
            && self.supports("/textDocument/codeAction/dataSupport")
            && self.lists("/textDocument/codeAction/resolveSupport/properties", "edit")
    }

    pub fn applies_edits(&self) -> bool {
        self.supports("/workspace/applyEdit")
    }

    /// Takes out what the client has not declared.
    pub fn fitted(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let is_known =
            |tag: &DiagnosticTag| self.lists("/textDocument/publishDiagnostics/tagSupport/valueSet", json!(tag));
        diagnostic.tags.take_if(|tags| !tags.iter().all(is_known));
        diagnostic
    }

    pub fn takes_versioned_edits(&self) -> bool {
        self.supports("/workspace/workspaceEdit/documentChanges")
    }
}
