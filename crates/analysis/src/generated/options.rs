//! Parameters and members as the options of a command line.
//!
//! `Run` and `Parsed` share this, and the runtime splits the line.

use strict_abi::Primitive;
use strict_syntax::ast::{Declaration, Expression, ExpressionKind, MemberKind};

use crate::body::Checker;
use crate::body::values::conversion::Fit;
use crate::declarations::{File, Named};
use crate::generated::written::Written;
use crate::messages::Error;
use crate::tree::{Node, Steps};
use crate::types::TypeId;

/// A parameter or a member, as the command line knows it.
#[derive(Clone)]
pub struct Setting<'a> {
    /// As in `dry-run`.
    pub name: String,
    pub ty: TypeId,
    /// The enum that it, or each of its elements, is a value of.
    choices: Option<&'a File<'a>>,
    /// As the help shows it.
    default: Option<String>,
}

/// `dry-run` for `dryRun`, and `base-url` for `BaseURL`.
fn with_dashes(name: &str) -> String {
    let mut dashed = String::new();
    let mut follows_word = false;
    for letter in name.chars() {
        dashed.extend((follows_word && letter.is_ascii_uppercase()).then_some('-'));
        dashed.push(letter.to_ascii_lowercase());
        follows_word = !letter.is_ascii_uppercase();
    }
    dashed
}

impl<'a> Setting<'a> {
    /// The declaration stands in the checker's file.
    pub fn new(checker: &mut Checker<'_, 'a>, declaration: &Declaration<'a>, ty: TypeId) -> Self {
        let mut written = Written::of(checker.program, declaration);
        let mut default = declaration.default.map(|default| checker.file.text(default.span).to_owned());
        if let Some(ExpressionKind::Dot(&Expression { kind: ExpressionKind::Name(holder), .. }, constant)) =
            declaration.default.map(|default| default.kind)
            && let Ok(Named::Constants(file)) = checker.program.type_named(checker.file, holder)
            && declaration.declared.is_none_or(|declared| checker.file.text(declared.span) == holder)
        {
            (written, default) = (Written::Enum(file), Some(with_dashes(constant.text)));
        }
        if let [TypeId::NOTHING, present] = *checker.alternatives(ty) {
            written = written.alternative(checker, present);
        } else if checker.element_type(ty).is_some() {
            written = written.part(checker, 0);
            // The name of a type is an empty list, which needs no mention.
            if let Some(ExpressionKind::Name(name)) = declaration.default.map(|default| default.kind)
                && checker.program.type_named(checker.file, name).is_ok()
            {
                default = None;
            }
        }
        let choices = match written.head(checker) {
            Some(Named::Constants(file)) if checker.program.enum_type(file).is_some() => {
                Some(checker.program.file(file))
            }
            _ => None,
        };
        let default = default.filter(|default| !matches!(&**default, "false" | "None"));
        Setting { name: with_dashes(declaration.name.text), ty, choices, default }
    }

    pub fn help() -> Self {
        Setting { name: "help".into(), ty: TypeId::BOOLEAN, choices: None, default: None }
    }

    pub fn is_flag(&self) -> bool {
        self.ty == TypeId::BOOLEAN
    }

    pub fn is_enum(&self) -> bool {
        self.choices.is_some()
    }

    fn names_of_choices(&self) -> Vec<String> {
        let constants = self.choices.map_or(&[][..], |file| file.members);
        constants.iter().map(|constant| with_dashes(constant.declaration.name.text)).collect()
    }

    /// What the help says that it takes: the choices, or the type.
    pub fn kind(&self, checker: &Checker) -> String {
        if self.is_enum() {
            return self.names_of_choices().join("|");
        }
        let present = checker.alternatives(self.ty).iter().copied().find(|&ty| ty != TypeId::NOTHING);
        checker.type_name(checker.element_type(self.ty).or(present).unwrap_or(self.ty))
    }

    /// The same for an argument without a name. A Text is taken as it is there, so the choices are the values.
    pub fn kind_by_position(&self, checker: &Checker) -> String {
        let takes_text = self.ty == TypeId::TEXT || checker.alternatives(self.ty).contains(&TypeId::TEXT);
        let Some(file) = self.choices.filter(|_| takes_text) else { return self.kind(checker) };
        let values = file.members.iter().filter_map(|constant| constant.declaration.default);
        values.map(|value| file.text(value.span)).collect::<Vec<_>>().join("|")
    }

    /// As in `--top <Number>`.
    fn form(&self, checker: &Checker) -> String {
        match self.default {
            Some(_) if self.is_flag() => format!("--[no-]{}", self.name),
            None if self.is_flag() => format!("--{}", self.name),
            _ => format!(
                "--{} <{}>{}",
                self.name,
                self.kind(checker),
                if checker.element_type(self.ty).is_some() { "..." } else { "" }
            ),
        }
    }

