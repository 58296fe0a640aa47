//! Finds the nodes of a function that stand for its lines, their results and their operands, and puts probes on them.

use strict_analysis::tree::{Function, Kind, LocalId, Node};
use strict_analysis::types::TypeId;
use strict_analysis::{CodeLine, LineForm};
use strict_ir::{Arrival, Probe, Probes};
use strict_runtime::{Primitive, SeriesId};
use strict_syntax::Span;

use super::calculation::operands;

#[derive(Default)]
pub(super) struct Placed {
    pub probes: Probes,
    /// The lines whose result an error may be: each one's number in the file, and for the recorder.
    pub fallible: Vec<(u32, u32)>,
}

/// The recorder numbers the file's `lines` from `first`.
pub(super) fn place(function: &Function, lines: &[CodeLine], first: u32) -> Placed {
    let find = |number: u32| {
        let position = lines.binary_search_by_key(&number, |line| line.line).ok()?;
        Some((&lines[position], first + position as u32))
    };
    let mut placed = Placed::default();
    if let Some((line, id)) = find(function.line) {
        placed.line(line, id, function.body, function.body);
    }
    for Visit { node, .. } in walk(function.body, Reach::AllLines) {
        if let Kind::Line(number, code) = node.kind
            && let Some((line, id)) = find(number)
            // A case counts when it is chosen, not when its pattern is tried.
            && line.form != LineForm::Case(Some(code.span))
        {
            placed.line(line, id, node, code);
        }
    }
    placed
}

impl Placed {
    fn line<'a>(&mut self, line: &CodeLine, id: u32, entry: &Node, code: &'a Node<'a>) {
        self.probes.before(entry, Arrival::Entry { line: id });
        if line.form == LineForm::Loop {
            return self.rounds(id, code);
        }
        let Some(expression) = line.expression else { return };
        let reach = if line.form == LineForm::Selector { Reach::AllLines } else { Reach::OwnLine };
        let result = match line.form {
            LineForm::Bare => bare_result(code, expression.span),
            _ => written(code, expression.span, reach).map_or_else(|| converted_result(code), Visit::whole),
        };
        self.value(result, Probe { line: id, series: SeriesId::RESULT });
        for (position, span) in operands(line).into_iter().flat_map(|(_, spans)| spans).enumerate() {
            let operand = written(code, span, reach).and_then(Visit::whole);
            self.value(operand, Probe { line: id, series: SeriesId::operand(position) });
        }
        self.fallible.push((line.line, id));
    }

    fn value(&mut self, node: Option<&Node>, probe: Probe) {
        if let Some(node) = node.filter(|node| !matches!(node.ty, TypeId::NOTHING | TypeId::NEVER)) {
            self.probes.after(node, probe);
        }
    }

    /// A header with several sources is one loop for each. The rounds are those of the innermost.
    fn rounds<'a>(&mut self, line: u32, code: &'a Node<'a>) {
        let Some(first) = first_line(code) else { return };
        self.probes.before(first, Arrival::Round { line });
        let mut sources = 0..;
        for Visit { node, .. } in walk(code, Reach::OwnLine) {
            match node.kind {
                Kind::While([condition, body]) if first_line(body).is_some() => {
                    self.value(Some(condition), Probe { line, series: SeriesId::RESULT })
                }
                Kind::Count(count) if first_line(&count.body).is_some() => {
                    let series = SeriesId::operand(sources.next().expect("the range has no end"));
                    let element = element_local(&count.body, count.counter).unwrap_or(count.counter);
                    self.probes.before(first, Arrival::Local(Probe { line, series }, element));
                }
                _ => {}
            }
        }
    }
}

fn first_line<'a>(code: &'a Node<'a>) -> Option<&'a Node<'a>> {
    walk(code, Reach::OwnLine).map(|visit| visit.node).find(|node| matches!(node.kind, Kind::Line(..)))
}

