//! The command line of the generator.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use strict_generator::{Judge, Program, Section, Spelling, reduce, serve};

/// Looks for faults of the toolchain with random programs.
#[derive(Parser)]
enum Command {
    /// Judges the programs of `count` seeds, and prints a line for each fault
    Hunt { first_seed: u64, count: u64 },
    /// Judges the test sections of `count` seeds, and prints each that gets a wrong verdict
    Sections { first_seed: u64, count: u64 },
    /// Prints the smallest program that has the fault of a seed, as the files of a fixture
    Reduce { seed: u64 },
    /// Writes the program of a seed into a folder
    Write { seed: u64, folder: PathBuf },
    #[command(hide = true)]
    Serve,
}

fn main() -> io::Result<ExitCode> {
    let judge = Judge::new(&std::env::current_exe()?);
    match Command::parse() {
        Command::Hunt { first_seed, count } => hunt(judge, first_seed..first_seed.saturating_add(count)),
        Command::Sections { first_seed, count } => sections(judge, first_seed..first_seed.saturating_add(count)),
        Command::Reduce { seed } => print_reduced(judge, seed),
        Command::Write { seed, folder } => {
            Program::generate(seed).sources(Spelling::First).write(&folder).map(|()| ExitCode::SUCCESS)
        }
        Command::Serve => serve().map(|()| ExitCode::SUCCESS),
    }
}

fn hunt(mut judge: Judge, seeds: std::ops::Range<u64>) -> io::Result<ExitCode> {
    let mut faults = 0;
    for seed in seeds {
        if let Some(fault) = judge.first_fault(&Program::generate(seed))? {
            faults += 1;
            println!("{seed} {fault}");
        }
        if judge.tally.programs.is_multiple_of(1000) {
            eprintln!("so far {faults} faults in {:?}", judge.tally);
        }
    }
    eprintln!("{faults} faults in {:?}", judge.tally);
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn sections(mut judge: Judge, seeds: std::ops::Range<u64>) -> io::Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for seed in seeds {
        if let Some(fault) = judge.misjudged(&Section::generate(seed))? {
            println!("=== {seed}\n{fault}");
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

fn print_reduced(mut judge: Judge, seed: u64) -> io::Result<ExitCode> {
    let program = Program::generate(seed);
    let Some(fault) = judge.first_fault(&program)? else {
        println!("The program of seed {seed} shows no fault.");
        return Ok(ExitCode::SUCCESS);
    };
    let (program, fault) = reduce(&mut judge, program, fault)?;
    println!("=== {seed} {fault}\n{}", fault.detail);
    let mut shown = Vec::new();
    for spelling in fault.spellings() {
        let mut sources = program.sources(spelling);
        sources.0.retain(|file| !shown.contains(file));
        print!("{sources}");
        shown.extend(sources.0);
    }
    Ok(ExitCode::FAILURE)
}
