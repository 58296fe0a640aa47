//! The programs of the three suites, each a folder with Strict sources, twins, `sizes` and `tiny.output`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Suite {
    /// Work on small data, with twins in Lua, JavaScript and C.
    General,
    /// Work on tens of megabytes, with a twin in C.
    Data,
    /// Data programs that nobody profiles, which show whether a gain is general.
    Unseen,
}

impl Suite {
    const ALL: [Suite; 3] = [Suite::General, Suite::Data, Suite::Unseen];

    fn folder(self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(match self {
            Suite::General => "programs",
            Suite::Data => "data",
            Suite::Unseen => "unseen",
        })
    }

    /// How gcc optimises the suite's twins.
    pub fn gcc_options(self) -> &'static [&'static str] {
        match self {
            Suite::General => &["-O2"],
            Suite::Data | Suite::Unseen => &["-O3", "-march=native", "-ffp-contract=off"],
        }
    }
}

pub struct Program {
    pub suite: Suite,
    pub name: String,
    pub folder: PathBuf,
    /// The argument with which it is measured.
    pub benchmark_size: String,
    /// One with which it ends at once.
    pub tiny_size: String,
}

impl Program {
    /// Every program, by name.
    pub fn all() -> Result<Vec<Program>> {
        let mut programs = Vec::new();
        for suite in Suite::ALL {
            for entry in fs::read_dir(suite.folder())? {
                let folder = entry?.path();
                if folder.is_dir() {
                    let program = Program::read(suite, &folder);
                    programs.push(program.with_context(|| format!("reading {}", folder.display()))?);
                }
            }
        }
        programs.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(programs)
    }

    fn read(suite: Suite, folder: &Path) -> Result<Program> {
        let sizes = fs::read_to_string(folder.join("sizes")).context("sizes")?;
        let size = |name| {
            let size = sizes.lines().find_map(|line| line.strip_prefix(name)).map(|size| size.trim().to_owned());
            size.with_context(|| format!("sizes has no line `{name} <size>`"))
        };
        Ok(Program {
            suite,
            name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            folder: folder.to_owned(),
            benchmark_size: size("benchmark")?,
            tiny_size: size("tiny")?,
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
