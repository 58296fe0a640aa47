//! The sources as navigation analyses them: mended, and with the changes that a question tries out.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Lookup, Origin, Reach, Source, Sources};
use strict_syntax::Span;

use crate::Place;
use crate::mend::mend;
use crate::patch::Patched;

/// Mends each file when it is first read. All spans that analysis gives are in the mended texts.
pub(crate) struct Mended<'s> {
    pub written: &'s dyn Sources,
    texts: boxcar::Vec<Patched>,
    /// Each file's position in `texts`, unless it needed no mending.
    positions: Mutex<FxHashMap<FileId, Option<usize>>>,
}

impl<'s> Mended<'s> {
    pub fn new(written: &'s dyn Sources) -> Self {
        Mended { written, texts: boxcar::Vec::new(), positions: Mutex::default() }
    }

    fn patched(&self, file: FileId) -> Option<&Patched> {
        let positions = || self.positions.lock().expect("no thread panics while it holds the positions");
        let known = positions().get(&file).copied();
        let position = known.unwrap_or_else(|| {
            // Without the lock, so that threads can read different files at once.
            let source = Some(self.written.source(file)).filter(|source| source.origin == Origin::Project);
            let position = source.and_then(|source| mend(source.text)).map(|mended| self.texts.push(mended));
            *positions().entry(file).or_insert(position)
        });
        Some(&self.texts[position?])
    }

    /// Where a token of the written text starts in the mended one, unless mending dropped it.
    pub fn start_of(&self, file: FileId, token: Span) -> Option<u32> {
        self.patched(file).map_or(Some(token.start), |patched| patched.forward(token.start))
    }

    pub fn near(&self, file: FileId, offset: u32) -> u32 {
        self.patched(file).map_or(offset, |patched| patched.near(offset))
    }

    /// Where a word of the mended text is written, unless mending made it up.
    pub fn place(&self, file: FileId, word: Span) -> Option<Place> {
        let Some(patched) = self.patched(file).filter(|_| word.end > 0) else {
            return Some(Place { file, span: word });
        };
        let start = patched.backward(word.start)?;
        let span = Span { start, end: start + (word.end - word.start) };
        (self.written.source(file).text.get(span.range()) == Some(word.text(&patched.text)))
            .then_some(Place { file, span })
    }
}

impl Sources for Mended<'_> {
    fn source(&self, file: FileId) -> Source<'_> {
        let source = self.written.source(file);
        self.patched(file).map_or(source, |patched| Source { text: &patched.text, ..source })
    }

    fn base_type(&self, name: &str) -> Option<FileId> {
        self.written.base_type(name)
    }

    fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup {
        self.written.find_type(from, name, reach)
    }

    fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup {
        self.written.find_in_package(from, package, name)
    }

    fn type_names(&self, from: FileId) -> &[String] {
        self.written.type_names(from)
    }
}

pub(crate) struct Changed<'s> {
    pub before: &'s dyn Sources,
    pub texts: FxHashMap<FileId, Patched>,
    /// A file and its new name, which no other file has.
    pub renamed: Option<(FileId, &'s str)>,
}

impl Changed<'_> {
    pub fn forward(&self, file: FileId, offset: u32) -> Option<u32> {
        self.texts.get(&file).map_or(Some(offset), |patched| patched.forward(offset))
    }

    pub fn backward(&self, file: FileId, offset: u32) -> Option<u32> {
        self.texts.get(&file).map_or(Some(offset), |patched| patched.backward(offset))
    }

    pub fn near(&self, file: FileId, offset: u32) -> u32 {
        self.texts.get(&file).map_or(offset, |patched| patched.near(offset))
    }

    fn look_up(&self, name: &str, find: impl Fn(&str) -> Lookup) -> Lookup {
        let Some((file, new_name)) = self.renamed else { return find(name) };
        let is_new = name == new_name;
        let mut found = find(if is_new { self.before.source(file).name } else { name }).candidates().to_vec();
        found.retain(|&found| (found == file) == is_new);
        Lookup::among(found)
    }
}

impl Sources for Changed<'_> {
    fn source(&self, file: FileId) -> Source<'_> {
        let source = self.before.source(file);
        let name = self.renamed.filter(|&(renamed, _)| renamed == file).map_or(source.name, |(_, name)| name);
        Source { name, text: self.texts.get(&file).map_or(source.text, |patched| &patched.text), ..source }
    }

    fn base_type(&self, name: &str) -> Option<FileId> {
        self.before.base_type(name)
    }

    fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup {
        self.look_up(name, |name| self.before.find_type(from, name, reach))
    }

    fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup {
        self.look_up(name, |name| self.before.find_in_package(from, package, name))
    }

    fn type_names(&self, from: FileId) -> &[String] {
        self.before.type_names(from)
    }
}
