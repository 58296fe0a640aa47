//! Writes down one function or type so that different meanings never read alike.

use super::Part;
use crate::functions::Request;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{Callee, Function, FunctionId, FunctionKind, Kind, Node, OnError, Provision, Selector};
use crate::types::{Field, Layout, Type, TypeId};

#[derive(Default)]
pub(super) struct Description {
    pub bytes: Vec<u8>,
    /// In the order of their marks in `bytes`.
    pub references: Vec<Part>,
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

    fn number(&mut self, number: u32) {
        self.bytes.extend(number.to_le_bytes());
    }

    fn tagged(&mut self, tag: u8, number: u32) {
        self.bytes.push(tag);
        self.number(number);
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u32);
        self.bytes.extend(text.as_bytes());
    }

    fn ty(&mut self, ty: TypeId) {
        // These have the same id in every program.
        if ty <= TypeId::MAYBE_ERROR {
            return self.bytes.push(ty.0 as u8);
        }
        self.bytes.push(u8::MAX);
        self.references.push(Part::Type(ty));
    }

    fn types(&mut self, tag: u8, types: &[TypeId]) {
        self.tagged(tag, types.len() as u32);
        types.iter().for_each(|&ty| self.ty(ty));
    }

    fn refer(&mut self, tag: u8, function: FunctionId) {
        self.bytes.push(tag);
        self.references.push(Part::Function(function));
    }

    fn definition(&mut self, ty: TypeId, program: &Program, identify: &dyn Fn(FileId) -> u128) {
        let types = program.types();
        self.bytes.push(b'T');
        self.text(types.declared_name(ty));
        match types.get(ty) {
            Type::List(element) => self.types(0, &[element]),
            Type::Dictionary(key, mapped) => self.types(1, &[key, mapped]),
            Type::Tuple(parts) => self.types(2, parts),
            Type::Union(alternatives) => {
                // They come in the order in which analysis happened to meet them.
                let mut alternatives = alternatives.to_vec();
                alternatives.sort_by_cached_key(|&alternative| types.name(alternative));
                self.types(3, &alternatives);
            }
            Type::Record(file, arguments) => {
                self.types(4, arguments);
                self.bytes.extend(identify(file).to_le_bytes());
            }
            Type::Trait(file) => {
                self.types(5, &[]);
                self.bytes.extend(identify(file).to_le_bytes());
            }
            Type::Unknown | Type::Never | Type::Nothing | Type::Number | Type::Boolean => self.tagged(6, ty.0),
            Type::Character | Type::Text | Type::Error | Type::Any => self.tagged(6, ty.0),
        }
        let Layout { fields, own_text, shows_field_alone, names_fields } = types.layout(ty);
        self.bytes.extend([u8::from(own_text), u8::from(shows_field_alone), u8::from(names_fields)]);
        for &Field { name, ty, required, step, member: _ } in fields {
            self.text(name);
            self.ty(ty);
            self.bytes.extend([u8::from(required), u8::from(step.is_some())]);
            self.bytes.extend(step.unwrap_or_default().to_le_bytes());
        }
    }

    pub fn function(&mut self, function: &Function, program: &mut Program) {
        let &Function { trace_name, kind, parameters, locals, result, body, provides, file: _, line: _, uses: _ } =
            function;
        let (type_name, method) = trace_name.unwrap_or_default();
        self.bytes.push(b'F');
        self.text(type_name);
        self.text(method);
        let kind = match kind {
            FunctionKind::Plain => 0,
            FunctionKind::Constant => 1,
            FunctionKind::Updating(on_error) => 2 + on_error as u8,
        };
        self.tagged(kind, parameters);
        self.types(0, locals);
        self.ty(result);
        self.number(provides.len() as u32);
        for &Provision { ty, selector, function } in provides {
            self.ty(ty);
            self.selector(selector, program);
            self.refer(0, function);
        }
        let mut pending = vec![body];
        while let Some(node) = pending.pop() {
            let waiting = pending.len();
            self.ty(node.ty);
            self.node(node, program);
            node.for_each_child(|child| pending.push(child));
            self.number((pending.len() - waiting) as u32);
        }
    }

    fn selector(&mut self, selector: Selector, program: &mut Program) {
        let (tag, owner, method) = match program.functions.request(selector) {
            Request::OwnText => return self.bytes.push(0),
            Request::Build => return self.bytes.push(4),
            Request::Read(owner, method) => (1, owner, method),
            Request::Update(owner, method) => (2, owner, method),
            Request::Consume(owner, method) => (3, owner, method),
        };
        // By name, since a method added above it changes its position.
        let file = program.file_of(owner).expect("a trait has a file");
        let name = file.method(method).name.text;
        let earlier = file.overloads(program.declared(file, name).method).take_while(|&other| other != method);
        self.tagged(tag, earlier.count() as u32);
        self.text(name);
        self.ty(owner);
    }

    fn callee(&mut self, tag: u8, callee: Callee, program: &mut Program) {
        self.bytes.push(tag);
        match callee {
            Callee::Function(function) => self.refer(u8::MAX, function),
            Callee::Dynamic(selector) => self.selector(selector, program),
        }
    }

    /// Describes the node itself, without those below it.
    fn node(&mut self, node: &Node, program: &mut Program) {
        match node.kind {
            Kind::Nothing => self.bytes.push(0),
            Kind::Number(number) => {
                self.bytes.push(1);
                self.bytes.extend(number.to_le_bytes());
            }
            Kind::Boolean(truth) => self.bytes.push(2 + u8::from(truth)),
            Kind::Text(text) => {
                self.bytes.push(4);
                self.text(text);
            }
            Kind::Unset => self.bytes.push(5),
            Kind::Local(local) => self.tagged(6, local.0),
            Kind::Constant(function) => self.refer(7, function),
            Kind::List(_) => self.bytes.push(8),
            Kind::EmptyDictionary => self.bytes.push(9),
            Kind::Record(_) => self.bytes.push(10),
            Kind::Copy(_, changes) => {
                self.tagged(11, changes.len() as u32);
                changes.iter().for_each(|&(field, _)| self.number(field));
            }
            Kind::Field(_, field) => self.tagged(12, field),
            Kind::Element(..) => self.bytes.push(13),
            Kind::Widen(_) => self.bytes.push(14),
            Kind::Narrow(_) => self.bytes.push(15),
            Kind::Holds(_, ty) => self.types(16, &[ty]),
            Kind::Primitive(primitive, _) => self.tagged(17, primitive as u32),
            Kind::Call(callee, _) => self.callee(18, callee, program),
            Kind::Update(callee, OnError::Release, _) => self.callee(19, callee, program),
            Kind::Update(callee, OnError::HandBack, _) => self.callee(20, callee, program),
            Kind::TailCall(_) => self.bytes.push(21),
            Kind::Assign(..) => self.bytes.push(22),
            Kind::Block(_) => self.bytes.push(23),
            Kind::Line(..) => self.bytes.push(24),
            Kind::If(_) => self.bytes.push(25),
            Kind::While(_) => self.bytes.push(26),
            Kind::Count(count) => self.tagged(27, count.counter.0),
            Kind::Return(_) => self.bytes.push(28),
            Kind::Raise(_) => self.bytes.push(29),
            Kind::Try(local, _) => self.tagged(30, local.0),
        }
    }
}
