//! Paths, which become one instruction for each step. What lies between the steps is borrowed, in the scratch slot.

use strict_ir::{FunctionId, Instruction, Operand, Step};
use strict_runtime::Storage;
use strict_runtime::{NONE, Representation, ShapeId, UNSET_OBJECT, UNSET_PLAIN, Word};

use super::Translation;
use super::arithmetic::whole;
use crate::code::{Code, Reach, Refused, Slot};
use crate::program::Refusal;

/// The spare slots for constants in a path.
const ROOT: usize = 0;
const VALUE: usize = 1;
const INDEX: usize = 2;

impl Translation<'_> {
    pub(super) fn load_path(&mut self, instruction: &Instruction, result: Slot, root: Operand, path: &[Step]) {
        let is_counted = instruction.result.is_some_and(|result| self.function.is_counted(result));
        let mut from = self.slot(root, ROOT);
        let mut rest = path.strip_suffix(&[Step::Bits]).unwrap_or(path);
        while let [step, later @ ..] = rest {
            rest = later;
            if let Some((word, refusal)) = self.check(*step) {
                self.push(Code::Refuse { value: from, word });
                self.handle(instruction, refusal, None);
                continue;
            }
            let (mut refused, mut refusal) = (Refused::Neither, Refusal::None);
            if let (
                Step::Field(_),
                [check @ (Step::Present(_) | Step::Required(_, Representation::Counted)), later @ ..],
            ) = (step, rest)
            {
                rest = later;
                refused = if matches!(check, Step::Present(_)) { Refused::None } else { Refused::Unset };
                refusal = self.check(*check).map_or(refusal, |(_, refusal)| refusal);
            }
            let is_last = rest.is_empty();
            let shares = is_last && is_counted;
            let retains_itself = matches!(step, Step::Field(_) | Step::Element(_) | Step::Flat(..));
            let to = if is_last && (retains_itself || !is_counted) { result } else { self.scratch };
            let code = match *step {
                Step::Field(slot) if shares => Code::ShareField { refused, to, record: from, slot },
                Step::Field(slot) if refused != Refused::Neither => {
                    Code::ObjectField { refused, to, record: from, slot }
                }
                Step::Field(slot) => Code::Field { to, record: from, slot },
                Step::Element(index) if shares => Code::ShareElement { to, list: from, index: self.slot(index, INDEX) },
                Step::Element(index) => match whole(index) {
                    Some(position) => Code::ElementAt { to, list: from, position },
                    None => Code::Element { to, list: from, index: self.slot(index, INDEX) },
                },
                Step::Key(key, shape) => self.with_shape(key, shape, |key| Code::Key { to, table: from, key }),
                Step::Flat(index, place, shape) if place.storage == Storage::Record => {
                    self.with_shape(index, shape, |index| Code::FlatRecord { place, to, list: from, index })
                }
                Step::Flat(index, place, _) => {
                    Code::FlatElement { place, to, list: from, index: self.slot(index, INDEX) }
                }
                Step::Character(index) => Code::Character { to, text: from, index: self.slot(index, INDEX) },
                Step::Unbox(shape) => {
                    refusal = Refusal::WrongType(shape);
                    Code::Unbox { to, boxed: from, shape }
                }
                Step::Length => Code::Length { to, sequence: from },
                Step::Holds(shape) => Code::Holds { to, boxed: from, shape },
                Step::Required(..) | Step::Present(_) | Step::Bits | Step::Whole(_) => {
                    unreachable!("{step:?} leads nowhere")
                }
            };
            self.push(code);
            if step.can_fail() || refused != Refused::Neither {
                self.handle(instruction, refusal, None);
            }
            if to == result {
                return;
            }
            from = to;
        }
        self.push(if is_counted { Code::Share { to: result, from } } else { Code::Move { to: result, from } });
    }

    /// For a step that only checks: the word that it refuses, and its error.
    fn check(&mut self, step: Step) -> Option<(Word, Refusal)> {
        match step {
            Step::Required(name, representation) => {
                let unset = if representation == Representation::Counted { UNSET_OBJECT } else { UNSET_PLAIN };
                Some((unset, Refusal::MemberNotSet(self.program.add_text(self.function.text(name)))))
            }
            Step::Present(shape) => Some((NONE, Refusal::WrongType(shape))),
            _ => None,
        }
    }

    /// Adds the first cell of an instruction that has a key or an index and needs a shape, and gives the second.
    fn with_shape(&mut self, key: Operand, shape: ShapeId, first_cell: impl FnOnce(Slot) -> Code) -> Code {
        let key = self.slot(key, INDEX);
        self.push(first_cell(key));
        Code::Operands([shape.0, 0, 0])
    }

    pub(super) fn store(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand],
        path: &[Step],
        representation: Representation,
    ) {
        let (mut from, value) = (self.slot(operands[0], ROOT), self.slot(operands[1], VALUE));
        let is_counted = representation == Representation::Counted;
        let (unstored, to) = (is_counted.then_some(value), self.scratch);
        for (position, &step) in path.iter().enumerate() {
            if let Some((word, refusal)) = self.check(step) {
                self.push(Code::Refuse { value: from, word });
                self.handle(instruction, refusal, unstored);
                continue;
            }
            let goes_on = position + 1 < path.len();
            let code = match step {
                Step::Field(slot) if goes_on => Code::OwnField { to, record: from, slot },
                Step::Field(slot) if is_counted => Code::ReplaceField { record: from, slot, value },
                Step::Field(slot) => Code::SetField { record: from, slot, value },
                Step::Element(index) if goes_on => Code::OwnElement { to, list: from, index: self.slot(index, INDEX) },
                Step::Element(index) if is_counted => {
                    Code::ReplaceElement { list: from, index: self.slot(index, INDEX), value }
                }
                Step::Element(index) => Code::SetElement { list: from, index: self.slot(index, INDEX), value },
                Step::Flat(index, place, shape) if place.storage == Storage::Record => {
                    self.with_shape(index, shape, |index| Code::SetFlatRecord { place, list: from, index, value })
                }
                Step::Flat(index, place, _) => {
                    Code::SetFlatElement { place, list: from, index: self.slot(index, INDEX), value }
                }
                Step::Key(key, shape) if goes_on => {
                    self.with_shape(key, shape, |key| Code::OwnKey { to, table: from, key })
                }
                Step::Key(key, shape) => self.with_shape(key, shape, |key| Code::SetKey { table: from, key, value }),
                _ => unreachable!("{step:?} is no step of a place"),
            };
            self.push(code);
            if step.can_fail() {
                self.handle(instruction, Refusal::None, unstored);
            }
            from = to;
        }
    }

    pub(super) fn forget(&mut self, root: Operand, path: &[Step], callee: Option<FunctionId>) {
        let (mut from, to) = (self.slot(root, ROOT), self.scratch);
        if let (Some(callee), Step::Field(slot)) = (callee, path[0]) {
            self.push(Code::ReachUnread { slot: slot as u8, to, record: from, function: callee.0 });
            from = to;
        }
        if let ([Step::Field(forgotten)], Some(previous)) = (path, self.previous())
            && let Code::ShareField { refused, to, record, slot } = *previous
            && (record, slot) == (from, *forgotten)
            && to != record
        {
            *previous = Code::TakeField { refused, to, record, slot };
            return;
        }
        for (position, &step) in path.iter().enumerate() {
            let reach = if position + 1 < path.len() { Reach::Onward } else { Reach::Forget };
            let code = match step {
                Step::Field(slot) => Code::ReachField { reach, to, record: from, slot },
                Step::Element(index) => Code::ReachElement { reach, to, list: from, index: self.slot(index, INDEX) },
                Step::Key(key, shape) => {
                    self.with_shape(key, shape, |key| Code::ReachKey { reach, to, table: from, key })
                }
                _ => unreachable!("{step:?} is no step of a hint"),
            };
            self.push(code);
            from = to;
        }
    }
}
