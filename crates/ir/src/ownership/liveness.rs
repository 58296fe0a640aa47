//! Finds where each counted register is live, going backwards until the loops settle.

use super::probes;
use super::sets::{self, Group};
use crate::function::{Function, Run};
use crate::instruction::{Instruction, Label, Operation, Register, Step};

#[derive(Clone, Copy, Default)]
pub struct LabelFacts {
    /// The position of the label's instruction.
    pub position: u32,
    /// How many edges lead here, that from the instruction above included.
    pub edges: u32,
    /// An instruction below leads here.
    pub heads_loop: bool,
}

#[derive(Clone, Copy, Default)]
pub struct InstructionFacts {
    /// In `Liveness::dying`: live before, but its value is not needed by the next instruction.
    dying: Run,
    pub uses_counted: bool,
    pub result_is_live: bool,
    /// For an `Update`, whether the changed instance is live.
    pub instance_is_live: bool,
    /// For a `Forget`, whether it has been found useless or unsafe.
    pub is_dropped: bool,
}

#[derive(Default)]
pub struct Liveness {
    pub words: usize,
    pub labels: Vec<LabelFacts>,
    pub instructions: Vec<InstructionFacts>,
    /// After the analysis, what is live at the function's entry.
    pub live: Vec<u64>,
    pub has_probes: bool,
    has_hints: bool,
    /// The probes of values that are no longer live.
    pub dead_probes: Vec<usize>,
    at_labels: Vec<u64>,
    dying: Vec<Group>,
}

impl Liveness {
    pub fn at_label(&self, label: Label) -> &[u64] {
        &self.at_labels[label.index() * self.words..][..self.words]
    }

    pub fn dying(&self, position: usize) -> &[Group] {
        &self.dying[self.instructions[position].dying.range()]
    }

    pub fn analyse(&mut self, function: &Function) {
        self.words = sets::words_for(function.registers.len());
        sets::reset(&mut self.at_labels, self.words * function.labels as usize);
        self.instructions.clear();
        self.instructions.resize(function.instructions.len(), InstructionFacts::default());
        self.labels.clear();
        self.labels.resize(function.labels as usize, LabelFacts::default());
        self.find_edges(function);
        while self.pass(function) {}
    }

    /// The facts of the other instructions stay true, since a hint keeps nothing alive. Positions of labels do not.
    pub fn remove_dropped_hints(&mut self, function: &mut Function) {
        if self.has_hints {
            let mut facts = self.instructions.iter();
            function.instructions.retain(|_| facts.next().is_some_and(|facts| !facts.is_dropped));
            self.instructions.retain(|facts| !facts.is_dropped);
        }
    }

    fn find_edges(&mut self, function: &Function) {
        let mut falls_through = true;
        for (position, instruction) in function.instructions.iter().enumerate() {
            if let Operation::Label(label) = instruction.operation {
                let facts = &mut self.labels[label.index()];
                facts.position = position as u32;
                facts.edges += u32::from(falls_through);
            } else if let Some(target) = instruction.target {
                let facts = &mut self.labels[target.index()];
                facts.edges += 1;
                facts.heads_loop |= matches!(instruction.operation, Operation::Repeat | Operation::Next);
            }
            falls_through = instruction.operation.continues();
        }
    }

    /// Whether the head of a loop changed, so that another pass is needed.
    fn pass(&mut self, function: &Function) -> bool {
        let mut changed = false;
        self.dying.clear();
        self.dead_probes.clear();
        self.has_probes = false;
        self.has_hints = false;
        sets::reset(&mut self.live, self.words);
        for (position, instruction) in function.instructions.iter().enumerate().rev() {
            match instruction.operation {
                Operation::Label(label) => {
                    let known = &mut self.at_labels[label.index() * self.words..][..self.words];
                    for (known, &live) in known.iter_mut().zip(&self.live) {
                        changed |= *known != live && self.labels[label.index()].heads_loop;
                        *known = live;
                    }
                }
                // A hint keeps nothing alive.
                Operation::Forget(path, _) => {
                    let root = function.operands(instruction)[0].register();
                    let keys = function.path(path).iter().filter_map(Step::index_register);
                    let mut needed = root.into_iter().chain(keys.filter(|&key| function.is_counted(key)));
                    self.has_hints = true;
                    self.instructions[position].is_dropped =
                        !needed.all(|register| sets::contains(&self.live, register));
                }
                // Nor does a probe.
                probe if probe.is_probe() => {
                    self.has_probes = true;
                    match probes::prolonged_register(function, position) {
                        Some(register) if !sets::contains(&self.live, register) => self.dead_probes.push(position),
                        _ => self.instructions[position] = self.step_back(function, instruction),
                    }
                }
                _ => self.instructions[position] = self.step_back(function, instruction),
            }
        }
        changed
    }

    #[inline(always)]
    fn step_back(&mut self, function: &Function, instruction: &Instruction) -> InstructionFacts {
        if !instruction.operation.continues() {
            self.live.fill(0);
        }
        let updated = function.updated_register(instruction);
        let mut define = |register: Option<Register>| {
            let Some(register) = register else { return false };
            let was_live = sets::contains(&self.live, register);
            sets::remove(&mut self.live, register);
            was_live
        };
        let (result_is_live, instance_is_live) = (define(instruction.result), define(updated));
        let (first_dying, mut uses_counted) = (self.dying.len(), false);
        function.for_each_use(instruction, |register, _| {
            if !function.is_counted(register) {
                return;
            }
            uses_counted = true;
            if !sets::contains(&self.live, register) {
                sets::insert(&mut self.live, register);
                self.dying.push(Group::of(register));
            }
        });
        if let Some(target) = instruction.target {
            let there = &self.at_labels[target.index() * self.words..][..self.words];
            if instruction.operation.continues() {
                self.dying.extend(sets::outside(there, &self.live));
            }
            for (live, there) in self.live.iter_mut().zip(there) {
                *live |= there;
            }
        }
        let dying = Run::new(first_dying, self.dying.len());
        InstructionFacts { dying, uses_counted, result_is_live, instance_is_live, ..InstructionFacts::default() }
    }
}
