//! What scanners ask of each character and word, written out for ASCII.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use strict_optimise::{Operation, Value};
use strict_runtime::{Header, Kind, Primitive, offset};

use super::Translator;

/// What a small letter has and its capital lacks.
const CASE_BIT: i64 = 0x20;

impl Translator<'_> {
    /// For `CharacterIsLetter`, `CharacterUpper` and `CharacterLower`.
    pub fn on_character(&mut self, primitive: Primitive, character: Value) -> ir::Value {
        let (node, number, unusual) = (&self.graph[character], self.value(character), self.new_block());
        let code = match node.operation {
            Operation::ToNumber => self.value(node.inputs[0]),
            _ => self.natural(number, unusual),
        };
        let is_ascii = self.ins().icmp_imm_s(IntCC::UnsignedLessThan, code, 128);
        self.require(is_ascii, unusual);
        let small = self.ins().bor_imm_s(code, CASE_BIT);
        let place = self.ins().iadd_imm_s(small, -i64::from(b'a'));
        let is_letter = self.ins().icmp_imm_s(IntCC::UnsignedLessThan, place, 26);
        let result = if primitive == Primitive::CharacterIsLetter {
            self.cast(is_letter, I64)
        } else {
            let letter =
                if primitive == Primitive::CharacterLower { small } else { self.ins().bxor_imm_s(small, CASE_BIT) };
            let changed = self.ins().select(is_letter, letter, code);
            self.ins().fcvt_from_sint(F64, changed)
        };
        self.or_call(result, unusual, primitive.into(), &[number])
    }

    pub fn is_text(&mut self, text: Value, literal: &str) -> ir::Value {
        let (text, no, done) = (self.value(text), self.integer(0), self.new_block());
        let (length, is_as_long) = (self.length(text), self.new_block());
        let has_length = self.ins().icmp_imm_s(IntCC::Equal, length, literal.len() as i64);
        self.ins().brif(has_length, is_as_long, &[], done, &[no.into()]);
        self.start(is_as_long);
        // The memory of a text ends on a whole word, and the shift drops what lies after its characters.
        let (form, word) = (self.read(I32, text, offset::FORM), self.read(I64, text, offset::ELEMENTS));
        let characters = self.ins().ishl_imm_s(word, 64 - 8 * literal.len() as i64);
        let wanted = literal.bytes().fold(0, |word: u64, byte| word >> 8 | u64::from(byte) << 56);
        let is_narrow = self.ins().icmp_imm_s(IntCC::Equal, form, i64::from(Header::new(Kind::AsciiText, 0, 0).form));
        let is_alike = self.ins().icmp_imm_s(IntCC::Equal, characters, wanted as i64);
        let is_equal = self.ins().band(is_narrow, is_alike);
        let is_equal = self.cast(is_equal, I64);
        self.jump(done, &[is_equal]);
        self.start(done);
        self.cursor.func.dfg.append_block_param(done, I64)
    }
}
