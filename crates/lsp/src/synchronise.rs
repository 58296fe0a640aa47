//! Follows what the client says of its documents, folders and settings.

use gen_lsp_types as lsp;
use serde::Deserialize;
use serde_json::Value;

use crate::documents::{Change, Document};
use crate::server::Server;

pub fn open(server: &mut Server, params: lsp::DidOpenTextDocumentParams) {
    let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
    put(server, Document::new(uri, version, &text, server.capabilities.encoding));
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChangeParams {
    text_document: lsp::VersionedTextDocumentIdentifier,
    content_changes: Vec<Change>,
}

pub fn change(server: &mut Server, params: &Value) {
    let params = match ChangeParams::deserialize(params) {
        Ok(params) => params,
        Err(error) => {
            let advice = "If results no longer fit the text, close the file and open it again.";
            return server.warn_once(format!("Strict ignored a malformed change from the editor: {error}. {advice}"));
        }
    };
    let uri = params.text_document.text_document_identifier.uri;
    let Some(mut document) = server.documents.take(&uri) else {
        return server.client.log(format!("{uri} was changed, but is not open"));
    };
    params.content_changes.into_iter().for_each(|change| document.change(change));
    document.version = params.text_document.version;
    put(server, document);
}

fn put(server: &mut Server, document: Document) {
    server.drop_requests_about(&document.uri);
    server.results.mark_unpublished(&document.path);
    server.documents.put(document);
    server.note_input();
}

pub fn close(server: &mut Server, params: lsp::DidCloseTextDocumentParams) {
    let Some(document) = server.documents.take(&params.text_document.uri) else { return };
    server.drop_requests_about(&document.uri);
    server.background.forget(&document.path);
    server.results.mark_unpublished(&document.path);
    server.note_input();
}

pub fn change_files(server: &mut Server, params: lsp::DidChangeWatchedFilesParams) {
    let paths: Vec<_> = params.changes.iter().map(|change| server.documents.path(&change.uri)).collect();
    if paths.iter().any(|path| server.documents.at(path).is_none()) {
        server.note_disk_change(Vec::new());
    }
}

pub fn change_folders(server: &mut Server, params: lsp::DidChangeWorkspaceFoldersParams) {
    params.event.removed.iter().for_each(|folder| server.documents.remove_folder(&folder.uri));
    params.event.added.iter().for_each(|folder| server.documents.add_folder(&folder.uri));
    server.note_input();
}

pub fn change_settings(server: &mut Server, params: lsp::DidChangeConfigurationParams) {
    let settings = server.settings.changed(&params.settings["strict"]);
    if settings == std::mem::replace(&mut server.settings, settings) {
        return;
    }
    for document in server.documents.all() {
        server.background.forget(&document.path);
        server.results.mark_unpublished(&document.path);
    }
    server.refresh_hints();
    server.note_input();
}
