//! Writes down one function or type so that different meanings never read alike.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use super::Part;
use crate::functions::Request;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{Callee, Count, Function, Kind, Node, Provision, Selector};
use crate::types::{Field, Layout, Type, TypeId};

#[derive(Default)]
pub(super) struct Description {
    pub bytes: Vec<u8>,
    /// In the order of their marks in `bytes`.
    pub references: Vec<Part>,
}

/// Keeps the bytes, so that all which has no id in it is written by its `Hash`.
impl Hasher for Description {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.bytes)
    }
}

impl Description {
    pub fn of(part: Part, program: &mut Program, identify: &dyn Fn(FileId) -> u128) -> Description {
        let mut description = Description::default();
        match part {
            Part::Function(id) => description.function(program.function(id), program),
            Part::Type(ty) => description.definition(ty, program, identify),
        }
        description
    }

    fn ty(&mut self, ty: TypeId) {
        // These have the same id in every program.
        if ty <= TypeId::MAYBE_ERROR {
            return self.bytes.push(ty.0 as u8);
        }
        self.bytes.push(u8::MAX);
        self.references.push(Part::Type(ty));
    }

    fn types(&mut self, types: &[TypeId]) {
        types.len().hash(self);
        types.iter().for_each(|&ty| self.ty(ty));
    }

    fn definition(&mut self, ty: TypeId, program: &Program, identify: &dyn Fn(FileId) -> u128) {
        let types = program.types();
        (b'T', types.declared_name(ty), discriminant(&types.get(ty))).hash(self);
        let mut parts: Vec<TypeId> = types.get(ty).parts().collect();
        match types.get(ty) {
            // The alternatives come in the order in which analysis happened to meet them.
            Type::Union(_) => parts.sort_by_cached_key(|&alternative| types.name(alternative)),
            Type::Record(file, arguments) => {
                parts.extend(arguments);
                identify(file).hash(self);
            }
            Type::Trait(file) => identify(file).hash(self),
            _ => {}
        }
        self.types(&parts);
        let Layout { fields, own_text, shows_field_alone, names_fields, method, is_set } = types.layout(ty);
        (own_text, shows_field_alone, names_fields, method, is_set).hash(self);
        for &Field { name, ty, required, step, storage, member: _ } in fields {
            (name, required, storage, step.map(f64::to_bits)).hash(self);
            self.ty(ty);
        }
    }

    pub fn function(&mut self, function: &Function, program: &mut Program) {
        let &Function { trace_name, kind, parameters, locals, result, body, provides, file: _, line: _, uses: _ } =
            function;
        (b'F', trace_name, kind, parameters, provides.len()).hash(self);
        self.types(locals);
        self.ty(result);
        for &Provision { ty, selector, function } in provides {
            self.ty(ty);
            self.selector(selector, program);
            self.references.push(Part::Function(function));
        }
        let mut pending = vec![body];
        while let Some(node) = pending.pop() {
            let waiting = pending.len();
            self.ty(node.ty);
            self.node(node, program);
            node.for_each_child(|child| pending.push(child));
            ((pending.len() - waiting) as u32).hash(self);
        }
    }

    fn selector(&mut self, selector: Selector, program: &mut Program) {
        let request = program.functions.request(selector);
        discriminant(&request).hash(self);
        let (owner, method) = match request {
            Request::OwnText | Request::Build => return,
            Request::Read(owner, method) | Request::Update(owner, method) | Request::Consume(owner, method) => {
                (owner, method)
            }
        };
        // By name, since a method added above it changes its position.
        let file = program.file_of(owner).expect("a trait has a file");
        let name = file.method(method).name.text;
        let earlier = file.overloads(program.declared(file, name).method).take_while(|&other| other != method);
        (name, earlier.count()).hash(self);
        self.ty(owner);
    }

    fn callee(&mut self, callee: Callee, program: &mut Program) {
        discriminant(&callee).hash(self);
        match callee {
            Callee::Function(function) => self.references.push(Part::Function(function)),
            Callee::Dynamic(selector) => self.selector(selector, program),
        }
    }

    /// Describes the node itself, without those below it.
    fn node(&mut self, node: &Node, program: &mut Program) {
        discriminant(&node.kind).hash(self);
        match node.kind {
            Kind::Number(number) => number.to_bits().hash(self),
            Kind::Boolean(truth) => truth.hash(self),
            Kind::Text(text) => text.hash(self),
            Kind::Local(local) | Kind::Try(local, _) | Kind::Count(&Count { counter: local, .. }) => local.hash(self),
            Kind::Constant(function) => self.references.push(Part::Function(function)),
            Kind::Copy(_, changes) => changes.iter().map(|&(field, _)| field).collect::<Vec<_>>().hash(self),
            Kind::Field(_, field) => field.hash(self),
            Kind::Holds(_, ty) => self.ty(ty),
            Kind::Primitive(primitive, _) => (primitive as u32).hash(self),
            Kind::Call(callee, _) => self.callee(callee, program),
            Kind::Update(callee, on_error, _) => {
                on_error.hash(self);
                self.callee(callee, program);
            }
            // Values, and then control flow, whose kind and children say it all.
            Kind::Nothing | Kind::Unset | Kind::EmptyDictionary | Kind::List(_) | Kind::Record(_) => {}
            Kind::Element(..) | Kind::Widen(_) | Kind::Narrow(_) | Kind::Assign(..) => {}
            Kind::Block(_) | Kind::Line(..) | Kind::If(_) | Kind::While(_) => {}
            Kind::Breakable(_) | Kind::Break | Kind::TailCall(_) | Kind::Return(_) | Kind::Raise(_) => {}
        }
    }
}