    /// The value of an enum that the text names, or the error `UnknownChoice`. `label` is how that calls the setting.
    pub fn chosen(&self, checker: &mut Checker<'_, 'a>, text: Node<'a>, label: &str) -> Option<Node<'a>> {
        let values = checker.constants_of(self.choices?.id);
        let texts: Steps = values.iter().map(|&value| checker.text_of(value)).collect();
        let arguments = [
            text,
            text_list(checker, &self.names_of_choices()),
            checker.tree.list(&texts, TypeId::TEXTS),
            checker.tree.text(label),
        ];
        let position = checker.tree.primitive(Primitive::OptionChoice, &arguments);
        let list = checker.literal(&values);
        Some(checker.tree.element(list, position, values[0].ty))
    }

    /// The value that an option's texts give, of which there is at least one. A list takes them all, and anything else
    /// the last. `guard` is given each text with its conversion, which may fail.
    pub fn value(
        &self,
        checker: &mut Checker<'_, 'a>,
        texts: Node<'a>,
        guard: impl Fn(&mut Checker<'_, 'a>, Node<'a>, Node<'a>) -> Node<'a>,
    ) -> Node<'a> {
        let convert = |checker: &mut Checker<'_, 'a>, text: Node<'a>, ty| {
            let mut steps = Steps::new();
            let text = checker.kept(text, &mut steps);
            let value = match self.chosen(checker, text, &format!("--{}", self.name)) {
                Some(chosen) => checker.converted(chosen, ty),
                None => {
                    let parsed = checker.catching(|checker| parsed_argument(checker, text, ty));
                    guard(checker, text, parsed)
                }
            };
            checker.tree.after(steps, value)
        };
        match checker.element_type(self.ty) {
            Some(element) => checker
                .map_elements(texts, self.ty, |checker, text| Some(convert(checker, text, element)))
                .unwrap_or(checker.tree.unknown()),
            None => convert(checker, checker.tree.element(texts, checker.tree.number(-1.0), TypeId::TEXT), self.ty),
        }
    }
}

fn text_list<'a>(checker: &Checker<'_, 'a>, texts: &[String]) -> Node<'a> {
    let texts: Steps = texts.iter().map(|text| checker.tree.text(text)).collect();
    checker.tree.list(&texts, TypeId::TEXTS)
}

/// A command line, with the options that it may have.
#[derive(Clone, Copy)]
pub struct CommandLine<'a> {
    arguments: Node<'a>,
    options: Node<'a>,
}

impl<'a> CommandLine<'a> {
    pub fn new<'s>(
        checker: &mut Checker<'_, 'a>,
        arguments: Node<'a>,
        options: impl Iterator<Item = &'s Setting<'a>>,
        steps: &mut Steps<'a>,
    ) -> Self
    where
        'a: 's,
    {
        let declared: Vec<String> =
            options.map(|option| format!("{}{}", option.name, if option.is_flag() { "" } else { "=" })).collect();
        let options = text_list(checker, &declared);
        CommandLine { arguments, options: checker.tree.variable(options, steps) }
    }

    /// The Texts that are given for the option. It fails if anything in the line is wrong.
    pub fn given(self, checker: &Checker<'_, 'a>, option: &str) -> Node<'a> {
        checker.tree.primitive_as(
            Primitive::OptionValues,
            &[self.arguments, self.options, checker.tree.text(option)],
            TypeId::TEXTS,
        )
    }

    /// The arguments that are no options.
    pub fn positional(self, checker: &Checker<'_, 'a>) -> Node<'a> {
        self.given(checker, "")
    }
}

/// Whether the list has more than so many elements.
pub fn is_longer<'a>(checker: &Checker<'_, 'a>, list: Node<'a>, length: usize) -> Node<'a> {
    let tree = &checker.tree;
    tree.primitive(
        Primitive::NumberGreater,
        &[tree.primitive(Primitive::ListLength, &[list]), tree.number(length as f64)],
    )
}

/// The description of one of the options that a file declares: its text in the constant `Help`, if there is one.
pub fn description<'a>(checker: &mut Checker<'_, 'a>, position: usize) -> Option<Node<'a>> {
    let member = checker
        .program
        .declared(checker.file, "Help")
        .member
        .filter(|&member| checker.file.member(member).kind == MemberKind::Constant)?;
    let all = checker
        .tentatively(|checker| Some(checker.constant(checker.file, member)).filter(|all| all.ty == TypeId::TEXTS))?;
    let own = checker.tree.element(all, checker.tree.number(position as f64), TypeId::TEXT);
    Some(checker.tree.choice(is_longer(checker, all, position), own, checker.tree.text(""), TypeId::TEXT))
}

/// A line for each option, with its default and its description in columns.
pub fn listing<'a>(
    checker: &mut Checker<'_, 'a>,
    indentation: &str,
    options: &[(&Setting<'a>, Option<Node<'a>>)],
) -> Node<'a> {
    let columns: Vec<[String; 2]> = options
        .iter()
        .map(|(option, _)| {
            [
                option.form(checker),
                option.default.as_ref().map_or(String::new(), |default| format!("default: {default}")),
            ]
        })
        .collect();
    let [forms, defaults] =
        [0, 1].map(|column| columns.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
    let mut steps = Steps::new();
    let whole = checker.tree.variable(checker.tree.text(""), &mut steps);
    for (position, ([form, default], &(_, description))) in columns.iter().zip(options).enumerate() {
        let padded =
            format!("{}{indentation}{form:forms$}  {default:defaults$}  ", if position == 0 { "" } else { "\n" });
        let mut line = checker.tree.text(padded.trim_end());
        if let Some(description) = description {
            let description = checker.kept(description, &mut steps);
            let is_empty = checker.tree.primitive(Primitive::TextEqual, &[description, checker.tree.text("")]);
            line = checker.tree.choice(
                is_empty,
                line,
                checker.tree.join(checker.tree.text(&padded), description),
                TypeId::TEXT,
            );
        }
        steps.push(checker.tree.assign(whole, checker.tree.join(whole, line)));
    }
    checker.tree.after(steps, whole)
}

pub fn parsed_argument<'a>(checker: &mut Checker<'_, 'a>, text: Node<'a>, ty: TypeId) -> Node<'a> {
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
