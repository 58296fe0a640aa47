//! Rewrites a value's `Code` as a person would write it: enums by their names, and records without their defaults.

use bumpalo::Bump;
use serde::{Deserialize, Serialize};
use strict_analysis::tree::FunctionId;
use strict_analysis::{WrittenMember as Member, WrittenPart as Part, WrittenTypes};
use strict_runtime::Budget;
use strict_syntax::ast::{Argument, Expression, ExpressionKind, Operator};
use strict_syntax::parse_expression;
use strict_vm::{Outcome, Value};

use crate::failure::take_log;
use crate::machine::Loader;
use crate::test::{TEST_BYTES, TEST_STEPS};

/// What `strict check` allows a test line, besides its tab.
const LONGEST_LINE: usize = 119;

/// The types of some values, as plain data. Each names its parts by their positions in `parts`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Notation {
    roots: Vec<usize>,
    parts: Vec<Part>,
}

/// Which members of records are left out, where that gives the same value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Omit {
    Nothing,
    /// Those that are declared, and `0`, `""` and the like.
    Defaults,
}

/// A part of a value in which another differs.
pub(crate) struct Inner {
    /// What leads to it from the whole, such as `.Items(2)`.
    pub path: String,
    pub code: String,
}

pub(crate) fn fits_a_line(line: &str) -> bool {
    line.chars().nth(LONGEST_LINE).is_none()
}

impl Notation {
    pub fn new(machine: &mut dyn Loader, WrittenTypes { roots, mut parts, unevaluated }: WrittenTypes) -> Notation {
        for (position, function) in unevaluated {
            let codes = codes_of_parts(machine, function).into_iter();
            match &mut parts[position] {
                Part::Enum { constants, .. } => {
                    let names = std::mem::take(constants).into_iter().map(|(_, name)| name);
                    constants.extend(codes.zip(names));
                    // For `name_of`.
                    constants.sort_by(|(one, _), (other, _)| one.cmp(other));
                }
                Part::Record { members, .. } => {
                    for (member, code) in members.iter_mut().zip(codes) {
                        member.fallback = Some(code);
                    }
                }
                _ => unreachable!("only enums and records have `Code` of their own"),
            }
        }
        Notation { roots, parts }
    }
}

/// The elements or members in the `Code` that the function gives. None if it fails, or may give others next time.
fn codes_of_parts(machine: &mut dyn Loader, function: FunctionId) -> Vec<String> {
    if machine.load(function).is_err() {
        return Vec::new();
    }
    let had_touched = machine.runtime().touched_outside();
    machine.runtime().set_touched_outside(false);
    let outcome = machine.call(function, &[], Budget { steps: TEST_STEPS, bytes: Some(TEST_BYTES) });
    let has_touched = machine.runtime().touched_outside();
    machine.runtime().set_touched_outside(had_touched || has_touched);
    take_log(machine.runtime());
    let (Outcome::Returned(Value::Text(code)), false) = (outcome, has_touched) else { return Vec::new() };
    let arena = Bump::new();
    let Ok(whole) = parse_expression(&code, &arena) else { return Vec::new() };
    parts_of(whole).iter().map(|part| part.span.text(&code).into()).collect()
}

impl Notation {
    /// The `Code` of the value at this position, for a person to read.
    pub(crate) fn show(&self, root: usize, code: &str) -> String {
        self.rewritten(root, code, None)
    }

    /// The same for what a generated trait has answered, such as `Pricing(1).Price(0) is 2`.
    pub(crate) fn show_answer(&self, code: &str) -> String {
        let arena = Bump::new();
        let writer = Writer { parts: &self.parts, code, omit: None };
        parse_expression(code, &arena).ok().and_then(|line| writer.answer(line)).unwrap_or_else(|| code.into())
    }

    /// The value for a test line.
    pub(crate) fn write(&self, root: usize, code: &str, omit: Omit) -> String {
        self.rewritten(root, code, Some(omit))
    }

    fn rewritten(&self, root: usize, code: &str, omit: Option<Omit>) -> String {
        let (Some(&part), arena) = (self.roots.get(root), Bump::new()) else { return code.into() };
        let writer = Writer { parts: &self.parts, code, omit };
        parse_expression(code, &arena).map_or(code.into(), |value| writer.value(value, part))
    }

