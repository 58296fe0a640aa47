//! What an unqualified name means, with and without arguments.

use strict_abi::BUILT_IN_ERRORS;
use strict_syntax::ast::{Argument, Expression, ExpressionKind, MemberKind, Name, Operator};

use crate::body::calls::CallSite;
use crate::body::expressions::type_names::without_mutable;
use crate::body::values::decimal::hides_digits;
use crate::body::{Checker, Role};
use crate::declarations::{File, Found, Item, Named, Template, Unresolved, Wanted, is_capitalised};
use crate::functions::Key;
use crate::generated::reflection::Reflection;
use crate::messages::Error;
use crate::sources::{FileId, Lookup, Reach};
use crate::tree::{Kind, Node, Steps};
use crate::types::TypeId;

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Binding(usize),
    /// `value`, and `outer` for the given number of loops further out.
    Value(usize),
    Index,
    /// A name of the instance, its own or forwarded.
    Own(Found<'a>),
    /// A name of the loop's element, or of the value that a constraint is about.
    OfElement(Node<'a>, Found<'a>),
    Logger,
    /// `Code`, which every value has.
    Code,
    /// `Members`, `Parsed` or `Usage` of the instance.
    Reflection(Reflection),
    /// `Mutable(x)`, which is `x`.
    Mutable,
    Type(Named),
    /// The type of a bare `Error`, or a built-in error's name.
    Error,
    Unresolved(Unresolved<'a>),
}

/// What `Stack(Numbers)` means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TemplateReading {
    /// An empty stack of Numbers, as its `Code` reads.
    ValueFirst,
    /// The type that it is in a declaration. This holds within `List(...)` and `Dictionary(...)`.
    Type,
}

