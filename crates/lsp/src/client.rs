//! The editor at the other end: what it supports, and the messages that go to it.

use std::io::{BufWriter, Write};

use gen_lsp_types::{Diagnostic, DiagnosticTag, ShowMessageNotification, ShowMessageParams};
use gen_lsp_types::{LogMessageNotification, LogMessageParams, MessageType, Notification, Request};
use lsp_server::{ErrorCode, RequestId};
use serde::Serialize;
use serde_json::{Value, json};

use crate::positions::Encoding;

pub struct Client {
    output: BufWriter<Box<dyn Write>>,
    /// Not typed, so that a part that this server does not know cannot spoil the rest.
    capabilities: Value,
    pub encoding: Encoding,
    /// It has closed its end.
    pub is_gone: bool,
    requests_sent: u64,
}

#[derive(Serialize)]
struct Outgoing<'c, P> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    method: &'c str,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<P>,
}

impl Client {
    pub fn new(output: Box<dyn Write>) -> Client {
        let output = BufWriter::with_capacity(1 << 16, output);
        Client { output, capabilities: Value::Null, encoding: Encoding::Utf16, is_gone: false, requests_sent: 0 }
    }

    pub fn meet(&mut self, capabilities: Value) {
        self.capabilities = capabilities;
        if self.lists("/general/positionEncodings", "utf-8") {
            self.encoding = Encoding::Utf8;
        }
    }

    /// Whether the capability at this JSON pointer is `true`.
    pub fn supports(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer) == Some(&Value::Bool(true))
    }

    /// The capability at this JSON pointer, if it is a list.
    pub fn list(&self, pointer: &str) -> &[Value] {
        self.capabilities.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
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
        self.capabilities.pointer("/textDocument/codeAction/codeActionLiteralSupport").is_some_and(Value::is_object)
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

    pub fn notify<N: Notification>(&mut self, params: N::Params) {
        self.send_notification(N::METHOD.as_str(), params);
    }

    pub fn send_notification(&mut self, method: &str, params: impl Serialize) {
        self.send(&Outgoing { jsonrpc: "2.0", id: None, method, params: Some(params) });
    }

    /// The answer is not awaited.
    pub fn request<R: Request>(&mut self, params: Option<R::Params>) {
        self.requests_sent += 1;
        self.send(&Outgoing { jsonrpc: "2.0", id: Some(self.requests_sent), method: R::METHOD.as_str(), params });
    }

    pub fn answer(&mut self, id: &RequestId, result: Value) {
        let mut response = json!({ "jsonrpc": "2.0", "id": id });
        response["result"] = result;
        self.send(&response);
    }

    pub fn refuse(&mut self, id: impl Serialize, code: ErrorCode, message: &str) {
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } }));
    }

    pub fn log(&mut self, message: String) {
        self.notify::<LogMessageNotification>(LogMessageParams { kind: MessageType::Warning, message });
    }

    pub fn warn(&mut self, message: String) {
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind: MessageType::Warning, message });
    }

    fn send(&mut self, message: &impl Serialize) {
        let body = serde_json::to_vec(message).expect("plain data always encodes");
        let header = write!(self.output, "Content-Length: {}\r\n\r\n", body.len());
        self.is_gone |= header.and_then(|()| self.output.write_all(&body)).is_err();
    }

    pub fn flush(&mut self) {
        self.is_gone |= self.output.flush().is_err();
    }
}
