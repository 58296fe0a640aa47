//! Writes trees as text, with every operation in square brackets, and collects their problems.

use bumpalo::Bump;
use strict_syntax::ast::*;
use strict_syntax::{Diagnostic, LineIndex, Span, parse_block, parse_outline};

pub struct Shown {
    pub tree: String,
    /// Each as `line Rule: message | hint`.
    pub problems: Vec<String>,
}

/// Panics if any span does not lie on the text's characters.
pub fn file(text: &str) -> Shown {
    let arena = Bump::new();
    let outline = parse_outline(text, &arena);
    let mut writer = Writer { text, arena: &arena, problems: outline.problems.to_vec() };
    let members: Vec<_> = outline.members.iter().map(|member| writer.member(member)).collect();
    let methods: Vec<_> = outline.methods.iter().map(|method| writer.method(method)).collect();
    writer.problems.sort_by_key(|problem| problem.span);
    writer.problems.dedup();
    let index = LineIndex::new(text);
    let describe = |problem: &Diagnostic| {
        writer.check(problem.span);
        let line = index.position(problem.span.start).line;
        format!("{line} {}: {} | {}", problem.rule.name(), problem.message, problem.hint.unwrap_or_default())
    };
    Shown { tree: [members, methods].concat().join("\n"), problems: writer.problems.iter().map(describe).collect() }
}

struct Writer<'a> {
    text: &'a str,
    arena: &'a Bump,
    problems: Vec<Diagnostic<'a>>,
}

