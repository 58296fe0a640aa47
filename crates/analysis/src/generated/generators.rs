//! Writes the code that draws a value of any type from a case's choices.

use rustc_hash::FxHashSet;
use strict_abi::Primitive;
use strict_syntax::ast::Declaration;
use xxhash_rust::xxh3::xxh3_64;

use crate::body::Checker;
use crate::body::scope::{Binding, BindingKind};
use crate::declarations::{FileKind, Named};
use crate::functions::{Checked, Key, Request};
use crate::generated::steering::{filtered, generated_element, generated_within_constraint};
use crate::generated::written::Written;
use crate::messages::{Culprit, Error};
use crate::tree::{Builder, Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// Reports a type that has a part for which there are no values to draw, and says whether all is well.
pub fn can_generate<'a>(checker: &mut Checker<'_, 'a>, whole: TypeId) -> bool {
    let checkpoint = checker.checkpoint();
    let (mut pending, mut seen) = (vec![(whole, Culprit(None))], FxHashSet::default());
    while let Some((ty, culprit)) = pending.pop().filter(|_| checker.is_sound_since(checkpoint)) {
        if !seen.insert(ty) {
            continue;
        }
        match checker.program.types.get(ty) {
            Type::Unknown => return false,
            Type::Error | Type::Never => {
                _ = checker.error(checker.tree.span, Error::CannotGenerateErrorValue { whole, culprit })
            }
            Type::Any => _ = checker.error(checker.tree.span, Error::CannotGenerateAny { whole, culprit }),
            Type::Record(..) | Type::Trait(_) => pending.extend(drawn_parts(checker, ty)),
            other => pending.extend(other.parts().map(|part| (part, culprit))),
        }
    }
    checker.is_sound_since(checkpoint)
}

/// The members of a record, or the results of a trait's methods, each with its name.
fn drawn_parts<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId) -> Vec<(TypeId, Culprit<'a>)> {
    let type_name = checker.program.types.declared_name(ty);
    let mut parts: Vec<_> = checker.members(ty).fields.iter().map(|field| (field.ty, field.name)).collect();
    let file = checker.program.file_of(ty).filter(|file| file.kind == FileKind::Trait);
    for (index, method) in (0..).zip(file.map_or(&[][..], |file| file.methods)) {
        let signature = checker.program.signature(ty, index);
        checker.adopt(signature.problems);
        parts.push((signature.result.or_unknown(), method.name.text));
    }
    parts.into_iter().map(|(part, name)| (part, Culprit(Some((type_name, name))))).collect()
}

/// The value that `draw` gives, with all its choices in one group.
fn grouped<'a>(
    checker: &mut Checker<'_, 'a>,
    ty: TypeId,
    draw: impl FnOnce(&mut Checker<'_, 'a>, &mut Steps<'a>) -> Node<'a>,
) -> Node<'a> {
    let mut steps = Steps::new();
    steps.push(checker.tree.primitive(Primitive::CaseOpen, &[label(&checker.tree, &checker.type_name(ty))]));
    let value = draw(checker, &mut steps);
    let value = checker.kept(value, &mut steps);
    steps.push(checker.tree.primitive(Primitive::CaseClose, &[]));
    checker.tree.after(steps, value)
}

