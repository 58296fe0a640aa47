//! The documentation of types, for a terminal and for a browser.

pub mod site;
pub mod text;

use strict_project::doc::{Origin, TypeDoc};

/// The types under their headings.
fn groups(types: &[TypeDoc]) -> impl Iterator<Item = (&'static str, &[TypeDoc])> {
    types.chunk_by(|first, second| first.origin == second.origin).map(|group| match group[0].origin {
        Origin::Project => ("Project", group),
        Origin::Base => ("Base types", group),
        Origin::Bundled => ("Bundled types", group),
    })
}
