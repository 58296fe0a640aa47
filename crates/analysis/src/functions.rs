//! The table of functions, and checking each of them on demand.

use rustc_hash::FxHashMap;
use strict_syntax::Span;

use crate::body::Checker;
use crate::body::values::elements::Unchanged;
use crate::checked::Problem;
use crate::dependencies::Fact;
use crate::messages::Error;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::{Function, FunctionId, FunctionKind, Kind, OnError, Selector};
use crate::types::TypeId;
use crate::{generated, sections};

/// What a function is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key<'a> {
    Method(MethodKey<'a>),
    /// A constant's value or a stored member's default.
    MemberValue(FileId, u32),
    ParameterDefault {
        owner: TypeId,
        method: u32,
        parameter: u32,
    },
    /// Rounds and checks one member of a record, or all of them.
    Constraints(TypeId, Option<u32>, Unchanged),
    /// Takes a value out of its box and calls the method that the selector stands for.
    Dispatch(TypeId, Selector),
    /// `to Text` of a value that may hold others with a `to Text` of their own.
    TextOfParts(FileId, TypeId),
    /// The constant for a literal that is used as a Decimal, so that its digits are read once.
    DecimalLiteral(FileId, &'a str),
    /// Draws a value of a record or a trait for a property.
    Generator(TypeId),
    /// `Parsed(arguments)` of a record whose members are options.
    Parsed(TypeId),
    /// `Usage` of such a record.
    Usage(TypeId),
    /// Has no code, only the problems of a method in which it is unclear where the tests end.
    Review(FileId, u32),
    Entry(FileId),
    Evaluation(FileId),
    /// Part of a test. It is checked as it is made.
    Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MethodKey<'a> {
    pub owner: TypeId,
    pub method: u32,
    /// The types of all parameters, for a method with a generic one.
    pub specialised: &'a [TypeId],
    pub on_error: OnError,
}

impl MethodKey<'_> {
    pub fn plain(owner: TypeId, method: u32) -> Self {
        MethodKey { owner, method, specialised: &[], on_error: OnError::Release }
    }
}

/// What a dynamic call asks of a boxed value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Request {
    OwnText,
    /// Finishes a record that a host has delivered.
    Build,
    /// A trait's method, on a value that must not change.
    Read(TypeId, u32),
    /// A trait's method, on a value that may.
    Update(TypeId, u32),
    /// A trait's method, on a value that nobody looks at again, and that it can therefore reuse.
    Consume(TypeId, u32),
}

impl Request {
    pub fn function_kind(self) -> FunctionKind {
        match self {
            Request::Update(..) => FunctionKind::Updating(OnError::HandBack),
            Request::OwnText | Request::Build | Request::Read(..) | Request::Consume(..) => FunctionKind::Plain,
        }
    }
}

/// Whether a method changes the instance that it is called on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mutation {
    #[default]
    No,
    /// It calls a trait's method on a mutable member, and the implementation decides.
    Perhaps,
    Yes,
}

#[derive(Clone, Copy)]
pub(crate) struct Checked<'a> {
    pub function: &'a Function<'a>,
    /// Its own, and those of the declarations that it could not be checked without.
    pub problems: &'a [Problem<'a>],
}

impl<'a> Checked<'a> {
    /// The value of a sound function that only gives a literal, which can stand in place of its uses.
    pub fn literal(self) -> Option<Kind<'a>> {
        (self.problems.is_empty() && self.function.body.is_literal()).then_some(self.function.body.kind)
    }
}

#[derive(Clone, Copy)]
enum State<'a> {
    Unchecked,
    Checking,
    Checked(Checked<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Readiness {
    Unsettled,
    Settling,
    Sound,
    Blocked,
}

pub(crate) struct Entry<'a> {
    pub key: Key<'a>,
    state: State<'a>,
    fact: Fact,
    pub mutation: Mutation,

    pub readiness: Readiness,
    pub handed_out: bool,
}

#[derive(Default)]
pub(crate) struct Functions<'a> {
    entries: Vec<Entry<'a>>,
    ids: FxHashMap<Key<'a>, FunctionId>,
    requests: Vec<Request>,
    selectors: FxHashMap<Request, Selector>,
    /// The functions being checked, outermost first.
    checking: Vec<FunctionId>,
    /// The checked functions in the order they were finished, so that work on a wrong guess can be undone.
    finished: Vec<FunctionId>,
    /// A function could not be checked yet, because its own test section is still being sorted out.
    guessed: bool,
    /// The functions whose mutation a recursive caller asked for during their check, each with that caller and the answer.
    told: Vec<(FunctionId, FunctionId, Mutation)>,
}

