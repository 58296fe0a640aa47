//! Expressions of a given type.

use super::{Variable, Writer};
use crate::piece::Piece;
use crate::types::{Ability, Access, Domain, RecordId, Type};

/// Whether a variable of a union type holds one of its types.
pub(super) struct TypeTest {
    pub subject: Piece,
    pub held: Type,
}

impl TypeTest {
    pub fn condition(self) -> Piece {
        Piece::new(format!("$0 is {}", self.held), [self.subject])
    }
}

impl Writer {
    /// An expression of exactly this type, with at most `depth` levels of operations.
    pub(super) fn expression(&mut self, kind: &Type, depth: usize) -> Piece {
        self.scope.cost += self.scope.rounds;
        let simplest = self.simplest(kind);
        let piece = self.retry(|writer| writer.try_expression(kind, depth)).reducible_to(simplest.clone());
        // The call hides from the compiler what the value is and where it comes from.
        if self.one_in(12) { Piece::new("$0 ~ Kit.Same($0)", [piece]).reducible_to(simplest) } else { piece }
    }

    fn try_expression(&mut self, kind: &Type, depth: usize) -> Option<Piece> {
        let Some(depth) = depth.checked_sub(1) else {
            let read = if self.one_in(4) { None } else { self.reading(kind) };
            return read.or_else(|| Some(self.construction(kind, 0)));
        };
        match self.random.usize(..28) {
            0..=4 => self.reading(kind),
            5 | 6 => Some(self.construction(kind, depth)),
            7..=12 => self.call_giving(kind, depth),
            13 => self.guarded(kind, depth),
            14 | 15 => self.record_operation(kind, depth),
            16 if self.one_in(12) => Some(self.failing(kind, depth)),
            16 => None,
            17..=19 => self.beside_a_change(kind, depth),
            _ => Some(self.operation(kind, depth)),
        }
    }

    /// An expression that changes a variable on its way, before or after it computes its value.
    fn beside_a_change(&mut self, kind: &Type, depth: usize) -> Option<Piece> {
        let change = self.changing_call(depth)?;
        let template = self.pick(&["Kit.Second($0, $1)", "Kit.First($1, $0)", "Kit.Second($0.Code is Error, $1)"]);
        Some(Piece::new(template, [change, self.expression(kind, depth)]))
    }

    /// An expression that converts to the type by itself.
    pub(super) fn converting(&mut self, kind: &Type, depth: usize) -> Piece {
        if !self.one_in(4) {
            return self.expression(kind, depth);
        }
        if depth == 0 || !self.one_in(4) {
            return self.conversion(kind, depth);
        }
        let condition = self.expression(&Type::Boolean, depth - 1);
        let [first, second] = [(); 2].map(|()| self.conversion(kind, depth - 1));
        Piece::new("$0 then $1 else $2", [condition, first, second])
    }

    fn conversion(&mut self, kind: &Type, depth: usize) -> Piece {
        let wrapper = (0..self.records.len()).map(RecordId).find(|&record| self.wrapped(record) == Some(kind));
        match (kind, wrapper) {
            (Type::Optional(_) | Type::TextOr(_) | Type::Measure | Type::Gauge, _) => self.alternative(kind, depth),
            (_, Some(record)) if depth > 0 && !self.can(record, Ability::FromText) => {
                let member = &self.records[record.0].members[0].name;
                Piece::new(format!("$0 ~ $0.{member}"), [self.expression(&Type::Record(record), depth - 1)])
            }
            (Type::List(element), _) if **element == Type::Number => {
                Piece::new("Range(-1, $0) ~ Kit.Listed(Range(-1, $0))", [self.small_whole_number(depth)])
            }
            (Type::List(element), _) if element.is_union() || **element == Type::Measure => {
                Piece::new("($0, $1)", [self.alternative(element, depth), self.alternative(element, depth)])
            }
            (Type::Record(record), _) if let [first, second] = &self.records[record.0].members.clone()[..] => {
                Piece::new(
                    format!("($0, $1) ~ {record}($0, $1)"),
                    [self.expression(&first.kind, depth), self.expression(&second.kind, depth)],
                )
            }
            (Type::Number, _) if self.favourites.contains(&Type::Tree) => {
                Piece::new("$0 ~ $0 to Number", [self.expression(&Type::Tree, depth)])
            }
            (Type::Text, _) => Piece::new("$0 ~ $0 to Text", [self.expression(&Type::Character, depth)]),
            (Type::Record(record), _) if let Some(member) = self.wrapped(*record).cloned() => {
                Piece::new(format!("$0 ~ {record}($0)"), [self.expression(&member, depth)])
            }
            _ => self.expression(kind, depth),
        }
    }

    fn wrapped(&self, record: RecordId) -> Option<&Type> {
        match &self.records[record.0].members[..] {
            [member] if !member.kind.is_union() => Some(&member.kind),
            _ => None,
        }
    }

    /// A variable or a constant, or a part of one.
    fn reading(&mut self, kind: &Type) -> Option<Piece> {
        let mut found = Vec::new();
        for variable in self.scope.variables.iter().chain(&self.constants) {
            let paths = self.paths(&variable.kind, kind, 3);
            found.extend(paths.into_iter().map(|path| (variable.piece(), path)));
        }
        let (variable, [first, second]) = self.pick_any(found)?;
        Some(Piece::new(format!("$0{first} ~ $0{second}"), [variable]))
    }

