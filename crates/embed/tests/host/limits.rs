//! Calls end at their limits, and no kind of ending leaves anything behind.

use strict_embed::{Error, Instance, Limits, Record, Value};

use crate::instance;
use crate::traits::{SHOP, named_item, stock};

const WORK: &str = "--- Work
constant Table = Range(0, 100) to Numbers
Count(rounds Number) Number
\tCount(2) is 2
\tfor rounds
\t\t1
Fill(count Number) Number
\tFill(2) is 102
\tmutable all = Table
\tfor count
\t\tall.Add(index)
\tall.Length
IsStopped = Count(1e18) is Error
Length(numbers) = numbers.Length
Endless(number) Number
\tEndless(-1) is 0
\tnumber < 0 then 0 else Endless(number + 1) + 1
Exists(path Text) = File(path).Exists
";

#[test]
fn steps_and_memory_are_limited_on_both_sides() {
    let mut work = instance(WORK);
    work.set_limits(Limits { steps: 1000, bytes: usize::MAX });
    assert!(matches!(work.call("Work.Count", &[1000.into()]), Err(Error::TooManySteps)));
    assert!(matches!(work.call("Work.IsStopped", &[]), Err(Error::TooManySteps)));
    assert_eq!(work.call("Work.Count", &[990.into()]).unwrap(), 990.into());
    work.set_limits(Limits { steps: u64::MAX, bytes: 80_000 });
    assert!(matches!(work.call("Work.Fill", &[10_000.into()]), Err(Error::TooMuchMemory)));
    assert!(matches!(work.call("Work.Length", &[vec![0; 10_000].into()]), Err(Error::TooMuchMemory)));
    assert_eq!(work.call("Work.Length", &[vec![0; 9900].into()]).unwrap(), 9900.into());
    assert_eq!(work.call("Work.Fill", &[4000.into()]).unwrap(), 4100.into());
    work.set_limits(Limits { steps: 0, bytes: 0 });
    assert!(work.call("Work.Fill", &[1.into()]).is_err());
}

#[test]
fn the_default_limits_are_those_of_a_test() {
    let mut work = instance(WORK);
    assert!(work.call("Work.Endless", &[0.into()]).unwrap_err().is("StackOverflow"));
    assert!(matches!(work.call("Work.Count", &[10_000_000.into()]), Err(Error::TooManySteps)));
    work.set_limits(Limits::NONE);
    assert_eq!(work.call("Work.Count", &[10_000_000.into()]).unwrap(), 10_000_000.into());
}

/// One call for each way to end.
fn end_in_every_way(work: &mut Instance, round: u32) {
    let checked = |name: &str| Record::new("Checked").with("source", stock(named_item)).with("name", name);
    // Unlike `panic!`, this gives the test harness no message to keep.
    let panicking = stock(|_| std::panic::resume_unwind(Box::new("it broke")));
    let failing: [(&str, Vec<Value>); 10] = [
        ("Work.IsStopped", vec![]),
        ("Work.Length", vec![vec![0; 10_000].into()]),
        ("Work.Length", vec!["text".into()]),
        ("Work.Exists", vec![format!("file{round}").into()]),
        (&format!("Work.Missing{round}"), vec![]),
        ("Stock.Note", vec!["a trait has no default instance".into()]),
        ("Shop.Names", vec![[checked("a"), checked("")].into()]),
        ("Shop.Find", vec![stock(|_| Err("Closed".into())), "a".into()]),
        ("Shop.Find", vec![stock(|_| Ok(1.into())), "a".into()]),
        ("Shop.Find", vec![panicking, "a".into()]),
    ];
    for (name, arguments) in failing {
        assert!(work.call(name, &arguments).is_err(), "{name}");
        assert_eq!(work.call("Work.Fill", &[5.into()]).unwrap(), 105.into(), "after {name}");
    }
    let nameless = stock(|_| Ok(Record::new("Item").into()));
    assert_eq!(work.call("Shop.Failures", &[nameless, 5.into()]).unwrap(), 5.into());
}

#[test]
fn memory_stays_level_and_is_all_given_back() {
    let held_after = |rounds| {
        let mut held = 0;
        let whole = allocation_counter::measure(|| {
            let mut work = instance(&[WORK, SHOP].concat());
            work.set_limits(Limits { steps: 2000, bytes: 50_000 });
            (0..3).for_each(|round| end_in_every_way(&mut work, round));
            let later =
                allocation_counter::measure(|| (3..rounds).for_each(|round| end_in_every_way(&mut work, round)));
            held = later.bytes_current;
        });
        (held, whole.bytes_current)
    };
    // The standard library keeps a little from its first unwinding.
    held_after(3);
    assert_eq!(held_after(200), (0, 0));
}
