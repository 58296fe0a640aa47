//! Range analysis: finds the Numbers that are always whole, and bounds for them, across the whole program.
//!
//! Every range starts empty, and grows by what flows into it until nothing changes. Around a loop or a recursion that
//! could take as long as running it, so a bound that keeps growing is *widened*: it jumps to the next of a few limits.

use super::heap;
use super::integral::{self, Integral};
use super::sums;
use rustc_hash::FxHashMap;
use strict_runtime::{Primitive, Representation};

use super::constraints::Constraints;
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Callee, Exit, Graph, Value};
use crate::module::Module;
use crate::operation::Operation;

/// Up to here every whole number is a double, so that integers give the same results.
pub(super) const EXACT: i128 = 1 << 53;
/// Stands for a counter: a value that starts below `LARGE` and then only moves in steps up to `SMALL_STEP`. It would
/// need more than 10^15 of them to leave what is exact. Any other bound above `LARGE` is rounded up to `EXACT`.
const COUNTER: i128 = 1 << 52;
pub(super) const LARGE: i128 = 1 << 51;
const SMALL_STEP: i128 = 4;
pub(super) const LONGEST_LIST: i128 = 1 << 32;
/// What `and`, `or` and `xor` can give. It is exact, since they would fail otherwise, but leaves no room for arithmetic.
pub(super) const ANY_BITS: Whole =
    Whole { low: i64::MIN as i128, high: i64::MAX as i128, may_be_minus_zero: false, is_loaded: false };
