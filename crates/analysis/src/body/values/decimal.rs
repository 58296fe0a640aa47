//! How Numbers become Decimals. A literal does so by its digits in the source, and never through a double.

use strict_abi::{NumberText, Primitive, loses_digits};
use strict_syntax::ast::{Rounding, Step};

use crate::body::Checker;
use crate::functions::{Checked, Key};
use crate::tree::{FunctionKind, Kind, Node};
use crate::types::TypeId;

/// A Number gives back so many digits of any numeral.
const SURE_DIGITS: usize = 15;

impl<'a> Checker<'_, 'a> {
    pub fn decimal_literal(&mut self, digits: &'a str) -> Node<'a> {
        let id = self.program.functions.id(Key::DecimalLiteral(self.file.id, digits));
        self.tree.read_constant(id, TypeId::DECIMAL)
    }

    pub fn decimal_constant(&mut self, digits: &str) -> Checked<'a> {
        let body = self.tree.primitive(Primitive::DecimalFromText, &[self.tree.text(digits)]);
        self.finish(FunctionKind::Constant, None, 1, TypeId::DECIMAL, body)
    }

    /// A Number where a Decimal is needed. One that was computed must be whole, as its fraction may hold rounding.
    pub fn number_as_decimal(&mut self, number: Node<'a>) -> Node<'a> {
        self.decimal_by(Primitive::DecimalFromWhole, number)
    }

    /// `number to Decimal`, which takes the digits that any Number shows.
    pub fn number_to_decimal(&mut self, number: Node<'a>) -> Node<'a> {
        self.decimal_by(Primitive::DecimalFromNumber, number)
    }

    fn decimal_by(&mut self, conversion: Primitive, number: Node<'a>) -> Node<'a> {
        match number.kind {
            _ if number.is_void() => number,
            Kind::Number(value) if let Some(digits) = self.digits_of_literal(value, number) => {
                self.decimal_literal(digits)
            }
            Kind::If(&[condition, then, otherwise]) => {
                let [then, otherwise] =
                    [then, otherwise].map(|branch| self.deeper(|checker| checker.decimal_by(conversion, branch)));
                self.tree.choice(condition, then, otherwise, TypeId::DECIMAL)
            }
            _ => self.tree.primitive(conversion, &[number]),
        }
    }

    /// A constant that stands in place has no digits here, but a short one is certain to show those it was given.
    fn digits_of_literal(&mut self, value: f64, literal: Node<'a>) -> Option<&'a str> {
        let written = self.file.text(literal.span);
        if value.is_finite() && written.parse() == Ok(value) && written.ends_with(|last: char| last.is_ascii_digit()) {
            return Some(written);
        }
        let scientific = format!("{value:e}");
        let digits = scientific.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count();
        (value.is_finite() && digits <= SURE_DIGITS).then(|| self.program.keep(scientific))
    }

    /// The literal being checked, if it is too long for a Number and a Decimal is expected.
    pub fn long_decimal(&mut self, number: f64, expected: Option<TypeId>) -> Option<Node<'a>> {
        let written = self.file.text(self.tree.span);
        (expected == Some(TypeId::DECIMAL) && loses_digits(written, number)).then(|| self.decimal_literal(written))
    }

    pub fn decimal_on_step(&mut self, decimal: Node<'a>, step: Step) -> Node<'a> {
        let size = self.decimal_literal(self.program.keep(&*NumberText::new(step.size)));
        let rounding = match step.rounding {
            Rounding::Nearest => "Even",
            Rounding::Floor => "Floor",
            Rounding::Ceiling => "Ceiling",
        };
        self.tree.primitive(Primitive::DecimalStepped, &[decimal, size, self.tree.text(rounding)])
    }
}
