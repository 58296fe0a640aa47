//! An entry of the REPL, as a function from the values of the locals before it to those after it.
//!
//! The values travel as a list of boxes. Each is wrapped in a list of one, which a box can hold whatever its type.

use rustc_hash::FxHashSet;
use strict_abi::Primitive;
use strict_syntax::ast::{Expression, LocalKind, Name, Statement, StatementKind};
use strict_syntax::{Span, parse_statements};

use crate::body::Checker;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::body::tests::section::declared_names;
use crate::body::walk::{bare_name, each_part, each_statement};
use crate::checked::Problem;
use crate::messages::Error;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{FunctionId, FunctionKind, Kind, LocalId, Node, Steps};
use crate::types::TypeId;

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
        let mut checker = Checker::new(self, file, owner);
        checker.prints_values = true;
        let mut steps = Steps::new();
        let boxes = checker.program.list_of(TypeId::ANY);
        let before = checker.new_parameter(boxes);
        let boxed = checker.stored(checker.local(before), &mut steps);
        // Only these get code, which is never freed. A loop may read the first two without naming them.
        let mut named = FxHashSet::from_iter(["value", "index"]);
        each_part(statements, |part| named.extend(bare_name(part)));
        named.extend(statements.iter().flat_map(declared_names).map(|name| name.text));
        checker.unpack(boxed, (locals, &named), &mut steps);
        statements.iter().for_each(|statement| checker.entered(statement, &mut steps));
        let changes = steps.iter().any(|step| step.changes_locals)
            || statements.iter().any(|statement| !declared_names(statement).is_empty());
        let after = changes.then(|| checker.pack(boxed, (locals, &named), &mut steps));
        steps.push(checker.leave(checker.local(boxed)));
        let body = checker.sequence(&steps);
        let checked = checker.finish(FunctionKind::Plain, None, 1, boxes, body);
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

impl<'a> Checker<'_, 'a> {
    fn unpack(&mut self, boxes: LocalId, (locals, named): Surroundings<'_, 'a>, steps: &mut Steps<'a>) {
        for (position, &ReplLocal { name, kind, ty }) in locals.iter().enumerate() {
            let binding = |local| Binding::new(Name { text: name, span: Span::default() }, kind, local);
            if !named.contains(name) {
                // Nothing reads it, but a hint may offer its name.
                self.scope.push(binding(boxes));
                continue;
            }
            let value = match ty {
                TypeId::NOTHING => self.nothing(),
                _ => {
                    let list = self.program.list_of(ty);
                    let boxed = self.element(self.local(boxes), self.number(position as f64), TypeId::ANY);
                    self.element(self.narrow(boxed, list), self.number(0.0), ty)
                }
            };
            let local = self.stored(value, steps);
            self.scope.push(binding(local));
        }
    }

    /// Gives all locals afterwards. One that is declared again keeps its place.
    fn pack(
        &mut self,
        boxes: LocalId,
        (earlier, named): Surroundings<'_, 'a>,
        steps: &mut Steps<'a>,
    ) -> Vec<ReplLocal<'a>> {
        let (mut locals, boxes) = (earlier.to_vec(), self.local(boxes));
        let bindings = self.scope.bindings().iter().filter(|binding| named.contains(binding.name.text));
        for Binding { name, kind, local, .. } in bindings.copied().collect::<Vec<_>>() {
            let (kind, value) = match kind {
                // Its span would point into another entry's text.
                BindingKind::Error(error) => {
                    (BindingKind::Error(self.boxed(Node { span: Span::default(), ..*error })), self.nothing())
                }
                _ => (kind, self.local(local)),
            };
            let declared = ReplLocal { name: name.text, kind, ty: value.ty };
            let value = if value.ty == TypeId::NOTHING || value.is_void() { self.number(0.0) } else { value };
            let list = self.program.list_of(value.ty);
            let value = self.widen(self.node(Kind::List(self.slice(&[value])), list), TypeId::ANY);
            steps.push(match locals.iter().position(|other| other.name == name.text) {
                Some(position) => {
                    locals[position] = declared;
                    self.assign(self.element(boxes, self.number(position as f64), TypeId::ANY), value)
                }
                None => {
                    locals.push(declared);
                    self.assign(boxes, self.primitive(Primitive::ListAppend, &[boxes, value], boxes.ty))
                }
            });
        }
        locals
    }

    fn entered(&mut self, statement: &'a Statement<'a>, steps: &mut Steps<'a>) {
        self.refuse_leaving(statement);
        self.span = statement.span;
        match statement.kind {
            StatementKind::Expression(expression) => steps.push(self.printed_line(expression)),
            _ if let Some((kind, name, value)) = self.redeclaration(statement) => {
                // While the new value is checked, the name must still mean the old one if it occurs there.
                let mut occurs = false;
                each_part(std::slice::from_ref(statement), |part| {
                    occurs |= bare_name(part) == Some(name.text) && part.span != name.span
                });
                if !occurs {
                    self.forget(name.text);
                }
                let node = self.declaration(kind, if occurs { Name { text: "", ..name } } else { name }, value, steps);
                steps.push(node);
                let newest = self.scope.pop_beyond(0).expect("a declaration adds a binding");
                self.forget(name.text);
                self.scope.push(Binding { name, ..newest });
            }
            _ => self.add_statement(statement, Tail::Unused, steps),
        }
    }

    pub fn printed_line(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        self.statement = Some(expression.span);
        let value = self.expression(expression);
        self.statement = None;
        if value.is_void() || value.ty == TypeId::NOTHING && !value.is_literal() {
            return value;
        }
        let code = self.code_of(value);
        self.primitive(Primitive::LoggerLog, &[code], TypeId::NOTHING)
    }

    /// Unlike a method, the REPL lets a declaration replace an earlier one.
    fn redeclaration(&mut self, statement: &Statement<'a>) -> Option<(BindingKind<'a>, Name<'a>, &'a Expression<'a>)> {
        let name = *declared_names(statement).first()?;
        let earlier = self.scope.find(name.text)?;
        match (statement.kind, self.scope.get(earlier).kind) {
            (StatementKind::Declare(LocalKind::Mutable, _, value), _) => Some((BindingKind::Mutable, name, value)),
            (StatementKind::Declare(_, _, value), _) => Some((BindingKind::Fixed, name, value)),
            (StatementKind::Assign(_, value), BindingKind::Implicit) => Some((BindingKind::Implicit, name, value)),
            _ => None,
        }
    }

    fn forget(&mut self, name: &str) {
        let old = std::mem::take(&mut self.scope);
        old.bindings().iter().filter(|binding| binding.name.text != name).for_each(|&binding| self.scope.push(binding));
    }

    fn refuse_leaving(&mut self, statement: &'a Statement<'a>) {
        each_statement(std::slice::from_ref(statement), &mut |inner| {
            if matches!(inner.kind, StatementKind::Return(_)) {
                self.error(inner.span, Error::ReturnOutsideMethod);
            }
        });
    }
}
