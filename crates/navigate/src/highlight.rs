//! Says of each token what it is, for colours that follow the meaning.

use strict_abi::BUILT_IN_ERRORS;
use strict_analysis::index::Usage;
use strict_analysis::sources::Origin;
use strict_syntax::lexer::{Lexer, Token, TokenKind};
use strict_syntax::{Line, Lines, Span};

use crate::names::Inquiry;
use crate::{Kind, Navigator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    pub span: Span,
    pub kind: Kind,
    pub is_declaration: bool,
    /// It comes from the library or the language.
    pub is_built_in: bool,
}

impl Navigator<'_> {
    /// In source order. Punctuation and unknown names have none.
    pub fn highlights(&self) -> Vec<Highlight> {
        let text = self.text();
        self.inquire(|inquiry| {
            let mut highlights = Vec::new();
            for line in Lines::new(text, Span::of(0..text.len()), 1) {
                let tokens: Vec<Token> = Lexer::new(text, line.content).collect();
                let words: Vec<&str> = tokens.iter().map(|token| token.span.text(text)).collect();
                for (position, token) in tokens.iter().enumerate() {
                    let by_form = |kind| {
                        let is_built_in = matches!(kind, Kind::Local | Kind::Type | Kind::Member | Kind::BuiltInError);
                        Highlight { span: token.span, kind, is_declaration: false, is_built_in }
                    };
                    highlights.extend(match token.kind {
                        TokenKind::Name => inquiry
                            .highlight(token.span)
                            .or_else(|| special_word(line, &words[..=position], &words[position + 1..]).map(by_form)),
                        kind => kind_of_token(kind).map(by_form),
                    });
                }
            }
            highlights
        })
    }
}

impl Inquiry<'_> {
    fn highlight(&mut self, word: Span) -> Option<Highlight> {
        let meanings = self.meanings(self.navigator.file, word);
        let target = *self.subjects(&meanings).first()?;
        Some(Highlight {
            span: word,
            kind: self.analysis.kind_of(target),
            is_declaration: meanings[0].usage == Usage::Declaration && meanings[0].target == target,
            is_built_in: self.analysis.program.source(target.file).origin != Origin::Project,
        })
    }
}

fn kind_of_token(kind: TokenKind) -> Option<Kind> {
    use TokenKind::*;
    match kind {
        Number => Some(Kind::Number),
        Text | UnclosedText => Some(Kind::Text),
        Equals | Plus | Minus | Star | Slash | Percent | Caret => Some(Kind::Operator),
        Less | Greater | LessOrEqual | GreaterOrEqual => Some(Kind::Operator),
        _ => kind.is_keyword().then_some(Kind::Keyword),
    }
}

/// A word without a declaration, which ends `words`.
fn special_word(line: Line, words: &[&str], after: &[&str]) -> Option<Kind> {
    Some(match words {
        ["rejects" | "accepts" | "ignore" | "primitive"] => Kind::Keyword,
        [.., "for", "any" | "all"] | [.., "for" | "all", "as"] => Kind::Keyword,
        [.., "for" | "all", "as", "long"] | [.., "for" | "all", "as", "long", "as"] => Kind::Keyword,
        [.., "with" | "and", "Step"] | [.., "Step", _, "Floor" | "Ceiling"] => Kind::Keyword,
        [.., "slow" | "native"] if !line.is_indented() && matches!(after, [] | ["=", ..]) => Kind::Keyword,
        ["rejects", _] => Kind::Rule,
        [.., "value" | "index" | "outer" | "logger"] => Kind::Local,
        [.., ".", "Key" | "Value" | "Code" | "Bits"] | [.., "elements" | "characters"] => Kind::Member,
        [.., "Members" | "Parsed" | "Usage"] => Kind::Member,
        [.., "None" | "Error" | "Generic" | "Generics" | "Mutable" | "Iterator" | "Slow"] => Kind::Type,
        [.., name] if BUILT_IN_ERRORS.contains(name) => Kind::BuiltInError,
        _ => return None,
    })
}
