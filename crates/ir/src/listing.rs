//! Functions as text, for `strict build --emit ir` and for the verifier's messages.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use strict_abi::{Representation, Shape, ShapeId};

use crate::function::{Function, FunctionId, FunctionKind};
use crate::instruction::{Callee, Instruction, Operand, Operation, Register, Step};

/// The names and source lines that a listing shows in place of numbers. What is missing here stays a number.
#[derive(Default)]
pub struct Symbols {
    names: HashMap<FunctionId, String>,
    /// How many functions have each name. A generic method gives one for each set of types.
    name_counts: HashMap<String, u32>,
    paths: HashMap<FunctionId, String>,
    lines_by_path: HashMap<String, Vec<String>>,
    shapes: HashMap<ShapeId, String>,
}

impl Symbols {
    /// Gives the function a name that no other has.
    pub fn add_function(&mut self, function: &Function) {
        let name = match function.trace_name {
            Some(name) => format!("{}.{}", function.text(name.type_name), function.text(name.method)),
            None if function.kind == FunctionKind::Constant => "constant".to_owned(),
            None => "generated".to_owned(),
        };
        let count = self.name_counts.entry(name.clone()).or_default();
        *count += 1;
        self.names.insert(function.id, if *count == 1 { name } else { format!("{name}#{count}") });
    }

    /// `text` is the content of the function's file.
    pub fn add_source(&mut self, function: FunctionId, path: &str, text: &str) {
        self.paths.insert(function, path.to_owned());
        let lines = || text.lines().map(|line| line.trim().to_owned()).collect();
        self.lines_by_path.entry(path.to_owned()).or_insert_with(lines);
    }

    pub fn add_shape(&mut self, id: ShapeId, shape: &Shape) {
        let name = match shape {
            Shape::List { name, .. } | Shape::Dictionary { name, .. } => name.clone(),
            Shape::Record(record) => record.name.clone(),
            Shape::Optional(_) => "Optional".to_owned(),
            simple => format!("{simple:?}"),
        };
        self.shapes.insert(id, name);
    }

    pub fn function(&self, id: FunctionId) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| format!("function{}", id.0))
    }

    pub fn shape(&self, id: ShapeId) -> String {
        format!("<{}>", self.shapes.get(&id).cloned().unwrap_or_else(|| format!("shape {}", id.0)))
    }

    /// A comment such as `; Sum.strict:3: total = total + 1`.
    pub fn source_line(&self, function: FunctionId, line: u32) -> Option<String> {
        let path = self.paths.get(&function)?;
        let text = self.lines_by_path[path].get((line as usize).checked_sub(1)?)?;
        Some(format!("; {path}:{line}: {text}"))
    }
}

/// The letter that starts the name of a register or value.
pub fn prefix_of(representation: Representation) -> char {
    match representation {
        Representation::Number => 'n',
        Representation::Plain => 'p',
        Representation::Counted => 'c',
    }
}

impl Function {
    pub fn listing<'a>(&'a self, symbols: &'a Symbols) -> impl Display {
        FunctionListing { function: self, symbols }
    }
}

struct FunctionListing<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
}

impl Display for FunctionListing<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let function = self.function;
        let parameters: Vec<_> = (0..function.parameters).map(|number| self.register(Register(number))).collect();
        writeln!(out, "function {}({})", self.symbols.function(function.id), parameters.join(", "))?;
        let mut shown_line = None;
        for instruction in &function.instructions {
            if let Operation::Label(label) = instruction.operation {
                writeln!(out, "L{}:", label.0)?;
                continue;
            }
            if shown_line != Some(instruction.line)
                && let Some(comment) = self.symbols.source_line(function.id, instruction.line)
            {
                writeln!(out, "  {comment}")?;
            }
            shown_line = Some(instruction.line);
            self.write_instruction(instruction, out)?;
        }
        Ok(())
    }
}

impl FunctionListing<'_> {
    fn write_instruction(&self, instruction: &Instruction, out: &mut Formatter) -> fmt::Result {
        write!(out, "  ")?;
        if let Some(result) = instruction.result {
            write!(out, "{} = ", self.register(result))?;
        }
        write!(out, "{}", self.operation(instruction.operation))?;
        for (position, &operand) in self.function.operands(instruction).iter().enumerate() {
            write!(out, "{} {}", if position == 0 { "" } else { "," }, self.operand(operand))?;
            if let (0, Some(path)) = (position, instruction.operation.path()) {
                for &step in self.function.path(path) {
                    write!(out, "{}", self.step(step))?;
                }
            }
        }
        match instruction.target {
            Some(target) if instruction.operation.is_jump() => writeln!(out, " -> L{}", target.0),
            Some(target) => writeln!(out, ", on error -> L{}", target.0),
            None => writeln!(out),
        }
    }

    fn operation(&self, operation: Operation) -> String {
        let callee = |callee| match callee {
            Callee::Function(id) => self.symbols.function(id),
            Callee::Dynamic(selector) => format!("selector{}", selector.0),
        };
        match operation {
            Operation::Branch { test, when } => format!("{} {test:?}", if when { "If" } else { "Unless" }),
            Operation::Constant(id) => format!("Constant {}", self.symbols.function(id)),
            Operation::List { capacity, .. } => format!("List with room for {capacity}"),
            Operation::FlatList { capacity, elements } => format!("FlatList with room for {capacity} of {elements}"),
            Operation::AppendFlat(place, _) => format!("AppendFlat {place}:"),
            Operation::Record { .. } => "Record".to_owned(),
            Operation::Box(shape, _) => format!("Box {}", self.symbols.shape(shape)),
            Operation::Load(_) => "Load".to_owned(),
            Operation::Store(..) => "Store".to_owned(),
            Operation::Forget(_, None) => "Forget".to_owned(),
            Operation::Forget(_, Some(reader)) => format!("Forget unless {} reads", self.symbols.function(reader)),
            Operation::Primitive(primitive, _) => primitive.name().to_owned(),
            Operation::Call(called) => format!("Call {}", callee(called)),
            Operation::Update(called, _) => format!("Update {}", callee(called)),
            Operation::ReleaseSet { .. } => {
                let released: Vec<_> = operation.released_set().map(|register| self.register(register)).collect();
                format!("Release {}", released.join(", "))
            }
            simple => format!("{simple:?}"),
        }
    }

    fn step(&self, step: Step) -> String {
        match step {
            Step::Field(slot) => format!(".{slot}"),
            Step::Element(index) | Step::Character(index) => format!("[{}]", self.operand(index)),
            Step::Flat(index, place, _) => format!("[{}: {place}]", self.operand(index)),
            Step::Whole(storage) => format!(" as {storage:?}"),
            Step::Key(key, _) => format!("{{{}}}", self.operand(key)),
            Step::Required(..) | Step::Present(_) => "!".to_owned(),
            Step::Unbox(shape) => format!(".Unbox{}", self.symbols.shape(shape)),
            Step::Holds(shape) => format!(".Holds{}", self.symbols.shape(shape)),
            Step::Length | Step::Bits => format!(".{step:?}"),
        }
    }

    fn register(&self, register: Register) -> String {
        let prefix = self.function.registers.get(register.index()).map_or('?', |&known| prefix_of(known));
        format!("{prefix}{}", register.0)
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Register(register) => self.register(register),
            // A word does not say what it is, but no program is likely to hold a Number with bits this small.
            Operand::Word(word) if word <= u32::MAX.into() => word.to_string(),
            Operand::Word(word) => format!("{:?}", f64::from_bits(word)),
            Operand::Text(text) => format!("{:?}", self.function.text(text)),
        }
    }
}
