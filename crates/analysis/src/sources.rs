//! What analysis needs to know about files. It does no input or output itself.

use strict_syntax::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The base library: the embedded one, or a folder with `Any.strict` if the user has asked for that.
    Base,
    /// A bundled package, such as Math.
    Bundled,
    Project,
}

#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The file's name without its extension, which is the name of its type.
    pub name: &'a str,
    /// The path as reports and traces show it.
    pub path: &'a str,
    pub origin: Origin,
    /// Without a byte order mark. Empty when the file is `unreadable`.
    pub text: &'a str,
    /// Why there is no text: the file is not text, is too large, or cannot be read.
    pub unreadable: Option<(Rule, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The file's own folder, then the base types. Needs no walk of the project.
    Near,
    /// The rest of the project, then the bundled packages and the base types that rank last.
    Far,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    Found(FileId),
    Ambiguous(Vec<FileId>),
    Missing,
}

impl Lookup {
    pub fn among(candidates: Vec<FileId>) -> Lookup {
        match candidates[..] {
            [] => Lookup::Missing,
            [only] => Lookup::Found(only),
            _ => Lookup::Ambiguous(candidates),
        }
    }

    pub fn candidates(&self) -> &[FileId] {
        match self {
            Lookup::Found(file) => std::slice::from_ref(file),
            Lookup::Ambiguous(files) => files,
            Lookup::Missing => &[],
        }
    }
}

pub trait Sources: Sync {
    /// The file, read on first use.
    fn source(&self, file: FileId) -> Source<'_>;

    fn base_type(&self, name: &str) -> Option<FileId>;

    /// The type that `name` means in the file `from`. The library's own files see only the library.
    fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup;

    /// The type that `package/name` means in the file `from`. The package may have several parts: `Shapes/Flat`.
    fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup;

    /// Every type name that `from` can see, sorted, for hints.
    fn type_names(&self, from: FileId) -> &[String];

    /// For a hint: why a source of this name, which the user can see on disk, is not one of the project's.
    fn why_left_out(&self, _name: &str) -> Option<&str> {
        None
    }
}
