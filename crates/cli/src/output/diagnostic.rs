//! Draws a diagnostic with its marked source.

use std::fmt::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use strict_project::Diagnostic;

use super::{Palette, Printable};

pub(super) fn write(out: &mut String, path: &str, diagnostic: &Diagnostic, palette: Palette) -> fmt::Result {
    let Diagnostic { rule, line, column, message, hint, excerpt } = diagnostic;
    // Scripts read the first two lines, so their form is ours; the library would move the arrow with the line number.
    let title = palette.paint(AnsiColor::BrightRed.on_default().bold(), format!("error[{}]", rule.name()));
    writeln!(out, "{title}: {}", palette.paint(Style::new().bold(), Printable(message)))?;
    let arrow = palette.paint(AnsiColor::BrightBlue.on_default().bold(), "-->");
    writeln!(out, " {arrow} {}:{line}:{column}", Printable(path))?;
    let source = excerpt.as_ref().map(|excerpt| {
        let mark = AnnotationKind::Primary.span(excerpt.marked.clone());
        Snippet::source(&excerpt.text).line_start(*line as usize).annotation(mark)
    });
    let hint = hint.as_ref().map(|hint| {
        let lines: Vec<_> = hint.lines().map(|line| Printable(line).to_string()).collect();
        Level::HELP.with_name("hint").message(lines.join("\n"))
    });
    let group = Group::with_level(Level::ERROR).elements(source).elements(hint);
    if !group.is_empty() {
        let renderer = if palette == Palette::Coloured { Renderer::styled() } else { Renderer::plain() };
        writeln!(out, "{}", renderer.render(&[group]).trim_end())?;
    }
    writeln!(out)
}

#[cfg(test)]
mod tests {
    use strict_project::{Excerpt, Rule};

    use super::*;

    #[test]
    fn the_first_lines_keep_their_form_and_no_text_steers_the_terminal() {
        let diagnostic = Diagnostic {
            rule: Rule::ParsingFailed,
            line: 120,
            column: 7,
            message: "found \x1b[2J".into(),
            hint: Some("compare with `is`".into()),
            excerpt: Some(Excerpt { text: "\t\"é\x1b\" == b".into(), marked: 7..9 }),
        };
        let mut drawn = String::new();
        write(&mut drawn, "Kata/A.strict", &diagnostic, Palette::Plain).unwrap();
        let expected = "\
error[ParsingFailed]: found \\u{1b}[2J
 --> Kata/A.strict:120:7
    |
120 |     \"é␛\" == b
    |          ^^
    |
    = hint: compare with `is`

";
        assert_eq!(drawn, expected);
    }
}
