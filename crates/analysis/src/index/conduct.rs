//! What the index and the rules can learn about a method from the bodies of the methods that it calls.
//!
//! Otherwise they see only signatures, unless a template is involved. So while a method's text and its `Conduct` stay
//! the same, an edit of those bodies changes no issue of style. A new question that a rule asks belongs here too.

use strict_syntax::Span;

use crate::checked::Test;
use crate::declarations::FileKind;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{FunctionId, FunctionKind};

#[derive(Clone, PartialEq)]
pub struct Conduct {
    /// For each test and the code, whether it reaches nothing that is broken.
    soundness: Vec<bool>,
    first_slow_call: Option<Span>,
    is_reached_by_tests: bool,
    /// For the code and the tests, and each function that they use, whether it changes its instance.
    updating: Vec<bool>,
}

impl Conduct {
    /// Whether it is the other one, except that more may be broken. Rules then hold back issues, and never add any.
    pub fn is_same_or_more_broken(&self, other: &Conduct) -> bool {
        let is_mended = self.soundness.iter().zip(&other.soundness).any(|(now, before)| now > before);
        !is_mended && *other == Conduct { soundness: other.soundness.clone(), ..self.clone() }
    }
}

impl Program<'_> {
    pub fn method_count(&mut self, file: FileId) -> u32 {
        self.file(file).methods.len() as u32
    }

    pub fn is_template_at(&mut self, file: FileId, position: u32) -> bool {
        let file = self.file(file);
        let owner = self.own_type(file);
        self.is_template(owner, position)
    }

    /// Of the method at this position, which has these tests. Nothing if it has no function.
    pub fn conduct(&mut self, file: FileId, position: u32, tests: &[Test]) -> Option<Conduct> {
        let tests: Vec<_> = tests.iter().flat_map(|test| test.form.functions()).collect();
        let code = self.function_of_method(file, position);
        let functions = || tests.iter().copied().chain(code);
        // Each is settled, so that the work in hand depends on all that they reach.
        let soundness: Vec<_> = functions().map(|function| self.is_sound(function)).collect();
        let code = code?;
        let used = functions().flat_map(|id| self.function(id).uses.iter().copied().chain([id]));
        let updating = used.map(|id| matches!(self.function(id).kind, FunctionKind::Updating(_))).collect();
        let is_reached_by_tests = self.reaches_method(&tests, file, position);
        Some(Conduct { soundness, first_slow_call: self.first_slow_call(code), is_reached_by_tests, updating })
    }

    /// A template, a primitive and the method of a trait have none.
    pub(super) fn function_of_method(&mut self, file: FileId, position: u32) -> Option<FunctionId> {
        let declared = self.file(file);
        let owner = self.own_type(declared);
        let is_declared_only = declared.kind == FileKind::Trait || self.signature(owner, position).primitive.is_some();
        (!is_declared_only && !self.is_template(owner, position)).then(|| self.plain_method(owner, position))
    }
}
