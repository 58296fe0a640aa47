//! Code actions. Listing them runs no code: an edit that needs a run is made only when the user picks its action.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use gen_lsp_types::{self as lsp, CodeAction, CodeActionKind as Kind, Diagnostic, TextEdit, Uri, WorkspaceEdit};
use lsp_server::ErrorCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strict_ide::live::{FileResult, Fix, MethodBody, apply_fixes};
use strict_project::Rule;

use crate::capabilities::Capabilities;
use crate::dispatch::{Answer, Unanswered, encode, parse};
use crate::documents::Document;
use crate::server::Server;
use crate::{commands, diagnostics, formatting};

const PATIENCE: Duration = Duration::from_millis(500);
/// For a selection that spans many methods.
const MOST_ACTIONS: usize = 50;

/// An edit that is yet to be made. It travels to the client and back.
#[derive(Serialize, Deserialize)]
struct Deferred {
    uri: Uri,
    version: i32,
    task: EditTask,
}

/// The argument of the command that stands for an action.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Commanded {
    Deferred(Deferred),
    Ready { uri: Uri, version: i32, edit: WorkspaceEdit },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum EditTask {
    FillExpected { line: u32 },
    AddTest { method: usize },
    SuggestBody { method: usize },
}

struct Offers<'o> {
    server: &'o Server,
    document: &'o Document,
    result: &'o FileResult,
    /// Counted from 1.
    lines: RangeInclusive<u32>,
    actions: Vec<CodeAction>,
}

pub fn capability(client: &Capabilities) -> Value {
    if !client.takes_action_literals() {
        return true.into();
    }
    json!({ "resolveProvider": true, "codeActionKinds": [Kind::QuickFix, Kind::RefactorRewrite, Kind::SourceFixAll] })
}

pub fn code_actions(
    server: &mut Server,
    params: lsp::CodeActionParams,
) -> Answer<Option<Vec<lsp::CodeActionResponse>>> {
    let Some(document) = server.tested_document(&params.text_document.uri) else { return Ok(None) };
    server.requests.wait_unless(server.rounds.is_current(&document.path), PATIENCE)?;
    let Some(result) = server.result(&document.path) else { return Ok(None) };
    let lines = params.range.start.line.saturating_add(1)..=params.range.end.line.saturating_add(1);
    let mut offers = Offers { server, document, result, lines, actions: Vec::new() };
    offers.expected_values();
    offers.fixes();
    offers.counterexamples();
    offers.killing_tests();
    offers.bodies_and_tests();
    // A kind also stands for those below it.
    let name = |kind: &Kind| format!("{}.", encode(kind).as_str().unwrap_or_default());
    let only: Option<Vec<_>> = params.context.only.map(|only| only.iter().map(name).collect());
    let is_asked_for = |kind: &Kind| only.iter().flatten().any(|wanted| name(kind).starts_with(wanted));
    offers.actions.retain(|action| only.is_none() || action.kind.as_ref().is_some_and(is_asked_for));
    offers.actions.truncate(MOST_ACTIONS);
    if is_asked_for(&Kind::SourceFixAll) {
        offers.all_fixes();
    }
    let fitted = offers.actions.into_iter().filter_map(|action| fitted(action, document, &server.capabilities));
    Ok(Some(fitted.collect()))
}

/// The action in a form that the client has declared, if there is one. A command has the server send the edit.
fn fitted(mut action: CodeAction, document: &Document, client: &Capabilities) -> Option<lsp::CodeActionResponse> {
    action.diagnostics = action.diagnostics.map(|all| all.into_iter().map(|one| client.fitted(one)).collect());
    if client.resolves_edits() || (client.takes_action_literals() && action.edit.is_some()) {
        return Some(lsp::CodeActionResponse::CodeAction(action));
    }
    if !client.applies_edits() {
        return None;
    }
    let ready = |edit| encode(Commanded::Ready { uri: document.uri.clone(), version: document.version, edit });
    let arguments = Some(vec![action.data.take().or_else(|| action.edit.take().map(ready))?]);
    let command =
        lsp::Command { title: action.title.clone(), tooltip: None, command: commands::APPLY_ACTION.into(), arguments };
    Some(match client.takes_action_literals() {
        true => lsp::CodeActionResponse::CodeAction(CodeAction { command: Some(command), ..action }),
        false => lsp::CodeActionResponse::Command(command),
    })
}

