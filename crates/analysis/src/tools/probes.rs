//! Small functions for tools that search for code: the inputs and results of a method's tests, and single operations.

use strict_syntax::Span;
use strict_syntax::ast::{Argument, Expression, ExpressionKind, Name, Operator, Statement, StatementKind};

use crate::body::Checker;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::body::values::conversion::Fit;
use crate::declarations::{Wanted, is_capitalised};
use crate::functions::Key;
use crate::program::Program;
use crate::sources::{FileId, Origin};
use crate::tree::{Callee, FunctionId, FunctionKind, Kind, LocalId, Node, Steps};
use crate::types::{Type, TypeId};
use crate::walk::{has_loop, parts_in, ungrouped};

/// How an operation is written, with its operands in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperationKind<'a> {
    /// `a.Name` or `a.Name(b, c)`.
    Member(&'a str),
    /// The operator's symbol.
    Binary(&'static str),
    Not,
    Negate,
    /// `a(b)`.
    Index,
    To(TypeId),
    /// `Name(a, b)`.
    Construct(&'a str),
}

/// A public member or method of a type.
#[derive(Clone, Debug)]
pub struct Offer<'a> {
    pub name: &'a str,
    /// The receiver and the arguments.
    pub operands: Vec<TypeId>,
    pub result: TypeId,
    /// Declared by the base library.
    pub is_base: bool,
}

/// What a method's tests say that it does.
#[derive(Debug, Default)]
pub struct Examples<'a> {
    /// The names of the stored members, then of the parameters.
    pub inputs: Vec<&'a str>,
    /// The types of the inputs, then of the result. Empty if one of them is generic.
    pub types: Vec<TypeId>,
    /// Each gives a list of tuples: a value for each input, then the result.
    pub functions: Vec<FunctionId>,
    pub numbers: Vec<f64>,
    pub texts: Vec<&'a str>,
}

const OPERATORS: [Operator; 15] = {
    use Operator::*;
    [
        Or,
        And,
        Is,
        IsNot,
        IsIn,
        Less,
        Greater,
        LessOrEqual,
        GreaterOrEqual,
        Add,
        Subtract,
        Multiply,
        Divide,
        Modulo,
        Power,
    ]
};

impl<'a> Program<'a> {
    /// Whether the method's code has a `for`.
    pub fn has_loop(&mut self, file: FileId, method: u32) -> bool {
        let file = self.file(file);
        self.section(file, method).is_some_and(|section| has_loop(section.code))
    }

    pub fn is_marked_slow(&mut self, file: FileId, method: u32) -> bool {
        self.file(file).method(method).slow
    }

    /// Where the method's tests end and its code starts or would start. Nothing if it has no tests.
    pub fn end_of_tests(&mut self, file: FileId, method: u32) -> Option<u32> {
        let file = self.file(file);
        let section = self.section(file, method).filter(|section| !section.top.is_empty())?;
        let Some(first) = section.code.first() else { return Some(self.whole_method(file, method).span.end) };
        Some(file.source.text[..first.span.start as usize].trim_end().len() as u32)
    }

