//! Makes each record, box and full list of literals while compiling, as an immortal object of the image.

use strict_runtime::Representation::Counted;
use strict_runtime::{Header, Kind};

use crate::graph::GraphId;
use crate::module::Module;
use crate::operation::Operation;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let (graph, statics) = module.graph_and_statics(id);
    let mut has_changed = false;
    for value in graph.all_nodes().collect::<Vec<_>>() {
        let node = &graph[value];
        let header = match node.operation {
            Operation::Record(header) => header,
            Operation::List { capacity, element } if capacity as usize == node.inputs.len() => {
                Header::new(Kind::list_of(element), 0, 0)
            }
            _ => continue,
        };
        if let Some(content) = graph.static_words(&node.inputs) {
            let object = graph.literal(Operation::Static(statics.add_object(header, &content)), Counted);
            graph.replace(value, object);
            has_changed = true;
        }
    }
    has_changed
}
