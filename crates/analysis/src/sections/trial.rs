//! Checks lines as a test would run them, only to learn about them. Nothing of it is kept.

use strict_syntax::ast::Statement;

use crate::body::Checker;
use crate::body::purpose::{Purpose, Seen};
use crate::body::statements::Tail;
use crate::sections::Section;
use crate::tree::{FunctionId, Steps};
use crate::walk::end_of;

/// What checking one statement showed.
pub struct Trial<'a> {
    pub seen: Seen,
    pub calls_method: bool,
    pub uses: Vec<FunctionId>,
    pub code: Steps<'a>,
}

/// Checks the statements in order, below the locals of the section that the first one needs.
pub fn trials<'a>(
    checker: &mut Checker<'_, 'a>,
    section: &'a Section<'a>,
    statements: &[&'a Statement<'a>],
) -> Vec<Trial<'a>> {
    let (file, owner, method) = (checker.file, checker.owner, checker.method.expect("a section has a method"));
    checker.program.forgetting_guesses(|program| {
        let inner = &mut Checker::for_section(program, (file, owner), method, section);
        inner.is_indexing = false;
        inner.scope.block_end = end_of(section.all);
        if let Some(first) = statements.first() {
            inner.shared_locals(std::slice::from_ref(first), &mut Steps::new());
        }
        statements.iter().map(|statement| trial(inner, statement)).collect()
    })
}

fn trial<'a>(checker: &mut Checker<'_, 'a>, statement: &'a Statement<'a>) -> Trial<'a> {
    checker.purpose = Purpose::Trial(Seen::default());
    let mut code = Steps::new();
    checker.add_statement(statement, Tail::Free, &mut code);
    let uses: Vec<FunctionId> = checker.tree.uses.drain(..).collect();
    let calls_method = uses.iter().any(|&id| is_own_method(checker, id));
    let Purpose::Trial(seen) = checker.purpose else { unreachable!("set above") };
    Trial { seen, calls_method, uses, code }
}

pub fn is_own_method<'a>(checker: &mut Checker<'_, 'a>, function: FunctionId) -> bool {
    checker.program.method_in(checker.file.id, function).is_some_and(|method| Some(method) == checker.method)
}
