//! The manual's page on the library is what the library's sources give.

use std::{env, fs};

#[test]
fn the_library_reference_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/library.md");
    let fresh = strict_project::doc::library_reference();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &fresh).unwrap();
    }
    let advice = "docs/library.md is stale: run `UPDATE_DOCS=1 cargo test -p strict --test commands library_reference`";
    assert!(fs::read_to_string(path).unwrap() == fresh, "{advice}");
}