/// A bound that has grown this often jumps to the next of the limits above.
const PATIENCE: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Whole {
    pub low: i128,
    pub high: i128,
    /// An integer cannot be -0, so it then stands for the Number only where that makes no difference.
    pub may_be_minus_zero: bool,
    /// It is computed from what lies in memory as a double. Converting there and back would cost more than it gains, so
    /// the Number keeps its own computation, and the integer serves only indices, bits, remainders and counters.
    pub is_loaded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Range {
    /// No value has been seen to get here.
    Empty,
    Whole(Whole),
    Any,
}

impl Range {
    pub fn whole(self) -> Option<Whole> {
        if let Range::Whole(whole) = self { Some(whole) } else { None }
    }

    pub fn between(low: i128, high: i128, may_be_minus_zero: bool) -> Range {
        if low < -EXACT || high > EXACT {
            return Range::Any;
        }
        let outward = |bound: i128| if bound > LARGE { EXACT } else { bound.max(-LARGE) };
        Range::Whole(Whole { low: -outward(-low), high: outward(high), may_be_minus_zero, is_loaded: false })
    }

    pub fn of_number(number: f64) -> Range {
        let is_minus_zero = number == 0.0 && number.is_sign_negative();
        if number.fract() == 0.0 { Range::between(number as i128, number as i128, is_minus_zero) } else { Range::Any }
    }

    fn or_any_bits(self) -> Range {
        if self == Range::Any { Range::Whole(ANY_BITS) } else { self }
    }

    pub fn join(self, other: Range) -> Range {
        match (self, other) {
            (Range::Empty, only) | (only, Range::Empty) => only,
            (Range::Whole(one), Range::Whole(other)) => Range::Whole(Whole {
                low: one.low.min(other.low),
                high: one.high.max(other.high),
                may_be_minus_zero: one.may_be_minus_zero || other.may_be_minus_zero,
                is_loaded: one.is_loaded || other.is_loaded,
            }),
            _ => Range::Any,
        }
    }

    /// Between functions a Number is passed either as an integer or as a double.
    fn for_call(self) -> Range {
        if self.whole().is_some_and(|whole| whole.may_be_minus_zero) { Range::Any } else { self.loaded(false) }
    }

    pub fn loaded(self, is_loaded: bool) -> Range {
        self.whole().map_or(self, |whole| Range::Whole(Whole { is_loaded, ..whole }))
    }
}

/// A range that values flow into.
#[derive(Clone, Copy)]
pub(super) struct Growing {
    pub range: Range,
    growths: u8,
}

impl Growing {
    const NEW: Growing = Growing { range: Range::Empty, growths: 0 };

    /// Says whether the range has grown.
    fn include(&mut self, other: Range) -> bool {
        let mut joined = self.range.join(other);
        if joined == self.range {
            return false;
        }
        self.growths = self.growths.saturating_add(1);
        if self.growths > PATIENCE
            && let (Range::Whole(old), Range::Whole(new)) = (self.range, &mut joined)
        {
            let limits = [0, LONGEST_LIST - 1, LONGEST_LIST, 1 << 42, LARGE / 2, COUNTER, EXACT, ANY_BITS.high];
            let widen =
                |old, new| if new > old { limits.into_iter().find(|&limit| limit >= new).unwrap_or(new) } else { new };
            (new.low, new.high) = (-widen(-old.low, -new.low), widen(old.high, new.high));
        }
        self.range = joined;
        true
    }
}

/// What is known of one graph. Only its Numbers have ranges.
pub(super) struct Ranges {
    pub values: Vec<Growing>,
    pub results: Vec<Growing>,
    pub constraints: Constraints,
    pub homes: Vec<(BlockId, usize)>,
}

impl Ranges {
    pub fn within(&self, flow: &Flow, block: BlockId, value: Value) -> Range {
        self.constraints.range(flow, block, &self.values, value)
    }
}

pub(super) fn of_module(module: &Module, flows: &[Flow]) -> Vec<Ranges> {
    let mut all: Vec<Ranges> = Vec::new();
    let mut callers = vec![Vec::new(); module.graphs.len()];
    for (id, graph) in module.graphs.iter().enumerate() {
        let start = |value| match graph.number_of(value) {
            Some(number) => Growing { range: Range::of_number(number), growths: 0 },
            None if id < module.entries.len() && graph.parameters().contains(&value) => {
                Growing { range: Range::Any, growths: 0 }
            }
            None => Growing::NEW,
        };
        let result = if id < module.entries.len() { Growing { range: Range::Any, growths: 0 } } else { Growing::NEW };
        let values = (0..graph.nodes.len() as u32).map(Value).map(start).collect();
        all.push(Ranges {
            values,
            results: vec![result; graph.results.len()],
            constraints: Constraints::of(graph, &flows[id]),
            homes: graph.homes(),
        });
        for callee in graph.callees() {
            callers[callee.index()].push(id);
        }
    }
    let cells = heap::cells(module);
    let mut contents: Vec<_> = cells.initial.iter().map(|&range| Growing { range, growths: 0 }).collect();
    let mut readers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (id, loads) in cells.loads.iter().enumerate() {
        for &cell in loads.values() {
            readers.entry(cell).or_default().push(id);
        }
    }
    let mut pending: std::collections::BTreeSet<usize> = (0..all.len()).collect();
    while let Some(id) = pending.pop_first() {
        let graph = &module.graphs[id];
        for (load, &cell) in &cells.loads[id] {
            all[id].values[load.index()].range = contents[cell].range.loaded(true);
        }
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for block in graph.block_ids() {
                has_grown |= visit(graph, &flows[id], block, &mut all, id, &cells.loads[id]);
            }
        }
        for &(block, number, cell) in &cells.stores[id] {
            if contents[cell].include(all[id].within(&flows[id], block, number).loaded(false)) {
                pending.extend(readers.get(&cell).into_iter().flatten());
            }
        }
        for (block_id, block) in graph.block_ids().zip(&graph.blocks) {
            for (position, &input) in block.exit.inputs().iter().enumerate() {
                if graph[input].representation != Representation::Number {
                    continue;
                }
                let range = all[id].within(&flows[id], block_id, input).for_call();
                if let Some(callee) = block.exit.called_graph() {
                    let parameter = module[callee].parameters()[position];
                    if all[callee.index()].values[parameter.index()].include(range) {
                        pending.insert(callee.index());
                    }
                } else if matches!(block.exit, Exit::Return(_)) && all[id].results[position].include(range) {
                    pending.extend(&callers[id]);
                }
            }
        }
    }
    all
}

