//! A method's name where a trait of one method is expected, as in `Twice(Rules.Doubled, 3)`.
//!
//! The value holds the instance before the dot. `generated/dispatch.rs` writes the function that calls the method on it.

use smallvec::SmallVec;
use strict_syntax::ast::{Argument, Expression, ExpressionKind};

use crate::body::Checker;
use crate::body::calls::arguments::{Bound, Given};
use crate::body::calls::{CallSite, Chosen};
use crate::body::values::conversion::Fit;
use crate::declarations::{Parameter, Signature};
use crate::functions::Mutation;
use crate::messages::Error;
use crate::tree::{Kind, Node, Steps};
use crate::types::{Type, TypeId};

fn may_name_method(expression: &Expression) -> bool {
    match expression.kind {
        ExpressionKind::List(elements) => {
            elements.iter().any(|element| matches!(element.kind, ExpressionKind::Name(_) | ExpressionKind::Dot(..)))
        }
        kind => matches!(kind, ExpressionKind::Name(_) | ExpressionKind::Dot(..)),
    }
}

impl<'a> Checker<'_, 'a> {
    /// Whether the expression could be, or list, the names of methods that stand for values of the type.
    pub fn may_name_method_for(&mut self, expression: &Expression, ty: TypeId) -> bool {
        may_name_method(expression) && !self.traits_of_one_method(ty).is_empty()
    }

    /// The type itself, or its alternatives or elements.
    fn traits_of_one_method(&mut self, ty: TypeId) -> SmallVec<[TypeId; 1]> {
        match self.program.types.get(ty) {
            Type::Trait(file) if self.program.file(file).methods.len() == 1 => [ty].into(),
            Type::List(element) => self.traits_of_one_method(element),
            Type::Union(alternatives) => {
                alternatives.iter().flat_map(|&each| self.traits_of_one_method(each)).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// All that the candidates take in the argument's place, if one of them takes a trait that it could stand for.
    pub(super) fn trait_among<'p>(
        &mut self,
        argument: &Argument,
        position: usize,
        candidates: impl Iterator<Item = &'p [Parameter<'a>]>,
    ) -> Option<TypeId>
    where
        'a: 'p,
    {
        let taken = |parameters: &'p [Parameter<'a>]| match (argument.name, parameters) {
            (Some(name), _) => parameters.iter().find(|parameter| parameter.name == name.text),
            (None, [only]) => Some(only),
            (None, _) => parameters.get(position),
        };
        let types: SmallVec<[TypeId; 4]> =
            candidates.filter_map(taken).map(|parameter| parameter.wanted.exact().unwrap_or(TypeId::ANY)).collect();
        types.iter().any(|&ty| self.may_name_method_for(&argument.value, ty)).then(|| self.program.union_of(&types))
    }

    /// Nothing if the name is a call: no such trait is expected, or the method needs no argument and its result fits.
    pub(super) fn method_as_trait(
        &mut self,
        receiver: Node<'a>,
        overloads: &[Chosen<'a>],
        call: CallSite<'a>,
        expected: TypeId,
    ) -> Option<Node<'a>> {
        let traits = self.traits_of_one_method(expected);
        let Some(&first) = traits.first() else {
            let needs_arguments =
                self.is_trait(expected) && self.preview(|checker| checker.choose(overloads, &[]).is_err());
            return needs_arguments.then(|| {
                self.error(call.name.span, Error::TraitOfSeveralMethods { name: call.name.text, wanted: expected })
            });
        };
        let result = self.preview(|checker| {
            let (chosen, bound) = checker.choose(overloads, &[]).ok()?;
            let result = checker.result_of(chosen, bound);
            Some(result.ty != TypeId::NOTHING && checker.convert(result, expected, Fit::Argument).is_some())
        });
        if result == Some(true) {
            return None;
        }
        for wanted in traits {
            let signature = self.program.signature(wanted, 0);
            if !signature.problems.is_empty() {
                return Some(self.adopt(signature.problems));
            }
            if let Some(chosen) = self.preview(|checker| checker.overload_for(signature, overloads)) {
                return Some(self.reference(receiver, chosen, call, wanted));
            }
        }
        // A call whose result does not fit is reported as that.
        if result.is_some() {
            return None;
        }
        let required = self.program.file_of(first)?;
        let header = required.text(required.method(0).header);
        if self.is_indexing {
            self.note_call(overloads[0], call, TypeId::UNKNOWN);
        }
        Some(self.error(call.name.span, Error::MethodDoesNotFitTrait { name: call.name.text, wanted: first, header }))
    }

    /// The overload that a call with the trait's arguments would choose, if it gives the trait's result.
    fn overload_for(&mut self, wanted: &Signature<'a>, overloads: &[Chosen<'a>]) -> Option<Chosen<'a>> {
        let stand_in = |parameter: &Parameter| Given {
            name: None,
            node: self.tree.node(Kind::Unset, parameter.wanted.or_unknown()),
        };
        let given: SmallVec<[Given; 2]> = wanted.parameters.iter().map(stand_in).collect();
        let (chosen, bound) = self.choose(overloads, &given).ok()?;
        let result = self.result_of(chosen, bound);
        self.convert(result, wanted.result.or_unknown(), Fit::Assigned).map(|_| chosen)
    }

    /// Stands for what a call would give.
    fn result_of(&mut self, chosen: Chosen<'a>, bound: Bound<'a>) -> Node<'a> {
        let ty = chosen.signature.result.exact().unwrap_or_else(|| {
            let receiver = self.tree.variable(self.tree.node(Kind::Unset, chosen.owner), &mut Steps::new());
            let statement = self.statement.take();
            let call = self.invoke(receiver, chosen, bound);
            self.statement = statement;
            call.ty
        });
        self.tree.node(Kind::Unset, ty)
    }

    fn reference(&mut self, receiver: Node<'a>, chosen: Chosen<'a>, call: CallSite<'a>, wanted: TypeId) -> Node<'a> {
        if self.is_indexing {
            self.note_call(chosen, call, wanted);
        }
        if self.mutation_of(chosen) == Mutation::Yes {
            return self.error(call.name.span, Error::ChangingMethodAsValue { name: call.name.text, wanted });
        }
        let method = self.program.types.intern(Type::Method(receiver.ty, call.name.text), call.name.text);
        let required = self.program.file_of(wanted).expect("a trait has a file");
        let implementation = self.program.record(required, &[method]);
        self.members(implementation);
        self.provide_trait(implementation, wanted);
        self.tree.widen(self.tree.record(implementation, &[receiver]), wanted)
    }
}
