//! Pure maps over Numbers, two elements at a time.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64X2, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use strict_optimise::{Lane, Value};
use strict_runtime::Placement;
use strict_runtime::offset;

use super::Translator;
use super::writer::arguments;
use crate::stubs::TRUSTED;

/// Elements are aligned to one word, not to two.
const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

impl Translator<'_> {
    pub fn map(&mut self, lanes: &[Lane], inputs: &[Value]) -> ir::Value {
        let (list, count, zero) = (self.value(inputs[0]), self.value(inputs[1]), self.integer(0));
        let (round, done) = (self.new_block(), self.new_block());
        self.require(count, done);
        let length = self.length(list);
        let (free, longer) = (self.element_base(list, length, Placement::WORD), self.ins().iadd(length, count));
        self.ins().istore32(TRUSTED, longer, list, offset::LENGTH as i32);
        let [first, second, two] = [0.0, 1.0, 2.0].map(|number| self.number(number));
        let firsts = self.ins().splat(F64X2, first);
        let (first_pair, twos) = (self.ins().insertlane(firsts, second, 1), self.ins().splat(F64X2, two));
        self.jump(round, &[zero, first_pair]);
        self.start(round);
        let [position, pair] = [I64, F64X2].map(|kind| self.cursor.func.dfg.append_block_param(round, kind));
        let (mut given, mut values) = (inputs[2..].iter(), Vec::new());
        for lane in lanes {
            let mut input = |this: &mut Self| this.value(*given.next().expect("the lane takes an input"));
            let value = match *lane {
                Lane::Position => pair,
                Lane::Fixed => {
                    let number = input(self);
                    self.ins().splat(F64X2, number)
                }
                Lane::Element => {
                    let source = input(self);
                    let base = self.element_base(source, position, Placement::WORD);
                    self.ins().load(F64X2, UNALIGNED, base, offset::ELEMENTS as i32)
                }
                Lane::Primitive(primitive, left, right) => {
                    self.on_lanes(primitive, values[left], values[right]).expect("the optimiser takes only these")
                }
            };
            values.push(value);
        }
        let place = self.element_base(free, position, Placement::WORD);
        self.ins().store(UNALIGNED, values[values.len() - 1], place, offset::ELEMENTS as i32);
        let next = [self.ins().iadd_imm_s(position, 2), self.ins().fadd(pair, twos)];
        let goes_on = self.ins().icmp(IntCC::SignedLessThan, next[0], count);
        self.ins().brif(goes_on, round, &arguments(&next), done, &[]);
        self.start(done);
        list
    }
}
