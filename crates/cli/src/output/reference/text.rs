//! Documentation as text that reads like the source without its code.

use anstyle::Style;
use strict_project::doc::TypeDoc;

use crate::output::{FAINT, Palette, Printable};

const STRONG: Style = Style::new().bold();

/// One line for each type.
pub fn overview(types: &[TypeDoc], palette: Palette) -> String {
    let mut lines = Vec::new();
    for (heading, group) in super::groups(types) {
        lines.push(palette.paint(STRONG, heading).to_string());
        for ty in group {
            let about = ty.note.map_or(ty.path.as_str(), |note| note.split_inclusive(". ").next().unwrap_or(note));
            lines.push(format!("  {:<14} {}", Printable(&ty.name).to_string(), Printable(about.trim_end())));
            lines.extend(ty.fault.iter().map(|fault| format!("    warning: {}", Printable(fault))));
        }
    }
    lines.join("\n") + "\n"
}

pub fn types(types: &[TypeDoc], palette: Palette) -> String {
    types.iter().map(|ty| one_type(ty, palette)).collect::<Vec<_>>().join("\n")
}

fn one_type(ty: &TypeDoc, palette: Palette) -> String {
    let styled = |style, text: &str| palette.paint(style, Printable(text)).to_string();
    let mut lines = vec![format!("{} {}", styled(STRONG, &ty.name), styled(FAINT, &format!("({})", ty.path)))];
    lines.extend(ty.note.map(String::from));
    lines.extend(ty.fault.iter().map(|fault| format!("warning: {}", Printable(fault))));
    lines.push(String::new());
    lines.extend(ty.members.iter().map(|member| styled(STRONG, &member.declaration)));
    for method in &ty.methods {
        lines.push(styled(STRONG, &method.header));
        lines.extend(method.note.map(|note| format!("\t{}", styled(FAINT, note))));
        lines.extend(method.examples.iter().map(|example| format!("\t{}", Printable(example))));
    }
    lines.join("\n") + "\n"
}
