//! The server ends with its editor.

use std::process::{Command, Stdio};

use serde_json::json;

use super::editor::Editor;

#[test]
fn the_server_ends_when_the_editors_process_has() {
    for is_on_command_line in [true, false] {
        let mut parent = Command::new(env!("CARGO_BIN_EXE_strict")).arg("eval").stdin(Stdio::piped()).spawn().unwrap();
        let mut editor = match is_on_command_line {
            true => Editor::launch_with(|server| _ = server.arg(format!("--clientProcessId={}", parent.id())))
                .initialised(json!({ "processId": null })),
            false => Editor::start_with(json!({ "processId": parent.id() })),
        };
        editor.settle();
        // Waiting closes its input.
        parent.wait().unwrap();
        editor.wait_for_exit();
        assert_eq!(editor.server.wait().unwrap().code(), Some(1));
    }
}
