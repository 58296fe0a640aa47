//! Calls that are chosen at run time, and the functions that answer them.

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::{Bound, Given};
use crate::body::statements::places::Access;
use crate::body::values::conversion::Fit;
use crate::declarations::{FileKind, Wanted};
use crate::functions::{Checked, Key, Mutation, Request};
use crate::messages::Error;
use crate::tree::{Callee, FunctionKind, Kind, LocalId, Node, Provision, Selector, Steps};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    pub fn provide(&mut self, ty: TypeId, request: Request) {
        let selector = self.program.functions.selector(request);
        let provision = Provision { ty, selector, function: self.use_function(Key::Dispatch(ty, selector)) };
        // Long literals box the same few types again and again.
        if !self.provides.iter().rev().take(64).any(|&known| known == provision) {
            self.provides.push(provision);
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
        let result = chosen.signature.result.exact().unwrap_or(TypeId::UNKNOWN);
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
            return self.node(Kind::Call(Callee::Dynamic(selector), self.slice(arguments)), result);
        }
        let selector = self.program.functions.selector(Request::Update(chosen.owner, chosen.index));
        self.update(chosen, Mutation::Perhaps, arguments, result, |_, _| Callee::Dynamic(selector))
    }

    pub fn dispatch(&mut self, selector: Selector) -> Checked<'a> {
        let request = self.program.functions.request(selector);
        if request == Request::Build {
            return self.build_delivered();
        }
        let (Request::Read(implemented, method)
        | Request::Update(implemented, method)
        | Request::Consume(implemented, method)) = request
        else {
            let boxed = self.new_parameter(TypeId::ANY);
            let text = self.text_of(self.narrow(self.local(boxed), self.owner));
            return self.finish(FunctionKind::Plain, None, 1, TypeId::TEXT, text);
        };
        if self.is_hosted_implementation() {
            return self.hosted_answer(request, implemented, method);
        }
        if self.file.kind == FileKind::Trait {
            return self.generated_answer(request, implemented, method);
        }
        let required = self.program.file_of(implemented).expect("a trait has a file");
        let signature = self.program.signature(implemented, method);
        self.adopt(signature.problems);
        let boxed = self.new_parameter(implemented);
        let parameter = |wanted: Wanted| wanted.exact().unwrap_or(TypeId::UNKNOWN);
        let locals: Vec<LocalId> =
            signature.parameters.iter().map(|each| self.new_parameter(parameter(each.wanted))).collect();
        let given: Vec<Given> = locals.iter().map(|&local| Given { name: None, node: self.local(local) }).collect();
        let result = parameter(signature.result);
        let name = required.method(method).name.text;
        let first =
            self.program.own_methods(self.owner, name).expect("an implementation defines each of the trait's names");
        let line = self.file.method(first).line;
        self.span = self.file.method(first).header;
        let mut overloads = self.overloads(self.owner, first);
        overloads.retain(|chosen| name != "to" || chosen.signature.result == signature.result);
        let answer = Some(&overloads)
            .filter(|overloads| !overloads.is_empty())
            .and_then(|overloads| self.choose(overloads, &given).ok());
        let body = answer
            .and_then(|(chosen, bound)| self.answer(request, boxed, chosen, bound, result))
            .unwrap_or_else(|| {
                let header = required.text(required.method(method).header);
                self.error(self.span, Error::TraitMethodDiffers { name, required: required.source.name, header })
            });
        self.finish(request.function_kind(), None, line, result, body)
    }

    fn answer(
        &mut self,
        request: Request,
        boxed: LocalId,
        chosen: Chosen<'a>,
        bound: Bound<'a>,
        result: TypeId,
    ) -> Option<Node<'a>> {
        let (boxed, held) = (self.local(boxed), self.narrow(self.local(boxed), self.owner));
        if self.mutation_of(chosen) != Mutation::Yes {
            let call = self.invoke(held, chosen, bound);
            return self.convert(call, result, Fit::Assigned);
        }
        if let Request::Read(..) = request {
            let method = chosen.file.method_title(chosen.index);
            let name =
                format!("MutatingCallNeedsMutableVariable: {}.{method} changes its instance", self.file.source.name);
            return Some(self.raise_named(self.text(&name)));
        }
        let mut steps = Steps::new();
        let instance = self.stored(held, &mut steps);
        if let Request::Consume(..) = request {
            self.scope.make_mutable(instance);
            let call = self.invoke(self.local(instance), chosen, bound);
            return self.convert(call, result, Fit::Assigned).map(|call| self.after(steps, call));
        }
        // Emptying the box leaves the instance one owner, so that it changes in place.
        steps.push(self.assign(boxed, self.node(Kind::Nothing, boxed.ty)));
        let put_back = self.assign(boxed, self.widen(self.local(instance), boxed.ty));
        self.scope.make_mutable(instance);
        let call = self.catching(|checker| checker.invoke(checker.local(instance), chosen, bound));
        let call = self.convert(call, result, Fit::Assigned)?;
        let call = self.attempt(call, call.ty, |checker, error| checker.sequence(&[put_back, checker.raise(error)]));
        let value = self.kept(call, &mut steps);
        steps.push(put_back);
        Some(self.after(steps, value))
    }

    pub fn mutation_of(&mut self, chosen: Chosen<'a>) -> Mutation {
        if !chosen.file.has_mutable_members || chosen.signature.is_generic() || chosen.signature.gives_changed_value {
            return Mutation::No;
        }
        let id = self.program.plain_method(chosen.owner, chosen.index);
        self.program.mutation(id)
    }
}
