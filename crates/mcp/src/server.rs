//! Reads the client's messages and answers all but the calls of tools, which it hands on.

use std::io;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::answer::{failure, shortened};
use crate::calls::{Calls, Worker};
use crate::catalogue::{INSTRUCTIONS, Tool};
use crate::messages::{Batch, ErrorCode, Line, MESSAGE_BYTES, Reply, read_line};

/// The newest first. They differ in nothing that an older client would not pass over.
const VERSIONS: &[&str] = &["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];

/// Serves until the input ends, and then finishes the calls that were made.
pub fn serve(worker: &Worker) -> io::Result<()> {
    Calls::with(worker, |calls| {
        let mut input = io::stdin().lock();
        loop {
            match read_line(&mut input)? {
                Line::End => return Ok(()),
                Line::Message(line) if line.trim_ascii().is_empty() => {}
                Line::Message(line) => receive(&line, calls),
                Line::TooLong => {
                    let complaint = format!("a message may have at most {} MB", MESSAGE_BYTES >> 20);
                    Reply::default().fail(ErrorCode::InvalidRequest, &complaint);
                }
            }
        }
    })
}

fn receive(line: &[u8], calls: &Calls) {
    match serde_json::from_slice(line) {
        Err(error) => Reply::default().fail(ErrorCode::Parse, &format!("this is not JSON: {error}")),
        Ok(Value::Array(messages)) if !messages.is_empty() => {
            let batch = Arc::<Batch>::default();
            messages.into_iter().for_each(|message| handle(message, Some(Arc::clone(&batch)), calls));
        }
        Ok(message) => handle(message, None, calls),
    }
}

fn handle(mut message: Value, batch: Option<Arc<Batch>>, calls: &Calls) {
    let parameters = message.get_mut("params").map(Value::take).unwrap_or_default();
    let id = message.get("id");
    let reply = Reply { id: id.filter(|id| id.is_string() || id.is_i64() || id.is_u64()).cloned(), batch };
    let is_response = message.get("result").or(message.get("error")).is_some();
    match (message["method"].as_str(), id) {
        // This server asks nothing, and answering a response could go on for ever.
        (None, _) if is_response => {}
        (Some(method), _) if message["jsonrpc"] == "2.0" && reply.id.is_some() => {
            request(method, parameters, reply, calls)
        }
        (Some("notifications/cancelled"), None) => calls.cancel(&parameters["requestId"]),
        (Some(_), None) => {}
        _ => {
            let form = r#"a request has "jsonrpc": "2.0", a "method", and a text or a whole number as its "id""#;
            reply.fail(ErrorCode::InvalidRequest, form);
        }
    }
}

fn request(method: &str, parameters: Value, reply: Reply, calls: &Calls) {
    match method {
        "initialize" => match parameters["protocolVersion"].as_str() {
            Some(wanted) => reply.succeed(json!({
                "protocolVersion": if VERSIONS.contains(&wanted) { wanted } else { VERSIONS[0] },
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "strict", "title": "Strict", "version": env!("CARGO_PKG_VERSION") },
                "instructions": INSTRUCTIONS,
            })),
            None => reply.fail(ErrorCode::InvalidParameters, "`protocolVersion` is missing"),
        },
        "ping" => reply.succeed(json!({})),
        "tools/list" => reply.succeed(json!({ "tools": Tool::ALL.map(Tool::listing) })),
        "tools/call" => match parameters["name"].as_str().map(|name| Tool::named(name).ok_or(name)) {
            // As a result, so that the agent sees its mistake and can mend it.
            Some(Ok(tool)) => match tool.validate(&parameters["arguments"]) {
                Ok(()) => calls.start(parameters, reply),
                Err(mistake) => reply.succeed(failure(&mistake)),
            },
            Some(Err(name)) => {
                reply.fail(ErrorCode::InvalidParameters, &format!("there is no tool `{}`", shortened(name, 100)))
            }
            None => reply.fail(ErrorCode::InvalidParameters, "the tool's `name` is missing"),
        },
        _ => reply.fail(ErrorCode::MethodNotFound, &format!("there is no method `{}`", shortened(method, 100))),
    }
}
