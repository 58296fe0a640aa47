//! The heap: budgets, resets, and changes in place.

use strict_runtime::Primitive::*;
use strict_runtime::{Budget, MOST_FIELDS, Primitive, ShapeArgument, Stop, read_text};

use crate::harness::{Harness, NUMBERS, TEXT, character, number};

#[test]
fn growing_copies_nothing_until_a_value_is_shared() {
    let mut harness = Harness::new();
    let (mut list, mut text) = (harness.list(NUMBERS, &[]), harness.text(""));
    for _ in 0..100_000 {
        list = harness.update(ListAppend, &[list, number(1)]);
        text = harness.update(TextAppendCharacter, &[text, character('é')]);
    }
    assert_eq!(harness.runtime.copied_bytes(), 0);
    harness.call(ListAppend, &[list, number(1)], NUMBERS);
    assert_eq!(harness.runtime.copied_bytes(), 800_000);
    harness.call(TextAppendCharacter, &[text, character('a')], TEXT);
    assert_eq!(harness.runtime.copied_bytes(), 1_000_000);
}

#[test]
fn the_budget_ends_at_the_same_point_whatever_ran_before() {
    let mut harness = Harness::new();
    let counts = [0, 10, 100_000].map(|earlier| {
        harness.runtime.set_budget(Budget::UNLIMITED);
        let garbage = harness.texts(&vec!["garbage"; earlier]);
        let garbage = harness.take(garbage);
        unsafe { harness.runtime.release(garbage) };
        harness.texts(&vec!["kept"; earlier]);
        harness.runtime.set_budget(Budget { steps: i64::MAX, bytes: Some(24_000) });
        let count = (0..).take_while(|_| harness.runtime.new_text("12345678").is_ok()).count();
        assert_eq!(harness.failure(NumberNegate, &[number(1)]), Stop::TestUsedTooMuchMemory.name());
        count
    });
    assert_eq!(counts, [1000; 3]);
}

#[test]
fn a_huge_request_is_a_named_stop() {
    for (bytes, stop) in [(Some(1 << 20), "TestUsedTooMuchMemory"), (None, "OutOfMemory")] {
        for count in [1e10, 1e18, f64::INFINITY] {
            let mut harness = Harness::new();
            harness.runtime.set_budget(Budget { steps: i64::MAX, bytes });
            let list = harness.numbers(&[1, 2]);
            assert_eq!(harness.failure(ListRepeated, &[list, number(count)]), stop);
            let text = harness.text("ab");
            assert_eq!(harness.failure(TextRepeated, &[text, number(count)]), stop);
        }
    }
}

#[test]
fn literals_outlive_a_reset_and_never_change() {
    let mut harness = Harness::new();
    for content in ["", "plain", "größe"] {
        let word = harness.runtime.text_literal(content);
        harness.runtime.stop(Stop::TestTookTooLong);
        harness.failure(NumberNegate, &[number(1)]);
        let literal = harness.own(word, TEXT);
        let longer = harness.update(TextAppendNumber, &[literal, number(1)]);
        assert_eq!(harness.read_text(longer), format!("{content}1"));
        assert_eq!(unsafe { read_text(word) }, content);
    }
}

#[test]
fn the_largest_record_is_copied_and_freed() {
    let mut harness = Harness::new();
    let text = harness.text("field");
    let slots: Vec<_> = (0..MOST_FIELDS).map(|_| harness.share(text)).collect();
    let word = harness.record_from(&slots, MOST_FIELDS);
    let record = harness.own(word, harness.future_shape(0));
    let copy = unsafe { harness.runtime.make_unique(harness.share(record)) }.unwrap();
    harness.own(copy, record.shape);
    assert_eq!(harness.runtime.copied_bytes(), 8 * MOST_FIELDS as u64);
}

#[test]
fn every_primitive_fits_four_words_and_has_its_name() {
    for (position, &primitive) in Primitive::ALL.iter().enumerate() {
        let signature = primitive.signature();
        assert!(signature.parameters.len() + usize::from(signature.shape != ShapeArgument::None) <= 4);
        assert_eq!(Primitive::named(primitive.name()).map(|found| found as usize), Some(position));
    }
}
