//! Reads a character of a text that is not all ASCII, as the runtime's `text/index.rs` describes.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use strict_runtime::{Header, Kind, offset, text_index};

use super::{TRUSTED, word};

const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
const HIGHEST_BITS: u64 = 0x8080_8080_8080_8080;

/// Returns if it has read the character, and otherwise goes on.
pub(super) fn read(cursor: &mut FuncCursor, machine: Value) {
    let [encoded, indexed, not_encoded, wide, other] = [(); 5].map(|()| cursor.func.dfg.make_block());
    let [text, position] = [0, 1].map(|argument| cursor.ins().load(I64, TRUSTED, machine, word(argument)));
    let has_index = has_header(cursor, text, Header::new(Kind::Utf8Text, 0, 0));
    cursor.ins().brif(has_index, encoded, &[], not_encoded, &[]);

    cursor.insert_block(encoded);
    let has_entry = is_indexed(cursor, text, position);
    cursor.ins().brif(has_entry, indexed, &[], other, &[]);

    cursor.insert_block(indexed);
    let (group, steps) = (start_of_group(cursor, text, position), steps_in_group(cursor, position));
    read_in_group(cursor, machine, group, steps);

    cursor.insert_block(not_encoded);
    let is_wide = has_header(cursor, text, Header::new(Kind::WideText, 0, 0));
    cursor.ins().brif(is_wide, wide, &[], other, &[]);

    cursor.insert_block(wide);
    let distance = cursor.ins().ishl_imm_s(position, 2);
    let base = cursor.ins().iadd(text, distance);
    let code = cursor.ins().uload32(TRUSTED, base, offset::ELEMENTS as i32);
    give(cursor, machine, code);

    cursor.insert_block(other);
}

pub(crate) fn has_header(cursor: &mut FuncCursor, text: Value, header: Header) -> Value {
    let form = cursor.ins().load(I32, TRUSTED, text, offset::FORM as i32);
    cursor.ins().icmp_imm_s(IntCC::Equal, form, i64::from(header.form))
}

/// The address that `from_end` counts from.
fn end_of(cursor: &mut FuncCursor, text: Value) -> Value {
    let capacity = cursor.ins().uload32(TRUSTED, text, offset::CAPACITY as i32);
    cursor.ins().iadd(text, capacity)
}

fn from_end(distance: usize) -> i32 {
    offset::ELEMENTS as i32 - distance as i32
}

pub(crate) fn is_indexed(cursor: &mut FuncCursor, text: Value, position: Value) -> Value {
    let end = end_of(cursor, text);
    let indexed = cursor.ins().uload32(TRUSTED, end, from_end(text_index::INDEXED));
    cursor.ins().icmp(IntCC::UnsignedLessThan, position, indexed)
}

pub(crate) fn steps_in_group(cursor: &mut FuncCursor, position: Value) -> Value {
    cursor.ins().band_imm_s(position, text_index::GROUP as i64 - 1)
}

/// Of the group at an address. The index keeps this load and that of `decode` within the text's memory.
pub(crate) fn is_ascii(cursor: &mut FuncCursor, group: Value) -> Value {
    let bytes = cursor.ins().load(I64, UNALIGNED, group, 0);
    let highest = cursor.ins().band_imm_s(bytes, HIGHEST_BITS as i64);
    cursor.ins().icmp_imm_s(IntCC::Equal, highest, 0)
}

/// The address of the first byte in the group of a position that is indexed.
pub(crate) fn start_of_group(cursor: &mut FuncCursor, text: Value, position: Value) -> Value {
    let end = end_of(cursor, text);
    let blocks = cursor.ins().ushr_imm_s(position, i64::from(text_index::BLOCK.ilog2()));
    let distance = cursor.ins().imul_imm_s(blocks, text_index::BYTES_A_BLOCK as i64);
    let block = cursor.ins().isub(end, distance);
    let start = cursor.ins().uload32(TRUSTED, block, from_end(text_index::FIRST_BLOCK));
    let in_block = cursor.ins().band_imm_s(position, text_index::BLOCK as i64 - 1);
    let groups = cursor.ins().ushr_imm_s(in_block, i64::from(text_index::GROUP.ilog2()));
    let group = cursor.ins().isub(block, groups);
    let further = cursor.ins().uload8(I64, TRUSTED, group, from_end(text_index::FIRST_GROUP));
    let bytes = cursor.ins().iadd(start, further);
    let base = cursor.ins().iadd(text, bytes);
    cursor.ins().iadd_imm_s(base, offset::ELEMENTS as i64)
}

/// Gives the character so many steps after an address.
fn read_in_group(cursor: &mut FuncCursor, machine: Value, group: Value, steps: Value) {
    let [stepping, arrived] = [(); 2].map(|()| cursor.func.dfg.make_block());
    cursor.ins().jump(stepping, &[group.into(), steps.into()]);

    cursor.insert_block(stepping);
    let [place, left] = [(); 2].map(|()| cursor.func.dfg.append_block_param(stepping, I64));
    let first = cursor.ins().uload8(I64, TRUSTED, place, 0);
    let high = cursor.ins().ushr_imm_s(first, 2);
    let shift = cursor.ins().band_imm_s(high, 0x3C);
    let widths = cursor.ins().iconst(I64, text_index::WIDTHS as i64);
    let shifted = cursor.ins().ushr(widths, shift);
    let width = cursor.ins().band_imm_s(shifted, 0xF);
    let (next, fewer) = (cursor.ins().iadd(place, width), cursor.ins().iadd_imm_s(left, -1));
    cursor.ins().brif(left, stepping, &[next.into(), fewer.into()], arrived, &[]);

    cursor.insert_block(arrived);
    let code = decode(cursor, place, width);
    give(cursor, machine, code);
}

/// The code of the character of so many bytes at an address, without a branch.
fn decode(cursor: &mut FuncCursor, place: Value, width: Value) -> Value {
    let bytes = cursor.ins().load(I64, UNALIGNED, place, 0);
    let first_highest = cursor.ins().bswap(bytes);
    // A shift counts modulo 64, so this keeps `width` bytes.
    let dropped = cursor.ins().imul_imm_s(width, -8);
    let encoded = cursor.ins().ushr(first_highest, dropped);
    let mut code = cursor.ins().band_imm_s(encoded, 0x7F);
    for (shift, mask) in [(2, 0x3F << 6), (4, 0x3F << 12), (6, 0x7 << 18)] {
        let moved = cursor.ins().ushr_imm_s(encoded, shift);
        let bits = cursor.ins().band_imm_s(moved, mask);
        code = cursor.ins().bor(code, bits);
    }
    // Only the first of three bytes has a bit of its marker among those that were kept.
    let (has_three, short) = (cursor.ins().icmp_imm_s(IntCC::Equal, width, 3), cursor.ins().band_imm_s(code, 0xFFFF));
    cursor.ins().select(has_three, short, code)
}

fn give(cursor: &mut FuncCursor, machine: Value, code: Value) {
    cursor.ins().store(TRUSTED, code, machine, word(0));
    cursor.ins().return_(&[]);
}
