//! Runs the `pipeline`, with the verifier after each pass.

use crate::analysis::call_graph;
use crate::graph::GraphId;
use crate::listing;
use crate::module::Module;
use crate::pipeline::{GraphStep, PIPELINE, Phase, Runs};
use crate::tidy::Unused;
use crate::verify;

/// Of a `GraphStep::Repeat`. It is also through how many joins a record is followed.
const MOST_ROUNDS: usize = 8;

struct PassManager<'a> {
    module: &'a mut Module,
    watched: Option<&'a str>,
    changes: String,
}

/// Gives the graphs that the `watched` pass has changed, before and after.
pub(crate) fn run(module: &mut Module, watched: Option<&str>) -> String {
    verify::after_pass(module, "build", module.graph_ids());
    let mut manager = PassManager { module, watched, changes: String::new() };
    for (runs, phase) in PIPELINE {
        if *runs == Runs::Always || manager.module.mode.optimises() {
            manager.run_phase(phase);
        }
    }
    manager.changes
}

impl PassManager<'_> {
    fn run_phase(&mut self, phase: &Phase) {
        match *phase {
            Phase::Program(name, pass) => {
                let before = self.listings(name, self.module.graph_ids());
                pass(self.module);
                self.finish_pass(name, before, self.module.graph_ids());
            }
            Phase::EachGraph(steps) => {
                for id in call_graph::callees_first(self.module) {
                    self.run_steps(steps, id);
                }
            }
        }
    }

    fn run_steps(&mut self, steps: &[GraphStep], id: GraphId) {
        for step in steps {
            self.run_step(step, id);
        }
    }

    /// Says whether a pass may have changed the graph.
    fn run_step(&mut self, step: &GraphStep, id: GraphId) -> bool {
        match *step {
            GraphStep::Pass(name, pass, follow_ups) => {
                let before = self.listings(name, [id]);
                let old_count = self.module.graphs.len();
                if !pass(self.module, id) {
                    return false;
                }
                self.module[id].tidy(Unused::Dropped);
                let added = self.module.graph_ids().skip(old_count);
                self.finish_pass(name, before, [id].into_iter().chain(added));
                self.run_steps(follow_ups, id);
                true
            }
            GraphStep::Repeat(steps) => {
                let mut rounds = 0;
                while rounds < MOST_ROUNDS && steps.iter().any(|step| self.run_step(step, id)) {
                    rounds += 1;
                }
                rounds > 0
            }
            GraphStep::WithLoops(steps) => {
                let has_loop = self.module[id].has_loop();
                if has_loop {
                    self.run_steps(steps, id);
                }
                has_loop
            }
        }
    }

    fn finish_pass(&mut self, name: &str, before: Vec<String>, touched: impl Iterator<Item = GraphId> + Clone) {
        verify::after_pass(self.module, name, touched.clone());
        let after = self.listings(name, touched);
        self.changes += &listing::differences(&before, &after);
    }

    /// Gives none unless the pass is watched.
    fn listings(&self, pass: &str, graphs: impl IntoIterator<Item = GraphId>) -> Vec<String> {
        if self.watched != Some(pass) {
            return Vec::new();
        }
        graphs.into_iter().map(|id| self.module.listing(id).to_string()).collect()
    }
}
