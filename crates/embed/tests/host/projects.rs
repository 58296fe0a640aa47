//! Loading and testing.

use std::{fs, thread};

use strict_embed::{Error, Grants, Project};

use crate::load;

#[test]
fn a_folder_is_read_once_with_its_sub_folders_and_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("Main.strict", "\u{feff}Area Number\r\n    Area is 4\r\n    Square(2).Area\r\n"),
        ("Shapes/Square.strict", "has side Number\nArea = side * side\n"),
        (".hidden/Broken.strict", "has"),
    ];
    for (path, text) in files {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    let project = Project::from_folder(&folder).unwrap();
    assert_eq!(project.test(&Grants::default()).to_string(), "1 passed, 0 failed, 0 skipped");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    let (path, file) = (folder.path().to_owned(), folder.path().join("Main.strict"));
    assert!(matches!(Project::from_folder(file), Err(Error::Path(_))));
    drop(folder);
    assert_eq!(project.instance().call("Main.Area", &[]).unwrap(), 4.into());
    assert!(Project::from_folder(path).unwrap_err().to_string().starts_with("there is no file or folder"));
}

#[test]
fn what_does_not_compile_is_refused_with_every_error() {
    let Err(Error::Compile(errors)) = load("--- Sums/Bad\nOne = 1 + true\nTwo Number\n\t2\n") else { panic!() };
    let places: Vec<_> = errors.iter().map(|error| (&*error.path, error.line, error.rule)).collect();
    assert_eq!(places, [("Sums/Bad.strict", 1, "TypeMismatch"), ("Sums/Bad.strict", 2, "MethodMustHaveTest")]);
    let error = Project::from_memory([("Bytes.strict", [b'a', 0xff])]).unwrap_err().to_string();
    assert!(error.starts_with("Bytes.strict:1:2: error[InvalidEncoding]"), "{error}");
    assert_eq!(Project::from_memory([("Sums", "")]).unwrap_err().to_string(), "`Sums` is not a .strict file");
}

#[test]
fn failed_tests_are_described() {
    let tests = "--- Twice
Doubled(number) Number
\tDoubled(2) is 4
\tDoubled(3) is 6
\tfor any count Number
\t\tDoubled(count) > 0 - 1e300
\tfor given, expected in ((2, 4), (1, 2))
\t\tDoubled(given) is expected
\tnumber.Absolute + 2
Late Number slow
\tLate is 1
\t1
";
    let expected = "Twice.strict:3: failed: Doubled(3) is 6\n  got: 5
Twice.strict:7: failed: Doubled(given) is expected\n  given = 1\n  expected = 2\n  got: 3
3 passed, 2 failed, 1 skipped";
    assert_eq!(load(tests).unwrap().test(&Grants::default()).to_string(), expected);
}

#[test]
fn threads_share_a_project_and_pass_values() {
    let project = load("--- Sums\nSquare(number) = number * number\n").unwrap();
    let call = |number: i32| {
        let project = project.clone();
        thread::spawn(move || project.instance().call("Sums.Square", &[number.into()]))
    };
    assert_eq!([2, 3].map(call).map(|thread| thread.join().unwrap().unwrap()), [4.into(), 9.into()]);
}
