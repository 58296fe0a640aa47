//! Runs a test in steps once, and gives a verdict for each of its claims.

use strict_analysis::Literals;

use crate::cases::{CaseRunner, Fault};
use crate::machine::Machine;
use crate::sampling::{Origin, Progress, Sampler};
use crate::test::finish;
use crate::verdict::{Judgement, Verdict};

impl CaseRunner<'_> {
    /// `starts` has the number of the claim with which each test starts. The tests above a failure have passed,
    /// and those below it have not run.
    pub fn steps(&self, machine: &mut dyn Machine, starts: &[u32], report: &mut dyn FnMut(Judgement)) {
        let (started, mut sampler) = (machine.runtime().host_clock(), Sampler::new(0, Literals::default()));
        let fault = self.case(machine, &mut sampler, Origin::Replayed(&Default::default()));
        let reached = match *sampler.case().progress() {
            Progress::Checking(claim) | Progress::Held(claim) => starts.partition_point(|&it| it as usize <= claim),
            Progress::Unclaimed | Progress::Refused(_) => 1,
        };
        let (&last, passed) = starts[..reached].split_last().expect("the first test starts at once");
        let (verdict, claim) = match fault {
            Some(Fault { claim, mut failure }) => {
                let rest = (reached < starts.len()).then_some("the steps end here, so the claims below did not run");
                failure.note = failure.note.or(rest);
                (Verdict::Failed(failure), claim)
            }
            None => (Verdict::Passed, None),
        };
        let last = self.judgement(verdict, claim.or(Some(last as usize)), None);
        let last = finish(machine, last, "a test in steps", started);
        for &start in passed {
            report(self.judgement(Verdict::Passed, Some(start as usize), None));
        }
        report(last);
    }
}
