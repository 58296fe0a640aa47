//! Shows the parameters of the call that the cursor is in.

use std::ops::Range;

use strict_analysis::index::{Nature, TargetKind, Usage};
use strict_analysis::sources::FileId;
use strict_syntax::Span;
use strict_syntax::ast::Declaration;
use strict_syntax::lexer::{Lexer, Token, TokenKind};

use crate::Navigator;
use crate::describe::{as_written, note};
use crate::names::{Inquiry, Occurrence};
use crate::tokens::{line_at, within};

#[derive(Clone, Debug)]
pub struct SignatureHelp {
    /// The overloads, or the ways to construct a type.
    pub signatures: Vec<Signature>,
    pub active: usize,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub label: String,
    /// Each parameter's name, and its bytes in the label.
    pub parameters: Vec<(String, Range<usize>)>,
    /// The parameter that the argument at the cursor fills.
    pub active_parameter: Option<usize>,
    pub note: Option<&'static str>,
}

/// A bracket that is open at the cursor.
#[derive(Default)]
pub(crate) struct OpenCall<'t> {
    callee: Option<Span>,
    /// The name of each argument so far, if it has one. The cursor is in the last.
    pub labels: Vec<Option<&'t str>>,
}

/// The innermost call that the tokens leave open. Brackets that group or make a list are passed over.
pub(crate) fn open_call<'t>(text: &'t str, tokens: &[Token]) -> Option<OpenCall<'t>> {
    let mut open = Vec::<OpenCall>::new();
    for (position, token) in tokens.iter().enumerate() {
        let name = tokens[..position].last().filter(|before| before.kind == TokenKind::Name).map(|name| name.span);
        match (token.kind, open.last_mut()) {
            (TokenKind::Open, _) => open.push(OpenCall { callee: name, labels: vec![None] }),
            (TokenKind::Close, _) => _ = open.pop(),
            (TokenKind::Comma, Some(call)) => call.labels.push(None),
            (TokenKind::Equals, Some(call)) => *call.labels.last_mut()? = name.map(|name| name.text(text)),
            _ => {}
        }
    }
    open.into_iter().rfind(|call| call.callee.is_some())
}

impl Navigator<'_> {
    pub fn signature_help(&self, offset: u32) -> Option<SignatureHelp> {
        let text = self.text();
        let before = Span { end: within(text, offset), ..line_at(text, offset) };
        let call = open_call(text, &Lexer::new(text, before).collect::<Vec<_>>())?;
        self.inquire(|inquiry| inquiry.signature_help(&call))
    }
}

impl Inquiry<'_> {
    pub fn signature_help(&mut self, call: &OpenCall) -> Option<SignatureHelp> {
        let meanings = self.meanings(self.navigator.file, call.callee?);
        let callee = *meanings.first().filter(|callee| callee.usage != Usage::Declaration)?;
        let (mut signatures, chosen) = self.signatures(callee)?;
        for signature in &mut signatures {
            signature.active_parameter = signature.parameter_for(call);
        }
        let fits = |&position: &usize| signatures[position].takes(call);
        let active = chosen.into_iter().chain(0..signatures.len()).find(fits).unwrap_or(0);
        (!signatures.is_empty()).then_some(SignatureHelp { signatures, active })
    }

    /// With the position of the one that analysis chose.
    fn signatures(&mut self, callee: Occurrence) -> Option<(Vec<Signature>, Option<usize>)> {
        let (file, name) = (callee.target.file, self.analysis.name_of(callee.target));
        Some(match callee.target.kind {
            TargetKind::Method(_) => {
                let chosen = self.methods_named(file, name).iter().position(|&method| method == callee.target);
                (self.overloads(file, name, name), chosen)
            }
            // A plural takes its elements.
            TargetKind::Type if callee.span.range().len() != name.len() => return None,
            TargetKind::Type => {
                let mut constructors = self.overloads(file, "from", name);
                constructors.extend(self.member_wise(file));
                (constructors, None)
            }
            _ => {
                let indexed = self.analysis.program.declaring_file(callee.ty)?;
                (self.overloads(indexed, "get", name), None)
            }
        })
    }

    fn overloads(&mut self, file: FileId, name: &str, shown: &str) -> Vec<Signature> {
        let program = &mut self.analysis.program;
        let (text, note) = (program.source(file).text, note(program, file, name));
        let named = program.outline(file).methods.iter().filter(|method| method.name.text == name);
        let signatures = named.map(|method| {
            let signature = Signature::new(shown, text, method.parameters.iter());
            let result = method.result.map(|result| format!(" {}", result.span.text(text))).unwrap_or_default();
            Signature { label: signature.label + &result, note, ..signature }
        });
        signatures.collect()
    }

    fn member_wise(&mut self, file: FileId) -> Option<Signature> {
        let program = &mut self.analysis.program;
        let (source, members) = (program.source(file), program.outline(file).members);
        let stored = program.composition(file).stored_members;
        let declarations = stored.iter().filter_map(|&member| Some(&members.get(member as usize)?.declaration));
        (program.nature(file) == Nature::Record && !stored.is_empty())
            .then(|| Signature::new(source.name, source.text, declarations))
    }
}

impl Signature {
    fn new<'a>(name: &str, text: &str, declarations: impl Iterator<Item = &'a Declaration<'a>>) -> Signature {
        let (mut label, mut parameters) = (name.to_owned(), Vec::new());
        for Declaration { name, declared, default, constraint } in declarations {
            let parts = [declared.map(|ty| ty.span), default.map(|value| value.span), constraint.map(|with| with.span)];
            let whole = name.span.to(parts.into_iter().flatten().last().unwrap_or(name.span));
            label += if parameters.is_empty() { "(" } else { ", " };
            let start = label.len();
            label += &as_written(whole.text(text));
            parameters.push((name.text.to_owned(), start..label.len()));
        }
        label += if parameters.is_empty() { "" } else { ")" };
        Signature { label, parameters, active_parameter: None, note: None }
    }

    fn position_of(&self, label: &str) -> Option<usize> {
        self.parameters.iter().position(|(name, _)| name == label)
    }

    fn parameter_for(&self, call: &OpenCall) -> Option<usize> {
        match call.labels.last()? {
            Some(label) => self.position_of(label),
            None => Some(call.labels.len() - 1).filter(|&position| position < self.parameters.len()),
        }
    }

    fn takes(&self, call: &OpenCall) -> bool {
        self.active_parameter.is_some() && call.labels.iter().flatten().all(|label| self.position_of(label).is_some())
    }
}
