//! A Model Context Protocol server over standard input and output. Each call of a tool runs in a process of its own,
//! which can be ended at any moment, and whose faults and output never reach the server's.

mod answer;
mod calls;
mod catalogue;
mod findings;
mod messages;
mod revision;
mod server;
mod tools;

use strict_project::doc::TypeDoc;

pub use calls::Worker;
pub use server::serve;
pub use tools::answer_one_call;

/// What the command line prints, so that an agent reads the same as a person or a script.
pub struct Pages {
    pub types: fn(&[TypeDoc]) -> String,
    pub overview: fn(&[TypeDoc]) -> String,
    /// Of a rule; without one, the list of all.
    pub explanation: fn(Option<&str>) -> Result<String, String>,
    pub language: &'static str,
}
