//! Facts about graphs, which passes and the verifier ask for. Nothing here changes a graph.

pub(crate) mod call_graph;
pub(crate) mod flow;
pub(crate) mod loops;
pub(crate) mod mutation;
pub(crate) mod ownership;
pub(crate) mod presence;
