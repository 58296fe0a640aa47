//! Collects the literals of the code under test, near which its behaviour is most likely to change.

use rustc_hash::FxHashSet;
use strict_abi::Primitive;

use crate::functions::Key;
use crate::program::Program;
use crate::sources::Origin;
use crate::tree::{FunctionId, Kind, Node};

/// How many calls away from a test its literals are looked for.
const LEVELS: usize = 4;
/// In bytes. Longer texts are data rather than something that code looks for.
const LONGEST_TEXT: usize = 100;

/// Sorted and without repeats, so that the order of analysis plays no part.
#[derive(Clone, Debug, Default)]
pub struct Literals {
    pub numbers: Vec<f64>,
    pub texts: Vec<String>,
}

impl Program<'_> {
    /// The function must be prepared, and not blocked.
    pub fn literals(&mut self, root: FunctionId) -> Literals {
        let home = self.function(root).file;
        let (mut literals, mut level, mut seen) = (Literals::default(), vec![root], FxHashSet::default());
        for _ in 0..=LEVELS {
            for id in std::mem::take(&mut level) {
                let function = self.function(id);
                if function.file != home && self.file(function.file).source.origin != Origin::Project {
                    continue;
                }
                level.extend(function.uses.iter().filter(|&&used| seen.insert(used)));
                if !matches!(self.functions.key(id), Key::Generator(_) | Key::Dispatch(..)) {
                    literals.add(function.body);
                }
                // A limit is often written as `24 * 60`, and its value is where behaviour changes.
                if function.kind == crate::tree::FunctionKind::Constant {
                    literals.numbers.extend(evident_number(function.body, 16).filter(|number| number.is_finite()));
                }
            }
        }
        literals.numbers.sort_unstable_by(f64::total_cmp);
        literals.numbers.dedup();
        literals.texts.sort_unstable();
        literals.texts.dedup();
        literals
    }
}

impl Literals {
    fn add(&mut self, body: &Node) {
        use Primitive::{CaseBound, CaseClaim, CaseList, CaseNote, CaseOpen, CaseRetry};
        let mut pending = vec![body];
        while let Some(node) = pending.pop() {
            match node.kind {
                Kind::Number(number) if node.ty == crate::types::TypeId::CHARACTER => {
                    self.texts.extend(char::from_u32(number as u32).map(String::from));
                }
                Kind::Number(number) if number.is_finite() => self.numbers.push(number + 0.0),
                Kind::Text(text) if (1..=LONGEST_TEXT).contains(&text.len()) => self.texts.push(text.to_owned()),
                Kind::Primitive(Primitive::DecimalFromText, [Node { kind: Kind::Text(digits), .. }]) => {
                    self.numbers.extend(strict_abi::parse_number(digits));
                }
                // These hold numbers and words of the toolchain's own.
                Kind::Primitive(CaseBound | CaseClaim | CaseList | CaseNote | CaseOpen | CaseRetry, _) => {}
                // What an error holds and the step of a loop are no inputs worth trying.
                Kind::Raise(_) => {}
                Kind::Count(count) => pending.extend([&count.start, &count.end, &count.body]),
                _ => node.for_each_child(|child| pending.push(child)),
            }
        }
    }
}

/// The value of arithmetic on literals, up to a depth. It only guides guesses.
fn evident_number(node: &Node, levels: u8) -> Option<f64> {
    let (primitive, left, right) = match node.kind {
        Kind::Number(number) => return Some(number + 0.0),
        Kind::Primitive(primitive, [left, right]) if levels > 0 => (primitive, left, right),
        _ => return None,
    };
    let (left, right) = (evident_number(left, levels - 1)?, evident_number(right, levels - 1)?);
    match primitive {
        Primitive::NumberAdd => Some(left + right),
        Primitive::NumberSubtract => Some(left - right),
        Primitive::NumberMultiply => Some(left * right + 0.0),
        Primitive::NumberDivide => Some(left / right + 0.0),
        _ => None,
    }
}
