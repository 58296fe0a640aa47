//! The manual's page on the library.

use std::fmt::{self, Write};

use strict_analysis::sources::Origin;
use strict_analysis::{name_ranks_last, type_ranks_last};
use strict_workspace::Files;

use super::{TypeDoc, library_files, public_parts};

const OPENING: &str = "# The library

Every type that needs no file of yours, with each method's tests as its examples. `strict doc List` and
`strict doc List.Count` print the same in a terminal. A parameter without a type is named after it: `text` is a Text,
and `other` is of the method's own type. A method whose result is `Mutable(...)` updates a `mutable` variable when it is
called on a line of its own. A name that [ranks last](language.md#names-that-rank-last) never hides one of yours.

This page is generated from [library/](../library) by `UPDATE_DOCS=1 cargo test -p strict --test commands library_reference`.
";

pub fn library_reference() -> String {
    let mut page = String::from(OPENING);
    write_types(&mut page, &public_parts(&Files::library_alone(), library_files())).expect("a string takes any text");
    page
}

fn write_types(out: &mut String, types: &[TypeDoc]) -> fmt::Result {
    for (title, origin) in [("Base types", Origin::Base), ("Bundled types", Origin::Bundled)] {
        let link = |ty: &TypeDoc| format!("[{}](#{})", ty.name, ty.name.to_lowercase());
        let links: Vec<_> = types.iter().filter(|ty| ty.origin == origin).map(link).collect();
        writeln!(out, "\n{title}: {}", links.join(" · "))?;
    }
    for ty in types {
        writeln!(out, "\n## {}\n\n{}\n\n```text", ty.name, ty.note.unwrap_or_default())?;
        ty.members.iter().try_for_each(|member| writeln!(out, "{}", member.declaration))?;
        ty.methods.iter().try_for_each(|method| write!(out, "{method}"))?;
        out.push_str("```\n");
        let notes = ty.methods.iter().filter_map(|method| Some(format!("- `{}`: {}\n", method.name, method.note?)));
        let notes: String = notes.collect();
        if !notes.is_empty() {
            write!(out, "\n{notes}")?;
        }
        write_ranking_last(out, ty)?;
    }
    Ok(())
}

fn write_ranking_last(out: &mut String, ty: &TypeDoc) -> fmt::Result {
    if type_ranks_last(&ty.name) {
        return writeln!(out, "\nThe name `{}` ranks last.", ty.name);
    }
    let names = ty.members.iter().map(|member| &member.name).chain(ty.methods.iter().map(|method| &method.name));
    let is_name = |name: &str| name.starts_with(char::is_uppercase);
    let mut last: Vec<_> =
        names.filter(|name| is_name(name) && name_ranks_last(&ty.name, name)).map(|name| format!("`{name}`")).collect();
    last.dedup();
    if last.is_empty() { Ok(()) } else { writeln!(out, "\nRanking last: {}.", last.join(", ")) }
}
