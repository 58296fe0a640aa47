//! The other files of the project, for the few questions that one file cannot answer.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::Program;
use strict_analysis::sources::FileId;

/// It reads the project only when a rule is about to report something that another file could refute.
pub struct Project<'p> {
    files: Box<dyn Fn() -> Vec<FileId> + Sync + 'p>,
    /// The files that hold each word, by its stem.
    words: OnceLock<FxHashMap<String, Vec<FileId>>>,
}

impl<'p> Project<'p> {
    /// `files` lists all source files of the project.
    pub fn new(files: impl Fn() -> Vec<FileId> + Sync + 'p) -> Self {
        Project { files: Box::new(files), words: OnceLock::new() }
    }

    /// The files that may name the type: outright, as a plural, or through the name of a member or parameter.
    pub(crate) fn files_naming(&self, program: &Program, name: &str) -> &[FileId] {
        let words = self.words.get_or_init(|| {
            let mut words = FxHashMap::<_, Vec<_>>::default();
            for file in (self.files)() {
                let written = program.source(file).text.split(|letter: char| !letter.is_ascii_alphanumeric());
                for word in written.collect::<FxHashSet<_>>() {
                    words.entry(stem(word)).or_default().push(file);
                }
            }
            words.values_mut().for_each(Vec::dedup);
            words
        });
        words.get(&stem(name)).map_or(&[], Vec::as_slice)
    }
}

fn stem(word: &str) -> String {
    word.trim_end_matches('s').to_ascii_lowercase()
}
