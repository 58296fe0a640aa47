//! Calls into the runtime: directly, or through a stub that keeps every register.
//!
//! An ordinary call on a rare path would make the loop around it keep its values in memory. So a stub takes its
//! arguments from the machine's words, and leaves the result in the first.

pub(crate) mod character;

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::CallConv;
use strict_optimise::{GraphId, Module};
use strict_runtime::native::{MOST_ARGUMENTS, Routine, Service, offset as machine};
use strict_runtime::{Header, Kind, LARGEST_SMALL, offset, separates_objects};

use crate::Unsupported;
use crate::isa::{Effort, Isa};
use crate::link::{Code, Imports, Symbol};
use crate::vectors::Vectors;

pub(crate) const TRUSTED: MemFlagsData = MemFlagsData::trusted();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// Calls the routine whose place in the machine follows the arguments.
    Call,
    /// `Service::Destroy`, which it needs only for an object that is large or holds others.
    Destroy,
    /// `Service::Character`, which it needs only for a part, and for a position that is not yet indexed.
    Character,
    /// The kernel of a vectorised loop of a graph.
    Kernel(GraphId, strict_optimise::Value),
}

fn word(position: usize) -> i32 {
    (machine::WORDS + 8 * position) as i32
}

fn place_of(routine: Routine) -> usize {
    machine::TABLE + size_of::<usize>() * routine.position()
}

/// All arguments and the result are 64-bit integers.
pub(crate) fn call_directly(cursor: &mut FuncCursor, isa: &Isa, routine: Routine, arguments: &[Value]) -> Value {
    debug_assert_eq!(arguments.len(), routine.parameters());
    let machine = cursor.ins().get_pinned_reg(I64);
    let address = cursor.ins().load(I64, TRUSTED, machine, place_of(routine) as i32);
    call_address(cursor, isa, address, &[&[machine], arguments].concat())
}

fn call_address(cursor: &mut FuncCursor, isa: &Isa, address: Value, arguments: &[Value]) -> Value {
    let fits = |signature: &Signature| {
        signature.call_conv == isa.runtime_convention
            && signature.params.len() == arguments.len()
            && signature.returns.len() == 1
    };
    let known =
        cursor.func.dfg.signatures.iter().find_map(|(reference, signature)| fits(signature).then_some(reference));
    let signature = known.unwrap_or_else(|| {
        let (params, returns) = (vec![AbiParam::new(I64); arguments.len()], vec![AbiParam::new(I64)]);
        cursor.func.import_signature(Signature { params, returns, call_conv: isa.runtime_convention })
    });
    let call = cursor.ins().call_indirect(signature, address, arguments);
    cursor.func.dfg.first_result(call)
}

/// The arguments may be Numbers too. `result` then gives what the routine has given.
pub(crate) fn call_keeping_registers(
    cursor: &mut FuncCursor,
    imports: &mut Imports,
    routine: Routine,
    arguments: &[Value],
) {
    debug_assert_eq!(arguments.len(), routine.parameters());
    let stub = match routine {
        Routine::Service(Service::Destroy) => Stub::Destroy,
        Routine::Service(Service::Character) => Stub::Character,
        _ => Stub::Call,
    };
    let machine = cursor.ins().get_pinned_reg(I64);
    for (position, &argument) in arguments.iter().enumerate() {
        cursor.ins().store(TRUSTED, argument, machine, word(position));
    }
    if stub == Stub::Call {
        name_routine(cursor, machine, routine);
    }
    call_stub(cursor, imports, stub);
}

pub(crate) fn result(cursor: &mut FuncCursor, kind: cranelift_codegen::ir::Type) -> Value {
    let machine = cursor.ins().get_pinned_reg(I64);
    cursor.ins().load(kind, TRUSTED, machine, word(0))
}

fn name_routine(cursor: &mut FuncCursor, machine: Value, routine: Routine) {
    let place = cursor.ins().iconst(I64, place_of(routine) as i64);
    cursor.ins().store(TRUSTED, place, machine, word(MOST_ARGUMENTS));
}

fn call_stub(cursor: &mut FuncCursor, imports: &mut Imports, stub: Stub) {
    let function = imports.get(cursor.func, Symbol::Stub(stub), || Signature::new(CallConv::PreserveAll));
    cursor.ins().call(function, &[]);
}

