//! Lists the small edits of a file's code that its tests ought to notice. Each replaces one span of the source.

use rustc_hash::FxHashSet;
use strict_syntax::Span;
use strict_syntax::ast::{Expression, ExpressionKind, MemberKind, Operator, Statement, StatementKind, TypeKind};

use crate::declarations::{BodyKind, File, Wanted};
use crate::functions::{Key, MethodKey};
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::FunctionId;
use crate::types::TypeId;
use crate::walk::{blocks, end_of, expressions, parts_of};

/// A declaration whose code can be edited, by its position in the file's outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Constant(u32),
    Method(u32),
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub subject: Subject,
    pub line: u32,
    pub span: Span,
    pub replacement: String,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Replaced,
    Dropped,
    NotDropped,
    DefaultResult,
}

impl Edit {
    /// Such as `replaced > with >=`.
    pub fn describe(&self, source: &str) -> String {
        let (old, new) = (|| strict_syntax::excerpt(self.span.text(source)), self.replacement.trim());
        match self.change {
            Change::Replaced => format!("replaced {} with {new}", old()),
            Change::Dropped => format!("dropped {}", old()),
            Change::NotDropped => format!("dropped the not of {}", old()),
            Change::DefaultResult => format!("replaced the result with {new}"),
        }
    }
}

impl<'a> Program<'a> {
    /// In the order of the source. Some may not compile. No unit test can judge `Run` and slow methods, so they get none.
    pub fn edits(&mut self, file: FileId) -> Vec<Edit> {
        let file = self.file(file);
        let mut list =
            EditList { source: file.source.text, subject: Subject::Method(0), default: None, edits: Vec::new() };
        for (index, member) in (0..).zip(file.members) {
            if let Some(value) = member.declaration.default
                && member.kind == MemberKind::Constant
                && !self.stands_in_place(file.id, index)
            {
                list.subject = Subject::Constant(index);
                list.expression(value, member.line);
            }
        }
        for (index, method) in (0..).zip(file.methods) {
            if method.slow || method.name.text == "Run" {
                continue;
            }
            (list.subject, list.default) = (Subject::Method(index), self.default_result(file, index));
            if let BodyKind::Expression(value) = method.body {
                list.expression(value, method.line);
                list.result(value.span, method.line);
            }
            let Some(code @ [.., last]) = self.section(file, index).map(|section| section.code) else { continue };
            let owner = self.own_type(file);
            let signature = self.signature(owner, index);
            let has_value = signature.result.exact() != Some(TypeId::NOTHING) && !signature.gives_changed_value;
            list.block(code, if has_value { Ending::Value } else { Ending::Effect });
            if !matches!(last.kind, StatementKind::Primitive(_) | StatementKind::Return(_)) {
                list.result(Span { start: last.span.start, end: end_of(code) }, last.line);
            }
        }
        let mut seen = FxHashSet::default();
        list.edits.retain(|edit| seen.insert((edit.span, edit.replacement.clone())));
        list.edits.sort_by_key(|edit| edit.span.start);
        list.edits
    }

    /// The length of the code that is checked again for each edit of the declaration.
    pub fn code_bytes(&mut self, file: FileId, subject: Subject) -> usize {
        let file = self.file(file);
        self.code_span(file, subject).map_or(0, |span| span.range().len())
    }

