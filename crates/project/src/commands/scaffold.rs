//! Writes the first files of a project.

use std::fs;
use std::path::{Path, PathBuf};

use strict_analysis::hints::type_name_for;
use strict_analysis::sources::Sources;

use crate::UsageError;
use crate::files::Files;

const PROGRAM: &str = "Greeting(text) Text
\tGreeting(\"World\") is \"Hello, World!\"
\t\"Hello, \" + text + \"!\"
Run
\tlogger.Log(Greeting(\"World\"))
";
const EDITOR_SETTINGS: &str = "[*.strict]
charset = utf-8
end_of_line = lf
indent_style = tab
insert_final_newline = true
trim_trailing_whitespace = true
";

pub struct NewProject {
    pub program: PathBuf,
    /// Settings that were there already, and stay as they are.
    pub kept: Vec<PathBuf>,
}

/// The folder may exist. Nothing in it is replaced, and after a failure it is as it was.
pub fn new_project(folder: &Path) -> Result<NewProject, UsageError> {
    let named = match folder.file_name() {
        Some(_) => folder.into(),
        None => folder.canonicalize().map_err(UsageError::unreadable(folder))?,
    };
    let written = named.file_name().and_then(|name| name.to_str()).filter(|name| name.is_ascii());
    let name = written.and_then(type_name_for).ok_or_else(|| UsageError::NoTypeName(folder.into()))?;
    if Files::library_alone().base_type(&name).is_some() {
        return Err(UsageError::NameOfBaseType(name));
    }
    let program = folder.join(format!("{name}.strict"));
    if exists(&program) {
        return Err(UsageError::AlreadyExists(program));
    }
    // The executable is ignored, but not a package of the same name.
    let ignored = format!("*.strictbinary\n/{name}\n!/{name}/\n/{name}.exe\n");
    let (mut files, mut kept) = (Vec::new(), Vec::new());
    for (file, text) in [(".gitignore", ignored.as_str()), (".editorconfig", EDITOR_SETTINGS)] {
        let path = folder.join(file);
        if exists(&path) { kept.push(path) } else { files.push((path, text)) }
    }
    // The program comes last, so that a run that is killed can be repeated.
    files.push((program.clone(), PROGRAM));
    let new_folders: Vec<&Path> = folder.ancestors().take_while(|around| !exists(around)).collect();
    if let Err(error) = write_all(folder, &files) {
        files.iter().for_each(|(path, _)| _ = fs::remove_file(path));
        new_folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
        return Err(error);
    }
    Ok(NewProject { program, kept })
}

/// A link counts, even one that leads nowhere.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn write_all(folder: &Path, files: &[(PathBuf, &str)]) -> Result<(), UsageError> {
    fs::create_dir_all(folder).map_err(UsageError::unwritable(folder))?;
    for (path, text) in files {
        strict_runtime::replace_file(path, text.as_bytes()).map_err(UsageError::unwritable(path))?;
    }
    Ok(())
}
