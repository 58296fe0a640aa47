//! Puts the lines of a body together into statements, and recovers after a broken one.

use bumpalo::Bump;
use smallvec::SmallVec;

use crate::ast::{
    Block, Branch, Broken, Case, CompileTest, Expression, Loop, Name, Property, Statement, StatementKind,
};
use crate::indentation::Indentation;
use crate::lexer::{Lexer, TokenKind};
use crate::limits::NESTING;
use crate::lines::{Line, Lines};
use crate::messages::SyntaxError;
use crate::parser::{Parsed, Parser, with_stack};
use crate::statement::Head;
use crate::{Diagnostic, Rule, habits};

/// Parses a method's body or a compile test's block, which the parser has delimited in the same text.
pub fn parse_block<'a>(text: &'a str, block: Block, arena: &'a Bump) -> &'a [Statement<'a>] {
    let (indentation, level) = Indentation::of(text, block);
    parse_lines(text, Lines::new(text, block.span, block.first_line), indentation, level, arena)
}

/// Parses a text whose outermost statements are not indented, as a REPL reads them.
pub fn parse_statements<'a>(text: &'a str, arena: &'a Bump) -> &'a [Statement<'a>] {
    let whole = crate::Span::of(0..text.len());
    let start = Lines::new(text, whole, 1).find(|line| line.is_indented()).map_or(0, |line| line.start);
    let (indentation, _) = Indentation::of(text, Block { span: crate::Span { start, ..whole }, first_line: 1 });
    parse_lines(text, Lines::new(text, whole, 1), indentation, 0, arena)
}

fn parse_lines<'a>(
    text: &'a str,
    lines: Lines<'a>,
    indentation: Indentation<'a>,
    level: usize,
    arena: &'a Bump,
) -> &'a [Statement<'a>] {
    let mut blocks =
        Blocks { text, arena, indentation, lines, next: None, next_level: None, top: level, keyword_name: None };
    blocks.advance();
    blocks.statements(level)
}

type Statements<'a> = SmallVec<[Statement<'a>; 8]>;

struct Blocks<'a> {
    text: &'a str,
    arena: &'a Bump,
    indentation: Indentation<'a>,
    lines: Lines<'a>,
    next: Option<Line>,
    /// Absent when the next line's indentation has no single reading.
    next_level: Option<usize>,
    /// The level of the outermost statements.
    top: usize,
    /// The last attempt to declare a keyword. Uses of that word are the same problem, not new ones.
    keyword_name: Option<&'a Diagnostic<'a>>,
}

impl<'a> Blocks<'a> {
    fn advance(&mut self) {
        self.next = self.lines.next();
        self.next_level = self.next.and_then(|line| self.indentation.level(line)).filter(|&level| level >= self.top);
    }

