//! A Number loses its fraction where it is stored as a Byte. A search or a comparison never rounds it.

use strict_abi::Primitive;

use crate::body::Checker;
use crate::body::calls::arguments::Given;
use crate::declarations::Parameter;
use crate::tree::{Kind, Node};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    /// The value on its way into a place of the type.
    pub fn cut_for_byte(&mut self, value: Node<'a>, place: TypeId) -> Node<'a> {
        let is_whole = matches!(value.kind, Kind::Number(number) if number.fract() == 0.0);
        if value.ty != TypeId::NUMBER || is_whole || !self.program.is_base_type(place, "Byte") {
            return value;
        }
        Node { span: value.span, ..self.tree.primitive(Primitive::NumberFloor, &[value]) }
    }

    /// For the arguments that fill the members of `ty`.
    pub fn cut_for_bytes(&mut self, ty: TypeId, members: &[Parameter<'a>], given: &mut [Given<'a>]) {
        for (position, argument) in given.iter_mut().enumerate() {
            let member = match argument.name {
                Some(name) => members.iter().find(|member| member.name == name.text),
                None => members.get(position),
            };
            // The one member of a Byte itself is a Number.
            let place = member.and_then(|member| member.wanted.exact()).filter(|&place| place != TypeId::NUMBER);
            argument.node = self.cut_for_byte(argument.node, place.unwrap_or(ty));
        }
    }
}
