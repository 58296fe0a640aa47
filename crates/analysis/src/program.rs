//! The program: everything learnt about the sources so far. Each fact is worked out once, when first asked for.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use strict_syntax::Span;
use strict_syntax::ast::Statement;

use crate::declarations::{File, FileTable, Found, Members, Named, Signature, Unresolved};
use crate::dependencies::{Memo, TrackedSources};
use crate::functions::{Functions, Key};
use crate::index::Recorder;
use crate::sections::Section;
use crate::sources::{FileId, Sources};
use crate::tree::{Function, FunctionId};
use crate::types::{Type, TypeId, Types};

/// Sources never change under a program: after an edit, make a new one. It analyses only what it is asked about.
pub struct Program<'a> {
    pub(crate) sources: TrackedSources<'a>,
    pub(crate) arena: &'a Bump,
    pub(crate) types: Types<'a>,
    pub(crate) functions: Functions<'a>,
    pub(crate) memos: Memos<'a>,
    pub(crate) file_table: FileTable<'a>,
    /// For each file, the others whose types it has named so far.
    pub(crate) named_files: FxHashMap<FileId, Vec<FileId>>,
    /// Records whose layout nobody has asked for yet. Code generation needs them all.
    pub(crate) without_layout: Vec<TypeId>,
    /// The types whose members are being resolved, each with the member it is at.
    pub(crate) laying_out: Vec<(TypeId, u32)>,
    /// Files whose generics passed the depth limit. Instantiating them further could take exponential time.
    pub(crate) runaway: FxHashSet<FileId>,
    /// The result types that recursive calls of a template took for granted.
    pub(crate) assumed_results: FxHashMap<FunctionId, TypeId>,
    /// The types of arguments that were looked at before their call was checked.
    pub(crate) previewed: FxHashMap<(Option<FunctionId>, FileId, Span), Option<TypeId>>,
    pub(crate) recorder: Recorder,
    depth: u32,
}

/// The facts that are worked out once. Each table is filled by the method of `Program` that its comment names.
#[derive(Default)]
pub(crate) struct Memos<'a> {
    /// `file`
    pub files: Memo<FileId, &'a File<'a>>,
    /// `type_named`
    pub type_names: Memo<(FileId, &'a str), Result<Named, Unresolved<'a>>>,
    /// `enum_type`
    pub enum_types: Memo<FileId, Option<TypeId>>,
    /// `members`
    pub members: Memo<TypeId, Members<'a>>,
    /// `find_forwarded`
    pub forwarded: Memo<(TypeId, &'a str), Option<Found<'a>>>,
    /// `signature`
    pub signatures: Memo<(TypeId, u32), &'a Signature<'a>>,
    /// `section`
    pub sections: Memo<(FileId, u32), &'a Section<'a>>,
    /// `lines`
    pub lines: Memo<(FileId, u32), &'a [Statement<'a>]>,
    /// `as_part`
    pub parts: Memo<(FileId, Option<u32>), ()>,
    /// `own_texts_within`
    pub own_texts: Memo<TypeId, Option<&'a [TypeId]>>,
}

impl<'a> Program<'a> {
    pub fn new(sources: &'a dyn Sources, arena: &'a Bump) -> Self {
        Program {
            sources: TrackedSources::new(sources, arena),
            arena,
            types: Types::new(),
            functions: Functions::default(),
            memos: Memos::default(),
            file_table: FileTable::default(),
            named_files: FxHashMap::default(),
            without_layout: Vec::new(),
            laying_out: Vec::new(),
            runaway: FxHashSet::default(),
            assumed_results: FxHashMap::default(),
            previewed: FxHashMap::default(),
            recorder: Recorder::default(),
            depth: 0,
        }
    }