/// Draws a value of a type that `can_generate` accepted. It makes exactly one choice or group.
pub fn generated<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId, written: Written<'a>) -> Node<'a> {
    if let Err(refusal) = checker.expand() {
        return refusal;
    }
    checker.deeper(|checker| match checker.program.types.get(ty) {
        Type::Number | Type::Text if let Some(Named::Constants(file)) = written.head(checker) => {
            let values = checker.constants_of(file);
            let list = checker.program.list_of(ty);
            picked(checker, checker.tree.list(&values, list), ty)
        }
        Type::Number => checker.tree.primitive_as(Primitive::CaseNumber, &[], ty),
        Type::Text => checker.tree.primitive_as(Primitive::CaseText, &[], ty),
        Type::Decimal => grouped(checker, ty, generated_decimal),
        Type::Character => checker.tree.primitive_as(Primitive::CaseCharacter, &[], ty),
        Type::Boolean => {
            checker.tree.same_number(pick(&checker.tree, checker.tree.number(2.0)), checker.tree.number(1.0))
        }
        Type::List(element) => generated_list(checker, ty, element, written),
        Type::Dictionary(key, mapped) => generated_dictionary(checker, ty, [key, mapped], written),
        Type::Tuple(parts) => generated_tuple(checker, ty, parts, written),
        Type::Union(alternatives) => generated_union(checker, ty, alternatives, written),
        Type::Record(..) | Type::Trait(_) => checker.call_helper(Key::Generator(ty), &[], ty),
        _ => grouped(checker, ty, |checker, _| checker.tree.nothing()),
    })
}

/// The digits of a Number. Now and then another is added, which gives more digits than any Number has.
fn generated_decimal<'a>(checker: &mut Checker<'_, 'a>, steps: &mut Steps<'a>) -> Node<'a> {
    const KINDS: f64 = 6.0;
    let number = checker.tree.primitive(Primitive::CaseNumber, &[]);
    let drawn = checker.number_to_decimal(number);
    let first = checker.kept(drawn, steps);
    let tree = &checker.tree;
    let is_long = tree.same_number(pick(tree, tree.number(KINDS)), tree.number(KINDS - 1.0));
    tree.choice(is_long, tree.primitive(Primitive::DecimalAdd, &[first, drawn]), first, TypeId::DECIMAL)
}

/// One of the list's elements.
pub fn picked<'a>(checker: &mut Checker<'_, 'a>, list: Node<'a>, element: TypeId) -> Node<'a> {
    let mut steps = Steps::new();
    let list = checker.kept(list, &mut steps);
    let position = pick(&checker.tree, checker.tree.primitive(Primitive::ListLength, &[list]));
    checker.tree.after(steps, checker.tree.element(list, position, element))
}

fn generated_list<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId, element: TypeId, written: Written<'a>) -> Node<'a> {
    let written = written.part(checker, 0);
    if ty == TypeId::NUMBERS
        && written.constraint().is_none()
        && !matches!(written.head(checker), Some(Named::Constants(_)))
    {
        return checker.tree.primitive_as(Primitive::CaseNumbers, &[], ty);
    }
    collected(checker, checker.tree.list(&[], ty), |checker, list| {
        let element = generated_element(checker, element, written);
        let mut steps = Steps::new();
        let element = checker.kept(element, &mut steps);
        checker.tree.after(steps, checker.tree.primitive_as(Primitive::ListAppend, &[list, element], ty))
    })
}

fn generated_dictionary<'a>(
    checker: &mut Checker<'_, 'a>,
    ty: TypeId,
    parts: [TypeId; 2],
    written: Written<'a>,
) -> Node<'a> {
    let pair = checker.program.tuple_of(&parts);
    collected(checker, checker.tree.node(Kind::EmptyDictionary, ty), |checker, table| {
        let mut steps = Steps::new();
        let pair = generated_tuple(checker, pair, &parts, written);
        let pair = checker.kept(pair, &mut steps);
        let arguments = [table, checker.field(pair, 0), checker.field(pair, 1)];
        checker.tree.after(steps, checker.tree.primitive_as(Primitive::DictionarySet, &arguments, ty))
    })
}

/// A collection that `grown` adds to as often as the chooser says.
fn collected<'a>(
    checker: &mut Checker<'_, 'a>,
    empty: Node<'a>,
    mut grown: impl FnMut(&mut Checker<'_, 'a>, Node<'a>) -> Node<'a>,
) -> Node<'a> {
    let mut steps = Steps::new();
    let collection = checker.tree.variable(empty, &mut steps);
    let length = checker.tree.primitive(Primitive::CaseList, &[label(&checker.tree, &checker.type_name(empty.ty))]);
    steps.push(checker.for_each_element(length, |checker, _| {
        let grown = grown(checker, collection);
        checker.tree.assign(collection, grown)
    }));
    steps.push(checker.tree.primitive(Primitive::CaseClose, &[]));
    checker.tree.after(steps, collection)
}

