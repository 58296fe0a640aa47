//! Makes the uses of a type follow when the editor renames or moves its file, or renames its folder.

use std::error::Error;
use std::path::Path;

use gen_lsp_types::RenameFilesParams;
use serde_json::{Value, json};
use strict_ide::navigation::{Edit, Navigation};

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
    let work = move |_: &_| {
        let (mut changes, mut refusals) = (Changes::default(), Vec::new());
        for file in files {
            let [old, new] = [file.old_uri, file.new_uri].map(|uri| snapshot.documents.path(&uri));
            match edits(&snapshot, &old, &new) {
                Ok(Some((navigation, edits))) => changes.add(&edits, |file| snapshot.show(&navigation, file))?,
                Ok(None) => {}
                Err(reason) => {
                    let name = old.file_stem().unwrap_or_default().display();
                    refusals.push(format!("The uses of `{name}` stay as they are: {reason}"));
                }
            }
        }
        Ok((if changes.is_empty() { Value::Null } else { changes.into_workspace_edit(&snapshot) }, refusals))
    };
    Err(server.delegate(work, |server, done: Answer<_>| {
        let (edit, refusals) = done?;
        for refusal in refusals {
            server.client.warn(refusal);
        }
        Ok(edit)
    }))
}

/// Edits, with the project whose files they name.
type ProjectEdits = (Navigation, Vec<Edit>);

fn edits(snapshot: &Snapshot, old: &Path, new: &Path) -> Result<Option<ProjectEdits>, Box<dyn Error>> {
    if old.is_dir() {
        let navigation = Navigation::of_folders(&snapshot.workspace).find(|navigation| navigation.holds(old));
        let Some(navigation) = navigation else { return Ok(None) };
        let edits = navigation.follow_folder(old, name_of(new))?;
        return Ok(Some((navigation, edits)));
    }
    let is_source = |path: &Path| path.extension().is_some_and(|extension| extension == "strict");
    if !is_source(old) || !is_source(new) || !old.is_file() {
        return Ok(None);
    }
    let (navigation, file) = Navigation::of_file(&snapshot.workspace, old)?;
    let navigator = navigation.navigator(file);
    let mut edits = navigator.follow_file_name(name_of(new).trim_end_matches(".strict"))?;
    let [from, to] = [old, new].map(|path| name_of(path.parent().unwrap_or(path)));
    edits.extend(navigator.follow_package(&[file], from, to)?);
    edits.sort_by_key(|edit| edit.place);
    Ok(Some((navigation, edits)))
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
