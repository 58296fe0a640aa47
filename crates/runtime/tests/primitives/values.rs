//! Comparing, hashing and printing values of any shape.

use strict_runtime::Primitive::*;
use strict_runtime::{Budget, Difference, NONE, RecordShape, Shape, Side, UNSET_OBJECT, UNSET_PLAIN};

use crate::harness::{BOOLEAN, BOXED, Harness, NUMBER, NUMBERS, TEXT, Value, character, number};

#[test]
fn a_flat_record_is_compared_and_hashed_as_it_is_within_a_box() {
    let mut harness = Harness::new();
    let shape = harness.record_shape("Tag", &[("Weight", NUMBER), ("Label", TEXT)]);
    let fields = [(0.0, "a"), (-0.0, "a"), (f64::NAN, "a"), (1.0, "a"), (1.0, "b"), (1.0, "é")];
    let records = fields.map(|(weight, label)| {
        let label = harness.text(label);
        harness.record(shape, &[number(weight), label])
    });
    for (one, own) in records.into_iter().zip(fields) {
        let boxed = harness.boxed(one);
        assert_eq!(harness.number_from(ValueHash, &[one]), harness.number_from(ValueHash, &[boxed]));
        for (other, others) in records.into_iter().zip(fields) {
            assert_eq!(harness.holds(ValueEqual, &[one, other]), own == others);
        }
    }
}