impl Offers<'_> {
    fn offer(&mut self, fix: &Fix, kind: Kind, mends: Option<Diagnostic>) {
        self.offer_edits(&fix.title, text_edits(self.document, fix), kind, mends);
    }

    fn offer_edits(&mut self, title: &str, edits: Vec<TextEdit>, kind: Kind, mends: Option<Diagnostic>) {
        let edit = Some(workspace_edit(self.server, self.document, edits));
        if !self.actions.iter().any(|known| known.title == title && known.edit == edit) {
            self.actions.push(CodeAction { edit, ..action(title, kind, mends) });
        }
    }

    fn is_full(&self) -> bool {
        self.actions.len() >= MOST_ACTIONS
    }

    fn defer(&mut self, title: &str, kind: Kind, task: EditTask, mends: Option<Diagnostic>) {
        let data = encode(Deferred { uri: self.document.uri.clone(), version: self.document.version, task });
        self.actions.push(CodeAction { data: Some(data), ..action(title, kind, mends) });
    }

    fn touches(&self, lines: &RangeInclusive<u32>) -> bool {
        lines.start() <= self.lines.end() && self.lines.start() <= lines.end()
    }

    /// The diagnostic of the rule that starts in these lines.
    fn raised(&self, rule: Rule, lines: &RangeInclusive<u32>) -> Option<Diagnostic> {
        let positions = self.document.positions();
        let of_rule = self.result.remarks.iter().filter(|remark| remark.rule == rule);
        let mut found = of_rule.map(|remark| diagnostics::of_remark(remark, &positions));
        found.find(|found| lines.contains(&(found.range.start.line + 1)))
    }

    fn fixes(&mut self) {
        let duplicates = self.server.advice(&self.document.path).into_iter().flat_map(|found| &found.duplicates);
        let positions = self.document.positions();
        for remark in self.result.remarks.iter().chain(duplicates) {
            let Some(fix) = remark.fix.as_ref().filter(|_| !self.is_full()) else { continue };
            let diagnostic = diagnostics::of_remark(remark, &positions);
            if !self.touches(&(diagnostic.range.start.line + 1..=diagnostic.range.end.line + 1)) {
                continue;
            }
            // No span can hold a byte order mark, which formatting removes.
            let edits = match remark.rule {
                Rule::SourceMustBeFormatted => formatting::edits(self.document, self.server.capabilities.encoding),
                _ => Some(text_edits(self.document, fix)),
            };
            let Some(edits) = edits else { continue };
            self.offer_edits(&fix.title, edits, Kind::QuickFix, Some(diagnostic));
        }
    }

    /// The fixes that keep the meaning and do not touch each other, and then formatting, which may touch them all.
    fn all_fixes(&mut self) {
        let remarks = self.result.remarks.iter().filter(|remark| remark.rule != Rule::SourceMustBeFormatted);
        let fixed = apply_fixes(&self.result.text, remarks.filter_map(|remark| remark.fix.as_ref()));
        let text = self.document.with_own_line_breaks(&formatting::formatted(&fixed).unwrap_or(fixed));
        // The result of a document that is too large has no text.
        if *self.result.text == *self.document.source() && text != *self.document.text {
            let edit = formatting::replacement(self.document, &text, self.server.capabilities.encoding);
            self.offer_edits("Make all fixes", vec![edit], Kind::SourceFixAll, None);
        }
    }

    fn expected_values(&mut self) {
        let (result, positions) = (self.result, self.document.positions());
        let broken = result.remarks.iter().filter(|remark| remark.rule == Rule::ParsingFailed);
        let broken = broken.map(|remark| (positions.position(remark.span.start).line + 1, remark));
        let chosen: Vec<_> = broken.filter(|(line, _)| self.lines.contains(line)).take(MOST_ACTIONS).collect();
        for (line, remark) in chosen.into_iter().filter(|(line, _)| result.lacks_expected_value(*line)) {
            let mends = Some(diagnostics::of_remark(remark, &positions));
            self.defer("Fill in the expected value", Kind::QuickFix, EditTask::FillExpected { line }, mends);
        }
    }

    fn counterexamples(&mut self) {
        let (result, positions) = (self.result, self.document.positions());
        for method in &result.methods {
            for test in &method.tests {
                let Some(line) = test.counterexample() else { continue };
                if self.touches(&(method.test_start(test.line)..=test.line))
                    && !self.is_full()
                    && let Some(fix) =
                        result.add_test_above(test.line, line, format!("Add the counterexample `{line}`"))
                {
                    self.offer(&fix, Kind::QuickFix, Some(diagnostics::of_test(test, result, &positions)));
                }
            }
        }
    }

    fn killing_tests(&mut self) {
        let (result, positions) = (self.result, self.document.positions());
        for mutant in self.server.advice(&self.document.path).into_iter().flat_map(|found| &found.survivors) {
            if !self.lines.contains(&mutant.line) || self.is_full() {
                continue;
            }
            let Some(test) = mutant.killing_test() else { continue };
            // A constant has no tests of its own.
            let with_tests = || result.methods.iter().position(|method| !method.tests.is_empty() && !method.is_slow);
            let method = result.method_at(mutant.line).or_else(with_tests);
            if let Some(fix) = method.and_then(|method| result.add_test(method, test, format!("Add the test `{test}`")))
            {
                self.offer(&fix, Kind::QuickFix, Some(diagnostics::of_mutant(mutant, &positions)));
            }
        }
    }

    fn bodies_and_tests(&mut self) {
        let suggestions = self.server.advice(&self.document.path).map_or(&[][..], |found| &found.suggestions);
        let touched = self.result.methods.iter().enumerate().filter(|(_, method)| self.touches(&method.lines));
        for (position, method) in touched.take(MOST_ACTIONS).collect::<Vec<_>>() {
            let lacks_code = self.raised(Rule::ImplementationNotFound, &method.lines);
            match suggestions.iter().find(|(other, _)| *other == position) {
                Some((_, fixes)) => fixes.iter().for_each(|fix| self.offer(fix, Kind::QuickFix, lacks_code.clone())),
                None if method.lacks_code()
                    || (method.counts().failed > 0 && method.gives_value() && !method.is_slow) =>
                {
                    let task = EditTask::SuggestBody { method: position };
                    self.defer("Use a suggested body that passes the tests", Kind::QuickFix, task, lacks_code);
                }
                None => {}
            }
            let can_be_tested = match &method.body {
                MethodBody::Block { .. } => method.has_result && method.name != "Run",
                MethodBody::Expression { result, .. } => result.is_some(),
                MethodBody::None => false,
            };
            if can_be_tested {
                let lacks_test = self.raised(Rule::MethodMustHaveTest, &method.lines);
                let kind = if lacks_test.is_some() { Kind::QuickFix } else { Kind::RefactorRewrite };
                let title = format!("Add a test of `{}`", method.name);
                self.defer(&title, kind, EditTask::AddTest { method: position }, lacks_test);
            }
        }
    }
}

