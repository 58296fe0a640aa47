//! What the toolchain must do with every generated program.

use std::path::Path;
use std::{fmt, io};

use tempfile::TempDir;

use crate::engine::{Answer, Engine};
use crate::piece::Spelling;
use crate::program::{Program, Sources};
use crate::sections::{LOGGED_BY_CODE, Section};
use crate::worker::{Complaint, Outcome, Request, Route};
use crate::write::{CODE_LINE, FAILED_CHECK};

const READ_BACK: &str = "ReadBack.strict";
const MOST_CODES_READ_BACK: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// On the VM, a spelling is refused, breaks the toolchain or fails a check of itself.
    Unsound(Spelling),
    SpellingsDiffer,
    DiffersFromVm(Route),
    CodeDoesNotReadBack,
    MistakeNotNamed,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// What a smaller program must show too, to have the same fault.
    pub symptom: String,
    pub detail: String,
}

/// How much the programs did, which shows whether they are worth running.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub programs: usize,
    pub logged_lines: usize,
    pub logged_errors: usize,
    pub codes_read_back: usize,
    pub mistakes: usize,
    /// The programs in which threads ran rounds of a loop.
    pub threaded: usize,
}

pub struct Judge {
    engine: Engine,
    pub tally: Tally,
}

/// Ends a judgement early.
enum Halt {
    Fault(Fault),
    Failure(io::Error),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Halt {
        Halt::Failure(error)
    }
}

fn fault<T>(kind: FaultKind, symptom: &str, detail: String) -> Result<T, Halt> {
    let symptom = symptom.chars().filter(|character| !character.is_ascii_digit()).take(90).collect();
    Err(Halt::Fault(Fault { kind, symptom, detail }))
}

fn found(judged: Result<(), Halt>) -> io::Result<Option<Fault>> {
    match judged {
        Ok(()) => Ok(None),
        Err(Halt::Fault(fault)) => Ok(Some(fault)),
        Err(Halt::Failure(error)) => Err(error),
    }
}

impl Judge {
    /// `executable serve` must call [`crate::serve`].
    pub fn new(executable: &Path) -> Judge {
        Judge { engine: Engine::new(executable), tally: Tally::default() }
    }

    pub fn first_fault(&mut self, program: &Program) -> io::Result<Option<Fault>> {
        self.tally.programs += 1;
        found(self.judge(program))
    }

    fn judge(&mut self, program: &Program) -> Result<(), Halt> {
        let (folder, first) = self.run_soundly(program, Spelling::First)?;
        self.tally.logged_lines += first.output.lines().count();
        self.tally.logged_errors += first.output.lines().filter(|line| line.starts_with("Error: ")).count();
        self.compare_spellings(program, &first)?;
        program.routes.iter().try_for_each(|&route| self.compare_with_vm(&folder, &first, route))?;
        self.read_back(&folder, &first)?;
        self.demand_rule(program)
    }

    /// What is wrong with the verdicts on a test section, if anything.
    pub fn misjudged(&mut self, section: &Section) -> io::Result<Option<String>> {
        let (sources, (falsified, place)) = (section.true_sources(), section.false_sources());
        let folder = project(&sources)?;
        let tested = self.test(&folder, Route::Vm)?.outcome;
        if tested != Outcome::Refused(Vec::new()) {
            return Ok(Some(format!("{sources}does not pass: {tested:?}")));
        }
        let Answer { output, outcome } = self.run(&folder, Program::ENTRY, Route::Vm)?;
        if output != LOGGED_BY_CODE || !matches!(outcome, Outcome::Ran { error: None, .. }) {
            return Ok(Some(format!("{sources}logs {output:?} and ends in {outcome:?}")));
        }
        let folder = project(&falsified)?;
        let tested = self.test(&folder, Route::Vm)?.outcome;
        let is_blamed = |complaint: &Complaint| complaint.rule == "FailedTest" && complaint.place.ends_with(&place);
        let is_red = matches!(&tested, Outcome::Refused(found) if !found.is_empty() && found.iter().all(is_blamed));
        Ok((!is_red).then(|| format!("{falsified}does not fail at {place}: {tested:?}")))
    }

    /// Does only what it takes to see whether a program still has a fault.
    pub fn same_fault(&mut self, program: &Program, known: &Fault) -> io::Result<Option<Fault>> {
        let fault = found(self.look_for(program, known.kind))?;
        Ok(fault.filter(|fault| fault.kind == known.kind && fault.symptom == known.symptom))
    }

    fn look_for(&mut self, program: &Program, kind: FaultKind) -> Result<(), Halt> {
        let spelling = if let FaultKind::Unsound(spelling) = kind { spelling } else { Spelling::First };
        let (folder, first) = self.run_soundly(program, spelling)?;
        match kind {
            FaultKind::Unsound(_) => Ok(()),
            FaultKind::DiffersFromVm(route) => self.compare_with_vm(&folder, &first, route),
            FaultKind::SpellingsDiffer => self.compare_spellings(program, &first),
            FaultKind::CodeDoesNotReadBack => self.read_back(&folder, &first),
            FaultKind::MistakeNotNamed => self.demand_rule(program),
        }
    }

    fn run(&mut self, folder: &TempDir, file: &str, route: Route) -> io::Result<Answer> {
        self.engine.ask(&Request::Run(folder.path().join(file), route))
    }

    fn test(&mut self, folder: &TempDir, route: Route) -> io::Result<Answer> {
        self.engine.ask(&Request::Test(folder.path().into(), route))
    }

