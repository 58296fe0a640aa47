//! The parameters and locals that are visible at a point in the code.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use strict_syntax::ast::{Expression, LocalKind, Name};

use crate::body::expressions::handling::Handled;
use crate::tree::{LocalId, Node};

#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub name: Name<'a>,
    pub kind: BindingKind<'a>,
    pub local: LocalId,
    /// The local for the error that stands in for the value, where the method compares the name with an error.
    pub error: Option<LocalId>,
    /// The errors that it takes in.
    pub handled: Handled<'a>,
    pub step: Option<f64>,
    /// Declared `Generic`, so `is Numbers` asks for its type and not whether it is empty.
    pub is_generic: bool,
    pub is_read: bool,
}

#[derive(Clone, Copy)]
pub enum BindingKind<'a> {
    Parameter,
    Fixed,
    /// Declared by the header of a loop.
    OfLoop,
    /// Declared by assigning an unknown name.
    Implicit,
    Mutable,
    /// A named error, which has no local: each use raises it anew.
    Error(&'a Node<'a>),
}

impl From<LocalKind> for BindingKind<'_> {
    fn from(kind: LocalKind) -> Self {
        if kind == LocalKind::Mutable { BindingKind::Mutable } else { BindingKind::Fixed }
    }
}

impl<'a> Binding<'a> {
    pub fn new(name: Name<'a>, kind: BindingKind<'a>, local: LocalId) -> Self {
        Binding { name, kind, local, error: None, handled: Handled::All, step: None, is_generic: false, is_read: false }
    }
}

/// Up to this many bindings are searched in order, which is faster than hashing.
const FEW: usize = 12;

#[derive(Default)]
pub struct Scope<'a> {
    bindings: Vec<Binding<'a>>,
    /// The positions of the bindings beyond the first few.
    later: FxHashMap<&'a str, usize>,
    /// In ascending order.
    mutable: SmallVec<[LocalId; 4]>,
    /// The values of Number locals that may be the result of a search.
    pub found: FxHashMap<LocalId, SmallVec<[Node<'a>; 1]>>,
    /// Where the source of the innermost block ends.
    pub block_end: u32,
    /// The name that the statement assigns, and its new value.
    pub assigning: Option<(&'a str, &'a Expression<'a>)>,
}

impl<'a> Scope<'a> {
    pub fn find(&self, name: &str) -> Option<usize> {
        let early = self.bindings.iter().take(FEW).position(|binding| binding.name.text == name);
        early.or_else(|| if self.later.is_empty() { None } else { self.later.get(name).copied() })
    }

    pub fn get(&mut self, position: usize) -> &mut Binding<'a> {
        &mut self.bindings[position]
    }

    pub fn bindings(&self) -> &[Binding<'a>] {
        &self.bindings
    }

    pub fn binding_of(&self, local: LocalId) -> Option<&Binding<'a>> {
        self.bindings.iter().find(|binding| binding.local == local)
    }

    pub fn push(&mut self, binding: Binding<'a>) {
        if self.bindings.len() >= FEW {
            self.later.insert(binding.name.text, self.bindings.len());
        }
        if matches!(binding.kind, BindingKind::Mutable) {
            self.make_mutable(binding.local);
        }
        self.bindings.push(binding);
    }

    /// Removes the newest binding, if there are more than `kept`.
    pub fn pop_beyond(&mut self, kept: usize) -> Option<Binding<'a>> {
        let binding = if self.bindings.len() > kept { self.bindings.pop()? } else { return None };
        if self.bindings.len() >= FEW {
            self.later.remove(binding.name.text);
        }
        Some(binding)
    }

    /// `local` must be newer than all that are mutable so far.
    pub fn make_mutable(&mut self, local: LocalId) {
        self.mutable.push(local);
    }

    pub fn is_mutable(&self, local: LocalId) -> bool {
        self.mutable.binary_search_by_key(&local.0, |mutable| mutable.0).is_ok()
    }
}
