//! The commands about rules and layout: `check`, `format` and `explain`.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use strict_project::{CheckReport, Fixing, Formatting, RUN_TIME_ERRORS, Rule, differs_only_in_line_ends, target};

use crate::arguments::{BaseLibrary, only_dash};
use crate::commands::{FAILURE, MOST_FAULTS, Outcome, UNSAVED, print, standard_input};
use crate::output::{self, Palette, Printable, Stream};

#[derive(Args)]
pub struct Check {
    /// A .strict file or a folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// `-` to take the file's text from standard input
    #[arg(value_name = "-", value_parser = only_dash, conflicts_with = "fix")]
    unsaved: Option<String>,
    /// Make every fix that keeps the meaning
    #[arg(long)]
    fix: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: CheckFormat,
    /// Use at most N threads [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Accepted as by `test`; a check uses no caches
    #[arg(long, hide = true)]
    no_cache: bool,
    #[command(flatten)]
    base_library: BaseLibrary,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CheckFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct Format {
    /// A .strict file, a folder, or `-` to format standard input to standard output
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Change nothing, and fail if anything but CRLF line ends would change
    #[arg(long)]
    check: bool,
}

pub fn check(arguments: &Check) -> Outcome {
    let started = Instant::now();
    arguments.base_library.apply();
    let fixing = if arguments.fix { Fixing::UntilNoneIsLeft } else { Fixing::Off };
    let unsaved = arguments.unsaved.as_ref().map(|_| standard_input()).transpose()?;
    let report = strict_project::check(target(&arguments.path, unsaved.as_deref())?, fixing, arguments.jobs);
    print(&match arguments.format {
        CheckFormat::Text => check_page(&report),
        CheckFormat::Json => output::json::report(&report.issues, started.elapsed()),
    })?;
    Ok(report.issues.counts.errors.min(MOST_FAULTS) as u8)
}

fn check_page(CheckReport { issues, fixable, fixed }: &CheckReport) -> String {
    let mut page = listed("Fixed", fixed) + &output::text::diagnostics(issues, Palette::of(Stream::Output));
    if *fixable > 0 {
        _ = writeln!(page, "`strict check --fix` repairs {fixable} of them");
    }
    page + &format!("Validation issues: {}\n", issues.counts.errors)
}

fn listed(verb: &str, paths: &[String]) -> String {
    paths.iter().map(|path| format!("{verb} {}\n", Printable(path))).collect()
}

pub fn format(arguments: &Format) -> Outcome {
    let (formatting, verb) =
        if arguments.check { (Formatting::OnlyCompare, "Would format") } else { (Formatting::Rewrite, "Formatted") };
    if arguments.path == Path::new(UNSAVED) {
        return format_standard_input(formatting);
    }
    let report = strict_project::format(&arguments.path, formatting)?;
    print(
        &(listed(verb, &report.changed) + &output::text::diagnostics(&report.unparsed, Palette::of(Stream::Output))),
    )?;
    let has_failed = report.unparsed.counts.errors > 0 || (arguments.check && !report.changed.is_empty());
    Ok(if has_failed { FAILURE } else { 0 })
}

/// An editor puts standard output in the place of the user's text, so nothing else goes there.
fn format_standard_input(formatting: Formatting) -> Outcome {
    let bytes = standard_input()?;
    match (strict_project::format_unsaved(&bytes), formatting) {
        (Ok(text), Formatting::Rewrite) => print(&text),
        (Ok(text), Formatting::OnlyCompare) => {
            let is_in_layout = str::from_utf8(&bytes).is_ok_and(|written| differs_only_in_line_ends(written, &text));
            Ok(if is_in_layout { 0 } else { FAILURE })
        }
        (Err(unparsed), _) => {
            output::print_error(&output::text::diagnostics(&unparsed, Palette::of(Stream::Error)));
            Ok(FAILURE)
        }
    }
}

pub fn explain(name: Option<&str>) -> Outcome {
    print(&explanation(name)?)
}

pub fn explanation(name: Option<&str>) -> Result<String, String> {
    let rules = Rule::ALL.iter().filter_map(|&rule| Some((rule.name(), strict_project::explain(rule)?)));
    let mut pages: Vec<_> = rules.collect();
    for error in RUN_TIME_ERRORS {
        // Some faults are found by the compiler where it can, and otherwise at run time.
        match pages.iter_mut().find(|(known, _)| *known == error.name) {
            Some((_, page)) => _ = write!(page, "\n{}", error.page()),
            None => pages.push((error.name, error.page())),
        }
    }
    let Some(name) = name else { return Ok(pages.iter().map(|(name, _)| format!("{name}\n")).collect()) };
    if let Some((_, page)) = pages.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        return Ok(page.clone());
    }
    let likeness = |known: &str| strsim::jaro_winkler(&known.to_lowercase(), &name.to_lowercase());
    let nearest =
        pages.iter().map(|(known, _)| known).max_by(|first, second| likeness(first).total_cmp(&likeness(second)));
    let guess = nearest.filter(|known| likeness(known) > 0.8).map(|known| format!("did you mean `{known}`? "));
    Err(format!("there is no rule `{name}`; {}`strict explain` lists them all", guess.unwrap_or_default()))
}
