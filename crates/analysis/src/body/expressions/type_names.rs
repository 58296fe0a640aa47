//! A type's name is also its default instance. This refuses that reading wherever the type itself is likely meant.

use strict_syntax::ast::{Argument, Expression, ExpressionKind};

use crate::body::Checker;
use crate::body::calls::CallSite;
use crate::declarations::{Named, Template};
use crate::messages::{Error, Hint};
use crate::tree::Node;
use crate::types::TypeId;
use crate::walk::ungrouped;

impl<'a> Checker<'_, 'a> {
    /// An element of a list or an argument, where a basic type's name does not read as `0` or `""`.
    pub fn value_among_others(&mut self, expression: &'a Expression<'a>, expected: Option<TypeId>) -> Node<'a> {
        let node = self.expression_toward(expression, expected);
        let written = without_mutable(expression);
        // For a template, its type's empty value has no other spelling than `Generic`.
        let name = match written.kind {
            ExpressionKind::Name(name) if node.is_literal() && name != "Generic" => name,
            _ => return self.valued(node),
        };
        let hint = match self.named_type(written) {
            Some(Named::Constants(_)) => Hint::NameConstant { name },
            Some(Named::Type(ty @ TypeId::NUMBER)) => Hint::WriteValue { value: "0", ty },
            Some(Named::Type(ty @ TypeId::BOOLEAN)) => Hint::WriteValue { value: "false", ty },
            Some(Named::Type(ty @ TypeId::CHARACTER)) => Hint::WriteValue { value: "Character(0)", ty },
            Some(Named::Type(ty @ TypeId::TEXT)) => Hint::WriteValue { value: "\"\"", ty },
            _ => return self.valued(node),
        };
        self.error_with_hint(written.span, Error::TypeAsValue { name }, Some(hint))
    }

    fn is_basic(&self, named: Named) -> bool {
        matches!(
            named,
            Named::Constants(_) | Named::Type(TypeId::NUMBER | TypeId::TEXT | TypeId::BOOLEAN | TypeId::CHARACTER)
        )
    }

    /// `List(Point, Text)` and `Points(Point)`, which would be collections of default instances.
    pub fn refuse_types_as_arguments(&mut self, named: Named, call: CallSite<'a>) -> Option<Node<'a>> {
        if let (Named::Template(Template::List | Template::Dictionary), [only] | [_, only]) = (named, call.arguments)
            && let Some(refused) = self.refuse_member_named_as_type(without_mutable(&only.value))
        {
            return Some(refused);
        }
        let hint = match named {
            Named::Template(Template::Dictionary) => Hint::DictionaryTypes,
            Named::Template(Template::Record(_)) => return None,
            Named::Template(_) => Hint::ListType,
            _ => {
                let ty = self.program.type_without_arguments(named);
                self.element_type(ty).map(|_| Hint::EmptyList)?
            }
        };
        let is_type = |checker: &mut Self, argument: &'a Argument<'a>| {
            let written = without_mutable(&argument.value);
            checker.named_type(written).is_some_and(|named| checker.has_contents(named))
        };
        if !call.arguments.iter().all(|argument| is_type(self, argument)) {
            return None;
        }
        Some(self.error_with_hint(self.tree.span, Error::TypesAsArguments { name: call.name.text }, Some(hint)))
    }

    /// `shape is in (Circle, Square)`, which would compare with their default instances.
    pub fn refuse_types_as_elements(&mut self, element: Node<'a>, list: &'a Expression<'a>) -> Option<Node<'a>> {
        let ExpressionKind::List(elements) = ungrouped(list).kind else { return None };
        let is_record = |checker: &mut Self, it| checker.named_type(it).is_some_and(|it| checker.has_contents(it));
        let first = elements.iter().find(|&each| is_record(self, each))?;
        Some(self.error(first.span, Error::TypesAsElements { element: element.span, first: first.span }))
    }

    /// Otherwise the name is the only way to write the type's only value, or that of an empty collection.
    fn has_contents(&mut self, named: Named) -> bool {
        let ty = self.program.type_without_arguments(named);
        self.is_basic(named) || (self.element_type(ty).is_none() && !self.program.members(ty).fields.is_empty())
    }
}

/// `x` for `Mutable(x)`, which means the same.
pub fn without_mutable<'a>(mut expression: &'a Expression<'a>) -> &'a Expression<'a> {
    while let ExpressionKind::Apply(Expression { kind: ExpressionKind::Name("Mutable"), .. }, [only]) = expression.kind
    {
        expression = &only.value;
    }
    expression
}
