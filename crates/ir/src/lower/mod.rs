//! Turns a typed tree into instructions. The passes of `ownership` then finish them.

mod builder;
mod calls;
mod conditions;
mod control;
mod hints;
mod inspect;
mod paths;
mod probes;
mod unions;
mod values;

use strict_abi::{Representation, ResultKind, Shape, ShapeId};
use strict_analysis::tree::{self, Kind, LocalId, Node};
use strict_analysis::types::{TypeId, Types};

use crate::function::{Function, FunctionId, FunctionKind, OnError, Provision, Selector, Stage, TraceName};
use crate::instruction::{Label, Operand, Operation, Register};
use crate::ownership::Ownership;
use crate::shapes::Shapes;
use crate::verify;
use builder::{Builder, Place};
pub use probes::{Arrival, Probe, Probes};

/// Lowers one function after another, in the same buffers.
#[derive(Default)]
pub struct Lowering {
    builder: Builder,
    shapes: Shapes,
    ownership: Ownership,
    probes: Option<Probes>,
}

impl Lowering {
    pub fn new() -> Self {
        Self::default()
    }

    /// Has the next function that is lowered call the recorder.
    pub fn probe_next(&mut self, probes: Option<Probes>) {
        self.probes = probes;
    }

    /// Gives the function as the VM runs it. `path` is that of its file, as traces show it.
    pub fn lower(&mut self, source: &tree::Function, id: tree::FunctionId, path: &str, types: &Types) -> &Function {
        self.lower_to(Stage::Counted, source, id, path, types)
    }

    pub fn lower_to(
        &mut self,
        stage: Stage,
        source: &tree::Function,
        id: tree::FunctionId,
        path: &str,
        types: &Types,
    ) -> &Function {
        let builder = &mut self.builder;
        builder.start(source.line, source.locals.iter().map(|&ty| self.shapes.representation(ty, types)));
        let function = &mut builder.function;
        function.id = FunctionId(id.0);
        function.kind = match source.kind {
            tree::FunctionKind::Plain => FunctionKind::Plain,
            tree::FunctionKind::Constant => FunctionKind::Constant,
            tree::FunctionKind::Updating(mode) => FunctionKind::Updating(on_error(mode)),
        };
        function.parameters = source.parameters;
        function.result = match (source.result, self.shapes.representation(source.result, types)) {
            (TypeId::BOOLEAN, _) => ResultKind::Boolean,
            (TypeId::TEXT, _) => ResultKind::Text,
            (_, Representation::Number) => ResultKind::Number,
            (_, Representation::Plain) => ResultKind::OtherPlain,
            (_, Representation::Counted) => ResultKind::OtherCounted,
        };
        function.trace_name = source.trace_name.map(|(type_name, method)| TraceName {
            type_name: function.add_text(type_name),
            method: function.add_text(method),
            path: function.add_text(path),
        });
        function.provides.extend(source.provides.iter().map(|provision| Provision {
            shape: self.shapes.need(provision.ty),
            selector: Selector(provision.selector.0),
            function: FunctionId(provision.function.0),
        }));
        let (entry, exit) = (builder.label(), builder.label());
        let shapes = &mut self.shapes;
        let (handler, probes) = (exit, self.probes.as_ref());
        Lowerer {
            builder,
            shapes,
            types,
            source,
            entry,
            exit,
            handler,
            after_break: exit,
            depth: 0,
            assigning: None,
            replacing: None,
            probes,
            probing: None,
            is_for_optimiser: stage != Stage::Counted,
            tells_ranges: stage != Stage::Counted && source.trace_name.is_some(),
        }
        .body();
        self.probes = None;
        verify::after_pass(&self.builder.function, Stage::Lowered);
        self.ownership.advance(&mut self.builder.function, stage);
        &self.builder.function
    }

    /// The shapes that the code lowered so far needs and that no earlier call has given, their parts included.
    pub fn new_shapes(&mut self, types: &Types) -> Vec<(ShapeId, Shape)> {
        self.shapes.take_new(types)
    }

    /// Has `new_shapes` give the shape of a type, so that the host can make or show values of it.
    pub fn need_shape(&mut self, ty: TypeId) -> ShapeId {
        self.shapes.need(ty)
    }
}

fn on_error(mode: tree::OnError) -> OnError {
    match mode {
        tree::OnError::Release => OnError::Release,
        tree::OnError::HandBack => OnError::HandBack,
    }
}

#[cold]
#[inline(never)]
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, work)
}

fn register(local: LocalId) -> Register {
    Register(local.0)
}

/// The operand of a value without content, and of code that does not finish.
const NOTHING: Operand = Operand::Word(0);

