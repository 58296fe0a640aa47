//! Writes the first files of a project.

use std::path::{Path, PathBuf};

use strict_analysis::hints::type_name_for;
use strict_workspace::{Files, PathError, default_file_system};

use crate::UsageError;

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
    let fs = default_file_system();
    let named = match folder.file_name() {
        Some(_) => folder.into(),
        None => fs.real_path(folder).map_err(PathError::unreadable(folder))?,
    };
    let written = named.file_name().and_then(|name| name.to_str()).filter(|name| name.is_ascii());
    let name = written.and_then(type_name_for).ok_or_else(|| UsageError::NoTypeName(folder.into()))?;
    if Files::library_alone().leading_base_type(&name).is_some() {
        return Err(UsageError::NameOfBaseType(name));
    }
    let program = folder.join(format!("{name}.strict"));
    if exists(&program) {
        return Err(UsageError::AlreadyExists(strict_runtime::paths::with_slashes(&program)));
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
        for (path, _) in &files {
            _ = fs.remove_file(path);
        }
        for folder in new_folders {
            _ = fs.remove_empty_folder(folder);
        }
        return Err(error.into());
    }
    Ok(NewProject { program, kept })
}

/// A link counts, even one that leads nowhere.
fn exists(path: &Path) -> bool {
    default_file_system().link_info(path).is_ok()
}

fn write_all(folder: &Path, files: &[(PathBuf, &str)]) -> Result<(), PathError> {
    let fs = default_file_system();
    fs.create_folder(folder).map_err(PathError::unwritable(folder))?;
    for (path, text) in files {
        fs.replace(path, text.as_bytes()).map_err(PathError::unwritable(path))?;
    }
    Ok(())
}
