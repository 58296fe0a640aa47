//! The order of the passes. Each has a page in tests/passes, with an example before and after it.
//!
//! No pass lets a counted value live longer than the program held it, alone or within another. So what the VM changes
//! in place, native code does too.

use crate::graph::GraphId;
use crate::module::Module;
use crate::passes::*;
use GraphStep::{Pass, Repeat, WithLoops};
use Phase::{EachGraph, Program};
use Runs::{Always, WhenOptimising};

#[rustfmt::skip]
pub(crate) const PIPELINE: &[(Runs, Phase)] = &[
    // Across calls.
    (WhenOptimising, DEAD_FUNCTIONS),
    (WhenOptimising, Program("dead-hints", dead_hints::run)),
    (WhenOptimising, Program("call-facts", call_facts::run)),
    (WhenOptimising, EachGraph(&[
        SIMPLIFY,
        Pass("inlining", inlining::run, &[SIMPLIFY]),
        CLEAN_UP,
        WithLoops(&[Repeat(&[Pass("unroll", unroll::run, &[SIMPLIFY, CLEAN_UP])])]),
        Pass("recursive-inlining", inlining::recursion::run, &[SIMPLIFY, CLEAN_UP]),
        Pass("dead-error-paths", dead_error_paths::run_on_graph, &[]),
    ])),
    (WhenOptimising, DEAD_FUNCTIONS),
    (WhenOptimising, EachGraph(&[INLINE_WRAPPERS, Pass("argument-promotion", argument_promotion::run, &[])])),
    // A recursion calls wrappers that were made after it had its turn.
    (WhenOptimising, EachGraph(&[INLINE_WRAPPERS])),
    (WhenOptimising, DEAD_FUNCTIONS),
    (WhenOptimising, Program("integers", integers::run)),

    // Within a graph, and above all in its loops.
    (WhenOptimising, EachGraph(&[
        SIMPLIFY,
        Pass("if-conversion", if_conversion::run, &[]),
        Pass("invariant-loads", invariant_loads::run, &[SIMPLIFY]),
        WithLoops(&[Pass("loop-invariants", loop_invariants::run, &[SIMPLIFY])]),
        Pass("bounds-checks", bounds_checks::run, &[]),
        WithLoops(&[
            Pass("store-forwarding", store_forwarding::run, &[]),
            Pass("map-in-place", map_in_place::run, &[]),
            Pass("reserve", reserve::run, &[]),
            Pass("vectorise", vectorise::run, &[]),
        ]),
        Pass("static-objects", static_objects::run, &[]),
        Pass("sinking", sinking::run, &[]),
    ])),
    (WhenOptimising, DEAD_FUNCTIONS),

    // Who owns what.
    (WhenOptimising, Program("borrow-inference", borrow_inference::run)),
    (WhenOptimising, EachGraph(&[Pass("early-loads", early_loads::run, &[])])),
    (Always, Program("dead-error-paths", dead_error_paths::run)),
    (Always, DEAD_FUNCTIONS),
    (WhenOptimising, Program("parallelise", parallelise::run)),
    (Always, Program("reference-counts", reference_counts::run)),

    // From here on code may store into a value, so no pass may move a load.
    (WhenOptimising, EachGraph(&[WithLoops(&[
        Pass("loop-versioning", loop_versioning::run, &[
            Pass("conditional-stores", conditional_stores::run, &[]),
            Pass("vectorise-stores", vectorise::run_on_stores, &[]),
        ]),
    ])])),
    // Last of all, so that no pass has to work around a poll.
    (WhenOptimising, Program("interrupt-polls", parallelise::polls::run)),
    (Always, Program("call-frequency", call_frequency::run)),
];

const DEAD_FUNCTIONS: Phase = Program("dead-functions", dead_functions::run);
const SIMPLIFY: GraphStep = Pass("simplify", simplify::run, &[]);
const INLINE_WRAPPERS: GraphStep = Pass("wrapper-inlining", inlining::inline_wrappers, &[SIMPLIFY, CLEAN_UP]);
/// Inlining leaves joins behind, and removing one can make the next worth removing.
const CLEAN_UP: GraphStep = Repeat(&[
    Pass("jump-threading", jump_threading::run, &[SIMPLIFY]),
    Pass("scalar-replacement", scalar_replacement::run, &[SIMPLIFY]),
]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Runs {
    Always,
    WhenOptimising,
}

pub(crate) enum Phase {
    /// A pass that needs the whole program. It tidies the graphs that it changes.
    Program(&'static str, fn(&mut Module)),
    /// Takes one graph through all the steps before the next, and callees before their callers.
    EachGraph(&'static [GraphStep]),
}

pub(crate) enum GraphStep {
    /// The function says whether it may have changed the graph. If so, the graph is tidied and the steps follow.
    Pass(&'static str, fn(&mut Module, GraphId) -> bool, &'static [GraphStep]),
    /// Starts again from the first step whenever one has changed the graph, up to a few times.
    Repeat(&'static [GraphStep]),
    /// Steps that a graph without a loop is spared.
    WithLoops(&'static [GraphStep]),
}

/// In the order in which they appear, some more than once.
pub(crate) fn names() -> Vec<&'static str> {
    let mut names = Vec::new();
    for (_, phase) in PIPELINE {
        match phase {
            Program(name, _) => names.push(*name),
            EachGraph(steps) => add_names(steps, &mut names),
        }
    }
    names
}

fn add_names(steps: &[GraphStep], names: &mut Vec<&'static str>) {
    for step in steps {
        if let Pass(name, ..) = step {
            names.push(name);
        }
        let (Pass(_, _, inner) | Repeat(inner) | WithLoops(inner)) = step;
        add_names(inner, names);
    }
}
