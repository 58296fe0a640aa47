//! Turns `file:` URIs into paths, and back.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Nothing for another scheme, and for another host unless Windows can reach its shares.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (host, path) = host_and_path(uri.as_ref())?;
    let path = if cfg!(windows) { windows_path(&host, &path)? } else { host.is_empty().then_some(path)? };
    let path = Path::new(&path);
    path.is_absolute().then(|| path.components().collect())
}

pub fn of_path(path: &Path) -> Uri {
    let path = path.to_string_lossy();
    let rest = if cfg!(windows) { after_scheme_on_windows(&path) } else { escaped(path.trim_start_matches('/'), "/") };
    format!("file://{rest}").into()
}

/// The host is empty for this computer.
fn host_and_path(uri: &str) -> Option<(String, String)> {
    let rest = uri.strip_prefix("file:")?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let decoded = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
    Some((decoded(if host == "localhost" { "" } else { host })?, decoded(path)?))
}

fn windows_path(host: &str, path: &str) -> Option<String> {
    let path = match (host, path.as_bytes()) {
        ("", [b'/', _, b':', ..]) => path[1..].to_owned(),
        ("", [b'/', b'/', ..]) => path.to_owned(),
        ("", _) => return None,
        _ => format!("//{host}{path}"),
    };
    Some(path.replace('/', r"\"))
}

fn after_scheme_on_windows(path: &str) -> String {
    let path = path.replacen(r"\\?\UNC\", r"\\", 1);
    let path = path.trim_start_matches(r"\\?\").replace('\\', "/");
    match (path.strip_prefix("//"), path.split_once(':')) {
        (Some(share), _) => escaped(share, ""),
        // Not all editors read an escaped colon.
        (None, Some((drive, rest))) if drive.len() == 1 => escaped(rest, &format!("/{drive}:")),
        (None, _) => escaped(&path, "/"),
    }
}

fn escaped(path: &str, before: &str) -> String {
    format!("{before}{}", utf8_percent_encode(path, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_windows(uri: &str) -> Option<String> {
        host_and_path(uri).and_then(|(host, path)| windows_path(&host, &path))
    }

    #[test]
    fn windows_has_drives_and_shares() {
        for (uri, path) in [("/C:/my%20caf%C3%A9/A.strict", r"C:\my café\A.strict"), ("nas/a%20b/c", r"\\nas\a b\c")] {
            assert_eq!(on_windows(&format!("file://{uri}")).as_deref(), Some(path));
            assert_eq!(after_scheme_on_windows(path), uri);
        }
        assert_eq!(on_windows("file:///c%3A/a").as_deref(), Some(r"c:\a"));
        assert_eq!(on_windows("file://localhost/c:/a").as_deref(), Some(r"c:\a"));
        assert_eq!(on_windows("file:////nas/a").as_deref(), Some(r"\\nas\a"));
        assert_eq!(on_windows("file:///home/a"), None);
        assert_eq!(after_scheme_on_windows(r"\\?\C:\a"), "/C:/a");
        assert_eq!(after_scheme_on_windows(r"\\?\UNC\nas\a"), "nas/a");
    }
}
