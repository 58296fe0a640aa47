//! Recognises the functions that a dynamic call can pass over.

use crate::function::{Function, FunctionId, FunctionKind};
use crate::instruction::{Callee, Operand, Operation, Register, Step};

/// A function that only opens the box in its first parameter and calls a method. That takes no step of its own.
#[derive(Clone, Copy)]
pub struct Forwarding {
    pub method: FunctionId,
    /// Whether the box's content is counted.
    pub is_counted: bool,
}

impl Function {
    pub fn forwarding(&self) -> Option<Forwarding> {
        if self.parameters == 0 || self.trace_name.is_some() || self.kind != FunctionKind::Plain {
            return None;
        }
        // The answer must be the same before and after counting.
        let mut code = self.instructions.iter().filter(|instruction| !instruction.operation.is_count());
        let (_entry, open, call, leave) = (code.next()?, code.next()?, code.next()?, code.next()?);
        let (Operation::Load(path), Operation::Call(Callee::Function(method)), Operation::Return) =
            (open.operation, call.operation, leave.operation)
        else {
            return None;
        };
        let (boxed, content) = (Operand::from(Register(0)), open.result?);
        let arguments = [content].into_iter().chain((1..self.parameters).map(Register)).map(Operand::from);
        let gives_result = match self.operands(leave)[0] {
            Operand::Register(result) => Some(result) == call.result,
            _ => false,
        };
        let forwards = matches!(self.path(path), [Step::Unbox(_)])
            && self.operands(open) == [boxed]
            && self.operands(call).iter().copied().eq(arguments)
            && gives_result;
        forwards.then(|| Forwarding { method, is_counted: self.is_counted(content) })
    }
}
