//! Requests about names. A thread answers each from the documents as they were when it came.

mod completion;
mod moves;
mod places;
mod rename;
mod symbols;
mod tokens;

use std::path::PathBuf;

use gen_lsp_types::{Position, TextDocumentIdentifier, Uri};
use lsp_server::ErrorCode;
use serde_json::{Value, json};
use strict_ide::live::Workspace;
use strict_ide::navigation::{FileId, Navigation, Navigator};

use crate::capabilities::Capabilities;
use crate::dispatch::{Answer, Unanswered, parse};
use crate::documents::Documents;
use crate::markdown::Markup;
use crate::positions::Positions;
use crate::server::Server;

pub use moves::file_operations;

/// A hover shows no more of a method's tests or a type's members.
const MOST_LINES: usize = 20;

pub fn capabilities(client: &Capabilities) -> [(&'static str, Value); 10] {
    let prepares_renames = client.supports("/textDocument/rename/prepareSupport");
    [
        ("completionProvider", json!({ "triggerCharacters": ["."] })),
        ("signatureHelpProvider", json!({ "triggerCharacters": ["(", ","], "retriggerCharacters": ["=", ")"] })),
        ("definitionProvider", json!(true)),
        ("implementationProvider", json!(true)),
        ("referencesProvider", json!(true)),
        ("documentHighlightProvider", json!(true)),
        ("renameProvider", if prepares_renames { json!({ "prepareProvider": true }) } else { json!(true) }),
        ("documentSymbolProvider", json!(true)),
        ("workspaceSymbolProvider", json!(true)),
        ("semanticTokensProvider", json!({ "legend": tokens::legend(), "full": true })),
    ]
}

pub fn route(server: &mut Server, method: &str, params: &Value) -> Answer<Value> {
    let handler: fn(&Question) -> Answer<Value> = match method {
        "textDocument/completion" => completion::complete,
        "textDocument/signatureHelp" => completion::signature_help,
        "textDocument/definition" => places::definition,
        "textDocument/implementation" => places::implementation,
        "textDocument/references" => places::references,
        "textDocument/documentHighlight" => places::highlights,
        "textDocument/prepareRename" => rename::prepare,
        "textDocument/rename" => rename::rename,
        "textDocument/documentSymbol" => symbols::of_document,
        "textDocument/semanticTokens/full" => tokens::of_document,
        "workspace/symbol" => {
            let (snapshot, params) = (Snapshot::of(server), params.clone());
            return Err(server.delegate(move |_| symbols::search(&snapshot, &params), |_, answer| answer));
        }
        "workspace/willRenameFiles" => return moves::will_rename(server, params),
        _ => return Err(Unanswered::Error(ErrorCode::MethodNotFound, format!("there is no method {method}"))),
    };
    let (snapshot, params) = (Snapshot::of(server), params.clone());
    Err(server.delegate(move |_| handler(&Question::new(&snapshot, &params)?), |_, answer| answer))
}

/// What another thread needs of the server.
pub struct Snapshot {
    workspace: Workspace,
    documents: Documents,

    client: Capabilities,
}

impl Snapshot {
    pub fn of(server: &Server) -> Snapshot {
        let Server { workspace, documents, capabilities, .. } = server;
        Snapshot { workspace: workspace.clone(), documents: documents.clone(), client: capabilities.clone() }
    }

    /// The half of a hover that says what the name is: its declaration, and a method's tests as examples.
    pub fn describe(&self, uri: &Uri, position: Position) -> Markup {
        let (mut markup, params) = (Markup::default(), json!({ "textDocument": { "uri": uri }, "position": position }));
        let Ok(question) = Question::new(self, &params) else { return markup };
        for described in question.navigator().describe(question.own().positions.offset(position)) {
            let documentation = question.navigation.documentation(&described);
            let rest = documentation.lines.len().saturating_sub(MOST_LINES);
            let lines = documentation.lines.iter().take(MOST_LINES).map(|line| format!("\n\t{line}"));
            markup.code(described.declaration + &lines.collect::<String>());
            if rest > 0 {
                markup.prose(format!("And {rest} more lines."));
            }
            // A type's name is letters, digits and brackets.
            if let Some(ty) = described.gives {
                markup.prose(format!("Here it is `{ty}`."));
            }
            if let Some(note) = documentation.note {
                markup.prose(note);
            }
        }
        markup
    }

    fn show<'s>(&'s self, navigation: &'s Navigation, file: FileId) -> Answer<Shown<'s>> {
        Ok(self.show_as(navigation.path(file).map_err(Unanswered::failed)?, navigation.text(file)))
    }

    fn show_as<'s>(&'s self, path: PathBuf, text: &'s str) -> Shown<'s> {
        let document = self.documents.at(&path).filter(|document| document.source() == text);
        Shown {
            uri: self.documents.uri(&path),
            version: document.map(|document| document.version),
            positions: document
                .map_or_else(|| Positions::new(text, self.client.encoding), |document| document.positions()),
            path,
        }
    }
}

/// A file as the client knows it.
struct Shown<'s> {
    path: PathBuf,
    uri: Uri,
    /// If it is open.
    version: Option<i32>,
    positions: Positions<'s>,
}

/// A request about one document, with its project.
struct Question<'q> {
    snapshot: &'q Snapshot,
    params: &'q Value,
    path: PathBuf,
    navigation: Navigation,
    file: FileId,
}

impl<'q> Question<'q> {
    fn new(snapshot: &'q Snapshot, params: &'q Value) -> Answer<Self> {
        let TextDocumentIdentifier { uri } = parse(&params["textDocument"])?;
        let path = snapshot.documents.path(&uri);
        let (navigation, file) = Navigation::of_file(&snapshot.workspace, &path).map_err(Unanswered::failed)?;
        Ok(Question { snapshot, params, path, navigation, file })
    }

    fn navigator(&self) -> Navigator<'_> {
        self.navigation.navigator(self.file)
    }

    /// By the client's path, because the project knows a document that is no file by another.
    fn own(&self) -> Shown<'_> {
        self.snapshot.show_as(self.path.clone(), self.navigation.text(self.file))
    }

    fn show(&self, file: FileId) -> Answer<Shown<'_>> {
        if file == self.file { Ok(self.own()) } else { self.snapshot.show(&self.navigation, file) }
    }

    fn offset(&self) -> Answer<u32> {
        Ok(self.own().positions.offset(parse(&self.params["position"])?))
    }
}
