//! Short ways for a record that dies: the one that replaces it takes its memory, or its fields take its counts.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use strict_optimise::{Operation, Part, Presence, Value};
use strict_runtime::native::Service;
use strict_runtime::{offset, separates_objects};

use super::Translator;
use super::places::Place;
use crate::stubs;

/// The store must come this soon after the record.
const MOST_NODES_BETWEEN: usize = 8;
const MOST_FIELDS: usize = 12;

impl Translator<'_> {
    /// The first nodes, if they retain the first fields of a record, each once, and then release the record.
    pub fn unpacking<'n>(&self, nodes: &'n [Value]) -> Option<&'n [Value]> {
        let graph = self.graph;
        let is_retain = |value: &&Value| matches!(graph[**value].operation, Operation::Retain(_));
        let count = nodes.iter().take(MOST_FIELDS).take_while(is_retain).count();
        let release = nodes.get(count).map(|&value| &graph[value]).filter(|_| count > 0 && !self.is_cold)?;
        let retains = |slot: usize| {
            let mut parts = nodes[..count].iter().map(|&retain| &graph[graph[retain].inputs[0]]);
            parts.any(|part| part.operation == Operation::Field(slot as u32) && part.inputs == release.inputs)
        };
        (matches!(release.operation, Operation::Release(_)) && (0..count).all(retains)).then(|| &nodes[..=count])
    }

    /// If the record dies and has no other counted fields, it is just freed.
    pub fn unpack(&mut self, nodes: &[Value]) {
        let record = self.value(self.graph[nodes[nodes.len() - 1]].inputs[0]);
        let (usual, done) = (self.new_block(), self.new_block());
        self.require_unique(record, usual);
        let (is_alike, size) = stubs::small_record(&mut self.cursor, record, nodes.len() - 1);
        self.require(is_alike, usual);
        if separates_objects() {
            self.call_keeping_registers(Service::Free.into(), &[record]);
        } else {
            stubs::free_cell(&mut self.cursor, record, size);
        }
        self.jump(done, &[]);
        self.start(usual);
        for &value in nodes {
            self.node(value);
        }
        self.meet(done);
    }

    /// Whether the first node is a record that is left for its store to make. Any other use of it would have to
    /// come before that store, if only to add an owner.
    pub fn is_made_by_store(&self, nodes: &[Value]) -> bool {
        let record = &self.graph[nodes[0]];
        if !matches!(record.operation, Operation::Record(_)) || record.inputs.len() > MOST_FIELDS || self.is_cold {
            return false;
        }
        let mut later = nodes[1..].iter().take(MOST_NODES_BETWEEN).map(|&value| &self.graph[value]);
        later.find(|node| node.inputs.contains(&nodes[0])).is_some_and(|user| {
            let (Operation::Update(path) | Operation::Store(path)) = &user.operation else { return false };
            user.inputs[1] == nodes[0]
                && !path.iter().any(|part| matches!(part, Part::Key(_)))
                && user.inputs[0] != nodes[0]
        })
    }

    /// For a record that `is_made_by_store`.
    pub fn replace_with_record(&mut self, place: Place, record: Value) {
        let (Operation::Record(header), fields) = (&self.graph[record].operation, &self.graph[record].inputs) else {
            unreachable!("only records are left to their stores")
        };
        let (old, anew, done) = (self.read(I64, place.base, place.offset), self.new_block(), self.new_block());
        self.require_object(old, Presence::Unknown, anew);
        self.require_unique(old, anew);
        let form = self.read(I32, old, offset::FORM);
        let is_alike = self.ins().icmp_imm_s(IntCC::Equal, form, i64::from(header.form as i32));
        self.require(is_alike, anew);
        for (slot, &field) in fields.iter().enumerate() {
            let (within, field) = (Place { base: old, offset: offset::FIELDS + 8 * slot }, self.stored_form(field));
            if slot < header.counted_fields() {
                self.replace(within, field);
            } else {
                self.write(field, within.base, within.offset);
            }
        }
        self.jump(done, &[]);
        self.start(anew);
        let made = self.record(*header, fields);
        self.replace(place, made);
        self.meet(done);
    }
}
