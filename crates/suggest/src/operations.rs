//! The operations that bodies are made of. Each runs as compiled Strict, so it means what it means in source.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use strict_analysis::sources::FileId;
use strict_analysis::tree::FunctionId;
use strict_analysis::types::{Type, TypeId};
use strict_analysis::{Offer, OperationKind};
use strict_driver::Runner;
use strict_runtime::Budget;

use crate::values::{Cell, Values, spread};

/// One operation on one row of small inputs needs far less. What needs more is on a wrong track.
const BUDGET: Budget = Budget { steps: 2_000, bytes: Some(16 << 10) };
const MOST_PARTS: usize = 200;
const MOST_TYPES: usize = 10;
pub(crate) const MOST_OPERANDS: usize = 3;
/// How much longer a call takes than looking its result up.
const WORK_OF_CALL: u64 = 12;

/// Base methods that no body should call: other names for an operator or an index, those that ignore their receiver,
/// and one that gives another result each time.
const UNFIT: [&str; 12] =
    ["Increment", "Decrement", "Add", "X", "Y", "Z", "W", "Key", "Value", "Utf8", "Combine", "Random"];

pub(crate) struct Operation<'a> {
    pub form: OperationKind<'a>,
    pub operands: SmallVec<[TypeId; MOST_OPERANDS]>,
    pub result: TypeId,
    pub cost: u8,
    /// The order of its operands makes no difference.
    pub commutes: bool,
    function: FunctionId,
}

#[derive(Clone, Copy)]
struct Remembered {
    operation: u32,
    operands: [Cell; MOST_OPERANDS],
    result: Cell,
}

#[derive(Default)]
pub(crate) struct Operations<'a> {
    pub all: Vec<Operation<'a>>,
    pub values: Values,
    /// What the search has done so far. It is counted and not timed, so that results repeat.
    pub work: u64,
    pub cancelled: Option<&'a AtomicBool>,
    known: FxHashMap<(OperationKind<'a>, SmallVec<[TypeId; MOST_OPERANDS]>), Option<usize>>,
    /// The same few values meet again and again. Each result has one place, and pushes out the one before.
    remembered: Vec<Remembered>,
}

/// What an operation adds to the cost of a body. The search builds cheap bodies first, and offers them first.
fn cost(form: OperationKind, operands: &[TypeId]) -> u8 {
    match form {
        // Most terms are Numbers. So a method that takes some gives the most new terms, and fits a few tests by chance
        // most easily.
        OperationKind::Member(_) => 1 + operands.iter().filter(|&&ty| ty == TypeId::NUMBER).count() as u8,
        OperationKind::Construct(_)
        | OperationKind::To(_)
        | OperationKind::Binary("^" | "<=" | ">=")
        | OperationKind::Negate
        | OperationKind::Not => 2,
        OperationKind::Binary(_) | OperationKind::Index => 1,
    }
}

impl<'a> Operations<'a> {
    /// For a long search, in which a table of results pays for itself.
    pub fn remembering() -> Self {
        let nothing = Remembered { operation: u32::MAX, operands: [Cell::FAILED; _], result: Cell::FAILED };
        Operations { remembered: vec![nothing; 1 << 16], ..Operations::default() }
    }

    /// Whether the work has reached the limit, or is no longer wanted.
    #[inline]
    pub fn is_spent(&self, limit: u64) -> bool {
        self.work >= limit || self.cancelled.is_some_and(|cancelled| cancelled.load(Relaxed))
    }

    /// The position of the operation, if it compiles.
    pub fn add(
        &mut self,
        runner: &mut Runner<'a>,
        file: FileId,
        form: OperationKind<'a>,
        operands: &[TypeId],
    ) -> Option<usize> {
        if let Some(&known) = self.known.get(&(form, operands.into())) {
            return known;
        }
        let position = Operation::compile(runner, file, form, operands).map(|operation| {
            self.all.push(operation);
            self.all.len() - 1
        });
        self.known.insert((form, operands.into()), position);
        position
    }

    /// Adds the operations on the types, and on those that their methods give.
    pub fn add_all(&mut self, runner: &mut Runner<'a>, file: FileId, given: &[TypeId]) {
        let types = reachable_types(runner, given);
        for &ty in &types {
            for Offer { name, operands, result, is_base } in runner.program().offers(ty) {
                if !(is_base && UNFIT.contains(&name))
                    && types.contains(&result)
                    && operands.iter().all(|operand| types.contains(operand))
                {
                    self.add(runner, file, OperationKind::Member(name), &operands);
                }
            }
            for (form, operands) in forms_of(runner, ty, &types) {
                self.add(runner, file, form, &operands);
            }
        }
    }

