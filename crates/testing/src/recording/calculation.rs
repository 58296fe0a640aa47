//! A line's calculation as it is written, with gaps for the values of its operands.

use strict_analysis::{CodeLine, LineForm};
use strict_syntax::Span;
use strict_syntax::ast::{Expression, ExpressionKind};

/// A line with more shows only its result.
const MOST_OPERANDS: usize = 16;
const LONGEST_CALCULATION: usize = 240;

#[derive(Clone, Debug, Default)]
pub(super) struct Calculation {
    pub target: Option<String>,
    /// The text before each operand, the operand, and so on, and last the text after them. Empty if not worth showing.
    pieces: Vec<String>,
}

impl Calculation {
    pub fn of(line: &CodeLine, source: &str) -> Calculation {
        let mut pieces = Vec::new();
        if let Some((whole, operands)) = operands(line) {
            let bounds = operands.iter().flat_map(|operand| [operand.start, operand.end]);
            let mut start = whole.start;
            for end in bounds.chain([whole.end]) {
                pieces.push(Span { start, end }.text(source).to_owned());
                start = end;
            }
        }
        Calculation { target: line.target.map(|target| target.text(source).into()), pieces }
    }

    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().skip(1).step_by(2).map(String::as_str)
    }

    /// An operand without a value stays as it is written.
    pub fn with<'v>(&'v self, value: impl Fn(usize) -> Option<&'v str>) -> Option<String> {
        let piece = |(position, written): (usize, &'v String)| match position % 2 {
            0 => written.as_str(),
            _ => value(position / 2).unwrap_or(written),
        };
        (!self.pieces.is_empty()).then(|| self.pieces.iter().enumerate().map(piece).collect())
    }
}

/// The span of the line's calculation and, from the left, those of the parts that values replace.
pub(super) fn operands(line: &CodeLine) -> Option<(Span, Vec<Span>)> {
    let whole = line.expression.filter(|whole| whole.span.range().len() <= LONGEST_CALCULATION)?;
    let mut found = Vec::new();
    match whole.kind {
        _ if line.form == LineForm::Loop => return None,
        ExpressionKind::Name(_) | ExpressionKind::Number(_) | ExpressionKind::Text(_) => return None,
        ExpressionKind::Dot(receiver, _) => add_receiver(receiver, &mut found),
        ExpressionKind::Apply(callee, arguments) => {
            if let ExpressionKind::Dot(receiver, _) = callee.kind {
                add_receiver(receiver, &mut found);
            }
            arguments.iter().for_each(|argument| add_operands(&argument.value, &mut found));
        }
        _ => add_operands(whole, &mut found),
    }
    (found.len() <= MOST_OPERANDS).then_some((whole.span, found))
}

/// `Text.Combine` and `logger.Log` say more as they stand.
fn add_receiver(receiver: &Expression, found: &mut Vec<Span>) {
    let names_type = |name: &str| name.starts_with(char::is_uppercase) || matches!(name, "logger" | "outer");
    if !matches!(receiver.kind, ExpressionKind::Name(name) if names_type(name)) {
        add_operands(receiver, found);
    }
}

fn add_operands(expression: &Expression, found: &mut Vec<Span>) {
    let parts = match expression.kind {
        ExpressionKind::Number(_) | ExpressionKind::Boolean(_) | ExpressionKind::Text(_) => return,
        ExpressionKind::Name(_) | ExpressionKind::Dot(..) | ExpressionKind::Apply(..) => {
            return found.push(expression.span);
        }
        ExpressionKind::Group(inner)
        | ExpressionKind::Negate(inner)
        | ExpressionKind::Not(inner)
        | ExpressionKind::To(inner, _) => std::slice::from_ref(inner),
        ExpressionKind::List(elements) => elements,
        ExpressionKind::Binary(_, _, sides) => sides,
        ExpressionKind::Conditional(parts) => parts,
    };
    parts.iter().for_each(|part| add_operands(part, found));
}