    /// The ways from a value to those of its parts that have the wanted type, in both spellings.
    fn paths(&self, from: &Type, wanted: &Type, steps: usize) -> Vec<[String; 2]> {
        let mut found = if from == wanted { vec![[String::new(), String::new()]; steps + 1] } else { Vec::new() };
        let Some(steps) = steps.checked_sub(1) else { return found };
        let mut follow = |first: &str, second: &str, part: &Type| {
            let rests = self.paths(part, wanted, steps).into_iter();
            found.extend(rests.map(|rest| [format!("{first}{}", rest[0]), format!("{second}{}", rest[1])]));
        };
        match from {
            Type::List(element) if steps > 1 => follow("(-1)", ".Last", element),
            Type::Labelled(second) => {
                follow(".Key", "(0)", &Type::Text);
                follow("(1)", ".Value", second);
            }
            Type::Tree => {
                follow(".Weight", ".Weight", &Type::Number);
                follow(".children", ".children", &Type::Tree.list());
            }
            Type::Slot(content) => follow(".content", ".content", content),
            Type::Record(record) => {
                for member in &self.records[record.0].members {
                    let rounding = if member.domain == Domain::Stepped { " * 1" } else { "" };
                    let step = format!(".{}{rounding}", member.name);
                    follow(&step, &step, &member.kind);
                }
            }
            _ => {}
        }
        found
    }

    fn guarded(&mut self, kind: &Type, depth: usize) -> Option<Piece> {
        let (test, [held, other]) = self.under_guard(|writer| writer.expression(kind, depth))?;
        Some(Piece::new("$0 then $1 else $2", [test.condition(), held, other]))
    }

    /// Tests the type of a union, and writes code for when it holds and for when it does not.
    pub(super) fn under_guard(&mut self, write: impl Fn(&mut Writer) -> Piece) -> Option<(TypeTest, [Piece; 2])> {
        let tested = self.variable(|variable| variable.kind.is_union())?;
        let held = match &tested.kind {
            Type::Optional(record) => Type::Record(*record),
            Type::TextOr(other) if self.random.bool() => (**other).clone(),
            _ => Type::Text,
        };
        let test = TypeTest { subject: tested.piece(), held: held.clone() };
        let branches = self.nested(|writer| {
            writer.scope.variables.retain(|variable| variable.names != tested.names);
            // A call could assign a member that was just tested.
            writer.scope.instance = Access::Fixed;
            writer.scope.guards += 1;
            let other = writer.nested(&write);
            writer.scope.variables.push(Variable { kind: held, access: Access::Fixed, ..tested });
            [write(writer), other]
        });
        Some((test, branches))
    }

    fn record_operation(&mut self, kind: &Type, depth: usize) -> Option<Piece> {
        let record = if let Type::Record(record) = kind { *record } else { self.any_record()? };
        let (instance, members) = (Type::Record(record), self.records[record.0].members.clone());
        let (member, ability) = (self.pick(&members), self.pick_any(self.records[record.0].abilities.clone()));
        let (template, operands) = match (kind, ability) {
            (Type::Record(_), Some(Ability::Plus)) => ("$0 + $1 ~ Kit.Plus($0, $1)".into(), vec![instance; 2]),
            (Type::Record(_), _) => {
                let parts = [self.expression(&instance, depth), self.argument(&member, depth)];
                return Some(Piece::new(format!("{record}($0, {} = $1)", member.name), parts));
            }
            (Type::Boolean, Some(Ability::Less)) => ("$0 < $1 ~ Kit.Below($0, $1)".into(), vec![instance; 2]),
            (Type::Boolean, Some(Ability::Contains)) => ("$0 is in $1".into(), vec![Type::Number, instance]),
            (Type::Boolean, _) if member.domain == Domain::Stepped => {
                (format!("$0.{} >= $1", member.name), vec![instance, Type::Number])
            }
            (Type::Text, Some(Ability::ToText)) => ("\"\" + $0 ~ $0 to Text".into(), vec![instance]),
            (Type::Text, Some(Ability::Get)) => ("Kit.Same($0)($1)".into(), vec![instance, Type::Number]),
            (Type::List(element), Some(Ability::Less)) if **element == instance => {
                ("$0.Sorted".into(), vec![kind.clone()])
            }
            (Type::Number, _) if self.favourites.contains(&Type::Measure) && self.random.bool() => {
                ("$0.Measured($1)".into(), vec![Type::Measure, Type::Number])
            }
            (Type::Text, Some(Ability::Measure)) => ("$0.Label".into(), vec![Type::Measure]),
            _ => (self.forwarded(record, kind)?, vec![instance]),
        };
        let parts: Vec<_> = operands.iter().map(|operand| self.expression(operand, depth)).collect();
        Some(Piece::new(template, parts))
    }

    /// A name that the record takes from its first member.
    fn forwarded(&self, record: RecordId, kind: &Type) -> Option<String> {
        let first = &self.records[record.0].members[0];
        let name = match &first.kind {
            Type::List(_) | Type::Text | Type::Dictionary(..) if *kind == Type::Number => "Length",
            Type::Record(inner) => {
                let mut members = self.records[inner.0].members.iter();
                &members.find(|member| member.kind == *kind && member.domain == Domain::Any)?.name
            }
            _ => return None,
        };
        Some(format!("$0.{name} ~ $0.{}.{name}", first.name))
    }

    pub(super) fn can(&self, record: RecordId, ability: Ability) -> bool {
        self.records[record.0].abilities.contains(&ability)
    }

    pub(super) fn record_that_can(&mut self, ability: Ability) -> Option<RecordId> {
        self.any_record().filter(|&record| self.can(record, ability))
    }
}
