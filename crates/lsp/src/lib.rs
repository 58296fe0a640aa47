//! `strict lsp`: the language server. It is the only crate that knows the protocol.
//!
//! One thread owns the `Server` and answers all messages, and never runs the user's code. Others read the input, run the
//! `rounds` of tests after each change, do the `background` work when typing pauses, and carry out costly requests.
//! They hand their results back as `Event`s.

mod actions;
mod background;
mod capabilities;
mod client;
mod commands;
mod diagnostics;
mod dispatch;
mod documents;
mod formatting;
mod framing;
mod hints;
mod hover;
mod lenses;
mod markdown;
mod messages;
mod navigation;
mod parent;
mod positions;
mod results;
mod rounds;
mod server;
mod settings;
mod synchronise;
mod threads;
mod uri;

pub use server::serve;
