//! Lists what can be written at the cursor.

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use strict_analysis::index::{Candidate, Provider, TargetKind, is_operation};
use strict_analysis::sources::{Origin, Sources};
use strict_analysis::types::TypeId;
use strict_syntax::lexer::{Lexer, Token, TokenKind};
use strict_syntax::{Rule, Span};

use crate::describe::{declaration, note, type_name};
use crate::mend::HOLE;
use crate::names::Analysis;
use crate::patch::{Patch, Patched};
use crate::signature::open_call;
use crate::tokens::{ends_operand, is_name, is_public, line_at, uncapitalised, within};
use crate::view::{Changed, Mended};
use crate::{Kind, Navigator};

const DECLARATION_STARTS: &[&str] = &["has", "mutable", "constant", "from", "to", "Run"];
const STATEMENT_STARTS: &[&str] =
    &["let", "constant", "mutable", "if", "else", "for", "return", "ignore", "rejects", "accepts"];
const OPERAND_STARTS: &[&str] = &["not", "true", "false"];
const INFIXES: &[&str] = &["is", "to", "and", "or", "xor", "then", "else", "in"];
const TYPES_WITHOUT_A_FILE: &[&str] = &["None", "Generic", "Generics", "Mutable", "Iterator"];
const EVERYDAY_PLURALS: &[&str] = &["Number", "Text", "Boolean", "Character"];

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The start of the word up to the cursor, which a completion replaces.
    pub span: Span,
    /// The best first, and not filtered by what is typed.
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub text: String,
    pub kind: Kind,
    /// A method's header, or a value's type.
    pub detail: Option<String>,
    pub note: Option<&'static str>,
}

fn plain(kind: Kind, texts: impl IntoIterator<Item = impl ToString>) -> Vec<Completion> {
    texts.into_iter().map(|text| Completion { text: text.to_string(), kind, detail: None, note: None }).collect()
}

/// The line up to the word that is being typed.
struct Lead<'t> {
    text: &'t str,
    line: Span,
    tokens: Vec<Token>,
    word: Span,
}

impl<'t> Lead<'t> {
    /// Nothing within a text or a number.
    fn new(text: &'t str, offset: u32) -> Option<Self> {
        let (line, end) = (line_at(text, offset), within(text, offset));
        let mut tokens: Vec<_> = Lexer::new(text, Span { end, ..line }).collect();
        let word = match tokens.last().filter(|last| last.span.end == end).map(|last| last.kind) {
            Some(kind) if kind.is_word() => tokens.pop()?.span,
            Some(kind) if ends_operand(kind) => return None,
            _ => Span { start: end, end },
        };
        Some(Lead { text, line, tokens, word })
    }

    fn words(&self) -> Vec<&'t str> {
        self.tokens.iter().map(|token| token.span.text(self.text)).collect()
    }

    fn previous(&self) -> TokenKind {
        self.tokens.last().map_or(TokenKind::End, |last| last.kind)
    }

    fn is_top_level(&self) -> bool {
        self.tokens.first().map_or(self.word, |first| first.span).start == self.line.start
    }

    fn open_brackets(&self) -> usize {
        let count = |kind| self.tokens.iter().filter(|token| token.kind == kind).count();
        count(TokenKind::Open).saturating_sub(count(TokenKind::Close))
    }
}