fn joined<T>(items: &[T], show: impl FnMut(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn after<T>(prefix: &str, part: Option<T>, show: impl FnOnce(T) -> String) -> String {
    part.map(|part| format!("{prefix}{}", show(part))).unwrap_or_default()
}

impl<'a> Writer<'a> {
    fn check(&self, span: Span) {
        assert!(self.text.get(span.range()).is_some(), "{span:?} in {:?}", self.text);
    }

    fn member(&mut self, member: &Member<'a>) -> String {
        self.problems.extend(member.problem);
        format!("{:?} {}", member.kind, self.declaration(&member.declaration))
    }

    fn method(&mut self, method: &Method<'a>) -> String {
        self.check(method.span);
        self.problems.extend(method.problem);
        let body = match method.body {
            Body::Missing => String::new(),
            Body::Expression(value) => format!(" = {}", self.expression(value)),
            Body::Block(block) => self.block(parse_block(self.text, block, self.arena)),
        };
        format!(
            "{}({}){}{}{}{body}",
            method.name.text,
            joined(method.parameters, |parameter| self.declaration(parameter)),
            after(" ", method.result, |result| self.declared(result)),
            after(" with ", method.result_constraint, |constraint| self.constraint(constraint)),
            if method.slow { " slow" } else { "" },
        )
    }

    fn declaration(&self, declaration: &Declaration) -> String {
        declaration.name.text.to_owned()
            + &after(" ", declaration.declared, |declared| self.declared(declared))
            + &after(" = ", declaration.default, |default| self.expression(default))
            + &after(" with ", declaration.constraint, |constraint| self.constraint(constraint))
    }

    fn constraint(&self, constraint: &Constraint) -> String {
        self.check(constraint.span);
        after("", constraint.step, |step| format!("<{} {:?}>", step.size, step.rounding))
            + if constraint.single_precision { "<single>" } else { "" }
            + &joined(constraint.conditions, |condition| self.expression(condition))
    }

    fn declared(&self, declared: &Type) -> String {
        self.check(declared.span);
        let all = |types| {
            joined(types, |inner: &Type| {
                self.declared(inner) + &after(" with ", inner.constraint, |constraint| self.constraint(constraint))
            })
        };
        match declared.kind {
            TypeKind::Named { package, name, arguments } => {
                let arguments = if arguments.is_empty() { String::new() } else { format!("({})", all(arguments)) };
                format!("{}{}{arguments}", after("", package, |package| format!("{package}:")), name.text)
            }
            TypeKind::Union(types) => format!("union({})", all(types)),
            TypeKind::Tuple(types) => format!("tuple({})", all(types)),
        }
    }

    fn block(&mut self, statements: &[Statement<'a>]) -> String {
        assert!(!statements.is_empty(), "an empty block in {:?}", self.text);
        format!(" {{{}}}", statements.iter().map(|statement| self.statement(statement)).collect::<Vec<_>>().join("; "))
    }

    fn statement(&mut self, statement: &Statement<'a>) -> String {
        self.check(statement.span);
        match statement.kind {
            StatementKind::Expression(value) => self.expression(value),
            StatementKind::Declare(kind, name, value) => format!("{kind:?} {} = {}", name.text, self.expression(value)),
            StatementKind::Assign(target, value) => format!("{} = {}", self.expression(target), self.expression(value)),
            StatementKind::Return(value) => format!("Return{}", after(" ", value, |value| self.expression(value))),
            StatementKind::Ignore(value) => format!("Ignore {}", self.expression(value)),
            StatementKind::Factor(value) => format!("Factor {}", self.expression(value)),
            StatementKind::If(branches) => joined(branches, |branch| {
                branch.condition.map_or("Else".to_owned(), |condition| format!("If {}", self.expression(condition)))
                    + &self.block(branch.body)
            }),
            StatementKind::Select(subject, cases) => {
                let case = |case: &Case| {
                    after("", case.pattern, |pattern| self.expression(pattern)) + ":" + &self.expression(case.result)
                };
                format!("Select {} {{{}}}", self.expression(subject), joined(cases, case))
            }
            StatementKind::For(rounds) => self.rounds(rounds),
            StatementKind::DeclareLoop(kind, name, rounds) => {
                format!("{kind:?} {} = {}", name.text, self.rounds(rounds))
            }
            StatementKind::DeclareParts(kind, names, value) => {
                format!("{kind:?} {} = {}", joined(names, |name| name.text.to_owned()), self.expression(value))
            }
            StatementKind::Property(Property { names, body }) => {
                format!("Any {}{}", joined(names, |name| self.declaration(name)), self.block(body))
            }
            StatementKind::CompileTest(test) => {
                let mut inner = Writer { text: self.text, arena: self.arena, problems: Vec::new() };
                let block = inner.block(parse_block(self.text, test.block, self.arena));
                format!("Compile{}{block}", after(" ", test.rejects, |rule| rule.text.to_owned()))
            }
            StatementKind::Primitive(name) => format!("Primitive {}", name.text),
            StatementKind::Broken(broken) => {
                self.problems.push(broken.problem);
                let body = if broken.body.is_empty() { String::new() } else { self.block(broken.body) };
                format!("Broken({}){body}", joined(broken.declares, |name| name.text.to_owned()))
            }
        }
    }

    fn rounds(&mut self, rounds: &Loop<'a>) -> String {
        let all = if rounds.asks_all { "All " } else { "" };
        format!("{all}{}{}", self.loop_header(&rounds.header), self.block(rounds.body))
    }

    fn loop_header(&self, header: &LoopHeader) -> String {
        match *header {
            LoopHeader::Over(source) => format!("For{}", after(" ", source, |source| self.expression(source))),
            LoopHeader::Named(names, sources) => {
                let names = joined(names, |name| name.text.to_owned());
                format!("For {names} In {}", joined(sources, |source| self.expression(source)))
            }
            LoopHeader::While(condition) => format!("While {}", self.expression(condition)),
        }
    }

    fn expression(&self, expression: &Expression) -> String {
        self.check(expression.span);
        let show = |inner: &Expression| self.expression(inner);
        match expression.kind {
            ExpressionKind::Number(number) => number.to_string(),
            ExpressionKind::Boolean(truth) => format!("<{truth}>"),
            ExpressionKind::Text(text) => format!("'{text}'"),
            ExpressionKind::Name(name) => name.to_owned(),
            ExpressionKind::Dot(receiver, name) => format!("{}.{}", show(receiver), name.text),
            ExpressionKind::Apply(callee, arguments) => {
                let argument = |it: &Argument| after("", it.name, |name| format!("{}=", name.text)) + &show(&it.value);
                format!("{}({})", show(callee), joined(arguments, argument))
            }
            ExpressionKind::List(elements) => format!("list({})", joined(elements, show)),
            ExpressionKind::Group(inner) => format!("group{}", show(inner)),
            ExpressionKind::Negate(inner) => format!("[-{}]", show(inner)),
            ExpressionKind::Not(inner) => format!("[not {}]", show(inner)),
            ExpressionKind::To(inner, target) => format!("[{} to {}]", show(inner), self.declared(target)),
            ExpressionKind::Binary(operator, _, [left, right]) => {
                format!("[{} {} {}]", show(left), operator.symbol(), show(right))
            }
            ExpressionKind::Conditional([condition, chosen, otherwise]) => {
                format!("[{} ? {} : {}]", show(condition), show(chosen), show(otherwise))
            }
        }
    }
}