    pub fn types(&self) -> &Types<'a> {
        &self.types
    }

    /// A function that `prepare` has handed out.
    pub fn function(&self, function: FunctionId) -> &'a Function<'a> {
        self.checked(function).expect("a prepared function is checked").function
    }

    /// The file's path, as reports and traces show it.
    pub fn path(&mut self, file: FileId) -> &'a str {
        self.file(file).source.path
    }

    /// The function that starts the file's `Run`. It takes the command line's Texts and gives a Number.
    pub fn entry(&mut self, file: FileId) -> Option<FunctionId> {
        let file = self.file(file);
        self.declared(file, "Run").method?;
        Some(self.functions.id(Key::Entry(file.id)))
    }

    /// The function that gives the `Code` of the one expression that the file holds.
    pub fn evaluation(&mut self, file: FileId) -> FunctionId {
        self.expression_file(file);
        self.functions.id(Key::Evaluation(file))
    }

    /// The other files whose types the checked parts of this file name.
    pub fn used_files(&self, file: FileId) -> Vec<FileId> {
        let mut used = self.named_files.get(&file).cloned().unwrap_or_default();
        used.sort_unstable();
        used.dedup();
        used.retain(|&other| other != file);
        used
    }

    pub(crate) fn list_of(&mut self, element: TypeId) -> TypeId {
        match element {
            TypeId::UNKNOWN => TypeId::UNKNOWN,
            TypeId::NUMBER => TypeId::NUMBERS,
            _ => self.types.intern(Type::List(element), ""),
        }
    }

    /// A dictionary or tuple type, unless one of its parts is unknown.
    pub(crate) fn compound(&mut self, ty: Type<'a>) -> TypeId {
        match ty {
            Type::Dictionary(TypeId::UNKNOWN, _) | Type::Dictionary(_, TypeId::UNKNOWN) => TypeId::UNKNOWN,
            Type::Tuple(parts) if parts.contains(&TypeId::UNKNOWN) => TypeId::UNKNOWN,
            _ => self.intern_with_layout(ty, ""),
        }
    }

    pub(crate) fn tuple_of(&mut self, parts: &[TypeId]) -> TypeId {
        self.compound(Type::Tuple(self.arena.alloc_slice_copy(parts)))
    }

    pub(crate) fn record(&mut self, file: &File<'a>, arguments: &[TypeId]) -> TypeId {
        if arguments.contains(&TypeId::UNKNOWN) {
            return TypeId::UNKNOWN;
        }
        self.intern_with_layout(Type::Record(file.id, self.arena.alloc_slice_copy(arguments)), file.source.name)
    }

    fn intern_with_layout(&mut self, ty: Type<'a>, name: &'a str) -> TypeId {
        let known = self.types.count();
        let id = self.types.intern(ty, name);
        // Whoever holds a type may read its layout without asking.
        self.depend_on(|memos| &mut memos.members, id);
        if self.types.count() > known && matches!(ty, Type::Record(..) | Type::Tuple(_)) {
            self.without_layout.push(id);
        }
        id
    }

    /// The union of the types. An error is no alternative, since any expression may end in one.
    pub(crate) fn union_of(&mut self, parts: &[TypeId]) -> TypeId {
        let mut alternatives = Vec::new();
        for &part in parts {
            match self.types.get(part) {
                Type::Unknown | Type::Any => return part,
                Type::Union(inner) => alternatives.extend_from_slice(inner),
                Type::Never | Type::Error => {}
                _ => alternatives.push(part),
            }
        }
        alternatives.sort_unstable();
        alternatives.dedup();
        match alternatives[..] {
            [] => TypeId::NEVER,
            [only] => only,
            _ => self.types.intern(Type::Union(self.arena.alloc_slice_copy(&alternatives)), ""),
        }
    }

    /// Counts one more level of recursion, and says whether the stack should be looked at before it.
    pub(crate) fn descend(&mut self) -> bool {
        self.depth += 1;
        // Asking for the stack's size costs more than checking a small file, so shallow work never asks.
        self.depth > 48
    }

    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Runs a step of a recursion whose depth the source decides.
    pub(crate) fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let result = if self.descend() { with_stack(|| step(self)) } else { step(self) };
        self.ascend();
        result
    }
}

#[cold]
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, step)
}