    fn parser(&self, line: Line) -> Parser<'a> {
        Parser::new(self.text, self.arena, line.content)
    }

    /// The next line, unless it clearly belongs to `level` or one further out.
    fn next_below(&self, level: usize) -> Option<Line> {
        self.next.filter(|_| self.next_level.is_none_or(|next| next > level))
    }

    /// Passes over the lines below `level`.
    fn skip_below(&mut self, level: usize) -> Option<Block> {
        let first = self.next_below(level)?;
        let mut span = first.indentation();
        while let Some(line) = self.next_below(level) {
            span.end = line.content.end;
            self.advance();
        }
        Some(Block { span, first_line: first.number })
    }

    /// Takes the next line if it is on `level` and starts with the token `first`.
    fn take_starting(&mut self, level: usize, first: &str) -> Option<Line> {
        let line = self.next.filter(|_| self.next_level == Some(level))?;
        let starts = self.text.as_bytes()[line.content.range()].starts_with(first.as_bytes())
            && Lexer::new(self.text, line.content).token().span.range().len() == first.len();
        starts.then(|| {
            self.advance();
            line
        })
    }

    fn statements(&mut self, level: usize) -> &'a [Statement<'a>] {
        let mut statements = Statements::new();
        while let Some(line) = self.next.filter(|_| self.next_level.is_none_or(|next| next >= level)) {
            let kind = if self.next_level == Some(level) {
                self.advance();
                self.statement(line, level)
            } else {
                self.misindented(line, level)
            };
            statements.push(Statement { kind, line: line.number, span: line.content });
        }
        self.arena.alloc_slice_copy(&statements)
    }

    fn statement(&mut self, line: Line, level: usize) -> StatementKind<'a> {
        let mut parser = self.parser(line);
        if parser.at(TokenKind::If) && !parser.ends_in_is() && parser.next_kind() != TokenKind::Equals {
            return self.branches(line, level);
        }
        if parser.at_word("accepts") && parser.token.span == line.content && self.next_below(level).is_some() {
            return self.compile_test(None, line, level).unwrap_or_else(|problem| self.broken(problem, &[], &[]));
        }
        if parser.token.span == line.content
            && self.next_below(level).is_some()
            && let Some(habit) = habits::explain_statement(&parser)
        {
            return self.recover(habit, line, level);
        }
        let kind = parser.head().and_then(|head| {
            Ok(match head {
                Head::Complete(kind) => kind,
                Head::Select(subject) => self.cases(subject, line, level)?,
                Head::Loop { local, header, asks_all } => {
                    let rounds = &*self.arena.alloc(Loop { header, asks_all, body: self.body(line, level)? });
                    local.map_or(StatementKind::For(rounds), |(kind, name)| {
                        StatementKind::DeclareLoop(kind, name, rounds)
                    })
                }
                Head::Property(names) => {
                    StatementKind::Property(self.arena.alloc(Property { names, body: self.body(line, level)? }))
                }
                Head::Rejects(rule) => self.compile_test(Some(rule), line, level)?,
            })
        });
        kind.unwrap_or_else(|problem| self.recover(problem, line, level))
    }

    /// The block that `header` needs.
    fn body(&mut self, header: Line, level: usize) -> Parsed<'a, &'a [Statement<'a>]> {
        self.check_body(header, level)?;
        Ok(with_stack(level, || self.statements(level + 1)))
    }

    fn check_body(&self, header: Line, level: usize) -> Parsed<'a, ()> {
        if self.next_below(level).is_none() {
            return Err(SyntaxError::BlockMissing.at(header.content, self.text, self.arena));
        }
        // The outermost block counts too.
        if level - self.top + 1 >= NESTING {
            return Err(SyntaxError::BlocksTooDeep.at(header.content, self.text, self.arena));
        }
        Ok(())
    }

    fn compile_test(&mut self, rejects: Option<Name<'a>>, line: Line, level: usize) -> Parsed<'a, StatementKind<'a>> {
        self.check_body(line, level)?;
        let block = self.skip_below(level).expect("a block was checked to follow");
        Ok(StatementKind::CompileTest(self.arena.alloc(CompileTest { rejects, block })))
    }

    fn branches(&mut self, first: Line, level: usize) -> StatementKind<'a> {
        let mut branches = SmallVec::<[Branch; 2]>::new();
        let mut next = Some(first);
        while let Some(line) = next {
            let branch = self.parser(line).branch().and_then(|condition| {
                Ok(Branch { condition, body: self.body(line, level)?, line: line.number, span: line.content })
            });
            match branch {
                Ok(branch) => branches.push(branch),
                Err(problem) => {
                    let earlier = branches.iter().flat_map(|branch| branch.body).copied().collect();
                    return self.recover_after(earlier, problem, line, level);
                }
            }
            next = branches[branches.len() - 1].condition.and_then(|_| self.take_starting(level, "else"));
        }
        StatementKind::If(self.arena.alloc_slice_copy(&branches))
    }

    fn cases(&mut self, subject: &'a Expression<'a>, header: Line, level: usize) -> Parsed<'a, StatementKind<'a>> {
        self.check_body(header, level)?;
        let mut cases = SmallVec::<[_; 8]>::new();
        let mut problems = Vec::new();
        while let Some(line) = self.next_below(level) {
            let mut parser = self.parser(line);
            let case = match cases.last() {
                _ if self.next_level != Some(level + 1) => Err(self.indentation.explain(line, level + 1, self.arena)),
                Some(&Case { pattern: None, .. }) => Err(parser.fail(line.content, SyntaxError::CaseAfterElse)),
                _ => parser.case(line),
            };
            self.advance();
            match case {
                Ok(case) => cases.push(case),
                Err(problem) => {
                    problems.push((problem, line));
                    self.skip_below(level + 1);
                }
            }
        }
        let Some((&(first, _), others)) = problems.split_first() else {
            return Ok(StatementKind::Select(subject, self.arena.alloc_slice_copy(&cases)));
        };
        let others: Statements = others.iter().map(|&(problem, line)| self.broken_line(problem, line)).collect();
        Ok(self.broken(first, &[], &others))
    }

    /// One problem for a whole run of lines that are indented wrongly.
    #[cold]
    fn misindented(&mut self, first: Line, level: usize) -> StatementKind<'a> {
        let problem = self.indentation.explain(first, level, self.arena);
        let mut declares = Vec::new();
        while let Some(line) = self.next_below(level).or_else(|| self.next_else(level)) {
            declares.extend(self.declared_names(line));
            self.advance();
        }
        self.broken(problem, &declares, &[])
    }

    fn next_else(&self, level: usize) -> Option<Line> {
        self.next.filter(|&line| self.next_level == Some(level) && self.parser(line).at(TokenKind::Else))
    }

    #[cold]
    fn recover(&mut self, problem: &'a Diagnostic<'a>, line: Line, level: usize) -> StatementKind<'a> {
        self.recover_after(Statements::new(), problem, line, level)
    }

    /// Makes one broken statement of the line, the lines below it, and the branches that follow it.
    #[cold]
    fn recover_after(
        &mut self,
        mut body: Statements<'a>,
        problem: &'a Diagnostic<'a>,
        line: Line,
        level: usize,
    ) -> StatementKind<'a> {
        let problem = self.explained(problem, line);
        let mut next = Some(line);
        while let Some(header) = next {
            let parser = self.parser(header);
            if !habits::opens_block(&parser) || parser.ends_in_is() {
                self.skip_below(level);
                break;
            }
            match self.body(header, level) {
                Ok(statements) => body.extend_from_slice(statements),
                Err(_) => _ = self.skip_below(level),
            }
            next = self.take_starting(level, "}").or_else(|| self.take_starting(level, "end"));
            if next.is_none_or(|closing| !habits::opens_block(&self.parser(closing))) {
                next = self.take_starting(level, "else");
                let wrong = next.and_then(|line| Some((self.parser(line).branch().err()?, line)));
                body.extend(wrong.map(|(problem, line)| self.broken_line(problem, line)));
            }
        }
        self.broken(problem, &self.declared_names(line), &body)
    }

    /// The best account of why the line is broken.
    fn explained(&mut self, problem: &'a Diagnostic<'a>, line: Line) -> &'a Diagnostic<'a> {
        if problem.rule == Rule::CannotUseKeywordsAsName {
            self.keyword_name = Some(problem);
        }
        if problem.rule != Rule::ParsingFailed {
            return problem;
        }
        let same_word = |earlier: &&Diagnostic| earlier.span.text(self.text) == problem.span.text(self.text);
        self.keyword_name.filter(same_word).or_else(|| habits::explain_statement(&self.parser(line))).unwrap_or(problem)
    }

    /// The names that a broken line evidently declares: those after `let` and its like, or before `=`.
    fn declared_names(&self, line: Line) -> Vec<Name<'a>> {
        let mut parser = self.parser(line);
        let declares = matches!(parser.token.kind, TokenKind::Let | TokenKind::Mutable | TokenKind::Constant);
        if declares || parser.at(TokenKind::Name) && parser.next_kind() == TokenKind::Name {
            parser.advance();
        }
        if parser.at_word("mut") && parser.next_kind() == TokenKind::Name {
            parser.advance();
        }
        let is_bracketed = parser.take(TokenKind::Open);
        let mut names = Vec::new();
        while parser.at(TokenKind::Name) {
            names.push(parser.word());
            if !parser.take(TokenKind::Comma) {
                break;
            }
        }
        if is_bracketed {
            parser.take(TokenKind::Close);
        }
        if declares || matches!(parser.token.span.text(self.text), "=" | ":=" | ":") { names } else { Vec::new() }
    }

    fn broken_line(&self, problem: &'a Diagnostic<'a>, line: Line) -> Statement<'a> {
        Statement { kind: self.broken(problem, &[], &[]), line: line.number, span: line.content }
    }

    fn broken(&self, problem: &Diagnostic<'a>, declares: &[Name<'a>], body: &[Statement<'a>]) -> StatementKind<'a> {
        let (declares, body) = (self.arena.alloc_slice_copy(declares), self.arena.alloc_slice_copy(body));
        StatementKind::Broken(self.arena.alloc(Broken { problem: *problem, declares, body }))
    }
}
