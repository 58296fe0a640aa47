//! A source file's outline, and what kind of type it declares.

use rustc_hash::FxHashMap;
use strict_syntax::ast::{self, Block, Body, MemberKind, Outline, TypeKind};
use strict_syntax::{Diagnostic, Span, parse_outline};

use crate::checked::Problem;
use crate::declarations::is_capitalised;
use crate::messages::{Error, Hint};
use crate::program::Program;
use crate::sources::{FileId, Origin, Source};
use crate::types::{Type, TypeId};

pub(crate) struct File<'a> {
    pub id: FileId,
    pub source: Source<'a>,
    pub members: &'a [ast::Member<'a>],
    pub methods: &'a [MethodHeader<'a>],
    /// Private, since it says where the methods' blocks are, and reading one of those is an input of its own.
    outline: Outline<'a>,
    pub kind: FileKind,
    /// For each method, the next one with the same name.
    pub next_overload: &'a [Option<u32>],
    /// The members that each add a type argument.
    pub generic_members: &'a [u32],
    pub has_mutable_members: bool,
    /// What may have cost the file a declaration. A name that is missing from it is blamed on these.
    pub problems: &'a [Problem<'a>],
}

/// An `ast::Method` without the place of its block.
pub(crate) struct MethodHeader<'a> {
    pub name: ast::Name<'a>,
    pub parameters: &'a [ast::Declaration<'a>],
    pub result: Option<&'a ast::Type<'a>>,
    pub result_constraint: Option<&'a ast::Constraint<'a>>,
    pub slow: bool,
    pub body: BodyKind<'a>,
    pub line: u32,
    pub header: Span,
    pub problem: Option<&'a Diagnostic<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum BodyKind<'a> {
    Missing,
    Expression(&'a ast::Expression<'a>),
    Block,
}

impl<'a> BodyKind<'a> {
    /// That of a one-line method.
    pub fn expression(self) -> Option<&'a ast::Expression<'a>> {
        if let BodyKind::Expression(value) = self { Some(value) } else { None }
    }
}

impl<'a> From<&ast::Method<'a>> for MethodHeader<'a> {
    fn from(method: &ast::Method<'a>) -> Self {
        let ast::Method { name, parameters, result, result_constraint, slow, line, header, problem, .. } = *method;
        let body = match method.body {
            Body::Missing => BodyKind::Missing,
            Body::Expression(value) => BodyKind::Expression(value),
            Body::Block(_) => BodyKind::Block,
        };
        MethodHeader { name, parameters, result, result_constraint, slow, body, line, header, problem }
    }
}

/// Short cuts into the files read so far. Whoever holds a `File` depends on its source already.
#[derive(Default)]
pub(crate) struct FileTable<'a> {
    /// The files of the built-in types, by `Builtin`.
    builtins: [Option<Option<&'a File<'a>>>; BUILTINS.len()],
    declared: FxHashMap<(FileId, &'a str), Declared>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Record,
    Trait,
    /// Only constants: an enum, if they are all Numbers or all Texts.
    Constants,
    Builtin(Builtin),
}

/// The base types whose values the runtime itself defines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Any,
    Boolean,
    Character,
    Decimal,
    Dictionary,
    Error,
    List,
    Number,
    Text,
}

const BUILTINS: [(Builtin, &str); 9] = [
    (Builtin::Any, "Any"),
    (Builtin::Boolean, "Boolean"),
    (Builtin::Character, "Character"),
    (Builtin::Decimal, "Decimal"),
    (Builtin::Dictionary, "Dictionary"),
    (Builtin::Error, "Error"),
    (Builtin::List, "List"),
    (Builtin::Number, "Number"),
    (Builtin::Text, "Text"),
];

impl Builtin {
    pub fn of(source: &Source) -> Option<Builtin> {
        let found = BUILTINS.iter().find(|(_, name)| source.origin == Origin::Base && *name == source.name);
        found.map(|&(builtin, _)| builtin)
    }
}

/// The first member and the first method that a file declares under one name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Declared {
    pub member: Option<u32>,
    pub method: Option<u32>,
}

impl<'a> File<'a> {
    pub fn method(&self, index: u32) -> &'a MethodHeader<'a> {
        &self.methods[index as usize]
    }

