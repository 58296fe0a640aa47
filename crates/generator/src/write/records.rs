//! The files of record types.

use super::methods::repeatable;
use super::{Variable, Writer};
use crate::piece::Piece;
use crate::types::{Ability, Access, Domain, Effects, Input, Method, Receiver, Record, RecordId, Type};

/// The special methods are not counted where they are used, so they may only call what is cheap.
const ROUNDS_OF_A_SPECIAL_METHOD: usize = 100;

impl Writer {
    pub(super) fn record(&mut self, record: RecordId) -> Piece {
        let (mut lines, mut members) = (Vec::new(), Vec::new());
        for position in 0..self.pick(&[1, 2, 2, 3, 4]) {
            let kind = if position == 2 && self.one_in(3) { Type::Optional(record) } else { self.any_type() };
            let access = self.pick(&[Access::Fixed, Access::Mutable, Access::Mutable]);
            let mut member = Input { access, ..self.input("member", kind) };
            let keyword = if access == Access::Mutable { "mutable" } else { "has" };
            lines.push(Piece::text(format!("{keyword} {}", self.declaration(&mut member))));
            members.push(member);
        }
        self.records.push(Record { members, abilities: Vec::new() });
        lines.push(self.constant(&record.to_string()));
        lines.extend(self.mistaken_member(&record.to_string()));
        use Ability::*;
        for ability in [FromText, ToText, Plus, Less, Contains, Get, Iterate, Measure] {
            let Some(methods) = self.one_in(4).then(|| self.ability(record, ability)).flatten() else { continue };
            if ability == Measure {
                lines.insert(0, Piece::text("has Measure").removable());
            }
            lines.push(methods.removable());
            self.records[record.0].abilities.push(ability);
        }
        if self.one_in(3) {
            lines.push(self.replacing_method(record));
        }
        for _ in 0..self.random.usize(1..=2) {
            lines.push(self.any_method(Some(record)));
        }
        Piece::lines(lines)
    }

    fn enter_special_method(&mut self, record: RecordId, parameters: &[(&str, &Type)]) {
        self.enter_method(Some(record), Access::Fixed, Effects::Pure);
        self.scope.rounds = ROUNDS_OF_A_SPECIAL_METHOD;
        self.scope.variables.extend(parameters.iter().map(|(name, kind)| Variable::new(name, kind, Access::Fixed)));
    }

    fn ability(&mut self, record: RecordId, ability: Ability) -> Option<Piece> {
        let instance = Type::Record(record);
        let sample = self.simplest(&instance);
        let mut method = |header: &str, parameter: (&str, &Type), used: String, result: &Type| {
            self.enter_special_method(record, &[parameter]);
            Piece::new(format!("{header} {result}\n\t{}\n\t$0", repeatable(&used)), [self.expression(result, 2)])
        };
        let (other, number) = (("other", &instance), ("number", &Type::Number));
        Some(match ability {
            Ability::Plus => method("+(other)", other, format!("({sample} + {sample})"), &instance),
            Ability::Less => method("<(other)", other, format!("({sample} < {sample})"), &Type::Boolean),
            Ability::Contains => method("in(number)", number, format!("(1 is in {sample})"), &Type::Boolean),
            Ability::Get => method("get(number)", number, format!("{sample}(1)"), &Type::Text),
            Ability::Measure => Piece::lines([
                method("Measured(number)", number, format!("{sample}.Measured(1)"), &Type::Number),
                method("Label", ("value", &instance), format!("{sample}.Label"), &Type::Text),
            ]),
            Ability::ToText => {
                self.enter_special_method(record, &[]);
                let test = repeatable(&format!("({sample} to Text)"));
                Piece::new(format!("to Text\n\t{test}\n\t$0.Take(20)"), [self.expression(&Type::Text, 2)])
            }
            Ability::Iterate => {
                self.enter_special_method(record, &[("index", &Type::Number)]);
                Piece::new("for Iterator(Number)\n\tfor 3\n\t\tKit.Same($0)", [self.expression(&Type::Number, 2)])
            }
            Ability::FromText => self.constructor(record)?,
        })
    }

    fn constructor(&mut self, record: RecordId) -> Option<Piece> {
        let members = self.records[record.0].members.clone();
        // Otherwise a member-wise call could mean this constructor.
        if members.len() < 2 || members[1..].iter().all(|member| member.default.is_some()) {
            return None;
        }
        self.enter_method(None, Access::Fixed, Effects::Pure);
        self.scope.rounds = ROUNDS_OF_A_SPECIAL_METHOD;
        self.scope.variables.push(Variable::new("text", &Type::Text, Access::Fixed));
        let assign = |member: &Input| Piece::new(format!("{} = $0", member.name), [self.argument(member, 1)]);
        Some(Piece::new("from(text)\n\t$0", [Piece::lines(members.iter().map(assign).collect::<Vec<_>>())]))
    }

    fn replacing_method(&mut self, record: RecordId) -> Piece {
        let members = self.records[record.0].members.clone();
        let (member, kind, name) = (self.pick(&members), self.any_type(), self.name("Changed"));
        let parameter = Input { domain: Domain::Any, ..self.input("given", kind.clone()) };
        self.enter_special_method(record, &[(&parameter.name, &kind)]);
        let call = format!("{name}({})", self.simplest(&kind));
        let header =
            format!("{name}({} {kind}) Mutable({record})\n\t{}", parameter.name, self.test(Some(record), &call));
        let template = format!("{header}\n\tvalue = {record}(value, {} = $0)", member.name);
        let text = Piece::new(template, [self.argument(&member, 2)]);
        self.methods.push(Method {
            owner: Some(record),
            name,
            parameters: vec![parameter],
            result: Some(Type::Record(record)),
            effects: Effects::Pure,
            receiver: Receiver::Replaced,
            cost: self.scope.cost / ROUNDS_OF_A_SPECIAL_METHOD,
        });
        text.removable()
    }
}
