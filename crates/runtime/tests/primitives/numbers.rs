//! Arithmetic, rounding, and numbers as text.

use fastrand::Rng;
use strict_runtime::Primitive::*;
use strict_runtime::number::{Rounding, combine_bits, floor, matches, modulo, round, round_to_step};
use strict_runtime::{NumberText, parse_number, position};

use crate::harness::{Harness, number};

fn power_of_two(exponent: u32) -> f64 {
    (1u128 << exponent) as f64
}

fn any_number(random: &mut Rng) -> f64 {
    match random.u8(0..5) {
        0 => f64::from_bits(random.u64(..)),
        1 => f64::from(random.i32(-20..20)),
        2 => (random.i64(..) >> random.u32(0..64)) as f64,
        3 => f64::from(random.i32(..)) / 1000.0,
        _ => [-0.0, f64::INFINITY, f64::NAN, power_of_two(63), power_of_two(32), -0.5][random.usize(0..6)],
    }
}

#[test]
fn numbers_print_in_their_shortest_form() {
    for (number, text) in [
        (-3.0, "-3"),
        (-0.0, "0"),
        (0.1 + 0.2, "0.30000000000000004"),
        (1e-6, "0.000001"),
        (1e-7, "1e-7"),
        (1e20, "100000000000000000000"),
        (1e21, "1e21"),
        (-1.5e300, "-1.5e300"),
        (f64::NEG_INFINITY, "-Infinity"),
        (f64::NAN, "NaN"),
    ] {
        assert_eq!(&*NumberText::new(number), text);
    }
    let codes = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(|number| NumberText::code(number).to_string());
    assert_eq!(codes, ["1 / 0", "-1 / 0", "0 / 0"]);
}

#[test]
fn whole_numbers_print_each_digit() {
    let halves = (0..10_000u32).flat_map(|half| [half, half * 10_000, half * 10_001]);
    for whole in halves.chain([100_000_000, 100_000_001]) {
        assert_eq!(&*NumberText::new(whole.into()), whole.to_string());
    }
}

#[test]
fn fixed_rounds_the_digits_that_the_standard_library_prints() {
    let (mut random, mut harness) = (Rng::with_seed(3), Harness::new());
    for _ in 0..30_000 {
        let whole = random.i64(..) >> random.u32(8..64);
        let near = whole as f64 / f64::from(10u32.pow(random.u32(0..9)));
        let given = [near, near, near.next_up()][random.usize(0..3)];
        if given.abs() >= 1e-6 {
            assert_eq!(&*NumberText::new(given), given.to_string());
        }
        let decimals = random.u8(0..12);
        let shortest = given.abs().to_string();
        let (before, after) = shortest.split_once('.').unwrap_or((&shortest, ""));
        let places = usize::from(decimals);
        let tenths: u128 = format!("{before}{after:0<0$.0$}", places + 1).parse().unwrap();
        let (units, one) = ((tenths + 5) / 10, 10u128.pow(decimals.into()));
        let sign = if given < 0.0 && units > 0 { "-" } else { "" };
        let fraction = if places == 0 { String::new() } else { format!(".{:0places$}", units % one) };
        let expected = format!("{sign}{}{fraction}", units / one);
        assert_eq!(harness.text_from(NumberFixed, &[number(given), number(decimals)]), expected);
    }
}

#[test]
fn printed_numbers_read_back() {
    let mut random = Rng::with_seed(1);
    for number in (0..100_000).map(|_| any_number(&mut random)).filter(|number| number.is_finite()) {
        assert_eq!(parse_number(&NumberText::new(number)), Some(number));
    }
}

#[test]
fn only_numbers_parse() {
    assert_eq!([" 12.5\t", "+3", "-1e+3", ".5"].map(parse_number), [12.5, 3.0, -1000.0, 0.5].map(Some));
    assert_eq!(["", "-", "1 2", "inf", "NaN", "0x10", "1e", "1,5", "1e999"].map(parse_number), [None; 9]);
    let mut harness = Harness::new();
    let text = harness.text("zwölf");
    assert_eq!(harness.failure(TextToNumber, &[text]), "InvalidNumber: zwölf");
}

#[test]
fn fast_paths_agree_with_ieee() {
    let same = |left: f64, right: f64| left.to_bits() == right.to_bits() || (left.is_nan() && right.is_nan());
    let mut random = Rng::with_seed(2);
    for _ in 0..100_000 {
        let (left, right) = (any_number(&mut random), any_number(&mut random));
        assert!(same(modulo(left, right), left % right), "{left} % {right}");
        assert!(same(floor(left), left.floor()), "{left}");
    }
    assert_eq!(Harness::new().failure(NumberModulo, &[number(1), number(0)]), "ModuloByZero");
}

#[test]
fn bits_combine_as_wide_integers_or_not_at_all() {
    let power = power_of_two;
    let masked = [-1.5, power(63), power(64) + 4096.0].map(|number| combine_bits(NumberAnd, number, 8191.0));
    assert_eq!(masked, [8191, 0, 4096].map(Some));
    assert_eq!([1e300, f64::INFINITY, f64::NAN].map(|number| combine_bits(NumberAnd, number, 1.0)), [None; 3]);
    let odd = [power(53) - 2.0, -power(53), power(53), power(63)].map(|number| combine_bits(NumberOr, number, 1.0));
    assert_eq!(odd, [Some((1 << 53) - 1), Some(1 - (1 << 53)), None, None]);
    assert_eq!(combine_bits(NumberXor, -power(63), 0.0), Some(i64::MIN));
    assert_eq!(
        Harness::new().failure(NumberXor, &[number(power(60)), number(1)]).split(':').next(),
        Some("InexactNumber")
    );
}

