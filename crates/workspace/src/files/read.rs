//! Reads a source file as text.

use std::path::Path;

use strict_syntax::Rule;
use strict_syntax::limits::SOURCE_BYTES;

use crate::FileSystemRef;

#[derive(Clone)]
pub(super) enum Content {
    Text(String),
    /// Text that followed a byte order mark.
    Marked(String),
    /// With a replacement character wherever the bytes were not text.
    Malformed(String),
    Unreadable(Rule, String),
}

impl Content {
    pub fn read(fs: &FileSystemRef, path: &Path) -> Content {
        match fs.read(path, SOURCE_BYTES + 1) {
            Ok(bytes) => Content::of_bytes(&bytes),
            Err(error) => Content::Unreadable(Rule::FileUnreadable, format!("this file cannot be read: {error}")),
        }
    }

    pub fn of_bytes(bytes: &[u8]) -> Content {
        if bytes.len() > SOURCE_BYTES {
            let reason = format!("this file is larger than {} MB", SOURCE_BYTES >> 20);
            return Content::Unreadable(Rule::LimitExceeded, reason);
        }
        decode(bytes)
    }

    pub fn into_text(self) -> Option<String> {
        match self {
            Content::Text(text) | Content::Marked(text) => Some(text),
            Content::Malformed(_) | Content::Unreadable(..) => None,
        }
    }
}

fn decode(bytes: &[u8]) -> Content {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match encoding_rs::Encoding::for_bom(bytes) {
        _ if is_malformed => Content::Malformed(text.into_owned()),
        Some(_) => Content::Marked(text.into_owned()),
        None => Content::Text(text.into_owned()),
    }
}

/// The bytes as text, read as a source file's are.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    decode(bytes).into_text()
}

/// Nothing for what is no file, since reading a pipe could wait for ever.
pub fn source_text(fs: &FileSystemRef, path: &Path) -> Option<String> {
    if fs.is_file(path) { Content::read(fs, path).into_text() } else { None }
}

/// Whether a line starts a method of that name. The text need not parse.
pub fn declares(text: &str, method: &str) -> bool {
    text.lines().any(|line| line.split(['(', ' ']).next() == Some(method))
}
