//! The methods that a record has without defining them: `Members`, and `Parsed` and `Usage` if its members are options.
//!
//! They are looked for last, so any other meaning of those names wins.

use strict_syntax::ast::MemberKind;

use crate::body::Checker;
use crate::body::calls::CallSite;
use crate::body::calls::arguments::Matching;
use crate::declarations::{Parameter, Wanted};
use crate::functions::{Checked, Key};
use crate::generated::options::{CommandLine, Setting, description, is_longer, listing};
use crate::messages::{Error, Hint};
use crate::sources::Lookup;
use crate::tree::{Kind, Node, Steps};
use crate::types::{Field, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reflection {
    Members,
    Parsed,
    Usage,
}

impl Reflection {
    pub const NAMES: [&str; 3] = ["Members", "Parsed", "Usage"];
}

impl<'a> Checker<'_, 'a> {
    /// What the name means for a value of the type, if it is one of these methods.
    pub fn reflection(&mut self, ty: TypeId, name: &str) -> Option<Reflection> {
        let Type::Record(file, _) = self.program.types.get(ty) else { return None };
        let method = match name {
            "Members" => return Some(Reflection::Members),
            "Parsed" => Reflection::Parsed,
            "Usage" => Reflection::Usage,
            _ => return None,
        };
        let (file, fields) = (self.program.file(file), self.program.members(ty).fields);
        let has_default = |field: &Field| {
            file.member(field.member).declaration.default.is_some() || self.program.has_all_defaults(field.ty)
        };
        (fields.iter().all(|field| !field.required) && fields.iter().any(has_default)).then_some(method)
    }

    pub fn call_reflection(&mut self, value: Node<'a>, method: Reflection, call: CallSite<'a>) -> Node<'a> {
        let result = match method {
            Reflection::Members => self.variables_of(value),
            Reflection::Usage => self.call_helper(Key::Usage(value.ty), &[value], TypeId::TEXT),
            Reflection::Parsed => {
                let parameters =
                    [Parameter { name: "arguments", wanted: Wanted::Exact(TypeId::TEXTS), optional: false }];
                let given = self.given(call.arguments, &parameters);
                return match self.bind(&parameters, &given, Matching::Converting) {
                    Ok(bound) => self.call_helper(Key::Parsed(value.ty), &[value, bound[0].1], value.ty),
                    Err(mismatch) => {
                        let hint = Hint::DeclaredAs { headers: self.program.joined(["Parsed(arguments Texts)"], "") };
                        self.report_arguments(call.name, mismatch, &parameters, hint)
                    }
                };
            }
        };
        self.indexed(result, call.arguments)
    }

    fn variables_of(&mut self, record: Node<'a>) -> Node<'a> {
        let Lookup::Found(found) = self.program.sources.find_in_package(self.file.id, "Reflection", "Variable") else {
            return self.error(self.tree.span, Error::NoSuchType { name: "Reflection/Variable" });
        };
        let declaring = self.program.file(found);
        let variable = self.program.own_type(declaring);
        let parameters = [TypeId::TEXT, TypeId::TEXT, TypeId::TEXT, TypeId::BOOLEAN, TypeId::BOOLEAN];
        // A package of the project can have this name too.
        if !self.members(variable).fields.iter().map(|field| field.ty).eq(parameters) {
            return self.error(self.tree.span, Error::NoSuchMember { ty: record.ty, name: "Members" });
        }
        let file = self.program.file_of(record.ty).expect("a record has a file");
        let (mut steps, mut variables) = (Steps::new(), Steps::new());
        let record = self.kept(record, &mut steps);
        for (position, field) in (0..).zip(self.members(record.ty).fields) {
            let value = self.field(record, position);
            let value = self.text_of(value);
            let is_mutable = self.tree.boolean(file.member(field.member).kind == MemberKind::Mutable);
            let parts = [
                self.tree.text(field.name),
                self.tree.text(&self.type_name(field.ty)),
                value,
                is_mutable,
                self.tree.boolean(false),
            ];
            variables.push(self.tree.record(variable, &parts));
        }
        let list = self.program.list_of(variable);
        self.tree.after(steps, self.tree.list(&variables, list))
    }
}

/// A member that is an option.
struct Leaf<'a> {
    setting: Setting<'a>,
    /// The type that declares it, and its position among that type's own options.
    owner: TypeId,
    position: usize,
}

/// Whether the member's own members are options in its place.
fn is_flattened(checker: &mut Checker, field: &Field) -> bool {
    checker.reflection(field.ty, "Parsed").is_some()
}