fn generated_tuple<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId, parts: &[TypeId], written: Written<'a>) -> Node<'a> {
    checker.members(ty);
    grouped(checker, ty, |checker, steps| {
        let part = |(position, &part)| {
            let written = written.part(checker, position);
            let value = generated_element(checker, part, written);
            checker.kept(value, steps)
        };
        let values: Steps = parts.iter().enumerate().map(part).collect();
        checker.tree.record(ty, &values)
    })
}

fn generated_union<'a>(
    checker: &mut Checker<'_, 'a>,
    ty: TypeId,
    alternatives: &[TypeId],
    written: Written<'a>,
) -> Node<'a> {
    let mut present: Vec<TypeId> = alternatives.iter().copied().filter(|&each| each != TypeId::NOTHING).collect();
    // No text that is drawn by chance would meet its constraint.
    present.retain(|&each| !checker.is_library_type(each, "JsonNumeral") || alternatives.len() <= 2);
    // The ids of declared types depend on the order of analysis.
    present.sort_by_cached_key(|&each| (each.min(TypeId::NUMBERS), checker.type_name(each)));
    // Its name does too.
    let names: Vec<String> = present.iter().map(|&each| checker.type_name(each)).collect();
    let mut steps = Steps::new();
    steps.push(checker.tree.primitive(Primitive::CaseOpen, &[label(&checker.tree, &(names.join(" or ") + "?"))]));
    let mut choosing = Steps::new();
    let picked = if present.len() > 1 {
        pick(&checker.tree, checker.tree.number(present.len() as f64))
    } else {
        checker.tree.number(0.0)
    };
    let picked = checker.kept(picked, &mut choosing);
    let mut value = None;
    for (position, &alternative) in present.iter().enumerate().rev() {
        let written = written.alternative(checker, alternative);
        let drawn = generated(checker, alternative, written);
        let drawn = checker.tree.widen(drawn, ty);
        value = Some(value.map_or(drawn, |rest| {
            checker.tree.choice(checker.tree.same_number(picked, checker.tree.number(position as f64)), drawn, rest, ty)
        }));
    }
    let mut value = checker.tree.after(choosing, value.expect("a union has an alternative besides None"));
    if present.len() < alternatives.len() {
        let is_present = checker.tree.primitive(Primitive::CaseIsPresent, &[]);
        value = checker.tree.choice(is_present, value, checker.tree.node(Kind::Nothing, ty), ty);
    }
    let value = checker.kept(value, &mut steps);
    steps.push(checker.tree.primitive(Primitive::CaseClose, &[]));
    checker.tree.after(steps, value)
}

/// The function that draws a value of the checker's own type, a record or a trait.
pub fn generator<'a>(checker: &mut Checker<'_, 'a>) -> Checked<'a> {
    let ty = checker.owner;
    let value = if checker.is_trait(ty) {
        generated_trait(checker, ty)
    } else if checker.has_constraints(ty, None) {
        let name = checker.type_name(ty);
        filtered(checker, ty, &name, &format!("the constraints of {name}"), |checker, steps| {
            let record = generated_members(checker, steps);
            (checker.constrained_record(record, None), checker.tree.boolean(true))
        })
    } else {
        grouped(checker, ty, generated_members)
    };
    checker.finish_helper(ty, value)
}

fn generated_members<'a>(checker: &mut Checker<'_, 'a>, steps: &mut Steps<'a>) -> Node<'a> {
    let mut values = Steps::new();
    for field in checker.members(checker.owner).fields {
        let member = checker.file.member(field.member);
        checker.tree.span = member.span;
        let value = generated_within_constraint(checker, &member.declaration, field.ty);
        let local = checker.tree.stored(value, steps);
        // The constraints of later members can now be steered by this one.
        checker.scope.push(Binding::new(member.declaration.name, BindingKind::Fixed, local));
        values.push(checker.tree.local(local));
    }
    checker.tree.record(checker.owner, &values)
}

