//! The two passes after lowering, which let a value that has one owner be changed in place.
//!
//! `hints` chooses where a part is taken out of its container before it is changed, so that the container is no
//! second owner. `counting` then makes reference counts explicit: a counted register owns its value exactly while it
//! is live. So a value is released right after its last use or on the edge where it stops being live, and an operand
//! that is consumed for the last time is moved, not retained.

mod cleanup;
mod counting;
mod hints;
mod liveness;
mod probes;
mod sets;

use strict_abi::Representation;

use crate::function::{Function, Stage};
use crate::verify;

/// The buffers of the passes, kept from one function to the next.
#[derive(Default)]
pub(crate) struct Ownership {
    liveness: liveness::Liveness,
    hints: hints::HintChooser,
    counting: counting::Counting,
}

impl Ownership {
    /// Takes a function that has just been lowered to a stage.
    pub fn advance(&mut self, function: &mut Function, stage: Stage) {
        function.fields_read = hints::fields_read(function);
        if stage == Stage::Lowered || !function.registers.contains(&Representation::Counted) {
            return;
        }
        self.liveness.analyse(function);
        self.hints.choose(function, &mut self.liveness);
        if self.liveness.has_probes {
            probes::blind(function, &mut self.hints.blind_probes, &self.liveness.dead_probes);
        }
        self.liveness.remove_dropped_hints(function);
        verify::after_pass(function, Stage::HintsChosen);
        if stage == Stage::Counted {
            self.counting.rewrite(function, &self.liveness);
            verify::after_pass(function, Stage::Counted);
        }
    }
}
