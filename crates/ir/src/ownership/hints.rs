//! Decides which `Forget` hints stay.
//!
//! A hint takes a part out of its container and leaves a *gap*. That is safe only if, on every path from the hint, the
//! gap is filled again or the container dies before anything can read it. So this pass follows the container forwards
//! from each hint, also into the registers that it is moved or loaded to.

use super::liveness::Liveness;
use super::sets;
use crate::function::{Function, FunctionId};
use crate::instruction::{Callee, Instruction, Label, Operand, Operation, Register, Step};

/// How many instructions are visited for one hint before it is given up. This keeps the pass linear.
const SEARCH_LIMIT: u32 = 1000;

/// A register whose value may have the gap, and how many steps of the hint's path already lie behind it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Holder {
    register: Register,
    depth: usize,
}

/// How a path that an instruction takes relates to the path to the gap.
enum Overlap {
    Apart,
    /// It may end above the gap, after this many of the steps there.
    Above {
        steps: usize,
        surely: bool,
    },
    /// It may end at the gap.
    At {
        surely: bool,
    },
    /// It may lead through the gap.
    Through,
}

enum Access {
    Unread,
    /// The holder no longer has the gap.
    Filled,
    Read,
}

#[derive(Default)]
pub struct HintChooser {
    /// The path of the hint, without the steps that only check.
    gap: Vec<Step>,
    pending: Vec<(usize, Holder)>,
    visited: Vec<(Label, Holder)>,
    /// Later hints that say the same.
    repeats: Vec<usize>,
    /// The function that is called on the value with the gap, as in `items = Grown(items)`.
    callee: Option<FunctionId>,
    is_stored_again: bool,
    /// The probes that would see the gap of a hint that stays. The hint wins, or recording would cause copies.
    pub blind_probes: Vec<usize>,
}

impl HintChooser {
    /// Marks the hints that must go, and names in the others the function that gets to see the gap.
    pub fn choose(&mut self, function: &mut Function, liveness: &mut Liveness) {
        for position in 0..function.instructions.len() {
            let instruction = &function.instructions[position];
            let Operation::Forget(path, _) = instruction.operation else { continue };
            if liveness.instructions[position].is_dropped {
                continue;
            }
            self.gap.clear();
            self.gap.extend(function.path(path).iter().filter(|step| !step.stays()));
            let root = function.operands(instruction)[0].register().expect("a hint's root is a register");
            let blind_before = self.blind_probes.len();
            // A value that dies in the callee is released there soon enough.
            if self.stays_unread(function, liveness, position + 1, root)
                && (self.callee.is_none() || self.is_stored_again)
            {
                function.instructions[position].operation = Operation::Forget(path, self.callee);
                for &repeat in &self.repeats {
                    liveness.instructions[repeat].is_dropped = true;
                }
            } else {
                liveness.instructions[position].is_dropped = true;
                self.blind_probes.truncate(blind_before);
            }
        }
    }

    fn stays_unread(&mut self, function: &Function, liveness: &Liveness, start: usize, root: Register) -> bool {
        self.visited.clear();
        self.repeats.clear();
        self.pending.clear();
        (self.callee, self.is_stored_again) = (None, false);
        self.pending.push((start, Holder { register: root, depth: 0 }));
        let mut visits = 0;
        while let Some((first, holder)) = self.pending.pop() {
            for (position, instruction) in function.instructions.iter().enumerate().skip(first) {
                visits += u32::from(!instruction.operation.is_probe());
                if visits > SEARCH_LIMIT {
                    return false;
                }
                match instruction.operation {
                    Operation::Label(label) => {
                        let is_dead = !sets::contains(liveness.at_label(label), holder.register);
                        if is_dead || self.visited.contains(&(label, holder)) {
                            break;
                        }
                        self.visited.push((label, holder));
                        continue;
                    }
                    Operation::Forget(path, _) => {
                        let same_path = matches!(overlap(&self.gap, function.path(path)), Overlap::At { surely: true });
                        if same_path && function.operands(instruction)[0] == root.into() {
                            self.repeats.push(position);
                        }
                        continue;
                    }
                    _ => {}
                }
                match self.inspect(function, position, instruction, holder) {
                    Access::Read => return false,
                    Access::Filled => {
                        self.is_stored_again = true;
                        break;
                    }
                    Access::Unread => {}
                }
                if let Some(target) = instruction.target
                    && sets::contains(liveness.at_label(target), holder.register)
                {
                    self.pending.push((liveness.labels[target.index()].position as usize, holder));
                }
                if !instruction.operation.continues()
                    || liveness.dying(position).iter().any(|group| group.contains(holder.register))
                {
                    break;
                }
            }
        }
        true
    }

