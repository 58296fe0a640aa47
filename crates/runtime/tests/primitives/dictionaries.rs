//! Dictionaries: their entries, their order, and the work and memory that they take.

use fastrand::Rng;
use strict_runtime::Primitive::*;
use strict_runtime::{Budget, Shape, ShapeId};

use crate::harness::{BOXED, Harness, NUMBER, NUMBERS, TEXT, Value, number};

fn table_shape(harness: &mut Harness, key: ShapeId, mapped: ShapeId) -> ShapeId {
    harness.shape(Shape::Dictionary { name: "Dictionary(Key, Value)".into(), key, mapped })
}

fn check_against_a_model(random: &mut Rng, make_key: fn(&mut Harness, u32) -> Value) {
    let mut harness = Harness::new();
    let key_shape = make_key(&mut harness, 0).shape;
    let (shape, keys_shape) = (table_shape(&mut harness, key_shape, TEXT), harness.list_shape(key_shape));
    let (mut table, absent) = (harness.dictionary(shape, &[]), harness.text("absent"));
    let (mut model, mut versions) = (Vec::<(u32, String)>::new(), Vec::new());
    let range = random.u32(1..120);
    for round in 0..1200 {
        let id = random.u32(0..range);
        let (key, position) = (make_key(&mut harness, id), model.iter().position(|entry| entry.0 == id));
        let expected = position.map_or("absent", |position| &model[position].1);
        assert_eq!(harness.text_from(DictionaryLookup, &[table, key, absent]), expected);
        // Spells of growing and of shrinking take turns.
        if random.u8(0..10) < [2, 9][round / 300 % 2] {
            position.map(|position| model.remove(position));
            table = harness.update(DictionaryRemove, &[table, key]);
        } else {
            match position {
                Some(position) => model[position].1 = round.to_string(),
                None => model.push((id, round.to_string())),
            }
            let value = harness.text(&round.to_string());
            table = harness.update(DictionarySet, &[table, key, value]);
        }
        assert_eq!(harness.number_from(DictionaryLength, &[table]), model.len() as f64);
        if random.u8(0..50) == 0 {
            versions.push((harness.own(harness.share(table), shape), model.clone()));
        }
    }
    for (table, model) in versions {
        let mut entries: Vec<_> =
            model.iter().map(|(id, text)| (make_key(&mut harness, *id), harness.text(text))).collect();
        let keys = harness.list(keys_shape, &entries.iter().map(|entry| entry.0).collect::<Vec<_>>());
        let found = harness.call(DictionaryKeys, &[table], keys_shape);
        assert_eq!(harness.code(found), harness.code(keys));
        assert!(harness.texts_from(DictionaryValues, &[table]).iter().eq(model.iter().map(|entry| &entry.1)));
        let ordered = harness.dictionary(shape, &entries);
        assert_eq!(harness.code(table), harness.code(ordered));
        random.shuffle(&mut entries);
        let shuffled = harness.dictionary(shape, &entries);
        assert!(harness.holds(ValueEqual, &[table, shuffled]) && harness.holds(ValueEqual, &[shuffled, table]));
        assert_eq!(harness.number_from(ValueHash, &[table]), harness.number_from(ValueHash, &[shuffled]));
        let Some(&(key, _)) = entries.first() else { continue };
        let changed = harness.call(DictionarySet, &[shuffled, key, absent], shape);
        assert!(!harness.holds(ValueEqual, &[table, changed]));
        assert_ne!(harness.number_from(ValueHash, &[table]), harness.number_from(ValueHash, &[changed]));
    }
}

#[test]
fn updates_agree_with_a_model_for_every_kind_of_key() {
    let mut random = Rng::with_seed(9);
    for _ in 0..8 {
        check_against_a_model(&mut random, |_, id| number(id));
        check_against_a_model(&mut random, |harness, id| {
            harness.text(&["key", "ключ"][id as usize % 2].repeat(id as usize))
        });
        check_against_a_model(&mut random, |harness, id| harness.numbers(&[id / 10, id % 10]));
        // A Number and a Character with the same code have the same hash.
        check_against_a_model(&mut random, |harness, id| {
            harness.boxed(Value { shape: [NUMBER, crate::harness::CHARACTER][id as usize % 2], ..number(65 + id / 2) })
        });
    }
}

