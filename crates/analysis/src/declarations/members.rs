//! What a type stores, and which traits it implements.

use strict_abi::Storage;

use super::storage::storage_of_member;
use strict_syntax::ast::{self, MemberKind, TypeKind};
use strict_syntax::{Rule, limits};

use super::{File, FileKind, MethodHeader, TypeScope};
use crate::checked::Problem;
use crate::functions::Key;
use crate::messages::Error;
use crate::program::Program;
use crate::sources::FileId;
use crate::types::{Field, Layout, Type, TypeId};

#[derive(Clone, Copy, Default)]
pub(crate) struct Members<'a> {
    pub fields: &'a [Field<'a>],
    pub traits: &'a [TypeId],
    /// Nothing can be built of a type with these.
    pub problems: &'a [Problem<'a>],
}

impl Members<'_> {
    /// The position among the fields of the file's member, if it is stored.
    pub fn field_of(&self, member: u32) -> Option<u32> {
        self.fields.binary_search_by_key(&member, |field| field.member).ok().map(|position| position as u32)
    }
}

enum Role {
    Stores(TypeId),
    Implements(TypeId),
    /// `has logger` and `has iterator`.
    StoresNothing,
}

impl<'a> Program<'a> {
    pub(crate) fn members(&mut self, ty: TypeId) -> Members<'a> {
        let (file, arguments) = match self.types.get(ty) {
            Type::Record(file, arguments) => (file, arguments),
            Type::Tuple(parts) => return self.tuple_members(ty, parts),
            _ => return Members { fields: self.types.layout(ty).fields, ..Members::default() },
        };
        let lay_out = |program: &mut Self| program.lay_out(ty, file, arguments);
        self.memoised_unless_cyclic(|memos| &mut memos.members, ty, lay_out).unwrap_or_else(|| {
            let problem = self.contains_itself(ty);
            Members { problems: self.arena.alloc_slice_copy(&[problem]), ..Members::default() }
        })
    }

    fn lay_out(&mut self, ty: TypeId, file: FileId, arguments: &[TypeId]) -> Members<'a> {
        let file = self.file(file);
        self.laying_out.push((ty, 0));
        let members = self.deeper(|program| program.record_members(ty, file, arguments));
        self.laying_out.pop();
        let own_text = self.own_text_method(file).is_some();
        let shows_field_alone = file.kind != FileKind::Trait
            && matches!(members.fields, [only] if file.member(only.member).declaration.declared.is_none_or(|written| {
                file.text(written.span).eq_ignore_ascii_case(only.name)
            }) && file.member(only.member).declaration.default.is_none());
        let method = self.types.method_behind(ty).map(|(_, name)| name);
        let names_fields = self.has_builder_taking(file, members.fields);
        let (fields, is_set) = (members.fields, file.is_base("Set"));
        self.types.set_layout(ty, Layout { fields, own_text, shows_field_alone, names_fields, method, is_set });
        members
    }

    /// Whether a `from` may take the fields' values by position but not by name. It goes by the types as written,
    /// since resolving a signature can need the layout that is being made.
    fn has_builder_taking(&self, file: &'a File<'a>, fields: &[Field]) -> bool {
        let may_take = |parameter: &ast::Declaration, field: &Field| {
            let written = match (parameter.declared, parameter.default) {
                (Some(written), _) if !written.constraints().is_empty() => return true,
                (Some(written), _) => file.text(written.span).to_owned(),
                (None, Some(_)) => return true,
                (None, None) => super::capitalised(parameter.name.text),
            };
            let held = self.types.name(field.ty);
            let is_plural = written.strip_suffix('s').is_some_and(|one| held == format!("List({one})"));
            written == held || is_plural || written.contains("Generic") || self.types.is_dynamic(field.ty)
        };
        file.overloads(self.declared(file, "from").method).any(|index| {
            let Some((taken, rest)) = file.method(index).parameters.split_at_checked(fields.len()) else {
                return false;
            };
            rest.iter().all(|parameter| parameter.default.is_some())
                && taken.iter().zip(fields).all(|(parameter, field)| may_take(parameter, field))
                && taken.iter().zip(fields).any(|(parameter, field)| parameter.name.text != field.name)
        })
    }

    fn tuple_members(&mut self, ty: TypeId, parts: &[TypeId]) -> Members<'a> {
        if self.types.known_layout(ty).is_none() {
            let field = |(member, &ty)| Field {
                name: "",
                ty,
                required: false,
                step: None,
                storage: Storage::Word,
                member: member as u32,
            };
            let fields = self.arena.alloc_slice_fill_iter(parts.iter().enumerate().map(field));
            self.types.set_layout(ty, Layout { fields, ..Layout::default() });
        }
        Members { fields: self.types.layout(ty).fields, ..Members::default() }
    }

    fn record_members(&mut self, owner: TypeId, file: &'a File<'a>, arguments: &[TypeId]) -> Members<'a> {
        let (mut fields, mut traits, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        if file.kind == FileKind::Trait {
            // A method is called on an instance. The implementations of properties and hosts have a number instead.
            let (name, ty) =
                self.types.method_behind(owner).map_or(("number", TypeId::NUMBER), |(ty, _)| ("instance", ty));
            self.members(ty);
            fields.push(Field { name, ty, required: false, step: None, storage: Storage::Word, member: 0 });
            traits.push(self.own_type(file));
        }
        if file.source.unreadable.is_some() {
            problems.extend_from_slice(file.problems);
        }
        for (index, member) in (0..).zip(file.members).filter(|(_, member)| member.kind != MemberKind::Constant) {
            self.laying_out.last_mut().expect("pushed by the caller").1 = index;
            let argument = file.generic_members.binary_search(&index).unwrap_or(0);
            let scope = TypeScope { file, owner, generic: arguments.get(argument).copied() };
            let role = self.role(scope, index).and_then(|role| match role {
                Role::Stores(ty) => self.lay_out_parts(ty).map(|()| role),
                _ => Ok(role),
            });
            let ty = match role {
                Ok(Role::Stores(ty)) => ty,
                Ok(Role::StoresNothing) => continue,
                Ok(Role::Implements(implemented)) => {
                    traits.push(implemented);
                    continue;
                }
                Err(problem) => {
                    problems.push(problem);
                    TypeId::UNKNOWN
                }
            };
            let declaration = member.declaration;
            let required = declaration.default.is_none() && !self.has_empty_value(ty) && !self.has_all_defaults(ty);
            let step = declaration.constraint.and_then(|constraint| constraint.step).map(|step| step.size);
            let is_narrowed =
                ty == TypeId::NUMBER && declaration.constraint.is_some() && self.hides_unchecked_members(file);
            let storage = if is_narrowed { storage_of_member(member) } else { Storage::Word };
            fields.push(Field { name: declaration.name.text, ty, required, step, storage, member: index });
        }
        if let Some(extra) = fields.get(limits::MEMBERS) {
            problems.push(self.problem(file, file.member(extra.member).span, Error::TooManyMembers));
        }
        let arena = self.arena;
        Members {
            fields: arena.alloc_slice_copy(&fields),
            traits: arena.alloc_slice_copy(&traits),
            problems: arena.alloc_slice_copy(&problems),
        }
    }

    fn role(&mut self, scope: TypeScope<'a>, index: u32) -> Result<Role, Problem<'a>> {
        let file = scope.file;
        let member = file.member(index);
        if let Some(&diagnostic) = member.problem {
            return Err(Problem::new(file.id, diagnostic));
        }
        let declaration = member.declaration;
        let ty = match (declaration.declared, declaration.default) {
            (Some(written), _) => self.resolve(scope, written)?,
            (None, Some(_)) => {
                let default = self.functions.id(Key::MemberValue(file.id, index));
                self.inferred_result(default)?
            }
            (None, None) if declaration.name.text.eq_ignore_ascii_case("iterator") => return Ok(Role::StoresNothing),
            (None, None) => self.resolve(scope, self.implied_type(declaration.name))?,
        };
        if self.is_base_type(ty, "Logger") {
            return Ok(Role::StoresNothing);
        }
        if matches!(ty, TypeId::NEVER | TypeId::NOTHING) {
            return Err(self.problem(file, member.span, Error::MemberWithoutValues { name: declaration.name.text }));
        }
        let is_bare = declaration.declared.is_none() && declaration.default.is_none();
        if is_bare && matches!(self.types.get(ty), Type::Trait(_)) && self.defines_methods_of(file, member, ty)? {
            return Ok(Role::Implements(ty));
        }
        Ok(Role::Stores(ty))
    }

    /// Whether the file defines all of the trait's methods, rather than none.
    fn defines_methods_of(&mut self, file: &File<'a>, member: &ast::Member, ty: TypeId) -> Result<bool, Problem<'a>> {
        let required = self.file_of(ty).expect("a trait has a file");
        let methods = required.methods;
        let is_missing = |method: &&MethodHeader<'a>| self.declared(file, method.name.text).method.is_none();
        let missing: Vec<&str> = methods.iter().filter(is_missing).map(|method| required.text(method.header)).collect();
        if missing.is_empty() || missing.len() == methods.len() {
            return Ok(missing.is_empty());
        }
        let missing = self.joined(missing, "` and `");
        let error = Error::TraitMethodsMissing { owner: file.source.name, missing, required: required.source.name };
        Err(self.problem(file, member.declaration.name.span, error))
    }

    /// The type of a function's value, where nothing declares it.
    pub(crate) fn inferred_result(&mut self, id: crate::tree::FunctionId) -> Result<TypeId, Problem<'a>> {
        match self.check(id) {
            None => Err(self.inference_cycle(id)),
            Some(checked) => match checked.problems {
                [first, ..] if checked.function.result == TypeId::UNKNOWN => Err(*first),
                _ => Ok(checked.function.result),
            },
        }
    }

    /// Lays out what a value of the type always holds, which finds the types that hold themselves.
    fn lay_out_parts(&mut self, ty: TypeId) -> Result<(), Problem<'a>> {
        match self.types.get(ty) {
            Type::Record(..) => {
                let problems = self.members(ty).problems.iter();
                problems
                    .copied()
                    .find(|problem| problem.diagnostic.rule == Rule::TypeContainsItself)
                    .map_or(Ok(()), Err)
            }
            Type::Union([TypeId::NOTHING, ..]) => Ok(()),
            Type::Union(parts) | Type::Tuple(parts) => parts.iter().try_for_each(|&part| self.lay_out_parts(part)),
            _ => Ok(()),
        }
    }

    /// Blames the same member wherever the cycle was entered, so that reports do not depend on order.
    fn contains_itself(&mut self, ty: TypeId) -> Problem<'a> {
        let start = self.laying_out.iter().rposition(|&(other, _)| other == ty).unwrap_or(0);
        let cycle = self.laying_out[start..].to_vec();
        let files = cycle.into_iter().filter_map(|(ty, member)| Some((self.file_of(ty)?, member)));
        let (file, member) = files.min_by_key(|(file, _)| file.source.path).expect("the cycle holds `ty`");
        let name = file.member(member).declaration.name;
        self.problem(file, name.span, Error::TypeContainsItself { owner: file.source.name, member: name.text })
    }

    /// Whether a member of the type may be omitted without a default.
    pub(crate) fn has_empty_value(&mut self, ty: TypeId) -> bool {
        match self.types.get(ty) {
            Type::Unknown | Type::Number | Type::Boolean | Type::Text | Type::List(_) | Type::Dictionary(..) => true,
            Type::Decimal => true,
            Type::Union(alternatives) => alternatives[0] == TypeId::NOTHING,
            Type::Record(..) if ["Directory", "Process", "Set"].iter().any(|name| self.is_base_type(ty, name)) => true,
            Type::Record(..) => self.members(ty).fields.is_empty(),
            _ => false,
        }
    }

    /// Whether it is a record in which each member has a default, is optional, or is such a record itself.
    pub(crate) fn has_all_defaults(&mut self, ty: TypeId) -> bool {
        let Type::Record(file, _) = self.types.get(ty) else { return false };
        let (file, fields) = (self.file(file), self.members(ty).fields);
        let has_default = |field: &Field| {
            let is_written = file.members.get(field.member as usize).is_some_and(|it| it.declaration.default.is_some());
            is_written || (!field.required && matches!(self.types.get(field.ty), Type::Union(_) | Type::Record(..)))
        };
        !fields.is_empty() && fields.iter().all(has_default)
    }

    /// Whether the member may be left out only because its type has defaults for everything.
    pub(crate) fn takes_defaults_of_its_type(&mut self, owner: TypeId, field: &Field) -> bool {
        let Type::Record(file, _) = self.types.get(owner) else { return false };
        !field.required
            && self.has_all_defaults(field.ty)
            && self.file(file).member(field.member).declaration.default.is_none()
    }

    pub(crate) fn own_text_method(&mut self, file: &File<'a>) -> Option<u32> {
        let gives_text =
            |result: &ast::Type| matches!(result.kind, TypeKind::Named { name, .. } if name.text == "Text");
        let mut conversions = file.overloads(self.declared(file, "to").method);
        conversions
            .find(|&index| file.method(index).result.is_some_and(gives_text))
            .filter(|_| file.kind == FileKind::Record)
    }

    /// The field of a record that stores exactly one.
    pub(crate) fn only_field(&mut self, ty: TypeId) -> Option<Field<'a>> {
        match (self.types.get(ty), self.members(ty).fields) {
            (Type::Record(..), &[only]) => Some(only),
            _ => None,
        }
    }

    /// Whether the type is a record that stores just one value, of the type `inner`.
    pub(crate) fn wraps(&mut self, ty: TypeId, inner: TypeId) -> bool {
        self.only_field(ty).is_some_and(|only| only.ty == inner)
    }

    pub(crate) fn wraps_list(&mut self, ty: TypeId) -> bool {
        self.only_field(ty).is_some_and(|only| matches!(self.types.get(only.ty), Type::List(_)))
    }

    /// Whether a method of the type takes the instance as its first parameter.
    pub(crate) fn passes_instance(&mut self, ty: TypeId) -> bool {
        !matches!(self.types.get(ty), Type::Record(..)) || !self.members(ty).fields.is_empty()
    }

    pub(crate) fn implements(&mut self, ty: TypeId, required: TypeId) -> bool {
        self.members(ty).traits.contains(&required)
    }
}
