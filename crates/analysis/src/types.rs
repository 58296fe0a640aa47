//! The table of types. Equal types have equal ids.

use rustc_hash::FxHashMap;
use strict_abi::Representation;
use strict_abi::Storage;

use crate::sources::FileId;

/// Ids are dense, and a type's number is also that of its runtime shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u32);

impl TypeId {
    pub const UNKNOWN: TypeId = TypeId(0);
    pub const NEVER: TypeId = TypeId(1);
    pub const NOTHING: TypeId = TypeId(2);
    pub const NUMBER: TypeId = TypeId(3);
    pub const BOOLEAN: TypeId = TypeId(4);
    pub const CHARACTER: TypeId = TypeId(5);
    pub const TEXT: TypeId = TypeId(6);
    pub const ERROR: TypeId = TypeId(7);
    pub const ANY: TypeId = TypeId(8);
    pub const NUMBERS: TypeId = TypeId(9);
    pub const TEXTS: TypeId = TypeId(10);
    pub const CHARACTERS: TypeId = TypeId(11);
    pub const DECIMAL: TypeId = TypeId(12);
    /// `Error or None`: the error that a local holds instead of its value.
    pub const MAYBE_ERROR: TypeId = TypeId(13);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    /// The type of code with an error, which fits everywhere. No function that runs has it.
    Unknown,
    /// The type of code that does not finish: a return or an error.
    Never,
    /// No value; in a union, `None`.
    Nothing,
    Number,
    Boolean,
    /// Held as a Number. Its one field, `number`, is that same value.
    Character,
    Text,
    Decimal,
    Error,
    /// A value of any type, known only at run time: what an error carries.
    Any,
    List(TypeId),
    Dictionary(TypeId, TypeId),
    Tuple(&'a [TypeId]),
    /// At least two alternatives, sorted by id, none of them a union.
    Union(&'a [TypeId]),
    /// A declared type with its type arguments.
    Record(FileId, &'a [TypeId]),
    Trait(FileId),
    /// A method of a type, by its name. It has no values. As the argument of a `Record` of a trait's file, it makes the
    /// implementation that calls this method on the one value that it stores.
    Method(TypeId, &'a str),
}

impl<'a> Type<'a> {
    /// The types of a collection's elements, a tuple's parts or a union's alternatives.
    pub(crate) fn parts(self) -> impl Iterator<Item = TypeId> + use<'a> {
        let (own, listed): (_, &[TypeId]) = match self {
            Type::List(inner) | Type::Method(inner, _) => ([Some(inner), None], &[]),
            Type::Dictionary(key, mapped) => ([Some(key), Some(mapped)], &[]),
            Type::Tuple(parts) | Type::Union(parts) => ([None, None], parts),
            _ => ([None, None], &[]),
        };
        own.into_iter().flatten().chain(listed.iter().copied())
    }
}

/// What a record, tuple or Character stores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout<'a> {
    pub fields: &'a [Field<'a>],
    /// The type has its own `to Text`.
    pub own_text: bool,
    /// The only field is named after its type, so `to Text` shows it without brackets.
    pub shows_field_alone: bool,
    /// `Code` names the fields, because a `from` would take them by position.
    pub names_fields: bool,
    /// For a method that stands for a trait, its name. The only field is the instance that it is called on.
    pub method: Option<&'a str>,
    /// It is the library's Set, which is written as the keys of its only field.
    pub is_set: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// Empty in a tuple.
    pub name: &'a str,
    pub ty: TypeId,
    /// Cannot be omitted, and so is unset in the default instance.
    pub required: bool,
    /// The step that the number is rounded to.
    pub step: Option<f64>,
    /// What its constraint makes of a Number. Any other member has `Word`.
    pub storage: Storage,
    /// The position among the members in the file's outline.
    pub member: u32,
}

struct Entry<'a> {
    ty: Type<'a>,
    /// The declared name, for records and traits.
    name: &'a str,
    layout: Option<Layout<'a>>,
    /// For a transparent record, a short cut to what it wraps, past other wrappers.
    wrapped: TypeId,
    /// How deep type arguments nest in it.
    depth: u32,
}

pub struct Types<'a> {
    entries: Vec<Entry<'a>>,
    ids: FxHashMap<Type<'a>, TypeId>,
}

impl<'a> Types<'a> {
    pub(crate) fn new() -> Self {
        const CODE_POINT: Field = Field {
            name: "number",
            ty: TypeId::NUMBER,
            required: false,
            step: None,
            storage: Storage::Word,
            member: 0,
        };
        let mut types = Types { entries: Vec::with_capacity(64), ids: FxHashMap::default() };
        for ty in [
            Type::Unknown,
            Type::Never,
            Type::Nothing,
            Type::Number,
            Type::Boolean,
            Type::Character,
            Type::Text,
            Type::Error,
            Type::Any,
            Type::List(TypeId::NUMBER),
            Type::List(TypeId::TEXT),
            Type::List(TypeId::CHARACTER),
            Type::Decimal,
            Type::Union(&[TypeId::NOTHING, TypeId::ERROR]),
        ] {
            types.intern(ty, "");
        }
        types.set_layout(TypeId::CHARACTER, Layout { fields: &[CODE_POINT], ..Layout::default() });
        types
    }

