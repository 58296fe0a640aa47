//! Each test breaks one rule in a function that is otherwise well formed.

use strict_abi::Representation::{Counted, Number};
use strict_abi::{Primitive, ResultKind};

use super::verify;
use crate::Operation::{Branch, Catch, Dictionary, Fail, Jump, Move, Raise, Release, Retain, Return};
use crate::{Function, Instruction, Label, Operand, Operation, Register, Run, Stage, Test};

/// The parameters, and then two temporaries.
const NUMBER: u32 = 0;
const OBJECT: u32 = 1;
const NEW_NUMBER: u32 = 2;
const NEW_OBJECT: u32 = 3;

/// An operation, its result, its operands and its target.
type Line = (Operation, Option<u32>, &'static [u32], Option<u32>);

const RETURN: Line = (Return, None, &[NUMBER], None);
const RELEASE: Line = (Release, None, &[OBJECT], None);
const SKIP: Line = (Branch { test: Test::Less, when: true }, None, &[NUMBER, NUMBER], Some(0));
const LABEL: Line = (Operation::Label(Label(0)), None, &[], None);
const NEGATE: Operation = Operation::Primitive(Primitive::NumberNegate, None);

fn function(lines: &[Line]) -> Function {
    let registers = vec![Number, Counted, Number, Counted];
    let mut function =
        Function { parameters: 2, locals: 2, labels: 1, registers, result: ResultKind::Number, ..Function::default() };
    for &(operation, result, operands, target) in lines {
        let start = function.operands.len();
        function.operands.extend(operands.iter().map(|&register| Operand::from(Register(register))));
        let operands = Run::new(start, function.operands.len());
        let (result, target) = (result.map(Register), target.map(Label));
        function.instructions.push(Instruction { operation, result, operands, target, line: 1 });
    }
    function
}

#[track_caller]
fn rejects(stage: Stage, lines: &[Line], reason: &str) {
    let fault = verify(&function(lines), stage).expect_err("the function is broken");
    assert!(fault.contains(reason), "{fault}");
}

#[test]
fn accepts_what_is_well_formed() {
    assert_eq!(verify(&function(&[SKIP, LABEL, RETURN]), Stage::Lowered), Ok(()));
    let shared = [(Retain, None, &[OBJECT][..], None), (Move, Some(NEW_OBJECT), &[OBJECT], None)];
    let rest = [RELEASE, (Release, None, &[NEW_OBJECT], None), RETURN];
    assert_eq!(verify(&function(&[&shared[..], &rest].concat()), Stage::Counted), Ok(()));
}

#[test]
fn rejects_wrong_labels() {
    rejects(Stage::Lowered, &[SKIP, RETURN], "L0 is not placed");
    rejects(Stage::Lowered, &[LABEL, LABEL, RETURN], "placed twice");
    rejects(Stage::Lowered, &[(Jump, None, &[], None)], "a target is missing");
    rejects(Stage::Lowered, &[SKIP, LABEL], "runs past its end");
}

#[test]
fn rejects_a_temporary_that_one_path_does_not_write() {
    let lines = [SKIP, (NEGATE, Some(NEW_NUMBER), &[NUMBER], None), LABEL, (Return, None, &[NEW_NUMBER], None)];
    rejects(Stage::Lowered, &lines, "read before it is written");
}

#[test]
fn rejects_wrong_types() {
    rejects(Stage::Lowered, &[(NEGATE, Some(NEW_NUMBER), &[OBJECT], None), RETURN], "Counted instead of Number");
    rejects(Stage::Lowered, &[(Dictionary, Some(NEW_NUMBER), &[], None), RETURN], "Number instead of Counted");
    rejects(Stage::Lowered, &[(NEGATE, Some(NEW_NUMBER), &[], None), RETURN], "0 operands instead of 1");
    rejects(Stage::Lowered, &[(Return, None, &[9], None)], "does not exist");
}

#[test]
fn rejects_wrong_error_paths() {
    rejects(Stage::Lowered, &[(Raise, None, &[OBJECT], Some(0)), LABEL, RETURN], "an error is ignored");
    rejects(Stage::Lowered, &[(Catch, Some(NEW_OBJECT), &[], None), RETURN], "there is no error");
    rejects(Stage::Lowered, &[SKIP, (Raise, None, &[OBJECT], Some(0)), LABEL, (Fail, None, &[], None)], "differ");
}

#[test]
fn rejects_unbalanced_counts() {
    rejects(Stage::HintsChosen, &[RELEASE, RETURN], "before its pass");
    rejects(Stage::Counted, &[RETURN], "c1 leaks");
    rejects(Stage::Counted, &[RELEASE, RELEASE, RETURN], "c1 is used without being owned");
    rejects(Stage::Counted, &[(Retain, None, &[OBJECT], None), RELEASE, RETURN], "c1 leaks");
    rejects(Stage::Counted, &[(Retain, None, &[OBJECT], None), LABEL, RELEASE, RETURN], "retained for nothing");
    rejects(Stage::Counted, &[(Dictionary, Some(OBJECT), &[], None), RELEASE, RETURN], "overwritten");
    rejects(Stage::Counted, &[SKIP, RELEASE, LABEL, RETURN], "differ in what they own");
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "the pass `ir-counts` broke the IR: c1 leaks")]
fn names_the_pass() {
    super::after_pass(&function(&[RETURN]), Stage::Counted);
}
