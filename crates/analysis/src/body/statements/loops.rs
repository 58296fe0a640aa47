//! Every form of `for`.

use smallvec::{SmallVec, smallvec};
use strict_abi::Primitive;
use strict_syntax::ast::{Expression, ExpressionKind, Loop, LoopHeader, Name};

use crate::body::Checker;
use crate::body::calls::CallSite;
use crate::body::calls::arguments::Bound;
use crate::body::expressions::names::Meaning;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::body::statements::loop_values::Goal;
use crate::declarations::Wanted;
use crate::messages::{Error, Hint};
use crate::tree::{Count, Kind, LocalId, Node, Steps};
use crate::types::{Type, TypeId};

/// A loop that rebinds `value`.
#[derive(Clone, Copy)]
struct Level {
    value: LocalId,
    /// `index` just outside it.
    outer_index: Option<LocalId>,
}

#[derive(Default)]
pub struct Loops {
    levels: SmallVec<[Level; 4]>,
    pub index: Option<LocalId>,
    /// What the rounds of the innermost loop with a value add up to.
    pub(super) goal: Goal,
    /// The running total of that loop, once a line has contributed to it.
    pub(super) total: Option<(LocalId, super::folds::Combination)>,
}

impl Loops {
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    pub fn value(&self, levels_out: usize) -> Option<LocalId> {
        self.levels.iter().rev().nth(levels_out).map(|level| level.value)
    }
}