impl<'a> Functions<'a> {
    pub fn id(&mut self, key: Key<'a>) -> FunctionId {
        let next = FunctionId(self.entries.len() as u32);
        let id = *self.ids.entry(key).or_insert(next);
        if id == next {
            self.push(key, State::Unchecked);
        }
        id
    }

    fn push(&mut self, key: Key<'a>, state: State<'a>) {
        let (mutation, readiness) = (Mutation::No, Readiness::Unsettled);
        self.entries.push(Entry { key, state, fact: Fact::default(), mutation, readiness, handed_out: false });
    }

    pub fn entry(&mut self, id: FunctionId) -> &mut Entry<'a> {
        &mut self.entries[id.0 as usize]
    }

    pub fn count(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn key(&self, id: FunctionId) -> Key<'a> {
        self.entries[id.0 as usize].key
    }

    pub fn replace(&mut self, id: FunctionId, checked: Checked<'a>) {
        self.entry(id).state = State::Checked(checked);
    }

    pub fn selector(&mut self, request: Request) -> Selector {
        *self.selectors.entry(request).or_insert_with(|| {
            self.requests.push(request);
            Selector(self.requests.len() as u32 - 1)
        })
    }

    pub fn request(&self, selector: Selector) -> Request {
        self.requests[selector.0 as usize]
    }

    /// How many templates are being checked inside one another.
    pub fn template_depth(&self) -> usize {
        self.checking
            .iter()
            .filter(|&&id| matches!(self.key(id), Key::Method(key) if !key.specialised.is_empty()))
            .count()
    }

    /// Undoes the work that rested on too low a guess of the function's mutation. Says whether its own check stands.
    fn mend_wrong_guesses(&mut self, id: FunctionId, finished_count: usize) -> bool {
        let mutation = self.entry(id).mutation;
        if self.told.is_empty() {
            return true;
        }
        let told = self.told.extract_if(.., |&mut (callee, ..)| callee == id);
        let misled: Vec<_> = told.filter(|&(.., answer)| answer != mutation).map(|(_, caller, _)| caller).collect();
        // A caller that changes its instance anyway looks the same from outside, so its own callers stand.
        if misled.iter().any(|&caller| caller == id || self.entry(caller).mutation != Mutation::Yes) {
            self.forget_since(finished_count);
            return false;
        }
        for caller in misled {
            self.entry(caller).state = State::Unchecked;
        }
        true
    }

    fn forget_since(&mut self, finished_count: usize) {
        for id in self.finished.split_off(finished_count) {
            self.entry(id).state = State::Unchecked;
        }
    }
}

impl<'a> Program<'a> {
    /// Adds a function that was checked as it was made.
    pub(crate) fn add_test(&mut self, checked: Checked<'a>) -> FunctionId {
        let id = FunctionId(self.functions.count());
        self.functions.push(Key::Test, State::Checked(checked));
        self.link_uses(id, checked);
        id
    }

    /// Whoever depends on a function depends on all that it uses, whenever those are checked.
    fn link_uses(&self, id: FunctionId, checked: Checked<'a>) {
        let fact = |id: &FunctionId| &self.functions.entries[id.0 as usize].fact;
        self.sources.dependencies.link(fact(&id), checked.function.uses.iter().map(fact));
    }

