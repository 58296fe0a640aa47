//! Calls that are chosen at run time. `generated/dispatch.rs` writes the functions that answer them.

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::statements::places::Access;
use crate::functions::{Key, Mutation, Request};
use crate::tree::{Callee, Kind, Node, Provision, Steps};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    pub fn provide(&mut self, ty: TypeId, request: Request) {
        let selector = self.program.functions.selector(request);
        let provision = Provision { ty, selector, function: self.use_function(Key::Dispatch(ty, selector)) };
        // Long literals box the same few types again and again.
        if !self.tree.provides.iter().rev().take(64).any(|&known| known == provision) {
            self.tree.provides.push(provision);
        }
    }

    pub fn provide_trait(&mut self, ty: TypeId, implemented: TypeId) {
        let methods = self.program.file_of(implemented).map_or(0, |file| file.methods.len() as u32);
        for method in 0..methods {
            self.provide(ty, Request::Read(implemented, method));
            self.provide(ty, Request::Update(implemented, method));
            self.provide(ty, Request::Consume(implemented, method));
        }
        self.provide_own_texts(ty);
    }

    /// `arguments` starts with the receiver.
    pub fn call_through_trait(&mut self, chosen: Chosen<'a>, arguments: &mut Steps<'a>) -> Node<'a> {
        let result = chosen.signature.result.or_unknown();
        let request = match self.access(arguments[0]) {
            Access::Fixed => Some(Request::Read(chosen.owner, chosen.index)),
            Access::Temporary if self.changed_copy(arguments[0], result).is_some() => {
                Some(Request::Read(chosen.owner, chosen.index))
            }
            Access::Temporary => Some(Request::Consume(chosen.owner, chosen.index)),
            _ => self.is_being_replaced(arguments[0]).then_some(Request::Consume(chosen.owner, chosen.index)),
        };
        if let Some(request) = request {
            let selector = self.program.functions.selector(request);
            return self.tree.node(Kind::Call(Callee::Dynamic(selector), self.tree.slice(arguments)), result);
        }
        let selector = self.program.functions.selector(Request::Update(chosen.owner, chosen.index));
        self.update(chosen, Mutation::Perhaps, arguments, result, |_, _| Callee::Dynamic(selector))
    }

    pub fn mutation_of(&mut self, chosen: Chosen<'a>) -> Mutation {
        if !chosen.file.has_mutable_members || chosen.signature.is_generic() || chosen.signature.gives_changed_value {
            return Mutation::No;
        }
        let id = self.program.plain_method(chosen.owner, chosen.index);
        self.program.mutation(id)
    }
}
