//! Drops the checks of positions that the conditions of loops and branches have already made.

use smallvec::SmallVec;

use crate::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::operation::{Integer, Operation};

/// How many blocks are looked at for one check.
const MOST_VISITS: u32 = 64;

/// That `left - right < gap`, where a missing side is 0.
#[derive(Clone, Copy)]
struct Claim {
    left: Option<Value>,
    right: Option<Value>,
    gap: i128,
}

impl Claim {
    fn new(graph: &Graph, left: Value, right: Value, gap: i128) -> Claim {
        let ((left, left_offset), (right, right_offset)) = (graph.base_and_offset(left), graph.base_and_offset(right));
        Claim { left, right, gap: gap - i128::from(left_offset) + i128::from(right_offset) }
    }

    /// What the branch into a block has shown.
    fn on_entering(graph: &Graph, flow: &Flow, block: BlockId) -> Option<Claim> {
        let (condition, holds) = flow.condition(graph, block)?;
        let gap = match graph[condition].operation {
            Operation::Integer(Integer::Less) => 0,
            Operation::Integer(Integer::LessOrEqual) => 1,
            _ => return None,
        };
        let (left, right) = (graph[condition].inputs[0], graph[condition].inputs[1]);
        Some(if holds { Claim::new(graph, left, right, gap) } else { Claim::new(graph, right, left, 1 - gap) })
    }

    fn implies(self, other: Claim) -> bool {
        (self.left, self.right) == (other.left, other.right) && self.gap <= other.gap
    }
}

/// Says whether it has changed the graph, which is then no longer tidy.
pub(super) fn drop_needless_checks(graph: &mut Graph) -> bool {
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let needless = |id: BlockId| {
        let Exit::Branch(check, [passed, refused]) = graph[id].exit else { return None };
        if graph[check].operation != Integer::Less.into() || !flow.is_cold(refused) || flow.is_cold(id) {
            return None;
        }
        let claim = Claim::new(graph, graph[check].inputs[0], graph[check].inputs[1], 0);
        let mut proof = Proof { graph, flow: &flow, homes: &homes, assumed: SmallVec::new(), visits: 0 };
        proof.holds(claim, id).then_some((id, passed))
    };
    let found: Vec<_> = graph.block_ids().filter_map(needless).collect();
    found.iter().for_each(|&(id, passed)| graph[id].exit = Exit::Jump(passed, Values::new()));
    !found.is_empty()
}

struct Proof<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    homes: &'a [(BlockId, usize)],
    /// The claims about parameters that are being proved, and so hold for the round before.
    assumed: SmallVec<[Claim; 4]>,
    visits: u32,
}

impl Proof<'_> {
    fn holds(&mut self, claim: Claim, block: BlockId) -> bool {
        if claim.left == claim.right {
            return claim.gap > 0;
        }
        let home = |side: Option<Value>| side.map_or(BlockId::ENTRY, |value| self.homes[value.index()].0);
        let (left_home, right_home) = (home(claim.left), home(claim.right));
        let mut above = block;
        while above > left_home.max(right_home) && self.visits < MOST_VISITS {
            if Claim::on_entering(self.graph, self.flow, above).is_some_and(|known| known.implies(claim)) {
                return true;
            }
            (above, self.visits) = (self.flow.dominator(above), self.visits + 1);
        }
        if self.assumed.iter().any(|known| known.implies(claim)) {
            return true;
        }
        let Some(left) = claim.left.filter(|_| self.visits < MOST_VISITS) else { return false };
        match self.graph[left].operation {
            Operation::Integer(Integer::Remainder) => {
                let (right, offset) = self.graph.base_and_offset(self.graph[left].inputs[1]);
                Claim { right, gap: offset.into(), ..claim }.implies(claim)
            }
            Operation::Parameter if right_home < left_home && self.flow.is_join(self.graph, left_home) => {
                self.holds_on_every_arrival(claim, left)
            }
            _ => false,
        }
    }

    fn holds_on_every_arrival(&mut self, claim: Claim, parameter: Value) -> bool {
        let (join, position) = self.homes[parameter.index()];
        self.visits += 1;
        self.assumed.push(claim);
        let holds = self.flow.predecessors(join).iter().all(|&from| {
            let (left, offset) = self.graph.base_and_offset(self.graph[from].exit.inputs()[position]);
            self.holds(Claim { left, gap: claim.gap - i128::from(offset), ..claim }, from)
        });
        self.assumed.pop();
        holds
    }
}