#[test]
fn indices_are_cut_off_and_count_from_the_end() {
    assert_eq!([0.0, 2.9, -0.5, -1.0, -3.9].map(|index| position(index, 3)), [0, 2, 0, 2, 0].map(Some));
    assert_eq!([3.0, -4.0, f64::NAN, f64::INFINITY, -1e30].map(|index| position(index, 3)), [None; 5]);
}

#[test]
fn test_lines_tolerate_only_noise() {
    for (left, right) in [(0.1 + 0.2, 0.3), (1.0 / 3.0, 0.33333), (1e-7, 0.0), (1e12 + 0.001, 1e12 + 0.002)] {
        assert!(matches(left, right) && matches(right, left), "{left} {right}");
    }
    let different =
        [(1e6, 1e6 + 1.0), (1e-6, 2e-6), (2e-6, 0.0), (1e15, 1e15 + 1.0), (f64::INFINITY, 1e8 + 0.5), (f64::NAN, 0.0)];
    for (left, right) in different {
        assert!(!matches(left, right) && !matches(right, left), "{left} {right}");
    }
}

#[test]
fn halves_round_up_to_whole_numbers_and_away_from_zero_to_decimals() {
    let cases = [(4.5, 0, 5.0), (-4.5, 0, -4.0), (0.49999999999999994, 0, 0.0), (1.005, 2, 1.01), (1250.0, -2, 1300.0)];
    for (number, decimals, rounded) in cases.into_iter().chain([(0.1, 400, 0.1), (1e300, 20, 1e300), (7.0, -400, 0.0)])
    {
        assert_eq!(round(number, f64::from(decimals)), rounded, "{number}");
    }
    let mut harness = Harness::new();
    for (value, decimals, text) in [(7.5, 3, "7.500"), (-0.004, 2, "0.00"), (2.5, 0, "3"), (-1.255, 2, "-1.26")] {
        assert_eq!(harness.text_from(NumberFixed, &[number(value), number(decimals)]), text);
    }
    assert!(harness.failure(NumberFixed, &[number(1), number(1e9)]).starts_with("DecimalOverflow"));
}

#[test]
fn steps_ignore_binary_noise() {
    for (number, step, rounding, rounded) in [
        (0.25, 0.1, Rounding::Nearest, 0.2),
        (0.35, 0.1, Rounding::Nearest, 0.4),
        (0.1 + 0.2, 0.1, Rounding::Ceiling, 0.3),
        (1.1 - 1.0, 0.1, Rounding::Ceiling, 0.1),
        (0.7 - 0.4, 0.1, Rounding::Floor, 0.3),
        (-0.11, 0.1, Rounding::Floor, -0.2),
        (1.0, 0.3, Rounding::Nearest, 0.9),
        (12.5, 5.0, Rounding::Nearest, 10.0),
    ] {
        assert_eq!(round_to_step(number, step, rounding), Some(rounded), "{number}");
    }
    let limit = power_of_two(51);
    assert_eq!(round_to_step(limit, 1.0, Rounding::Nearest), Some(limit));
    assert_eq!(round_to_step(limit + 1.0, 1.0, Rounding::Nearest), None);
}

#[test]
fn rounding_to_a_step_twice_changes_nothing() {
    let mut random = Rng::with_seed(3);
    for _ in 0..50_000 {
        let step = [0.01, 0.1, 0.25, 0.3, 5.0, 1e-6][random.usize(0..6)];
        let Some(once) = round_to_step(any_number(&mut random), step, Rounding::Nearest) else { continue };
        for rounding in [Rounding::Nearest, Rounding::Floor, Rounding::Ceiling] {
            assert_eq!(round_to_step(once, step, rounding), Some(once), "step {step}");
        }
    }
}

#[test]
fn angles_are_exact_at_right_angles() {
    let mut harness = Harness::new();
    for degrees in (-720..=720).step_by(15) {
        let [sine, cosine] = [NumberSine, NumberCosine].map(|each| harness.number_from(each, &[number(degrees)]));
        #[expect(clippy::disallowed_methods, reason = "an independent model, compared within a tolerance")]
        let (near_sine, near_cosine) = f64::from(degrees).to_radians().sin_cos();
        assert!((sine - near_sine).abs() < 1e-14 && (cosine - near_cosine).abs() < 1e-14, "{degrees}");
        assert_eq!(sine * cosine == 0.0, degrees % 90 == 0);
    }
}

#[test]
fn powers_and_exponentials_are_rounded_correctly() {
    let mut harness = Harness::new();
    for exponent in -307..=308 {
        let written: f64 = format!("1e{exponent}").parse().unwrap();
        assert_eq!(harness.number_from(NumberPower, &[number(10), number(exponent)]), written);
    }
    assert_eq!(harness.number_from(NumberExponential, &[number(1)]), std::f64::consts::E);
    assert_eq!(harness.number_from(NumberLogarithm, &[number(10)]), std::f64::consts::LN_10);
}
