//! The last result of each file, and sending those that the client has not seen. Nothing outdated is ever sent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{PublishDiagnosticsNotification, PublishDiagnosticsParams, Uri};
use rustc_hash::{FxHashMap, FxHashSet};
use strict_ide::live::{FileResult, Remark};
use strict_project::Counts;

use crate::diagnostics::{MOST_OF_A_FILE, of_remark};
use crate::documents::Document;
use crate::messages::{self, LeftOut, StatusParams, TestsParams};
use crate::rounds::Stage;
use crate::server::Server;

/// So that a client never has to take in a whole project at once.
const FILES_IN_A_MESSAGE: usize = 100;

#[derive(Default)]
pub struct Results {
    files: FxHashMap<PathBuf, (Arc<FileResult>, Counts)>,
    unpublished: FxHashSet<PathBuf>,
    published: FxHashMap<PathBuf, Published>,
}

/// What the client holds about a file.
struct Published {
    uri: Uri,
    has_diagnostics: bool,
    has_compile_errors: bool,
}

impl Results {
    /// It may be outdated.
    pub fn last(&self, path: &Path) -> Option<&Arc<FileResult>> {
        self.files.get(path).map(|(result, _)| result)
    }

    pub fn all(&self) -> impl Iterator<Item = (&PathBuf, &Arc<FileResult>)> {
        self.files.iter().map(|(path, (result, _))| (path, result))
    }

    pub fn put(&mut self, path: PathBuf, result: Arc<FileResult>) {
        self.mark_unpublished(&path);
        let counts = result.counts();
        self.files.insert(path, (result, counts));
    }

    pub fn remove(&mut self, path: PathBuf) {
        self.files.remove(&path);
        self.unpublished.insert(path);
    }

    pub fn remove_all(&mut self) {
        self.unpublished.extend(self.files.drain().map(|(path, _)| path));
    }

    pub fn mark_unpublished(&mut self, path: &Path) {
        self.unpublished.insert(path.into());
    }
}

impl Server {
    /// The result for the sources as they are now, if it has come.
    pub fn result(&self, path: &Path) -> Option<&Arc<FileResult>> {
        self.results.last(path).filter(|_| self.rounds.is_current(path))
    }

    /// An open document, unless another one of the same file has changed since, or it shows the library.
    pub fn tested_document(&self, uri: &Uri) -> Option<&Document> {
        self.documents
            .get(uri)
            .filter(|document| self.workspace.documents.contains_key(&document.path))
            .filter(|document| self.documents.at(&document.path).is_some_and(|last| last.uri == *uri))
    }

    pub fn publish(&mut self) {
        let mut due: Vec<_> = self.results.unpublished.extract_if(|path| self.rounds.is_current(path)).collect();
        due.sort_by_cached_key(|path| (self.documents.at(path).is_none(), path.clone()));
        due.chunks(FILES_IN_A_MESSAGE).for_each(|paths| self.publish_files(paths));
        let is_announced = self.rounds.take_announcement();
        self.rounds.take_checked().into_iter().for_each(|(path, errors)| self.publish_errors(path, &errors));
        if is_announced || self.rounds.stage == Stage::Finished {
            self.send_status();
        }
        if self.rounds.stage == Stage::Finished {
            self.rounds.stage = Stage::Concluded;
        }
        let shows_any = is_announced || due.first().is_some_and(|path| self.documents.at(path).is_some());
        if shows_any {
            self.refresh_lenses();
        }
    }

    fn publish_files(&mut self, paths: &[PathBuf]) {
        let (mut files, mut removed) = (Vec::new(), Vec::new());
        for path in paths {
            let (result, uri) = (self.results.last(path).cloned(), self.documents.uri(path));
            let earlier = self.results.published.remove(path);
            let (earlier, gone) = match earlier {
                Some(earlier) if result.is_none() || earlier.uri != uri => (None, Some(earlier)),
                earlier => (earlier, None),
            };
            if let Some(Published { uri, has_diagnostics, .. }) = gone {
                if has_diagnostics {
                    self.send_diagnostics(uri.clone(), None, Vec::new());
                }
                removed.push(uri);
            }
            let Some(result) = result else { continue };
            let diagnostics = self.diagnostics(path, &result);
            let version = self.documents.at(path).map(|document| document.version);
            let has_diagnostics = !diagnostics.is_empty();
            if has_diagnostics || version.is_some() || earlier.is_some_and(|earlier| earlier.has_diagnostics) {
                self.send_diagnostics(uri.clone(), version, diagnostics);
            }
            let has_compile_errors = result.remarks.iter().any(|remark| !remark.rule.is_style());
            self.results.published.insert(path.clone(), Published { uri, has_diagnostics, has_compile_errors });
            files.push((path, result));
        }
        if self.settings.results && !(files.is_empty() && removed.is_empty()) {
            let files = files.iter().map(|(path, result)| self.file_tests(path, result)).collect();
            self.client.send_notification(messages::TESTS, TestsParams { files, removed });
        }
    }

    /// For an open document whose tests take long. If it compiled before and still does, its diagnostics stay.
    fn publish_errors(&mut self, path: PathBuf, errors: &[Remark]) {
        let Some(document) = self.documents.at(&path) else { return };
        let (earlier, has_any) = (self.results.published.get(&path), !errors.is_empty());
        let is_news = has_any || earlier.is_some_and(|earlier| earlier.has_compile_errors);
        if !is_news || earlier.is_some_and(|earlier| earlier.uri != document.uri) {
            return;
        }
        let (uri, version, positions) = (document.uri.clone(), document.version, document.positions());
        let diagnostics = errors.iter().take(MOST_OF_A_FILE).map(|error| of_remark(error, &positions)).collect();
        self.send_diagnostics(uri.clone(), Some(version), diagnostics);
        // If the change is undone, the last result holds again, and no new one comes.
        self.results.mark_unpublished(&path);
        self.results.published.insert(path, Published { uri, has_diagnostics: has_any, has_compile_errors: has_any });
    }

    /// For an open document whose result is current and published, when the background work has found more.
    pub fn publish_diagnostics_again(&mut self, path: &Path) {
        let Some((result, document)) = self.result(path).zip(self.documents.at(path)) else { return };
        let (diagnostics, uri, version) = (self.diagnostics(path, result), document.uri.clone(), document.version);
        if let Some(published) = self.results.published.get_mut(path) {
            published.has_diagnostics = !diagnostics.is_empty();
            self.send_diagnostics(uri, Some(version), diagnostics);
        }
    }

    fn send_diagnostics(&mut self, uri: Uri, version: Option<i32>, diagnostics: Vec<gen_lsp_types::Diagnostic>) {
        let diagnostics = diagnostics.into_iter().map(|diagnostic| self.capabilities.fitted(diagnostic)).collect();
        self.client.notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams { uri, version, diagnostics });
    }

    fn send_status(&mut self) {
        if !self.settings.results {
            return;
        }
        let mut all = Counts::default();
        self.results.files.values().for_each(|(_, counts)| all += *counts);
        let Counts { passed, failed, skipped, errors, .. } = all;
        let outdated = self.rounds.outdated.iter().filter_map(|path| Some(&self.results.published.get(path)?.uri));
        let (running, outdated) = (self.rounds.stage < Stage::Finished, outdated.collect());
        let left_out = self.rounds.left_out.iter();
        let left_out =
            left_out.map(|left| LeftOut { uri: self.documents.uri(left.path.as_ref()), reason: left.reason });
        let status = StatusParams { running, outdated, passed, failed, skipped, errors, left_out: left_out.collect() };
        self.client.send_notification(messages::STATUS, status);
    }
}
