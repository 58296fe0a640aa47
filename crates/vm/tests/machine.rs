//! What the machine promises its host, on IR that is written out here.

use strict_ir::{
    Callee, Function, FunctionKind, Instruction, Label, Operand, Operation, Register, Run, Test, TraceName,
};
use strict_runtime::{Primitive, Representation, ResultKind, Stop, SystemHost, limits};
use strict_vm::{Argument, Budget, FunctionId, Outcome, Value, Vm};

const NUMBER: Operand = Operand::Register(Register(0));
const FAILED: u32 = 0;

fn number(number: f64) -> Operand {
    Operand::Word(number.to_bits())
}

/// A function whose one register is its parameter, and the result of each instruction that has one.
fn function(id: u32, kind: FunctionKind, code: &[(Operation, &[Operand], Option<u32>)]) -> Function {
    let mut function = Function {
        id: FunctionId(id),
        kind,
        parameters: u32::from(kind == FunctionKind::Plain),
        result: ResultKind::Number,
        registers: vec![Representation::Number],
        labels: 2,
        trace_name: Some(TraceName { type_name: Run::default(), method: Run::default(), path: Run::default() }),
        ..Function::default()
    };
    let exit = [(Operation::Label(Label(FAILED)), &[][..], None), (Operation::Fail, &[], None)];
    for &(operation, operands, target) in code.iter().chain(&exit) {
        let start = function.operands.len();
        function.operands.extend(operands);
        let has_result = matches!(operation, Operation::Call(_) | Operation::Constant(_) | Operation::Primitive(..));
        function.instructions.push(Instruction {
            operation,
            result: has_result.then_some(Register(0)),
            operands: Run::new(start, function.operands.len()),
            target: target.map(Label),
            line: 1,
        });
    }
    function
}

fn call(id: u32) -> Operation {
    Operation::Call(Callee::Function(FunctionId(id)))
}

/// Function 0 calls itself as often as its argument says, and gives `result`.
fn nesting(result: f64) -> Function {
    let code: &[(_, &[_], _)] = &[
        (Operation::Branch { test: Test::Equal, when: false }, &[NUMBER, number(0.0)], Some(1)),
        (Operation::Return, &[number(result)], None),
        (Operation::Label(Label(1)), &[], None),
        (Operation::Primitive(Primitive::NumberSubtract, None), &[NUMBER, number(1.0)], None),
        (call(0), &[NUMBER], Some(FAILED)),
        (Operation::Return, &[NUMBER], None),
    ];
    function(0, FunctionKind::Plain, code)
}

/// Besides `nesting`: a constant 1 that takes 100 steps, and a function 2 that reads it.
fn machine() -> Vm {
    let mut vm = Vm::new(Box::new(SystemHost::new()));
    let give = (Operation::Return, &[NUMBER][..], None);
    load(&mut vm, &function(2, FunctionKind::Plain, &[(Operation::Constant(FunctionId(1)), &[], Some(FAILED)), give]));
    load(&mut vm, &function(1, FunctionKind::Constant, &[(call(0), &[number(99.0)], Some(FAILED)), give]));
    load(&mut vm, &nesting(7.0));
    vm
}

fn load(vm: &mut Vm, function: &Function) {
    // SAFETY: the functions here hold only Numbers.
    unsafe { vm.load(function) }
}

fn run(vm: &mut Vm, id: u32, argument: usize, steps: i64) -> Outcome {
    // SAFETY: every function here takes one Number.
    unsafe { vm.run(FunctionId(id), &[Argument::Number(argument as f64)], Budget { steps, bytes: None }) }
}

const SEVEN: Outcome = Outcome::Returned(Value::Number(7.0));

#[test]
fn calls_nest_up_to_the_limit() {
    let mut vm = machine();
    let Outcome::Raised(error) = run(&mut vm, 0, limits::CALL_DEPTH + 1, i64::MAX) else { panic!("no error") };
    assert_eq!(error.name, "StackOverflow");
    assert_eq!(run(&mut vm, 0, limits::CALL_DEPTH, i64::MAX), SEVEN);
    assert_eq!(vm.take_leaked_bytes(), 0);
}

#[test]
fn each_call_is_a_step() {
    let mut vm = machine();
    assert_eq!(run(&mut vm, 0, 51, 50), Outcome::Stopped(Stop::TestTookTooLong));
    assert_eq!(run(&mut vm, 0, 50, 50), SEVEN);
    assert_eq!(vm.steps_taken(), 50);
}

#[test]
fn a_constant_has_a_budget_of_its_own_whatever_ran_before() {
    let mut vm = machine();
    assert_eq!(run(&mut vm, 2, 0, 100), SEVEN);
    assert_eq!(vm.steps_taken(), 0);
    assert_eq!(run(&mut vm, 2, 0, 99), Outcome::Stopped(Stop::TestTookTooLong));
    assert_eq!(run(&mut vm, 2, 0, 100), SEVEN);
}

#[test]
fn replacing_a_function_changes_the_constants_made_from_it() {
    let mut vm = machine();
    assert_eq!(run(&mut vm, 2, 0, 1000), SEVEN);
    load(&mut vm, &nesting(8.0));
    assert_eq!(run(&mut vm, 2, 0, 1000), Outcome::Returned(Value::Number(8.0)));
}

#[test]
#[should_panic(expected = "the runtime was tampered with")]
fn a_machine_refuses_the_runtime_of_another() {
    let (mut vm, mut other) = (machine(), machine());
    std::mem::swap(vm.runtime_mut(), other.runtime_mut());
    run(&mut vm, 2, 0, 1000);
}

#[test]
#[should_panic(expected = "one of another machine")]
fn a_machine_refuses_the_code_of_another() {
    machine().restore(machine().version(FunctionId(0)));
}
