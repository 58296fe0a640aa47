//! The tree of packages, types and methods.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::Path;

use super::markup::Escaped;
use super::totals::Totals;
use super::{Page, TestedType};

/// With more types than this, only the packages that have a fault start open.
const FEW_TYPES: usize = 60;

#[derive(Default)]
struct Package<'p> {
    packages: BTreeMap<String, Package<'p>>,
    types: Vec<&'p TestedType<'p>>,
    totals: Totals,
}

pub fn write(out: &mut String, page: &Page) -> fmt::Result {
    let mut root = Package::default();
    for tested in &page.types {
        let mut package = &mut root;
        for folder in Path::new(&tested.file.path).parent().into_iter().flatten() {
            package = package.packages.entry(folder.to_string_lossy().into()).or_default();
            package.totals += tested.totals;
        }
        package.types.push(tested);
    }
    out.push_str(
        "<div class='row heading'><span>Name</span><span>Tests</span><span>Lines</span><span>Time</span></div>\n",
    );
    contents(out, &root, page, root.packages.len() == 1)
}

fn contents(out: &mut String, package: &Package, page: &Page, opens_all: bool) -> fmt::Result {
    for (name, mut inner) in &package.packages {
        // Folders that hold only one other folder share its row.
        let mut name = name.clone();
        while let (Some((below, only)), 1, []) = (inner.packages.first_key_value(), inner.packages.len(), &*inner.types)
        {
            name = format!("{}/{below}", name.trim_end_matches('/'));
            inner = only;
        }
        let open = open_if(opens_all || page.types.len() <= FEW_TYPES || inner.totals.needs_attention());
        let (name, cells) = (Escaped(&name), inner.totals.cells());
        writeln!(out, "<details{open}><summary class='row package'><span>{name}</span>{cells}</summary>")?;
        contents(out, inner, page, false)?;
        out.push_str("</details>\n");
    }
    package.types.iter().try_for_each(|tested| type_rows(out, tested, page))
}

fn type_rows(out: &mut String, tested: &TestedType, page: &Page) -> fmt::Result {
    let open = open_if(page.types.len() == 1 || tested.totals.needs_attention());
    let (id, name, cells) = (tested.id, Escaped(tested.name()), tested.totals.cells());
    writeln!(out, "<details{open}><summary class=row><span><a href=#t{id}>{name}</a></span>{cells}</summary>")?;
    for method in &tested.file.methods {
        let totals = Totals::of(tested.entries_in(&method.lines), tested.file.lines_in(&method.lines));
        let totals = Totals { survivors: tested.survivors_in(&method.lines).len(), ..totals };
        let (anchor, name) = (tested.anchor(*method.lines.start()), Escaped(&method.name));
        writeln!(out, "<a class=row href=#{anchor}><span>{name}</span>{}</a>", totals.cells())?;
    }
    out.write_str("</details>\n")
}

fn open_if(is_open: bool) -> &'static str {
    if is_open { " open" } else { "" }
}
