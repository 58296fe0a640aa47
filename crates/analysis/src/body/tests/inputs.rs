//! Whether a line needs input from a call: a parameter, a stored member, a forwarded name or `value`.

use rustc_hash::FxHashSet;
use strict_syntax::ast::{Expression, ExpressionKind, LoopHeader, Name, Statement, StatementKind};

use crate::body::Checker;
use crate::body::expressions::names::Meaning;
use crate::body::scope::{Binding, BindingKind};
use crate::body::walk::{any_part, bare_name, blocks, each_part, expressions, is_evidently_boolean};
use crate::declarations::{BodyKind, File, Found, Item};
use crate::tree::LocalId;

/// What the names in a statement tell, without checking it.
#[derive(Default)]
pub struct Needs<'a> {
    pub input: bool,
    /// A name in a loop is the element's or the instance's, and only the types tell which.
    pub perhaps_input: bool,
    pub has_return: bool,
    /// The first Boolean line that stands above the first need of input.
    pub early_claim: Option<&'a Expression<'a>>,
    declared: FxHashSet<&'a str>,
}

impl<'a> Checker<'_, 'a> {
    /// Makes the name one that needs input from a call.
    pub fn declare_input(&mut self, name: Name<'a>) {
        match self.scope.find(name.text) {
            Some(position) => self.scope.get(position).kind = BindingKind::Parameter,
            None => self.scope.push(Binding::new(name, BindingKind::Parameter, LocalId(0))),
        }
    }

    pub fn declare_without_input(&mut self, name: Name<'a>) {
        if self.scope.find(name.text).is_none() {
            self.scope.push(Binding::new(name, BindingKind::Fixed, LocalId(0)));
        }
    }

    pub fn needs(&mut self, statement: &'a Statement<'a>) -> Needs<'a> {
        let mut needs = Needs::default();
        needs.input = match statement.kind {
            StatementKind::Property(_) | StatementKind::CompileTest(_) => false,
            StatementKind::Primitive(_) => true,
            StatementKind::Broken(_) => self.broken_line_needs_input(statement),
            // Its error belongs to the code, where the parameter is declared too.
            StatementKind::Declare(_, name, _) if self.is_declared_input(name.text) => true,
            _ => self.needs_input_within(statement, 0, &mut needs),
        };
        needs
    }

    /// `levels` counts the loops around the statement that rebind `value`.
    fn needs_input_within(&mut self, statement: &'a Statement<'a>, levels: usize, needs: &mut Needs<'a>) -> bool {
        let mut inner_levels = levels;
        if let StatementKind::For(header) = statement.kind {
            match header.header {
                LoopHeader::Named(names, _) => needs.declared.extend(names.iter().map(|name| name.text)),
                LoopHeader::Over(None) if levels == 0 => return true,
                LoopHeader::Over(_) => inner_levels += 1,
                LoopHeader::While(_) => {}
            }
        }
        for expression in expressions(statement) {
            if any_part(expression, |part| self.part_needs_input(part, levels, needs)) {
                return true;
            }
        }
        match statement.kind {
            StatementKind::Return(_) => needs.has_return = true,
            StatementKind::Expression(line) if is_evidently_boolean(line) => _ = needs.early_claim.get_or_insert(line),
            _ => {}
        }
        blocks(statement).flatten().any(|inner| {
            let needs_input = self.needs_input_within(inner, inner_levels, needs);
            if let StatementKind::Declare(_, name, _) = inner.kind {
                needs.declared.insert(name.text);
            }
            needs_input
        })
    }

    fn part_needs_input(&mut self, part: &'a Expression<'a>, levels: usize, needs: &mut Needs<'a>) -> bool {
        let Some(name) = bare_name(part).filter(|name| !needs.declared.contains(name)) else { return false };
        let is_local = self.scope.find(name).is_some();
        match name {
            "value" if !is_local => levels == 0,
            "outer" if !is_local => {
                needs.perhaps_input = true;
                levels <= 1
            }
            _ if levels > 0 && !is_local && self.program.own_item(self.owner, name).is_none() => {
                needs.perhaps_input |= self.is_input(name, Some(part));
                false
            }
            _ => self.is_input(name, Some(part)),
        }
    }

    /// A line that does not parse is judged by its words.
    fn broken_line_needs_input(&mut self, statement: &'a Statement<'a>) -> bool {
        let text = self.file.text(statement.span);
        if text.split_whitespace().take(2).eq(["for", "any"]) {
            return false;
        }
        let outside_texts = text.split('"').step_by(2);
        let mut words =
            outside_texts.flat_map(|part| part.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.'));
        let opens_code = matches!(words.clone().next(), Some("if" | "else" | "return" | "for"));
        opens_code
            || blocks(statement).flatten().next().is_some()
            || words
                .any(|word| word.split('.').next().is_some_and(|name| !name.is_empty() && self.is_input(name, None)))
    }

    fn is_declared_input(&mut self, name: &str) -> bool {
        self.scope.find(name).is_some_and(|position| matches!(self.scope.get(position).kind, BindingKind::Parameter))
    }

    fn is_input(&mut self, name: &'a str, usage: Option<&Expression<'a>>) -> bool {
        let meaning = match usage.map(|usage| usage.kind) {
            Some(ExpressionKind::Apply(_, arguments)) => self.applied_meaning(name, arguments),
            _ => self.meaning(name),
        };
        match meaning {
            Meaning::Binding(_) => self.is_declared_input(name),
            Meaning::Own(Found { path: [], item: Item::Constant(_) | Item::Methods(_) }) => false,
            Meaning::Value(_) | Meaning::Own(_) | Meaning::Code => true,
            _ => false,
        }
    }

    /// A method that the statement calls without an instance, and that reads the instance, itself or through others.
    pub fn call_on_instance(&mut self, statement: &'a Statement<'a>, except: Option<u32>) -> Option<Name<'a>> {
        if !self.program.passes_instance(self.owner) {
            return None;
        }
        let mut calls = Vec::new();
        each_part(std::slice::from_ref(statement), |part| {
            let is_local = |name| matches!(part.kind, ExpressionKind::Name(_)) && self.scope.find(name).is_some();
            calls.extend(bare_name(part).filter(|name| !is_local(name)).map(|text| Name { text, span: part.span }));
        });
        let mut seen: FxHashSet<u32> = except.into_iter().collect();
        calls.into_iter().find(|call| self.leads_to_instance(call.text, &mut seen))
    }

    fn leads_to_instance(&mut self, name: &'a str, seen: &mut FxHashSet<u32>) -> bool {
        let (file, mut pending) = (self.file, vec![name]);
        while let Some(name) = pending.pop() {
            for index in file.overloads(self.program.declared(file, name).method) {
                if !seen.insert(index) {
                    continue;
                }
                let (method, lines) = (file.method(index), self.lines_of_any_body(file, index));
                let mut callee = Checker::new(self.program, file, self.owner);
                method.parameters.iter().for_each(|parameter| callee.declare_without_input(parameter.name));
                let needs_instance = lines.iter().any(|line| {
                    let needs = callee.needs(line);
                    needs.input || needs.perhaps_input
                });
                if needs_instance {
                    return true;
                }
                each_part(lines, |part| pending.extend(bare_name(part)));
            }
        }
        false
    }

    /// The defaults of a method's parameters, and then its body, all as lines.
    pub fn lines_of_any_body(&mut self, file: &'a File<'a>, index: u32) -> &'a [Statement<'a>] {
        let method = file.method(index);
        let mut values: Vec<_> = method.parameters.iter().filter_map(|parameter| parameter.default).collect();
        if let BodyKind::Expression(value) = method.body {
            values.push(value);
        }
        let as_line = |value: &'a Expression<'a>| Statement {
            kind: StatementKind::Expression(value),
            line: method.line,
            span: value.span,
        };
        let mut lines: Vec<_> = values.into_iter().map(as_line).collect();
        lines.extend(self.program.lines(file, index));
        self.arena.alloc_slice_copy(&lines)
    }
}
