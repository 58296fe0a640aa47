//! Finds all that the entries can reach, and makes a graph of each function.
//!
//! What the IR does in one instruction is spelt out here: each check becomes a branch, and an error, its line and the
//! depth of calls become ordinary values. So the passes keep all of them right without knowing of them.

mod body;
mod calls;
mod dictionaries;
mod flat;
mod generated;
mod literals;
mod liveness;
mod paths;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use strict_ir::{Function, FunctionId, FunctionKind, OnError, Register, Selector, Stage};
use strict_runtime::native::ConstantSlot;
use strict_runtime::{FunctionName, Header, Kind, Representation, Shape, ShapeId, Word};

use crate::graph::{Graph, GraphId};
use crate::module::{Mode, Module, Source};
use crate::tidy::Unused;

/// What a call passes and gets. The first parameter says how many more levels of calls may nest.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Signature {
    parameters: Vec<Representation>,
    results: Vec<Representation>,
    failure: Vec<Representation>,
}

#[derive(Clone, Copy)]
enum Constant {
    /// As statics hold it.
    Known(Word),
    /// With the graph that makes it readable.
    Computed(ConstantSlot, GraphId),
}

struct Builder<'a> {
    source: &'a mut dyn Source,
    module: Module,
    functions: FxHashMap<FunctionId, (GraphId, Rc<Function>)>,
    unbuilt: VecDeque<FunctionId>,
    constants: FxHashMap<FunctionId, Constant>,
    /// The graph that chooses among the provisions of a selector, for each way that it is called.
    choosers: FxHashMap<(Selector, Signature), GraphId>,
    /// By selector and shape.
    provisions: BTreeMap<(u32, ShapeId), FunctionId>,
    texts: FxHashMap<String, u32>,
    empty_lists: FxHashMap<Representation, u32>,
    shapes: BTreeSet<ShapeId>,
}

pub(crate) fn module(source: &mut dyn Source, entries: &[FunctionId], mode: Mode) -> Module {
    let mut builder = Builder {
        source,
        module: Module { mode, ..Module::default() },
        functions: FxHashMap::default(),
        unbuilt: VecDeque::new(),
        constants: FxHashMap::default(),
        choosers: FxHashMap::default(),
        provisions: BTreeMap::new(),
        texts: FxHashMap::default(),
        empty_lists: FxHashMap::default(),
        shapes: BTreeSet::new(),
    };
    builder.module.graphs.resize_with(entries.len(), Graph::default);
    for (id, &entry) in (0..).map(GraphId).zip(entries) {
        let (callee, function) = builder.function(entry);
        builder.define(id, generated::entry(callee, &Signature::of(&function)));
        builder.module.entries.push((id, function.result));
    }
    builder.build_all();
    builder.module.shapes = builder.all_shapes();
    builder.module
}

impl Signature {
    fn of(function: &Function) -> Signature {
        let own = &function.registers[..function.parameters as usize];
        let on_error = match function.kind {
            FunctionKind::Updating(on_error) => Some(on_error),
            _ => None,
        };
        Signature::new(own, function.result.representation(), on_error)
    }

    /// `on_error` is that of an updating function.
    fn new(parameters: &[Representation], result: Representation, on_error: Option<OnError>) -> Signature {
        let handed_back = on_error.filter(|&mode| mode == OnError::HandBack).map(|_| parameters[0]);
        Signature {
            parameters: [&[Representation::Plain], parameters].concat(),
            results: [result].into_iter().chain(on_error.map(|_| parameters[0])).collect(),
            failure: [Representation::Counted].into_iter().chain(handed_back).collect(),
        }
    }

    /// A graph with nothing but its first block.
    fn graph(&self, name: String) -> Graph {
        Graph::new(name, &self.parameters, &self.results, &self.failure)
    }
}

