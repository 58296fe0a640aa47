//! Keeps a project's results up to date while its files change, and answers an editor's questions, in no protocol.
//!
//! An `Engine` holds the results of one folder, for `watch` and for editors. `live` follows what an editor has open,
//! and `navigation` answers its questions about names.

mod engine;
pub mod live;
pub mod navigation;

pub use engine::interests::{DiskChange, Interests};
#[cfg(not(target_family = "wasm"))]
pub use engine::watch_loop::{Order, WatchLoop, Watched};
#[cfg(not(target_family = "wasm"))]
pub use engine::watcher::DiskWatcher;
pub use engine::{Engine, Update};
