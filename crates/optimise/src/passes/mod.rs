//! The passes, one in each module. `pipeline` has their order.

pub(crate) mod argument_promotion;
pub(crate) mod borrow_inference;
pub(crate) mod bounds_checks;
pub(crate) mod call_facts;
pub(crate) mod call_frequency;
pub(crate) mod conditional_stores;
pub(crate) mod dead_error_paths;
pub(crate) mod dead_functions;
pub(crate) mod dead_hints;
pub(crate) mod early_loads;
pub(crate) mod if_conversion;
pub(crate) mod inlining;
pub(crate) mod integers;
pub(crate) mod invariant_loads;
pub(crate) mod jump_threading;
pub(crate) mod loop_invariants;
pub(crate) mod loop_versioning;
pub(crate) mod parallelise;
pub(crate) mod reference_counts;
pub(crate) mod reserve;
pub(crate) mod scalar_replacement;
pub(crate) mod simplify;
pub(crate) mod sinking;
pub(crate) mod static_objects;
pub(crate) mod store_forwarding;
pub(crate) mod vectorise;
