//! Describes types as they were written, so that a report can show a value as a person would write it.
//!
//! A value's `Code` cannot do that: at run time an enum's values are plain Numbers or Texts.

use rustc_hash::FxHashMap;
use strict_syntax::ast::StatementKind;

use crate::body::Checker;
use crate::body::expressions::names::Meaning;
use crate::body::walk::each_statement;
use crate::checked::{Cases, Test};
use crate::declarations::{File, Named};
use crate::functions::Key;
use crate::generated::written::Written;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{FunctionId, Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// The types of some values. They may be recursive, so each names its parts by their positions in `parts`.
#[derive(Debug)]
pub struct WrittenTypes<'a> {
    pub roots: Vec<usize>,
    pub parts: Vec<WrittenPart<'a>>,
}

#[derive(Debug)]
pub enum WrittenPart<'a> {
    Plain,
    Enum {
        /// Such as `Season.Winter`.
        names: Vec<String>,
        /// Gives the `Code` of a list of their values.
        values: FunctionId,
        /// In the tests' file its name means something else, such as a member.
        is_hidden: bool,
    },
    List(usize),
    Dictionary(usize, usize),
    Tuple(Vec<usize>),
    Union(Vec<usize>),
    Record {
        name: &'a str,
        /// The name and the type of each stored member.
        members: Vec<(&'a str, usize)>,
        /// Gives the `Code` of the default instance.
        defaults: Option<FunctionId>,
        has_from: bool,
    },
    Trait {
        name: &'a str,
        /// The name of each, with the types of its parameters and then that of its result.
        methods: Vec<(&'a str, Vec<usize>)>,
    },
}

const PLAIN: usize = 0;

struct Description<'a> {
    types: WrittenTypes<'a>,
    /// The file whose tests are to hold the values, and its type.
    home: (&'a File<'a>, TypeId),
    enums: FxHashMap<FileId, usize>,
    /// Records, traits, and types that were not written out.
    known: FxHashMap<TypeId, usize>,
}

impl<'a> Description<'a> {
    fn new(home: (&'a File<'a>, TypeId)) -> Self {
        let types = WrittenTypes { roots: Vec::new(), parts: vec![WrittenPart::Plain] };
        Description { types, home, enums: FxHashMap::default(), known: FxHashMap::default() }
    }

    fn add(&mut self, part: WrittenPart<'a>) -> usize {
        self.types.parts.push(part);
        self.types.parts.len() - 1
    }

    fn add_root(&mut self, checker: &mut Checker<'_, 'a>, ty: TypeId, written: Written<'a>) {
        let root = checker.described(ty, written, self);
        self.types.roots.push(root);
    }
}

impl<'a> Program<'a> {
    /// Those of a prepared property's names.
    pub fn types_of_names(&mut self, test: &Test, cases: &Cases) -> WrittenTypes<'a> {
        let (file, mut names) = (self.file(self.function(cases.body).file), &[][..]);
        let statements = self.section(file, test.method_index).map_or(&[][..], |section| section.top);
        each_statement(statements, &mut |statement| {
            if let (StatementKind::Property(property), true) = (statement.kind, statement.span == test.span) {
                names = property.names;
            }
        });
        let owner = self.own_type(file);
        let (mut checker, mut description) = (Checker::new(self, file, owner), Description::new((file, owner)));
        for declaration in names {
            let (ty, written) = (checker.drawn_type(declaration), checker.written(declaration));
            description.add_root(&mut checker, ty, written);
        }
        description.types
    }

    /// Those of a prepared function's instance, if it has one, then of its parameters, and last of its result.
    pub fn types_of_call(&mut self, id: FunctionId) -> WrittenTypes<'a> {
        let (key, function) = (self.functions.key(id), self.function(id));
        let file = self.file(function.file);
        let (owner, parameters, result) = match key {
            Key::Method(key) => (key.owner, file.method(key.method).parameters, file.method(key.method).result),
            _ => (self.own_type(file), &[][..], None),
        };
        let (mut checker, mut description) = (Checker::new(self, file, owner), Description::new((file, owner)));
        let instance = (function.parameters as usize > parameters.len()).then_some(None);
        for (declaration, &ty) in instance.into_iter().chain(parameters.iter().map(Some)).zip(function.locals) {
            let written = declaration.map_or(Written::Unknown, |declaration| checker.written(declaration));
            description.add_root(&mut checker, ty, written);
        }
        description.add_root(&mut checker, function.result, result.map_or(Written::Unknown, Written::Type));
        description.types
    }
}

