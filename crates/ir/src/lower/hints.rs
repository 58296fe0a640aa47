//! Proposes `Forget` hints: to take a value out of the place that it was loaded from, just before something may
//! change it. Without one, `rows(0) = rows(0) + 1` would copy the row, since `rows` still owns it.
//!
//! Lowering may propose freely, because `ownership::hints` keeps only those of which nothing sees the gap.

use super::Lowerer;
use super::builder::Place;
use crate::instruction::{Operand, Operation, Register, Step};

/// Longer paths get no hints, so that judging one takes bounded time.
const LONGEST_PATH: usize = 32;

impl Lowerer<'_, '_, '_> {
    /// Notes that `result` has just been loaded from a place.
    pub(super) fn note_origin(&mut self, result: Register, place: Place) {
        if !self.builder.function.is_counted(result) || !self.builder.is_local(place.root) || result == place.root {
            return;
        }
        self.builder.set_origin(result, Some(place));
        if self.builder.is_local(result) {
            self.propose_forgetting(result.into());
        }
    }

    /// Notes that `result` may be what the dictionary in `table`, loaded from `origin`, holds for a key.
    pub(super) fn note_entry(&mut self, result: Register, table: Register, origin: Option<Place>, key: Step) {
        let (root, path) = match origin {
            Some(Place { root, path }) if !self.builder.is_local(table) => (root, self.builder.function.path(path)),
            _ => (table, &[][..]),
        };
        let first = self.builder.steps.len();
        self.builder.steps.extend_from_slice(path);
        self.builder.steps.push(key);
        let path = self.builder.finish_path(first);
        self.note_origin(result, Place { root, path });
    }

    /// The place that is being assigned, if the arguments from `first` on may hold it. In `rows(last) = rows.Last + 1`
    /// the call may well give just that.
    pub(super) fn replaced_place_within(&self, first: usize) -> Option<Place> {
        let place = self.replacing?;
        let holds = |&argument: &Operand| match self.builder.origin(argument) {
            Some(origin) => origin.root == place.root && origin.path.range().len() < place.path.range().len(),
            None => argument == place.root.into(),
        };
        self.builder.stack[first..].iter().any(holds).then_some(place)
    }

    #[inline]
    pub(super) fn propose_forgetting(&mut self, operand: Operand) {
        if let Some(origin) = self.builder.origin(operand) {
            self.propose_origin(origin);
        }
    }

    /// In `rows(Row(x)) = rows(Row(x)) + 1` only the run can tell that the two indices are equal. So where the origin
    /// looks like the place being assigned, the hint takes the indices of that place, whose gap is sure to be filled.
    fn propose_origin(&mut self, Place { root, path }: Place) {
        // What comes from a flat list is a copy already.
        let is_copy = self.builder.function.path(path).iter().any(|step| matches!(step, Step::Flat(..)));
        if path.range().len() > LONGEST_PATH || is_copy {
            return;
        }
        let builder = &mut *self.builder;
        let assigned = self.assigning.filter(|place| place.root == root).map(|place| place.path).unwrap_or_default();
        let mut assigned = builder.function.path(assigned).iter().filter(|step| !step.stays());
        let mut alike = true;
        let first = builder.steps.len();
        for &step in builder.function.path(path).iter().filter(|step| !step.stays()) {
            let counterpart = assigned.next().filter(|&&counterpart| match (step, counterpart) {
                (Step::Element(_), Step::Element(_)) | (Step::Key(..), Step::Key(..)) => alike,
                _ => alike && step == counterpart,
            });
            alike = counterpart.is_some();
            let is_stale = !alike && step.index_register().is_some_and(|index| !builder.is_local(index));
            if is_stale || matches!(step, Step::Unbox(_)) {
                builder.steps.truncate(first);
                return;
            }
            builder.steps.push(*counterpart.unwrap_or(&step));
        }
        let path = builder.finish_path(first);
        if !path.is_empty() {
            builder.effect(Operation::Forget(path, None), &[root.into()], None);
        }
    }

    /// For a place whose indices are still held.
    pub(super) fn propose_forgetting_at(&mut self, place: Place, part: Register) {
        if self.builder.function.is_counted(part) && self.builder.is_local(place.root) {
            let outer = self.assigning.replace(place);
            self.propose_origin(place);
            self.assigning = outer;
        }
    }
}
