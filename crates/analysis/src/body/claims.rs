//! The Boolean lines in a table, a property or a test in steps, each of which must hold.

use rustc_hash::FxHashMap;
use strict_abi::Primitive;
use strict_syntax::Span;
use strict_syntax::ast::{Expression, ExpressionKind, LocalKind, Name, Operator, Statement, StatementKind};

use crate::body::Checker;
use crate::body::expressions::comparison::Reading;
use crate::body::expressions::names::Meaning;
use crate::body::purpose::Purpose;
use crate::checked::{Claim, Piece};
use crate::tree::{LocalId, Node, Steps};
use crate::types::TypeId;
use crate::walk::{bare_name, parts_of, statements_in, ungrouped};

/// Writing out locals can double a line with each of them.
const MOST_PIECES: usize = 200;

pub struct Claims<'a> {
    found: Vec<Claim<'a>>,
    names: Vec<Name<'a>>,
    /// Where the body starts. Locals from before it are there for a test line too.
    start: u32,
    /// The values of the body's unchanging locals, by where their names are declared.
    definitions: FxHashMap<Span, &'a Expression<'a>>,
    /// Each claim sets this local to true.
    reached: Option<LocalId>,
}

impl<'a> Checker<'_, 'a> {
    /// From here on, Boolean lines are claims about the names.
    pub fn start_claims(&mut self, names: &[Name<'a>], body: &'a [Statement<'a>]) {
        let mut definitions = FxHashMap::default();
        for statement in statements_in(body) {
            if let StatementKind::Declare(LocalKind::Let | LocalKind::Constant, name, value) = statement.kind {
                definitions.insert(name.span, value);
            }
        }
        let start = body.first().map_or(0, |first| first.span.start);
        let claims = Claims { found: Vec::new(), names: names.to_vec(), start, definitions, reached: None };
        self.purpose = Purpose::Claims(Box::new(claims));
    }

    fn claims(&mut self) -> &mut Claims<'a> {
        match &mut self.purpose {
            Purpose::Claims(claims) => claims,
            _ => unreachable!("only asked among claims"),
        }
    }

    pub fn note_claims_in(&mut self, reached: Option<LocalId>) {
        self.claims().reached = reached;
    }

    /// Tells the runner that the test of this line starts, by a claim that holds. Gives that claim's number.
    pub fn start_test(&mut self, line: Span, steps: &mut Steps<'a>) -> u32 {
        let number = self.start_claim(Claim { span: line, as_test: None }, steps);
        steps.push(self.tree.primitive(Primitive::CaseClaimHolds, &[]));
        number
    }

    fn start_claim(&mut self, claim: Claim<'a>, steps: &mut Steps<'a>) -> u32 {
        let claims = self.claims();
        let (number, reached) = (claims.found.len() as u32, claims.reached);
        claims.found.push(claim);
        steps.push(self.tree.primitive(Primitive::CaseClaim, &[self.tree.number(f64::from(number))]));
        steps.extend(reached.map(|reached| self.tree.assign(self.tree.local(reached), self.tree.boolean(true))));
        number
    }

    pub fn take_claims(&mut self) -> &'a [Claim<'a>] {
        let found = self.arena.alloc_slice_copy(&self.claims().found);
        self.purpose = Purpose::Code;
        found
    }

    /// The value of a line that is only an expression. A Boolean becomes a check that ends the case when false.
    pub fn claim_or_value(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        let value = match ungrouped(expression).kind {
            ExpressionKind::Binary(operator, ..)
                if operator.is_comparison() || matches!(operator, Operator::And | Operator::Or | Operator::Xor) =>
            {
                self.operand(expression, Reading::Test)
            }
            _ => self.expression(expression),
        };
        let value = self.as_claim(value);
        if !matches!(value.ty, TypeId::BOOLEAN | TypeId::NEVER) {
            return value;
        }
        let mut pieces = Vec::new();
        let as_test = self.write_out(expression, &mut pieces).map(|()| &*self.arena.alloc_slice_copy(&pieces));
        let mut steps = Steps::new();
        self.start_claim(Claim { span: expression.span, as_test }, &mut steps);
        let holds = self.tree.primitive(Primitive::CaseClaimHolds, &[]);
        steps.push(match value.ty {
            TypeId::BOOLEAN => self.tree.choice(value, holds, self.tree.leave(self.tree.nothing()), TypeId::NOTHING),
            _ => value,
        });
        self.tree.sequence(&steps)
    }

    /// Adds the expression as a test line could say it, unless it reads something that changes within the case.
    fn write_out(&mut self, expression: &'a Expression<'a>, pieces: &mut Vec<Piece<'a>>) -> Option<()> {
        let mut uses: Vec<_> =
            parts_of(expression).filter_map(|part| Some((part.span.start, bare_name(part)?, part.kind))).collect();
        uses.sort_unstable_by_key(|&(start, ..)| start);
        let mut written = expression.span.start;
        for (start, name, kind) in uses {
            let meaning = match kind {
                ExpressionKind::Apply(_, arguments) => self.applied_meaning(name, arguments),
                _ => self.meaning(name),
            };
            let declared = match meaning {
                Meaning::Binding(position) => self.scope.get(position).name.span,
                Meaning::Value(_) | Meaning::Index | Meaning::OfElement(..) => return None,
                _ => continue,
            };
            if pieces.len() >= MOST_PIECES {
                return None;
            }
            let claims = self.claims();
            let position = claims.names.iter().position(|name| name.span == declared);
            if position.is_none() && declared.start < claims.start {
                continue;
            }
            let definition = claims.definitions.get(&declared).copied();
            pieces.push(Piece::Source(self.file.text(Span { start: written, end: start })));
            written = start + name.len() as u32;
            match position {
                Some(position) if self.reads_back(name, Span { start, end: written }) => {
                    pieces.push(Piece::Value(position))
                }
                Some(_) => return None,
                None => self.write_out_local(definition?, pieces)?,
            }
        }
        pieces.push(Piece::Source(self.file.text(Span { start: written, end: expression.span.end })));
        Some(())
    }

    /// Whether the `Code` of the name's value would mean that value in the name's place.
    fn reads_back(&mut self, name: &str, place: Span) -> bool {
        let Some(local) = self.scope.find(name).map(|position| self.scope.get(position).local) else { return false };
        let ty = self.tree.local(local).ty;
        let (before, after) =
            (&self.file.source.text[..place.start as usize], &self.file.source.text[place.end as usize..]);
        let is_bracketed = before
            .strip_suffix('(')
            .is_some_and(|rest| !rest.ends_with(|last: char| last.is_alphanumeric() || last == ')'));
        // A minus would become part of the literal, and brackets around a negative one would group.
        if ty == TypeId::NUMBER
            && ((before.ends_with('-') && after.starts_with('.')) || (is_bracketed && after.starts_with(')')))
        {
            return false;
        }
        // The text of a union's value has only the type that it holds, unless a parameter says otherwise.
        let is_argument = before.trim_end().ends_with(['(', ',']) && !is_bracketed && after.starts_with([')', ',']);
        let element = self.element_type(ty).unwrap_or(ty);
        // `Name(...)` would be taken for a call of `from`.
        let is_rebuilt = element != TypeId::CHARACTER && self.program.own_methods(element, "from").is_some();
        !is_rebuilt && (is_argument || self.alternatives(element).is_empty())
    }

    fn write_out_local(&mut self, definition: &'a Expression<'a>, pieces: &mut Vec<Piece<'a>>) -> Option<()> {
        use ExpressionKind::{Binary, Conditional, Negate, Not, To};
        let needs_brackets = matches!(definition.kind, Binary(..) | Conditional(_) | Negate(_) | Not(_) | To(..));
        pieces.extend(needs_brackets.then_some(Piece::Source("(")));
        self.write_out(definition, pieces)?;
        pieces.extend(needs_brackets.then_some(Piece::Source(")")));
        Some(())
    }
}
