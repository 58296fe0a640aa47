//! The server's state, its loop, and its life from `initialize` to `exit`.

use std::io::{self, BufReader};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use gen_lsp_types::Uri;
use lsp_server::ErrorCode;
use serde_json::{Value, json};
use strict_ide::live::Workspace;
use strict_project::Untested;

use crate::background::Background;
use crate::capabilities::Capabilities;
use crate::client::Client;
use crate::dispatch::{Answer, Requests, Unanswered, parse};
use crate::documents::Documents;
use crate::results::Results;
use crate::rounds::{self, Orders, Rounds};
use crate::settings::Settings;
use crate::threads::{self, Event, Events, guarded};
use crate::{actions, commands, framing, navigation, uri};

/// While events keep coming, what they bring is sent this often.
const LONGEST_BATCH: Duration = Duration::from_millis(5);

pub struct Server {
    pub phase: Phase,
    pub client: Client,
    pub capabilities: Capabilities,
    pub settings: Settings,
    pub documents: Documents,
    /// The documents and folders, as other threads get them.
    pub workspace: Workspace,
    pub results: Results,
    pub rounds: Rounds,
    pub orders: Orders,
    pub background: Background,
    pub requests: Requests,
    pub events: Events,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Uninitialised,
    Serving,
    ShutDown,
    Exited(u8),
}

/// Serves standard input and output until the client is done, and gives the exit code.
pub fn serve(client_process: Option<i32>) -> io::Result<u8> {
    let (sender, inbox) = mpsc::channel::<Event>();
    let mut server = Server::new(Client::new(Box::new(io::stdout())), Events(sender))?;
    if let Some(process) = client_process {
        server.exit_with(process);
    }
    let events = server.events.clone();
    threads::spawn("input", move || read_input(&events))?;
    loop {
        let patience = server.next_deadline().map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
        let first = inbox.recv_timeout(patience);
        assert!(!matches!(first, Err(RecvTimeoutError::Disconnected)), "the server holds a sender");
        let started = Instant::now();
        let more = std::iter::from_fn(|| (started.elapsed() < LONGEST_BATCH).then(|| inbox.try_recv().ok())?);
        let catch_up: Event = Box::new(Server::catch_up);
        for event in first.into_iter().chain(more).chain([catch_up]) {
            if let Err(fault) = guarded(|| event(&mut server)) {
                server.client.log(fault);
            }
        }
        server.client.flush();
        if server.client.is_gone {
            server.exit();
        }
        if let Phase::Exited(code) = server.phase {
            server.workspace.remove_temporary_folder();
            return Ok(code);
        }
    }
}

fn read_input(events: &Events) {
    let mut input = BufReader::with_capacity(1 << 16, io::stdin());
    while let Some(message) = framing::read(&mut input) {
        events.post(|server| match message {
            Ok(message) => server.receive(message),
            Err(malformed) => server.client.refuse(malformed.id, malformed.code, &malformed.reason),
        });
    }
    events.post(Server::exit);
}

impl Server {
    pub fn new(client: Client, events: Events) -> io::Result<Server> {
        Ok(Server {
            phase: Phase::Uninitialised,
            client,
            capabilities: Capabilities::default(),
            settings: Settings::new(&Value::Null),
            documents: Documents::default(),
            workspace: Workspace::default(),
            results: Results::default(),
            rounds: Rounds::default(),
            orders: rounds::start(events.clone())?,
            background: Background::new()?,
            requests: Requests::default(),
            events,
        })
    }

    fn next_deadline(&self) -> Option<Instant> {
        let deadlines = [self.rounds.deadline(), self.background_deadline(), self.requests.deadline()];
        deadlines.into_iter().flatten().min().filter(|_| self.phase == Phase::Serving)
    }

    /// Does what the last events, or the time, have made due.
    fn catch_up(&mut self) {
        if self.phase == Phase::Serving {
            self.order_round();
            self.publish();
            self.start_background_work();
            self.retry_requests();
        }
    }

    /// To be called after each change to the documents, the folders or the settings.
    pub fn note_input(&mut self) {
        self.workspace.folders = self.documents.folders.iter().map(|folder| folder.path.clone()).collect();
        self.workspace.documents = self.documents.texts();
        self.workspace.untested = if self.settings.allow_untested { Untested::Allowed } else { Untested::Refused };
        self.rounds.cancel();
        self.background.postpone();
    }

    pub fn initialise(&mut self, mut params: Value) -> Answer<Value> {
        if !params.is_object() {
            return Err(Unanswered::Error(ErrorCode::InvalidParams, "initialize takes an object".into()));
        }
        self.capabilities = Capabilities::new(params["capabilities"].take());
        if let Ok(process) = parse(&params["processId"]) {
            self.exit_with(process);
        }
        self.settings = Settings::new(&params["initializationOptions"]);
        let folders = params["workspaceFolders"].as_array().filter(|folders| !folders.is_empty());
        let uris = folders.map_or(vec![&params["rootUri"]], |all| all.iter().map(|folder| &folder["uri"]).collect());
        uris.into_iter().filter_map(Value::as_str).for_each(|uri| self.documents.add_folder(&Uri::from(uri)));
        if let Some(root) = params["rootPath"].as_str().filter(|_| self.documents.folders.is_empty()) {
            self.documents.add_folder(&uri::of_path(root.as_ref()));
        }
        self.phase = Phase::Serving;
        let server = json!({ "name": "strict", "version": env!("CARGO_PKG_VERSION") });
        Ok(json!({ "capabilities": self.own_capabilities(), "serverInfo": server }))
    }

    fn own_capabilities(&self) -> Value {
        const INCREMENTAL: u8 = 2;
        let mut capabilities = json!({
            "positionEncoding": self.capabilities.encoding.name(),
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            "hoverProvider": true,
            "inlayHintProvider": true,
            "codeLensProvider": { "resolveProvider": false },
            "documentFormattingProvider": true,
            "codeActionProvider": actions::capability(&self.capabilities),
            "executeCommandProvider": { "commands": commands::NAMES },
        });
        for (name, options) in navigation::capabilities(&self.capabilities) {
            capabilities[name] = options;
        }
        if self.capabilities.supports("/workspace/fileOperations/willRename") {
            capabilities["workspace"]["fileOperations"] = navigation::file_operations();
        }
        capabilities
    }

    pub fn shut_down(&mut self) {
        self.rounds.cancel();
        self.cancel_requests();
        self.phase = Phase::ShutDown;
    }

    pub fn exit(&mut self) {
        if !matches!(self.phase, Phase::Exited(_)) {
            self.phase = Phase::Exited(u8::from(self.phase != Phase::ShutDown));
        }
    }
}
