//! Writes the first files of a project.

use std::fs::{self, File};
use std::io::{self, Write};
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

/// The folder may exist. Nothing in it is replaced.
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
    fs::create_dir_all(folder).map_err(|error| UsageError::Unwritable(folder.into(), error))?;
    let program = folder.join(format!("{name}.strict"));
    if !create(&program, PROGRAM)? {
        return Err(UsageError::AlreadyExists(program));
    }
    let ignored = format!("*.strictbinary\n/{name}\n/{name}.exe\n");
    let mut kept = Vec::new();
    for (file, text) in [(".gitignore", ignored.as_str()), (".editorconfig", EDITOR_SETTINGS)] {
        if !create(&folder.join(file), text)? {
            kept.push(folder.join(file));
        }
    }
    Ok(NewProject { program, kept })
}

/// Says whether the file is new.
fn create(path: &Path, text: &str) -> Result<bool, UsageError> {
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(UsageError::Unwritable(path.into(), error)),
    }
}
