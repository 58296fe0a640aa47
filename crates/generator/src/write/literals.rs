//! Literals, and the construction of each type from its parts.

use super::Writer;
use crate::piece::Piece;
use crate::types::{Ability, RecordId, Type};

#[rustfmt::skip]
const EDGE_NUMBERS: &[&str] = &[
    "0 / 0", "1 / 0", "-1 / 0", "0 * -1", "-0", "255", "256", "65536", "46341", "2147483647", "2147483648",
    "-2147483648", "-2147483649", "4294967295", "4294967296", "94906267", "3037000500", "4503599627370496",
    "9007199254740991", "9007199254740992", "-9007199254740991", "9007199254740994", "9223372036854775808",
    "-9223372036854775808", "18446744073709551616", "1e21", "1e-7", "1e308", "5e-324", "0.49999999999999994",
];
const FRACTIONS: &[&str] = &["0.5", "0.1", "2.5", "-1.5", "0.25", "3.75", "-0.3", "1000.001"];
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "", "a", "b", "ab", "a,b", "12", "-3.5", " pad ", "Zoë", "ß", "日本語", "😀!", "tab\\t", "q\\\"\\\\", "two\\nlines",
    "a text too long to be a short one", "längerer Text, mit Umlauten: äöü",
    "a text so long that its parts refer to it, if they are not too short to be worth that",
    "ein längerer Text, dessen Teile auf ihn verweisen können, statt ihn zu kopieren: 日本語 😀",
];
const CHARACTERS: &[&str] = &["a", "Z", "7", " ", "é", "語", "😀"];

impl Writer {
    pub(super) fn simplest(&mut self, kind: &Type) -> String {
        match kind {
            Type::Number => "1".into(),
            Type::Boolean => "true".into(),
            Type::Text => "\"a\"".into(),
            Type::Character => "Character(\"a\")".into(),
            Type::List(element) => format!("({})", self.simplest(element)),
            Type::Dictionary(key, mapped) => format!("{kind}.Add({}, {})", self.simplest(key), self.simplest(mapped)),
            Type::Labelled(second) => format!("(\"a\", {})", self.simplest(second)),
            Type::Record(record) => {
                let members = self.records[record.0].members.clone();
                let arguments: Vec<_> = members.iter().map(|member| self.simplest(&member.kind)).collect();
                format!("{record}({})", arguments.join(", "))
            }
            Type::Optional(_) => format!("{}(None)", self.cast(kind)),
            Type::TextOr(_) => format!("{}(\"a\")", self.cast(kind)),
            Type::Measure => format!("{}(Ruler(1, 2))", self.cast(kind)),
            Type::Gauge => format!("{}(Meter(1, 2))", self.cast(kind)),
            Type::Tree => "Tree(1, Trees)".into(),
            Type::Slot(content) => format!("Slot({}, 0)", self.simplest(content)),
        }
    }

    /// A method that gives its argument this very type.
    fn cast(&mut self, kind: &Type) -> String {
        if !self.casts.contains(kind) {
            self.casts.push(kind.clone());
        }
        format!("Cast.As{}", self.casts.iter().take_while(|known| *known != kind).count())
    }

    pub(super) fn number_literal(&mut self) -> String {
        match self.random.usize(..8) {
            0 => self.pick(EDGE_NUMBERS).into(),
            1 => self.pick(FRACTIONS).into(),
            2 if self.one_in(4) => format!("0x{:X}", self.random.u8(..)),
            2 => self.random.i32(-9..100).to_string(),
            _ => self.random.i32(0..6).to_string(),
        }
    }

    pub(super) fn text_literal(&mut self) -> String {
        format!("\"{}\"", self.pick(TEXTS))
    }

    pub(super) fn construction(&mut self, kind: &Type, depth: usize) -> Piece {
        match kind {
            Type::Number => Piece::text(self.number_literal()),
            Type::Boolean => Piece::text(self.random.bool().to_string()),
            Type::Text => Piece::text(self.text_literal()),
            Type::Character => Piece::text(format!("Character(\"{}\")", self.pick(CHARACTERS))),
            Type::List(_) | Type::Dictionary(..) if self.one_in(12) => Piece::text(kind.to_string()),
            Type::List(element) => {
                let template = self.pick(&[
                    "($0, $1)",
                    "($0, $1) ~ Kit.Single($0).Add($1)",
                    "($0, $1, $2)",
                    "($0, $1, $2) ~ ($0, $1) + Kit.Single($2)",
                ]);
                let count = if template.contains("$2") { 3 } else { 2 };
                Piece::new(template, (0..count).map(|_| self.expression(element, depth)).collect::<Vec<_>>())
            }
            Type::Dictionary(key, mapped) => self.dictionary(kind, key, mapped, depth),
            Type::Labelled(second) => {
                Piece::new("($0, $1)", [self.expression(&Type::Text, depth), self.expression(second, depth)])
            }
            Type::Record(record) => self.instance(*record, depth),
            Type::Optional(_) | Type::TextOr(_) | Type::Measure | Type::Gauge => {
                Piece::new(format!("{}($0)", self.cast(kind)), [self.alternative(kind, depth)])
            }
            Type::Tree if depth > 0 => {
                Piece::new("$0.Joined($1)", [self.expression(kind, depth - 1), self.expression(kind, depth - 1)])
            }
            Type::Tree => Piece::new("Tree($0, Trees)", [self.expression(&Type::Number, 0)]),
            Type::Slot(content) => Piece::new("Slot($0, 1)", [self.expression(content, depth)]),
        }
    }

    /// A value of one of the types that a union or a trait can hold.
    pub(super) fn alternative(&mut self, kind: &Type, depth: usize) -> Piece {
        match kind {
            Type::Optional(record) if depth > 0 && !self.one_in(4) => {
                self.expression(&Type::Record(*record), depth - 1)
            }
            Type::Optional(_) => Piece::text("None"),
            Type::TextOr(other) if self.random.bool() => self.expression(other, depth),
            Type::TextOr(_) => self.expression(&Type::Text, depth),
            Type::Gauge => Piece::new("Meter($0)", [self.expression(&Type::Number.list(), depth)]),
            _ => match self.record_that_can(Ability::Measure).filter(|_| depth > 0) {
                Some(record) => self.expression(&Type::Record(record), depth - 1),
                None => Piece::new("Ruler($0)", [self.expression(&Type::Number.list(), depth)]),
            },
        }
    }

    fn dictionary(&mut self, kind: &Type, key: &Type, mapped: &Type, depth: usize) -> Piece {
        let (first, second) = match key {
            Type::Number => ("1", "2.5"),
            Type::Text => ("\"a\"", "\"Zoë\""),
            _ => {
                let key = Piece::text(self.simplest(key));
                return Piece::new(format!("{kind}.Add($0, $1)"), [key, self.expression(mapped, depth)]);
            }
        };
        let template = format!("{kind}.Add({first}, $0).Add({second}, $1)");
        let literal = format!("Dictionary(({first}, $0), ({second}, $1)) ~ {template}");
        Piece::new(literal, [self.expression(mapped, depth), self.expression(mapped, depth)])
    }

    fn instance(&mut self, record: RecordId, depth: usize) -> Piece {
        if self.can(record, Ability::FromText) && self.one_in(3) {
            return Piece::new(format!("{record}($0)"), [self.expression(&Type::Text, depth)]);
        }
        let members = self.records[record.0].members.clone();
        self.call_with(&record.to_string(), Vec::new(), &members, depth)
    }
}