/// The local that a loop's body loads its element into. A loop over numbers has none.
fn element_local<'a>(body: &'a Node<'a>, counter: LocalId) -> Option<LocalId> {
    let mut first = body;
    while let Kind::Block([step, ..]) = first.kind {
        first = step;
    }
    match first.kind {
        Kind::Assign(&Node { kind: Kind::Local(element), .. }, &Node { kind: Kind::Element(_, index), .. }) => {
            is_local(index, counter).then_some(element)
        }
        _ => None,
    }
}

fn is_local(node: &Node, local: LocalId) -> bool {
    matches!(node.kind, Kind::Local(read) if read == local)
}

/// The node of the expression at a span. The nodes that analysis adds within it may have the same span.
fn written<'a>(code: &'a Node<'a>, span: Span, reach: Reach) -> Option<Visit<'a>> {
    walk(code, reach).find(|visit| visit.node.span == span)
}

/// A literal that was converted has lost its span, but is what the line assigns or returns.
fn converted_result<'a>(code: &'a Node<'a>) -> Option<&'a Node<'a>> {
    match code.kind {
        Kind::Assign(_, value) | Kind::Return(value) | Kind::Block(&[.., Node { kind: Kind::Return(value), .. }]) => {
            Some(value)
        }
        _ => None,
    }
}

/// Where an expression is a whole line, what analysis does with its value has the same span as the value.
fn bare_result<'a>(code: &'a Node<'a>, span: Span) -> Option<&'a Node<'a>> {
    match code.kind {
        Kind::Return(value) => Some(value),
        // An assertion, or a round of a loop that looks for a true one.
        Kind::If([condition, ..]) if condition.span == span => Some(condition),
        // An assertion that keeps its operands for its error.
        Kind::Block([.., Node { kind: Kind::If([condition, ..]), .. }]) if condition.span == span => Some(condition),
        Kind::Assign(&Node { kind: Kind::Local(total), span: at, .. }, grown) if at == span => {
            contribution(grown, total)
        }
        Kind::Assign(_, changed) => Some(changed),
        _ => None,
    }
}

/// What a round adds to a loop's total: the first part of the new total that does not read the old one.
fn contribution<'a>(grown: &'a Node<'a>, total: LocalId) -> Option<&'a Node<'a>> {
    let reads_total = |node| walk(node, Reach::OwnLine).any(|visit| is_local(visit.node, total));
    walk(grown, Reach::OwnLine).find(|visit| !reads_total(visit.node))?.whole()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// Visits `Line` nodes, but nothing within them.
    OwnLine,
    AllLines,
}

#[derive(Clone, Copy)]
struct Visit<'a> {
    node: &'a Node<'a>,
    /// Only a part of it is read, or it is changed in place. Reading all of it could make the program copy it.
    is_on_path: bool,
}

impl<'a> Visit<'a> {
    fn whole(self) -> Option<&'a Node<'a>> {
        (!self.is_on_path).then_some(self.node)
    }
}

/// Outer nodes first, then from the left. The places of assignments are left out.
fn walk<'a>(root: &'a Node<'a>, reach: Reach) -> impl Iterator<Item = Visit<'a>> {
    let whole = |node| Visit { node, is_on_path: false };
    let mut pending = vec![whole(root)];
    std::iter::from_fn(move || {
        let visit = pending.pop()?;
        let first = pending.len();
        match visit.node.kind {
            Kind::Line(..) if reach == Reach::OwnLine => {}
            Kind::Assign(_, value) => pending.push(whole(value)),
            _ => visit.node.for_each_child(|child| pending.push(whole(child))),
        }
        if let Kind::Field(..)
        | Kind::Element(..)
        | Kind::Narrow(_)
        | Kind::Holds(..)
        | Kind::Copy(..)
        | Kind::Update(..)
        | Kind::Primitive(Primitive::ListLength | Primitive::TextLength, _) = visit.node.kind
        {
            pending[first].is_on_path = true;
        }
        pending[first..].reverse();
        Some(visit)
    })
}