fn action(title: &str, kind: Kind, mends: Option<Diagnostic>) -> CodeAction {
    let diagnostics = mends.map(|diagnostic| vec![diagnostic]);
    CodeAction { title: title.into(), kind: Some(kind), diagnostics, ..CodeAction::default() }
}

fn text_edits(document: &Document, fix: &Fix) -> Vec<TextEdit> {
    let positions = document.positions();
    fix.edits.iter().map(|edit| positions.edit(edit.span, &document.with_own_line_breaks(&edit.text))).collect()
}

/// With the document's version, if the client can check that.
fn workspace_edit(server: &Server, document: &Document, edits: Vec<TextEdit>) -> WorkspaceEdit {
    let uri = document.uri.clone();
    if !server.capabilities.takes_versioned_edits() {
        return WorkspaceEdit { changes: Some(HashMap::from([(uri, edits)])), ..WorkspaceEdit::default() };
    }
    let (version, text_document_identifier) = (Some(document.version), lsp::TextDocumentIdentifier { uri });
    let text_document = lsp::OptionalVersionedTextDocumentIdentifier { version, text_document_identifier };
    let change = lsp::TextDocumentEdit { text_document, edits: edits.into_iter().map(lsp::Edit::TextEdit).collect() };
    WorkspaceEdit {
        document_changes: Some(vec![lsp::DocumentChange::TextDocumentEdit(change)]),
        ..WorkspaceEdit::default()
    }
}

