//! Decimals against fractions of 128-bit integers, on both sides of the border between small and large values.

use fastrand::Rng;
use strict_runtime::Primitive::*;
use strict_runtime::{Primitive, Shape, ShapeId};

use crate::harness::{Harness, Value, number};

/// Units and scale.
type Model = (i128, u32);

fn written((units, scale): Model) -> String {
    let digits = format!("{:0>width$}", units.unsigned_abs(), width = scale as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale as usize);
    let unsigned = format!("{whole}.{}", fraction.trim_end_matches('0'));
    format!("{}{}", if units < 0 { "-" } else { "" }, unsigned.trim_end_matches('.'))
}

fn any_model(random: &mut Rng) -> Model {
    let size = match random.u32(..4) {
        0 => i128::from(i64::MAX) + random.i128(-2..=2),
        1 => random.i128(..100).rem_euclid(100) * 10i128.pow(random.u32(..17)),
        _ => i128::from(random.u64(..) >> random.u32(1..64)),
    };
    (if random.bool() { size } else { -size }, random.u32(..=10) + if random.u32(..4) == 0 { 9 } else { 0 })
}

fn aligned(left: Model, right: Model) -> (i128, i128, u32) {
    let scale = left.1.max(right.1);
    (left.0 * 10i128.pow(scale - left.1), right.0 * 10i128.pow(scale - right.1), scale)
}

struct Decimals {
    harness: Harness,
    shape: ShapeId,
}

impl Decimals {
    fn new() -> Decimals {
        let mut harness = Harness::new();
        let shape = harness.shape(Shape::Decimal);
        Decimals { harness, shape }
    }

    fn of(&mut self, (units, scale): Model) -> Value {
        let text = self.harness.text(&format!("{units}e-{scale}"));
        self.harness.call(DecimalFromText, &[text], self.shape)
    }

    /// The result must also be the same key as a value that was read.
    fn assert_gives(&mut self, primitive: Primitive, arguments: &[Value], expected: Model) {
        let (got, read) = (self.harness.call(primitive, arguments, self.shape), self.of(expected));
        let operands: Vec<_> = arguments.iter().map(|&argument| self.harness.code(argument)).collect();
        assert_eq!(self.harness.text_from(ValueToText, &[got]), written(expected), "{primitive:?} of {operands:?}");
        assert!(self.harness.holds(ValueEqual, &[got, read]));
        assert_eq!(self.harness.number_from(ValueHash, &[got]), self.harness.number_from(ValueHash, &[read]));
    }
}

#[test]
fn arithmetic_and_order_are_exact() {
    let (mut decimals, random) = (Decimals::new(), &mut Rng::with_seed(1));
    for _ in 0..3000 {
        let models = [any_model(random), any_model(random)];
        let (left, right, scale) = aligned(models[0], models[1]);
        let both = models.map(|model| decimals.of(model));
        decimals.assert_gives(DecimalAdd, &both, (left + right, scale));
        decimals.assert_gives(DecimalSubtract, &both, (left - right, scale));
        let product = (models[0].0 * models[1].0, models[0].1 + models[1].1);
        decimals.assert_gives(DecimalMultiply, &both, product);
        assert_eq!(decimals.harness.holds(DecimalLess, &both), left < right, "{models:?}");
        if right != 0 {
            decimals.assert_gives(DecimalModulo, &both, (left % right, scale));
            let product = decimals.of(product);
            decimals.assert_gives(DecimalDivide, &[product, both[1]], models[0]);
        }
        let nearest = decimals.harness.number_from(DecimalToNumber, &both[..1]);
        assert_eq!(Ok(nearest), written(models[0]).parse());
    }
}

#[test]
fn quotients_round_as_they_are_told() {
    let (mut decimals, random) = (Decimals::new(), &mut Rng::with_seed(2));
    for _ in 0..3000 {
        // Small divisors give halves.
        let divisor = if random.bool() { any_model(random).0 } else { random.i128(-8..=8) };
        let (left, right, places) = (any_model(random), (divisor, random.u32(..4)), random.u32(..12));
        if divisor == 0 || left.1 > 15 {
            continue;
        }
        let dividend = left.0 * divisor.signum() * 10i128.pow(places + right.1);
        let divisor = divisor.abs() * 10i128.pow(left.1);
        let (below, rest) = (dividend.div_euclid(divisor), dividend.rem_euclid(divisor));
        for (name, goes_up) in [
            ("Floor", false),
            ("Ceiling", rest > 0),
            ("Truncated", rest > 0 && dividend < 0),
            ("Away", 2 * rest > divisor || (2 * rest == divisor && dividend > 0)),
            ("Even", 2 * rest > divisor || (2 * rest == divisor && below % 2 != 0)),
        ] {
            let arguments = [decimals.of(left), decimals.of(right), number(places), decimals.harness.text(name)];
            decimals.assert_gives(DecimalDivideRounding, &arguments, (below + i128::from(goes_up), places));
        }
    }
}
