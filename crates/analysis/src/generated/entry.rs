//! Where running starts: a program's `Run`, and the expression of `strict eval`.

use smallvec::smallvec;
use strict_abi::Primitive;
use strict_syntax::ast::Operator;
use strict_syntax::parse_expression;

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::Bound;

use crate::checked::Problem;
use crate::declarations::Parameter;
use crate::functions::Checked;
use crate::generated::options::{CommandLine, Setting, description, is_longer, listing, parsed_argument};
use crate::messages::with_article;
use crate::tree::{Builder, FunctionKind, Node, Steps};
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

/// A `Run`, with its parameters as the command line knows them.
struct Start<'a> {
    chosen: Chosen<'a>,
    settings: Vec<Setting<'a>>,
    /// How many arguments it needs.
    required: usize,
    /// The position of the first parameter that is an option too. All after it are.
    first_option: usize,
}

impl<'a> Start<'a> {
    fn new(checker: &mut Checker<'_, 'a>, chosen: Chosen<'a>, has_options: bool) -> Self {
        let parameters = chosen.signature.parameters;
        let declared = checker.file.method(chosen.index).parameters.iter().zip(parameters);
        let settings = declared
            .map(|(declaration, parameter)| {
                Setting::new(checker, declaration, parameter.wanted.exact().unwrap_or(TypeId::TEXT))
            })
            .collect();
        let required = parameters.iter().rposition(|parameter| !parameter.optional).map_or(0, |last| last + 1);
        // The type of a generic parameter would depend on whether it is given.
        let is_open = parameters[required..].iter().any(|parameter| parameter.wanted.exact().is_none());
        Start {
            chosen,
            settings,
            required,
            first_option: if has_options && !is_open { required } else { parameters.len() },
        }
    }

    fn options(&self) -> &[Setting<'a>] {
        &self.settings[self.first_option..]
    }
}

/// Calls the first `Run` that takes the command line's arguments and options.
pub fn entry<'a>(checker: &mut Checker<'_, 'a>) -> Checked<'a> {
    checker.is_indexing = false;
    let mut arguments = checker.tree.parameter(TypeId::TEXTS);
    let first = checker.program.own_methods(checker.owner, "Run").expect("an entry is made for a type with `Run`");
    let mut overloads = checker.overloads(checker.owner, first);
    // One that takes a list takes any number, and would hide the others. It gets everything, so nothing is an option.
    overloads.sort_by_key(|chosen| takes_all(checker, chosen).is_some());
    let has_options = overloads.iter().all(|chosen| takes_all(checker, chosen).is_none());
    let starts: Vec<Start> = overloads.iter().map(|&chosen| Start::new(checker, chosen, has_options)).collect();
    let mut options: Vec<&Setting> = Vec::new();
    for option in starts.iter().flat_map(Start::options) {
        if options.iter().all(|other| other.name != option.name) {
            options.push(option);
        }
    }
    let (mut steps, mut given) = (Steps::new(), Vec::new());
    if !options.is_empty() {
        (arguments, given) = read_options(checker, arguments, &starts, &options, &mut steps);
    } else if has_options && starts.iter().any(|start| !start.settings.is_empty()) {
        // Without options, all else that starts with dashes is an argument.
        let only = checker.tree.element(arguments, checker.tree.number(0.0), TypeId::TEXT);
        let is_help = checker.tree.primitive(Primitive::TextEqual, &[only, checker.tree.text("--help")]);
        let asks = checker.tree.and(has_length(checker, arguments, 1), is_help);
        let help = help(checker, &starts, &[]);
        steps.push(checker.tree.when(asks, help));
    }
    let mut fewest = usize::MAX;
    for start in &starts {
        checker.tree.span = checker.file.method(start.chosen.index).header;
        if let Some(list) = takes_all(checker, &start.chosen) {
            steps.push(run_with_all(checker, start.chosen, arguments, list));
            continue;
        }
        fewest = fewest.min(start.required);
        add_calls(checker, start, arguments, &given, &mut steps);
    }
    let headers: Vec<&str> =
        overloads.iter().map(|chosen| checker.file.text(checker.file.method(chosen.index).header)).collect();
    let [missing, too_many] = ["ArgumentMissing", "TooManyArguments"]
        .map(|name| checker.tree.fail(&format!("{name}: the program starts at {}", headers.join(" or "))));
    let count = checker.tree.primitive(Primitive::ListLength, &[arguments]);
    let are_few = checker.operation(Operator::Less, count, checker.tree.number(fewest as f64));
    steps.push(checker.tree.choice(are_few, missing, too_many, TypeId::NEVER));
    let body = checker.tree.sequence(&steps);
    checker.finish(FunctionKind::Plain, None, checker.file.method(first).line, TypeId::NUMBER, body)
}

/// The name of an option, and the Texts that the command line gives for it.
type Given<'s, 'a> = (&'s str, Node<'a>);

