//! Renaming, with a type's file. A refusal is an error whose message editors show.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use strict_ide::navigation::{Edit, FileId};

use super::{Question, Shown, Snapshot};
use crate::dispatch::{Answer, Unanswered, parse};

pub fn prepare(question: &Question) -> Answer<Value> {
    let (word, name) = question.navigator().renamable(question.offset()?).map_err(Unanswered::failed)?;
    Ok(json!({ "range": question.own().positions.range(word), "placeholder": name }))
}

pub fn rename(question: &Question) -> Answer<Value> {
    let new_name: String = parse(&question.params["newName"])?;
    let renaming = question.navigator().rename(question.offset()?, new_name.trim()).map_err(Unanswered::failed)?;
    let mut changes = Changes::default();
    changes.add(&renaming.edits, |file| question.show(file))?;
    if let Some((file, name)) = renaming.file {
        let shown = question.show(file)?;
        let client = &question.snapshot.client;
        if !client.takes_versioned_edits() || !client.lists("/workspace/workspaceEdit/resourceOperations", "rename") {
            return Err(Unanswered::failed("a type is named by its file, and this editor cannot rename files"));
        }
        if !shown.path.is_absolute() || !shown.path.is_file() {
            return Err(Unanswered::failed("a type is named by its file; save it first"));
        }
        // The folder keeps the client's own spelling.
        let folder = shown.uri.as_ref().rsplit_once('/').map_or("", |(folder, _)| folder);
        let new_uri = format!("{folder}/{name}.strict");
        changes.renamed_file = Some(json!({ "kind": "rename", "oldUri": shown.uri, "newUri": new_uri }));
    }
    Ok(changes.into_workspace_edit(question.snapshot))
}

#[derive(Default)]
pub(super) struct Changes {
    /// By URI, each with the version of an open document.
    texts: BTreeMap<String, (Option<i32>, Vec<Value>)>,
    renamed_file: Option<Value>,
}

impl Changes {
    /// The edits are sorted by file and position.
    pub fn add<'s>(&mut self, edits: &[Edit], show: impl Fn(FileId) -> Answer<Shown<'s>>) -> Answer<()> {
        for in_file in edits.chunk_by(|first, second| first.place.file == second.place.file) {
            let shown = show(in_file[0].place.file)?;
            let ranges = shown.positions.ranges(in_file.iter().map(|edit| edit.place.span));
            let (_, known) = self.texts.entry(shown.uri.to_string()).or_insert((shown.version, Vec::new()));
            known.extend(ranges.zip(in_file).map(|(range, edit)| json!({ "range": range, "newText": edit.text })));
            known.sort_by_key(|edit| ["line", "character"].map(|part| edit["range"]["start"][part].as_u64()));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn into_workspace_edit(self, snapshot: &Snapshot) -> Value {
        if !snapshot.client.takes_versioned_edits() {
            let plain: Map<_, _> = self.texts.into_iter().map(|(uri, (_, edits))| (uri, edits.into())).collect();
            return json!({ "changes": plain });
        }
        let versioned = self.texts.into_iter().map(
            |(uri, (version, edits))| json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits }),
        );
        json!({ "documentChanges": versioned.chain(self.renamed_file).collect::<Value>() })
    }
}
