//! `receiver.Name` and `receiver.Name(arguments)`: members, constants and calls of methods.

pub mod arguments;
pub mod dynamic;
mod references;

use strict_abi::{Pattern, Primitive};
use strict_syntax::ast::{Argument, Expression, ExpressionKind, Name, Operator};
use strict_syntax::{Rule, limits};

use crate::body::Checker;
use crate::body::calls::arguments::{Bound, Given, Mismatch};
use crate::declarations::{BodyKind, File, FileKind, Found, Item, Named, Signature, Template, Wanted};
use crate::functions::{Key, MethodKey, Mutation};
use crate::index::Usage;
use crate::messages::{Error, Hint};
use crate::sources::Origin;
use crate::tree::{Callee, FunctionId, Node, OnError, Steps};
use crate::types::{Type, TypeId};

/// A name with the arguments written after it, if any.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub name: Name<'a>,
    pub arguments: &'a [Argument<'a>],
    pub expected: Option<TypeId>,
    pub is_unqualified: bool,
}

impl<'a> CallSite<'a> {
    pub fn new(name: Name<'a>, arguments: &'a [Argument<'a>], expected: Option<TypeId>) -> Self {
        CallSite { name, arguments, expected, is_unqualified: false }
    }
}

/// One method of one type.
#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    pub owner: TypeId,
    pub file: &'a File<'a>,
    pub index: u32,
    pub signature: &'a Signature<'a>,
}

/// For a callee that takes no instance. The receiver is computed all the same.
fn drop_receiver<'a>(arguments: &mut Steps<'a>, steps: &mut Steps<'a>) {
    let receiver = arguments.remove(0);
    if !receiver.is_simple() {
        steps.push(receiver);
    }
}

