//! Matches arguments to parameters, and chooses among overloads.

use smallvec::{SmallVec, smallvec};
use strict_syntax::Span;
use strict_syntax::ast::{Argument, Name};

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::statements::places::Access;
use crate::body::values::conversion::Fit;
use crate::declarations::{Parameter, Template, Wanted};
use crate::functions::{Key, Mutation};
use crate::messages::foreign::foreign_method;
use crate::messages::{Counted, Error, Hint};
use crate::tree::{Kind, Node, Steps};
use crate::types::TypeId;

#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub name: Option<&'a Name<'a>>,
    pub node: Node<'a>,
}

/// The arguments in the order they were written, each with its parameter's position.
pub type Bound<'a> = SmallVec<[(u32, Node<'a>); 2]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    Exact,
    Converting,
}

#[derive(Clone, Copy)]
pub enum Mismatch<'a> {
    Type { argument: &'a Node<'a>, parameter: &'a str, wanted: Wanted },
    Missing(&'a str),
    TooMany { first_extra: Span, most: usize },
    UnknownName(&'a Name<'a>),
    Repeated(Span, &'a str),
}

impl<'a> Checker<'_, 'a> {
    /// Checks the arguments. `parameters` only settles what they leave open.
    pub fn given(&mut self, arguments: &'a [Argument<'a>], parameters: &[Parameter<'a>]) -> SmallVec<[Given<'a>; 2]> {
        self.given_among(arguments, parameters, [].into_iter())
    }

    /// The same where a method's name may stand for a trait that one of the `candidates` takes.
    pub fn given_among<'p>(
        &mut self,
        arguments: &'a [Argument<'a>],
        parameters: &[Parameter<'a>],
        candidates: impl Iterator<Item = &'p [Parameter<'a>]> + Clone,
    ) -> SmallVec<[Given<'a>; 2]>
    where
        'a: 'p,
    {
        let mut given = SmallVec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let parameter = match argument.name {
                Some(name) => parameters.iter().find(|parameter| parameter.name == name.text),
                None => parameters.get(position),
            };
            let expected = parameter.and_then(|parameter| parameter.wanted.exact());
            let expected = expected.or_else(|| self.trait_among(argument, position, candidates.clone()));
            given.push(Given { name: argument.name, node: self.value_among_others(&argument.value, expected) });
        }
        given
    }

    /// The first overload that fits exactly, or else the first that fits by conversion.
    pub fn choose(
        &mut self,
        overloads: &[Chosen<'a>],
        given: &[Given<'a>],
    ) -> Result<(Chosen<'a>, Bound<'a>), Mismatch<'a>> {
        self.first_fitting(overloads, given, Matching::Exact)
            .or_else(|_| self.first_fitting(overloads, given, Matching::Converting))
            .map_err(|mismatch| mismatch.expect("a name has an overload"))
    }

    /// Fails without a mismatch only if there are no overloads.
    pub fn first_fitting(
        &mut self,
        overloads: &[Chosen<'a>],
        given: &[Given<'a>],
        matching: Matching,
    ) -> Result<(Chosen<'a>, Bound<'a>), Option<Mismatch<'a>>> {
        let mut nearest = None;
        for &chosen in overloads {
            if !chosen.signature.problems.is_empty() && matching == Matching::Converting {
                return Ok((chosen, Bound::new()));
            }
            match self.try_bind(chosen.signature.parameters, given, matching) {
                Ok(bound) => return Ok((chosen, bound)),
                Err(_) if matches!(nearest, Some(Mismatch::Type { .. })) => {}
                Err(mismatch @ Mismatch::Type { .. }) => nearest = Some(mismatch),
                Err(mismatch) => nearest = nearest.or(Some(mismatch)),
            }
        }
        Err(nearest)
    }

    /// As `bind`, but a mismatch leaves nothing behind.
    pub fn try_bind(
        &mut self,
        parameters: &[Parameter<'a>],
        given: &[Given<'a>],
        matching: Matching,
    ) -> Result<Bound<'a>, Mismatch<'a>> {
        let checkpoint = self.checkpoint();
        self.bind(parameters, given, matching).inspect_err(|_| self.rollback(checkpoint))
    }

    pub fn bind(
        &mut self,
        parameters: &[Parameter<'a>],
        given: &[Given<'a>],
        matching: Matching,
    ) -> Result<Bound<'a>, Mismatch<'a>> {
        if let ([only], [_, _, ..], Matching::Converting) = (parameters, given, matching)
            && given.iter().all(|argument| argument.name.is_none())
            && let Some(collected) = self.collect(*only, given)
        {
            return collected.map(|list| smallvec![(0, list)]);
        }
        let mut bound = Bound::new();
        let mut is_given = SmallVec::<[bool; 8]>::from_elem(false, parameters.len());
        for (next, argument) in given.iter().enumerate() {
            let position = match argument.name {
                Some(name) => parameters
                    .iter()
                    .position(|parameter| parameter.name == name.text)
                    .ok_or(Mismatch::UnknownName(name))?,
                None if next < parameters.len() => next,
                None => return Err(Mismatch::TooMany { first_extra: argument.node.span, most: parameters.len() }),
            };
            if std::mem::replace(&mut is_given[position], true) {
                return Err(Mismatch::Repeated(argument.node.span, parameters[position].name));
            }
            bound.push((position as u32, argument.node));
        }
        if let Some((missing, _)) =
            parameters.iter().zip(is_given).find(|(parameter, is_given)| !parameter.optional && !is_given)
        {
            return Err(Mismatch::Missing(missing.name));
        }
        for (position, argument) in &mut bound {
            *argument = self.fitted(*argument, parameters[*position as usize], matching)?;
        }
        Ok(bound)
    }

    fn fitted(
        &mut self,
        argument: Node<'a>,
        parameter: Parameter<'a>,
        matching: Matching,
    ) -> Result<Node<'a>, Mismatch<'a>> {
        let fitted = match (parameter.wanted, matching) {
            (Wanted::Exact(TypeId::ERROR), _) if let Some(error) = argument.written_error() => Some(error),
            (wanted, _) if self.program.accepts_as_is(wanted, argument.ty) => Some(argument),
            (Wanted::Exact(ty), Matching::Converting) => self.convert(argument, ty, Fit::Argument),
            (Wanted::AnyOf(Template::List), Matching::Converting) => Some(self.as_any_list(argument)),
            _ => None,
        };
        fitted.ok_or_else(|| Mismatch::Type {
            argument: self.tree.boxed(argument),
            parameter: parameter.name,
            wanted: parameter.wanted,
        })
    }

    /// Several arguments as the one list that the callee takes, if it takes a list.
    fn collect(&mut self, parameter: Parameter<'a>, given: &[Given<'a>]) -> Option<Result<Node<'a>, Mismatch<'a>>> {
        let nodes: Vec<Node> = given.iter().map(|argument| argument.node).collect();
        let ty = match parameter.wanted {
            Wanted::Exact(ty) => ty,
            Wanted::AnyOf(Template::List) => {
                let literal = self.literal(&nodes);
                return Some(Ok(self.as_any_list(literal)));
            }
            _ => return None,
        };
        let list = self.program.only_field(ty).map_or(ty, |field| field.ty);
        let element = Parameter { wanted: Wanted::Exact(self.element_type(list)?), ..parameter };
        let elements = nodes.iter().map(|&node| self.fitted(node, element, Matching::Converting));
        let elements = elements.collect::<Result<Vec<_>, _>>();
        Some(
            elements.and_then(|elements| self.fitted(self.tree.list(&elements, list), parameter, Matching::Converting)),
        )
    }

    /// Puts the arguments in their parameters' order, while they are still evaluated as written.
    pub fn in_order(
        &mut self,
        mut bound: Bound<'a>,
        count: usize,
        steps: &mut Steps<'a>,
    ) -> SmallVec<[Option<Node<'a>>; 4]> {
        if !bound.is_sorted_by_key(|&(position, _)| position) {
            for (_, argument) in &mut bound {
                *argument = self.kept(*argument, steps);
            }
        }
        let mut ordered = SmallVec::from_elem(None, count);
        for (position, argument) in bound {
            ordered[position as usize] = Some(argument);
        }
        ordered
    }

    /// The receiver and a value for each parameter.
    pub fn complete_arguments(
        &mut self,
        mut receiver: Node<'a>,
        chosen: Chosen<'a>,
        bound: Bound<'a>,
        steps: &mut Steps<'a>,
    ) -> Steps<'a> {
        let parameters = chosen.signature.parameters;
        let is_plain = bound.len() == parameters.len() && bound.is_sorted_by_key(|&(position, _)| position);
        if is_plain {
            let mut arguments: Steps = smallvec![receiver];
            bound.iter().for_each(|&(_, argument)| arguments.push(argument));
            return arguments;
        }
        // Such a call is about to be refused, which a local around the receiver would hide.
        let result = chosen.signature.result.or_unknown();
        let changes_copy = chosen.file.has_mutable_members
            && self.changed_copy(receiver, result).is_some()
            && self.mutation_of(chosen) == Mutation::Yes;
        if !self.is_place(receiver) && !changes_copy {
            let may_change = chosen.file.has_mutable_members && self.access(receiver) == Access::Temporary;
            receiver = self.kept(receiver, steps);
            // A method may change a temporary, also while a local holds that.
            if may_change && let Kind::Local(local) = receiver.kind {
                self.scope.make_mutable(local);
            }
        }
        let mut arguments: Steps = smallvec![receiver];
        for (position, argument) in self.in_order(bound, parameters.len(), steps).into_iter().enumerate() {
            let argument =
                argument.unwrap_or_else(|| self.default_argument(chosen, position as u32, &mut arguments, steps));
            arguments.push(argument);
        }
        arguments
    }

    /// A default may read the instance and the parameters before it.
    pub fn default_argument(
        &mut self,
        chosen: Chosen<'a>,
        parameter: u32,
        earlier: &mut [Node<'a>],
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        let id =
            self.program.functions.id(Key::ParameterDefault { owner: chosen.owner, method: chosen.index, parameter });
        if let Some(checked) = self.program.check(id)
            && let Some(literal) = checked.literal()
        {
            return self.tree.node(literal, checked.function.result);
        }
        let parameters = chosen.signature.parameters;
        let ty = parameters[parameter as usize].wanted.exact().map_or_else(|| self.program.inferred_result(id), Ok);
        let ty = ty.unwrap_or_else(|problem| self.adopt(&[problem]).ty);
        let mut arguments = Steps::new();
        if self.takes_instance(chosen.file, chosen.owner, chosen.index) {
            arguments.push(earlier[0]);
        }
        for (argument, parameter) in earlier[1..].iter_mut().zip(parameters) {
            *argument = self.kept(*argument, steps);
            arguments.extend(parameter.wanted.exact().map(|_| *argument));
        }
        self.tree.call(id, &arguments, ty)
    }

    pub fn report_mismatch(
        &mut self,
        name: Name<'a>,
        overloads: &[Chosen<'a>],
        given: &[Given<'a>],
        mismatch: Mismatch<'a>,
    ) -> Node<'a> {
        if given.iter().any(|argument| argument.node.ty == TypeId::UNKNOWN) && overloads.len() > 1 {
            return self.tree.unknown();
        }
        let headers = overloads.iter().map(|chosen| chosen.file.text(chosen.file.method(chosen.index).header));
        let mut declaration = Hint::DeclaredAs { headers: self.program.joined(headers, "` or `") };
        // Python's `get` takes a fallback too.
        if name.text == "get"
            && overloads[0].file.is_base("Dictionary")
            && let Some(text) = foreign_method("Dictionary", "get")
        {
            declaration = Hint::Worded { text };
        }
        let parameters = overloads.iter().flat_map(|chosen| chosen.signature.parameters).copied().collect::<Vec<_>>();
        self.report_arguments(name, mismatch, &parameters, declaration)
    }

    /// `declaration` says how the callee is declared, for when there is no better hint.
    pub fn report_arguments(
        &mut self,
        name: Name<'a>,
        mismatch: Mismatch<'a>,
        parameters: &[Parameter],
        declaration: Hint<'a>,
    ) -> Node<'a> {
        let callee = name.text;
        let (span, error, hint) = match mismatch {
            Mismatch::Type { argument, parameter, wanted } => {
                let hint = wanted.exact().and_then(|ty| self.conversion_hint(*argument, ty));
                (argument.span, Error::WrongArgument { callee, parameter, wanted, found: argument.ty }, hint)
            }
            Mismatch::Missing(parameter) => {
                let hint =
                    matches!((callee, parameter), ("Count", "searchFor" | "text")).then_some(Hint::CountIsNotLength);
                (name.span.to(self.tree.span), Error::MissingArgument { callee, parameter }, hint)
            }
            Mismatch::TooMany { first_extra, most: 0 } => (first_extra, Error::TakesNoArguments { callee }, None),
            Mismatch::TooMany { first_extra, most } => {
                (first_extra, Error::ExtraArgument { callee, most: Counted(most, "argument") }, None)
            }
            Mismatch::UnknownName(unknown) => {
                let hint = self.program.did_you_mean(unknown.text, parameters.iter().map(|parameter| parameter.name));
                (unknown.span, Error::NoSuchParameter { callee, name: unknown.text }, hint)
            }
            Mismatch::Repeated(span, parameter) => (span, Error::RepeatedArgument { callee, parameter }, None),
        };
        self.error_with_hint(span, error, hint.or(Some(declaration)))
    }
}
