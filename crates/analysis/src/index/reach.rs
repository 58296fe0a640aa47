//! Questions about all that a function can reach.

use rustc_hash::{FxHashMap, FxHashSet};
use strict_abi::Effect;
use strict_syntax::Span;

use crate::functions::{Key, Readiness};
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{FunctionId, Node};

impl<'a> Program<'a> {
    /// Whether the function and all that it reaches compile.
    pub fn is_sound(&mut self, function: FunctionId) -> bool {
        self.settle(function);
        self.functions.entry(function).readiness == Readiness::Sound
    }

    /// Whether one of the functions can lead to the method at this position of the file.
    pub fn reaches_method(&mut self, functions: &[FunctionId], file: FileId, method: u32) -> bool {
        self.search(functions, |program, id| program.method_in(file, id) == Some(method))
    }

    /// The function's first call that can write, start a process, wait or read standard input.
    /// A call through a trait is none: that is how a test replaces what is slow.
    pub fn first_slow_call(&mut self, function: FunctionId) -> Option<Span> {
        if !self.is_slow(function) {
            return None;
        }
        let is_slow = |node: &&Node| match node.used_function() {
            Some(callee) => callee != function && self.recorder.is_slow[&callee],
            None => node.effect() == Effect::Slow,
        };
        self.function(function).body.descendants().filter(is_slow).map(|node| node.span).min()
    }

    /// Whether the method at this position of the file can log, read or write anything.
    pub fn touches_outside(&mut self, file: FileId, method: u32) -> bool {
        let file = self.file(file);
        let owner = self.own_type(file);
        let root = self.plain_method(owner, method);
        let touches = |program: &mut Self, id| {
            program.nodes_of(id).any(|node| matches!(node.effect(), Effect::Reads | Effect::Slow))
        };
        touches(self, root) || self.search(&[root], touches)
    }

    fn is_slow(&mut self, root: FunctionId) -> bool {
        let mut callers = FxHashMap::<FunctionId, Vec<FunctionId>>::default();
        let (mut pending, mut slow) = (vec![root], Vec::new());
        while let Some(id) = pending.pop() {
            if let Some(&known) = self.recorder.is_slow.get(&id) {
                slow.extend(known.then_some(id));
                continue;
            }
            self.recorder.is_slow.insert(id, false);
            for node in self.nodes_of(id) {
                if let Some(callee) = node.used_function() {
                    callers.entry(callee).or_default().push(id);
                    pending.push(callee);
                } else if node.effect() == Effect::Slow {
                    slow.push(id);
                }
            }
        }
        while let Some(id) = slow.pop() {
            self.recorder.is_slow.insert(id, true);
            slow.extend(callers.remove(&id).unwrap_or_default());
        }
        self.recorder.is_slow[&root]
    }

    fn nodes_of(&mut self, function: FunctionId) -> impl Iterator<Item = &'a Node<'a>> + use<'a> {
        self.check(function).into_iter().flat_map(|checked| checked.function.body.descendants())
    }

    /// Visits what the roots reach, nearest first, until `is_wanted` holds for a function.
    pub(super) fn search(
        &mut self,
        roots: &[FunctionId],
        mut is_wanted: impl FnMut(&mut Self, FunctionId) -> bool,
    ) -> bool {
        let mut seen = FxHashSet::default();
        let (mut reached, mut next) = (roots.to_vec(), 0);
        while let Some(&id) = reached.get(next) {
            next += 1;
            for &used in self.check(id).map_or(&[][..], |checked| checked.function.uses) {
                if seen.insert(used) {
                    if is_wanted(self, used) {
                        return true;
                    }
                    reached.push(used);
                }
            }
        }
        false
    }

    /// The position of the file's method whose code the function is.
    pub(crate) fn method_in(&mut self, file: FileId, function: FunctionId) -> Option<u32> {
        let Key::Method(key) = self.functions.key(function) else { return None };
        (self.file_of(key.owner)?.id == file).then_some(key.method)
    }
}
