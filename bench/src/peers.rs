//! The other tools that the benchmarks run, and where to get them.

use std::env;
use std::process::Command;

use anyhow::{Context, Result};
use strict_bench::programs::Program;

pub struct Peer {
    executable: &'static str,
    debian_package: &'static str,
}

pub const LUA: Peer = Peer { executable: "lua5.4", debian_package: "lua5.4" };
pub const LUAJIT: Peer = Peer { executable: "luajit", debian_package: "luajit" };
pub const NODE: Peer = Peer { executable: "node", debian_package: "nodejs" };
pub const PYTHON: Peer = Peer { executable: "python3", debian_package: "python3" };
pub const GCC: Peer = Peer { executable: "gcc", debian_package: "gcc" };
pub const GHC: Peer = Peer { executable: "ghc", debian_package: "ghc libghc-quickcheck2-dev" };
pub const RUSTC: Peer = Peer { executable: "rustc", debian_package: "rustc" };
pub const GNU_TIME: Peer = Peer { executable: "time", debian_package: "time" };

impl Peer {
    /// Runs the program's twin with that extension, at the benchmark's size.
    pub fn twin(&self, program: &Program, extension: &str) -> Result<Command> {
        let mut command = self.command()?;
        command.arg(program.twin(extension)).arg(&program.benchmark_size);
        Ok(command)
    }

    /// Looks the peer up now, so that the search of `PATH` is no part of its time.
    pub fn command(&self) -> Result<Command> {
        let Peer { executable, debian_package } = self;
        let folders = env::var_os("PATH").unwrap_or_default();
        let found = env::split_paths(&folders).map(|folder| folder.join(executable)).find(|path| path.is_file());
        found
            .map(Command::new)
            .with_context(|| format!("`{executable}` is not on PATH; install it with `apt install {debian_package}`"))
    }
}
