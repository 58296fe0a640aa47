//! What an editor needs of the engine: unsaved text, results as they come, and cancelling.

use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use strict_ide::{Engine, Update};
use strict_project::{Caching, Counts, Entry};
use tempfile::TempDir;

use crate::options;

const RATE: &str = "Vat Number\n\tVat is 2\n\t2\nTip Number\n\tTip is 1\n\t1\n";

fn shop() -> (TempDir, Engine) {
    let folder = TempDir::new().unwrap();
    let bill = "Gross Number\n\tGross is 2\n\tRate.Vat\n";
    for (name, text) in
        [("Bill", bill), ("Guest", "Paid Number\n\tPaid is 2\n\tBill.Gross\n"), ("Other", RATE), ("Rate", RATE)]
    {
        fs::write(folder.path().join(name).with_extension("strict"), text).unwrap();
    }
    let engine = Engine::new(folder.path(), options(Caching::ReadAndWrite));
    (folder, engine)
}

/// The names of the files in the order in which they were tested, and the counts of all.
fn update(engine: &mut Engine, first: &Path) -> (String, Counts) {
    let names = Mutex::new(Vec::new());
    let on_checked = |path: &Path, _| names.lock().unwrap().push(path.file_stem().unwrap().display().to_string());
    let report = engine.update(Update { first: Some(first), on_checked: Some(&on_checked), cancelled: None });
    (names.into_inner().unwrap().join(" "), report.unwrap().unwrap().counts)
}

fn counts(passed: usize, failed: usize, cached: usize) -> Counts {
    Counts { passed, failed, cached, ..Counts::default() }
}

#[test]
fn unsaved_text_reruns_what_it_reaches_and_writes_nothing() {
    let (folder, mut engine) = shop();
    let rate = folder.path().join("Rate.strict");
    assert_eq!(update(&mut engine, &rate), ("Rate Bill Guest Other".into(), counts(6, 0, 0)));
    let cache = fs::read(rate.with_extension("strictbinary")).unwrap();
    engine.set_unsaved(&rate, RATE.replace("\t1", "\t0 + 1")).unwrap();
    assert_eq!(update(&mut engine, &rate), ("Rate".into(), counts(6, 0, 5)));
    engine.set_unsaved(&rate, RATE.replace("\t2", "\t3")).unwrap();
    assert_eq!(update(&mut engine, &rate).1, counts(3, 3, 2));
    assert_eq!(update(&mut engine, &rate), (String::new(), counts(3, 3, 3)));
    assert_eq!(fs::read(rate.with_extension("strictbinary")).unwrap(), cache);
    engine.drop_unsaved(&rate);
    assert_eq!(update(&mut engine, &rate).1, counts(6, 0, 3));
}

#[test]
fn a_file_that_is_not_on_disk_is_found_and_tested() {
    let (folder, mut engine) = shop();
    let (fresh, guest) = (folder.path().join("Fresh.strict"), folder.path().join("Guest.strict"));
    engine.set_unsaved(&guest, "Paid Number\n\tPaid is 1\n\tFresh.Tip\n".into()).unwrap();
    assert_eq!(update(&mut engine, &guest).1.errors, 1);
    let report = engine.update(Update::default()).unwrap().unwrap();
    assert!(report.entries().any(|(path, entry)| Path::new(path) == guest && matches!(entry, Entry::Diagnostic(_))));
    engine.set_unsaved(&fresh, RATE.into()).unwrap();
    assert_eq!(update(&mut engine, &fresh), ("Fresh Guest".into(), counts(8, 0, 5)));
}

#[test]
fn cancelled_work_is_done_by_the_next_update() {
    let (folder, mut engine) = shop();
    let cancelled = Update { cancelled: Some(&AtomicBool::new(true)), ..Update::default() };
    assert!(engine.update(cancelled).unwrap().is_none());
    assert_eq!(update(&mut engine, folder.path()).1, counts(6, 0, 0));
}
