//! The code on Strict's side of a call to or from a Rust host. `strict_runtime::Exchange` carries the values.

use strict_abi::Primitive;
use strict_syntax::Span;
use strict_syntax::ast::{MemberKind, TypeKind};

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::Bound;
use crate::declarations::{File, FileKind, TypeScope};
use crate::functions::{Checked, Request};
use crate::hints::near_name;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{Builder, Callee, FunctionId, Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// Its type argument tells the host's implementation of a trait from the one that properties generate.
const HOSTED: &[TypeId] = &[TypeId::ANY];

/// A method or a constant, as a host may call it.
#[derive(Clone, Debug)]
pub struct Callable<'a> {
    pub owner: TypeId,
    pub header: &'a str,
    /// Nothing unless the `Generics` that the host gave are just those that it needs.
    pub parameters: Option<Vec<(&'a str, TypeId)>>,
    /// How many parameters come before those that all have defaults.
    pub required: usize,
    item: Exposed,
}

/// The types that a host has chosen for a generic method.
#[derive(Default)]
pub struct Generics {
    /// The method's type, if that is generic.
    pub owner: Option<TypeId>,
    /// For each generic parameter.
    pub parameters: Vec<TypeId>,
}

#[derive(Clone, Copy, Debug)]
enum Exposed {
    Method(u32),
    Constant(u32),
}

/// What a host's call is made on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Receiver {
    DefaultInstance,
    /// The first of the delivered values.
    Delivered,
    /// The same, and it is given back after the result.
    GivenBack,
}

/// What a host must know to make a value of a record type.
pub struct HostedRecord {
    pub has_constraints: bool,
    /// Once this is loaded, a delivery may list the type's records as unbuilt.
    pub builder: FunctionId,
}

/// What a host must know to implement a trait.
pub struct HostedTrait<'a> {
    /// A record of one Number, by which the host knows its implementation.
    pub implementation: TypeId,
    /// The title and result of each method.
    pub methods: Vec<(&'a str, TypeId)>,
}

impl<'a> Program<'a> {
    /// The types that a host has written in brackets, as that file would read them, or else what is wrong.
    pub fn hosted_types(&mut self, reader: FileId, written: &str) -> Result<Vec<TypeId>, String> {
        let (file, text) = (self.file(reader), &*self.arena.alloc_str(&format!("Types({written})")));
        let parsed = strict_syntax::parse_type(text, self.arena).map_err(|problem| problem.message)?;
        let TypeKind::Named { arguments, .. } = parsed.kind else { return Err("the brackets do not match".into()) };
        // Messages quote the text that their spans count in.
        let file = self.arena.alloc(file.with_text(text));
        let scope = TypeScope { file, owner: TypeId::NOTHING, generic: None };
        arguments.iter().map(|ty| self.resolve(scope, ty).map_err(|it| it.diagnostic.message.into())).collect()
    }

    /// The file's generic type with these arguments, or else what is wrong.
    pub fn hosted_instance(&mut self, file: FileId, arguments: &[TypeId]) -> Result<TypeId, String> {
        let file = self.file(file);
        let (name, own) = (file.source.name, self.own_type(file));
        let template = self.template_of(own).ok_or_else(|| format!("`{name}` takes no type arguments"))?;
        match self.type_argument_count(template) {
            1 if arguments.len() != 1 => Err(format!("`{name}` takes 1 type argument")),
            count if arguments.len() != count => Err(format!("`{name}` takes {count} type arguments")),
            _ => self
                .instantiate(template, arguments, (file, Span::default()))
                .map_err(|it| it.diagnostic.message.into()),
        }
    }