/// What is to become of a node's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    /// Any operand will do.
    Any,
    /// The register is written last, so the node may read its old value.
    Register(Register),
    Drop,
    Return,
}

/// The work on one function.
struct Lowerer<'l, 'a, 't> {
    builder: &'l mut Builder,
    shapes: &'l mut Shapes,
    types: &'l Types<'t>,
    source: &'l tree::Function<'a>,
    /// Where a tail call goes.
    entry: Label,
    /// Where an error leaves the function.
    exit: Label,
    /// Where an error goes from here.
    handler: Label,
    /// Where a `Break` goes from here.
    after_break: Label,
    depth: u32,
    /// The place whose new value is being lowered.
    assigning: Option<Place>,
    /// The same for an assignment of a counted value.
    replacing: Option<Place>,
    probes: Option<&'l Probes>,
    /// The node whose probes are being added.
    probing: Option<&'a Node<'a>>,
    is_for_optimiser: bool,
    /// Whether members that are whole Numbers are marked, which only the optimiser needs. The functions without a name
    /// are left out, since some of them see a member before its constraint is applied.
    tells_ranges: bool,
}

impl<'a> Lowerer<'_, 'a, '_> {
    fn body(&mut self) {
        self.builder.place_loop_head(self.entry);
        self.give_result(self.source.body);
        self.builder.place(self.exit);
        let hands_back = self.builder.function.kind == FunctionKind::Updating(OnError::HandBack);
        self.builder.effect(Operation::Fail, &[Register(0).into()][..usize::from(hands_back)], None);
    }

    fn give_result(&mut self, node: &'a Node<'a>) {
        if self.source.result == TypeId::NOTHING {
            self.lower(node, Destination::Drop);
            self.deliver(NOTHING, Destination::Return);
        } else {
            self.lower(node, Destination::Return);
        }
    }

    /// The value of a node. If it is in a temporary, the caller holds that until it passes it to an instruction.
    #[inline]
    fn value(&mut self, node: &'a Node<'a>) -> Operand {
        match node.kind {
            _ if self.probes.is_some() => self.lower(node, Destination::Any),
            Kind::Local(local) => register(local).into(),
            Kind::Number(number) => Operand::Word(number.to_bits()),
            _ => self.lower(node, Destination::Any),
        }
    }

    /// The value of a node as it is now, although `later` runs before it is used.
    fn value_before(&mut self, node: &'a Node<'a>, later: impl FnOnce(LocalId) -> bool) -> Operand {
        let value = self.value(node);
        match value {
            Operand::Register(register) if self.builder.is_local(register) && later(LocalId(register.0)) => {
                self.builder.copy(register)
            }
            _ => value,
        }
    }

