//! Why loading or a call has failed.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use strict_project::{Entry, TestReport, UsageError};
use strict_runtime::TraceLine;

use crate::Value;

/// After any of these, an instance is as usable as before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A folder cannot be read or has no sources, or a path is not that of a `.strict` file.
    #[error(transparent)]
    Path(#[from] UsageError),
    /// The code does not compile.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Compile(Vec<Diagnostic>),
    /// The name leads to no type, method or constant that can be called.
    #[error("{0}")]
    UnknownName(String),
    /// A value does not fit the type that it should have, on either side, or cannot cross at all.
    #[error("{0}")]
    WrongValue(String),
    /// The Strict code ended in an error.
    #[error("{0}")]
    Raised(ErrorReport),
    /// The call needed more than [`Limits::steps`](crate::Limits::steps).
    #[error("the call took more steps than its limit")]
    TooManySteps,
    /// The call needed more than [`Limits::bytes`](crate::Limits::bytes), or than the machine has.
    #[error("the call needed more memory than its limit")]
    TooMuchMemory,
    /// A method of an [`Implementation`](crate::Implementation), or a conversion of the host's, panicked with this message.
    #[error("the host's code panicked: {0}")]
    Panicked(String),
}

/// An error of Strict code.
#[derive(Clone, Debug, PartialEq)]
pub struct ErrorReport {
    /// With any detail, as in `UnknownCurrency: XYZ`.
    pub name: String,
    /// `Error("Name")`
    pub code: String,
    /// Innermost first.
    pub trace: Vec<TraceLine>,
    /// What `TooCold(degrees)` has attached. It is `None` also for a value that cannot be copied.
    pub value: Value,
}

/// A compile error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The name that `strict explain` takes.
    pub rule: &'static str,
    /// From the project's root.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// What is wrong.
    pub message: String,
    /// What may mend it.
    pub hint: Option<String>,
}

impl Error {
    /// Whether the code raised the error of that name, as `is` would judge: a detail after the name is ignored.
    pub fn is(&self, name: &str) -> bool {
        matches!(self, Error::Raised(error) if strict_runtime::error_name_matches(error.name.chars(), name.chars()))
    }

    pub(crate) fn of_report(report: TestReport) -> Error {
        let mut diagnostics = Vec::new();
        for file in report.files {
            diagnostics.extend(file.entries.into_iter().filter_map(|entry| {
                let Entry::Diagnostic(found) = entry else { return None };
                let strict_project::Diagnostic { rule, line, column, message, hint, .. } = found;
                Some(Diagnostic { rule: rule.name(), path: file.path.clone(), line, column, message, hint })
            }));
        }
        Error::Compile(diagnostics)
    }
}

/// Runs the host's code, which must not unwind through Strict's.
#[inline]
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|cause| {
        let text = cause.downcast_ref::<&str>().copied().or(cause.downcast_ref::<String>().map(String::as_str));
        let error = Error::Panicked(text.unwrap_or("no message").into());
        // The cause is the host's value too, so dropping it may panic again.
        if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(cause))) {
            std::mem::forget(second);
        }
        error
    })
}

/// The error's `to Text`.
impl fmt::Display for ErrorReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ErrorReport { name, code, trace, .. } = self.clone();
        strict_runtime::ErrorReport { name, code, trace }.fmt(out)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Diagnostic { rule, path, line, column, message, hint } = self;
        write!(out, "{path}:{line}:{column}: error[{rule}]: {message}")?;
        hint.as_ref().map_or(Ok(()), |hint| write!(out, "; {hint}"))
    }
}