    /// The members whose declared default is not the simplest value, each as the positions of its record and of itself.
    pub(crate) fn declared_defaults(&self) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        for (record, part) in self.parts.iter().enumerate() {
            let Part::Record { members, .. } = part else { continue };
            for (position, member) in members.iter().enumerate().skip(1) {
                if !matches!(member.fallback.as_deref(), None | Some("0" | "\"\"" | "false" | "None")) {
                    found.push((record, position));
                }
            }
        }
        found
    }

    /// A notation that writes each value as if this member had its default.
    pub(crate) fn resetting(&self, (record, position): (usize, usize)) -> Notation {
        let mut notation = self.clone();
        if let Part::Record { members, .. } = &mut notation.parts[record] {
            members[position].is_reset = true;
        }
        notation
    }

    /// With fewer arguments, a type's name may call its `from`.
    pub(crate) fn has_from(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Record { has_from: true, .. }))
    }

    /// Ever smaller parts of the value that hold its first difference from the other.
    pub(crate) fn narrowed(&self, root: usize, code: &str, other_code: &str) -> Vec<Inner> {
        let arena = Bump::new();
        let (Some(&(mut part)), Ok(mut value), Ok(mut other)) =
            (self.roots.get(root), parse_expression(code, &arena), parse_expression(other_code, &arena))
        else {
            return Vec::new();
        };
        let writer = Writer { parts: &self.parts, code, omit: Some(Omit::Defaults) };
        let (mut found, mut path) = (Vec::new(), String::new());
        loop {
            if let (ExpressionKind::Text(text), ExpressionKind::Text(other)) = (value.kind, other.kind) {
                found.extend(narrowed_text(&path, text, other));
                return found;
            }
            let (kind, parts, others) = (writer.fitting(value, part), parts_of(value), parts_of(other));
            if matches!(kind, Part::List(_) | Part::Dictionary(..)) && parts.len() != others.len() {
                found.push(Inner { path: path + ".Length", code: parts.len().to_string() });
                return found;
            }
            let differs =
                |(one, other): (&&Expression, &&Expression)| one.span.text(code) != other.span.text(other_code);
            let Some(position) = parts.iter().zip(&others).position(differs) else { return found };
            (value, other) = (parts[position], others[position]);
            let step;
            (step, part) = match (kind, &parts_of(value)[..], &parts_of(other)[..]) {
                (&Part::List(element), ..) => (format!("({position})"), element),
                (Part::Tuple(parts), ..) => (format!("({position})"), parts[position]),
                (Part::Record { members, .. }, ..) => (format!(".{}", members[position].name), members[position].part),
                (&Part::Dictionary(key_part, mapped), &[key, held], &[_, other_held]) => {
                    (value, other) = (held, other_held);
                    (format!("({})", writer.value(key, key_part)), mapped)
                }
                _ => return found,
            };
            path += &step;
            found.push(Inner { path: path.clone(), code: writer.value(value, part) });
        }
    }
}

fn narrowed_text(path: &str, text: &str, other: &str) -> Vec<Inner> {
    let length = text.chars().count();
    let mut found = vec![Inner { path: format!("{path}.Length"), code: length.to_string() }];
    let mut pairs = text.chars().zip(other.chars()).enumerate();
    if let Some((position, (character, _))) = pairs.find(|(_, (one, other))| one != other) {
        let code = match character {
            '"' | '\\' | '\0'..' ' => format!("Character({})", u32::from(character)),
            _ => format!("\"{character}\""),
        };
        found.push(Inner { path: format!("{path}({position})"), code });
    }
    found
}

/// The elements, entries or members in a value's `Code`.
fn parts_of<'e>(value: &Expression<'e>) -> Vec<&'e Expression<'e>> {
    match value.kind {
        ExpressionKind::List(elements) => elements.iter().collect(),
        ExpressionKind::Apply(_, arguments) => arguments.iter().map(|argument| &argument.value).collect(),
        _ => Vec::new(),
    }
}

/// The parser bounds the depth of its recursion.
struct Writer<'w> {
    parts: &'w [Part],
    code: &'w str,
    /// Absent if the value is only to be read, and need not compile.
    omit: Option<Omit>,
}

