//! Text for a client that may or may not show Markdown. The user's words only ever stand in code, where they stay text.

use gen_lsp_types::{MarkupContent, MarkupKind};

#[derive(Default)]
pub struct Markup {
    parts: Vec<Part>,
}

enum Part {
    Prose(String),
    Code { language: &'static str, text: String },
}

impl Markup {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn append(&mut self, other: Markup) {
        self.parts.extend(other.parts);
    }

    /// A paragraph of Markdown that also reads as plain text. It must hold nothing that a user wrote.
    pub fn prose(&mut self, text: impl Into<String>) {
        self.parts.push(Part::Prose(text.into()));
    }

    pub fn code(&mut self, text: impl Into<String>) {
        self.parts.push(Part::Code { language: "strict", text: text.into() });
    }

    /// Any text, shown as it is.
    pub fn verbatim(&mut self, text: impl Into<String>) {
        self.parts.push(Part::Code { language: "text", text: text.into() });
    }

    pub fn render(self, kind: MarkupKind) -> MarkupContent {
        let render = |part| match part {
            Part::Code { language, text } if kind == MarkupKind::Markdown => {
                let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest_run.max(2) + 1);
                format!("{fence}{language}\n{text}\n{fence}")
            }
            Part::Prose(text) | Part::Code { text, .. } => text,
        };
        MarkupContent { value: self.parts.into_iter().map(render).collect::<Vec<_>>().join("\n\n"), kind }
    }
}
