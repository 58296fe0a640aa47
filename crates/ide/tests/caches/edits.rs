//! Random edits, after each of which the caches and the engines must agree with a fresh run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;
use strict_ide::{Engine, Update};
use strict_project::{Caching, Counts};

use crate::programs::assert_cached_program_is_fresh;
use crate::project::{FOLDERS, METHODS, Project, TYPES, Type, expression};
use crate::{assert_same, options, test};

const EDITS: usize = 40;

struct Bench {
    rng: Rng,
    project: Project,
    /// Learns of every change from the disk, as `watch` does.
    watching: Engine,
    /// Is handed the text of each edit, as by an editor.
    editing: Engine,
}

impl Bench {
    fn type_in(&mut self, path: PathBuf, ty: Type) {
        self.editing.set_unsaved(&path, ty.text()).unwrap();
        if self.rng.bool() {
            let cancelled = AtomicBool::new(false);
            // The edited file comes first and is finished. The next is cut off before its tests.
            let on_checked = |checked: &Path, _| cancelled.store(checked != path, Relaxed);
            self.editing
                .update(Update { first: Some(&path), cancelled: Some(&cancelled), on_checked: Some(&on_checked) })
                .unwrap();
        }
        self.project.save(path, ty);
    }

    fn delete(&mut self, path: &PathBuf) {
        self.project.types.remove(path);
        fs::remove_file(path).unwrap();
        self.editing.drop_unsaved(path);
    }

    fn edit(&mut self) {
        let rng = &mut self.rng;
        let (path, ty) = rng.choice(&self.project.types).unwrap();
        let (path, mut ty) = (path.clone(), ty.clone());
        let elsewhere = self.project.path(rng.choice(FOLDERS).unwrap(), ty.number);
        let data = self.project.root().join(format!("data/{}.txt", rng.u32(..3)));
        let method = rng.usize(..METHODS);
        match rng.u32(..20) {
            0..3 => ty.values[rng.usize(..4)] = rng.u32(1..9),
            3..6 => ty.methods[method].0 = expression(ty.number, rng),
            6 => ty.methods[method].1 = rng.u32(..9).to_string(),
            7 => ty.short = expression(ty.number, rng),
            8 => (ty.own_text, ty.spins_to) = (!ty.own_text, rng.usize(..TYPES)),
            9 => ty = Type { methods: ty.methods, ..Type::new(ty.number, rng) },
            10 => ty.blank_lines = rng.usize(..3),
            // It compiles only while the name is forwarded to a member's member.
            11 => ty.methods[method].0 = format!("Type{}.Mark{}", rng.usize(..TYPES), rng.usize(..TYPES)),
            12 => ty.short = rng.choice(["\"a text\"", "(1 +", "(1, 2)(5)"]).unwrap().into(),
            13 => return self.add(elsewhere, ty.number),
            14 => {
                self.delete(&path);
                return self.type_in(elsewhere, ty);
            }
            15 if self.project.types.len() > 1 => return self.delete(&path),
            16 | 17 => return fs::write(data, "x".repeat(rng.usize(..9))).unwrap(),
            18 => return drop(fs::remove_file(data)),
            _ => {
                let text = format!("constant Red = {}\nconstant Green\n", rng.u32(..9));
                fs::write(self.project.root().join("Colour.strict"), text).unwrap();
                return self.editing.rescan();
            }
        }
        self.type_in(path, ty);
    }

    fn add(&mut self, path: PathBuf, number: usize) {
        let ty = Type::new(number, &mut self.rng);
        self.type_in(path, ty);
    }

    /// Only a passing file has a cache that could go stale, so errors and failures must not pile up.
    fn mend(&mut self) {
        let report = test(self.project.root(), Caching::Off);
        for number in 0..TYPES {
            let namesakes = self.project.types.iter().filter(|(_, ty)| ty.number == number);
            let paths: Vec<_> = namesakes.map(|(path, _)| path.clone()).collect();
            match &paths[..] {
                [] => self.add(self.project.path("", number), number),
                [first, others @ ..] if report.counts.errors > 0 => {
                    others.iter().for_each(|other| self.delete(other));
                    if report.files.iter().any(|file| file.counts.errors > 0 && *first == file.path) {
                        self.add(first.clone(), number);
                    }
                }
                _ => {}
            }
        }
        for (path, mut ty) in self.project.types.clone().into_iter().filter(|(_, ty)| ty.values[1] > 7) {
            ty.values[1] = 7;
            self.type_in(path, ty);
        }
        for (path, ty) in self.project.mended() {
            self.type_in(path, ty);
        }
    }
}

/// Gives the counts of all cached runs, and how often the program started.
fn edit_at_random(seed: u64) -> (Counts, usize) {
    let mut rng = Rng::with_seed(seed);
    let project = Project::new(&mut rng);
    let root = project.root().to_owned();
    let [watching, editing] = [Caching::Read, Caching::Off].map(|caching| Engine::new(&root, options(caching)));
    let mut bench = Bench { rng, project, watching, editing };
    let (mut seen, mut starts) = (Counts::default(), 0);
    for round in 0..EDITS {
        let context = |who| format!("{who}, seed {seed}, round {round}");
        let fresh = test(&root, Caching::Off);
        bench.watching.rescan();
        assert_same(&bench.watching.update(Update::default()).unwrap().unwrap(), &fresh, &context("watching"));
        assert_same(&bench.editing.update(Update::default()).unwrap().unwrap(), &fresh, &context("editing"));
        // Caches of different ages must work together.
        if bench.rng.u32(..4) == 0 {
            let file = bench.rng.choice(bench.project.types.keys()).unwrap();
            assert_same(&test(file, Caching::ReadAndWrite), &test(file, Caching::Off), &context("one file"));
        } else {
            let cached = test(&root, Caching::ReadAndWrite);
            assert_same(&cached, &fresh, &context("cached"));
            seen += cached.counts;
        }
        starts += usize::from(assert_cached_program_is_fresh(&root.join("Main.strict"), &context("the program")));
        if fresh.counts.faults() > 0 && bench.rng.bool() { bench.mend() } else { bench.edit() }
    }
    (seen, starts)
}

/// `STRICT_SEEDS=1000` searches longer.
#[test]
fn reused_results_equal_fresh_ones() {
    let seeds = std::env::var("STRICT_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    let (mut seen, mut starts) = (Counts::default(), 0);
    for seed in 0..seeds {
        let (counts, started) = edit_at_random(seed);
        seen += counts;
        starts += started;
    }
    assert!(starts > seeds as usize * EDITS / 8, "the program started only {starts} times");
    assert!(seen.cached > seen.passed / 2 && seen.failed > 0 && seen.errors > 0, "the edits prove little: {seen:?}");
}
