//! An entry of the REPL, as a function from the values of the locals before it to those after it.
//!
//! The values travel as a list of boxes. Each is wrapped in a list of one, which a box can hold whatever its type.

use rustc_hash::FxHashSet;
use strict_syntax::ast::{Expression, LocalKind, Name, Statement, StatementKind};
use strict_syntax::{Span, parse_statements};

use crate::body::Checker;
use crate::body::purpose::Purpose;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::checked::Problem;
use crate::messages::Error;
use crate::program::Program;
use crate::sections::declared_names;
use crate::sources::FileId;
use crate::tree::{FunctionId, LocalId, Node, Steps};
use crate::types::TypeId;
use crate::walk::{bare_name, names_in, parts_in, statements_in};

#[derive(Clone, Copy)]
pub struct ReplLocal<'a> {
    name: &'a str,
    kind: BindingKind<'a>,
    ty: TypeId,
}

/// The locals before an entry, and the names that the entry holds.
type Surroundings<'s, 'a> = (&'s [ReplLocal<'a>], &'s FxHashSet<&'a str>);

pub struct ReplEntry<'a> {
    pub function: FunctionId,
    /// All locals afterwards, if the entry declares or assigns any.
    pub changed_locals: Option<Vec<ReplLocal<'a>>>,
}

impl<'a> Program<'a> {
    pub fn repl_entry(&mut self, file: FileId, locals: &[ReplLocal<'a>]) -> ReplEntry<'a> {
        let file = self.expression_file(file);
        let (owner, statements) = (self.own_type(file), parse_statements(file.source.text, self.arena));
        let checker = &mut Checker::new(self, file, owner);
        checker.purpose = Purpose::Repl;
        let mut steps = Steps::new();
        let boxes = checker.program.list_of(TypeId::ANY);
        let before = checker.tree.new_parameter(boxes);
        let boxed = checker.tree.stored(checker.tree.local(before), &mut steps);
        // Only these get code, which is never freed. A loop may read the first two without naming them.
        let mut named = FxHashSet::from_iter(["value", "index"]);
        named.extend(names_in(statements));
        named.extend(statements.iter().flat_map(declared_names).map(|name| name.text));
        unpack(checker, boxed, (locals, &named), &mut steps);
        for statement in statements {
            entered(checker, statement, &mut steps);
        }
        let changes = steps.iter().any(|step| step.changes_locals)
            || statements.iter().any(|statement| !declared_names(statement).is_empty());
        let after = changes.then(|| pack(checker, boxed, (locals, &named), &mut steps));
        steps.push(checker.tree.leave(checker.tree.local(boxed)));
        let checked = checker.finish_helper(boxes, checker.tree.sequence(&steps));
        ReplEntry { function: self.add_test(checked), changed_locals: after }
    }

    /// Every problem that keeps a prepared function from running, also those that were given before.
    pub fn blockers(&self, root: FunctionId) -> Vec<Problem<'a>> {
        let (mut pending, mut seen, mut problems) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            problems.extend_from_slice(self.settled(id).problems);
            pending.extend(self.function(id).uses.iter().filter(|&&used| seen.insert(used)));
        }
        problems
    }
}

fn unpack<'a>(
    checker: &mut Checker<'_, 'a>,
    boxes: LocalId,
    (locals, named): Surroundings<'_, 'a>,
    steps: &mut Steps<'a>,
) {
    for (position, &ReplLocal { name, kind, ty }) in locals.iter().enumerate() {
        let binding = |local| Binding::new(Name { text: name, span: Span::default() }, kind, local);
        if !named.contains(name) {
            // Nothing reads it, but a hint may offer its name.
            checker.scope.push(binding(boxes));
            continue;
        }
        let value = match ty {
            TypeId::NOTHING => checker.tree.nothing(),
            _ => {
                let list = checker.program.list_of(ty);
                let boxed =
                    checker.tree.element(checker.tree.local(boxes), checker.tree.number(position as f64), TypeId::ANY);
                checker.tree.element(checker.tree.narrow(boxed, list), checker.tree.number(0.0), ty)
            }
        };
        let local = checker.tree.stored(value, steps);
        checker.scope.push(binding(local));
    }
}