impl<'a> Checker<'_, 'a> {
    pub fn dot(
        &mut self,
        receiver: &'a Expression<'a>,
        name: Name<'a>,
        arguments: &'a [Argument<'a>],
        expected: Option<TypeId>,
    ) -> Node<'a> {
        let call = CallSite::new(name, arguments, expected);
        if let Some(node) = self.outer_name(receiver, call) {
            return node;
        }
        let value = match (receiver.kind, self.named_type(receiver)) {
            (_, Some(named)) => match self.static_name(named, call) {
                Ok(node) => return node,
                Err(instance) => Node { span: receiver.span, ..instance },
            },
            (ExpressionKind::List([only @ Expression { kind: ExpressionKind::Number(number), .. }]), _)
                if number.is_sign_negative() =>
            {
                self.expression(only)
            }
            _ => self.expression(receiver),
        };
        // These are how a list is made of one value, and how one is shown.
        if !matches!(name.text, "Repeated" | "Code") {
            self.note_brackets(value);
        }
        let value = value.written_error().unwrap_or(value);
        if self.is_indexing {
            self.survey_after_dot(value.ty, name);
        }
        self.member_of(value, call)
    }

    /// `Type.Constant`; or else the default instance, on which anything else is looked up.
    fn static_name(&mut self, named: Named, call: CallSite<'a>) -> Result<Node<'a>, Node<'a>> {
        let ty = match named {
            Named::Constants(file) | Named::Template(Template::Record(file)) => {
                let file = self.program.file(file);
                self.program.own_type(file)
            }
            _ => self.program.type_without_arguments(named),
        };
        if let Some(file) = self.program.file_of(ty)
            && let Some(member) = self.program.declared(file, call.name.text).member
            && file.member(member).kind == strict_syntax::ast::MemberKind::Constant
        {
            if self.is_indexing {
                self.note_constant(file, member, call.name.span);
            }
            let constant = self.constant(file, member);
            return Ok(self.indexed(constant, call.arguments));
        }
        Err(match named {
            Named::Template(template) => {
                let ty = self.type_for_first_argument(template, ty, call);
                self.default_instance(ty)
            }
            _ => self.default_instance(ty),
        })
    }

    /// In `Stack.Pushed("a")` the argument says what the stack holds.
    fn type_for_first_argument(&mut self, template: Template, default: TypeId, call: CallSite<'a>) -> TypeId {
        if let Some(expected) = call.expected.filter(|&ty| self.program.template_of(ty) == Some(template)) {
            return expected;
        }
        let Some(first) = self.program.own_methods(default, call.name.text) else { return default };
        let parameters = self.program.signature(default, first).parameters;
        let position = parameters.iter().position(|parameter| parameter.wanted == Wanted::Anything);
        let (Some(argument), 1) =
            (position.and_then(|position| call.arguments.get(position)), self.program.type_argument_count(template))
        else {
            return default;
        };
        let Some(ty) = self.type_of(&argument.value) else { return default };
        self.program.instantiate(template, &[ty], (self.file, self.tree.span)).unwrap_or(default)
    }

    /// The type of an expression that will be checked properly later.
    fn type_of(&mut self, expression: &'a Expression<'a>) -> Option<TypeId> {
        // Nested calls would each check their arguments twice, and so take exponential time.
        if let Some(&known) = self.program.previewed.get(&(self.function.id, self.file.id, expression.span)) {
            return known;
        }
        let node = self.preview(|checker| checker.expression(expression));
        let ty = Some(node.ty).filter(|_| !node.is_void());
        self.program.previewed.insert((self.function.id, self.file.id, expression.span), ty);
        ty
    }

    pub fn member_of(&mut self, value: Node<'a>, call: CallSite<'a>) -> Node<'a> {
        if value.is_void() {
            self.given(call.arguments, &[]);
            return value;
        }
        if let Some(found) = self.program.own_item(value.ty, call.name.text) {
            return self.use_found(value, Found { path: &[], item: found }, call);
        }
        if call.name.text == "Code" {
            let code = self.tree.code_of(value);
            return self.indexed(code, call.arguments);
        }
        if let Some(nearly) = self.nearly_equal(value, call) {
            return nearly;
        }
        if let Some(found) = self.program.find_forwarded(value.ty, call.name.text) {
            return self.use_found(value, found, call);
        }
        match self.program.types.get(value.ty) {
            Type::Union(_) if let Some(node) = self.member_of_union(value, call) => node,
            Type::Tuple(_) if self.program.find(TypeId::NUMBERS, call.name.text).is_some() => {
                let list = self.tuple_as_list(value);
                self.member_of(list, call)
            }
            _ if let Some(method) = self.reflection(value.ty, call.name.text) => {
                self.call_reflection(value, method, call)
            }
            _ => self.missing_member(value, call),
        }
    }

    /// `IsNearlyEqual` of two lists or records of one type, which compares as a test does.
    fn nearly_equal(&mut self, value: Node<'a>, call: CallSite<'a>) -> Option<Node<'a>> {
        let ("IsNearlyEqual", [other]) = (call.name.text, call.arguments) else { return None };
        // A wrapper has the method of its member, and a method that the user wrote comes first.
        let is_lent = self.program.find_forwarded(value.ty, call.name.text).is_some_and(|found| {
            self.program.only_field(value.ty).is_some() || self.holder_type(value.ty, found) != TypeId::NUMBER
        });
        if is_lent || self.program.types.is_dynamic(value.ty) || self.type_of(&other.value)? != value.ty {
            return None;
        }
        let other = self.expression_as(&other.value, value.ty);
        Some(self.tree.primitive(Primitive::ValueMatches, &[value, other]))
    }

    fn missing_member(&mut self, value: Node<'a>, call: CallSite<'a>) -> Node<'a> {
        self.given(call.arguments, &[]);
        let file_problems = self.program.file_of(value.ty).map_or(&[][..], |file| file.problems);
        if let Some(problems) =
            [self.program.members(value.ty).problems, file_problems].into_iter().find(|all| !all.is_empty())
        {
            return self.adopt(problems);
        }
        let hint = self.missing_member_hint(value, call.name.text);
        self.error_with_hint(call.name.span, Error::NoSuchMember { ty: value.ty, name: call.name.text }, hint)
    }

    /// The type whose file declares what was found.
    pub fn holder_type(&mut self, ty: TypeId, found: Found) -> TypeId {
        match found.item {
            Item::CharacterMethods(_) => TypeId::CHARACTERS,
            _ => found.path.iter().fold(ty, |ty, &field| self.program.members(ty).fields[field as usize].ty),
        }
    }

    pub fn follow(&mut self, value: Node<'a>, path: &[u32]) -> Node<'a> {
        path.iter().fold(value, |record, &field| self.field(record, field))
    }

    pub fn use_found(&mut self, value: Node<'a>, found: Found<'a>, call: CallSite<'a>) -> Node<'a> {
        if value.is_void() {
            return self.member_of(value, call);
        }
        let holder = self.follow(value, found.path);
        let member = match found.item {
            Item::Field(position) => {
                if self.is_indexing {
                    self.note_field(holder.ty, position, call.name.span, Usage::Read);
                }
                self.named_field(holder, position)
            }
            Item::Elements => holder,
            Item::Characters => self.tree.characters_of(holder),
            Item::Constant(member) => {
                let file = self.program.file_of(holder.ty).expect("a constant's type has a file");
                if self.is_indexing {
                    self.note_constant(file, member, call.name.span);
                }
                let constant = self.constant(file, member);
                if holder.is_simple() { constant } else { self.tree.after_step(holder, constant) }
            }
            Item::Methods(first) => return self.call_methods(holder, first, call),
            Item::CharacterMethods(first) => {
                let result = self.call_methods(self.tree.characters_of(holder), first, call);
                return match result.ty {
                    TypeId::CHARACTERS => self.tree.primitive(Primitive::TextFromCharacters, &[result]),
                    _ => result,
                };
            }
        };
        self.indexed(Node { span: value.span.to(call.name.span), ..member }, call.arguments)
    }

    fn call_methods(&mut self, receiver: Node<'a>, first: u32, call: CallSite<'a>) -> Node<'a> {
        let overloads = self.overloads(receiver.ty, first);
        if let Some(expected) = call.expected.filter(|_| call.arguments.is_empty())
            && let Some(reference) = self.method_as_trait(receiver, &overloads, call, expected)
        {
            return reference;
        }
        let without_parameters = overloads.iter().find(|chosen| chosen.signature.parameters.is_empty()).copied();
        let hints = match &overloads[..] {
            [only] => only.signature.parameters,
            _ => &[],
        };
        let given = self.given_among(call.arguments, hints, overloads.iter().map(|chosen| chosen.signature.parameters));
        let (chosen, node) = match (self.choose(&overloads, &given), without_parameters) {
            (Ok((chosen, _)), _) if let Some(refused) = self.refuse_unclear_call(&overloads, chosen, call, &given) => {
                (chosen, refused)
            }
            (Ok((chosen, mut bound)), _) => {
                self.check_positions(chosen, &mut bound);
                let node = self.invoke(receiver, chosen, bound);
                if call.is_unqualified {
                    self.note_own_call(node);
                }
                (chosen, node)
            }
            (Err(_), Some(chosen)) if self.gives_indexable(chosen) => {
                let statement = self.statement.take();
                let result = self.invoke(receiver, chosen, Bound::new());
                self.statement = statement;
                (chosen, self.index_with(result, &given))
            }
            (Err(mismatch), _) => (overloads[0], self.report_mismatch(call.name, &overloads, &given, mismatch)),
        };
        if self.is_indexing {
            self.note_call(chosen, call, node.ty);
        }
        node
    }

    fn refuse_unclear_call(
        &mut self,
        overloads: &[Chosen<'a>],
        chosen: Chosen<'a>,
        call: CallSite<'a>,
        given: &[Given<'a>],
    ) -> Option<Node<'a>> {
        self.refuse_grouped_argument(overloads, chosen, call.arguments, given)
            .or_else(|| self.refuse_hidden_own_text(chosen, given))
            .or_else(|| self.refuse_label_as_element(chosen, call.arguments, given))
    }

    fn gives_indexable(&mut self, chosen: Chosen<'a>) -> bool {
        !matches!(
            chosen.signature.result,
            Wanted::Exact(TypeId::NOTHING | TypeId::NUMBER | TypeId::DECIMAL | TypeId::BOOLEAN)
        )
    }

    pub fn overloads(&mut self, owner: TypeId, first: u32) -> smallvec::SmallVec<[Chosen<'a>; 2]> {
        let file = self.program.file_of(owner).expect("a method's type has a file");
        let mut overloads = smallvec::SmallVec::new();
        for index in file.overloads(Some(first)) {
            overloads.push(Chosen { owner, file, index, signature: self.program.signature(owner, index) });
        }
        overloads
    }

    /// Calls the receiver's method with the name, if it has one that takes the arguments.
    pub fn try_call(
        &mut self,
        receiver: Node<'a>,
        name: &'a str,
        arguments: &[Node<'a>],
    ) -> Result<Node<'a>, Option<Mismatch<'a>>> {
        let first = self.program.own_methods(receiver.ty, name).ok_or(None)?;
        let overloads = self.overloads(receiver.ty, first);
        let given: smallvec::SmallVec<[Given; 2]> = arguments.iter().map(|&node| Given { name: None, node }).collect();
        let (chosen, bound) = self.choose(&overloads, &given)?;
        Ok(self.invoke(receiver, chosen, bound))
    }

    pub fn invoke(&mut self, receiver: Node<'a>, chosen: Chosen<'a>, bound: Bound<'a>) -> Node<'a> {
        let signature = chosen.signature;
        if self.is_indexing {
            self.note_operation(chosen);
        }
        if !signature.problems.is_empty() {
            return self.adopt(signature.problems);
        }
        if bound.iter().any(|(_, argument)| argument.is_void()) {
            let operands: Steps = [receiver].into_iter().chain(bound.iter().map(|&(_, argument)| argument)).collect();
            return self.tree.abandoned(&operands);
        }
        if signature.gives_changed_value && self.statement == Some(self.tree.span) {
            return self.update_by_statement(receiver, chosen, bound);
        }
        let mut steps = Steps::new();
        let mut arguments = self.complete_arguments(receiver, chosen, bound, &mut steps);
        let node = if let Some(primitive) = signature.primitive {
            if arguments.len() > primitive.signature().parameters.len() {
                drop_receiver(&mut arguments, &mut steps);
            }
            self.call_primitive(primitive, &arguments, signature.result.or_unknown())
        } else if chosen.file.kind == FileKind::Trait {
            self.call_through_trait(chosen, &mut arguments)
        } else {
            self.call_function(chosen, arguments, &mut steps)
        };
        self.tree.after(steps, node)
    }

    fn call_primitive(&mut self, primitive: Primitive, arguments: &[Node<'a>], result: TypeId) -> Node<'a> {
        match primitive {
            Primitive::ListIsNaturallyOrdered => {
                let ordered = self.program.is_naturally_ordered(arguments[0].ty);
                self.tree.boolean(ordered)
            }
            Primitive::ValueToText => self.text_of_structure(arguments[0]),
            _ => {
                let parameters = arguments.iter().zip(primitive.signature().parameters);
                let arguments: Steps = parameters.map(|(&given, wanted)| self.content(given, wanted.pattern)).collect();
                self.tree.primitive_as(primitive, &arguments, result)
            }
        }
    }

    /// A primitive reads right through wrappers, so a member that may be unset has to be read for it.
    fn content(&mut self, mut value: Node<'a>, pattern: Pattern) -> Node<'a> {
        while matches!(
            pattern,
            Pattern::Number | Pattern::Decimal | Pattern::Character | Pattern::Text | Pattern::Numbers | Pattern::Texts
        ) && self.program.only_field(value.ty).is_some_and(|only| only.required)
        {
            value = self.named_field(value, 0);
        }
        value
    }

    fn call_function(&mut self, chosen: Chosen<'a>, mut arguments: Steps<'a>, steps: &mut Steps<'a>) -> Node<'a> {
        let specialised: &[TypeId] = match chosen.signature.is_generic() {
            true => self.arena.alloc_slice_fill_iter(arguments[1..].iter().map(|argument| argument.ty)),
            false => &[],
        };
        let key = MethodKey { owner: chosen.owner, method: chosen.index, specialised, on_error: OnError::Release };
        let id = self.program.functions.id(Key::Method(key));
        let is_template = !specialised.is_empty() || self.program.template_of(chosen.owner).is_some();
        if is_template && !self.check_instance(id, key, chosen) {
            return self.tree.unknown();
        }
        let result = chosen.signature.result.exact().unwrap_or_else(|| self.inferred_result(id, key, chosen));
        let is_builder = chosen.file.method(chosen.index).name.text == "from";
        if chosen.file.has_mutable_members && !is_builder && !chosen.signature.gives_changed_value {
            let mutation = self.program.mutation(id);
            if mutation != Mutation::No {
                let callee = |checker: &mut Self, on_error| {
                    Callee::Function(checker.use_function(Key::Method(MethodKey { on_error, ..key })))
                };
                return self.update(chosen, mutation, &mut arguments, result, callee);
            }
        }
        if is_builder || !self.program.passes_instance(chosen.owner) {
            drop_receiver(&mut arguments, steps);
        }
        self.tree.call(id, &arguments, result)
    }

    /// Checks a template for one set of types. What does not fit a library's template is the caller's mistake.
    fn check_instance(&mut self, id: FunctionId, key: MethodKey<'a>, chosen: Chosen<'a>) -> bool {
        if !key.specialised.is_empty() && self.program.checked(id).is_none() {
            let nesting = self.program.functions.template_depth();
            if nesting >= limits::GENERIC_DEPTH || (nesting > 8 && self.program.runaway.contains(&chosen.file.id)) {
                self.program.runaway.insert(chosen.file.id);
                self.error(self.tree.span, Error::GenericsTooDeep);
                return false;
            }
        }
        let Some([inner, ..]) = self.program.check(id).map(|checked| checked.problems) else { return true };
        let origin = self.program.sources.source(inner.file).origin;
        if origin == Origin::Project || (self.file.source.origin != Origin::Project && self.function.is_template) {
            self.adopt(&[*inner]);
            return false;
        }
        let types =
            self.program.joined([key.owner].iter().chain(key.specialised).map(|&ty| self.type_name(ty)), " and ");
        let (method, cause) = (chosen.file.method_title(chosen.index), inner);
        let error = match inner.diagnostic.rule {
            Rule::LimitExceeded => Error::TemplateExceedsLimit { method, types, cause },
            _ => Error::TemplateDoesNotFit { method, types, cause },
        };
        let is_unordered = matches!(
            inner.error,
            Some(Error::WrongOperands { operator: Operator::Less, .. } | Error::TemplateDoesNotFit { method: "<", .. })
        );
        self.error_with_hint(self.tree.span, error, is_unordered.then_some(Hint::DefineOrder));
        false
    }

    fn inferred_result(&mut self, id: FunctionId, key: MethodKey<'a>, chosen: Chosen<'a>) -> TypeId {
        let is_declared = !matches!(chosen.file.method(chosen.index).body, BodyKind::Expression(_));
        if !is_declared || self.program.check(id).is_some() {
            return self.program.inferred_result(id).unwrap_or_else(|problem| self.adopt(&[problem]).ty);
        }
        // A recursive template: its `Generic` result is taken to be that of its members or arguments.
        let open = chosen
            .signature
            .parameters
            .iter()
            .zip(key.specialised)
            .find(|(parameter, _)| parameter.wanted.exact().is_none());
        let generic = match open {
            _ if let Some(generic) = self.program.scope_of(chosen.file, chosen.owner).generic => generic,
            Some((parameter, &ty)) if parameter.wanted == Wanted::AnyOf(Template::List) => {
                self.element_type(ty).unwrap_or(ty)
            }
            Some((_, &ty)) => ty,
            None => TypeId::NUMBER,
        };
        let wanted = chosen.signature.result;
        let fitting =
            [key.owner].iter().chain(key.specialised).copied().find(|&ty| self.program.accepts_as_is(wanted, ty));
        let assumed = match (self.function.result, wanted) {
            (Wanted::Exact(known), _) if self.function.id == Some(id) => known,
            (_, Wanted::AnyOf(_)) => fitting.unwrap_or_else(|| self.program.list_of(generic)),
            _ => generic,
        };
        *self.program.assumed_results.entry(id).or_insert(assumed)
    }
}