    /// The overloads with that title, or else a hint at a similar name.
    pub fn callables(
        &mut self,
        file: FileId,
        title: &str,
        generics: &Generics,
    ) -> Result<Vec<Callable<'a>>, Option<String>> {
        let file = self.file(file);
        let owner = generics.owner.unwrap_or_else(|| self.own_type(file));
        let is_known = generics.owner.is_some() || self.template_of(owner).is_none();
        let methods = 0..file.methods.len() as u32;
        let constants = (0..).zip(file.members).filter(|(_, member)| member.kind == MemberKind::Constant);
        let method = |index| {
            let signature = self.signature(owner, index);
            let mut given = generics.parameters.iter().copied();
            let mut chosen = |wanted| given.next().filter(|&ty| self.accepts_as_is(wanted, ty));
            let typed = signature.parameters.iter();
            let typed = typed.map(|each| Some((each.name, each.wanted.exact().or_else(|| chosen(each.wanted))?)));
            let parameters = typed.collect::<Option<_>>().filter(|_| is_known && given.next().is_none());
            let required = signature.parameters.iter().rposition(|each| !each.optional).map_or(0, |last| last + 1);
            let header = file.text(file.method(index).header);
            Callable { owner, header, parameters, required, item: Exposed::Method(index) }
        };
        let mut found: Vec<_> =
            methods.clone().filter(|&index| file.method_title(index) == title).map(method).collect();
        for (index, member) in constants.clone().filter(|(_, member)| member.declaration.name.text == title) {
            let (header, item) = (member.declaration.name.text, Exposed::Constant(index));
            found.push(Callable {
                owner,
                header,
                parameters: generics.parameters.is_empty().then(Vec::new),
                required: 0,
                item,
            });
        }
        if !found.is_empty() {
            return Ok(found);
        }
        let constants = constants.map(|(_, member)| member.declaration.name.text);
        Err(near_name(title, methods.map(|index| file.method_title(index)).chain(constants)))
    }

    /// A function that takes the delivered values, makes the call with so many arguments, and gives any result.
    pub fn hosted_call(&mut self, callable: &Callable<'a>, receiver: Receiver, arguments: usize) -> FunctionId {
        let (owner, parameters) = (callable.owner, callable.parameters.as_deref().expect("its types are known"));
        self.hosted_function(owner, |checker, steps| {
            let is_delivered = receiver != Receiver::DefaultInstance;
            let types = is_delivered.then_some(owner).into_iter().chain(parameters[..arguments].iter().map(|it| it.1));
            let mut values = delivered(checker, types, steps).into_iter();
            let instance = match callable.item {
                _ if is_delivered => values.next().expect("the receiver comes first"),
                Exposed::Method(index) if checker.file.method(index).name.text != "from" => {
                    checker.default_instance(owner)
                }
                _ => checker.tree.nothing(),
            };
            let instance = checker.tree.stored(instance, steps);
            checker.scope.make_mutable(instance);
            let result = match callable.item {
                Exposed::Constant(member) => checker.constant(checker.file, member),
                Exposed::Method(index) => {
                    let (file, signature) = (checker.file, checker.program.signature(owner, index));
                    let bound: Bound = (0..).zip(values).collect();
                    checker.invoke(checker.tree.local(instance), Chosen { owner, file, index, signature }, bound)
                }
            };
            match result.ty {
                TypeId::NOTHING | TypeId::NEVER | TypeId::UNKNOWN => steps.push(result),
                TypeId::ERROR => steps.push(checker.tree.raise(result)),
                _ => steps.push(give_to_host(&checker.tree, result)),
            }
            if receiver == Receiver::GivenBack {
                steps.push(give_to_host(&checker.tree, checker.tree.local(instance)));
            }
        })
    }

    pub fn hosted_record(&mut self, ty: TypeId) -> HostedRecord {
        let mut has_constraints = false;
        let builder = self.hosted_function(ty, |checker, _| {
            has_constraints = checker.has_constraints(ty, None);
            checker.provide(ty, Request::Build);
        });
        HostedRecord { has_constraints, builder }
    }

    pub fn hosted_trait(&mut self, ty: TypeId) -> HostedTrait<'a> {
        let file = self.file_of(ty).expect("a trait has a file");
        let method = |index| (file.method_title(index), self.signature(ty, index).result.or_unknown());
        let methods = (0..file.methods.len() as u32).map(method).collect();
        HostedTrait { methods, implementation: self.record(file, HOSTED) }
    }

    /// The file's type, if it implements the trait and is not generic.
    pub fn implementation_in(&mut self, file: FileId, implemented: TypeId) -> Option<TypeId> {
        let file =
            Some(self.file(file)).filter(|file| file.kind == FileKind::Record && file.generic_members.is_empty());
        Some(self.own_type(file?)).filter(|&ty| self.implements(ty, implemented))
    }

    /// Once this is loaded, a host may deliver a value of the type as one of the trait.
    pub fn hosted_dispatch(&mut self, ty: TypeId, implemented: TypeId) -> FunctionId {
        self.hosted_function(ty, |checker, _| checker.provide_trait(ty, implemented))
    }

    fn hosted_function(
        &mut self,
        owner: TypeId,
        write: impl FnOnce(&mut Checker<'_, 'a>, &mut Steps<'a>),
    ) -> FunctionId {
        let file: &File = self.file_of(owner).expect("only declared types have code");
        let (checker, mut steps) = (&mut Checker::new(self, file, owner), Steps::new());
        checker.members(owner);
        write(checker, &mut steps);
        let checked = checker.finish_helper(TypeId::NOTHING, checker.tree.sequence(&steps));
        self.add_test(checked)
    }
}

