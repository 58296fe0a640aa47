//! Tests as plain data beside their native code, which run with no analysis and give the verdicts of the VM.

use bumpalo::Bump;
use serde::{Deserialize, Serialize};
use strict_analysis::tree::FunctionId;
use strict_analysis::{Cases, Claim, Literals, Piece, Test, TestForm};
use strict_syntax::{Rule, Span};

use crate::machine::Loader;
use crate::notation::Notation;
use crate::test::Inspiration;

/// It names each function by its position among the entries of the image.
#[derive(Serialize, Deserialize)]
pub struct CompiledTest {
    method: String,
    method_index: u32,
    slow: bool,
    line: u32,
    span: [u32; 2],
    form: CompiledForm,
    seed: u64,
    numbers: Vec<f64>,
    texts: Vec<String>,
    notation: Notation,
}

#[derive(Serialize, Deserialize)]
enum CompiledForm {
    Line(u32),
    Compile { expected: Option<String>, got: Option<String> },
    Table { count: u32, rows: CompiledCases },
    Property(CompiledCases),
    Steps { cases: CompiledCases, starts: Vec<u32> },
}

#[derive(Serialize, Deserialize)]
struct CompiledCases {
    body: u32,
    names: Vec<String>,
    claims: Vec<([u32; 2], Option<Vec<CompiledPiece>>)>,
}

#[derive(Serialize, Deserialize)]
enum CompiledPiece {
    Source(String),
    Value(usize),
}

impl CompiledTest {
    /// Adds the functions of a loaded test to the entries that are to be compiled.
    pub fn new(test: &Test, machine: &mut dyn Loader, entries: &mut Vec<FunctionId>) -> CompiledTest {
        let mut entry = |function| {
            entries.push(function);
            entries.len() as u32 - 1
        };
        let name = |rule: Option<Rule>| rule.map(|rule| rule.name().into());
        let form = match test.form {
            TestForm::Line(function) => CompiledForm::Line(entry(function)),
            TestForm::Compile { expected, got } => CompiledForm::Compile { expected: name(expected), got: name(got) },
            TestForm::Table { count, rows } => {
                CompiledForm::Table { count: entry(count), rows: CompiledCases::new(rows, entry(rows.body)) }
            }
            TestForm::Property(cases) => CompiledForm::Property(CompiledCases::new(cases, entry(cases.body))),
            TestForm::Steps { cases, starts } => {
                CompiledForm::Steps { cases: CompiledCases::new(cases, entry(cases.body)), starts: starts.to_vec() }
            }
        };
        let Inspiration { seed, literals: Literals { numbers, texts }, .. } = Inspiration::of(machine.program(), test);
        let notation = match test.form {
            TestForm::Property(cases) => machine.notation_of(test, cases),
            _ => Notation::default(),
        };
        let Test { method, method_index, slow, line, span, .. } = *test;
        let (method, span) = (method.into(), [span.start, span.end]);
        CompiledTest { method, method_index, slow, line, span, form, seed, numbers, texts, notation }
    }

    pub fn test<'a>(&'a self, arena: &'a Bump) -> Test<'a> {
        let rule = |name: &Option<String>| name.as_deref().and_then(Rule::named);
        let form = match &self.form {
            &CompiledForm::Line(entry) => TestForm::Line(FunctionId(entry)),
            CompiledForm::Compile { expected, got } => TestForm::Compile { expected: rule(expected), got: rule(got) },
            CompiledForm::Table { count, rows } => {
                TestForm::Table { count: FunctionId(*count), rows: rows.cases(arena) }
            }
            CompiledForm::Property(cases) => TestForm::Property(cases.cases(arena)),
            CompiledForm::Steps { cases, starts } => TestForm::Steps { cases: cases.cases(arena), starts },
        };
        let CompiledTest { ref method, method_index, slow, line, span: [start, end], .. } = *self;
        Test { method, method_index, slow, line, span: Span { start, end }, form }
    }

    pub fn inspiration(&self) -> Inspiration {
        let literals = Literals { numbers: self.numbers.clone(), texts: self.texts.clone() };
        Inspiration { seed: self.seed, literals, notation: Some(self.notation.clone()) }
    }
}

impl CompiledCases {
    fn new(cases: &Cases, body: u32) -> CompiledCases {
        let piece = |piece: &Piece| match *piece {
            Piece::Source(text) => CompiledPiece::Source(text.into()),
            Piece::Value(position) => CompiledPiece::Value(position),
        };
        let claim = |Claim { span, as_test }: &Claim| {
            ([span.start, span.end], as_test.map(|pieces| pieces.iter().map(piece).collect()))
        };
        let names = cases.names.iter().map(|&name| name.into()).collect();
        CompiledCases { body, names, claims: cases.claims.iter().map(claim).collect() }
    }

    fn cases<'a>(&'a self, arena: &'a Bump) -> &'a Cases<'a> {
        let piece = |piece: &'a CompiledPiece| match piece {
            CompiledPiece::Source(text) => Piece::Source(text),
            &CompiledPiece::Value(position) => Piece::Value(position),
        };
        let claims = self.claims.iter().map(|&([start, end], ref pieces)| Claim {
            span: Span { start, end },
            as_test: pieces.as_ref().map(|pieces| &*arena.alloc_slice_fill_iter(pieces.iter().map(piece))),
        });
        let names = arena.alloc_slice_fill_iter(self.names.iter().map(String::as_str));
        arena.alloc(Cases { body: FunctionId(self.body), names, claims: arena.alloc_slice_fill_iter(claims) })
    }
}
