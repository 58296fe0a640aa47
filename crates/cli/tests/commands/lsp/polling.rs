//! The server and `watch` follow the disk on a system that tells them nothing.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::json;

use super::editor::{Editor, Project, uri};

/// A library for `LD_PRELOAD` in which this function of the C library fails.
fn failing(function: &str, project: &Project) -> PathBuf {
    let (source, library) = (project.root.with_file_name("failing.c"), project.root.with_file_name("failing.so"));
    std::fs::write(&source, format!("#include <errno.h>\nint {function}() {{ errno = ENOSPC; return -1; }}\n"))
        .unwrap();
    assert!(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status().unwrap().success());
    library
}

const ONE: &str = "One Number\n\tOne is 1\n\t1\n";
const FAILING_CALLS: [&str; 2] = ["inotify_init1", "inotify_add_watch"];

#[test]
fn without_inotify_the_server_polls() {
    for function in FAILING_CALLS {
        let project = Project::new(&[("First", ONE)]);
        let server = Editor::launch_with(|server| _ = server.env("LD_PRELOAD", failing(function, &project)));
        let mut editor = server.initialised(json!({ "rootUri": uri(&project.root) }));
        project.write("First", ONE.replace("\t1", "\t22"));
        editor.wait_until(|shown| shown.status["failed"] == 1);
        project.write("new/deep/Second", ONE);
        editor.wait_until(|shown| shown.status["passed"] == 1);
        std::fs::remove_dir_all(project.root.join("new")).unwrap();
        editor.wait_until(|shown| shown.status["passed"] == 0);
        assert_eq!(editor.shown.messages(), [""; 0]);
    }
}

#[test]
fn without_inotify_watch_polls() {
    for function in FAILING_CALLS {
        let project = Project::new(&[("First", ONE)]);
        let mut command = Command::new("timeout");
        command.args(["60", env!("CARGO_BIN_EXE_strict"), "watch", "--no-cache"]).current_dir(&project.root);
        let mut watch = command.env("LD_PRELOAD", failing(function, &project)).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("1 passed")));
        project.write("First", ONE.replace("\t1", "\t22"));
        assert!(lines.any(|line| line.contains("1 failed")));
        // It ends at the next verdict that nobody reads.
        drop(lines);
        project.write("First", ONE);
        watch.wait().unwrap();
    }
}