    pub fn apply(&mut self, runner: &mut Runner<'a>, operation: usize, operands: [Cell; MOST_OPERANDS]) -> Cell {
        self.work += 1;
        if operands.contains(&Cell::FAILED) {
            return Cell::FAILED;
        }
        let mix = |hash: u64, cell: &Cell| (hash ^ spread(cell.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        let place = (operands.iter().fold(operation as u64, mix).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize;
        if let Some(known) =
            self.remembered.get(place).filter(|known| known.operation == operation as u32 && known.operands == operands)
        {
            return known.result;
        }
        let Operation { function, result: ty, operands: ref types, .. } = self.all[operation];
        let data: SmallVec<[_; MOST_OPERANDS]> =
            types.iter().zip(operands).map(|(&ty, cell)| self.values.datum(cell, ty)).collect();
        let arguments: SmallVec<[_; MOST_OPERANDS]> = data.iter().map(|datum| &**datum).collect();
        // SAFETY: each operand is a literal or an earlier result of this runner, of its parameter's type.
        let result = unsafe { runner.call_with_data(function, &arguments, BUDGET, MOST_PARTS) };
        let is_plain = types.iter().chain([&ty]).all(|&ty| ty == TypeId::NUMBER || ty == TypeId::BOOLEAN);
        self.work +=
            if is_plain && result.is_some() { WORK_OF_CALL } else { 3 * WORK_OF_CALL } + runner.steps_taken() / 2;
        drop(arguments);
        drop(data);
        let result = result.map_or(Cell::FAILED, |datum| self.values.cell(datum, ty));
        if let Some(known) = self.remembered.get_mut(place) {
            *known = Remembered { operation: operation as u32, operands, result };
        }
        result
    }
}

/// The given types, the everyday ones, and the types of their parts.
fn reachable_types(runner: &mut Runner, given: &[TypeId]) -> Vec<TypeId> {
    let table = runner.program().types();
    let mut waiting: VecDeque<_> = [given, &[TypeId::NUMBER, TypeId::BOOLEAN, TypeId::NUMBERS]].concat().into();
    let mut types = Vec::new();
    while types.len() < MOST_TYPES
        && let Some(ty) = waiting.pop_front()
    {
        if types.contains(&ty) {
            continue;
        }
        types.push(ty);
        match table.get(ty) {
            Type::List(element) => waiting.push_back(element),
            Type::Text => waiting.extend([TypeId::CHARACTER, TypeId::TEXTS]),
            _ => waiting.extend(table.layout(ty).fields.iter().map(|field| field.ty)),
        }
    }
    types
}

/// The operators, indices, conversions and constructors that are worth trying on a type.
fn forms_of<'a>(runner: &mut Runner<'a>, ty: TypeId, types: &[TypeId]) -> Vec<(OperationKind<'a>, Vec<TypeId>)> {
    let table = runner.program().types();
    let mut forms = Vec::new();
    let mut binary = |symbols: &[&'static str], left, right| {
        if types.contains(&left) && types.contains(&right) {
            forms.extend(symbols.iter().map(|&symbol| (OperationKind::Binary(symbol), vec![left, right])));
        }
    };
    binary(if ty == TypeId::BOOLEAN { &["and", "or"] } else { &["is", "is not"] }, ty, ty);
    let mut others = Vec::new();
    match table.get(ty) {
        Type::Number => {
            binary(&["+", "-", "*", "/", "%", "^", ">", "<", ">=", "<="], ty, ty);
            binary(&["+"], ty, TypeId::TEXT);
            others.extend([(OperationKind::Negate, vec![ty]), (OperationKind::To(TypeId::TEXT), vec![ty])]);
        }
        Type::Boolean => others.push((OperationKind::Not, vec![ty])),
        Type::Text | Type::Character => {
            binary(&["+"], ty, TypeId::TEXT);
            binary(&["+"], ty, TypeId::CHARACTER);
            binary(&["is in"], ty, TypeId::TEXT);
            binary(&["<"], ty, ty);
            others.push((OperationKind::To(TypeId::NUMBER), vec![ty]));
            if ty == TypeId::TEXT {
                binary(&["+"], ty, TypeId::NUMBER);
                others.push((OperationKind::Index, vec![ty, TypeId::NUMBER]));
                others.extend(["Sorted", "Unique"].map(|name| (OperationKind::Member(name), vec![ty])));
                others.push((OperationKind::Member("Combine"), vec![ty, TypeId::TEXTS, ty]));
            } else {
                binary(&["is", "is not"], ty, TypeId::TEXT);
                others.push((OperationKind::To(TypeId::TEXT), vec![ty]));
            }
        }
        Type::List(element) => {
            binary(if element == TypeId::NUMBER { &["+", "-", "*"] } else { &["+", "-"] }, ty, ty);
            binary(if element == TypeId::NUMBER { &["+", "-", "*", "/"] } else { &["+", "-"] }, ty, element);
            binary(&["is in"], element, ty);
            others.push((OperationKind::Index, vec![ty, TypeId::NUMBER]));
        }
        Type::Dictionary(key, _) => {
            binary(&["is in"], key, ty);
            others.push((OperationKind::Index, vec![ty, key]));
        }
        Type::Record(..) => {
            binary(&["+", "-", "<"], ty, ty);
            binary(&["*", "/"], ty, TypeId::NUMBER);
            let fields: Vec<TypeId> = table.layout(ty).fields.iter().map(|field| field.ty).collect();
            others.extend((!fields.is_empty()).then(|| (OperationKind::Construct(table.declared_name(ty)), fields)));
        }
        _ => {}
    }
    let is_met = |(form, _): &(OperationKind, Vec<TypeId>)| !matches!(form, OperationKind::To(target) if !types.contains(target));
    forms.extend(others.into_iter().filter(is_met));
    forms
}

/// Source text, with how tightly it binds.
pub(crate) struct Written {
    pub text: String,
    pub level: u8,
}

pub(crate) const TIGHTEST: u8 = 10;

impl<'a> Operation<'a> {
    fn compile(runner: &mut Runner<'a>, file: FileId, form: OperationKind<'a>, operands: &[TypeId]) -> Option<Self> {
        if operands.len() > MOST_OPERANDS {
            return None;
        }
        let function = runner.program().operation(file, form, operands)?;
        runner.load_for_data(function).ok()?;
        let result = runner.program().function(function).result;
        let commutes = match form {
            OperationKind::Binary("+" | "*") | OperationKind::Member("Maximum" | "Minimum") => {
                operands == [TypeId::NUMBER; 2]
            }
            OperationKind::Binary("is" | "is not" | "and" | "or") => operands[0] == operands[1],
            _ => false,
        };
        let cost = cost(form, operands);
        Some(Operation { form, operands: operands.into(), result, cost, commutes, function })
    }

    pub fn write(&self, runner: &mut Runner, operands: &[Written]) -> Written {
        let at = |position: usize, level| match &operands[position] {
            operand if operand.level < level => format!("({})", operand.text),
            operand => operand.text.clone(),
        };
        let listed = |first: usize| match &operands[first..] {
            [] => String::new(),
            arguments => {
                format!("({})", arguments.iter().map(|argument| argument.text.as_str()).collect::<Vec<_>>().join(", "))
            }
        };
        let (text, level) = match self.form {
            OperationKind::Member("Combine") => (format!("Text.Combine{}", listed(1)), TIGHTEST),
            OperationKind::Member(name) => (format!("{}.{name}{}", at(0, TIGHTEST), listed(1)), TIGHTEST),
            OperationKind::Index => (format!("{}{}", at(0, TIGHTEST), listed(1)), TIGHTEST),
            OperationKind::Construct(name) => (format!("{name}{}", listed(0)), TIGHTEST),
            OperationKind::Not => (format!("not {}", at(0, TIGHTEST)), 9),
            OperationKind::Negate => (format!("-{}", at(0, TIGHTEST)), 9),
            OperationKind::To(ty) => (format!("{} to {}", at(0, 9), runner.program().types().name(ty)), 8),
            // Mathematics reads `-a ^ b` and `a ^ b ^ c` the other way, so those get brackets.
            OperationKind::Binary("^") => (format!("{} ^ {}", at(0, TIGHTEST), at(1, 8)), 7),
            OperationKind::Binary(symbol) => {
                let level = match symbol {
                    "or" => 1,
                    "and" => 3,
                    "+" | "-" => 5,
                    "*" | "/" | "%" => 6,
                    _ => 4,
                };
                (format!("{} {symbol} {}", at(0, level), at(1, level + 1)), level)
            }
        };
        Written { text, level }
    }
}
