//! The functions that answer the calls which are chosen at run time.

use strict_abi::Primitive;

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::{Bound, Given};
use crate::body::values::conversion::Fit;
use crate::declarations::FileKind;
use crate::functions::{Checked, Mutation, Request};
use crate::generated::generators::generated_answer;
use crate::generated::hosting::{build_delivered, hosted_answer, is_hosted_implementation};
use crate::messages::Error;
use crate::tree::{Callee, Kind, Node, Selector, Steps};
use crate::types::TypeId;

pub fn dispatch<'a>(checker: &mut Checker<'_, 'a>, selector: Selector) -> Checked<'a> {
    let request = checker.program.functions.request(selector);
    if request == Request::Build {
        return build_delivered(checker);
    }
    let (Request::Read(implemented, method)
    | Request::Update(implemented, method)
    | Request::Consume(implemented, method)) = request
    else {
        let boxed = checker.tree.parameter(TypeId::ANY);
        let text = checker.text_of(checker.tree.narrow(boxed, checker.owner));
        return checker.finish_helper(TypeId::TEXT, text);
    };
    if let Some((_, name)) = checker.program.types.method_behind(checker.owner) {
        return answer_by_method(checker, request, implemented, name);
    }
    if is_hosted_implementation(checker) {
        return hosted_answer(checker, request, implemented, method);
    }
    if checker.file.kind == FileKind::Trait {
        return generated_answer(checker, request, implemented, method);
    }
    let required = checker.program.file_of(implemented).expect("a trait has a file");
    let signature = checker.program.signature(implemented, method);
    checker.adopt(signature.problems);
    let boxed = checker.tree.parameter(implemented);
    let parameters = signature.parameters.iter().map(|each| checker.tree.parameter(each.wanted.or_unknown()));
    let given: Vec<Given> = parameters.map(|node| Given { name: None, node }).collect();
    let result = signature.result.or_unknown();
    let name = required.method(method).name.text;
    let first =
        checker.program.own_methods(checker.owner, name).expect("an implementation defines each of the trait's names");
    let line = checker.file.method(first).line;
    checker.tree.span = checker.file.method(first).header;
    let mut overloads = checker.overloads(checker.owner, first);
    overloads.retain(|chosen| name != "to" || chosen.signature.result == signature.result);
    let chosen = if overloads.is_empty() { None } else { checker.choose(&overloads, &given).ok() };
    let body = chosen.and_then(|(chosen, bound)| answer(checker, request, boxed, chosen, bound, result));
    let body = body.unwrap_or_else(|| {
        let header = required.text(required.method(method).header);
        checker.error(checker.tree.span, Error::TraitMethodDiffers { name, required: required.source.name, header })
    });
    checker.finish(request.function_kind(), None, line, result, body)
}

/// The one method of a trait for which another method stands. Where its name was written, it was found to fit.
fn answer_by_method<'a>(
    checker: &mut Checker<'_, 'a>,
    request: Request,
    implemented: TypeId,
    name: &'a str,
) -> Checked<'a> {
    let (header, signature) = (checker.file.method(0), checker.program.signature(implemented, 0));
    (checker.tree.span, checker.is_indexing) = (header.header, false);
    let (boxed, result) = (checker.tree.parameter(implemented), signature.result.or_unknown());
    let arguments: Steps =
        signature.parameters.iter().map(|each| checker.tree.parameter(each.wanted.or_unknown())).collect();
    let mut steps = Steps::new();
    let instance = checker.field(checker.tree.narrow(boxed, checker.owner), 0);
    let instance = checker.tree.variable(instance, &mut steps);
    let call = checker.try_call(instance, name, &arguments).ok();
    let call = call.and_then(|call| checker.convert(call, result, Fit::Assigned)).unwrap_or_else(|| {
        let error =
            Error::MethodDoesNotFitTrait { name, wanted: implemented, header: checker.file.text(header.header) };
        checker.error(header.header, error)
    });
    checker.finish(request.function_kind(), None, header.line, result, checker.tree.after(steps, call))
}

fn answer<'a>(
    checker: &mut Checker<'_, 'a>,
    request: Request,
    boxed: Node<'a>,
    chosen: Chosen<'a>,
    bound: Bound<'a>,
    result: TypeId,
) -> Option<Node<'a>> {
    let held = checker.tree.narrow(boxed, checker.owner);
    if checker.mutation_of(chosen) != Mutation::Yes {
        let call = checker.invoke(held, chosen, bound);
        return checker.convert(call, result, Fit::Assigned);
    }
    if let Request::Read(..) = request {
        let method = chosen.file.method_title(chosen.index);
        let name =
            format!("MutatingCallNeedsMutableVariable: {}.{method} changes its instance", checker.file.source.name);
        return Some(checker.tree.fail(&name));
    }
    let mut steps = Steps::new();
    let instance = checker.tree.stored(held, &mut steps);
    if let Request::Consume(..) = request {
        checker.scope.make_mutable(instance);
        let call = checker.invoke(checker.tree.local(instance), chosen, bound);
        return checker.convert(call, result, Fit::Assigned).map(|call| checker.tree.after(steps, call));
    }
    // Emptying the box leaves the instance one owner, so that it changes in place.
    steps.push(checker.tree.assign(boxed, checker.tree.node(Kind::Nothing, boxed.ty)));
    let put_back = checker.tree.assign(boxed, checker.tree.widen(checker.tree.local(instance), boxed.ty));
    checker.scope.make_mutable(instance);
    let call = checker.catching(|checker| checker.invoke(checker.tree.local(instance), chosen, bound));
    let call = checker.convert(call, result, Fit::Assigned)?;
    let call = checker.tree.attempt(call, call.ty, |tree, error| tree.sequence(&[put_back, tree.raise(error)]));
    let value = checker.kept(call, &mut steps);
    steps.push(put_back);
    Some(checker.tree.after(steps, value))
}

/// The runtime finds the parts, this code asks each for its text, and the runtime puts those in.
/// So the runtime never calls back, and prints values of any depth.
pub fn text_of_parts<'a>(checker: &mut Checker<'_, 'a>, ty: TypeId) -> Checked<'a> {
    let value = checker.tree.parameter(ty);
    checker.provide_own_texts(ty);
    let boxes = checker.program.list_of(TypeId::ANY);
    let parts = checker.tree.primitive_as(Primitive::ValueOwnTextParts, &[value], boxes);
    let own_text = Callee::Dynamic(checker.program.functions.selector(Request::OwnText));
    let texts = checker.map_elements(parts, TypeId::TEXTS, |checker, part| {
        Some(checker.tree.node(Kind::Call(own_text, checker.tree.slice(&[part])), TypeId::TEXT))
    });
    let texts = texts.expect("every part gives a text");
    checker.finish_helper(TypeId::TEXT, checker.tree.primitive(Primitive::ValueToTextWith, &[value, texts]))
}
