//! Translates a graph to Cranelift's instructions, node by node.

mod comments;
mod elements;
mod exits;
mod kernels;
mod numbers;
mod objects;
mod places;
mod positions;
mod reuse;
mod sharing;
mod texts;
mod writer;

use cranelift_codegen::Context;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use rustc_hash::FxHashMap;
use strict_optimise::{BlockId, Flow, Graph, GraphId, Module, Operation, Value};
use strict_runtime::Placement;
use strict_runtime::native::{LARGEST_UNCHECKED_FRAME, Routine, Service, offset as machine};
use strict_runtime::{Primitive, Representation, UNSET_OBJECT, offset};

pub(crate) use self::elements::UNALIGNED;
pub(crate) use self::numbers::on_lanes;
use crate::Unsupported;
use crate::isa::{Effort, Isa};
use crate::link::{Code, Imports};

#[derive(Clone, Copy, PartialEq, Eq)]
enum FrameSize {
    Small,
    /// So large that a recursion could fill the stack before it reaches the limit of its depth.
    Large,
}

struct Translator<'a> {
    module: &'a Module,
    isa: &'a Isa,
    id: GraphId,
    graph: &'a Graph,
    flow: &'a Flow,
    frame: FrameSize,
    cursor: FuncCursor<'a>,
    imports: Imports,
    comments: Option<&'a mut Vec<String>>,
    values: Vec<Option<ir::Value>>,
    /// Positions that have passed their check, with the block from which on that is so.
    checked_positions: FxHashMap<Value, (BlockId, ir::Value)>,
    blocks: Vec<ir::Block>,
    /// The graph's block that is being translated.
    block: BlockId,
    /// Whether Cranelift's current block is.
    is_cold: bool,
    /// Whether the graph's block runs so few times that short code is better than fast code.
    is_seldom: bool,
}

/// With `comments`, the context also gets the code as text, which names each comment by its position.
pub(crate) fn compile(
    module: &Module,
    id: GraphId,
    isa: &Isa,
    context: &mut Context,
    mut comments: Option<&mut Vec<String>>,
) -> Result<Code, Unsupported> {
    let graph = &module.graphs[id.index()];
    let flow = Flow::of(graph);
    let effort = if graph.is_seldom_called && !graph.has_loop() { Effort::Quick } else { Effort::Thorough };
    let mut compile_with = |frame| {
        context.clear();
        context.set_disasm(comments.is_some());
        let translator = Translator {
            module,
            isa,
            id,
            graph,
            flow: &flow,
            frame,
            cursor: FuncCursor::new(&mut context.func),
            imports: Imports::default(),
            comments: comments.as_deref_mut(),
            values: vec![None; graph.nodes.len()],
            checked_positions: FxHashMap::default(),
            blocks: Vec::new(),
            block: BlockId::ENTRY,
            is_cold: false,
            is_seldom: false,
        };
        let imports = translator.translate();
        Code::of(context, &imports, isa, effort)
    };
    let code = compile_with(FrameSize::Small)?;
    let checks_depth = || graph.all_nodes().any(|value| matches!(graph[value].operation, Operation::TooDeep(_)));
    if code.frame_size <= LARGEST_UNCHECKED_FRAME || !checks_depth() {
        return Ok(code);
    }
    let mut code = compile_with(FrameSize::Large)?;
    code.checks_stack = true;
    Ok(code)
}

fn type_of(representation: Representation) -> ir::Type {
    if representation == Representation::Number { F64 } else { I64 }
}