/// Builds one round from the element and the local that holds the index.
type Round<'r, 'p, 'a> = &'r mut dyn FnMut(&mut Checker<'p, 'a>, Node<'a>, LocalId) -> Node<'a>;

impl<'p, 'a> Checker<'p, 'a> {
    pub fn current_element(&self) -> Option<Node<'a>> {
        self.loops.value(0).map(|local| self.tree.local(local))
    }

    /// How many times `.outer` follows `outer`, if the expression is no more than that.
    pub fn outer_levels(&self, receiver: &Expression<'a>) -> Option<usize> {
        let (mut levels, mut innermost) = (0, receiver);
        while let ExpressionKind::Dot(inner, Name { text: "outer", .. }) = innermost.kind {
            (levels, innermost) = (levels + 1, inner);
        }
        (matches!(innermost.kind, ExpressionKind::Name("outer")) && self.scope.find("outer").is_none())
            .then_some(levels)
    }

    /// `outer.index`, `outer.value` and `outer.outer`, if the receiver is `outer` or a chain of them.
    pub fn outer_name(&mut self, receiver: &'a Expression<'a>, call: CallSite<'a>) -> Option<Node<'a>> {
        let levels = self.outer_levels(receiver)?;
        let node = match call.name.text {
            "value" => self.value_outside(levels + 1),
            "outer" => self.value_outside(levels + 2),
            "index" => match self.loops.levels.iter().rev().nth(levels).and_then(|level| level.outer_index) {
                Some(index) => self.tree.local(index),
                None => self.error(self.tree.span, Error::NoOuterIndex),
            },
            name => {
                return self.hidden_type(levels, name).map(|named| self.read(Meaning::Type(named), call));
            }
        };
        Some(self.indexed(node, call.arguments))
    }

    pub fn loop_statement(&mut self, rounds: &'a Loop<'a>, tail: Tail) -> Node<'a> {
        if rounds.asks_all
            && let Some(node) = self.line_for_all(rounds, tail)
        {
            return node;
        }
        match tail {
            Tail::Result if self.function.result != Wanted::Exact(TypeId::NOTHING) => {
                self.folded(rounds.body, |checker| checker.whole_loop(rounds, Tail::Round))
            }
            Tail::Round if self.loops.goal == Goal::All => self.error(self.tree.span, Error::AllOrAny),
            Tail::Round | Tail::Free => self.whole_loop(rounds, tail),
            _ => self.whole_loop(rounds, Tail::RoundEnd),
        }
    }

    /// `tail` is what becomes of the last line of each round.
    pub(super) fn whole_loop(&mut self, rounds: &'a Loop<'a>, tail: Tail) -> Node<'a> {
        // A condition is asked anew in each round, and what it tells holds. A source is read once, before all rounds.
        let has_condition = matches!(rounds.header, LoopHeader::While(_));
        if has_condition {
            self.forget_changed_by(rounds.body);
        }
        self.rounds(rounds.header, &mut |checker| {
            if !has_condition {
                checker.forget_changed_by(rounds.body);
            }
            checker.block(rounds.body, tail)
        })
    }

    /// The loop, with its names in scope while `body` is checked.
    pub fn rounds(&mut self, header: LoopHeader<'a>, body: &mut dyn FnMut(&mut Self) -> Node<'a>) -> Node<'a> {
        match header {
            LoopHeader::While(condition) => {
                let test = self.condition(condition);
                let body = self.assuming(condition, true, body);
                let is_endless = matches!(test.kind, Kind::Boolean(true));
                Node {
                    ty: if is_endless { TypeId::NEVER } else { TypeId::NOTHING },
                    ..self.tree.while_loop(test, body)
                }
            }
            LoopHeader::Over(source) => {
                let source = match source {
                    Some(source) => self.collection(source),
                    None => self.value_outside(0),
                };
                self.over(source, &mut |checker, element, index| {
                    let mut steps = Steps::new();
                    let value = checker.as_local(element, &mut steps);
                    let round = checker.with_value(value, index, body);
                    steps.push(round);
                    checker.tree.sequence(&steps)
                })
            }
            LoopHeader::Named(names, [source]) => {
                let source = self.collection(source);
                self.over(source, &mut |checker, element, index| {
                    let outer_index = checker.loops.index.replace(index);
                    let round = checker.with_names(names, element, body);
                    checker.loops.index = outer_index;
                    round
                })
            }
            LoopHeader::Named(names, sources) => self.nested(names, sources, body),
        }
    }

    pub fn with_value(
        &mut self,
        value: LocalId,
        index: LocalId,
        body: &mut dyn FnMut(&mut Self) -> Node<'a>,
    ) -> Node<'a> {
        let outer_index = self.loops.index.replace(index);
        self.loops.levels.push(Level { value, outer_index });
        let mark = self.guards.mark();
        self.guards.hide("value");
        let round = body(self);
        self.guards.restore(mark);
        self.loops.levels.pop();
        self.loops.index = outer_index;
        round
    }

    fn nested(
        &mut self,
        names: &'a [Name<'a>],
        sources: &'a [Expression<'a>],
        body: &mut dyn FnMut(&mut Self) -> Node<'a>,
    ) -> Node<'a> {
        let ([name, names @ ..], [source, sources @ ..]) = (names, sources) else { return body(self) };
        let source = self.collection(source);
        self.over(source, &mut |checker, element, _| {
            checker.with_names(std::slice::from_ref(name), element, &mut |checker| {
                checker.deeper(|checker| checker.nested(names, sources, body))
            })
        })
    }

    fn with_names(
        &mut self,
        names: &'a [Name<'a>],
        element: Node<'a>,
        body: &mut dyn FnMut(&mut Self) -> Node<'a>,
    ) -> Node<'a> {
        let mut steps = Steps::new();
        self.scoped(|checker| {
            let parts = if names.len() == 1 {
                smallvec![element]
            } else {
                let whole = checker.with_length_of(element, names.len(), "the loop", &mut steps);
                checker.taken_apart(whole, names.len(), &mut steps)
            };
            for (&name, part) in names.iter().zip(parts) {
                let local = checker.as_local(part, &mut steps);
                checker.declare(Binding::new(name, BindingKind::OfLoop, local));
            }
            let round = body(checker);
            steps.push(round);
        });
        self.tree.sequence(&steps)
    }

    fn as_local(&mut self, value: Node<'a>, steps: &mut Steps<'a>) -> LocalId {
        match value.kind {
            Kind::Local(local) => local,
            _ => self.tree.stored(value, steps),
        }
    }

    /// A loop over the source. If there can be none, the round is checked all the same.
    fn over(&mut self, source: Node<'a>, round: Round<'_, 'p, 'a>) -> Node<'a> {
        if let Some(node) = self.try_over(source, round) {
            return node;
        }
        let failed = if source.is_void() || !self.members(source.ty).problems.is_empty() {
            source
        } else {
            let hint = (source.ty == TypeId::BOOLEAN).then_some(Hint::LoopWhile);
            self.error_with_hint(source.span, Error::NotIterable { ty: source.ty }, hint)
        };
        // A source that always fails is sound, and then nothing may depend on the element's type.
        let index = self.tree.new_local(TypeId::NUMBER);
        let checkpoint = self.checkpoint();
        round(self, self.tree.unknown(), index);
        if failed.ty == TypeId::NEVER && self.is_sound_since(checkpoint) { failed } else { self.tree.unknown() }
    }

    fn try_over(&mut self, source: Node<'a>, round: Round<'_, 'p, 'a>) -> Option<Node<'a>> {
        let source = match source.kind {
            Kind::Primitive(Primitive::TextCharacters, [text]) => *text,
            _ => source,
        };
        let inner = match self.program.types.get(source.ty) {
            Type::Number => {
                let is_whole = matches!(source.kind, Kind::Number(number) if number.fract() == 0.0);
                let end = if is_whole { source } else { self.tree.primitive(Primitive::NumberFloor, &[source]) };
                return Some(self.counted([self.tree.number(0.0), end, self.tree.number(1.0)], |checker, counter| {
                    round(checker, checker.tree.local(counter), counter)
                }));
            }
            Type::List(element) => return Some(self.over_elements(source, Primitive::ListLength, element, round)),
            Type::Text => return Some(self.over_elements(source, Primitive::TextLength, TypeId::CHARACTER, round)),
            Type::Dictionary(key, mapped) => {
                let pair = self.program.tuple_of(&[key, mapped]);
                let pairs = self.program.list_of(pair);
                self.tree.primitive_as(Primitive::DictionaryPairs, &[source], pairs)
            }
            Type::Tuple(_) => self.tuple_as_list(source),
            Type::Record(..) if self.program.is_base_type(source.ty, "Range") => return self.over_range(source, round),
            _ => self.visited_part(source)?,
        };
        self.deeper(|checker| checker.try_over(Node { span: source.span, ..inner }, round))
    }

    /// What a loop visits in a value that is no collection itself.
    fn visited_part(&mut self, source: Node<'a>) -> Option<Node<'a>> {
        let is_in_own_method =
            source.ty == self.owner && self.method.is_some_and(|method| self.file.method(method).name.text == "for");
        let is_instance = matches!(source.kind, Kind::Local(local) if Some(local) == self.instance);
        if let Some(first) = self.program.own_methods(source.ty, "for").filter(|_| !(is_in_own_method && is_instance)) {
            let chosen =
                self.overloads(source.ty, first).into_iter().find(|chosen| chosen.signature.parameters.is_empty())?;
            return Some(self.invoke(source, chosen, Bound::new())).filter(|list| self.element_type(list.ty).is_some());
        }
        match self.program.only_field(source.ty) {
            Some(_) => Some(self.field(source, 0)),
            None => self.inner_collection(source, "for"),
        }
    }

    fn counted(
        &mut self,
        [start, end, step]: [Node<'a>; 3],
        body: impl FnOnce(&mut Self, LocalId) -> Node<'a>,
    ) -> Node<'a> {
        let counter = self.tree.new_local(TypeId::NUMBER);
        let body = body(self, counter);
        self.tree.node(Kind::Count(self.arena.alloc(Count { counter, start, end, step, body })), TypeId::NOTHING)
    }

    fn over_elements(
        &mut self,
        source: Node<'a>,
        length: Primitive,
        element: TypeId,
        round: Round<'_, 'p, 'a>,
    ) -> Node<'a> {
        let mut steps = Steps::new();
        let snapshot = self.kept(source, &mut steps);
        let end = self.tree.primitive_as(length, &[snapshot], TypeId::NUMBER);
        let count = self.counted([self.tree.number(0.0), end, self.tree.number(1.0)], |checker, counter| {
            round(
                checker,
                Node { span: source.span, ..checker.tree.element(snapshot, checker.tree.local(counter), element) },
                counter,
            )
        });
        self.tree.after(steps, count)
    }

    fn over_range(&mut self, range: Node<'a>, round: Round<'_, 'p, 'a>) -> Option<Node<'a>> {
        let mut steps = Steps::new();
        let bounds = match range.kind {
            Kind::Record(&[start, end]) => [start, end].into_iter().collect(),
            _ => self.taken_apart(range, 2, &mut steps),
        };
        let [start, end] = [bounds[0], bounds[1]].map(|bound| {
            let number = self.converted(bound, TypeId::NUMBER);
            self.kept(number, &mut steps)
        });
        steps.extend(self.check_countable(start, end));
        let step = match (start.kind, end.kind) {
            (Kind::Number(start), Kind::Number(end)) => self.tree.number(if start <= end { 1.0 } else { -1.0 }),
            _ => {
                let rises = self.tree.primitive(Primitive::NumberLessOrEqual, &[start, end]);
                self.tree.choice(rises, self.tree.number(1.0), self.tree.number(-1.0), TypeId::NUMBER)
            }
        };
        let count =
            self.counted([start, end, step], |checker, counter| round(checker, checker.tree.local(counter), counter));
        Some(self.tree.after(steps, count))
    }

    /// Past 2^53 adding 1 changes nothing, so the loop would never end. From a start below 2^52 it never gets there.
    fn check_countable(&mut self, start: Node<'a>, end: Node<'a>) -> Option<Node<'a>> {
        const EXACT: f64 = (1u64 << 53) as f64;
        if matches!(start.kind, Kind::Number(start) if start.abs() <= EXACT / 2.0) {
            return None;
        }
        let exceeds = |bound, limit| {
            let size = self.tree.primitive(Primitive::NumberAbsolute, &[bound]);
            self.tree.primitive(Primitive::NumberGreater, &[size, self.tree.number(limit)])
        };
        let failure = self.tree.fail("InexactNumber: a range cannot be counted past 2 ^ 53");
        let is_past = self.tree.any_of(&[exceeds(start, EXACT), exceeds(end, EXACT)]);
        Some(self.tree.when(exceeds(start, EXACT / 2.0), self.tree.when(is_past, failure)))
    }

    pub fn for_each_element(
        &mut self,
        list: Node<'a>,
        mut body: impl FnMut(&mut Self, Node<'a>) -> Node<'a>,
    ) -> Node<'a> {
        self.over(list, &mut |checker, element, _| body(checker, element))
    }

    /// A list of type `ty` with what `map` makes of each element, unless it makes nothing of them.
    pub fn map_elements(
        &mut self,
        source: Node<'a>,
        ty: TypeId,
        mut map: impl FnMut(&mut Self, Node<'a>) -> Option<Node<'a>>,
    ) -> Option<Node<'a>> {
        // A wrapper of a list of itself would be mapped for ever.
        if self.conversions.lists.contains(&(source.ty, ty)) {
            return None;
        }
        self.conversions.lists.push((source.ty, ty));
        let mut steps = Steps::new();
        let list = self.tree.variable(self.tree.list(&[], ty), &mut steps);
        let mut is_mapped = true;
        let rounds = self.for_each_element(source, |checker, element| match map(checker, element) {
            Some(mapped) => checker.tree.append(list, mapped),
            None => {
                is_mapped = false;
                checker.tree.nothing()
            }
        });
        self.conversions.lists.pop();
        steps.push(rounds);
        is_mapped.then(|| Node { changes_locals: source.changes_locals, ..self.tree.after(steps, list) })
    }
}
