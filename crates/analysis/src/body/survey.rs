//! Lists the names that could stand where an editor's cursor is, by asking the ordinary lookup about each.

use rustc_hash::FxHashSet;
use strict_abi::BUILT_IN_ERRORS;
use strict_syntax::Span;
use strict_syntax::ast::{Argument, Expression, ExpressionKind, Name};

use crate::body::Checker;
use crate::body::expressions::names::Meaning;
use crate::body::scope::BindingKind;
use crate::body::statements::Tail;
use crate::declarations::{BodyKind, FORWARDING_LEVELS, File, Found, Item};
use crate::functions::MethodKey;
use crate::generated::reflection::Reflection;
use crate::index::{Candidate, Provider, Target, TargetKind};
use crate::program::Program;
use crate::sections::declared_names;
use crate::tree::Steps;
use crate::types::{Type, TypeId};

const ANY_ARGUMENTS: &[Argument] = &[Argument {
    name: None,
    value: Expression { kind: ExpressionKind::Number(0.0), span: Span { start: 0, end: 0 } },
}];

impl<'a> Program<'a> {
    /// Goes through every branch of a template, and through tests that stand among the code, for their notes alone.
    pub(crate) fn note_unchecked_code(&mut self, file: &'a File<'a>, index: u32) {
        let (method, owner) = (file.method(index), self.own_type(file));
        let is_template = self.is_template(owner, index);
        let has_stray_tests = self.section(file, index).is_some_and(|section| !section.tests_below_code.is_empty());
        if method.problem.is_some() || !(is_template || has_stray_tests) {
            return;
        }
        let mut checker = Checker::new(self, file, owner);
        checker.enter_method(MethodKey::plain(owner, index), &mut Steps::new());
        checker.function.is_template = false;
        match (method.body, checker.section) {
            (BodyKind::Expression(value), _) => _ = checker.expression(value),
            (BodyKind::Block, Some(section)) => {
                let code = &checker.program.lines(file, index)[section.top.len()..];
                checker.shared_locals(code, &mut Steps::new());
                checker.block(code, Tail::Free);
            }
            _ => {}
        }
    }

    /// At least the names that a value of the type has, with those of its members.
    fn names_within(&mut self, ty: TypeId) -> Vec<&'a str> {
        let mut names = vec!["Key", "Value"];
        let (mut level, mut seen) = (vec![ty], FxHashSet::default());
        for _ in 0..=FORWARDING_LEVELS {
            for ty in std::mem::take(&mut level).into_iter().filter(|&ty| seen.insert(ty)) {
                level.extend(self.members(ty).fields.iter().map(|field| field.ty));
                for holder in [ty].into_iter().chain((ty == TypeId::TEXT).then_some(TypeId::CHARACTERS)) {
                    let Some(file) = self.file_of(holder) else { continue };
                    names.extend(file.members.iter().map(|member| member.declaration.name.text));
                    names.extend(file.methods.iter().map(|method| method.name.text));
                }
            }
        }
        names
    }
}

