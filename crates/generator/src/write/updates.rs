//! Assignments to variables and their parts, and checks that no other name sees them.

use super::{FAILED_CHECK, Writer};
use crate::piece::Piece;
use crate::types::{Access, Domain, Effects, Receiver, Type};

#[derive(Clone)]
enum Step {
    Element,
    Written(String),
}

impl Writer {
    /// A mutable variable or a part of one. Without depth, reading it twice does no more than reading it once.
    pub(super) fn place(&mut self, fits: impl Fn(&Type) -> bool, depth: usize) -> Option<(Piece, Type)> {
        let mut places = Vec::new();
        for variable in self.scope.variables.clone().into_iter().filter(|variable| variable.access == Access::Mutable) {
            let (mut steps, mut kind) = (Vec::new(), Some(variable.kind.clone()));
            while let Some(reached) = kind.filter(|_| steps.len() < 5) {
                places.extend(fits(&reached).then(|| (variable.piece(), steps.clone(), reached.clone())));
                kind = self.step_into(&reached).map(|(step, part)| {
                    steps.push(step);
                    part
                });
            }
        }
        let (root, steps, kind) = self.pick_any(places)?;
        let place = steps.into_iter().fold(root, |whole, step| match step {
            Step::Element => Piece::new("$0($1)", [whole, self.index(depth)]),
            Step::Written(text) => Piece::new(format!("$0{text}"), [whole]),
        });
        Some((place, kind))
    }

    fn step_into(&mut self, kind: &Type) -> Option<(Step, Type)> {
        match kind {
            Type::List(element) => Some((Step::Element, (**element).clone())),
            Type::Text if self.one_in(6) => Some((Step::Element, Type::Character)),
            Type::Dictionary(key, mapped) => {
                Some((Step::Written(format!("({})", self.simplest(key))), (**mapped).clone()))
            }
            Type::Optional(record) if self.one_in(3) => self.step_into(&Type::Record(*record)),
            Type::Record(record) => {
                let members = self.records[record.0].members.iter();
                let mutable = members.filter(|member| member.access == Access::Mutable && member.domain == Domain::Any);
                let member = self.pick_any(mutable.cloned().collect())?;
                Some((Step::Written(format!(".{}", member.name)), member.kind))
            }
            _ => None,
        }
    }

    pub(super) fn update(&mut self) -> Option<Piece> {
        if self.one_in(3) {
            let ((place, kind), depth) = (self.place(|_| true, 1)?, self.depth());
            return Some(Piece::new("$0 = $1", [place, self.converting(&kind, depth)]));
        }
        let (place, kind) = self.place(|_| true, 0)?;
        let (template, operands) = match &kind {
            Type::Number => (self.pick(NUMBER_UPDATES).into(), vec![Type::Number]),
            Type::Text => (self.pick(TEXT_UPDATES).into(), vec![Type::Text]),
            Type::List(element) => (self.pick(LIST_UPDATES).into(), vec![(**element).clone()]),
            Type::Dictionary(key, mapped) => {
                (self.pick(DICTIONARY_UPDATES).into(), vec![*key.clone(), *mapped.clone()])
            }
            Type::Record(record) => {
                if let Some(method) = self.method(|it| it.owner == Some(*record) && it.receiver == Receiver::Replaced) {
                    (format!("$0.{0}($1) ~ $0 = $0.{0}($1)", method.name), vec![method.parameters[0].kind.clone()])
                } else {
                    let members = self.records[record.0].members.clone();
                    let member = self.pick(&members);
                    let grown = match member.kind {
                        Type::List(_) | Type::Text => format!("$0.{} + $1.Take(2)", member.name),
                        _ => "$1".into(),
                    };
                    (format!("$0 = {record}($0, {} = {grown})", member.name), vec![member.kind])
                }
            }
            Type::Gauge => ("ignore($0.Read($1))".into(), vec![Type::Number]),
            _ => return None,
        };
        let has_two_spellings = template.contains(" ~ ");
        let mut parts = vec![place];
        for operand in &operands {
            parts.push(match has_two_spellings {
                true => self.without_mutation(|writer| writer.value(operand)),
                false => self.value(operand),
            });
        }
        Some(Piece::new(template, parts))
    }

    /// Saves a value, makes changes, and demands that the saved value is as it was. The second spelling may save
    /// nothing, and so change the value in place.
    pub(super) fn update_beside_a_copy(&mut self) -> Option<Piece> {
        if self.scope.effects == Effects::Pure {
            return None;
        }
        let variable = self.variable(|variable| variable.access == Access::Mutable)?;
        let (saved, code) = (self.name("saved"), self.name("code"));
        let holder = self.pick(&["$0", "$0", "Slot($0, 0)", "($0, $0)"]);
        let checked = format!(
            "let {saved} = {holder}\nlet {code} = {saved}.Code\n$1\n\
             if {saved}.Code is not {code}\n\tlogger.Log(\"{FAILED_CHECK}a saved value changed\")"
        );
        let updates = Piece::lines([self.update()?.removable(), self.update()?.removable()]);
        let template = if self.random.bool() { checked + " ~ $1" } else { checked };
        Some(Piece::new(template, [variable.piece(), updates]))
    }
}

#[rustfmt::skip]
const NUMBER_UPDATES: &[&str] = &[
    "$0 = $0 + $1", "$0 = $0 * $1", "$0 = $1 - $0", "$0.Increment($1) ~ $0 = $0 + $1", "$0 = $0 + 1 ~ $0.Increment",
    "$0 = ($0 * 31 + $1) % 1000003", "$0 = $0 * $0 + 1", "$0 = $0 * 65537", "$0 = $0 - 1", "$0 = $0 xor $1",
];
#[rustfmt::skip]
const TEXT_UPDATES: &[&str] = &[
    "$0 = $0 + $1.Take(9)", "$0 = $1.Take(9) + $0", "$0 = $0 + \"ö\" + $0.Length", "$0 = ($0 + $0).Take(50)",
];
#[rustfmt::skip]
const LIST_UPDATES: &[&str] = &[
    "$0 = $0 + $1", "$0.Add($1)", "$0.Add($1) ~ $0 = $0 + $1", "$0.Remove($1) ~ $0 = $0.Remove($1)",
    "$0 = ($0 + $0).Take(7)", "$0 = $0 + $0.Take(2) + $1", "$0.Add($1)\n$0.RemoveLast", "$0 = $0.Reverse",
    "if $0.Length > 1\n\t$0(0) = $0(1)\n\t$0(1) = $1", "if $0.Length > 0\n\t$0.Add($0(0))",
];
#[rustfmt::skip]
const DICTIONARY_UPDATES: &[&str] = &[
    "$0($1) = $2", "$0($1) = $2", "ignore($0.Add($1, $2).Length)", "$0.Remove($1) ~ $0 = $0.Remove($1)",
];
