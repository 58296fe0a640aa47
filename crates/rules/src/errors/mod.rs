//! The explanations of the rules that the parser and analysis raise.

mod files;
mod names;
mod sections;
mod types;

use crate::explanation::Explanation;

pub(crate) static RULES: [&[Explanation]; 4] = [files::RULES, names::RULES, types::RULES, sections::RULES];