#[test]
fn every_shape_has_a_text_and_a_code() {
    let mut harness = Harness::new();
    let (ann, quoted) = (harness.text("Ann"), harness.text("a\t\"é\"\\"));
    let person = harness.record_shape("Person", &[("age", NUMBER), ("Name", TEXT)]);
    let tuple = harness.record_shape("", &[("", TEXT), ("", BOOLEAN)]);
    let wrapper = RecordShape { transparent: true, ..harness.record_layout("Meters", &[("length", NUMBER)]) };
    let alone = harness.shape(Shape::Record(RecordShape { shows_field_alone: true, ..wrapper.clone() }));
    let (wrapper, empty) = (harness.shape(Shape::Record(wrapper)), harness.record_shape("Clock", &[]));
    let table = harness.shape(Shape::Dictionary { name: "Dictionary(Text, Number)".into(), key: TEXT, mapped: NUMBER });
    let optional = harness.shape(Shape::Optional(TEXT));
    let unset = [Value { word: UNSET_PLAIN, shape: NUMBER }, Value { word: UNSET_OBJECT, shape: TEXT }];
    for (value, text, code) in [
        (quoted, "a\t\"é\"\\", r#""a\t\"é\"\\""#),
        (character('\n'), "\n", r#"Character("\n")"#),
        (harness.numbers(&[8]), "(8)", "(8)"),
        (harness.numbers(&[f64::INFINITY]), "(Infinity)", "Numbers(1 / 0)"),
        (harness.list(NUMBERS, &[]), "", "List(Number)"),
        (harness.texts(&["red", "green"]), "(red, green)", r#"("red", "green")"#),
        (harness.record(person, &[number(31), ann]), "(31, Ann)", r#"Person(31, "Ann")"#),
        (harness.record(person, &unset), "(unset, unset)", "Person(unset, unset)"),
        (harness.record(tuple, &[ann, Value { word: 1, shape: BOOLEAN }]), "(Ann, true)", r#"("Ann", true)"#),
        (Value { shape: wrapper, ..number(3) }, "(3)", "Meters(3)"),
        (Value { shape: alone, ..number(3) }, "3", "Meters(3)"),
        (Value { word: 0, shape: empty }, "Clock", "Clock"),
        (harness.dictionary(table, &[(ann, number(3))]), "((Ann, 3))", r#"Dictionary(("Ann", 3))"#),
        (harness.dictionary(table, &[]), "", "Dictionary(Text, Number)"),
        (Value { word: NONE, shape: optional }, "None", "None"),
        (Value { shape: optional, ..ann }, "Ann", r#""Ann""#),
        (harness.boxed(number(2)), "2", "2"),
    ] {
        assert_eq!(harness.text_from(ValueToText, &[value]), text);
        assert_eq!(harness.code(value), code);
        assert!(harness.holds(ValueEqual, &[value, value]), "{code}");
    }
}

#[test]
fn parts_with_their_own_text_are_printed_in_two_passes() {
    let mut harness = Harness::new();
    let money =
        RecordShape { own_text: true, ..harness.record_layout("Money", &[("amount", NUMBER), ("inner", BOXED)]) };
    let money = harness.shape(Shape::Record(money));
    let first = harness.record(money, &[number(1), Value { word: NONE, shape: BOXED }]);
    let inner = harness.boxed(first);
    let second = harness.record(money, &[number(2), inner]);
    let (shape, boxes) = (harness.list_shape(BOXED), [second, number(7), first].map(|value| harness.boxed(value)));
    let list = harness.list(shape, &boxes);
    let parts = harness.call(ValueOwnTextParts, &[list], shape);
    assert_eq!(harness.code(parts), "(Money(2, Money(1, None)), Money(1, None))");
    let texts = harness.texts(&["2 €", "1 €"]);
    assert_eq!(harness.text_from(ValueToTextWith, &[list, texts]), "(2 €, 7, 1 €)");
}

#[test]
fn test_lines_are_tolerant_except_for_stepped_fields() {
    let mut harness = Harness::new();
    let mut layout = harness.record_layout("Price", &[("loose", NUMBER), ("stepped", NUMBER)]);
    layout.fields[1].exact = true;
    let shape = harness.shape(Shape::Record(layout));
    let [base, loose, stepped] =
        [[0.3, 0.3], [0.1 + 0.2, 0.3], [0.3, 0.1 + 0.2]].map(|fields| harness.record(shape, &fields.map(number)));
    assert!(harness.holds(ValueMatches, &[base, loose]));
    assert!(!harness.holds(ValueEqual, &[base, loose]));
    assert!(!harness.holds(ValueMatches, &[base, stepped]));
}

#[test]
fn a_million_links_need_no_call_stack() {
    let mut harness = Harness::new();
    let next = harness.shape(Shape::Optional(harness.future_shape(1)));
    let link = harness.record_shape("L", &[("next", next), ("number", NUMBER)]);
    let [left, right] = [(); 2].map(|()| {
        let chain = (0..1_000_000).fold(NONE, |rest, _| harness.record_from(&[rest, 0], 1));
        harness.own(chain, link)
    });
    assert!(harness.holds(ValueEqual, &[left, right]));
    assert_eq!(harness.number_from(ValueHash, &[left]), harness.number_from(ValueHash, &[right]));
    assert_eq!(harness.code(left).len(), "L(, 0)".len() * 1_000_000 + "None".len());
}

#[test]
fn dictionaries_nested_in_keys_need_no_call_stack() {
    let mut harness = Harness::new();
    let shape = harness.shape(Shape::Dictionary { name: "Nest".into(), key: harness.future_shape(0), mapped: NUMBER });
    let pair = [(); 2].map(|()| {
        let empty = harness.dictionary(shape, &[]);
        (0..50_000).fold(empty, |inner, _| harness.dictionary(shape, &[(inner, number(1))]))
    });
    assert!(harness.holds(ValueEqual, &pair));
}

#[test]
fn an_exponentially_shared_value_exhausts_the_budget() {
    for (primitive, bytes, stop) in [
        (ValueEqual, 1 << 30, "TestTookTooLong"),
        (ValueHash, 1 << 30, "TestTookTooLong"),
        (ValueOwnTextParts, 1 << 30, "TestTookTooLong"),
        (ValueCode, 1 << 30, "TestTookTooLong"),
        (ValueToText, 1000, "TestUsedTooMuchMemory"),
    ] {
        let mut harness = Harness::new();
        let shape = harness.list_shape(harness.future_shape(0));
        let leaf = harness.list(shape, &[]);
        let tree = (0..100).fold(leaf, |half, _| harness.list(shape, &[half, half]));
        harness.call(ObserveGot, &[tree], NUMBER);
        assert_eq!(harness.runtime.observed_code(Side::Got, 5).unwrap(), "(((((...");
        harness.runtime.set_budget(Budget { steps: 100_000, bytes: Some(bytes) });
        assert_eq!(harness.failure(primitive, &[tree; 2][..primitive.signature().parameters.len()]), stop);
    }
}

#[test]
fn the_first_difference_has_a_path() {
    let mut harness = Harness::new();
    let person = harness.record_shape("Person", &[("Name", TEXT), ("Marks", NUMBERS)]);
    let people = harness.list_shape(person);
    let long = "x".repeat(100);
    let [base, renamed, longer] = [("a", &[1][..]), ("b", &[1]), ("a", &[1, 2])].map(|(end, marks)| {
        let fields = [harness.text(&format!("{long}{end}")), harness.numbers(marks)];
        let record = harness.record(person, &fields);
        harness.list(people, &[record])
    });
    let mut difference = |expected| {
        harness.call(ObserveGot, &[base], NUMBER);
        harness.call(ObserveExpected, &[expected], NUMBER);
        harness.runtime.observed_difference()
    };
    assert_eq!(difference(base), None);
    let [got, expected] = ["a", "b"].map(|end| format!("...\"{}{end}\"", &long[..20]));
    assert_eq!(
        difference(renamed),
        Some(Difference { path: "(0).Name".into(), text_position: Some(100), got, expected })
    );
    let [path, got, expected] = ["(0).Marks(1)", "nothing", "2"].map(String::from);
    assert_eq!(difference(longer), Some(Difference { path, text_position: None, got, expected }));
}
