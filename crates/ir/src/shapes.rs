//! How the values of each type lie in memory, and the runtime's shapes for the types that code needs.

use strict_abi::{Field, RecordShape, Representation, Shape, ShapeId};
use strict_abi::{MOST_FLAT_FIELDS, Placement, Storage};
use strict_analysis::types::{self, Type, TypeId, Types};

use crate::function::Run;

#[derive(Clone, Copy, Default)]
struct Known {
    representation: Option<Representation>,
    is_needed: bool,
    /// In `Shapes::slots`. Empty until it is asked for.
    slots: Run,
    counted_fields: u32,
    flat: Option<Option<Flat>>,
}

/// How a value without counted parts lies in a flat list.
#[derive(Clone, Copy)]
pub(crate) struct Flat {
    pub storage: Storage,
    size: u8,
    /// Its Numbers and Booleans, at any depth.
    parts: u8,
    /// Whether one of them may be unset where the list has no way to say so.
    pub may_be_unset: bool,
}

impl Flat {
    fn single(storage: Storage) -> Flat {
        Flat { storage, size: storage.size(), parts: 1, may_be_unset: false }
    }
}

#[derive(Default)]
pub(crate) struct Shapes {
    known: Vec<Known>,
    slots: Vec<u32>,
    new: Vec<TypeId>,
}

impl Shapes {
    #[inline]
    fn known(&mut self, ty: TypeId) -> &mut Known {
        let position = ty.0 as usize;
        if self.known.len() <= position {
            self.known.resize(position + 64, Known::default());
        }
        &mut self.known[position]
    }

    #[inline]
    pub fn representation(&mut self, ty: TypeId, types: &Types) -> Representation {
        *self.known(ty).representation.get_or_insert_with(|| types.representation(ty))
    }

    /// The slot of each field in declaration order, and how many fields are counted. Those come first.
    pub fn slots(&mut self, record: TypeId, types: &Types) -> (&[u32], u32) {
        if self.known(record).slots.is_empty() {
            let fields = types.layout(record).fields;
            let is_counted = |ty| types.representation(ty) == Representation::Counted;
            let counted_fields = fields.iter().filter(|field| is_counted(field.ty)).count() as u32;
            let start = self.slots.len();
            let (mut next_counted, mut next_plain) = (0, counted_fields);
            for field in fields {
                let next = if is_counted(field.ty) { &mut next_counted } else { &mut next_plain };
                self.slots.push(*next);
                *next += 1;
            }
            let slots = Run::new(start, self.slots.len());
            let known = self.known(record);
            *known = Known { slots, counted_fields, ..*known };
        }
        let known = *self.known(record);
        (&self.slots[known.slots.range()], known.counted_fields)
    }

    pub fn flat(&mut self, ty: TypeId, types: &Types) -> Option<Flat> {
        if let Some(known) = self.known(ty).flat {
            return known;
        }
        let flat = match types.get(ty) {
            Type::Number | Type::Character => Some(Flat::single(Storage::Word)),
            Type::Boolean => Some(Flat::single(Storage::Boolean)),
            Type::Record(..) => stacker::maybe_grow(64 << 10, 1 << 20, || self.flat_record(ty, types)),
            _ => None,
        };
        *self.known(ty).flat.insert(flat)
    }

    fn flat_record(&mut self, ty: TypeId, types: &Types) -> Option<Flat> {
        let fields = types.layout(ty).fields;
        let mut whole = Flat { storage: Storage::Record, size: 0, parts: 0, may_be_unset: false };
        for field in fields {
            let member = self.flat_field(field, types)?;
            if usize::from(whole.parts + member.parts) > MOST_FLAT_FIELDS {
                return None;
            }
            whole.size += member.size;
            whole.parts += member.parts;
            whole.may_be_unset |= member.storage != Storage::Word && (field.required || member.may_be_unset);
            if types.is_transparent(ty) {
                whole.storage = member.storage;
            }
        }
        Some(whole).filter(|_| !fields.is_empty())
    }

