//! Errors: a name, an optional value, and the trace of the methods that they left.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::list::List;
use crate::memory::object::{Header, Kind, NONE, Object, Word};
use crate::number::text::NumberText;
use crate::runtime::{Failed, Outcome, Runtime, Status};
use crate::shape::view::Part;
use crate::text::Text;

pub(crate) const NAME: usize = 0;
const VALUE: usize = 1;
/// A list of sites, innermost first.
const TRACE: usize = 2;
const COUNTED_FIELDS: usize = 3;
const OMITTED: usize = 3;

const FIRST_FRAMES: usize = 40;
const LAST_FRAMES: usize = 10;

/// Where an error left a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub function: u32,
    pub line: u32,
}

/// How a trace names a function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionName {
    pub type_name: String,
    pub method: String,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TraceLine {
    Frame {
        function: FunctionName,
        line: u32,
    },
    /// The number of frames that a long trace leaves out here.
    Omitted(u64),
    /// Above the frames, a value that the error carries, such as `got: 4`.
    Value(String),
}

impl fmt::Display for TraceLine {
    /// The line without its leading tab.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TraceLine::Frame { function: FunctionName { type_name, method, path }, line } => {
                write!(out, "at {type_name}.{method} in {path}:line {line}")
            }
            TraceLine::Value(line) => write!(out, "{line}"),
            TraceLine::Omitted(1) => write!(out, "... 1 more frame"),
            TraceLine::Omitted(frames) => write!(out, "... {frames} more frames"),
        }
    }
}

/// An error as plain data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorReport {
    pub name: String,
    /// `Error("Name")`
    pub code: String,
    pub trace: Vec<TraceLine>,
}

impl fmt::Display for ErrorReport {
    /// The error's `to Text`.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Error: {}", self.name)?;
        self.trace.iter().try_for_each(|line| write!(out, "\n\t{line}"))
    }
}

/// Whether an error's own name is the wanted one, with or without a detail after it.
pub fn error_name_matches(mut own: impl Iterator<Item = char>, mut wanted: impl Iterator<Item = char>) -> bool {
    wanted.all(|character| own.next() == Some(character)) && is_detail(own)
}

#[inline]
fn is_detail(mut rest: impl Iterator<Item = char>) -> bool {
    matches!((rest.next(), rest.next()), (None, _) | (Some(':'), Some(' ')))
}

#[derive(Clone, Copy)]
pub(crate) struct Error(pub Object);

impl Error {
    /// # Safety
    /// The word is an error, which stays alive while the handle is used.
    #[inline]
    pub unsafe fn from_word(word: Word) -> Error {
        // SAFETY: the caller's promise is passed on.
        Error(unsafe { Object::from_word(word) })
    }

    #[inline]
    pub fn word(self) -> Word {
        self.0.word()
    }

    /// The header and fields of a new error, given its name and an empty list.
    #[inline]
    pub fn layout(name: Word, no_sites: Word) -> (Header, [Word; 4]) {
        (Header::new(Kind::Error, 4, COUNTED_FIELDS), [name, NONE, no_sites, 0])
    }

    #[inline]
    pub fn name(self) -> Text {
        Text(self.0.child(NAME))
    }

    /// A box, or `NONE`.
    pub fn value(self) -> Word {
        self.0.field(VALUE)
    }

    /// What that box holds.
    pub fn held(self) -> Option<Part> {
        (self.value() != NONE).then(|| Part::in_box(self.0.child(VALUE)))
    }

    fn sites(self) -> List {
        List(self.0.child(TRACE))
    }

    /// Whether it has this name, with or without a detail after it.
    pub fn matches(self, name: Text) -> bool {
        match (self.name().as_str(), name.as_str()) {
            (Some(own), Some(name)) => own.strip_prefix(name).is_some_and(|rest| is_detail(rest.chars())),
            _ => error_name_matches(self.name().characters(), name.characters()),
        }
    }

    pub fn trace(self, functions: &[Option<FunctionName>]) -> Vec<TraceLine> {
        let mut lines = Vec::new();
        for (position, &site) in self.sites().words().iter().enumerate() {
            if position == FIRST_FRAMES && self.0.field(OMITTED) > 0 {
                lines.push(TraceLine::Omitted(self.0.field(OMITTED)));
            }
            if let Some(Some(function)) = functions.get((site >> 32) as usize) {
                lines.push(TraceLine::Frame { function: function.clone(), line: site as u32 });
            }
        }
        lines
    }

    /// The trace as the running code sees it.
    pub fn trace_for_code(self, functions: &[Option<FunctionName>], host: &dyn crate::Host) -> Vec<TraceLine> {
        let mut lines = self.trace(functions);
        for line in &mut lines {
            if let TraceLine::Frame { function, .. } = line {
                function.path = host.path_in_trace(&function.path);
            }
        }
        lines
    }
}

impl Runtime {
    /// Names a function for traces, at the latest before one is read. A site in a function without a name is not shown.
    pub fn define_function(&mut self, function: u32, name: FunctionName) {
        let position = function as usize;
        if self.functions.len() <= position {
            self.functions.resize(position + 1, None);
        }
        self.functions[position] = Some(name);
    }

    pub fn function_name(&self, function: u32) -> Option<&FunctionName> {
        self.functions.get(function as usize)?.as_ref()
    }

    /// Consumes the name.
    pub(crate) fn new_error(&mut self, name: Text) -> Outcome<Error> {
        let (header, fields) = Error::layout(name.word(), List::empty(Kind::PlainList).word());
        self.object_of(header.kind(), &fields, header.counted_fields()).map(Error)
    }

