//! What lines are checked for. That decides what becomes of a line that is only an expression.

use strict_abi::Primitive;
use strict_syntax::ast::{Expression, Statement};

use crate::body::Checker;
use crate::body::claims::Claims;
use crate::body::statements::Tail;
use crate::tree::{Node, Steps};
use crate::types::TypeId;
use crate::walk::end_of;

pub enum Purpose<'a> {
    /// Code that runs on a call. A Boolean line is an assertion.
    Code,
    /// An entry of the REPL. A line that gives a value prints it.
    Repl,
    /// The body of a table, a property or a test in steps. A Boolean line is a claim.
    Claims(Box<Claims<'a>>),
    /// Lines of the test section that run again for the locals that they set. A Boolean line claims nothing here.
    Setup,
    /// The same, but only to learn about the lines. Nothing of it is kept.
    Trial(Seen),
}

/// What has come up in a trial.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub boolean: bool,
    pub broken: bool,
    /// A value of any other type.
    pub value: bool,
    /// `value` or a forwarded name, which stand for the default instance here.
    pub instance: bool,
}

impl<'a> Checker<'_, 'a> {
    /// Declares the test section's locals that the statements need, and takes the steps that change them.
    /// They see nothing of the call.
    pub fn shared_locals(&mut self, statements: &'a [Statement<'a>], steps: &mut Steps<'a>) {
        let Some(section) = self.section.filter(|section| section.has_locals()) else { return };
        let instance = self.instance.take();
        let block_end = std::mem::replace(&mut self.scope.block_end, end_of(section.all));
        let purpose = std::mem::replace(&mut self.purpose, Purpose::Setup);
        for position in section.needed_by(vec![statements]) {
            self.add_statement(&section.top[position], Tail::Unused, steps);
        }
        (self.instance, self.scope.block_end, self.purpose) = (instance, block_end, purpose);
    }

    /// Among tests, a union that can hold a Boolean has to hold one.
    pub(super) fn as_claim(&self, value: Node<'a>) -> Node<'a> {
        let may_be_boolean = self.alternatives(value.ty).contains(&TypeId::BOOLEAN);
        if may_be_boolean { self.tree.narrow(value, TypeId::BOOLEAN) } else { value }
    }

    /// Of a Boolean, only the changes to locals remain.
    pub(super) fn setup_line(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        let checkpoint = self.checkpoint();
        let value = self.expression(expression);
        let value = self.as_claim(value);
        if value.ty != TypeId::BOOLEAN {
            return value;
        }
        if value.changes_locals {
            return self.tree.sequence(&[value]);
        }
        self.rollback(checkpoint);
        self.tree.sequence(&[])
    }

    pub(super) fn trial_line(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        let value = self.expression(expression);
        let value = self.as_claim(value);
        if let Purpose::Trial(seen) = &mut self.purpose {
            seen.boolean |= value.ty == TypeId::BOOLEAN;
            seen.value |= !value.is_void() && value.ty != TypeId::BOOLEAN && !value.is_call_without_result();
            seen.broken |= value.ty == TypeId::UNKNOWN;
        }
        if value.ty == TypeId::BOOLEAN { self.tree.sequence(&[value]) } else { value }
    }

    pub(super) fn note_instance_read(&mut self) {
        if let Purpose::Trial(seen) = &mut self.purpose {
            seen.instance = true;
        }
    }

    pub fn printed_line(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        self.statement = Some(expression.span);
        let value = self.expression(expression);
        self.statement = None;
        if value.is_void() || value.is_call_without_result() {
            return value;
        }
        self.tree.primitive(Primitive::LoggerLog, &[self.tree.code_of(value)])
    }
}
