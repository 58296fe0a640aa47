//! Each test breaks one rule in a graph that is otherwise well formed.

use smallvec::smallvec;
use strict_runtime::Representation::{Counted, Number, Plain};

use super::verify;
use crate::graph::{BlockId, CallSite, Callee, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{Operation, Presence};

const ENTRY: BlockId = BlockId::ENTRY;
const THEN: BlockId = BlockId(1);
const OTHERWISE: BlockId = BlockId(2);
const JOIN: BlockId = BlockId(3);
const CONDITION: Value = Value(0);
const LIST: Value = Value(1);
const RESULT: Value = Value(2);
const LENGTH: Value = Value(3);
const RELEASE: Operation = Operation::Release(Presence::Object);

/// `condition then list.Length else 0`, for a list that it owns.
fn module() -> Module {
    let mut graph = Graph::new("Example".into(), &[Plain, Counted], &[Plain], &[]);
    for parameters in [&[][..], &[], &[Plain]] {
        graph.add_block(parameters);
    }
    graph.append(THEN, Operation::Length, &[LIST], Plain);
    graph.append(JOIN, RELEASE, &[LIST], Plain);
    graph[ENTRY].exit = Exit::Branch(CONDITION, [THEN, OTHERWISE]);
    graph[THEN].exit = Exit::Jump(JOIN, smallvec![LENGTH]);
    graph[OTHERWISE].exit = Exit::Jump(JOIN, smallvec![graph.integer(0)]);
    graph[JOIN].exit = Exit::Return(smallvec![RESULT]);
    Module { graphs: vec![graph], has_counts: true, ..Module::default() }
}

#[track_caller]
fn rejects(reason: &str, damage: impl FnOnce(&mut Graph)) {
    let mut module = module();
    damage(&mut module.graphs[0]);
    let fault = verify(&module, &module.graphs[0]).expect_err("the graph is broken");
    assert!(fault.contains(reason), "{fault}");
}

#[test]
fn accepts_what_is_well_formed() {
    let module = module();
    assert_eq!(verify(&module, &module.graphs[0]), Ok(()));
}

#[test]
fn rejects_wrong_edges() {
    rejects("no earlier block leads to b2", |graph| graph[ENTRY].exit = Exit::Jump(THEN, smallvec![]));
    rejects("to no block", |graph| graph[JOIN].exit = Exit::Jump(BlockId(9), smallvec![]));
    rejects("has another predecessor", |graph| graph[THEN].exit = Exit::Jump(OTHERWISE, smallvec![]));
    rejects("has a second entrance", |graph| {
        let late = graph.add_block(&[]);
        graph[OTHERWISE].exit = Exit::Jump(late, smallvec![]);
        graph[late].exit = Exit::Jump(JOIN, smallvec![CONDITION]);
    });
}

#[test]
fn rejects_what_is_not_in_ssa_form() {
    rejects("value 3 does not dominate its use in b3", |graph| graph[JOIN].exit = Exit::Return(smallvec![LENGTH]));
    rejects("value 3 does not dominate its use in b1", |graph| graph[LENGTH].inputs[0] = LENGTH);
    rejects("defined twice", |graph| graph[OTHERWISE].nodes.push(LENGTH));
    rejects("wrong part of b1", |graph| graph[THEN].nodes.push(CONDITION));
    rejects("Replaced must not be here", |graph| graph.replace(LENGTH, CONDITION));
}

#[test]
fn rejects_wrong_arguments() {
    rejects("are [] instead of [Plain]", |graph| graph[THEN].exit = Exit::Jump(JOIN, smallvec![]));
    rejects("are [Counted] instead of [Plain]", |graph| graph[THEN].exit = Exit::Jump(JOIN, smallvec![LIST]));
    rejects("are [Plain] instead of [Number]", |graph| graph.results[0] = Number);
    rejects("are [Plain] instead of [Plain, Counted]", |graph| call_itself(graph, &[RESULT]));
    rejects("no way for the callee's error", |graph| {
        graph.failure.push(Counted);
        call_itself(graph, &[RESULT, LIST]);
    });
}

fn call_itself(graph: &mut Graph, arguments: &[Value]) {
    let (callee, success) = (Callee::Graph(GraphId(0)), graph.add_block(&[Plain]));
    graph[JOIN].exit = Exit::Call(CallSite { callee, arguments: arguments.into(), success, failure: None });
}

#[test]
fn rejects_wrong_operands() {
    rejects("the inputs of value 3", |graph| graph[LENGTH].inputs[0] = CONDITION);
    rejects("the inputs of value 3", |graph| graph[LENGTH].inputs.push(LIST));
    rejects("the results of value 3", |graph| graph[LENGTH].representation = Number);
}

#[test]
fn rejects_unbalanced_counts() {
    rejects("c1 leaks", |graph| graph[JOIN].nodes.clear());
    rejects("c1 leaks", |graph| _ = graph.append(ENTRY, Operation::Retain(Presence::Object), &[LIST], Plain));
    rejects("c1 is consumed without a count", |graph| _ = graph.append(JOIN, RELEASE, &[LIST], Plain));
    rejects("c1 is consumed without a count", |graph| graph.borrowed.push(1));
    rejects("the edge to b3", |graph| _ = graph.append(OTHERWISE, RELEASE, &[LIST], Plain));
    rejects("c1 is used when nothing keeps it alive", |graph| _ = graph.append(ENTRY, RELEASE, &[LIST], Plain));
    rejects("c6 is used when nothing keeps it alive", |graph| {
        let row = graph.append(ENTRY, Operation::Element(strict_runtime::Placement::WORD), &[LIST, CONDITION], Counted);
        graph.append(JOIN, Operation::Length, &[row], Plain);
    });
}

#[test]
fn rejects_counts_before_their_pass() {
    let module = Module { has_counts: false, ..module() };
    assert!(verify(&module, &module.graphs[0]).is_err_and(|fault| fault.contains("must not be here")));
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "the pass `sinking` broke a graph: in b3, c1 leaks\ngraph Example")]
fn names_the_pass() {
    let mut module = module();
    module.graphs[0][JOIN].nodes.clear();
    super::after_pass(&module, "sinking", module.graph_ids());
}
