//! Each rule in words, with a wrong and a right example, and the manual's page of them all.

use std::fmt::Write;

use strict_syntax::Rule;

use crate::{errors, style};

pub struct Explanation {
    pub rule: Rule,
    /// Markdown, in lines of at most 120 characters.
    pub text: &'static str,
    /// Raises the rule, and no other.
    pub wrong: Example,
    /// Raises no rule, and its tests pass.
    pub right: Example,
}

#[derive(Clone, Copy)]
pub enum Example {
    /// Paths without `.strict`, each with its text.
    Files(&'static [(&'static str, &'static str)]),
    /// One file that is too long to show: its name, its start, and a line that follows with `#` counting from 1.
    Repeated { name: &'static str, start: &'static str, line: &'static str, times: usize },
    /// A shell command that makes the files, where their text is not the point.
    Command(&'static str),
}

impl Example {
    /// Paths with their whole texts.
    pub fn files(self) -> Vec<(String, String)> {
        match self {
            Example::Files(files) => {
                files.iter().map(|(name, text)| (format!("{name}.strict"), format!("{text}\n"))).collect()
            }
            Example::Repeated { name, start, line, times } => {
                let lines = (1..=times).map(|count| line.replace('#', &count.to_string()) + "\n");
                let start = start.lines().map(|line| format!("{line}\n"));
                vec![(format!("{name}.strict"), start.chain(lines).collect())]
            }
            Example::Command(_) => Vec::new(),
        }
    }

    /// Each part's title, language and text.
    fn shown(self) -> Vec<(String, &'static str, String)> {
        let abridged = |text: String| match self {
            Example::Repeated { start, line, times, .. } => {
                let (first, last) = (line.replace('#', "1"), line.replace('#', &times.to_string()));
                let indentation = &line[..line.len() - line.trim_start().len()];
                format!("{start}\n{first}\n{indentation}...\n{last}\n").trim_start().to_owned()
            }
            _ => text,
        };
        match self {
            Example::Command(command) => vec![("a shell".into(), "sh", format!("{command}\n"))],
            _ => self.files().into_iter().map(|(path, text)| (format!("`{path}`"), "text", abridged(text))).collect(),
        }
    }
}

impl Explanation {
    /// Absent for a rule that nothing raises.
    pub fn of(rule: Rule) -> Option<&'static Explanation> {
        let mut all = errors::RULES.into_iter().flatten().chain(style::RULES.iter().map(|style| &style.explanation));
        all.find(|explanation| explanation.rule == rule)
    }

    fn examples(&self) -> impl Iterator<Item = (String, &'static str, String)> {
        [("Wrong", self.wrong), ("Right", self.right)].into_iter().flat_map(|(verdict, example)| {
            let parts = example.shown().into_iter().enumerate();
            parts.map(move |(position, (place, language, text))| match position {
                0 => (format!("{verdict}, in {place}:"), language, text),
                _ => (format!("with {place}:"), language, text),
            })
        })
    }
}

/// The rule as plain text for a terminal.
pub fn explain(rule: Rule) -> Option<String> {
    let explanation = Explanation::of(rule)?;
    let reach = if rule.is_style() { "reported by `strict check` only" } else { "an error in every command" };
    let mut page = format!("{}: {reach}\n\n{}\n", rule.name(), explanation.text);
    for (title, _, text) in explanation.examples() {
        _ = writeln!(page, "\n{title}");
        text.lines().for_each(|line| _ = writeln!(page, "    {}", line.replace('\t', "    ")));
    }
    Some(page)
}

/// The manual's rule reference.
pub fn reference() -> String {
    let mut page = String::from(
        "# Rules\n\n<!-- Generated from crates/rules. Update it with `UPDATE_DOCS=1 cargo test -p strict --test commands rules`. -->\n\n\
         Every diagnostic names one of these rules. `strict explain <Rule>` prints the same text, and `rejects <Rule>` tests\n\
         for one. [Style](style.md) describes `strict check` and `strict format`.\n",
    );
    for (title, is_style) in [("Errors in every command", false), ("Errors in `check` and the editor", true)] {
        let rules = Rule::ALL.iter().filter(|rule| rule.is_style() == is_style);
        let explained: Vec<_> = rules.filter_map(|&rule| Some((rule.name(), Explanation::of(rule)?))).collect();
        _ = writeln!(page, "\n## {title}\n");
        explained.iter().for_each(|(name, _)| _ = writeln!(page, "- [{name}](#{})", name.to_ascii_lowercase()));
        for (name, explanation) in explained {
            _ = writeln!(page, "\n### {name}\n\n{}", explanation.text);
            for (title, language, text) in explanation.examples() {
                _ = writeln!(page, "\n{title}\n\n```{language}\n{text}```");
            }
        }
    }
    page
}
