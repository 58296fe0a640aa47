//! `strict build`, and what the test executables that it writes do when they are started.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use strict_project::{Emit, Options, OutputPath, Product, Selection};
use strict_runtime::native::{System, Target};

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
    /// The system to build for [default: this one]
    #[arg(long, value_name = "SYSTEM")]
    #[arg(value_parser = PossibleValuesParser::new(Target::ALL.map(Target::name)).map(target_named))]
    target: Option<Target>,
    /// Print the compiled code in this form, and write no executable
    #[arg(long, value_enum, value_name = "FORM", conflicts_with = "output")]
    emit: Option<CodeForm>,
    /// Print what one pass of the compiler changes, for those who work on it
    #[arg(long, hide = true, conflicts_with_all = ["output", "emit"])]
    #[arg(value_parser = PossibleValuesParser::new(strict_project::pass_names()))]
    emit_pass: Option<String>,
    #[command(flatten)]
    testing: Testing,
}

#[derive(Clone, Copy, ValueEnum)]
enum CodeForm {
    /// The instructions that the VM runs
    Ir,
    /// The optimised graphs
    Graph,
    /// The machine code
    Asm,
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

pub fn build(Build { file, output, target: named, emit, emit_pass, testing }: &Build) -> Outcome {
    let started = Instant::now();
    let emit = match emit {
        Some(CodeForm::Ir) => Some(Emit::Ir),
        Some(CodeForm::Graph) => Some(Emit::Graph),
        Some(CodeForm::Asm) => Some(Emit::Assembly),
        None => emit_pass.as_deref().map(Emit::Pass),
    };
    let target = named.or(Target::HOST).ok_or(strict_executable::Error::UnknownHost)?;
    if emit.is_none() {
        strict_executable::check_support(target)?;
    }
    let line = ProgressLine::start();
    let built = strict_project::build(file, target, &options(testing, line.progress()), emit);
    line.finish();
    let strict_project::Build { report, product } = built?;
    misnamed_entry::point_out(file);
    let (executable, extension) = match product {
        Some(Product::Program(image)) => (strict_executable::program(target, &image)?, ""),
        Some(Product::Tests(tests)) => (strict_executable::tests(target, &tests)?, "test"),
        Some(Product::Listing(listing)) => {
            print(&listing.lines().map(|line| format!("{}\n", Printable(line))).collect::<String>())?;
            return Ok(0);
        }
        None => return print_report(&report, testing, started),
    };
    let path = output.clone().unwrap_or_else(|| file.with_extension(extension));
    let path = if target.system() == System::Windows { with_exe(&path) } else { path };
    OutputPath::new(&path, file)?;
    strict_executable::write(&path, &executable)?;
    let code = print_report(&report, testing, started)?;
    if testing.format == Format::Text {
        let system = named.map(|target| format!(" for {target}")).unwrap_or_default();
        let size = executable.size().div_ceil(1000);
        print(&format!("Built {}{system} ({size} KB)\n", Printable(&strict_runtime::paths::shown(&path))))?;
    }
    Ok(code)
}

fn target_named(name: String) -> Target {
    Target::named(&name).expect("only the names of targets are possible")
}

/// Windows starts a file only under such a name. A folder keeps its own, so that it is refused as elsewhere.
fn with_exe(path: &Path) -> PathBuf {
    let is_exe = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
    let is_folder = path.to_string_lossy().ends_with(std::path::is_separator) || path.file_name().is_none();
    if is_exe || is_folder { path.into() } else { path.with_added_extension("exe") }
}

/// This executable carries these tests.
pub fn run_built_tests(tests: &[u8]) -> Outcome {
    let started = Instant::now();
    let BuiltTests { mode, format, cases, seed } = BuiltTests::parse();
    let testing = Testing { format, cases, seed, ..Testing::default() };
    let selection = if mode.is_some() { Selection::Unit } else { Selection::All };
    // SAFETY: the bytes are this executable's payload, which a `strict` of the same sources has built.
    let report = unsafe { strict_project::test_built(tests, &Options { selection, ..options(&testing, None) }) }?;
    print_report(&report, &testing, started)
}
