//! Builds the result of a call, and keeps it short whatever the project holds.

use serde::Serialize;
use serde_json::{Value, json};

/// For the entries of all lists together, and for a page.
const ANSWER_BYTES: usize = 24_000;
const ENTRY_TEXT_BYTES: usize = 1000;
const TEXT_BYTES: usize = 4000;
/// For the arrays and objects within an entry, such as a trace.
const MOST_PARTS: usize = 10;

pub(crate) struct Answer {
    fields: Value,
    /// What the lists that are still to come may take.
    bytes_left: usize,
    limit: usize,
    omitted: usize,
}

impl Answer {
    /// `limit` is the most entries of each list.
    pub fn new(is_ok: bool, limit: usize) -> Answer {
        Answer { fields: json!({ "ok": is_ok }), bytes_left: ANSWER_BYTES, limit, omitted: 0 }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Answer {
        self.fields[name] = bounded(value.into(), TEXT_BYTES);
        self
    }

    /// An empty list is left out. Earlier lists get their room first, so failures go before the rest.
    pub fn listing(mut self, name: &str, entries: impl IntoIterator<Item = impl Serialize>) -> Answer {
        let (mut entries, mut listed) = (entries.into_iter(), Vec::new());
        for entry in entries.by_ref().take(self.limit) {
            let entry = bounded(json!(entry), ENTRY_TEXT_BYTES);
            let Some(left) = self.bytes_left.checked_sub(entry.to_string().len() + 1) else {
                self.omitted += 1;
                break;
            };
            self.bytes_left = left;
            listed.push(entry);
        }
        self.omitted += entries.count();
        if !listed.is_empty() {
            self.fields[name] = listed.into();
        }
        self
    }

    /// The text repeats the structure, for clients that know only text.
    pub fn finish(mut self) -> Value {
        if self.omitted > 0 {
            self.fields["omitted"] = self.omitted.into();
        }
        json!({ "content": [{ "type": "text", "text": self.fields.to_string() }], "structuredContent": self.fields })
    }
}

pub(crate) fn page(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": shortened(text, ANSWER_BYTES) }] })
}

/// The tool could not do its work. Failed tests and errors in the code are ordinary answers.
pub(crate) fn failure(reason: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": shortened(reason, TEXT_BYTES) }], "isError": true })
}

/// Leaves out the middle, and says so.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(most * 3 / 4), text.ceil_char_boundary(text.len() - most / 4));
    format!("{} [... {} bytes left out ...] {}", &text[..head], tail - head, &text[tail..])
}

fn bounded(value: Value, text_bytes: usize) -> Value {
    match value {
        Value::String(text) => shortened(&text, text_bytes).into(),
        Value::Array(parts) => {
            let more =
                (parts.len() > MOST_PARTS).then(|| format!("[... {} more ...]", parts.len() - MOST_PARTS).into());
            parts.into_iter().take(MOST_PARTS).map(|part| bounded(part, text_bytes / 4)).chain(more).collect()
        }
        Value::Object(fields) => fields.into_iter().map(|(name, part)| (name, bounded(part, text_bytes))).collect(),
        other => other,
    }
}
