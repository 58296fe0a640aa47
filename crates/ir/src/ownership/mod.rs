//! Makes reference counting explicit.
//!
//! A counted register owns its value exactly while it is live. So a value is released right after its last use or
//! on the edge where it stops being live, and an operand that is consumed for the last time is moved, not retained.
//! That is what leaves a dead value unique, to be changed in place.

mod cleanup;
mod counting;
mod forgetting;
mod liveness;
mod probes;
mod sets;

use strict_abi::Representation;

use crate::function::Function;

/// The buffers of the passes, kept from one function to the next.
#[derive(Default)]
pub(crate) struct Ownership {
    liveness: liveness::Liveness,
    search: forgetting::Search,
    counting: counting::Counting,
}

impl Ownership {
    pub fn add_counts(&mut self, function: &mut Function) {
        function.fields_read = forgetting::fields_read(function);
        if !function.registers.contains(&Representation::Counted) {
            return;
        }
        self.liveness.analyse(function);
        self.search.judge_hints(function, &mut self.liveness);
        if self.liveness.has_probes {
            probes::blind(function, &mut self.search.blind_probes, &self.liveness.dead_probes);
        }
        self.counting.rewrite(function, &self.liveness);
    }
}
