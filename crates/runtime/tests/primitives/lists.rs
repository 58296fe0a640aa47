//! Lists: what each primitive gives, and what it refuses.

use fastrand::Rng;
use strict_runtime::Primitive::*;

use crate::harness::{Harness, NUMBER, NUMBERS, TEXT, TEXTS, Value, number};

/// Runs the same random updates on a list and on a vector, while some earlier versions are kept.
fn check_against_a_vector(random: &mut Rng, make: fn(&mut Harness, u8) -> Value) {
    let mut harness = Harness::new();
    let pool: Vec<Value> = (0..10).map(|id| make(&mut harness, id)).collect();
    let shape = harness.list_shape(pool[0].shape);
    let build = |harness: &mut Harness, ids: &[u8]| {
        let values: Vec<Value> = ids.iter().map(|&id| Value { shape: pool[0].shape, ..pool[id as usize] }).collect();
        harness.list(shape, &values)
    };
    let (mut list, mut model, mut versions) = (build(&mut harness, &[]), Vec::new(), Vec::new());
    for _ in 0..80 {
        let (id, at) = (random.u8(0..10), random.usize(0..=model.len()));
        let (element, index) = (Value { shape: pool[0].shape, ..make(&mut harness, id) }, number(at as u32));
        let others: Vec<u8> = (0..random.usize(0..9)).map(|_| random.u8(0..10)).collect();
        let other = build(&mut harness, &others);
        let found = model.iter().position(|&each| each == id).map_or(-1.0, |position| position as f64);
        assert_eq!(harness.number_from(ListIndex, &[list, element]), found);
        let count = model.iter().filter(|&&each| each == id).count();
        assert_eq!(harness.number_from(ListCount, &[list, element]), count as f64);
        let mut seen = [false; 10];
        let (primitive, arguments, ()) = match random.u8(0..14) {
            0 => (ListInsert, vec![index, element], model.insert(at, id)),
            1 => (ListRemove, vec![element], model.retain(|&each| each != id)),
            2 => (ListRemoveAll, vec![other], model.retain(|each| !others.contains(each))),
            3 => (ListUnique, vec![], model.retain(|&each| !std::mem::replace(&mut seen[each as usize], true))),
            4 => (ListTake, vec![index], model.truncate(at)),
            5 => (ListReverse, vec![], model.reverse()),
            6 => (ListSorted, vec![], model.sort()),
            7 if at < model.len() => (ListSwapRemoved, vec![index], _ = model.swap_remove(at)),
            8 if model.len() < 200 => (ListJoin, vec![list], model.extend_from_within(..)),
            9..=11 => (ListJoin, vec![other], model.extend(&others)),
            _ => (ListAppend, vec![element], model.push(id)),
        };
        list = harness.update(primitive, &[vec![list], arguments].concat());
        let expected = build(&mut harness, &model);
        assert!(harness.holds(ValueEqual, &[list, expected]), "{primitive:?} gave {}", harness.code(list));
        if random.u8(0..5) == 0 {
            versions.push([harness.own(harness.share(list), shape), expected]);
        }
    }
    assert!(versions.iter().all(|pair| harness.holds(ValueEqual, pair)));
}

#[test]
fn updates_agree_with_a_vector_and_leave_other_owners_alone() {
    let mut random = Rng::with_seed(7);
    for _ in 0..60 {
        check_against_a_vector(&mut random, |_, id| number(i32::from(id) - 5));
        check_against_a_vector(&mut random, |harness, id| harness.text(&format!("é{id}")));
        check_against_a_vector(&mut random, |harness, id| harness.numbers(&vec![7; id.into()]));
    }
}