    /// Consumes the error and the box.
    pub(crate) fn attach_value(&mut self, error: Error, value: Word) -> Outcome<Error> {
        let error = self.unique_fields(error.0)?;
        self.heap.release(error.field(VALUE));
        error.set_field(VALUE, value);
        Ok(Error(error))
    }

    /// Consumes the error.
    #[inline]
    pub(crate) fn raise_error(&mut self, error: Error) -> Failed {
        if !matches!(self.status, Status::Stopped(_)) {
            let earlier = std::mem::replace(&mut self.pending_error, error.word());
            self.heap.release(earlier);
            self.status = Status::Raised;
        }
        Failed
    }

    /// Raises `<name>: <detail>`, or just the name if the detail is empty.
    #[cold]
    pub fn raise_named(&mut self, name: &str, detail: &str) -> Failed {
        let name = if detail.is_empty() { self.text_of(name) } else { self.text_of(&format!("{name}: {detail}")) };
        name.and_then(|name| self.new_error(name)).map_or(Failed, |error| self.raise_error(error))
    }

    #[inline]
    pub(crate) fn pending_error(&self) -> Option<Error> {
        // SAFETY: with this status the runtime owns an error.
        (self.status == Status::Raised).then(|| unsafe { Error::from_word(self.pending_error) })
    }

    /// Catches the pending error and gives it to the caller. Gives `NONE` unless the status is `Raised`.
    #[inline]
    pub fn take_error(&mut self) -> Word {
        if self.status != Status::Raised {
            return NONE;
        }
        self.status = Status::Running;
        std::mem::replace(&mut self.pending_error, NONE)
    }

    /// Catches the pending error, if the status is `Raised`, and describes it.
    pub fn take_error_report(&mut self) -> Option<ErrorReport> {
        let report = self.report(self.pending_error()?);
        let error = self.take_error();
        self.heap.release(error);
        Some(report)
    }

    pub(crate) fn report(&self, error: Error) -> ErrorReport {
        let code = format!("Error({})", crate::shape::print::Quoted(error.name()));
        let name = error.name().to_string();
        let mut trace = if name.starts_with("AssertionFailed: ") { self.asserted_values(error) } else { Vec::new() };
        trace.extend(error.trace(&self.functions));
        ErrorReport { name, code, trace }
    }

    /// Records that the pending error, if there is one, leaves a function. Running out of memory here stops.
    pub fn add_trace(&mut self, site: Site) {
        if let Some(error) = self.pending_error() {
            self.record_error(error, site);
            _ = self.extend_trace(error, Word::from(site.function) << 32 | Word::from(site.line));
        }
    }

    fn extend_trace(&mut self, error: Error, site: Word) -> Outcome<()> {
        // Copying a constant error is no missed update in place.
        let copied_bytes = self.copied_bytes;
        let error = Error(self.unique_fields(error.0)?);
        self.pending_error = error.word();
        let mut sites = error.sites();
        if sites.length() == FIRST_FRAMES + LAST_FRAMES {
            sites = self.unique_list(sites)?;
            sites.words_mut().copy_within(FIRST_FRAMES + 1.., FIRST_FRAMES);
            sites.0.set_length(sites.length() - 1);
            error.0.set_field(OMITTED, error.0.field(OMITTED) + 1);
        }
        error.0.set_field(TRACE, self.append(sites, site)?.word());
        self.copied_bytes = copied_bytes;
        Ok(())
    }

    /// The method, path and line of each frame of the trace, as texts in one list.
    pub(crate) fn trace_texts(&mut self, error: Error) -> Outcome<List> {
        self.mark_unrepeatable();
        let frames =
            error.trace_for_code(&self.functions, &*self.outside.host).into_iter().filter_map(|line| match line {
                TraceLine::Frame { function: FunctionName { type_name, method, path }, line } => {
                    Some([format!("{type_name}.{method}"), path, line.to_string()])
                }
                TraceLine::Omitted(_) | TraceLine::Value(_) => None,
            });
        self.texts_of(&frames.flatten().collect::<Vec<_>>())
    }

    #[cold]
    pub fn raise_index_out_of_range(&mut self, index: f64, length: usize) -> Failed {
        self.raise_named("IndexOutOfRange", &format!("index {} with length {length}", NumberText::new(index)))
    }

    #[cold]
    pub(crate) fn raise_about_span(&mut self, name: &str, start: f64, count: f64, length: usize) -> Failed {
        let count = if count == -1.0 { "the rest".to_owned() } else { NumberText::new(count).to_string() };
        self.raise_named(name, &format!("{count} from index {} with length {length}", NumberText::new(start)))
    }

    #[cold]
    pub(crate) fn raise_invalid_code_point(&mut self, code: f64) -> Failed {
        self.raise_named("InvalidCharacter", &format!("{} is not a code point", NumberText::new(code)))
    }

    /// `member` is its name, or `Type.member`.
    #[cold]
    pub fn raise_member_not_set(&mut self, member: &str) -> Failed {
        self.raise_named("MemberNotSet", member)
    }

    /// Both are names of types.
    #[cold]
    pub fn raise_wrong_type(&mut self, expected: &str, found: &str) -> Failed {
        self.raise_named("WrongType", &format!("expected {expected}, found {found}"))
    }

    #[cold]
    pub fn raise_stack_overflow(&mut self) -> Failed {
        self.raise_named("StackOverflow", "")
    }

    #[cold]
    pub fn raise_modulo_by_zero(&mut self) -> Failed {
        self.raise_named("ModuloByZero", "")
    }
}
