//! Bodies of one loop: a bank over the rounds of all examples, and the filters and pieces that fold to the results.

use std::ops::Range;

use strict_analysis::OperationKind;
use strict_analysis::types::{Type, TypeId};
use strict_driver::Runner;
use strict_runtime::{Datum, number};

use crate::bank::{Bank, TermId};
use crate::goal::{Candidate, Goal, MOST_ROWS};
use crate::operations::Operations;
use crate::task::{Leaf, Task};
use crate::values::Cell;

const MOST_ROUNDS: usize = 16;
const MOST_BODIES: usize = 5;
const MOST_SOURCES: usize = 5;

/// What a loop visits in each example: `value` and `index` for each round, unless there are too many.
struct LoopSource {
    text: String,
    cost: u8,
    element: TypeId,
    rounds: Vec<Option<Vec<[Cell; 2]>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fold {
    Sum,
    Product,
    Join,
    Collect(TypeId),
    Any,
    /// Leaves with `false` in the first round for which the piece is true.
    None,
}

/// An example's rows in the bank, and its result taken apart as the fold makes it.
struct Example {
    rows: Range<usize>,
    expected: Cell,
    elements: Vec<Cell>,
}

pub(crate) struct Loop {
    header: String,
    /// What the loop costs besides its filter and its piece.
    pub cost: u8,
    pub bank: Bank,
    examples: Vec<Example>,
    folds: Vec<Fold>,
    /// For a list that has an element for each round.
    elements: Option<Goal>,
}

impl Loop {
    /// A loop for each source that the inputs offer.
    pub fn all<'a>(
        runner: &mut Runner<'a>,
        operations: &mut Operations<'a>,
        task: &Task,
        literals: &[Leaf],
    ) -> Vec<Loop> {
        let folds = match runner.program().types().get(task.result) {
            _ if task.expected.is_empty() => return Vec::new(),
            Type::Number => vec![Fold::Sum, Fold::Product],
            Type::Text => vec![Fold::Join],
            Type::Boolean => vec![Fold::Any, Fold::None],
            Type::List(element) => vec![Fold::Collect(element)],
            _ => return Vec::new(),
        };
        let mut sources: Vec<LoopSource> =
            task.inputs.iter().flat_map(|input| sources_in(runner, operations, input, literals)).collect();
        sources.sort_by_key(|source| source.cost);
        sources
            .into_iter()
            .take(MOST_SOURCES)
            .filter_map(|source| Loop::over(source, operations, task, literals, &folds))
            .collect()
    }

    fn over(
        source: LoopSource,
        operations: &mut Operations,
        task: &Task,
        literals: &[Leaf],
        folds: &[Fold],
    ) -> Option<Loop> {
        let (mut examples, mut rounds) = (Vec::new(), Vec::new());
        for (example, (visited, &expected)) in source.rounds.iter().zip(&task.expected).enumerate() {
            let Some(visited) = visited.as_ref().filter(|visited| rounds.len() + visited.len() <= MOST_ROWS / 4) else {
                continue;
            };
            let elements = match (folds[0], operations.values.datum(expected, task.result).into_owned()) {
                (Fold::Collect(ty), Datum::List(all)) => {
                    all.into_iter().map(|each| operations.values.cell(each, ty)).collect()
                }
                _ => Vec::new(),
            };
            examples.push(Example { rows: rounds.len()..rounds.len() + visited.len(), expected, elements });
            rounds.extend(visited.iter().map(|&round| (example, round)));
        }
        if rounds.is_empty() || examples.len() * 2 <= task.expected.len() {
            return None;
        }
        let own = |name, ty, part: usize| Leaf::named(name, ty, rounds.iter().map(|(_, round)| round[part]).collect());
        let spread = |leaf: &Leaf| Leaf {
            cells: rounds.iter().map(|&(example, _)| leaf.cells[example]).collect(),
            ..leaf.clone()
        };
        let leaves = [own("value", source.element, 0), own("index", TypeId::NUMBER, 1)]
            .into_iter()
            .chain(task.inputs.iter().chain(literals).map(spread));
        let elements = match folds[0] {
            Fold::Collect(ty) if examples.iter().all(|example| example.elements.len() == example.rows.len()) => {
                Some(Goal::new(ty, examples.iter().flat_map(|example| example.elements.iter().copied()).collect()))
            }
            _ => None,
        };
        let bank = Bank::new(leaves.collect(), rounds.len());
        Some(Loop {
            header: format!("for {}", source.text),
            cost: source.cost + 1,
            bank,
            examples,
            folds: folds.to_vec(),
            elements,
        })
    }

