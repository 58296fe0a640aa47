//! Builds values from a type's name: default instances, constructors, copies and collections.

use smallvec::{SmallVec, smallvec};
use strict_abi::Primitive;
use strict_syntax::ast::{self, TypeKind};

use crate::body::calls::CallSite;
use crate::body::calls::arguments::{Bound, Given, Matching, Mismatch};
use crate::body::{Checker, Role};
use crate::declarations::{File, Named, Parameter, Template, Wanted};
use crate::functions::Key;
use crate::messages::Error;
use crate::tree::{Kind, Node, Steps};
use crate::types::{Field, Type, TypeId};

type Parameters<'a> = SmallVec<[Parameter<'a>; 4]>;

impl<'a> Checker<'_, 'a> {
    /// What a bare type name means: empty, with defaults, and not checked against constraints.
    pub fn default_instance(&mut self, ty: TypeId) -> Node<'a> {
        match self.program.types.get(ty) {
            Type::Number | Type::Character => self.tree.node(Kind::Number(0.0), ty),
            Type::Boolean => self.tree.boolean(false),
            Type::Text => self.tree.text(""),
            Type::Decimal => self.decimal_literal("0"),
            Type::List(_) => self.tree.list(&[], ty),
            Type::Dictionary(..) => self.tree.node(Kind::EmptyDictionary, ty),
            Type::Record(..) | Type::Tuple(_) => {
                let fields = self.members(ty).fields;
                let mut values = Steps::new();
                fields.iter().for_each(|field| values.push(self.omitted(ty, field)));
                self.tree.record(ty, &values)
            }
            Type::Trait(_) | Type::Union(_) if !self.program.has_empty_value(ty) => {
                let hint = self.valueless_type_hint(ty);
                self.error_with_hint(self.tree.span, Error::NoDefaultInstance { ty }, hint)
            }
            Type::Error | Type::Never => self.new_error(&[]),
            _ => self.tree.node(Kind::Nothing, ty),
        }
    }

    /// What a member is when a new instance leaves it out. Unlike in a default instance, its own members are checked.
    pub fn left_out(&mut self, owner: TypeId, field: &Field) -> Node<'a> {
        if !self.program.takes_defaults_of_its_type(owner, field) {
            return self.omitted(owner, field);
        }
        if let Err(refused) = self.expand() {
            return refused;
        }
        self.deeper(|checker| checker.built_of(field.ty, Bound::new()))
    }

    fn omitted(&mut self, owner: TypeId, field: &Field) -> Node<'a> {
        if field.required {
            return self.tree.node(Kind::Unset, field.ty);
        }
        let file = self.program.file_of(owner);
        let Some(file) = file.filter(|file| file.member(field.member).declaration.default.is_some()) else {
            if self.program.has_all_defaults(field.ty)
                && let Err(refused) = self.expand()
            {
                return refused;
            }
            return self.deeper(|checker| checker.default_instance(field.ty));
        };
        let id = self.program.functions.id(Key::MemberValue(file.id, field.member));
        let value = match self.program.check(id) {
            Some(checked) if let Some(literal) = checked.literal() => self.tree.node(literal, checked.function.result),
            _ => {
                let ty = self.program.inferred_result(id).unwrap_or_else(|problem| self.adopt(&[problem]).ty);
                self.tree.call(id, &[], ty)
            }
        };
        // In a generic type the default was checked for other type arguments.
        self.converted(value, field.ty)
    }

    pub fn construction(&mut self, named: Named, call: CallSite<'a>) -> Node<'a> {
        if let Named::Template(template) = named
            && let Some(ty) = self.applied_template(template, call.arguments)
        {
            return self.default_instance(ty);
        }
        if let Some(refused) = self.refuse_types_as_arguments(named, call) {
            return refused;
        }
        let known = match named {
            Named::Template(template) => call.expected.filter(|&ty| self.program.template_of(ty) == Some(template)),
            _ => Some(self.program.type_without_arguments(named)),
        };
        let mut parameters = match known.map(|ty| (ty, self.program.types.get(ty))) {
            Some((_, Type::Dictionary(key, mapped))) => {
                let wanted = Wanted::Exact(self.program.tuple_of(&[key, mapped]));
                SmallVec::from_elem(Parameter { name: "pair", wanted, optional: false }, call.arguments.len())
            }
            Some((ty, _)) => self.constructor_parameters(ty),
            None => Parameters::new(),
        };
        let builders = known.and_then(|ty| Some((ty, self.program.own_methods(ty, "from")?)));
        let builders = builders.map(|(ty, first)| self.overloads(ty, first)).unwrap_or_default();
        let has_builders = builders.iter().any(|builder| match builder.signature.parameters {
            [only] if only.wanted.exact().is_none_or(|ty| self.element_type(ty).is_some()) => true,
            parameters => parameters.len() >= call.arguments.len(),
        });
        // The original in a copy is not a member, and named arguments find their own parameter.
        let candidates = builders.iter().map(|builder| builder.signature.parameters).chain([&parameters[..]]);
        let given = self.given_among(call.arguments, if has_builders { &[] } else { &parameters }, candidates);
        let nodes = || given.iter().map(|argument| argument.node).collect::<Steps>();
        if given.iter().any(|argument| argument.node.ty == TypeId::UNKNOWN) && (known.is_none() || has_builders) {
            return self.tree.unknown();
        }
        let ty = match (named, known) {
            (Named::Template(Template::Dictionary), _) => return self.dictionary(&nodes(), known),
            (_, Some(ty)) => ty,
            (Named::Template(Template::Record(file)), None) => {
                let file = self.program.file(file);
                self.inferred_instance(file, &given)
            }
            _ => {
                let literal = self.literal(&nodes());
                return self.as_any_list(literal);
            }
        };
        if known.is_none() {
            parameters = self.constructor_parameters(ty);
        }
        if self.is_indexing {
            self.note_member_labels(ty, call.arguments);
        }
        match self.construct(ty, &given).or_else(|mismatch| self.construct_with_defaults(ty, &given, mismatch)) {
            Ok(node) => node,
            Err(_) if !self.members(ty).problems.is_empty() || ty == TypeId::UNKNOWN => self.tree.unknown(),
            Err(mismatch) => {
                let hint = self.constructor_hint(ty, &parameters, &given);
                self.report_arguments(call.name, mismatch, &parameters, hint)
            }
        }
    }

    fn constructor_parameters(&mut self, ty: TypeId) -> Parameters<'a> {
        match self.program.types.get(ty) {
            Type::Record(..) | Type::Character => {
                let fields = self.program.members(ty).fields.iter();
                let parameter = |field: &Field<'a>| Parameter {
                    name: field.name,
                    wanted: Wanted::Exact(field.ty),
                    optional: !field.required && !self.program.takes_defaults_of_its_type(ty, field),
                };
                fields.map(parameter).collect()
            }
            _ => [Parameter { name: "value", wanted: Wanted::Exact(ty), optional: false }].into_iter().collect(),
        }
    }

    /// A copy with changes, a call of `from`, or the member-wise form, whichever fits first.
    pub fn construct(&mut self, ty: TypeId, given: &[Given<'a>]) -> Result<Node<'a>, Mismatch<'a>> {
        let parameters = self.constructor_parameters(ty);
        if let (TypeId::DECIMAL, [Given { name: None, node }]) = (ty, given)
            && let Some(decimal) = self.cast(*node, ty)
        {
            return Ok(decimal);
        }
        if !matches!(self.program.types.get(ty), Type::Record(..) | Type::Character) {
            return self.bind(&parameters, given, Matching::Converting).map(|bound| bound[0].1);
        }
        let is_named = |argument: &Given| argument.name.is_some();
        if let [Given { name: None, node: original }, changes @ ..] = given
            && original.ty == ty
            && changes.iter().all(is_named)
            && !changes.is_empty()
        {
            return self.copy(*original, parameters, changes);
        }
        if let (TypeId::CHARACTER, [Given { name: None, node: text @ Node { ty: TypeId::TEXT, .. } }]) = (ty, given) {
            return Ok(self.converted(*text, ty));
        }
        let is_inside_builder = self.function.role == Role::Building
            && self.program.file_of(ty).is_some_and(|file| file.id == self.file.id);
        let builders = self.program.own_methods(ty, "from").filter(|_| !is_inside_builder);
        let builders = builders.map(|first| self.overloads(ty, first)).unwrap_or_default();
        let mut stored: SmallVec<[Given; 4]> =
            given.iter().filter(|argument| !self.program.is_base_type(argument.node.ty, "Logger")).copied().collect();
        self.cut_for_bytes(ty, &parameters, &mut stored);
        let mut mismatch = None;
        for matching in [Matching::Exact, Matching::Converting] {
            // `Radians(degrees)` converts, and does not merely move the number from one wrapper to the other.
            if let ([Given { name: None, node }], Matching::Converting) = (given, matching)
                && (node.ty == TypeId::DECIMAL || self.program.only_field(node.ty).is_some())
                && let Some(converted) =
                    self.own_conversion(*node, ty).or_else(|| self.wrapped_decimal_as_json(*node, ty))
            {
                return Ok(converted);
            }
            let builder_mismatch = match self.first_fitting(&builders, given, matching) {
                Ok((chosen, bound)) => {
                    if self.is_indexing {
                        self.note_labels(chosen, given.iter().filter_map(|argument| argument.name));
                    }
                    return Ok(self.invoke(self.tree.nothing(), chosen, bound));
                }
                Err(mismatch) => mismatch,
            };
            mismatch = match self.try_bind(&parameters, &stored, matching) {
                Ok(bound) => return Ok(self.built_of(ty, bound)),
                Err(mismatch @ Mismatch::Type { .. }) => Some(mismatch),
                Err(mismatch) => builder_mismatch.or(Some(mismatch)),
            };
        }
        match given {
            [only] if only.node.ty == ty => Ok(only.node),
            _ => Err(mismatch.expect("both attempts failed")),
        }
    }

    /// Leaves out the members whose types have defaults for everything. This is tried last, and only where the type is
    /// named, so that it never decides which `from`, overload or conversion is meant.
    fn construct_with_defaults(
        &mut self,
        ty: TypeId,
        given: &[Given<'a>],
        mismatch: Mismatch<'a>,
    ) -> Result<Node<'a>, Mismatch<'a>> {
        let (mut parameters, fields) = (self.constructor_parameters(ty), self.program.members(ty).fields);
        if !fields.iter().any(|field| self.program.takes_defaults_of_its_type(ty, field)) {
            return Err(mismatch);
        }
        for (parameter, field) in parameters.iter_mut().zip(fields) {
            parameter.optional = !field.required;
        }
        match self.try_bind(&parameters, given, Matching::Converting) {
            Ok(bound) => Ok(self.built_of(ty, bound)),
            Err(other) => Err(if matches!(mismatch, Mismatch::Missing(_)) { other } else { mismatch }),
        }
    }

    pub fn built_of(&mut self, ty: TypeId, bound: Bound<'a>) -> Node<'a> {
        let fields = self.members(ty).fields;
        let mut steps = Steps::new();
        let ordered = self.in_order(bound, fields.len(), &mut steps);
        let values: Steps = ordered
            .into_iter()
            .zip(fields)
            .map(|(value, field)| value.unwrap_or_else(|| self.left_out(ty, field)))
            .collect();
        let record = self.constrained_anew(self.tree.record(ty, &values), None);
        self.tree.after(steps, record)
    }

    fn copy(
        &mut self,
        original: Node<'a>,
        mut parameters: Parameters<'a>,
        changes: &[Given<'a>],
    ) -> Result<Node<'a>, Mismatch<'a>> {
        parameters.iter_mut().for_each(|parameter| parameter.optional = true);
        let mut changes = SmallVec::<[Given; 4]>::from_slice(changes);
        self.cut_for_bytes(original.ty, &parameters, &mut changes);
        let bound = self.bind(&parameters, &changes, Matching::Converting)?;
        let copy =
            self.tree.node(Kind::Copy(self.tree.boxed(original), self.arena.alloc_slice_copy(&bound)), original.ty);
        Ok(self.constrained_anew(copy, None))
    }

    /// The generic type whose members the arguments fit.
    fn inferred_instance(&mut self, file: &'a File<'a>, given: &[Given<'a>]) -> TypeId {
        let template = Template::Record(file.id);
        if let [Given { name: None, node: original }, Given { name: Some(_), .. }, ..] = given
            && self.program.template_of(original.ty) == Some(template)
        {
            return original.ty;
        }
        let default = self.program.own_type(file);
        let members = self.program.members(default);
        let mut arguments = Vec::new();
        for &member in file.generic_members {
            let declaration = file.member(member).declaration;
            let position = members.field_of(member).map(|position| position as usize);
            let named =
                given.iter().find(|argument| argument.name.is_some_and(|name| name.text == declaration.name.text));
            let argument =
                named.or(position.and_then(|position| given.get(position)).filter(|argument| argument.name.is_none()));
            let written = declaration.declared.unwrap_or_else(|| self.program.implied_type(declaration.name));
            let is_collected = members.fields.len() == 1 && given.len() > 1;
            let ty =
                argument.map(|argument| argument.node).filter(|node| !node.is_void()).map(|node| match is_collected {
                    true => node.ty,
                    false if file.is_base("Set") && self.program.is_base_type(node.ty, "Range") => TypeId::NUMBER,
                    false => self.generic_within(written, node.ty).unwrap_or(node.ty),
                });
            arguments.push(ty.unwrap_or(TypeId::NUMBER));
        }
        self.program
            .instantiate(template, &arguments, (self.file, self.tree.span))
            .unwrap_or_else(|problem| self.adopt(&[problem]).ty)
    }

    /// The part of `actual` that stands where `written` says `Generic`.
    fn generic_within(&mut self, written: &ast::Type, actual: TypeId) -> Option<TypeId> {
        let (written_parts, actual_parts): (_, SmallVec<[TypeId; 2]>) =
            match (written.kind, self.program.types.get(actual)) {
                (TypeKind::Named { name: ast::Name { text: "Generic", .. }, .. }, _) => return Some(actual),
                (TypeKind::Named { name: ast::Name { text: "Generics", .. }, .. }, _) => {
                    return self.element_type(actual);
                }
                (TypeKind::Named { arguments, .. }, Type::List(element)) => (arguments, smallvec![element]),
                (TypeKind::Named { arguments, .. }, Type::Dictionary(key, mapped)) => (arguments, [key, mapped].into()),
                (TypeKind::Named { arguments: written, .. }, Type::Record(_, parts))
                | (TypeKind::Tuple(written), Type::Tuple(parts)) => (written, parts.into()),
                (TypeKind::Union(written), Type::Union(&[.., last])) => {
                    (written, SmallVec::from_elem(last, written.len()))
                }
                (TypeKind::Union(written), _) => (written, SmallVec::from_elem(actual, written.len())),
                _ => return None,
            };
        written_parts.iter().zip(actual_parts).find_map(|(written, actual)| self.generic_within(written, actual))
    }

    /// `Dictionary(("red", 3), ("blue", 4))`, or a dictionary of a list of pairs.
    fn dictionary(&mut self, pairs: &[Node<'a>], expected: Option<TypeId>) -> Node<'a> {
        if pairs.iter().any(Node::is_void) {
            return self.tree.abandoned(pairs);
        }
        let is_list_of_pairs = |checker: &mut Self, list: Node| {
            checker.element_type(list.ty).is_some_and(|pair| checker.pair_types(pair).is_some())
        };
        let list = Some(pairs[0]).filter(|&list| {
            pairs.len() == 1
                && is_list_of_pairs(self, list)
                && self.literal_elements(list).is_none_or(|elements| elements.len() != 2)
        });
        let first = list.and_then(|list| self.element_type(list.ty)).unwrap_or(pairs[0].ty);
        let (key, mapped) = match (expected.map(|ty| self.program.types.get(ty)), self.pair_types(first)) {
            (Some(Type::Dictionary(key, mapped)), _) | (_, Some((key, mapped))) => (key, mapped),
            _ => return self.error(pairs[0].span, Error::DictionaryWithoutPairs),
        };
        let ty = self.program.compound(Type::Dictionary(key, mapped));
        let mut steps = Steps::new();
        let table = self.tree.stored(self.tree.node(Kind::EmptyDictionary, ty), &mut steps);
        let insert = |checker: &mut Self, pair: Node<'a>| {
            let mut steps = Steps::new();
            let [key_part, mapped_part] = checker.taken_apart(pair, 2, &mut steps)[..] else {
                unreachable!("two parts were asked for")
            };
            let arguments =
                [checker.tree.local(table), checker.converted(key_part, key), checker.converted(mapped_part, mapped)];
            let insertion =
                checker.tree.assign(arguments[0], checker.tree.primitive_as(Primitive::DictionarySet, &arguments, ty));
            checker.tree.after(steps, insertion)
        };
        match list {
            Some(list) => steps.push(self.for_each_element(list, insert)),
            None => steps.extend(pairs.iter().map(|&pair| insert(self, pair))),
        }
        Node {
            changes_locals: pairs.iter().any(|pair| pair.changes_locals),
            ..self.tree.after(steps, self.tree.local(table))
        }
    }

    fn pair_types(&self, pair: TypeId) -> Option<(TypeId, TypeId)> {
        match self.program.types.get(pair) {
            Type::Tuple(&[key, mapped]) => Some((key, mapped)),
            Type::List(element) => Some((element, element)),
            _ => None,
        }
    }
}
