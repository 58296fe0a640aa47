//! Blocks and their statements.

use super::{Variable, Writer};
use crate::piece::Piece;
use crate::types::{Access, Effects, Receiver, Type};

/// Starts the line that a program logs when one of its checks of itself fails.
pub(crate) const FAILED_CHECK: &str = "failed check: ";
/// Starts a line of a type, a colon and the `Code` of a value of it.
pub(crate) const CODE_LINE: &str = "code of ";

impl Writer {
    /// Statements whose locals stay in scope. `depth` bounds the nesting of blocks.
    pub(super) fn statements(&mut self, count: usize, depth: usize) -> Piece {
        let mut lines = Vec::new();
        for _ in 0..count {
            lines.push(self.retry(|writer| writer.try_statement(depth)).removable());
            lines.extend(self.mistaken_statement());
        }
        Piece::lines(lines).removable()
    }

    pub(super) fn block(&mut self, depth: usize) -> Piece {
        let count = self.random.usize(1..=3);
        self.nested(|writer| writer.statements(count, depth))
    }

    pub(super) fn depth(&mut self) -> usize {
        self.pick(&[0, 1, 1, 1, 2, 2, 3])
    }

    pub(super) fn value(&mut self, kind: &Type) -> Piece {
        let depth = self.depth();
        self.expression(kind, depth)
    }

    fn try_statement(&mut self, depth: usize) -> Option<Piece> {
        match self.random.usize(..35) {
            0..=3 => {
                let (kind, access) = (self.any_type(), self.pick(&[Access::Fixed, Access::Mutable]));
                Some(self.local(&kind, access))
            }
            4..=12 => self.update(),
            13..=14 => self.update_beside_a_copy(),
            15..=17 => self.log(),
            18..=19 => self.call_statement(),
            20 => Some(self.kept_error()),
            32..=34 => self.shorthand(depth),
            21 => self.exit(),
            22..=24 => Some(self.branches(depth.checked_sub(1)?)),
            25 => {
                let depth = depth.checked_sub(1)?;
                let (test, [held, other]) = self.under_guard(|writer| writer.block(depth))?;
                Some(Piece::new("if $0\n\t$1\nelse\n\t$2", [test.condition(), held, other]))
            }
            26 if self.random.bool() => Some(self.error_in_a_variable()),
            26 => {
                let kind = self.any_type();
                Some(Piece::new("ignore($0)", [self.failing(&kind, 1)]))
            }
            _ => {
                let depth = depth.checked_sub(1)?;
                self.may_loop().then(|| self.any_loop(|writer| writer.block(depth)))
            }
        }
    }

    pub(super) fn local(&mut self, kind: &Type, access: Access) -> Piece {
        let value = self.first_value(kind);
        let name = self.declare("local", kind, access);
        match access {
            Access::Fixed => Piece::new(format!("let {name} = $0 ~ mutable {name} = $0"), [value]),
            Access::Mutable => Piece::new(format!("mutable {name} = $0"), [value]),
        }
    }

    /// A mutable local takes the declared type of a name, whatever a guard says about it.
    fn first_value(&mut self, kind: &Type) -> Piece {
        let value = self.value(kind);
        if self.scope.guards > 0 { Piece::new("Kit.Same($0)", [value]) } else { value }
    }

    fn log(&mut self) -> Option<Piece> {
        if self.scope.effects == Effects::Pure {
            return None;
        }
        let kind = self.any_type();
        let value = self.value(&kind);
        Some(self.log_of(value, &kind))
    }

    pub(super) fn log_of(&mut self, value: Piece, kind: &Type) -> Piece {
        let template = match self.random.usize(..8) {
            // The quotient shows the sign of a zero.
            0..=2 if *kind == Type::Number => {
                format!("let {0} = $0\nlogger.Log(({0}, 1 / {0}))", self.name("shown"))
            }
            3 => "logger.Log($0) ~ logger.Log($0 to Text)".into(),
            4 => format!("logger.Log(\"{CODE_LINE}{kind}: \" + $0.Code)"),
            _ => "logger.Log($0.Code)".into(),
        };
        Piece::new(template, [value]).removable()
    }

    /// Shows most of what a method has computed, but lets some values die early.
    pub(super) fn log_variables(&mut self) -> Piece {
        let mut shown = self.scope.variables.clone();
        shown.retain(|variable| {
            self.scope.effects > Effects::Pure && self.one_in(4) != (variable.access == Access::Mutable)
        });
        Piece::lines(shown.iter().map(|variable| self.log_of(variable.piece(), &variable.kind)).collect::<Vec<_>>())
    }

