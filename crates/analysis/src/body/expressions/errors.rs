//! Errors: making, raising, catching and matching them.

use strict_abi::{BUILT_IN_ERRORS, Primitive};
use strict_syntax::ast::{Argument, Expression, ExpressionKind, MemberKind, Operator};

use crate::body::Checker;
use crate::declarations::{File, Named, Template, is_capitalised};
use crate::messages::Error;
use crate::tree::{Kind, Node};
use crate::types::TypeId;
use crate::walk::parts_of;

impl<'a> Node<'a> {
    /// The error value, if the node is an error as it is written: `TooCold`, `Error("x")`.
    pub fn written_error(&self) -> Option<Node<'a>> {
        match self.kind {
            Kind::Raise(
                error @ Node { kind: Kind::Primitive(Primitive::ErrorNew | Primitive::ErrorWithValue, _), .. },
            ) => Some(Node { span: self.span, ..*error }),
            _ => None,
        }
    }

    pub fn literal_error_name(&self) -> Option<&'a str> {
        match self.written_error()?.kind {
            Kind::Primitive(Primitive::ErrorNew, &[Node { kind: Kind::Text(name), .. }]) => Some(name),
            _ => None,
        }
    }
}

impl<'a> Checker<'_, 'a> {
    pub fn raise_with_value(&mut self, error: Node<'a>, attached: Node<'a>) -> Node<'a> {
        let attached = self.converted(attached, TypeId::ANY);
        self.tree.raise(self.tree.primitive(Primitive::ErrorWithValue, &[error, attached]))
    }

    /// `Error`, `Error(name)` or `Error(name, value)`.
    pub fn new_error(&mut self, arguments: &'a [Argument<'a>]) -> Node<'a> {
        let Some((name, rest)) = arguments.split_first() else {
            return self.tree.fail(self.method.map_or("Error", |method| self.file.method_title(method)));
        };
        if let [_, extra, ..] = rest {
            return self.error(extra.value.span, Error::ExtraErrorValue);
        }
        let name = self.expression_as(&name.value, TypeId::TEXT);
        self.indexed(self.tree.raise_named(name), rest)
    }

    /// The value of a declaration. A bare `Error` there takes the declared name.
    pub fn declared_value(&mut self, name: &str, value: &'a Expression<'a>, expected: Option<TypeId>) -> Node<'a> {
        let node = self.declared_outcome(name, value, expected);
        self.valued(node)
    }

    /// The same where a call that gives nothing will do.
    pub fn declared_outcome(&mut self, name: &str, value: &'a Expression<'a>, expected: Option<TypeId>) -> Node<'a> {
        match value.kind {
            ExpressionKind::Name("Error") => self.within(value, |checker| checker.tree.fail(name)),
            _ => self.expression_toward(value, expected),
        }
    }

    /// Checks code whose errors will be caught, so that variables survive them.
    pub fn catching<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.catching += 1;
        let checked = check(self);
        self.catching -= 1;
        checked
    }

    /// The name that an error must have to match this one.
    pub fn error_name(&self, pattern: Node<'a>) -> Option<Node<'a>> {
        let mut error = pattern.written_error().unwrap_or(pattern);
        while let Kind::Primitive(Primitive::ErrorWithValue, [plain, _]) = error.kind {
            error = *plain;
        }
        match error.kind {
            Kind::Primitive(Primitive::ErrorNew, [name]) => Some(*name),
            _ if pattern.ty == TypeId::NEVER => Some(pattern),
            _ => (error.ty == TypeId::ERROR).then(|| self.tree.primitive(Primitive::ErrorName, &[error])),
        }
    }

    /// Whether any part of the expression compares something with an error.
    pub fn compares_with_error(&mut self, expression: &'a Expression<'a>) -> bool {
        parts_of(expression).any(|part| self.compared_with_error(part).is_some())
    }

    /// The value and the errors, if the expression compares it with an error.
    pub fn compared_with_error(&mut self, expression: &Expression<'a>) -> Option<[&'a Expression<'a>; 2]> {
        match expression.kind {
            ExpressionKind::Binary(
                operator @ (Operator::Is | Operator::IsNot | Operator::IsIn | Operator::IsNotIn),
                _,
                [left, right],
            ) => {
                let [left, right] = self.with_error_last(operator, left, right);
                self.names_error(right).then_some([left, right])
            }
            _ => None,
        }
    }

    /// The sides of a comparison, where `TooCold is found` means `found is TooCold`.
    pub fn with_error_last(
        &mut self,
        operator: Operator,
        left: &'a Expression<'a>,
        right: &'a Expression<'a>,
    ) -> [&'a Expression<'a>; 2] {
        let is_named = matches!(left.kind, ExpressionKind::Name(_) | ExpressionKind::Dot(..));
        let is_turned = matches!(operator, Operator::Is | Operator::IsNot)
            && is_named
            && self.names_error(left)
            && !self.names_error(right);
        if is_turned { [right, left] } else { [left, right] }
    }

    /// Whether the expression is an error by the look of it. Locals have to know before their comparisons are checked.
    pub fn names_error(&mut self, expression: &'a Expression<'a>) -> bool {
        self.error_by_look(expression).is_some()
    }

    /// For an error by the look of it, its name if that shows. A bare `Error` has that of the constant it defines.
    pub fn error_by_look(&mut self, expression: &'a Expression<'a>) -> Option<Option<&'a str>> {
        let (mut file, mut expression, mut constant) = (self.file, expression, None);
        // A constant may stand for another. A cycle of them is reported elsewhere.
        for step in 0..64 {
            let (holder, name) = match expression.kind {
                ExpressionKind::Apply(Expression { kind: ExpressionKind::Name("Error"), .. }, [first, ..]) => {
                    return Some(if let ExpressionKind::Text(name) = first.value.kind { Some(name) } else { None });
                }
                ExpressionKind::Apply(inner, _) | ExpressionKind::List([inner, ..]) | ExpressionKind::Group(inner) => {
                    expression = inner;
                    continue;
                }
                ExpressionKind::Name("Error") => return Some(constant),
                ExpressionKind::Name(name) => {
                    let local = self
                        .section
                        .filter(|_| file.id == self.file.id)
                        .and_then(|section| section.error_constant(name));
                    if let Some(value) = local.filter(|_| step < 32) {
                        (expression, constant) = (value, Some(name));
                        continue;
                    }
                    (Some(file), name)
                }
                ExpressionKind::Dot(&Expression { kind: ExpressionKind::Name(holder), .. }, name) => {
                    (self.file_named(file, holder), name.text)
                }
                _ => return None,
            };
            let member = holder.and_then(|holder| Some(holder.member(self.program.declared(holder, name).member?)));
            let (Some(holder), Some(member)) = (holder, member) else {
                return (BUILT_IN_ERRORS.contains(&name) && self.scope.find(name).is_none()).then_some(Some(name));
            };
            let value = member.declaration.default.filter(|_| member.kind == MemberKind::Constant)?;
            (file, expression, constant) = (holder, value, Some(name));
        }
        None
    }

    pub fn file_named(&mut self, from: &'a File<'a>, name: &'a str) -> Option<&'a File<'a>> {
        let named = is_capitalised(name).then(|| self.program.type_named(from, name))?;
        match named.ok()? {
            Named::Constants(file) | Named::Template(Template::Record(file)) => Some(self.program.file(file)),
            named => {
                let ty = self.program.type_without_arguments(named);
                self.program.file_of(ty)
            }
        }
    }
}
