//! The one mistake of a program's mistaken spelling, and the rule that it breaks.

use strict_project::Rule;

use super::Writer;
use crate::piece::Piece;
use crate::types::{Access, Type};

impl Writer {
    fn is_time_for_the_mistake(&mut self) -> bool {
        let left = self.places_before_mistake;
        self.places_before_mistake = left.and_then(|places| places.checked_sub(1));
        left == Some(0)
    }

    pub(super) fn mistaken_statement(&mut self) -> Option<Piece> {
        let (rule, text) = self.is_time_for_the_mistake().then(|| self.retry(Writer::try_mistaken_statement))?;
        Some(Piece::mistake(rule, text))
    }

    fn try_mistaken_statement(&mut self) -> Option<(Rule, String)> {
        let kind = self.any_type();
        let variable = self.variable(|variable| variable.names[0].starts_with("local"));
        let value = match &variable {
            Some(variable) => variable.names[0].clone(),
            None => self.simplest(&kind),
        };
        let parameter =
            self.variable(|variable| variable.names[0].starts_with("given") && variable.kind != Type::Number);
        let (rule, text) = match self.random.usize(..16) {
            0 => (Rule::NameNotFound, format!("ignore(({value}, missing))")),
            1 => (Rule::MethodNotFound, format!("ignore({value}.Missing)")),
            2 => (Rule::TypeMismatch, format!("ignore({value}.Code.Length and true)")),
            3 => (Rule::TypeMismatch, format!("if {value}.Code\n\tignore(1)")),
            4 => (Rule::TypeMismatch, format!("mutable wrong = 1\nwrong = {value}.Code")),
            5 => (Rule::TypeMismatch, format!("ignore({value}.Code is 1)")),
            6 => (Rule::ResultMustBeUsed, format!("{value}.Code\nignore(1)")),
            7 => (Rule::NotIterable, format!("for {value}.Code is \"\"\n\tignore(1)")),
            8 => (Rule::ArgumentMissing, format!("ignore(Kit.Plus({value}))")),
            9 => (Rule::TooManyArguments, format!("ignore(Kit.Same({value}, 1))")),
            10 => (Rule::NameAlreadyDeclared, format!("let {} = 1", variable?.names[0])),
            11 => {
                let name = &parameter.filter(|parameter| parameter.access == Access::Fixed)?.names[0];
                (Rule::AssignmentNeedsMutableVariable, format!("{name} = {name}"))
            }
            12 => (Rule::MutatingCallNeedsMutableVariable, "let fixed = (1, 2)\nfixed.Add(3)\nignore(1)".into()),
            13 => (Rule::AssignedNameIsNeverRead, format!("misspelt = {value}\nignore(1)")),
            14 => (Rule::ParsingFailed, format!("ignore({value}{}", self.pick(&["", " == 1)", " +)", ", \")"]))),
            _ => {
                self.scope.result.as_ref().filter(|result| matches!(result, Type::Number | Type::Boolean))?;
                (Rule::ReturnTypeMismatch, format!("if {value}.Code is \"\"\n\treturn \"text\""))
            }
        };
        Some((rule, text))
    }

    /// Follows the last member of a type.
    pub(super) fn mistaken_member(&mut self, owner: &str) -> Option<Piece> {
        if !self.is_time_for_the_mistake() {
            return None;
        }
        let (rule, text) = self.pick(&[
            (Rule::ConstantUsesItself, format!("constant Circle = {owner}.Circle + 1")),
            (Rule::NameAlreadyDeclared, "constant Twice = 1\nconstant Twice = 2".into()),
            (Rule::MembersMustComeBeforeMethods, "Early = 1\nconstant Late = 2".into()),
            (Rule::TypeNotFound, "Lost(given Missing) = 1".into()),
            (Rule::CannotUseKeywordsAsName, "constant then = 1".into()),
            (Rule::MethodMustHaveTest, "Untested(number) Number\n\tnumber + 1".into()),
            (Rule::ParameterMustNotBeMutableReturnTheChangedValue, "Change(mutable number) = 1".into()),
            (Rule::ElseBranchMissing, "Half(number) Number\n\tHalf(2) is 1\n\tif number > 1\n\t\t1".into()),
        ]);
        Some(Piece::mistake(rule, text))
    }
}
