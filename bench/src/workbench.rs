//! What the groups of rows share: the executable under test, the chosen programs and a scratch folder.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use strict_bench::programs::{Program, Suite};
use strict_bench::test_project::TestProject;
use tempfile::TempDir;

use crate::{measure, peers};

pub struct Workbench {
    strict: PathBuf,
    programs: Vec<Program>,
    rounds: Option<usize>,
    scratch: TempDir,
}

impl Workbench {
    pub fn new(strict: PathBuf, programs: Vec<Program>, rounds: Option<usize>) -> Result<Workbench> {
        Ok(Workbench { strict, programs, rounds, scratch: TempDir::new().context("creating a scratch folder")? })
    }

    /// The chosen programs of a suite.
    pub fn programs(&self, suite: Suite) -> impl Iterator<Item = &Program> {
        self.programs.iter().filter(move |program| program.suite == suite)
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// How often to run each command: as the user asked, else as is usual for the row.
    pub fn rounds_or(&self, usual: usize) -> usize {
        self.rounds.unwrap_or(usual)
    }

    /// Writes the project, and gives its folder.
    pub fn generate(&self, project: TestProject) -> Result<PathBuf> {
        let folder = self.scratch().join(format!("project-{}", project.files));
        project.write(&folder).context("writing the test project")?;
        Ok(folder)
    }

    pub fn strict(&self) -> Command {
        Command::new(&self.strict)
    }

    /// `strict test --no-cache` of a path inside the folder.
    pub fn fresh_test(&self, folder: &Path, path: &str) -> Command {
        let mut command = self.strict();
        command.args(["test", "--no-cache", path]).current_dir(folder);
        command
    }

    pub fn cached_test(&self, folder: &Path) -> Command {
        let mut command = self.strict();
        command.arg("test").current_dir(folder);
        command
    }

    pub fn check(&self, folder: &Path) -> Command {
        let mut command = self.strict();
        command.arg("check").current_dir(folder);
        command
    }

    pub fn natively(&self, program: &Program) -> Command {
        let mut command = self.strict();
        command.args(["run", "--no-cache"]).arg(program.entry()).arg(&program.benchmark_size);
        command.env_remove("STRICT_BACK_END");
        command
    }

    pub fn on_vm(&self, program: &Program) -> Command {
        let mut command = self.strict();
        command.args(["run", "--vm", "--no-cache"]).arg(program.entry()).arg(&program.benchmark_size);
        command
    }

    /// Compiles the program's C twin, and gives the command that runs it.
    pub fn c_twin(&self, program: &Program) -> Result<Command> {
        let executable = self.scratch().join(&program.name);
        built(compile_c_with(program.suite.gcc_options(), &program.twin("c"), &executable)?, &executable, program)
    }

    pub fn build(&self, source: &Path, executable: &Path) -> Command {
        let mut command = self.strict();
        command.args(["build", "--no-cache", "-o"]).arg(executable).arg(source);
        command
    }

    /// Builds the program, and gives the command that runs it.
    pub fn executable(&self, program: &Program) -> Result<Command> {
        let executable = self.scratch().join(&program.name).with_extension("built");
        built(self.build(&program.entry(), &executable), &executable, program)
    }
}

pub fn compile_c(source: &Path, executable: &Path) -> Result<Command> {
    compile_c_with(Suite::General.gcc_options(), source, executable)
}

fn compile_c_with(options: &[&str], source: &Path, executable: &Path) -> Result<Command> {
    let mut gcc = peers::GCC.command()?;
    gcc.args(options).args(["-std=c11", "-o"]).arg(executable).arg(source).arg("-lm");
    Ok(gcc)
}

fn built(mut compiler: Command, executable: &Path, program: &Program) -> Result<Command> {
    measure::run(&mut compiler)?;
    let mut command = Command::new(executable);
    command.arg(&program.benchmark_size);
    Ok(command)
}

pub fn build_release() -> Result<PathBuf> {
    build_in_release(&["--workspace", "--bin", "strict"], "strict")
}

/// Builds a part of the workspace, whose product lands beside the release build of this executable.
pub fn build_in_release(selection: &[&str], product: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["build", "--release"]).args(selection).current_dir(env!("CARGO_MANIFEST_DIR"));
    ensure!(cargo.status().context("starting cargo")?.success(), "building {product} failed");
    let this = env::current_exe()?;
    let target = this.ancestors().nth(2).context("this executable is not in a target folder; pass --strict")?;
    Ok(target.join("release").join(product).with_extension(env::consts::EXE_EXTENSION))
}
