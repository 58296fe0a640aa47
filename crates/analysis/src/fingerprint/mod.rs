//! A hash of the meaning of everything that a test can reach. Ids, lines and the order of analysis play no part in it.

mod describe;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::checked::{Test, TestForm};
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{Function, FunctionId};
use crate::types::TypeId;
use describe::Description;

/// Tests with the same fingerprint have the same verdict, unless they ask the outside world or read a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u128);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Function(FunctionId),
    Type(TypeId),
}

#[derive(Clone, Copy)]
enum State {
    /// At this position among the open parts.
    Open(usize),
    Hashed(u128),
}

/// A part whose hash waits for those of the parts it refers to.
struct Open {
    part: Part,
    /// Of all but its references.
    own_hash: u128,
    references: Vec<Part>,
}

/// The hashes of one program's functions and types, each worked out once.
pub struct Fingerprints<'a> {
    /// Tells files apart in the same way in every run.
    identify: Box<dyn Fn(FileId) -> u128 + 'a>,
    states: FxHashMap<Part, State>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(identify: impl Fn(FileId) -> u128 + 'a) -> Self {
        Fingerprints { identify: Box::new(identify), states: FxHashMap::default() }
    }

    /// The test must be prepared, and not blocked.
    pub fn of_test(&mut self, program: &mut Program, test: &Test) -> Fingerprint {
        let hash = match test.form {
            TestForm::Line(function) => self.hash(program, Part::Function(function)),
            TestForm::Compile { expected, got } => xxh3_128(format!("{} {expected:?} {got:?}", test.method).as_bytes()),
            TestForm::Table { rows: cases, .. } | TestForm::Property(cases) | TestForm::Steps { cases, .. } => {
                // A report quotes the lines of the body, and says where they stand.
                let source = program.file(program.function(cases.body).file).source.text;
                let end = cases.claims.iter().map(|claim| claim.span.end).max().unwrap_or(test.span.end);
                let reached = self.hash(program, Part::Function(cases.body));
                reached ^ xxh3_128(&source.as_bytes()[test.span.start as usize..end as usize])
            }
        };
        Fingerprint(hash)
    }

    /// The function must be prepared, and not blocked.
    pub fn of_function(&mut self, program: &mut Program, function: FunctionId) -> Fingerprint {
        Fingerprint(self.hash(program, Part::Function(function)))
    }

    /// Of a variant together with the function `real` that it is to stand for. All that it uses must be prepared.
    pub fn of_variant(&mut self, program: &mut Program, real: FunctionId, variant: &Function) -> Fingerprint {
        program.prepare(real);
        let mut description = Description::default();
        description.function(variant, program);
        for part in description.references.into_iter().chain([Part::Function(real)]) {
            description.bytes.extend(self.hash(program, part).to_le_bytes());
        }
        Fingerprint(xxh3_128(&description.bytes))
    }

    /// Gabow's search for the groups of parts that reach one another. It closes a group after all that it refers to.
    fn hash(&mut self, program: &mut Program, root: Part) -> u128 {
        let mut open: Vec<Open> = Vec::new();
        let mut group_starts = Vec::new();
        // Positions in `open`, each with the number of its references that were followed.
        let mut path: Vec<(usize, usize)> = Vec::new();
        let mut next = Some(root);
        loop {
            match next.map(|part| (part, self.states.get(&part))) {
                Some((part, None)) => {
                    let Description { bytes, references } = Description::of(part, program, &self.identify);
                    self.states.insert(part, State::Open(open.len()));
                    group_starts.push(open.len());
                    path.push((open.len(), 0));
                    open.push(Open { part, own_hash: xxh3_128(&bytes), references });
                }
                Some((_, Some(&State::Open(position)))) => {
                    group_starts.truncate(group_starts.partition_point(|&start| start <= position));
                }
                Some((_, Some(&State::Hashed(hash)))) if path.is_empty() => return hash,
                _ => {}
            }
            let (position, followed) = path.last_mut().expect("the root is open until it is hashed");
            next = open[*position].references.get(*followed).copied();
            *followed += 1;
            if next.is_none() {
                if let Some(start) = group_starts.pop_if(|start| start == position) {
                    self.close(&mut open[start..]);
                    open.truncate(start);
                }
                path.pop();
                next = path.is_empty().then_some(root);
            }
        }
    }

    /// Hashes the group as a whole, in an order that does not depend on where it was entered.
    fn close(&mut self, group: &mut [Open]) {
        group.sort_by_key(|member| member.own_hash);
        for (position, member) in group.iter().enumerate() {
            self.states.insert(member.part, State::Open(position));
        }
        let mut bytes = Vec::new();
        for member in &*group {
            bytes.extend(member.own_hash.to_le_bytes());
            for reference in &member.references {
                bytes.extend(match self.states[reference] {
                    State::Open(position) => (position as u128).to_le_bytes(),
                    State::Hashed(hash) => hash.to_le_bytes(),
                });
            }
        }
        let whole = xxh3_128(&bytes);
        for (position, member) in (0..).zip(&*group) {
            self.states.insert(member.part, State::Hashed(whole.wrapping_add(position)));
        }
    }
}