/// Gives all locals afterwards. One that is declared again keeps its place.
fn pack<'a>(
    checker: &mut Checker<'_, 'a>,
    boxes: LocalId,
    (earlier, named): Surroundings<'_, 'a>,
    steps: &mut Steps<'a>,
) -> Vec<ReplLocal<'a>> {
    let (mut locals, boxes) = (earlier.to_vec(), checker.tree.local(boxes));
    let bindings = checker.scope.bindings().iter().filter(|binding| named.contains(binding.name.text));
    for Binding { name, kind, local, .. } in bindings.copied().collect::<Vec<_>>() {
        let (kind, value) = match kind {
            // Its span would point into another entry's text.
            BindingKind::Error(error) => (
                BindingKind::Error(checker.tree.boxed(Node { span: Span::default(), ..*error })),
                checker.tree.nothing(),
            ),
            _ => (kind, checker.tree.local(local)),
        };
        let declared = ReplLocal { name: name.text, kind, ty: value.ty };
        let value = if value.ty == TypeId::NOTHING || value.is_void() { checker.tree.number(0.0) } else { value };
        let list = checker.program.list_of(value.ty);
        let value = checker.tree.widen(checker.tree.list(&[value], list), TypeId::ANY);
        steps.push(match locals.iter().position(|other| other.name == name.text) {
            Some(position) => {
                locals[position] = declared;
                checker
                    .tree
                    .assign(checker.tree.element(boxes, checker.tree.number(position as f64), TypeId::ANY), value)
            }
            None => {
                locals.push(declared);
                checker.tree.append(boxes, value)
            }
        });
    }
    locals
}

fn entered<'a>(checker: &mut Checker<'_, 'a>, statement: &'a Statement<'a>, steps: &mut Steps<'a>) {
    for inner in statements_in(std::slice::from_ref(statement)) {
        if matches!(inner.kind, StatementKind::Return(_)) {
            checker.error(inner.span, Error::ReturnOutsideMethod);
        }
    }
    checker.tree.span = statement.span;
    match statement.kind {
        StatementKind::Expression(expression) => steps.push(checker.printed_line(expression)),
        _ if let Some((kind, name, value)) = redeclaration(checker, statement) => {
            // While the new value is checked, the name must still mean the old one if it occurs there.
            let occurs = parts_in(std::slice::from_ref(statement))
                .any(|part| bare_name(part) == Some(name.text) && part.span != name.span);
            if !occurs {
                forget(checker, name.text);
            }
            let node = checker.declaration(kind, if occurs { Name { text: "", ..name } } else { name }, value, steps);
            steps.push(node);
            let newest = checker.scope.pop_beyond(0).expect("a declaration adds a binding");
            forget(checker, name.text);
            checker.scope.push(Binding { name, ..newest });
        }
        _ if let Some((_, names)) = statement.locals()
            && names.iter().any(|name| checker.scope.find(name.text).is_some()) =>
        {
            redeclare_all(checker, statement, names, steps)
        }
        _ => checker.add_statement(statement, Tail::Unused, steps),
    }
}

/// The parts of a value, or a loop's value, in place of earlier locals. While the value is checked, the names must
/// still mean the old ones, so the new ones start under names that no program can write.
fn redeclare_all<'a>(
    checker: &mut Checker<'_, 'a>,
    statement: &Statement<'a>,
    names: &[Name<'a>],
    steps: &mut Steps<'a>,
) {
    let hide = |name: &Name<'a>| Name { text: checker.program.keep(format!("{} ", name.text)), ..*name };
    let hidden = &*checker.arena.alloc_slice_fill_iter(names.iter().map(hide));
    let kind = match statement.kind {
        StatementKind::DeclareParts(kind, _, value) => StatementKind::DeclareParts(kind, hidden, value),
        StatementKind::DeclareLoop(kind, _, rounds) => StatementKind::DeclareLoop(kind, &hidden[0], rounds),
        kind => kind,
    };
    checker.add_statement(checker.arena.alloc(Statement { kind, ..*statement }), Tail::Unused, steps);
    for (&name, hidden) in names.iter().zip(hidden) {
        let Some(position) = checker.scope.find(hidden.text) else { continue };
        rename(checker, name, position);
    }
}

/// Gives the binding at the position the name, in place of the one that had it.
fn rename<'a>(checker: &mut Checker<'_, 'a>, name: Name<'a>, position: usize) {
    let old = std::mem::take(&mut checker.scope);
    for (other, &binding) in old.bindings().iter().enumerate() {
        if other == position {
            checker.scope.push(Binding { name, ..binding });
        } else if binding.name.text != name.text {
            checker.scope.push(binding);
        }
    }
}

/// Unlike a method, the REPL lets a declaration replace an earlier one.
fn redeclaration<'a>(
    checker: &mut Checker<'_, 'a>,
    statement: &Statement<'a>,
) -> Option<(BindingKind<'a>, Name<'a>, &'a Expression<'a>)> {
    let name = *declared_names(statement).first()?;
    let earlier = checker.scope.find(name.text)?;
    match (statement.kind, checker.scope.get(earlier).kind) {
        (StatementKind::Declare(LocalKind::Mutable, _, value), _) => Some((BindingKind::Mutable, name, value)),
        (StatementKind::Declare(_, _, value), _) => Some((BindingKind::Fixed, name, value)),
        (StatementKind::Assign(_, value), BindingKind::Implicit) => Some((BindingKind::Implicit, name, value)),
        _ => None,
    }
}

fn forget<'a>(checker: &mut Checker<'_, 'a>, name: &str) {
    let old = std::mem::take(&mut checker.scope);
    for &binding in old.bindings().iter().filter(|binding| binding.name.text != name) {
        checker.scope.push(binding);
    }
}
