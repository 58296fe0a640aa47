//! What each kind of test means: it runs one within its budget, samples and shrinks properties, records lines, and
//! judges mutants. It compiles nothing itself, and works on any back end that is a `Machine`.

mod cases;
mod compiled;
mod failure;
mod machine;
pub mod mutation;
mod notation;
mod recording;
mod sampling;
mod steps;
mod test;
mod verdict;

pub use compiled::CompiledTest;
pub use failure::{Failure, take_log};
pub use machine::{Loader, Machine, Memory};
pub use notation::Notation;
pub use recording::{
    Coverage, CoveringTest, FileCoverage, LineCoverage, LineTime, MethodLines, Recorded, Recording, TestIndex, Values,
};
pub use sampling::restart_case;
pub use test::{Inspiration, TEST_BYTES, TEST_STEPS, judge};
pub use verdict::{Counterexample, Detail, Judgement, NamedValue, Sampling, Verdict};
