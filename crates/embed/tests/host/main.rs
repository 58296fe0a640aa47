//! Uses the crate as a host would. A debug build also panics if a call leaks any of Strict's values.

mod calls;
mod grants;
mod limits;
mod own_data;
mod projects;
mod traits;
mod values;

use strict_embed::{Error, Instance, Project, Value};

/// Files as in a fixture: each follows a line `--- Path`, without the extension.
fn load(files: &str) -> Result<Project, Error> {
    let files = files.split("--- ").skip(1).map(|file| file.split_once('\n').unwrap());
    Project::from_memory(files.map(|(name, text)| (format!("{name}.strict"), text)))
}

fn instance(files: &str) -> Instance {
    load(files).unwrap_or_else(|error| panic!("{error}")).instance()
}

#[track_caller]
fn assert_fails(result: Result<Value, Error>, message: &str) {
    assert_eq!(result.unwrap_err().to_string(), message);
}