    fn inspect(&mut self, function: &Function, position: usize, instruction: &Instruction, holder: Holder) -> Access {
        let gap = &self.gap[holder.depth..];
        // With another value in an index, the path no longer says where the gap is.
        let written = [instruction.result, function.updated_register(instruction)];
        if gap.iter().filter_map(Step::index_register).any(|index| written.contains(&Some(index))) {
            return Access::Read;
        }
        let mut uses = 0;
        function.for_each_use(instruction, |register, _| uses += u32::from(register == holder.register));
        if uses == 0 {
            return Access::Unread;
        }
        if instruction.operation.is_probe() {
            self.blind_probes.push(position);
            return Access::Unread;
        }
        if uses > 1 || function.operands(instruction)[0] != Operand::Register(holder.register) {
            return Access::Read;
        }
        let path = instruction.operation.path().map_or(&[][..], |path| function.path(path));
        match (instruction.operation, overlap(gap, path)) {
            (Operation::Load(_) | Operation::Store(..), Overlap::Apart) => Access::Unread,
            (Operation::Load(_) | Operation::Move, Overlap::Above { steps, .. }) => {
                if let Some(register) = instruction.result {
                    self.pending.push((position + 1, Holder { register, depth: holder.depth + steps }));
                }
                Access::Unread
            }
            // If such a store fails, the path does not exist, and so the hint made no gap.
            (Operation::Store(..), Overlap::Above { surely, .. } | Overlap::At { surely }) => {
                if surely {
                    Access::Filled
                } else {
                    Access::Unread
                }
            }
            (Operation::Call(Callee::Function(callee)), _)
                if holder.depth == 0
                    && matches!(gap[0], Step::Field(0..u64::BITS))
                    && self.callee.is_none_or(|other| other == callee) =>
            {
                self.callee = Some(callee);
                Access::Unread
            }
            _ => Access::Read,
        }
    }
}

/// See `Function::fields_read`.
pub fn fields_read(function: &Function) -> u64 {
    const FIRST: Register = Register(0);
    if function.parameters == 0 || !function.is_counted(FIRST) {
        return u64::MAX;
    }
    let mut read = 0;
    for instruction in &function.instructions {
        let mut uses = 0;
        function.for_each_use(instruction, |register, _| uses += u32::from(register == FIRST));
        if uses == 0 {
            continue;
        }
        let is_only_first = uses == 1 && function.operands(instruction)[0] == FIRST.into();
        match instruction.operation {
            Operation::Forget(..) => {}
            probe if probe.is_probe() => {}
            Operation::Call(Callee::Function(callee)) if is_only_first && callee == function.id => {}
            Operation::Load(path) if is_only_first && let Step::Field(slot) = function.path(path)[0] => {
                read |= 1u64.checked_shl(slot).unwrap_or(0);
            }
            _ => return u64::MAX,
        }
    }
    read
}

fn overlap(gap: &[Step], path: &[Step]) -> Overlap {
    let mut surely = true;
    let mut steps = 0;
    for step in path.iter().filter(|step| !step.stays()) {
        match (gap.get(steps), step) {
            (None, _) => return Overlap::Through,
            (Some(to_gap), step) if to_gap == step => {}
            (Some(Step::Element(_)), Step::Element(_)) | (Some(Step::Key(..)), Step::Key(..)) => surely = false,
            _ => return Overlap::Apart,
        }
        steps += 1;
    }
    if steps == gap.len() { Overlap::At { surely } } else { Overlap::Above { steps, surely } }
}
