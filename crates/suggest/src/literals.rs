//! The literals that a body may use: the everyday ones, those in the tests, and the fixed parts of expected texts.

use strict_analysis::types::TypeId;
use strict_runtime::Datum;

use crate::task::{Leaf, Task};
use crate::values::{Cell, Values};

/// Literals from the tests cost more than these, because they so easily fit only the tests.
const EVERYDAY_NUMBERS: [(f64, u8); 8] =
    [(0.0, 1), (1.0, 1), (2.0, 1), (-1.0, 2), (10.0, 2), (3.0, 2), (5.0, 3), (100.0, 3)];
const MOST_OF_A_KIND: usize = 14;

pub(crate) fn literals(task: &Task, values: &mut Values) -> Vec<Leaf> {
    let rows = task.rows;
    let leaf = |text, ty, cell, cost| Leaf { text, ty, cells: vec![cell; rows], cost, is_literal: true };
    let mut numbers = EVERYDAY_NUMBERS.to_vec();
    for &number in &task.numbers {
        if numbers.len() < EVERYDAY_NUMBERS.len() + MOST_OF_A_KIND && numbers.iter().all(|&(known, _)| known != number)
        {
            numbers.push((number, 3));
        }
    }
    let mut leaves: Vec<Leaf> = numbers
        .into_iter()
        .map(|(number, cost)| leaf(number.to_string(), TypeId::NUMBER, Cell::of(number), cost))
        .collect();
    let mut texts = texts(task, values);
    texts.truncate(MOST_OF_A_KIND);
    for (text, cost) in texts {
        let escaped = text
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('\n', "\\n")
            .replace('\r', "\\r")
            .replace('\t', "\\t");
        leaves.push(leaf(format!("\"{escaped}\""), TypeId::TEXT, values.cell(Datum::Text(text), TypeId::TEXT), cost));
    }
    leaves
}

fn texts(task: &Task, values: &Values) -> Vec<(String, u8)> {
    if task.texts.is_empty() {
        return Vec::new();
    }
    let mut found: Vec<(String, u8)> = vec![(String::new(), 1)];
    let mut add = |text: &str, cost| {
        if found.iter().all(|(known, _)| known != text) {
            found.push((text.to_owned(), cost));
        }
    };
    let shown = |cell, ty| match &*values.datum(cell, ty) {
        Datum::Text(text) => Some(text.clone()),
        Datum::Number(number) => Some(number.to_string()),
        _ => None,
    };
    // What remains of each expected text when the inputs are cut out, if it remains in another as well.
    let remains = |(row, &expected): (usize, &Cell)| {
        let inputs = task
            .inputs
            .iter()
            .filter(|input| input.cells[row] != Cell::FAILED)
            .filter_map(|input| shown(input.cells[row], input.ty));
        let cut = |text: String, input: String| if input.is_empty() { text } else { text.replacen(&input, "\0", 1) };
        inputs.fold(shown(expected, task.result).unwrap_or_default(), cut)
    };
    let expected = task.expected.iter().enumerate().filter(|_| task.result == TypeId::TEXT);
    let remains: Vec<String> = expected.map(remains).collect();
    for part in remains.iter().flat_map(|text| text.split('\0')) {
        if remains.iter().filter(|other| other.split('\0').any(|other| other == part)).count() > 1 {
            add(part, 1);
        }
    }
    for separator in task.texts.iter().flat_map(|text| text.matches(|letter: char| !letter.is_alphanumeric())) {
        if task.texts.iter().filter(|text| text.contains(separator)).count() > 1 {
            add(separator, 1);
        }
    }
    remains.iter().filter(|text| !text.contains('\0')).for_each(|text| add(text, 3));
    task.texts.iter().filter(|text| text.chars().count() == 1).for_each(|text| add(text, 3));
    found
}
