//! Draws a value that meets its constraint: what can be read as a bound steers the draw, and all of it filters.

use crate::declarations::storage::demands_whole;
use strict_abi::{Primitive, Relation};
use strict_syntax::ast::{Constraint, Declaration, Expression, ExpressionKind, Name, Operator};

use crate::body::Checker;
use crate::body::expressions::names::Meaning;
use crate::body::scope::{Binding, BindingKind};
use crate::body::values::conversion::Fit;
use crate::declarations::{Found, Item};
use crate::generated::generators::{generated, label, picked};
use crate::generated::written::Written;
use crate::tree::{Builder, Kind, Node, Steps};
use crate::types::{Type, TypeId};
use crate::walk::{bare_name, parts_of, ungrouped};

/// What one side of a condition is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Measure {
    Value,
    Length,
}

/// `subject operator limit`, where the limit is known before the value is drawn.
#[derive(Clone, Copy)]
struct Steer<'a> {
    subject: Measure,
    operator: Operator,
    limit: &'a Expression<'a>,
}

pub fn generated_within_constraint<'a>(
    checker: &mut Checker<'_, 'a>,
    declaration: &Declaration<'a>,
    ty: TypeId,
) -> Node<'a> {
    let written = Written::of(checker.program, declaration);
    let Some(constraint) = declaration.constraint else { return generated(checker, ty, written) };
    let described = format!("{} with {}", declaration.name.text, checker.file.text(constraint.span));
    if constraint.span.range().is_empty() {
        return generated(checker, ty, written);
    }
    steered(checker, Some(declaration.name), &described, constraint, ty, written)
}

/// Draws an element of a list or a dictionary, which may have been written with a constraint.
pub fn generated_element<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId, written: Written<'a>) -> Node<'a> {
    let Some((span, constraint)) = written.constraint() else { return generated(checker, ty, written) };
    let described = checker.file.text(span.to(constraint.span));
    steered(checker, None, described, constraint, ty, written)
}

/// The conditions may call the value by its `name`.
fn steered<'a>(
    checker: &mut Checker<'_, 'a>,
    name: Option<Name<'a>>,
    described: &str,
    constraint: &'a Constraint<'a>,
    ty: TypeId,
    written: Written<'a>,
) -> Node<'a> {
    let word = name.map_or("value", |name| name.text);
    filtered(checker, ty, described, described, |checker, steps| {
        let candidate = checker.tree.new_local(ty);
        let value = checker.tree.local(candidate);
        let steers: Vec<Steer> =
            constraint.conditions.iter().filter_map(|condition| steer(checker, condition, word, value)).collect();
        let given = steers.iter().find_map(|&steer| dictated(checker, steer, ty));
        let drawn = given.unwrap_or_else(|| {
            add_bounds(checker, &steers, constraint, ty, steps);
            generated(checker, ty, written)
        });
        steps.push(checker.tree.define(candidate, drawn));
        steps.extend(checker.rounded(value, constraint).map(|rounded| checker.tree.assign(value, rounded)));
        if let Some(written) = constraint.elements.filter(|_| given.is_some()) {
            steps.push(checker.checked_elements(word, value, written));
        }
        let meets = checker.scoped(|checker| {
            if let Some(name) = name.filter(|name| checker.scope.find(name.text).is_none()) {
                checker.scope.push(Binding::new(name, BindingKind::Fixed, candidate));
            }
            let is_early = constraint.conditions.iter().any(|condition| needs_instance(checker, condition, value));
            if is_early { checker.tree.boolean(true) } else { checker.meets(value, constraint) }
        });
        (value, meets)
    })
}