/// The options of a type, in the order of its members. Nothing if they cannot be told apart.
fn leaves<'a>(checker: &mut Checker<'_, 'a>, owner: TypeId, found: &mut Vec<Leaf<'a>>) -> Option<()> {
    let file = checker.program.file_of(owner).expect("a record has a file");
    let mut position = 0;
    for field in checker.members(owner).fields {
        if is_flattened(checker, field) {
            checker.deeper(|checker| leaves(checker, field.ty, found))?;
            continue;
        }
        let declaration = &file.member(field.member).declaration;
        let inner = &mut Checker::new(checker.program, file, owner);
        let setting = Setting::new(inner, declaration, field.ty);
        if found.iter().any(|other| other.setting.name == setting.name) {
            let error = Error::RepeatedOption { owner: checker.owner, name: checker.program.keep(&setting.name) };
            checker.adopt(&[checker.program.problem(file, declaration.name.span, error)]);
            return None;
        }
        found.push(Leaf { setting, owner, position });
        position += 1;
    }
    Some(())
}

/// Runs the work in the file of the type, so that what it names and reports is that file's.
fn within_type<'a, T>(checker: &mut Checker<'_, 'a>, ty: TypeId, work: impl FnOnce(&mut Checker<'_, 'a>) -> T) -> T {
    let file = checker.program.file_of(ty).expect("a record has a file");
    let outer =
        (std::mem::replace(&mut checker.file, file), std::mem::replace(&mut checker.owner, ty), checker.tree.span);
    let result = checker.deeper(work);
    (checker.file, checker.owner, checker.tree.span) = outer;
    result
}

/// The instance, with the options of the command line in place of its members.
pub fn parsed<'a>(checker: &mut Checker<'_, 'a>) -> Checked<'a> {
    checker.is_indexing = false;
    let (instance, arguments) = (checker.tree.parameter(checker.owner), checker.tree.parameter(TypeId::TEXTS));
    let (mut steps, mut options) = (Steps::new(), Vec::new());
    if leaves(checker, checker.owner, &mut options).is_none() {
        return checker.finish_helper(checker.owner, checker.tree.unknown());
    }
    let line = CommandLine::new(checker, arguments, options.iter().map(|leaf| &leaf.setting), &mut steps);
    let others = checker.tree.variable(line.positional(checker), &mut steps);
    let first = checker.tree.code_of(checker.tree.element(others, checker.tree.number(0.0), TypeId::TEXT));
    let stray = checker
        .tree
        .join(checker.tree.join(checker.tree.text("UnknownOption: "), first), checker.tree.text(" is no option"));
    steps.push(checker.tree.when(is_longer(checker, others, 0), checker.tree.raise_named(stray)));
    let filled = filled(checker, instance, line, &mut options.iter());
    checker.finish_helper(checker.owner, checker.tree.after(steps, filled))
}

fn filled<'a>(
    checker: &mut Checker<'_, 'a>,
    record: Node<'a>,
    line: CommandLine<'a>,
    options: &mut std::slice::Iter<Leaf<'a>>,
) -> Node<'a> {
    let (mut steps, mut values) = (Steps::new(), Steps::new());
    for (position, field) in (0..).zip(checker.members(record.ty).fields) {
        checker.tree.span = checker.file.member(field.member).span;
        let old = checker.field(record, position);
        let value = if is_flattened(checker, field) {
            let old = checker.kept(old, &mut steps);
            within_type(checker, field.ty, |checker| filled(checker, old, line, options))
        } else {
            let setting = &options.next().expect("each such member is an option").setting;
            let given = checker.tree.variable(line.given(checker, &setting.name), &mut steps);
            let new = setting.value(checker, given, |_, _, parsed| parsed);
            checker.tree.choice(is_longer(checker, given, 0), new, old, field.ty)
        };
        values.push(checker.kept(value, &mut steps));
    }
    let record =
        checker.constrained_record(checker.tree.node(Kind::Record(checker.tree.slice(&values)), record.ty), None);
    checker.tree.after(steps, record)
}

pub fn usage<'a>(checker: &mut Checker<'_, 'a>) -> Checked<'a> {
    checker.is_indexing = false;
    checker.tree.new_parameter(checker.owner);
    let mut options = Vec::new();
    leaves(checker, checker.owner, &mut options);
    let mut lines = Vec::new();
    for leaf in &options {
        lines.push((&leaf.setting, within_type(checker, leaf.owner, |checker| description(checker, leaf.position))));
    }
    let text = listing(checker, "", &lines);
    checker.finish_helper(TypeId::TEXT, text)
}
