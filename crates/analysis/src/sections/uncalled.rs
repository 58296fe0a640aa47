//! Refuses checks that would never run. A claim that names a member is code, and so is a helper's call below the last
//! claim. In a method that nothing calls, such lines read as tests and could be false without anyone noticing.

use strict_syntax::ast::{Statement, StatementKind};

use crate::checked::Problem;
use crate::declarations::File;
use crate::functions::Mutation;
use crate::messages::Error;
use crate::program::Program;
use crate::sections::Section;
use crate::sections::review::Effects;
use crate::sections::sorting::has_name;
use crate::sources::Origin;
use crate::walk::{has_return, is_evidently_boolean, statements_in, value_lines};

impl<'a> Program<'a> {
    pub(crate) fn uncalled_checks(
        &mut self,
        file: &'a File<'a>,
        index: u32,
        section: &Section<'a>,
    ) -> Option<Problem<'a>> {
        let method = file.method(index);
        let name = method.name.text;
        let needs_arguments = method.parameters.iter().any(|parameter| parameter.default.is_none());
        let could_hold_tests = method.result.is_none() && !needs_arguments && !matches!(name, "Run" | "from");
        if !could_hold_tests
            || file.source.origin != Origin::Project
            || section.top.iter().any(|test| has_name(test, name))
        {
            return None;
        }
        let first = section.code.first()?;
        if !self.is_there_to_check(file, index, section.code) || self.is_named_by_others(file, index) {
            return None;
        }
        Some(self.problem(file, first.span, Error::UncalledChecks { method: name }))
    }

    /// Whether the code ends in an assertion, or can do nothing but fail.
    fn is_there_to_check(&mut self, file: &'a File<'a>, index: u32, code: &'a [Statement<'a>]) -> bool {
        if value_lines(&code[code.len() - 1..]).last().is_some_and(is_evidently_boolean) {
            return true;
        }
        let has_call = statements_in(code).any(|statement| matches!(statement.kind, StatementKind::Expression(_)));
        if !has_call || has_return(code) {
            return false;
        }
        let owner = self.own_type(file);
        let function = self.plain_method(owner, index);
        if self.mutation(function) != Mutation::No {
            return false;
        }
        let mut effects = Effects::default();
        effects.add_calls(self, vec![function], true);
        !effects.logs && !effects.changes
    }
}
