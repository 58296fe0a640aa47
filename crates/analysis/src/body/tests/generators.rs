//! Writes the code that draws a value of any type from a case's choices.

use rustc_hash::FxHashSet;
use strict_abi::Primitive;
use strict_syntax::ast::{self, Declaration, TypeKind};
use xxhash_rust::xxh3::xxh3_64;

use crate::body::Checker;
use crate::body::scope::{Binding, BindingKind};
use crate::declarations::{FileKind, Named, Wanted};
use crate::functions::{Checked, Key, Request};
use crate::messages::{Culprit, Error};
use crate::sources::FileId;
use crate::tree::{FunctionKind, Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// A type as it was written. Only that tells an enum from the Numbers or Texts that its values are.
#[derive(Clone, Copy)]
pub enum Written<'a> {
    Unknown,
    Enum(FileId),
    Type(&'a ast::Type<'a>),
}

impl<'a> Checker<'_, 'a> {
    pub fn written(&mut self, declaration: &Declaration<'a>) -> Written<'a> {
        match (declaration.declared, declaration.default) {
            (Some(written), _) => Written::Type(written),
            (None, None) => Written::Type(self.program.implied_type(declaration.name)),
            (None, Some(_)) => Written::Unknown,
        }
    }

    pub fn head(&mut self, written: Written<'a>) -> Option<Named> {
        match written {
            Written::Enum(file) => Some(Named::Constants(file)),
            Written::Type(&ast::Type { kind: TypeKind::Named { package, name, arguments: [] }, .. })
                if !matches!(name.text, "Generic" | "Generics" | "Other") =>
            {
                self.program.head_of(self.file, package, name).ok()
            }
            _ => None,
        }
    }

    /// How an element, a key, a value or a part of a tuple was written.
    pub fn written_part(&mut self, written: Written<'a>, position: usize) -> Written<'a> {
        match (self.head(written), written) {
            (Some(Named::Plural(_, Some(file))), _) => Written::Enum(file),
            (
                _,
                Written::Type(ast::Type {
                    kind: TypeKind::Named { arguments: parts, .. } | TypeKind::Tuple(parts),
                    ..
                }),
            ) => parts.get(position).map_or(Written::Unknown, Written::Type),
            _ => Written::Unknown,
        }
    }

    pub fn written_alternative(&mut self, written: Written<'a>, alternative: TypeId) -> Written<'a> {
        let Written::Type(ast::Type { kind: TypeKind::Union(parts), .. }) = written else { return Written::Unknown };
        let scope = self.program.scope_of(self.file, self.owner);
        let mut matching = parts.iter().filter(|part| self.program.resolve(scope, part) == Ok(alternative));
        match (matching.next(), matching.next()) {
            (Some(only), None) => Written::Type(only),
            _ => Written::Unknown,
        }
    }

    /// Reports a type that has a part for which there are no values to draw, and says whether all is well.
    pub fn can_generate(&mut self, whole: TypeId) -> bool {
        let problems = self.problems.len();
        let (mut pending, mut seen) = (vec![(whole, Culprit(None))], FxHashSet::default());
        while let Some((ty, culprit)) = pending.pop().filter(|_| self.problems.len() == problems) {
            if !seen.insert(ty) {
                continue;
            }
            match self.program.types.get(ty) {
                Type::Unknown => return false,
                Type::Error | Type::Never => _ = self.error(self.span, Error::CannotGenerateError { whole, culprit }),
                Type::Any => _ = self.error(self.span, Error::CannotGenerateAny { whole, culprit }),
                Type::Record(..) | Type::Trait(_) => pending.extend(self.drawn_parts(ty)),
                other => pending.extend(other.parts().map(|part| (part, culprit))),
            }
        }
        self.problems.len() == problems
    }

    /// The members of a record, or the results of a trait's methods, each with its name.
    fn drawn_parts(&mut self, ty: TypeId) -> Vec<(TypeId, Culprit<'a>)> {
        let type_name = self.program.types.declared_name(ty);
        let mut parts: Vec<_> = self.members(ty).fields.iter().map(|field| (field.ty, field.name)).collect();
        let file = self.program.file_of(ty).filter(|file| file.kind == FileKind::Trait);
        for (index, method) in (0..).zip(file.map_or(&[][..], |file| file.methods)) {
            let signature = self.program.signature(ty, index);
            self.adopt(signature.problems);
            parts.push((signature.result.exact().unwrap_or(TypeId::UNKNOWN), method.name.text));
        }
        parts.into_iter().map(|(part, name)| (part, Culprit(Some((type_name, name))))).collect()
    }

    pub fn ask(&self, primitive: Primitive, ty: TypeId) -> Node<'a> {
        self.primitive(primitive, &[], ty)
    }

    /// Comes from a name, because ids depend on the order of analysis.
    pub fn label(&self, name: &str) -> Node<'a> {
        self.number((xxh3_64(name.as_bytes()) >> 40) as f64)
    }

    /// The value that `draw` gives, with all its choices in one group.
    fn grouped(&mut self, ty: TypeId, draw: impl FnOnce(&mut Self, &mut Steps<'a>) -> Node<'a>) -> Node<'a> {
        let mut steps = Steps::new();
        steps.push(self.primitive(Primitive::CaseOpen, &[self.label(&self.type_name(ty))], TypeId::NUMBER));
        let value = draw(self, &mut steps);
        let value = self.kept(value, &mut steps);
        steps.push(self.ask(Primitive::CaseClose, TypeId::NOTHING));
        self.after(steps, value)
    }

    /// Draws a value of a type that `can_generate` accepted. It makes exactly one choice or group.
    pub fn generated(&mut self, ty: TypeId, written: Written<'a>) -> Node<'a> {
        if let Err(refusal) = self.expand() {
            return refusal;
        }
        self.deeper(|checker| match checker.program.types.get(ty) {
            Type::Number | Type::Text if let Some(Named::Constants(file)) = checker.head(written) => {
                let file = checker.program.file(file);
                let members = 0..file.members.len() as u32;
                let values: Steps = members.map(|member| checker.constant(file, member)).collect();
                let list = checker.program.list_of(ty);
                checker.picked(checker.node(Kind::List(checker.slice(&values)), list), ty)
            }
            Type::Number => checker.ask(Primitive::CaseNumber, ty),
            Type::Text => checker.ask(Primitive::CaseText, ty),
            Type::Character => checker.ask(Primitive::CaseCharacter, ty),
            Type::Boolean => checker.is_position(checker.pick(checker.number(2.0)), 1),
            Type::List(element) => checker.generated_list(ty, element, written),
            Type::Dictionary(key, mapped) => checker.generated_dictionary(ty, [key, mapped], written),
            Type::Tuple(parts) => checker.generated_tuple(ty, parts, written),
            Type::Union(alternatives) => checker.generated_union(ty, alternatives, written),
            Type::Record(..) | Type::Trait(_) => {
                let generator = checker.use_function(Key::Generator(ty));
                checker.call(generator, &[], ty)
            }
            _ => checker.grouped(ty, |checker, _| checker.nothing()),
        })
    }

    fn pick(&self, count: Node<'a>) -> Node<'a> {
        self.primitive(Primitive::CasePick, &[count], TypeId::NUMBER)
    }

    fn is_position(&self, picked: Node<'a>, position: usize) -> Node<'a> {
        self.primitive(Primitive::NumberEqual, &[picked, self.number(position as f64)], TypeId::BOOLEAN)
    }

    /// One of the list's elements.
    pub fn picked(&mut self, list: Node<'a>, element: TypeId) -> Node<'a> {
        let mut steps = Steps::new();
        let list = self.kept(list, &mut steps);
        let position = self.pick(self.primitive(Primitive::ListLength, &[list], TypeId::NUMBER));
        self.after(steps, self.element(list, position, element))
    }

    fn generated_list(&mut self, ty: TypeId, element: TypeId, written: Written<'a>) -> Node<'a> {
        let written = self.written_part(written, 0);
        if ty == TypeId::NUMBERS && !matches!(self.head(written), Some(Named::Constants(_))) {
            return self.ask(Primitive::CaseNumbers, ty);
        }
        self.collected(self.node(Kind::List(&[]), ty), |checker, list| {
            let element = checker.generated(element, written);
            let mut steps = Steps::new();
            let element = checker.kept(element, &mut steps);
            checker.after(steps, checker.primitive(Primitive::ListAppend, &[list, element], ty))
        })
    }

    fn generated_dictionary(&mut self, ty: TypeId, parts: [TypeId; 2], written: Written<'a>) -> Node<'a> {
        let pair = self.program.tuple_of(&parts);
        self.collected(self.node(Kind::EmptyDictionary, ty), |checker, table| {
            let mut steps = Steps::new();
            let pair = checker.generated_tuple(pair, &parts, written);
            let pair = checker.kept(pair, &mut steps);
            let arguments = [table, checker.field(pair, 0), checker.field(pair, 1)];
            checker.after(steps, checker.primitive(Primitive::DictionarySet, &arguments, ty))
        })
    }

    /// A collection that `grown` adds to as often as the chooser says.
    fn collected(&mut self, empty: Node<'a>, mut grown: impl FnMut(&mut Self, Node<'a>) -> Node<'a>) -> Node<'a> {
        let mut steps = Steps::new();
        let collection = self.stored(empty, &mut steps);
        let collection = self.local(collection);
        let length = self.primitive(Primitive::CaseList, &[self.label(&self.type_name(empty.ty))], TypeId::NUMBER);
        steps.push(self.for_each_element(length, |checker, _| {
            let grown = grown(checker, collection);
            checker.assign(collection, grown)
        }));
        steps.push(self.ask(Primitive::CaseClose, TypeId::NOTHING));
        self.after(steps, collection)
    }

    fn generated_tuple(&mut self, ty: TypeId, parts: &[TypeId], written: Written<'a>) -> Node<'a> {
        self.members(ty);
        self.grouped(ty, |checker, steps| {
            let part = |(position, &part)| {
                let written = checker.written_part(written, position);
                let value = checker.generated(part, written);
                checker.kept(value, steps)
            };
            let values: Steps = parts.iter().enumerate().map(part).collect();
            checker.record(ty, &values)
        })
    }

    fn generated_union(&mut self, ty: TypeId, alternatives: &[TypeId], written: Written<'a>) -> Node<'a> {
        let mut present: Vec<TypeId> = alternatives.iter().copied().filter(|&each| each != TypeId::NOTHING).collect();
        // No text that is drawn by chance would meet its constraint.
        present.retain(|&each| !self.is_library_type(each, "JsonNumeral") || alternatives.len() <= 2);
        // The ids of declared types depend on the order of analysis.
        present.sort_by_cached_key(|&each| (each.min(TypeId::NUMBERS), self.type_name(each)));
        // Its name does too.
        let names: Vec<String> = present.iter().map(|&each| self.type_name(each)).collect();
        let mut steps = Steps::new();
        steps.push(self.primitive(Primitive::CaseOpen, &[self.label(&(names.join(" or ") + "?"))], TypeId::NUMBER));
        let mut choosing = Steps::new();
        let picked = if present.len() > 1 { self.pick(self.number(present.len() as f64)) } else { self.number(0.0) };
        let picked = self.kept(picked, &mut choosing);
        let mut value = None;
        for (position, &alternative) in present.iter().enumerate().rev() {
            let written = self.written_alternative(written, alternative);
            let drawn = self.generated(alternative, written);
            let drawn = self.widen(drawn, ty);
            value = Some(value.map_or(drawn, |rest| self.choice(self.is_position(picked, position), drawn, rest, ty)));
        }
        let mut value = self.after(choosing, value.expect("a union has an alternative besides None"));
        if present.len() < alternatives.len() {
            let is_present = self.ask(Primitive::CaseIsPresent, TypeId::BOOLEAN);
            value = self.choice(is_present, value, self.node(Kind::Nothing, ty), ty);
        }
        let value = self.kept(value, &mut steps);
        steps.push(self.ask(Primitive::CaseClose, TypeId::NOTHING));
        self.after(steps, value)
    }

    /// The function that draws a value of the checker's own type, a record or a trait.
    pub fn generator(&mut self) -> Checked<'a> {
        let ty = self.owner;
        let value = if self.is_trait(ty) {
            self.generated_trait(ty)
        } else if self.has_constraints(ty, None) {
            let name = self.type_name(ty);
            self.filtered(ty, &name, &format!("the constraints of {name}"), |checker, steps| {
                let record = checker.generated_members(steps);
                (checker.constrained_record(record, None), checker.boolean(true))
            })
        } else {
            self.grouped(ty, Self::generated_members)
        };
        self.finish(FunctionKind::Plain, None, 1, ty, value)
    }

    fn generated_members(&mut self, steps: &mut Steps<'a>) -> Node<'a> {
        let mut values = Steps::new();
        for field in self.members(self.owner).fields {
            let member = self.file.member(field.member);
            self.span = member.span;
            let value = self.generated_within_constraint(&member.declaration, field.ty);
            let local = self.stored(value, steps);
            // The constraints of later members can now be steered by this one.
            self.scope.push(Binding::new(member.declaration.name, BindingKind::Fixed, local));
            values.push(self.local(local));
        }
        self.record(self.owner, &values)
    }

    /// The implementation is a record of the trait's own file, which stores only a number to tell it from others.
    fn generated_trait(&mut self, ty: TypeId) -> Node<'a> {
        let implementation = self.program.record(self.file, &[]);
        self.members(implementation);
        self.provide_trait(implementation, ty);
        self.grouped(ty, |checker, _| {
            let instance = checker.record(implementation, &[checker.ask(Primitive::CaseInstance, TypeId::NUMBER)]);
            checker.widen(instance, ty)
        })
    }

    /// A method of a generated trait. It draws its result, and gives the same one for the same arguments.
    pub fn generated_answer(&mut self, request: Request, implemented: TypeId, index: u32) -> Checked<'a> {
        let (method, signature) = (self.file.method(index), self.program.signature(implemented, index));
        let exact = |wanted: Wanted| wanted.exact().unwrap_or(TypeId::UNKNOWN);
        let (title, result) = (self.file.method_title(index), exact(signature.result));
        self.span = method.header;
        let boxed = self.new_parameter(implemented);
        let locals: Vec<_> = signature.parameters.iter().map(|each| self.new_parameter(exact(each.wanted))).collect();
        let arguments: Steps = locals.iter().map(|&local| self.local(local)).collect();
        let mut steps = Steps::new();
        let instance = self.field(self.narrow(self.local(boxed), self.owner), 0);
        let instance = self.kept(instance, &mut steps);
        let call = [&[instance, self.label(self.file.text(method.header))], &arguments[..]].concat();
        let call_type = self.program.tuple_of(&call.iter().map(|part| part.ty).collect::<Vec<_>>());
        let key = self.primitive(Primitive::ValueHash, &[self.record(call_type, &call)], TypeId::NUMBER);
        steps.push(self.primitive(Primitive::CaseAnswer, &[key], TypeId::NOTHING));
        let declaration = Declaration {
            name: method.name,
            declared: method.result,
            default: None,
            constraint: method.result_constraint,
        };
        let answer = match result {
            TypeId::NOTHING => self.nothing(),
            _ => self.generated_within_constraint(&declaration, result),
        };
        let answer = self.kept(answer, &mut steps);
        steps.push(self.ask(Primitive::CaseClose, TypeId::NOTHING));
        let mut words = self.code_of(self.local(boxed));
        words = self.joined(words, self.text(&format!(".{title}")));
        for (position, &argument) in arguments.iter().enumerate() {
            words = self.joined_code(words, if position == 0 { "(" } else { ", " }, argument);
        }
        words = self.joined(words, self.text(if arguments.is_empty() { "" } else { ")" }));
        if result != TypeId::NOTHING {
            words = self.joined_code(words, " is ", answer);
        }
        steps.push(self.noted(instance, words));
        let body = self.after(steps, answer);
        self.finish(request.function_kind(), None, method.line, result, body)
    }

    fn joined_code(&mut self, words: Node<'a>, separator: &str, value: Node<'a>) -> Node<'a> {
        let (words, code) = (self.joined(words, self.text(separator)), self.code_of(value));
        self.joined(words, code)
    }

    /// Tells the chooser, if it wants to know.
    pub fn noted(&self, instance: Node<'a>, words: Node<'a>) -> Node<'a> {
        let note = self.primitive(Primitive::CaseNote, &[instance, words], TypeId::NOTHING);
        self.when(self.ask(Primitive::CaseIsDescribed, TypeId::BOOLEAN), note)
    }
}
