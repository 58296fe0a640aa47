//! How the values of each type lie in memory, and the runtime's shapes for the types that code needs.

use strict_abi::{Field, RecordShape, Representation, Shape, ShapeId};
use strict_analysis::types::{Type, TypeId, Types};

use crate::function::Run;

#[derive(Clone, Copy, Default)]
struct Known {
    representation: Option<Representation>,
    is_needed: bool,
    /// In `Shapes::slots`. Empty until it is asked for.
    slots: Run,
    counted_fields: u32,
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
            Type::Unknown | Type::Never | Type::Nothing => Shape::Nothing,
            Type::Number => Shape::Number,
            Type::Boolean => Shape::Boolean,
            Type::Character => Shape::Character,
            Type::Text => Shape::Text,
            Type::Error => Shape::Error,
            Type::List(element) => Shape::List { name: types.name(ty), element: self.need(element) },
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
        });
        RecordShape {
            name: types.declared_name(ty).to_owned(),
            fields: fields.collect(),
            transparent: types.is_transparent(ty),
            own_text: layout.own_text,
            shows_field_alone: layout.shows_field_alone,
            names_fields: layout.names_fields,
        }
    }
}