    /// What a line with an error may have been meant to call: the method that holds it, and those of the types in use
    /// that it names.
    pub fn methods_meant_at(&mut self, file: FileId, place: Span) -> Vec<(FileId, Subject)> {
        let (outline, source, start) = (self.outline(file), self.source(file), place.start as usize);
        let after = outline.methods.partition_point(|method| method.span.start <= place.start);
        let Some(own) = after.checked_sub(1).filter(|&own| place.start <= outline.methods[own].span.end) else {
            return Vec::new();
        };
        let line_start = source.text[..start].rfind('\n').map_or(0, |end| end + 1);
        let line = source.text[line_start..].lines().next().unwrap_or_default();
        let mut meant = vec![(file, Subject::Method(own as u32))];
        for id in self.used_files(file).into_iter().chain([file]) {
            let home = self.file(id);
            for word in line.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()) {
                let overloads = home.overloads(self.declared(home, word).method);
                meant.extend(overloads.map(|index| (id, Subject::Method(index))));
            }
        }
        meant
    }

    /// Whether the function is one of several that its declaration can give.
    pub fn is_of_template(&self, id: FunctionId) -> bool {
        let Key::Method(key) = self.functions.key(id) else { return false };
        !key.specialised.is_empty() || self.template_of(key.owner).is_some()
    }

    pub fn subject_name(&mut self, file: FileId, subject: Subject) -> &'a str {
        match subject {
            Subject::Constant(index) => self.file(file).member(index).declaration.name.text,
            Subject::Method(index) => self.file(file).method_title(index),
        }
    }

    /// The functions of declarations that the prepared `roots` can reach, each once.
    pub fn subjects_reached(&mut self, roots: impl Iterator<Item = FunctionId>) -> Vec<(FileId, Subject, FunctionId)> {
        let mut pending: Vec<FunctionId> = roots.collect();
        let (mut seen, mut reached) = (FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            let function = self.function(id);
            pending.extend(function.uses.iter().filter(|&&used| seen.insert(used)));
            match self.functions.key(id) {
                Key::Method(key) => reached.push((function.file, Subject::Method(key.method), id)),
                Key::MemberValue(file, member) => reached.push((file, Subject::Constant(member), id)),
                _ => {}
            }
        }
        reached.sort_unstable();
        reached
    }

    /// The declaration's function for Numbers, wherever it leaves a type open.
    pub fn plain_function(&mut self, file: FileId, subject: Subject) -> FunctionId {
        let method = match subject {
            Subject::Constant(member) => return self.functions.id(Key::MemberValue(file, member)),
            Subject::Method(method) => method,
        };
        let file = self.file(file);
        let owner = self.own_type(file);
        let signature = self.signature(owner, method);
        let types = signature.parameters.iter().map(|parameter| match parameter.wanted {
            Wanted::Exact(ty) => ty,
            Wanted::Anything => TypeId::NUMBER,
            Wanted::AnyOf(template) if self.template_of(owner) == Some(template) => owner,
            Wanted::AnyOf(_) => TypeId::NUMBERS,
        });
        let types: Vec<TypeId> = types.filter(|_| signature.is_generic()).collect();
        let specialised = self.arena.alloc_slice_copy(&types);
        self.functions.id(Key::Method(MethodKey { specialised, ..MethodKey::plain(owner, method) }))
    }

    /// The result type's default as source, if there is a way to write it.
    fn default_result(&mut self, file: &'a File<'a>, index: u32) -> Option<String> {
        let method = file.method(index);
        let owner = self.own_type(file);
        let is_open = self.signature(owner, index).result.exact().is_none();
        let name = match (method.result, method.body) {
            // The default of an open type would be right for some uses only.
            (Some(_), _) if is_open => return None,
            (Some(written), _) if matches!(written.kind, TypeKind::Union(_)) => "None".to_owned(),
            (Some(written), _) if !written.constraints().is_empty() => {
                let result = self.signature(owner, index).result.or_unknown();
                self.types.name(result)
            }
            (Some(written), _) => file.text(written.span).to_owned(),
            (None, BodyKind::Expression(_)) => {
                let id = self.plain_function(file.id, Subject::Method(index));
                let result = self.check(id)?.function.result;
                self.types.name(result)
            }
            (None, _) => return None,
        };
        match name.as_str() {
            "Number" => Some("0".into()),
            "Boolean" => Some("false".into()),
            "Text" => Some("\"\"".into()),
            _ => (!name.starts_with("Mutable(")).then_some(name),
        }
    }
}

/// What a block's last line is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Value,
    Effect,
}

struct EditList<'s> {
    source: &'s str,
    subject: Subject,
    default: Option<String>,
    edits: Vec<Edit>,
}