/// The implementation is a record of the trait's own file, which stores only a number to tell it from others.
fn generated_trait<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId) -> Node<'a> {
    let implementation = checker.program.record(checker.file, &[]);
    checker.members(implementation);
    checker.provide_trait(implementation, ty);
    grouped(checker, ty, |checker, _| {
        let instance = checker.tree.record(implementation, &[checker.tree.primitive(Primitive::CaseInstance, &[])]);
        checker.tree.widen(instance, ty)
    })
}

/// A method of a generated trait. It draws its result, and gives the same one for the same arguments.
pub fn generated_answer<'a>(
    checker: &mut Checker<'_, 'a>,
    request: Request,
    implemented: TypeId,
    index: u32,
) -> Checked<'a> {
    let (method, signature) = (checker.file.method(index), checker.program.signature(implemented, index));
    let (title, result) = (checker.file.method_title(index), signature.result.or_unknown());
    checker.tree.span = method.header;
    let boxed = checker.tree.parameter(implemented);
    let arguments: Steps =
        signature.parameters.iter().map(|each| checker.tree.parameter(each.wanted.or_unknown())).collect();
    let mut steps = Steps::new();
    let instance = checker.field(checker.tree.narrow(boxed, checker.owner), 0);
    let instance = checker.kept(instance, &mut steps);
    let call = [&[instance, label(&checker.tree, checker.file.text(method.header))], &arguments[..]].concat();
    let call_type = checker.program.tuple_of(&call.iter().map(|part| part.ty).collect::<Vec<_>>());
    let key = checker.tree.primitive(Primitive::ValueHash, &[checker.tree.record(call_type, &call)]);
    steps.push(checker.tree.primitive(Primitive::CaseAnswer, &[key]));
    let declaration =
        Declaration { name: method.name, declared: method.result, default: None, constraint: method.result_constraint };
    let answer = match result {
        TypeId::NOTHING => checker.tree.nothing(),
        _ => generated_within_constraint(checker, &declaration, result),
    };
    let answer = checker.kept(answer, &mut steps);
    steps.push(checker.tree.primitive(Primitive::CaseClose, &[]));
    let mut words = checker.tree.code_of(boxed);
    words = checker.joined(words, checker.tree.text(&format!(".{title}")));
    for (position, &argument) in arguments.iter().enumerate() {
        words = joined_code(checker, words, if position == 0 { "(" } else { ", " }, argument);
    }
    words = checker.joined(words, checker.tree.text(if arguments.is_empty() { "" } else { ")" }));
    if result != TypeId::NOTHING {
        words = joined_code(checker, words, " is ", answer);
    }
    steps.push(noted(&checker.tree, instance, words));
    let body = checker.tree.after(steps, answer);
    checker.finish(request.function_kind(), None, method.line, result, body)
}

fn joined_code<'a>(checker: &mut Checker<'_, 'a>, words: Node<'a>, separator: &str, value: Node<'a>) -> Node<'a> {
    let words = checker.joined(words, checker.tree.text(separator));
    checker.joined(words, checker.tree.code_of(value))
}

/// Names a group of choices. It comes from a name, because ids depend on the order of analysis.
pub fn label<'a>(tree: &Builder<'a>, name: &str) -> Node<'a> {
    tree.number((xxh3_64(name.as_bytes()) >> 40) as f64)
}

fn pick<'a>(tree: &Builder<'a>, count: Node<'a>) -> Node<'a> {
    tree.primitive(Primitive::CasePick, &[count])
}

/// Tells the chooser, if it wants to know.
pub fn noted<'a>(tree: &Builder<'a>, instance: Node<'a>, words: Node<'a>) -> Node<'a> {
    let note = tree.primitive(Primitive::CaseNote, &[instance, words]);
    tree.when(tree.primitive(Primitive::CaseIsDescribed, &[]), note)
}
