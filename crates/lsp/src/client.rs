//! The editor at the other end, and the messages that go to it.

use std::io::{BufWriter, Write};

use gen_lsp_types::{LogMessageNotification, LogMessageParams, MessageType, Notification, Request};
use gen_lsp_types::{ShowMessageNotification, ShowMessageParams};
use lsp_server::{ErrorCode, RequestId};
use serde::Serialize;
use serde_json::{Value, json};

pub struct Client {
    output: BufWriter<Box<dyn Write>>,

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
        Client { output, is_gone: false, requests_sent: 0 }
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
