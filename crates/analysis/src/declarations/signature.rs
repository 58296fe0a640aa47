//! The types of a method's parameters and result.

use strict_abi::Primitive;
use strict_syntax::ast::{self, Declaration, TypeKind};
use strict_syntax::limits;

use super::file::mentions_generic;
use super::{BodyKind, Builtin, File, FileKind, Named, Template, TypeScope};
use crate::checked::Problem;
use crate::functions::Key;
use crate::messages::Error;
use crate::program::Program;
use crate::types::{Type, TypeId};

pub(crate) struct Signature<'a> {
    pub parameters: &'a [Parameter<'a>],
    pub result: Wanted,
    /// The result is `Mutable(T)`: the method assigns to `value`.
    pub gives_changed_value: bool,
    pub primitive: Option<Primitive>,
    pub problems: &'a [Problem<'a>],
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter<'a> {
    pub name: &'a str,
    pub wanted: Wanted,
    pub optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    Exact(TypeId),
    /// `Generic`, or the result of `Name = expression`.
    Anything,
    /// `Generics` or a generic type's bare name.
    AnyOf(Template),
}

impl Wanted {
    pub fn exact(self) -> Option<TypeId> {
        match self {
            Wanted::Exact(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn or_unknown(self) -> TypeId {
        self.exact().unwrap_or(TypeId::UNKNOWN)
    }
}

impl Signature<'_> {
    pub fn is_generic(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.wanted.exact().is_none())
    }
}

impl<'a> Program<'a> {
    pub(crate) fn signature(&mut self, owner: TypeId, index: u32) -> &'a Signature<'a> {
        let resolve = |program: &mut Self| program.resolve_signature(owner, index);
        self.memoised_unless_cyclic(|memos| &mut memos.signatures, (owner, index), resolve).unwrap_or_else(|| {
            let file = self.file_of(owner).expect("a method's type has a file");
            let name = file.method(index).name;
            self.broken_signature(self.problem(file, name.span, Error::RecursiveDefault { name: name.text }))
        })
    }

    fn broken_signature(&self, problem: Problem<'a>) -> &'a Signature<'a> {
        let (result, problems) = (Wanted::Exact(TypeId::UNKNOWN), &*self.arena.alloc_slice_copy(&[problem]));
        self.arena.alloc(Signature { parameters: &[], result, gives_changed_value: false, primitive: None, problems })
    }

    fn resolve_signature(&mut self, owner: TypeId, index: u32) -> &'a Signature<'a> {
        let file = self.file_of(owner).expect("a method's type has a file");
        let method = file.method(index);
        if let Some(&diagnostic) = method.problem {
            return self.broken_signature(Problem::new(file.id, diagnostic));
        }
        if let Some(extra) = method.parameters.get(limits::PARAMETERS) {
            return self.broken_signature(self.problem(file, extra.name.span, Error::TooManyParameters));
        }
        let scope = self.scope_of(file, owner);
        let mut problems = Vec::new();
        let mut or_unknown = |wanted: Result<Wanted, Problem<'a>>| {
            wanted.map_err(|problem| problems.push(problem)).unwrap_or(Wanted::Exact(TypeId::UNKNOWN))
        };
        let parameters = self.arena.alloc_slice_fill_with(method.parameters.len(), |position| {
            let declaration = &method.parameters[position];
            let wanted = or_unknown(self.parameter_type(scope, index, position as u32));
            Parameter { name: declaration.name.text, wanted, optional: declaration.default.is_some() }
        });
        let changed = method.result.and_then(|result| match result.kind {
            TypeKind::Named { name: ast::Name { text: "Mutable", .. }, arguments: [inner], .. } => Some(inner),
            _ => None,
        });
        let mut result = match (changed.or(method.result), method.body) {
            _ if method.name.text == "from" => Wanted::Exact(owner),
            (Some(written), _) => or_unknown(self.wanted(scope, written)),
            (None, BodyKind::Expression(_)) => Wanted::Anything,
            (None, _) => Wanted::Exact(TypeId::NOTHING),
        };
        if changed.is_some() && self.template_of(owner).is_some_and(|own| result == Wanted::AnyOf(own)) {
            result = Wanted::Exact(owner);
        }
        if result == Wanted::Exact(TypeId::ERROR) && file.kind != FileKind::Builtin(Builtin::Error) {
            result = Wanted::Exact(TypeId::NEVER);
        }
        let gives_changed_value = changed.is_some() && result == Wanted::Exact(owner);
        let primitive = self.bind_primitive(file, owner, index, parameters, &mut result).unwrap_or_else(|problem| {
            problems.push(problem);
            None
        });
        let open = parameters.iter().position(|parameter| parameter.wanted.exact().is_none());
        if file.kind == FileKind::Trait && (open.is_some() || result.exact().is_none()) {
            let span = open.map_or(method.header, |position| method.parameters[position].name.span);
            problems.push(self.problem(file, span, Error::GenericInTrait));
        }
        let problems = self.arena.alloc_slice_copy(&problems);
        self.arena.alloc(Signature { parameters, result, gives_changed_value, primitive, problems })
    }