impl Translator<'_> {
    fn translate(mut self) -> Imports {
        let graph = self.graph;
        self.blocks = graph.block_ids().map(|_| self.cursor.func.dfg.make_block()).collect();
        for id in graph.block_ids().filter(|&id| self.flow.is_join(graph, id)) {
            for parameter in &graph[id].parameters {
                let kind = type_of(graph[*parameter].representation);
                let value = self.cursor.func.dfg.append_block_param(self.blocks[id.index()], kind);
                self.values[parameter.index()] = Some(value);
            }
        }
        for id in graph.block_ids() {
            if self.edge(id).is_some() {
                continue;
            }
            (self.block, self.is_cold) = (id, self.flow.is_cold(id));
            self.is_seldom = graph.is_seldom_called && self.flow.depth(id) == 0;
            self.start(self.blocks[id.index()]);
            self.comment_on_block();
            self.receive(id);
            self.nodes(&graph[id].nodes);
            self.exit(&graph[id].exit);
        }
        self.imports
    }

    fn nodes(&mut self, mut nodes: &[Value]) {
        while let Some(&value) = nodes.first() {
            let unpacking = self.unpacking(nodes);
            match unpacking {
                Some(unpacking) => self.unpack(unpacking),
                None if self.is_made_by_store(nodes) => {}
                None => self.values[value.index()] = self.node(value),
            }
            nodes = &nodes[unpacking.map_or(1, <[Value]>::len)..];
        }
    }

    fn value(&mut self, value: Value) -> ir::Value {
        let node = &self.graph[value];
        match (&node.operation, node.representation) {
            (&Operation::Word(word), Representation::Number) => self.number(f64::from_bits(word)),
            (&Operation::Word(word), _) => self.integer(word as i64),
            (&Operation::Static(object), _) => {
                let statics = self.read_machine(machine::STATICS);
                self.ins().iadd_imm_s(statics, i64::from(object))
            }
            (Operation::Position, _) if let Some(checked) = self.checked_position(value) => checked,
            _ => self.values[value.index()].expect("a value is made before it is used"),
        }
    }

    /// A value's bits as an integer.
    fn word(&mut self, value: Value) -> ir::Value {
        match self.graph.word_of(value) {
            Some(word) => self.integer(word as i64),
            None => {
                let value = self.value(value);
                self.cast(value, I64)
            }
        }
    }

    fn words(&mut self, values: &[Value]) -> Vec<ir::Value> {
        values.iter().map(|&value| self.word(value)).collect()
    }

    /// Gives nothing for a node that has no value to give.
    fn node(&mut self, value: Value) -> Option<ir::Value> {
        let node = &self.graph[value];
        let (inputs, wanted) = (&node.inputs[..], type_of(node.representation));
        let result = match node.operation {
            Operation::Word(_) | Operation::Static(_) | Operation::Parameter | Operation::Replaced => {
                unreachable!("{:?} is no node of a block", node.operation)
            }
            Operation::Bits => self.value(inputs[0]),
            Operation::Same => {
                let (left, right) = (self.word(inputs[0]), self.word(inputs[1]));
                self.ins().icmp(IntCC::Equal, left, right)
            }
            Operation::IsObject => {
                let word = self.word(inputs[0]);
                self.is_object(word)
            }
            Operation::Integer(operation) => {
                let (left, right) = (self.value(inputs[0]), self.value(inputs[1]));
                self.integer_operation(operation, left, right)
            }
            Operation::Remainder => self.remainder(inputs),
            Operation::Bitwise(primitive) => self.bitwise(primitive, inputs),
            Operation::Round(rounding) => self.round(inputs[0], rounding),
            Operation::ToNumber
            | Operation::Widen(_)
            | Operation::ToInteger
            | Operation::ToLargeInteger
            | Operation::Truncate
            | Operation::Ceiling => self.conversion(&node.operation, inputs[0]),
            Operation::Position => self.position_node(value),
            Operation::IsAmong(ref set) => self.is_among(inputs[0], **set),
            Operation::IsText(ref literal) => self.is_text(inputs[0], literal),
            Operation::Letter => {
                let code = self.conversion(&Operation::ToNumber, inputs[0]);
                self.call(Primitive::CharacterToText.into(), &[code])
            }
            Operation::Routine(routine) => self.routine(routine, inputs),
            Operation::Field(slot) => self.read_field(inputs[0], offset::FIELDS + 8 * slot as usize, wanted),
            Operation::Payload => self.read_field(inputs[0], offset::BOX_PAYLOAD, wanted),
            Operation::Shape => self.read_field(inputs[0], offset::BOX_SHAPE, I64),
            Operation::DictionaryLength => self.read_field(inputs[0], offset::DICTIONARY_LENGTH, I64),
            Operation::Length => {
                let sequence = self.value(inputs[0]);
                self.length(sequence)
            }
            Operation::Element(place) => self.element(inputs, place, wanted),
            Operation::Entry => {
                let values = self.read_field(inputs[0], offset::DICTIONARY_VALUES, I64);
                self.read_element(values, inputs[1], Placement::WORD, wanted)
            }
            Operation::ElementOr(place) => self.element_or(inputs, place, wanted),
            Operation::FlatList { capacity, elements, ref places } => {
                self.flat_list(capacity, elements, places, inputs)
            }
            Operation::Append(ref places) => self.append_flat(places, inputs),
            Operation::Select => self.select(inputs),
            Operation::Character => self.character(inputs),
            Operation::Record(header) => self.record(header, inputs),
            Operation::List { capacity, element } => self.list(capacity, element, inputs),
            Operation::Update(ref path) => self.update(path, inputs),
            Operation::Store(ref path) => {
                let root = self.value(inputs[0]);
                self.store(root, path, inputs);
                return None;
            }
            Operation::IsUnique => {
                let object = self.value(inputs[0]);
                self.is_unique(object)
            }
            Operation::Forget(ref path) => self.forget(path, inputs),
            Operation::Map(ref kernel) | Operation::MapInPlace(ref kernel) | Operation::Sum(ref kernel) => {
                self.kernel(value, kernel)
            }
            Operation::ConstantIsReadable(slot) | Operation::Constant(slot) => {
                let within = if matches!(node.operation, Operation::Constant(_)) { 8 } else { 0 };
                let constants = self.read_machine(machine::CONSTANTS);
                self.read(wanted, constants, 16 * slot.0 as usize + within)
            }
            Operation::TooDeep(levels) => self.is_too_deep(inputs[0], levels),
            Operation::StackIsFull => self.stack_is_full(),
            Operation::StackPointer => self.ins().get_stack_pointer(I64),
            Operation::Step => {
                self.take_step();
                return None;
            }
            Operation::Sharing(operation) => self.sharing(operation, value)?,
            Operation::Retain(presence) => {
                let word = self.value(inputs[0]);
                self.retain(word, presence);
                return None;
            }
            Operation::Release(presence) => {
                let word = self.value(inputs[0]);
                self.release(word, presence);
                return None;
            }
        };
        Some(self.cast(result, wanted))
    }

    fn routine(&mut self, routine: Routine, inputs: &[Value]) -> ir::Value {
        let inlined = match routine {
            Routine::Primitive(Primitive::ListAppend) => (!self.is_seldom).then(|| self.append(inputs)),
            Routine::Primitive(
                primitive @ (Primitive::CharacterIsLetter | Primitive::CharacterUpper | Primitive::CharacterLower),
            ) => (!self.is_seldom).then(|| self.on_character(primitive, inputs[0])),
            Routine::Primitive(primitive) => self.arithmetic(primitive, inputs),
            Routine::Service(_) => None,
        };
        inlined.unwrap_or_else(|| {
            let arguments = self.words(inputs);
            self.call(routine, &arguments)
        })
    }

    fn is_object(&mut self, word: ir::Value) -> ir::Value {
        self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, word, UNSET_OBJECT as i64)
    }

    fn is_too_deep(&mut self, depth: Value, levels: u32) -> ir::Value {
        let depth = self.value(depth);
        let is_too_deep = self.ins().icmp_imm_s(IntCC::SignedLessThan, depth, i64::from(levels));
        if self.frame == FrameSize::Small {
            return is_too_deep;
        }
        let is_full = self.stack_is_full();
        self.ins().bor(is_too_deep, is_full)
    }

    fn stack_is_full(&mut self) -> ir::Value {
        let (pointer, limit) = (self.ins().get_stack_pointer(I64), self.read_machine(machine::STACK_LIMIT));
        self.ins().icmp(IntCC::UnsignedLessThan, pointer, limit)
    }

    fn take_step(&mut self) {
        let steps = self.add_to_machine(machine::STEPS, -1);
        let is_spent = self.ins().icmp_imm_s(IntCC::SignedLessThan, steps, 0);
        self.rarely(is_spent, [], |this| {
            this.call_keeping_registers(Service::OutOfSteps.into(), &[]);
            []
        });
    }
}