    /// Grows the bank, and gives the bodies whose filter and piece together have its new cost.
    pub fn grow<'a>(&mut self, runner: &mut Runner<'a>, operations: &mut Operations<'a>, limit: u64) -> Vec<Candidate> {
        self.bank.grow(runner, operations, limit, &mut |_, _, _| false);
        let (bank, cost) = (&self.bank, self.bank.cost);
        let mut found = Vec::new();
        if let Some(goal) = &mut self.elements {
            for branching in goal.conditionals(runner, operations, bank) {
                found
                    .push(Candidate::new(self.cost + branching.cost, format!("{}\n\t{}", self.header, branching.body)));
            }
        }
        for &fold in &self.folds {
            let pieces: &[TypeId] = match fold {
                Fold::Sum | Fold::Product => &[TypeId::NUMBER],
                Fold::Join => &[TypeId::TEXT, TypeId::CHARACTER, TypeId::NUMBER],
                Fold::Collect(ref element) => std::slice::from_ref(element),
                Fold::Any | Fold::None => &[TypeId::BOOLEAN],
            };
            let mut filters = vec![None];
            // For Booleans, `and` in the piece says the same as a filter.
            if pieces != [TypeId::BOOLEAN] {
                let conditions = (1..cost).flat_map(|cost| bank.terms(TypeId::BOOLEAN, cost)).copied();
                filters.extend(conditions.filter(|&condition| self.can_filter(condition, fold)).map(Some));
            }
            for filter in filters {
                let piece_cost = cost - filter.map_or(0, |filter| bank.cost_of(filter));
                for &ty in pieces {
                    for &piece in bank.terms(ty, piece_cost) {
                        operations.work += 2;
                        let fits = |example| self.folds_to(operations, example, fold, filter, (piece, ty));
                        if found.len() < MOST_BODIES && self.examples.iter().all(fits) {
                            let body = self.write(runner, operations, fold, filter, piece);
                            found.push(Candidate::new(self.cost + cost, body));
                        }
                    }
                }
            }
        }
        found
    }

    fn can_filter(&self, filter: TermId, fold: Fold) -> bool {
        let cells = self.bank.cells(filter);
        let kept = |example: &Example| cells[example.rows.clone()].iter().filter(|&&cell| cell == Cell::TRUE).count();
        let has_right_counts = !matches!(fold, Fold::Collect(_))
            || self.examples.iter().all(|example| kept(example) == example.elements.len());
        !cells.contains(&Cell::FAILED) && cells.iter().any(|&cell| cell != Cell::TRUE) && has_right_counts
    }

    fn folds_to(
        &self,
        operations: &Operations,
        example: &Example,
        fold: Fold,
        filter: Option<TermId>,
        (piece, ty): (TermId, TypeId),
    ) -> bool {
        let is_kept = |&row: &usize| filter.is_none_or(|filter| self.bank.cells(filter)[row] == Cell::TRUE);
        let mut pieces = example.rows.clone().filter(is_kept).map(|row| self.bank.cells(piece)[row]);
        let values = &operations.values;
        match fold {
            // A failed round is not a number, and so matches nothing.
            Fold::Sum => number::matches(pieces.map(Cell::number).sum(), example.expected.number()),
            Fold::Product => number::matches(pieces.map(Cell::number).product(), example.expected.number()),
            Fold::Any | Fold::None => match pieces.find(|&cell| cell != Cell(0)) {
                Some(Cell::FAILED) => false,
                decisive => (decisive.is_some() == (fold == Fold::Any)) == (example.expected == Cell::TRUE),
            },
            Fold::Collect(_) => {
                example
                    .elements
                    .iter()
                    .all(|&expected| pieces.next().is_some_and(|got| values.matches(got, expected, ty)))
                    && pieces.next().is_none()
            }
            Fold::Join => {
                let Datum::Text(expected) = &*values.datum(example.expected, TypeId::TEXT) else { return false };
                let strip = |rest, cell| {
                    if cell == Cell::FAILED { None } else { strip_piece(rest, &values.datum(cell, ty)) }
                };
                pieces.try_fold(expected.as_str(), strip) == Some("")
            }
        }
    }

    fn write(
        &self,
        runner: &mut Runner,
        operations: &Operations,
        fold: Fold,
        filter: Option<TermId>,
        piece: TermId,
    ) -> String {
        let (header, piece) = (&self.header, self.bank.write(runner, operations, piece).text);
        let piece = if fold == Fold::Product { format!("* {piece}") } else { piece };
        match filter {
            _ if fold == Fold::None => format!("{header}\n\tif {piece}\n\t\treturn false\ntrue"),
            Some(filter) => format!("{header}\n\tif {}\n\t\t{piece}", self.bank.write(runner, operations, filter).text),
            None => format!("{header}\n\t{piece}"),
        }
    }
}