/// Answers `--help` and a line that is wrong. Gives the arguments that are no options, and what each option is given.
fn read_options<'s, 'a>(
    checker: &mut Checker<'_, 'a>,
    arguments: Node<'a>,
    starts: &[Start<'a>],
    options: &[&'s Setting<'a>],
    steps: &mut Steps<'a>,
) -> (Node<'a>, Vec<Given<'s, 'a>>) {
    let help_option = Some(Setting::help()).filter(|help| options.iter().all(|option| option.name != help.name));
    let line = CommandLine::new(checker, arguments, options.iter().copied().chain(&help_option), steps);
    let positional = or_wrong_usage(checker, line.positional(checker));
    let positional = checker.tree.variable(positional, steps);
    if let Some(option) = &help_option {
        let help = help(checker, starts, options);
        steps.push(checker.tree.when(is_longer(checker, line.given(checker, &option.name), 0), help));
    }
    let given =
        options.iter().map(|option| (&*option.name, checker.tree.variable(line.given(checker, &option.name), steps)));
    (positional, given.collect())
}

/// Prints how the program is called, and ends it.
fn help<'a>(checker: &mut Checker<'_, 'a>, starts: &[Start<'a>], options: &[&Setting<'a>]) -> Node<'a> {
    let mut text = String::new();
    for start in starts {
        text += if text.is_empty() { "Usage: " } else { "\n       " };
        text += checker.file.source.name;
        for (position, setting) in start.settings[..start.first_option].iter().enumerate() {
            let argument = format!("{}: {}", setting.name, setting.kind_by_position(checker));
            text += &if position < start.required { format!(" <{argument}>") } else { format!(" [{argument}]") };
        }
        text += if start.options().is_empty() { "" } else { " [options]" };
    }
    let mut text = checker.tree.text(&text);
    if !options.is_empty() {
        let lines: Vec<_> =
            options.iter().enumerate().map(|(position, &option)| (option, description(checker, position))).collect();
        let listing = listing(checker, "  ", &lines);
        text = checker.tree.join(checker.tree.join(text, checker.tree.text("\n\nOptions:\n")), listing);
    }
    checker.tree.sequence(&[
        checker.tree.primitive(Primitive::LoggerLog, &[text]),
        checker.tree.leave(checker.tree.number(0.0)),
    ])
}

/// Says what is wrong with the command line, and ends the program.
fn wrong_usage<'a>(tree: &Builder<'a>, complaint: Node<'a>) -> Node<'a> {
    const EXIT_CODE: f64 = 2.0;
    let line = tree.join(tree.text("error: "), complaint);
    tree.sequence(&[tree.primitive(Primitive::LoggerLogError, &[line]), tree.leave(tree.number(EXIT_CODE))])
}

fn or_wrong_usage<'a>(checker: &mut Checker<'_, 'a>, value: Node<'a>) -> Node<'a> {
    checker
        .tree
        .attempt(value, value.ty, |tree, error| wrong_usage(tree, tree.primitive(Primitive::ErrorName, &[error])))
}

fn has_length<'a>(checker: &Checker<'_, 'a>, list: Node<'a>, length: usize) -> Node<'a> {
    checker.tree.same_number(checker.tree.primitive(Primitive::ListLength, &[list]), checker.tree.number(length as f64))
}

/// Calls the method if it takes as many arguments as there are, and all the options that are given.
fn add_calls<'a>(
    checker: &mut Checker<'_, 'a>,
    start: &Start<'a>,
    arguments: Node<'a>,
    given: &[Given<'_, 'a>],
    steps: &mut Steps<'a>,
) {
    let is_foreign = |(name, _): &&Given| start.options().iter().all(|option| option.name != *name);
    let foreign: Steps = given.iter().filter(is_foreign).map(|&(_, texts)| is_longer(checker, texts, 0)).collect();
    let mut add = |checker: &mut Checker<'_, 'a>, fits: Node<'a>, call| {
        let fits = if foreign.is_empty() {
            fits
        } else {
            checker.tree.and(fits, checker.tree.not(checker.tree.any_of(&foreign)))
        };
        steps.push(checker.tree.when(fits, call));
    };
    if start.options().is_empty() {
        for count in start.required..=start.settings.len() {
            let bound = (0..count).map(|position| (position as u32, positional(checker, start, position, arguments)));
            let (bound, instance) = (bound.collect(), checker.default_instance(checker.owner));
            let call = run(checker, instance, start.chosen, bound);
            add(checker, has_length(checker, arguments, count), call);
        }
        return;
    }
    let call = run_with_options(checker, start, arguments, given);
    let mut fits = checker.tree.not(is_longer(checker, arguments, start.settings.len()));
    if let Some(too_few) = start.required.checked_sub(1) {
        fits = checker.tree.and(is_longer(checker, arguments, too_few), fits);
    }
    add(checker, fits, call);
}

