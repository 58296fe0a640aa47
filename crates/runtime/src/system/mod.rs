//! The real outside world: the `Host` of the operating system, with its files, tools and terminal.

mod files;
mod host;
#[cfg(unix)]
mod poll;
pub mod process;
mod standard_input;
mod tool;

pub use files::draft::Draft;
pub use files::replace::replace_file;
pub use host::SystemHost;
