//! Short forms for what all translations write: literals, memory, calls and small branches.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, Block, BlockArg, InsertBuilder, InstBuilder, MemFlagsData, Value};
use strict_optimise::routine_name;
use strict_runtime::native::Routine;

use super::Translator;
use crate::stubs::{self, TRUSTED};

pub(super) fn arguments(values: &[Value]) -> Vec<BlockArg> {
    values.iter().copied().map(BlockArg::Value).collect()
}

impl<'a> Translator<'a> {
    pub fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'a>> {
        self.cursor.ins()
    }

    pub fn integer(&mut self, integer: i64) -> Value {
        self.ins().iconst(I64, integer)
    }

    pub fn number(&mut self, number: f64) -> Value {
        self.ins().f64const(number)
    }

    /// The same bits as another type. The outcome of a comparison becomes a Boolean.
    pub fn cast(&mut self, value: Value, wanted: ir::Type) -> Value {
        match self.cursor.func.dfg.value_type(value) {
            given if given == wanted => value,
            I8 => self.ins().uextend(wanted, value),
            _ => self.ins().bitcast(wanted, MemFlagsData::new(), value),
        }
    }

    pub fn read(&mut self, kind: ir::Type, address: Value, offset: usize) -> Value {
        self.ins().load(kind, TRUSTED, address, offset as i32)
    }

    pub fn write(&mut self, value: Value, address: Value, offset: usize) {
        self.ins().store(TRUSTED, value, address, offset as i32);
    }

    pub fn machine(&mut self) -> Value {
        self.ins().get_pinned_reg(I64)
    }

    pub fn read_machine(&mut self, offset: usize) -> Value {
        let machine = self.machine();
        self.read(I64, machine, offset)
    }

    /// Gives the sum.
    pub fn add_to_machine(&mut self, offset: usize, amount: i64) -> Value {
        let machine = self.machine();
        let old = self.read(I64, machine, offset);
        let sum = self.ins().iadd_imm_s(old, amount);
        self.write(sum, machine, offset);
        sum
    }

    /// On a cold path this keeps the registers.
    pub fn call(&mut self, routine: Routine, arguments: &[Value]) -> Value {
        if self.is_cold {
            self.call_keeping_registers(routine, arguments);
            return stubs::result(&mut self.cursor, I64);
        }
        let words: Vec<_> = arguments.iter().map(|&argument| self.cast(argument, I64)).collect();
        let result = stubs::call_directly(&mut self.cursor, self.isa, routine, &words);
        self.comment_on_call(|| routine_name(routine));
        result
    }

    pub fn call_keeping_registers(&mut self, routine: Routine, arguments: &[Value]) {
        stubs::call_keeping_registers(&mut self.cursor, &mut self.imports, routine, arguments);
        self.comment_on_call(|| routine_name(routine));
    }

    pub fn new_block(&mut self) -> Block {
        self.cursor.func.dfg.make_block()
    }

    pub fn start(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        if self.is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        self.cursor.goto_bottom(block);
    }

    pub fn jump(&mut self, block: Block, values: &[Value]) {
        self.ins().jump(block, &arguments(values));
    }

    /// Goes on only if the condition holds, and otherwise to `other`.
    pub fn require(&mut self, condition: Value, other: Block) {
        let next = self.new_block();
        self.ins().brif(condition, next, &[], other, &[]);
        self.start(next);
    }

    /// Ends the current block with a jump to `join`, and goes on there.
    pub fn meet(&mut self, join: Block) {
        self.jump(join, &[]);
        self.start(join);
    }

    /// Gives `usual`, unless the condition holds: then it gives what `work` does.
    pub fn rarely<const COUNT: usize>(
        &mut self,
        condition: Value,
        usual: [Value; COUNT],
        work: impl FnOnce(&mut Self) -> [Value; COUNT],
    ) -> [Value; COUNT] {
        let (rare, next) = (self.new_block(), self.new_block());
        self.ins().brif(condition, rare, &[], next, &[]);
        self.start(next);
        self.or_else(usual, rare, work)
    }

    /// Gives `usual`, unless control has gone to the block `rare`: then it gives what `work` does there.
    pub fn or_else<const COUNT: usize>(
        &mut self,
        usual: [Value; COUNT],
        rare: Block,
        work: impl FnOnce(&mut Self) -> [Value; COUNT],
    ) -> [Value; COUNT] {
        let join = self.new_block();
        self.jump(join, &usual);
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        self.start(rare);
        let results = work(self);
        self.jump(join, &results);
        self.is_cold = was_cold;
        self.start(join);
        let graph = &mut self.cursor.func.dfg;
        usual.map(|value| graph.append_block_param(join, graph.value_type(value)))
    }

    /// As `or_else`, where the rare way is to call the runtime.
    pub fn or_call(&mut self, usual: Value, rare: Block, routine: Routine, arguments: &[Value]) -> Value {
        let [result] = self.or_else([usual], rare, |this| {
            this.call_keeping_registers(routine, arguments);
            let kind = this.cursor.func.dfg.value_type(usual);
            [stubs::result(&mut this.cursor, kind)]
        });
        result
    }
}