    /// The function, if it has been checked already.
    #[inline]
    pub(crate) fn checked(&self, id: FunctionId) -> Option<Checked<'a>> {
        let entry = &self.functions.entries[id.0 as usize];
        self.sources.dependencies.read(&entry.fact);
        match entry.state {
            State::Checked(checked) => Some(checked),
            State::Unchecked | State::Checking => None,
        }
    }

    /// The checked function, or nothing if checking it is what led here.
    pub(crate) fn check(&mut self, id: FunctionId) -> Option<Checked<'a>> {
        let entry = &self.functions.entries[id.0 as usize];
        if !matches!(entry.state, State::Unchecked) {
            return self.checked(id);
        }
        self.sources.dependencies.enter(&entry.fact);
        let checked = self.check_anew(id, entry.key);
        self.sources.dependencies.leave();
        checked
    }

    fn check_anew(&mut self, id: FunctionId, key: Key<'a>) -> Option<Checked<'a>> {
        if let Key::Method(method) = key
            && self.is_sorting_section(method.owner, method.method)
        {
            self.functions.guessed = true;
            return None;
        }
        self.functions.entry(id).state = State::Checking;
        self.functions.checking.push(id);
        let checked = loop {
            let finished = self.functions.finished.len();
            let checked = self.deeper(|program| program.build(id, key));
            // A mutation only ever rises, so this repeats at most twice.
            if self.functions.mend_wrong_guesses(id, finished) {
                break checked;
            }
        };
        self.functions.checking.pop();
        self.functions.replace(id, checked);
        self.functions.finished.push(id);
        self.link_uses(id, checked);
        Some(checked)
    }

    fn build(&mut self, id: FunctionId, key: Key<'a>) -> Checked<'a> {
        let (file, owner) = match key {
            Key::Method(MethodKey { owner, .. })
            | Key::ParameterDefault { owner, .. }
            | Key::Constraints(owner, ..)
            | Key::Generator(owner)
            | Key::Parsed(owner)
            | Key::Usage(owner)
            | Key::Dispatch(owner, _) => (self.file_of(owner).expect("only declared types have code"), owner),
            Key::MemberValue(file, _)
            | Key::Review(file, _)
            | Key::Entry(file)
            | Key::Evaluation(file)
            | Key::DecimalLiteral(file, _)
            | Key::TextOfParts(file, _) => {
                let file = self.file(file);
                (file, self.own_type(file))
            }
            Key::Test => unreachable!("tests are checked as they are made"),
        };
        let checker = &mut Checker::new(self, file, owner);
        checker.function.id = Some(id);
        match key {
            Key::Method(method) => checker.method(method),
            Key::MemberValue(_, member) => checker.member_value(member),
            Key::ParameterDefault { method, parameter, .. } => checker.parameter_default(method, parameter),
            Key::Constraints(_, member, unchanged) => checker.member_constraints(member, unchanged),
            Key::Dispatch(_, selector) => generated::dispatch::dispatch(checker, selector),
            Key::TextOfParts(_, ty) => generated::dispatch::text_of_parts(checker, ty),
            Key::DecimalLiteral(_, digits) => checker.decimal_constant(digits),
            Key::Generator(_) => generated::generators::generator(checker),
            Key::Parsed(_) => generated::reflection::parsed(checker),
            Key::Usage(_) => generated::reflection::usage(checker),
            Key::Review(_, method) => sections::review::review(checker, method),
            Key::Entry(_) => generated::entry::entry(checker),
            Key::Evaluation(_) => generated::entry::evaluation(checker),
            Key::Test => unreachable!("handled above"),
        }
    }

    /// Runs work that may reach a method whose lines are still being sorted. If it does, the functions that were
    /// checked meanwhile have had to guess about that method, and are forgotten.
    pub(crate) fn forgetting_guesses<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, finished) = (std::mem::take(&mut self.functions.guessed), self.functions.finished.len());
        let result = work(self);
        if std::mem::replace(&mut self.functions.guessed, outer) {
            self.functions.forget_since(finished);
        }
        result
    }

    /// A method that has no generic parameter, as a call that catches no errors uses it.
    pub(crate) fn plain_method(&mut self, owner: TypeId, method: u32) -> FunctionId {
        self.functions.id(Key::Method(MethodKey::plain(owner, method)))
    }

    /// Nothing if checking the function is what led here.
    pub(crate) fn problems_of(&mut self, key: Key<'a>) -> &'a [Problem<'a>] {
        let id = self.functions.id(key);
        self.check(id).map_or(&[], |checked| checked.problems)
    }

    /// Only a method's body tells whether it changes its instance.
    pub(crate) fn mutation(&mut self, id: FunctionId) -> Mutation {
        let known = self.check(id).is_some();
        let caller = self.functions.checking.last().copied().unwrap_or(id);
        let Entry { state, mutation, .. } = *self.functions.entry(id);
        if !known && matches!(state, State::Checking) {
            self.functions.told.push((id, caller, mutation));
        }
        mutation
    }

    /// The problem of a function whose result type is needed to work out that very type.
    pub(crate) fn inference_cycle(&mut self, id: FunctionId) -> Problem<'a> {
        let start = self.functions.checking.iter().rposition(|&other| other == id);
        let cycle = start.map_or_else(|| vec![id], |start| self.functions.checking[start..].to_vec());
        self.cycle_problem(&cycle)
    }

    /// Blames the same declaration wherever the cycle was entered, so that reports do not depend on order.
    pub(crate) fn cycle_problem(&mut self, cycle: &[FunctionId]) -> Problem<'a> {
        let declarations = cycle.iter().filter_map(|&id| match self.functions.key(id) {
            Key::MemberValue(file, member) => {
                let file = self.file(file);
                let name = file.member(member).declaration.name;
                Some((Error::ConstantUsesItself { name: name.text }, file, name.span))
            }
            Key::Method(MethodKey { owner, method, .. }) | Key::ParameterDefault { owner, method, .. } => {
                let file = self.file_of(owner)?;
                let name = file.method(method).name;
                Some((Error::RecursiveOneLiner { name: name.text }, file, name.span))
            }
            _ => None,
        });
        let blamed = declarations.min_by_key(|(error, file, span)| (error.rule(), file.source.path, *span));
        let (error, file, span) =
            blamed.unwrap_or_else(|| (Error::ValueUsesItself, self.file(FileId(0)), Span::default()));
        self.problem(file, span, error)
    }
}
