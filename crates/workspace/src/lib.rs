//! Finds and reads the files of a project, and says which file a type's name means.
//!
//! A `Target` is what a command names. It has the `Files` of each project in it, which are the `Sources` of analysis.
//! Everything here and in the crates above reaches the disk only through a `FileSystem`.

pub mod boundary;
mod digest;
mod error;
pub mod file_system;
mod files;
mod git;
mod output;
mod walk;
pub mod workers;

pub use digest::Digest;
pub use error::PathError;
pub use file_system::{FileSystem, FileSystemRef, InMemory, default_file_system};
pub use files::identity::PathsFromRoot;
pub use files::left_out::{LeftOut, left_out_of_project};
pub use files::moves::{AfterMoves, Move};
pub use files::read::{declares, source_text, text_of};
pub use files::target::{Part, Place, Scope, Target, allow_base_libraries, treat_current_folder_as_workspace};
pub use files::unsaved::SourcePath;
pub use files::{EMBEDDED, Files, is_source_name, library_files};
pub use output::OutputPath;
