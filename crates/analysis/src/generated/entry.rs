//! Where running starts: a program's `Run`, and the expression of `strict eval`.

use smallvec::smallvec;
use strict_abi::Primitive;
use strict_syntax::ast::Operator;
use strict_syntax::parse_expression;

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::Bound;
use crate::body::values::conversion::Fit;
use crate::checked::Problem;
use crate::declarations::Parameter;
use crate::functions::Checked;
use crate::messages::{Error, with_article};
use crate::tree::{FunctionKind, Node, Steps};
use crate::types::TypeId;

pub fn evaluation<'a>(checker: &mut Checker<'_, 'a>) -> Checked<'a> {
    let code = match parse_expression(checker.file.source.text, checker.arena) {
        Ok(expression) => {
            let value = checker.expression(expression);
            if value.is_call_without_result() {
                checker.tree.after_step(value, checker.tree.text(""))
            } else {
                checker.tree.code_of(value)
            }
        }
        Err(diagnostic) => checker.adopt(&[Problem::new(checker.file.id, diagnostic)]),
    };
    checker.finish_helper(TypeId::TEXT, code)
}

/// Calls the first `Run` that takes as many arguments as the command line has.
pub fn entry<'a>(checker: &mut Checker<'_, 'a>) -> Checked<'a> {
    let arguments = checker.tree.parameter(TypeId::TEXTS);
    let count = checker.tree.primitive(Primitive::ListLength, &[arguments]);
    let first = checker.program.own_methods(checker.owner, "Run").expect("an entry is made for a type with `Run`");
    let mut overloads = checker.overloads(checker.owner, first);
    let (mut steps, mut fewest) = (Steps::new(), usize::MAX);
    // One that takes a list takes any number, and would hide the others.
    let mut takes_all =
        |chosen: &Chosen| matches!(chosen.signature.parameters, [only] if listed_type(checker, only).is_some());
    overloads.sort_by_key(&mut takes_all);
    for &chosen in &overloads {
        checker.tree.span = checker.file.method(chosen.index).header;
        let parameters = chosen.signature.parameters;
        if let [only] = parameters
            && let Some(list) = listed_type(checker, only)
        {
            let element = checker.element_type(list).unwrap_or(TypeId::UNKNOWN);
            let wanted = only.wanted.exact().unwrap_or(list);
            let all = naming_parameter(checker, only, wanted, |checker| {
                let all = checker
                    .map_elements(arguments, list, |checker, text| Some(parsed_argument(checker, text, element)));
                checker.converted(all.unwrap_or(arguments), wanted)
            });
            steps.push(run(checker, chosen, smallvec![(0, all)]));
            continue;
        }
        let required = parameters.iter().rposition(|parameter| !parameter.optional).map_or(0, |last| last + 1);
        fewest = fewest.min(required);
        for given in required..=parameters.len() {
            let mut bound = Bound::new();
            for (position, parameter) in (0..).zip(&parameters[..given]) {
                let text = checker.tree.element(arguments, checker.tree.number(f64::from(position)), TypeId::TEXT);
                let wanted = parameter.wanted.exact().unwrap_or(TypeId::TEXT);
                let parsed =
                    naming_parameter(checker, parameter, wanted, |checker| parsed_argument(checker, text, wanted));
                bound.push((position, parsed));
            }
            let call = run(checker, chosen, bound);
            steps.push(checker.tree.when(checker.tree.same_number(count, checker.tree.number(given as f64)), call));
        }
    }
    let headers: Vec<&str> =
        overloads.iter().map(|chosen| checker.file.text(checker.file.method(chosen.index).header)).collect();
    let [missing, too_many] = ["ArgumentMissing", "TooManyArguments"]
        .map(|name| checker.tree.fail(&format!("{name}: the program starts at {}", headers.join(" or "))));
    let are_few = checker.operation(Operator::Less, count, checker.tree.number(fewest as f64));
    steps.push(checker.tree.choice(are_few, missing, too_many, TypeId::NEVER));
    let body = checker.tree.sequence(&steps);
    checker.finish(FunctionKind::Plain, None, checker.file.method(first).line, TypeId::NUMBER, body)
}

/// The list type of a parameter that takes all arguments.
fn listed_type<'a>(checker: &mut Checker<'_, 'a>, parameter: &Parameter) -> Option<TypeId> {
    let ty = parameter.wanted.exact().unwrap_or(TypeId::TEXTS);
    let list = checker.program.only_field(ty).map_or(ty, |only| only.ty);
    checker.element_type(list).map(|_| list)
}

fn run<'a>(checker: &mut Checker<'_, 'a>, chosen: Chosen<'a>, bound: Bound<'a>) -> Node<'a> {
    let instance = checker.default_instance(checker.owner);
    let result = checker.invoke(instance, chosen, bound);
    match result.ty {
        TypeId::NUMBER => checker.tree.leave(result),
        _ => checker.tree.sequence(&[result, checker.tree.leave(checker.tree.number(0.0))]),
    }
}

/// If the parsing fails, the program says for which parameter, and then ends with the error and its trace.
fn naming_parameter<'a>(
    checker: &mut Checker<'_, 'a>,
    parameter: &Parameter,
    ty: TypeId,
    parse: impl FnOnce(&mut Checker<'_, 'a>) -> Node<'a>,
) -> Node<'a> {
    let parsed = checker.catching(parse);
    if ty == TypeId::TEXT || ty == TypeId::TEXTS {
        return parsed;
    }
    let complaint =
        format!("The parameter `{}` of `Run` takes {}.", parameter.name, with_article(&checker.type_name(ty)));
    checker.tree.attempt(parsed, parsed.ty, |tree, error| {
        let complain = tree.primitive(Primitive::LoggerLogError, &[tree.text(&complaint)]);
        tree.sequence(&[complain, tree.raise(error)])
    })
}

fn parsed_argument<'a>(checker: &mut Checker<'_, 'a>, text: Node<'a>, ty: TypeId) -> Node<'a> {
    if ty == TypeId::BOOLEAN {
        let is = |word| checker.tree.primitive(Primitive::TextEqual, &[text, checker.tree.text(word)]);
        let wrong = checker.tree.join(checker.tree.text("WrongType: neither true nor false: "), text);
        let otherwise =
            checker.tree.choice(is("false"), checker.tree.boolean(false), checker.tree.raise_named(wrong), ty);
        return checker.tree.choice(is("true"), checker.tree.boolean(true), otherwise, ty);
    }
    let wrapped =
        checker.program.only_field(ty).map(|only| only.ty).filter(|&inner| checker.element_type(inner).is_none());
    let present = checker.alternatives(ty).iter().copied().find(|&alternative| alternative != TypeId::NOTHING);
    let parsed = checker.cast(text, ty).or_else(|| {
        let inner = checker.deeper(|checker| Some(parsed_argument(checker, text, wrapped.or(present)?)))?;
        checker.convert(inner, ty, Fit::Assigned)
    });
    parsed.unwrap_or_else(|| checker.error(checker.tree.span, Error::UnparsableArgument { ty }))
}
