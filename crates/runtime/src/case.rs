//! What the code of a table's row or a property's case asks of whoever runs it.
//!
//! Generators are ordinary code that analysis writes. They build values from the choices of a `Chooser`, so the same
//! code draws a random case and replays a simpler one, on any back end.

use std::any::Any;

use crate::Relation;
use crate::list::List;
use crate::memory::object::{Kind, Word};
use crate::runtime::{Outcome, Runtime};
use crate::text::Text;

/// The case cannot go on: it has grown too large, or a constraint cannot be met.
#[derive(Clone, Copy, Debug)]
pub struct Refused;

/// Choices form a tree. Groups with the same label hold values of the same type.
pub trait Chooser: Any {
    /// Starts a group, and gives its depth.
    fn open(&mut self, label: u32) -> Result<usize, Refused>;
    /// Starts a group of elements, and gives their number.
    fn open_list(&mut self, label: u32) -> Result<usize, Refused>;
    /// Starts the group of a generated trait's answer. Calls with the same key get the same choices.
    fn open_answer(&mut self, key: u64) -> Result<(), Refused>;
    fn close(&mut self);
    /// Starts the group at this depth again, because its value did not meet the constraint.
    fn retry(&mut self, depth: usize, constraint: &dyn Fn() -> String) -> Result<(), Refused>;
    fn bound(&mut self, relation: Relation, bound: f64);

    fn number(&mut self) -> f64;
    /// The bits of each number.
    fn numbers(&mut self) -> Result<&[Word], Refused>;
    fn character(&mut self) -> char;
    fn text(&mut self) -> Result<&str, Refused>;
    /// A position below `count`.
    fn pick(&mut self, count: usize) -> usize;
    /// Whether an optional value is there.
    fn is_present(&mut self) -> bool;
    /// Numbers a new value of a trait, from 1.
    fn instance(&mut self) -> usize;

    /// Whether notes are wanted.
    fn is_described(&self) -> bool;
    /// The `Code` of the next name if `instance` is 0, or else a call that the instance answered.
    fn note(&mut self, instance: usize, text: String);
    /// The Boolean line with this number is about to be checked.
    fn claim(&mut self, number: usize);
    fn claim_holds(&mut self);
}

impl Runtime {
    pub fn replace_chooser(&mut self, chooser: Option<Box<dyn Chooser>>) -> Option<Box<dyn Chooser>> {
        std::mem::replace(&mut self.chooser, chooser)
    }

    #[inline]
    pub(crate) fn try_choose<T>(&mut self, ask: impl FnOnce(&mut dyn Chooser) -> Result<T, Refused>) -> Outcome<T> {
        let answer = self.chooser.as_deref_mut().ok_or(Refused).and_then(ask);
        answer.map_err(|Refused| self.raise_named("CaseDiscarded", ""))
    }

    #[inline]
    pub(crate) fn choose<T>(&mut self, ask: impl FnOnce(&mut dyn Chooser) -> T) -> Outcome<T> {
        self.try_choose(|chooser| Ok(ask(chooser)))
    }

    pub(crate) fn choose_numbers(&mut self) -> Outcome<List> {
        self.build_from_choice(|runtime, chooser| {
            let numbers = chooser.numbers()?;
            let room = runtime.charge_elements(numbers.len());
            let list = room.and_then(|()| runtime.list_with_room(Kind::PlainList, numbers.len()));
            Ok(list.inspect(|list| list.0.extend(numbers)))
        })
    }

    pub(crate) fn choose_text(&mut self) -> Outcome<Text> {
        self.build_from_choice(|runtime, chooser| Ok(runtime.text_of(chooser.text()?)))
    }

    fn build_from_choice<T>(
        &mut self,
        build: impl FnOnce(&mut Runtime, &mut dyn Chooser) -> Result<Outcome<T>, Refused>,
    ) -> Outcome<T> {
        let mut chooser = self.chooser.take();
        let built = chooser.as_deref_mut().ok_or(Refused).and_then(|chooser| build(self, chooser));
        self.chooser = chooser;
        self.try_choose(|_| built)?
    }

    pub(crate) fn start_claim(&mut self, number: f64) -> Outcome<()> {
        self.clear_observations();
        self.choose(|chooser| chooser.claim(number as usize))
    }
}
