//! Makes the uses of a type follow when the editor renames or moves its file or a folder above it.

use std::error::Error;
use std::path::Path;

use gen_lsp_types::RenameFilesParams;
use serde_json::{Value, json};
use strict_ide::navigation::{Edit, Move, Navigation};

use super::Snapshot;
use super::rename::Changes;
use crate::dispatch::{Answer, parse};
use crate::server::Server;

pub fn file_operations() -> Value {
    let filter = |glob, matches| json!({ "scheme": "file", "pattern": { "glob": glob, "matches": matches } });
    json!({ "willRename": { "filters": [filter("**/*.strict", "file"), filter("**", "folder")] } })
}

/// The file is renamed whatever the answer is, and editors show no error for it, so a refusal is a message.
pub fn will_rename(server: &mut Server, params: &Value) -> Answer<Value> {
    let RenameFilesParams { files } = parse(params)?;
    let snapshot = Snapshot::of(server);
    let path = |uri| server.documents.path(uri);
    let moves = files.iter().map(|file| (path(&file.old_uri), path(&file.new_uri))).collect();
    let work = move |_: &_| follow(&snapshot, moves);
    Err(server.delegate(work, |server, followed| {
        let (edit, warnings) = followed?;
        for warning in warnings {
            server.client.warn(warning);
        }
        Ok(edit)
    }))
}

/// The edit of the workspace, and the warnings.
fn follow(snapshot: &Snapshot, moves: Vec<Move>) -> Answer<(Value, Vec<String>)> {
    let (mut changes, mut warnings) = (Changes::default(), Vec::new());
    let mut changed_folders = Vec::new();
    for (old, new) in moves {
        if old.is_dir() {
            changed_folders.push((old, new));
            continue;
        }
        if !is_source(&old) || !is_source(&new) || !old.is_file() {
            continue;
        }
        match follow_name(snapshot, &old, &new) {
            Ok((navigation, edits)) => changes.add(&edits, |file| snapshot.show(&navigation, file))?,
            Err(reason) => {
                warnings.push(format!("The uses of `{}` stay as they are: {reason}", type_name(&old)));
                continue;
            }
        }
        if old.parent() != new.parent() {
            changed_folders.push((old, new));
        }
    }
    // Files that move together may keep finding each other, so each project looks at all moves at once.
    if !changed_folders.is_empty() {
        for navigation in Navigation::of_folders(&snapshot.workspace) {
            let is_inside = |path: &Path| path.starts_with(navigation.root());
            if changed_folders.iter().any(|(old, _)| is_inside(old)) {
                let (edits, warning) = navigation.follow_moves(&changed_folders);
                changes.add(&edits, |file| snapshot.show(&navigation, file))?;
                warnings.extend(warning);
            }
        }
    }
    let edit = if changes.is_empty() { Value::Null } else { changes.into_workspace_edit(snapshot) };
    Ok((edit, warnings))
}

fn follow_name(snapshot: &Snapshot, old: &Path, new: &Path) -> Result<(Navigation, Vec<Edit>), Box<dyn Error>> {
    let (navigation, file) = Navigation::of_file(&snapshot.workspace, old)?;
    let edits = navigation.navigator(file).follow_file_name(type_name(new))?;
    Ok((navigation, edits))
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "strict")
}

fn type_name(path: &Path) -> &str {
    path.file_stem().and_then(|name| name.to_str()).unwrap_or_default()
}