pub(crate) fn compile(stub: Stub, module: &Module, isa: &Isa, context: &mut Context) -> Result<Code, Unsupported> {
    if let Stub::Kernel(graph, node) = stub
        && let Some(kernel) = module[graph][node].operation.kernel()
        && let Some(vectors) = Vectors::choose(kernel, module.mode, isa)
    {
        return vectors.compile(kernel, isa, context);
    }
    context.clear();
    context.func.signature = Signature::new(CallConv::PreserveAll);
    let (block, mut imports) = (context.func.dfg.make_block(), Imports::default());
    let cursor = &mut FuncCursor::new(&mut context.func);
    cursor.insert_block(block);
    let machine = cursor.ins().get_pinned_reg(I64);
    match stub {
        Stub::Call => {
            let [a, b, c, d, place] =
                std::array::from_fn(|position| cursor.ins().load(I64, TRUSTED, machine, word(position)));
            let entry = cursor.ins().iadd(machine, place);
            let address = cursor.ins().load(I64, TRUSTED, entry, 0);
            let result = call_address(cursor, isa, address, &[machine, a, b, c, d]);
            cursor.ins().store(TRUSTED, result, machine, word(0));
        }
        Stub::Kernel(..) => unreachable!("only a kernel that has vectors is called"),
        Stub::Destroy => {
            if !separates_objects() {
                free_small_leaf(cursor, machine);
            }
            name_routine(cursor, machine, Service::Destroy.into());
            call_stub(cursor, &mut imports, Stub::Call);
        }
        Stub::Character => {
            character::read(cursor, machine);
            name_routine(cursor, machine, Service::Character.into());
            call_stub(cursor, &mut imports, Stub::Call);
        }
    }
    cursor.ins().return_(&[]);
    Code::of(context, &imports, isa, Effort::Thorough)
}

/// Returns if it has freed the object, and otherwise goes on.
fn free_small_leaf(cursor: &mut FuncCursor, machine: Value) {
    let object = cursor.ins().load(I64, TRUSTED, machine, word(0));
    let (is_plain, size) = small_record(cursor, object, 0);
    let [record, no_record, sequence, small, other] = [(); 5].map(|()| cursor.func.dfg.make_block());
    cursor.ins().brif(is_plain, record, &[], no_record, &[]);

    cursor.insert_block(record);
    free_cell(cursor, object, size);
    cursor.ins().return_(&[]);

    cursor.insert_block(no_record);
    let form = cursor.ins().uload32(TRUSTED, object, offset::FORM as i32);
    let [is_text, is_list] = [Kind::AsciiText, Kind::PlainList]
        .map(|kind| cursor.ins().icmp_imm_s(IntCC::Equal, form, i64::from(Header::new(kind, 0, 0).form)));
    let is_sequence = cursor.ins().bor(is_text, is_list);
    cursor.ins().brif(is_sequence, sequence, &[], other, &[]);

    // The capacity of a text that can die fills whole words.
    cursor.insert_block(sequence);
    let capacity = cursor.ins().uload32(TRUSTED, object, offset::CAPACITY as i32);
    let list_bytes = cursor.ins().ishl_imm_s(capacity, 3);
    let bytes = cursor.ins().select(is_text, capacity, list_bytes);
    let size = cursor.ins().iadd_imm_s(bytes, offset::ELEMENTS as i64);
    let is_small = cursor.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, size, LARGEST_SMALL as i64);
    cursor.ins().brif(is_small, small, &[], other, &[]);

    cursor.insert_block(small);
    free_cell(cursor, object, size);
    cursor.ins().return_(&[]);
    cursor.insert_block(other);
}

/// Whether an object is a small record with so many counted fields, and if so, its size.
pub(crate) fn small_record(cursor: &mut FuncCursor, object: Value, counted: usize) -> (Value, Value) {
    let one_field = Header::new(Kind::Record, 1, 0).form;
    let count_of_fields = ((LARGEST_SMALL / 8 / 2) as u32 - 1) * one_field;
    let wanted = Header::new(Kind::Record, counted, counted).form & !count_of_fields;
    let form = cursor.ins().uload32(TRUSTED, object, offset::FORM as i32);
    let other_bits = cursor.ins().band_imm_s(form, !i64::from(count_of_fields));
    let fields = cursor.ins().ushr_imm_s(form, i64::from(one_field.ilog2()));
    let bytes = cursor.ins().ishl_imm_s(fields, 3);
    let is_alike = cursor.ins().icmp_imm_s(IntCC::Equal, other_bits, i64::from(wanted));
    (is_alike, cursor.ins().iadd_imm_s(bytes, offset::FIELDS as i64))
}

/// Puts a small object on its free list.
pub(crate) fn free_cell(cursor: &mut FuncCursor, object: Value, size: Value) {
    debug_assert!(!separates_objects(), "such a heap has no free lists");
    let machine = cursor.ins().get_pinned_reg(I64);
    let available = cursor.ins().load(I64, TRUSTED, machine, machine::AVAILABLE as i32);
    let available = cursor.ins().iadd(available, size);
    cursor.ins().store(TRUSTED, available, machine, machine::AVAILABLE as i32);
    let list = cursor.ins().iadd(machine, size);
    let next = cursor.ins().load(I64, TRUSTED, list, machine::FREE_CELLS as i32);
    cursor.ins().store(TRUSTED, next, object, 0);
    cursor.ins().store(TRUSTED, object, list, machine::FREE_CELLS as i32);
}
