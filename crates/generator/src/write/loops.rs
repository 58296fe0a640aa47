//! Every form of loop, and loops as results.

use super::{Variable, Writer};
use crate::piece::{Piece, Spelling};
use crate::types::{Ability, Access, Domain, RecordId, Type};

/// What a loop is taken to multiply the cost of its body by.
const ROUNDS: usize = 5;
const MOST_ROUNDS: usize = 130;

/// What a loop visits, and so what `index` is.
enum Source {
    Count,
    Range,
    /// The elements can also be read by position.
    Indexed(Type),
    Iterated,
}

impl Writer {
    pub(super) fn may_loop(&self) -> bool {
        self.scope.rounds * ROUNDS <= MOST_ROUNDS
    }

    pub(super) fn any_loop(&mut self, body: impl FnOnce(&mut Writer) -> Piece) -> Piece {
        self.nested(|writer| match writer.random.usize(..10) {
            0 => writer.conditional_loop(body),
            1 => writer.loop_over_two(body),
            2 | 3 => writer.loop_over_pairs(body),
            _ => writer.loop_over_one(body),
        })
    }

    pub(super) fn enter_loop(&mut self) {
        self.scope.rounds *= ROUNDS;
        self.scope.variables.retain(|variable| !["index", "outer.index"].contains(&&*variable.names[0]));
    }

    fn conditional_loop(&mut self, body: impl FnOnce(&mut Writer) -> Piece) -> Piece {
        self.enter_loop();
        let condition = self.expression(&Type::Boolean, 1);
        let (round, limit) = (self.declare("round", &Type::Number, Access::Fixed), self.random.usize(1..6));
        let header = format!("for as long as {round} < {limit} and ({round} < 2 or $0)");
        Piece::new(format!("mutable {round} = 0\n{header}\n\t{round} = {round} + 1\n\t$1"), [condition, body(self)])
    }

    fn loop_over_two(&mut self, body: impl FnOnce(&mut Writer) -> Piece) -> Piece {
        let count = self.small_whole_number(1);
        self.enter_loop();
        let [row, column] = ["row", "column"].map(|stem| self.declare(stem, &Type::Number, Access::Fixed));
        let inner = self.pick(&["2", &row]).to_owned();
        let nested = format!("for {row} in $0\n\tfor {column} in {inner}\n\t\t$1");
        Piece::new(format!("for {row}, {column} in $0, {inner}\n\t$1 ~ {nested}"), [count, body(self)])
    }

    fn loop_over_pairs(&mut self, body: impl FnOnce(&mut Writer) -> Piece) -> Piece {
        let (source, key, mapped) = match self.any_type() {
            Type::Dictionary(key, mapped) => {
                let kind = Type::Dictionary(key.clone(), mapped.clone());
                let parts = [self.expression(&kind, 1), Piece::text(self.simplest(&kind))];
                (Piece::new("Kit.Few($0, $1)", parts), *key, *mapped)
            }
            _ => {
                let pairs = self.expression(&Type::Labelled(Type::Number.into()).list(), 1);
                (Piece::new("$0.Take(5)", [pairs]), Type::Text, Type::Number)
            }
        };
        self.enter_loop();
        let (key, mapped) = (self.declare("key", &key, Access::Fixed), self.declare("mapped", &mapped, Access::Fixed));
        let pair = self.name("pair");
        let by_name = format!("for {pair} in $0\n\tlet {key} = {pair}.Key\n\tlet {mapped} = {pair}.Value\n\t$1");
        Piece::new(format!("for {key}, {mapped} in $0\n\t$1 ~ {by_name}"), [source, body(self)])
    }

    fn source(&mut self) -> Option<(Piece, Source)> {
        let value = self.variable(|variable| variable.names[0] == "value");
        if let Some(value @ Variable { kind: Type::List(element), .. }) = &value {
            return Some((value.piece(), Source::Indexed((**element).clone())));
        }
        Some(match self.random.usize(..12) {
            // A bare `for 1` would mark a test.
            0 | 1 => (Piece::new("0 + $0", [self.small_whole_number(1)]), Source::Count),
            2 => (Piece::new("$0 - 0.5", [self.small_whole_number(1)]), Source::Count),
            3 => (Piece::new("Range($0, $1)", [self.small_whole_number(1), self.small_whole_number(0)]), Source::Range),
            4 => {
                let start = self.pick(&["0.5", "-2", "2147483646", "-2147483650", "4294967294", "9007199254740988"]);
                (Piece::new(format!("Range({start}, {start} + $0)"), [self.small_whole_number(0)]), Source::Range)
            }
            5 => (Piece::new("$0.Take(5)", [self.expression(&Type::Text, 1)]), Source::Indexed(Type::Character)),
            6 => {
                let record = self.record_that_can(Ability::Iterate)?;
                (self.expression(&Type::Record(record), 1), Source::Iterated)
            }
            7 if self.one_in(3) => (Piece::text("Shade"), Source::Iterated),
            7..=9 => {
                // A variable itself, so that the body can change what the loop visits.
                let variable = self.variable(|variable| matches!(variable.kind, Type::List(_)))?;
                let Type::List(element) = &variable.kind else { return None };
                let is_visited_once = self.scope.rounds == 1 && self.scope.owner.is_none();
                let template = if is_visited_once { "$0" } else { "$0.Length < 7 then $0 else $0.Take(3)" };
                (Piece::new(template, [variable.piece()]), Source::Indexed((**element).clone()))
            }
            _ => {
                let element = self.any_type();
                (Piece::new("$0.Take(5)", [self.expression(&element.clone().list(), 1)]), Source::Indexed(element))
            }
        })
    }