fn give_to_host<'a>(tree: &Builder<'a>, value: Node<'a>) -> Node<'a> {
    tree.primitive(Primitive::HostGive, &[value])
}

/// Builds the records of the open delivery, takes its values, and closes it.
fn delivered<'a>(
    checker: &mut Checker<'_, 'a>,
    types: impl Iterator<Item = TypeId>,
    steps: &mut Steps<'a>,
) -> Vec<Node<'a>> {
    let build = Callee::Dynamic(checker.program.functions.selector(Request::Build));
    let build = checker.tree.node(
        Kind::Call(build, checker.tree.slice(&[checker.tree.primitive_as(Primitive::HostTake, &[], TypeId::ANY)])),
        TypeId::NOTHING,
    );
    let rounds = checker.tree.while_loop(checker.tree.primitive(Primitive::HostHasUnbuilt, &[]), build);
    let close = checker.tree.primitive(Primitive::HostClose, &[]);
    steps.push(checker.tree.attempt(rounds, TypeId::NOTHING, |tree, error| tree.sequence(&[close, tree.raise(error)])));
    let values = types.map(|ty| checker.kept(checker.tree.primitive_as(Primitive::HostTake, &[], ty), steps)).collect();
    steps.push(close);
    values
}

/// Takes a delivered record of the checker's own type out of its box, and finishes it as a constructor would.
pub fn build_delivered<'a>(checker: &mut Checker<'_, 'a>) -> Checked<'a> {
    let (boxed, mut steps) = (checker.tree.parameter(TypeId::ANY), Steps::new());
    let record = checker.kept(checker.tree.narrow(boxed, checker.owner), &mut steps);
    let mut values = Steps::new();
    for (position, field) in (0..).zip(checker.members(checker.owner).fields) {
        let mut value = checker.field(record, position);
        if !field.required {
            let omits = checker.tree.primitive(Primitive::HostOmits, &[checker.tree.number(position.into())]);
            let default = checker.left_out(checker.owner, field);
            value = checker.tree.choice(omits, default, value, field.ty);
        }
        values.push(value);
    }
    let record = checker.constrained_record(checker.tree.record(checker.owner, &values), None);
    steps.push(checker.tree.primitive(Primitive::HostKeep, &[record]));
    checker.finish_helper(TypeId::NOTHING, checker.tree.sequence(&steps))
}

pub fn is_hosted_implementation<'a>(checker: &Checker<'_, 'a>) -> bool {
    checker.program.types.get(checker.owner) == Type::Record(checker.file.id, HOSTED)
}

/// A method of a trait that the host implements.
pub fn hosted_answer<'a>(
    checker: &mut Checker<'_, 'a>,
    request: Request,
    implemented: TypeId,
    index: u32,
) -> Checked<'a> {
    let signature = checker.program.signature(implemented, index);
    let (boxed, result) = (checker.tree.parameter(implemented), signature.result.or_unknown());
    let mut steps = Steps::new();
    for parameter in signature.parameters {
        let argument = checker.tree.parameter(parameter.wanted.or_unknown());
        steps.push(give_to_host(&checker.tree, argument));
    }
    let implementation = checker.field(checker.tree.narrow(boxed, checker.owner), 0);
    steps.push(checker.tree.primitive(Primitive::HostAsk, &[implementation, checker.tree.number(index.into())]));
    let answer = delivered(checker, (result != TypeId::NOTHING).then_some(result).into_iter(), &mut steps).pop();
    let body = checker.tree.after(steps, answer.unwrap_or(checker.tree.nothing()));
    let (name, line) = (checker.file.method_title(index), checker.file.method(index).line);
    checker.finish(request.function_kind(), Some(name), line, result, body)
}
