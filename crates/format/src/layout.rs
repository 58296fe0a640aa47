//! Writes a file's lines in order, each indented by its depth in the syntax tree.

use bumpalo::Bump;
use strict_syntax::ast::{Block, Body, LoopHeader, Method, Outline, Statement, StatementKind};
use strict_syntax::lexer::{Lexer, TokenKind};
use strict_syntax::{Diagnostic, Span, block_lines, parse_block, parse_outline};

use crate::spacing::{Marks, write_line};

/// The text in the one layout, or why it does not parse. It ends with a line break if the text does.
pub fn format<'a>(text: &'a str, arena: &'a Bump) -> Result<String, Vec<Diagnostic<'a>>> {
    format_parsed(text, parse_outline(text, arena), |_, block| parse_block(text, block, arena))
}

/// As `format`, for a caller that has parsed the text. `parsed` gives the block of the method at a position.
pub fn format_parsed<'a>(
    text: &'a str,
    outline: Outline<'a>,
    parsed: impl Fn(usize, Block) -> &'a [Statement<'a>],
) -> Result<String, Vec<Diagnostic<'a>>> {
    let mut page = Page { text, out: String::with_capacity(text.len() + 1), problems: outline.problems.to_vec() };
    for member in outline.members {
        page.problems.extend(member.problem);
        page.line(0, member.span, &Marks::of_declarations(&[member.declaration]));
    }
    for (position, method) in outline.methods.iter().enumerate() {
        page.problems.extend(method.problem);
        page.line(0, method.header, &header_marks(text, method));
        if let Body::Block(block) = method.body {
            page.statements(1, parsed(position, block));
        }
    }
    if !text.trim_end_matches([' ', '\t']).ends_with(['\n', '\r']) {
        page.out.pop();
    }
    page.finish()
}

/// Statements of `text` as lines that start at the given depth, or why they do not parse.
pub fn format_statements<'a>(
    text: &'a str,
    statements: &[Statement<'a>],
    depth: usize,
) -> Result<String, Vec<Diagnostic<'a>>> {
    let mut page = Page { text, out: String::new(), problems: Vec::new() };
    page.statements(depth, statements);
    page.finish()
}

fn header_marks(text: &str, method: &Method) -> Marks {
    let mut marks = Marks::of_declarations(method.parameters);
    marks.add_type(method.result);
    let after_name = Lexer::new(text, Span { start: method.name.span.end, ..method.header }).token();
    marks.parameters =
        (after_name.kind == TokenKind::Open && !method.parameters.is_empty()).then_some(after_name.span.start);
    marks
}

struct Page<'a> {
    text: &'a str,
    out: String,
    problems: Vec<Diagnostic<'a>>,
}

impl<'a> Page<'a> {
    fn finish(self) -> Result<String, Vec<Diagnostic<'a>>> {
        if self.problems.is_empty() { Ok(self.out) } else { Err(self.problems) }
    }

    fn indent(&mut self, depth: usize) {
        self.out.extend(std::iter::repeat_n('\t', depth));
    }

    fn line(&mut self, depth: usize, line: Span, marks: &Marks) {
        // Nothing is written once it is certain to be dropped, so only lines that parse are spaced.
        if self.problems.is_empty() {
            self.indent(depth);
            write_line(self.text, line, marks, &mut self.out);
            self.out.push('\n');
        }
    }

    fn statements(&mut self, depth: usize, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(depth, statement));
    }

    fn statement(&mut self, depth: usize, statement: &Statement<'a>) {
        let mut marks = Marks::default();
        match statement.kind {
            StatementKind::If(branches) => {
                for branch in branches {
                    self.line(depth, branch.span, &marks);
                    self.statements(depth + 1, branch.body);
                }
            }
            StatementKind::Select(_, cases) => {
                self.line(depth, statement.span, &marks);
                cases.iter().for_each(|case| self.line(depth + 1, case.span, &marks));
            }
            StatementKind::For(rounds) | StatementKind::DeclareLoop(_, _, rounds) => {
                if let LoopHeader::While(condition) = rounds.header {
                    marks.starts.push(condition.span.start);
                }
                self.line(depth, statement.span, &marks);
                self.statements(depth + 1, rounds.body);
            }
            StatementKind::Property(property) => {
                self.line(depth, statement.span, &Marks::of_declarations(property.names));
                self.statements(depth + 1, property.body);
            }
            StatementKind::CompileTest(test) => {
                self.line(depth, statement.span, &marks);
                self.compile_test_block(depth + 1, test.block);
            }
            StatementKind::Broken(broken) => {
                self.problems.push(broken.problem);
                self.statements(depth + 1, broken.body);
            }
            _ => self.line(depth, statement.span, &marks),
        }
    }

    /// The block may hold any text, and what is wrong with it must stay wrong. So only its line breaks change, and,
    /// where the method was indented by spaces, each level of indentation becomes a tab.
    fn compile_test_block(&mut self, depth: usize, block: Block) {
        let above = self.text[..block.span.start as usize].trim_ascii_end();
        let has_tabs = above.rsplit(['\n', '\r']).next().is_some_and(|header| header.starts_with('\t'));
        let mut next_number = block.first_line;
        for (line, below) in block_lines(self.text, block) {
            self.out.extend(std::iter::repeat_n('\n', (line.number - next_number) as usize));
            next_number = line.number + 1;
            match below {
                _ if has_tabs => self.out.push_str(line.indentation().text(self.text)),
                Some(below) => self.indent(depth + below),
                None => {
                    self.indent(depth);
                    self.out.push(' ');
                }
            }
            self.out.extend(self.text[line.content.start as usize..].split(['\n', '\r']).next());
            self.out.push('\n');
        }
    }
}