impl EditList<'_> {
    fn add(&mut self, change: Change, line: u32, span: Span, replacement: &str) {
        if span.text(self.source) == replacement {
            return;
        }
        // Where brackets go, words must not grow together.
        let gap = |neighbour: Option<char>| if neighbour.is_some_and(char::is_alphanumeric) { " " } else { "" };
        let before = gap(self.source[..span.start as usize].chars().next_back());
        let after = gap(self.source[span.end as usize..].chars().next());
        let replacement = [before, replacement, after].concat();
        self.edits.push(Edit { subject: self.subject, line, span, replacement, change });
    }

    fn result(&mut self, span: Span, line: u32) {
        if let Some(default) = self.default.clone() {
            self.add(Change::DefaultResult, line, span, &default);
        }
    }

    fn block(&mut self, statements: &[Statement], ending: Ending) {
        for (position, statement) in statements.iter().enumerate() {
            let ending = if position + 1 == statements.len() { ending } else { Ending::Effect };
            self.own_expressions(statement);
            let is_call = |line: &Expression| {
                matches!(line.kind, ExpressionKind::Name(_) | ExpressionKind::Dot(..) | ExpressionKind::Apply(..))
            };
            let can_go = match statement.kind {
                StatementKind::Assign(..) => true,
                StatementKind::Expression(line) => ending == Ending::Effect && is_call(line),
                _ => false,
            };
            if can_go {
                // A block cannot be empty.
                let nothing = if statements.len() == 1 { "ignore(0)" } else { "" };
                self.add(Change::Dropped, statement.line, statement.span, nothing);
            }
            if let StatementKind::Return(Some(value)) = statement.kind {
                self.result(value.span, statement.line);
            }
            let gives_value = statement.as_loop().is_some_and(|rounds| rounds.asks_all || statement.locals().is_some());
            blocks(statement).for_each(|block| self.block(block, if gives_value { Ending::Value } else { ending }));
        }
    }

    fn own_expressions(&mut self, statement: &Statement) {
        match statement.kind {
            StatementKind::If(branches) => {
                for branch in branches {
                    if let Some(condition) = branch.condition {
                        self.expression(condition, branch.line);
                    }
                }
            }
            StatementKind::Select(subject, cases) => {
                self.expression(subject, statement.line);
                for case in cases {
                    if let Some(pattern) = case.pattern {
                        self.expression(pattern, case.line);
                    }
                    self.expression(case.result, case.line);
                }
            }
            _ => expressions(statement).into_iter().for_each(|part| self.expression(part, statement.line)),
        }
    }

    fn expression<'e>(&mut self, whole: &'e Expression<'e>, line: u32) {
        // Brackets that stayed around a plain value would make a list of it.
        let mut brackets = None;
        for part in parts_of(whole) {
            self.part(part, brackets.unwrap_or(part.span), line);
            brackets = matches!(part.kind, ExpressionKind::Group(_)).then_some(part.span);
        }
    }

    fn part(&mut self, part: &Expression, with_brackets: Span, line: u32) {
        match part.kind {
            ExpressionKind::Number(number) => {
                for moved in [number + 1.0, number - 1.0].into_iter().filter(|&moved| moved != number) {
                    self.add(Change::Replaced, line, part.span, &written_like(moved, part.span.text(self.source)));
                }
            }
            ExpressionKind::Text(_) => self.add(Change::Replaced, line, part.span, "\"\""),
            ExpressionKind::Not(operand) => {
                self.add(Change::NotDropped, line, with_brackets, operand.span.text(self.source));
            }
            ExpressionKind::Binary(operator, symbol, _) => {
                if operator.is_comparison() {
                    self.add(Change::Replaced, line, with_brackets, "true");
                    self.add(Change::Replaced, line, with_brackets, "false");
                }
                if let Some(other) = counterpart(operator) {
                    self.add(Change::Replaced, line, symbol, other.symbol());
                }
            }
            _ => {}
        }
    }
}

fn counterpart(operator: Operator) -> Option<Operator> {
    use Operator::*;
    let pairs = [(Less, LessOrEqual), (Greater, GreaterOrEqual), (Add, Subtract), (Multiply, Divide), (And, Or)];
    let mut both_ways = pairs.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    both_ways.find_map(|(from, to)| (from == operator).then_some(to))
}

/// With as many decimals as the literal has, so that 1.1 gives 0.1 without binary noise.
fn written_like(number: f64, literal: &str) -> String {
    match literal.split_once('.') {
        None if literal.starts_with("0x") && number >= 0.0 => format!("0x{:X}", number as u128),
        Some((_, decimals)) if !decimals.contains(['e', 'E']) => format!("{number:.*}", decimals.len().min(20)),
        _ => number.to_string(),
    }
}
