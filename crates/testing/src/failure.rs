//! Describes why a test failed. Nothing here runs for a test that passes.

use bumpalo::Bump;
use strict_analysis::walk::is_literal;
use strict_runtime::{Difference, ErrorReport, Runtime, Side, Stop, TraceLine};
use strict_syntax::ast::{ExpressionKind, Operator};
use strict_syntax::parse_expression;
use strict_vm::Outcome;

/// A value's `Code` is cut off after this many bytes.
pub(crate) const LONGEST_VALUE: usize = 2000;
/// Values shorter than this many bytes are compared at a glance.
const LONG_VALUE: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    /// The `Code` of the left side, or of the error that ended the test.
    pub got: String,
    /// The name of that error, without its detail.
    pub error_name: Option<String>,
    /// Why the runtime ended the test, if it did.
    pub stop: Option<Stop>,
    pub trace: Vec<TraceLine>,
    /// The `Code` of the right side, unless the test line spells it out.
    pub expected: Option<String>,
    /// Where two long values first differ.
    pub difference: Option<Difference>,
    /// Which budget ran out, and what to do about it.
    pub note: Option<&'static str>,
    /// What the test logged.
    pub log: String,
    /// The size of a log for which the run's report has no room.
    pub log_bytes_left_out: usize,
}

impl Failure {
    pub(crate) fn got(got: impl Into<String>) -> Failure {
        Failure { got: got.into(), ..Failure::default() }
    }

    /// How a run that did not pass has ended. `line` is the one that it checked last.
    pub(crate) fn of(outcome: Outcome, runtime: &Runtime, line: &str, log: String) -> Failure {
        let failure = match outcome {
            Outcome::Returned(_) => Failure::falsified(runtime, line),
            Outcome::Raised(error) => Failure::raised(error),
            Outcome::Stopped(reason) => Failure::stopped(runtime, reason),
        };
        Failure { log, ..failure }
    }

    fn raised(error: ErrorReport) -> Failure {
        let name = error.name.split(':').next().map(|name| shortened(name.into()));
        Failure { error_name: name, trace: error.trace, ..Failure::got(shortened(error.code)) }
    }

    pub fn is_over_budget(&self) -> bool {
        matches!(self.stop, Some(Stop::TestTookTooLong | Stop::TestUsedTooMuchMemory))
    }

    fn stopped(runtime: &Runtime, reason: Stop) -> Failure {
        let note = match reason {
            Stop::TestTookTooLong => {
                Some("a test may take 10 million steps, and 1,000 times as many if its method is marked `slow`")
            }
            Stop::TestUsedTooMuchMemory => Some("a test may use 256 MB"),
            Stop::OutOfMemory | Stop::OutputClosed | Stop::InputOutputMustBeSlow => None,
        };
        let code = format!("Error({:?})", runtime.describe_stop(reason));
        Failure { note, stop: Some(reason), ..Failure::got(shortened(code)) }
    }

    /// The test line `line` gave false, and the runtime still holds what it observed.
    fn falsified(runtime: &Runtime, line: &str) -> Failure {
        let mut failure = match runtime.observed_error(Side::Got) {
            Some(error) => Failure::raised(error),
            None => Failure::got(runtime.observed_code(Side::Got, LONGEST_VALUE).unwrap_or_else(|| "false".into())),
        };
        let arena = Bump::new();
        let Some(expected) = runtime.observed_code(Side::Expected, LONGEST_VALUE) else { return failure };
        let Ok(ExpressionKind::Binary(operator, _, [_, right])) = parse_expression(line, &arena).map(|test| test.kind)
        else {
            return failure;
        };
        // Under `and` and `or` it is not known which comparison was the last to be observed.
        if !operator.is_comparison() {
            return failure;
        }
        if operator == Operator::Is && failure.got.len().max(expected.len()) > LONG_VALUE {
            failure.difference =
                runtime.observed_difference().filter(|found| !found.path.is_empty() || found.text_position.is_some());
        }
        let is_evident = is_literal(right)
            || right.span.text(line) == expected
            || runtime.observed_error(Side::Expected).is_some_and(|error| right.span.text(line).ends_with(&error.name));
        failure.expected = (!is_evident).then(|| match operator {
            Operator::Is => expected,
            _ => format!("{} {expected}", operator.symbol().trim_start_matches("is ")),
        });
        failure
    }
}

pub(crate) fn shortened(mut code: String) -> String {
    if code.len() > LONGEST_VALUE {
        code.replace_range(code.floor_char_boundary(LONGEST_VALUE).., "...");
        code.shrink_to_fit();
    }
    code
}

/// What the last run logged. The next run starts without it.
pub fn take_log(runtime: &mut Runtime) -> String {
    // `Process.FilesRead` must not tell one test of another.
    runtime.take_files_read();
    runtime.leave_place();
    runtime.take_captured_output()
}
