//! How blocks end and begin, and the convention of calls.
//!
//! A function that can fail returns, before its results, the error or `NONE` and any instance that it hands back.

use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, Signature, TrapCode};
use cranelift_codegen::isa::CallConv;
use strict_optimise::{BlockId, CallSite, Callee, Exit, Graph, Value};
use strict_runtime::Representation;
use strict_runtime::native::{Service, offset as machine};

use super::writer::arguments;
use super::{Translator, type_of};
use crate::link::Symbol;

fn signature(graph: &Graph) -> Signature {
    let parameter = |representation| AbiParam::new(type_of(representation));
    Signature {
        params: graph.parameters().iter().map(|&value| parameter(graph[value].representation)).collect(),
        returns: graph.failure.iter().chain(&graph.results).copied().map(parameter).collect(),
        call_conv: CallConv::Tail,
    }
}

impl<'a> Translator<'a> {
    /// The jump of a block that is no more than the edge from a branch. The branch then takes that jump itself.
    pub fn edge(&self, id: BlockId) -> Option<(BlockId, &'a [Value])> {
        let (graph, from) = (self.graph, *self.flow.predecessors(id).first()?);
        match (&graph[from].exit, &graph[id].exit) {
            // What only a rare edge needs should be computed there, and not before the branch.
            (_, Exit::Jump(_, values)) if self.flow.is_cold(id) && !self.flow.is_cold(from) && !values.is_empty() => {
                None
            }
            (Exit::Branch(..), Exit::Jump(target, values)) if graph[id].nodes.is_empty() => Some((*target, values)),
            _ => None,
        }
    }

    /// Gives values to the parameters that neither a jump nor a call of a graph has given any.
    pub fn receive(&mut self, id: BlockId) {
        let (graph, is_entry) = (self.graph, self.module.is_entry(self.id));
        if id == BlockId::ENTRY {
            self.cursor.func.signature = if is_entry { Signature::new(CallConv::SystemV) } else { signature(graph) };
        }
        for (position, &parameter) in graph[id].parameters.iter().enumerate() {
            let kind = type_of(graph[parameter].representation);
            self.values[parameter.index()] = Some(match self.values[parameter.index()] {
                Some(given) => given,
                None if id != BlockId::ENTRY => self.call(Service::TakeError.into(), &[]),
                None if is_entry => {
                    let machine = self.machine();
                    self.read(kind, machine, machine::WORDS + 8 * position)
                }
                None => self.cursor.func.dfg.append_block_param(self.blocks[id.index()], kind),
            });
        }
    }

    pub fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Unreachable => _ = self.ins().trap(TrapCode::unwrap_user(1)),
            Exit::Jump(target, arguments) => {
                let arguments = self.all_values(arguments);
                self.jump(self.blocks[target.index()], &arguments);
            }
            Exit::Branch(_, targets) if let Some(position) = self.position_under_check() => {
                self.check_position(position, *targets)
            }
            Exit::Branch(condition, targets) => {
                let condition = self.value(*condition);
                self.branch(condition, *targets);
            }
            Exit::Call(call) => self.call_and_continue(call),
            Exit::Return(results) => {
                let returned = [self.zeros(&self.graph.failure), self.all_values(results)].concat();
                self.leave(&returned);
            }
            Exit::Fail(handed_over) => {
                let returned = [self.all_values(handed_over), self.zeros(&self.graph.results)].concat();
                self.leave(&returned);
            }
        }
    }

    fn all_values(&mut self, values: &[Value]) -> Vec<ir::Value> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn zeros(&mut self, representations: &[Representation]) -> Vec<ir::Value> {
        let zero = |&each| if each == Representation::Number { self.number(0.0) } else { self.integer(0) };
        representations.iter().map(zero).collect()
    }

    /// Where a branch to the block really goes, and what it passes.
    pub fn destination(&mut self, target: BlockId) -> (ir::Block, Vec<ir::BlockArg>) {
        let (target, values) = self.edge(target).unwrap_or((target, &[]));
        (self.blocks[target.index()], arguments(&self.all_values(values)))
    }

    fn branch(&mut self, condition: ir::Value, targets: [BlockId; 2]) {
        let [(taken, its_arguments), (other, others)] = targets.map(|target| self.destination(target));
        self.ins().brif(condition, taken, &its_arguments, other, &others);
    }

    fn leave(&mut self, returned: &[ir::Value]) {
        if !self.module.is_entry(self.id) {
            self.ins().return_(returned);
            return;
        }
        let (failure, results) = returned.split_at(self.graph.failure.len());
        let (error, machine) = (failure.first().copied().unwrap_or_else(|| self.integer(0)), self.machine());
        self.write(error, machine, machine::WORDS);
        self.write(results[0], machine, machine::WORDS + 8);
        self.ins().return_(&[]);
    }

    fn call_and_continue(&mut self, call: &CallSite) {
        let graph = self.graph;
        let has_failed = match call.callee {
            Callee::Routine(routine) => {
                let (arguments, receiver) = (self.words(&call.arguments), graph[call.success].parameters[0]);
                let result = self.call(routine, &arguments);
                self.values[receiver.index()] = Some(self.cast(result, type_of(graph[receiver].representation)));
                let machine = self.machine();
                let status = self.read(I8, machine, machine::STATUS);
                Some(self.cast(status, I64))
            }
            Callee::Graph(id) => {
                let (callee, arguments) = (&self.module.graphs[id.index()], self.all_values(&call.arguments));
                let function = self.imports.get(self.cursor.func, Symbol::Graph(id), || signature(callee));
                let instruction = self.ins().call(function, &arguments);
                self.comment_on_call(|| callee.name.clone());
                let (failure, results) = self.cursor.func.dfg.inst_results(instruction).split_at(callee.failure.len());
                for (block, values) in [(call.failure, failure), (Some(call.success), results)] {
                    let Some(block) = block else { continue };
                    for (parameter, &value) in graph[block].parameters.iter().zip(values) {
                        self.values[parameter.index()] = Some(value);
                    }
                }
                failure.first().copied()
            }
        };
        match (has_failed, call.failure) {
            (Some(has_failed), Some(failure)) => self.branch(has_failed, [failure, call.success]),
            _ => self.jump(self.blocks[call.success.index()], &[]),
        }
    }
}