/// The rest of a text that starts with the piece.
fn strip_piece<'t>(text: &'t str, piece: &Datum) -> Option<&'t str> {
    match piece {
        Datum::Text(start) => text.strip_prefix(start),
        Datum::Character(letter) => text.strip_prefix(*letter),
        // Formatting a number is slow, so the first character rules out most.
        Datum::Number(number) if text.starts_with(|first: char| first.is_ascii_digit() || first == '-') => {
            text.strip_prefix(&number.to_string())
        }
        _ => None,
    }
}

/// The input itself; a number's digits; a text's parts.
fn sources_in<'a>(
    runner: &mut Runner<'a>,
    operations: &mut Operations<'a>,
    input: &Leaf,
    literals: &[Leaf],
) -> Vec<LoopSource> {
    let name = &input.text;
    let mut collections = vec![(name.clone(), 1, input.ty, input.cells.clone())];
    let separators =
        literals.iter().filter(|literal| literal.ty == TypeId::TEXT && literal.text.len() == 3 && literal.cost == 1);
    let splits = separators.map(|separator| ("Split", format!("({})", separator.text), separator.cells[0]));
    for (method, arguments, argument) in splits.chain([("digits", String::new(), Cell(0))]) {
        let found = operations
            .all
            .iter()
            .position(|operation| operation.form == OperationKind::Member(method) && operation.operands[0] == input.ty);
        let Some(operation) = found else { continue };
        let cells =
            input.cells.iter().map(|&cell| operations.apply(runner, operation, [cell, argument, Cell(0)])).collect();
        collections.push((format!("{name}.{method}{arguments}"), 2, operations.all[operation].result, cells));
    }
    let mut sources = Vec::new();
    for (text, cost, ty, cells) in collections {
        let element = match runner.program().types().get(ty) {
            Type::Number => TypeId::NUMBER,
            Type::Text => TypeId::CHARACTER,
            Type::List(element) => element,
            _ => continue,
        };
        let mut rounds = |cell: Cell| {
            if cell == Cell::FAILED {
                return None;
            }
            let elements = match operations.values.datum(cell, ty).into_owned() {
                Datum::Number(count) => {
                    (0..(count as usize).min(MOST_ROUNDS + 1)).map(|round| Datum::Number(round as f64)).collect()
                }
                Datum::Text(text) => text.chars().map(Datum::Character).collect(),
                Datum::List(elements) => elements,
                _ => return None,
            };
            let round = |(index, each)| [operations.values.cell(each, element), Cell::of(index as f64)];
            (elements.len() <= MOST_ROUNDS).then(|| elements.into_iter().enumerate().map(round).collect())
        };
        sources.push(LoopSource { text, cost, element, rounds: cells.into_iter().map(&mut rounds).collect() });
    }
    sources
}