impl Builder<'_> {
    fn build_all(&mut self) {
        loop {
            while let Some(id) = self.unbuilt.pop_front() {
                let (graph, function) = self.functions[&id].clone();
                let body = body::build(self, &function);
                self.define(graph, body);
            }
            // A choice is a function, which may in turn provide more.
            for ((selector, _), _) in self.all_choosers() {
                self.choices(selector);
            }
            if self.unbuilt.is_empty() {
                break;
            }
        }
        for ((selector, signature), id) in self.all_choosers() {
            let choices = self.choices(selector);
            self.define(id, generated::chooser(&signature, &choices, self.module.mode));
        }
    }

    fn all_choosers(&self) -> Vec<((Selector, Signature), GraphId)> {
        let mut choosers: Vec<_> = self.choosers.clone().into_iter().collect();
        choosers.sort_by_key(|&(_, id)| id);
        choosers
    }

    fn reserve(&mut self) -> GraphId {
        self.module.graphs.push(Graph::default());
        GraphId(self.module.graphs.len() as u32 - 1)
    }

    fn define(&mut self, id: GraphId, mut graph: Graph) {
        graph.tidy(if self.module.mode.optimises() { Unused::Dropped } else { Unused::Kept });
        self.module[id] = graph;
    }

    /// The graph that a function has or will get.
    fn function(&mut self, id: FunctionId) -> (GraphId, Rc<Function>) {
        if let Some(known) = self.functions.get(&id) {
            return known.clone();
        }
        let function = Rc::new(self.source.function(id, Stage::HintsChosen));
        self.module.functions.push(id);
        self.module.symbols.add_function(&function);
        for provision in &function.provides {
            self.provisions.entry((provision.selector.0, provision.shape)).or_insert(provision.function);
        }
        if let Some(name) = function.trace_name {
            let [type_name, method, path] =
                [name.type_name, name.method, name.path].map(|run| function.text(run).to_owned());
            self.module.trace_names.push((id.0, FunctionName { type_name, method, path }));
        }
        let known = (self.reserve(), function);
        self.functions.insert(id, known.clone());
        self.unbuilt.push_back(id);
        known
    }

    /// The function is built in any case: it may box values, and so provide methods and name shapes.
    fn constant(&mut self, id: FunctionId) -> Constant {
        if let Some(&known) = self.constants.get(&id) {
            return known;
        }
        let (computer, function) = self.function(id);
        let value =
            if self.module.mode.optimises() { self.source.constant(id, &mut self.module.statics) } else { None };
        let constant = value.map(Constant::Known).unwrap_or_else(|| {
            let (slot, getter) = (ConstantSlot(self.module.constants.len() as u32), self.reserve());
            self.module.constants.push(function.result.representation());
            self.define(getter, generated::getter(slot, computer, function.result.representation()));
            Constant::Computed(slot, getter)
        });
        self.constants.insert(id, constant);
        constant
    }

    fn chooser(&mut self, selector: Selector, signature: &Signature) -> GraphId {
        let key = (selector, signature.clone());
        self.choosers.get(&key).copied().unwrap_or_else(|| {
            let id = self.reserve();
            self.choosers.insert(key, id);
            id
        })
    }

    fn choices(&mut self, selector: Selector) -> Vec<generated::Choice> {
        let provided = self.provisions.range((selector.0, ShapeId(0))..=(selector.0, ShapeId(u32::MAX)));
        let provided: Vec<_> = provided.map(|(&(_, shape), &function)| (shape, function)).collect();
        let choice = |(shape, id)| {
            let (graph, function) = self.function(id);
            generated::Choice {
                shape,
                graph,
                signature: Signature::of(&function),
                only_forwards: function.forwarding().is_some(),
            }
        };
        provided.into_iter().map(choice).collect()
    }

    fn text(&mut self, content: &str) -> u32 {
        if let Some(&text) = self.texts.get(content) {
            return text;
        }
        let text = self.module.statics.add_text(content);
        self.texts.insert(content.to_owned(), text);
        text
    }

    fn empty_list(&mut self, element: Representation) -> u32 {
        let header = Header::new(Kind::list_of(element), 0, 0);
        *self.empty_lists.entry(element).or_insert_with(|| self.module.statics.add_object(header, &[]))
    }

    fn all_shapes(&mut self) -> Vec<(ShapeId, Shape)> {
        let mut found = BTreeMap::new();
        while let Some(id) = self.shapes.pop_first() {
            let shape = self.source.shape(id);
            let parts = match &shape {
                Shape::List { element: part, .. } | Shape::Optional(part) => vec![*part],
                Shape::Dictionary { key, mapped, .. } => vec![*key, *mapped],
                Shape::Record(record) => record.fields.iter().map(|field| field.shape).collect(),
                _ => Vec::new(),
            };
            found.insert(id, shape);
            self.shapes.extend(parts.into_iter().filter(|part| !found.contains_key(part)));
        }
        found.into_iter().collect()
    }
}

/// Two registers after a function's own, for the error on its way and the line where that arose.
fn error_registers(function: &Function) -> [Register; 2] {
    [0, 1].map(|position| Register(function.registers.len() as u32 + position))
}
