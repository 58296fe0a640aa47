//! Finds the type that a name or a written type means.

use std::borrow::Cow;

use strict_syntax::ast::{self, Name, TypeKind};
use strict_syntax::{Span, limits};

use super::{Builtin, File, FileKind};
use crate::checked::Problem;
use crate::functions::Key;
use crate::hints::nearest_name;
use crate::messages::foreign::foreign_hint;
use crate::messages::{Counted, Error, Hint};
use crate::program::Program;
use crate::sources::{FileId, Lookup, Reach};
use crate::types::{Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Named {
    Type(TypeId),
    /// A plural, such as `Numbers`, with the file of its elements if they are an enum.
    Plural(TypeId, Option<FileId>),
    /// A file of only constants.
    Constants(FileId),
    /// A type that still needs its arguments.
    Template(Template),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Template {
    List,
    Dictionary,
    Record(FileId),
}

#[derive(Clone, Copy)]
pub(crate) enum Unresolved<'a> {
    Missing,
    Ambiguous(&'a [FileId]),
}

/// Where a type is written.
#[derive(Clone, Copy)]
pub(crate) struct TypeScope<'a> {
    pub file: &'a File<'a>,
    pub owner: TypeId,
    /// What `Generic` stands for.
    pub generic: Option<TypeId>,
}

pub(crate) fn is_capitalised(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
}

/// The type that a member or a parameter of this name implies.
pub fn capitalised(name: &str) -> String {
    let mut name = name.to_owned();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    name
}

impl<'a> Program<'a> {
    pub(crate) fn type_named(&mut self, file: &'a File<'a>, name: &'a str) -> Result<Named, Unresolved<'a>> {
        self.memoised(|memos| &mut memos.type_names, (file.id, name), |program| program.search_type(file, name))
    }

    fn search_type(&mut self, file: &'a File<'a>, name: &'a str) -> Result<Named, Unresolved<'a>> {
        if name == file.source.name {
            return Ok(self.named_by(file.id, file.id));
        }
        if let Lookup::Found(found) = self.sources.find_type(file.id, name, Reach::Near) {
            return Ok(self.named_by(file.id, found));
        }
        if name == "None" {
            return Ok(Named::Type(TypeId::NOTHING));
        }
        let singular = name.strip_suffix('s').filter(|singular| !singular.is_empty());
        // The everyday plurals must not cost a walk of the whole project.
        let near = singular.map(|singular| self.sources.find_type(file.id, singular, Reach::Near));
        if let Some(Lookup::Found(element)) = near
            && (matches!(singular, Some("Number" | "Text" | "Boolean" | "Character"))
                || self.sources.source(element).origin == file.source.origin)
        {
            return Ok(self.plural_of(file.id, element));
        }
        match (self.sources.find_type(file.id, name, Reach::Far), near, singular) {
            (Lookup::Missing, Some(Lookup::Found(element)), _) => Ok(self.plural_of(file.id, element)),
            (Lookup::Missing, _, Some(singular)) => {
                let element = self.one_file(self.sources.find_type(file.id, singular, Reach::Far))?;
                Ok(self.plural_of(file.id, element))
            }
            (lookup, ..) => self.one_file(lookup).map(|found| self.named_by(file.id, found)),
        }
    }

    fn one_file(&self, lookup: Lookup) -> Result<FileId, Unresolved<'a>> {
        match lookup {
            Lookup::Found(found) => Ok(found),
            Lookup::Ambiguous(files) => Err(Unresolved::Ambiguous(self.arena.alloc_slice_copy(&files))),
            Lookup::Missing => Err(Unresolved::Missing),
        }
    }

    fn plural_of(&mut self, user: FileId, element: FileId) -> Named {
        let named = self.named_by(user, element);
        let ty = self.type_without_arguments(named);
        Named::Plural(self.list_of(ty), matches!(named, Named::Constants(_)).then_some(element))
    }

    fn named_by(&mut self, user: FileId, found: FileId) -> Named {
        // Naming a built-in type does not need its outline.
        match Builtin::of(&self.sources.source(found)) {
            Some(Builtin::Number) => return Named::Type(TypeId::NUMBER),
            Some(Builtin::Text) => return Named::Type(TypeId::TEXT),
            Some(Builtin::Boolean) => return Named::Type(TypeId::BOOLEAN),
            Some(Builtin::List) => return Named::Template(Template::List),
            Some(Builtin::Dictionary) => return Named::Template(Template::Dictionary),
            _ => {}
        }
        self.named_files.entry(user).or_default().push(found);
        let file = self.file(found);
        match file.kind {
            FileKind::Constants => Named::Constants(found),
            FileKind::Record if !file.generic_members.is_empty() => Named::Template(Template::Record(found)),
            _ => Named::Type(self.own_type(file)),
        }
    }

    /// The type that a bare name stands for. Type arguments that nothing decides are Numbers.
    pub(crate) fn type_without_arguments(&mut self, named: Named) -> TypeId {
        let file = match named {
            Named::Type(ty) | Named::Plural(ty, _) => return ty,
            Named::Template(Template::List) => return TypeId::NUMBERS,
            Named::Template(Template::Dictionary) => {
                return self.compound(Type::Dictionary(TypeId::NUMBER, TypeId::NUMBER));
            }
            Named::Constants(file) => match self.enum_type(file) {
                Some(ty) => return ty,
                None => file,
            },
            Named::Template(Template::Record(file)) => file,
        };
        let file = self.file(file);
        self.own_type(file)
    }

    /// Number or Text, if all of the file's constants are that.
    pub(crate) fn enum_type(&mut self, file: FileId) -> Option<TypeId> {
        self.memoised(|memos| &mut memos.enum_types, file, |program| program.common_type_of_constants(file))
    }

    fn common_type_of_constants(&mut self, file: FileId) -> Option<TypeId> {
        let mut common = None;
        for member in 0..self.file(file).members.len() as u32 {
            let id = self.functions.id(Key::MemberValue(file, member));
            // A constant that is broken, or that led here, has no say.
            match self.check(id).map_or(TypeId::UNKNOWN, |checked| checked.function.result) {
                TypeId::UNKNOWN => {}
                ty if common.is_none_or(|common| common == ty) => common = Some(ty),
                _ => common = Some(TypeId::NOTHING),
            }
        }
        Some(common.unwrap_or(TypeId::NUMBER)).filter(|&ty| ty == TypeId::NUMBER || ty == TypeId::TEXT)
    }

    pub(crate) fn template_of(&self, ty: TypeId) -> Option<Template> {
        match self.types.get(ty) {
            Type::List(_) => Some(Template::List),
            Type::Dictionary(..) => Some(Template::Dictionary),
            Type::Record(file, [_, ..]) => Some(Template::Record(file)),
            _ => None,
        }
    }

    pub(crate) fn type_argument_count(&mut self, template: Template) -> usize {
        match template {
            Template::List => 1,
            Template::Dictionary => 2,
            Template::Record(file) => self.file(file).generic_members.len(),
        }
    }

    /// The template with as many arguments as it takes.
    pub(crate) fn instantiate(
        &mut self,
        template: Template,
        arguments: &[TypeId],
        (file, span): (&File<'a>, Span),
    ) -> Result<TypeId, Problem<'a>> {
        let depth = arguments.iter().map(|&argument| self.types.depth(argument)).max().unwrap_or(0) as usize;
        let is_runaway = matches!(template, Template::Record(file) if depth > 8 && self.runaway.contains(&file));
        if depth >= limits::GENERIC_DEPTH || is_runaway {
            if let Template::Record(file) = template {
                self.runaway.insert(file);
            }
            return Err(self.problem(file, span, Error::GenericsTooDeep));
        }
        Ok(match template {
            Template::List => self.list_of(arguments[0]),
            Template::Dictionary => self.compound(Type::Dictionary(arguments[0], arguments[1])),
            Template::Record(file) => {
                let file = self.file(file);
                self.record(file, arguments)
            }
        })
    }

    /// The type that a declaration's name implies: `numbers` is `Numbers`.
    pub(crate) fn implied_type(&self, name: Name<'a>) -> &'a ast::Type<'a> {
        let text = self.arena.alloc_str(name.text);
        text[..1].make_ascii_uppercase();
        let kind = TypeKind::Named { package: None, name: Name { text, span: name.span }, arguments: &[] };
        self.arena.alloc(ast::Type { kind, constraint: None, span: name.span })
    }

    /// What the name at the head of a written type means.
    pub(crate) fn head_of(
        &mut self,
        file: &'a File<'a>,
        package: Option<&str>,
        name: Name<'a>,
    ) -> Result<Named, Unresolved<'a>> {
        let named = match package {
            Some(package) => self.type_in_package(file, package, name),
            None => self.type_named(file, name.text),
        }?;
        if self.recorder.is_on {
            self.note_type(file, name, named);
        }
        Ok(named)
    }

    fn type_in_package(&mut self, file: &File, package: &str, name: Name) -> Result<Named, Unresolved<'a>> {
        match (self.sources.find_in_package(file.id, package, name.text), name.text.strip_suffix('s')) {
            (Lookup::Missing, Some(singular)) => {
                let element = self.one_file(self.sources.find_in_package(file.id, package, singular))?;
                Ok(self.plural_of(file.id, element))
            }
            (lookup, _) => self.one_file(lookup).map(|found| self.named_by(file.id, found)),
        }
    }

    pub(crate) fn resolve(&mut self, scope: TypeScope<'a>, written: &ast::Type<'a>) -> Result<TypeId, Problem<'a>> {
        let mut resolve_all = |parts: &[ast::Type<'a>]| {
            let parts = parts.iter().map(|part| self.deeper(|program| program.resolve(scope, part)));
            parts.collect::<Result<smallvec::SmallVec<[TypeId; 4]>, _>>()
        };
        let (package, name, arguments) = match written.kind {
            TypeKind::Named { package, name, arguments } => (package, name, resolve_all(arguments)?),
            TypeKind::Union(parts) => return resolve_all(parts).map(|parts| self.union_of(&parts)),
            TypeKind::Tuple(parts) => return resolve_all(parts).map(|parts| self.tuple_of(&parts)),
        };
        let file = scope.file;
        let template = match (name.text, &arguments[..], scope.generic) {
            ("Generic", [], Some(generic)) => return Ok(generic),
            ("Generics", [], Some(generic)) => return Ok(self.list_of(generic)),
            ("Mutable" | "Slow", &[inner], _) => return Ok(inner),
            ("Iterator", [_], _) => Template::List,
            _ => match self.head_of(file, package, name).map_err(|why| self.unresolved_type(file, name, why))? {
                Named::Template(template) => template,
                named if arguments.is_empty() => return Ok(self.type_without_arguments(named)),
                _ => return Err(self.problem(file, written.span, Error::TakesNoTypeArguments { name: name.text })),
            },
        };
        if arguments.is_empty() && self.template_of(scope.owner) == Some(template) {
            return Ok(scope.owner);
        }
        let count = self.type_argument_count(template);
        if arguments.len() != count {
            let (name, example) = (name.text, self.joined(vec!["Number"; count], ", "));
            let (is_short, count) = (arguments.len() < count, Counted(count, "type argument"));
            let error = if is_short {
                Error::MissingTypeArguments { name, count, example }
            } else {
                Error::ExtraTypeArguments { name, count, example }
            };
            return Err(self.problem(file, written.span, error));
        }
        self.instantiate(template, &arguments, (file, written.span))
    }

    pub(crate) fn unresolved_type(&mut self, file: &'a File<'a>, name: Name<'a>, why: Unresolved) -> Problem<'a> {
        if let Unresolved::Ambiguous(files) = why {
            let mut paths: Vec<&str> = files.iter().map(|&file| self.sources.source(file).path).collect();
            paths.sort_unstable();
            let folder = paths[0].rsplit(['/', '\\']).nth(1).unwrap_or("Package");
            let error = Error::AmbiguousType { name: name.text, paths: self.joined(paths, " or "), folder };
            return self.problem(file, name.span, error);
        }
        let written = file.text(name.span);
        let names = self.sources.type_names_for_hint(file.id);
        let irregular = [("ies", "y"), ("es", "")].iter().find_map(|(plural, singular)| {
            let element = format!("{}{singular}", name.text.strip_suffix(plural)?);
            names.contains(&element).then(|| Hint::IrregularPlural { element: self.keep(element) })
        });
        let plurals = names.iter().map(|name| Cow::Owned([name, "s"].concat()));
        let near = || nearest_name(name.text, names.iter().map(Cow::from).chain(plurals)).map(|near| self.keep(near));
        let (error, hint) = if written == name.text {
            let hint =
                irregular.or_else(|| foreign_hint(name.text)).or_else(|| Some(Hint::DidYouMean { name: near()? }));
            (Error::NoSuchType { name: written }, hint)
        } else if matches!(written, "self" | "this") {
            (Error::SelfParameter { name: written }, None)
        } else {
            let hint = irregular.unwrap_or_else(|| match near() {
                Some(near) => Hint::WriteTypeOrMeant { name: written, near },
                None => Hint::WriteType { name: written },
            });
            (Error::NoImpliedType { name: written, implied: name.text }, Some(hint))
        };
        self.problem_with_hint(file, name.span, error, self.left_out_hint(name.text).or(hint))
    }
}
