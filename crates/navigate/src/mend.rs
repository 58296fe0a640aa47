//! Completes half-typed lines so that they parse, because analysis learns nothing from a line that does not,
//! nor from the block below it.

use bumpalo::Bump;
use strict_analysis::walk::{statements_in, syntax_errors};
use strict_syntax::ast::{Body, Statement, StatementKind};
use strict_syntax::lexer::{Lexer, Token, TokenKind};
use strict_syntax::{Line, Lines, Span, opens_block, parse_block, parse_outline, parse_statements};

use crate::patch::{Patch, Patched};
use crate::tokens::ends_operand;

/// Stands where something is missing. As an unknown name it fits everywhere.
pub(crate) const HOLE: &str = "zzUnwritten";
/// How many tokens are dropped from a line's end one by one, before all but its first go.
const MOST_DROPPED: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Declaration,
    Statement,
    /// A line below `if subject is`.
    Case,
}

/// Nothing if the text parses as it is.
pub(crate) fn mend(text: &str) -> Option<Patched> {
    if file_parses(text) {
        return None;
    }
    let lines: Vec<Line> = Lines::new(text, Span::of(0..text.len()), 1).collect();
    let depth = |line: &Line| line.indentation().range().len();
    let (mut patches, mut enclosing, mut unit) = (Vec::new(), Vec::<Line>::new(), "\t");
    for (position, line) in lines.iter().enumerate() {
        while enclosing.pop_if(|outer| depth(outer) >= depth(line)).is_some() {}
        let role = match enclosing.last() {
            _ if !line.is_indented() => Role::Declaration,
            Some(outer) if is_selector(outer.content.text(text)) => Role::Case,
            _ => Role::Statement,
        };
        if enclosing.len() == 1 {
            unit = line.indentation().text(text);
        }
        let has_block = lines.get(position + 1).is_some_and(|next| depth(next) > depth(line));
        let content = line.content.text(text);
        let lacks_block = role == Role::Statement && !has_block && opens_block(content);
        let shifted = |Patch { span, text }| Patch {
            span: Span { start: span.start + line.content.start, end: span.end + line.content.start },
            text,
        };
        if lacks_block && is_selector(content) {
            patches.push(Patch::insert(line.content.end, format!(" {HOLE}")));
        } else {
            patches.extend(mend_line(content, role).into_iter().map(shifted));
        }
        if lacks_block {
            patches.push(Patch::insert(line.content.end, format!("\n{}{unit}{HOLE}", line.indentation().text(text))));
        }
        enclosing.push(*line);
    }
    Some(Patched::new(text, &patches))
}

fn file_parses(text: &str) -> bool {
    let arena = Bump::new();
    let outline = parse_outline(text, &arena);
    let body_parses = |body| match body {
        Body::Block(block) => block_parses(text, parse_block(text, block, &arena), &arena),
        Body::Missing | Body::Expression(_) => true,
    };
    outline.problems.is_empty()
        && outline.members.iter().all(|member| member.problem.is_none())
        && outline.methods.iter().all(|method| method.problem.is_none() && body_parses(method.body))
}

/// The block of `rejects` may be meant not to parse, so it never makes a file need mending.
fn block_parses<'a>(text: &'a str, statements: &'a [Statement<'a>], arena: &'a Bump) -> bool {
    statements_in(statements).all(|statement| match statement.kind {
        StatementKind::CompileTest(test) if test.rejects.is_none() || test.block.span.text(text).contains(HOLE) => {
            syntax_errors(parse_block(text, test.block, arena)).next().is_none()
        }
        kind => !matches!(kind, StatementKind::Broken(_)),
    })
}

fn lexer(line: &str) -> Lexer<'_> {
    Lexer::new(line, Span::of(0..line.len()))
}

fn is_selector(line: &str) -> bool {
    lexer(line).token().kind == TokenKind::If && lexer(line).last().is_some_and(|last| last.kind == TokenKind::Is)
}

