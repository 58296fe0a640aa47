//! Paths. All their checks come first, so that the change of a place cannot fail and has no use for the old root.

use strict_ir::{FunctionId, Operand, Step};
use strict_runtime::Placement;
use strict_runtime::Representation::{self, Counted, Number, Plain};
use strict_runtime::native::Service;
use strict_runtime::{NONE, Primitive, ShapeId, UNSET_OBJECT, UNSET_PLAIN};

use super::body::Body;
use crate::graph::Value;
use crate::operation::{Integer, Operation, Part};

impl Body<'_, '_> {
    pub fn load(&mut self, root: Operand, path: &[Step]) {
        let mut value = self.any_operand(root);
        for (position, &step) in path.iter().enumerate() {
            let goes_on = path[position + 1..].iter().any(|later| !later.stays());
            value = self.follow(value, step, if goes_on { Counted } else { self.result_representation() }).0;
        }
        self.give(value);
    }

    /// Gives what a step reaches, and the position that it found that at.
    fn follow(&mut self, from: Value, step: Step, reached: Representation) -> (Value, Option<Value>) {
        let value = match step {
            Step::Field(slot) => self.node(Operation::Field(slot), &[from], reached),
            Step::Element(index) => {
                let position = self.position(from, index);
                return (self.node(Operation::Element(Placement::WORD), &[from, position], reached), Some(position));
            }
            Step::Flat(index, place, shape) => {
                let position = self.position(from, index);
                self.load_flat([from, position], place, shape, reached)
            }
            Step::Whole(storage) if self.graph[from].operation == Operation::Widen(storage) => from,
            Step::Whole(storage) => {
                let number = self.graph.reinterpret(self.block, from, Number);
                let integer = self.node(Operation::ToInteger, &[number], Plain);
                self.node(Operation::Widen(storage), &[integer], Number)
            }
            Step::Key(key, shape) => {
                let entry = self.entry(from, key, shape);
                return (self.node(Operation::Entry, &[from, entry], reached), Some(entry));
            }
            Step::Character(index) => {
                let position = self.position(from, index);
                let code = self.node(Operation::Character, &[from, position], Plain);
                self.node(Operation::ToNumber, &[code], Number)
            }
            Step::Required(name, representation) => {
                let is_unset = self.is_word(from, if representation == Counted { UNSET_OBJECT } else { UNSET_PLAIN });
                let name = self.text(name);
                self.refuse(is_unset, true, Service::MemberNotSet, &[name]);
                from
            }
            Step::Present(shape) => {
                let (is_none, details) =
                    (self.is_word(from, NONE), [self.graph.word(NONE, Counted), self.shape(shape)]);
                self.refuse(is_none, true, Service::WrongType, &details);
                from
            }
            Step::Unbox(shape) => {
                let (is_box, shape) = (self.node(Operation::IsObject, &[from], Plain), self.shape(shape));
                self.refuse(is_box, false, Service::WrongType, &[from, shape]);
                let holds = self.has_shape(from, shape);
                self.refuse(holds, false, Service::WrongType, &[from, shape]);
                self.node(Operation::Payload, &[from], reached)
            }
            Step::Length => self.length(from),
            Step::Holds(shape) => self.holds(from, shape),
            Step::Bits => self.is_not_none(from),
        };
        (value, None)
    }

    pub fn length(&mut self, sequence: Value) -> Value {
        let length = self.node(Operation::Length, &[sequence], Plain);
        self.node(Operation::ToNumber, &[length], Number)
    }

    fn position(&mut self, sequence: Value, index: Operand) -> Value {
        let index = self.operand(index, Number);
        let whole = self.node(Operation::Truncate, &[index], Plain);
        let length = self.node(Operation::Length, &[sequence], Plain);
        let position = self.node(Operation::Position, &[whole, length], Plain);
        let exists = self.node(Integer::Below, &[position, length], Plain);
        self.refuse(exists, false, Service::IndexOutOfRange, &[index, length]);
        position
    }

