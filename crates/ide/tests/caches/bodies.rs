//! After an edit within a body, an editor tests only the methods that read it. What it shows must equal a fresh look.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use strict_ide::live::{FileResult, LiveTests, Workspace, real_path};
use tempfile::TempDir;

/// A file is a row of parts, each with the forms that it may take. The first forms pass their tests.
type Parts = &'static [&'static [&'static str]];

const FILES: [(&str, Parts); 8] = [
    (
        "Common",
        &[
            &["Twice(number) Number\n\tTwice(0) is 0\n\t"],
            &[
                "number * 2",
                "number + number",
                "number * 3",
                "let two = 2\n\tnumber * two",
                "number *",
                "number * Far.Two",
                "(0, 2)(number)",
                "File(\"out.txt\").Write(\"\")\n\tnumber * 2",
                "File(\"data.txt\").Exists then 0 else number * 2",
                "number is 0 then 0 else Loop.Back",
            ],
            &["\nStart Number\n\tStart > 0\n\t"],
            &["1", "2", "missing", "Far.Two - 1"],
            &["\nAny(generic) Generic\n\tAny(1).Code.Length > 0\n\t"],
            &["generic", "generic + generic", "\"text\""],
            &["\n"],
        ],
    ),
    ("Far", &[&["Two Number\n\tTwo > 0\n\t"], &["2", "1 + 1", "5", "\"two\"", "(1, 2)(7)"], &["\n"]]),
    (
        "Counter",
        &[
            &["mutable count = 0\nAdvance Number\n\tCounter.Count is 0\n\t"],
            &["count = count + 1\n\tcount", "count + 1"],
            &["\nCount = count\n"],
        ],
    ),
    (
        "User",
        &[&["Plain Number\n\tPlain is 1\n\t1\n\
            Doubled(number) Number\n\tDoubled(1) is 2\n\tfor row in (2, 3)\n\t\tDoubled(row) is row * 2\n\tCommon.Twice(number)\n\
            Indirect Number\n\tIndirect is 9\n\tDoubled(4) + Plain\n\
            Counted Number\n\tCounted is 1\n\tmutable counter = Counter\n\tcounter.Advance\n\
            Needless Number\n\tNeedless is 2\n\tmutable start = Common.Start\n\tstart + 1\n\
            Passed Number\n\tPassed is 1\n\tCommon.Any(1)\n\
            Later Number slow\n\tLater is 2\n\tFar.Two\n"]],
    ),
    (
        "Tidy",
        &[&["Sum Number\n\tSum is 2\n\tmutable counter = Counter\n\tcounter.Advance + Common.Start\n\
            Four Number\n\tFour is 4\n\tCommon.Twice(2)\n"]],
    ),
    ("Loop", &[&["Back Number\n\tCommon.Twice(1) is 2\n\t2\n"]]),
    ("Holder", &[&["has size = Common.Start\nconstant Pair = Far.Two\nSize Number\n\tSize is 3\n\tsize + Pair\n"]]),
    ("Outer", &[&["One Number\n\tOne is 1\n\t1\nNine Number\n\tNine is 9\n\tUser.Indirect\n"]]),
];

struct Editor {
    tests: LiveTests,
    results: Mutex<BTreeMap<PathBuf, Arc<FileResult>>>,
}

impl Editor {
    fn new() -> Editor {
        Editor { tests: LiveTests::default(), results: Mutex::default() }
    }

    /// A cancelled round learns of the texts, and tests nothing.
    fn follow(&mut self, workspace: &Workspace, is_cancelled: bool) {
        self.tests.follow(workspace.clone());
        self.tests.plan();
        let keep = |path: &Path, result: &Arc<FileResult>| {
            _ = self.results.lock().unwrap().insert(PathBuf::from(path), result.clone())
        };
        self.tests.run(None, &AtomicBool::new(is_cancelled), &|_, _| {}, &keep);
    }

    /// All but times and what was reused.
    fn shown(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (path, result) in &*self.results.lock().unwrap() {
            assert!(!result.has_crashed);
            lines.extend(result.remarks.iter().map(|remark| format!("{path:?} {remark:?}")));
            for method in &result.methods {
                lines.push(format!("{path:?} {:?}", (&method.name, &method.body, &method.test_starts, &method.steps)));
                let tests = method.tests.iter().map(|test| (test.line, &test.expression, &test.status, &test.detail));
                lines.extend(tests.map(|test| format!("{path:?} {test:?}")));
            }
        }
        lines
    }
}

#[test]
fn an_editor_that_tested_single_methods_agrees_with_a_fresh_one() {
    let (folder, mut workspace) = (TempDir::new().unwrap(), Workspace::default());
    let path = |name: &str| real_path(&folder.path().join(name).with_extension("strict"));
    workspace.folders.extend(path("Common").parent().map(PathBuf::from));
    let mut texts = FILES.map(|(_, parts)| Vec::from_iter(parts.iter().map(|forms| forms[0])));
    for ((name, _), text) in FILES.iter().zip(&texts) {
        fs::write(path(name), text.concat()).unwrap();
        workspace.documents.insert(path(name), text.concat().into());
    }
    let mut editor = Editor::new();
    editor.follow(&workspace, false);
    assert!(
        editor.results.lock().unwrap().values().all(|result| result.counts().faults() == 0),
        "{:#?}",
        editor.shown()
    );
    let places = FILES.iter().enumerate().flat_map(|(file, (_, parts))| {
        parts.iter().enumerate().filter(|(_, forms)| forms.len() > 1).map(move |(part, forms)| (file, part, *forms))
    });
    // A part is edited the more often, the more forms it has.
    let places: Vec<_> = places.flat_map(|place| vec![place; place.2.len()]).collect();
    let seeds: u64 = std::env::var("STRICT_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    let (rng, mut kept_reviews) = (&mut Rng::with_seed(1), 0);
    let outer = |editor: &Editor| editor.results.lock().unwrap()[&path("Outer")].clone();
    for round in 0..seeds * 100 {
        let &(file, part, forms) = rng.choice(&places).unwrap();
        texts[file][part] = if rng.bool() { forms[0] } else { rng.choice(forms).unwrap() };
        workspace.documents.insert(path(FILES[file].0), texts[file].concat().into());
        if rng.u32(..10) == 0 {
            editor.tests.rescan();
        }
        let is_cancelled = rng.u32(..4) == 0;
        let before = outer(&editor);
        editor.follow(&workspace, is_cancelled);
        // Only a result that was tested in part shares its text with the one before.
        let after = outer(&editor);
        kept_reviews += u64::from(!Arc::ptr_eq(&before, &after) && Arc::ptr_eq(&before.text, &after.text));
        if !is_cancelled {
            let mut fresh = Editor::new();
            fresh.follow(&workspace, false);
            let (shown, fresh) = (editor.shown(), fresh.shown());
            let first = (0..shown.len().max(fresh.len())).find(|&line| shown.get(line) != fresh.get(line));
            assert_eq!(
                first.map(|at| shown.get(at)),
                first.map(|at| fresh.get(at)),
                "round {round}: {:#?}",
                &texts[..3]
            );
        }
    }
    assert!(kept_reviews > seeds * 5, "only {kept_reviews} rounds tested a file in part");
}
