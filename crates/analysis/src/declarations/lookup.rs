//! Finds a name in a type, or else in its members.

use strict_syntax::ast::MemberKind;

use super::{Builtin, FileKind};
use crate::program::Program;
use crate::types::{Type, TypeId};

/// How many members deep a name is forwarded.
pub(crate) const FORWARDING_LEVELS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Item {
    /// By its position among the stored fields.
    Field(u32),
    /// By its position among the file's members.
    Constant(u32),
    /// The first of the methods with the name.
    Methods(u32),
    /// A method of List, which a Text offers through its characters.
    CharacterMethods(u32),
    /// A list's `elements`, which are the list.
    Elements,
    /// A text's `characters`.
    Characters,
}

#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    /// The fields that lead to the value that has the item. Empty for a type's own name.
    pub path: &'a [u32],
    pub item: Item,
}

impl<'a> Program<'a> {
    pub(crate) fn own_item(&mut self, ty: TypeId, name: &'a str) -> Option<Item> {
        match (self.types.get(ty), name) {
            (Type::Tuple(_), "Key") | (Type::Character, "number") => return Some(Item::Field(0)),
            (Type::Tuple([_, _, ..]), "Value") => return Some(Item::Field(1)),
            (Type::List(_), "elements") => return Some(Item::Elements),
            (Type::Text, "characters") => return Some(Item::Characters),
            // Its methods are those of every type, which calls handle before they look anything up.
            (Type::Any, _) => return None,
            _ => {}
        }
        let file = self.file_of(ty)?;
        let declared = self.declared(file, name);
        let member = declared.member.and_then(|index| match file.member(index).kind {
            MemberKind::Constant => Some(Item::Constant(index)),
            _ if matches!(file.kind, FileKind::Builtin(_)) => None,
            _ => self.members(ty).field_of(index).map(Item::Field),
        });
        member.or(declared.method.map(Item::Methods))
    }

    pub(crate) fn own_methods(&mut self, ty: TypeId, name: &'a str) -> Option<u32> {
        let file = self.file_of(ty).filter(|file| file.kind != FileKind::Builtin(Builtin::Any))?;
        self.declared(file, name).method
    }

    pub(crate) fn find(&mut self, ty: TypeId, name: &'a str) -> Option<Found<'a>> {
        match self.own_item(ty, name) {
            Some(item) => Some(Found { path: &[], item }),
            None => self.find_forwarded(ty, name),
        }
    }

    pub(crate) fn find_forwarded(&mut self, ty: TypeId, name: &'a str) -> Option<Found<'a>> {
        if name == self.types.declared_name(ty) {
            return None;
        }
        let search = |program: &mut Self| {
            let mut path = Vec::new();
            let item = program.search_members(ty, name, &mut path, &mut rustc_hash::FxHashSet::default())?;
            Some(Found { path: program.arena.alloc_slice_copy(&path), item })
        };
        // A type whose members are still being resolved has not shown all it has.
        if !self.laying_out.is_empty() {
            return search(self);
        }
        self.memoised(|memos| &mut memos.forwarded, (ty, name), search)
    }

    fn search_members(
        &mut self,
        ty: TypeId,
        name: &'a str,
        path: &mut Vec<u32>,
        searched: &mut rustc_hash::FxHashSet<(TypeId, usize)>,
    ) -> Option<Item> {
        if ty == TypeId::TEXT {
            return self.own_methods(TypeId::CHARACTERS, name).map(Item::CharacterMethods);
        }
        let is_record = matches!(self.types.get(ty), Type::Record(..));
        if !is_record || path.len() == FORWARDING_LEVELS || !searched.insert((ty, path.len())) {
            return None;
        }
        for (position, field) in (0..).zip(self.members(ty).fields) {
            path.push(position);
            let item = self.own_item(field.ty, name).or_else(|| self.search_members(field.ty, name, path, searched));
            if item.is_some() {
                return item;
            }
            path.pop();
        }
        None
    }

    /// The names that the type offers, for hints.
    pub(crate) fn offered_names(&mut self, ty: TypeId) -> Vec<&'a str> {
        let mut names = vec!["Code"];
        let mut owners = vec![ty];
        owners.extend(self.members(ty).fields.iter().take(20).map(|field| field.ty));
        if owners.contains(&TypeId::TEXT) {
            owners.push(TypeId::CHARACTERS);
        }
        for owner in owners {
            let Some(file) = self.file_of(owner) else { continue };
            names.extend(file.members.iter().take(1000).map(|member| member.declaration.name.text));
            names.extend(file.methods.iter().take(1000).map(|method| method.name.text));
        }
        names
    }
}
