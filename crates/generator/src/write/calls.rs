//! Calls of the program's own methods, and their arguments.

use super::Writer;
use crate::piece::Piece;
use crate::types::{Access, Domain, Effects, Input, Method, Receiver, Type};

/// The most expressions that one call site may evaluate in all its rounds.
const COST_OF_A_CALL: usize = 4000;

impl Writer {
    pub(super) fn method(&mut self, fits: impl Fn(&Method) -> bool) -> Option<Method> {
        let may_call = |method: &&Method| {
            let effects = if method.receiver == Receiver::Assigned { Effects::Mutates } else { method.effects };
            effects <= self.scope.effects && method.cost * self.scope.rounds <= COST_OF_A_CALL && fits(method)
        };
        let method = self.pick_any(self.methods.iter().filter(may_call).cloned().collect())?;
        self.scope.cost += method.cost * self.scope.rounds;
        Some(method)
    }

    pub(super) fn call_giving(&mut self, kind: &Type, depth: usize) -> Option<Piece> {
        let method = self.method(|method| method.result.as_ref() == Some(kind))?;
        self.call(&method, depth)
    }

    /// A call that assigns to a variable or a member, and has a result.
    pub(super) fn changing_call(&mut self, depth: usize) -> Option<Piece> {
        if self.scope.effects < Effects::Mutates {
            return None;
        }
        if self.one_in(3) {
            let (gauge, _) = self.place(|kind| *kind == Type::Gauge, depth)?;
            return Some(Piece::new("$0.Read($1)", [gauge, self.expression(&Type::Number, depth)]));
        }
        let method = self.method(|method| method.receiver == Receiver::Assigned && method.result.is_some())?;
        self.call(&method, depth)
    }

    pub(super) fn call(&mut self, method: &Method, depth: usize) -> Option<Piece> {
        let may_use_instance = method.receiver != Receiver::Assigned || self.scope.instance == Access::Mutable;
        let is_own = method.owner == self.scope.owner && may_use_instance && method.receiver != Receiver::Replaced;
        let Some(owner) = method.owner.filter(|_| !is_own || self.one_in(4)) else {
            return Some(self.call_with(&method.name, Vec::new(), &method.parameters, depth));
        };
        let receiver = match method.receiver {
            Receiver::Assigned => self.place(|kind| *kind == Type::Record(owner), depth)?.0,
            Receiver::Read | Receiver::Replaced => self.expression(&Type::Record(owner), depth),
        };
        Some(self.call_with(&format!("$0.{}", method.name), vec![receiver], &method.parameters, depth))
    }

    /// The second spelling may name the arguments, and writes out the defaults that the first leaves out.
    pub(super) fn call_with(&mut self, callee: &str, mut parts: Vec<Piece>, inputs: &[Input], depth: usize) -> Piece {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        let (mut has_gap, named_from) = (false, self.random.usize(1..6));
        // A record can be the first member of its own type, and named arguments after it would ask for a copy.
        let may_name = inputs.first().is_none_or(|input| input.kind != Type::Measure);
        for (position, input) in inputs.iter().enumerate() {
            let label = format!("{} = ", input.name);
            let second_label = if may_name && position >= named_from { &label } else { "" };
            if let Some(default) = input.default.as_ref().filter(|_| may_name && position > 0 && self.random.bool()) {
                has_gap = true;
                second.push(format!("{second_label}{default}"));
                continue;
            }
            first.push(format!("{}${}", if has_gap { &label } else { "" }, parts.len()));
            second.push(format!("{second_label}${}", parts.len()));
            parts.push(self.argument(input, depth));
        }
        Piece::new(format!("{callee}({}) ~ {callee}({})", first.join(", "), second.join(", ")), parts)
    }

    pub(super) fn argument(&mut self, input: &Input, depth: usize) -> Piece {
        match input.domain {
            Domain::Any => self.converting(&input.kind, depth),
            Domain::Stepped => Piece::new("($0 and 1023) / 7", [self.expression(&Type::Number, depth)]),
            Domain::Depth => self.small_whole_number(0),
            Domain::Rounds => Piece::text(self.pick(&["300", "2049", "5000", "20001"])).reducible_to("3".into()),
        }
    }
}