    /// Those of the method's last tests, as many as `tests` says.
    pub fn examples(&mut self, file: FileId, method: u32, tests: usize) -> Examples<'a> {
        let file = self.file(file);
        let owner = self.own_type(file);
        let mut examples = Examples::default();
        let Some(section) = self.section(file, method) else { return examples };
        examples.inputs.extend(self.members(owner).fields.iter().map(|field| field.name));
        examples.inputs.extend(file.method(method).parameters.iter().map(|parameter| parameter.name.text));
        let signature = self.signature(owner, method);
        let fields = self.members(owner).fields.iter().map(|field| Some(field.ty));
        let wanted = signature.parameters.iter().map(|parameter| parameter.wanted).chain([signature.result]);
        examples.types = fields.chain(wanted.map(Wanted::exact)).collect::<Option<_>>().unwrap_or_default();
        let tests = &section.top[section.top.len().saturating_sub(tests)..];
        for part in parts_in(tests) {
            match part.kind {
                ExpressionKind::Number(number) => examples.numbers.push(number),
                ExpressionKind::Text(text) => examples.texts.push(text),
                _ => {}
            }
        }
        for statement in tests {
            let checker = &mut Checker::for_section(self, (file, owner), method, section);
            examples.functions.extend(example_function(checker, statement));
        }
        examples
    }

    pub fn offers(&mut self, ty: TypeId) -> Vec<Offer<'a>> {
        let is_public = |name: &str| is_capitalised(name) || name == "digits";
        let Some(file) = self.file_of(ty) else { return Vec::new() };
        let is_base = file.source.origin == Origin::Base;
        let field = |name, result| Offer { name, operands: vec![ty], result, is_base };
        let mut offers: Vec<Offer> = self.members(ty).fields.iter().map(|each| field(each.name, each.ty)).collect();
        for (index, method) in (0..).zip(file.methods).filter(|(_, method)| is_public(method.name.text) && !method.slow)
        {
            let signature = self.signature(ty, index);
            let parameters: Option<Vec<TypeId>> = signature.parameters.iter().map(|each| each.wanted.exact()).collect();
            let (Some(parameters), Wanted::Exact(result)) = (parameters, signature.result) else { continue };
            let required = signature.parameters.iter().filter(|each| !each.optional).count();
            offers.extend((required..=parameters.len()).map(|count| Offer {
                name: method.name.text,
                operands: [&[ty], &parameters[..count]].concat(),
                result,
                is_base,
            }));
        }
        offers
    }

    /// A function of the operands that does the operation as `file` would, if that compiles.
    pub fn operation(&mut self, file: FileId, form: OperationKind<'a>, operands: &[TypeId]) -> Option<FunctionId> {
        let file = self.file(file);
        let owner = self.own_type(file);
        let checker = &mut Checker::new(self, file, owner);
        let names = ["a", "b", "c", "d"].get(..operands.len())?;
        for (&text, &ty) in names.iter().zip(operands) {
            let local = checker.tree.new_parameter(ty);
            checker.scope.push(Binding::new(Name { text, span: Span::default() }, BindingKind::Parameter, local));
        }
        let body = operation_body(checker, form, names)?;
        let is_usable = checker.problems.is_empty() && !body.is_void() && body.ty != TypeId::NOTHING;
        is_usable.then(|| checker.finish_test(FunctionKind::Plain, 1, body.ty, body))
    }
}

fn operation_body<'a>(checker: &mut Checker<'_, 'a>, form: OperationKind<'a>, names: &[&'a str]) -> Option<Node<'a>> {
    let (arena, span) = (checker.arena, Span::default());
    let part = |kind| &*arena.alloc(Expression { kind, span });
    let operand = |position: usize| part(ExpressionKind::Name(names[position]));
    let applied = |callee: &'a Expression<'a>, first: usize| match (first..names.len())
        .map(|at| Argument { name: None, value: *operand(at) })
    {
        arguments if arguments.len() == 0 => callee,
        arguments => part(ExpressionKind::Apply(callee, arena.alloc_slice_fill_iter(arguments))),
    };
    let expression = match form {
        OperationKind::Member(text) => {
            applied(part(ExpressionKind::Dot(operand(0), arena.alloc(Name { text, span }))), 1)
        }
        OperationKind::Binary(symbol) => {
            let operator = OPERATORS.into_iter().find(|operator| operator.symbol() == symbol)?;
            part(ExpressionKind::Binary(operator, span, arena.alloc([*operand(0), *operand(1)])))
        }
        OperationKind::Not => part(ExpressionKind::Not(operand(0))),
        OperationKind::Negate => part(ExpressionKind::Negate(operand(0))),
        OperationKind::Index => applied(operand(0), 1),
        OperationKind::Construct(name) => applied(part(ExpressionKind::Name(name)), 0),
        OperationKind::To(ty) => {
            let value = checker.expression(operand(0));
            return checker.cast(value, ty);
        }
    };
    Some(checker.expression(expression))
}

fn example_function<'a>(checker: &mut Checker<'_, 'a>, test: &'a Statement<'a>) -> Option<FunctionId> {
    if !matches!(test.kind, StatementKind::Expression(_) | StatementKind::For(_)) {
        return None;
    }
    let mut steps = Steps::new();
    checker.tree.span = test.span;
    checker.shared_locals(std::slice::from_ref(test), &mut steps);
    let examples = checker.tree.new_local(TypeId::UNKNOWN);
    let collect = collect_examples(checker, std::slice::from_ref(test), examples);
    let list = checker.tree.local(examples);
    if list.ty == TypeId::UNKNOWN || !checker.problems.is_empty() {
        return None;
    }
    steps.extend([checker.tree.define(examples, checker.tree.list(&[], list.ty)), collect]);
    let body = checker.tree.after(steps, list);
    Some(checker.finish_test(FunctionKind::Plain, test.line, list.ty, body))
}

