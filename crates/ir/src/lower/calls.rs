//! Calls of functions: plain, updating, and of the function itself in tail position.

use strict_abi::Representation;
use strict_analysis::tree::{self, Kind, Node};
use strict_analysis::types::TypeId;

use super::builder::Place;
use super::{Destination, Lowerer, NOTHING, inspect};
use crate::function::{FunctionId, FunctionKind, OnError, Selector};
use crate::instruction::{Callee, Operand, Operation, Register};

fn lowered(callee: tree::Callee) -> Callee {
    match callee {
        tree::Callee::Function(function) => Callee::Function(FunctionId(function.0)),
        tree::Callee::Dynamic(selector) => Callee::Dynamic(Selector(selector.0)),
    }
}

impl<'a> Lowerer<'_, 'a, '_> {
    pub(super) fn call(
        &mut self,
        ty: TypeId,
        callee: tree::Callee,
        arguments: &'a [Node<'a>],
        destination: Destination,
    ) -> Operand {
        let first = self.push_values(arguments);
        self.propose_forgetting_from(first);
        let replaced = self.replaced_place_within(first);
        let result = self.compute(Operation::Call(lowered(callee)), first, Some(self.handler), ty, destination);
        if let (Some(place), Some(result)) = (replaced, result.register().filter(|&it| !self.builder.is_local(it))) {
            self.note_origin(result, place);
        }
        result
    }

    fn propose_forgetting_from(&mut self, first: usize) {
        for position in first..self.builder.stack.len() {
            self.propose_forgetting(self.builder.stack[position]);
        }
    }

    pub(super) fn update(
        &mut self,
        ty: TypeId,
        callee: tree::Callee,
        mode: OnError,
        arguments: &'a [Node<'a>],
        destination: Destination,
    ) -> Operand {
        let (place, others) = arguments.split_first().expect("an update has an instance");
        let (first_step, first) = (self.builder.steps.len(), self.builder.stack.len());
        let root = self.place(place, others);
        let path = self.builder.finish_path(first_step);
        self.builder.stack.push(NOTHING);
        self.push_values(others);
        let operation = Operation::Update(lowered(callee), mode);
        let result = self.temporary(ty);
        let is_caught =
            self.handler != self.exit || self.builder.function.kind == FunctionKind::Updating(OnError::HandBack);
        // A register that is handed to the callee has nothing for a handler to see, unless the callee hands it back.
        if path.is_empty() && (mode == OnError::HandBack || !is_caught) {
            self.builder.stack[first] = self.builder.hold(root.into());
            self.propose_forgetting_from(first);
            self.builder.emit_stacked(operation, Some(result), first, Some(self.handler));
            self.builder.let_go(root.into());
            return self.deliver(result.into(), destination);
        }
        let representation = self.representation(place.ty);
        let instance = self.builder.temporary(representation);
        self.builder.hold(root.into());
        self.emit_load(instance, root.into(), path);
        self.propose_forgetting_from(first);
        self.propose_forgetting_at(Place { root, path }, instance);
        self.builder.stack[first] = self.builder.hold(instance.into());
        let (failed, end) = (self.builder.label(), self.builder.label());
        let on_error = if mode == OnError::HandBack { failed } else { self.handler };
        self.builder.emit_stacked(operation, Some(result), first, Some(on_error));
        self.builder.hold(instance.into());
        self.emit_store(Place { root, path }, instance.into(), representation);
        if mode == OnError::HandBack {
            self.builder.jump(end);
            self.builder.place(failed);
            let error = self.builder.temporary(Representation::Counted);
            self.builder.emit(Operation::Catch, Some(error), &[], None);
            self.builder.hold(instance.into());
            self.emit_store(Place { root, path }, instance.into(), representation);
            self.builder.effect(Operation::Raise, &[error.into()], Some(self.handler));
            self.builder.place(end);
        }
        self.builder.let_go_of_indices(path);
        self.builder.let_go(instance.into());
        self.builder.let_go(root.into());
        self.deliver(result.into(), destination)
    }

    pub(super) fn tail_call(&mut self, arguments: &'a [Node<'a>]) {
        let parameter = |position: usize| Register(position as u32);
        let stays =
            |position: usize| matches!(arguments[position].kind, Kind::Local(local) if local.0 as usize == position);
        let changing = (0..arguments.len()).rfind(|&position| !stays(position)).map_or(0, |last| last + 1);
        let first = self.builder.stack.len();
        for (position, argument) in arguments[..changing].iter().enumerate() {
            let value = if position + 1 == changing {
                // Nothing reads this parameter any more, so it can take its value directly.
                self.lower(argument, Destination::Register(parameter(position)));
                parameter(position).into()
            } else {
                let later = &arguments[position + 1..changing];
                self.value_before(argument, |local| {
                    let is_replaced = local.0 as usize != position && (local.0 as usize) < changing;
                    is_replaced || inspect::may_change(later, local)
                })
            };
            self.builder.stack.push(value);
        }
        for position in 0..changing {
            self.builder.assign(parameter(position), self.builder.stack[first + position]);
        }
        self.builder.stack.truncate(first);
        self.builder.effect(Operation::Repeat, &[], Some(self.entry));
    }
}