/// Draws again and again until `draw` gives a value with a true condition, and no error.
pub fn filtered<'a>(
    checker: &mut Checker<'_, 'a>,
    ty: TypeId,
    name: &str,
    constraint: &str,
    draw: impl FnOnce(&mut Checker<'_, 'a>, &mut Steps<'a>) -> (Node<'a>, Node<'a>),
) -> Node<'a> {
    let mut steps = Steps::new();
    let depth = checker.tree.primitive(Primitive::CaseOpen, &[label(&checker.tree, name)]);
    let depth = checker.tree.variable(depth, &mut steps);
    let value = checker.tree.variable(checker.tree.node(Kind::Unset, ty), &mut steps);
    let is_wanting = checker.tree.variable(checker.tree.boolean(true), &mut steps);
    let mut round = Steps::new();
    let (candidate, meets) = draw(checker, &mut round);
    let accept = [checker.tree.assign(value, candidate), checker.tree.assign(is_wanting, checker.tree.boolean(false))];
    round.push(checker.tree.when(meets, checker.tree.sequence(&accept)));
    let attempt = checker.tree.attempt(checker.tree.sequence(&round), TypeId::NOTHING, |tree, _| tree.nothing());
    let retry = checker.tree.primitive(Primitive::CaseRetry, &[depth, checker.tree.text(constraint)]);
    let round = checker.tree.sequence(&[attempt, checker.tree.when(is_wanting, retry)]);
    steps.push(checker.tree.while_loop(is_wanting, round));
    steps.push(checker.tree.primitive(Primitive::CaseClose, &[]));
    checker.tree.after(steps, value)
}

/// Whether any bare name in a condition about `value` has such a meaning.
fn mentions<'a>(
    checker: &mut Checker<'_, 'a>,
    part: &'a Expression<'a>,
    value: Node<'a>,
    test: impl Fn(&str, Meaning) -> bool,
) -> bool {
    let outer = checker.constrained.replace(present_form(checker, value));
    let found = parts_of(part).any(|part| match (bare_name(part), part.kind) {
        (Some(name), ExpressionKind::Apply(_, arguments)) => test(name, checker.applied_meaning(name, arguments)),
        (Some(name), _) => test(name, checker.meaning(name)),
        (None, _) => false,
    });
    checker.constrained = outer;
    found
}

fn present_form<'a>(checker: &Checker<'_, 'a>, value: Node<'a>) -> Node<'a> {
    match *checker.alternatives(value.ty) {
        [TypeId::NOTHING, inner] => Node { ty: inner, ..value },
        _ => value,
    }
}

/// Whether a member's condition can only be checked once the whole record is there.
fn needs_instance<'a>(checker: &mut Checker<'_, 'a>, part: &'a Expression<'a>, value: Node<'a>) -> bool {
    checker.method.is_none()
        && mentions(checker, part, value, |_, meaning| match meaning {
            Meaning::Own(Found { item: Item::Constant(_), path: [] }) => false,
            meaning => matches!(meaning, Meaning::Own(_) | Meaning::Value(1..)),
        })
}

fn steer<'a>(
    checker: &mut Checker<'_, 'a>,
    condition: &'a Expression<'a>,
    name: &str,
    value: Node<'a>,
) -> Option<Steer<'a>> {
    let ExpressionKind::Binary(operator, _, [left, right]) = ungrouped(condition).kind else { return None };
    let is_value =
        |part: &Expression| matches!(part.kind, ExpressionKind::Name(word) if word == "value" || word == name);
    let subject = |side: &Expression| match side.kind {
        _ if is_value(side) => Some(Measure::Value),
        ExpressionKind::Name("Length") => Some(Measure::Length),
        ExpressionKind::Dot(inner, member) if member.text == "Length" && is_value(inner) => Some(Measure::Length),
        _ => None,
    };
    let mirrored = match operator {
        Operator::Less => Some(Operator::Greater),
        Operator::Greater => Some(Operator::Less),
        Operator::LessOrEqual => Some(Operator::GreaterOrEqual),
        Operator::GreaterOrEqual => Some(Operator::LessOrEqual),
        Operator::Is => Some(Operator::Is),
        _ => None,
    };
    let steer = match subject(left) {
        Some(subject) => Steer { subject, operator, limit: right },
        None => Steer { subject: subject(right)?, operator: mirrored?, limit: left },
    };
    let is_about_value = mentions(checker, steer.limit, value, |word, meaning| {
        word == name || matches!(meaning, Meaning::Value(_) | Meaning::OfElement(..) | Meaning::Code)
    });
    (!is_about_value && !needs_instance(checker, steer.limit, value)).then_some(steer)
}

