//! The command that measures the toolchain against its peers and prints the table of speed targets.

mod editor;
mod measure;
mod peers;
mod rows;
mod table;
mod workbench;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;
use strict_bench::programs::Program;
use strict_bench::test_project::TestProject;

use workbench::Workbench;

const USAGE: &str = "\
Usage: strict-bench [options] [group ...]
       strict-bench generate <folder> <files>

Options:
  --strict <path>    Measure this executable instead of building a release
  --program <name>   Run only this program; may be repeated
  --rounds <count>   Take each median from this many runs";

#[derive(Default)]
struct Options {
    strict: Option<PathBuf>,
    programs: Vec<String>,
    rounds: Option<usize>,
    words: Vec<String>,
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let mut options = Options::default();
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("strict") => options.strict = Some(parser.value()?.into()),
            Long("program") => options.programs.push(parser.value()?.string()?),
            Long("rounds") => options.rounds = Some(parser.value()?.parse()?),
            Long("help") | Short('h') => {
                println!("{USAGE}\n\nGroups: {}", rows::group_names());
                return Ok(());
            }
            Value(word) => options.words.push(word.string()?),
            _ => bail!("{}\n\n{USAGE}", argument.unexpected()),
        }
    }
    match options.words.as_slice() {
        [command, rest @ ..] if command == "generate" => generate(rest),
        _ => print_table(options),
    }
}

fn generate(arguments: &[String]) -> Result<()> {
    let [folder, files] = arguments else { bail!("generate takes a folder and a number of files") };
    let files = files.parse().with_context(|| format!("`{files}` is not a number of files"))?;
    TestProject { files }.write(folder.as_ref()).with_context(|| format!("writing to {folder}"))
}

fn print_table(options: Options) -> Result<()> {
    ensure!(options.rounds != Some(0), "--rounds must be 1 or more");
    let mut groups = rows::select(&options.words)?;
    let programs = select_programs(&options.programs)?;
    groups.retain(|group| group.suite.is_none_or(|suite| programs.iter().any(|program| program.suite == suite)));
    ensure!(!groups.is_empty(), "none of these groups measures {}", options.programs.join(" or "));
    let strict = match options.strict {
        Some(path) => path.canonicalize().with_context(|| format!("--strict {}", path.display()))?,
        None => workbench::build_release()?,
    };
    let workbench = Workbench::new(strict, programs, options.rounds)?;
    let mut rows = Vec::new();
    let outcome = groups.into_iter().try_for_each(|group| {
        eprintln!("Measuring {}", group.name);
        rows.extend((group.measure)(&workbench)?);
        Ok(())
    });
    // What was measured before a failure took minutes.
    print!("{}", table::render(&rows));
    outcome
}

fn select_programs(names: &[String]) -> Result<Vec<Program>> {
    let mut programs = Program::all()?;
    let known: Vec<&str> = programs.iter().map(|program| program.name.as_str()).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no program `{unknown}`; the programs are {}", known.join(", "));
    }
    programs.retain(|program| names.is_empty() || names.contains(&program.name));
    Ok(programs)
}
