//! Finds a name in a type, or else in its members.

use strict_syntax::ast::MemberKind;

use super::precedence::{name_ranks_last, type_ranks_last};
use super::{Builtin, FileKind, Named, Template, is_capitalised};
use crate::program::Program;
use crate::sources::Origin;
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

/// One search through members.
struct Search<'a> {
    name: &'a str,
    skips_last_ranked: bool,
    path: Vec<u32>,
    searched: rustc_hash::FxHashSet<(TypeId, usize)>,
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
        let among = |program: &mut Self, skips_last_ranked| {
            let mut search = Search { name, skips_last_ranked, path: Vec::new(), searched: Default::default() };
            let item = program.search_members(ty, &mut search)?;
            Some(Found { path: program.arena.alloc_slice_copy(&search.path), item })
        };
        // A misspelt local must not turn out to be something private to the library.
        let search = |program: &mut Self| {
            among(program, true).or_else(|| is_capitalised(name).then(|| among(program, false)).flatten())
        };
        // A type whose members are still being resolved has not shown all it has.
        if !self.laying_out.is_empty() {
            return search(self);
        }
        self.memoised(|memos| &mut memos.forwarded, (ty, name), search)
    }

    fn search_members(&mut self, ty: TypeId, search: &mut Search<'a>) -> Option<Item> {
        let (name, skips) = (search.name, search.skips_last_ranked);
        if ty == TypeId::TEXT {
            let first = self.own_methods(TypeId::CHARACTERS, name)?;
            let is_skipped = skips && self.own_name_ranks_last(TypeId::CHARACTERS, name);
            return (!is_skipped).then_some(Item::CharacterMethods(first));
        }
        let is_record = matches!(self.types.get(ty), Type::Record(..));
        if !is_record || search.path.len() == FORWARDING_LEVELS || !search.searched.insert((ty, search.path.len())) {
            return None;
        }
        for (position, field) in (0..).zip(self.members(ty).fields) {
            if skips && self.own_name_ranks_last(ty, field.name) {
                continue;
            }
            search.path.push(position);
            let own = self.own_item(field.ty, name).filter(|_| !skips || !self.own_name_ranks_last(field.ty, name));
            let item = own.or_else(|| self.search_members(field.ty, search));
            if item.is_some() {
                return item;
            }
            search.path.pop();
        }
        None
    }

    pub(crate) fn own_name_ranks_last(&mut self, ty: TypeId, name: &str) -> bool {
        let source = self.file_of(ty).map(|file| file.source);
        source.is_some_and(|source| source.origin != Origin::Project && name_ranks_last(source.name, name))
    }

    /// Whether what was found for the name in the type yields to any other meaning. See `precedence`.
    pub(crate) fn ranks_last(&mut self, mut ty: TypeId, name: &str, found: Found) -> bool {
        for &position in found.path {
            let field = self.members(ty).fields[position as usize];
            if self.own_name_ranks_last(ty, field.name) {
                return true;
            }
            ty = field.ty;
        }
        let holder = if matches!(found.item, Item::CharacterMethods(_)) { TypeId::CHARACTERS } else { ty };
        self.own_name_ranks_last(holder, name)
    }

    /// As `find`, without what ranks last.
    pub(crate) fn find_leading(&mut self, ty: TypeId, name: &'a str) -> Option<Found<'a>> {
        self.find(ty, name).filter(|&found| !self.ranks_last(ty, name, found))
    }

    /// Whether the type, or the element of a plural, is one of the library's that rank last.
    pub(crate) fn named_type_ranks_last(&mut self, named: Named) -> bool {
        let file = match named {
            Named::Constants(file) | Named::Plural(_, Some(file)) | Named::Template(Template::Record(file)) => file,
            Named::Template(_) => return false,
            Named::Type(ty) | Named::Plural(ty, None) => match self.types.get(ty) {
                Type::List(element) => return self.named_type_ranks_last(Named::Type(element)),
                Type::Record(file, _) | Type::Trait(file) => file,
                other => return other == Type::Decimal,
            },
        };
        let source = self.file(file).source;
        source.origin != Origin::Project && type_ranks_last(source.name)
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