impl<'a> Checker<'_, 'a> {
    fn described(&mut self, ty: TypeId, written: Written<'a>, all: &mut Description<'a>) -> usize {
        let is_shared = matches!(written, Written::Unknown)
            || matches!(self.program.types.get(ty), Type::Record(..) | Type::Trait(_));
        if let Some(&known) = all.known.get(&ty).filter(|_| is_shared) {
            return known;
        }
        if let (TypeId::NUMBER | TypeId::TEXT, Some(Named::Constants(file))) = (ty, self.head(written)) {
            return self.described_enum(file, ty, all);
        }
        let position = all.add(WrittenPart::Plain);
        if is_shared {
            all.known.insert(ty, position);
        }
        let mut inner = |checker: &mut Self, index: usize, part: TypeId| {
            let written = checker.written_part(written, index);
            checker.described(part, written, all)
        };
        let part = match self.program.types.get(ty) {
            Type::List(element) => WrittenPart::List(inner(self, 0, element)),
            Type::Dictionary(key, mapped) => WrittenPart::Dictionary(inner(self, 0, key), inner(self, 1, mapped)),
            Type::Tuple(parts) => {
                WrittenPart::Tuple(parts.iter().enumerate().map(|(index, &part)| inner(self, index, part)).collect())
            }
            Type::Union(alternatives) => {
                let alternative = |&alternative: &TypeId| {
                    let written = self.written_alternative(written, alternative);
                    self.described(alternative, written, all)
                };
                WrittenPart::Union(alternatives.iter().map(alternative).collect())
            }
            Type::Record(file, _) => self.deeper(|checker| {
                let file = checker.program.file(file);
                Checker::new(checker.program, file, ty).described_record(all)
            }),
            Type::Trait(file) => self.deeper(|checker| {
                let file = checker.program.file(file);
                Checker::new(checker.program, file, ty).described_trait(all)
            }),
            _ => WrittenPart::Plain,
        };
        all.types.parts[position] = part;
        position
    }

    fn described_enum(&mut self, file: FileId, ty: TypeId, all: &mut Description<'a>) -> usize {
        if let Some(&known) = all.enums.get(&file) {
            return known;
        }
        let file = self.program.file(file);
        let members = file.members;
        let names = members.iter().map(|member| format!("{}.{}", file.source.name, member.declaration.name.text));
        let mut checker = Checker::new(self.program, file, self.owner);
        let values: Steps = (0..members.len() as u32).map(|member| checker.constant(file, member)).collect();
        let list = checker.program.list_of(ty);
        let values = checker.function_for_code(checker.node(Kind::List(checker.slice(&values)), list));
        let meaning = Checker::new(self.program, all.home.0, all.home.1).meaning(file.source.name);
        let is_hidden = !matches!(meaning, Meaning::Type(Named::Constants(meant)) if meant == file.id);
        let part = values.map(|values| WrittenPart::Enum { names: names.collect(), values, is_hidden });
        let position = part.map_or(PLAIN, |part| all.add(part));
        all.enums.insert(file.id, position);
        position
    }

    /// The checker's own type.
    fn described_record(&mut self, all: &mut Description<'a>) -> WrittenPart<'a> {
        let mut members = Vec::new();
        for field in self.members(self.owner).fields {
            let declaration = &self.file.member(field.member).declaration;
            let written = self.written(declaration);
            members.push((field.name, self.described(field.ty, written, all)));
        }
        let instance = self.default_instance(self.owner);
        let has_from = self.program.own_methods(self.owner, "from").is_some();
        WrittenPart::Record {
            name: self.file.source.name,
            members,
            defaults: self.function_for_code(instance),
            has_from,
        }
    }

    /// The checker's own type.
    fn described_trait(&mut self, all: &mut Description<'a>) -> WrittenPart<'a> {
        let mut methods = Vec::new();
        for (index, method) in (0..).zip(self.file.methods) {
            let (signature, mut parts) = (self.program.signature(self.owner, index), Vec::new());
            for (declaration, parameter) in method.parameters.iter().zip(signature.parameters) {
                let written = self.written(declaration);
                parts.push(parameter.wanted.exact().map_or(PLAIN, |ty| self.described(ty, written, all)));
            }
            let written = method.result.map_or(Written::Unknown, Written::Type);
            parts.push(signature.result.exact().map_or(PLAIN, |ty| self.described(ty, written, all)));
            methods.push((method.name.text, parts));
        }
        WrittenPart::Trait { name: self.file.source.name, methods }
    }

    fn function_for_code(&mut self, value: Node<'a>) -> Option<FunctionId> {
        let code = self.code_of(value);
        self.sound_test(TypeId::TEXT, code)
    }
}
