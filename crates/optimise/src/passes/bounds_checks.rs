//! Bounds check elimination: drops the check of a position that the conditions of loops and branches have already made.
//!
//! To prove `position < length`, it looks at the branches on the way to the check. For a loop's counter it uses
//! induction: the inequality must hold on entering, and after each round if it held before.

use smallvec::SmallVec;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::operation::{Integer, Operation};

/// How many blocks are looked at for one check.
const MOST_VISITS: u32 = 64;

/// That `left - right < gap`, where a missing side is 0.
#[derive(Clone, Copy)]
struct Inequality {
    left: Option<Value>,
    right: Option<Value>,
    gap: i128,
}

impl Inequality {
    fn new(graph: &Graph, left: Value, right: Value, gap: i128) -> Inequality {
        let ((left, left_offset), (right, right_offset)) = (graph.base_and_offset(left), graph.base_and_offset(right));
        Inequality { left, right, gap: gap - i128::from(left_offset) + i128::from(right_offset) }
    }

    /// What the branch into a block has shown.
    fn on_entering(graph: &Graph, flow: &Flow, block: BlockId) -> Option<Inequality> {
        let (condition, holds) = flow.condition(graph, block)?;
        let gap = match graph[condition].operation {
            Operation::Integer(Integer::Less) => 0,
            Operation::Integer(Integer::LessOrEqual) => 1,
            _ => return None,
        };
        let (left, right) = (graph[condition].inputs[0], graph[condition].inputs[1]);
        Some(if holds {
            Inequality::new(graph, left, right, gap)
        } else {
            Inequality::new(graph, right, left, 1 - gap)
        })
    }

    fn implies(self, other: Inequality) -> bool {
        (self.left, self.right) == (other.left, other.right) && self.gap <= other.gap
    }
}

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let needless = |id: BlockId| {
        let Exit::Branch(check, [passed, refused]) = graph[id].exit else { return None };
        if graph[check].operation != Integer::Less.into() || !flow.is_cold(refused) || flow.is_cold(id) {
            return None;
        }
        let goal = Inequality::new(graph, graph[check].inputs[0], graph[check].inputs[1], 0);
        let mut proof = Proof { graph, flow: &flow, homes: &homes, assumed: SmallVec::new(), visits: 0 };
        proof.holds(goal, id).then_some((id, passed))
    };
    let found: Vec<_> = graph.block_ids().filter_map(needless).collect();
    for &(id, passed) in &found {
        graph[id].exit = Exit::Jump(passed, Values::new());
    }
    !found.is_empty()
}

struct Proof<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    homes: &'a [(BlockId, usize)],
    /// The inequalities about parameters that are being proved, and so hold for the round before.
    assumed: SmallVec<[Inequality; 4]>,
    visits: u32,
}

impl Proof<'_> {
    fn holds(&mut self, goal: Inequality, block: BlockId) -> bool {
        if goal.left == goal.right {
            return goal.gap > 0;
        }
        let home = |side: Option<Value>| side.map_or(BlockId::ENTRY, |value| self.homes[value.index()].0);
        let (left_home, right_home) = (home(goal.left), home(goal.right));
        let mut above = block;
        while above > left_home.max(right_home) && self.visits < MOST_VISITS {
            if Inequality::on_entering(self.graph, self.flow, above).is_some_and(|known| known.implies(goal)) {
                return true;
            }
            (above, self.visits) = (self.flow.dominator(above), self.visits + 1);
        }
        if self.assumed.iter().any(|known| known.implies(goal)) {
            return true;
        }
        let Some(left) = goal.left.filter(|_| self.visits < MOST_VISITS) else { return false };
        match self.graph[left].operation {
            Operation::Integer(Integer::Remainder) => {
                let (right, offset) = self.graph.base_and_offset(self.graph[left].inputs[1]);
                Inequality { right, gap: offset.into(), ..goal }.implies(goal)
            }
            Operation::Parameter if right_home < left_home && self.flow.is_join(self.graph, left_home) => {
                self.holds_on_every_arrival(goal, left)
            }
            _ => false,
        }
    }

    fn holds_on_every_arrival(&mut self, goal: Inequality, parameter: Value) -> bool {
        let (join, position) = self.homes[parameter.index()];
        self.visits += 1;
        self.assumed.push(goal);
        let holds = self.flow.predecessors(join).iter().all(|&from| {
            let (left, offset) = self.graph.base_and_offset(self.graph[from].exit.inputs()[position]);
            self.holds(Inequality { left, gap: goal.gap - i128::from(offset), ..goal }, from)
        });
        self.assumed.pop();
        holds
    }
}
