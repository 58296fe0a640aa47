//! Dictionary primitives in terms of one search for an entry, so that the optimiser can share that search.

use strict_runtime::Representation::{self, Counted, Plain};
use strict_runtime::native::Service;
use strict_runtime::{Primitive, ShapeId};

use super::body::Body;
use crate::graph::Value;
use crate::operation::{Integer, Operation, Part};

impl Body<'_, '_> {
    /// Gives the entry, and whether it is missing.
    pub fn find_entry(&mut self, dictionary: Value, key: Value, shape: ShapeId) -> (Value, Value) {
        self.searched.insert(shape);
        let (shape, zero) = (self.shape(shape), self.graph.integer(0));
        let entry = self.node(Service::FindEntry, &[dictionary, key, shape], Plain);
        (entry, self.node(Integer::Less, &[entry, zero], Plain))
    }

    /// Gives nothing for a primitive that is left to the runtime.
    pub fn on_dictionary(
        &mut self,
        primitive: Primitive,
        inputs: &[Value],
        shape: ShapeId,
        result: Representation,
    ) -> Option<Value> {
        if !self.builder.module.mode.optimises() {
            return None;
        }
        Some(match primitive {
            Primitive::DictionaryContains => {
                let (_, is_missing) = self.find_entry(inputs[0], inputs[1], shape);
                self.node(Primitive::BooleanNot, &[is_missing], Plain)
            }
            Primitive::DictionaryLookup => {
                let (entry, is_missing) = self.find_entry(inputs[0], inputs[1], shape);
                let fallback = |this: &mut Self| this.graph.reinterpret(this.block, inputs[2], result);
                self.choose(is_missing, fallback, |this| this.node(Operation::Entry, &[inputs[0], entry], result))
            }
            // Without an earlier search to share, a new key would be searched for twice.
            Primitive::DictionarySet if self.searched.contains(&shape) => {
                let (entry, is_missing) = self.find_entry(inputs[0], inputs[1], shape);
                let replace = Operation::Update([Part::Entry].into());
                let add = |this: &mut Self| this.node(primitive, inputs, Counted);
                self.choose(is_missing, add, |this| this.node(replace, &[inputs[0], inputs[2], entry], Counted))
            }
            _ => return None,
        })
    }
}
