//! The open documents and folders, each by the client's URI and by the path that the toolchain knows it by.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{Range, Uri};
use serde::Deserialize;
use strict_ide::live::{is_same_path, real_path};
use strict_ide::navigation::is_library_copy;
use strict_runtime::paths;

use crate::positions::{BYTE_ORDER_MARK, Encoding, Positions};
use crate::uri;

#[derive(Clone)]
pub struct Document {
    pub uri: Uri,
    /// Without links in its folder. For a document that is no file, the URI as a relative path.
    pub path: PathBuf,
    pub version: i32,
    /// As the client has it, with any byte order mark.
    pub text: Arc<str>,
    encoding: Encoding,
}

impl Document {
    pub fn new(uri: Uri, version: i32, text: &str, encoding: Encoding) -> Document {
        Document { path: path_of(&uri), uri, version, text: text.into(), encoding }
    }

    /// The text that the toolchain's spans count in.
    pub fn source(&self) -> &str {
        self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text)
    }

    pub fn positions(&self) -> Positions<'_> {
        Positions::of_source(&self.text, self.encoding)
    }

    /// An editor that keeps CRLF puts it back after any edit, so edits that drop it would never take effect.
    pub fn with_own_line_breaks(&self, text: &str) -> String {
        let plain = text.replace("\r\n", "\n");
        let has_crlf = self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        if has_crlf { plain.replace('\n', "\r\n") } else { plain }
    }

    pub fn change(&mut self, Change { range, text }: Change) {
        self.text = match range {
            None => text.into(),
            Some(range) => {
                let replaced = Positions::new(&self.text, self.encoding).span(range).range();
                [&self.text[..replaced.start], &text, &self.text[replaced.end..]].concat().into()
            }
        };
    }
}

/// The protocol's own type is a union, which would take a change with a malformed range for the whole text.
#[derive(Deserialize)]
pub struct Change {
    range: Option<Range>,
    text: String,
}

#[derive(Clone)]
pub struct Folder {
    /// As the client names it.
    pub given: PathBuf,
    pub path: PathBuf,
}

#[derive(Clone, Default)]
pub struct Documents {
    pub folders: Vec<Folder>,
    /// Two can be the same file, through a link. The one that changed last comes last, and counts.
    open: Vec<Document>,
}

fn path_of(uri: &Uri) -> PathBuf {
    uri::to_path(uri).map_or_else(|| Path::new(".").join(uri.as_ref().trim_start_matches('/')), |path| real_path(&path))
}

impl Documents {
    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.open.iter().find(|document| document.uri == *uri)
    }

    pub fn at(&self, path: &Path) -> Option<&Document> {
        self.open.iter().rfind(|document| is_same_path(&document.path, path))
    }

    /// The one that changed last comes first.
    pub fn all(&self) -> impl Iterator<Item = &Document> {
        self.open.iter().rev()
    }

    /// Without the copies of the library, which belong to no project.
    pub fn texts(&self) -> BTreeMap<PathBuf, Arc<str>> {
        let own = self.open.iter().filter(|document| !is_library_copy(&document.path));
        own.map(|document| (document.path.clone(), document.text.clone())).collect()
    }

    pub fn put(&mut self, document: Document) {
        self.take(&document.uri);
        self.open.push(document);
    }

    pub fn take(&mut self, uri: &Uri) -> Option<Document> {
        self.open.iter().position(|document| document.uri == *uri).map(|position| self.open.remove(position))
    }

    pub fn add_folder(&mut self, uri: &Uri) {
        let Some(given) = uri::to_path(uri) else { return };
        self.folders.push(Folder { path: paths::real_path(&given).unwrap_or_else(|_| real_path(&given)), given });
    }

    pub fn remove_folder(&mut self, uri: &Uri) {
        let given = uri::to_path(uri);
        self.folders.retain(|folder| Some(&folder.given) != given.as_ref());
    }

    /// Of a document, or of any file or folder.
    pub fn path(&self, uri: &Uri) -> PathBuf {
        let folder = || paths::real_path(&uri::to_path(uri).filter(|path| path.is_dir())?).ok();
        self.get(uri).map(|document| document.path.clone()).or_else(folder).unwrap_or_else(|| path_of(uri))
    }

    /// As the client would spell it.
    pub fn uri(&self, path: &Path) -> Uri {
        if let Some(document) = self.at(path) {
            return document.uri.clone();
        }
        let through = |folder: &Folder| Some(folder.given.join(path.strip_prefix(&folder.path).ok()?));
        uri::of_path(&self.folders.iter().find_map(through).unwrap_or_else(|| path.into()))
    }

    /// The file's folder from the parent of its workspace folder, or else by its name alone.
    pub fn package(&self, path: &Path) -> String {
        let own = path.parent().filter(|_| path.is_absolute()).unwrap_or(Path::new(""));
        let named = |folder: &Path| PathBuf::from(folder.file_name().unwrap_or_default());
        let below = |folder: &Folder| Some(named(&folder.given).join(own.strip_prefix(&folder.path).ok()?));
        let package = self.folders.iter().find_map(below).unwrap_or_else(|| named(own));
        package.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}
