//! A generated program, and its files as text.

use std::path::Path;
use std::{fmt, fs, io};

use strict_project::Rule;

use crate::piece::{Piece, Spelling};
use crate::worker::Route;

#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) type_names: Vec<String>,
    /// One for each name.
    pub(crate) files: Vec<Piece>,
    /// What is compared with the VM. Native code takes most of the time, so not every program takes every route.
    pub(crate) routes: Vec<Route>,
}

/// The name and the text of each file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources(pub Vec<(String, String)>);

impl Program {
    /// The file that has `Run`.
    pub const ENTRY: &str = "Main.strict";

    pub fn generate(seed: u64) -> Program {
        crate::write::program(seed)
    }

    pub fn sources(&self, spelling: Spelling) -> Sources {
        let texts = self.type_names.iter().zip(&self.files).map(|(name, file)| (name, file.spell(spelling)));
        let written = texts.filter(|(_, text)| !text.is_empty());
        Sources(written.map(|(name, text)| (format!("{name}.strict"), text + "\n")).collect())
    }

    /// The rule that the mistaken spelling breaks, if it has a mistake.
    pub fn mistaken_rule(&self) -> Option<Rule> {
        self.files.iter().find_map(Piece::mistaken_rule)
    }
}

impl Sources {
    /// Makes the folder a project of its own.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder.join(".git"))?;
        self.0.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
    }
}

impl fmt::Display for Sources {
    /// As the files of a fixture.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(name, text)| write!(out, "--- {name}\n{text}"))
    }
}
