//! Ties a method that ends in `primitive Name` to the runtime's table, and checks that the two agree.

use strict_abi::{Pattern, Primitive, ShapeArgument};

use super::{File, Parameter, Wanted};
use crate::checked::Problem;
use crate::messages::Error;
use crate::program::Program;
use crate::sources::Origin;
use crate::types::{Type, TypeId};

/// These primitives keep a protocol with code that only the compiler writes.
const INTERNAL_FAMILIES: [&str; 4] = ["Case", "Host", "Observe", "Record"];

/// Whether any header that fits the primitive's patterns is safe. `Any` fits all types, so it must be the one value
/// whose shape the primitive is given, unless `fits_json` checks it.
fn is_for_libraries(primitive: Primitive) -> bool {
    if matches!(primitive, Primitive::JsonRead | Primitive::JsonWrite) {
        return true;
    }
    let signature = primitive.signature();
    let described = usize::from(signature.shape == ShapeArgument::OfFirst);
    signature.parameters.iter().skip(described).all(|parameter| parameter.pattern != Pattern::Any)
        && (signature.result != Pattern::Any || primitive == Primitive::ErrorValue)
        // It needs exactly one text for each part that `ValueOwnTextParts` gave.
        && primitive != Primitive::ValueToTextWith
        && !INTERNAL_FAMILIES.iter().any(|family| primitive.name().starts_with(family))
}

impl<'a> Program<'a> {
    /// Fills in the generic types of the header from the primitive's signature.
    pub(super) fn bind_primitive(
        &mut self,
        file: &'a File<'a>,
        owner: TypeId,
        index: u32,
        parameters: &mut [Parameter<'a>],
        result: &mut Wanted,
    ) -> Result<Option<Primitive>, Problem<'a>> {
        let method = file.method(index);
        if file.source.origin == Origin::Project {
            return Ok(None);
        }
        let Some(block) = self.block(file, index) else { return Ok(None) };
        let mut last_line =
            file.text(block.span).trim_end().rsplit(['\n', '\r']).next().unwrap_or("").split_ascii_whitespace();
        let (Some("primitive"), Some(name), None) = (last_line.next(), last_line.next(), last_line.next()) else {
            return Ok(None);
        };
        let mismatch = |program: &Self, error| program.problem(file, method.header, error);
        let primitive = Primitive::named(name).filter(|&primitive| is_for_libraries(primitive));
        let primitive = primitive.ok_or_else(|| mismatch(self, Error::NoSuchPrimitive { name }))?;
        let signature = primitive.signature();
        let mut patterns = signature.parameters.iter().map(|parameter| parameter.pattern);
        let takes_instance = signature.parameters.len() == parameters.len() + 1;
        if !takes_instance && signature.parameters.len() != parameters.len() {
            return Err(mismatch(self, Error::PrimitiveArity { name }));
        }
        let first =
            if takes_instance { Some(owner) } else { parameters.first().and_then(|first| first.wanted.exact()) };
        let first = first.unwrap_or(TypeId::NOTHING);
        let mut instance = Wanted::Exact(owner);
        let wanted = takes_instance
            .then_some(&mut instance)
            .into_iter()
            .chain(parameters.iter_mut().map(|parameter| &mut parameter.wanted));
        let fits = wanted.zip(&mut patterns).all(|(wanted, pattern)| self.fits_pattern(wanted, pattern, first));
        // The value that an error carries is a box, so its `Any` is that very type.
        let is_described = primitive != Primitive::ErrorValue || *result == Wanted::Exact(TypeId::ANY);
        if !fits
            || !is_described
            || !self.fits_json(primitive, parameters, *result)
            || !self.is_collection_of(primitive, first)
            || !self.fits_pattern(result, signature.result, first)
        {
            return Err(mismatch(self, Error::PrimitiveTypes { name }));
        }
        Ok(Some(primitive))
    }

