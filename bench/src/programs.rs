//! The programs under `bench/programs`, each a folder with Strict sources, twins, `sizes` and `tiny.output`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub struct Program {
    pub name: String,
    pub folder: PathBuf,
    /// The argument with which Lua 5.4 needs about a second or a little less.
    pub benchmark_size: String,
}

impl Program {
    /// Every program, by name.
    pub fn all() -> Result<Vec<Program>> {
        let mut programs = Vec::new();
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("programs"))? {
            let folder = entry?.path();
            if folder.is_dir() {
                programs.push(Program::read(&folder).with_context(|| format!("reading {}", folder.display()))?);
            }
        }
        programs.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(programs)
    }

    fn read(folder: &Path) -> Result<Program> {
        let sizes = fs::read_to_string(folder.join("sizes")).context("sizes")?;
        let size = sizes.lines().find_map(|line| line.strip_prefix("benchmark"));
        Ok(Program {
            name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            folder: folder.to_owned(),
            benchmark_size: size.context("sizes has no line `benchmark <size>`")?.trim().to_owned(),
        })
    }

    /// The file with `Run`, which is named after the folder: `road-map/RoadMap.strict`.
    pub fn entry(&self) -> PathBuf {
        let mut name = String::new();
        for word in self.name.split('-') {
            let mut letters = word.chars();
            name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
            name.extend(letters);
        }
        self.folder.join(name + ".strict")
    }

    /// The twin with the extension `lua`, `js` or `c`.
    pub fn twin(&self, extension: &str) -> PathBuf {
        self.folder.join("twin").with_extension(extension)
    }
}
