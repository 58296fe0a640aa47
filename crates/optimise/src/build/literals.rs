//! Long lists of literals, which are data of the image and not code.

use strict_runtime::Representation::Counted;
use strict_runtime::native::Service;
use strict_runtime::{ELEMENTS_PER_STEP, Header, Kind};

use super::body::Body;
use crate::graph::Value;
use crate::operation::Operation;

impl Body<'_, '_> {
    /// Lowering gives a list room only for a literal's elements, and nothing else sees it before it is full.
    pub fn continues_literal(&self, list: Value, element: Value) -> bool {
        let Operation::List { capacity, .. } = self.graph[list].operation else { return false };
        (capacity as usize >= ELEMENTS_PER_STEP || self.is_in_table())
            && self.graph[list].inputs.len() < capacity as usize
            && self.graph[element].operation.is_literal()
            && self.graph[self.block].nodes.last() == Some(&list)
    }

    /// Whether the value being made is part of a long list that has held only literals so far.
    fn is_in_table(&self) -> bool {
        let mut open_lists =
            self.graph[self.block].nodes.iter().rev().map_while(|&node| match self.graph[node].operation {
                Operation::List { capacity, .. } => Some(capacity as usize),
                _ => None,
            });
        self.builder.module.mode.optimises() && open_lists.any(|capacity| capacity >= ELEMENTS_PER_STEP)
    }

    /// A record or a box. One of literals in a long list is data too, so that the list can be.
    pub fn give_record(&mut self, header: Header, slots: &[Value]) {
        let record = match self.is_in_table().then(|| self.graph.static_words(slots)).flatten() {
            Some(content) => {
                let frozen = self.builder.module.statics.add_object(header, &content);
                self.graph.static_word(frozen.into(), Counted)
            }
            None => self.node(Operation::Record(header), slots, Counted),
        };
        self.give(record);
    }

    pub fn extend_literal(&mut self, list: Value, element: Value) -> Value {
        self.graph[list].inputs.push(element);
        let Operation::List { capacity, element } = self.graph[list].operation else { unreachable!("it is a list") };
        if self.graph[list].inputs.len() < capacity as usize {
            return list;
        }
        let content = self.graph.static_words(&self.graph[list].inputs).expect("all its elements are literals");
        let frozen = self.builder.module.statics.add_object(Header::new(Kind::list_of(element), 0, 0), &content);
        let frozen = self.graph.static_word(frozen.into(), Counted);
        self.graph[self.block].nodes.pop();
        // A copy takes the steps and the memory that making the list would.
        if self.builder.module.mode.optimises() { frozen } else { self.node(Service::MakeUnique, &[frozen], Counted) }
    }
}
