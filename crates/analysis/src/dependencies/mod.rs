//! What a result rests on: the questions to `Sources` that led to it, also through facts that earlier work left behind.
//!
//! Three things make the record complete. `TrackedSources` is the only way to the sources, a `Memo` hands out a value
//! only with a dependency on all that went into it, and a `File` hides its methods' blocks behind `Program::block`.

mod graph;
mod memo;

use bumpalo::Bump;

use crate::program::Program;
use crate::sources::{FileId, Lookup, Reach, Source, Sources};
pub(crate) use graph::{Dependencies, Fact};
pub(crate) use memo::Memo;

/// A question to `Sources`. A result holds for as long as all its inputs get the same answers.
/// Questions about base types are left out: they depend on the base library alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input<'a> {
    /// The file's lines that are not indented: its members, its headers and its one-line methods.
    Source(FileId),
    /// The block of the method at this position. It comes with `Source`.
    Body(FileId, u32),
    /// What a type's name means in a file.
    Type { from: FileId, name: &'a str, reach: Reach },
    /// What `package/name` means in a file.
    TypeInPackage { from: FileId, package: &'a str, name: &'a str },
    /// Which types there are for a file to name. Adding or removing a file changes the answer.
    AllTypes { from: FileId },
}

pub(crate) struct TrackedSources<'a> {
    sources: &'a dyn Sources,
    arena: &'a Bump,
    pub dependencies: Dependencies<'a>,
}

impl<'a> TrackedSources<'a> {
    pub fn new(sources: &'a dyn Sources, arena: &'a Bump) -> Self {
        TrackedSources { sources, arena, dependencies: Dependencies::default() }
    }

    pub fn source(&self, file: FileId) -> Source<'a> {
        self.dependencies.read_input(|| Input::Source(file));
        self.sources.source(file)
    }

    pub fn read_body(&self, file: FileId, method: u32) {
        self.dependencies.read_input(|| Input::Body(file, method));
    }

    pub fn base_type(&self, name: &str) -> Option<FileId> {
        self.sources.base_type(name)
    }

    pub fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup {
        self.dependencies.read_input(|| Input::Type { from, name: self.arena.alloc_str(name), reach });
        self.sources.find_type(from, name, reach)
    }

    pub fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup {
        let keep = |text| &*self.arena.alloc_str(text);
        self.dependencies.read_input(|| Input::TypeInPackage { from, package: keep(package), name: keep(name) });
        self.sources.find_in_package(from, package, name)
    }

    pub fn type_names(&self, from: FileId) -> &'a [String] {
        self.dependencies.read_input(|| Input::AllTypes { from });
        self.sources.type_names(from)
    }

    /// No input, since it may only choose the hint of an error.
    pub fn type_names_for_hint(&self, from: FileId) -> &'a [String] {
        self.sources.type_names(from)
    }

    /// No input either.
    pub fn why_left_out(&self, name: &str) -> Option<&'a str> {
        self.sources.why_left_out(name)
    }
}

impl<'a> Program<'a> {
    /// Must come before any analysis, if `start_work` is to be used.
    pub fn track_inputs(&mut self) {
        assert!(self.memos.files.is_empty(), "what was analysed before would be missing from the inputs");
        self.sources.dependencies.start_recording();
    }

    pub fn start_work(&mut self) {
        self.sources.dependencies.start_work();
    }

    /// Starts work that has read all that checking one method of the file did, or else its members.
    pub fn start_work_on_part(&mut self, file: FileId, method: Option<u32>) {
        self.start_work();
        self.depend_on(|memos| &mut memos.parts, (file, method));
    }

    /// The inputs of all that was checked or prepared since `start_work`, each once. Costs as much as is taken of it.
    pub fn inputs_of_work(&mut self) -> impl Iterator<Item = Input<'a>> {
        self.sources.dependencies.finish_work()
    }
}
