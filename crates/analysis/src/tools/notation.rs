//! Describes types as they were written, so that a report can show a value as a person would write it.
//!
//! A value's `Code` cannot do that: at run time an enum's values are plain Numbers or Texts.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strict_syntax::ast::StatementKind;

use crate::body::Checker;
use crate::body::expressions::names::Meaning;
use crate::checked::{Cases, Test};
use crate::declarations::{File, Named};
use crate::functions::Key;
use crate::generated::cases::drawn_type;
use crate::generated::written::Written;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::FunctionId;
use crate::types::{Type, TypeId};

/// The types of some values. They may be recursive, so each names its parts by their positions in `parts`.
#[derive(Debug)]
pub struct WrittenTypes {
    pub roots: Vec<usize>,
    pub parts: Vec<WrittenPart>,
    /// The `Code` in these parts is yet to be filled in. For an enum the function gives that of a list of its values,
    /// and for a record that of its default instance.
    pub unevaluated: Vec<(usize, FunctionId)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum WrittenPart {
    Plain,
    Enum {
        /// The `Code` of each, and its name, such as `Season.Winter`.
        constants: Vec<(String, String)>,
        /// In the tests' file its name means something else, such as a member.
        is_hidden: bool,
    },
    List(usize),
    Dictionary(usize, usize),
    Tuple(Vec<usize>),
    Union(Vec<usize>),
    Record {
        name: String,
        members: Vec<WrittenMember>,
        has_from: bool,
    },
    Trait {
        name: String,
        /// The name of each, with the types of its parameters and then that of its result.
        methods: Vec<(String, Vec<usize>)>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrittenMember {
    pub name: String,
    pub part: usize,
    /// The `Code` of what it is when it is left out.
    pub fallback: Option<String>,
    /// It is left out whatever its value, which makes another record of it.
    pub is_reset: bool,
}

const PLAIN: usize = 0;

struct Description<'a> {
    types: WrittenTypes,
    /// The file whose tests are to hold the values, and its type.
    home: (&'a File<'a>, TypeId),
    enums: FxHashMap<FileId, usize>,
    /// Records, traits, and types that were not written out.
    known: FxHashMap<TypeId, usize>,
}

impl<'a> Description<'a> {
    fn new(home: (&'a File<'a>, TypeId)) -> Self {
        let types = WrittenTypes { roots: Vec::new(), parts: vec![WrittenPart::Plain], unevaluated: Vec::new() };
        Description { types, home, enums: FxHashMap::default(), known: FxHashMap::default() }
    }

    fn add(&mut self, part: WrittenPart) -> usize {
        self.types.parts.push(part);
        self.types.parts.len() - 1
    }

    fn add_root(&mut self, checker: &mut Checker<'_, 'a>, ty: TypeId, written: Written<'a>) {
        let root = described(checker, ty, written, self);
        self.types.roots.push(root);
    }
}

impl<'a> Program<'a> {
    /// Those of a prepared property's names.
    pub fn types_of_names(&mut self, test: &Test, cases: &Cases) -> WrittenTypes {
        let file = self.file(self.function(cases.body).file);
        let statements = self.section(file, test.method_index).map_or(&[][..], |section| section.top);
        let names = match statements.iter().find(|statement| statement.span == test.span).map(|found| found.kind) {
            Some(StatementKind::Property(property)) => property.names,
            _ => &[],
        };
        let owner = self.own_type(file);
        let (checker, mut description) = (&mut Checker::new(self, file, owner), Description::new((file, owner)));
        for declaration in names {
            let (ty, written) = (drawn_type(checker, declaration), Written::of(checker.program, declaration));
            description.add_root(checker, ty, written);
        }
        description.types
    }

    /// Those of a prepared function's instance, if it has one, then of its parameters, and last of its result.
    pub fn types_of_call(&mut self, id: FunctionId) -> WrittenTypes {
        let (key, function) = (self.functions.key(id), self.function(id));
        let file = self.file(function.file);
        let (owner, parameters, result) = match key {
            Key::Method(key) => (key.owner, file.method(key.method).parameters, file.method(key.method).result),
            _ => (self.own_type(file), &[][..], None),
        };
        let (checker, mut description) = (&mut Checker::new(self, file, owner), Description::new((file, owner)));
        let instance = (function.parameters as usize > parameters.len()).then_some(None);
        for (declaration, &ty) in instance.into_iter().chain(parameters.iter().map(Some)).zip(function.locals) {
            let written = declaration.map_or(Written::Unknown, |declaration| Written::of(checker.program, declaration));
            description.add_root(checker, ty, written);
        }
        description.add_root(checker, function.result, result.map_or(Written::Unknown, Written::Type));
        description.types
    }
}

fn described<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId, written: Written<'a>, all: &mut Description<'a>) -> usize {
    let is_shared = matches!(written, Written::Unknown)
        || matches!(checker.program.types.get(ty), Type::Record(..) | Type::Trait(_));
    if let Some(&known) = all.known.get(&ty).filter(|_| is_shared) {
        return known;
    }
    if let (TypeId::NUMBER | TypeId::TEXT, Some(Named::Constants(file))) = (ty, written.head(checker)) {
        return described_enum(checker, file, ty, all);
    }
    let position = all.add(WrittenPart::Plain);
    if is_shared {
        all.known.insert(ty, position);
    }
    let mut part_at = |checker: &mut Checker<'_, 'a>, index: usize, part: TypeId| {
        let written = written.part(checker, index);
        described(checker, part, written, all)
    };
    let part = match checker.program.types.get(ty) {
        Type::List(element) => WrittenPart::List(part_at(checker, 0, element)),
        Type::Dictionary(key, mapped) => WrittenPart::Dictionary(part_at(checker, 0, key), part_at(checker, 1, mapped)),
        Type::Tuple(parts) => {
            WrittenPart::Tuple(parts.iter().enumerate().map(|(index, &part)| part_at(checker, index, part)).collect())
        }
        Type::Union(alternatives) => {
            let alternative = |&alternative: &TypeId| {
                let written = written.alternative(checker, alternative);
                described(checker, alternative, written, all)
            };
            WrittenPart::Union(alternatives.iter().map(alternative).collect())
        }
        Type::Record(..) if checker.program.is_base_type(ty, "Set") => WrittenPart::Plain,
        Type::Record(file, _) => checker.deeper(|checker| {
            let file = checker.program.file(file);
            described_record(&mut Checker::new(checker.program, file, ty), position, all)
        }),
        Type::Trait(file) => checker.deeper(|checker| {
            let file = checker.program.file(file);
            described_trait(&mut Checker::new(checker.program, file, ty), all)
        }),
        _ => WrittenPart::Plain,
    };
    all.types.parts[position] = part;
    position
}

fn described_enum<'a>(checker: &mut Checker<'_, 'a>, file: FileId, ty: TypeId, all: &mut Description<'a>) -> usize {
    if let Some(&known) = all.enums.get(&file) {
        return known;
    }
    let file = checker.program.file(file);
    let names = file.members.iter().map(|member| format!("{}.{}", file.source.name, member.declaration.name.text));
    let constants = names.map(|name| (String::new(), name)).collect();
    let inner = &mut Checker::new(checker.program, file, checker.owner);
    let values = inner.constants_of(file.id);
    let list = inner.program.list_of(ty);
    let values = inner.finish_if_sound(TypeId::TEXT, inner.tree.code_of(inner.tree.list(&values, list)));
    let meaning = Checker::new(checker.program, all.home.0, all.home.1).meaning(file.source.name);
    let is_hidden = !matches!(meaning, Meaning::Type(Named::Constants(meant)) if meant == file.id);
    let position = values.map_or(PLAIN, |_| all.add(WrittenPart::Enum { constants, is_hidden }));
    all.types.unevaluated.extend(values.map(|values| (position, values)));
    all.enums.insert(file.id, position);
    position
}