/// Each option comes from its position, or else from its name, or else from its default.
fn run_with_options<'a>(
    checker: &mut Checker<'_, 'a>,
    start: &Start<'a>,
    arguments: Node<'a>,
    given: &[Given<'_, 'a>],
) -> Node<'a> {
    let mut steps = Steps::new();
    let instance = checker.default_instance(checker.owner);
    let instance = checker.tree.stored(instance, &mut steps);
    // `Run` may assign the members.
    checker.scope.make_mutable(instance);
    let mut values: Steps = smallvec![checker.tree.local(instance)];
    for (position, setting) in start.settings.iter().enumerate() {
        let mut value = positional(checker, start, position, arguments);
        if let Some(&(_, texts)) =
            given.iter().find(|(name, _)| position >= start.first_option && *name == setting.name)
        {
            let is_named = is_longer(checker, texts, 0);
            let twice = format!("`--{}` is given twice: by its name, and as argument {}", setting.name, position + 1);
            let by_position = checker
                .tree
                .after_step(checker.tree.when(is_named, wrong_usage(&checker.tree, checker.tree.text(&twice))), value);
            let by_name = named(checker, setting, texts);
            let mut before = Steps::new();
            let default = checker.default_argument(start.chosen, position as u32, &mut values.clone(), &mut before);
            let default = checker.tree.after(before, default);
            let otherwise = checker.tree.choice(is_named, by_name, default, setting.ty);
            value = checker.tree.choice(is_longer(checker, arguments, position), by_position, otherwise, setting.ty);
        }
        values.push(checker.tree.variable(value, &mut steps));
    }
    steps.push(run(checker, values[0], start.chosen, (0..).zip(values[1..].iter().copied()).collect()));
    checker.tree.sequence(&steps)
}

fn named<'a>(checker: &mut Checker<'_, 'a>, setting: &Setting<'a>, texts: Node<'a>) -> Node<'a> {
    let start = format!("`--{}` takes {}, but got ", setting.name, with_article(&setting.kind(checker)));
    let value = setting.value(checker, texts, |checker, text, parsed| {
        checker
            .tree
            .attempt(parsed, parsed.ty, |tree, _| wrong_usage(tree, tree.join(tree.text(&start), tree.code_of(text))))
    });
    if setting.is_enum() { or_wrong_usage(checker, value) } else { value }
}

/// The parameter's value, from the argument at its position.
fn positional<'a>(checker: &mut Checker<'_, 'a>, start: &Start<'a>, position: usize, arguments: Node<'a>) -> Node<'a> {
    let (setting, parameter) = (&start.settings[position], &start.chosen.signature.parameters[position]);
    let text = checker.tree.element(arguments, checker.tree.number(position as f64), TypeId::TEXT);
    let chosen =
        if checker.element_type(setting.ty).is_some() { None } else { setting.chosen(checker, text, parameter.name) };
    let Some(chosen) = chosen else {
        return naming_parameter(checker, parameter, setting.ty, |checker| parsed_argument(checker, text, setting.ty));
    };
    // The values of an enum are ordinary Numbers or Texts, so only what is no such value can be a constant's name.
    let chosen = checker.converted(chosen, setting.ty);
    let chosen = or_wrong_usage(checker, chosen);
    let plain = checker.catching(|checker| parsed_argument(checker, text, setting.ty));
    checker.tree.attempt(plain, setting.ty, |_, _| chosen)
}

fn run_with_all<'a>(checker: &mut Checker<'_, 'a>, chosen: Chosen<'a>, arguments: Node<'a>, list: TypeId) -> Node<'a> {
    let (only, element) = (&chosen.signature.parameters[0], checker.element_type(list).unwrap_or(TypeId::UNKNOWN));
    let wanted = only.wanted.exact().unwrap_or(list);
    let all = naming_parameter(checker, only, wanted, |checker| {
        let all = checker.map_elements(arguments, list, |checker, text| Some(parsed_argument(checker, text, element)));
        checker.converted(all.unwrap_or(arguments), wanted)
    });
    let instance = checker.default_instance(checker.owner);
    run(checker, instance, chosen, smallvec![(0, all)])
}

/// The list type of a lone parameter that takes all arguments.
fn takes_all<'a>(checker: &mut Checker<'_, 'a>, chosen: &Chosen<'a>) -> Option<TypeId> {
    let [parameter] = chosen.signature.parameters else { return None };
    let ty = parameter.wanted.exact().unwrap_or(TypeId::TEXTS);
    let list = checker.program.only_field(ty).map_or(ty, |only| only.ty);
    checker.element_type(list).map(|_| list)
}

fn run<'a>(checker: &mut Checker<'_, 'a>, instance: Node<'a>, chosen: Chosen<'a>, bound: Bound<'a>) -> Node<'a> {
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
