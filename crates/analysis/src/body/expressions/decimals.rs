//! The decimals that a test writes as expected values. Their digits must be right, whatever else it forgives.

use rustc_hash::FxHashSet;
use strict_abi::Primitive;
use strict_syntax::ast::{Expression, ExpressionKind, MemberKind, Statement};

use crate::body::Checker;
use crate::declarations::File;
use crate::tree::{FunctionId, FunctionKind, Kind, Node};
use crate::types::TypeId;
use crate::walk::{bare_name, parts_in, parts_of};

/// Later digits are left to the other tolerances, since they depend on the order of arithmetic.
const MOST_DIGITS: usize = 9;
/// The other tolerances allow no gap as wide as this.
const WIDEST_GAP: f64 = 0.00001;

/// A number, and by how much it may be missed.
type Decimal = (f64, f64);

/// The test that is being checked, if any.
#[derive(Default)]
pub struct TestLines<'a> {
    pub lines: &'a [Statement<'a>],
    /// The table of its decimals, once that has been asked for.
    decimals: Option<Option<FunctionId>>,
}

impl<'a> Checker<'_, 'a> {
    /// The test's finely written decimals in ascending order, each followed by its allowance. Nothing if it has none.
    pub fn written_decimals(&mut self, expected: Node<'a>) -> Option<Node<'a>> {
        if self.is_coarse_literal(expected) {
            return None;
        }
        let table = self.test.decimals.unwrap_or_else(|| self.table_of_decimals());
        self.test.decimals = Some(table);
        Some(self.tree.read_constant(table?, TypeId::NUMBERS))
    }

    /// Whether the value is written out, and has no number whose digits ask for more than the other tolerances do.
    fn is_coarse_literal(&self, value: Node<'a>) -> bool {
        let is_coarse = |part: &Node| match part.kind {
            Kind::Number(_) => allowance(self.file.text(part.span)).is_some_and(|gap| gap >= WIDEST_GAP),
            kind => matches!(kind, Kind::Text(_) | Kind::Boolean(_)),
        };
        self.literal_elements(value).unwrap_or(&[value]).iter().all(is_coarse)
    }

    /// A comparison on a step rounds the expected value too, which must not excuse its digits.
    pub fn with_written_digits(&mut self, matches: Node<'a>, got: Node<'a>, expected: &Expression) -> Node<'a> {
        let (ExpressionKind::Number(number), Some(allowed)) = (expected.kind, allowance(self.file.text(expected.span)))
        else {
            return matches;
        };
        let gap = self.tree.primitive(Primitive::NumberSubtract, &[got, self.tree.number(number)]);
        let gap = self.tree.primitive(Primitive::NumberAbsolute, &[gap]);
        let is_near = self.tree.primitive(Primitive::NumberLessOrEqual, &[gap, self.tree.number(allowed)]);
        self.tree.and(matches, is_near)
    }

    fn table_of_decimals(&mut self) -> Option<FunctionId> {
        let mut decimals = self.decimals_of_test();
        if decimals.iter().all(|&(_, allowed)| allowed >= WIDEST_GAP) {
            return None;
        }
        // A member in single precision rounds the literal before it is compared.
        decimals.extend(decimals.clone().into_iter().map(|(number, allowed)| (f64::from(number as f32), allowed)));
        // A number that is written in two ways gets the wider allowance.
        decimals.sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(right.1.total_cmp(&left.1)));
        decimals.dedup_by_key(|&mut (number, _)| number);
        decimals.retain(|&(_, allowed)| allowed < WIDEST_GAP);
        let line = self.test.lines.first()?.line;
        let mut table = Checker::new(self.program, self.file, self.owner);
        let numbers: Vec<Node> =
            decimals.into_iter().flat_map(<[f64; 2]>::from).map(|it| table.tree.number(it)).collect();
        let list = table.tree.list(&numbers, TypeId::NUMBERS);
        Some(table.finish_test(FunctionKind::Constant, line, TypeId::NUMBERS, list))
    }

    /// Those in its lines, and in the locals and constants that they name. The sign may be an operator, and is left out.
    fn decimals_of_test(&mut self) -> Vec<Decimal> {
        let mut parts: Vec<_> = parts_in(self.test.lines).map(|part| (self.file, part)).collect();
        if let Some(section) = self.section {
            for position in section.needed_by(vec![self.test.lines]) {
                parts.extend(parts_in(&section.top[position..=position]).map(|part| (self.file, part)));
            }
        }
        let (mut decimals, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((file, part)) = parts.pop() {
            if let ExpressionKind::Number(number) = part.kind {
                decimals.extend(allowance(file.text(part.span)).map(|allowed| (number.abs(), allowed)));
            } else if let Some((holder, value)) = self.constant_named(file, part)
                && seen.insert((holder.id, value.span))
            {
                parts.extend(parts_of(value).map(|inner| (holder, inner)));
            }
        }
        decimals
    }

    fn constant_named(
        &mut self,
        file: &'a File<'a>,
        part: &'a Expression<'a>,
    ) -> Option<(&'a File<'a>, &'a Expression<'a>)> {
        let (holder, name) = match part.kind {
            ExpressionKind::Dot(&Expression { kind: ExpressionKind::Name(holder), .. }, name) => {
                (self.file_named(file, holder)?, name.text)
            }
            _ => (file, bare_name(part)?),
        };
        let member = holder.member(self.program.declared(holder, name).member?);
        Some((holder, member.declaration.default.filter(|_| member.kind == MemberKind::Constant)?))
    }
}

/// One unit of a literal's last digit, or of its ninth. Nothing if the text is no literal.
fn allowance(literal: &str) -> Option<f64> {
    // A gap of exactly one unit is allowed, and doubles give that only nearly.
    const MARGIN: f64 = 1.001;
    // Most literals are short whole numbers, and the general way takes longer than checking their test.
    if (1..=MOST_DIGITS).contains(&literal.len()) && literal.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(MARGIN);
    }
    if literal.trim_start_matches(['-', ' ']).starts_with("0x") {
        return Some(MARGIN);
    }
    let (digits, exponent) = literal.split_once('e').unwrap_or((literal, "0"));
    let (whole, fraction) = digits.trim_start_matches(['-', ' ']).split_once('.').unwrap_or((digits, ""));
    if !whole.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return None;
    }
    let significant = whole.bytes().chain(fraction.bytes()).skip_while(|digit| matches!(digit, b'0' | b'-')).count();
    let last = exponent.parse::<f64>().ok()? - fraction.len() as f64 + significant.saturating_sub(MOST_DIGITS) as f64;
    let unit: f64 = format!("1e{last}").parse().ok()?;
    Some(unit * MARGIN)
}