/// Code that appends each example among the statements to the list, whose type the first one decides.
fn collect_examples<'a>(checker: &mut Checker<'_, 'a>, statements: &'a [Statement<'a>], list: LocalId) -> Node<'a> {
    let mut steps = Steps::new();
    checker.scoped(|checker| {
        for statement in statements {
            match statement.kind {
                StatementKind::For(table) => {
                    steps
                        .push(checker.rounds(table.header, &mut |checker| collect_examples(checker, table.body, list)));
                }
                _ if statement.locals().is_some() => checker.add_statement(statement, Tail::Unused, &mut steps),
                StatementKind::Expression(claim) => steps.extend(appended_examples(checker, claim, list)),
                _ => {}
            }
        }
    });
    checker.tree.sequence(&steps)
}

fn appended_examples<'a>(checker: &mut Checker<'_, 'a>, mut claim: &'a Expression<'a>, list: LocalId) -> Steps<'a> {
    let mut claims = Vec::new();
    while let ExpressionKind::Binary(Operator::And, _, [left, right]) = ungrouped(claim).kind {
        claims.push(right);
        claim = left;
    }
    let append = |claim| {
        let example = checker.tentatively(|checker| example(checker, claim))?;
        let ty = checker.program.list_of(example.ty);
        if checker.tree.local(list).ty == TypeId::UNKNOWN {
            checker.tree.locals[list.0 as usize] = ty;
        }
        let list = Some(checker.tree.local(list)).filter(|list| list.ty == ty)?;
        Some(checker.tree.append(list, example))
    };
    claims.into_iter().chain([claim]).rev().filter_map(append).collect()
}

/// The tuple of inputs and result, if the claim says what one call of the method gives.
fn example<'a>(checker: &mut Checker<'_, 'a>, claim: &'a Expression<'a>) -> Option<Node<'a>> {
    let (call, expected) = match ungrouped(claim).kind {
        ExpressionKind::Binary(Operator::Is, _, [call, expected]) if !checker.names_error(expected) => {
            (call, checker.expression(expected))
        }
        ExpressionKind::Not(call) => (call, checker.tree.boolean(false)),
        _ => (claim, checker.tree.boolean(true)),
    };
    let mut call = checker.expression(call);
    let mut steps = Steps::new();
    while let Kind::Block([before @ .., last]) = call.kind {
        steps.extend_from_slice(before);
        call = *last;
    }
    let (Kind::Call(Callee::Function(id), arguments) | Kind::Update(Callee::Function(id), _, arguments)) = call.kind
    else {
        return None;
    };
    let Key::Method(key) = checker.program.functions.key(id) else { return None };
    if checker.program.method_in(checker.file.id, id)? != checker.method? {
        return None;
    }
    // The method itself is not called, and may have no code yet.
    checker.tree.uses.remove(checker.tree.uses.iter().rposition(|&used| used == id)?);
    let mut parts = Steps::new();
    let takes_instance = checker.takes_instance(checker.file, key.owner, key.method);
    if takes_instance {
        let Type::Record(..) = checker.program.types.get(key.owner) else { return None };
        let instance = checker.kept(arguments[0], &mut steps);
        let fields = checker.members(key.owner).fields.len() as u32;
        parts.extend((0..fields).map(|field| checker.field(instance, field)));
    }
    parts.extend_from_slice(&arguments[usize::from(takes_instance)..]);
    parts.push(checker.convert(expected, call.ty, Fit::Assigned)?);
    let types: Vec<TypeId> =
        parts.iter().map(|part| Some(part.ty).filter(|_| !part.is_void())).collect::<Option<_>>()?;
    let tuple = checker.program.tuple_of(&types);
    Some(checker.tree.after(steps, checker.tree.record(tuple, &parts)))
}