    /// The same declarations with another text, in which further spans can count.
    pub fn with_text(&self, text: &'a str) -> File<'a> {
        File { source: Source { text, ..self.source }, ..*self }
    }

    pub fn member(&self, index: u32) -> &'a ast::Member<'a> {
        &self.members[index as usize]
    }

    pub fn overloads(&self, first: Option<u32>) -> impl Iterator<Item = u32> + Clone + use<'a> {
        let next = self.next_overload;
        std::iter::successors(first, move |&index| next[index as usize])
    }

    pub fn text(&self, span: Span) -> &'a str {
        span.text(self.source.text)
    }

    pub fn is_base(&self, name: &str) -> bool {
        self.source.origin == Origin::Base && self.source.name == name
    }

    /// The method's name as reports show it.
    pub fn method_title(&self, index: u32) -> &'a str {
        let method = self.method(index);
        match method.result {
            Some(result) if method.name.text == "to" => self.text(method.name.span.to(result.span)),
            _ => method.name.text,
        }
    }
}

impl<'a> Program<'a> {
    pub(crate) fn file(&mut self, id: FileId) -> &'a File<'a> {
        self.parsed_file(id, parse_outline)
    }

    /// Takes a file that has not been read yet as an expression, which declares nothing.
    pub(crate) fn expression_file(&mut self, id: FileId) -> &'a File<'a> {
        self.parsed_file(id, |_, _| Outline::default())
    }

    #[inline]
    fn parsed_file(&mut self, id: FileId, parse: fn(&'a str, &'a bumpalo::Bump) -> Outline<'a>) -> &'a File<'a> {
        self.memoised(
            |memos| &mut memos.files,
            id,
            |program| {
                let source = program.sources.source(id);
                program.add_file(id, source, parse(source.text, program.arena))
            },
        )
    }

    /// Where the method's block is. What is being worked out now depends on its text.
    pub(crate) fn block(&self, file: &File<'a>, method: u32) -> Option<Block> {
        let Body::Block(block) = file.outline.methods[method as usize].body else { return None };
        self.sources.read_body(file.id, method);
        Some(block)
    }

    /// The method with its body.
    pub(crate) fn whole_method(&self, file: &File<'a>, method: u32) -> &'a ast::Method<'a> {
        self.sources.read_body(file.id, method);
        &file.outline.methods[method as usize]
    }

