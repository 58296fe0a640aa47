//! Graphs as text, for tests and for looking at what the passes made.

use std::fmt::{Display, Formatter, Result};

use strict_runtime::Representation;
use strict_runtime::native::Routine;

use crate::graph::{Callee, Exit, Graph, Value};
use crate::module::Module;
use crate::operation::Operation;

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.graphs.iter().enumerate().try_for_each(|(id, graph)| write!(out, "graph {id} {graph}"))
    }
}

impl Display for Graph {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "{} borrows {:?}", self.name, self.borrowed)?;
        for (id, block) in self.blocks.iter().enumerate() {
            writeln!(
                out,
                "b{id}({}){}",
                self.list(&block.parameters),
                if block.is_unlikely { " unlikely" } else { "" }
            )?;
            for &value in &block.nodes {
                let operation = match &self[value].operation {
                    Operation::Routine(routine) => routine_name(*routine),
                    other => format!("{other:?}"),
                };
                writeln!(out, "  {} = {operation} {}", self.text(value), self.list(&self[value].inputs))?;
            }
            let name = match &block.exit {
                Exit::Unreachable => "Unreachable".to_owned(),
                Exit::Jump(..) => "Jump".to_owned(),
                Exit::Branch(..) => "Branch".to_owned(),
                Exit::Return(_) => "Return".to_owned(),
                Exit::Fail(_) => "Fail".to_owned(),
                Exit::Call(call) => match call.callee {
                    Callee::Graph(callee) => format!("Call graph {}", callee.0),
                    Callee::Routine(routine) => format!("Call {}", routine_name(routine)),
                },
            };
            write!(out, "  {name} {}", self.list(block.exit.inputs()))?;
            block.exit.successors().iter().try_for_each(|successor| write!(out, " -> b{}", successor.0))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

fn routine_name(routine: Routine) -> String {
    match routine {
        Routine::Primitive(primitive) => primitive.name().to_owned(),
        Routine::Service(service) => format!("{service:?}"),
    }
}

impl Graph {
    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.text(value)).collect::<Vec<_>>().join(", ")
    }

    fn text(&self, value: Value) -> String {
        match (&self[value].operation, self[value].representation) {
            (Operation::Word(word), Representation::Number) => format!("{:?}", f64::from_bits(*word)),
            (Operation::Word(word), _) => format!("#{}", *word as i64),
            (Operation::Static(object), _) => format!("@{object}"),
            (_, Representation::Number) => format!("n{}", value.0),
            (_, Representation::Plain) => format!("p{}", value.0),
            (_, Representation::Counted) => format!("c{}", value.0),
        }
    }
}
