//! Compiles the kernel of a vectorised loop to a function of its own.
//!
//! The function has the System V convention, on Windows too. Its one argument is the address of some words: the number
//! of rounds, and then one for each input, which for a list is the address of the first round's element. It gives the
//! sum if the kernel has one, and otherwise the number of rounds that it has done.

mod assembler;
mod avx2;
mod portable;

use cranelift_codegen::Context;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Signature};
use cranelift_codegen::isa::CallConv;
use strict_optimise::{Kernel, Loops, Mode};
use strict_runtime::native::Architecture;

use crate::Unsupported;
use crate::isa::{Effort, Isa};
use crate::link::{Code, Imports};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vectors {
    /// Of 32 bytes. A program finds out when it starts whether the processor has them.
    Avx2,
    /// Of 16 bytes, which is as far as Cranelift goes.
    Portable,
}

impl Vectors {
    /// Gives nothing if the loop is better left alone.
    pub fn choose(kernel: &Kernel, mode: Mode, isa: &Isa) -> Option<Vectors> {
        if mode == Mode::Threaded(Loops::Eligible) {
            // So the toolchain's tests try both kinds on one processor.
            Some(Vectors::Portable)
        } else if isa.architecture == Architecture::X64 {
            avx2::has_enough_registers(kernel).then_some(Vectors::Avx2)
        } else {
            kernel.pays(16).then_some(Vectors::Portable)
        }
    }

    pub fn compile(self, kernel: &Kernel, isa: &Isa, context: &mut Context) -> Result<Code, Unsupported> {
        context.clear();
        match self {
            Vectors::Avx2 => Ok(Code::of_leaf(avx2::encode(kernel))),
            Vectors::Portable => compile_portable(kernel, isa, context),
        }
    }
}

fn compile_portable(kernel: &Kernel, isa: &Isa, context: &mut Context) -> Result<Code, Unsupported> {
    context.func.signature = signature();
    portable::write(kernel, &mut context.func);
    Code::of(context, &Imports::default(), isa, Effort::Thorough)
}

pub(crate) fn list_portable(kernel: &Kernel, isa: &Isa, context: &mut Context) -> Result<String, Unsupported> {
    context.clear();
    context.set_disasm(true);
    compile_portable(kernel, isa, context)?;
    Ok(context.compiled_code().and_then(|code| code.vcode.clone()).expect("the text was asked for"))
}

pub(crate) fn signature() -> Signature {
    let word = vec![AbiParam::new(I64)];
    Signature { params: word.clone(), returns: word, call_conv: CallConv::SystemV }
}

/// How far the word of an input lies from the function's argument.
fn input_distance(input: usize) -> i32 {
    8 * (input as i32 + 1)
}

/// 0, 1, 2 and so on, in the lanes of a vector of 32 bytes.
fn lane_numbers(lane_bytes: u8) -> [u8; 32] {
    let mut bytes = [0; 32];
    for (lane, number) in bytes.chunks_mut(lane_bytes.into()).zip(0..) {
        lane[0] = number;
    }
    bytes
}