#[test]
fn both_zeros_are_one_key_and_so_is_nan() {
    let mut harness = Harness::new();
    let keys = [0.0, -0.0, f64::NAN, -f64::NAN].map(number);
    for (key_shape, keys) in [(NUMBER, keys), (BOXED, keys.map(|key| harness.boxed(key)))] {
        let shape = table_shape(&mut harness, key_shape, NUMBER);
        let table = harness.dictionary(shape, &[0, 1, 2, 3].map(|id| (keys[id as usize], number(id))));
        assert_eq!(harness.code(table), "Dictionary((0, 1), (0 / 0, 3))");
    }
}

#[test]
fn errors_show_the_key() {
    let mut harness = Harness::new();
    let shape = table_shape(&mut harness, TEXT, NUMBERS);
    let (red, blue, list) = (harness.text("red"), harness.text("blue"), harness.numbers(&[1]));
    let table = harness.dictionary(shape, &[(red, list)]);
    assert_eq!(harness.failure(DictionaryAdd, &[table, red, list]), "DuplicateKey: \"red\"");
    assert!(unsafe { harness.runtime.key_value(table.word, blue.word, shape) }.is_err());
    assert_eq!(harness.runtime.take_error_report().unwrap().name, "KeyNotFound: \"blue\"");
}

#[test]
fn pairs_follow_the_layout_of_their_tuple() {
    let mut harness = Harness::new();
    let text = harness.text("one");
    for (key, value, code) in [(number(1), text, "((1, \"one\"))"), (text, number(1), "((\"one\", 1))")] {
        let shape = table_shape(&mut harness, key.shape, value.shape);
        let tuple = harness.record_shape("", &[("", key.shape), ("", value.shape)]);
        let (table, result) = (harness.dictionary(shape, &[(key, value)]), harness.list_shape(tuple));
        let pairs = harness.call(DictionaryPairs, &[table], result);
        assert_eq!(harness.code(pairs), code);
    }
}

#[test]
fn a_value_taken_out_grows_in_place() {
    let mut harness = Harness::new();
    let shape = table_shape(&mut harness, NUMBER, NUMBERS);
    let (mut table, key) = (harness.runtime.new_dictionary().unwrap(), number(1).word);
    let runtime = &mut harness.runtime;
    unsafe {
        runtime.store_key(&mut table, key, strict_runtime::empty_list(strict_runtime::Representation::Number), shape)
    }
    .unwrap();
    for _ in 0..1000 {
        unsafe {
            let list = runtime.key_slot(&mut table, key, shape).unwrap().replace(strict_runtime::UNSET_OBJECT);
            let list = runtime.list_append(list, key).unwrap();
            runtime.store_key(&mut table, key, list, shape).unwrap();
        }
    }
    assert_eq!(unsafe { strict_runtime::length(runtime.key_value(table, key, shape).unwrap()) }, 1000);
    assert_eq!(runtime.copied_bytes(), 0);
    harness.own(table, shape);
}

#[test]
fn a_queue_of_keys_takes_constant_work_and_memory_for_each() {
    let mut harness = Harness::new();
    let shape = table_shape(&mut harness, NUMBER, NUMBER);
    let mut table = harness.dictionary(shape, &[]);
    harness.runtime.set_budget(Budget { steps: 200_000, bytes: Some(200_000) });
    for key in 0..200_000 {
        table = harness.update(DictionarySet, &[table, number(key), number(0)]);
        table = harness.update(DictionaryRemove, &[table, number(key - 1000)]);
    }
    assert_eq!(harness.number_from(DictionaryLength, &[table]), 1000.0);
}
