//! A method's tests as examples: named inputs, and the result for each row of them.

use strict_analysis::Examples;
use strict_analysis::sources::FileId;
use strict_analysis::types::{Type, TypeId, Types};
use strict_driver::Runner;
use strict_runtime::{Budget, Datum};

use crate::values::{Cell, Values};

/// More examples slow each candidate down, and the rest are checked with the real source anyway.
const MOST_EXAMPLES: usize = 12;
const EXAMPLE_BUDGET: Budget = Budget { steps: 100_000, bytes: Some(16 << 20) };
const EXAMPLE_PARTS: usize = 100_000;

/// A name or a literal, with its value in each row.
#[derive(Clone)]
pub(crate) struct Leaf {
    pub text: String,
    pub ty: TypeId,
    pub cells: Vec<Cell>,
    pub cost: u8,
    pub is_literal: bool,
}

impl Leaf {
    pub fn named(name: &str, ty: TypeId, cells: Vec<Cell>) -> Leaf {
        Leaf { text: name.to_owned(), ty, cells, cost: 1, is_literal: false }
    }
}

pub(crate) struct Task<'a> {
    pub inputs: Vec<Leaf>,
    pub result: TypeId,
    pub rows: usize,
    /// Empty if the inputs are only samples.
    pub expected: Vec<Cell>,
    /// The literals in the tests.
    pub numbers: Vec<f64>,
    pub texts: Vec<&'a str>,
}

impl<'a> Task<'a> {
    /// Nothing if no test says what a call gives.
    pub fn read(runner: &mut Runner<'a>, values: &mut Values, file: FileId, method: u32) -> Option<Task<'a>> {
        Task::of(runner.program().examples(file, method, usize::MAX), runner, values)
    }

    /// As `read`, from the last test alone.
    pub fn read_last(runner: &mut Runner<'a>, values: &mut Values, file: FileId, method: u32) -> Option<Task<'a>> {
        Task::of(runner.program().examples(file, method, 1), runner, values)
    }

    fn of(examples: Examples<'a>, runner: &mut Runner<'a>, values: &mut Values) -> Option<Task<'a>> {
        let (mut list, mut rows) = (None, Vec::new());
        for function in examples.functions {
            if rows.len() >= MOST_EXAMPLES || runner.load_for_data(function).is_err() {
                continue;
            }
            let ty = runner.program().function(function).result;
            if *list.get_or_insert(ty) == ty
// SAFETY: there are no arguments.
&& let Some(Datum::List(found)) = unsafe { runner.call_with_data(function, &[], EXAMPLE_BUDGET, EXAMPLE_PARTS) }
            {
                rows.extend(found);
            }
        }
        let types = runner.program().types();
        let Type::List(tuple) = types.get(list?) else { return None };
        let Type::Tuple(columns) = types.get(tuple) else { return None };
        let mut cells = vec![Vec::new(); columns.len()];
        for row in rows.into_iter().take(MOST_EXAMPLES) {
            let Datum::Record(row) = row else { return None };
            for ((datum, &ty), column) in row.into_iter().zip(columns).zip(&mut cells) {
                column.push(values.cell(datum, ty));
            }
        }
        let expected = cells.pop().filter(|expected| !expected.is_empty() && !expected.contains(&Cell::FAILED))?;
        // `from` has no instance, so only the last names are its inputs.
        let names = examples.inputs.iter().skip(examples.inputs.len().checked_sub(cells.len())?);
        let inputs = names.zip(columns).zip(cells).map(|((name, &ty), cells)| Leaf::named(name, ty, cells)).collect();
        let (result, rows) = (*columns.last()?, expected.len());
        Some(Task { inputs, result, rows, expected, numbers: examples.numbers, texts: examples.texts })
    }

    /// For tests that give no results, such as properties: inputs that serve only to tell expressions apart.
    pub fn sampled(runner: &mut Runner<'a>, values: &mut Values, file: FileId, method: u32) -> Option<Task<'a>> {
        const ROWS: usize = 6;
        let examples = runner.program().examples(file, method, usize::MAX);
        let (&result, types) = examples.types.split_last()?;
        let input = |(position, (name, &ty)): (usize, (&&str, &TypeId))| {
            let samples = (0..ROWS).map(|row| {
                Some(values.cell(sample(runner.program().types(), ty, row + 3 * position * row + position)?, ty))
            });
            Some(Leaf::named(name, ty, samples.collect::<Option<_>>()?))
        };
        let inputs = examples.inputs.iter().zip(types).enumerate().filter_map(input).collect();
        Some(Task {
            inputs,
            result,
            rows: ROWS,
            expected: Vec::new(),
            numbers: examples.numbers,
            texts: examples.texts,
        })
    }
}

fn sample(types: &Types, ty: TypeId, variant: usize) -> Option<Datum> {
    const NUMBERS: [f64; 7] = [3.0, -4.0, 0.0, 12.0, 2.5, 7.0, -0.25];
    const TEXTS: [&str; 5] = ["pear", " Two words", "", "b2", "aB ca "];
    Some(match types.get(ty) {
        Type::Number => Datum::Number(NUMBERS[variant % NUMBERS.len()]),
        Type::Text => Datum::Text(TEXTS[variant % TEXTS.len()].to_owned()),
        Type::Boolean => Datum::Boolean(variant % 3 == 1),
        Type::List(element @ (TypeId::NUMBER | TypeId::TEXT)) => Datum::List(
            (0..=variant % 4)
                .map(|position| sample(types, element, variant + position * position * 7 / 4))
                .collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}
