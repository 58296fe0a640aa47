//! Which loops threads share, and that each then gives what the VM gives.

use std::fs;

use strict_project::{BackEnd, Caching, Ending, Execution, Options, Untested};

const POINT: &str =
    "has X Number\nhas Y Number\n+(other) Point\n\tPoint(X + other.X, Y > other.Y then Y else other.Y)\n";
const TRAIL: &str = "has Steps Texts\nhas Size Number\n+(other) Trail\n\tother.Size > 3 then other else Trail(Steps + other.Steps, Size + 1)\n";
const HEAVY: &str = "Heavy(number) Number\n\tnumber < 2 then number else Heavy(number - 1) + Heavy(number - 2)\n";

/// The result of `Rounds(size)` as the name of an error, and how often threads shared a loop.
fn run(rounds: &str, size: u32, back_end: BackEnd) -> (Ending<f64>, u64) {
    let folder = tempfile::tempdir().unwrap();
    let main = format!("{rounds}\n{HEAVY}Run(size Number)\n\tError(\"Gave \" + (Rounds(size) to Text))\n");
    for (name, source) in [("Main", main.as_str()), ("Point", POINT), ("Trail", TRAIL)] {
        fs::write(folder.path().join(name).with_extension("strict"), source).unwrap();
    }
    let options = Options { back_end, untested: Untested::Allowed, caching: Caching::Off, ..Options::default() };
    match strict_project::run(&folder.path().join("Main.strict"), &[size.to_string()], &options, || ()).unwrap() {
        Execution::Ran(ending, memory) => (ending, memory.shared_loops),
        Execution::Tested(report) => panic!("{rounds}\n{report:?}"),
    }
}

fn is_shared(rounds: &str) -> bool {
    let name = |ending| match ending {
        Ending::Raised(error) => error.to_string().lines().next().map(String::from),
        other => panic!("{rounds}\n{other:?}"),
    };
    let ((expected, _), (ending, shared_loops)) = (run(rounds, 9, BackEnd::Vm), run(rounds, 9, BackEnd::Threads));
    let expected = name(expected);
    assert!(expected.as_ref().is_some_and(|line| line.contains("Gave")), "{rounds}\n{expected:?}");
    assert_eq!(name(ending), expected, "{rounds}");
    shared_loops > 0
}

fn assert_shared(result: &str, bodies: &[&str]) {
    let methods = bodies.iter().map(|body| format!("Rounds(size Number) {result}\n\t{}", body.replace('\n', "\n\t")));
    let in_order: Vec<String> = methods.filter(|method| !is_shared(method)).collect();
    assert!(in_order.is_empty(), "these ran in order:\n{}", in_order.join("\n"));
}

#[test]
fn every_source_is_shared() {
    assert_shared(
        "Numbers",
        &[
            "for size\n\tHeavy(index)",
            "for 7\n\tHeavy(index) + size",
            "for Range(2, size)\n\tHeavy(value)",
            "for Range(size, -3)\n\t1 / Heavy(value)",
            "for Range(5, -3)\n\tsize / Heavy(value)",
            "for Range(size * -0, -4)\n\t1 / Heavy(value)",
            "for Range(0, size / 2)\n\tHeavy(value)",
            "for (3, size, 5, 2)\n\tHeavy(value) + index",
            "for \"aé\".Repeated(size)\n\tHeavy((value to Text).Bytes(0) % 7)",
            "for key, mapped in Dictionary((1, size), (2, 3), (4, 5))\n\tHeavy(mapped) + key",
            "for row, column in size, row\n\tHeavy(row) - column",
            "for size\n\tif Heavy(index) % 2 is 1\n\t\tindex",
            "for size\n\tif index % 3 > 0\n\t\tfor index + 1\n\t\t\tHeavy(index)",
        ],
    );
}

#[test]
fn every_form_of_result_is_shared() {
    assert_shared("Number", &["for size\n\t1 / (Heavy(index) + 3)", "for size\n\t* 1.1 + Heavy(index)"]);
    assert_shared("Number", &["for 8\n\tindex % 3", "for row, column in size, size\n\trow / (column + 1)"]);
    assert_shared("Text", &["for size\n\tHeavy(index) + \"é\"", "for size\n\tHeavy(index)"]);
    assert_shared("Text", &["for \"aéb\".Repeated(size)\n\tvalue.Upper"]);
    assert_shared("Boolean", &["for size\n\tHeavy(index) > 10", "for size\n\tHeavy(index) < 0"]);
    assert_shared("Point", &["for size\n\tPoint(Heavy(index), index % 4)"]);
    assert_shared("Trail", &["for size\n\tTrail((index to Text), index % 7)"]);
    assert_shared("Points", &["for size\n\tPoint(Heavy(index), index)"]);
    assert_shared("List(Texts)", &["let word = \"w\" + size\nfor size\n\t(word, word + index)"]);
    assert_shared("List(Text or None)", &["let word = \"w\" + size\nfor size\n\tindex % 2 is 0 then word else None"]);
}

#[test]
fn totals_in_locals_are_shared() {
    assert_shared(
        "Number",
        &[
            "mutable best = 0\nmutable at = 0\nfor size\n\tlet score = Heavy(index) % 7\n\tif score > best\n\t\tbest = score\n\t\tat = index\nat * 10 + best",
            "mutable sum = 0\nfor size\n\tsum = (sum * 31 + Heavy(index)) % 1009\nsum",
            "mutable last = 0\nfor 6\n\tlast = Heavy(index + size)\nlast",
        ],
    );
    let tally = "mutable counts = Dictionary(Number, Number)\nfor size\n\tlet key = Heavy(index) % 3\n\tcounts(key) = counts.Lookup(key, 0) + 1\ncounts";
    assert_shared("Dictionary(Number, Number)", &[tally]);
}

#[test]
fn rounds_that_touch_the_outside_or_steer_later_ones_stay_in_order() {
    assert!(!is_shared("Rounds(size Number) Number\n\tfor size\n\t\tProcess.Elapsed < 0 then 0 else index"));
    assert!(!is_shared("Rounds(size Number) Numbers\n\tfor Range(0.1, size)\n\t\tvalue"));
    let steering = "mutable sum = 0\n\tfor size\n\t\tsum = sum + index\n\t\tif sum * index > 20\n\t\t\treturn sum\n\t0";
    assert!(!is_shared(&format!("Rounds(size Number) Number\n\t{steering}")));
}

#[test]
fn a_light_loop_stays_in_order_at_any_length() {
    let (_, shared_loops) = run("Rounds(size Number) Number\n\tfor size\n\t\tindex / 3", 3_000_000, BackEnd::Native);
    assert_eq!(shared_loops, 0);
}
