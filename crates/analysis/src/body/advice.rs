//! Hints for the mistakes that habits from other languages lead to.

use strict_syntax::ast::Operator;
use strict_syntax::{Rule, Span};

use crate::body::Checker;
use crate::hints::{foreign_method, foreign_name, near_name};
use crate::sources::{Lookup, Origin, Reach};
use crate::tree::Node;
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    pub(super) fn missing_member_hint(&mut self, ty: TypeId, name: &str, offered: &[&str]) -> Option<String> {
        let near = near_name(name, offered);
        let Some(source) = self.program.file_of(ty).map(|file| file.source) else {
            return near.or_else(|| foreign_name(name).map(str::to_owned));
        };
        let differs_in_case = offered.iter().any(|other| other.eq_ignore_ascii_case(name));
        let foreign = foreign_method(source.name, name).map(str::to_owned);
        let best =
            if differs_in_case || source.origin == Origin::Project { near.or(foreign) } else { foreign.or(near) };
        if best.is_none() && self.is_trait(ty) {
            return Some(format!("a trait offers only its own methods: name the type, as in `(found to Type).{name}`"));
        }
        best.or_else(|| Some(format!("`strict doc {}` lists what it has", source.name)))
    }

    /// A cause that lies elsewhere than the mismatch, and makes the usual hint misleading.
    pub(super) fn cause_of_mismatch(&self, rule: Rule, span: Span, message: &str) -> Option<String> {
        let is_mismatch = matches!(rule, Rule::TypeMismatch | Rule::ReturnTypeMismatch);
        is_mismatch.then(|| self.hidden_base_type_hint(message).or_else(|| self.bare_list_hint(span, message)))?
    }

    /// For a message that names two different types alike.
    fn hidden_base_type_hint(&self, message: &str) -> Option<String> {
        let sources = &self.program.sources;
        words(message).filter(|&word| word.starts_with(char::is_uppercase)).find_map(|name| {
            words(message).filter(|&other| other == name).nth(1)?;
            let base = sources.base_type(name)?;
            let Lookup::Found(own) = sources.find_type(self.file.id, name, Reach::Near) else { return None };
            (own != base).then(|| format!("`{name}.strict` in this folder hides the base type `{name}`: rename it"))
        })
    }

    /// For a line that uses a local which began as `List` or `Dictionary`, and so holds Numbers.
    fn bare_list_hint(&self, span: Span, message: &str) -> Option<String> {
        // Each error looks at little text and few locals, however large the method is.
        const REACH: usize = 200;
        words(message).find(|&word| word == "Number")?;
        let (text, at) = (self.file.source.text, span.start as usize);
        let line_from = |start: usize| text[start..text.floor_char_boundary(start + REACH)].lines().next();
        let earliest = text.ceil_char_boundary(at.saturating_sub(REACH));
        let line = line_from(earliest + text.get(earliest..at)?.rfind('\n').map_or(0, |end| end + 1))?;
        words(line).find_map(|name| {
            let declared = self.scope.bindings()[self.scope.find(name)?].name.span;
            let rest = text.get(declared.range()).filter(|&written| written == name).and(Some(declared.end))?;
            let example = match line_from(rest as usize)?.trim().strip_prefix('=')?.trim() {
                "List" => "List(Text)",
                "Dictionary" => "Dictionary(Text, Number)",
                _ => return None,
            };
            Some(format!(
                "`{name}` holds Numbers, as its declaration names no type: write it like `{name} = {example}`"
            ))
        })
    }

    pub(super) fn operator_habit(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<String> {
        use Operator::*;
        let (first, second) = (self.quoted(left.span), self.quoted(right.span));
        let is_list = matches!(self.program.types.get(right.ty), Type::List(_));
        Some(match (left.ty, operator, right.ty) {
            (TypeId::TEXT, Multiply, TypeId::NUMBER) => {
                format!("repeat it with `.Repeated({second})`, or convert it with `{first} to Number`")
            }
            (TypeId::TEXT, Modulo, _) if left.is_literal() => foreign_name("format")?.to_owned(),
            (TypeId::TEXT, Add, _) if is_list => format!("convert the list with `{second} to Text`"),
            (TypeId::BOOLEAN, Less | LessOrEqual | Greater | GreaterOrEqual, TypeId::NUMBER) => {
                "comparisons do not chain: write `low < number and number < high`".to_owned()
            }
            (TypeId::BOOLEAN, Or, TypeId::TEXT | TypeId::NUMBER) if right.is_literal() => {
                format!("each side needs its own comparison; for one of several, write `is in (..., {second})`")
            }
            _ => return None,
        })
    }

    /// For the operand of a `not` that is no Boolean.
    pub(super) fn negated_comparison_hint(&self, operand: Node<'a>) -> Option<&'static str> {
        let rest = self.file.source.text.get(operand.span.end as usize..)?.trim_start_matches(' ');
        let is_compared = rest.starts_with("is ") || rest.starts_with(['<', '>']);
        is_compared.then_some("`not` takes only the value next to it: write `a is not b`, or `not (a < b)`")
    }

    /// For a key that is one of the dictionary's own pairs.
    pub(super) fn pair_as_key_hint(&self, container: TypeId, key: TypeId) -> Option<&'static str> {
        let (Type::Dictionary(wanted, mapped), Type::Tuple(parts)) =
            (self.program.types.get(container), self.program.types.get(key))
        else {
            return None;
        };
        (parts == [wanted, mapped]).then_some(
            "a loop over a dictionary gives pairs: write `for key, count in table`, or loop over `table.Keys`",
        )
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}
