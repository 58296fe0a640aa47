//! Calls the kernel of a vectorised loop, if its inputs are as the kernel needs them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder, StackSlotData, StackSlotKind};
use strict_optimise::{FEWEST_ROUNDS, Input, Kernel, NO_SUM, Operation, ROUNDS_AT_ONCE, Value};
use strict_runtime::native::offset as machine;
use strict_runtime::{Placement, offset};

use super::Translator;
use crate::link::Symbol;
use crate::stubs::{Stub, TRUSTED};
use crate::vectors::{self, Vectors};

impl Translator<'_> {
    /// For a `Map`, a `MapInPlace` or a `Sum`. The call lies out of line, where a short loop does not pay for it.
    pub fn kernel(&mut self, node: Value, kernel: &Kernel) -> ir::Value {
        let inputs = &self.graph[node].inputs;
        let nothing_done = match self.graph[node].operation {
            Operation::Map(_) => self.value(inputs[1]),
            Operation::Sum(_) => self.integer(NO_SUM),
            _ => self.integer(0),
        };
        let Some(vectors) = Vectors::choose(kernel, self.module.mode, self.isa) else { return nothing_done };
        let rounds = self.value(inputs[0]);
        let is_long = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, rounds, FEWEST_ROUNDS);
        self.rarely(is_long, [nothing_done], |this| {
            let refused = this.new_block();
            if vectors == Vectors::Avx2 {
                let machine = this.machine();
                let has_avx2 = this.read(I8, machine, machine::HAS_AVX2);
                this.require(has_avx2, refused);
            }
            let result = match this.graph[node].operation {
                Operation::Map(_) => this.append_by_kernel(node, kernel, refused),
                _ => this.call_kernel(node, kernel, rounds, refused),
            };
            this.or_else([result], refused, |_| [nothing_done])
        })[0]
    }

    fn append_by_kernel(&mut self, node: Value, kernel: &Kernel, refused: Block) -> ir::Value {
        let inputs = &self.graph[node].inputs;
        let [offered, list, length] = [0, 1, 2].map(|position| self.value(inputs[position]));
        self.require_unique(list, refused);
        let capacity = self.ins().uload32(TRUSTED, list, offset::CAPACITY as i32);
        let room = self.ins().isub(capacity, length);
        let room = self.ins().band_imm_s(room, -ROUNDS_AT_ONCE);
        self.require(room, refused);
        let rounds = self.ins().smin(offered, room);
        let done = self.call_kernel(node, kernel, rounds, refused);
        let longer = self.ins().iadd(length, done);
        self.ins().istore32(TRUSTED, longer, list, offset::LENGTH as i32);
        list
    }

    fn call_kernel(&mut self, node: Value, kernel: &Kernel, rounds: ir::Value, refused: Block) -> ir::Value {
        let mut given = self.graph[node].inputs[1..].iter();
        let mut words = vec![rounds];
        for (position, &input) in kernel.inputs.iter().enumerate() {
            let mut next = || *given.next().expect("the node has all inputs");
            let word = self.value(next());
            words.push(match input {
                Input::List { stride } => {
                    let first = self.value(next());
                    let is_appended_to = position == 0 && matches!(self.graph[node].operation, Operation::Map(_));
                    if !is_appended_to {
                        // The loop may read it only in rounds that have found it present.
                        let is_object = self.is_object(word);
                        self.require(is_object, refused);
                        let length = self.length(word);
                        self.require_span(first, rounds, length, refused);
                    }
                    let base = self.element_base(word, first, Placement { stride, ..Placement::WORD });
                    self.ins().iadd_imm_s(base, offset::ELEMENTS as i64)
                }
                Input::Counter => {
                    let end = self.integer(i32::MAX.into());
                    self.require_span(word, rounds, end, refused);
                    word
                }
                Input::Integer => {
                    let raised = self.ins().iadd_imm_s(word, 1 << 31);
                    let fits = self.ins().icmp_imm_s(IntCC::UnsignedLessThan, raised, 1 << 32);
                    self.require(fits, refused);
                    word
                }
                Input::Number => word,
            });
        }
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * words.len() as u32, 3);
        let slot = self.cursor.func.create_sized_stack_slot(slot);
        let address = self.ins().stack_addr(I64, slot, 0);
        for (position, &word) in words.iter().enumerate() {
            self.write(word, address, 8 * position);
        }
        let function =
            self.imports.get(self.cursor.func, Symbol::Stub(Stub::Kernel(self.id, node)), vectors::signature);
        let call = self.ins().call(function, &[address]);
        self.comment_on_call(|| "the same loop with vectors".into());
        self.cursor.func.dfg.first_result(call)
    }

    /// Goes to `refused` unless `count` integers from `first` on lie between 0 and `end`. The count is positive.
    fn require_span(&mut self, first: ir::Value, count: ir::Value, end: ir::Value, refused: Block) {
        let after = self.ins().iadd(first, count);
        // A negative start is huge without its sign, and two that are not negative cannot wrap.
        let furthest = self.ins().umax(first, after);
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, furthest, end);
        self.require(fits, refused);
    }
}
