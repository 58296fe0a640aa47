//! Typing in a method's body leaves alone the files that use only other methods of its file.

use std::hash::BuildHasher;

use bumpalo::Bump;
use rustc_hash::FxBuildHasher;
use strict_project::cache::Body;
use strict_syntax::ast::{self, Outline};
use strict_syntax::parse_outline;
use strict_workspace::Files;

/// Bodies by hashes of their paths and positions, which outlast the ids of files. A collision costs only time.
#[derive(Default)]
pub(super) struct Bodies(Vec<u64>);

impl Bodies {
    pub fn add(&mut self, files: &Files, bodies: &[Body]) {
        self.0.extend(bodies.iter().map(|&(file, method)| key(files.shown(file), method)));
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// Those in which two texts of a file differ. Nothing if they differ elsewhere too, other than in blank lines.
    pub fn changed(path: &str, old: &str, new: &str) -> Option<Bodies> {
        let arena = Bump::new();
        let (before, after) = (parse_outline(old, &arena), parse_outline(new, &arena));
        let is_whole = |outline: &Outline| outline.problems.is_empty() && !outline.methods.is_empty();
        if !is_whole(&before) || !is_whole(&after) || !declarations(&before, old).eq(declarations(&after, new)) {
            return None;
        }
        let methods = (0..).zip(before.methods.iter().zip(after.methods));
        let changed = methods.filter(|(_, (before, after))| before.span.text(old) != after.span.text(new));
        Some(Bodies(changed.map(|(position, _)| key(path, position)).collect()))
    }

    pub fn holds_any(&self, changed: &Bodies) -> bool {
        changed.0.iter().any(|body| self.0.binary_search(body).is_ok())
    }
}

fn key(path: &str, method: u32) -> u64 {
    FxBuildHasher.hash_one((path, method))
}

/// Each line that is not indented, with whether a block follows it.
fn declarations<'t>(outline: &Outline, text: &'t str) -> impl Iterator<Item = (&'t str, bool)> {
    let members = outline.members.iter().map(|member| (member.span.text(text), false));
    let methods = outline.methods.iter();
    members.chain(methods.map(|method| match method.body {
        ast::Body::Block(_) => (method.header.text(text), true),
        ast::Body::Missing | ast::Body::Expression(_) => (method.span.text(text), false),
    }))
}
