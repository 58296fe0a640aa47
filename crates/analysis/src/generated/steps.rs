//! A method's steps and the claims that follow them, which run once and in order, as one function.

use strict_syntax::ast::{Statement, StatementKind};

use crate::body::Checker;
use crate::body::statements::Tail;
use crate::checked::TestForm;
use crate::generated::cases::cases;
use crate::sections::{Section, TestRole, declared_names};
use crate::tree::Steps;
use crate::walk::end_of;

/// Nothing if the steps are only locals, which a property computes for itself.
pub fn test_in_steps<'a>(checker: &mut Checker<'_, 'a>, section: &'a Section<'a>) -> Option<TestForm<'a>> {
    let is_in_order = |position: &usize| matches!(section.roles[*position], TestRole::Step | TestRole::AfterSteps);
    let mut own: Vec<usize> = (0..section.top.len()).filter(is_in_order).collect();
    while own.pop_if(|last| !declared_names(&section.top[*last]).is_empty()).is_some() {}
    let (&first, &last) = (own.first()?, own.last()?);
    let mut positions = section.needed_by(own.iter().map(|&position| &section.top[position..=position]).collect());
    positions.extend(own);

    checker.scope.block_end = end_of(section.all);
    checker.start_claims(&[], &[]);
    let (mut steps, mut starts) = (Steps::new(), Vec::new());
    let mut lines = Vec::new();
    for position in positions {
        lines.push(&section.top[position]);
        if section.roles[position] == TestRole::AfterSteps || position == last {
            starts.push(checker.start_test(section.top[position].span, &mut steps));
            let claim = lines.pop().expect("it was just added");
            lines.drain(..).for_each(|step| checker.add_statement(step, Tail::Unused, &mut steps));
            last_line_of_test(checker, claim, section.roles[position], &mut steps);
        }
    }
    let cases = cases(checker, section.top[first].line, &[], &steps);
    Some(TestForm::Steps { cases, starts: checker.arena.alloc_slice_copy(&starts) })
}

/// A block has to reach one of its Boolean lines.
fn last_line_of_test<'a>(
    checker: &mut Checker<'_, 'a>,
    statement: &'a Statement<'a>,
    role: TestRole,
    steps: &mut Steps<'a>,
) {
    if role == TestRole::Step || matches!(statement.kind, StatementKind::Expression(_)) {
        return checker.add_statement(statement, Tail::Unused, steps);
    }
    let reached = checker.tree.stored(checker.tree.boolean(false), steps);
    checker.note_claims_in(Some(reached));
    checker.add_statement(statement, Tail::Unused, steps);
    checker.note_claims_in(None);
    let failure = checker.tree.fail("TableHasNoRows: no Boolean line of this block is reached");
    steps.push(
        checker.tree.on_line(statement.line, checker.tree.when(checker.tree.not(checker.tree.local(reached)), failure)),
    );
}
