//! Errors: what they carry, their traces, and stops.

use strict_runtime::Primitive::*;
use strict_runtime::{FunctionName, Site, Status, Stop};

use crate::harness::{BOXED, ERROR, Harness, Value, number};

fn error(harness: &mut Harness, name: &str) -> Value {
    let name = harness.text(name);
    harness.call(ErrorNew, &[name], ERROR)
}

fn after_leaving(harness: &mut Harness, error: Value, frames: u32) -> Value {
    let name = FunctionName { type_name: "Oven".into(), method: "Run".into(), path: "Oven.strict".into() };
    harness.runtime.define_function(7, name);
    unsafe { harness.runtime.raise(harness.share(error)) };
    (1..=frames).for_each(|line| harness.runtime.add_trace(Site { function: 7, line }));
    let caught = harness.runtime.take_error();
    harness.own(caught, ERROR)
}

#[test]
fn a_name_matches_with_or_without_a_detail() {
    let mut harness = Harness::new();
    let wanted = harness.text("TooHot");
    for (name, matches) in
        [("TooHot", true), ("TooHot: 400°", true), ("TooHotter", false), ("TooHot:", false), ("Too", false)]
    {
        let error = error(&mut harness, name);
        assert_eq!(harness.holds(ErrorMatches, &[error, wanted]), matches, "{name}");
    }
}

#[test]
fn a_value_and_a_trace_leave_the_original_as_it_was() {
    let mut harness = Harness::new();
    let (plain, value) = (error(&mut harness, "TooHot"), harness.boxed(number(400)));
    let carrying = harness.call(ErrorWithValue, &[plain, value], ERROR);
    let traced = after_leaving(&mut harness, carrying, 1);
    assert!(harness.holds(ValueEqual, &[plain, traced]));
    let values = [plain, traced].map(|error| harness.call(ErrorValue, &[error], BOXED));
    assert_eq!(values.map(|value| harness.code(value)), ["None", "400"]);
    assert_eq!(harness.code(traced), "Error(\"TooHot\")");
    assert_eq!(harness.text_from(ValueToText, &[carrying]), "Error: TooHot");
    assert_eq!(harness.text_from(ValueToText, &[traced]), "Error: TooHot\n\tat Oven.Run in Oven.strict:line 1");
    assert_eq!(harness.texts_from(ErrorTrace, &[traced]), ["Oven.Run", "Oven.strict", "1"]);
}

#[test]
fn a_long_trace_keeps_its_ends() {
    let mut harness = Harness::new();
    let error = error(&mut harness, "Deep");
    let mut lines = |frames| {
        let traced = after_leaving(&mut harness, error, frames);
        unsafe { harness.runtime.raise(harness.share(traced)) };
        let trace = harness.runtime.take_error_report().unwrap().trace;
        trace.iter().map(|line| line.to_string().replace("at Oven.Run in Oven.strict:line ", "")).collect::<Vec<_>>()
    };
    assert_eq!(lines(50), (1..=50).map(|line| line.to_string()).collect::<Vec<_>>());
    assert_eq!(lines(51)[39..42], ["40", "... 1 more frame", "42"]);
    let long = lines(1000);
    assert_eq!([&long[40], &long[41], &long[50]], ["... 950 more frames", "991", "1000"]);
}

#[test]
fn a_stop_cannot_be_caught_or_replaced() {
    let mut harness = Harness::new();
    harness.runtime.stop(Stop::TestTookTooLong);
    harness.runtime.raise_stack_overflow();
    assert_eq!(harness.runtime.take_error_report(), None);
    assert_eq!(harness.runtime.status(), Status::Stopped(Stop::TestTookTooLong));
    unsafe { harness.runtime.reset() };
    assert_eq!(harness.runtime.status(), Status::Running);
}
