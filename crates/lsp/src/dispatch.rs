//! Gives each message to its handler. A request is answered at once, when results have come, or by a thread of its own.

use std::fmt::Display;
use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gen_lsp_types::Uri;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::server::{Phase, Server};
use crate::threads::{self, guarded};
use crate::{actions, commands, formatting, hints, hover, lenses, navigation, synchronise};

pub type Answer<T> = Result<T, Unanswered>;
type Handler = fn(&mut Server, &Request) -> Answer<Value>;

/// Why a handler gives no result.
pub enum Unanswered {
    Error(ErrorCode, String),
    /// It is called again after each event, and at the deadline if there is one.
    Waiting(Option<Instant>),
    /// A thread will answer.
    Delegated,
}

impl Unanswered {
    /// The reason is for the user.
    pub fn failed(reason: impl Display) -> Unanswered {
        Unanswered::Error(ErrorCode::RequestFailed, reason.to_string())
    }
}

#[derive(Default)]
pub struct Requests {
    /// The one being handled, and when it came.
    current: Option<(RequestId, Instant)>,
    waiting: Vec<Waiting>,
    /// Each with the flag that cancels it.
    delegated: FxHashMap<RequestId, Arc<AtomicBool>>,
}

struct Waiting {
    request: Request,
    since: Instant,
    deadline: Option<Instant>,
}

impl Requests {
    pub fn deadline(&self) -> Option<Instant> {
        self.waiting.iter().filter_map(|waiting| waiting.deadline).min()
    }

    /// Has the current request wait for something, but only until it is as old as `patience`.
    pub fn wait_unless(&self, is_ready: bool, patience: Duration) -> Answer<()> {
        let deadline = self.current.as_ref().map(|(_, since)| *since + patience);
        if is_ready || deadline <= Some(Instant::now()) { Ok(()) } else { Err(Unanswered::Waiting(deadline)) }
    }
}

pub fn parse<T: DeserializeOwned>(params: &Value) -> Answer<T> {
    T::deserialize(params).map_err(|error| Unanswered::Error(ErrorCode::InvalidParams, error.to_string()))
}

pub fn encode(result: impl Serialize) -> Value {
    serde_json::to_value(result).expect("plain data always encodes")
}

fn call<Params: DeserializeOwned, T: Serialize>(
    server: &mut Server,
    params: &Value,
    handler: fn(&mut Server, Params) -> Answer<T>,
) -> Answer<Value> {
    handler(server, parse(params)?).map(encode)
}

