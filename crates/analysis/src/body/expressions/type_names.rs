//! A type's name is also its default instance. This refuses that reading wherever the type itself is likely meant.

use strict_syntax::Rule;
use strict_syntax::ast::{Argument, Expression, ExpressionKind};

use crate::body::Checker;
use crate::body::calls::Call;
use crate::body::walk::ungrouped;
use crate::declarations::{Named, Template};
use crate::tree::Node;
use crate::types::TypeId;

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
            Some(Named::Constants(_)) => format!("name one of its constants after `{name}.`"),
            Some(Named::Type(TypeId::NUMBER)) => "write `0`, or test a value with `is Number`".to_owned(),
            Some(Named::Type(TypeId::BOOLEAN)) => "write `false`, or test a value with `is Boolean`".to_owned(),
            Some(Named::Type(TypeId::CHARACTER)) => {
                "write `Character(0)`, or test a value with `is Character`".to_owned()
            }
            Some(Named::Type(TypeId::TEXT)) => "write `\"\"`, or test a value with `is Text`".to_owned(),
            _ => return self.valued(node),
        };
        let message = format!("`{name}` is a type, and a value is needed here");
        self.error_with_hint(Rule::TypeMismatch, written.span, &message, Some(hint))
    }

    fn is_basic(&self, named: Named) -> bool {
        matches!(
            named,
            Named::Constants(_) | Named::Type(TypeId::NUMBER | TypeId::TEXT | TypeId::BOOLEAN | TypeId::CHARACTER)
        )
    }

    /// `List(Point, Text)` and `Points(Point)`, which would be collections of default instances.
    pub fn refuse_types_as_arguments(&mut self, named: Named, call: Call<'a>) -> Option<Node<'a>> {
        if let (Named::Template(Template::List | Template::Dictionary), [only] | [_, only]) = (named, call.arguments)
            && let Some(refused) = self.refuse_member_named_as_type(without_mutable(&only.value))
        {
            return Some(refused);
        }
        let hint = match named {
            Named::Template(Template::Dictionary) => "a dictionary has two types: `Dictionary(Text, Number)`",
            Named::Template(Template::Record(_)) => return None,
            Named::Template(_) => "a list has one type: `List(Text)`, or `List((Text, Number))` for pairs",
            _ => {
                let ty = self.program.type_without_arguments(named);
                self.element_type(ty).map(|_| "its name alone is the empty list")?
            }
        };
        let is_type = |checker: &mut Self, argument: &'a Argument<'a>| {
            let written = without_mutable(&argument.value);
            checker.named_type(written).is_some_and(|named| checker.has_contents(named))
        };
        if !call.arguments.iter().all(|argument| is_type(self, argument)) {
            return None;
        }
        let message = format!("`{}` cannot be made of these types", call.name.text);
        Some(self.error_with_hint(Rule::TypeMismatch, self.span, &message, Some(hint)))
    }

    /// `shape is in (Circle, Square)`, which would compare with their default instances.
    pub fn refuse_types_as_elements(&mut self, element: Node<'a>, list: &'a Expression<'a>) -> Option<Node<'a>> {
        let ExpressionKind::List(elements) = ungrouped(list).kind else { return None };
        let is_record = |checker: &mut Self, it| checker.named_type(it).is_some_and(|it| checker.has_contents(it));
        let first = elements.iter().find(|&each| is_record(self, each))?;
        let (written, name) = (self.quoted(element.span), self.quoted(first.span));
        let message = format!("`is in` looks among values, and `{name}` is a type");
        let hint = format!("test each type by itself: `{written} is {name} or {written} is ...`");
        Some(self.error_with_hint(Rule::TypeMismatch, first.span, &message, Some(hint)))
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