    /// Whether the method is checked anew for each set of types that it is used with.
    pub(crate) fn is_template(&mut self, owner: TypeId, index: u32) -> bool {
        self.signature(owner, index).is_generic() || self.template_of(owner).is_some()
    }

    pub(crate) fn scope_of(&self, file: &'a File<'a>, owner: TypeId) -> TypeScope<'a> {
        let generic = match self.types.get(owner) {
            Type::List(element) | Type::Record(_, &[element, ..]) => Some(element),
            _ => None,
        };
        TypeScope { file, owner, generic }
    }

    fn parameter_type(&mut self, scope: TypeScope<'a>, method: u32, parameter: u32) -> Result<Wanted, Problem<'a>> {
        let declaration = &scope.file.method(method).parameters[parameter as usize];
        if let (None, Some(default)) = (declaration.declared, declaration.default) {
            return Ok(Wanted::Exact(match default.kind {
                ast::ExpressionKind::Number(_) => TypeId::NUMBER,
                ast::ExpressionKind::Text(_) => TypeId::TEXT,
                ast::ExpressionKind::Boolean(_) => TypeId::BOOLEAN,
                _ => {
                    let default = self.functions.id(Key::ParameterDefault { owner: scope.owner, method, parameter });
                    self.inferred_result(default)?
                }
            }));
        }
        self.declared_type(scope, declaration)
    }

    /// The type of a parameter as written, or as its name implies.
    pub(crate) fn declared_type(
        &mut self,
        scope: TypeScope<'a>,
        declaration: &Declaration<'a>,
    ) -> Result<Wanted, Problem<'a>> {
        match declaration.declared {
            Some(written) => self.wanted(scope, written),
            None if declaration.name.text == "other" => Ok(Wanted::Exact(scope.owner)),
            None => self.wanted(scope, self.implied_type(declaration.name)),
        }
    }

    /// The types of the parameters before one, which its default may read. A generic one has none yet.
    pub(crate) fn earlier_parameters(&mut self, owner: TypeId, method: u32, parameter: u32) -> Vec<Option<TypeId>> {
        let file = self.file_of(owner).expect("a method's type has a file");
        let scope = self.scope_of(file, owner);
        (0..parameter).map(|earlier| self.parameter_type(scope, method, earlier).ok()?.exact()).collect()
    }

    fn wanted(&mut self, scope: TypeScope<'a>, written: &ast::Type<'a>) -> Result<Wanted, Problem<'a>> {
        // In the headers of List and Set `Generic` is the element type, so that arguments convert to it.
        if scope.file.kind == FileKind::Builtin(Builtin::List) || scope.file.is_base("Set") {
            return self.resolve(scope, written).map(Wanted::Exact);
        }
        let is_open = mentions_generic(written);
        if let TypeKind::Named { package, name, arguments } = written.kind
            && (is_open || arguments.is_empty())
        {
            match name.text {
                "Generic" => return Ok(Wanted::Anything),
                "Generics" | "Iterator" => return Ok(Wanted::AnyOf(Template::List)),
                _ => {}
            }
            match self.head_of(scope.file, package, name) {
                Ok(Named::Template(Template::Dictionary))
                    if scope.file.kind == FileKind::Builtin(Builtin::Dictionary) =>
                {
                    return Ok(Wanted::Exact(scope.owner));
                }
                Ok(Named::Template(template)) => return Ok(Wanted::AnyOf(template)),
                Ok(named) if !is_open => return Ok(Wanted::Exact(self.type_without_arguments(named))),
                _ => {}
            }
        }
        if is_open && scope.generic.is_none() {
            return Ok(Wanted::Anything);
        }
        self.resolve(scope, written).map(Wanted::Exact)
    }

    pub(crate) fn accepts_as_is(&self, wanted: Wanted, ty: TypeId) -> bool {
        match wanted {
            _ if matches!(ty, TypeId::UNKNOWN | TypeId::NEVER) => true,
            Wanted::Exact(exact) => exact == ty || exact == TypeId::UNKNOWN,
            Wanted::Anything => true,
            Wanted::AnyOf(template) => self.template_of(ty) == Some(template),
        }
    }

    pub(crate) fn wanted_name(&self, wanted: Wanted) -> String {
        match wanted {
            Wanted::Exact(ty) => self.types.name(ty),
            Wanted::Anything => "Generic".to_owned(),
            Wanted::AnyOf(Template::List) => "List".to_owned(),
            Wanted::AnyOf(Template::Dictionary) => "Dictionary".to_owned(),
            Wanted::AnyOf(Template::Record(file)) => self.sources.source(file).name.to_owned(),
        }
    }
}
