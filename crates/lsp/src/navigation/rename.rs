//! Renaming, with a type's file. A refusal is an error whose message editors show.

use serde_json::{Map, Value, json};

use super::Question;
use crate::dispatch::{Answer, Unanswered, parse};

pub fn prepare(question: &Question) -> Answer<Value> {
    let (word, name) = question.navigator().renamable(question.offset()?).map_err(Unanswered::failed)?;
    Ok(json!({ "range": question.own().positions.range(word), "placeholder": name }))
}

pub fn rename(question: &Question) -> Answer<Value> {
    let new_name: String = parse(&question.params["newName"])?;
    let renaming = question.navigator().rename(question.offset()?, new_name.trim()).map_err(Unanswered::failed)?;
    let (mut versioned, mut plain) = (Vec::new(), Map::new());
    for in_file in renaming.edits.chunk_by(|first, second| first.place.file == second.place.file) {
        let shown = question.show(in_file[0].place.file)?;
        let ranges = shown.positions.ranges(in_file.iter().map(|edit| edit.place.span));
        let edits: Value =
            ranges.zip(in_file).map(|(range, edit)| json!({ "range": range, "newText": edit.text })).collect();
        versioned.push(json!({ "textDocument": { "uri": shown.uri, "version": shown.version }, "edits": edits }));
        plain.insert(shown.uri.to_string(), edits);
    }
    if let Some((file, name)) = renaming.file {
        let shown = question.show(file)?;
        if !question.snapshot.can_rename_files {
            return Err(Unanswered::failed("a type is named by its file, and this editor cannot rename files"));
        }
        if !shown.path.is_absolute() || !shown.path.is_file() {
            return Err(Unanswered::failed("a type is named by its file; save it first"));
        }
        // The folder keeps the client's own spelling.
        let folder = shown.uri.as_ref().rsplit_once('/').map_or("", |(folder, _)| folder);
        versioned.push(json!({ "kind": "rename", "oldUri": shown.uri, "newUri": format!("{folder}/{name}.strict") }));
    }
    Ok(match question.snapshot.has_versioned_edits {
        true => json!({ "documentChanges": versioned }),
        false => json!({ "changes": plain }),
    })
}