impl Server {
    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Request(request) => self.handle(request, Instant::now(), Server::route),
            Message::Notification(notification) => self.handle_notification(notification),
            Message::Response(_) => {}
        }
    }

    fn route(&mut self, Request { method, params, .. }: &Request) -> Answer<Value> {
        let refuse = |code, reason: &str| Err(Unanswered::Error(code, reason.into()));
        match (self.phase, method.as_str()) {
            (Phase::Uninitialised, "initialize") => return self.initialise(params.clone()),
            (Phase::Uninitialised, _) => return refuse(ErrorCode::ServerNotInitialized, "initialize comes first"),
            (Phase::Serving, "initialize") => return refuse(ErrorCode::InvalidRequest, "initialize comes only once"),
            (Phase::Serving, "shutdown") => {
                self.shut_down();
                return Ok(Value::Null);
            }
            (Phase::Serving, _) => {}
            (Phase::ShutDown | Phase::Exited(_), _) => {
                return refuse(ErrorCode::InvalidRequest, "the server is shut down");
            }
        }
        match method.as_str() {
            "textDocument/hover" => call(self, params, hover::hover),
            "textDocument/inlayHint" => call(self, params, hints::inlay_hints),
            "textDocument/codeLens" => call(self, params, lenses::code_lenses),
            "textDocument/formatting" => call(self, params, formatting::format),
            "textDocument/codeAction" => call(self, params, actions::code_actions),
            "codeAction/resolve" => call(self, params, actions::resolve),
            "workspace/executeCommand" => call(self, params, commands::execute),
            _ => navigation::route(self, method, params),
        }
    }

    fn handle_notification(&mut self, Notification { method, params }: Notification) {
        let outcome = match method.as_str() {
            "exit" => return self.exit(),
            _ if self.phase != Phase::Serving => return,
            "initialized" => return self.note_input(),
            "$/cancelRequest" if let Ok(id) = parse(&params["id"]) => return self.cancel(&id),
            "textDocument/didChange" => return synchronise::change(self, &params),
            "textDocument/didOpen" => parse(&params).map(|params| synchronise::open(self, params)),
            "textDocument/didClose" => parse(&params).map(|params| synchronise::close(self, params)),
            "workspace/didChangeWatchedFiles" => parse(&params).map(|params| synchronise::change_files(self, params)),
            "workspace/didChangeWorkspaceFolders" => {
                parse(&params).map(|params| synchronise::change_folders(self, params))
            }
            "workspace/didChangeConfiguration" => {
                parse(&params).map(|params| synchronise::change_settings(self, params))
            }
            _ => return,
        };
        if let Err(Unanswered::Error(_, reason)) = outcome {
            self.client.log(format!("{method} is ignored: {reason}"));
        }
    }

    fn handle(&mut self, request: Request, since: Instant, handler: Handler) {
        self.requests.current = Some((request.id.clone(), since));
        match guarded(|| handler(self, &request)) {
            Ok(Err(Unanswered::Waiting(deadline))) => self.requests.waiting.push(Waiting { request, since, deadline }),
            outcome => self.conclude(&request.id, outcome),
        }
    }

    fn conclude(&mut self, id: &RequestId, outcome: Result<Answer<Value>, String>) {
        match outcome {
            Ok(Ok(result)) => self.client.answer(id, result),
            Ok(Err(Unanswered::Error(code, reason))) => self.client.refuse(id, code, &reason),
            Ok(Err(Unanswered::Waiting(_) | Unanswered::Delegated)) => {}
            Err(fault) => self.client.refuse(id, ErrorCode::InternalError, &fault),
        }
    }

    pub fn retry_requests(&mut self) {
        for Waiting { request, since, .. } in take(&mut self.requests.waiting) {
            self.handle(request, since, Server::route);
        }
    }

    /// Has a new thread do `work` for the current request, and then `finish` answer it here, unless it was cancelled.
    pub fn delegate<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&AtomicBool) -> T + Send + 'static,
        finish: impl FnOnce(&mut Server, T) -> Answer<Value> + Send + 'static,
    ) -> Unanswered {
        let (id, _) = self.requests.current.clone().expect("only a handler delegates");
        let (cancelled, events, key) = (Arc::<AtomicBool>::default(), self.events.clone(), id.clone());
        let flag = Arc::clone(&cancelled);
        let started = threads::spawn("request", move || {
            let done = guarded(|| work(&flag));
            events.post(move |server| {
                if !flag.load(Relaxed) {
                    server.requests.delegated.remove(&id);
                    let outcome = done.and_then(|done| guarded(|| finish(server, done)));
                    server.conclude(&id, outcome);
                }
            });
        });
        if let Err(error) = started {
            return Unanswered::failed(format_args!("cannot start a thread: {error}"));
        }
        self.requests.delegated.insert(key, cancelled);
        Unanswered::Delegated
    }

    fn cancel(&mut self, id: &RequestId) {
        let was_waiting = self.requests.waiting.extract_if(.., |waiting| waiting.request.id == *id).count() > 0;
        let flag = self.requests.delegated.remove(id);
        if let Some(flag) = &flag {
            flag.store(true, Relaxed);
        }
        if was_waiting || flag.is_some() {
            self.client.refuse(id, ErrorCode::RequestCanceled, "the request was cancelled");
        }
    }

    pub fn cancel_requests(&mut self) {
        let waiting = self.requests.waiting.iter().map(|waiting| &waiting.request.id);
        let all: Vec<_> = waiting.chain(self.requests.delegated.keys()).cloned().collect();
        all.iter().for_each(|id| self.cancel(id));
    }

    /// The positions in a waiting request mean nothing once its document has changed.
    pub fn drop_requests_about(&mut self, uri: &Uri) {
        let is_about = |waiting: &mut Waiting| waiting.request.params["textDocument"]["uri"] == uri.as_ref();
        for Waiting { request, .. } in self.requests.waiting.extract_if(.., is_about) {
            self.client.refuse(request.id, ErrorCode::ContentModified, "the document has changed");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, BufReader};
    use std::sync::mpsc;

    use serde_json::json;

    use super::*;
    use crate::client::Client;
    use crate::threads::Events;

    #[test]
    fn a_panic_costs_only_its_request() {
        let handlers: [Handler; 4] = [
            |_, _| panic!("in the handler"),
            |server, _| Err(server.delegate::<()>(|_| panic!("on its thread"), |_, ()| Ok(Value::Null))),
            |server, _| Err(server.delegate(|_| (), |_, ()| panic!("in its answer"))),
            |server, _| Err(server.delegate(|_| 7, |_, number| Ok(json!(number)))),
        ];
        let ((sender, inbox), (responses, output)) = (mpsc::channel(), io::pipe().unwrap());
        let mut server = Server::new(Client::new(Box::new(output)), Events(sender)).unwrap();
        for (id, handler) in (0..).zip(handlers) {
            server.handle(Request::new(RequestId::from(id), "any".into(), ()), Instant::now(), handler);
            while !server.requests.delegated.is_empty() {
                inbox.recv_timeout(Duration::from_secs(60)).unwrap()(&mut server);
            }
        }
        drop(server);
        let mut responses = BufReader::new(responses);
        let responses: Vec<_> = std::iter::from_fn(|| Message::read(&mut responses).unwrap()).map(encode).collect();
        let fault = |id: i32, place: &str| {
            let message = format!("Strict itself failed, please report this: {place}");
            json!({ "id": id, "error": { "code": ErrorCode::InternalError as i32, "message": message } })
        };
        let faults = [fault(0, "in the handler"), fault(1, "on its thread"), fault(2, "in its answer")];
        assert_eq!(responses, [&faults[..], &[json!({ "id": 3, "result": 7 })]].concat());
    }
}