    pub(crate) fn intern(&mut self, ty: Type<'a>, name: &'a str) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let arguments = if let Type::Record(_, arguments) = ty { arguments } else { &[] };
        let depth = ty.parts().chain(arguments.iter().copied()).map(|part| self.depth(part) + 1).max().unwrap_or(0);
        let id = TypeId(self.entries.len() as u32);
        self.entries.push(Entry { ty, name, layout: None, wrapped: id, depth });
        self.ids.insert(ty, id);
        id
    }

    pub fn get(&self, id: TypeId) -> Type<'a> {
        self.entries[id.0 as usize].ty
    }

    pub(crate) fn count(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn depth(&self, id: TypeId) -> u32 {
        self.entries[id.0 as usize].depth
    }

    pub(crate) fn known_layout(&self, id: TypeId) -> Option<Layout<'a>> {
        self.entries[id.0 as usize].layout
    }

    pub(crate) fn set_layout(&mut self, id: TypeId, layout: Layout<'a>) {
        if let [only] = layout.fields {
            self.entries[id.0 as usize].wrapped = self.unwrapped(only.ty);
        }
        self.entries[id.0 as usize].layout = Some(layout);
    }

    /// Complete for every type that a prepared function can meet.
    pub fn layout(&self, id: TypeId) -> Layout<'a> {
        self.known_layout(id).unwrap_or_default()
    }

    /// The name of a record or trait without its type arguments. Empty for other types.
    pub fn declared_name(&self, id: TypeId) -> &'a str {
        self.entries[id.0 as usize].name
    }

    /// Whether a value of the type is its one field's value, with no object around it.
    pub fn is_transparent(&self, id: TypeId) -> bool {
        // Around a union the object stays, or `None` inside the record would look like `None` in its place.
        matches!(self.layout(id).fields, [only] if !self.is_dynamic(only.ty))
    }

    /// For the implementation that a method makes of a trait, the method's type and its name.
    pub(crate) fn method_behind(&self, id: TypeId) -> Option<(TypeId, &'a str)> {
        match self.get(id) {
            Type::Record(_, &[only]) if let Type::Method(owner, name) = self.get(only) => Some((owner, name)),
            _ => None,
        }
    }

    /// Whether the type of a value is known only at run time.
    pub fn is_dynamic(&self, id: TypeId) -> bool {
        matches!(self.get(id), Type::Union(_) | Type::Trait(_) | Type::Any)
    }

    /// The type that remains when transparent records are taken off.
    pub fn unwrapped(&self, mut id: TypeId) -> TypeId {
        while self.is_transparent(id) {
            id = self.entries[id.0 as usize].wrapped;
        }
        id
    }

    pub fn representation(&self, id: TypeId) -> Representation {
        let id = self.unwrapped(id);
        match self.get(id) {
            Type::Number => Representation::Number,
            Type::Unknown | Type::Never | Type::Nothing | Type::Boolean => Representation::Plain,
            Type::Record(..) if self.layout(id).fields.is_empty() => Representation::Plain,
            _ => Representation::Counted,
        }
    }

    /// The `T` of a union `T or None` that needs no box, because a `T` is an object and so never looks like `None`.
    pub fn unboxed_optional(&self, id: TypeId) -> Option<TypeId> {
        match self.get(id) {
            Type::Union(&[TypeId::NOTHING, inner])
                if !self.is_dynamic(inner) && self.representation(inner) == Representation::Counted =>
            {
                Some(inner)
            }
            _ => None,
        }
    }

    /// The type as source text.
    pub fn name(&self, id: TypeId) -> String {
        let mut text = String::new();
        self.write_name(id, &mut text);
        text
    }

    fn write_name(&self, id: TypeId, text: &mut String) {
        // Tuples can double a name at each level.
        const LONGEST: usize = 2000;
        if text.len() > LONGEST {
            return;
        }
        let mut write = |open: &str, parts: &[TypeId], separator: &str, close: &str| {
            text.push_str(open);
            for (position, &part) in parts.iter().enumerate() {
                text.push_str(if position == 0 { "" } else { separator });
                self.write_name(part, text);
            }
            text.push_str(close);
        };
        match self.get(id) {
            Type::Unknown => text.push('?'),
            Type::Never | Type::Error => text.push_str("Error"),
            Type::Nothing => text.push_str("None"),
            Type::Number => text.push_str("Number"),
            Type::Boolean => text.push_str("Boolean"),
            Type::Character => text.push_str("Character"),
            Type::Text => text.push_str("Text"),
            Type::Decimal => text.push_str("Decimal"),
            Type::Any => text.push_str("Any"),
            Type::List(element) => write("List(", &[element], "", ")"),
            Type::Dictionary(key, mapped) => write("Dictionary(", &[key, mapped], ", ", ")"),
            Type::Tuple(parts) => write("(", parts, ", ", ")"),
            Type::Union(&[TypeId::NOTHING, ref rest @ ..]) => write("", rest, " or ", " or None"),
            Type::Union(parts) => write("", parts, " or ", ""),
            Type::Method(owner, name) => write("", &[owner], "", &format!(".{name}")),
            Type::Record(_, &[]) | Type::Trait(_) => text.push_str(self.declared_name(id)),
            Type::Record(_, arguments) => write(&format!("{}(", self.declared_name(id)), arguments, ", ", ")"),
        }
    }
}
