//! The rules of folding for short literals of flat lists.

use std::sync::Arc;

use strict_runtime::Placement;

use super::fold::Folder;
use crate::graph::Value;
use crate::operation::Operation;

impl Folder<'_> {
    /// Builds the literal in one node.
    pub fn append_to_flat(&mut self, value: Value, places: Arc<[Placement]>) -> Option<Value> {
        let list = self.graph[value].inputs[0];
        let Operation::FlatList { capacity, elements, .. } = self.graph[list].operation else { return None };
        if self.uses.get(list.index()) == Some(&1) && self.flat_length(list)? < capacity as usize {
            let mut parts = std::mem::take(&mut self.graph[list].inputs);
            parts.extend_from_slice(&self.graph[value].inputs[1..]);
            self.graph[value].operation = Operation::FlatList { capacity, elements, places };
            self.graph[value].inputs = parts;
        }
        None
    }

    pub fn flat_length(&self, list: Value) -> Option<usize> {
        let Operation::FlatList { places, .. } = &self.graph[list].operation else { return None };
        Some(self.graph[list].inputs.len() / places.len().max(1))
    }

    pub fn flat_part(&self, list: Value, position: usize, place: Placement) -> Option<Value> {
        let Operation::FlatList { places, .. } = &self.graph[list].operation else { return None };
        let part = places.iter().position(|&each| each == place)?;
        self.graph[list].inputs.get(position.checked_mul(places.len())?.checked_add(part)?).copied()
    }
}
