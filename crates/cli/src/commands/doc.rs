//! `strict doc`: the reference in a terminal or as a site, and the summary of the language.

use std::path::{Path, PathBuf};

use clap::Args;
use strict_project::LeftOut;
use strict_project::doc::Reference;
use strict_runtime::paths::shown;

use crate::commands::report_file::{ReportFile, is_our_page};
use crate::commands::{Outcome, print};
use crate::output::{self, Palette, Printable, Stream, reference};

pub const LANGUAGE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")));

#[derive(Args)]
#[group(multiple = false)]
pub struct Doc {
    /// For example List, List.Count or Split [default: list all types]
    #[arg(value_name = "TYPE[.METHOD]")]
    name: Option<String>,
    /// Write a searchable site about the project and the library, to a folder or an .html file
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "reference")]
    html: Option<PathBuf>,
    /// Print the whole language on one page
    #[arg(long)]
    language: bool,
}

pub fn doc(arguments: &Doc) -> Outcome {
    if arguments.language {
        return print(LANGUAGE);
    }
    let (known, palette) = (Reference::open(Path::new(""))?, Palette::of(Stream::Output));
    if arguments.name.is_none() {
        for LeftOut { path, reason } in strict_project::left_out_of_project(Path::new(""))? {
            output::print_error(&format!("Left out {}: {reason}\n", Printable(&path)));
        }
    }
    match (&arguments.name, &arguments.html) {
        (Some(name), _) => print(&reference::text::types(&known.find(name)?, palette)),
        (None, None) => print(&reference::text::overview(&known.types(), palette)),
        (None, Some(path)) => {
            let is_page = path.extension().is_some_and(|extension| extension == "html");
            let page = if is_page { path.clone() } else { path.join("index.html") };
            ReportFile::new(&page, Path::new("."), is_our_page)?.write(&reference::site::page(&known.types()))?;
            print(&format!("Wrote {}\n", Printable(&shown(&page))))
        }
    }
}
