//! Argument promotion: passes and returns a small record as its fields, in registers, and drops unused parameters.
//!
//! The body moves to a *worker* with the new signature. The old graph becomes a *wrapper*, which takes records apart
//! and calls the worker. Callers inline the wrapper, and there the record often need not be made at all.

use std::mem::take;

use strict_runtime::Representation::{self, Counted};
use strict_runtime::{Header, Kind};

use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Callee, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::operation::Operation;
use crate::tidy::Unused;

const MOST_FIELDS: usize = 4;
const MOST_PARAMETERS: usize = 12;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    if module.is_entry(id) {
        return false;
    }
    let parts = parts_of_parameters(&module[id]);
    let record = returned_record(&module[id]);
    if parts.iter().all(Option::is_none) && record.is_none() {
        return false;
    }
    let mut worker = take(&mut module[id]);
    let parameters = worker.representations(worker.parameters());
    let mut wrapper = Graph::new(format!("{} (wrapper)", worker.name), &parameters, &worker.results, &worker.failure);
    wrapper.is_wrapper = true;
    let arguments = pass_parts(&mut worker, &mut wrapper, &parts);
    if let Some((_, fields)) = &record {
        return_fields(&mut worker, fields);
    }
    let worker_id = GraphId(module.graphs.len() as u32);
    let [success, _] = wrapper.call(BlockId::ENTRY, Callee::Graph(worker_id), arguments, &worker.results);
    let mut results = wrapper[success].parameters.clone();
    if let Some((header, fields)) = record {
        let fields: Values = results.drain(..fields.len()).collect();
        results.insert(0, wrapper.append(success, Operation::Record(header), &fields, Counted));
    }
    wrapper[success].exit = Exit::Return(results);
    worker.tidy(Unused::Dropped);
    module[id] = wrapper;
    module.graphs.push(worker);
    true
}

/// For each parameter of which only a few fields are read, or nothing, the nodes that read them.
fn parts_of_parameters(graph: &Graph) -> Vec<Option<Vec<Value>>> {
    let (parameters, presences) = (graph.parameters(), Presences::of(graph));
    let mut parts = vec![Some(Vec::new()); parameters.len()];
    graph.for_each_use(|_, user, input| {
        let Some(position) = parameters.iter().position(|&parameter| parameter == input) else { return };
        let reader = user
            .filter(|&user| matches!(graph[user].operation, Operation::Field(_)) && presences.is_object(graph, input));
        match (reader, &mut parts[position]) {
            (Some(reader), Some(readers)) => readers.push(reader),
            (_, part) => *part = None,
        }
    });
    let mut total = parameters.len();
    for part in &mut parts {
        let fields = part.as_ref().map_or(0, |readers| distinct(graph, readers).len());
        if fields > MOST_FIELDS || total + fields > MOST_PARAMETERS {
            *part = None;
        } else {
            total += fields;
        }
    }
    parts
}

fn distinct(graph: &Graph, readers: &[Value]) -> Vec<Value> {
    let mut firsts: Vec<Value> = Vec::new();
    for &reader in readers {
        if firsts.len() <= MOST_FIELDS && firsts.iter().all(|&first| graph[first] != graph[reader]) {
            firsts.push(reader);
        }
    }
    firsts
}

/// Gives the wrapper's arguments for the worker.
fn pass_parts(worker: &mut Graph, wrapper: &mut Graph, parts: &[Option<Vec<Value>>]) -> Values {
    let mut arguments = Values::new();
    for (position, (old, part)) in take(&mut worker[BlockId::ENTRY].parameters).into_iter().zip(parts).enumerate() {
        let given = wrapper.parameters()[position];
        let Some(readers) = part else {
            worker[BlockId::ENTRY].parameters.push(old);
            arguments.push(given);
            continue;
        };
        for first in distinct(worker, readers) {
            let read = worker[first].clone();
            arguments.push(wrapper.append(BlockId::ENTRY, read.operation.clone(), &[given], read.representation));
            let field = worker.add(Operation::Parameter, &[], read.representation);
            worker[BlockId::ENTRY].parameters.push(field);
            for &reader in readers {
                if worker[reader] == read {
                    worker.replace(reader, field);
                }
            }
        }
    }
    arguments
}

/// The form of the record that every return makes anew, if that is so.
fn returned_record(graph: &Graph) -> Option<(Header, Vec<Representation>)> {
    let returned = graph.blocks.iter().filter_map(|block| match &block.exit {
        Exit::Return(results) => results.first().map(|&result| &graph[result]),
        _ => None,
    });
    let records: Vec<_> = returned.collect();
    let Operation::Record(header) = records.first()?.operation else { return None };
    let is_small = header.kind() == Kind::Record && header.fields() <= MOST_FIELDS;
    let fits = is_small && records.iter().all(|record| record.operation == Operation::Record(header));
    fits.then(|| (header, super::scalar_replacement::field_representations(graph, header, records.iter().copied())))
}

fn return_fields(worker: &mut Graph, fields: &[Representation]) {
    worker.results.splice(..1, fields.iter().copied());
    for id in worker.block_ids() {
        let Exit::Return(results) = worker[id].exit.clone() else { continue };
        let parts = worker[results[0]].inputs.clone().into_iter().zip(fields);
        let mut returned: Values =
            parts.map(|(part, &field)| worker.reinterpret(id, worker.resolve(part), field)).collect();
        returned.extend_from_slice(&results[1..]);
        worker[id].exit = Exit::Return(returned);
    }
}
