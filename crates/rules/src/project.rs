//! The other files of the project, for the few questions that one file cannot answer.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::Program;
use strict_analysis::index::TargetKind;
use strict_analysis::sources::FileId;
use strict_syntax::Span;

use crate::review::is_read;

/// Where the members and constants that a file reads are declared.
type Reads = FxHashMap<FileId, FxHashSet<Span>>;

/// It reads the project only when a rule is about to report something that another file could refute.
/// What it learns holds for one state of the sources: after an edit, make a new one.
pub struct Project<'p> {
    files: Box<dyn Fn() -> Vec<FileId> + Sync + 'p>,
    /// The files that hold each word, by its stem.
    words: OnceLock<FxHashMap<String, Vec<FileId>>>,
    reads: Mutex<FxHashMap<FileId, Arc<Reads>>>,
    asked_about: Mutex<FxHashSet<FileId>>,
}

impl<'p> Project<'p> {
    /// `files` lists all source files of the project.
    pub fn new(files: impl Fn() -> Vec<FileId> + Sync + 'p) -> Self {
        Project {
            files: Box::new(files),
            words: OnceLock::new(),
            reads: Mutex::default(),
            asked_about: Mutex::default(),
        }
    }

    /// Whether the issues of the file rest on what other files do with it.
    pub fn was_asked_about(&self, file: FileId) -> bool {
        self.asked_about.lock().expect("no thread panics while it holds the files").contains(&file)
    }

    /// The names of the file's members and constants that other files read.
    pub(crate) fn members_read_elsewhere(&self, program: &mut Program, file: FileId) -> FxHashSet<Span> {
        self.asked_about.lock().expect("no thread panics while it holds the files").insert(file);
        let mut read = FxHashSet::default();
        for &other in self.files_naming(program, program.source(file).name).iter().filter(|&&other| other != file) {
            read.extend(self.reads_of(program, other).get(&file).into_iter().flatten());
        }
        read
    }

    fn reads_of(&self, program: &mut Program, file: FileId) -> Arc<Reads> {
        let known = || self.reads.lock().expect("no thread panics while it holds the reads");
        if let Some(reads) = known().get(&file) {
            return Arc::clone(reads);
        }
        let mut reads = Reads::default();
        for found in program.index_file(file).1.references.iter().filter(|found| is_read(found)) {
            if let TargetKind::Member(_) | TargetKind::Constant(_) = found.target.kind {
                reads.entry(found.target.file).or_default().insert(found.target.span);
            }
        }
        Arc::clone(known().entry(file).or_insert(reads.into()))
    }

    /// The files that may name the type: outright, as a plural, or through the name of a member or parameter.
    fn files_naming(&self, program: &Program, name: &str) -> &[FileId] {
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