    fn loop_over_one(&mut self, body: impl FnOnce(&mut Writer) -> Piece) -> Piece {
        let (visited, source) = self.retry(Writer::source);
        let [item, position, held] = ["item", "position", "source"].map(|stem| self.name(stem));
        let named = format!("for {item} in $0\n\tlet {position} = index\n\t$1");
        let counted = |length: &str, element: &str| {
            format!(
                "let {held} = $0\nmutable {position} = -1\nfor as long as {position} + 1 < {held}{length}\n\
                 \t{position} = {position} + 1\n\tlet {item} = {element}\n\t$1"
            )
        };
        let (second, element) = match source {
            Source::Count if self.random.bool() => (counted(".Floor", &position), Type::Number),
            Source::Indexed(element) if self.random.bool() => {
                (counted(".Length", &format!("{held}({position})")), element)
            }
            Source::Indexed(element) => (named.clone(), element),
            Source::Count | Source::Range | Source::Iterated => (named.clone(), Type::Number),
        };
        let bare_members = match &element {
            // The members of the instance come before those of the element.
            Type::Record(record) if self.scope.owner != Some(*record) => self.records[record.0].members.clone(),
            _ => Vec::new(),
        };
        let (first, names) = if self.one_in(3) {
            self.enter_loop();
            (named, [item.clone(), position.clone()])
        } else {
            self.enter_unnamed_loop();
            for member in bare_members.into_iter().filter(|member| member.domain == Domain::Any) {
                let names = [member.name.clone(), format!("{item}.{}", member.name)];
                self.scope.variables.push(Variable { names, kind: member.kind, access: Access::Fixed });
            }

            let header = if visited.spell(Spelling::First) == "value" { "for" } else { "for $0" };
            (format!("{header}\n\t$1"), ["value".into(), "index".into()])
        };
        for (first, (second, kind)) in names.into_iter().zip([(item, element), (position, Type::Number)]) {
            self.scope.variables.push(Variable { names: [first, second], kind, access: Access::Fixed });
        }
        Piece::new(format!("{first} ~ {second}"), [visited, body(self)])
    }

    fn enter_unnamed_loop(&mut self) {
        self.scope.rounds *= ROUNDS;
        let is_of_an_element = |[first, second]: &[String; 2]| first.starts_with("member") && first != second;
        self.scope
            .variables
            .retain(|variable| !variable.names[0].starts_with("outer") && !is_of_an_element(&variable.names));
        for variable in &mut self.scope.variables {
            if ["value", "index"].contains(&&*variable.names[0]) {
                variable.names[0].insert_str(0, "outer.");
            }
        }
    }

    /// A loop as the method's result. The second spelling gathers the rounds in a variable.
    pub(super) fn fold(&mut self, kind: &Type, around: impl FnOnce(&mut Writer, Round) -> Piece) -> Option<Piece> {
        let total = self.name("total");
        let (start, contribution, contributed) = match kind {
            Type::List(element) => (kind.to_string(), format!("$0 ~ {total}.Add($0)"), (**element).clone()),
            Type::Number if self.one_in(4) => ("1".into(), format!("* $0 ~ {total} = {total} * $0"), Type::Number),
            Type::Number => ("0".into(), format!("$0 ~ {total} = {total} + $0"), Type::Number),
            Type::Text => ("\"\"".into(), format!("$0.Take(4) ~ {total} = {total} + $0.Take(4)"), Type::Text),
            Type::Record(record) if self.can(*record, Ability::Plus) && self.starts_as_zero(*record) => {
                (format!("Kit.Same({record})"), format!("$0 ~ {total} = {total} + $0"), kind.clone())
            }
            Type::Boolean => ("false".into(), "$0 ~ if $0\n\treturn true".into(), Type::Boolean),
            _ => return None,
        };
        let rounds = around(self, Round { contribution, contributed });
        Some(Piece::new(format!("$0 ~ mutable {total} = {start}\n$0\n{total}"), [rounds]))
    }

    fn starts_as_zero(&self, record: RecordId) -> bool {
        let members = &self.records[record.0].members;
        members.len() > 1
            && members.iter().all(|member| {
                member.default.is_none() && matches!(member.kind, Type::Number | Type::Text | Type::List(_))
            })
    }

    /// The body of a fold.
    pub(super) fn round(&mut self, round: Round) -> Piece {
        let count = self.random.usize(..2);
        let before = self.statements(count, 0);
        let last = match self.random.usize(..6) {
            0 if self.may_loop() => self.any_loop(|writer| writer.round(round)),
            1 | 2 => Piece::new("if $0\n\t$1", [self.value(&Type::Boolean), self.nested(|writer| writer.round(round))]),
            _ => Piece::new(round.contribution, [self.value(&round.contributed)]),
        };
        Piece::lines([before, last])
    }
}

/// How each round of a fold ends.
pub(super) struct Round {
    contribution: String,
    contributed: Type,
}
