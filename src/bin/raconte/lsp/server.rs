//! The server's life: it follows the editor's files, and keeps their diagnostics up to date.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::time::Duration;
use std::{io, thread};

use gen_lsp_types::{self as lsp, LspNotificationMethod as Notice};
use lsp_server::{ErrorCode, Message, Notification, Request};
use raconte::Format;
use raconte::editor::{Problem, Workspace};
use serde_json::{Value, json};

use super::client::Client;
use super::requests::{self, Refusal};
use super::uri::{self, Uris};
use super::wire;

/// How long the checker searches after a save.
const CHECKING_TIME: Duration = Duration::from_secs(3);

pub enum Event {
    /// With the response to one that is malformed.
    Message(Result<Message, Value>),
    /// What the checker has found in this revision of the story with this main file.
    Checked(u64, PathBuf, Vec<Problem>),
    Closed,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

pub struct Server {
    stage: Stage,
    events: Sender<Event>,
    workspace: Workspace,
    uris: Uris,
    client: Client,
    /// Counts edits and saves. A check stops once it is of an earlier revision.
    revision: Arc<AtomicU64>,
    /// The files that were saved since the last edit, and whether their stories' check has yet to start.
    saved: BTreeSet<PathBuf>,
    is_check_due: bool,
    /// By main file.
    findings: BTreeMap<PathBuf, Vec<Problem>>,
    /// What the editor shows.
    published: BTreeMap<PathBuf, Vec<lsp::Diagnostic>>,
    /// The files that the editor is told about even if nothing has changed, so that it knows an edit was seen.
    touched: BTreeSet<PathBuf>,
    is_stale: bool,
}

impl Server {
    pub fn new(events: Sender<Event>) -> Self {
        Self {
            stage: Stage::Starting,
            events,
            workspace: Workspace::default(),
            uris: Uris::default(),
            client: Client::default(),
            revision: Arc::default(),
            saved: BTreeSet::new(),
            is_check_due: false,
            findings: BTreeMap::new(),
            published: BTreeMap::new(),
            touched: BTreeSet::new(),
            is_stale: false,
        }
    }

