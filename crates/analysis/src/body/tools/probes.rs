//! Small functions for tools that search for code: the inputs and results of a method's tests, and single operations.

use strict_syntax::Span;
use strict_syntax::ast::{Argument, Expression, ExpressionKind, Name, Operator, Statement, StatementKind};

use crate::body::Checker;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::body::values::conversion::Fit;
use crate::body::walk::{each_part, each_statement, ungrouped};
use crate::declarations::Wanted;
use crate::functions::Key;
use crate::program::Program;
use crate::sources::{FileId, Origin};
use crate::tree::{Callee, FunctionId, FunctionKind, Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// How an operation is written, with its operands in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form<'a> {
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
        let mut has_loop = false;
        let code = self.section(file, method).map_or(&[][..], |section| section.code);
        each_statement(code, &mut |statement| has_loop |= matches!(statement.kind, StatementKind::For(_)));
        has_loop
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
        each_part(tests, |part| match part.kind {
            ExpressionKind::Number(number) => examples.numbers.push(number),
            ExpressionKind::Text(text) => examples.texts.push(text),
            _ => {}
        });
        for statement in tests {
            let mut checker =
                Checker { method: Some(method), section: Some(section), ..Checker::new(self, file, owner) };
            examples.functions.extend(checker.example_function(statement));
        }
        examples
    }

    pub fn offers(&mut self, ty: TypeId) -> Vec<Offer<'a>> {
        let is_public = |name: &str| name.starts_with(|first: char| first.is_ascii_uppercase()) || name == "digits";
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
    pub fn operation(&mut self, file: FileId, form: Form<'a>, operands: &[TypeId]) -> Option<FunctionId> {
        let file = self.file(file);
        let owner = self.own_type(file);
        let mut checker = Checker::new(self, file, owner);
        let names = ["a", "b", "c", "d"].get(..operands.len())?;
        for (&text, &ty) in names.iter().zip(operands) {
            let local = checker.new_parameter(ty);
            checker.scope.push(Binding::new(Name { text, span: Span::default() }, BindingKind::Parameter, local));
        }
        let body = checker.operation_body(form, names)?;
        let is_usable = checker.problems.is_empty() && !body.is_void() && body.ty != TypeId::NOTHING;
        is_usable.then(|| checker.test_function(FunctionKind::Plain, 1, body.ty, body))
    }
}

