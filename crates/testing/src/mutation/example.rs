//! Writes a call of a method on small generated values, as the start of a new test.

use strict_analysis::Probe;
use strict_analysis::tree::FunctionId;
use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, TokenKind};
use strict_vm::Outcome;

use super::{budget, killing_test};
use crate::failure::take_log;
use crate::machine::Loader;
use crate::notation::{Notation, Omit};
use crate::sampling::{Choices, Origin, Progress, Sampler};

const CASES: u32 = 200;
const CASE_STEPS: i64 = 200_000;
/// The user is waiting, so the shrinker gives up sooner than it does for a property.
const SHRINKING_WEIGHT: u64 = 200;

/// How much a test with a call would show. The first field counts most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Worth {
    gives_value: bool,
    has_no_empty_part: bool,
}

pub struct Example {
    pub call: String,
    /// The code of what the method is called on.
    pub instance: String,
    /// It holds made-up instances of traits, such as `Clock(1)`, which do not compile.
    pub has_mocks: bool,
    worth: Worth,
}

/// The best call that `is_wanted`. Nothing if the function does not compile, or no values can be drawn for it.
pub fn example_call(
    machine: &mut dyn Loader,
    function: FunctionId,
    is_wanted: &dyn Fn(&Example) -> bool,
) -> Option<Example> {
    machine.load(function).ok()?;
    let probe = machine.program().probe(function)?;
    machine.load(probe.function).ok()?;
    let mut sampler = Sampler::new(0, machine.program().literals(probe.function));
    let types = machine.program().types_of_call(function);
    let notation = Notation::new(machine, types);
    let mut best: Option<(Worth, Choices)> = None;
    for case in 0..CASES {
        sampler.run(machine, Origin::Drawn(case), (probe.function, &[]), budget(CASE_STEPS));
        let choices = sampler.case().choices();
        let example = example_of(machine, &mut sampler, (&probe, &notation), &choices).filter(is_wanted);
        let Some(Example { worth, .. }) = example else { continue };
        if best.as_ref().is_none_or(|(known, _)| worth > *known) {
            best = Some((worth, choices));
            if worth.gives_value && worth.has_no_empty_part {
                break;
            }
        }
    }
    let (worth, choices) = best?;
    // Shrinking starts from the case that ran last.
    example_of(machine, &mut sampler, (&probe, &notation), &choices);
    let smallest = sampler.shrink(|sampler, choices| {
        let example = example_of(machine, sampler, (&probe, &notation), choices);
        (
            example.is_some_and(|example| example.worth >= worth && is_wanted(&example)),
            machine.steps_taken() * SHRINKING_WEIGHT,
        )
    });
    example_of(machine, &mut sampler, (&probe, &notation), &smallest)
}

fn example_of(
    machine: &mut dyn Loader,
    sampler: &mut Sampler,
    (probe, notation): (&Probe, &Notation),
    choices: &Choices,
) -> Option<Example> {
    let outcome = sampler.run(machine, Origin::Described(choices), (probe.function, &[]), budget(CASE_STEPS));
    take_log(machine.runtime());
    if matches!(sampler.case().progress(), Progress::Refused(_)) {
        return None;
    }
    let codes = sampler.case().values().enumerate();
    let values: Vec<_> = codes.map(|(root, (code, _))| notation.write(root, code, Omit::Nothing)).collect();
    let has_mocks = sampler.case().values().any(|(_, answered)| answered.is_some());
    let instance = if probe.has_instance { values.first()?.as_str() } else { probe.type_name }.into();
    let worth = Worth {
        gives_value: matches!(outcome, Outcome::Returned(_)),
        has_no_empty_part: !values.iter().any(|code| has_empty_part(code)),
    };
    Some(Example { call: killing_test::call(probe, &values)?, instance, has_mocks, worth })
}

/// Whether the code holds 0, an empty text, or a type by itself, as in `Numbers` and `List(Cart)`.
fn has_empty_part(code: &str) -> bool {
    let mut previous = TokenKind::End;
    Lexer::new(code, Span::of(0..code.len())).any(|token| {
        let (written, rest) = (token.span.text(code), &code[token.span.end as usize..]);
        let is_after_dot = std::mem::replace(&mut previous, token.kind) == TokenKind::Dot;
        let stands_alone = !is_after_dot && (rest.is_empty() || rest.starts_with([',', ')']));
        let is_type = token.kind == TokenKind::Name && written.starts_with(char::is_uppercase) && written != "None";
        matches!(written, "0" | "\"\"") || (is_type && stands_alone)
    })
}