    fn compare_with_vm(&mut self, folder: &TempDir, on_vm: &Answer, route: Route) -> Result<(), Halt> {
        let (answer, kind) = (self.run(folder, Program::ENTRY, route)?, FaultKind::DiffersFromVm(route));
        demand_soundness(&answer, kind)?;
        self.tally.threaded += usize::from(matches!(answer.outcome, Outcome::Ran { shared_loops: 1.., .. }));
        // Built tests run in this mode.
        if route == Route::Unoptimised {
            match self.test(folder, route)? {
                Answer { outcome: Outcome::Refused(found), .. } if found.is_empty() => {}
                tested => demand_soundness(&tested, kind)?,
            }
        }
        demand_same(kind, transcript(on_vm).lines(), transcript(&answer).lines())
    }

    fn run_soundly(&mut self, program: &Program, spelling: Spelling) -> Result<(TempDir, Answer), Halt> {
        let folder = project(&program.sources(spelling))?;
        let answer = self.run(&folder, Program::ENTRY, Route::Vm)?;
        demand_soundness(&answer, FaultKind::Unsound(spelling))?;
        Ok((folder, answer))
    }

    fn compare_spellings(&mut self, program: &Program, first: &Answer) -> Result<(), Halt> {
        let (_, second) = self.run_soundly(program, Spelling::Second)?;
        let [first, second] = [first, &second].map(transcript);
        let is_no_trace = |line: &&str| !line.starts_with("\tat ");
        demand_same(FaultKind::SpellingsDiffer, first.lines().filter(is_no_trace), second.lines().filter(is_no_trace))
    }

    fn read_back(&mut self, folder: &TempDir, answer: &Answer) -> Result<(), Halt> {
        let logged = answer.output.lines().filter_map(|line| line.strip_prefix(CODE_LINE)?.split_once(": "));
        let mut codes: Vec<_> = logged.collect();
        codes.sort_unstable();
        codes.dedup();
        codes.truncate(MOST_CODES_READ_BACK);
        if codes.is_empty() {
            return Ok(());
        }
        self.tally.codes_read_back += codes.len();
        let (mut methods, mut run) = (String::new(), String::from("Run\n"));
        for (number, (kind, code)) in codes.iter().enumerate() {
            methods += &format!("Show{number}(given {kind})\n\tlogger.Log(given.Code)\n");
            run += &format!("\tShow{number}({code})\n");
        }
        Sources(vec![(READ_BACK.into(), methods + &run)]).write(folder.path())?;
        let answer = self.run(folder, READ_BACK, Route::Vm)?;
        demand_soundness(&answer, FaultKind::CodeDoesNotReadBack)?;
        demand_same(FaultKind::CodeDoesNotReadBack, codes.iter().map(|(_, code)| *code), transcript(&answer).lines())
    }

    fn demand_rule(&mut self, program: &Program) -> Result<(), Halt> {
        let Some(rule) = program.mistaken_rule() else { return Ok(()) };
        let sources = program.sources(Spelling::Mistaken);
        // The mistake can lie in an operand that a template has no use for.
        if sources == program.sources(Spelling::First) {
            return Ok(());
        }
        self.tally.mistakes += 1;
        let folder = project(&sources)?;
        match self.test(&folder, Route::Vm)?.outcome {
            Outcome::Refused(found) if matches!(&found[..], [only] if only.rule == rule.name()) => Ok(()),
            Outcome::Refused(found) => {
                let rules: Vec<_> = found.iter().map(|complaint| &complaint.rule).collect();
                fault(FaultKind::MistakeNotNamed, &format!("{rule:?} gave {rules:?}"), format!("{found:#?}"))
            }
            other => fault(FaultKind::MistakeNotNamed, &format!("{other:?}"), format!("{other:?}")),
        }
    }
}

fn project(sources: &Sources) -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    sources.write(folder.path())?;
    Ok(folder)
}

fn demand_soundness(answer: &Answer, kind: FaultKind) -> Result<(), Halt> {
    match &answer.outcome {
        Outcome::Broke(how) => fault(kind, how, how.clone()),
        Outcome::Refused(found) => match found.first() {
            Some(Complaint { rule, message, place }) => {
                fault(kind, &format!("{rule}: {message}"), format!("{place}: {message}"))
            }
            None => fault(kind, "there is no Run", String::new()),
        },
        Outcome::Ran { .. } => {
            let failed = answer.output.lines().find(|line| line.starts_with(FAILED_CHECK));
            failed.map_or(Ok(()), |line| fault(kind, line, line.into()))
        }
    }
}

/// All that a user sees of a run.
fn transcript(answer: &Answer) -> String {
    match &answer.outcome {
        Outcome::Ran { error: Some(report), .. } => format!("{}{report}", answer.output),
        _ => answer.output.clone(),
    }
}

fn demand_same<'a>(
    kind: FaultKind,
    mut expected: impl Iterator<Item = &'a str>,
    mut actual: impl Iterator<Item = &'a str>,
) -> Result<(), Halt> {
    loop {
        match (expected.next(), actual.next()) {
            (None, None) => return Ok(()),
            (one, other) if one == other => {}
            (one, other) => {
                let [one, other] = [one, other].map(|line| line.unwrap_or("the end"));
                return fault(kind, "other output", format!("{one}\nagainst\n{other}"));
            }
        }
    }
}

impl Fault {
    /// The spellings that show it.
    pub fn spellings(&self) -> Vec<Spelling> {
        match self.kind {
            FaultKind::Unsound(spelling) => vec![spelling],
            FaultKind::SpellingsDiffer => vec![Spelling::First, Spelling::Second],
            FaultKind::MistakeNotNamed => vec![Spelling::Mistaken],
            FaultKind::DiffersFromVm(_) | FaultKind::CodeDoesNotReadBack => vec![Spelling::First],
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}: {}", self.kind, self.symptom.replace('\n', " "))
    }
}