    /// The file's members, and its methods with their bodies.
    pub fn outline(&mut self, file: FileId) -> Outline<'a> {
        let file = self.file(file);
        for method in 0..file.methods.len() as u32 {
            self.sources.read_body(file.id, method);
        }
        file.outline
    }

    #[inline(never)]
    fn add_file(&mut self, id: FileId, source: Source<'a>, outline: Outline<'a>) -> &'a File<'a> {
        let next_overload = self.arena.alloc_slice_fill_copy(outline.methods.len(), None);
        self.file_table.declared.reserve(outline.methods.len() + outline.members.len());
        for (index, method) in outline.methods.iter().enumerate().rev() {
            let declared = self.file_table.declared.entry((id, method.name.text)).or_default();
            next_overload[index] = declared.method.replace(index as u32);
        }
        let mut generic_members = Vec::new();
        for (index, member) in outline.members.iter().enumerate() {
            let declared = self.file_table.declared.entry((id, member.declaration.name.text)).or_default();
            declared.member.get_or_insert(index as u32);
            if adds_type_argument(member, generic_members.is_empty()) {
                generic_members.push(index as u32);
            }
        }
        let unreadable =
            source.unreadable.map(|(rule, message)| Diagnostic { rule, span: Span::default(), message, hint: None });
        let problems =
            outline.problems.iter().copied().chain(unreadable).map(|diagnostic| Problem::new(id, diagnostic));
        self.arena.alloc(File {
            id,
            source,
            members: outline.members,
            methods: self.arena.alloc_slice_fill_iter(outline.methods.iter().map(MethodHeader::from)),
            outline,
            kind: kind_of(&source, &outline),
            next_overload,
            generic_members: self.arena.alloc_slice_copy(&generic_members),
            has_mutable_members: outline.members.iter().any(|member| member.kind == MemberKind::Mutable),
            problems: self.arena.alloc_slice_copy(&problems.collect::<Vec<_>>()),
        })
    }

    pub(crate) fn declared(&self, file: &File<'a>, name: &'a str) -> Declared {
        self.file_table.declared.get(&(file.id, name)).copied().unwrap_or_default()
    }

    /// The file that holds a type's methods.
    pub(crate) fn file_of(&mut self, ty: TypeId) -> Option<&'a File<'a>> {
        let builtin = match self.types.get(ty) {
            Type::Record(file, _) | Type::Trait(file) => return Some(self.file(file)),
            Type::Any => Builtin::Any,
            Type::Boolean => Builtin::Boolean,
            Type::Character => Builtin::Character,
            Type::Decimal => Builtin::Decimal,
            Type::Dictionary(..) => Builtin::Dictionary,
            Type::Error => Builtin::Error,
            Type::List(_) => Builtin::List,
            Type::Number => Builtin::Number,
            Type::Text => Builtin::Text,
            Type::Unknown | Type::Never | Type::Nothing | Type::Tuple(_) | Type::Union(_) | Type::Method(..) => {
                return None;
            }
        } as usize;
        if self.file_table.builtins[builtin].is_none() {
            self.file_table.builtins[builtin] =
                Some(self.sources.base_type(BUILTINS[builtin].1).map(|id| self.file(id)));
        }
        self.file_table.builtins[builtin].flatten()
    }

    /// The type that a file's own tests and constants see. Type arguments that nothing decides are Numbers.
    pub(crate) fn own_type(&mut self, file: &File<'a>) -> TypeId {
        match file.kind {
            FileKind::Builtin(Builtin::Any) => TypeId::ANY,
            FileKind::Builtin(Builtin::Boolean) => TypeId::BOOLEAN,
            FileKind::Builtin(Builtin::Character) => TypeId::CHARACTER,
            FileKind::Builtin(Builtin::Decimal) => TypeId::DECIMAL,
            FileKind::Builtin(Builtin::Dictionary) => self.compound(Type::Dictionary(TypeId::NUMBER, TypeId::NUMBER)),
            FileKind::Builtin(Builtin::Error) => TypeId::ERROR,
            FileKind::Builtin(Builtin::List) => TypeId::NUMBERS,
            FileKind::Builtin(Builtin::Number) => TypeId::NUMBER,
            FileKind::Builtin(Builtin::Text) => TypeId::TEXT,
            FileKind::Trait => self.types.intern(Type::Trait(file.id), file.source.name),
            FileKind::Record | FileKind::Constants => {
                self.record(file, &vec![TypeId::NUMBER; file.generic_members.len()])
            }
        }
    }

    pub(crate) fn is_base_type(&mut self, ty: TypeId, name: &str) -> bool {
        self.types.declared_name(ty) == name && self.file_of(ty).is_some_and(|file| file.is_base(name))
    }

    pub(crate) fn invalid_type_name(&self, file: &File<'a>) -> Option<Problem<'a>> {
        let name = file.source.name;
        if is_capitalised(name) && name.bytes().all(|b| b.is_ascii_alphanumeric()) {
            return None;
        }
        let hint = crate::hints::type_name_for(name).map(|better| Hint::RenameFile { name: self.keep(better) });
        Some(self.problem_with_hint(file, Span::default(), Error::InvalidTypeName { name }, hint))
    }
}

fn kind_of(source: &Source, outline: &Outline) -> FileKind {
    if let Some(builtin) = Builtin::of(source) {
        return FileKind::Builtin(builtin);
    }
    let only_constants = outline.members.iter().all(|member| member.kind == MemberKind::Constant);
    match outline.methods {
        [] if only_constants && !outline.members.is_empty() => FileKind::Constants,
        [_, ..] if only_constants && outline.methods.iter().all(|method| matches!(method.body, Body::Missing)) => {
            FileKind::Trait
        }
        _ => FileKind::Record,
    }
}

/// `Generic` deeper inside a member's type, as in `Node(Generic) or None`, means the first argument if there is one.
fn adds_type_argument(member: &ast::Member, is_first: bool) -> bool {
    let declaration = member.declaration;
    match declaration.declared.map(|declared| declared.kind) {
        _ if member.kind == MemberKind::Constant => false,
        None => {
            declaration.default.is_none()
                && matches!(declaration.name.text, "generic" | "generics" | "Generic" | "Generics")
        }
        Some(TypeKind::Named { name, arguments: [], .. }) => matches!(name.text, "Generic" | "Generics"),
        Some(_) => is_first && declaration.declared.is_some_and(mentions_generic),
    }
}

pub(super) fn mentions_generic(ty: &ast::Type) -> bool {
    match ty.kind {
        TypeKind::Named { name, arguments, .. } => {
            matches!(name.text, "Generic" | "Generics") || arguments.iter().any(mentions_generic)
        }
        TypeKind::Union(parts) | TypeKind::Tuple(parts) => parts.iter().any(mentions_generic),
    }
}
