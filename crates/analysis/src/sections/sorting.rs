//! The rule that tells tests from code: the tests reach to the last claim, which is a Boolean line, above the first
//! line that needs input from a call. The last line of a method with a result is always code.
//!
//! Each call of a method needs its section, so most lines are sorted by their names alone, without checking them.
//! `review` refuses what is unclear only once it is known what the lines call.

use rustc_hash::FxHashSet;
use strict_syntax::ast::{Expression, ExpressionKind, LocalKind, LoopHeader, Operator, Statement, StatementKind};

use crate::body::Checker;
use crate::declarations::{File, MethodHeader};
use crate::program::Program;
use crate::sections::inputs::{call_on_instance, declare_input, declare_without_input, needs_of};
use crate::sections::review::Doubt;
use crate::sections::trial::{Trial, trials};
use crate::sections::{Section, TestRole, declared_names, names_any};
use crate::sources::Origin;
use crate::types::TypeId;
use crate::walk::{
    bare_name, expressions, has_return, is_evidently_boolean, is_literal, may_skip_parts, parts_in, parts_of, span_of,
    statements_in, value_lines,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineKind {
    /// A Boolean line, a block that holds one, a property or a compile test.
    Claim,
    /// A line that does not compile, and may have been meant as a claim.
    Broken,
    Other,
}

/// A statement above the first that needs input.
#[derive(Clone, Copy)]
struct LeadingLine {
    kind: LineKind,
    may_return: bool,
    /// One of its lines or cases gives a value that is no Boolean.
    gives_value: bool,
}

type LeadingLines = smallvec::SmallVec<[LeadingLine; 16]>;

pub struct Sorter<'p, 'a> {
    /// Looks names up. Its scope tells the names that need input from the others.
    checker: Checker<'p, 'a>,
    header: &'a MethodHeader<'a>,
    lines: &'a [Statement<'a>],
    gives_result: bool,
}

