//! Documentation as one page that loads nothing. Without its script it only lacks the search.

use std::collections::HashSet;
use std::fmt::{self, Display, Write};

use strict_project::doc::{MethodDoc, TypeDoc};

use crate::output::html::markup::{Escaped, highlighted};
use crate::output::html::{COLOURS, OPENING};

const STYLE: &str = include_str!("site.css");
const SCRIPT: &str = include_str!("site.js");

pub fn page(types: &[TypeDoc]) -> String {
    crate::output::written(|out| write_page(out, types))
}

fn write_page(out: &mut String, types: &[TypeDoc]) -> fmt::Result {
    writeln!(out, "{OPENING}<title>Strict reference</title>\n<style>\n{COLOURS}{STYLE}</style>")?;
    out.push_str("<header><h1>Strict<span> reference</span></h1>\n");
    out.push_str("<input type=search aria-label=Search placeholder='Search (press /)' hidden>\n");
    out.push_str("<output></output><a class=list href=#types>Types</a></header>\n<nav id=types>\n");
    let (mut sections, mut taken) = (String::new(), HashSet::new());
    for (heading, group) in super::groups(types) {
        writeln!(out, "<div><h2>{heading}</h2>")?;
        for ty in group {
            // Two folders may each have a type of one name.
            let id = if taken.insert(&ty.name) { &ty.name } else { &ty.path };
            let class = if ty.fault.is_some() { " class=broken" } else { "" };
            writeln!(out, "<a href=\"#{}\"{class}>{}</a>", Escaped(id), Escaped(&ty.name))?;
            write_type(&mut sections, ty, Escaped(id))?;
        }
        out.push_str("</div>\n");
    }
    writeln!(out, "</nav>\n<main>\n{sections}</main>\n<script>\n{SCRIPT}</script>")
}

fn write_type(out: &mut String, ty: &TypeDoc, id: Escaped) -> fmt::Result {
    let name = Escaped(&ty.name);
    writeln!(out, "<section id=\"{id}\" data-name=\"{name}\"><h2>{name}<small>{}</small></h2>", Escaped(&ty.path))?;
    writeln!(out, "{}", paragraph(ty.note))?;
    if let Some(fault) = &ty.fault {
        writeln!(out, "<p class=warning>Warning: {}. This page may lack parts of the type.</p>", Escaped(fault))?;
    }
    for member in &ty.members {
        let (member_name, declaration) = (Escaped(&member.name), highlighted(&member.declaration));
        writeln!(out, "<article data-name=\"{member_name}\"><h3>{declaration}</h3></article>")?;
    }
    let mut taken = HashSet::new();
    for method in &ty.methods {
        let overload = if taken.insert(&method.name) { String::new() } else { format!("-{}", method.line) };
        write_method(out, method, &format!("{id}.{}{overload}", Escaped(&method.name.replace(' ', "-"))))?;
    }
    out.write_str("</section>\n")
}

fn write_method(out: &mut String, method: &MethodDoc, escaped_id: &str) -> fmt::Result {
    write!(out, "<article id=\"{escaped_id}\" data-name=\"{}\">", Escaped(&method.name))?;
    write!(out, "<h3><a href=\"#{escaped_id}\">{}</a></h3>{}", highlighted(&method.header), paragraph(method.note))?;
    if !method.examples.is_empty() {
        out.push_str("<pre>");
        method.examples.iter().try_for_each(|example| writeln!(out, "{}", highlighted(example)))?;
        out.push_str("</pre>");
    }
    out.write_str("</article>\n")
}

fn paragraph(note: Option<&str>) -> impl Display {
    fmt::from_fn(move |out| {
        let Some(note) = note else { return Ok(()) };
        out.write_str("<p>")?;
        note.split('`').enumerate().try_for_each(|(position, part)| match position % 2 {
            0 => Escaped(part).fmt(out),
            _ => write!(out, "<code>{}</code>", Escaped(part)),
        })?;
        out.write_str("</p>")
    })
}
