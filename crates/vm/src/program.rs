//! All loaded code, and the tables beside it.

use strict_ir::{Forwarding, FunctionKind, Run, Selector, TraceName};
use strict_runtime::{FunctionName, ResultKind, ShapeId, Word};

use crate::code::{Code, Event, Slot};

/// The position of a cell in `Program::code`.
pub type Address = u32;

/// Where a run's first function, and a constant's, returns to. Their results arrive in slot 0 of a frame this large.
pub const RUN_RETURN: Address = 2;
pub const CONSTANT_RETURN: Address = 5;
pub const HOST_FRAME: Slot = 3;

/// What a call or the read of a constant needs.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// At 0 until the function is loaded.
    pub start: Address,
    pub state: ConstantState,
    pub value: Word,
    pub forwarding: Option<Forwarding>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ConstantState {
    #[default]
    /// It is unknown, or each read must be noted: it touched the outside, or lines are being recorded.
    ToBeAskedFor,
    Plain,
    Counted,
}

#[derive(Clone, Copy, Default)]
pub struct Details {
    pub kind: FunctionKind,
    pub result: ResultKind,
    pub fields_read: u64,
    /// In `Program::counted_parameters`.
    pub counted_parameters: Run,
    /// In `Program::texts`.
    pub trace_name: Option<TraceName>,
}

/// What is to happen when an instruction fails.
#[derive(Clone, Copy)]
pub struct Handler {
    /// The address after the instruction.
    pub after: Address,
    pub target: Address,
    pub line: u32,
    /// The owned value of a store that did not get as far as storing it.
    pub unstored: Option<Slot>,
    pub refusal: Refusal,
}

/// The error of a check.
#[derive(Clone, Copy)]
pub enum Refusal {
    None,
    /// With the name in `Program::texts`.
    MemberNotSet(Run),
    /// With the expected shape.
    WrongType(ShapeId),
}

pub struct Program {
    pub code: Vec<Code>,
    /// Both by `FunctionId`, and long enough for every function that the code names.
    pub entries: Vec<Entry>,
    pub details: Vec<Details>,
    /// In the order of their addresses.
    pub handlers: Vec<Handler>,
    /// The selectors and functions of each shape.
    pub provisions: Vec<Vec<(Selector, u32)>>,
    pub counted_parameters: Vec<Slot>,
    pub texts: String,
    /// The most slots that any function writes to, the arguments of its calls included.
    pub largest_frame: usize,
    /// The function whose code comes last, and where its texts start.
    pub newest: Option<(u32, usize)>,
}

impl Program {
    pub fn new() -> Program {
        let resume = Code::Resume { levels: 0, to: 0, window: HOST_FRAME, instance: 1 };
        let [impossible, finished, failed, computed, not_computed] =
            [Event::Impossible, Event::RunFinished, Event::RunFailed, Event::ConstantComputed, Event::ConstantFailed]
                .map(Code::Leave);
        let handler = |after| Handler { after, target: after + 1, line: 0, unstored: None, refusal: Refusal::None };
        Program {
            code: vec![impossible, resume, finished, failed, resume, computed, not_computed],
            entries: Vec::new(),
            details: Vec::new(),
            handlers: vec![handler(RUN_RETURN), handler(CONSTANT_RETURN)],
            provisions: Vec::new(),
            counted_parameters: Vec::new(),
            texts: String::new(),
            largest_frame: 0,
            newest: None,
        }
    }

    #[inline]
    pub fn make_room_for(&mut self, function: u32) {
        if self.entries.len() <= function as usize {
            let length = function as usize + 64;
            self.entries.resize(length, Entry::default());
            self.details.resize(length, Details::default());
        }
    }

    pub fn discard(&mut self, function: u32) {
        let start = std::mem::take(&mut self.entries[function as usize]).start;
        if let Some((_, first_text)) = self.newest.take_if(|&mut (newest, _)| newest == function) {
            self.details[function as usize].trace_name = None;
            self.texts.truncate(first_text);
            self.code.truncate(start as usize);
            while self.handlers.pop_if(|handler| handler.after > start).is_some() {}
        }
    }

    pub fn forget_constant(&mut self, constant: u32) {
        self.entries[constant as usize].state = ConstantState::ToBeAskedFor;
    }

    pub fn add_text(&mut self, text: &str) -> Run {
        let start = self.texts.len();
        self.texts.push_str(text);
        Run::new(start, self.texts.len())
    }

    pub fn handler(&self, after: Address) -> Handler {
        let position = self.handlers.binary_search_by_key(&after, |handler| handler.after);
        self.handlers[position.expect("an instruction that can fail has a handler")]
    }

    pub fn provide(&mut self, shape: ShapeId, selector: Selector, function: u32) {
        self.make_room_for(function);
        let position = shape.0 as usize;
        if self.provisions.len() <= position {
            self.provisions.resize(position + 1, Vec::new());
        }
        if self.provision(shape, selector).is_none() {
            self.provisions[position].push((selector, function));
        }
    }

    #[inline]
    pub fn provision(&self, shape: ShapeId, selector: Selector) -> Option<u32> {
        let provided = self.provisions.get(shape.0 as usize)?;
        provided.iter().find_map(|&(answered, function)| (answered == selector).then_some(function))
    }

    pub fn function_name(&self, function: u32) -> Option<FunctionName> {
        let name = self.details[function as usize].trace_name?;
        let text = |run: Run| self.texts[run.range()].to_owned();
        Some(FunctionName { type_name: text(name.type_name), method: text(name.method), path: text(name.path) })
    }
}
