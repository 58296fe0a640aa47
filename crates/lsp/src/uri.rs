//! Turns `file:` URIs into paths, and back.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Nothing for another scheme or another host.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.as_ref().strip_prefix("file:")?;
    let path = rest.strip_prefix("//").map_or(rest, |rest| rest.strip_prefix("localhost").unwrap_or(rest));
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // A drive follows a slash.
    let path = Path::new(if cfg!(windows) { path.strip_prefix('/')? } else { &path });
    path.is_absolute().then(|| path.components().collect())
}

pub fn of_path(path: &Path) -> Uri {
    let path = path.to_string_lossy();
    let path = path.trim_start_matches(r"\\?\").replace(MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).into()
}
