//! Checks a whole file: every declaration, every method's code and every test.

use rustc_hash::FxHashSet;
use strict_syntax::ast::MemberKind;
use strict_syntax::limits;

use crate::checked::{CheckedFile, Problem};
use crate::declarations::{BodyKind, File, FileKind, Signature, Wanted};
use crate::functions::{Key, MethodKey, Request};
use crate::messages::Error;
use crate::program::Program;
use crate::sources::FileId;
use crate::types::TypeId;

impl<'a> Program<'a> {
    pub fn check_file(&mut self, file: FileId) -> CheckedFile<'a> {
        self.check_methods(file, |_| true)
    }

    /// The file's members, and the methods at the chosen positions.
    pub fn check_methods(&mut self, file: FileId, is_chosen: impl Fn(u32) -> bool) -> CheckedFile<'a> {
        let file = self.file(file);
        let mut checked = CheckedFile::default();
        checked.problems.extend(self.invalid_type_name(file));
        checked.problems.extend_from_slice(file.problems);
        let owner = self.own_type(file);
        self.as_part(file.id, None, |program| program.check_members(file, owner, &mut checked.problems));
        let mut signatures = FxHashSet::default();
        for index in (0..file.methods.len() as u32).filter(|&index| is_chosen(index)) {
            let signature = self.signature(owner, index);
            checked.problems.extend(self.repeated_method(file, index, signature, &mut signatures));
            self.as_part(file.id, Some(index), |program| program.check_method(file, owner, index, &mut checked));
        }
        checked.problems.sort_by_key(Problem::key);
        checked.problems.dedup_by_key(|problem| problem.key());
        checked
    }

    /// The problems and tests of one method, by its position in the file's outline.
    pub fn check_one_method(&mut self, file: FileId, method: u32) -> CheckedFile<'a> {
        let (file, mut checked) = (self.file(file), CheckedFile::default());
        let owner = self.own_type(file);
        self.check_method(file, owner, method, &mut checked);
        checked
    }

    fn add_problems_of_code(&mut self, key: Key<'a>, problems: &mut Vec<Problem<'a>>) {
        let id = self.functions.id(key);
        if let Some(checked) = self.check(id) {
            problems.extend_from_slice(checked.problems);
            self.problems_of_calls(checked.function.uses, problems);
        }
    }

    fn check_members(&mut self, file: &'a File<'a>, owner: TypeId, problems: &mut Vec<Problem<'a>>) {
        let members = self.members(owner);
        problems.extend_from_slice(members.problems);
        for (index, member) in (0..).zip(file.members) {
            let name = member.declaration.name;
            if self.declared(file, name.text).member != Some(index) {
                problems.push(self.problem(
                    file,
                    name.span,
                    Error::RepeatedMember { owner: file.source.name, name: name.text },
                ));
            }
            if member.kind == MemberKind::Constant {
                // Settling finds the cycles that lead through methods.
                let constant = self.functions.id(Key::MemberValue(file.id, index));
                self.settle(constant);
            }
            if member.kind == MemberKind::Constant || member.declaration.default.is_some() {
                problems.extend_from_slice(self.problems_of(Key::MemberValue(file.id, index)));
            }
        }
        if !file.generic_members.is_empty() || file.kind != FileKind::Record {
            return;
        }
        if file.members.iter().any(|member| member.declaration.constraint.is_some()) {
            problems.extend_from_slice(self.problems_of(Key::Constraints(owner, None, Default::default())));
        }
        for &implemented in members.traits {
            for method in 0..self.file_of(implemented).map_or(0, |file| file.methods.len() as u32) {
                let selector = self.functions.selector(Request::Read(implemented, method));
                self.add_problems_of_code(Key::Dispatch(owner, selector), problems);
            }
        }
    }

    fn repeated_method(
        &mut self,
        file: &'a File<'a>,
        index: u32,
        signature: &Signature,
        seen: &mut FxHashSet<(&'a str, Vec<Wanted>)>,
    ) -> Option<Problem<'a>> {
        let name = file.method(index).name;
        let declared = self.declared(file, name.text);
        if declared.member.is_some() && signature.parameters.is_empty() && file.kind == FileKind::Record {
            return Some(self.problem(
                file,
                name.span,
                Error::RepeatedMember { owner: file.source.name, name: name.text },
            ));
        }
        let is_alone = declared.method == Some(index) && file.next_overload[index as usize].is_none();
        if is_alone || !signature.problems.is_empty() {
            return None;
        }
        // Conversions differ by their result alone.
        let result = Some(signature.result).filter(|_| name.text == "to");
        let types = signature.parameters.iter().map(|parameter| parameter.wanted).chain(result).collect();
        let error = Error::RepeatedMethod { owner: file.source.name, name: name.text };
        (!seen.insert((name.text, types))).then(|| self.problem(file, name.span, error))
    }

    fn check_method(&mut self, file: &'a File<'a>, owner: TypeId, index: u32, checked: &mut CheckedFile<'a>) {
        let (method, signature) = (file.method(index), self.signature(owner, index));
        checked.problems.extend_from_slice(signature.problems);
        if file.kind == FileKind::Trait {
            return;
        }
        let earlier_problems = checked.problems.len();
        let section = self.section(file, index);
        let is_template = signature.is_generic() || self.template_of(owner).is_some();
        match section {
            _ if signature.primitive.is_some() => {}
            Some(section) if is_template && !section.code.is_empty() => {
                checked.problems.extend(self.template_problems(file, section))
            }
            None if is_template && matches!(method.body, BodyKind::Expression(_)) => {}
            _ => self.add_problems_of_code(Key::Method(MethodKey::plain(owner, index)), &mut checked.problems),
        }
        if method.problem.is_some() || method.parameters.len() > limits::PARAMETERS {
            return;
        }
        for (parameter, _) in (0..).zip(method.parameters).filter(|(_, declaration)| declaration.default.is_some()) {
            checked.problems.extend_from_slice(self.problems_of(Key::ParameterDefault {
                owner,
                method: index,
                parameter,
            }));
        }
        let Some(section) = section else { return };
        let is_exempt = matches!(method.name.text, "Run" | "for") || method.slow || method.result.is_none();
        if !is_exempt && !section.has_tests() {
            checked.problems.push(self.untested(file, index));
        }
        if !is_template
            && !section.holds_tests_alone
            && section.doubt.is_none()
            && checked.problems.len() == earlier_problems
        {
            checked.problems.extend(self.uncalled_checks(file, index, section));
        }
        let earlier_tests = checked.tests.len();
        self.check_tests(file, index, section, checked);
        // Tests that stand alone are reviewed for their callers, which report what is wrong.
        let is_only_called = section.holds_tests_alone && section.doubt.is_none() && method.name.text != "Run";
        if section.needs_review && (!is_only_called || (method.slow && self.is_called(file, index))) {
            let problems = self.problems_of(Key::Review(file.id, index));
            if !problems.is_empty() {
                // Lines that may be code must not run as tests.
                checked.tests.truncate(earlier_tests);
                checked.problems.extend_from_slice(problems);
            }
        }
    }

    fn untested(&mut self, file: &'a File<'a>, index: u32) -> Problem<'a> {
        let (call, result) = self.example_test(file.id, index);
        let error =
            Error::Untested { method: file.method_title(index), call: self.keep(call), result: self.keep(result) };
        self.problem(file, file.method(index).header, error)
    }

    /// A call of the method at this position, and a value of its result's type. `...` stands for what is not plain.
    pub fn example_test(&mut self, file: FileId, index: u32) -> (String, String) {
        let file = self.file(file);
        let owner = self.own_type(file);
        let (method, signature) = (file.method(index), self.signature(owner, index));
        self.members(owner);
        let examples = |types: Vec<Option<TypeId>>| {
            let examples: Vec<String> = types.into_iter().map(|ty| self.example(ty)).collect();
            if examples.is_empty() { String::new() } else { format!("({})", examples.join(", ")) }
        };
        let arguments = examples(signature.parameters.iter().map(|parameter| parameter.wanted.exact()).collect());
        let fields =
            self.types.layout(owner).fields.iter().map(|field| self.example(Some(field.ty))).collect::<Vec<_>>();
        let instance = if fields.is_empty() {
            file.source.name.to_owned()
        } else {
            format!("{}({})", file.source.name, fields.join(", "))
        };
        let title = file.method_title(index);
        let call = match method.name.text {
            "to" => format!("{instance} {title}"),
            "get" => format!("{instance}{arguments}"),
            "in" => {
                format!("({} is in {instance})", arguments.trim_start_matches('(').strip_suffix(')').unwrap_or("1"))
            }
            name if !name.starts_with(char::is_alphabetic) => {
                format!("{instance} {name} {}", arguments.get(1..arguments.len().max(1) - 1).unwrap_or("1"))
            }
            name if fields.is_empty() => format!("{name}{arguments}"),
            name => format!("{instance}.{name}{arguments}"),
        };
        (call, self.example(signature.result.exact()))
    }

    /// A value of the type as it could stand in a test.
    fn example(&self, ty: Option<TypeId>) -> String {
        match ty.unwrap_or(TypeId::NUMBER) {
            TypeId::NUMBER => "1".to_owned(),
            TypeId::TEXT | TypeId::CHARACTER => "\"a\"".to_owned(),
            TypeId::BOOLEAN => "true".to_owned(),
            TypeId::NUMBERS => "(1, 2)".to_owned(),
            TypeId::TEXTS => "(\"a\", \"b\")".to_owned(),
            ty if self.types.declared_name(ty).is_empty() => "...".to_owned(),
            ty => format!("{}(...)", self.types.declared_name(ty)),
        }
    }
}
