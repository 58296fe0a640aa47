//! Machine code as text, for `strict build --emit asm`.

use cranelift_codegen::Context;
use strict_optimise::Module;

use crate::isa::Isa;
use crate::vectors::{self, Vectors};
use crate::{Processor, Unsupported, translate};

pub(crate) fn list(module: &Module, processor: Processor) -> Result<String, Unsupported> {
    let isa = Isa::new(processor)?;
    let mut context = Context::new();
    let mut functions = Vec::new();
    for id in module.graph_ids() {
        let mut comments = Vec::new();
        translate::compile(module, id, &isa, &mut context, Some(&mut comments))?;
        let code = context.compiled_code().and_then(|code| code.vcode.as_ref()).expect("the text was asked for");
        functions.push(format!("function {}\n{}", module[id].name, with_comments(code, &comments)));
        // Cranelift has not written those for AVX2, and so cannot print them.
        let kernels = module[id].all_nodes().filter_map(|node| module[id][node].operation.kernel());
        for kernel in kernels.filter(|it| Vectors::choose(it, module.mode, &isa) == Some(Vectors::Portable)) {
            let code = vectors::list_portable(kernel, &isa, &mut context)?;
            functions.push(format!("vectors of {}\n{code}", module[id].name));
        }
    }
    Ok(functions.join("\n"))
}

/// Puts each comment in place of its tag. That of a call goes on the call's line.
fn with_comments(code: &str, comments: &[String]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in code.lines() {
        let tag = line.split_once("[User(").and_then(|(_, rest)| rest.strip_suffix(")]")?.parse::<usize>().ok());
        match (tag, lines.last_mut()) {
            (Some(tag), Some(last)) if last.trim() == "sequence_point" => *last = format!("  {}", comments[tag]),
            (Some(tag), Some(call)) => *call = format!("{call}  {}", comments[tag]),
            _ => lines.push(line.to_owned()),
        }
    }
    lines.join("\n") + "\n"
}
