//! Whether a line needs input from a call: a parameter, a stored member, a forwarded name or `value`.

use rustc_hash::FxHashSet;
use strict_syntax::ast::{Expression, ExpressionKind, LoopHeader, Name, Statement, StatementKind};

use crate::body::Checker;
use crate::body::expressions::names::Meaning;
use crate::body::scope::{Binding, BindingKind};
use crate::declarations::{Found, Item};
use crate::generated::reflection::Reflection;
use crate::tree::LocalId;
use crate::walk::{bare_name, blocks, expressions, is_evidently_boolean, names_in, parts_in, parts_of};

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

/// Makes the name one that needs input from a call.
pub fn declare_input<'a>(checker: &mut Checker<'_, 'a>, name: Name<'a>) {
    match checker.scope.find(name.text) {
        Some(position) => checker.scope.get(position).kind = BindingKind::Parameter,
        None => checker.scope.push(Binding::new(name, BindingKind::Parameter, LocalId(0))),
    }
}

pub fn declare_without_input<'a>(checker: &mut Checker<'_, 'a>, name: Name<'a>) {
    if checker.scope.find(name.text).is_none() {
        checker.scope.push(Binding::new(name, BindingKind::Fixed, LocalId(0)));
    }
}

pub fn needs_of<'a>(checker: &mut Checker<'_, 'a>, statement: &'a Statement<'a>) -> Needs<'a> {
    let mut needs = Needs::default();
    needs.input = match statement.kind {
        StatementKind::Property(_) | StatementKind::CompileTest(_) => false,
        StatementKind::Primitive(_) => true,
        StatementKind::Broken(_) => broken_line_needs_input(checker, statement),
        // Its error belongs to the code, where the parameter is declared too.
        _ if local_names(statement).any(|name| is_declared_input(checker, name)) => true,
        _ => needs_input_within(checker, statement, 0, &mut needs),
    };
    needs
}

/// `levels` counts the loops around the statement that rebind `value`.
fn needs_input_within<'a>(
    checker: &mut Checker<'_, 'a>,
    statement: &'a Statement<'a>,
    levels: usize,
    needs: &mut Needs<'a>,
) -> bool {
    let mut inner_levels = levels;
    if let Some(header) = statement.as_loop() {
        match header.header {
            LoopHeader::Named(names, _) => needs.declared.extend(names.iter().map(|name| name.text)),
            LoopHeader::Over(None) if levels == 0 => return true,
            LoopHeader::Over(_) => inner_levels += 1,
            LoopHeader::While(_) => {}
        }
    }
    for &expression in &expressions(statement) {
        for part in parts_of(expression) {
            if let Some(name) = bare_name(part)
                && name_needs_input(checker, (name, part), levels, needs)
            {
                return true;
            }
        }
    }
    match statement.kind {
        StatementKind::Return(_) => needs.has_return = true,
        StatementKind::Expression(line) if is_evidently_boolean(line) => _ = needs.early_claim.get_or_insert(line),
        _ => {}
    }
    let earlier_claim = needs.early_claim;
    let needs_input = blocks(statement).flatten().any(|inner| {
        let needs_input = needs_input_within(checker, inner, inner_levels, needs);
        needs.declared.extend(local_names(inner));
        needs_input
    });
    // The Boolean lines of such a loop are parts of its value.
    if matches!(statement.kind, StatementKind::DeclareLoop(..)) {
        needs.early_claim = earlier_claim;
    }
    needs_input
}

fn local_names<'a>(statement: &Statement<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    statement.locals().into_iter().flat_map(|(_, names)| names).map(|name| name.text)
}

fn name_needs_input<'a>(
    checker: &mut Checker<'_, 'a>,
    (name, part): (&'a str, &'a Expression<'a>),
    levels: usize,
    needs: &mut Needs<'a>,
) -> bool {
    if needs.declared.contains(name) {
        return false;
    }
    let is_local = checker.scope.find(name).is_some();
    match name {
        "value" if !is_local => levels == 0,
        "outer" if !is_local => {
            needs.perhaps_input = true;
            levels <= 1
        }
        _ if levels > 0 && !is_local && checker.program.own_item(checker.owner, name).is_none() => {
            needs.perhaps_input |= is_input(checker, name, Some(part));
            false
        }
        _ => is_input(checker, name, Some(part)),
    }
}

/// A line that does not parse is judged by its words.
fn broken_line_needs_input<'a>(checker: &mut Checker<'_, 'a>, statement: &'a Statement<'a>) -> bool {
    let text = checker.file.text(statement.span);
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
            .any(|word| word.split('.').next().is_some_and(|name| !name.is_empty() && is_input(checker, name, None)))
}

fn is_declared_input<'a>(checker: &mut Checker<'_, 'a>, name: &str) -> bool {
    checker.scope.find(name).is_some_and(|position| matches!(checker.scope.get(position).kind, BindingKind::Parameter))
}

fn is_input<'a>(checker: &mut Checker<'_, 'a>, name: &'a str, usage: Option<&Expression<'a>>) -> bool {
    let meaning = match usage.map(|usage| usage.kind) {
        Some(ExpressionKind::Apply(_, arguments)) => checker.applied_meaning(name, arguments),
        _ => checker.meaning(name),
    };
    match meaning {
        Meaning::Binding(_) => is_declared_input(checker, name),
        Meaning::Own(Found { path: [], item: Item::Constant(_) | Item::Methods(_) }) => false,
        Meaning::Value(_) | Meaning::Own(_) | Meaning::Code | Meaning::Reflection(Reflection::Members) => true,
        _ => false,
    }
}

/// A method that the statement calls without an instance, and that reads the instance, itself or through others.
pub fn call_on_instance<'a>(
    checker: &mut Checker<'_, 'a>,
    statement: &'a Statement<'a>,
    except: Option<u32>,
) -> Option<Name<'a>> {
    if !checker.program.passes_instance(checker.owner) {
        return None;
    }
    let mut calls = Vec::new();
    for part in parts_in(std::slice::from_ref(statement)) {
        let is_local = |name| matches!(part.kind, ExpressionKind::Name(_)) && checker.scope.find(name).is_some();
        calls.extend(bare_name(part).filter(|name| !is_local(name)).map(|text| Name { text, span: part.span }));
    }
    let mut seen: FxHashSet<u32> = except.into_iter().collect();
    calls.into_iter().find(|call| leads_to_instance(checker, call.text, &mut seen))
}

fn leads_to_instance<'a>(checker: &mut Checker<'_, 'a>, name: &'a str, seen: &mut FxHashSet<u32>) -> bool {
    let (file, mut pending) = (checker.file, vec![name]);
    while let Some(name) = pending.pop() {
        for index in file.overloads(checker.program.declared(file, name).method) {
            if !seen.insert(index) {
                continue;
            }
            let (method, lines) = (file.method(index), checker.program.lines_with_defaults(file, index));
            let callee = &mut Checker::new(checker.program, file, checker.owner);
            for parameter in method.parameters {
                declare_without_input(callee, parameter.name);
            }
            let needs_instance = lines.iter().any(|line| {
                let needs = needs_of(callee, line);
                needs.input || needs.perhaps_input
            });
            if needs_instance {
                return true;
            }
            pending.extend(names_in(lines));
        }
    }
    false
}
