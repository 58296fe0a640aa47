//! Reads messages from a stream. A malformed one costs only itself: reading goes on at the next header.

use std::io::{BufRead, Read};

use lsp_server::{ErrorCode, Message, Notification, Request};
use serde::Deserialize;
use serde_json::Value;

const LENGTH: &[u8] = b"content-length:";
/// Room for the largest source file, even if every character of it is escaped.
const LARGEST_MESSAGE: u64 = 8 * strict_project::SOURCE_BYTES as u64;
const LONGEST_LINE: u64 = 1 << 16;

pub struct Malformed {
    /// Null if it has none that can be read.
    pub id: Value,
    pub code: ErrorCode,
    pub reason: String,
}

/// Nothing at the end of the input. The client's responses are passed over, since the server needs none.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    loop {
        let Some(length) = read_header(input)?.filter(|&length| length <= LARGEST_MESSAGE) else {
            let reason = format!("Content-Length must be a number of at most {LARGEST_MESSAGE}");
            return Some(Err(Malformed { id: Value::Null, code: ErrorCode::ParseError, reason }));
        };
        let mut body = Vec::new();
        if input.take(length).read_to_end(&mut body).ok()? as u64 != length {
            return None;
        }
        if let Some(message) = parse(&String::from_utf8_lossy(&body)).transpose() {
            return Some(message);
        }
    }
}

/// Skips to the blank line after the next `Content-Length`, which may follow the rest of a broken message on its line.
fn read_header(input: &mut impl BufRead) -> Option<Option<u64>> {
    let (mut line, mut length) = (Vec::new(), None);
    loop {
        if input.take(LONGEST_LINE).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        if !line.ends_with(b"\n") {
            line.drain(..line.len().saturating_sub(4 * LENGTH.len()));
            continue;
        }
        if let Some(at) = line.windows(LENGTH.len()).rposition(|word| word.eq_ignore_ascii_case(LENGTH)) {
            length = Some(String::from_utf8_lossy(&line[at + LENGTH.len()..]).trim().parse().ok());
        } else if length.is_some() && line.trim_ascii().is_empty() {
            return length;
        }
        line.clear();
    }
}

fn parse(body: &str) -> Result<Option<Message>, Malformed> {
    let parsed = serde_json::from_str(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(body)));
    let not_json =
        |error| Malformed { id: id_in(body), code: ErrorCode::ParseError, reason: format!("no JSON: {error}") };
    let mut fields = match parsed.map_err(not_json)? {
        Value::Object(fields) => fields,
        _ => Default::default(),
    };
    let (id, params) = (fields.remove("id").unwrap_or_default(), fields.remove("params").unwrap_or_default());
    let invalid = |id, reason: &str| Malformed { id, code: ErrorCode::InvalidRequest, reason: reason.into() };
    match fields.remove("method") {
        Some(Value::String(method)) if id.is_null() => Ok(Some(Notification { method, params }.into())),
        Some(Value::String(method)) => match serde_json::from_value(id.clone()) {
            Ok(id) => Ok(Some(Request { id, method, params }.into())),
            Err(_) => Err(invalid(id, "an id must be a string or an integer of 32 bits")),
        },
        None if fields.contains_key("result") || fields.contains_key("error") => Ok(None),
        _ => Err(invalid(id, "a message must be an object with a method")),
    }
}

/// The fields that are passed over may hold what a `Value` cannot, such as `1e999` or deep nesting.
fn id_in(body: &str) -> Value {
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
    }
    serde_json::from_str(body).map_or(Value::Null, |envelope: Envelope| envelope.id)
}

/// An editor's text can hold half of a surrogate pair. The replacement character is as wide, so positions still fit.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, None),
            (Some(0xD800..0xE000), _) => (6, Some("\u{fffd}")),
            _ => (escape.ceil_char_boundary(2), None),
        };
        mended.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    mended + rest
}
