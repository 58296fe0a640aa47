//! Where running starts: a program's `Run`, and the expression of `strict eval`.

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

impl<'a> Checker<'_, 'a> {
    pub fn evaluation(&mut self) -> Checked<'a> {
        let code = match parse_expression(self.file.source.text, self.arena) {
            Ok(expression) => {
                let value = self.expression(expression);
                match value.ty == TypeId::NOTHING && !value.is_literal() {
                    true => self.after([value].into_iter().collect(), self.text("")),
                    false => self.code_of(value),
                }
            }
            Err(diagnostic) => self.adopt(&[Problem::new(self.file.id, diagnostic)]),
        };
        self.finish(FunctionKind::Plain, None, 1, TypeId::TEXT, code)
    }

    /// Calls the first `Run` that takes as many arguments as the command line has.
    pub fn entry(&mut self) -> Checked<'a> {
        let arguments = self.new_parameter(TypeId::TEXTS);
        let arguments = self.local(arguments);
        let count = self.primitive(Primitive::ListLength, &[arguments], TypeId::NUMBER);
        let first = self.program.own_methods(self.owner, "Run").expect("an entry is made for a type with `Run`");
        let mut overloads = self.overloads(self.owner, first);
        let (mut steps, mut fewest) = (Steps::new(), usize::MAX);
        // One that takes a list takes any number, and would hide the others.
        let mut takes_all =
            |chosen: &Chosen| matches!(chosen.signature.parameters, [only] if self.listed_type(only).is_some());
        overloads.sort_by_key(&mut takes_all);
        for &chosen in &overloads {
            self.span = self.file.method(chosen.index).header;
            let parameters = chosen.signature.parameters;
            if let [only] = parameters
                && let Some(list) = self.listed_type(only)
            {
                let element = self.element_type(list).unwrap_or(TypeId::UNKNOWN);
                let wanted = only.wanted.exact().unwrap_or(list);
                let all = self.naming_parameter(only, wanted, |checker| {
                    let parse = |checker: &mut Self, text| Some(checker.parsed_argument(text, element));
                    let all = checker.map_elements(arguments, list, parse).unwrap_or(arguments);
                    checker.converted(all, wanted)
                });
                steps.push(self.run(chosen, [(0, all)].into_iter().collect()));
                continue;
            }
            let required = parameters.iter().rposition(|parameter| !parameter.optional).map_or(0, |last| last + 1);
            fewest = fewest.min(required);
            for given in required..=parameters.len() {
                let parse = |(position, parameter): (u32, &Parameter)| {
                    let text = self.element(arguments, self.number(f64::from(position)), TypeId::TEXT);
                    let wanted = parameter.wanted.exact().unwrap_or(TypeId::TEXT);
                    (
                        position,
                        self.naming_parameter(parameter, wanted, |checker| checker.parsed_argument(text, wanted)),
                    )
                };
                let bound = (0..).zip(&parameters[..given]).map(parse).collect();
                let run = self.run(chosen, bound);
                steps.push(self.when(
                    self.primitive(Primitive::NumberEqual, &[count, self.number(given as f64)], TypeId::BOOLEAN),
                    run,
                ));
            }
        }
        let headers: Vec<&str> =
            overloads.iter().map(|chosen| self.file.text(self.file.method(chosen.index).header)).collect();
        let [missing, too_many] = ["ArgumentMissing", "TooManyArguments"].map(|name| {
            self.raise_named(self.text(&format!("{name}: the program starts at {}", headers.join(" or "))))
        });
        let are_few = self.operation(Operator::Less, count, self.number(fewest as f64));
        steps.push(self.choice(are_few, missing, too_many, TypeId::NEVER));
        let body = self.sequence(&steps);
        self.finish(FunctionKind::Plain, None, self.file.method(first).line, TypeId::NUMBER, body)
    }

    /// The list type of a parameter that takes all arguments.
    fn listed_type(&mut self, parameter: &Parameter) -> Option<TypeId> {
        let ty = parameter.wanted.exact().unwrap_or(TypeId::TEXTS);
        let list = self.program.only_field(ty).map_or(ty, |only| only.ty);
        self.element_type(list).map(|_| list)
    }

    fn run(&mut self, chosen: Chosen<'a>, bound: Bound<'a>) -> Node<'a> {
        let instance = self.default_instance(self.owner);
        let result = self.invoke(instance, chosen, bound);
        match result.ty {
            TypeId::NUMBER => self.leave(result),
            _ => self.sequence(&[result, self.leave(self.number(0.0))]),
        }
    }

    /// If the parsing fails, the program says for which parameter, and then ends with the error and its trace.
    fn naming_parameter(
        &mut self,
        parameter: &Parameter,
        ty: TypeId,
        parse: impl FnOnce(&mut Self) -> Node<'a>,
    ) -> Node<'a> {
        let parsed = self.catching(parse);
        if ty == TypeId::TEXT || ty == TypeId::TEXTS {
            return parsed;
        }
        let complaint =
            format!("The parameter `{}` of `Run` takes {}.", parameter.name, with_article(&self.type_name(ty)));
        self.attempt(parsed, parsed.ty, |checker, error| {
            let complain = checker.primitive(Primitive::LoggerLogError, &[checker.text(&complaint)], TypeId::NOTHING);
            checker.sequence(&[complain, checker.raise(error)])
        })
    }

    fn parsed_argument(&mut self, text: Node<'a>, ty: TypeId) -> Node<'a> {
        if ty == TypeId::BOOLEAN {
            let is = |word| self.primitive(Primitive::TextEqual, &[text, self.text(word)], TypeId::BOOLEAN);
            let wrong = self.primitive(
                Primitive::TextJoin,
                &[self.text("WrongType: neither true nor false: "), text],
                TypeId::TEXT,
            );
            let otherwise = self.choice(is("false"), self.boolean(false), self.raise_named(wrong), ty);
            return self.choice(is("true"), self.boolean(true), otherwise, ty);
        }
        let wrapped =
            self.program.only_field(ty).map(|only| only.ty).filter(|&inner| self.element_type(inner).is_none());
        let present = self.alternatives(ty).iter().copied().find(|&alternative| alternative != TypeId::NOTHING);
        let parsed = self.cast(text, ty).or_else(|| {
            let inner = self.deeper(|checker| Some(checker.parsed_argument(text, wrapped.or(present)?)))?;
            self.convert(inner, ty, Fit::Assigned)
        });
        parsed.unwrap_or_else(|| self.error(self.span, Error::UnparsableArgument { ty }))
    }
}
