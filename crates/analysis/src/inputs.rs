//! Finds out which questions to `Sources` a piece of work rests on, also through facts that earlier work left behind.
//!
//! Every table in which `Program` remembers a fact must be read through `Program::fact`, or a cache could go stale.

use std::cell::RefCell;
use std::collections::VecDeque;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::program::Program;
use crate::sources::{FileId, Lookup, Reach, Source, Sources};
use crate::tree::FunctionId;
use crate::types::TypeId;

/// A question to `Sources`. Those about base types are left out: they depend on the base library alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input<'a> {
    Source(FileId),
    /// The block of the method at this position was read. It comes with `Source`, which alone means the other lines.
    Body(FileId, u32),
    Type {
        from: FileId,
        name: &'a str,
        reach: Reach,
    },
    TypeInPackage {
        from: FileId,
        package: &'a str,
        name: &'a str,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Fact<'a> {
    Input(Input<'a>),
    /// What is done between `start_work` and `inputs_of_work`.
    Work(u32),
    TypeName(FileId, &'a str),
    EnumType(FileId),
    Members(TypeId),
    Forwarded(TypeId, &'a str),
    OwnTexts(TypeId),
    Signature(TypeId, u32),
    Section(FileId, u32),
    Function(FunctionId),
}

struct Node<'a> {
    fact: Fact<'a>,
    needs: Vec<usize>,
    /// Spares most repeated entries in `needs`.
    last_needed_by: usize,
    /// The last work whose inputs led here.
    reached_by: u32,
}

#[derive(Default)]
struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    positions: FxHashMap<Fact<'a>, usize>,
    /// The facts being worked out, outermost first.
    open: Vec<usize>,
    work: u32,
}

impl<'a> Graph<'a> {
    fn need(&mut self, fact: Fact<'a>) -> usize {
        let position = *self.positions.entry(fact).or_insert_with(|| {
            self.nodes.push(Node { fact, needs: Vec::new(), last_needed_by: usize::MAX, reached_by: 0 });
            self.nodes.len() - 1
        });
        if let Some(&asker) = self.open.last()
            && std::mem::replace(&mut self.nodes[position].last_needed_by, asker) != asker
        {
            self.nodes[asker].needs.push(position);
        }
        position
    }

    fn open(&mut self, fact: Fact<'a>) {
        let position = self.need(fact);
        self.open.push(position);
    }
}

/// The only way from analysis to `Sources`.
pub(crate) struct TrackedSources<'a> {
    sources: &'a dyn Sources,
    arena: &'a Bump,
    graph: Option<RefCell<Graph<'a>>>,
}

impl<'a> TrackedSources<'a> {
    pub fn new(sources: &'a dyn Sources, arena: &'a Bump) -> Self {
        TrackedSources { sources, arena, graph: None }
    }

    /// The work in hand rests on the fact, which may be worked out only later.
    #[inline]
    pub fn need(&self, fact: impl FnOnce() -> Fact<'a>) {
        if let Some(graph) = &self.graph {
            graph.borrow_mut().need(fact());
        }
    }

    pub fn source(&self, file: FileId) -> Source<'a> {
        self.need(|| Fact::Input(Input::Source(file)));
        self.sources.source(file)
    }

    pub fn base_type(&self, name: &str) -> Option<FileId> {
        self.sources.base_type(name)
    }

    pub fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup {
        self.need(|| Fact::Input(Input::Type { from, name: self.arena.alloc_str(name), reach }));
        self.sources.find_type(from, name, reach)
    }

    pub fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup {
        let keep = |text| &*self.arena.alloc_str(text);
        self.need(|| Fact::Input(Input::TypeInPackage { from, package: keep(package), name: keep(name) }));
        self.sources.find_in_package(from, package, name)
    }

    /// No input, since it only words the hints of errors.
    pub fn type_names(&self, from: FileId) -> &'a [String] {
        self.sources.type_names(from)
    }

    /// No input either.
    pub fn why_left_out(&self, name: &str) -> Option<String> {
        self.sources.why_left_out(name).map(String::from)
    }
}

impl<'a> Program<'a> {
    /// Must come before any analysis, if `start_work` is to be used.
    pub fn track_inputs(&mut self) {
        assert!(self.files.is_empty(), "what was analysed before would be missing from the inputs");
        self.sources.graph = Some(RefCell::default());
    }

    pub fn start_work(&mut self) {
        let graph = self.sources.graph.as_mut().expect("inputs are tracked").get_mut();
        graph.work += 1;
        graph.open.clear();
        graph.open(Fact::Work(graph.work));
    }

    /// The inputs of all that was checked or prepared since `start_work`, each once. Costs as much as is taken of it.
    pub fn inputs_of_work(&mut self) -> impl Iterator<Item = Input<'a>> {
        let graph = self.sources.graph.as_mut().expect("inputs are tracked").get_mut();
        // Nearest first, or a long chain of calls would be followed to its end before any input is given.
        let (functions, mut pending) = (&self.functions, VecDeque::from(std::mem::take(&mut graph.open)));
        std::iter::from_fn(move || {
            loop {
                let node = &mut graph.nodes[pending.pop_front()?];
                if std::mem::replace(&mut node.reached_by, graph.work) == graph.work {
                    continue;
                }
                pending.extend(&node.needs);
                match node.fact {
                    Fact::Input(input) => return Some(input),
                    Fact::Section(file, method) => return Some(Input::Body(file, method)),
                    Fact::Function(id) => {
                        let uses = functions.checked(id).map_or(&[][..], |checked| checked.function.uses);
                        pending.extend(uses.iter().filter_map(|&used| graph.positions.get(&Fact::Function(used))));
                    }
                    _ => {}
                }
            }
        })
    }

    /// Gives a fact, remembered or worked out now, and notes that the work in hand rests on all that the fact does.
    #[inline]
    pub(crate) fn fact<T>(&mut self, fact: Fact<'a>, find: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(graph) = &mut self.sources.graph {
            graph.get_mut().open(fact);
        }
        let found = find(self);
        if let Some(graph) = &mut self.sources.graph {
            graph.get_mut().open.pop();
        }
        found
    }
}