impl<'w> Writer<'w> {
    fn value(&self, value: &Expression, part: usize) -> String {
        let (written, parts) = (value.span.text(self.code), parts_of(value));
        match (self.fitting(value, part), value.kind) {
            (Part::Enum { is_hidden: true, .. }, _) if self.omit.is_some() => written.into(),
            (Part::Enum { constants, .. }, _) => name_of(constants, written).unwrap_or(written).into(),
            (&Part::List(element), ExpressionKind::List(_)) => {
                listed(&mut parts.iter().map(|inner| self.value(inner, element)))
            }
            (Part::Tuple(types), _) => listed(&mut parts.iter().zip(types).map(|(inner, &ty)| self.value(inner, ty))),
            (&Part::Dictionary(key, mapped), _) if parts.iter().all(|entry| parts_of(entry).len() == 2) => {
                let entry = |entry: &&Expression| {
                    listed(&mut parts_of(entry).iter().zip([key, mapped]).map(|(inner, ty)| self.value(inner, ty)))
                };
                format!("Dictionary{}", listed(&mut parts.iter().map(entry)))
            }
            (Part::Record { name, members, .. }, ExpressionKind::Apply(_, arguments)) => {
                format!("{name}{}", listed(&mut self.arguments(name, members, arguments).into_iter()))
            }
            _ => written.into(),
        }
    }

    fn answer(&self, line: &Expression) -> Option<String> {
        let (call, result) = match line.kind {
            ExpressionKind::Binary(Operator::Is, _, [call, result]) => (call, Some(result)),
            _ => (line, None),
        };
        let callee = if let ExpressionKind::Apply(callee, _) = call.kind { callee } else { call };
        let ExpressionKind::Dot(instance, method) = callee.kind else { return None };
        let (type_name, arguments) = (instance.span.text(self.code).split_once('(')?.0, parts_of(call));
        let methods = self.parts.iter().find_map(|part| match part {
            Part::Trait { name, methods } if name == type_name => Some(methods),
            _ => None,
        })?;
        let mut fitting =
            methods.iter().filter(|(name, parts)| name == method.text && parts.len() == arguments.len() + 1);
        let (_, parts) = fitting.next().filter(|_| fitting.next().is_none())?;
        let mut written = callee.span.text(self.code).to_owned();
        if !arguments.is_empty() {
            written += &listed(&mut arguments.iter().zip(parts).map(|(argument, &part)| self.value(argument, part)));
        }
        written.extend(result.map(|result| format!(" is {}", self.value(result, parts[arguments.len()]))));
        Some(written)
    }

    /// The part, or that alternative of it, which has the form of the value.
    fn fitting(&self, value: &Expression, part: usize) -> &'w Part {
        let (head, count) = match value.kind {
            ExpressionKind::Apply(head, arguments) => (head.span.text(self.code), arguments.len()),
            ExpressionKind::List(elements) => ("", elements.len()),
            _ => ("", 0),
        };
        let fits = |part: &&Part| match part {
            Part::Plain | Part::Union(_) | Part::Trait { .. } => false,
            Part::Enum { constants, .. } => name_of(constants, value.span.text(self.code)).is_some(),
            Part::List(_) => head.is_empty() && count > 0,
            Part::Dictionary(..) => head == "Dictionary",
            Part::Tuple(parts) => head.is_empty() && count == parts.len(),
            Part::Record { name, members, .. } => head == name && count == members.len(),
        };
        let alternatives = if let Part::Union(parts) = &self.parts[part] { &parts[..] } else { &[part] };
        let mut fitting = alternatives.iter().map(|&part| &self.parts[part]).filter(fits);
        fitting.next().filter(|_| fitting.next().is_none()).unwrap_or(&Part::Plain)
    }

    /// The first member always stays, since the bare name of a type means other things too.
    fn arguments(&self, type_name: &str, members: &[Member], arguments: &[Argument]) -> Vec<String> {
        // `Node(other)` is a copy of the other.
        let would_copy =
            arguments[0].value.span.text(self.code).strip_prefix(type_name).is_some_and(|rest| rest.starts_with('('));
        let (mut written, mut is_after_gap) = (Vec::new(), false);
        for (member, argument) in members.iter().zip(arguments) {
            let is_fallback =
                member.is_reset || member.fallback.as_deref() == Some(argument.value.span.text(self.code));
            if self.omit == Some(Omit::Defaults) && is_fallback && !would_copy && !written.is_empty() {
                is_after_gap = true;
                continue;
            }
            let value = self.value(&argument.value, member.part);
            written.push(if is_after_gap || argument.name.is_some() {
                format!("{} = {value}", member.name)
            } else {
                value
            });
        }
        written
    }
}

fn listed(parts: &mut dyn Iterator<Item = String>) -> String {
    format!("({})", parts.collect::<Vec<_>>().join(", "))
}

fn name_of<'c>(constants: &'c [(String, String)], code: &str) -> Option<&'c str> {
    let (found, name) = constants.get(constants.partition_point(|(other, _)| other.as_str() < code))?;
    (found == code).then_some(name)
}
