//! Compiles a program to an image of machine code, with Cranelift. `strict_runtime::native` runs it.

mod link;
mod stubs;
mod target;
mod translate;

use strict_optimise::GraphId;
use strict_runtime::native::{Entry, Image, Isolation};

use link::{Linker, Symbol};
pub use strict_ir::FunctionId;
pub use strict_optimise::{Mode, Source};
use target::Target;
pub use target::{Processor, Unsupported};

/// Compiles all that the entries can reach. The image has them in the same order, and depends on nothing but the
/// arguments.
pub fn compile(
    source: &mut dyn Source,
    entries: &[FunctionId],
    mode: Mode,
    processor: Processor,
) -> Result<Image, Unsupported> {
    let target = Target::new(processor)?;
    let module = strict_optimise::prepare(source, entries, mode);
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
        isolation: if mode == Mode::Optimised { Isolation::None } else { Isolation::EachRun },
    })
}