    fn flat_field(&mut self, field: &types::Field, types: &Types) -> Option<Flat> {
        if field.storage == Storage::Word { self.flat(field.ty, types) } else { Some(Flat::single(field.storage)) }
    }

    /// The offset and the storage of a record's field in a flat list. They mean nothing if the record is never in one.
    pub fn flat_place(&mut self, record: TypeId, position: usize, types: &Types) -> (u8, Storage) {
        if self.flat(record, types).is_none() {
            return (0, Storage::Word);
        }
        let mut members = types.layout(record).fields.iter().filter_map(|field| self.flat_field(field, types));
        let offset = members.by_ref().take(position).map(|member| member.size).sum();
        (offset, members.next().expect("the record has the field").storage)
    }

    /// Where the elements of a list lie and what they are, if it is flat.
    pub fn flat_elements(&mut self, list: TypeId, types: &Types) -> Option<(Placement, TypeId)> {
        let Type::List(element) = types.get(types.unwrapped(list)) else { return None };
        let Flat { storage, size, .. } = self.flat(element, types).filter(|flat| flat.storage != Storage::Word)?;
        Some((Placement { stride: size, offset: 0, storage }, element))
    }

    /// The shape of what lies at a place in a flat list. Only that of a record is looked at.
    pub fn need_flat(&mut self, place: Placement, ty: TypeId) -> ShapeId {
        if place.storage == Storage::Record { self.need(ty) } else { ShapeId(ty.0) }
    }

    pub fn need(&mut self, ty: TypeId) -> ShapeId {
        if !std::mem::replace(&mut self.known(ty).is_needed, true) {
            self.new.push(ty);
        }
        ShapeId(ty.0)
    }

    pub fn take_new(&mut self, types: &Types) -> Vec<(ShapeId, Shape)> {
        let mut shapes = Vec::new();
        while let Some(ty) = self.new.pop() {
            shapes.push((ShapeId(ty.0), self.shape(ty, types)));
        }
        shapes
    }

    fn shape(&mut self, ty: TypeId, types: &Types) -> Shape {
        match types.get(ty) {
            Type::Unknown | Type::Never | Type::Nothing | Type::Method(..) => Shape::Nothing,
            Type::Number => Shape::Number,
            Type::Boolean => Shape::Boolean,
            Type::Character => Shape::Character,
            Type::Text => Shape::Text,
            Type::Decimal => Shape::Decimal,
            Type::Error => Shape::Error,
            Type::List(element) => Shape::List {
                name: types.name(ty),
                element: self.need(element),
                flat: self.flat_elements(ty, types).map(|(place, _)| place),
            },
            Type::Dictionary(key, mapped) => {
                Shape::Dictionary { name: types.name(ty), key: self.need(key), mapped: self.need(mapped) }
            }
            Type::Tuple(_) | Type::Record(..) => Shape::Record(self.record_shape(ty, types)),
            Type::Any | Type::Union(_) | Type::Trait(_) => {
                types.unboxed_optional(ty).map_or(Shape::Boxed, |inner| Shape::Optional(self.need(inner)))
            }
        }
    }

    fn record_shape(&mut self, ty: TypeId, types: &Types) -> RecordShape {
        let layout = types.layout(ty);
        let fields = layout.fields.iter().enumerate().map(|(position, field)| Field {
            name: field.name.to_owned(),
            shape: self.need(field.ty),
            representation: self.representation(field.ty, types),
            slot: self.slots(ty, types).0[position],
            exact: field.step.is_some(),
            required: field.required,
            offset: self.flat_place(ty, position, types).0,
            storage: self.flat_place(ty, position, types).1,
        });
        RecordShape {
            name: types.declared_name(ty).to_owned(),
            fields: fields.collect(),
            transparent: types.is_transparent(ty),
            own_text: layout.own_text,
            shows_field_alone: layout.shows_field_alone,
            names_fields: layout.names_fields,
            method: layout.method.map(String::from),
            is_set: layout.is_set,
        }
    }
}
