//! Hints for the mistakes that habits from other languages lead to.

use strict_syntax::ast::Operator;
use strict_syntax::{Rule, Span};

use crate::body::{Checker, Section};
use crate::hints::{foreign_method, foreign_name, near_name};
use crate::sources::{Lookup, Origin, Reach};
use crate::tree::Node;
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    pub(super) fn missing_member_hint(&mut self, ty: TypeId, name: &'a str, offered: &[&str]) -> Option<String> {
        let near = near_name(name, offered);
        let Some(source) = self.program.file_of(ty).map(|file| file.source) else {
            return near.or_else(|| foreign_name(name).map(str::to_owned));
        };
        let differs_in_case = offered.iter().any(|other| other.eq_ignore_ascii_case(name));
        let foreign = foreign_method(source.name, name).map(str::to_owned);
        if !differs_in_case && let Some(hint) = self.related_type_hint(ty, name) {
            return Some(hint);
        }
        let best =
            if differs_in_case || source.origin == Origin::Project { near.or(foreign) } else { foreign.or(near) };
        if best.is_none() && self.is_trait(ty) {
            return Some(format!("a trait offers only its own methods: name the type, as in `(found to Type).{name}`"));
        }
        best.or_else(|| Some(format!("`strict doc {}` lists what it has", source.name)))
    }

    /// For a name that the elements have, or the type that the value converts to.
    fn related_type_hint(&mut self, ty: TypeId, name: &'a str) -> Option<String> {
        let (related, hint) = match self.element_type(ty) {
            Some(element) => {
                let owner = self.type_name(element);
                (element, format!("each {owner} has it: a `for` loop that ends a method collects it from all of them"))
            }
            None if ty == TypeId::CHARACTER => (TypeId::TEXT, format!("a Text has it: `(character to Text).{name}`")),
            None if self.program.is_base_type(ty, "Range") => {
                (TypeId::NUMBERS, format!("a list has it: `(range to Numbers).{name}`"))
            }
            None => return None,
        };
        self.program.own_item(related, name).map(|_| hint)
    }

    /// What was likely meant by a line whose value is dropped.
    pub(super) fn unused_value_hint(&mut self, value: Node<'a>) -> Option<String> {
        let written = self.quoted(value.span);
        let receiver = self.file.text(value.span).split_once('.').map(|(name, _)| name);
        if let Some((name, ty)) = receiver.and_then(|name| Some((name, self.type_of_mutable(name)?))) {
            if ty == value.ty {
                return Some(format!("this leaves `{name}` as it is: write `{name} = {written}`"));
            }
            if matches!(self.program.types.get(ty), Type::Tuple(_)) && self.element_type(value.ty).is_some() {
                let list = self.type_name(value.ty);
                return Some(format!(
                    "`{name}` is a tuple, as its elements differ in type: declare it with `to {list}`"
                ));
            }
        }
        if self.result.exact() != Some(value.ty) {
            return None;
        }
        let is_first = |section: &Section| {
            !section.has_tests() && section.code.first().is_some_and(|line| line.span == value.span)
        };
        if self.section.is_some_and(is_first) {
            return Some(format!("a test says what it expects: `{written} is ...`"));
        }
        (value.span.end == self.scope.block_end)
            .then(|| format!("only the method's last line is its result: write `return {written}`"))
    }

    /// For the last line of a loop that gives its method's result, where each round has to give a `piece`.
    pub(super) fn round_hint(&self, value: Node<'a>, piece: TypeId) -> Option<String> {
        if (value.ty, piece) == (TypeId::BOOLEAN, TypeId::NUMBER) {
            return Some(format!("to count, write `{} then 1 else 0`", self.quoted(value.span)));
        }
        (self.element_type(piece) == Some(value.ty))
            .then(|| "an inner loop adds to the outer one's result: build each row in a method of its own".to_owned())
    }

    /// For a record, or a literal of records, where a trait that it does not implement is wanted.
    pub(super) fn unimplemented_trait_hint(&mut self, value: Node<'a>, wanted: TypeId) -> Option<String> {
        let wanted = Some(self.element_type(wanted).unwrap_or(wanted)).filter(|&ty| self.is_trait(ty))?;
        let mut types = self.literal_elements(value).unwrap_or(std::slice::from_ref(&value)).iter().map(|each| each.ty);
        let stranger = types.find(|&ty| {
            let is_own = self.program.file_of(ty).is_some_and(|file| file.source.origin == Origin::Project);
            is_own && !self.is_trait(ty) && !self.program.implements(ty, wanted)
        })?;
        let (stranger, wanted) = (self.type_name(stranger), self.type_name(wanted));
        Some(format!("to be one, `{stranger}` needs the line `has {wanted}` and all the methods of `{wanted}`"))
    }

    /// For two types that have to be one, and implement the same trait.
    pub(super) fn shared_trait_hint(&mut self, first: TypeId, second: TypeId) -> Option<String> {
        let mut traits = self.program.members(first).traits.iter().copied();
        let shared = traits.find(|&shared| self.program.implements(second, shared))?;
        let (first, shared) = (self.type_name(first), self.type_name(shared));
        Some(format!("both implement `{shared}`: write `to {shared}` after the {first}, where it is made"))
    }

    /// For the bare name of a trait or a union.
    pub(super) fn valueless_type_hint(&mut self, ty: TypeId) -> &'static str {
        let methods = self.program.file_of(ty).map_or(&[][..], |file| file.methods);
        match methods.len() > 1 && methods.iter().all(|method| method.result.is_none() && method.parameters.is_empty())
        {
            true => "use a type that implements it; if it is meant as an enum, start each line with `constant`",
            false => "use a type that implements it",
        }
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
            (TypeId::TEXT, Add, _) if matches!(self.program.types.get(right.ty), Type::Dictionary(..)) => {
                format!("convert the dictionary with `{second} to Text`")
            }
            (TypeId::CHARACTER, Subtract, TypeId::CHARACTER | TypeId::TEXT) => {
                "subtract their codes: `letter.number - Character(\"a\").number`".to_owned()
            }
            (TypeId::BOOLEAN, Less | LessOrEqual | Greater | GreaterOrEqual, TypeId::NUMBER) => {
                "comparisons do not chain: write `low < number and number < high`".to_owned()
            }
            (TypeId::BOOLEAN, Or, TypeId::TEXT | TypeId::NUMBER) if right.is_literal() => {
                format!("each side needs its own comparison; for one of several, write `is in (..., {second})`")
            }
            (TypeId::NUMBERS, Less | LessOrEqual, TypeId::NUMBER) => {
                format!("to ask it of all elements, compare `{first}.Maximum`")
            }
            (TypeId::NUMBERS, Greater | GreaterOrEqual, TypeId::NUMBER) => {
                format!("to ask it of all elements, compare `{first}.Minimum`")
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
