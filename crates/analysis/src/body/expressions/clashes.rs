//! Names and lines that have two likely meanings. The language's rules would pick one, but a reader could not tell.

use strict_syntax::ast::{Argument, Expression, ExpressionKind, Operator};

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::Given;
use crate::body::expressions::names::Meaning;
use crate::body::statements::places::Access;
use crate::declarations::{Found, Item, is_capitalised};
use crate::messages::{Error, Hint, Outward};
use crate::sources::Origin;
use crate::tree::Node;
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    /// `Customer` where a type could stand, below `has Customer`.
    pub fn refuse_member_named_as_type(&mut self, written: &'a Expression<'a>) -> Option<Node<'a>> {
        let ExpressionKind::Name(name) = written.kind else { return None };
        if !is_capitalised(name)
            || !matches!(self.meaning(name), Meaning::Own(Found { path: [], item: Item::Field(_) }))
        {
            return None;
        }
        self.program.type_named(self.file, name).ok()?;
        let depth = self.loops.depth();
        Some(
            self.error(written.span, Error::MemberOrType { name, instance: Outward(depth), types: Outward(depth + 1) }),
        )
    }

    /// `total.Add(1)` where a line's value counts: elsewhere such a line updates the variable.
    pub fn refuse_update_as_value(&mut self, line: &'a Expression<'a>) -> Option<Node<'a>> {
        let call = if let ExpressionKind::Apply(callee, _) = line.kind { callee } else { line };
        let ExpressionKind::Dot(receiver @ Expression { kind: ExpressionKind::Name(name), .. }, method) = call.kind
        else {
            return None;
        };
        if !matches!(self.meaning(name), Meaning::Binding(_) | Meaning::Own(Found { item: Item::Field(_), .. })) {
            return None;
        }
        let variable = self.preview(|checker| checker.expression(receiver));
        let first = self.program.own_methods(variable.ty, method.text)?;
        let updates = self.program.signature(variable.ty, first).gives_changed_value;
        if !updates || !matches!(self.access(variable), Access::Mutable | Access::Instance) {
            return None;
        }
        Some(self.error(line.span, Error::UpdateOrValue { name, line: line.span }))
    }

    /// `Metres(1) + Feet(3)`, which would act on the bare Numbers. A product or a quotient is a new unit anyway.
    pub fn refuse_mixed_units(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Node<'a>> {
        if left.ty == right.ty || !(operator.is_comparison() || matches!(operator, Operator::Add | Operator::Subtract))
        {
            return None;
        }
        let mut members = Vec::new();
        for side in [left, right] {
            let only =
                self.program.only_field(side.ty).filter(|only| matches!(only.ty, TypeId::NUMBER | TypeId::DECIMAL))?;
            members.push(only.name);
            if !self.is_project_type(side.ty) {
                return None;
            }
        }
        let error = Error::WrongOperands { operator, left: left.ty, right: right.ty };
        Some(self.error_with_hint(self.tree.span, error, Some(Hint::MixedUnits { member: members[1] })))
    }

    /// `logger.Log("Names: " + names)`, where the label would become the list's first element.
    pub fn refuse_label_as_element(
        &mut self,
        chosen: Chosen<'a>,
        arguments: &'a [Argument<'a>],
        given: &[Given<'a>],
    ) -> Option<Node<'a>> {
        let ([argument], [given]) = (arguments, given) else { return None };
        let source = chosen.file.source;
        if (source.origin, source.name) != (Origin::Base, "Logger")
            || given.node.ty != TypeId::TEXTS
            || self.brackets.has_suspects()
        {
            return None;
        }
        let mut first = &argument.value;
        while let ExpressionKind::Binary(Operator::Add, _, [left, _]) = first.kind {
            first = left;
        }
        let ExpressionKind::Text(_) = first.kind else { return None };
        Some(self.error(argument.value.span, Error::LabelAsElement))
    }

    pub fn is_project_type(&mut self, ty: TypeId) -> bool {
        self.program.file_of(ty).is_some_and(|file| file.source.origin == Origin::Project)
    }
}
