//! The real outside world: the `Host` of the operating system, with its files, tools and terminal.

mod files;
mod host;
mod lock;
#[cfg(unix)]
mod poll;
pub mod process;
mod standard_input;
mod tool;
#[cfg(windows)]
pub(crate) mod windows;

pub use files::draft::Draft;
pub use files::replace::replace_file;
pub use host::SystemHost;
#[cfg(unix)]
use poll::wait_for_input;
#[cfg(windows)]
use windows::pipe::wait_for_input;
