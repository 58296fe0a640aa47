//! Finds values without a name that are copies out of a variable, such as `all.First`. Changing one changes nothing.

use rustc_hash::FxHashSet;

use super::places::{Access, whole_of};
use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::statements::places::root_of;
use crate::messages::{Change, Error};
use crate::tree::{Kind, Node};
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    /// The variable that a reader would expect a changing call on this receiver to change, if the call would not.
    /// A fixed variable is expected to stay as it is, so a call that gives a result may work on a copy of that.
    pub fn changed_copy(&mut self, receiver: Node<'a>, result: TypeId) -> Option<Node<'a>> {
        if self.is_place(receiver) {
            return None;
        }
        let original = self.original_of(receiver)?;
        (result == TypeId::NOTHING || self.access(original) != Access::Fixed).then_some(original)
    }

    pub fn refuse_changed_copy(&mut self, chosen: Chosen<'a>, copy: Node<'a>, original: Node<'a>) -> Node<'a> {
        let instead = match self.program.types.get(original.ty) {
            Type::List(_) => Change::ElementOf(original.span),
            Type::Dictionary(..) => Change::EntryOf(original.span),
            _ => Change::Whole,
        };
        let method = chosen.file.method_title(chosen.index);
        self.error(copy.span, Error::ChangedCopy { copy: copy.span, method, instead })
    }

    /// The variable that the temporary seems to be taken from: one that holds values of its type, and was given to
    /// the call that made it.
    fn original_of(&mut self, temporary: Node<'a>) -> Option<Node<'a>> {
        let made = root_of(temporary);
        // With each value, whether it is the temporary itself.
        let mut pending = vec![(made, true)];
        while let Some((value, is_same)) = pending.pop() {
            match value.kind {
                _ if self.is_place(value) => {
                    if self.is_named(value) && (is_same || self.holds_values_of(value.ty, temporary.ty)) {
                        return Some(value);
                    }
                }
                Kind::If([_, then, otherwise]) => pending.extend([(*then, is_same), (*otherwise, is_same)]),
                Kind::Block([.., last]) => pending.push((*last, is_same)),
                Kind::Call(_, operands) | Kind::Primitive(_, operands) if !self.is_construction(value) => {
                    pending.extend(operands.iter().map(|&operand| (operand, false)));
                }
                _ => pending.extend(whole_of(value).map(|whole| (whole, false))),
            }
        }
        None
    }

    fn is_named(&self, place: Node<'a>) -> bool {
        let Kind::Local(local) = root_of(place).kind else { return false };
        Some(local) == self.instance
            || (0..self.loops.depth()).any(|level| self.loops.value(level) == Some(local))
            || self.scope.binding_of(local).is_some()
    }

    fn is_construction(&self, value: Node<'a>) -> bool {
        let name = self.program.types.declared_name(value.ty);
        !name.is_empty() && self.file.text(value.span).strip_prefix(name).is_some_and(|rest| rest.starts_with('('))
    }

    /// Whether the part can lie within the whole, at any depth.
    fn holds_values_of(&mut self, whole: TypeId, part: TypeId) -> bool {
        let (mut pending, mut seen) = (vec![whole], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            let first_new = pending.len();
            match self.program.types.get(ty) {
                _ if !seen.insert(ty) => {}
                Type::List(element) => pending.push(element),
                Type::Dictionary(_, mapped) => pending.push(mapped),
                Type::Union(parts) => pending.extend(parts),
                _ => pending.extend(self.program.members(ty).fields.iter().map(|field| field.ty)),
            }
            // A method that gives its own type makes a new value, even if that type is recursive.
            if whole != part && pending[first_new..].contains(&part) {
                return true;
            }
        }
        false
    }
}
