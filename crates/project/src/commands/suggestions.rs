//! Finds bodies for a method from its tests, and judges given ones. No file is ever written.

use std::num::NonZeroUsize;
use std::path::Path;

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Sources};
use strict_suggest::Draft;
use strict_syntax::parse_outline;
use strict_workspace::{Files, default_file_system, workers};

use crate::UsageError;
use crate::access::sandbox;

/// A method in a file, whose text may be one that is not saved.
#[derive(Clone, Copy)]
pub struct MethodAt<'a> {
    pub path: &'a Path,
    pub unsaved: Option<&'a [u8]>,
    /// As reports show it, such as `Squared`, `+` or `to Text`.
    pub name: &'a str,
}

/// Up to five bodies that pass the method's tests, smallest first. Nested lines start with tabs.
pub fn suggest(method: MethodAt) -> Result<Vec<String>, UsageError> {
    with_draft(method, strict_suggest::suggest)
}

/// For each body, the first reason why it does not pass the method's tests, if there is one.
pub fn try_candidates(
    method: MethodAt,
    bodies: &[&str],
    jobs: Option<NonZeroUsize>,
) -> Result<Vec<Result<(), String>>, UsageError> {
    with_draft(method, |draft| workers::map(bodies, jobs, |body, arena| draft.judge(body, arena)))
}

fn with_draft<T>(method: MethodAt, work: impl FnOnce(&Draft) -> T) -> Result<T, UsageError> {
    let (files, file) = Files::open_with(default_file_system(), method.path, method.unsaved)?;
    let host = || sandbox::for_file(&files, file);
    let (path, name) = (method.path.into(), method.name.into());
    let Some(overloads) = overloads(&files, file, method.name) else {
        return Err(UsageError::NoSuchMethod(path, name));
    };
    let mut drafts: Vec<Draft> =
        overloads.into_iter().filter_map(|index| Draft::new(&files, &host, file, index)).collect();
    // Of several overloads, the one that lacks code is meant.
    drafts.sort_by_key(Draft::has_code);
    drafts.first().map(work).ok_or(UsageError::MethodWithoutTests(path, name))
}

fn overloads(files: &Files, file: FileId, name: &str) -> Option<Vec<u32>> {
    let (arena, text) = (Bump::new(), files.source(file).text);
    let named = (0..)
        .zip(parse_outline(text, &arena).methods)
        .filter(|(_, method)| crate::session::is_named(method, text, name));
    Some(named.map(|(index, _)| index).collect::<Vec<_>>()).filter(|found| !found.is_empty())
}
