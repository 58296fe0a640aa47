//! The functions that declarations give rise to: methods, constants and defaults.

use strict_abi::Primitive;
use strict_syntax::ast::MemberKind;
use strict_syntax::limits;

use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::body::{Checker, Role};
use crate::checked::Problem;
use crate::declarations::{BodyKind, File, MethodHeader, Wanted};
use crate::functions::{Checked, Key, MethodKey, Mutation};
use crate::messages::{Error, Hint};
use crate::tree::{FunctionKind, Node, Steps};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    pub fn takes_instance(&mut self, file: &File, owner: TypeId, method: u32) -> bool {
        file.method(method).name.text != "from" && self.program.passes_instance(owner)
    }

    pub fn method(&mut self, key: MethodKey<'a>) -> Checked<'a> {
        let method = self.file.method(key.method);
        let mut steps = Steps::new();
        self.enter_method(key, &mut steps);
        match method.body {
            BodyKind::Expression(value) => steps.push(self.returned(self.function.edited_value.or(Some(value)))),
            BodyKind::Block => self.code(&mut steps),
            BodyKind::Missing => steps.push(self.without_code()),
        }
        if !self.needs_result() {
            steps.push(self.implicit_return());
        }
        let has_problems = !self.problems.is_empty();
        let result = self.function.result.exact().unwrap_or(if has_problems { TypeId::UNKNOWN } else { TypeId::NEVER });
        let id = self.function.id.expect("a method has an id");
        if let Some(assumed) =
            self.program.assumed_results.remove(&id).filter(|&assumed| assumed != result && !has_problems)
        {
            self.error(method.header, Error::WrongAssumedResult { assumed, found: result });
        }
        let is_updating = self.program.functions.entry(id).mutation != Mutation::No;
        let kind = if is_updating { FunctionKind::Updating(key.on_error) } else { FunctionKind::Plain };
        // Every path has left by now, though a branch that types rule out hides that.
        let body = Node { ty: TypeId::NEVER, ..self.tree.sequence(&steps) };
        self.finish(kind, Some(self.file.method_title(key.method)), method.line, result, body)
    }

    /// Sets up the instance, the parameters and the result, as the method's code sees them.
    pub fn enter_method(&mut self, key: MethodKey<'a>, steps: &mut Steps<'a>) {
        let method = self.file.method(key.method);
        let signature = self.program.signature(self.owner, key.method);
        self.problems.extend_from_slice(signature.problems);
        self.members(self.owner);
        self.tree.span = method.header;
        (self.method, self.function.on_error, self.function.result) =
            (Some(key.method), key.on_error, signature.result);
        self.section = self.section.or_else(|| self.program.section(self.file, key.method));
        self.function.is_template = signature.is_generic() || self.program.template_of(self.owner).is_some();
        self.function.role = match method.name.text {
            "from" => Role::Building,
            _ if signature.gives_changed_value => Role::Changing,
            _ => Role::Method,
        };
        if self.takes_instance(self.file, self.owner, key.method) {
            self.instance = Some(self.tree.new_parameter(self.owner));
        }
        for (position, declaration) in method.parameters.iter().enumerate() {
            let wanted = signature.parameters.get(position).map(|parameter| parameter.wanted);
            let ty =
                key.specialised.get(position).copied().or(wanted.and_then(Wanted::exact)).unwrap_or(TypeId::UNKNOWN);
            let local = self.tree.new_parameter(ty);
            let step = declaration.constraint.and_then(|constraint| constraint.step).map(|step| step.size);
            let is_generic = wanted == Some(Wanted::Anything);
            self.declare(Binding { step, is_generic, ..Binding::new(declaration.name, BindingKind::Parameter, local) });
        }
        if self.function.role == Role::Building {
            let blank = self.default_instance(self.owner);
            self.instance = Some(self.tree.stored(blank, steps));
        }
        for declaration in method.parameters {
            if let (Some(constraint), Some(position)) = (declaration.constraint, self.scope.find(declaration.name.text))
            {
                let local = self.scope.get(position).local;
                self.constrain_local(declaration.name.text, self.tree.local(local), constraint, steps);
            }
        }
    }

    fn code(&mut self, steps: &mut Steps<'a>) {
        let section = self.section.expect("a block has a section");
        for &span in section.tests_below_code {
            self.error(span, Error::TestBelowCode);
        }
        if section.needs_review {
            self.use_function(Key::Review(self.file.id, self.method.expect("only methods have code")));
        }
        if section.code.is_empty() && !section.holds_tests_alone {
            return steps.push(self.without_code());
        }
        // A broken header leaves the parameters unknown, and every use of one would be an error.
        let is_refused =
            |method: &MethodHeader| method.problem.is_some() || method.parameters.len() > limits::PARAMETERS;
        if self.method.is_some_and(|method| is_refused(self.file.method(method))) {
            return self.syntax_problems(section.code);
        }
        self.scoped(|checker| {
            checker.shared_locals(section.code, steps);
            checker.statements(section.code, Tail::Result, steps);
        });
    }

    fn without_code(&mut self) -> Node<'a> {
        let index = self.method.expect("only methods have code");
        let method = self.file.method(index);
        if method.problem.is_some() {
            return self.tree.unknown();
        }
        let has_no_code = || self.file.methods.iter().take(100).all(|other| matches!(other.body, BodyKind::Missing));
        let hint = match method.body {
            BodyKind::Missing if !self.file.members.is_empty() && has_no_code() => Hint::TraitHasNoMembers,
            BodyKind::Missing => Hint::WriteBody,
            _ if method.result.is_none() => Hint::WriteAssertion,
            _ => Hint::WriteResult,
        };
        self.error_with_hint(method.header, Error::NoCode { method: self.file.method_title(index) }, Some(hint))
    }

    /// A constant's value or a stored member's default.
    pub fn member_value(&mut self, index: u32) -> Checked<'a> {
        let member = self.file.member(index);
        let declaration = member.declaration;
        (self.function.role, self.tree.span) = (Role::Constant, member.span);
        let scope = self.program.scope_of(self.file, self.owner);
        let declared = declaration
            .declared
            .map(|written| self.program.resolve(scope, written).unwrap_or_else(|problem| self.adopt(&[problem]).ty));
        let mut value = match (member.problem, self.function.edited_value.or(declaration.default)) {
            (Some(&diagnostic), _) => self.adopt(&[Problem::new(self.file.id, diagnostic)]),
            (None, Some(value)) => self.declared_value(declaration.name.text, value, declared),
            (None, None) => self.next_number(index),
        };
        if let Some(ty) = declared.filter(|_| value.ty != TypeId::NEVER) {
            value = self.converted(value, ty);
        }
        let is_constant = member.kind == MemberKind::Constant;
        if let Some(constraint) = declaration.constraint.filter(|_| is_constant) {
            let mut steps = Steps::new();
            let local = self.tree.variable(value, &mut steps);
            self.constrain_local(declaration.name.text, local, constraint, &mut steps);
            value = self.tree.after(steps, local);
        }
        let kind = if is_constant { FunctionKind::Constant } else { FunctionKind::Plain };
        self.finish(kind, Some(declaration.name.text), member.line, value.ty, value)
    }

    /// A constant without a value counts on from the number before it.
    fn next_number(&mut self, index: u32) -> Node<'a> {
        for earlier in (0..index).rev().filter(|&earlier| self.file.member(earlier).kind == MemberKind::Constant) {
            let previous = self.tentatively(|checker| {
                let previous = checker.constant(checker.file, earlier);
                matches!(previous.ty, TypeId::NUMBER | TypeId::UNKNOWN).then_some(previous)
            });
            let Some(previous) = previous else { continue };
            return match previous.kind {
                crate::tree::Kind::Number(number) => self.tree.number(number + 1.0),
                _ => self.tree.primitive_as(Primitive::NumberAdd, &[previous, self.tree.number(1.0)], previous.ty),
            };
        }
        self.tree.number(0.0)
    }

    pub fn parameter_default(&mut self, index: u32, parameter: u32) -> Checked<'a> {
        let method = self.file.method(index);
        let declaration = &method.parameters[parameter as usize];
        let default = declaration.default.expect("only asked of a parameter with a default");
        if self.takes_instance(self.file, self.owner, index) {
            self.instance = Some(self.tree.new_parameter(self.owner));
        }
        self.function.role = Role::Constant;
        for (earlier, ty) in method.parameters.iter().zip(self.program.earlier_parameters(self.owner, index, parameter))
        {
            if let Some(ty) = ty {
                let local = self.tree.new_parameter(ty);
                self.scope.push(Binding::new(earlier.name, BindingKind::Parameter, local));
            }
        }
        let scope = self.program.scope_of(self.file, self.owner);
        let declared = declaration.declared.map(|_| self.program.declared_type(scope, declaration));
        let value = match declared.transpose() {
            Ok(Some(Wanted::Exact(ty))) => self.expression_as(default, ty),
            Ok(_) => self.declared_value(declaration.name.text, default, None),
            Err(problem) => self.adopt(&[problem]),
        };
        self.finish(FunctionKind::Plain, None, method.line, value.ty, value)
    }
}
