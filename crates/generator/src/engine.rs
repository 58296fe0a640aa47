//! A way to run programs, kept alive in a worker process.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use crate::worker::{END_OF_OUTPUT, Outcome, Request};

/// Generated programs need a small fraction of this, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    pub output: String,
    pub outcome: Outcome,
}

pub(crate) struct Engine {
    executable: PathBuf,
    worker: Option<Worker>,
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    answers: Receiver<Answer>,
}

impl Engine {
    pub fn new(executable: &Path) -> Engine {
        Engine { executable: executable.into(), worker: None }
    }

    pub fn ask(&mut self, request: &Request) -> io::Result<Answer> {
        let mut worker = self.worker.take().map_or_else(|| self.start(), Ok)?;
        writeln!(worker.requests, "{}", serde_json::to_string(request)?)?;
        let broken = |how: String| Answer { output: String::new(), outcome: Outcome::Broke(how) };
        let answer = match worker.answers.recv_timeout(PATIENCE) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Timeout) => broken("did not end".into()),
            Err(RecvTimeoutError::Disconnected) => broken(format!("crashed with {}", worker.process.wait()?)),
        };
        if !matches!(answer.outcome, Outcome::Broke(_)) {
            self.worker = Some(worker);
        }
        Ok(answer)
    }

    fn start(&self) -> io::Result<Worker> {
        let mut command = Command::new(&self.executable);
        let mut process = command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (requests, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || read_answers(output, &sender));
        Ok(Worker { process, requests, answers })
    }
}

fn read_answers(stream: ChildStdout, answers: &Sender<Answer>) -> Option<()> {
    let mut output = String::new();
    for line in BufReader::new(stream).split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).into_owned();
        match line.split_once(END_OF_OUTPUT) {
            Some((_, outcome)) => {
                let outcome = serde_json::from_str(outcome).ok()?;
                answers.send(Answer { output: std::mem::take(&mut output), outcome }).ok()?;
            }
            None => output += &(line + "\n"),
        }
    }
    Some(())
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if the process is gone already.
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
