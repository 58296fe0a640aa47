//! The verdicts on one file's mutants, each with what it rests on.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strict_analysis::sources::FileId;
use strict_workspace::{Digest, Files};

use super::{EXTENSION, record, store};

/// By the fingerprint of the mutated code, which covers all that it can reach.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Verdicts(pub BTreeMap<Digest, Remembered>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Remembered {
    /// It holds as long as there is a test with this fingerprint.
    KilledBy { test: Digest, is_over_budget: bool },
    /// No verdict on a mutant: the test with this fingerprint passes on the real code within these steps.
    Passes { real_steps: i64 },
    /// It holds while the tests that reach the code, and the values drawn for it, stay the same.
    Alive { trial: Digest, killing_test: Option<String> },
}

impl Verdicts {
    /// A cache that cannot be used is empty.
    pub fn load(files: &Files, file: FileId) -> Verdicts {
        let body = store::load_body(files.file_system(), &path(files, file)).ok();
        body.and_then(|body| postcard::from_bytes(&body).ok()).unwrap_or_default()
    }

    pub fn save(&self, files: &Files, file: FileId) {
        store::save(files.file_system(), &path(files, file), &record::encode(self));
    }
}

fn path(files: &Files, file: FileId) -> PathBuf {
    files.path(file).with_extension(format!("mutants.{EXTENSION}"))
}
