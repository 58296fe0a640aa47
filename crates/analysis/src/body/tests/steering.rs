//! Draws a value that meets its constraint: what can be read as a bound steers the draw, and all of it filters.

use strict_abi::{Primitive, Relation};
use strict_syntax::ast::{Constraint, Declaration, Expression, ExpressionKind, Operator};

use crate::body::Checker;
use crate::body::expressions::names::Meaning;
use crate::body::scope::{Binding, BindingKind};
use crate::body::values::conversion::Fit;
use crate::body::walk::{any_part, bare_name, ungrouped};
use crate::declarations::{Found, Item};
use crate::tree::{Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// What one side of a condition is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Value,
    Length,
}

/// `subject operator limit`, where the limit is known before the value is drawn.
#[derive(Clone, Copy)]
struct Steer<'a> {
    subject: Subject,
    operator: Operator,
    limit: &'a Expression<'a>,
}

impl<'a> Checker<'_, 'a> {
    pub fn generated_within_constraint(&mut self, declaration: &Declaration<'a>, ty: TypeId) -> Node<'a> {
        let written = self.written(declaration);
        let Some(constraint) = declaration.constraint else { return self.generated(ty, written) };
        let name = declaration.name;
        let described = format!("{} with {}", name.text, self.file.text(constraint.span));
        self.filtered(ty, &described, &described, |checker, steps| {
            let candidate = checker.new_local(ty);
            let value = checker.local(candidate);
            let steers: Vec<Steer> = constraint
                .conditions
                .iter()
                .filter_map(|condition| checker.steer(condition, name.text, value))
                .collect();
            let drawn = steers.iter().find_map(|&steer| checker.dictated(steer, ty)).unwrap_or_else(|| {
                checker.add_bounds(&steers, constraint, ty, steps);
                checker.generated(ty, written)
            });
            steps.push(checker.define(candidate, drawn));
            steps.extend(checker.rounded(value, constraint).map(|rounded| checker.assign(value, rounded)));
            let meets = checker.scoped(|checker| {
                if checker.scope.find(name.text).is_none() {
                    checker.scope.push(Binding::new(name, BindingKind::Fixed, candidate));
                }
                let is_early = constraint.conditions.iter().any(|condition| checker.needs_instance(condition, value));
                if is_early { checker.boolean(true) } else { checker.meets(value, constraint) }
            });
            (value, meets)
        })
    }

    /// Draws again and again until `draw` gives a value with a true condition, and no error.
    pub fn filtered(
        &mut self,
        ty: TypeId,
        label: &str,
        constraint: &str,
        draw: impl FnOnce(&mut Self, &mut Steps<'a>) -> (Node<'a>, Node<'a>),
    ) -> Node<'a> {
        let mut steps = Steps::new();
        let depth = self.primitive(Primitive::CaseOpen, &[self.label(label)], TypeId::NUMBER);
        let [depth, value, is_wanting] = [depth, self.node(Kind::Unset, ty), self.boolean(true)].map(|first| {
            let local = self.stored(first, &mut steps);
            self.local(local)
        });
        let mut round = Steps::new();
        let (candidate, meets) = draw(self, &mut round);
        let accept = [self.assign(value, candidate), self.assign(is_wanting, self.boolean(false))];
        round.push(self.when(meets, self.sequence(&accept)));
        let attempt = self.attempt(self.sequence(&round), TypeId::NOTHING, |checker, _| checker.nothing());
        let retry = self.primitive(Primitive::CaseRetry, &[depth, self.text(constraint)], TypeId::NOTHING);
        let round = self.sequence(&[attempt, self.when(is_wanting, retry)]);
        steps.push(self.node(Kind::While(self.arena.alloc([is_wanting, round])), TypeId::NOTHING));
        steps.push(self.ask(Primitive::CaseClose, TypeId::NOTHING));
        self.after(steps, value)
    }

    /// Whether any bare name in a condition about `value` has such a meaning.
    fn mentions(&mut self, part: &'a Expression<'a>, value: Node<'a>, test: impl Fn(&str, Meaning) -> bool) -> bool {
        let outer = self.constrained.replace(self.present_form(value));
        let found = any_part(part, |part| match (bare_name(part), part.kind) {
            (Some(name), ExpressionKind::Apply(_, arguments)) => test(name, self.applied_meaning(name, arguments)),
            (Some(name), _) => test(name, self.meaning(name)),
            (None, _) => false,
        });
        self.constrained = outer;
        found
    }

    fn present_form(&self, value: Node<'a>) -> Node<'a> {
        match *self.alternatives(value.ty) {
            [TypeId::NOTHING, inner] => Node { ty: inner, ..value },
            _ => value,
        }
    }

    /// Whether a member's condition can only be checked once the whole record is there.
    fn needs_instance(&mut self, part: &'a Expression<'a>, value: Node<'a>) -> bool {
        self.method.is_none()
            && self.mentions(part, value, |_, meaning| match meaning {
                Meaning::Own(Found { item: Item::Constant(_), path: [] }) => false,
                meaning => matches!(meaning, Meaning::Own(_) | Meaning::Value(1..)),
            })
    }

    fn steer(&mut self, condition: &'a Expression<'a>, name: &str, value: Node<'a>) -> Option<Steer<'a>> {
        let ExpressionKind::Binary(operator, _, [left, right]) = ungrouped(condition).kind else { return None };
        let is_value =
            |part: &Expression| matches!(part.kind, ExpressionKind::Name(word) if word == "value" || word == name);
        let subject = |side: &Expression| match side.kind {
            _ if is_value(side) => Some(Subject::Value),
            ExpressionKind::Name("Length") => Some(Subject::Length),
            ExpressionKind::Dot(inner, member) if member.text == "Length" && is_value(inner) => Some(Subject::Length),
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
        let is_about_value = self.mentions(steer.limit, value, |word, meaning| {
            word == name || matches!(meaning, Meaning::Value(_) | Meaning::OfElement(..) | Meaning::Code)
        });
        (!is_about_value && !self.needs_instance(steer.limit, value)).then_some(steer)
    }

    /// The limit as the given type, if it is one. The filter reports whatever is wrong with it.
    fn limit_as(&mut self, limit: &'a Expression<'a>, ty: TypeId) -> Option<Node<'a>> {
        let converted = self.tentatively(|checker| {
            let value = checker.collection(limit);
            checker.convert(value, ty, Fit::Compared).filter(|value| !value.is_void()).ok_or(())
        });
        converted.ok()
    }

    /// The value itself for `value is limit`, and one of the elements for `value is in limit`.
    fn dictated(&mut self, Steer { subject, operator, limit }: Steer<'a>, ty: TypeId) -> Option<Node<'a>> {
        match (subject, operator) {
            (Subject::Value, Operator::Is) if self.named_type(limit).is_none() => self.limit_as(limit, ty),
            (Subject::Value, Operator::IsIn) => {
                let list = self.program.list_of(ty);
                let is_list = |checker: &mut Self| Err::<(), _>(checker.collection(limit).ty == list);
                let list =
                    self.tentatively(is_list).is_err_and(|is_list| is_list).then(|| self.limit_as(limit, list))??;
                Some(self.picked(list, ty))
            }
            _ => None,
        }
    }

    fn add_bounds(&mut self, steers: &[Steer<'a>], constraint: &Constraint, ty: TypeId, steps: &mut Steps<'a>) {
        let bound = |checker: &Self, relation: Relation, limit| {
            checker.primitive(
                Primitive::CaseBound,
                &[checker.number(f64::from(relation as u8)), limit],
                TypeId::NOTHING,
            )
        };
        steps.extend(constraint.step.map(|step| bound(self, Relation::Step, self.number(step.size))));
        for &Steer { subject, operator, limit } in steers {
            let relations: &[Relation] = match operator {
                Operator::Less => &[Relation::Below],
                Operator::LessOrEqual => &[Relation::AtMost],
                Operator::Greater => &[Relation::Above],
                Operator::GreaterOrEqual => &[Relation::AtLeast],
                Operator::Is => &[Relation::AtLeast, Relation::AtMost],
                _ => continue,
            };
            let method = if subject == Subject::Length { "Length" } else { operator.symbol() };
            if self.first_subject(ty, method) != Some(subject) {
                continue;
            }
            let Some(limit) = self.limit_as(limit, TypeId::NUMBER) else { continue };
            let limit = self.kept(limit, steps);
            steps.extend(relations.iter().map(|&relation| bound(self, relation, limit)));
        }
    }

    /// What a bound narrows in a value of the type. A wrapper with its own `method` may mean something else by it.
    fn first_subject(&mut self, mut ty: TypeId, method: &'a str) -> Option<Subject> {
        // A wrapper of an optional one of itself has no end.
        for _ in 0..8 {
            ty = match self.program.types.get(ty) {
                Type::Number => return Some(Subject::Value),
                Type::Text | Type::List(_) | Type::Dictionary(..) => return Some(Subject::Length),
                Type::Union(&[TypeId::NOTHING, inner]) => inner,
                _ if self.program.own_methods(ty, method).is_some() => return None,
                _ => self.program.only_field(ty)?.ty,
            };
        }
        None
    }
}
