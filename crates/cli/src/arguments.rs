//! The command line's grammar, which is also its help.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use strict_project::Shard;

use crate::commands::UNSAVED;

/// Tests and runs programs in the Strict language.
#[derive(Parser)]
#[command(
    name = "strict",
    bin_name = "strict",
    version,
    arg_required_else_help = true,
    allow_external_subcommands = true,
    override_usage = "strict <COMMAND>\n       strict <FILE> [ARGUMENTS]..."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

// Only the chosen command's options are built, since start-up is part of every run.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run the tests of a file, or of a folder and its sub-folders
    Test(Test),
    /// Run a file's Run method, after the unit tests of the types it uses
    Run(Run),
    /// Write a file's program, or else its tests, as a standalone executable
    Build(crate::commands::build::Build),
    /// Run a folder's unit tests again whenever a file changes
    Watch {
        /// The folder to test, with its sub-folders
        #[arg(default_value = ".")]
        folder: PathBuf,
        #[command(flatten)]
        testing: Testing,
    },
    /// Print the value of an expression, with the project's types in scope
    Eval {
        /// For example '(3, 1, 2).Sorted' [default: start a REPL]
        #[arg(allow_hyphen_values = true)]
        expression: Option<String>,
    },
    /// Report everything that breaks a rule, those about style too
    Check(crate::commands::style::Check),
    /// Rewrite files in the one layout
    Format(crate::commands::style::Format),
    /// Describe a rule or a run-time error, or list them all
    Explain {
        /// For example MethodMustHaveTest or TestTookTooLong
        rule: Option<String>,
    },
    /// Search for bodies that pass a method's tests, or judge given ones
    Suggest(Suggest),
    /// Show a type's methods with their tests as examples, or list all types
    Doc(crate::commands::doc::Doc),
    /// Offer tools to a coding agent, through the Model Context Protocol
    Mcp(crate::commands::mcp::Mcp),
    /// Serve an editor over standard input and output, with the Language Server Protocol
    Lsp {
        /// Has no effect; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
        /// End when this process has ended
        #[arg(long = "clientProcessId", value_name = "ID")]
        client_process: Option<i32>,
        #[command(flatten)]
        base_library: BaseLibrary,
    },
    /// Start a project: a folder with a small tested program
    New {
        /// The folder, after which the program is named
        folder: PathBuf,
    },
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the version
    Version,
    #[command(external_subcommand)]
    File(Vec<OsString>),
}

#[derive(Args)]
pub struct Test {
    /// A .strict file or a folder
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// `unit` to skip slow tests, `values` to show what each line computed, `lines` to time each line,
    /// `mutants` to find missing tests, `full` for all tests and mutants without caches,
    /// or a method's name to run only its tests
    pub mode: Option<String>,
    /// `-` to take the file's text from standard input; it may also stand in the mode's place
    #[arg(value_name = "-", value_parser = only_dash)]
    pub unsaved: Option<String>,
    /// Run only the Kth of N parts of the tests
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Write the coverage of lines to this file, in the LCOV format
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
    /// Write a page with results, coverage and values to this file
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub testing: Testing,
}

#[derive(Args)]
pub struct Run {
    /// Run on the virtual machine instead of as native code
    #[arg(long)]
    pub vm: bool,
    #[command(flatten)]
    pub testing: Testing,
    /// The .strict file; everything after it belongs to the program
    #[arg(required = true, trailing_var_arg = true, value_names = ["FILE", "ARGUMENTS"], num_args = 1..)]
    pub file_and_arguments: Vec<OsString>,
}

#[derive(Args)]
pub struct Suggest {
    pub file: PathBuf,
    /// The method's name, such as Squared, + or 'to Text'
    #[arg(allow_hyphen_values = true)]
    pub method: String,
    /// `-` to take the file's text from standard input
    #[arg(value_name = "-", value_parser = only_dash)]
    pub unsaved: Option<String>,
    /// Judge the bodies in this file, which blank lines separate
    #[arg(long, value_name = "FILE")]
    pub candidates: Option<PathBuf>,
}

// The options of every command that runs tests. A doc comment here would replace each command's own in the help.
#[derive(Args, Default)]
pub struct Testing {
    /// Read and write no caches
    #[arg(long)]
    pub no_cache: bool,
    /// List passed tests and files too, and say why a cache was not used
    #[arg(long)]
    pub verbose: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Use at most N threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run exactly N cases of each property [default: up to 1000]
    #[arg(long, value_name = "N")]
    pub cases: Option<NonZeroU32>,
    /// Draw the cases of properties from this seed, or from a `random` one
    #[arg(long, value_name = "N", value_parser = seed)]
    pub seed: Option<u64>,
    /// Accept methods that have no test
    #[arg(long)]
    pub allow_untested: bool,
    #[command(flatten)]
    pub base_library: BaseLibrary,
}

#[derive(Args, Default)]
pub struct BaseLibrary {
    /// Take a folder with Any.strict for a base library, which may use primitives; only for code that you trust
    #[arg(long)]
    base_library: bool,
}

impl BaseLibrary {
    pub fn apply(&self) {
        if self.base_library {
            strict_project::allow_base_libraries();
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

pub fn seed(text: &str) -> Result<u64, &'static str> {
    match text {
        "random" => Ok(RandomState::new().hash_one(text) >> 32),
        _ => text.parse().map_err(|_| "write a whole number from 0 up, or `random`"),
    }
}

/// What stands in its place is mostly a second path.
pub fn only_dash(text: &str) -> Result<String, &'static str> {
    if text == UNSAVED { Ok(text.into()) } else { Err("name one file or folder; only `-` may stand here") }
}