    /// Evaluates nodes from left to right onto the builder's stack of operands, and gives the position of the first.
    fn push_values(&mut self, nodes: &'a [Node<'a>]) -> usize {
        let first = self.builder.stack.len();
        let changing = nodes.iter().rposition(|node| node.changes_locals).unwrap_or(0);
        for (position, node) in nodes.iter().enumerate() {
            let value = if position < changing {
                self.value_before(node, |local| inspect::may_change(&nodes[position + 1..=changing], local))
            } else {
                self.value(node)
            };
            self.builder.stack.push(value);
        }
        first
    }

    /// Gives the node's value if the destination is `Any`.
    fn lower(&mut self, node: &'a Node<'a>, destination: Destination) -> Operand {
        if !self.builder.is_reachable() {
            return NOTHING;
        }
        // What never finishes has no value, and its placeholder need not fit the destination.
        let destination = if node.ty == TypeId::NEVER { Destination::Drop } else { destination };
        let value = self.nested(|this| match this.probes {
            None => this.lower_kind(node, destination),
            Some(probes) => this.lower_probed(node, destination, probes),
        });
        if node.ty == TypeId::NEVER {
            self.builder.effect(Operation::Unreachable, &[], None);
        }
        value
    }

    /// Runs one level of the recursion over a tree, which may be as deep as a line is long.
    #[inline]
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        // The first look at the stack's size is costly, and ordinary code never needs it.
        const SHALLOW: u32 = 48;
        self.depth += 1;
        let result =
            if self.depth > SHALLOW && self.depth.is_multiple_of(16) { with_stack(|| work(self)) } else { work(self) };
        self.depth -= 1;
        result
    }

    #[inline(never)]
    fn lower_kind(&mut self, node: &'a Node<'a>, destination: Destination) -> Operand {
        match node.kind {
            Kind::Nothing => self.deliver(NOTHING, destination),
            Kind::Number(number) => self.deliver(Operand::Word(number.to_bits()), destination),
            Kind::Local(local) => self.deliver(register(local).into(), destination),
            Kind::Boolean(truth) => self.deliver(Operand::Word(truth.into()), destination),
            Kind::Text(text) => {
                let text = self.builder.function.add_text(text);
                self.deliver(Operand::Text(text), destination)
            }
            Kind::Unset => self.unset(node.ty, destination),
            Kind::Constant(constant) => {
                let operation = Operation::Constant(FunctionId(constant.0));
                self.compute(operation, self.builder.stack.len(), Some(self.handler), node.ty, destination)
            }
            Kind::List(elements) => self.list(node.ty, elements, destination),
            Kind::EmptyDictionary => {
                self.compute(Operation::Dictionary, self.builder.stack.len(), None, node.ty, destination)
            }
            Kind::Record(fields) => self.record(node.ty, fields, destination),
            Kind::Copy(source, changes) => self.copy(node.ty, source, changes, destination),
            Kind::Field(..) | Kind::Element(..) | Kind::Narrow(_) => self.load(node, destination),
            Kind::Widen(operand) => self.widen(node.ty, operand, destination),
            Kind::Holds(operand, ty) => self.holds(node, operand, ty, destination),
            Kind::Primitive(primitive, arguments) => self.primitive(node, primitive, arguments, destination),
            Kind::Call(callee, arguments) => self.call(node.ty, callee, arguments, destination),
            Kind::Update(callee, mode, arguments) => {
                self.update(node.ty, callee, on_error(mode), arguments, destination)
            }
            Kind::Block(nodes) => self.block(node.ty, nodes, destination),
            Kind::Line(line, inner) => {
                let outer = std::mem::replace(&mut self.builder.line, line);
                let value = self.part(node.ty, inner, destination);
                self.builder.line = outer;
                value
            }
            Kind::If(parts) => self.merging(node.ty, destination, |this, each| this.conditional(parts, each)),
            Kind::Try(error, parts) => {
                self.merging(node.ty, destination, |this, each| this.attempt(error, parts, each))
            }
            Kind::TailCall(arguments) => self.statement(destination, |this| this.tail_call(arguments)),
            Kind::Assign(place, value) => self.statement(destination, |this| this.assign(place, value)),
            Kind::While([condition, body]) => self.statement(destination, |this| this.repeat_while(condition, body)),
            Kind::Count(count) => self.statement(destination, |this| this.count(count)),
            Kind::Breakable(body) => self.statement(destination, |this| this.breakable(body)),
            Kind::Break => self.statement(destination, |this| this.builder.jump(this.after_break)),
            Kind::Return(result) => self.statement(destination, |this| this.give_result(result)),
            Kind::Raise(error) => self.statement(destination, |this| {
                let error = this.value(error);
                this.builder.effect(Operation::Raise, &[error], Some(this.handler));
            }),
        }
    }

    fn statement(&mut self, destination: Destination, work: impl FnOnce(&mut Self)) -> Operand {
        work(self);
        self.deliver(NOTHING, destination)
    }

    /// Lowers the part that gives a node of type `ty` its value, or whose value such a node drops.
    fn part(&mut self, ty: TypeId, part: &'a Node<'a>, destination: Destination) -> Operand {
        if ty != TypeId::NOTHING {
            return self.lower(part, destination);
        }
        self.lower(part, Destination::Drop);
        self.deliver(NOTHING, destination)
    }

    /// Takes a value that is already in an operand to its destination.
    #[inline(always)]
    fn deliver(&mut self, value: Operand, destination: Destination) -> Operand {
        match destination {
            Destination::Any => return value,
            Destination::Register(register) => self.builder.assign(register, value),
            Destination::Drop => self.builder.let_go(value),
            Destination::Return => {
                let is_updating = matches!(self.builder.function.kind, FunctionKind::Updating(_));
                self.builder.effect(
                    Operation::Return,
                    &[value, Register(0).into()][..1 + usize::from(is_updating)],
                    None,
                );
            }
        }
        NOTHING
    }

    /// Adds an instruction on the stack's operands from `first`, and takes its result to the destination.
    fn compute(
        &mut self,
        operation: Operation,
        first: usize,
        on_error: Option<Label>,
        ty: TypeId,
        destination: Destination,
    ) -> Operand {
        let result = self.result_register(ty, destination);
        self.builder.emit_stacked(operation, Some(result), first, on_error);
        self.deliver(result.into(), destination)
    }

    fn result_register(&mut self, ty: TypeId, destination: Destination) -> Register {
        match destination {
            Destination::Register(register) => register,
            _ => self.temporary(ty),
        }
    }

    fn temporary(&mut self, ty: TypeId) -> Register {
        let representation = self.representation(ty);
        self.builder.temporary(representation)
    }

    #[inline]
    fn representation(&mut self, ty: TypeId) -> Representation {
        self.shapes.representation(ty, self.types)
    }
}
