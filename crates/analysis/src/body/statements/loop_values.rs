//! The loops that have a value of their own: `let lengths = for ...` collects a list, and `for all` gives a Boolean.

use strict_abi::Primitive;
use strict_syntax::ast::{Loop, Name};

use crate::body::Checker;
use crate::body::purpose::Purpose;
use crate::body::scope::BindingKind;
use crate::body::statements::Tail;
use crate::body::statements::folds::Combination;
use crate::body::values::conversion::Fit;
use crate::messages::{Error, Hint};
use crate::tree::{Kind, Node, Steps};
use crate::types::TypeId;

/// What the rounds of a loop add up to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Goal {
    /// The method's result, whose type says how.
    #[default]
    Result,
    List,
    All,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn declare_loop(
        &mut self,
        kind: BindingKind<'a>,
        name: Name<'a>,
        rounds: &'a Loop<'a>,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        let handled = self.handled_in_local(name);
        self.catching += u32::from(handled.is_some());
        let value = self.loop_value(rounds);
        self.catching -= u32::from(handled.is_some());
        self.define_local(kind, name, value, handled, steps)
    }

    /// A line that starts with `for all`. Nothing among tests, where each Boolean line of any loop has to hold.
    pub(super) fn line_for_all(&mut self, rounds: &'a Loop<'a>, tail: Tail) -> Option<Node<'a>> {
        let is_in_value = self.loops.goal != Goal::Result;
        if matches!(self.purpose, Purpose::Claims(_) | Purpose::Setup | Purpose::Trial(_)) && !is_in_value {
            return None;
        }
        let holds = self.loop_value(rounds);
        Some(match tail {
            _ if holds.is_void() => holds,
            Tail::Free => holds,
            Tail::Round => self.contribution(holds),
            Tail::Result if self.needs_result() => self.give(holds),
            _ if matches!(self.purpose, Purpose::Repl) && !is_in_value => {
                self.tree.primitive(Primitive::LoggerLog, &[self.tree.code_of(holds)])
            }
            _ => self.error(self.tree.span, Error::UnusedAll),
        })
    }

    fn loop_value(&mut self, rounds: &'a Loop<'a>) -> Node<'a> {
        let goal = if rounds.asks_all { Goal::All } else { Goal::List };
        let outer = (std::mem::replace(&mut self.loops.goal, goal), self.loops.total.take());
        let checkpoint = self.checkpoint();
        let mut code = self.whole_loop(rounds, Tail::Round);
        let total = self.loops.total;
        (self.loops.goal, self.loops.total) = outer;
        let Some((total, _)) = total else {
            return if self.is_sound_since(checkpoint) {
                self.error(self.tree.span, Error::NoRoundGivesValue)
            } else {
                self.tree.unknown()
            };
        };
        let value = self.tree.local(total);
        let start = if rounds.asks_all {
            code = self.tree.node(Kind::Breakable(self.tree.boxed(code)), TypeId::NOTHING);
            self.tree.boolean(true)
        } else {
            self.tree.list(&[], value.ty)
        };
        self.tree.after([self.tree.define(total, start), code].into_iter().collect(), value)
    }

    /// Adds a round's value to the list, whose type the first line that gives one decides.
    pub(super) fn collected_round(&mut self, value: Node<'a>) -> Node<'a> {
        let list = match self.loops.total {
            Some((list, _)) => list,
            None => {
                let ty = self.program.list_of(value.ty);
                self.start_total(ty, Combination::Append)
            }
        };
        let list = self.tree.local(list);
        let wanted = self.element_type(list.ty).expect("it was made a list");
        // As between the parts of a conditional, no conversion that could fail is made.
        match self.convert(value, wanted, Fit::Compared) {
            Some(element) => self.tree.append(list, element),
            None => {
                let hint = self.shared_trait_hint(wanted, value.ty).unwrap_or(Hint::FirstRoundDecides);
                self.error_with_hint(value.span, Error::WrongRound { wanted, found: value.ty }, Some(hint))
            }
        }
    }

    /// Ends a `for all` if the round's value is false.
    pub(super) fn required_round(&mut self, value: Node<'a>) -> Node<'a> {
        let holds = match self.loops.total {
            Some((holds, _)) => holds,
            None => self.start_total(TypeId::BOOLEAN, Combination::AllTrue),
        };
        let Some(condition) = self.convert(value, TypeId::BOOLEAN, Fit::Assigned) else {
            let hint = self.conversion_hint(value, TypeId::BOOLEAN);
            return self.error_with_hint(
                value.span,
                Error::WrongRound { wanted: TypeId::BOOLEAN, found: value.ty },
                hint,
            );
        };
        let refute = self.tree.assign(self.tree.local(holds), self.tree.boolean(false));
        let end = self.tree.sequence(&[refute, self.tree.node(Kind::Break, TypeId::NEVER)]);
        self.tree.choice(condition, self.tree.nothing(), end, TypeId::NOTHING)
    }
}
