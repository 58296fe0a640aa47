//! Compiles a program to an image of machine code, with Cranelift. `strict_runtime::native` runs it.

#[cfg_attr(not(feature = "cranelift"), path = "no_compilation.rs")]
mod compilation;
#[cfg(feature = "cranelift")]
mod link;
#[cfg(feature = "cranelift")]
mod stubs;
mod support;
#[cfg(feature = "cranelift")]
mod target;
#[cfg(feature = "cranelift")]
mod translate;
#[cfg(feature = "cranelift")]
mod workers;

pub use compilation::Compilation;
pub use strict_ir::FunctionId;
pub use strict_optimise::{Loops, Mode, Source};
use strict_runtime::native::Image;
pub use support::{Processor, Unsupported};

/// Compiles all that the entries can reach. The image has them in the same order, and depends on nothing but the
/// arguments.
pub fn compile(
    source: &mut dyn Source,
    entries: &[FunctionId],
    mode: Mode,
    processor: Processor,
) -> Result<Image, Unsupported> {
    let mut compilation = Compilation::new(source, entries, mode, processor)?;
    compilation.complete()?;
    compilation.take_image()
}
