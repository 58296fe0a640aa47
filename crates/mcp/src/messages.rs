//! JSON-RPC with one message on each line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::revision::Revision;

/// Enough for the largest source with some escapes.
pub(crate) const MESSAGE_BYTES: usize = 2 * strict_project::SOURCE_BYTES;

#[derive(Clone, Copy)]
pub(crate) enum ErrorCode {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParameters = -32602,
    UnsupportedVersion = -32022,
}

pub(crate) enum Line {
    Message(Vec<u8>),
    /// With the ids of its requests.
    TooLong(Vec<Value>),
    End,
}

pub(crate) fn read_line(input: &mut impl BufRead) -> io::Result<Line> {
    let mut line = Vec::new();
    if input.take(MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(Line::End);
    }
    if line.len() > MESSAGE_BYTES && line.last() != Some(&b'\n') {
        let mut rest = RestOfLine { input, has_ended: false };
        let ids = ids_in(&line, BufReader::new(&mut rest));
        io::copy(&mut rest, &mut io::sink())?;
        return Ok(Line::TooLong(ids));
    }
    Ok(Line::Message(line))
}

struct RestOfLine<'i, I> {
    input: &'i mut I,
    has_ended: bool,
}

impl<I: BufRead> Read for RestOfLine<'_, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut piece = Vec::new();
        self.input.take(buffer.len() as u64).read_until(b'\n', &mut piece)?;
        self.has_ended = piece.ends_with(b"\n");
        piece.as_slice().read(buffer)
    }
}

/// The ids in a message or a batch that cannot be read as a whole, so that no request is left without an answer.
/// The fields that are passed over may hold what a `Value` cannot: half a surrogate pair, `1e999`, or deep nesting.
pub(crate) fn ids_in(start: &[u8], rest: impl Read) -> Vec<Value> {
    #[derive(Deserialize)]
    struct Envelope {
        #[serde(default)]
        id: Value,
    }
    let envelopes = match start.trim_ascii_start().first() {
        Some(b'[') => serde_json::from_reader(start.chain(rest)),
        _ => serde_json::from_reader(start.chain(rest)).map(|only: Envelope| vec![only]),
    };
    envelopes.unwrap_or_default().iter().filter_map(|envelope| request_id(&envelope.id)).collect()
}

pub(crate) fn request_id(id: &Value) -> Option<Value> {
    if id.is_string() || id.is_i64() || id.is_u64() { Some(id.clone()) } else { whole_number(id).map(Value::from) }
}

/// To JSON Schema, `20.0` and `2e1` are integers too.
pub(crate) fn whole_number(value: &Value) -> Option<i64> {
    const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
    value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < LARGEST_EXACT).map(|number| number as i64)
}

/// A client that no longer reads has gone, and the end of its input will tell.
pub(crate) fn write_line(message: &Value) {
    let mut output = io::stdout().lock();
    _ = output.write_all(format!("{message}\n").as_bytes()).and_then(|()| output.flush());
}

/// The responses to the requests of one batch. They are sent together once nothing can add to them.
#[derive(Default)]
pub(crate) struct Batch(Mutex<Vec<Value>>);

impl Drop for Batch {
    fn drop(&mut self) {
        let responses = std::mem::take(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
        if !responses.is_empty() {
            write_line(&responses.into());
        }
    }
}

/// The way back for one message.
#[derive(Default)]
pub(crate) struct Reply {
    pub id: Option<Value>,
    pub batch: Option<Arc<Batch>>,
    pub revision: Revision,
}

impl Reply {
    pub fn succeed(self, result: Value) {
        let result = self.revision.completed(result);
        self.send(json!({ "result": result }));
    }

    pub fn fail(self, code: ErrorCode, message: &str) {
        self.send(json!({ "error": { "code": code as i32, "message": message } }));
    }

    pub fn fail_with_data(self, code: ErrorCode, message: &str, data: Value) {
        self.send(json!({ "error": { "code": code as i32, "message": message, "data": data } }));
    }

    fn send(self, mut response: Value) {
        response["jsonrpc"] = "2.0".into();
        // Unlike plain JSON-RPC, the protocol leaves an unknown id out, and clients refuse a null one.
        if let Some(id) = self.id {
            response["id"] = id;
        }
        match self.batch {
            Some(batch) => batch.0.lock().unwrap_or_else(PoisonError::into_inner).push(response),
            None => write_line(&response),
        }
    }
}
