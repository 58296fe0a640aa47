//! What native code can be asked for, and why there may be none.

use std::fmt;

use strict_runtime::native::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// The one that is compiling, with all that it can do.
    This,
    /// Any of the target's family, with SSE 4.1 on x86-64. The code is the same wherever it is compiled.
    Any(Target),
}

/// What a listing shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit<'a> {
    /// With reference counts, as the VM runs it.
    Ir,
    /// After all passes.
    Graph,
    Assembly,
    /// What one of the `pass_names` changes, before and after.
    Pass(&'a str),
}

/// Why there is no native code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unsupported {
    Computer,
    /// The program passes a limit of Cranelift or of the processor's jumps.
    TooLarge,
}

impl fmt::Display for Unsupported {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Unsupported::Computer => "native code needs a 64-bit Arm processor, or an x86-64 one with SSE 4.1",
            Unsupported::TooLarge => "the program is too large for native code",
        })
    }
}

impl std::error::Error for Unsupported {}
