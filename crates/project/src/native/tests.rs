//! Native code against the VM, on the test lines of real files.

use std::cell::RefCell;
use std::path::Path;

use bumpalo::Bump;
use strict_analysis::TestForm;
use strict_driver::Runner;
use strict_native::{FunctionId, Mode, Processor};
use strict_runtime::native::{Image, LineEvent, Machine, Program, on_large_stack};
use strict_runtime::{Budget, RunOutcome, Stop};
use strict_testing::Machine as _;
use strict_workspace::{Files, default_file_system};

use crate::access::sandbox::Sandbox;

const BUDGET: Budget = Budget { steps: 10_000_000, bytes: Some(256 << 20) };
const FILES: [&str; 8] = [
    "library/Strict/Dictionary.strict",
    "library/Strict/List.strict",
    "library/Strict/Number.strict",
    "library/Strict/PriorityQueue.strict",
    "library/Strict/Text.strict",
    "bench/programs/interpreter/Interpreter.strict",
    "bench/programs/ledger/Account.strict",
    "bench/programs/road-map/RoadMap.strict",
];

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// The image of a file's test lines, and the outcome and steps of each on the VM.
fn compiled(path: &Path, mode: Mode) -> (Image, Vec<(RunOutcome, u64)>) {
    strict_workspace::allow_base_libraries();
    let ((files, file), arena) = (Files::open(default_file_system(), path).unwrap(), Bump::new());
    let mut runner = Runner::for_tests(&files, &arena, Box::new(Sandbox::new(default_file_system(), repository())));
    let (mut entries, mut expected) = (Vec::new(), Vec::new());
    for test in runner.program().check_file(file).tests.iter().filter(|test| !test.slow) {
        if let TestForm::Line(function) = test.form {
            assert_eq!(runner.load(function), Ok(()));
            entries.push(FunctionId(function.0));
            expected.push((runner.call(function, &[], BUDGET), runner.steps_taken()));
        }
    }
    assert!(!entries.is_empty(), "{} has no test lines", path.display());
    (strict_native::compile(&mut runner, &entries, mode, Processor::This).unwrap(), expected)
}

fn written(source: &str, mode: Mode) -> (Image, Vec<(RunOutcome, u64)>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Sample.strict");
    std::fs::write(&path, source).unwrap();
    compiled(&path, mode)
}

fn load(image: Image) -> Program {
    // SAFETY: every image here has just been compiled.
    unsafe { Program::load(image) }.unwrap()
}

fn run_line(machine: &mut Machine, entry: usize) -> RunOutcome {
    // SAFETY: the entries are test lines, which have no parameters.
    unsafe { machine.run(entry, &[], BUDGET) }
}

/// Runs every entry, and demands that none leaks.
fn outcomes(image: Image) -> Vec<(RunOutcome, u64)> {
    let (count, program) = (image.entries.len(), load(image));
    let ran = on_large_stack([&program], |stack| {
        let mut machine = Machine::new(&program, Box::new(Sandbox::new(default_file_system(), repository())), stack);
        machine.runtime_mut().capture_output();
        let run = |entry| {
            let outcome = (run_line(&mut machine, entry), machine.steps_taken());
            assert_eq!(machine.take_leaked_bytes(), 0, "entry {entry} leaks");
            outcome
        };
        (0..count).map(run).collect()
    });
    ran.unwrap()
}

#[test]
fn counting_code_takes_the_steps_of_the_vm() {
    for file in FILES {
        let (image, expected) = compiled(&repository().join(file), Mode::CountingSteps);
        assert_eq!(outcomes(image), expected, "{file}");
    }
}

#[test]
fn optimised_code_gives_the_results_of_the_vm() {
    for file in FILES {
        let (image, expected) = compiled(&repository().join(file), Mode::Optimised);
        let without_steps =
            |all: Vec<(RunOutcome, u64)>| all.into_iter().map(|(outcome, _)| outcome).collect::<Vec<_>>();
        assert_eq!(without_steps(outcomes(image)), without_steps(expected), "{file}");
    }
}

#[test]
fn a_stop_ends_only_its_own_run() {
    let source = "constant Start = (1, 2, 3).Reverse\nGrown(rounds Number, times Number) Number\n\
        \tGrown(1 / 0, 1) is 0\n\tGrown(40, 2) is 0\n\tGrown(1, 2) is 6\n\
        \tmutable items = Start\n\tfor rounds\n\t\titems = items.Repeated(times)\n\titems.Length\n";
    let (image, expected) = written(source, Mode::CountingSteps);
    assert_eq!(expected[0].0, RunOutcome::Stopped(Stop::TestTookTooLong));
    assert_eq!(expected[1].0, RunOutcome::Stopped(Stop::TestUsedTooMuchMemory));
    assert_eq!(outcomes(image), expected);
}

#[test]
fn an_image_is_the_same_bytes_each_time_and_reads_back() {
    let path = repository().join("bench/programs/tally/Tally.strict");
    let [first, second] = [(); 2].map(|()| compiled(&path, Mode::Optimised).0);
    let bytes = first.to_bytes();
    assert_eq!(bytes, second.to_bytes());
    assert_eq!(Image::from_bytes(&bytes), Some(first));
    assert_eq!(Image::from_bytes(&bytes[..bytes.len() - 1]), None);
}

#[test]
fn optimised_code_changes_dead_values_in_place() {
    let source = "has items Numbers\nhas rows List(Numbers)\n\
        With(number) Sample\n\tSample(value, items = items + number)\n\
        Deeper(numbers, left Number) Numbers\n\tleft is 0 then numbers else Deeper(numbers + left, left - 1).Reverse\n\
        Work(rounds Number) Number\n\tWork(1000) is 2999\n\
        \tmutable sample = Sample(Numbers, List(Numbers))\n\
        \tmutable grid = ((0).Repeated(rounds), (0).Repeated(rounds))\n\
        \tfor rounds\n\t\tsample = sample.With(grid(0).Length)\n\t\tgrid(index % 2)(index) = index\n\
        \tsample.items.Length + Deeper(Numbers, rounds).Length + grid(1).Last\n";
    let (image, expected) = written(source, Mode::Optimised);
    let program = load(image);
    let ran = on_large_stack([&program], |stack| {
        let mut machine = Machine::new(&program, Box::new(Sandbox::new(default_file_system(), repository())), stack);
        (run_line(&mut machine, 0), machine.runtime().copied_bytes())
    });
    let (outcome, copied_bytes) = ran.unwrap();
    assert_eq!(outcome, expected[0].0);
    assert!(copied_bytes < 100, "{copied_bytes} bytes were copied");
}

#[test]
fn the_line_hook_hears_of_each_round_between_entering_and_leaving() {
    let (image, _) =
        written("Total(count Number) Number\n\tTotal(3) is 6\n\tfor count\n\t\tindex * 2\n", Mode::TellingLines);
    let program = load(image);
    let heard = on_large_stack([&program], |stack| {
        let events = RefCell::new(Vec::new());
        let mut machine = Machine::new(&program, Box::new(Sandbox::new(default_file_system(), repository())), stack);
        machine.set_line_hook(Box::new(|event, _, line| events.borrow_mut().push((event, line))));
        run_line(&mut machine, 0);
        events.take()
    });
    let events = heard.unwrap();
    assert_eq!(events.iter().filter(|&&event| event == (LineEvent::Reach, 4)).count(), 3);
    assert_eq!([events[0].0, events[events.len() - 1].0], [LineEvent::Enter, LineEvent::Leave]);
}
