//! What scanners ask of each character and word, written out for ASCII.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use strict_optimise::{Operation, Value};
use strict_runtime::native::Service;
use strict_runtime::{Header, Kind, Primitive, offset, text_part};

use super::Translator;
use crate::stubs::{TRUSTED, character};

/// What a small letter has and its capital lacks.
const CASE_BIT: i64 = 0x20;

impl Translator<'_> {
    /// The code at a position. A character among ASCII ones is read here, and any other by a stub.
    pub fn character(&mut self, inputs: &[Value]) -> ir::Value {
        let (text, position, other) = (self.value(inputs[0]), self.value(inputs[1]), self.new_block());
        let is_narrow = character::has_header(&mut self.cursor, text, Header::new(Kind::AsciiText, 0, 0));
        self.require(is_narrow, other);
        let narrow = self.byte(text, position);
        let is_seldom = self.is_cold || self.is_seldom;
        let [code] = self.or_else([narrow], other, |this| match is_seldom {
            true => [this.call(Service::Character.into(), &[text, position])],
            false => [this.character_of_other_form(text, position)],
        });
        code
    }

    fn character_of_other_form(&mut self, text: ir::Value, position: ir::Value) -> ir::Value {
        let [part, encoded, unusual, done] = [(); 4].map(|()| self.new_block());
        let is_part = character::has_header(&mut self.cursor, text, Header::TEXT_PART);
        self.ins().brif(is_part, part, &[], encoded, &[text.into(), position.into()]);

        self.start(part);
        let source = self.read(I64, text, text_part::SOURCE);
        let start = self.ins().uload32(TRUSTED, text, text_part::POSITION as i32);
        let (place, narrow) = (self.ins().iadd(start, position), self.new_block());
        let is_narrow = character::has_header(&mut self.cursor, source, Header::new(Kind::AsciiText, 0, 0));
        self.ins().brif(is_narrow, narrow, &[], encoded, &[source.into(), place.into()]);
        self.start(narrow);
        let code = self.byte(source, place);
        self.jump(done, &[code]);

        self.start(encoded);
        let [source, place] = [(); 2].map(|()| self.cursor.func.dfg.append_block_param(encoded, I64));
        let has_index = character::has_header(&mut self.cursor, source, Header::new(Kind::Utf8Text, 0, 0));
        self.require(has_index, unusual);
        let is_indexed = character::is_indexed(&mut self.cursor, source, place);
        self.require(is_indexed, unusual);
        let group = character::start_of_group(&mut self.cursor, source, place);
        let is_ascii = character::is_ascii(&mut self.cursor, group);
        self.require(is_ascii, unusual);
        let steps = character::steps_in_group(&mut self.cursor, place);
        let address = self.ins().iadd(group, steps);
        let code = self.ins().uload8(I64, TRUSTED, address, 0);
        self.jump(done, &[code]);

        self.start(unusual);
        let code = self.call(Service::Character.into(), &[source, place]);
        self.jump(done, &[code]);
        self.start(done);
        self.cursor.func.dfg.append_block_param(done, I64)
    }

    fn byte(&mut self, text: ir::Value, place: ir::Value) -> ir::Value {
        let base = self.ins().iadd(text, place);
        self.ins().uload8(I64, TRUSTED, base, offset::ELEMENTS as i32)
    }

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
        // So short a text holds its own UTF-8. Its memory ends on a whole word, and the shift drops the other bytes.
        let word = self.read(I64, text, offset::ELEMENTS);
        let characters = self.ins().ishl_imm_s(word, 64 - 8 * literal.len() as i64);
        let wanted = literal.bytes().fold(0, |word: u64, byte| word >> 8 | u64::from(byte) << 56);
        let is_equal = self.ins().icmp_imm_s(IntCC::Equal, characters, wanted as i64);
        let is_equal = self.cast(is_equal, I64);
        self.jump(done, &[is_equal]);
        self.start(done);
        self.cursor.func.dfg.append_block_param(done, I64)
    }
}
