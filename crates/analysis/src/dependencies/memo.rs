//! A table of remembered facts. Its values can be read only in ways that record the dependency on them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Fact;
use crate::program::{Memos, Program};
use crate::sources::FileId;

pub(crate) struct Memo<K, V> {
    slots: FxHashMap<K, Slot<V>>,
}

struct Slot<V> {
    fact: Fact,
    state: State<V>,
}

enum State<V> {
    Unknown,
    Computing,
    Known(V),
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo { slots: FxHashMap::default() }
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn is_computing(&self, key: K) -> bool {
        self.slots.get(&key).is_some_and(|slot| matches!(slot.state, State::Computing))
    }

    #[inline]
    fn slot(&mut self, key: K) -> &mut Slot<V> {
        self.slots.entry(key).or_insert_with(|| Slot { fact: Fact::default(), state: State::Unknown })
    }
}

impl<'a> Program<'a> {
    /// The value for the key, remembered or computed now. Either way, what is being worked out depends on all that
    /// `compute` has read. If computing the value asks for it again, that computes it again.
    #[inline]
    pub(crate) fn memoised<K: Copy + Hash + Eq, V: Copy>(
        &mut self,
        table: impl for<'m> Fn(&'m mut Memos<'a>) -> &'m mut Memo<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> V {
        if let Some(Slot { fact, state: State::Known(value) }) = table(&mut self.memos).slots.get(&key) {
            self.sources.dependencies.read(fact);
            return *value;
        }
        self.compute_anew(table, key, compute)
    }

    /// As `memoised`, but gives nothing if computing this value is what led here.
    #[inline]
    pub(crate) fn memoised_unless_cyclic<K: Copy + Hash + Eq, V: Copy>(
        &mut self,
        table: impl for<'m> Fn(&'m mut Memos<'a>) -> &'m mut Memo<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> Option<V> {
        match table(&mut self.memos).slots.get(&key) {
            None | Some(Slot { state: State::Unknown, .. }) => Some(self.compute_anew(table, key, compute)),
            Some(Slot { fact, state }) => {
                self.sources.dependencies.read(fact);
                if let State::Known(value) = *state { Some(value) } else { None }
            }
        }
    }

    #[inline(never)]
    fn compute_anew<K: Copy + Hash + Eq, V: Copy>(
        &mut self,
        table: impl for<'m> Fn(&'m mut Memos<'a>) -> &'m mut Memo<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let slot = table(&mut self.memos).slot(key);
        slot.state = State::Computing;
        self.sources.dependencies.enter(&slot.fact);
        let value = compute(self);
        self.sources.dependencies.leave();
        table(&mut self.memos).slot(key).state = State::Known(value);
        value
    }

    /// Does the work on the method at this position, or else on the members, so that `start_work_on_part` finds its inputs.
    #[inline]
    pub(crate) fn as_part(&mut self, file: FileId, method: Option<u32>, work: impl FnOnce(&mut Self)) {
        if self.sources.dependencies.is_recording() {
            self.sources.dependencies.enter(&self.memos.parts.slot((file, method)).fact);
        }
        work(self);
        self.sources.dependencies.leave();
    }

    /// Depends on the value for the key without asking for it, as if whoever computes it later had done so now.
    pub(crate) fn depend_on<K: Hash + Eq, V>(
        &mut self,
        table: impl for<'m> Fn(&'m mut Memos<'a>) -> &'m mut Memo<K, V>,
        key: K,
    ) {
        self.sources.dependencies.read(&table(&mut self.memos).slot(key).fact);
    }
}