/// Says whether a range has grown that an earlier block depends on.
fn visit(
    graph: &Graph,
    flow: &Flow,
    id: BlockId,
    all: &mut [Ranges],
    own: usize,
    loads: &FxHashMap<Value, usize>,
) -> bool {
    let numbers = |value: &&Value| graph[**value].representation == Representation::Number;
    for &value in graph[id].nodes.iter().filter(numbers).filter(|value| !loads.contains_key(value)) {
        let range = of_node(graph, value, |input| all[own].within(flow, id, input));
        let known = &mut all[own].values[value.index()].range;
        *known = known.join(range);
    }
    let mut has_grown = false;
    for successor in graph[id].exit.successors() {
        for (position, parameter) in graph[successor].parameters.iter().enumerate().filter(|(_, each)| numbers(each)) {
            let range = match &graph[id].exit {
                Exit::Jump(_, arguments) => {
                    let passed = all[own].within(flow, id, arguments[position]);
                    // The parameter can have an integer only if what is passed has one.
                    let goes_round = successor <= id && passed.whole().is_some();
                    goes_round
                        .then(|| sums::range(graph, flow, &all[own], id, position))
                        .flatten()
                        .map_or(passed, |bounded| bounded.loaded(passed.whole().is_some_and(|it| it.is_loaded)))
                }
                Exit::Call(call) => match call.callee {
                    Callee::Graph(callee) if successor == call.success => all[callee.index()].results[position].range,
                    _ => Range::Any,
                },
                _ => unreachable!("a branch passes nothing"),
            };
            let known = &mut all[own].values[parameter.index()];
            if flow.is_head(successor) {
                has_grown |= known.include(range) && successor <= id;
            } else {
                known.range = known.range.join(range);
            }
        }
    }
    has_grown
}

fn of_node(graph: &Graph, value: Value, range_of: impl Fn(Value) -> Range) -> Range {
    use Primitive::*;
    let node = &graph[value];
    let Some(primitive) = node.operation.primitive() else {
        return match node.operation {
            Operation::ToNumber if graph[node.inputs[0]].operation == Operation::Character => {
                Range::between(0, u32::from(char::MAX).into(), false)
            }
            Operation::Widen(storage) => {
                storage.bounds().map_or(Range::Any, |(low, high)| Range::between(low.into(), high.into(), false))
            }
            Operation::Round(_) => match range_of(node.inputs[0]) {
                Range::Empty => Range::Empty,
                Range::Whole(whole) => {
                    Range::between(whole.low.clamp(-LARGE, LARGE), whole.high.clamp(-LARGE, LARGE), false)
                }
                Range::Any => Range::between(-LARGE, LARGE, false),
            },
            // Before integers are used for Numbers, the only others are lengths.
            Operation::ToNumber => Range::between(0, LONGEST_LIST - 1, false),
            _ => Range::Any,
        };
    };
    if matches!(primitive, TextIndexOf | TextLastIndexOf | TextCount | ListIndex | ListCount) {
        return Range::between(-i128::from(!matches!(primitive, TextCount | ListCount)), LONGEST_LIST, false);
    }
    if !primitive.is_arithmetic() || primitive == NumberDivide {
        return Range::Any;
    }
    let first = &graph[node.inputs[0]];
    let is_quotient = primitive == NumberFloor && first.operation.primitive() == Some(NumberDivide);
    let (primitive, inputs) = if is_quotient { (NumberDivide, &first.inputs) } else { (primitive, &node.inputs) };
    match (range_of(inputs[0]), range_of(inputs[inputs.len() - 1])) {
        (Range::Empty, _) | (_, Range::Empty) => Range::Empty,
        (Range::Whole(left), Range::Whole(right)) => {
            let needs_integers = matches!(primitive, NumberModulo | NumberDivide | NumberAnd | NumberOr | NumberXor);
            of_wholes(primitive, left, right).loaded((left.is_loaded || right.is_loaded) && !needs_integers)
        }
        (Range::Any, Range::Whole(divisor)) if primitive == NumberModulo => {
            match integral::of(graph, inputs[0], &range_of) {
                Some(Integral::Natural) => of_wholes(primitive, Whole { low: 0, ..ANY_BITS }, divisor),
                Some(Integral::Signed) => of_wholes(primitive, ANY_BITS, divisor),
                Some(Integral::Empty) => Range::Empty,
                None => Range::Any,
            }
        }
        (Range::Whole(mask), _) | (_, Range::Whole(mask)) if primitive == NumberAnd && mask.low >= 0 => {
            Range::between(0, mask.high, false).or_any_bits()
        }
        _ if matches!(primitive, NumberAnd | NumberOr | NumberXor) => Range::Whole(ANY_BITS),
        _ => Range::Any,
    }
}

