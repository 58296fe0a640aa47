//! Guards the places that commands write their products to.

use std::path::{self, Path, PathBuf};

use crate::{PathError, Place, boundary, default_file_system};

/// Enough to tell what kind of file it is.
const START_BYTES: usize = 1024;
const OWN_STREAMS: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/dev/fd"];

/// A path on disk to write to, on which no link leads out of the project. A stranger's project could hold such a link.
pub struct OutputPath<'a>(&'a Path);

impl<'a> OutputPath<'a> {
    /// `subject` is the file or folder that the command names. The current folder's project counts too.
    pub fn new(path: &'a Path, subject: &Path) -> Result<Self, PathError> {
        let fs = default_file_system();
        let folder = if fs.is_folder(subject) { subject } else { subject.parent().unwrap_or(subject) };
        let places = [Place::new(fs, folder), Place::new(fs, Path::new(""))];
        let absolute = path::absolute(path).map_err(PathError::unwritable(path))?;
        // Folders that are missing will be made, and a `..` after one leads back to where links may be.
        let mut reached = PathBuf::new();
        for step in absolute.components() {
            let next = reached.join(step);
            let real = fs.real_path(&next);
            let is_left = |place: &Place| {
                let is_inside = |path: &Path| boundary::belongs_to(fs, place.root(), path);
                is_inside(&reached) && !real.as_deref().is_ok_and(is_inside)
            };
            if fs.is_link(&next) && places.iter().flatten().any(is_left) {
                return Err(PathError::LinkLeadsOut(path.into()));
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
    pub fn check_report(&self, is_report: fn(&[u8]) -> bool) -> Result<(), PathError> {
        let fs = default_file_system();
        // Pipes and devices lose nothing, and neither does a file that the process's own output goes to.
        if !fs.is_file(self.0) || OWN_STREAMS.iter().any(|stream| self.0.starts_with(stream)) {
            return Ok(());
        }
        let start = fs.read(self.0, START_BYTES).map_err(PathError::unwritable(self.0))?;
        if start.is_empty() || is_report(&start) { Ok(()) } else { Err(PathError::NotAReport(self.0.into())) }
    }

    /// Makes the folders that are missing.
    pub fn write_report(&self, text: &str, is_report: fn(&[u8]) -> bool) -> Result<(), PathError> {
        let fs = default_file_system();
        if let Some(folder) = self.0.parent() {
            fs.create_folder(folder).map_err(PathError::unwritable(self.0))?;
        }
        self.check_report(is_report)?;
        fs.replace(self.0, text.as_bytes()).map_err(PathError::unwritable(self.0))
    }
}