impl<'a> Checker<'_, 'a> {
    pub fn meaning(&mut self, name: &'a str) -> Meaning<'a> {
        if let Some(meaning) = self.constrained.and_then(|value| self.offered_by(value, name, &[])) {
            return meaning;
        }
        if let Some(meaning) = self.variable_named(name) {
            return meaning;
        }
        let own = self.own_item(name);
        if let Some(item @ (Item::Field(_) | Item::Elements | Item::Characters)) = own {
            return Meaning::Own(Found { path: &[], item });
        }
        (self.current_element().and_then(|element| self.offered_by(element, name, &[])))
            .or(own.map(|item| Meaning::Own(Found { path: &[], item })))
            .or_else(|| self.forwarded(name))
            .unwrap_or_else(|| {
                let global = self.global_meaning(name);
                self.or_last_ranked(global, name, &[])
            })
    }

    /// A name that means nothing else may be one of the library's that rank last.
    fn or_last_ranked(&mut self, meaning: Meaning<'a>, name: &'a str, arguments: &[Argument]) -> Meaning<'a> {
        if !matches!(meaning, Meaning::Unresolved(Unresolved::Missing)) || !is_capitalised(name) {
            return meaning;
        }
        if let Some(element) = self.constrained.or(self.current_element())
            && let Some(found) = self.program.find(element.ty, name)
            && let Some(offered) = self.usable(element, found, arguments)
        {
            return offered;
        }
        self.find_forwarded(name).map_or(meaning, Meaning::Own)
    }

    /// What hides a library type that ranks last, where it is applied. A member of that very type does not.
    fn hiding_type(&mut self, named: Named, name: &'a str, arguments: &[Argument]) -> Option<Meaning<'a>> {
        if !self.program.named_type_ranks_last(named) {
            return None;
        }
        let element = self.constrained.or(self.current_element());
        let meaning = (self.own_item(name).map(|item| Meaning::Own(Found { path: &[], item })))
            .or_else(|| self.offered_by(element?, name, arguments))
            .or_else(|| self.forwarded(name))?;
        let (ty, found) = match meaning {
            Meaning::OfElement(element, found) => (element.ty, found),
            Meaning::Own(found) => (self.owner, found),
            _ => return None,
        };
        let Item::Field(position) = found.item else { return Some(meaning) };
        let holder = self.holder_type(ty, found);
        let held = self.program.members(holder).fields[position as usize].ty;
        let is_that_type = match named {
            Named::Template(template) => self.program.template_of(held) == Some(template),
            _ => named == Named::Type(held),
        };
        (!is_that_type).then_some(meaning)
    }

    pub fn applied_meaning(&mut self, name: &'a str, arguments: &'a [Argument<'a>]) -> Meaning<'a> {
        let own = |item| Meaning::Own(Found { path: &[], item });
        if let Some(first) = self.program.own_methods(self.owner, name) {
            return own(Item::Methods(first));
        }
        if let Some(meaning) = self.variable_named(name) {
            return meaning;
        }
        let declared = self.program.declared(self.file, name).member;
        if let Some(member) = declared.filter(|&member| self.file.member(member).kind == MemberKind::Constant) {
            return own(Item::Constant(member));
        }
        let global = self.global_meaning(name);
        if let Meaning::Type(named) = global
            && let Some(hiding) = self.hiding_type(named, name, arguments)
        {
            return hiding;
        }
        if matches!(global, Meaning::Type(Named::Type(_) | Named::Template(_)) | Meaning::Mutable) || name == "Error" {
            return global;
        }
        match (self.own_item(name), global) {
            (Some(item), _) => own(item),
            (None, Meaning::Type(_)) => global,
            (None, _) => (self.constrained.or(self.current_element()))
                .and_then(|element| self.offered_by(element, name, arguments))
                .or_else(|| self.forwarded(name))
                .unwrap_or_else(|| self.or_last_ranked(global, name, arguments)),
        }
    }

    fn variable_named(&mut self, name: &'a str) -> Option<Meaning<'a>> {
        match name {
            "value" if self.constrained.is_some() => Some(Meaning::Value(0)),
            _ if let Some(position) = self.scope.find(name) => Some(Meaning::Binding(position)),
            "value" if self.loops.depth() == 0 && self.program.declared(self.file, name).member.is_some() => None,
            "value" => Some(Meaning::Value(0)),
            "index" if self.loops.index.is_some() => Some(Meaning::Index),
            "outer" => Some(Meaning::Value(1)),
            _ => None,
        }
    }

    fn own_item(&mut self, name: &'a str) -> Option<Item> {
        self.program.own_item(self.owner, name)
    }

    fn forwarded(&mut self, name: &'a str) -> Option<Meaning<'a>> {
        self.find_forwarded(name).filter(|&found| !self.program.ranks_last(self.owner, name, found)).map(Meaning::Own)
    }

    fn find_forwarded(&mut self, name: &'a str) -> Option<Found<'a>> {
        // A default may be what decides the members' types.
        if self.function.role == Role::Constant { None } else { self.program.find_forwarded(self.owner, name) }
    }

    pub fn offered_by(&mut self, element: Node<'a>, name: &'a str, arguments: &[Argument]) -> Option<Meaning<'a>> {
        let found = self.program.find_leading(element.ty, name)?;
        self.usable(element, found, arguments)
    }

    fn usable(&mut self, element: Node<'a>, found: Found<'a>, arguments: &[Argument]) -> Option<Meaning<'a>> {
        // A method that needs arguments must not hide a name that is used without any.
        if let (Item::Methods(first) | Item::CharacterMethods(first), []) = (found.item, arguments) {
            let holder = self.holder_type(element.ty, found);
            let file = self.program.file_of(holder)?;
            let needs_none = |index| file.method(index).parameters.iter().all(|parameter| parameter.default.is_some());
            file.overloads(Some(first)).find(|&index| needs_none(index))?;
        }
        Some(Meaning::OfElement(element, found))
    }

    fn global_meaning(&mut self, name: &'a str) -> Meaning<'a> {
        match name {
            "logger" => Meaning::Logger,
            "Code" if !self.has_near_type(name) => Meaning::Code,
            "Mutable" => Meaning::Mutable,
            "Error" => Meaning::Error,
            "Generic" if let Some(ty) = self.generic_type() => Meaning::Type(Named::Type(ty)),
            "Generics" if let Some(ty) = self.generic_type() => Meaning::Type(Named::Type(self.program.list_of(ty))),
            _ if BUILT_IN_ERRORS.contains(&name) && !self.has_near_type(name) => Meaning::Error,
            _ if is_capitalised(name) => match self.program.type_named(self.file, name) {
                Ok(named) => Meaning::Type(named),
                Err(Unresolved::Missing)
                    if self.function.role != Role::Constant
                        && let Some(method) = self.reflection(self.owner, name) =>
                {
                    Meaning::Reflection(method)
                }
                Err(why) => Meaning::Unresolved(why),
            },
            _ if self.is_logger_member(name) => Meaning::Logger,
            _ => Meaning::Unresolved(Unresolved::Missing),
        }
    }

    /// What `Generic` stands for in code: the type's argument, or else that of the method's first open parameter.
    fn generic_type(&mut self) -> Option<TypeId> {
        self.program.scope_of(self.file, self.owner).generic.or_else(|| {
            let parameters =
                self.program.signature(self.owner, self.method.filter(|_| self.function.is_template)?).parameters;
            let is_open = |wanted| matches!(wanted, Wanted::Anything | Wanted::AnyOf(Template::List));
            let open = parameters.iter().find(|parameter| is_open(parameter.wanted))?;
            let ty = self.tree.local(self.scope.bindings()[self.scope.find(open.name)?].local).ty;
            if open.wanted == Wanted::Anything { Some(ty) } else { self.element_type(ty) }
        })
    }

    fn has_near_type(&self, name: &str) -> bool {
        self.program.sources.find_type(self.file.id, name, Reach::Near) != Lookup::Missing
    }

    fn is_logger_member(&self, name: &'a str) -> bool {
        let member = self.program.declared(self.file, name).member.map(|member| self.file.member(member));
        member
            .and_then(|member| member.declaration.declared)
            .is_some_and(|written| self.file.text(written.span) == "Logger")
    }

    pub fn name(&mut self, text: &'a str, expected: Option<TypeId>) -> Node<'a> {
        let meaning = self.meaning(text);
        let node = self.read(meaning, CallSite::new(Name { text, span: self.tree.span }, &[], expected));
        self.guarded(text, node)
    }

    pub fn apply(
        &mut self,
        callee: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
        expected: Option<TypeId>,
    ) -> Node<'a> {
        match callee.kind {
            ExpressionKind::Name(text) => {
                let meaning = self.applied_meaning(text, arguments);
                if matches!(meaning, Meaning::Binding(_) | Meaning::Value(_) | Meaning::Index) || self.is_guarded(text)
                {
                    let container = self.expression(callee);
                    return self.indexed(container, arguments);
                }
                self.read(meaning, CallSite::new(Name { text, span: callee.span }, arguments, expected))
            }
            ExpressionKind::Dot(receiver, name) => self.dot(receiver, *name, arguments, expected),
            _ => {
                let container = self.expression(callee);
                self.indexed(container, arguments)
            }
        }
    }

    pub fn read(&mut self, meaning: Meaning<'a>, call: CallSite<'a>) -> Node<'a> {
        if self.is_indexing {
            self.note_meaning(meaning, call);
        }
        let node = match meaning {
            Meaning::Binding(position) => self.read_binding(position),
            Meaning::Value(levels) => self.value_outside(levels),
            Meaning::Index => self.tree.local(self.loops.index.expect("`index` has this meaning only in a loop")),
            Meaning::Own(Found { item: Item::Constant(member), path: [] }) => self.constant(self.file, member),
            Meaning::Own(found) => {
                if !found.path.is_empty() {
                    self.note_instance_read();
                }
                let instance = Node { span: call.name.span, ..self.instance() };
                return self.use_found(instance, found, CallSite { is_unqualified: found.path.is_empty(), ..call });
            }
            Meaning::OfElement(element, found) => {
                return self.use_found(Node { span: call.name.span, ..element }, found, call);
            }
            Meaning::Logger => match self.base_type("Logger") {
                Some(logger) => self.default_instance(logger),
                None => self.error(call.name.span, Error::NoLogger),
            },
            Meaning::Code => {
                let value = self.value_outside(0);
                self.tree.code_of(value)
            }
            Meaning::Reflection(method) => {
                let instance = self.instance();
                return self.call_reflection(instance, method, call);
            }
            Meaning::Mutable => match call.arguments {
                [only] => return self.expression_toward(&only.value, call.expected),
                _ => self.error(self.tree.span, Error::MutableWithoutValue),
            },
            Meaning::Type(named) if call.arguments.is_empty() => self.bare_type(named, call.expected),
            Meaning::Type(named) => return self.construction(named, call),
            Meaning::Error if call.name.text == "Error" => return self.new_error(call.arguments),
            Meaning::Error => self.tree.fail(call.name.text),
            Meaning::Unresolved(why) => self.unknown_name(call, why),
        };
        self.indexed(node, call.arguments)
    }

    pub fn base_type(&mut self, name: &str) -> Option<TypeId> {
        let file = self.program.file(self.program.sources.base_type(name)?);
        Some(self.program.own_type(file))
    }

    pub fn instance(&mut self) -> Node<'a> {
        match self.instance {
            Some(local) => self.tree.local(local),
            None => self.default_instance(self.owner),
        }
    }

    /// The `value` that many loops further out.
    pub fn value_outside(&mut self, levels: usize) -> Node<'a> {
        if let (Some(value), 0) = (self.constrained, levels) {
            return value;
        }
        if let Some(local) = self.loops.value(levels) {
            return self.guarded_element(local);
        }
        self.note_instance_read();
        let instance = self.instance();
        match self.own_item("value") {
            Some(Item::Field(position)) => self.field(instance, position),
            _ => instance,
        }
    }

    /// The type that a bare name stands for as a value.
    pub fn bare_type(&mut self, named: Named, expected: Option<TypeId>) -> Node<'a> {
        let ty = match (named, expected) {
            (Named::Template(template), Some(ty)) if self.program.template_of(ty) == Some(template) => ty,
            _ => self.program.type_without_arguments(named),
        };
        self.default_instance(ty)
    }

    /// The type that an expression names, if it is no value.
    pub fn named_type(&mut self, expression: &'a Expression<'a>) -> Option<Named> {
        let named = self.type_named_by(expression)?;
        if self.is_indexing
            && let ExpressionKind::Name(text) = expression.kind
        {
            self.program.note_type(self.file, Name { text, span: expression.span }, named);
        }
        Some(named)
    }

    fn type_named_by(&mut self, expression: &'a Expression<'a>) -> Option<Named> {
        match expression.kind {
            ExpressionKind::Name(name) if is_capitalised(name) => match self.meaning(name) {
                Meaning::Type(named) => Some(named),
                _ => None,
            },
            ExpressionKind::Dot(&Expression { kind: ExpressionKind::Name("outer"), .. }, name) => {
                self.hidden_type(0, name.text)
            }
            ExpressionKind::Apply(&Expression { kind: ExpressionKind::Name(name), .. }, arguments @ [first, ..])
                if is_capitalised(name) && is_capitalised(self.file.text(first.value.span).trim_start_matches('(')) =>
            {
                match self.applied_meaning(name, arguments) {
                    Meaning::Type(Named::Template(template)) => {
                        self.applied_template(template, arguments).map(Named::Type)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The type that `outer.Name` means, unless a loop's element that many levels out is meant.
    pub fn hidden_type(&mut self, levels: usize, name: &'a str) -> Option<Named> {
        let reaches_instance = self.loops.depth() <= levels + 1;
        let is_instance_name = self.loops.depth() > levels && self.program.find_leading(self.owner, name).is_some();
        let is_type = reaches_instance && !is_instance_name && self.scope.find("outer").is_none();
        is_type.then(|| self.program.type_named(self.file, name).ok()).flatten()
    }

    /// `List(Number)` and the like, if all arguments are types.
    pub fn applied_template(&mut self, template: Template, arguments: &'a [Argument<'a>]) -> Option<TypeId> {
        let reading =
            if matches!(template, Template::Record(_)) { TemplateReading::ValueFirst } else { TemplateReading::Type };
        self.template_instance(template, arguments, reading)
    }

    fn template_instance(
        &mut self,
        template: Template,
        arguments: &'a [Argument<'a>],
        reading: TemplateReading,
    ) -> Option<TypeId> {
        if arguments.len() != self.program.type_argument_count(template) {
            return None;
        }
        // No value is written with `Mutable` around a type.
        let is_marked = |argument: &'a Argument<'a>| !std::ptr::eq(without_mutable(&argument.value), &argument.value);
        let reading = if arguments.iter().any(is_marked) { TemplateReading::Type } else { reading };
        let types = arguments
            .iter()
            .map(|argument| self.type_argument(&argument.value, reading).filter(|_| argument.name.is_none()));
        let types = types.collect::<Option<Vec<TypeId>>>()?;
        if reading == TemplateReading::ValueFirst && types.iter().any(|&ty| self.element_type(ty).is_some()) {
            return None;
        }
        let instance = self.program.instantiate(template, &types, (self.file, self.tree.span));
        Some(instance.unwrap_or_else(|problem| self.adopt(&[problem]).ty))
    }

    /// The union, if the expression is written like `Text or None`.
    pub fn optional_type(&mut self, expression: &'a Expression<'a>) -> Option<TypeId> {
        let ExpressionKind::Binary(Operator::Or, _, [_, last]) = expression.kind else { return None };
        matches!(last.kind, ExpressionKind::Name("None"))
            .then(|| self.type_argument(expression, TemplateReading::Type))?
    }

    fn type_argument(&mut self, expression: &'a Expression<'a>, reading: TemplateReading) -> Option<TypeId> {
        let mut parts = |parts: &'a [Expression<'a>]| {
            parts
                .iter()
                .map(|part| self.deeper(|checker| checker.type_argument(part, reading)))
                .collect::<Option<Vec<_>>>()
        };
        match expression.kind {
            ExpressionKind::Apply(Expression { kind: ExpressionKind::Name("Mutable"), .. }, [_]) => {
                self.type_argument(without_mutable(expression), TemplateReading::Type)
            }
            ExpressionKind::Group(inner) => self.type_argument(inner, reading),
            ExpressionKind::Name("Error") => Some(TypeId::ERROR),
            ExpressionKind::List(elements @ [_, _, ..]) => parts(elements).map(|parts| self.program.tuple_of(&parts)),
            ExpressionKind::Binary(Operator::Or, _, sides) => parts(sides).map(|parts| self.program.union_of(&parts)),
            ExpressionKind::Apply(&Expression { kind: ExpressionKind::Name(name), .. }, arguments)
                if reading == TemplateReading::Type
                    && let Meaning::Type(Named::Template(template)) = self.applied_meaning(name, arguments) =>
            {
                self.deeper(|checker| checker.template_instance(template, arguments, reading))
            }
            _ => self.named_type(expression).map(|named| self.program.type_without_arguments(named)),
        }
    }

    fn unknown_name(&mut self, call: CallSite<'a>, why: Unresolved<'a>) -> Node<'a> {
        if matches!(why, Unresolved::Ambiguous(_)) {
            let problem = self.program.unresolved_type(self.file, call.name, why);
            return self.adopt(&[problem]);
        }
        // The name may be one that a broken declaration or a broken loop would have offered.
        let is_element_unknown = self.current_element().is_some_and(|element| element.ty == TypeId::UNKNOWN);
        let broken = if self.function.role == Role::Constant { &[] } else { self.program.members(self.owner).problems };
        if is_element_unknown || !broken.is_empty() || !self.file.problems.is_empty() {
            return self.adopt(if broken.is_empty() { self.file.problems } else { broken });
        }
        let hint = self.unknown_name_hint(call);
        self.error_with_hint(call.name.span, Error::NoSuchName { name: call.name.text }, hint)
    }

    /// A constant's value. Literals and named errors stand in place.
    pub fn constant(&mut self, file: &'a File<'a>, member: u32) -> Node<'a> {
        let id = self.program.functions.id(Key::MemberValue(file.id, member));
        let ty = self.program.inferred_result(id).unwrap_or_else(|problem| self.adopt(&[problem]).ty);
        let written = file.member(member).declaration.default.map_or("", |value| file.text(value.span));
        match self.program.checked(id) {
            Some(checked)
                if let Some(Kind::Number(number)) = checked.literal()
                    && hides_digits(written, number) =>
            {
                self.tree.read_constant(id, ty)
            }
            Some(checked) if let Some(literal) = checked.literal() => self.tree.node(literal, ty),
            Some(checked) if let Some(name) = checked.function.body.literal_error_name() => self.tree.fail(name),
            _ => self.tree.read_constant(id, ty),
        }
    }

    /// The values of an enum.
    pub fn constants_of(&mut self, file: FileId) -> Steps<'a> {
        let file = self.program.file(file);
        (0..file.members.len() as u32).map(|member| self.constant(file, member)).collect()
    }
}
