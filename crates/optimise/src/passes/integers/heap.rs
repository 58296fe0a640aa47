//! Finds the *cell* that each load and store of a Number goes to, so that ranges can flow through lists and records.
//!
//! A cell stands for one part of many objects, such as the elements of all lists that one variable may hold. This is
//! Steensgaard's analysis: values that may meet share a class, and so do their parts. Since values never change, what
//! the runtime is given does not matter. What it gives back is unknown, unless it has only moved a list's elements.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use strict_runtime::native::{Routine, Service};
use strict_runtime::{Kind, Pattern, Placement, Primitive, Representation, Statics, UNSET_OBJECT, offset};

use super::ranges::Range;
use crate::graph::{BlockId, Callee, Exit, Graph, Value};
use crate::module::Module;
use crate::operation::{Operation, Part};

/// A class of objects, or of the places that hold Numbers.
type Class = usize;
/// It has every part, and each is itself.
const UNKNOWN: Class = 0;
/// A static object with more words than this, at any depth, is not looked into.
const MOST_STATIC_WORDS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Field(u32),
    /// By its offset, which is 0 unless the list is flat.
    Element(u8),
}

pub(super) struct Cells {
    /// What literals and the runtime put into each cell.
    pub initial: Vec<Range>,
    /// For each graph, the cell that a node reads.
    pub loads: Vec<FxHashMap<Value, usize>>,
    /// For each graph, the Numbers that it stores, with the block and the cell.
    pub stores: Vec<Vec<(BlockId, Value, usize)>>,
}

struct Analysis<'a> {
    statics: &'a Statics,
    parents: Vec<Class>,
    parts: Vec<SmallVec<[(Key, Class); 2]>>,
    cells: Cells,
    /// The classes of the values of the graph in hand.
    values: Vec<Option<Class>>,
    constants: Vec<Class>,
    graph: usize,
    block: BlockId,
}

pub(super) fn cells(module: &Module) -> Cells {
    let count = module.graphs.len();
    let mut analysis = Analysis {
        statics: &module.statics,
        parents: vec![UNKNOWN],
        parts: vec![SmallVec::new()],
        cells: Cells {
            initial: vec![Range::Any],
            loads: vec![FxHashMap::default(); count],
            stores: vec![Vec::new(); count],
        },
        values: Vec::new(),
        constants: Vec::new(),
        graph: 0,
        block: BlockId::ENTRY,
    };
    analysis.constants = analysis.new_classes(module.constants.len());
    let signature = |graph: &Graph| {
        [graph.parameters().len(), graph.results.len(), graph.failure.len()].map(|count| analysis.new_classes(count))
    };
    let signatures: Vec<[Vec<Class>; 3]> = module.graphs.iter().map(signature).collect();
    for &parameter in signatures[..module.entries.len()].iter().flat_map(|[parameters, ..]| parameters) {
        analysis.unify(parameter, UNKNOWN);
    }
    for (id, graph) in module.graphs.iter().enumerate() {
        (analysis.graph, analysis.values) = (id, vec![None; graph.nodes.len()]);
        analysis.pass(graph, graph.parameters(), &signatures[id][0]);
        for block in graph.block_ids() {
            analysis.block = block;
            for &value in &graph[block].nodes {
                analysis.node(graph, value);
            }
            analysis.exit(graph, &signatures);
        }
    }
    analysis.finish()
}

