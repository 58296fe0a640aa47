//! Random programs that share and change nested values must give what a model that always copies gives.

use crate::model::{BAG, Generator, TYPES, Value};
use crate::{model, passing_tests};

/// A method, with a test that the model has worked out. It shows only some variables, so that the others die early.
fn method(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    let mut variables: Vec<_> = TYPES.iter().flat_map(|&ty| [Value::first(ty), Value::first(ty)]).collect();
    let declare = |(position, value): (usize, &Value)| {
        format!("\tmutable {} = {}\n", model::variable_name(position), value.code())
    };
    let declarations: String = variables.iter().enumerate().map(declare).collect();
    let body = generator.block(1, 8);
    let shown: Vec<_> = (0..variables.len()).filter(|&position| position == 0 || generator.random.bool()).collect();
    let result: Vec<_> = shown.iter().map(|&position| model::variable_name(position) + ".Code").collect();
    let expected = match (body.meaning)(&mut variables) {
        Ok(()) => format!("{:?}", shown.iter().map(|&position| variables[position].code()).collect::<String>()),
        Err(model::Error) => "Error".to_owned(),
    };
    format!("Case{seed} Text\n\tCase{seed} is {expected}\n{declarations}{}\n\t{}\n", body.source, result.join(" + "))
}

#[test]
fn no_change_is_visible_through_another_name() {
    const METHODS: u64 = 10;
    let files = std::env::var("STRICT_SEEDS").map_or(60, |files| files.parse().expect("a number of files"));
    for file in 0..files {
        let methods: String = (file * METHODS..(file + 1) * METHODS).map(method).collect();
        let source = methods + "Grown(numbers, number) Numbers\n\tnumbers + number\n";
        assert_eq!(passing_tests(&[("Cases", &source), ("Bag", BAG)]).len() as u64, METHODS);
    }
}
