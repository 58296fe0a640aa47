//! Finds the members whose constraints let them be stored in fewer bytes, and be computed with as integers.

use strict_abi::Storage;
use strict_syntax::ast::{Constraint, Expression, ExpressionKind, Member, MemberKind, Operator};

use crate::declarations::File;
use crate::program::Program;

impl<'a> Program<'a> {
    /// Whether no code can see a member of the file before it has met its constraint. A `from` could, and so could a
    /// condition that names more than its own value.
    pub(super) fn hides_unchecked_members(&self, file: &File<'a>) -> bool {
        let stored = file.members.iter().filter(|member| member.kind != MemberKind::Constant);
        let mut conditions =
            stored.filter_map(|member| member.declaration.constraint).flat_map(|it| it.all_conditions());
        conditions.all(|condition| bound_of(condition).is_some() || demands_whole(condition))
            && self.declared(file, "from").method.is_none()
    }
}

/// For a member that is a Number.
pub(super) fn storage_of_member(member: &Member) -> Storage {
    let Some(constraint) = member.declaration.constraint else { return Storage::Word };
    // A default instance is not checked, so its value must fit as it is written.
    let default = match member.declaration.default.map(|default| default.kind) {
        None => 0.0,
        Some(ExpressionKind::Number(number)) => number,
        Some(_) => return Storage::Word,
    };
    let is_whole =
        default.fract() == 0.0 && default.abs() <= (1u64 << 51) as f64 && default.to_bits() != (-0f64).to_bits();
    let (low, high) = bounds_of(constraint);
    let narrowest = Storage::of_whole_numbers(low.min(default), high.max(default));
    match constraint.step {
        None if constraint.single_precision && f64::from(default as f32) == default => Storage::Single,
        _ if constraint.single_precision || !is_whole => Storage::Word,
        Some(step) if step.size == 1.0 => narrowest,
        // Without a step, only the bounds keep a whole Number small.
        None if constraint.conditions.iter().any(demands_whole) && narrowest != Storage::Signed64 => narrowest,
        _ => Storage::Word,
    }
}

/// The least and the greatest whole number that the conditions allow.
fn bounds_of(constraint: &Constraint) -> (f64, f64) {
    let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
    for (operator, bound) in constraint.conditions.iter().filter_map(bound_of) {
        match operator {
            Operator::GreaterOrEqual => low = low.max(bound.ceil()),
            Operator::Greater => low = low.max(bound.floor() + 1.0),
            Operator::LessOrEqual => high = high.min(bound.floor()),
            _ => high = high.min(bound.ceil() - 1.0),
        }
    }
    // The comparison may round its other side to the step, which moves a bound with a fraction by less than one.
    let has_fraction = constraint.conditions.iter().filter_map(bound_of).any(|(_, bound)| bound.fract() != 0.0);
    if has_fraction { (low - 1.0, high + 1.0) } else { (low, high) }
}

/// For a condition such as `value >= 0`.
fn bound_of(condition: &Expression) -> Option<(Operator, f64)> {
    use Operator::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let ExpressionKind::Binary(operator @ (Less | LessOrEqual | Greater | GreaterOrEqual), _, [left, right]) =
        condition.kind
    else {
        return None;
    };
    match (left.kind, right.kind) {
        (ExpressionKind::Name("value"), ExpressionKind::Number(bound)) => Some((operator, bound)),
        _ => None,
    }
}

/// Whether it is `value is value.Floor`.
pub(crate) fn demands_whole(condition: &Expression) -> bool {
    let ExpressionKind::Binary(Operator::Is, _, [left, right]) = condition.kind else { return false };
    let is_value = |expression: &Expression| matches!(expression.kind, ExpressionKind::Name("value"));
    is_value(left)
        && matches!(right.kind, ExpressionKind::Dot(receiver, name) if is_value(receiver) && name.text == "Floor")
}
