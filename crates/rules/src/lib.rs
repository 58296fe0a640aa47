//! The rules about style: each finds its issues in a file's index, and offers a fix where one keeps the meaning.

mod errors;
mod explanation;
mod issue;
mod project;
mod review;
mod run_time;
mod style;

use strict_analysis::Program;
use strict_analysis::index::FileIndex;
use strict_syntax::Rule;

pub use explanation::{Example, Explanation, explain, reference};
pub use issue::{Edit, Fix, Issue, apply_fixes};
pub use project::Project;
use review::{Review, Subject};
pub use run_time::{RUN_TIME_ERRORS, RunTimeError};
pub use style::method_already_exists::Replacement;
pub use style::source_must_be_formatted::add_byte_order_mark;

/// The style issues of a file, in source order. Its errors are among the problems that `index_file` gave.
pub fn check<'a>(
    program: &mut Program<'a>,
    index: &FileIndex<'a>,
    project: &Project,
    replacements: &[Replacement],
) -> Vec<Issue> {
    let mut review = Review::new(program, index, Subject::File(project));
    review.replacements = replacements;
    style::RULES.iter().for_each(|rule| review.run(rule));
    review.issues.sort_by_key(|issue| (issue.span, issue.rule));
    review.issues
}

/// For `Program::judge_style_with`.
pub fn is_raised_in_block<'a>(program: &mut Program<'a>, index: &FileIndex<'a>, rule: Rule) -> bool {
    let mut review = Review::new(program, index, Subject::Block);
    style::RULES.iter().filter(|style| style.explanation.rule == rule).for_each(|style| review.run(style));
    !review.issues.is_empty()
}
