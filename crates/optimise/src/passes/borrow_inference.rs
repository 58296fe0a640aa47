//! Lets a function borrow the parameters that it neither keeps nor changes.
//!
//! The caller then keeps its count during the call, which spares it a `Retain` and the callee a `Release`.

use crate::analysis::mutation::{self, Hints};
use crate::module::Module;

pub(crate) fn run(module: &mut Module) {
    let effects = mutation::effects_of_all(module, Hints::Chosen);
    // The host gives its arguments away.
    for (graph, effects) in module.graphs.iter_mut().zip(effects).skip(module.entries.len()) {
        let summary = mutation::summary(graph, &effects);
        graph.borrowed = (0..summary.len()).filter(|&position| summary[position] == 0).collect();
    }
}