impl<'p, 'a> Sorter<'p, 'a> {
    pub fn new(
        program: &'p mut Program<'a>,
        (file, owner): (&'a File<'a>, TypeId),
        method: u32,
        lines: &'a [Statement<'a>],
    ) -> Self {
        let mut checker = Checker::new(program, file, owner);
        checker.method = Some(method);
        let header = file.method(method);
        let gives_result =
            header.name.text == "from" || header.result.is_some_and(|result| file.text(result.span) != "None");
        Sorter { checker, header, lines, gives_result }
    }

    pub fn sort(&mut self) -> Section<'a> {
        for parameter in self.header.parameters {
            declare_input(&mut self.checker, parameter.name);
        }
        let (mut leading, mut doubt) = self.leading();
        if self.gives_result && leading.len() + 1 == self.lines.len() && self.tests_the_method(leading.len()) {
            leading.push(LeadingLine { kind: LineKind::Claim, may_return: false, gives_value: false });
        }
        let (end, doubt_about_end) = self.end_of_tests(&leading);
        doubt = doubt_about_end.or(doubt).or_else(|| self.steps_without_claim(&leading, end));

        let (code, tests_below_code, claims_in_code) = self.sort_code(end, leading.len());
        let mut section = Section::new(self.checker.arena, self.lines, &self.lines[..end], code);
        section.roles = self.roles(section.top, &leading);
        let has_no_code = match code {
            [Statement { kind: StatementKind::Expression(result), .. }] => end > 0 && is_literal(result),
            _ => code.is_empty() && !self.gives_result,
        };
        section.holds_tests_alone = has_no_code && !self.calls_itself();
        (section.tests_below_code, section.claims_in_code, section.doubt) = (tests_below_code, claims_in_code, doubt);
        let ends_unclearly = section.top.last().is_some_and(|last| !self.is_evidently_test(last));
        section.needs_review = doubt.is_some()
            || (self.checker.file.source.origin == Origin::Project && (ends_unclearly || !claims_in_code.is_empty()));
        section
    }

    /// The statements that could be tests, and a doubt about the block that ends them.
    fn leading(&mut self) -> (LeadingLines, Option<Doubt<'a>>) {
        let (mut leading, mut undecided, mut doubt) = (LeadingLines::new(), Vec::new(), None);
        for (position, statement) in self.lines[..self.lines.len() - usize::from(self.gives_result)].iter().enumerate()
        {
            let needs = needs_of(&mut self.checker, statement);
            if needs.input {
                // A method with a result has tests, which run its assertions.
                doubt = needs.early_claim.filter(|_| !self.gives_result).map(Doubt::InBlockOfCode);
                if is_marked_as_test(statement) && has_boolean_line(statement) {
                    doubt = Some(Doubt::MarkedWithInput(statement));
                }
                break;
            }
            let kind = self.evident_kind(statement);
            if kind.is_none() || needs.perhaps_input {
                undecided.push(position);
            }
            leading.push(LeadingLine {
                kind: kind.unwrap_or(LineKind::Other),
                may_return: needs.has_return,
                gives_value: false,
            });
            for name in declared_names(statement) {
                declare_without_input(&mut self.checker, name);
            }
        }
        self.decide_by_types(&undecided, &mut leading);
        for (statement, line) in self.lines.iter().zip(&mut leading) {
            if self.cases_give_result(statement, *line) {
                *line = LeadingLine { kind: LineKind::Other, may_return: true, ..*line };
            }
        }
        (leading, doubt)
    }

    fn evident_kind(&self, statement: &'a Statement<'a>) -> Option<LineKind> {
        match statement.kind {
            StatementKind::Property(_) | StatementKind::CompileTest(_) => Some(LineKind::Claim),
            StatementKind::Broken(broken) if !broken.body.is_empty() => Some(LineKind::Claim),
            StatementKind::Broken(broken) if broken.declares.is_empty() => Some(LineKind::Broken),
            _ if has_boolean_line(statement) => Some(LineKind::Claim),
            _ => {
                let logs = |line: &Expression| self.checker.file.text(line.span).starts_with("logger.");
                value_lines(std::slice::from_ref(statement)).all(logs).then_some(LineKind::Other)
            }
        }
    }

    /// Checks the undecided statements, and the declarations above them.
    fn decide_by_types(&mut self, undecided: &[usize], leading: &mut LeadingLines) {
        let Some(&last) = undecided.last() else { return };
        let is_checked = |position: &usize| {
            undecided.binary_search(position).is_ok() || !declared_names(&self.lines[*position]).is_empty()
        };
        let positions: Vec<usize> = (0..=last).filter(is_checked).collect();
        let statements: Vec<_> = positions.iter().map(|&position| &self.lines[position]).collect();
        for (position, Trial { seen, .. }) in positions.into_iter().zip(self.try_lines(&statements)) {
            if seen.instance {
                return leading.truncate(position);
            }
            leading[position].gives_value = seen.value;
            let kind = &mut leading[position].kind;
            if seen.boolean {
                *kind = LineKind::Claim;
            } else if seen.broken && *kind == LineKind::Other {
                *kind = LineKind::Broken;
            }
        }
    }

    /// A line that needs no input can only need locals of the test section, wherever that ends.
    fn try_lines(&mut self, statements: &[&'a Statement<'a>]) -> Vec<Trial<'a>> {
        let section = self
            .checker
            .section
            .unwrap_or_else(|| Section::for_checking(self.checker.arena, self.lines, self.lines, &[]));
        self.checker.section = Some(section);
        trials(&mut self.checker, section, statements)
    }

    /// Whether the statement has cases that leave the method with their values.
    fn cases_give_result(&mut self, statement: &'a Statement<'a>, line: LeadingLine) -> bool {
        let Some(result) = self.header.result else { return false };
        let is_selector = |inner: &Statement| matches!(inner.kind, StatementKind::Select(..));
        if matches!(statement.kind, StatementKind::Expression(_))
            || !statements_in(std::slice::from_ref(statement)).any(is_selector)
        {
            return false;
        }
        if line.kind != LineKind::Claim {
            return line.gives_value;
        }
        self.checker.file.text(result.span).contains("Boolean")
            && !matches!(statement.kind, StatementKind::For(_) | StatementKind::Property(_))
            && !self.mentions_method(statement)
    }

    /// How many statements the test section has. Claims below a `return`, or below a step on the instance, stay code.
    fn end_of_tests(&mut self, leading: &[LeadingLine]) -> (usize, Option<Doubt<'a>>) {
        let claims_end = leading.iter().rposition(|line| line.kind == LineKind::Claim).map_or(0, |last| last + 1);
        let (mut end, mut has_steps) = (0, false);
        for (position, (statement, line)) in self.lines.iter().zip(leading).enumerate() {
            let claim_below = || (position..claims_end).find(|&below| leading[below].kind == LineKind::Claim);
            if line.may_return {
                return (end, claim_below().map(|claim| Doubt::BelowReturn(&self.lines[claim])));
            }
            match line.kind {
                LineKind::Claim => end = position + 1,
                LineKind::Broken if !has_steps && position + 1 < self.lines.len() => end = position + 1,
                LineKind::Broken => {}
                LineKind::Other if position >= claims_end => has_steps |= !is_unchanging_local(statement),
                LineKind::Other => match self.step_on_instance(statement) {
                    Some(call) => {
                        let is_clear = self.lines[..end].iter().any(|test| self.mentions_method(test))
                            || is_read_by(statement, &self.lines[claims_end..]);
                        return (end, (!is_clear).then_some(Doubt::StepOnInstance(call)));
                    }
                    None => has_steps |= !is_unchanging_local(statement),
                },
            }
        }
        (end, None)
    }

    /// A `constant` is the same for all instances. Code that began by calling its own method would never end.
    fn step_on_instance(&mut self, step: &'a Statement<'a>) -> Option<strict_syntax::ast::Name<'a>> {
        if is_constant(step) {
            return None;
        }
        let first = self.checker.program.declared(self.checker.file, self.header.name.text).method;
        let is_only_overload = self.checker.file.overloads(first).nth(1).is_none();
        let except = self.checker.method.filter(|_| is_only_overload && always_runs_whole(step));
        call_on_instance(&mut self.checker, step, except)
    }

    /// A step below the last claim that calls the method itself. As code, it would call it for ever.
    fn steps_without_claim(&mut self, leading: &[LeadingLine], end: usize) -> Option<Doubt<'a>> {
        let name = self.header.name.text;
        let is_action = |step: &Statement| always_runs_whole(step) && declared_names(step).is_empty();
        let unguarded =
            (end..leading.len().min(self.lines.len() - 1)).take_while(|&position| !leading[position].may_return);
        let mut steps = unguarded.map(|position| &self.lines[position]).filter(|step| is_action(step));
        let step = steps.find(|step| has_name(step, name))?;

        self.try_lines(&[step])[0].calls_method.then_some(Doubt::WithoutClaim(step))
    }

    fn calls_itself(&mut self) -> bool {
        let Some(line) = self.lines.iter().find(|line| self.mentions_method(line)) else { return false };
        if self.gives_result || matches!(line.kind, StatementKind::Property(_)) {
            return true;
        }

        self.try_lines(&[line])[0].calls_method
    }

    /// The code without the tests that stand in it, those tests, and the other claims that need no input.
    fn sort_code(
        &mut self,
        end: usize,
        leading: usize,
    ) -> (&'a [Statement<'a>], &'a [strict_syntax::Span], &'a [&'a Statement<'a>]) {
        let (mut strays, mut claims, mut has_variables) = (Vec::new(), Vec::new(), false);
        for (position, statement) in self.lines.iter().enumerate() {
            let is_result = self.gives_result && position + 1 == self.lines.len() && position == leading;
            if position >= end.max(leading) && !is_result {
                if self.tests_the_method(position) {
                    strays.push(statement.span);
                } else if !self.gives_result && self.is_claim_without_input(statement) {
                    claims.push(statement);
                }
            }
            // Code may change a variable by its input.
            has_variables |= !statement.variables().is_empty();
            if has_variables || position >= leading {
                let needs_input = has_variables || self.gives_result || needs_of(&mut self.checker, statement).input;
                for name in declared_names(statement) {
                    if needs_input {
                        declare_input(&mut self.checker, name)
                    } else {
                        declare_without_input(&mut self.checker, name)
                    }
                }
            }
        }
        let mut code = &self.lines[end..];
        if !strays.is_empty() {
            let kept: Vec<_> = code.iter().filter(|line| strays.binary_search(&line.span).is_err()).copied().collect();
            code = self.checker.arena.alloc_slice_copy(&kept);
        }
        (code, self.checker.arena.alloc_slice_copy(&strays), self.checker.arena.alloc_slice_copy(&claims))
    }

    fn is_claim_without_input(&mut self, statement: &'a Statement<'a>) -> bool {
        if !matches!(statement.kind, StatementKind::Expression(_) | StatementKind::For(_))
            || !has_boolean_line(statement)
        {
            return false;
        }
        let needs = needs_of(&mut self.checker, statement);
        !needs.input && !needs.has_return
    }

    /// Whether a line outside the test section reads as a test of this very method.
    fn tests_the_method(&mut self, position: usize) -> bool {
        let statement = &self.lines[position];
        match statement.kind {
            StatementKind::Property(_) | StatementKind::CompileTest(_) => return true,
            StatementKind::Expression(_) | StatementKind::For(_) => {}
            _ => return false,
        }
        if !self.mentions_method(statement) || (position + 1 == self.lines.len() && self.ends_in_recursion()) {
            return false;
        }
        let needs = needs_of(&mut self.checker, statement);
        if needs.input || needs.has_return {
            return false;
        }

        let Trial { seen, calls_method, .. } = self.try_lines(&[statement])[0];
        calls_method && !seen.instance && (seen.boolean || needs.early_claim.is_some())
    }

    /// Whether the last line is a result that calls the method only if something else has not decided it.
    fn ends_in_recursion(&self) -> bool {
        let Some(&Statement { kind: StatementKind::Expression(result), .. }) = self.lines.last() else { return false };
        let name = self.header.name.text;
        let mut first = result;
        while let ExpressionKind::Binary(Operator::And | Operator::Or, _, [next, _])
        | ExpressionKind::Conditional([next, ..]) = first.kind
        {
            first = next;
        }
        let is_conditional = !std::ptr::eq(first, result) && !parts_of(first).any(|part| is_named(part, name));

        self.gives_result && (is_conditional || (has_return(self.lines) && bare_name(result) == Some(name)))
    }

    /// Whether the statement may call the method. Operators and conversions are called without their names.
    fn mentions_method(&self, statement: &'a Statement<'a>) -> bool {
        let name = self.header.name.text;
        // Searching the text is far quicker than the walk, and rules most lines out.
        let text = self.checker.file.text(span_of(std::slice::from_ref(statement)));
        !name.starts_with(char::is_alphabetic)
            || matches!(name, "to" | "in" | "from" | "get")
            || (text.contains(name) && has_name(statement, name))
    }

    /// Whether no one could have meant the statement as code, so that all above it belongs to the tests too.
    fn is_evidently_test(&self, statement: &'a Statement<'a>) -> bool {
        let name = self.header.name.text;
        let is_call = |part: &Expression| match part.kind {
            ExpressionKind::Dot(receiver, member) => {
                member.text == name && bare_name(receiver) == Some(self.checker.file.source.name)
            }
            _ => bare_name(part) == Some(name),
        };
        is_marked_as_test(statement)
            || (parts_in(std::slice::from_ref(statement)).any(is_call) && !names_only_in_branch(statement, name))
    }

    /// Claims run by themselves, unless they can see what a step has done.
    fn roles(&self, top: &'a [Statement<'a>], leading: &[LeadingLine]) -> &'a [TestRole] {
        // Only the tests of a slow method can change the outside.
        let is_slow = self.header.slow;
        let (mut changing, mut has_steps, mut follows_step) = (FxHashSet::default(), false, false);
        let role = |(statement, line): (&'a Statement<'a>, &LeadingLine)| {
            let is_other = line.kind == LineKind::Other;
            let role = match statement.kind {
                StatementKind::Property(_) | StatementKind::CompileTest(_) => return TestRole::Test,
                StatementKind::Broken(_) => return if is_other { TestRole::Shared } else { TestRole::Test },
                _ if names_any(statement, &changing) && is_other => TestRole::Step,
                _ if is_constant(statement) => return TestRole::Shared,
                StatementKind::DeclareLoop(LocalKind::Let, ..) if !is_slow => return TestRole::Shared,
                StatementKind::Declare(_, _, value)
                | StatementKind::DeclareParts(_, _, value)
                | StatementKind::Assign(_, value)
                    if is_unchanging_local(statement) && (!is_slow || is_literal(value)) =>
                {
                    return TestRole::Shared;
                }
                _ if is_other => TestRole::Step,
                _ if follows_step || (is_slow && has_steps) || names_any(statement, &changing) => TestRole::AfterSteps,
                StatementKind::Expression(_) => return TestRole::Test,
                StatementKind::For(table) if !matches!(table.header, LoopHeader::While(_)) => return TestRole::Test,
                _ => TestRole::AfterSteps,
            };
            changing.extend(declared_names(statement).into_iter().map(|name| name.text));
            (has_steps, follows_step) = (true, role == TestRole::Step);
            role
        };
        self.checker.arena.alloc_slice_fill_iter(top.iter().zip(leading).map(role))
    }
}

