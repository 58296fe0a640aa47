//! Compiles a module's graphs and links them: at once, or with the maps and folds of its loops left for later.

use std::ops::Range;

use cranelift_codegen::Context;
use strict_optimise::{Callee, Exit, GraphId, Mode, Module, Source};
use strict_runtime::native::{Entry, Image, Isolation, LateCode, LoadedCode, Routine};

use crate::isa::Isa;
use crate::link::{Linker, Symbol};
use crate::support::{Processor, Unsupported};
use crate::{FunctionId, stubs, translate, workers};

/// A program of which all is compiled but the entries that only threads need.
pub struct Compilation {
    module: Module,
    isolation: Isolation,
    isa: Isa,
    linker: Linker,
    /// The positions of the graphs that are still to be compiled.
    missing: Range<usize>,
}

impl Compilation {
    pub fn new(
        source: &mut dyn Source,
        entries: &[FunctionId],
        mode: Mode,
        processor: Processor,
    ) -> Result<Compilation, Unsupported> {
        let isa = Isa::new(processor)?;
        let module = strict_optimise::prepare(source, entries, mode);
        let isolation = if mode.optimises() { Isolation::None } else { Isolation::EachRun };
        let (missing, count) = (entries.len()..module.entries.len(), module.graphs.len());
        let mut compilation =
            Compilation { module, isolation, isa, linker: Linker::default(), missing: missing.clone() };
        compilation.add_all((0..missing.start).chain(missing.end..count))?;
        Ok(compilation)
    }

    /// What code for the processor may use. Nothing if this computer cannot run it.
    pub fn features(processor: Processor) -> Option<Vec<&'static str>> {
        crate::isa::features(processor)
    }

    fn add_all(&mut self, graphs: impl Iterator<Item = usize>) -> Result<(), Unsupported> {
        let ids: Vec<_> = graphs.map(|position| GraphId(position as u32)).collect();
        for (&id, code) in ids.iter().zip(workers::compile(&self.module, &ids, &self.isa)) {
            self.linker.add(Symbol::Graph(id), code?);
        }
        self.add_stubs()
    }

    fn add_stubs(&mut self) -> Result<(), Unsupported> {
        let mut context = Context::new();
        while let Some(stub) = self.linker.missing_stub() {
            self.linker.add(Symbol::Stub(stub), stubs::compile(stub, &self.module, &self.isa, &mut context)?);
        }
        Ok(())
    }

    /// A missing one has no start, but still its position.
    fn entries(&self) -> Vec<Entry> {
        let start =
            |id: GraphId| if self.missing.contains(&id.index()) { 0 } else { self.linker.start(Symbol::Graph(id)) };
        self.module.entries.iter().map(|&(id, result)| Entry { start: start(id), result }).collect()
    }

    /// A machine that uses threads needs the `late_code` of an image that is not whole. This may be called once.
    pub fn take_image(&mut self) -> Result<Image, Unsupported> {
        Ok(Image {
            entries: self.entries(),
            code: self.linker.linked()?,
            statics: std::mem::take(&mut self.module.statics),
            shapes: std::mem::take(&mut self.module.shapes),
            trace_names: std::mem::take(&mut self.module.trace_names),
            constants: self.module.constants.clone(),
            isolation: self.isolation,
            largest_checked_frame: self.linker.largest_checked_frame as u64,
            has_lasting_effects: self.has_lasting_effects(),
        })
    }

    fn has_lasting_effects(&self) -> bool {
        let mut blocks = self.module.graphs.iter().flat_map(|graph| &graph.blocks);
        blocks.any(|block| match &block.exit {
            Exit::Call(call) => {
                matches!(call.callee, Callee::Routine(Routine::Primitive(it)) if it.has_lasting_effect())
            }
            _ => false,
        })
    }

    pub fn is_whole(&self) -> bool {
        self.missing.is_empty()
    }

    pub(crate) fn complete(&mut self) -> Result<(), Unsupported> {
        let missing = std::mem::take(&mut self.missing);
        self.add_all(missing)
    }

    /// The code of the whole image, unless the program ends first.
    pub fn late_code(mut self, program: &LateCode) -> Option<LoadedCode> {
        let mut context = Context::new();
        for id in std::mem::take(&mut self.missing).map(|position| GraphId(position as u32)) {
            if program.has_ended() {
                return None;
            }
            let code = translate::compile(&self.module, id, &self.isa, &mut context, None).ok()?;
            self.linker.add(Symbol::Graph(id), code);
        }
        self.add_stubs().ok()?;
        LoadedCode::new(&self.linker.linked().ok()?, self.entries()).ok()
    }
}