fn line_parses(line: &str, role: Role) -> bool {
    let text = match role {
        Role::Declaration => return file_parses(line),
        Role::Case => format!("if a is\n\t{line}"),
        _ if is_selector(line) => format!("{line}\n\ta then a"),
        _ if lexer(line).token().kind == TokenKind::Else => format!("if a\n\ta\n{line}\n\ta"),
        _ if opens_block(line) || line.starts_with("rejects ") => format!("{line}\n\ta"),
        Role::Statement => line.to_owned(),
    };
    let arena = Bump::new();
    block_parses(&text, parse_statements(&text, &arena), &arena)
}

/// Keeps as much of the line as can be made to parse.
fn mend_line(line: &str, role: Role) -> Vec<Patch> {
    if line_parses(line, role) {
        return Vec::new();
    }
    let tokens: Vec<Token> = lexer(line).collect();
    let counts = (1..=tokens.len()).rev().take(MOST_DROPPED).chain((tokens.len() > MOST_DROPPED).then_some(1));
    let attempts = counts.flat_map(|kept| {
        let repairs = repairs(line, &tokens[..kept], role);
        ["", "=", "in", "then"].map(|joint| {
            let ending = (!joint.is_empty()).then(|| Patch::insert(line.len() as u32, format!(" {joint} {HOLE}")));
            repairs.iter().cloned().chain(ending).collect::<Vec<_>>()
        })
    });
    { attempts }.find(|patches| line_parses(&Patched::new(line, patches).text, role)).unwrap_or_default()
}

/// Fills the gaps between the tokens, closes what they leave open, and drops the rest of the line.
fn repairs(line: &str, tokens: &[Token], role: Role) -> Vec<Patch> {
    use TokenKind::*;
    let mut patches = Vec::new();
    // For the line and each open bracket, how many `then` parts still lack their `else`.
    let mut open = vec![if role == Role::Case { -1 } else { 0 }];
    let otherwise = |lacking: &mut i32| format!(" else {HOLE}").repeat(std::mem::take(lacking).max(0) as usize);
    let mut previous = End;
    for (position, &Token { mut kind, span }) in tokens.iter().enumerate() {
        let level = open.len() - 1;
        let mut replace = |text: &str| patches.push(Patch { span, text: text.into() });
        match kind {
            Foreign if ends_operand(previous) && position + 1 < tokens.len() => {
                replace(" + ");
                kind = Plus;
            }
            Foreign | Close if kind == Foreign || level == 0 => {
                replace(" ");
                continue;
            }
            MalformedName | MalformedNumber => replace(HOLE),
            UnclosedText => replace("\"\""),
            _ => {}
        }
        if lacks_operand(previous, kind) {
            // Before this token's own replacement, if it has one.
            let at = patches.partition_point(|patch| patch.span.end <= span.start);
            patches.insert(at, Patch::insert(span.start, format!("{HOLE} ")));
        }
        match kind {
            Then => open[level] += 1,
            Else if position > 0 => open[level] -= 1,
            Comma | Close => patches.push(Patch::insert(span.start, otherwise(&mut open[level]))),
            Open => open.push(0),
            _ => {}
        }
        open.truncate(if kind == Close { level } else { open.len() });
        previous = kind;
    }
    let gap = if previous == Dot { "" } else { " " };
    let is_bare_else = previous == Else && tokens.len() == 1 && role != Role::Case;
    let last = if lacks_operand(previous, End) && !is_bare_else { format!("{gap}{HOLE}") } else { String::new() };
    let closing: Vec<String> = open.iter_mut().rev().map(otherwise).collect();
    let rest = Span::of(tokens.last().map_or(0, |last| last.span.end as usize)..line.len());
    patches.push(Patch { span: rest, text: String::new() });
    patches.push(Patch::insert(rest.end, last + &closing.join(")")));
    patches
}

fn lacks_operand(previous: TokenKind, next: TokenKind) -> bool {
    use TokenKind::*;
    match (previous, next) {
        (Dot, _) => !matches!(next, Name | MalformedName),
        (End | Return | From, _) | (Is | Not, In) | (Else, If) | (Equals, For) => false,
        _ => !ends_operand(previous) && !matches!(next, Open | Minus | Not) && (next == Close || !ends_operand(next)),
    }
}