/// A property, a compile test, or a block below `for 1`, which code has no use for.
pub fn is_marked_as_test(statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::Property(_) | StatementKind::CompileTest(_) => true,
        StatementKind::For(table) => {
            matches!(table.header, LoopHeader::Over(Some(Expression { kind: ExpressionKind::Number(1.0), .. })))
        }
        _ => false,
    }
}

/// Whether the statement has the name, alone or after a dot.
pub fn has_name<'a>(statement: &'a Statement<'a>, name: &str) -> bool {
    parts_in(std::slice::from_ref(statement)).any(|part| is_named(part, name))
}

/// Whether the statement is an `if` whose first condition does not have the name.
pub fn names_only_in_branch(statement: &Statement, name: &str) -> bool {
    matches!(statement.kind, StatementKind::If(_) | StatementKind::Select(..))
        && !expressions(statement).first().is_some_and(|first| parts_of(first).any(|part| is_named(part, name)))
}

pub fn is_named(part: &Expression, name: &str) -> bool {
    bare_name(part) == Some(name) || matches!(part.kind, ExpressionKind::Dot(_, member) if member.text == name)
}

fn is_unchanging_local(statement: &Statement) -> bool {
    !declared_names(statement).is_empty() && statement.variables().is_empty()
}

fn is_constant(statement: &Statement) -> bool {
    matches!(statement.locals(), Some((LocalKind::Constant, _)))
}

/// Whether one of the readers names a local that the statement declares.
pub fn is_read_by<'a>(statement: &Statement<'a>, readers: &'a [Statement<'a>]) -> bool {
    let names = declared_names(statement).into_iter().map(|name| name.text).collect();
    readers.iter().any(|reader| names_any(reader, &names))
}

/// Whether no part of the statement depends on a condition.
fn always_runs_whole(statement: &Statement) -> bool {
    use StatementKind::{Assign, Declare, DeclareParts, Expression, Ignore};
    matches!(statement.kind, Declare(..) | DeclareParts(..) | Assign(..) | Expression(_) | Ignore(_))
        && !expressions(statement).into_iter().any(may_skip_parts)
}

fn has_boolean_line<'a>(statement: &'a Statement<'a>) -> bool {
    match statement.kind {
        StatementKind::Expression(line) => is_evidently_boolean(line),
        _ => value_lines(std::slice::from_ref(statement)).any(is_evidently_boolean),
    }
}
