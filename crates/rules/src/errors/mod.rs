//! The explanations of the rules that the parser and analysis raise.

mod files;
mod names;
mod sections;
mod types;

use strict_syntax::Rule;

use crate::explanation::Explanation;

pub(crate) static RULES: [&[(Rule, Explanation)]; 4] = [files::RULES, names::RULES, types::RULES, sections::RULES];
