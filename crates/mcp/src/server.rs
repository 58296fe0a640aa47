//! Reads the client's messages and answers all but the calls of tools, which it hands on.

use std::io;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::answer::{failure, shortened};
use crate::calls::{Calls, Worker};
use crate::catalogue::{INSTRUCTIONS, Tool};
use crate::messages::{Batch, ErrorCode, Line, MESSAGE_BYTES, Reply, ids_in, read_line, request_id, write_line};
use crate::revision::{self, Mismatch, Revision, VERSIONS};

/// Serves until the input ends.
pub fn serve(worker: &Worker) -> io::Result<()> {
    Calls::with(worker, |calls| {
        let mut input = io::stdin().lock();
        loop {
            match read_line(&mut input)? {
                Line::End => return Ok(()),
                Line::Message(line) if line.trim_ascii().is_empty() => {}
                Line::Message(line) => receive(&line, calls),
                Line::TooLong(ids) => {
                    let complaint = format!("a message may have at most {} MB", MESSAGE_BYTES >> 20);
                    refuse(ids, ErrorCode::InvalidRequest, &complaint);
                }
            }
        }
    })
}

fn receive(line: &[u8], calls: &Calls) {
    match serde_json::from_slice(line) {
        Err(error) => {
            let ids = ids_in(line, io::empty());
            let complaint = match ids.is_empty() {
                true => format!("this is not JSON: {error}"),
                false => format!(
                    "the message cannot be read: {error}; texts must be valid Unicode, without half of a surrogate \
                     pair, numbers must fit 64 bits, and values may nest 127 deep"
                ),
            };
            refuse(ids, ErrorCode::Parse, &complaint);
        }
        Ok(Value::Array(messages)) if !messages.is_empty() => {
            let batch = Arc::<Batch>::default();
            messages.into_iter().for_each(|message| handle(message, Some(Arc::clone(&batch)), calls));
        }
        Ok(message) => handle(message, None, calls),
    }
}

/// Answers a line that cannot be read, once for each request that it is known to hold.
fn refuse(ids: Vec<Value>, code: ErrorCode, complaint: &str) {
    if ids.is_empty() {
        return Reply::default().fail(code, complaint);
    }
    let batch = (ids.len() > 1).then(Arc::<Batch>::default);
    for id in ids {
        Reply { id: Some(id), batch: batch.clone(), ..Reply::default() }.fail(code, complaint);
    }
}

fn handle(mut message: Value, batch: Option<Arc<Batch>>, calls: &Calls) {
    let parameters = message.get_mut("params").map(Value::take).unwrap_or_default();
    let id = message.get("id");
    let reply = Reply { id: id.and_then(request_id), batch, ..Reply::default() };
    let is_response = message.get("result").or(message.get("error")).is_some();
    match (message["method"].as_str(), id) {
        // This server asks nothing, and answering a response could go on for ever.
        (None, _) if is_response => {}
        (Some(method), _) if message["jsonrpc"] == "2.0" && reply.id.is_some() => {
            request(method, parameters, reply, calls)
        }
        (Some("notifications/cancelled"), None) => {
            calls.cancel(&request_id(&parameters["requestId"]).unwrap_or_default())
        }
        (Some(_), None) => {}
        _ => {
            let form = r#"a request has "jsonrpc": "2.0", a "method", and a text or a whole number as its "id""#;
            reply.fail(ErrorCode::InvalidRequest, form);
        }
    }
}

fn request(method: &str, parameters: Value, mut reply: Reply, calls: &Calls) {
    let revision = match Revision::of_request(method, &parameters) {
        Ok(revision) => revision,
        Err(Mismatch::Malformed(complaint)) => return reply.fail(ErrorCode::InvalidParameters, &complaint),
        Err(Mismatch::Unsupported(requested)) => {
            let data = json!({ "supported": VERSIONS, "requested": requested });
            return reply.fail_with_data(ErrorCode::UnsupportedVersion, "Unsupported protocol version", data);
        }
    };
    reply.revision = revision;
    let capabilities = json!({ "tools": {} });
    match method {
        "initialize" if revision == Revision::Handshake => match parameters["protocolVersion"].as_str() {
            Some(wanted) => reply.succeed(json!({
                "protocolVersion": revision::agreed(wanted),
                "capabilities": capabilities,
                "serverInfo": revision::server_info(),
                "instructions": INSTRUCTIONS,
            })),
            None => reply.fail(ErrorCode::InvalidParameters, "`protocolVersion` is missing"),
        },
        "ping" if revision == Revision::Handshake => reply.succeed(json!({})),
        "server/discover" => reply.succeed(revision.cacheable(
            json!({ "supportedVersions": VERSIONS, "capabilities": capabilities, "instructions": INSTRUCTIONS }),
        )),
        "subscriptions/listen" if revision == Revision::Stateless => end_subscription(reply),
        "tools/list" if !parameters["cursor"].is_null() => {
            reply.fail(ErrorCode::InvalidParameters, "the list of tools has one page, and no `cursor`")
        }
        "tools/list" => reply.succeed(revision.cacheable(json!({ "tools": Tool::ALL.map(Tool::listing) }))),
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

/// Nothing ever changes here, so a subscription is granted no notifications and ends at once.
fn end_subscription(reply: Reply) {
    let meta = json!({ "io.modelcontextprotocol/subscriptionId": reply.id });
    let parameters = json!({ "_meta": meta, "notifications": {} });
    write_line(
        &json!({ "jsonrpc": "2.0", "method": "notifications/subscriptions/acknowledged", "params": parameters }),
    );
    reply.succeed(json!({ "_meta": meta }));
}
