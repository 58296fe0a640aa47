//! `strict build`, and what the test executables that it writes do when they are started.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, Parser};
use strict_project::{Options, OutputPath, Product, Selection};

use crate::arguments::{Format, Testing, seed};
use crate::commands::{Outcome, misnamed_entry, options, print, print_report};
use crate::output::Printable;
use crate::output::progress::ProgressLine;

#[derive(Args)]
pub struct Build {
    /// The .strict file
    file: PathBuf,
    /// Where to write the executable [default: beside the file, as Name or Name.test]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    testing: Testing,
}

/// Runs the tests of one Strict type, as native code.
#[derive(Parser)]
#[command(name = "strict", version)]
struct BuiltTests {
    /// `unit` to skip slow tests
    #[arg(value_parser = ["unit"], hide_possible_values = true)]
    mode: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Run exactly N cases of each property [default: up to 1000]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroU32>,
    /// Draw the cases of properties from this seed, or from a `random` one
    #[arg(long, value_name = "N", value_parser = seed)]
    seed: Option<u64>,
}

pub fn build(Build { file, output, testing }: &Build) -> Outcome {
    let started = Instant::now();
    strict_executable::check_support()?;
    let line = ProgressLine::start();
    let built = strict_project::build(file, &options(testing, line.progress()));
    line.finish();
    let strict_project::Build { report, product } = built?;
    misnamed_entry::point_out(file);
    let (executable, extension) = match product {
        Some(Product::Program(image)) => (strict_executable::program(&image)?, ""),
        Some(Product::Tests(tests)) => (strict_executable::copy_of_self(&tests)?, "test"),
        None => return print_report(&report, testing, started),
    };
    let path = output.clone().unwrap_or_else(|| file.with_extension(extension));
    OutputPath::new(&path, file)?;
    strict_executable::write(&path, &executable)?;
    let code = print_report(&report, testing, started)?;
    if testing.format == Format::Text {
        print(&format!("Built {} ({} KB)\n", Printable(&path.to_string_lossy()), executable.len().div_ceil(1000)))?;
    }
    Ok(code)
}

/// This executable is a copy of `strict` that carries these tests.
pub fn run_built_tests(tests: &[u8]) -> Outcome {
    let started = Instant::now();
    let BuiltTests { mode, format, cases, seed } = BuiltTests::parse();
    let testing = Testing { format, cases, seed, ..Testing::default() };
    let selection = if mode.is_some() { Selection::Unit } else { Selection::All };
    // SAFETY: the bytes are this executable's payload, and it is a copy of the `strict` that has built them.
    let report = unsafe { strict_project::test_built(tests, &Options { selection, ..options(&testing, None) }) }?;
    print_report(&report, &testing, started)
}
