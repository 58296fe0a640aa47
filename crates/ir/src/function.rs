//! A function: its registers, its instructions, and the pools that they point into.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strict_abi::{Passing, Representation, ResultKind, ShapeId, limits};

use crate::instruction::{Instruction, Operand, Operation, Register, Step};

/// Has the number of analysis's id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

/// A method that is chosen at run time, by the shape in a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selector(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    #[default]
    Plain,
    /// Has no parameters, and is computed once, on first use.
    Constant,
    /// Hands its first register back to the caller along with its result.
    Updating(OnError),
}

/// How far the passes have taken a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// With every `Forget` hint that lowering proposes. It must not be run, since some hints may be wrong.
    Lowered,
    /// With only the hints that are safe. The optimiser takes this, and counts references after its own passes.
    HintsChosen,
    /// With `Retain` and `Release`. The VM takes this.
    Counted,
}

impl Stage {
    pub const ALL: [Stage; 3] = [Stage::Lowered, Stage::HintsChosen, Stage::Counted];

    /// Of the pass that leads to the stage.
    pub fn pass_name(self) -> &'static str {
        match self {
            Stage::Lowered => "lowering",
            Stage::HintsChosen => "ir-hints",
            Stage::Counted => "ir-counts",
        }
    }
}

/// What becomes of the instance when an error leaves an updating function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnError {
    Release,
    HandBack,
}

/// `function` answers `selector` for boxes that hold `shape`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provision {
    pub shape: ShapeId,
    pub selector: Selector,
    pub function: FunctionId,
}

/// Consecutive entries of one of a function's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub start: u32,
    pub end: u32,
}

impl Run {
    pub fn new(start: usize, end: usize) -> Self {
        Run { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// How a trace names a function. The parts lie in its `texts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceName {
    pub type_name: Run,
    pub method: Run,
    pub path: Run,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub id: FunctionId,
    pub kind: FunctionKind,
    /// Without it an error leaves the function without a trace line.
    pub trace_name: Option<TraceName>,
    /// The first registers are the parameters, which the function owns.
    pub parameters: u32,
    /// How many registers are parameters or locals. The rest are temporaries.
    pub locals: u32,
    /// The temporary that counting has added, to hold a result while the old value of its register is released.
    pub spare: Option<Register>,
    pub result: ResultKind,
    /// A bit for each slot of the first parameter that the function may look at. All are set if it passes that on.
    pub fields_read: u64,
    pub registers: Vec<Representation>,
    /// How many labels there are. Not all of them need be placed.
    pub labels: u32,
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    pub steps: Vec<Step>,
    pub texts: String,
    pub provides: Vec<Provision>,
}

impl Function {
    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Operand] {
        &self.operands[instruction.operands.range()]
    }

    #[inline]
    pub fn path(&self, path: Run) -> &[Step] {
        &self.steps[path.range()]
    }

    #[inline]
    pub fn text(&self, text: Run) -> &str {
        &self.texts[text.range()]
    }

    #[inline]
    pub fn is_counted(&self, register: Register) -> bool {
        self.registers[register.index()] == Representation::Counted
    }

    /// What each call that it makes adds to the depth, on every back end.
    pub fn levels(&self) -> u8 {
        // A function that traces leave out only stands between two methods, and must not halve their depth.
        if self.trace_name.is_none() {
            return 0;
        }
        // The optimiser's function has no spare, and must overflow at the same depth as the VM's.
        let registers = self.registers.len() - usize::from(self.spare.is_some());
        u8::try_from(1 + registers / limits::REGISTERS_A_LEVEL).unwrap_or(u8::MAX)
    }

    pub(crate) fn add_text(&mut self, text: &str) -> Run {
        let start = self.texts.len();
        self.texts.push_str(text);
        Run::new(start, self.texts.len())
    }

    /// Visits each register that an instruction reads, the indices of its path included.
    #[inline(always)]
    pub fn for_each_use(&self, instruction: &Instruction, mut visit: impl FnMut(Register, Passing)) {
        for (position, operand) in self.operands(instruction).iter().enumerate() {
            if let Operand::Register(register) = *operand {
                visit(register, instruction.operation.passing(position));
            }
        }
        if let Some(path) = instruction.operation.path() {
            for register in self.path(path).iter().filter_map(Step::index_register) {
                visit(register, Passing::Borrowed);
            }
        }
    }

    /// The register in which an `Update` receives the changed instance.
    #[inline]
    pub(crate) fn updated_register(&self, instruction: &Instruction) -> Option<Register> {
        match instruction.operation {
            Operation::Update(..) => self.operands(instruction)[0].register(),
            _ => None,
        }
    }
}
