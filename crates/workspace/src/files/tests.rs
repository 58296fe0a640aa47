//! Finding, naming and reading files, on real folders.

use std::fs;

use strict_analysis::sources::{Lookup, Origin, Reach, Sources};
use strict_syntax::Rule;
use strict_syntax::limits::SOURCE_BYTES;
use tempfile::TempDir;

use crate::{Files, Target, default_file_system as disk};

/// A repository with the given empty files.
fn project(paths: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for path in paths.iter().chain(&[".git/HEAD"]).map(|path| folder.path().join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    folder
}

/// The folders of the files that a lookup gave.
fn folders(files: &Files, lookup: Lookup) -> Vec<&str> {
    let found = match lookup {
        Lookup::Found(file) => vec![file],
        Lookup::Ambiguous(candidates) => candidates,
        Lookup::Missing => Vec::new(),
    };
    found.into_iter().map(|file| files.source(file).path.rsplit(['/', '\\']).nth(1).unwrap()).collect()
}

#[test]
fn the_nearest_type_wins() {
    let folder = project(&[
        "app/own/Main.strict",
        "app/own/a/b/Below.strict",
        "app/Below.strict",
        "app/sister/Cousin.strict",
        "far/Cousin.strict",
        "far/Tie.strict",
        "other/Tie.strict",
        "built/Ignored.strict",
        ".hidden/Ignored.strict",
    ]);
    fs::write(folder.path().join(".gitignore"), "built/\n").unwrap();
    let (files, main) = Files::open(disk(), &folder.path().join("app/own/Main.strict")).unwrap();
    assert_eq!(folders(&files, files.find_type(main, "Main", Reach::Near)), ["own"]);
    assert_eq!(folders(&files, files.find_type(main, "Text", Reach::Near)), ["Strict"]);
    assert_eq!(files.find_type(main, "Below", Reach::Near), Lookup::Missing);
    assert!(files.everywhere.get().is_none());
    let far = |name| folders(&files, files.find_type(main, name, Reach::Far));
    assert_eq!(far("Below"), ["b"]);
    assert_eq!(far("Cousin"), ["sister"]);
    assert_eq!(far("Tie"), ["far", "other"]);
    assert_eq!(far("Vector2"), ["Math"]);
    assert_eq!(far("Ignored"), [""; 0]);
    assert_eq!(folders(&files, files.find_in_package(main, "other", "Tie")), ["other"]);
    assert_eq!(files.find_in_package(main, "her", "Tie"), Lookup::Missing);
    assert_eq!(files.find_type(files.base_type("Text").unwrap(), "Cousin", Reach::Far), Lookup::Missing);
}

#[test]
fn a_folder_run_gives_each_file_the_project_that_it_has_alone() {
    let folder = project(&[
        "A.strict",
        ".#A.strict",
        "base/Any.strict",
        "inner/.git/HEAD",
        "inner/deep/B.strict",
        "later/C.strict",
    ]);
    crate::allow_base_libraries();
    let parts = Target::open(disk(), folder.path(), None).unwrap().parts;
    let describe = |part: &crate::Part| {
        let names: Vec<_> = part.covered.iter().map(|&file| part.files.name(file)).collect();
        (names.join(" "), part.files.origin(part.covered[0]), part.files.root().ends_with("inner"))
    };
    let expected = [("A C", Origin::Project, false), ("Any", Origin::Base, false), ("B", Origin::Project, true)];
    assert_eq!(
        parts.iter().map(describe).collect::<Vec<_>>(),
        expected.map(|(names, origin, is_inner)| (names.to_owned(), origin, is_inner))
    );
}

#[test]
fn only_a_package_beside_the_base_library_is_bundled() {
    let folder = project(&["library/Strict/Any.strict", "library/Math/Size.strict", "Math/Size.strict"]);
    crate::allow_base_libraries();
    for (path, origin) in [("library/Math/Size.strict", Origin::Bundled), ("Math/Size.strict", Origin::Project)] {
        let (files, file) = Files::open(disk(), &folder.path().join(path)).unwrap();
        assert_eq!(files.origin(file), origin);
    }
}

#[test]
fn bytes_become_text_or_a_named_problem() {
    let folder = project(&[]);
    let read = |bytes: &[u8]| {
        let path = folder.path().join("Sample.strict");
        fs::write(&path, bytes).unwrap();
        let (files, file) = Files::open(disk(), &path).unwrap();
        let source = files.source(file);
        source.unreadable.map_or_else(|| Ok(source.text.to_owned()), |(rule, _)| Err(rule))
    };
    assert_eq!(read(b"\xef\xbb\xbfhas a"), Ok("has a".into()));
    assert_eq!(read(b"\xff\xfeh\0\xe9\0"), Ok("hé".into()));
    assert_eq!(read(b"h\xe9"), Err(Rule::InvalidEncoding));
    assert_eq!(read(&vec![b'\n'; SOURCE_BYTES]).map(|text| text.len()), Ok(SOURCE_BYTES));
    assert_eq!(read(&vec![b'\n'; SOURCE_BYTES + 1]), Err(Rule::LimitExceeded));
}