pub fn resolve(server: &mut Server, action: CodeAction) -> Answer<CodeAction> {
    let Some(data) = action.data.clone() else { return Ok(action) };
    Err(make_edit(server, parse(&data)?, move |_, edit| encode(CodeAction { edit: Some(edit), ..action }))?)
}

pub fn apply(server: &mut Server, argument: &Value) -> Answer<Value> {
    if !server.capabilities.applies_edits() {
        return Err(Unanswered::failed("this editor does not take edits from the server"));
    }
    match parse(argument)? {
        Commanded::Deferred(deferred) => Err(make_edit(server, deferred, send_edit)?),
        Commanded::Ready { uri, version, edit } => {
            unchanged(server, &uri, version)?;
            Ok(send_edit(server, edit))
        }
    }
}

fn send_edit(server: &mut Server, edit: WorkspaceEdit) -> Value {
    let params = lsp::ApplyWorkspaceEditParams { label: None, edit, metadata: None };
    server.client.request::<lsp::ApplyWorkspaceEditRequest>(Some(params));
    Value::Null
}

fn unchanged(server: &Server, uri: &Uri, version: i32) -> Answer<Document> {
    let document = server.tested_document(uri).filter(|document| document.version == version).cloned();
    document.ok_or_else(|| Unanswered::Error(ErrorCode::ContentModified, "the document has changed".into()))
}

fn make_edit(
    server: &mut Server,
    Deferred { uri, version, task }: Deferred,
    answer: impl FnOnce(&mut Server, WorkspaceEdit) -> Value + Send + 'static,
) -> Answer<Unanswered> {
    let path = unchanged(server, &uri, version)?.path;
    if !server.rounds.is_current(&path) {
        return Err(Unanswered::Waiting(None));
    }
    let is_known = |result: &&Arc<FileResult>| match task {
        EditTask::FillExpected { line } => result.lacks_expected_value(line),
        EditTask::AddTest { method } | EditTask::SuggestBody { method } => method < result.methods.len(),
    };
    let result =
        server.result(&path).filter(is_known).cloned().ok_or(Unanswered::failed("this action is not on offer"))?;
    let workspace = server.workspace.clone();
    let work = move |cancelled: &_| match task {
        EditTask::FillExpected { line } => workspace.fill_expected(&path, &result, line).map_err(Unanswered::failed),
        EditTask::AddTest { method } => workspace.write_test(&path, &result, method).map_err(Unanswered::failed),
        EditTask::SuggestBody { method } => {
            let found = workspace.suggestions(&path, &result, method, cancelled).map_err(Unanswered::failed)?;
            found.into_iter().next().ok_or(Unanswered::failed("no body was found that passes the tests"))
        }
    };
    Ok(server.delegate(work, move |server, fix| {
        let document = unchanged(server, &uri, version)?;
        let edit = workspace_edit(server, &document, text_edits(&document, &fix?));
        Ok(answer(server, edit))
    }))
}