impl<'a> Checker<'_, 'a> {
    /// Of several checks of one place, the first that knows something counts.
    fn is_surveyed(&self, name: Name) -> bool {
        self.program.recorder.survey.as_ref().is_some_and(|survey| {
            (survey.file, survey.offset) == (self.file.id, name.span.start)
                && survey.candidates.as_ref().is_none_or(Vec::is_empty)
        })
    }

    fn finish_survey(&mut self, mut candidates: Vec<Candidate>) {
        let mut seen = FxHashSet::default();
        candidates.retain(|candidate| seen.insert(candidate.name.clone()));
        if let Some(survey) = &mut self.program.recorder.survey {
            survey.candidates = Some(candidates);
        }
    }

    #[cold]
    pub fn survey_after_dot(&mut self, receiver: TypeId, name: Name) {
        if !self.is_surveyed(name) {
            return;
        }
        let holders = match self.program.types.get(receiver) {
            Type::Unknown | Type::Never => return self.finish_survey(Vec::new()),
            Type::Union(alternatives) => alternatives.to_vec(),
            Type::Tuple(_) => vec![receiver, TypeId::NUMBERS],
            _ => vec![receiver],
        };
        let mut candidates = Vec::new();
        for holder in holders {
            for name in self.program.names_within(holder) {
                let found = self.program.find(holder, name);
                candidates.extend(found.map(|found| self.found_candidate(name, holder, found)));
            }
        }
        candidates.push(of_language("Code", Provider::Language, Some(TypeId::TEXT)));
        for name in Reflection::NAMES {
            candidates.extend(self.reflection(receiver, name).map(|_| of_language(name, Provider::Language, None)));
        }
        self.finish_survey(candidates);
    }

    #[cold]
    pub fn survey_bare_name(&mut self, name: Name) {
        if !self.is_surveyed(name) {
            return;
        }
        let mut names: Vec<_> = self.scope.bindings().iter().rev().map(|binding| binding.name.text).collect();
        names.extend(["value", "index", "logger"]);
        names.extend((self.loops.depth() > 0).then_some("outer"));
        let elements = self.constrained.into_iter().chain(self.current_element()).map(|element| element.ty);
        for ty in elements.chain([self.owner]).collect::<Vec<_>>() {
            names.extend(self.program.names_within(ty));
        }
        names.extend(Reflection::NAMES.iter().chain(BUILT_IN_ERRORS));
        let mut candidates = self.undeclared_candidates(name.span.start);
        candidates.extend(names.into_iter().filter_map(|name| self.bare_candidate(name)));
        self.finish_survey(candidates);
    }

    /// A line sees the locals of the test section only once it names them, and naming a parameter turns the line
    /// below the last test into code.
    fn undeclared_candidates(&mut self, offset: u32) -> Vec<Candidate> {
        let (Some(section), Some(method)) = (self.section, self.method) else { return Vec::new() };
        let file = self.file;
        let variable = |name: Name, kind, ty| Candidate {
            name: name.text.into(),
            provider: Provider::Variable,
            target: Some(Target { file: file.id, span: name.span, kind }),
            ty,
        };
        let above = section.top.iter().filter(|statement| statement.span.end < offset);
        let shared = above.flat_map(declared_names).filter(|name| self.scope.find(name.text).is_none());
        let mut candidates: Vec<_> = shared.map(|name| variable(name, TargetKind::Local, None)).collect();
        if section.top.last().is_some_and(|last| last.span.start <= offset && offset < last.span.end) {
            let types = self.program.signature(self.owner, method).parameters.iter().map(|each| each.wanted.exact());
            let parameters = file.method(method).parameters.iter().zip(types);
            candidates.extend(parameters.map(|(parameter, ty)| variable(parameter.name, TargetKind::Parameter, ty)));
        }
        candidates
    }

    fn bare_candidate(&mut self, name: &'a str) -> Option<Candidate> {
        // An element's method that needs arguments is found only with some.
        let meaning = match self.meaning(name) {
            Meaning::Unresolved(_) | Meaning::Own(_)
                if let of_element @ Meaning::OfElement(..) = self.applied_meaning(name, ANY_ARGUMENTS) =>
            {
                of_element
            }
            meaning => meaning,
        };
        Some(match meaning {
            Meaning::Binding(position) => {
                let binding = self.scope.bindings()[position];
                let is_parameter = matches!(binding.kind, BindingKind::Parameter);
                let kind = if is_parameter { TargetKind::Parameter } else { TargetKind::Local };
                let target = Some(Target { file: self.file.id, span: binding.name.span, kind });
                let ty = self.tree.locals.get(binding.local.0 as usize).copied().or(Some(TypeId::ERROR));
                Candidate { target, ..of_language(name, Provider::Variable, ty) }
            }
            Meaning::Value(levels) => of_language(name, Provider::Variable, Some(self.value_outside(levels).ty)),
            Meaning::Index => of_language(name, Provider::Variable, Some(TypeId::NUMBER)),
            Meaning::Own(found) => self.found_candidate(name, self.owner, found),
            Meaning::OfElement(element, found) => {
                Candidate { provider: Provider::Element, ..self.found_candidate(name, element.ty, found) }
            }
            Meaning::Logger => of_language(name, Provider::Language, self.base_type("Logger")),
            Meaning::Error => of_language(name, Provider::Language, Some(TypeId::ERROR)),
            Meaning::Reflection(_) => of_language(name, Provider::Language, None),
            Meaning::Code | Meaning::Mutable | Meaning::Type(_) | Meaning::Unresolved(_) => return None,
        })
    }

    fn found_candidate(&mut self, name: &str, ty: TypeId, found: Found<'a>) -> Candidate {
        let holder = self.holder_type(ty, found);
        let stored = match found.item {
            Item::Field(position) => Some(self.program.members(holder).fields[position as usize].ty),
            Item::Elements => Some(holder),
            Item::Characters => Some(TypeId::CHARACTERS),
            Item::Constant(_) | Item::Methods(_) | Item::CharacterMethods(_) => None,
        };
        let provider = match found.item {
            _ if !found.path.is_empty() => Provider::Forwarded,
            Item::CharacterMethods(_) => Provider::Forwarded,
            _ if stored.is_some() => Provider::StoredMember,
            _ => Provider::Own,
        };
        Candidate { name: name.into(), provider, target: self.target_of(ty, found), ty: stored }
    }
}

fn of_language(name: &str, provider: Provider, ty: Option<TypeId>) -> Candidate {
    Candidate { name: name.into(), provider, target: None, ty }
}
