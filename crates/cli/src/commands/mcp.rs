//! `strict mcp`.

use std::env;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use strict_mcp::{Pages, Worker};
use strict_project::PathError;

use crate::commands::{Outcome, doc, style};
use crate::output::{Palette, reference};

const PAGES: Pages = Pages {
    types: |types| reference::text::types(types, Palette::Plain),
    overview: |types| reference::text::overview(types, Palette::Plain),
    explanation: style::explanation,
    language: doc::LANGUAGE,
};

#[derive(Args)]
pub struct Mcp {
    /// The folder that the tools work in
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Stop a call after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "50")]
    time_limit: NonZeroU32,
    /// The server starts itself with this for each call
    #[arg(long, hide = true)]
    one_call: bool,
}

pub fn mcp(arguments: Mcp) -> Outcome {
    if arguments.one_call {
        strict_mcp::answer_one_call(&PAGES)?;
        return Ok(0);
    }
    let Mcp { folder, time_limit, .. } = arguments;
    folder.read_dir().map_err(|error| PathError::Unreadable(folder.clone(), error))?;
    let time_limit = Duration::from_secs(time_limit.get().into());
    strict_mcp::serve(&Worker { program: env::current_exe()?, arguments: &["mcp", "--one-call"], folder, time_limit })?;
    Ok(0)
}
