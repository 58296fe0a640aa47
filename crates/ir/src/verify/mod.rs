//! The verifier, which checks that a function keeps the rules that the back ends rely on.
//!
//! The VM trusts its code, so a mistake in a pass would otherwise show much later, as a leak or a wild pointer. This
//! file checks each instruction by itself, and `dataflow` what holds along every path.

mod dataflow;
#[cfg(test)]
mod tests;

use strict_abi::Representation::{self, Counted, Number, Plain};
use strict_abi::UNSET_OBJECT;

use crate::function::{Function, FunctionKind, OnError, Stage};
use crate::instruction::{Instruction, Operand, Operation, Register, Step, Test, representation_of};
use crate::listing::Symbols;

/// What is wrong.
type Checked<T = ()> = Result<T, String>;

/// In debug builds, panics unless the function is well formed for the stage that it has just reached.
pub(crate) fn after_pass(function: &Function, stage: Stage) {
    if cfg!(debug_assertions)
        && let Err(fault) = verify(function, stage)
    {
        let mut symbols = Symbols::default();
        symbols.add_function(function);
        panic!("the pass `{}` broke the IR: {fault}\n{}", stage.pass_name(), function.listing(&symbols));
    }
}

fn verify(function: &Function, stage: Stage) -> Checked {
    let labels = label_positions(function)?;
    for (position, instruction) in function.instructions.iter().enumerate() {
        check_target(function, instruction, &labels).map_err(|fault| at(function, position, &fault))?;
        check_types(function, instruction).map_err(|fault| at(function, position, &fault))?;
        if instruction.operation.is_count() && stage != Stage::Counted {
            return Err(at(function, position, "a count comes before its pass"));
        }
    }
    if function.instructions.last().is_none_or(|last| last.operation.continues()) {
        return Err("the code runs past its end".to_owned());
    }
    dataflow::check(function, stage, &labels)
}

fn at(function: &Function, position: usize, fault: &str) -> String {
    let Instruction { operation, line, .. } = function.instructions[position];
    format!("{fault}, at instruction {position} ({operation:?}) of line {line}")
}

fn label_positions(function: &Function) -> Checked<Vec<Option<usize>>> {
    let mut positions = vec![None; function.labels as usize];
    for (position, instruction) in function.instructions.iter().enumerate() {
        let Operation::Label(label) = instruction.operation else { continue };
        match positions.get_mut(label.index()) {
            Some(unplaced @ None) => *unplaced = Some(position),
            _ => return Err(format!("L{} is unknown or placed twice", label.0)),
        }
    }
    Ok(positions)
}

fn check_target(function: &Function, instruction: &Instruction, labels: &[Option<usize>]) -> Checked {
    let needs_target = match instruction.operation {
        Operation::Constant(_) | Operation::Call(_) | Operation::Update(..) | Operation::Raise => true,
        Operation::Load(path) => function.path(path).iter().any(Step::can_fail),
        other => other.is_jump(),
    };
    match instruction.target {
        None if needs_target => Err("a target is missing".to_owned()),
        Some(label) if !matches!(labels.get(label.index()), Some(Some(_))) => {
            Err(format!("L{} is not placed", label.0))
        }
        _ => Ok(()),
    }
}

fn check_types(function: &Function, instruction: &Instruction) -> Checked {
    let operands = function.operands(instruction);
    let result = instruction.result.map(|register| representation(function, register)).transpose()?;
    let (expected, expected_result) = signature(function, instruction, result);
    if operands.len() != expected.len() {
        return Err(format!("there are {} operands instead of {}", operands.len(), expected.len()));
    }
    for (&operand, expected) in operands.iter().zip(expected) {
        check_operand(function, operand, expected)?;
    }
    for step in function.path(instruction.operation.path().unwrap_or_default()) {
        match *step {
            Step::Element(index) | Step::Flat(index, ..) | Step::Character(index) => {
                check_operand(function, index, Some(Number))?
            }
            Step::Key(key, _) => check_operand(function, key, None)?,
            _ => {}
        }
    }
    match instruction.result {
        Some(register) => check_operand(function, register.into(), expected_result),
        None => Ok(()),
    }
}

/// What each operand and the result must be. `None` allows any representation.
fn signature(
    function: &Function,
    instruction: &Instruction,
    result: Option<Representation>,
) -> (Vec<Option<Representation>>, Option<Representation>) {
    use Operation::*;
    let count = function.operands(instruction).len();
    let instance = function.registers.first().copied();
    match instruction.operation {
        Label(_) | Jump | Repeat | Constant(_) | Unreachable | ReleaseSet { .. } => (vec![], None),
        Branch { test: Test::NotZero, .. } => (vec![None], None),
        Branch { test: Test::Same, .. } => (vec![Some(Plain); 2], None),
        Branch { .. } => (vec![Some(Number); 2], None),
        Next => (vec![Some(Number); 3], Some(Number)),
        Move => (vec![result], None),
        List { .. } | FlatList { .. } | Dictionary | Catch => (vec![], Some(Counted)),
        AppendFlat(..) => (vec![Some(Counted), None], Some(Counted)),
        Record { counted } => {
            ((0..count as u32).map(|slot| (slot < counted).then_some(Counted)).collect(), Some(Counted))
        }
        Box(_, content) => (vec![Some(content)], Some(Counted)),
        // A record with one member is that member, so a path that only checks may start at any value.
        Load(path) if function.path(path).iter().all(|step| step.stays() || *step == Step::Bits) => (vec![None], None),
        Load(_) | Forget(..) | Raise | Retain | Release => (vec![Some(Counted)], None),
        Store(_, stored) => (vec![Some(Counted), Some(stored)], None),
        Primitive(primitive, _) => {
            let signature = primitive.signature();
            let parameters = signature.parameters.iter().map(|parameter| representation_of(parameter.pattern));
            (parameters.collect(), representation_of(signature.result))
        }
        Call(_) | Update(..) => (vec![None; count], None),
        Return if matches!(function.kind, FunctionKind::Updating(_)) => {
            (vec![Some(function.result.representation()), instance], None)
        }
        Return => (vec![Some(function.result.representation())], None),
        Fail if function.kind == FunctionKind::Updating(OnError::HandBack) => (vec![instance], None),
        Fail => (vec![], None),
    }
}

fn check_operand(function: &Function, operand: Operand, expected: Option<Representation>) -> Checked {
    let found = match operand {
        Operand::Register(register) => representation(function, register)?,
        Operand::Text(_) => Counted,
        Operand::Word(word) if word > UNSET_OBJECT && expected == Some(Counted) => Plain,
        Operand::Word(_) => return Ok(()),
    };
    match expected {
        Some(expected) if expected != found => Err(format!("{operand:?} is {found:?} instead of {expected:?}")),
        _ => Ok(()),
    }
}

fn representation(function: &Function, register: Register) -> Checked<Representation> {
    function.registers.get(register.index()).copied().ok_or_else(|| format!("{register:?} does not exist"))
}
