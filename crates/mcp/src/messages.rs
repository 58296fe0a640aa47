//! JSON-RPC with one message on each line.

use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};

/// Enough for the largest source with some escapes.
pub(crate) const MESSAGE_BYTES: usize = 2 * strict_project::SOURCE_BYTES;

#[derive(Clone, Copy)]
pub(crate) enum ErrorCode {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParameters = -32602,
}

pub(crate) enum Line {
    Message(Vec<u8>),
    TooLong,
    End,
}

pub(crate) fn read_line(input: &mut impl BufRead) -> io::Result<Line> {
    let mut line = Vec::new();
    if input.take(MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(Line::End);
    }
    if line.len() > MESSAGE_BYTES && line.last() != Some(&b'\n') {
        input.skip_until(b'\n')?;
        return Ok(Line::TooLong);
    }
    Ok(Line::Message(line))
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
}

impl Reply {
    pub fn succeed(self, result: Value) {
        self.send(json!({ "result": result }));
    }

    pub fn fail(self, code: ErrorCode, message: &str) {
        self.send(json!({ "error": { "code": code as i32, "message": message } }));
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
