//! Nothing outside is reached unless it is granted.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Write};
use std::rc::Rc;

use strict_embed::{FileAccess, Grants, Value};

use crate::{instance, load};

const WORLD: &str = "--- World
Read(path Text) = File(path).ReadText
Exists(path Text) = File(path).Exists
Files(path Text) = Directory.Files(path)
Write(path Text) slow
\tFile(path).Write(\"new\")
Rename(path Text, target Text) slow
\tFile(path).Rename(target)
Create(path Text) slow
\tDirectory.Create(path)
Delete(path Text) slow
\tDirectory.Delete(path)
Tool Text slow
\tProcess.RunTool(\"echo hello\").Output
Now = Time.Now
Elapsed = Process.Elapsed
Wait slow
\tProcess.Wait(0)
Variable = Process.Variable(\"PATH\")
Current = Directory.Current
Temporary = Directory.Temporary
Input Text slow
\tProcess.Input
Log(text)
\tlogger.Log(text)
\ttext is not \"fail\"
";

#[test]
fn each_grant_opens_only_its_own_part() {
    let parts: [(Grants, &[&str]); 4] = [
        (Grants::default().processes(), &["Tool"]),
        (Grants::default().clock(), &["Now", "Elapsed", "Wait"]),
        (Grants::default().environment(), &["Variable", "Current", "Temporary"]),
        (Grants::default(), &[]),
    ];
    let mut world = instance(WORLD);
    assert!(world.call("World.Exists", &["Cargo.toml".into()]).unwrap_err().is("AccessDenied"));
    for (grants, granted) in &parts {
        world.set_grants(grants);
        for name in parts.iter().flat_map(|(_, names)| *names).chain(&["Input"]) {
            let ended = world.call(&format!("World.{name}"), &[]).map(drop).map_err(|error| error.is("AccessDenied"));
            assert_eq!(ended, if granted.contains(name) { Ok(()) } else { Err(true) }, "{name}");
        }
    }
}

#[cfg(unix)]
#[test]
fn files_are_reached_only_inside_the_granted_folder() {
    let outer = tempfile::tempdir().unwrap();
    let (inner, secret) = (outer.path().join("inner"), outer.path().join("secret"));
    fs::create_dir(&inner).unwrap();
    fs::write(inner.join("old"), "old").unwrap();
    fs::write(&secret, "secret").unwrap();
    for (link, target) in [("link", "../secret"), ("up", ".."), ("dangling", "../new")] {
        std::os::unix::fs::symlink(target, inner.join(link)).unwrap();
    }
    assert!(Grants::default().files(&secret, FileAccess::Read).is_err());
    let mut world = instance(WORLD);
    world.set_grants(&Grants::default().files(&inner, FileAccess::Read).unwrap());
    assert_eq!(world.call("World.Read", &["old".into()]).unwrap(), "old".into());
    assert!(world.call("World.Write", &["old".into()]).unwrap_err().is("AccessDenied"));
    world.set_grants(&Grants::default().files(&inner, FileAccess::Change).unwrap());
    world.call("World.Create", &["a/b".into()]).unwrap();
    world.call("World.Write", &["a/b/new".into()]).unwrap();
    assert_eq!(fs::read_to_string(inner.join("a/b/new")).unwrap(), "new");
    let mut assert_denied = |name: &str, arguments: &[Value]| {
        assert!(
            world.call(&format!("World.{name}"), arguments).unwrap_err().is("AccessDenied"),
            "{name} {arguments:?}"
        );
    };
    for path in ["../secret", "link", "up/new", "dangling", "..", secret.to_str().unwrap()] {
        ["Read", "Exists", "Files", "Write", "Create", "Delete"]
            .iter()
            .for_each(|name| assert_denied(name, &[path.into()]));
        assert_denied("Rename", &["old".into(), path.into()]);
        assert_denied("Rename", &[path.into(), "taken".into()]);
    }
    assert_denied("Create", &["missing/../../new".into()]);
    ["", ".", "up/inner"].iter().for_each(|&path| assert_denied("Delete", &[path.into()]));
    assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 2);
    assert_eq!(fs::read_to_string(secret).unwrap(), "secret");
}

#[derive(Clone, Default)]
struct Log(Rc<RefCell<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        assert_ne!(bytes, b"panic\n");
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_log_goes_to_the_granted_output_by_the_end_of_each_call() {
    let (mut world, log) = (instance(WORLD), Log::default());
    world.call("World.Log", &["dropped".into()]).unwrap();
    world.set_grants(&Grants::default().output(log.clone()));
    assert!(world.call("World.Log", &["panic".into()]).unwrap_err().is("InputOutputFailed"));
    world.call("World.Log", &["kept".into()]).unwrap();
    assert!(world.call("World.Log", &["fail".into()]).unwrap_err().is("AssertionFailed"));
    assert_eq!(*log.0.borrow(), b"kept\nfail\n");
}

#[test]
fn tests_may_read_what_is_granted_and_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let tests =
        "--- Notes\nSave Boolean\n\tnot File(\"a\").Exists\n\tSave is Error\n\tFile(\"a\").Write(\"a\")\n\ttrue";
    let project = load(tests).unwrap();
    // A denial satisfies no test.
    assert_eq!(project.test(&Grants::default()).passed, 0);
    assert_eq!(project.test(&Grants::default().files(&folder, FileAccess::Change).unwrap()).passed, 1);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
