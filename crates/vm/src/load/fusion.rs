//! Makes one instruction of two that often follow each other.

use super::near;
use crate::code::{Code, Near, Operator, Slot};

fn all_near<const COUNT: usize>(slots: [Slot; COUNT]) -> Option<[Near; COUNT]> {
    slots.iter().all(|&slot| near(slot).is_some()).then(|| slots.map(|slot| slot as Near))
}

#[inline(always)]
fn operation(code: Code) -> Option<(Operator, [Near; 3])> {
    let (operator, slots) = match code {
        Code::Add { to, left, right } => (Operator::Add, [to, left, right]),
        Code::Subtract { to, left, right } => (Operator::Subtract, [to, left, right]),
        Code::Multiply { to, left, right } => (Operator::Multiply, [to, left, right]),
        _ => return None,
    };
    Some((operator, all_near(slots)?))
}

/// At most one of the two can fail, unless both are steps of one path, whose handlers are the same.
#[inline(always)]
pub(super) fn fused(first: Code, second: Code) -> Option<Code> {
    use Code::*;
    Some(match (first, second) {
        (Release { value: first }, Release { value: second }) => ReleaseTwo { first, second },
        (Release { value: released }, Return { value }) => ReleaseAndReturn { released, value },
        (ReleaseTwo { first, second }, Return { value }) => ReleaseTwoAndReturn { first, second, value },
        (Move { to, from }, Move { to: next_to, from: next_from }) => {
            TwoMoves { first: all_near([to, from])?, second: all_near([next_to, next_from])? }
        }
        (Move { to, from }, Set { to: next_to, word }) => {
            MoveAndSet { first: all_near([to, from])?, to: near(next_to)?, word }
        }
        (Field { to, record, slot }, Field { to: next_to, record: next_record, slot: next_slot }) => {
            TwoFields { first: all_near([to, record, slot])?, second: all_near([next_to, next_record, next_slot])? }
        }
        // Only within a path is a list loaded without being retained, and there nothing else reads it.
        (Field { to: loaded, record, slot }, Element { to, list, index }) if list == loaded => {
            ElementOfField { to: near(to)?, record, slot, index }
        }
        (Element { to: loaded, list, index: outer }, Element { to, list: row, index: inner }) if row == loaded => {
            ElementOfElement { to: near(to)?, list, outer, inner }
        }
        (Field { to, record, slot }, _) => {
            let (operator, operation) = operation(second)?;
            FieldAndOperation { operator, field: all_near([to, record, slot])?, operation }
        }
        (TwoFields { first: left, second: right }, _) => {
            let (operator, [to, ref operands @ ..]) = operation(second)?;
            (*operands == [left[0], right[0]] && left[0] != right[0]).then_some(OperationOnFields {
                operator,
                to,
                left,
                right,
            })?
        }
        _ => {
            let ((first_operator, first), (second_operator, second)) = (operation(first)?, operation(second)?);
            TwoOperations { operators: [first_operator, second_operator], first, second }
        }
    })
}
