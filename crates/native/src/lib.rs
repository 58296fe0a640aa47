//! Compiles a program to an image of machine code, with Cranelift. `strict_runtime::native` runs it.

#[cfg(feature = "cranelift")]
mod assembly;
#[cfg_attr(not(feature = "cranelift"), path = "no_compilation.rs")]
mod compilation;
#[cfg(feature = "cranelift")]
mod isa;
#[cfg(feature = "cranelift")]
mod link;
#[cfg(feature = "cranelift")]
mod stubs;
mod support;
#[cfg(feature = "cranelift")]
mod translate;
#[cfg(feature = "cranelift")]
mod vectors;
#[cfg(feature = "cranelift")]
mod workers;

pub use compilation::Compilation;
pub use strict_ir::FunctionId;
pub use strict_optimise::{Loops, Mode, Source, pass_names};
use strict_runtime::native::Image;
pub use support::{Emit, Processor, Unsupported};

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

/// One of the forms that `compile` takes a program through, as text.
#[cfg_attr(not(feature = "cranelift"), expect(unused_variables))]
pub fn list(
    source: &mut dyn Source,
    entries: &[FunctionId],
    mode: Mode,
    processor: Processor,
    emit: Emit,
) -> Result<String, Unsupported> {
    match emit {
        Emit::Ir => Ok(strict_optimise::list_ir(source, entries, mode)),
        Emit::Graph => Ok(strict_optimise::list_graphs(source, entries, mode)),
        Emit::Pass(name) => Ok(strict_optimise::list_pass(source, entries, mode, name)),
        #[cfg(feature = "cranelift")]
        Emit::Assembly => {
            let mut module = strict_optimise::prepare(source, entries, mode);
            module.add_sources(source);
            assembly::list(&module, processor)
        }
        #[cfg(not(feature = "cranelift"))]
        Emit::Assembly => Err(Unsupported::Computer),
    }
}
