//! Probes: calls of the recorder before and after chosen nodes.
//!
//! They lie beside the tree, not in it, so every other decision of lowering is the same with and without them.

use std::collections::HashMap;
use std::ptr;

use strict_abi::{Primitive, Representation, SeriesId};
use strict_analysis::tree::{Kind, LocalId, Node};
use strict_analysis::types::TypeId;

use super::{Destination, Lowerer, NOTHING, register};
use crate::instruction::{Label, Operand, Operation};

/// Where the recorder puts a value. It knows a line by a number that is unique among all files.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub line: u32,
    pub series: SeriesId,
}

/// What is recorded just before a node runs.
#[derive(Clone, Copy, Debug)]
pub enum Arrival {
    Entry { line: u32 },
    Round { line: u32 },
    Local(Probe, LocalId),
}

#[derive(Default)]
struct NodeProbes {
    before: Vec<Arrival>,
    after: Vec<Probe>,
}

/// The probes of one function, by the addresses of its nodes.
#[derive(Default)]
pub struct Probes(HashMap<usize, NodeProbes>);

fn address(node: &Node) -> usize {
    ptr::from_ref(node).addr()
}

impl Probes {
    pub fn before(&mut self, node: &Node, arrival: Arrival) {
        self.0.entry(address(node)).or_default().before.push(arrival);
    }

    /// Records the node's value. A node that only lies on a path to a part is never read whole, and must get none.
    pub fn after(&mut self, node: &Node, probe: Probe) {
        self.0.entry(address(node)).or_default().after.push(probe);
    }

    /// Only those that count entries and rounds.
    pub fn without_values(mut self) -> Probes {
        for NodeProbes { before, after } in self.0.values_mut() {
            before.retain(|arrival| !matches!(arrival, Arrival::Local(..)));
            after.clear();
        }
        self
    }
}

fn number(number: u32) -> Operand {
    Operand::Word(f64::from(number).to_bits())
}

impl<'l, 'a> Lowerer<'l, 'a, '_> {
    /// Adds what is recorded before the node, and gives the probes for its value.
    fn arrive(&mut self, node: &'a Node<'a>, probes: &'l Probes) -> &'l [Probe] {
        // A condition that is needed as a value passes through lowering twice.
        let Some(found) = probes.0.get(&address(node)).filter(|_| !self.probing.is_some_and(|at| ptr::eq(at, node)))
        else {
            return &[];
        };
        for &arrival in &found.before {
            match arrival {
                Arrival::Entry { line } => self.call_recorder(Primitive::RecordEntry, None, &[number(line)]),
                Arrival::Round { line } => {
                    self.record_value(&[Probe { line, series: SeriesId::ROUNDS }], Operand::Word(1), TypeId::BOOLEAN)
                }
                Arrival::Local(probe, local) => {
                    // The loop's source owns the element as well, so keeping it this long causes no copy.
                    let element = self.builder.copy(register(local));
                    self.record_value(&[probe], element, self.source.locals[local.0 as usize]);
                    self.builder.let_go(element);
                }
            }
        }
        &found.after
    }

    fn probing<T>(&mut self, node: &'a Node<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.probing.replace(node);
        let result = work(self);
        self.probing = outer;
        result
    }

    #[cold]
    pub(super) fn lower_probed(&mut self, node: &'a Node<'a>, destination: Destination, probes: &'l Probes) -> Operand {
        let after = self.arrive(node, probes);
        // Of a value that is dropped, lowering may read nothing at all.
        let is_unread = destination == Destination::Drop
            && !matches!(node.kind, Kind::Call(..) | Kind::Update(..) | Kind::Primitive(..))
            && (!after.is_empty() && self.representation(node.ty) == Representation::Counted);
        self.probing(node, |this| match destination {
            _ if after.is_empty() || is_unread => this.lower_kind(node, destination),
            Destination::Register(register) => {
                this.lower_kind(node, destination);
                this.record_value(after, register.into(), node.ty);
                NOTHING
            }
            _ => {
                let value = this.lower_kind(node, Destination::Any);
                this.record_value(after, value, node.ty);
                this.deliver(value, destination)
            }
        })
    }

    /// Records the outcome on each of the two ways out, so that no ways meet which otherwise would not.
    #[cold]
    pub(super) fn branch_probed(&mut self, condition: &'a Node<'a>, when: bool, target: Label, probes: &'l Probes) {
        let after = self.arrive(condition, probes);
        if after.is_empty() {
            return self.probing(condition, |this| this.branch_on_kind(condition, when, target));
        }
        let goes_on = self.builder.label();
        self.probing(condition, |this| this.branch_on_kind(condition, !when, goes_on));
        self.record_value(after, Operand::Word(when.into()), condition.ty);
        self.builder.jump(target);
        self.builder.place(goes_on);
        self.record_value(after, Operand::Word((!when).into()), condition.ty);
    }

    fn record_value(&mut self, probes: &[Probe], value: Operand, ty: TypeId) {
        for probe in probes {
            let operands = [self.builder.hold(value), number(probe.line), number(probe.series.0)];
            self.call_recorder(Primitive::RecordValue, Some(ty), &operands);
        }
    }

    fn call_recorder(&mut self, primitive: Primitive, shown: Option<TypeId>, operands: &[Operand]) {
        let operation = Operation::Primitive(primitive, shown.map(|ty| self.shapes.need(ty)));
        let unused = self.builder.temporary(Representation::Plain);
        self.builder.emit(operation, Some(unused), operands, None);
        self.builder.let_go(unused.into());
    }
}