    fn entry(&mut self, dictionary: Value, key: Operand, shape: ShapeId) -> Value {
        let key = self.any_operand(key);
        let ((entry, is_missing), shape) = (self.find_entry(dictionary, key, shape), self.shape(shape));
        self.refuse(is_missing, true, Service::KeyNotFound, &[key, shape]);
        entry
    }

    fn has_shape(&mut self, boxed: Value, shape: Value) -> Value {
        let held = self.node(Operation::Shape, &[boxed], Plain);
        self.node(Operation::Same, &[held, shape], Plain)
    }

    fn holds(&mut self, boxed: Value, shape: ShapeId) -> Value {
        let (is_box, shape) = (self.node(Operation::IsObject, &[boxed], Plain), self.shape(shape));
        self.choose(is_box, |this| this.has_shape(boxed, shape), |this| this.graph.integer(0))
    }

    pub fn store(&mut self, operands: &[Operand], path: &[Step], representation: Representation) {
        let (root, value) = (self.any_operand(operands[0]), self.operand(operands[1], representation));
        let (mut parts, mut inputs, mut container) = (Vec::new(), vec![root, value], root);
        let (&last, leading) = path.split_last().expect("a store has a place");
        for &step in leading {
            let (reached, position) = self.follow(container, step, Counted);
            container = reached;
            inputs.extend(position);
            parts.extend(part(step).map(|part| if matches!(part, Part::Key(_)) { Part::Entry } else { part }));
        }
        parts.extend(part(last));
        let changed = match last {
            Step::Key(key, shape) if parts.len() == 1 => {
                let inputs = [root, self.any_operand(key), value, self.shape(shape)];
                let inlined = self.on_dictionary(Primitive::DictionarySet, &inputs, shape, Counted);
                inlined.unwrap_or_else(|| self.node(Primitive::DictionarySet, &inputs, Counted))
            }
            Step::Flat(index, place, shape) => {
                inputs.push(self.position(container, index));
                for (place, stored) in self.flat_parts(value, place, shape) {
                    inputs[1] = stored;
                    let path = parts.iter().copied().chain([Part::Element(place)]).collect();
                    inputs[0] = self.node(Operation::Update(path), &inputs, Counted);
                }
                inputs[0]
            }
            _ => {
                inputs.extend(match last {
                    Step::Element(index) => Some(self.position(container, index)),
                    Step::Key(key, shape) => Some(self.key(key, shape)),
                    _ => None,
                });
                self.node(Operation::Update(parts.into()), &inputs, Counted)
            }
        };
        self.assign(operands[0].register().expect("a place starts at a register"), changed);
    }

    /// `reader` is a function that gets the root while it has the gap.
    pub fn forget(&mut self, root: Operand, path: &[Step], reader: Option<FunctionId>) {
        if let (Some(reader), Step::Field(slot)) = (reader, path[0])
            && self.builder.function(reader).1.fields_read >> slot & 1 != 0
        {
            return;
        }
        let mut inputs = vec![self.any_operand(root)];
        for &step in path {
            match step {
                Step::Element(index) => {
                    let index = self.operand(index, Number);
                    inputs.push(self.node(Operation::Truncate, &[index], Plain));
                }
                Step::Key(key, shape) => inputs.push(self.key(key, shape)),
                _ => {}
            }
        }
        let forgetful = self.node(Operation::Forget(path.iter().copied().filter_map(part).collect()), &inputs, Counted);
        self.assign(root.register().expect("a place starts at a register"), forgetful);
    }

    fn key(&mut self, key: Operand, dictionary: ShapeId) -> Value {
        self.builder.shapes.insert(dictionary);
        self.any_operand(key)
    }
}

fn part(step: Step) -> Option<Part> {
    match step {
        Step::Field(slot) => Some(Part::Field(slot)),
        Step::Element(_) => Some(Part::Element(Placement::WORD)),
        // It stands for a part for each of its Numbers and Booleans.
        Step::Flat(..) => None,
        Step::Key(_, shape) => Some(Part::Key(shape)),
        _ if step.stays() => None,
        _ => unreachable!("{step:?} is no step of a place"),
    }
}