/// The limit as the given type, if it is one. The filter reports whatever is wrong with it.
fn limit_as<'a>(checker: &mut Checker<'_, 'a>, limit: &'a Expression<'a>, ty: TypeId) -> Option<Node<'a>> {
    checker.tentatively(|checker| {
        let value = checker.collection(limit);
        checker.convert(value, ty, Fit::Compared).filter(|value| !value.is_void())
    })
}

/// The value itself for `value is limit`, and one of the elements for `value is in limit`.
fn dictated<'a>(
    checker: &mut Checker<'_, 'a>,
    Steer { subject, operator, limit }: Steer<'a>,
    ty: TypeId,
) -> Option<Node<'a>> {
    match (subject, operator) {
        (Measure::Value, Operator::Is) if checker.named_type(limit).is_none() => limit_as(checker, limit, ty),
        (Measure::Value, Operator::IsIn) => {
            let list = checker.program.list_of(ty);
            if checker.preview(|checker| checker.collection(limit)).ty != list {
                return None;
            }
            let list = limit_as(checker, limit, list)?;
            Some(picked(checker, list, ty))
        }
        _ => None,
    }
}

fn add_bounds<'a>(
    checker: &mut Checker<'_, 'a>,
    steers: &[Steer<'a>],
    constraint: &Constraint,
    ty: TypeId,
    steps: &mut Steps<'a>,
) {
    let bound = |tree: &Builder<'a>, relation: Relation, limit| {
        tree.primitive(Primitive::CaseBound, &[tree.number(f64::from(relation as u8)), limit])
    };
    let step = constraint.step.map(|step| step.size).or(constraint.conditions.iter().any(demands_whole).then_some(1.0));
    steps.extend(step.map(|size| bound(&checker.tree, Relation::Step, checker.tree.number(size))));
    for &Steer { subject, operator, limit } in steers {
        let relations: &[Relation] = match operator {
            Operator::Less => &[Relation::Below],
            Operator::LessOrEqual => &[Relation::AtMost],
            Operator::Greater => &[Relation::Above],
            Operator::GreaterOrEqual => &[Relation::AtLeast],
            Operator::Is => &[Relation::AtLeast, Relation::AtMost],
            _ => continue,
        };
        let method = if subject == Measure::Length { "Length" } else { operator.symbol() };
        if first_subject(checker, ty, method) != Some(subject) {
            continue;
        }
        let near = limit_as(checker, limit, TypeId::NUMBER).or_else(|| {
            let exact = limit_as(checker, limit, TypeId::DECIMAL)?;
            Some(checker.tree.primitive(Primitive::DecimalToNumber, &[exact]))
        });
        let Some(limit) = near else { continue };
        let limit = checker.kept(limit, steps);
        steps.extend(relations.iter().map(|&relation| bound(&checker.tree, relation, limit)));
    }
}

/// What a bound narrows in a value of the type. A wrapper with its own `method` may mean something else by it.
fn first_subject<'a>(checker: &mut Checker<'_, 'a>, mut ty: TypeId, method: &'a str) -> Option<Measure> {
    // A wrapper of an optional one of itself has no end.
    for _ in 0..8 {
        ty = match checker.program.types.get(ty) {
            Type::Number | Type::Decimal => return Some(Measure::Value),
            Type::Text | Type::List(_) | Type::Dictionary(..) => return Some(Measure::Length),
            Type::Union(&[TypeId::NOTHING, inner]) => inner,
            _ if checker.program.own_methods(ty, method).is_some() => return None,
            _ => checker.program.only_field(ty)?.ty,
        };
    }
    None
}
