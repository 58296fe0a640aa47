//! Draws cases for code that asks the runtime's `Chooser`, replays them, and shrinks them.
//!
//! Nothing here knows about types: a case is a tree of choices, and the code that analysis wrote turns it into values.

mod alphabet;
mod bounds;
mod case;
mod choice;
mod dice;
mod roll;
mod shrink;
mod tour;

use std::any::Any;

use strict_analysis::Literals;
use strict_analysis::tree::FunctionId;
use strict_runtime::{Budget, Runtime};
use strict_vm::{Argument, Outcome};

use crate::failure::take_log;
use crate::machine::Machine;
pub use case::{Case, Progress};
pub use choice::Choices;

/// Where the choices of a run come from.
#[derive(Clone, Copy)]
pub enum Origin<'c> {
    /// The case with this number, which depends on nothing else but the seed and the literals.
    Drawn(u32),
    /// These, as far as they fit the code, and the simplest ones elsewhere.
    Replayed(&'c Choices),
    /// The same, and the values are written down.
    Described(&'c Choices),
}

pub struct Sampler {
    /// The runtime has it during a run.
    case: Option<Box<Case>>,
    /// Distances that may matter to the code.
    strides: Vec<f64>,
}

impl Sampler {
    pub fn new(seed: u64, literals: Literals) -> Sampler {
        let dice = dice::Dice::new(seed, literals);
        Sampler { strides: dice.distances().to_vec(), case: Some(Box::new(Case::new(dice))) }
    }

    /// The case that ran last.
    pub fn case(&self) -> &Case {
        self.case.as_ref().expect("no run is under way")
    }

    /// The outcome means nothing if the case's progress is `Refused`.
    pub fn run(
        &mut self,
        machine: &mut dyn Machine,
        origin: Origin,
        (function, arguments): (FunctionId, &[Argument]),
        budget: Budget,
    ) -> Outcome {
        let mut case = self.case.take().expect("no run is under way");
        case.start(origin);
        machine.runtime().replace_chooser(Some(case));
        let outcome = machine.call(function, arguments, budget);
        let chooser: Box<dyn Any> = machine.runtime().replace_chooser(None).expect("the runtime keeps its chooser");
        let mut case = chooser.downcast::<Case>().expect("the runtime keeps its chooser");
        case.finish();
        self.case = Some(case);
        outcome
    }

    /// The simplest choices that are found to be as interesting as those of the last run.
    ///
    /// `is_interesting` runs the choices that it is given with this sampler, and also says how many steps that took.
    /// The effort is counted, so shrinking always ends, and in the same place on every machine.
    pub fn shrink(&mut self, mut is_interesting: impl FnMut(&mut Sampler, &Choices) -> (bool, u64)) -> Choices {
        let (start, strides) = (self.case().choices(), self.strides.clone());
        shrink::shrink(start, &strides, &mut |candidate| {
            let (is_interesting, steps) = is_interesting(self, candidate);
            (is_interesting.then(|| self.case().choices()), steps)
        })
    }
}

/// Forgets the log and the choices of a run that is about to be repeated.
#[cold]
pub fn restart_case(runtime: &mut Runtime) {
    take_log(runtime);
    let Some(mut chooser) = runtime.replace_chooser(None) else { return };
    if let Some(case) = (&mut *chooser as &mut dyn Any).downcast_mut::<Case>() {
        case.restart();
    }
    runtime.replace_chooser(Some(chooser));
}
