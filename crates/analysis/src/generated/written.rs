//! A type as it was written. Only that tells an enum from the Numbers or Texts that its values are.

use strict_syntax::Span;
use strict_syntax::ast::{self, Constraint, Declaration, TypeKind};

use crate::body::Checker;
use crate::declarations::Named;
use crate::program::Program;
use crate::sources::FileId;
use crate::types::TypeId;

#[derive(Clone, Copy)]
pub enum Written<'a> {
    Unknown,
    Enum(FileId),
    Type(&'a ast::Type<'a>),
}

impl<'a> Written<'a> {
    pub fn of(program: &Program<'a>, declaration: &Declaration<'a>) -> Self {
        match (declaration.declared, declaration.default) {
            (Some(written), _) => Written::Type(written),
            (None, None) => Written::Type(program.implied_type(declaration.name)),
            (None, Some(_)) => Written::Unknown,
        }
    }

    /// For an element with a constraint, where its type is written, and that constraint.
    pub fn constraint(self) -> Option<(Span, &'a Constraint<'a>)> {
        let Written::Type(written) = self else { return None };
        Some((written.span, written.constraint?))
    }

    /// What it means, if it is a name alone.
    pub fn head(self, checker: &mut Checker<'_, 'a>) -> Option<Named> {
        match self {
            Written::Enum(file) => Some(Named::Constants(file)),
            Written::Type(&ast::Type { kind: TypeKind::Named { package, name, arguments: [] }, .. })
                if !matches!(name.text, "Generic" | "Generics" | "Other") =>
            {
                checker.program.head_of(checker.file, package, name).ok()
            }
            _ => None,
        }
    }

    /// How an element, a key, a value or a part of a tuple was written.
    pub fn part(self, checker: &mut Checker<'_, 'a>, position: usize) -> Self {
        if let Some(Named::Plural(_, Some(file))) = self.head(checker) {
            return Written::Enum(file);
        }
        let Written::Type(written) = self else { return Written::Unknown };
        let (TypeKind::Named { arguments: parts, .. } | TypeKind::Tuple(parts)) = written.kind else {
            return Written::Unknown;
        };
        parts.get(position).map_or(Written::Unknown, Written::Type)
    }

    pub fn alternative(self, checker: &mut Checker<'_, 'a>, alternative: TypeId) -> Self {
        let Written::Type(ast::Type { kind: TypeKind::Union(parts), .. }) = self else { return Written::Unknown };
        let scope = checker.program.scope_of(checker.file, checker.owner);
        let mut matching = parts.iter().filter(|part| checker.program.resolve(scope, part) == Ok(alternative));
        match (matching.next(), matching.next()) {
            (Some(only), None) => Written::Type(only),
            _ => Written::Unknown,
        }
    }
}