impl<'a> Checker<'_, 'a> {
    fn operation_body(&mut self, form: Form<'a>, names: &[&'a str]) -> Option<Node<'a>> {
        let (arena, span) = (self.arena, Span::default());
        let part = |kind| &*arena.alloc(Expression { kind, span });
        let operand = |position: usize| part(ExpressionKind::Name(names[position]));
        let applied = |callee: &'a Expression<'a>, first: usize| match (first..names.len())
            .map(|at| Argument { name: None, value: *operand(at) })
        {
            arguments if arguments.len() == 0 => callee,
            arguments => part(ExpressionKind::Apply(callee, arena.alloc_slice_fill_iter(arguments))),
        };
        let expression = match form {
            Form::Member(text) => applied(part(ExpressionKind::Dot(operand(0), arena.alloc(Name { text, span }))), 1),
            Form::Binary(symbol) => {
                let operator = OPERATORS.into_iter().find(|operator| operator.symbol() == symbol)?;
                part(ExpressionKind::Binary(operator, span, arena.alloc([*operand(0), *operand(1)])))
            }
            Form::Not => part(ExpressionKind::Not(operand(0))),
            Form::Negate => part(ExpressionKind::Negate(operand(0))),
            Form::Index => applied(operand(0), 1),
            Form::Construct(name) => applied(part(ExpressionKind::Name(name)), 0),
            Form::To(ty) => {
                let value = self.expression(operand(0));
                return self.cast(value, ty);
            }
        };
        Some(self.expression(expression))
    }

    fn example_function(&mut self, test: &'a Statement<'a>) -> Option<FunctionId> {
        if !matches!(test.kind, StatementKind::Expression(_) | StatementKind::For(_)) {
            return None;
        }
        let mut steps = Steps::new();
        self.span = test.span;
        self.shared_locals(std::slice::from_ref(test), &mut steps);
        let examples = self.new_local(TypeId::UNKNOWN);
        let collect = self.collect_examples(std::slice::from_ref(test), examples);
        let list = self.local(examples);
        if list.ty == TypeId::UNKNOWN || !self.problems.is_empty() {
            return None;
        }
        steps.extend([self.define(examples, self.node(Kind::List(&[]), list.ty)), collect]);
        let body = self.after(steps, list);
        Some(self.test_function(FunctionKind::Plain, test.line, list.ty, body))
    }

    /// Code that appends each example among the statements to the list, whose type the first one decides.
    fn collect_examples(&mut self, statements: &'a [Statement<'a>], list: crate::tree::LocalId) -> Node<'a> {
        let mut steps = Steps::new();
        self.scoped(|checker| {
            for statement in statements {
                match statement.kind {
                    StatementKind::For(table) => {
                        steps.push(
                            checker.rounds(table.header, &mut |checker| checker.collect_examples(table.body, list)),
                        );
                    }
                    StatementKind::Declare(..) => checker.add_statement(statement, Tail::Unused, &mut steps),
                    StatementKind::Expression(claim) => steps.extend(checker.appended_examples(claim, list)),
                    _ => {}
                }
            }
        });
        self.sequence(&steps)
    }

    fn appended_examples(&mut self, mut claim: &'a Expression<'a>, list: crate::tree::LocalId) -> Steps<'a> {
        let mut claims = Vec::new();
        while let ExpressionKind::Binary(Operator::And, _, [left, right]) = ungrouped(claim).kind {
            claims.push(right);
            claim = left;
        }
        let append = |claim| {
            let example = self.tentatively(|checker| checker.example(claim).ok_or(())).ok()?;
            let ty = self.program.list_of(example.ty);
            if self.local(list).ty == TypeId::UNKNOWN {
                self.locals[list.0 as usize] = ty;
            }
            let list = Some(self.local(list)).filter(|list| list.ty == ty)?;
            Some(self.assign(list, self.primitive(strict_abi::Primitive::ListAppend, &[list, example], ty)))
        };
        claims.into_iter().chain([claim]).rev().filter_map(append).collect()
    }

    /// The tuple of inputs and result, if the claim says what one call of the method gives.
    fn example(&mut self, claim: &'a Expression<'a>) -> Option<Node<'a>> {
        let (call, expected) = match ungrouped(claim).kind {
            ExpressionKind::Binary(Operator::Is, _, [call, expected]) if !self.names_error(expected) => {
                (call, self.expression(expected))
            }
            ExpressionKind::Not(call) => (call, self.boolean(false)),
            _ => (claim, self.boolean(true)),
        };
        let mut call = self.expression(call);
        let mut steps = Steps::new();
        while let Kind::Block([before @ .., last]) = call.kind {
            steps.extend_from_slice(before);
            call = *last;
        }
        let (Kind::Call(Callee::Function(id), arguments) | Kind::Update(Callee::Function(id), _, arguments)) =
            call.kind
        else {
            return None;
        };
        let Key::Method(key) = self.program.functions.key(id) else { return None };
        if Some(key.method) != self.method || self.program.file_of(key.owner)?.id != self.file.id {
            return None;
        }
        // The method itself is not called, and may have no code yet.
        self.uses.remove(self.uses.iter().rposition(|&used| used == id)?);
        let mut parts = Steps::new();
        let takes_instance = self.takes_instance(self.file, key.owner, key.method);
        if takes_instance {
            matches!(self.program.types.get(key.owner), Type::Record(..)).then_some(())?;
            let instance = self.kept(arguments[0], &mut steps);
            let fields = self.members(key.owner).fields.len() as u32;
            parts.extend((0..fields).map(|field| self.field(instance, field)));
        }
        parts.extend_from_slice(&arguments[usize::from(takes_instance)..]);
        parts.push(self.convert(expected, call.ty, Fit::Assigned)?);
        let types: Vec<TypeId> =
            parts.iter().map(|part| Some(part.ty).filter(|_| !part.is_void())).collect::<Option<_>>()?;
        let tuple = self.program.tuple_of(&types);
        Some(self.after(steps, self.record(tuple, &parts)))
    }
}
