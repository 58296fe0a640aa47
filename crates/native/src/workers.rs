//! Shares the graphs of a module among threads that compile them.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use cranelift_codegen::Context;
use strict_optimise::{GraphId, Module};
use strict_runtime::start_worker;

use crate::isa::Isa;
use crate::link::Code;
use crate::{Unsupported, translate};

/// With less to do, a thread takes longer to start than it saves.
const LEAST_WEIGHT_A_THREAD: usize = 250;

/// Gives the code in the order of the ids, however many threads there are.
pub(crate) fn compile(module: &Module, ids: &[GraphId], isa: &Isa) -> Vec<Result<Code, Unsupported>> {
    let weight = |id: GraphId| module.graphs[id.index()].blocks.iter().map(|block| 1 + block.nodes.len()).sum();
    let mut queue: Vec<(usize, usize)> = ids.iter().map(|&id| weight(id)).zip(0..).collect();
    queue.sort_by_key(|&(weight, _)| Reverse(weight));
    let next = AtomicUsize::new(0);
    let work = || {
        let mut context = Context::new();
        let taken = std::iter::from_fn(|| queue.get(next.fetch_add(1, Relaxed)));
        let compile = |&(_, position)| (position, translate::compile(module, ids[position], isa, &mut context, None));
        taken.map(compile).collect::<Vec<(usize, _)>>()
    };
    // The heaviest graph keeps one thread busy in any case.
    let wanted = queue.iter().skip(1).map(|&(weight, _)| weight).sum::<usize>() / LEAST_WEIGHT_A_THREAD;
    let mut done = thread::scope(|scope| {
        // What the system refuses a thread for, the others do.
        let start = |_| start_worker(thread::Builder::new(), scope, work);
        let others: Vec<_> = (0..spare_cores(wanted.min(ids.len().saturating_sub(1)))).map_while(start).collect();
        let mut done = work();
        done.extend(others.into_iter().flat_map(|it| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause))));
        done
    });
    done.sort_by_key(|&(position, _)| position);
    done.into_iter().map(|(_, code)| code).collect()
}

fn spare_cores(wanted: usize) -> usize {
    if wanted == 0 { 0 } else { wanted.min(thread::available_parallelism().map_or(1, NonZeroUsize::get) - 1) }
}
