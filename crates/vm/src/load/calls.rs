//! Calls and returns.

use strict_ir::{Callee, Instruction, Operand};

use super::Translation;
use crate::code::{Code, Slot};

impl Translation<'_> {
    pub(super) fn call(
        &mut self,
        instruction: &Instruction,
        callee: Callee,
        to: Slot,
        instance: Slot,
        arguments: &[Operand],
    ) {
        let retained = self.take_retains(arguments);
        let cells = arguments.len().div_ceil(3) as u32;
        match callee {
            Callee::Function(function) => {
                let function = function.0;
                self.program.make_room_for(function);
                if arguments.len() <= 2 {
                    let [first, second] = self.slots(arguments);
                    self.push(Code::Call { retained, function, first, second });
                } else {
                    self.push_with_operands(Code::WideCall { retained, function, cells }, arguments);
                }
            }
            Callee::Dynamic(selector) => {
                self.push_with_operands(Code::DynamicCall { retained, selector: selector.0, cells }, arguments);
            }
        }
        let levels = self.function.levels();
        self.push_fallible(Code::Resume { levels, to, window: self.window, instance }, instruction);
    }

    /// A bit for each of the first arguments that the call is to retain. Other retains get their own instructions.
    fn take_retains(&mut self, arguments: &[Operand]) -> u8 {
        let mut retained = 0;
        for (position, argument) in arguments.iter().take(u8::BITS as usize).enumerate() {
            if let Some(found) = self.loader.retains.iter().position(|&register| *argument == register.into()) {
                self.loader.retains.swap_remove(found);
                retained |= 1 << position;
            }
        }
        self.flush_retains();
        retained
    }

    pub(super) fn give_result(&mut self, operands: &[Operand]) {
        let code = match *operands {
            [Operand::Word(word)] => Code::ReturnWord { word },
            [value] => Code::Return { value: self.slot(value, 0) },
            _ => {
                let [value, instance] = self.slots(operands);
                Code::ReturnUpdated { value, instance }
            }
        };
        self.push(code);
    }
}
