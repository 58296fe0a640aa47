//! A method's steps and the claims that follow them, which run once and in order, as one function.

use strict_syntax::ast::{Statement, StatementKind};

use crate::body::Checker;
use crate::body::purpose::Purpose;
use crate::body::statements::Tail;
use crate::body::tests::section::declared_names;
use crate::body::walk::end_of;
use crate::checked::TestForm;
use crate::sections::Section;
use crate::tree::Steps;

impl<'a> Checker<'_, 'a> {
    /// Nothing if the steps are only locals, which a property computes for itself.
    pub fn test_in_steps(&mut self, section: &'a Section<'a>) -> Option<TestForm<'a>> {
        let is_in_order = |position: &usize| matches!(section.purposes[*position], Purpose::Step | Purpose::AfterSteps);
        let mut own: Vec<usize> = (0..section.top.len()).filter(is_in_order).collect();
        while own.pop_if(|last| !declared_names(&section.top[*last]).is_empty()).is_some() {}
        let (&first, &last) = (own.first()?, own.last()?);
        let mut positions = section.needed_by(own.iter().map(|&position| &section.top[position..=position]).collect());
        positions.extend(own);

        self.scope.block_end = end_of(section.all);
        self.start_claims(&[], &[]);
        let (mut steps, mut starts) = (Steps::new(), Vec::new());
        let mut lines = Vec::new();
        for position in positions {
            lines.push(&section.top[position]);
            if section.purposes[position] == Purpose::AfterSteps || position == last {
                starts.push(self.start_test(section.top[position].span, &mut steps));
                let claim = lines.pop().expect("it was just added");
                lines.drain(..).for_each(|step| self.add_statement(step, Tail::Unused, &mut steps));
                self.last_line_of_test(claim, section.purposes[position], &mut steps);
            }
        }
        let cases = self.cases(section.top[first].line, &[], &steps);
        Some(TestForm::Steps { cases, starts: self.arena.alloc_slice_copy(&starts) })
    }

    /// A block has to reach one of its Boolean lines.
    fn last_line_of_test(&mut self, statement: &'a Statement<'a>, purpose: Purpose, steps: &mut Steps<'a>) {
        if purpose == Purpose::Step || matches!(statement.kind, StatementKind::Expression(_)) {
            return self.add_statement(statement, Tail::Unused, steps);
        }
        let reached = self.stored(self.boolean(false), steps);
        self.note_claims_in(Some(reached));
        self.add_statement(statement, Tail::Unused, steps);
        self.note_claims_in(None);
        let failure = self.raise_named(self.text("TableHasNoRows: no Boolean line of this block is reached"));
        steps.push(self.on_line(statement.line, self.when(self.not(self.local(reached)), failure)));
    }
}