impl Analysis<'_> {
    fn new_class(&mut self) -> Class {
        self.parents.push(self.parents.len());
        self.parts.push(SmallVec::new());
        self.cells.initial.push(Range::Empty);
        self.parents.len() - 1
    }

    fn new_classes(&mut self, count: usize) -> Vec<Class> {
        (0..count).map(|_| self.new_class()).collect()
    }

    fn root(&mut self, mut class: Class) -> Class {
        while self.parents[class] != class {
            self.parents[class] = self.parents[self.parents[class]];
            class = self.parents[class];
        }
        class
    }

    fn unify(&mut self, one: Class, other: Class) {
        let mut pending: SmallVec<[_; 8]> = SmallVec::from_elem((one, other), 1);
        while let Some((one, other)) = pending.pop() {
            let (one, other) = (self.root(one), self.root(other));
            let (kept, merged) = (one.min(other), one.max(other));
            if kept == merged {
                continue;
            }
            self.parents[merged] = kept;
            self.include(kept, self.cells.initial[merged]);
            for (key, part) in std::mem::take(&mut self.parts[merged]) {
                pending.push((self.part(kept, key), part));
            }
        }
    }

    fn part(&mut self, class: Class, key: Key) -> Class {
        let class = self.root(class);
        if class == UNKNOWN {
            return UNKNOWN;
        }
        if let Some(&(_, part)) = self.parts[class].iter().find(|&&(other, _)| other == key) {
            return part;
        }
        let part = self.new_class();
        self.parts[class].push((key, part));
        part
    }

    fn include(&mut self, cell: Class, range: Range) {
        let cell = self.root(cell);
        self.cells.initial[cell] = self.cells.initial[cell].join(range);
    }

    /// Each use of a static object has a class of its own, or the one empty list would join all lists.
    fn class_of(&mut self, graph: &Graph, value: Value) -> Class {
        if let Some(known) = self.values[value.index()] {
            return known;
        }
        let class = self.new_class();
        match graph[value].operation {
            Operation::Static(object) => self.add_static(class, object),
            Operation::Word(_) => {}
            _ => self.values[value.index()] = Some(class),
        }
        class
    }

    fn add_static(&mut self, class: Class, object: u32) {
        let (mut pending, mut words) = (vec![(class, object)], 0);
        while let Some((class, object)) = pending.pop() {
            let header = self.statics.header(object);
            let (count, counted, start) = match header.kind() {
                Kind::Record | Kind::Box => (header.fields(), header.counted_fields(), offset::FIELDS),
                Kind::PlainList => (self.statics.length(object), 0, offset::ELEMENTS),
                Kind::CountedList => (self.statics.length(object), usize::MAX, offset::ELEMENTS),
                Kind::FlatList if self.statics.length(object) > 0 => (MOST_STATIC_WORDS, 0, 0),
                Kind::Dictionary | Kind::Error => (MOST_STATIC_WORDS, 0, 0),
                _ => continue,
            };
            words += count;
            if words >= MOST_STATIC_WORDS {
                self.unify(class, UNKNOWN);
                continue;
            }
            for position in 0..count {
                let key = if start == offset::FIELDS { Key::Field(position as u32) } else { Key::Element(0) };
                let (part, word) = (self.part(class, key), self.statics.word(object, start + 8 * position));
                if position >= counted {
                    self.include(part, Range::of_number(f64::from_bits(word)));
                } else if word > UNSET_OBJECT {
                    pending.push((part, word as u32));
                }
            }
        }
    }

    /// Says that a value is of a class, if it is counted.
    fn meet(&mut self, graph: &Graph, value: Value, class: Class) {
        if graph.is_counted(value) {
            let own = self.class_of(graph, value);
            self.unify(own, class);
        }
    }

    fn pass(&mut self, graph: &Graph, values: &[Value], classes: &[Class]) {
        for (&value, &class) in values.iter().zip(classes) {
            self.meet(graph, value, class);
        }
    }

    fn store(&mut self, graph: &Graph, container: Class, key: Key, value: Value) {
        let cell = self.part(container, key);
        match (graph[value].representation, graph.number_of(value)) {
            (Representation::Counted, _) => self.meet(graph, value, cell),
            (_, Some(literal)) => self.include(cell, Range::of_number(literal)),
            (Representation::Number, _) => self.cells.stores[self.graph].push((self.block, value, cell)),
            (Representation::Plain, _) => self.include(cell, Range::Any),
        }
    }

    fn load(&mut self, graph: &Graph, value: Value, key: Key) {
        let container = self.class_of(graph, graph[value].inputs[0]);
        let cell = self.part(container, key);
        if graph[value].representation == Representation::Number {
            self.cells.loads[self.graph].insert(value, cell);
        }
        self.meet(graph, value, cell);
    }

    fn node(&mut self, graph: &Graph, value: Value) {
        let inputs = &graph[value].inputs[..];
        match graph[value].operation {
            Operation::Field(slot) => return self.load(graph, value, Key::Field(slot)),
            Operation::Payload => return self.load(graph, value, Key::Field(0)),
            Operation::Element(place) => return self.load(graph, value, Key::Element(place.offset)),
            Operation::Routine(routine) => return self.routine(graph, routine, inputs, value),
            _ if !graph.is_counted(value) => return,
            _ => {}
        }
        let class = self.class_of(graph, value);
        let mut store_all = |places: &[Placement], parts: &[Value]| {
            for (place, &part) in places.iter().cycle().zip(parts) {
                self.store(graph, class, Key::Element(place.offset), part);
            }
        };
        match graph[value].operation {
            Operation::List { .. } => store_all(&[Placement::WORD], inputs),
            Operation::FlatList { ref places, .. } => store_all(places, inputs),
            Operation::Append(ref places) => {
                store_all(places, &inputs[1..]);
                self.meet(graph, inputs[0], class);
            }
            Operation::Record(_) => {
                for (slot, &field) in (0..).zip(inputs) {
                    self.store(graph, class, Key::Field(slot), field);
                }
            }
            Operation::Update(ref path) => {
                self.meet(graph, inputs[0], class);
                self.update(graph, class, path, inputs[1]);
            }
            Operation::Forget(_) => self.meet(graph, inputs[0], class),
            Operation::Constant(slot) => self.unify(class, self.constants[slot.0 as usize]),
            _ => self.unify(class, UNKNOWN),
        }
    }

    fn update(&mut self, graph: &Graph, mut container: Class, path: &[Part], value: Value) {
        for (position, &part) in path.iter().enumerate() {
            let key = match part {
                Part::Field(slot) => Key::Field(slot),
                Part::Element(place) => Key::Element(place.offset),
                // What is read from a dictionary is unknown anyway.
                Part::Entry | Part::Key(_) => return,
            };
            if position + 1 == path.len() {
                return self.store(graph, container, key, value);
            }
            container = self.part(container, key);
        }
    }

    fn routine(&mut self, graph: &Graph, routine: Routine, inputs: &[Value], result: Value) {
        match routine {
            Routine::Primitive(primitive) if only_moves_elements(primitive) => {
                let list = self.class_of(graph, result);
                for (parameter, &input) in primitive.signature().parameters.iter().zip(inputs) {
                    match parameter.pattern {
                        Pattern::Same => self.meet(graph, input, list),
                        // A record that is inserted into a flat list is taken apart there.
                        Pattern::Element if primitive == Primitive::ListInsert && graph.is_counted(input) => {
                            self.unify(list, UNKNOWN)
                        }
                        Pattern::Element => self.store(graph, list, Key::Element(0), input),
                        _ => {}
                    }
                }
            }
            Routine::Service(Service::KeepConstant) => {
                let slot = graph.word_of(inputs[1]).expect("a constant's slot is a literal");
                self.meet(graph, inputs[0], self.constants[slot as usize]);
            }
            _ => self.meet(graph, result, UNKNOWN),
        }
    }

    fn exit(&mut self, graph: &Graph, signatures: &[[Vec<Class>; 3]]) {
        let [_, results, failure] = &signatures[self.graph];
        match &graph[self.block].exit {
            Exit::Jump(target, arguments) => {
                for (&argument, &parameter) in arguments.iter().zip(&graph[*target].parameters) {
                    if graph.is_counted(parameter) {
                        let class = self.class_of(graph, parameter);
                        self.meet(graph, argument, class);
                    }
                }
            }
            Exit::Return(values) => self.pass(graph, values, results),
            Exit::Fail(values) => self.pass(graph, values, failure),
            Exit::Call(call) => {
                let failed = call.failure.map_or(&[][..], |block| &graph[block].parameters);
                match call.callee {
                    Callee::Graph(callee) => {
                        let [parameters, results, failure] = &signatures[callee.index()];
                        self.pass(graph, &call.arguments, parameters);
                        self.pass(graph, &graph[call.success].parameters, results);
                        self.pass(graph, failed, failure);
                    }
                    Callee::Routine(routine) => {
                        self.routine(graph, routine, &call.arguments, graph[call.success].parameters[0]);
                        self.pass(graph, failed, &[UNKNOWN]);
                    }
                }
            }
            Exit::Branch(..) | Exit::Unreachable => {}
        }
    }

    fn finish(mut self) -> Cells {
        let roots: Vec<Class> = (0..self.parents.len()).map(|class| self.root(class)).collect();
        let loaded = self.cells.loads.iter_mut().flat_map(|loads| loads.values_mut());
        for cell in loaded.chain(self.cells.stores.iter_mut().flatten().map(|(_, _, cell)| cell)) {
            *cell = roots[*cell];
        }
        self.cells
    }
}

/// Whether its result is a list with no elements but those of its arguments, in the same layout.
fn only_moves_elements(primitive: Primitive) -> bool {
    use Primitive::*;
    matches!(
        primitive,
        ListAppend
            | ListJoin
            | ListInsert
            | ListTake
            | ListSkip
            | ListSlice
            | ListRemoveLast
            | ListSwapRemoved
            | ListReverse
            | ListRepeated
            | ListPicked
            | ListRemove
            | ListRemoveAll
            | ListUnique
            | ListSorted
    )
}