#[test]
fn sorting_is_stable() {
    let mut random = Rng::with_seed(8);
    for _ in 0..200 {
        let mut harness = Harness::new();
        let keys: Vec<u8> = (0..random.usize(0..70)).map(|_| random.u8(0..9)).collect();
        let mut expected: Vec<f64> = (0..keys.len()).map(|position| position as f64).collect();
        expected.sort_by_key(|&position| keys[position as usize]);
        let pair = harness.record_shape("", &[("", NUMBER), ("", TEXT)]);
        let names = ["a", "ab", "ä"].map(|name| harness.text(name));
        let pairs: Vec<Value> =
            keys.iter().map(|key| harness.record(pair, &[number(key / 3), names[usize::from(key % 3)]])).collect();
        let shape = harness.list_shape(pair);
        let texts: Vec<String> = keys.iter().map(u8::to_string).collect();
        for list in [harness.numbers(&keys), harness.texts(&texts), harness.list(shape, &pairs)] {
            assert_eq!(harness.numbers_from(ListOrder, &[list]), expected);
        }
    }
}

#[test]
fn texts_and_numbers_sort_as_the_standard_library_has_them() {
    let mut random = Rng::with_seed(11);
    for _ in 0..300 {
        let mut harness = Harness::new();
        let start = "a".repeat(random.usize(0..14));
        let letter = |random: &mut Rng| ['\0', 'a', 'b', 'é', '€', '🙂'][random.usize(0..6)];
        let text = |_| start.chars().chain((0..random.usize(0..5)).map(|_| letter(&mut random))).collect();
        let mut texts: Vec<String> = (0..40).map(text).collect();
        let choices = [f64::NEG_INFINITY, -2.5, -1e-300, 0.0, 1e-300, 3.0, f64::INFINITY, -0.0];
        let kinds = random.usize(7..=8);
        let mut numbers: Vec<f64> = (0..40).map(|_| choices[random.usize(0..kinds)]).collect();
        let lists = (harness.texts(&texts), harness.numbers(&numbers));
        texts.sort();
        numbers.sort_by(|one, other| one.partial_cmp(other).unwrap());
        assert_eq!(harness.texts_from(ListSorted, &[lists.0]), texts);
        let sorted = harness.numbers_from(ListSorted, &[lists.1]);
        assert!(sorted.into_iter().map(f64::to_bits).eq(numbers.into_iter().map(f64::to_bits)));
    }
}

#[test]
fn what_is_not_a_number_sorts_last() {
    let mut harness = Harness::new();
    let list = harness.numbers(&[f64::NAN, 1.0, -f64::NAN, f64::NEG_INFINITY, -2.0]);
    let sorted = harness.call(ListSorted, &[list], NUMBERS);
    assert_eq!(harness.code(sorted), "(-1 / 0, -2, 1, 0 / 0, 0 / 0)");
}

#[test]
fn parts_are_taken_or_refused() {
    let mut harness = Harness::new();
    let (list, element) = (harness.texts(&["aa", "bb", "cc"]), harness.text("dd"));
    let [order, outside] = [[2, 0], [0, 3]].map(|order| harness.numbers(&order));
    assert_eq!(harness.texts_from(ListSlice, &[list, number(-2), number(2)]), ["bb", "cc"]);
    assert_eq!(harness.texts_from(ListSkip, &[list, number(2.5)]), ["cc"]);
    assert_eq!(harness.texts_from(ListPicked, &[list, order]), ["cc", "aa"]);
    assert_eq!(harness.texts_from(ListRepeated, &[list, number(2)]), ["aa", "bb", "cc"].repeat(2));
    assert_eq!(
        harness.failure(ListSlice, &[list, number(2), number(2)]),
        "IndexOutOfRange: 2 from index 2 with length 3"
    );
    assert_eq!(harness.failure(ListPicked, &[list, outside]), "IndexOutOfRange: index 3 with length 3");
    assert_eq!(harness.failure(ListInsert, &[list, number(4), element]), "IndexOutOfRange: index 4 with length 3");
    let empty = harness.call(ListSkip, &[list, number(9)], TEXTS);
    assert_eq!(harness.failure(ListRemoveLast, &[empty]), "IndexOutOfRange: index -1 with length 0");
    assert_eq!(harness.texts_from(ListAppend, &[empty, element]), ["dd"]);
}
