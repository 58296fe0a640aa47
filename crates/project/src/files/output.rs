//! Guards the places that commands write their products to.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};

use super::Place;
use crate::UsageError;

/// Enough to tell what kind of file it is.
const START_BYTES: u64 = 1024;
const OWN_STREAMS: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/dev/fd"];

/// A path to write to, on which no link leads out of the project. A stranger's project could hold such a link.
pub struct OutputPath<'a>(&'a Path);

impl<'a> OutputPath<'a> {
    /// `subject` is the file or folder that the command names. The current folder's project counts too.
    pub fn new(path: &'a Path, subject: &Path) -> Result<Self, UsageError> {
        let folder = if subject.is_dir() { subject } else { subject.parent().unwrap_or(subject) };
        let places = [Place::new(folder), Place::new(Path::new(""))];
        let absolute = path::absolute(path).map_err(UsageError::unwritable(path))?;
        // Folders that are missing will be made, and a `..` after one leads back to where links may be.
        let mut reached = PathBuf::new();
        for step in absolute.components() {
            let next = reached.join(step);
            let real = next.canonicalize();
            let is_left = |place: &Place| {
                let is_inside = |path: &Path| path.starts_with(place.root());
                is_inside(&reached) && !place.is_shared() && !real.as_deref().is_ok_and(is_inside)
            };
            if next.is_symlink() && places.iter().flatten().any(is_left) {
                return Err(UsageError::LinkLeadsOut(path.into()));
            }
            match (real, step) {
                (Ok(real), _) => reached = real,
                (Err(_), path::Component::ParentDir) => _ = reached.pop(),
                (Err(_), _) => reached = next,
            }
        }
        Ok(OutputPath(path))
    }

    /// Refuses a file with content, unless `is_report` knows its start as that of an earlier report.
    pub fn check_report(&self, is_report: fn(&[u8]) -> bool) -> Result<(), UsageError> {
        // Pipes and devices lose nothing, and neither does a file that the process's own output goes to.
        if !self.0.is_file() || OWN_STREAMS.iter().any(|stream| self.0.starts_with(stream)) {
            return Ok(());
        }
        let start = start_of(self.0).map_err(UsageError::unwritable(self.0))?;
        if start.is_empty() || is_report(&start) { Ok(()) } else { Err(UsageError::NotAReport(self.0.into())) }
    }

    /// Makes the folders that are missing.
    pub fn write_report(&self, text: &str, is_report: fn(&[u8]) -> bool) -> Result<(), UsageError> {
        self.0.parent().map_or(Ok(()), fs::create_dir_all).map_err(UsageError::unwritable(self.0))?;
        self.check_report(is_report)?;
        strict_runtime::replace_file(self.0, text.as_bytes()).map_err(UsageError::unwritable(self.0))
    }
}

pub(crate) fn start_of(file: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(file)?.take(START_BYTES).read_to_end(&mut start)?;
    Ok(start)
}
