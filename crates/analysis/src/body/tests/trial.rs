//! Checks lines as a test would run them, only to learn about them. Nothing of it is kept.

use strict_syntax::ast::Statement;

use crate::body::Checker;
use crate::body::statements::Tail;
use crate::body::walk::end_of;
use crate::functions::Key;
use crate::sections::Section;
use crate::tree::{FunctionId, Node, Steps};
use crate::types::TypeId;

/// What has come up in lines whose Boolean values are neither claimed nor asserted.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub boolean: bool,
    pub broken: bool,
    /// A value of any other type.
    pub value: bool,
    /// `value` or a forwarded name, which stand for the default instance here.
    pub instance: bool,
}

/// What checking one statement showed.
pub struct Trial<'a> {
    pub seen: Seen,
    pub calls_method: bool,
    pub uses: Vec<FunctionId>,
    pub code: Steps<'a>,
}

impl<'a> Checker<'_, 'a> {
    /// Checks the statements in order, below the locals of the section that the first one needs.
    pub fn trials(&mut self, section: &'a Section<'a>, statements: &[&'a Statement<'a>]) -> Vec<Trial<'a>> {
        let (guessed, finished) =
            (std::mem::take(&mut self.program.functions.guessed), self.program.functions.finished_count());
        let mut checker = Checker::new(self.program, self.file, self.owner);
        (checker.method, checker.section, checker.is_indexing) = (self.method, Some(section), false);
        checker.scope.block_end = end_of(section.all);
        if let Some(first) = statements.first() {
            checker.shared_locals(std::slice::from_ref(first), &mut Steps::new());
        }
        let trials = statements.iter().map(|statement| checker.trial(statement)).collect();
        if std::mem::replace(&mut self.program.functions.guessed, guessed) {
            self.program.functions.forget_since(finished);
        }
        trials
    }

    fn trial(&mut self, statement: &'a Statement<'a>) -> Trial<'a> {
        self.unclaimed = Some(Seen::default());
        self.is_trial = true;
        let mut code = Steps::new();
        self.add_statement(statement, Tail::Free, &mut code);
        let uses: Vec<FunctionId> = self.uses.drain(..).collect();
        let calls_method = uses.iter().any(|&id| self.is_own_method(id));
        Trial { seen: self.unclaimed.unwrap_or_default(), calls_method, uses, code }
    }

    pub fn is_own_method(&mut self, function: FunctionId) -> bool {
        let Key::Method(key) = self.program.functions.key(function) else { return false };
        Some(key.method) == self.method && self.program.file_of(key.owner).is_some_and(|file| file.id == self.file.id)
    }

    pub fn note_instance_read(&mut self) {
        if let Some(seen) = &mut self.unclaimed {
            seen.instance = true;
        }
    }

    /// The value of a line that is only an expression. Of a Boolean, only the changes to locals remain.
    pub fn unclaimed_line(&mut self, check: impl FnOnce(&mut Self) -> Node<'a>) -> Node<'a> {
        let kept = self.tentatively(|checker| {
            let value = check(checker);
            let is_needless = value.ty == TypeId::BOOLEAN && !value.changes_locals && !checker.is_trial;
            if is_needless { Err(()) } else { Ok(value) }
        });
        let (Ok(value), Some(seen)) = (kept, &mut self.unclaimed) else { return self.sequence(&[]) };
        seen.boolean |= value.ty == TypeId::BOOLEAN;
        seen.value |=
            !value.is_void() && value.ty != TypeId::BOOLEAN && (value.ty != TypeId::NOTHING || value.is_literal());
        seen.broken |= value.ty == TypeId::UNKNOWN;
        if value.ty == TypeId::BOOLEAN { self.sequence(&[value]) } else { value }
    }
}