    fn call_statement(&mut self) -> Option<Piece> {
        let method = self.method(|method| method.receiver != Receiver::Replaced)?;
        let call = self.call(&method, 1)?;
        let template = match &method.result {
            _ if self.one_in(3) => "ignore($0)".into(),
            None => "$0".into(),
            Some(kind) => format!("let {} = $0", self.declare("result", kind, Access::Fixed)),
        };
        Some(Piece::new(template, [call]))
    }

    fn branches(&mut self, depth: usize) -> Piece {
        let mut parts = vec![self.value(&Type::Boolean), self.block(depth)];
        if self.random.bool() {
            return Piece::new("if $0\n\t$1", parts);
        }
        parts.push(self.block(depth));
        if self.random.bool() {
            return Piece::new("if $0\n\t$1\nelse\n\t$2 ~ if not $0\n\t$2\nelse\n\t$1", parts);
        }
        parts.extend([self.value(&Type::Boolean), self.block(depth)]);
        Piece::new(
            "if $0\n\t$1\nelse if $3\n\t$4\nelse\n\t$2 ~ if $0\n\t$1\nelse\n\tif $3\n\t\t$4\n\telse\n\t\t$2",
            parts,
        )
    }

    /// A way to leave the method early, which is seldom taken.
    fn exit(&mut self) -> Option<Piece> {
        let condition = Piece::new("$0 and $1", [self.value(&Type::Boolean), self.expression(&Type::Boolean, 1)]);
        // A method without a result that ends in an assertion is refused unless something calls it.
        if self.scope.result.is_some() && self.one_in(5) {
            // Only below a line that needs input is a Boolean line an assertion. Its error quotes the line.
            let input = self.variable(|variable| variable.names[0].starts_with("given"))?;
            let kind = self.any_type();
            let [holds, left, right] = ["holds", "left", "right"].map(|stem| self.name(stem));
            let template = format!(
                "ignore($0)\nlet {holds} = not $1\nlet {left} = Kit.Same($2)\nlet {right} = Kit.Same($3)\n\
                 {holds} or Kit.Second($0, {left}) is {right}"
            );
            return Some(Piece::new(template, [input.piece(), condition, self.value(&kind), self.value(&kind)]));
        }
        let kind = self.scope.result.clone()?;
        let result = if self.one_in(5) { Piece::text("Kit.Oops") } else { self.converting(&kind, 1) };
        Some(Piece::new("if $0\n\treturn $1", [condition, result]))
    }

    /// A mutable local that holds a value or an error by turns, and the value attached to an error.
    fn error_in_a_variable(&mut self) -> Piece {
        let (kind, name) = (self.any_type(), self.name("kept"));
        let [first, second] = [(); 2].map(|()| self.failing(&kind, 1));
        let [attached, plain] = [(); 2].map(|()| self.name("local"));
        let template = format!(
            "mutable {name} = $0\nmutable {attached} = 0\nmutable {plain} = $2\nfor 2\n\tif {name} is Kit.Worse\n\
         \t\t{attached} = {name}.Value\n\telse if {name} is not Error\n\t\t{plain} = {name}\n\t{name} = {plain}\n\
         {name} = $1\nif {name} is not Error\n\t{plain} = {name}"
        );
        let parts = [first, second, self.first_value(&kind)];
        self.scope.variables.push(Variable::new(&attached, &Type::Number, Access::Mutable));
        self.scope.variables.push(Variable::new(&plain, &kind, Access::Mutable));
        Piece::new(template, parts)
    }

    fn kept_error(&mut self) -> Piece {
        let (kind, name) = (self.any_type(), self.name("kept"));
        let value = if self.random.bool() { self.failing(&kind, 1) } else { self.expression(&kind, 2) };
        let between = self.block(0);
        let failed = match self.scope.effects {
            Effects::Pure => self.block(0),
            _ => Piece::text(format!("logger.Log({name}{})", self.pick(&[".Name", " to Text"]))),
        };
        let succeeded = self.nested(|writer| {
            writer.scope.variables.push(Variable::new(&name, &kind, Access::Fixed));
            writer.block(0)
        });
        let error = self.pick(&["Error", "Error", "Error", "Kit.Oops", "in (IndexOutOfRange, KeyNotFound)"]);
        let template = format!("let {name} = $0\n$1\nif {name} is {error}\n\t$2\nelse\n\t$3");
        // Both spellings must use an error that the test lets through in the same way.
        let used = Piece::lines([Piece::text(format!("let {} = {name}.Code", self.name("used"))), succeeded]);
        Piece::new(template, [value, between, failed, used])
    }
}
