//! Tables and properties: tests whose body runs once for each row or case.

use strict_abi::Primitive;
use strict_syntax::ast::{self, Declaration, Loop, LoopHeader, Name, Statement};

use crate::body::Checker;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::checked::{Cases, TestForm};
use crate::declarations::Wanted;
use crate::generated::generators::{can_generate, noted};
use crate::generated::steering::generated_within_constraint;
use crate::messages::Error;
use crate::tree::{FunctionKind, Kind, LocalId, Node, Steps};
use crate::types::TypeId;

pub fn property_test<'a>(
    checker: &mut Checker<'_, 'a>,
    statement: &'a Statement<'a>,
    property: &'a ast::Property<'a>,
) -> TestForm<'a> {
    let mut steps = Steps::new();
    checker.shared_locals(std::slice::from_ref(statement), &mut steps);
    let names: Vec<Name> = property.names.iter().map(|declaration| declaration.name).collect();
    for declaration in property.names {
        draw_name(checker, declaration, &mut steps);
    }
    checker.tree.span = statement.span;
    checker.start_claims(&names, property.body);
    steps.push(checker.block(property.body, Tail::Unused));
    TestForm::Property(cases(checker, statement.line, &names, &steps))
}

/// Declares a name with a generated value, and notes its `Code`.
pub fn draw_name<'a>(checker: &mut Checker<'_, 'a>, declaration: &'a Declaration<'a>, steps: &mut Steps<'a>) {
    checker.tree.span =
        declaration.declared.map_or(declaration.name.span, |written| declaration.name.span.to(written.span));
    let ty = drawn_type(checker, declaration);
    if !can_generate(checker, ty) {
        return checker.declare_unknown(declaration.name);
    }
    let value = generated_within_constraint(checker, declaration, ty);
    let local = checker.tree.stored(value, steps);
    checker.declare(Binding::new(declaration.name, BindingKind::Fixed, local));
    steps.push(shown(checker, local));
}

pub fn drawn_type<'a>(checker: &mut Checker<'_, 'a>, declaration: &'a Declaration<'a>) -> TypeId {
    if let (None, Some(default)) = (declaration.declared, declaration.default) {
        return checker.expression(default).ty;
    }
    let scope = checker.program.scope_of(checker.file, checker.owner);
    match checker.program.declared_type(scope, declaration) {
        Ok(Wanted::Exact(ty)) => ty,
        Ok(_) => {
            let written = declaration.declared.unwrap_or_else(|| checker.program.implied_type(declaration.name));
            checker.program.resolve(scope, written).unwrap_or_else(|_| {
                checker.error(checker.tree.span, Error::CannotGenerateOpenType { name: declaration.name.text }).ty
            })
        }
        Err(problem) => checker.adopt(&[problem]).ty,
    }
}

pub fn shown<'a>(checker: &mut Checker<'_, 'a>, local: LocalId) -> Node<'a> {
    noted(&checker.tree, checker.tree.number(0.0), checker.tree.code_of(checker.tree.local(local)))
}

pub fn cases<'a>(checker: &mut Checker<'_, 'a>, line: u32, names: &[Name<'a>], steps: &[Node<'a>]) -> &'a Cases<'a> {
    let claims = checker.take_claims();
    let body = checker.finish_test(FunctionKind::Plain, line, TypeId::NOTHING, checker.tree.sequence(steps));
    let names = checker.arena.alloc_slice_fill_iter(names.iter().map(|name| name.text));
    checker.arena.alloc(Cases { body, names, claims })
}

/// The rows become a constant, so that each runs by itself without the loop starting over.
pub fn table_test<'a>(
    checker: &mut Checker<'_, 'a>,
    statement: &'a Statement<'a>,
    table: &'a Loop<'a>,
) -> TestForm<'a> {
    let rows = rows(checker, statement, table);
    let Some(row_type) = checker.element_type(rows.ty) else {
        // The source is broken or always fails. The body may have errors of its own.
        checker.start_over();
        let mut steps = Steps::new();
        checker.shared_locals(std::slice::from_ref(statement), &mut steps);
        steps.push(checker.loop_statement(table, Tail::Free));
        let body = checker.tree.after(steps, checker.tree.boolean(false));
        return TestForm::Line(checker.finish_test(FunctionKind::Plain, statement.line, TypeId::BOOLEAN, body));
    };
    let constant = checker.finish_test(FunctionKind::Constant, statement.line, rows.ty, rows);
    let rows = checker.tree.node(Kind::Constant(constant), rows.ty);
    checker.start_over();
    checker.tree.uses.push(constant);
    let length = checker.tree.primitive(Primitive::ListLength, &[rows]);
    let count = checker.finish(FunctionKind::Plain, None, statement.line, TypeId::NUMBER, length);
    let count = checker.program.add_test(count);

    checker.start_over();
    checker.tree.uses.push(constant);
    let (position, mut steps) = (checker.tree.new_parameter(TypeId::NUMBER), Steps::new());
    let row = checker.kept(checker.tree.element(rows, checker.tree.local(position), row_type), &mut steps);
    let mut parts = Vec::new();
    for field in 0..checker.members(row_type).fields.len() as u32 {
        let part = checker.field(row, field);
        parts.push(checker.tree.stored(part, &mut steps));
    }
    let (index, values) = (parts[0], &parts[1..]);
    steps.extend(values.iter().map(|&value| shown(checker, value)));
    checker.shared_locals(table.body, &mut steps);
    let mut body = |checker: &mut Checker<'_, 'a>| {
        checker.start_claims(&[], table.body);
        checker.block(table.body, Tail::Unused)
    };
    let names = match table.header {
        LoopHeader::Named(names, sources) => {
            for (&name, &value) in names.iter().zip(values) {
                checker.declare(Binding::new(name, BindingKind::Fixed, value));
            }
            checker.loops.index = (sources.len() == 1).then_some(index);
            steps.push(body(checker));
            names.to_vec()
        }
        _ => {
            steps.push(checker.with_value(values[0], index, &mut body));
            vec![Name { text: "value", span: statement.span }]
        }
    };
    TestForm::Table { count, rows: cases(checker, statement.line, &names, &steps) }
}

/// A list with a tuple for each round of the loop: its `index`, then its `value` or its names.
fn rows<'a>(checker: &mut Checker<'_, 'a>, statement: &'a Statement<'a>, table: &'a Loop<'a>) -> Node<'a> {
    let (mut steps, mut list) = (Steps::new(), None);
    checker.shared_locals(std::slice::from_ref(statement), &mut steps);
    let rounds = checker.rounds(table.header, &mut |checker| {
        let mut parts = vec![checker.loops.index.map_or(checker.tree.number(0.0), |index| checker.tree.local(index))];
        match table.header {
            LoopHeader::Named(names, _) => parts.extend(names.iter().map(|name| checker.name(name.text, None))),
            _ => parts.push(checker.value_outside(0)),
        }
        let row_type = checker.program.tuple_of(&parts.iter().map(|part| part.ty).collect::<Vec<_>>());
        let ty = checker.program.list_of(row_type);
        let rows = checker.tree.new_local(ty);
        list = Some(rows);
        checker.tree.append(checker.tree.local(rows), checker.tree.record(row_type, &parts))
    });
    let Some(list) = list.filter(|&list| !checker.tree.local(list).is_void()) else { return checker.tree.unknown() };
    steps.extend([checker.tree.define(list, checker.tree.list(&[], checker.tree.local(list).ty)), rounds]);
    checker.tree.after(steps, checker.tree.local(list))
}
