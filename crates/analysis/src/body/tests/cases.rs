//! Tables and properties: tests whose body runs once for each row or case.

use strict_abi::Primitive;
use strict_syntax::ast::{self, Declaration, Loop, LoopHeader, Name, Statement};

use crate::body::Checker;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::checked::{Cases, TestForm};
use crate::declarations::Wanted;
use crate::messages::Error;
use crate::tree::{FunctionKind, Kind, LocalId, Node, Steps};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    pub fn property(&mut self, statement: &'a Statement<'a>, property: &'a ast::Property<'a>) -> TestForm<'a> {
        let mut steps = Steps::new();
        self.shared_locals(std::slice::from_ref(statement), &mut steps);
        let names: Vec<Name> = property.names.iter().map(|declaration| declaration.name).collect();
        for declaration in property.names {
            self.draw_name(declaration, &mut steps);
        }
        self.span = statement.span;
        let body = self.claiming(&names, property.body, |checker| checker.block(property.body, Tail::Unused));
        steps.push(body);
        TestForm::Property(self.cases(statement.line, &names, &steps))
    }

    /// Declares a name with a generated value, and notes its `Code`.
    pub fn draw_name(&mut self, declaration: &'a Declaration<'a>, steps: &mut Steps<'a>) {
        self.span =
            declaration.declared.map_or(declaration.name.span, |written| declaration.name.span.to(written.span));
        let ty = self.drawn_type(declaration);
        if !self.can_generate(ty) {
            return self.declare_unknown(declaration.name);
        }
        let value = self.generated_within_constraint(declaration, ty);
        let local = self.stored(value, steps);
        self.declare(Binding::new(declaration.name, BindingKind::Fixed, local));
        steps.push(self.shown(local));
    }

    pub fn drawn_type(&mut self, declaration: &'a Declaration<'a>) -> TypeId {
        if let (None, Some(default)) = (declaration.declared, declaration.default) {
            return self.expression(default).ty;
        }
        let scope = self.program.scope_of(self.file, self.owner);
        match self.program.declared_type(scope, declaration) {
            Ok(Wanted::Exact(ty)) => ty,
            Ok(_) => {
                let written = declaration.declared.unwrap_or_else(|| self.program.implied_type(declaration.name));
                self.program.resolve(scope, written).unwrap_or_else(|_| {
                    self.error(self.span, Error::CannotGenerateOpenType { name: declaration.name.text }).ty
                })
            }
            Err(problem) => self.adopt(&[problem]).ty,
        }
    }

    pub fn shown(&mut self, local: LocalId) -> Node<'a> {
        let code = self.code_of(self.local(local));
        self.noted(self.number(0.0), code)
    }

    pub fn cases(&mut self, line: u32, names: &[Name<'a>], steps: &[Node<'a>]) -> &'a Cases<'a> {
        let claims = self.take_claims();
        let body = self.test_function(FunctionKind::Plain, line, TypeId::NOTHING, self.sequence(steps));
        let names = self.arena.alloc_slice_fill_iter(names.iter().map(|name| name.text));
        self.arena.alloc(Cases { body, names, claims })
    }

    /// The rows become a constant, so that each runs by itself without the loop starting over.
    pub fn table(&mut self, statement: &'a Statement<'a>, table: &'a Loop<'a>) -> TestForm<'a> {
        let rows = self.rows(statement, table);
        let Some(row_type) = self.element_type(rows.ty) else {
            // The source is broken or always fails. The body may have errors of its own.
            self.start_over();
            let mut steps = Steps::new();
            self.shared_locals(std::slice::from_ref(statement), &mut steps);
            steps.push(self.loop_statement(table, Tail::Free));
            let body = self.after(steps, self.boolean(false));
            return TestForm::Line(self.test_function(FunctionKind::Plain, statement.line, TypeId::BOOLEAN, body));
        };
        let constant = self.test_function(FunctionKind::Constant, statement.line, rows.ty, rows);
        let rows = self.node(Kind::Constant(constant), rows.ty);
        self.start_over();
        self.uses.push(constant);
        let length = self.primitive(Primitive::ListLength, &[rows], TypeId::NUMBER);
        let count = self.finish(FunctionKind::Plain, None, statement.line, TypeId::NUMBER, length);
        let count = self.program.add_test(count);

        self.start_over();
        self.uses.push(constant);
        let (position, mut steps) = (self.new_parameter(TypeId::NUMBER), Steps::new());
        let row = self.kept(self.element(rows, self.local(position), row_type), &mut steps);
        let mut parts = Vec::new();
        for field in 0..self.members(row_type).fields.len() as u32 {
            let part = self.field(row, field);
            parts.push(self.stored(part, &mut steps));
        }
        let (index, values) = (parts[0], &parts[1..]);
        steps.extend(values.iter().map(|&value| self.shown(value)));
        self.shared_locals(table.body, &mut steps);
        let mut body = |checker: &mut Self| checker.claiming(&[], table.body, |it| it.block(table.body, Tail::Unused));
        let names = match table.header {
            LoopHeader::Named(names, sources) => {
                for (&name, &value) in names.iter().zip(values) {
                    self.declare(Binding::new(name, BindingKind::Fixed, value));
                }
                self.loops.index = (sources.len() == 1).then_some(index);
                steps.push(body(self));
                names.to_vec()
            }
            _ => {
                steps.push(self.with_value(values[0], index, &mut body));
                vec![Name { text: "value", span: statement.span }]
            }
        };
        TestForm::Table { count, rows: self.cases(statement.line, &names, &steps) }
    }

    /// A list with a tuple for each round of the loop: its `index`, then its `value` or its names.
    fn rows(&mut self, statement: &'a Statement<'a>, table: &'a Loop<'a>) -> Node<'a> {
        let (mut steps, mut list) = (Steps::new(), None);
        self.shared_locals(std::slice::from_ref(statement), &mut steps);
        let rounds = self.rounds(table.header, &mut |checker| {
            let mut parts = vec![checker.loops.index.map_or(checker.number(0.0), |index| checker.local(index))];
            match table.header {
                LoopHeader::Named(names, _) => parts.extend(names.iter().map(|name| checker.name(name.text, None))),
                _ => parts.push(checker.value_outside(0)),
            }
            let row_type = checker.program.tuple_of(&parts.iter().map(|part| part.ty).collect::<Vec<_>>());
            let ty = checker.program.list_of(row_type);
            let rows = checker.new_local(ty);
            list = Some(rows);
            let rows = checker.local(rows);
            checker
                .assign(rows, checker.primitive(Primitive::ListAppend, &[rows, checker.record(row_type, &parts)], ty))
        });
        let Some(list) = list.filter(|&list| !self.local(list).is_void()) else { return self.unknown() };
        steps.extend([self.define(list, self.node(Kind::List(&[]), self.local(list).ty)), rounds]);
        self.after(steps, self.local(list))
    }

    /// Forgets the names and locals of the function that was built so far.
    fn start_over(&mut self) {
        (self.scope, self.guards) = Default::default();
        self.locals.clear();
        self.provides.clear();
    }
}
