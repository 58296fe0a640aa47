//! How Numbers become Decimals. A literal does so by its digits in the source, and never through a double.

use strict_abi::{NumberText, Primitive, loses_digits};
use strict_syntax::ast::{Rounding, Step};

use crate::body::Checker;
use crate::functions::{Checked, Key};
use crate::tree::{FunctionKind, Kind, Node};
use crate::types::TypeId;

/// A Number gives back so many digits of any numeral.
const SURE_DIGITS: usize = 15;

/// From the first digit that is not 0 to the last one.
fn significant_digits(numeral: &str) -> usize {
    let mantissa = numeral.split('e').next().unwrap_or(numeral);
    mantissa.trim_matches(|each| !matches!(each, '1'..='9')).bytes().filter(u8::is_ascii_digit).count()
}

fn is_long(numeral: &str) -> bool {
    numeral.len() > SURE_DIGITS && !numeral.contains("0x") && significant_digits(numeral) > SURE_DIGITS
}

/// Whether a long literal was rounded to a Number that looks like a short one.
pub fn hides_digits(written: &str, number: f64) -> bool {
    is_long(written) && !is_long(&format!("{number:e}"))
}

/// Whether a literal with a fraction was rounded to a whole Number, which would become a Decimal by itself.
pub fn loses_fraction(written: &str, number: f64) -> bool {
    is_long(written)
        && number.fract() == 0.0
        && number.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64
        && significant_digits(written) > significant_digits(&format!("{number:e}"))
}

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

    /// A constant that stands in place has no digits here, but a short one shows those it was given. One that
    /// `hides_digits` never stands in place.
    fn digits_of_literal(&mut self, value: f64, literal: Node<'a>) -> Option<&'a str> {
        let written = self.file.text(literal.span).trim_matches(['(', ')', ' ']);
        if value.is_finite() && written.parse() == Ok(value) && written.ends_with(|last: char| last.is_ascii_digit()) {
            return Some(written);
        }
        let scientific = format!("{value:e}");
        let is_short = !is_long(&scientific) && !written.split([' ', ',', '(', ')']).any(is_long);
        (value.is_finite() && is_short).then(|| self.program.keep(scientific))
    }

    /// The literal being checked, if it is too long for a Number and a Decimal is expected.
    pub fn long_decimal(&mut self, number: f64, expected: Option<TypeId>) -> Option<Node<'a>> {
        let written = self.file.text(self.tree.span);
        (expected == Some(TypeId::DECIMAL) && (loses_digits(written, number) || loses_fraction(written, number)))
            .then(|| self.decimal_literal(written))
    }

    /// A wrapper of a Decimal as Json, which has no such alternative for the wrapper to convert to.
    pub fn wrapped_decimal_as_json(&mut self, wrapper: Node<'a>, ty: TypeId) -> Option<Node<'a>> {
        self.program.only_field(wrapper.ty).filter(|only| only.ty == TypeId::DECIMAL)?;
        if !self.is_library_type(ty, "Json") {
            return None;
        }
        let decimal = self.field(wrapper, 0);
        self.own_conversion(decimal, ty)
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
