//! Programs as text, for `strict build --emit` and for the verifier's messages.

use strict_runtime::Placement;

use crate::operation::Part;
use std::fmt::{self, Display, Formatter};

use strict_ir::{FunctionId, Stage, prefix_of};
use strict_runtime::native::{Routine, Service};
use strict_runtime::{Primitive, Representation, ShapeArgument, ShapeId};

use crate::graph::{BlockId, CallSite, Callee, Exit, Graph, GraphId, Value};
use crate::module::{Mode, Module, Source};
use crate::operation::Operation;
use crate::{build, pass_manager, pipeline};

/// All functions that the entries can reach, as the VM runs them.
pub fn list_ir(source: &mut dyn Source, entries: &[FunctionId], mode: Mode) -> String {
    let mut module = build::module(source, entries, mode);
    module.add_sources(source);
    functions(source, &module, Stage::Counted).join("\n")
}

/// The graphs after all passes.
pub fn list_graphs(source: &mut dyn Source, entries: &[FunctionId], mode: Mode) -> String {
    let mut module = crate::prepare(source, entries, mode);
    module.add_sources(source);
    let graphs: Vec<String> = module.graph_ids().map(|id| module.listing(id).to_string()).collect();
    graphs.join("\n")
}

/// The functions or graphs that one of the `pass_names` changes, before and after each time that it does.
pub fn list_pass(source: &mut dyn Source, entries: &[FunctionId], mode: Mode, name: &str) -> String {
    let mut module = build::module(source, entries, mode);
    module.add_sources(source);
    match Stage::ALL.windows(2).find(|stages| stages[1].pass_name() == name) {
        Some(stages) => differences(&functions(source, &module, stages[0]), &functions(source, &module, stages[1])),
        None => pass_manager::run(&mut module, Some(name)),
    }
}

/// The passes of the IR, and then those of graphs.
pub fn pass_names() -> Vec<&'static str> {
    let mut names: Vec<_> = Stage::ALL[1..].iter().map(|stage| stage.pass_name()).collect();
    for name in pipeline::names() {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn functions(source: &mut dyn Source, module: &Module, stage: Stage) -> Vec<String> {
    module.functions.iter().map(|&id| source.function(id, stage).listing(&module.symbols).to_string()).collect()
}

/// The listings that are only on one side, each followed by an empty line.
pub(crate) fn differences(before: &[String], after: &[String]) -> String {
    let old = before.iter().filter(|listing| !after.contains(listing)).map(|listing| format!("before: {listing}\n"));
    let new = after.iter().filter(|listing| !before.contains(listing)).map(|listing| format!("after: {listing}\n"));
    old.chain(new).collect()
}

impl Module {
    /// Lets listings quote source lines and name shapes.
    pub fn add_sources(&mut self, source: &dyn Source) {
        for &function in &self.functions {
            let (path, text) = source.file(function);
            self.symbols.add_source(function, path, text);
        }
        for (id, shape) in &self.shapes {
            self.symbols.add_shape(*id, shape);
        }
    }

    /// The comment that quotes the line which a value comes from.
    pub fn source_line(&self, graph: &Graph, value: Value) -> Option<String> {
        let location = graph.location(value)?;
        self.symbols.source_line(location.function, location.line)
    }

    pub(crate) fn listing(&self, id: GraphId) -> impl Display {
        GraphListing { module: self, graph: &self[id] }
    }
}

struct GraphListing<'a> {
    module: &'a Module,
    graph: &'a Graph,
}

impl Display for GraphListing<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let graph = self.graph;
        writeln!(out, "graph {}{}", graph.name, self.attributes())?;
        let mut shown_line = None;
        let mut quote_line = |value: Value, out: &mut Formatter| match self.module.source_line(graph, value) {
            Some(line) if shown_line.as_ref() != Some(&line) => writeln!(out, "  {}", shown_line.insert(line)),
            _ => Ok(()),
        };
        for (id, block) in graph.blocks.iter().enumerate() {
            let rarity = if block.is_unlikely { " unlikely" } else { "" };
            writeln!(out, "b{id}({}):{rarity}", self.values(&block.parameters))?;
            for &value in &block.nodes {
                quote_line(value, out)?;
                writeln!(out, "  {}", self.node(value).trim_end())?;
            }
            if let Some(result) = graph.call_result(&block.exit) {
                quote_line(result, out)?;
            }
            writeln!(out, "  {}", self.exit(&block.exit).trim_end())?;
        }
        Ok(())
    }
}