/// `NumberDivide` stands for the floor of the quotient.
pub(super) fn of_wholes(primitive: Primitive, left: Whole, right: Whole) -> Range {
    use Primitive::*;
    let either = left.may_be_minus_zero || right.may_be_minus_zero;
    let has_zero = |whole: Whole| whole.low <= 0 && whole.high >= 0;
    let negated = Whole { low: -right.high, high: -right.low, may_be_minus_zero: has_zero(right), ..right };
    let is_wide = [left, right].iter().any(|whole| whole.low < -EXACT || whole.high > EXACT);
    let is_power_of_two = right.low == right.high && (1..=LARGE).contains(&right.low) && right.low.count_ones() == 1;
    match primitive {
        // Such a quotient is never rounded.
        NumberDivide if is_power_of_two && (left.high > COUNTER || left.low < -COUNTER) => {
            let (low, high) = (left.low.min(0).div_euclid(right.low), left.high.max(0) / right.low);
            match Range::between(low, high, left.may_be_minus_zero) {
                Range::Any => Range::Whole(Whole { may_be_minus_zero: left.may_be_minus_zero, ..ANY_BITS }),
                narrow => narrow,
            }
        }
        NumberNegate | NumberAbsolute if is_wide => Range::Any,
        NumberAdd => sum(left, right),
        NumberSubtract => sum(left, negated),
        NumberNegate => Range::Whole(negated),
        NumberMultiply => {
            let corners = [left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high];
            let may_be_minus_zero = either || has_zero(left) && right.low < 0 || has_zero(right) && left.low < 0;
            let (low, high) =
                (corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max));
            // A counter that runs either way is multiplied by its step, to be compared with its end.
            if right.low >= -1 && right.high <= 1 && high.max(-low) == COUNTER {
                return Range::Whole(Whole { low, high, may_be_minus_zero, ..left });
            }
            Range::between(low, high, may_be_minus_zero)
        }
        // Within these bounds a quotient is never rounded up to a whole number.
        NumberDivide if right.low >= 1 && right.high <= LARGE && left.high <= COUNTER && left.low >= -COUNTER => {
            if left.low < 0 && !is_power_of_two {
                return Range::Any;
            }
            Range::between(left.low.min(0).div_euclid(right.low), left.high.max(0) / right.low, left.may_be_minus_zero)
        }
        NumberModulo if right.low >= 0 => {
            let largest = (right.high - 1).max(0);
            Range::between(if left.low < 0 { -largest } else { 0 }, largest, left.may_be_minus_zero || left.low < 0)
        }
        NumberFloor | NumberCeiling | NumberTruncated => Range::Whole(left),
        NumberAbsolute => Range::Whole(Whole {
            low: left.low.max(0),
            high: left.high.max(-left.low),
            may_be_minus_zero: false,
            ..left
        }),
        NumberMinimum => Range::Whole(Whole {
            low: left.low.min(right.low),
            high: left.high.min(right.high),
            may_be_minus_zero: either,
            ..left
        }),
        NumberMaximum => Range::Whole(Whole {
            low: left.low.max(right.low),
            high: left.high.max(right.high),
            may_be_minus_zero: either,
            ..left
        }),
        NumberAnd if left.low >= 0 || right.low >= 0 => {
            let masks = [left, right].into_iter().filter(|mask| mask.low >= 0);
            Range::between(0, masks.map(|mask| mask.high).fold(ANY_BITS.high, i128::min), false).or_any_bits()
        }
        NumberOr | NumberXor if left.low >= 0 && right.low >= 0 => {
            Range::between(0, (left.high.max(right.high) as u128 + 1).next_power_of_two() as i128 - 1, false)
                .or_any_bits()
        }
        NumberAnd | NumberOr | NumberXor => Range::Whole(ANY_BITS),
        _ => Range::Any,
    }
}

fn sum(left: Whole, right: Whole) -> Range {
    let stays = |one: i128, other: i128| one.max(other) == COUNTER && one.min(other) <= SMALL_STEP;
    let (rises, falls) = (stays(left.high, right.high), stays(-left.low, -right.low));
    let low = if falls { 0 } else { left.low + right.low };
    let high = if rises { 0 } else { left.high + right.high };
    match Range::between(low, high, left.may_be_minus_zero && right.may_be_minus_zero) {
        Range::Whole(whole) => Range::Whole(Whole {
            low: if falls { -COUNTER } else { whole.low },
            high: if rises { COUNTER } else { whole.high },
            ..whole
        }),
        other => other,
    }
}
