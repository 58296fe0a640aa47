//! Calls into the runtime: directly, or through a stub that keeps every register.
//!
//! An ordinary call on a rare path would make the loop around it keep its values in memory. A stub has no results,
//! so it leaves the routine's in the machine.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::CallConv;
use strict_runtime::native::{Routine, offset};

use crate::link::{Code, Imports};
use crate::target::{RUNTIME_CONVENTION, Target, Unsupported};

pub(crate) const STUB_RESULT: i32 = offset::WORDS as i32;

pub(crate) fn stub_signature(routine: Routine) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); routine.parameters()],
        returns: Vec::new(),
        call_conv: CallConv::PreserveAll,
    }
}

/// All arguments and the result are 64-bit integers.
pub(crate) fn call_routine(cursor: &mut FuncCursor, routine: Routine, arguments: &[Value]) -> Value {
    debug_assert_eq!(arguments.len(), routine.parameters());
    let machine = cursor.ins().get_pinned_reg(I64);
    let entry = offset::TABLE + size_of::<usize>() * routine.position();
    let address = cursor.ins().load(I64, MemFlagsData::trusted(), machine, entry as i32);
    let known = cursor.func.dfg.signatures.iter().find(|(_, signature)| {
        signature.call_conv == RUNTIME_CONVENTION && signature.params.len() == 1 + arguments.len()
    });
    let signature = known.map(|(reference, _)| reference).unwrap_or_else(|| {
        let (params, returns) = (vec![AbiParam::new(I64); 1 + arguments.len()], vec![AbiParam::new(I64)]);
        cursor.func.import_signature(Signature { params, returns, call_conv: RUNTIME_CONVENTION })
    });
    let call = cursor.ins().call_indirect(signature, address, &[&[machine], arguments].concat());
    cursor.func.dfg.first_result(call)
}

pub(crate) fn compile(routine: Routine, target: &Target, context: &mut Context) -> Result<Code, Unsupported> {
    context.clear();
    context.func.signature = stub_signature(routine);
    let block = context.func.dfg.make_block();
    let arguments: Vec<_> =
        (0..routine.parameters()).map(|_| context.func.dfg.append_block_param(block, I64)).collect();
    let mut cursor = FuncCursor::new(&mut context.func);
    cursor.insert_block(block);
    let result = call_routine(&mut cursor, routine, &arguments);
    let machine = cursor.ins().get_pinned_reg(I64);
    cursor.ins().store(MemFlagsData::trusted(), result, machine, STUB_RESULT);
    cursor.ins().return_(&[]);
    Code::of(context, &Imports::default(), target)
}
