//! `to Text`, which every value has.

use rustc_hash::FxHashSet;
use strict_abi::Primitive;

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::{Bound, Given};
use crate::functions::{Key, Request};
use crate::messages::Error;
use crate::program::Program;
use crate::sources::Origin;
use crate::tree::Node;
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    pub fn text_of(&mut self, value: Node<'a>) -> Node<'a> {
        match value.ty {
            TypeId::TEXT | TypeId::UNKNOWN | TypeId::NEVER => return value,
            TypeId::NUMBER => return self.tree.primitive(Primitive::NumberToText, &[value]),
            TypeId::CHARACTER => return self.tree.primitive(Primitive::CharacterToText, &[value]),
            _ => {}
        }
        let file = self.program.file_of(value.ty);
        match file.and_then(|file| self.program.own_text_method(file)) {
            Some(index) => {
                let chosen = self.overloads(value.ty, index)[0];
                self.invoke(value, chosen, Bound::new())
            }
            None => self.text_of_structure(value),
        }
    }

    /// The text of a value that has no `to Text` of its own, though its parts may.
    pub fn text_of_structure(&mut self, value: Node<'a>) -> Node<'a> {
        if self.is_indexing {
            self.program.recorder.printed.insert(value.ty);
        }
        if self.program.own_texts_within(value.ty).is_none() {
            return self.tree.primitive(Primitive::ValueToText, &[value]);
        }
        self.call_helper(Key::TextOfParts(self.file.id, value.ty), &[value], TypeId::TEXT)
    }

    pub fn provide_own_texts(&mut self, ty: TypeId) {
        for &owner in self.program.own_texts_within(ty).unwrap_or_default() {
            self.provide(owner, Request::OwnText);
        }
    }

    /// A wrapper of a Text converts to its member, which the methods that join or show texts must not take in place
    /// of its own `to Text`.
    pub fn refuse_hidden_own_text(&mut self, chosen: Chosen<'a>, given: &[Given<'a>]) -> Option<Node<'a>> {
        let callee = (chosen.file.source.name, chosen.file.method(chosen.index).name.text);
        let shows_texts = matches!(
            callee,
            ("Text", "Combine" | "Add") | ("Logger", "Print" | "LogError") | ("File", "Write" | "Append")
        );
        if !shows_texts || chosen.file.source.origin != Origin::Base {
            return None;
        }
        given.iter().find_map(|argument| {
            let ty = self.element_type(argument.node.ty).unwrap_or(argument.node.ty);
            let file = self.program.file_of(ty).filter(|file| file.source.origin == Origin::Project)?;
            let member = self.program.only_field(ty).filter(|only| only.ty == TypeId::TEXT)?.name;
            self.program.own_text_method(file)?;
            Some(self.error(argument.node.span, Error::TwoTexts { owner: file.source.name, member }))
        })
    }

    /// `text + piece`, where the piece may be of any type.
    pub fn joined(&mut self, text: Node<'a>, piece: Node<'a>) -> Node<'a> {
        let (primitive, piece) = match piece.ty {
            TypeId::CHARACTER => (Primitive::TextAppendCharacter, piece),
            TypeId::NUMBER => (Primitive::TextAppendNumber, piece),
            _ => (Primitive::TextJoin, self.text_of(piece)),
        };
        self.tree.primitive_as(primitive, &[text, piece], TypeId::TEXT)
    }
}

impl<'a> Program<'a> {
    /// The outermost types with their own `to Text` in a value of the type. Nothing if no such part can occur,
    /// and possibly an empty list if they hide in boxes.
    fn own_texts_within(&mut self, ty: TypeId) -> Option<&'a [TypeId]> {
        self.memoised(|memos| &mut memos.own_texts, ty, |program| program.search_own_texts(ty))
    }

    /// The types, and those of the parts that their texts show. A type with its own `to Text` shows none.
    pub(crate) fn printed_types(&mut self, wholes: impl IntoIterator<Item = TypeId>) -> Vec<TypeId> {
        let (mut pending, mut seen, mut printed) = (Vec::from_iter(wholes), FxHashSet::default(), Vec::new());
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            printed.push(ty);
            match self.types.get(ty) {
                Type::Record(..) if self.has_own_text(ty) => {}
                Type::Record(..) => pending.extend(self.members(ty).fields.iter().map(|field| field.ty)),
                other => pending.extend(other.parts()),
            }
        }
        printed
    }

    fn has_own_text(&mut self, ty: TypeId) -> bool {
        let Type::Record(file, _) = self.types.get(ty) else { return false };
        let file = self.file(file);
        self.own_text_method(file).is_some()
    }

    fn search_own_texts(&mut self, ty: TypeId) -> Option<&'a [TypeId]> {
        let mut owners = self.printed_types([ty]);
        let has_boxes = owners.iter().any(|&part| matches!(self.types.get(part), Type::Trait(_) | Type::Any));
        owners.retain(|&part| self.has_own_text(part));
        (has_boxes || !owners.is_empty()).then(|| &*self.arena.alloc_slice_copy(&owners))
    }
}
