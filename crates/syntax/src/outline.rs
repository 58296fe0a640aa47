//! The top level of a file: members and method headers. Bodies are only delimited.

use bumpalo::Bump;
use smallvec::SmallVec;

use crate::ast::{Block, Body, Declaration, Member, MemberKind, Method, Name, Outline, Type, TypeKind};
use crate::lexer::TokenKind;
use crate::lines::{Line, Lines};
use crate::messages::SyntaxError;
use crate::parser::{Parsed, Parser};
use crate::{Diagnostic, Span, habits};

/// Parses a file's members and method headers. The text must be shorter than 4 GB.
pub fn parse_outline<'a>(text: &'a str, arena: &'a Bump) -> Outline<'a> {
    let mut builder = Builder { text, arena, members: SmallVec::new(), methods: SmallVec::new(), problems: Vec::new() };
    let mut lines = Lines::new(text, Span::of(0..text.len()), 1);
    let (stray, mut next) = indented_lines(&mut lines);
    builder.refuse(stray, SyntaxError::IndentedWithoutMethod);
    while let Some(line) = next {
        let block;
        (block, next) = indented_lines(&mut lines);
        builder.entry(line, block);
    }
    Outline {
        members: arena.alloc_slice_copy(&builder.members),
        methods: arena.alloc_slice_copy(&builder.methods),
        problems: arena.alloc_slice_copy(&builder.problems),
    }
}

/// The indented lines that come next, and the line after them.
fn indented_lines(lines: &mut Lines) -> (Option<Block>, Option<Line>) {
    let mut block = None;
    for line in lines {
        if !line.is_indented() {
            return (block, Some(line));
        }
        block.get_or_insert(Block { span: line.indentation(), first_line: line.number }).span.end = line.content.end;
    }
    (block, None)
}

struct Builder<'a> {
    text: &'a str,
    arena: &'a Bump,
    members: SmallVec<[Member<'a>; 8]>,
    methods: SmallVec<[Method<'a>; 16]>,
    problems: Vec<Diagnostic<'a>>,
}

impl<'a> Builder<'a> {
    fn entry(&mut self, line: Line, block: Option<Block>) {
        let mut parser = Parser::new(self.text, self.arena, line.content);
        let kind = match parser.token.kind {
            TokenKind::Has => MemberKind::Has,
            TokenKind::Mutable => MemberKind::Mutable,
            TokenKind::Constant => MemberKind::Constant,
            _ => return self.method(parser, line, block),
        };
        if parser.next_kind() == TokenKind::Open {
            return self.problems.push(*parser.keyword_as_name());
        }
        let member = match parser.member(kind, line) {
            Ok(member) => member,
            Err(problem) => return self.problems.push(*problem),
        };
        if let Some(first) = self.methods.first() {
            let (member, method) = (member.declaration.name.span, first.name.span);
            let error = SyntaxError::MemberBelowMethod { member, method, line: first.line as usize };
            self.problems.push(*parser.fail(line.content, error));
        }
        if member.problem.is_none() {
            self.refuse(block, SyntaxError::IndentedBelowMember);
        }
        self.members.push(member);
    }

    fn method(&mut self, mut parser: Parser<'a>, line: Line, block: Option<Block>) {
        let name = match parser.method_name() {
            Ok(name) => name,
            Err(problem) => return self.problems.push(*habits::explain_top_level(&parser, None).unwrap_or(problem)),
        };
        let mut method = Method {
            name,
            parameters: &[],
            result: None,
            result_constraint: None,
            slow: false,
            body: block.map_or(Body::Missing, Body::Block),
            line: line.number,
            header: line.content,
            span: block.map_or(line.content, |block| line.content.to(block.span)),
            problem: None,
        };
        method.problem = parser.header(&mut method).err();
        if let Some(explained) = habits::explain_top_level(&parser, Some(&method)) {
            return self.problems.push(*explained);
        }
        if let Body::Expression(_) = method.body {
            self.refuse(block, SyntaxError::IndentedBelowOneLiner);
        }
        self.methods.push(method);
    }

    /// Reports indented lines that belong to nothing.
    fn refuse(&mut self, block: Option<Block>, error: SyntaxError) {
        if let Some(line) = block.and_then(|block| Lines::new(self.text, block.span, block.first_line).next()) {
            self.problems.push(*error.at(line.content, self.text, self.arena));
        }
    }
}

impl<'a> Parser<'a> {
    fn member(&mut self, kind: MemberKind, line: Line) -> Parsed<'a, Member<'a>> {
        self.advance();
        let keyword = self.token.kind.is_keyword().then(|| self.keyword_as_name());
        let mut declaration = Declaration::bare(if keyword.is_some() { self.word() } else { self.new_name()? });
        let rest = self.complete(&mut declaration).and_then(|()| self.finish());
        Ok(Member { kind, declaration, line: line.number, span: line.content, problem: keyword.or(rest.err()) })
    }

    fn method_name(&mut self) -> Parsed<'a, Name<'a>> {
        use TokenKind::*;
        match self.token.kind {
            Name | To | In | For | From | Not | And | Or | Xor => Ok(self.word()),
            Plus | Minus | Star | Slash | Percent | Caret | Less | Greater | LessOrEqual | GreaterOrEqual => {
                Ok(self.word())
            }
            Is => Err(self.fail(self.token.span, SyntaxError::IsDefined)),
            kind if kind.is_keyword() => Err(self.keyword_as_name()),
            _ => Err(self.expected("a member or a method")),
        }
    }

    /// Fills in what follows a method's name, as far as it parses.
    fn header(&mut self, method: &mut Method<'a>) -> Parsed<'a, ()> {
        if self.at(TokenKind::Open) && !self.at_tuple_result() {
            let open = self.open()?;
            method.parameters = self.separated(Self::parameter)?;
            self.close(open)?;
        }
        if self.at_type() && !self.at_slow() {
            let result = self.declared_type()?;
            method.result = Some(match result.kind {
                TypeKind::Named { package: None, name: Name { text: "Slow", .. }, arguments: [inner] } => {
                    method.slow = true;
                    inner
                }
                _ => self.arena.alloc::<Type>(result),
            });
            method.result_constraint = self.constraint_on(method.result)?;
        }
        if self.at_slow() {
            self.advance();
            method.slow = true;
        }
        if self.take(TokenKind::Equals) {
            method.body = Body::Expression(self.last_expression()?);
        }
        self.finish()?;
        if method.name.text == "to" && (method.result.is_none() || !method.parameters.is_empty()) {
            return Err(self.fail(method.name.span, SyntaxError::ToWithoutType));
        }
        Ok(())
    }

    fn at_slow(&self) -> bool {
        self.at_word("slow") || self.at_word("native")
    }

    /// Tells `Pair (Text, Number)`, which returns a tuple, from a parameter list with a stray space before it.
    fn at_tuple_result(&self) -> bool {
        if self.previous.span.end == self.token.span.start {
            return false;
        }
        let mut trial = Parser::new(self.text, self.arena, self.token.span.to(self.line));
        let first = self.ahead().token().span.text(self.text);
        !first.starts_with(char::is_lowercase) && trial.declared_type().is_ok() && (!trial.at_type() || trial.at_slow())
    }

    fn parameter(&mut self) -> Parsed<'a, Declaration<'a>> {
        if self.at(TokenKind::Mutable) && self.next_kind() == TokenKind::Name {
            return Err(self.fail(self.token.span, SyntaxError::MutableParameter { name: self.ahead().token().span }));
        }
        self.declaration()
    }
}