impl Navigator<'_> {
    pub fn complete(&self, offset: u32) -> Completions {
        let Some(lead) = Lead::new(self.text(), offset) else { return Completions::default() };
        let mut items = self.items(&lead);
        let mut seen = FxHashSet::default();
        items.retain(|item| !item.text.starts_with(HOLE) && seen.insert(item.text.clone()));
        Completions { span: lead.word, items }
    }

    fn items(&self, lead: &Lead) -> Vec<Completion> {
        let words = lead.words();
        match words[..] {
            [] if lead.is_top_level() => plain(Kind::Keyword, DECLARATION_STARTS),
            [.., "outer", "."] => {
                [plain(Kind::Local, ["value", "index", "outer"]), self.values(lead).unwrap_or_default(), self.types()]
                    .concat()
            }
            [.., "."] => self.values(lead).unwrap_or_default(),
            [.., "to"] => self.types(),
            ["constant"] => Vec::new(),
            _ if lead.is_top_level() => self.in_declaration(lead, 1),
            ["rejects"] => plain(Kind::Rule, Rule::ALL.iter().map(|rule| rule.name())),
            ["rejects", _] => Vec::new(),
            ["for", "any", ..] => self.in_declaration(lead, 0),
            ["let" | "mutable" | "constant", ..] if !words.contains(&"=") => Vec::new(),
            [.., "for", "as"] => plain(Kind::Keyword, ["long as"]),
            [.., "for", "as", "long"] => plain(Kind::Keyword, ["as"]),
            [.., "for", "as", "long", "as"] | [.., "for", "all"] => {
                self.operands(lead, self.values(lead).unwrap_or_default())
            }
            _ if ends_operand(lead.previous()) => plain(Kind::Keyword, INFIXES),
            _ => self.operands(lead, self.values(lead).unwrap_or_default()),
        }
    }

    /// In a member, a header or a property, whose names are declared within so many brackets.
    fn in_declaration(&self, lead: &Lead, brackets: usize) -> Vec<Completion> {
        use TokenKind::*;
        if !ends_operand(lead.previous())
            && let Some(values) = self.values(lead)
        {
            return self.operands(lead, values);
        }
        let is_member = matches!(lead.tokens[0].kind, Has | Mutable | Constant);
        let starts_name = match lead.previous() {
            Has | Mutable => true,
            Open | Comma => !is_member && lead.open_brackets() == brackets,
            _ => lead.words() == ["for", "any"],
        };
        if starts_name {
            let implied = self.types().into_iter().filter(|ty| !matches!(&*ty.text, "None" | "Mutable"));
            let named = implied.map(|ty| Completion { text: uncapitalised(&ty.text), detail: Some(ty.text), ..ty });
            return [named.collect(), if is_member { self.types() } else { plain(Kind::Parameter, ["other"]) }]
                .concat();
        }
        let mut own = lead.tokens.iter().rev().take_while(|token| token.kind != Comma);
        if ends_operand(lead.previous()) && own.any(|token| matches!(token.kind, Equals | With)) {
            return plain(Kind::Keyword, INFIXES.iter().chain(&["with"]));
        }
        let is_header_end = lead.is_top_level() && !is_member && lead.open_brackets() == 0;
        let keywords = ["with", "or"].into_iter().chain(is_header_end.then_some("slow"));
        [self.types(), plain(Kind::Keyword, keywords.filter(|_| ends_operand(lead.previous())))].concat()
    }

    fn operands(&self, lead: &Lead, values: Vec<Completion>) -> Vec<Completion> {
        let keywords: &[&str] = match lead.words()[..] {
            [] => STATEMENT_STARTS,
            ["for"] => &["all", "any", "as long as"],
            [.., "for"] => &["all", "as long as"],
            ["let" | "mutable" | "constant", _, "="] => &["for"],
            ["else"] => &["if"],
            [.., "is"] | [.., "is", "not"] => &["in"],
            [.., "with"] => &["Step"],
            _ => &[],
        };
        let (errors, values) = values.into_iter().partition(|value| value.kind == Kind::BuiltInError);
        let keywords = plain(Kind::Keyword, keywords.iter().chain(OPERAND_STARTS));
        [values, self.labels(lead), keywords, self.types(), errors].concat()
    }

    /// The named arguments that can start here.
    fn labels(&self, lead: &Lead) -> Vec<Completion> {
        let starts_argument = matches!(lead.previous(), TokenKind::Open | TokenKind::Comma);
        let Some(call) = open_call(lead.text, &lead.tokens).filter(|_| starts_argument) else { return Vec::new() };
        let signatures = self.inquire(|inquiry| inquiry.signature_help(&call)).map(|help| help.signatures);
        let mut labels = Vec::new();
        for signature in signatures.unwrap_or_default() {
            let open = signature.parameters.iter().filter(|(name, _)| !call.labels.contains(&Some(name)));
            labels.extend(open.map(|(name, range)| Completion {
                text: format!("{name} = "),
                kind: Kind::Label,
                detail: Some(signature.label[range.clone()].into()),
                note: None,
            }));
        }
        labels
    }

    fn types(&self) -> Vec<Completion> {
        let names = self.files.type_names(self.file);
        let (everyday, others): (Vec<_>, Vec<_>) = names.iter().partition(|name| EVERYDAY_PLURALS.contains(&&***name));
        let plurals = |names: &[&String]| plain(Kind::Type, names.iter().map(|name| format!("{name}s")));
        let written = others.iter().filter(|name| is_name(name));
        let plural_nouns: Vec<_> = written.clone().filter(|name| !name.ends_with('s')).copied().collect();
        [
            plain(Kind::Type, &everyday),
            plurals(&everyday),
            plain(Kind::Type, written),
            plain(Kind::Type, TYPES_WITHOUT_A_FILE),
            plurals(&plural_nouns),
        ]
        .concat()
    }

    /// What analysis finds for an unknown name that ends the line at the cursor, if it reads one there.
    fn values(&self, lead: &Lead) -> Option<Vec<Completion>> {
        let rest = Patch { span: Span { start: lead.word.start, end: lead.line.end }, text: HOLE.into() };
        let texts = [(self.file, Patched::new(lead.text, &[rest]))].into_iter().collect();
        let cut = Changed { before: self.files, texts, renamed: None };
        let (sources, arena) = (Mended::new(&cut), Bump::new());
        let mut analysis = Analysis::new(&sources, &arena);
        let mut candidates = analysis.program.candidates_at(self.file, sources.start_of(self.file, lead.word)?)?;
        // Outside tests, the private names of other types are a matter for `check`.
        let is_foreign = |candidate: &Candidate| {
            !is_public(&candidate.name) && candidate.target.is_some_and(|target| target.file != self.file)
        };
        candidates.sort_by_key(|candidate| (candidate.provider, is_foreign(candidate)));
        Some(candidates.into_iter().filter_map(|candidate| self.completion(&mut analysis, candidate)).collect())
    }

    fn completion(&self, analysis: &mut Analysis, candidate: Candidate) -> Option<Completion> {
        let Candidate { name, provider, target, ty } = candidate;
        let stored = ty.and_then(|ty| type_name(&analysis.program, ty));
        let Some(target) = target else {
            let kind = match provider {
                Provider::Language if ty == Some(TypeId::ERROR) => Kind::BuiltInError,
                Provider::Variable => Kind::Local,
                _ => Kind::Member,
            };
            return Some(Completion { text: name, kind, detail: stored, note: None });
        };
        let (kind, program) = (analysis.kind_of(target), &mut analysis.program);
        let note = note(program, target.file, &name);
        let is_of_library = target.file != self.file && program.source(target.file).origin != Origin::Project;
        let is_method = matches!(target.kind, TargetKind::Method(_));
        if is_method && (is_operation(&name) || is_of_library && !is_public(&name) && note.is_none()) {
            return None;
        }
        let detail = if matches!(kind, Kind::Method | Kind::Constant) {
            Some(declaration(program, target, None))
        } else {
            stored
        };
        Some(Completion { text: name, kind, detail, note })
    }
}
