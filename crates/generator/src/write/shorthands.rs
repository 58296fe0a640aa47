//! The statements that say in short what the second spelling writes out.

use super::Writer;
use crate::piece::Piece;
use crate::types::{Ability, Access, Effects, Type};

impl Writer {
    pub(super) fn shorthand(&mut self, depth: usize) -> Option<Piece> {
        let statement = match self.random.usize(..7) {
            0 | 1 => self.collecting_loop(depth.checked_sub(1)?),
            2 | 3 => self.loop_for_all(depth.checked_sub(1)?),
            4 => Some(self.parts()),
            5 => Some(self.method_as_trait()),
            _ => self.order_from_less(),
        }?;
        let declared = self.scope.variables.last()?.clone();
        let log = (self.scope.effects > Effects::Pure).then(|| self.log_of(declared.piece(), &declared.kind));
        Some(Piece::lines([statement].into_iter().chain(log).collect::<Vec<_>>()))
    }

    /// The name of the element, and then the source, the statements of a round, and its value.
    fn loop_with_value(&mut self, kind: &Type, depth: usize) -> Option<(String, [Piece; 3])> {
        if !self.may_loop() {
            return None;
        }
        let element = self.any_type();
        let source = self.expression(&element.clone().list(), 1);
        Some(self.nested(|writer| {
            writer.enter_loop();
            let item = writer.declare("item", &element, Access::Fixed);
            (item, [source, writer.block(depth), writer.value(kind)])
        }))
    }

    fn collecting_loop(&mut self, depth: usize) -> Option<Piece> {
        let kind = self.any_type();
        let (item, parts) = self.loop_with_value(&kind, depth)?;
        let list = kind.list();
        let name = self.declare("local", &list, Access::Fixed);
        let rounds = format!("for {item} in $0.Take(5)\n\t$1\n\t");
        Some(Piece::new(
            format!("let {name} = {rounds}Kit.Same($2) ~ mutable {name} = {list}\n{rounds}{name}.Add(Kit.Same($2))"),
            parts,
        ))
    }

    fn loop_for_all(&mut self, depth: usize) -> Option<Piece> {
        let (item, parts) = self.loop_with_value(&Type::Boolean, depth)?;
        let name = self.declare("local", &Type::Boolean, Access::Fixed);
        let written_out =
            format!("mutable {name} = true\nfor {item} in $0.Take(5)\n\tif {name}\n\t\t$1\n\t\t{name} = $2");
        Some(Piece::new(format!("let {name} = for all {item} in $0.Take(5)\n\t$1\n\t$2 ~ {written_out}"), parts))
    }

    fn parts(&mut self) -> Piece {
        let kinds = [self.any_type(), self.any_type()];
        let values = kinds.each_ref().map(|kind| self.value(kind));
        let [first, second] = kinds.each_ref().map(|kind| self.declare("local", kind, Access::Mutable));
        let written_out = format!("mutable {first} = Kit.Same($0)\nmutable {second} = Kit.Same($1)");
        Piece::new(format!("mutable {first}, {second} = (Kit.Same($0), Kit.Same($1)) ~ {written_out}"), values)
    }

    fn method_as_trait(&mut self) -> Piece {
        let parts = [self.value(&Type::Number.list()), self.value(&Type::Number)];
        let (scale, name) = (self.name("scale"), self.declare("local", &Type::Number, Access::Fixed));
        let written_out = format!("let {scale} = Scale($0)\nlet {name} = {scale}.Applied({scale}.Applied($1))");
        Piece::new(format!("let {name} = Scale.Twice(Scale($0).Applied, $1) ~ {written_out}"), parts)
    }

    fn order_from_less(&mut self) -> Option<Piece> {
        // A wrapper could also mean the order of its member.
        let record = self.record_that_can(Ability::Less).filter(|record| self.records[record.0].members.len() > 1)?;
        let parts = [(); 2].map(|()| self.value(&Type::Record(record)));
        let [left, right] = ["left", "right"].map(|stem| self.name(stem));
        let name = self.declare("local", &Type::Boolean, Access::Fixed);
        let (operator, written_out) = self.pick(&[
            (">", format!("{right} < {left}")),
            ("<=", format!("not ({right} < {left})")),
            (">=", format!("not ({left} < {right})")),
        ]);
        let sides = format!("let {left} = Kit.Same($0)\nlet {right} = Kit.Same($1)");
        Some(Piece::new(
            format!("let {name} = Kit.Same($0) {operator} Kit.Same($1) ~ {sides}\nlet {name} = {written_out}"),
            parts,
        ))
    }
}
