//! `with ...` on members, parameters and results: rounding first, then checking.

use strict_abi::Primitive;
use strict_format::spaced_expression;
use strict_syntax::ast::{Constraint, Rounding};

use crate::body::Checker;
use crate::body::values::conversion::Fit;
use crate::body::values::elements::Unchanged;
use crate::functions::{Checked, Key};
use crate::messages::Error;
use crate::tree::{Callee, Kind, Node, Steps};
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    pub(super) fn constraint_of(&mut self, ty: TypeId, field: u32) -> Option<&'a Constraint<'a>> {
        let file = self
            .program
            .file_of(ty)
            .filter(|_| matches!(self.program.types.get(ty), Type::Record(..) | Type::Character))?;
        let member = self.program.members(ty).fields[field as usize].member;
        file.members.get(member as usize)?.declaration.constraint
    }

    /// Whether the field has a constraint, or any field if none is given.
    pub fn has_constraints(&mut self, ty: TypeId, field: Option<u32>) -> bool {
        let count = self.program.members(ty).fields.len() as u32;
        field.map_or(0..count, |field| field..field + 1).any(|field| self.constraint_of(ty, field).is_some())
    }

    /// The record once the constraints of one field, or of all, are applied.
    pub fn constrained_record(&mut self, record: Node<'a>, field: Option<u32>) -> Node<'a> {
        self.constrained_except(record, field, Unchanged::default(), None)
    }

    /// The same without the elements that are unchanged. `index` is that of the one which `unchanged` leaves to check.
    pub fn constrained_except(
        &mut self,
        record: Node<'a>,
        field: Option<u32>,
        unchanged: Unchanged,
        index: Option<Node<'a>>,
    ) -> Node<'a> {
        if !self.has_constraints(record.ty, field) {
            return record;
        }
        let arguments: Steps = [record].into_iter().chain(index).collect();
        self.call_helper(Key::Constraints(record.ty, field, unchanged), &arguments, record.ty)
    }

    pub fn member_constraints(&mut self, only: Option<u32>, unchanged: Unchanged) -> Checked<'a> {
        let instance = self.tree.new_parameter(self.owner);
        self.instance = Some(instance);
        let fields = self.members(self.owner).fields;
        let index = unchanged.all_but_one.map(|field| {
            let key = match self.program.types.get(fields[field as usize].ty) {
                Type::Dictionary(key, _) => key,
                _ => TypeId::NUMBER,
            };
            self.tree.parameter(key)
        });
        let (mut roundings, mut checks) = (Steps::new(), Steps::new());
        for position in only.map_or(0..fields.len() as u32, |field| field..field + 1) {
            let Some(mut constraint) = self.constraint_of(self.owner, position) else { continue };
            let field = fields[position as usize];
            self.tree.span = constraint.span;
            let line = self.file.member(field.member).line;
            let place = self.named_field(self.tree.local(instance), position);
            if let (Some(index), Some(written)) =
                (index.filter(|_| unchanged.all_but_one == Some(position)), constraint.elements)
            {
                let [rounding, check] = self.constrained_element(field.name, place, index, written);
                roundings.push(self.tree.on_line(line, rounding));
                checks.push(self.tree.on_line(line, check));
            }
            if unchanged.has(position) {
                constraint = self.arena.alloc(Constraint { elements: None, ..*constraint });
            }
            if let Some(rounded) = self.rounded(place, constraint) {
                roundings.push(self.tree.on_line(line, self.tree.assign(place, rounded)));
            }
            if field.storage.bounds().is_some() && constraint.step.is_none() {
                // An integer has no -0, and adding 0 takes that sign off.
                let unsigned = self.tree.primitive(Primitive::NumberAdd, &[place, self.tree.number(0.0)]);
                roundings.push(self.tree.on_line(line, self.tree.assign(place, unsigned)));
            }
            let check = self.checked(field.name, place, constraint);
            checks.push(self.tree.on_line(line, check));
        }
        roundings.extend(checks);
        let body = self.tree.after(roundings, self.tree.local(instance));
        // The error is the doing of whoever built or changed the value, and the trace starts there.
        self.finish_helper(self.owner, body)
    }

    /// Rounds and checks a local, such as a parameter.
    pub fn constrain_local(
        &mut self,
        name: &str,
        local: Node<'a>,
        constraint: &'a Constraint<'a>,
        steps: &mut Steps<'a>,
    ) {
        let outer = std::mem::replace(&mut self.tree.span, constraint.span);
        steps.extend(self.rounded(local, constraint).map(|rounded| self.tree.assign(local, rounded)));
        steps.push(self.checked(name, local, constraint));
        self.tree.span = outer;
    }

    pub fn constrained_result(&mut self, value: Node<'a>) -> Node<'a> {
        let constraint = self.method.and_then(|method| self.file.method(method).result_constraint);
        let Some(constraint) = constraint.filter(|_| !value.is_void()) else { return value };
        let mut steps = Steps::new();
        let result = self.tree.variable(value, &mut steps);
        let name = self.method.map_or("", |method| self.file.method_title(method));
        self.constrain_local(name, result, constraint, &mut steps);
        self.tree.after(steps, result)
    }

    /// The value after the constraint's roundings, if it has any.
    pub fn rounded(&mut self, value: Node<'a>, constraint: &Constraint<'a>) -> Option<Node<'a>> {
        let inner = constraint.elements.and_then(|written| self.with_rounded_elements(value, written));
        self.rounded_whole(inner.unwrap_or(value), constraint).or(inner)
    }

    pub(super) fn rounded_whole(&mut self, value: Node<'a>, constraint: &Constraint) -> Option<Node<'a>> {
        if (constraint.step.is_none() && !constraint.single_precision) || value.is_void() {
            return None;
        }
        let round = |checker: &mut Self, mut number: Node<'a>| {
            if let Some(step) = constraint.step {
                let mode = match step.rounding {
                    Rounding::Nearest => 0.0,
                    Rounding::Floor => 1.0,
                    Rounding::Ceiling => 2.0,
                };
                number = checker.tree.primitive(
                    Primitive::NumberRoundToStep,
                    &[number, checker.tree.number(step.size), checker.tree.number(mode)],
                );
            }
            if constraint.single_precision {
                checker.tree.primitive(Primitive::NumberToSingle, &[number])
            } else {
                number
            }
        };
        let rounded = match value.ty {
            TypeId::DECIMAL => {
                let step = constraint.step.filter(|_| !constraint.single_precision);
                step.map(|step| self.decimal_on_step(value, step))
            }
            TypeId::NUMBERS if constraint.step.is_none() => {
                Some(self.tree.primitive_as(Primitive::ListToSingle, &[value], value.ty))
            }
            TypeId::NUMBERS => self.map_elements(value, value.ty, |checker, each| Some(round(checker, each))),
            _ if self.alternatives(value.ty).contains(&TypeId::NUMBER) => {
                let rounded = round(self, self.tree.narrow(value, TypeId::NUMBER));
                Some(self.tree.choice(
                    self.tree.holds(value, TypeId::NUMBER),
                    self.tree.widen(rounded, value.ty),
                    value,
                    value.ty,
                ))
            }
            _ => self.convert(value, TypeId::NUMBER, Fit::Compared).and_then(|number| {
                let rounded = round(self, number);
                self.convert(rounded, value.ty, Fit::Assigned)
            }),
        };
        Some(rounded.unwrap_or_else(|| self.error(constraint.span, Error::CannotRound { ty: value.ty })))
    }

    /// Whether the value meets the constraint's conditions.
    pub fn meets(&mut self, value: Node<'a>, constraint: &'a Constraint<'a>) -> Node<'a> {
        // An optional value is constrained where it is present.
        let present = match *self.alternatives(value.ty) {
            [TypeId::NOTHING, inner] => Some(self.alternative(value, inner)),
            _ => None,
        };
        let outer = self.constrained.replace(present.unwrap_or(value));
        let conditions: Steps = constraint.conditions.iter().map(|condition| self.condition(condition)).collect();
        self.constrained = outer;
        let all = conditions.into_iter().rev().reduce(|rest, first| {
            self.tree.choice(self.tree.not(first), self.tree.boolean(false), rest, TypeId::BOOLEAN)
        });
        let all = all.unwrap_or(self.tree.boolean(true));
        if present.is_some() { self.tree.or(self.tree.holds(value, TypeId::NOTHING), all) } else { all }
    }

    fn checked(&mut self, name: &str, value: Node<'a>, constraint: &'a Constraint<'a>) -> Node<'a> {
        let Some(written) = constraint.elements else { return self.checked_whole(name, value, constraint) };
        let checks = [self.checked_elements(name, value, written), self.checked_whole(name, value, constraint)];
        self.tree.sequence(&checks)
    }

    pub(super) fn checked_whole(&mut self, name: &str, value: Node<'a>, constraint: &'a Constraint<'a>) -> Node<'a> {
        if constraint.conditions.is_empty() || value.is_void() {
            return self.tree.nothing();
        }
        let meets = self.meets(value, constraint);
        let written: Vec<String> =
            constraint.conditions.iter().map(|condition| spaced_expression(self.file.text(condition.span))).collect();
        let start = self.tree.text(&format!("ConstraintNotMet: {name} with {} is false for ", written.join(" and ")));
        let name = self.joined(start, self.tree.code_of(value));
        self.tree.choice(meets, self.tree.nothing(), self.tree.raise_named(name), TypeId::NOTHING)
    }

    /// The step of the member, parameter or result that the node reads directly.
    fn step_of(&mut self, value: Node<'a>) -> Option<f64> {
        match value.kind {
            Kind::Field(record, field) => self.program.members(record.ty).fields[field as usize].step,
            Kind::Local(local) if local.0 < self.tree.parameters => self.scope.binding_of(local)?.step,
            Kind::Call(Callee::Function(id), _) | Kind::Update(Callee::Function(id), ..) => {
                let Key::Method(key) = self.program.functions.key(id) else { return None };
                Some(self.program.file_of(key.owner)?.method(key.method).result_constraint?.step?.size)
            }
            Kind::Block([.., last]) => self.step_of(*last),
            _ => None,
        }
    }

    /// The finer step of the two sides of a comparison.
    pub fn common_step(&mut self, left: Node<'a>, right: Node<'a>) -> Option<f64> {
        [self.step_of(left), self.step_of(right)].into_iter().flatten().reduce(f64::min)
    }

    pub fn on_step(&self, number: Node<'a>, step: f64) -> Node<'a> {
        self.tree.primitive(Primitive::NumberRoundToStep, &[number, self.tree.number(step), self.tree.number(0.0)])
    }

    pub fn on_common_step(&mut self, left: Node<'a>, right: Node<'a>) -> Option<[Node<'a>; 2]> {
        self.common_step(left, right).map(|step| [left, right].map(|side| self.on_step(side, step)))
    }
}
