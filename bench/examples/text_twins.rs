//! The twins in Rust of `texts/LogReport.strict` and `texts/Operations.strict`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, bail};
use memchr::memmem;
use rustc_hash::FxHashMap;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [log] => report(log),
        [operation, path, rounds] => {
            let text = fs::read_to_string(path)?;
            let words: Vec<&str> = text.split(' ').collect();
            for _ in 0..rounds.parse()? {
                println!("{}", once(operation, black_box(&text), black_box(&words)));
            }
            Ok(())
        }
        _ => bail!("give a log, or an operation, a file and a number of rounds"),
    }
}

/// Reads a line at a time, and allocates only for a new key.
fn report(path: &str) -> Result<()> {
    let mut pages: FxHashMap<String, (u64, u64)> = FxHashMap::default();
    let mut errors: BTreeMap<String, u64> = BTreeMap::new();
    let (mut log, mut line) = (BufReader::new(File::open(path)?), String::new());
    while log.read_line(&mut line)? > 0 {
        let mut fields = line.split(' ');
        let mut after = |skipped| fields.nth(skipped).context("a line is too short");
        let (level, page, duration) = (after(1)?, after(1)?, after(1)?.parse::<u64>()?);
        match pages.get_mut(page) {
            Some(sums) => *sums = (sums.0 + 1, sums.1 + duration),
            None => _ = pages.insert(page.into(), (1, duration)),
        }
        if level == "ERROR" {
            *errors.entry(line[..13].into()).or_default() += 1;
        }
        line.clear();
    }
    for (page, (requests, duration)) in BTreeMap::from_iter(pages) {
        println!("{page}: {requests} requests, {duration} ms");
    }
    for (hour, count) in errors {
        println!("{hour}: {count} errors");
    }
    Ok(())
}

fn once(operation: &str, text: &str, words: &[&str]) -> usize {
    match operation {
        "scan" => text.chars().filter(|&character| character == 'e').count(),
        "jump" => jump(&text.chars().collect::<Vec<_>>()),
        "count" => memmem::find_iter(text.as_bytes(), "tenet").count(),
        "split" => black_box(text.split(' ').collect::<Vec<_>>()).len(),
        "replace" => text.replace("ka", "cha").chars().count(),
        "upper" => text.to_uppercase().chars().count(),
        "consume" => std::iter::successors(Some(text), |rest| after_blank(rest)).count() - 1,
        "append" => words.iter().fold(String::new(), |text, word| text + word + " ").chars().count(),
        "tally" => tally(words.iter().copied()),
        "tally-numbers" => tally(scattered(words.len()).into_iter().map(|number| number as u32 % 100_000)),
        "sort" => {
            let mut sorted = words.to_vec();
            sorted.sort_unstable();
            sorted[words.len() / 2].chars().count()
        }
        _ => {
            let mut numbers = scattered(words.len());
            numbers.sort_unstable_by(f64::total_cmp);
            numbers[words.len() / 2] as usize
        }
    }
}

fn jump(characters: &[char]) -> usize {
    let positions = std::iter::successors(Some(0), |position| Some((position + 7919) % characters.len()));
    positions.skip(1).take(characters.len()).map(|position| characters[position] as usize).sum()
}

fn after_blank(text: &str) -> Option<&str> {
    Some(&text[memchr::memchr(b' ', text.as_bytes())? + 1..])
}

fn tally<Key: Eq + std::hash::Hash>(keys: impl Iterator<Item = Key>) -> usize {
    let mut counts: FxHashMap<Key, u32> = FxHashMap::default();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    counts.len()
}

fn scattered(count: usize) -> Vec<f64> {
    let seeds = std::iter::successors(Some(1u64), |seed| Some(seed * 16807 % 2_147_483_647));
    seeds.skip(1).take(count).map(|seed| seed as f64).collect()
}
