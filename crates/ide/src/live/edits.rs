//! The edits that put a test or a body into a method, in the file's own indentation and line breaks.

use strict_rules::{Edit, Fix};
use strict_syntax::{LineIndex, Span};

use super::{FileResult, MethodBody};

impl FileResult {
    /// Adds the line as the method's last test. A method of one line gets a body for it.
    pub fn add_test(&self, method: usize, test: &str, title: String) -> Option<Fix> {
        let (method, next) = (self.methods.get(method)?, self.next_line(method));
        let edit = match &method.body {
            MethodBody::None => return None,
            MethodBody::Block { code, .. } => {
                let end = self.text[..code.start as usize].trim_end().len();
                Edit { span: Span::of(end..end), text: format!("{next}{test}") }
            }
            MethodBody::Expression { value, result } => {
                let header = self.text[..value.start as usize].trim_end().strip_suffix('=')?.trim_end();
                let result = if method.has_result { String::new() } else { format!(" {}", result.as_ref()?) };
                Edit { span: Span::of(header.len()..value.start as usize), text: format!("{result}{next}{test}{next}") }
            }
        };
        Some(Fix { title, edits: vec![edit] })
    }

    /// Adds the line above the test that holds `line`.
    pub fn add_test_above(&self, line: u32, test: &str, title: String) -> Option<Fix> {
        let method = self.method_at(line)?;
        let start = self.code_of_line(self.methods[method].test_start(line)).start;
        let edit = Edit { span: Span { start, end: start }, text: format!("{test}{}", self.next_line(method)) };
        Some(Fix { title, edits: vec![edit] })
    }

    /// Puts the body below the method's tests, in the place of its code. Nested lines start with tabs.
    pub fn replace_code(&self, method: usize, body: &str, title: String) -> Option<Fix> {
        let MethodBody::Block { code, .. } = self.methods.get(method)?.body else { return None };
        let (next, level) = (self.next_line(method), self.indentation(method));
        let indent = |line: &str| {
            let written = line.trim_start_matches('\t');
            format!("{next}{}{written}", level.repeat(line.len() - written.len()))
        };
        let span = Span { start: self.text[..code.start as usize].trim_end().len() as u32, end: code.end };
        Some(Fix { title, edits: vec![Edit { span, text: body.lines().map(indent).collect() }] })
    }

    /// Whether the line ends in `is`, and stands where a test can.
    pub fn lacks_expected_value(&self, line: u32) -> bool {
        let (Some(position), code) = (self.method_at(line), self.code_of_line(line)) else { return false };
        let (method, written) = (&self.methods[position], code.text(&self.text));
        // Steps count as code until a claim below them parses.
        let indentation = self.text[..code.start as usize].rsplit(['\n', '\r']).next();
        let may_follow_steps = indentation == Some(self.indentation(position))
            && !written.starts_with("if ")
            && (line < *method.lines.end() || !method.gives_value());
        written.ends_with(" is") && (method.test_starts.contains(&line) || may_follow_steps)
    }

    fn indentation(&self, method: usize) -> &str {
        let Some(&MethodBody::Block { start, .. }) = self.methods.get(method).map(|method| &method.body) else {
            return "\t";
        };
        let block = &self.text[start as usize..];
        &block[..block.len() - block.trim_start_matches([' ', '\t']).len()]
    }

    /// A line break, and the indentation of the method's lines.
    fn next_line(&self, method: usize) -> String {
        let first_end = LineIndex::new(&self.text).line(1).unwrap_or_default().end as usize;
        let line_break = ["\r\n", "\r"].into_iter().find(|known| self.text[first_end..].starts_with(known));
        format!("{}{}", line_break.unwrap_or("\n"), self.indentation(method))
    }
}