/// The checker's own type.
fn described_record<'a>(checker: &mut Checker<'_, 'a>, position: usize, all: &mut Description<'a>) -> WrittenPart {
    let mut members = Vec::new();
    for field in checker.members(checker.owner).fields {
        let declaration = &checker.file.member(field.member).declaration;
        let written = Written::of(checker.program, declaration);
        let part = described(checker, field.ty, written, all);
        members.push(WrittenMember { name: field.name.into(), part, fallback: None, is_reset: false });
    }
    let instance = checker.default_instance(checker.owner);
    let has_from = checker.program.own_methods(checker.owner, "from").is_some();
    let defaults = checker.finish_if_sound(TypeId::TEXT, checker.tree.code_of(instance));
    all.types.unevaluated.extend(defaults.map(|defaults| (position, defaults)));
    WrittenPart::Record { name: checker.file.source.name.into(), members, has_from }
}

/// The checker's own type.
fn described_trait<'a>(checker: &mut Checker<'_, 'a>, all: &mut Description<'a>) -> WrittenPart {
    let mut methods = Vec::new();
    for (index, method) in (0..).zip(checker.file.methods) {
        let (signature, mut parts) = (checker.program.signature(checker.owner, index), Vec::new());
        for (declaration, parameter) in method.parameters.iter().zip(signature.parameters) {
            let written = Written::of(checker.program, declaration);
            parts.push(parameter.wanted.exact().map_or(PLAIN, |ty| described(checker, ty, written, all)));
        }
        let written = method.result.map_or(Written::Unknown, Written::Type);
        parts.push(signature.result.exact().map_or(PLAIN, |ty| described(checker, ty, written, all)));
        methods.push((method.name.text.into(), parts));
    }
    WrittenPart::Trait { name: checker.file.source.name.into(), methods }
}
