//! Runs calls of tools, a few at a time, each in a process that ends when it is cancelled or out of time.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::answer::failure;
use crate::messages::{ErrorCode, Reply};

const AT_ONCE: usize = 4;
const MOST_WAITING: usize = 256;
/// The end of the input asks a server to exit promptly. This still answers a script that pipes in a quick call.
const GRACE: Duration = Duration::from_secs(1);

/// How to start a process that runs `answer_one_call`.
pub struct Worker {
    pub program: PathBuf,
    pub arguments: &'static [&'static str],
    pub folder: PathBuf,
    pub time_limit: Duration,
}

enum Event {
    Cancelled,
    InputEnded,
    TimedOut,
    /// With the process's output.
    Ended(Vec<u8>),
}

struct PendingCall {
    key: String,
    parameters: Value,
    reply: Reply,
    /// The way to `events`, for the thread that reads the process's answer.
    sender: Sender<Event>,
    events: Receiver<Event>,
}

/// The calls that have no response yet, by their ids.
#[derive(Default)]
struct Open(Mutex<HashMap<String, Sender<Event>>>);

impl Open {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Sender<Event>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Calls<'o> {
    waiting: SyncSender<PendingCall>,
    open: &'o Open,
}

impl Calls<'_> {
    /// Returns once `serve` has, and all its calls have ended or were stopped.
    pub fn with<T>(worker: &Worker, serve: impl FnOnce(&Calls) -> T) -> T {
        let ((waiting, queue), open) = (mpsc::sync_channel::<PendingCall>(MOST_WAITING), Open::default());
        let queue = Mutex::new(queue);
        let next = || queue.lock().ok()?.recv().ok();
        thread::scope(|scope| {
            // Nothing is sent: the channel closes when the last thread has ended.
            let (at_work, all_ended) = mpsc::channel::<()>();
            for at_work in vec![at_work; AT_ONCE] {
                scope.spawn(|| {
                    let _at_work = at_work;
                    while let Some(call) = next() {
                        let result = worker.run(&call);
                        open.lock().remove(&call.key);
                        if let Some(result) = result {
                            call.reply.succeed(result);
                        }
                    }
                });
            }
            let served = serve(&Calls { waiting, open: &open });
            _ = all_ended.recv_timeout(GRACE);
            for events in open.lock().values() {
                _ = events.send(Event::InputEnded);
            }
            served
        })
    }

    pub fn start(&self, parameters: Value, reply: Reply) {
        let key = reply.id.clone().unwrap_or_default().to_string();
        if self.open.lock().contains_key(&key) {
            return reply.fail(ErrorCode::InvalidRequest, "a call with this id is still running");
        }
        let (sender, events) = mpsc::channel();
        self.open.lock().insert(key.clone(), sender.clone());
        if let Err(refused) = self.waiting.try_send(PendingCall { key, parameters, reply, sender, events }) {
            let (mpsc::TrySendError::Full(call) | mpsc::TrySendError::Disconnected(call)) = refused;
            self.open.lock().remove(&call.key);
            call.reply.succeed(failure(&format!("{MOST_WAITING} calls are waiting already; try again later")));
        }
    }

    /// The call gets no response.
    pub fn cancel(&self, id: &Value) {
        if let Some(events) = self.open.lock().get(&id.to_string()) {
            _ = events.send(Event::Cancelled);
        }
    }
}

impl Worker {
    /// Nothing for a call that was cancelled.
    fn run(&self, call: &PendingCall) -> Option<Value> {
        // The call may have been stopped while it waited.
        match call.events.try_recv().or_else(|_| self.ask(call)) {
            Ok(Event::Cancelled) => None,
            Ok(Event::InputEnded) => Some(failure("the call was stopped, because the server's input has ended")),
            Ok(Event::Ended(output)) => Some(serde_json::from_slice(&output).unwrap_or_else(|_| {
                failure("the process of this call crashed or was killed; the server's standard error may say why")
            })),
            Ok(Event::TimedOut) => Some(failure(&format!(
                "this took more than {} s and was stopped; ask about one file or a smaller folder",
                self.time_limit.as_secs_f64()
            ))),
            Err(error) => Some(failure(&format!("cannot start `{}`: {error}", self.program.display()))),
        }
    }

    fn ask(&self, call: &PendingCall) -> io::Result<Event> {
        let mut command = Command::new(&self.program);
        command.args(self.arguments).current_dir(&self.folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let (Some(mut input), Some(mut output)) = (child.stdin.take(), child.stdout.take()) else {
            unreachable!("both are pipes")
        };
        let (request, ended) = (format!("{}\n", call.parameters), call.sender.clone());
        // The input stays open: its end tells the process that the server is gone.
        let talk = thread::Builder::new().spawn(move || {
            let mut answer = Vec::new();
            _ = input.write_all(request.as_bytes()).and_then(|()| output.read_to_end(&mut answer));
            _ = ended.send(Event::Ended(answer));
        });
        let event = talk.map(|_| call.events.recv_timeout(self.time_limit).unwrap_or(Event::TimedOut));
        _ = child.kill();
        child.wait()?;
        event
    }
}