    /// The exit status, once it is time to stop.
    pub fn handle(&mut self, event: Event) -> io::Result<Option<ExitCode>> {
        let status = if self.stage == Stage::ShutDown { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        match event {
            Event::Closed => return Ok(Some(status)),
            Event::Message(Ok(Message::Notification(note))) if note.method == "exit" => return Ok(Some(status)),
            Event::Message(Ok(Message::Notification(note))) if self.stage == Stage::Serving => self.notice(note)?,
            Event::Message(Ok(Message::Request(request))) => {
                self.publish()?;
                wire::write(match self.answer(&request) {
                    Ok(result) => json!({ "id": request.id, "result": result }),
                    Err((code, message)) => {
                        json!({ "id": request.id, "error": { "code": code as i32, "message": message } })
                    }
                })?;
            }
            Event::Message(Ok(_)) => {}
            Event::Message(Err(response)) => wire::write(response)?,
            Event::Checked(revision, main, findings) => {
                if revision == self.revision.load(Ordering::Relaxed) {
                    self.findings.insert(main, findings);
                    self.is_stale = true;
                }
            }
        }
        Ok(None)
    }

    fn answer(&mut self, Request { method, params, .. }: &Request) -> Result<Value, Refusal> {
        match (self.stage, method.as_str()) {
            (Stage::Starting, "initialize") => {
                self.stage = Stage::Serving;
                self.client = Client(params["capabilities"].clone());
                let info = lsp::ServerInfo::new("raconte".into(), Some(env!("CARGO_PKG_VERSION").into()));
                Ok(json!(lsp::InitializeResult::new(self.client.offer(), Some(info))))
            }
            (Stage::Starting, _) => Err((ErrorCode::ServerNotInitialized, "Send `initialize` first.".into())),
            (Stage::ShutDown, _) => Err((ErrorCode::InvalidRequest, "The server has been shut down.".into())),
            (Stage::Serving, "initialize") => Err((ErrorCode::InvalidRequest, "The server has started.".into())),
            (Stage::Serving, "shutdown") => {
                self.stage = Stage::ShutDown;
                self.revise();
                self.is_stale = false;
                Ok(Value::Null)
            }
            (Stage::Serving, _) => catch_unwind(AssertUnwindSafe(|| {
                requests::answer(&mut self.workspace, &self.uris, &self.client, method, params)
            }))
            .unwrap_or_else(|_| Err((ErrorCode::InternalError, "This is a fault of raconte.".into()))),
        }
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        match (method.as_str().into(), uri::path(uri)) {
            (Notice::Initialized, _) if self.client.watches_files() => return wire::write(watching()),
            (Notice::WorkspaceDidChangeWatchedFiles, _) => {
                // The editor reports its own saves too, which must not cost their findings.
                self.workspace.look_again();
                self.is_check_due = true;
                self.revise();
            }
            (Notice::TextDocumentDidOpen, Some(path)) if let Some(text) = params["textDocument"]["text"].as_str() => {
                self.uris.learn(uri);
                self.edit(&path, text);
                self.forget_checks_if_unsaved(&path);
            }
            (Notice::TextDocumentDidChange, Some(path)) if let Some(text) = whole_text(&params) => {
                self.forget_checks();
                self.edit(&path, text);
            }
            (Notice::TextDocumentDidSave, Some(path)) => {
                self.workspace.look_again();
                self.saved.insert(path);
                self.is_check_due = true;
                self.revise();
            }
            (Notice::TextDocumentDidClose, Some(path)) => {
                self.forget_checks_if_unsaved(&path);
                self.workspace.close(&path);
                self.is_stale = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn edit(&mut self, path: &Path, text: &str) {
        self.workspace.edit(path, text);
        self.touched.insert(path.to_owned());
        self.is_stale = true;
    }

    /// Opening a file to look at a finding, or closing it again, is no edit.
    fn forget_checks_if_unsaved(&mut self, path: &Path) {
        if self.workspace.is_unsaved(path) {
            self.forget_checks();
        }
    }

    fn forget_checks(&mut self) {
        self.saved.clear();
        self.revise();
    }

    /// Stops any check, and drops what it has found.
    fn revise(&mut self) {
        self.revision.fetch_add(1, Ordering::Relaxed);
        self.findings.clear();
        self.is_stale = true;
    }

    /// Tells the editor of every file whose diagnostics have changed, and starts the check that is due.
    pub fn publish(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.is_stale) {
            return Ok(());
        }
        let compile = || {
            if std::mem::take(&mut self.is_check_due) {
                self.check();
            }
            let stories = self.workspace.stories();
            let mains: BTreeSet<_> = stories.iter().map(|story| story.main().to_owned()).collect();
            (mains, stories.iter().flat_map(|story| story.problems()).collect::<Vec<_>>())
        };
        // The panic's message has gone to the editor's log, and the next keystroke may well compile.
        let Ok((mains, problems)) = catch_unwind(AssertUnwindSafe(compile)) else { return Ok(()) };
        self.findings.retain(|main, _| mains.contains(main));
        let mut problems: Vec<_> = problems.iter().chain(self.findings.values().flatten()).collect();
        problems.sort_by_key(|(_, diagnostic)| diagnostic.range);
        // Two stories may share a file, and its faults.
        let (mut current, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
        for (path, diagnostic) in problems.into_iter().filter(|&problem| seen.insert(problem)) {
            current.entry(path.clone()).or_default().push(diagnostic.clone());
        }
        let mut paths = std::mem::take(&mut self.touched);
        let known = current.keys().chain(self.published.keys());
        paths.extend(known.filter(|&path| current.get(path) != self.published.get(path)).cloned());
        self.published = current;
        paths.iter().try_for_each(|path| self.send_diagnostics(path))
    }

    fn send_diagnostics(&self, path: &Path) -> io::Result<()> {
        let diagnostics = self.published.get(path).cloned().unwrap_or_default();
        let params = lsp::PublishDiagnosticsParams::new(self.uris.of(path), None, diagnostics);
        wire::write(json!({ "method": Notice::TextDocumentPublishDiagnostics, "params": params }))
    }

    fn check(&mut self) {
        let documents = self.saved.iter().filter_map(|path| self.workspace.document(path));
        let stories: BTreeMap<_, _> =
            documents.map(|it| (it.analysis().main().to_owned(), it.analysis().clone())).collect();
        let (events, latest) = (self.events.clone(), self.revision.clone());
        let revision = latest.load(Ordering::Relaxed);
        thread::spawn(move || {
            let is_current = || latest.load(Ordering::Relaxed) == revision;
            for (main, story) in stories.into_iter().take_while(|_| is_current()) {
                _ = events.send(Event::Checked(revision, main, story.check(CHECKING_TIME, is_current)));
            }
        });
    }
}

/// The server asks for a file's whole text with each change, so that the two can never drift apart.
fn whole_text(params: &Value) -> Option<&str> {
    params["contentChanges"].as_array()?.last().filter(|change| change["range"].is_null())?["text"].as_str()
}

/// Asks the editor to report changes to story files that are not open.
fn watching() -> Value {
    let extensions: BTreeSet<_> = Format::all().flat_map(Format::extensions).copied().chain(["toml"]).collect();
    let pattern = format!("**/*.{{{}}}", Vec::from_iter(extensions).join(","));
    let options =
        lsp::DidChangeWatchedFilesRegistrationOptions::new(vec![lsp::FileSystemWatcher::new(pattern.into(), None)]);
    let method = Notice::WorkspaceDidChangeWatchedFiles.to_string();
    let params =
        lsp::RegistrationParams::new(vec![lsp::Registration::new("files".into(), method, Some(json!(options)))]);
    json!({ "id": "files", "method": lsp::LspRequestMethod::ClientRegisterCapability, "params": params })
}
