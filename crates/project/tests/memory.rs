//! Counts the bytes that updates copy: a dead value is changed in place, and a live one is not changed at all.

use std::fs;

use strict_project::{Ending, Execution, Memory, Options};

const ROUNDS: u64 = 2000;

/// Runs `Sample`, whose `Run` takes the number of rounds and must end in 0.
#[track_caller]
fn memory_of(sample: &str) -> Memory {
    let folder = tempfile::tempdir().unwrap();
    let basket = "mutable items Numbers\nPut(number)\n\titems = items + number\n";
    for (name, text) in [("Sample", sample), ("Basket", basket), ("Shelf", "has items Numbers\nhas count Number\n")] {
        fs::write(folder.path().join(format!("{name}.strict")), text).unwrap();
    }
    let path = folder.path().join("Sample.strict");
    match strict_project::run(&path, &[ROUNDS.to_string()], &Options::default(), || ()).unwrap() {
        Execution::Ran(Ending::Finished(0.0), memory) if memory.leaked_bytes == 0 => memory,
        other => panic!("{other:#?}"),
    }
}

/// A literal is copied once, when it is first changed. Anything more would be a copy in each round.
#[track_caller]
fn assert_in_place(sample: &str) {
    let copied = memory_of(sample).copied_bytes;
    assert!(copied < ROUNDS, "{copied} bytes were copied");
}

#[test]
fn a_value_that_is_still_needed_is_copied() {
    let sample = "Run(rounds Number) Number
	mutable items = (0).Repeated(rounds)
	let before = items
	items(0) = 1
	before.Sum + items.Sum - 1";
    assert!(memory_of(sample).copied_bytes >= 8 * ROUNDS);
}

#[test]
fn locals() {
    assert_in_place(
        "Run(rounds Number) Number
	mutable items = Numbers
	mutable line = \"\"
	mutable table = Dictionary(Number, Number)
	for rounds
		items = items + value
		items.Add(value)
		items(index) = 1
		line = line + \"x\"
		table(index) = 1
	items.Length - line.Length - table.Length",
    );
}

#[test]
fn members() {
    assert_in_place(
        "Run(rounds Number) Number
	mutable basket = Basket
	for rounds
		basket.Put(value)
		basket.items(index) = 1
	basket.items.Sum - rounds",
    );
}

#[test]
fn copy_with_changes() {
    assert_in_place(
        "Run(rounds Number) Number
	mutable shelf = Shelf
	for rounds
		shelf = Shelf(shelf, items = shelf.items + value)
		shelf = Shelf(shelf, count = shelf.count + 1)
	shelf.items.Length - shelf.count",
    );
}

#[test]
fn parameters() {
    assert_in_place(
        "Longer(items Numbers) = items + 1
Run(rounds Number) Number
	mutable items = Numbers
	for rounds
		items = Longer(items)
	items.Sum - rounds",
    );
}

#[test]
fn nested_lists() {
    assert_in_place(
        "Run(rounds Number) Number
	mutable rows = ((0).Repeated(rounds), Numbers)
	for rounds
		rows(0)(index) = 1
		rows(1) = rows(1) + 1
	rows(0).Sum - rows(1).Sum",
    );
}

#[test]
fn tail_calls() {
    assert_in_place(
        "Grown(items Numbers, left Number) Numbers
	Grown((5), 1) is (5, 1)
	left is 0 then items else Grown(items + 1, left - 1)
Run(rounds Number) Number
	Grown(Numbers, rounds).Sum - rounds",
    );
}