impl GraphListing<'_> {
    fn attributes(&self) -> String {
        let graph = self.graph;
        let flags = [
            (!graph.failure.is_empty(), ", may fail"),
            (graph.facts.is_shallow, ", shallow"),
            (graph.facts.is_recursive, ", recursive"),
            (graph.is_seldom_called, ", seldom called"),
        ];
        let mut attributes: String = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        for (position, &parameter) in graph.parameters().iter().enumerate() {
            if graph.is_counted(parameter) && graph.borrowed.contains(&position) {
                attributes += &format!(", borrows {}", self.value(parameter));
            }
        }
        attributes
    }

    fn node(&self, value: Value) -> String {
        let node = &self.graph[value];
        let inputs = self.values(&node.inputs);
        let computation = match &node.operation {
            Operation::Retain(_) => return format!("Retain {inputs}"),
            Operation::Release(_) => return format!("Release {inputs}"),
            Operation::Store(path) => return format!("Store[{}] {inputs}", parts(path)),
            Operation::Update(path) => format!("Update[{}] {inputs}", parts(path)),
            Operation::Forget(path) => format!("Forget[{}] {inputs}", parts(path)),
            Operation::FlatList { capacity, .. } => format!("FlatList(room for {capacity}) {inputs}"),
            Operation::Element(place) => format!("Element{} {inputs}", flat(*place)),
            Operation::ElementOr(place) => format!("ElementOr{} {inputs}", flat(*place)),
            Operation::Append(places) => {
                format!("Append{} {inputs}", places.iter().copied().map(flat).collect::<String>())
            }
            Operation::Map(kernel) => format!("Map {inputs}{kernel}"),
            Operation::MapInPlace(kernel) => format!("MapInPlace {inputs}{kernel}"),
            Operation::Sum(kernel) => format!("Sum {inputs}{kernel}"),
            Operation::Routine(routine) => self.routine(*routine, &node.inputs),
            Operation::Integer(operation) => format!("{operation:?} {inputs}"),
            Operation::Record(header) => format!("{:?} {inputs}", header.kind()),
            Operation::List { capacity, .. } => format!("List(room for {capacity}) {inputs}"),
            other => format!("{other:?} {inputs}"),
        };
        format!("{} = {computation}", self.value(value))
    }

    /// Shows a function, an operator or a shape by its name.
    fn routine(&self, routine: Routine, inputs: &[Value]) -> String {
        let mut texts: Vec<String> = inputs.iter().map(|&input| self.value(input)).collect();
        let id_at = |position: usize| u32::try_from(self.graph.word_of(*inputs.get(position)?)?).ok();
        let takes_shape = match routine {
            Routine::Primitive(primitive) => primitive.signature().shape != ShapeArgument::None,
            Routine::Service(service) => {
                matches!(service, Service::FindEntry | Service::KeyNotFound | Service::WrongType)
            }
        };
        if takes_shape && let Some(shape) = id_at(routine.parameters() - 1) {
            texts[routine.parameters() - 1] = self.module.symbols.shape(ShapeId(shape));
        }
        if routine == Service::Trace.into()
            && let Some(function) = id_at(1)
        {
            texts[1] = self.module.symbols.function(FunctionId(function));
        }
        if routine == Service::InexactBits.into()
            && let Some(operator) = id_at(2).and_then(|position| Primitive::ALL.get(position as usize))
        {
            texts[2] = operator.name().to_owned();
        }
        format!("{} {}", routine_name(routine), texts.join(", "))
    }

    fn exit(&self, exit: &Exit) -> String {
        let inputs = self.values(exit.inputs());
        match exit {
            Exit::Unreachable => "Unreachable".to_owned(),
            Exit::Jump(target, _) => format!("Jump b{}({inputs})", target.0),
            Exit::Branch(_, [then, otherwise]) => format!("If {inputs} then b{} else b{}", then.0, otherwise.0),
            Exit::Return(_) => format!("Return {inputs}"),
            Exit::Fail(_) => format!("Fail {inputs}"),
            Exit::Call(CallSite { callee, arguments, success, failure }) => {
                let call = match *callee {
                    Callee::Graph(id) => format!("{} {inputs}", self.module[id].name),
                    Callee::Routine(routine) => self.routine(routine, arguments),
                };
                let on_error = failure.map_or(String::new(), |BlockId(block)| format!(", on error -> b{block}"));
                format!("Call {call} -> b{}{on_error}", success.0)
            }
        }
    }

    fn values(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: Value) -> String {
        let statics = &self.module.statics;
        match (&self.graph[value].operation, self.graph[value].representation) {
            (&Operation::Word(word), Representation::Number) => format!("{:?}", f64::from_bits(word)),
            (&Operation::Word(word), _) => (word as i64).to_string(),
            (&Operation::Static(object), _) => match statics.header(object).kind() {
                kind if kind.is_text() => format!("{:?}", statics.text(object)),
                kind => format!("static {kind:?}"),
            },
            (_, representation) => format!("{}{}", prefix_of(representation), value.0),
        }
    }
}

pub fn routine_name(routine: Routine) -> String {
    match routine {
        Routine::Primitive(primitive) => primitive.name().to_owned(),
        Routine::Service(service) => format!("{service:?}"),
    }
}

/// Where a part of a flat list lies. Nothing for any other list.
fn flat(place: Placement) -> String {
    if place == Placement::WORD { String::new() } else { format!("({place})") }
}

fn parts(path: &[Part]) -> String {
    let part = |part: &Part| match *part {
        Part::Element(place) => format!("Element{}", flat(place)),
        other => format!("{other:?}"),
    };
    path.iter().map(part).collect::<Vec<_>>().join(", ")
}
