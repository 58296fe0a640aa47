//! Keeps the probes of line values from causing a copy. Where one would, it is blinded and records nothing.

use strict_abi::Primitive;

use crate::function::Function;
use crate::instruction::{Operand, Operation, Register};

/// The counted register that a probe would keep alive for longer, if nothing after it reads that.
pub fn prolonged_register(function: &Function, probe: usize) -> Option<Register> {
    let register = function.operands(&function.instructions[probe])[0].register()?;
    let is_code = |operation: Operation| !operation.is_probe() && !matches!(operation, Operation::Forget(..));
    let previous = function.instructions[..probe].iter().rfind(|earlier| is_code(earlier.operation))?;
    (function.is_counted(register) && previous.result != Some(register)).then_some(register)
}

/// `at_gaps` would see a part that is away being changed in place, and `dead` a value that is gone.
pub fn blind(function: &mut Function, at_gaps: &mut Vec<usize>, dead: &[usize]) {
    // The caller may have taken any field out of the first parameter that this function does not read.
    if function.fields_read != u64::MAX {
        let probes = function.instructions.iter().enumerate().filter(|(_, found)| found.operation.is_probe());
        let of_first = probes.filter(|(_, probe)| function.operands(probe)[0] == Register(0).into());
        at_gaps.extend(of_first.map(|(position, _)| position));
    }
    for &position in dead {
        function.operands[function.instructions[position].operands.start as usize] = Operand::Word(0);
    }
    for position in at_gaps.drain(..).chain(dead.iter().copied()) {
        function.instructions[position].operation = Operation::Primitive(Primitive::RecordNothing, None);
    }
}
