//! What is kept of one file's run: its inputs and its passed tests.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strict_testing::{Detail, Memory, NamedValue};
use strict_workspace::Digest;

use super::Miss;
use super::basis::Basis;
use super::reads::Answered;
use crate::report::{Status, TestResult};

#[derive(Clone, PartialEq)]
pub struct Record {
    pub(super) head: Head,
    /// Encoded, since most runs need only their number.
    passes: Vec<u8>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    /// Of the options that can change a verdict.
    pub options: Digest,
    pub basis: Basis,
    /// Of all tests.
    pub reads: Vec<Answered>,
    /// From the root. It decides which paths the tests tried.
    pub folder: String,
    pub passed: u32,
    pub is_repeatable: bool,
    pub has_slow_tests: bool,
    pub program: Program,
}

/// What a cache holds of its file's `Run`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Program {
    None,
    /// The text of each file that the basis lists.
    Texts(Vec<String>),
    /// There was no room for it.
    LeftOut,
}

/// A test whose verdicts were all passes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pass {
    pub fingerprint: Digest,
    pub reads: Vec<Answered>,
    pub line: u32,
    pub method: String,
    pub verdicts: Vec<Passed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Passed {
    lines_below: u32,
    expression: String,
    detail: Option<PassedDetail>,
}

#[derive(Clone, Serialize, Deserialize)]
enum PassedDetail {
    Row { number: u32, values: Vec<(String, String)> },
    Cases { cases: u32, discarded: u32, seed: u64 },
}

impl Record {
    pub(super) fn new(head: Head, passes: &[Pass]) -> Record {
        Record { head, passes: encode(passes) }
    }

    /// Whether its sources alone decide its result.
    pub fn rests_on_sources_alone(&self) -> bool {
        self.head.is_repeatable && self.head.reads.is_empty()
    }

    /// The paths that its tests asked about, as they wrote them.
    pub fn paths_read(&self) -> impl Iterator<Item = &str> {
        self.head.reads.iter().map(|read| &*read.path)
    }

    pub(super) fn passes(&self) -> Result<Vec<Pass>, Miss> {
        postcard::from_bytes(&self.passes).map_err(|_| Miss::Damaged)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        [&encode(&self.head)[..], &self.passes].concat()
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<Record, Miss> {
        let (head, passes) = postcard::take_from_bytes(bytes).map_err(|_| Miss::Damaged)?;
        Ok(Record { head, passes: passes.into() })
    }
}

pub(super) fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data always encodes")
}

impl Passed {
    /// The result of a test that starts at `line`.
    pub fn new(result: &TestResult, line: u32) -> Passed {
        let detail = result.detail.as_deref().map(|detail| match *detail {
            Detail::Row { number, ref values } => {
                let values = values.iter().map(|value| (value.name.clone(), value.code.clone())).collect();
                PassedDetail::Row { number, values }
            }
            Detail::Cases { cases, discarded, seed, .. } => PassedDetail::Cases { cases, discarded, seed },
        });
        Passed { lines_below: result.line.wrapping_sub(line), expression: result.expression.clone(), detail }
    }
}

impl Pass {
    pub fn into_results(self) -> impl Iterator<Item = TestResult> {
        self.verdicts.into_iter().map(move |Passed { lines_below, expression, detail }| {
            let detail = detail.map(|detail| match detail {
                PassedDetail::Row { number, values } => {
                    let values = values.into_iter().map(|(name, code)| NamedValue { name, code }).collect();
                    Detail::Row { number, values }
                }
                PassedDetail::Cases { cases, discarded, seed } => {
                    Detail::Cases { cases, discarded, seed, counterexample: None }
                }
            });
            TestResult {
                line: self.line.wrapping_add(lines_below),
                method: self.method.clone(),
                expression,
                status: Status::Passed,
                detail: detail.map(Box::new),
                cached: true,
                duration: Duration::ZERO,
                memory: Memory::default(),
            }
        })
    }
}
