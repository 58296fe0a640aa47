//! Guesses what the user meant, to choose the hint of an error. None of it decides whether code is accepted.

use strict_abi::BUILT_IN_ERRORS;
use strict_syntax::ast::Operator;
use strict_syntax::{Rule, Span, excerpt, parse_expression};

use crate::body::Checker;
use crate::body::calls::CallSite;
use crate::body::calls::arguments::Given;
use crate::body::scope::BindingKind;
use crate::body::statements::Tail;
use crate::body::statements::places::{root_of, wholes_of};
use crate::declarations::{Parameter, is_capitalised};
use crate::messages::foreign::{foreign_hint, foreign_method};
use crate::messages::{Context, Error, Hint, ListOfOne, Operand, words};
use crate::sections::Section;
use crate::sources::{Lookup, Origin, Reach};
use crate::tree::{Kind, Node};
use crate::types::{Type, TypeId};
use crate::walk::ungrouped;

impl<'a> Checker<'_, 'a> {
    pub(super) fn unknown_name_hint(&mut self, call: CallSite<'a>) -> Option<Hint<'a>> {
        let name = call.name.text;
        let mut known: Vec<&str> = self.scope.bindings().iter().rev().take(500).map(|bound| bound.name.text).collect();
        known.extend(self.program.offered_names(self.owner));
        if let Some(element) = self.current_element() {
            known.extend(self.program.offered_names(element.ty));
        }
        if name == "index" {
            return Some(Hint::IndexNeedsLoop);
        }
        let before = self.file.source.text.get(..call.name.span.start as usize).unwrap_or("");
        if name == "all" && before.split_whitespace().next_back() == Some("for") {
            return Some(Hint::NameElementOfAll);
        }
        if self.section.is_some_and(|section| section.declares_before(call.name)) {
            return Some(Hint::EndedWithBlock { name });
        }
        if is_capitalised(name)
            && let Some(reason) = self.program.left_out_hint(name)
        {
            return Some(reason);
        }
        // A slip in one of the user's own names is likelier than a habit.
        if call.arguments.is_empty()
            && let Some(near) = self.program.did_you_mean(name, &known)
        {
            return Some(near);
        }
        known.extend(["value", "index", "outer", "logger"].iter().chain(BUILT_IN_ERRORS));
        if is_capitalised(name) {
            known.extend(self.program.sources.type_names_for_hint(self.file.id).iter().map(String::as_str));
        }
        foreign_hint(name).or_else(|| self.program.did_you_mean(name, known))
    }

    pub(super) fn missing_member_hint(&mut self, value: Node<'a>, name: &'a str) -> Option<Hint<'a>> {
        let ty = value.ty;
        if ty == TypeId::ANY {
            return Some(Hint::TestTypeFirst);
        }
        if matches!(value.kind, Kind::List([only]) if self.program.find(only.ty, name).is_some()) {
            return self.bracket_hint(value);
        }
        let mut offered = self.program.offered_names(ty);
        for &alternative in self.alternatives(ty) {
            offered.extend(self.program.offered_names(alternative));
        }
        let near = self.program.did_you_mean(name, &offered);
        let Some(source) = self.program.file_of(ty).map(|file| file.source) else {
            return near.or_else(|| foreign_hint(name));
        };
        let differs_in_case = offered.iter().any(|other| other.eq_ignore_ascii_case(name));
        if !differs_in_case && let Some(hint) = self.related_type_hint(ty, name) {
            return Some(hint);
        }
        let foreign = foreign_method(source.name, name).map(|text| Hint::Worded { text });
        let best =
            if differs_in_case || source.origin == Origin::Project { near.or(foreign) } else { foreign.or(near) };
        let general =
            if self.is_trait(ty) { Hint::NotInTrait { name } } else { Hint::SeeDocumentation { owner: source.name } };
        best.or(Some(general))
    }

    /// For a name that the elements have, or the type that the value converts to.
    fn related_type_hint(&mut self, ty: TypeId, name: &'a str) -> Option<Hint<'a>> {
        let (related, hint) = match self.element_type(ty) {
            Some(element) => (element, Hint::ElementsHaveIt { element }),
            None if ty == TypeId::CHARACTER => (TypeId::TEXT, Hint::TextHasIt { name }),
            None if self.program.is_base_type(ty, "Range") => (TypeId::NUMBERS, Hint::ListHasIt { name }),
            None => return None,
        };
        self.program.own_item(related, name).map(|_| hint)
    }

    pub(super) fn constructor_hint(&mut self, ty: TypeId, parameters: &[Parameter], given: &[Given<'a>]) -> Hint<'a> {
        if matches!(ty, TypeId::NUMBER | TypeId::TEXT | TypeId::BOOLEAN) {
            return Hint::ConvertInstead { value: given[0].node.span, ty };
        }
        if given.len() == 3 && self.program.is_base_type(ty, "Range") {
            return Hint::RangeWithStep;
        }
        if parameters.is_empty() {
            return Hint::StoresNothing { ty };
        }
        let declaration = |member: &Parameter| format!("{} {}", member.name, self.program.wanted_name(member.wanted));
        Hint::BuiltAs { ty, members: self.program.joined(parameters.iter().take(20).map(declaration), ", ") }
    }

    /// For a value that does not convert to the type by itself.
    pub(super) fn conversion_hint(&mut self, node: Node<'a>, ty: TypeId) -> Option<Hint<'a>> {
        let value = Operand { span: node.span, is_literal: node.is_literal() };
        let is_element = self.element_type(ty) == Some(node.ty);
        Some(match (node.ty, ty) {
            _ if self.element_type(node.ty) == Some(ty) => return self.bracket_hint(node),
            _ if is_element && node.is_literal() => Hint::ListOfLiteral { value },
            _ if is_element => {
                let written = self.file.text(node.span);
                let inner =
                    parse_expression(written, self.arena).map_or(written, |whole| ungrouped(whole).span.text(written));
                let element = self.program.keep(excerpt(inner).to_string());
                Hint::ListOfValue { list: ListOfOne { element, ty: node.ty } }
            }
            (TypeId::NUMBERS, TypeId::TEXTS) => Hint::ConvertElements { value, plural: "Texts" },
            (TypeId::TEXTS, TypeId::NUMBERS) => Hint::ConvertElements { value, plural: "Numbers" },
            (_, TypeId::BOOLEAN) if self.alternatives(node.ty).contains(&TypeId::NOTHING) => {
                Hint::CompareWith { value, empty: "None" }
            }
            (TypeId::NUMBER | TypeId::DECIMAL | TypeId::BOOLEAN, TypeId::TEXT)
            | (TypeId::TEXT | TypeId::DECIMAL, TypeId::NUMBER)
            | (TypeId::TEXT, TypeId::DECIMAL) => Hint::Convert { value, ty },
            (TypeId::CHARACTER, TypeId::NUMBER) => Hint::CodeOrDigit { value },
            (TypeId::NUMBER, TypeId::BOOLEAN) => Hint::CompareWith { value, empty: "0" },
            (TypeId::TEXT, TypeId::BOOLEAN) => Hint::CompareWith { value, empty: "\"\"" },
            (_, TypeId::BOOLEAN) if self.element_type(node.ty).is_some() => Hint::CompareLength { value },
            _ => return self.unimplemented_trait_hint(node, ty).or_else(|| self.shared_trait_hint(ty, node.ty)),
        })
    }

    /// For a value that not even `to` converts.
    pub(super) fn cast_hint(&self, value: Node<'a>, to: TypeId) -> Option<Hint<'a>> {
        match (self.program.types.get(value.ty), self.program.types.get(to)) {
            (Type::Record(..), _) => Some(Hint::DefineTo { from: value.ty, to }),
            (_, Type::Record(..)) => Some(Hint::DefineFrom { to }),
            (Type::Boolean, Type::Number) => Some(Hint::BooleanAsNumber { value: value.span }),
            _ => self.bracket_hint(value),
        }
    }

    /// For a list of one that was probably meant as grouping.
    pub(super) fn bracket_hint(&self, node: Node<'a>) -> Option<Hint<'a>> {
        match node.kind {
            Kind::List([only]) => (node.span != only.span).then_some(Hint::RemoveBrackets { value: only.span }),
            // `(count) / 2` is a list too.
            Kind::Primitive(_, operands @ [_, _]) | Kind::Call(_, operands @ [_, _])
                if self.element_type(node.ty).is_some() =>
            {
                // An element that is added to a list has become a list of one too, without brackets.
                let is_bracket = |operand: &&Node| matches!(operand.kind, Kind::List([only]) if only.span.start == operand.span.start + 1);
                self.bracket_hint(*operands.iter().find(is_bracket)?)
            }
            _ => None,
        }
    }

    /// For a record, or a literal of records, where a trait that it does not implement is wanted.
    fn unimplemented_trait_hint(&mut self, value: Node<'a>, wanted: TypeId) -> Option<Hint<'a>> {
        let wanted = Some(self.element_type(wanted).unwrap_or(wanted)).filter(|&ty| self.is_trait(ty))?;
        let mut types = self.literal_elements(value).unwrap_or(std::slice::from_ref(&value)).iter().map(|each| each.ty);
        let ty =
            types.find(|&ty| self.is_project_type(ty) && !self.is_trait(ty) && !self.program.implements(ty, wanted))?;
        Some(Hint::ImplementTrait { ty, wanted })
    }

    /// For two types that have to be one, and implement the same trait.
    pub(super) fn shared_trait_hint(&mut self, first: TypeId, second: TypeId) -> Option<Hint<'a>> {
        let mut traits = self.program.members(first).traits.iter().copied();
        let shared = traits.find(|&shared| self.program.implements(second, shared))?;
        Some(Hint::SharedTrait { first, shared })
    }

    /// For the bare name of a trait or a union.
    pub(super) fn valueless_type_hint(&mut self, ty: TypeId) -> Option<Hint<'a>> {
        let methods = self.program.file_of(ty)?.methods;
        let are_bare_names = methods.iter().all(|method| method.result.is_none() && method.parameters.is_empty());
        (methods.len() > 1 && are_bare_names).then_some(Hint::TraitMeantAsEnum)
    }

    /// A cause that lies elsewhere than the mismatch, and makes the usual hint misleading.
    pub(super) fn cause_of_mismatch(&self, span: Span, error: Error<'a>) -> Option<Hint<'a>> {
        if !matches!(error.rule(), Rule::TypeMismatch | Rule::ReturnTypeMismatch) {
            return None;
        }
        let names = error.type_names(&Context { program: self.program, text: self.file.source.text });
        let is_about_numbers = names.iter().any(|name| name == "Number");
        self.hidden_base_type_hint(&names).or_else(|| if is_about_numbers { self.bare_list_hint(span) } else { None })
    }

    /// For an error about two types with the same name.
    fn hidden_base_type_hint(&self, names: &[String]) -> Option<Hint<'a>> {
        let sources = &self.program.sources;
        names.iter().find_map(|name| {
            names.iter().filter(|&other| other == name).nth(1)?;
            let base = sources.base_type(name)?;
            let Lookup::Found(own) = sources.find_type(self.file.id, name, Reach::Near) else { return None };
            (own != base).then(|| Hint::HiddenBaseType { name: self.program.keep(name) })
        })
    }

    /// For a line that uses a local which began as `List` or `Dictionary`, and so holds Numbers.
    fn bare_list_hint(&self, span: Span) -> Option<Hint<'a>> {
        // Each error looks at little text and few locals, however large the method is.
        const REACH: usize = 200;
        let (text, at) = (self.file.source.text, span.start as usize);
        let line_from = |start: usize| text[start..text.floor_char_boundary(start + REACH)].lines().next();
        let earliest = text.ceil_char_boundary(at.saturating_sub(REACH));
        let line = line_from(earliest + text.get(earliest..at)?.rfind('\n').map_or(0, |end| end + 1))?;
        words(line).find_map(|name| {
            let declared = self.scope.bindings()[self.scope.find(name)?].name.span;
            if text.get(declared.range()) != Some(name) {
                return None;
            }
            match line_from(declared.end as usize)?.trim().strip_prefix('=')?.trim() {
                "List" => Some(Hint::BareCollection { name, example: "List(Text)" }),
                "Dictionary" => Some(Hint::BareCollection { name, example: "Dictionary(Text, Number)" }),
                _ => None,
            }
        })
    }

    pub(super) fn operands_hint(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Hint<'a>> {
        if let Some(hint) =
            self.bracket_hint(left).or(self.bracket_hint(right)).or(self.operator_habit(operator, left, right))
        {
            return Some(hint);
        }
        let conversion = match (left.ty, operator, right.ty) {
            (TypeId::TEXT | TypeId::CHARACTER, _, TypeId::NUMBER) => self.conversion_hint(left, TypeId::NUMBER),
            (_, Operator::And | Operator::Or, TypeId::BOOLEAN) => self.conversion_hint(left, TypeId::BOOLEAN),
            _ => self.conversion_hint(right, left.ty),
        };
        let is_record = matches!(self.program.types.get(left.ty), Type::Record(..));
        conversion.or(is_record.then_some(Hint::DefineOperator { left: left.ty, operator, right: right.ty }))
    }

    pub(super) fn equality_hint(&mut self, left: Node<'a>, right: Node<'a>) -> Option<Hint<'a>> {
        let mut hint = self.bracket_hint(left).or(self.bracket_hint(right));
        if left.ty == TypeId::CHARACTER {
            hint = hint.or_else(|| self.conversion_hint(left, right.ty));
        }
        hint.or_else(|| self.conversion_hint(right, left.ty))
    }

    fn operator_habit(&self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Option<Hint<'a>> {
        use Operator::*;
        Some(match (left.ty, operator, self.program.types.get(right.ty)) {
            (TypeId::TEXT, Multiply, Type::Number) => Hint::RepeatText { text: left.span, times: right.span },
            (TypeId::TEXT, Modulo, _) if left.is_literal() => foreign_hint("format")?,
            (TypeId::TEXT, Add, Type::List(_)) => Hint::ListToText { list: right.span },
            (TypeId::TEXT, Add, Type::Dictionary(..)) => Hint::DictionaryToText { dictionary: right.span },
            (TypeId::CHARACTER, Subtract, Type::Character | Type::Text) => Hint::SubtractCodes,
            (TypeId::BOOLEAN, Less | LessOrEqual | Greater | GreaterOrEqual, Type::Number) => {
                Hint::ComparisonsDoNotChain
            }
            (TypeId::BOOLEAN, Or, Type::Text | Type::Number) if right.is_literal() => {
                Hint::OneOfSeveral { last: right.span }
            }
            (TypeId::NUMBERS, Less | LessOrEqual, Type::Number) => Hint::CompareMaximum { list: left.span },
            (TypeId::NUMBERS, Greater | GreaterOrEqual, Type::Number) => Hint::CompareMinimum { list: left.span },
            _ => return None,
        })
    }

    /// For the operand of a `not` that is no Boolean.
    pub(super) fn negated_comparison_hint(&self, operand: Node<'a>) -> Option<Hint<'a>> {
        let rest = self.file.source.text.get(operand.span.end as usize..)?.trim_start_matches(' ');
        (rest.starts_with("is ") || rest.starts_with(['<', '>'])).then_some(Hint::NotBindsTightly)
    }

    /// For a second index of a collection with such keys and elements.
    pub(super) fn extra_index_hint(&self, key: TypeId, element: TypeId) -> Option<Hint<'a>> {
        match (key, element) {
            (TypeId::NUMBER, TypeId::NUMBER | TypeId::CHARACTER) => Some(Hint::Slice),
            (TypeId::NUMBER | TypeId::TEXT, _) => None,
            _ => Some(Hint::CompoundKey),
        }
    }

    /// For a key that is one of the dictionary's own pairs.
    pub(super) fn pair_as_key_hint(&self, container: TypeId, key: TypeId) -> Option<Hint<'a>> {
        match (self.program.types.get(container), self.program.types.get(key)) {
            (Type::Dictionary(wanted, mapped), Type::Tuple(parts)) if parts == [wanted, mapped] => {
                Some(Hint::PairAsKey)
            }
            _ => None,
        }
    }

    /// What was likely meant by a line whose value is dropped.
    pub(super) fn unused_value_hint(&mut self, value: Node<'a>, tail: Tail) -> Option<Hint<'a>> {
        if let Some((name, _)) = self.file.text(value.span).split_once('.')
            && let Some(ty) = self.type_of_mutable(name)
        {
            if ty == value.ty {
                return Some(Hint::AssignBack { name, value: value.span });
            }
            if matches!(self.program.types.get(ty), Type::Tuple(_)) && self.element_type(value.ty).is_some() {
                return Some(Hint::TupleMeantAsList { name, list: value.ty });
            }
        }
        let could_be_result = self.function.result.exact() == Some(value.ty);
        let is_first = |section: &Section| {
            !section.has_tests() && section.code.first().is_some_and(|line| line.span == value.span)
        };
        match tail {
            _ if could_be_result && self.section.is_some_and(is_first) => {
                Some(Hint::TestExpectsNothing { value: value.span })
            }
            _ if could_be_result && value.span.end == self.scope.block_end => {
                Some(Hint::ReturnIt { value: value.span })
            }
            Tail::Result => Some(Hint::DeclareResult { ty: value.ty }),
            Tail::RoundEnd if self.needs_result() => Some(Hint::LoopIsNotLast),
            _ => None,
        }
    }

    /// For the last line of a loop that gives its method's result, where each round has to give a `piece`.
    pub(super) fn round_hint(&self, value: Node<'a>, piece: TypeId) -> Option<Hint<'a>> {
        if (value.ty, piece) == (TypeId::BOOLEAN, TypeId::NUMBER) {
            return Some(Hint::CountRounds { condition: value.span });
        }
        (self.element_type(piece) == Some(value.ty)).then_some(Hint::InnerLoopAdds)
    }

    /// For a place that cannot be changed.
    pub(super) fn mutability_hint(&self, place: Node<'a>) -> Option<Hint<'a>> {
        let (root, owner) = (root_of(place), self.file.source.name);
        if let Kind::Local(local) = root.kind
            && let Some(binding) = self.scope.binding_of(local)
        {
            let name = binding.name.text;
            return Some(match binding.kind {
                BindingKind::Parameter => Hint::CopyParameter { name },
                BindingKind::OfLoop => Hint::CopyLoopName { name },
                _ => Hint::MakeLocalMutable { name },
            });
        }
        for part in wholes_of(place) {
            if let Kind::Field(Node { kind: Kind::Local(local), .. }, field) = part.kind
                && Some(*local) == self.instance
            {
                let name = self.program.types.layout(self.owner).fields[field as usize].name;
                return Some(Hint::MakeMemberMutable { owner, name });
            }
        }
        let is_record = matches!(self.program.types.get(place.ty), Type::Record(..));
        (is_record && self.loops.depth() == 0 && self.is_place(place)).then_some(Hint::GiveMutable { owner })
    }
}
