//! A function as text, for tests and for looking at what lowering made.

use std::fmt::{Display, Formatter, Result};

use crate::function::Function;
use crate::instruction::{Instruction, Operand, Operation, Step};

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let name = self.trace_name.map_or("", |name| self.text(name.method));
        writeln!(out, "function {} {name}", self.id.0)?;
        self.instructions.iter().try_for_each(|instruction| self.write_instruction(instruction, out))
    }
}

impl Function {
    fn write_instruction(&self, instruction: &Instruction, out: &mut Formatter) -> Result {
        if let Operation::Label(label) = instruction.operation {
            return writeln!(out, "L{}:", label.0);
        }
        write!(out, "  ")?;
        if let Some(result) = instruction.result {
            write!(out, "r{} = ", result.0)?;
        }
        match instruction.operation {
            Operation::Load(_) => write!(out, "Load")?,
            Operation::Store(..) => write!(out, "Store")?,
            Operation::Forget(_, None) => write!(out, "Forget")?,
            Operation::Primitive(primitive, _) => write!(out, "{}", primitive.name())?,
            other => write!(out, "{other:?}")?,
        }
        for (position, &operand) in self.operands(instruction).iter().enumerate() {
            write!(out, " {}", self.operand_text(operand))?;
            if let (0, Some(path)) = (position, instruction.operation.path()) {
                self.path(path).iter().try_for_each(|&step| self.write_step(step, out))?;
            }
        }
        match instruction.target {
            Some(target) => writeln!(out, " -> L{}", target.0),
            None => writeln!(out),
        }
    }

    fn write_step(&self, step: Step, out: &mut Formatter) -> Result {
        match step {
            Step::Field(slot) => write!(out, ".{slot}"),
            Step::Element(index) | Step::Character(index) => write!(out, "[{}]", self.operand_text(index)),
            Step::Key(key, _) => write!(out, "{{{}}}", self.operand_text(key)),
            Step::Required(..) => write!(out, "!"),
            other => write!(out, ".{other:?}"),
        }
    }

    fn operand_text(&self, operand: Operand) -> String {
        match operand {
            Operand::Register(register) => format!("r{}", register.0),
            // No program is likely to hold a Number with bits this small.
            Operand::Word(word) if word <= u32::MAX.into() => format!("#{word}"),
            Operand::Word(word) => format!("{:?}", f64::from_bits(word)),
            Operand::Text(text) => format!("{:?}", self.text(text)),
        }
    }
}
