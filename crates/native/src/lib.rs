//! Compiles a program to an image of machine code, with Cranelift. `strict_runtime::native` runs it.

#[cfg(feature = "cranelift")]
mod link;
#[cfg(feature = "cranelift")]
mod stubs;
mod support;
#[cfg(feature = "cranelift")]
mod target;
#[cfg(feature = "cranelift")]
mod translate;

pub use strict_ir::FunctionId;
pub use strict_optimise::{Loops, Mode, Source};
use strict_runtime::native::Image;
pub use support::{Processor, Unsupported};
#[cfg(feature = "cranelift")]
use {
    link::{Linker, Symbol},
    strict_optimise::GraphId,
    strict_runtime::native::{Entry, Isolation},
    target::Target,
};

/// Without Cranelift, no computer is supported.
#[cfg(not(feature = "cranelift"))]
pub fn compile(_: &mut dyn Source, _: &[FunctionId], _: Mode, _: Processor) -> Result<Image, Unsupported> {
    Err(Unsupported::Computer)
}

/// Compiles all that the entries can reach. The image has them in the same order, and depends on nothing but the
/// arguments.
#[cfg(feature = "cranelift")]
pub fn compile(
    source: &mut dyn Source,
    entries: &[FunctionId],
    mode: Mode,
    processor: Processor,
) -> Result<Image, Unsupported> {
    let target = Target::new(processor)?;
    let module = strict_optimise::prepare(source, entries, mode);
    // So the peak of memory is that of the front end or of Cranelift, and not of both.
    strict_runtime::shed_idle_pages();
    let mut linker = Linker::default();
    let mut context = cranelift_codegen::Context::new();
    for id in (0..module.graphs.len() as u32).map(GraphId) {
        linker.add(Symbol::Graph(id), translate::compile(&module, id, &target, &mut context)?);
    }
    while let Some(stub) = linker.missing_stub() {
        linker.add(Symbol::Stub(stub), stubs::compile(stub, &target, &mut context)?);
    }
    let entries = module.entries.iter().map(|&(id, result)| Entry { start: linker.start(Symbol::Graph(id)), result });
    Ok(Image {
        entries: entries.collect(),
        code: linker.finish()?,
        statics: module.statics,
        shapes: module.shapes,
        trace_names: module.trace_names,
        constants: module.constants,
        isolation: if matches!(mode, Mode::Optimised | Mode::Threaded(_)) {
            Isolation::None
        } else {
            Isolation::EachRun
        },
    })
}