    /// Whether the values that a primitive reads or builds as JSON have the type that it takes them for.
    fn fits_json(&mut self, primitive: Primitive, parameters: &[Parameter<'a>], result: Wanted) -> bool {
        let json = match (primitive, parameters, result.exact()) {
            (Primitive::JsonRead, [_, examples], Some(json)) if examples.wanted.exact() == Some(self.list_of(json)) => {
                Some(json)
            }
            (Primitive::JsonWrite, [json, _, _], _) => json.wanted.exact(),
            (Primitive::JsonRead | Primitive::JsonWrite, ..) => None,
            _ => return true,
        };
        let Some(json) = json else { return false };
        let [content] = self.members(json).fields else { return false };
        let Type::Union(kinds) = self.types.get(content.ty) else { return false };
        let plain = [TypeId::NOTHING, TypeId::NUMBER, TypeId::BOOLEAN, TypeId::TEXT];
        plain.iter().all(|kind| kinds.contains(kind))
            && kinds.iter().all(|&kind| match self.types.get(kind) {
                Type::List(item) | Type::Dictionary(TypeId::TEXT, item) => item == json,
                Type::Record(..) => self.stored_form(kind) == TypeId::TEXT,
                _ => plain.contains(&kind),
            })
    }

    /// `Pattern::Same` stands for a dictionary in the primitives that are named so, and for a list in all others.
    fn is_collection_of(&self, primitive: Primitive, first: TypeId) -> bool {
        let takes_collection = primitive.signature().parameters.iter().any(|it| it.pattern == Pattern::Same);
        let is_dictionary = matches!(self.types.get(first), Type::Dictionary(..));
        !takes_collection || is_dictionary == primitive.name().starts_with("Dictionary")
    }

    fn fits_pattern(&mut self, wanted: &mut Wanted, pattern: Pattern, first: TypeId) -> bool {
        let (key, element) = match self.types.get(first) {
            Type::List(element) => (TypeId::NEVER, element),
            Type::Dictionary(key, mapped) => (key, mapped),
            _ => (TypeId::NEVER, TypeId::NEVER),
        };
        let ty = match pattern {
            Pattern::Any => return true,
            Pattern::Nothing => TypeId::NOTHING,
            Pattern::Number | Pattern::Character => TypeId::NUMBER,
            Pattern::Boolean => TypeId::BOOLEAN,
            Pattern::Text => TypeId::TEXT,
            Pattern::Decimal => TypeId::DECIMAL,
            Pattern::Error => TypeId::ERROR,
            Pattern::Numbers => TypeId::NUMBERS,
            Pattern::Texts => TypeId::TEXTS,
            _ if element == TypeId::NEVER => return false,
            Pattern::Same => first,
            Pattern::Element => element,
            Pattern::Key => key,
            Pattern::Keys => self.list_of(key),
            Pattern::Elements => self.list_of(element),
        };
        let written = wanted.exact().unwrap_or(ty);
        *wanted = Wanted::Exact(written);
        written == ty || self.stored_form(written) == ty
    }

    /// The type with its wrappers taken off, also those of a list's elements.
    fn stored_form(&mut self, ty: TypeId) -> TypeId {
        self.members(ty);
        let ty = self.types.unwrapped(ty);
        let Type::List(element) = self.types.get(ty) else { return ty };
        self.members(element);
        self.list_of(self.types.unwrapped(element))
    }

    /// Whether the runtime can order values of the type, because no `<` of a program has a say.
    pub(crate) fn is_naturally_ordered(&mut self, ty: TypeId) -> bool {
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(part) = pending.pop() {
            match self.types.get(part) {
                _ if !seen.insert(part) => {}
                Type::Number | Type::Decimal | Type::Text | Type::Character => {}
                Type::List(element) => pending.push(element),
                Type::Tuple(parts) => pending.extend(parts),
                Type::Record(..)
                    if self.own_methods(part, "<").is_none()
                        && let Some(only) = self.only_field(part) =>
                {
                    pending.push(only.ty)
                }
                _ => return false,
            }
        }
        true
    }
}
