//! Makes one kind of call many times, and prints a sum of the results. The benchmarks time it beside a twin for Lua.
//!
//! `timed_calls <method> <size> <calls> [values]`. Each call converts Rust's own data to an argument, and its result
//! back: straight, or through `Value`s.

use std::error::Error;

use strict_embed::{Argument, Borrowed, FromValue, Implementation, Inlet, Limits, Project, Record, Value};

const FILES: [(&str, &str); 3] = [
    ("Calls.strict", CALLS),
    ("Point.strict", "has x Number\nhas y Number\n"),
    ("Source.strict", "Next(number) Number\n"),
];
const CALLS: &str = "Add(first Number, second Number) = first + second
Text(text) = text
Numbers(numbers) = numbers
Points(points) = points
Ask(source, count Number) Number slow
\tfor count
\t\tsource.Next(index)
";

struct Point {
    x: f64,
    y: f64,
}

impl Argument for Point {
    fn pass(&self, inlet: Inlet) {
        inlet.record("Point", &[("x", &self.x), ("y", &self.y)]);
    }
}

impl FromValue for Point {
    fn from_value(value: &Value) -> Result<Point, strict_embed::Error> {
        Ok(Point { x: value.member("x")?.to()?, y: value.member("y")?.to()? })
    }

    fn from_borrowed(value: Borrowed) -> Result<Point, strict_embed::Error> {
        Ok(Point { x: value.member("x")?.to()?, y: value.member("y")?.to()? })
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [method, size, calls, rest @ ..] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give a method, a size and a number of calls".into());
    };
    let (name, size, calls) = (format!("Calls.{method}"), size.parse::<u32>()?, calls.parse::<u32>()?);
    let mut instance = Project::from_memory(FILES)?.instance();
    instance.set_limits(Limits::NONE);
    let size_for = |wanted: &str| if method == wanted { size } else { 0 };
    let text = "a".repeat(size_for("Text") as usize);
    let numbers = Vec::from_iter((0..size_for("Numbers")).map(f64::from));
    let source = Implementation::new().with("Next", |arguments| Ok((arguments[0].to::<f64>()? + 1.0).into()));
    let points = Vec::from_iter((0..size_for("Points")).map(|x| Point { x: x.into(), y: 1.0 }));
    let total = |points: Vec<Point>| points.iter().map(|point| point.x + point.y).sum::<f64>();
    let mut sum = 0.0;
    for call in 0..calls {
        sum += match (method.as_str(), rest) {
            ("Add", []) => instance.call_as(&name, &[&call, &1])?,
            ("Text", []) => instance.call_as::<String>(&name, &[&text])?.len() as f64,
            ("Numbers", []) => instance.call_as::<Vec<f64>>(&name, &[&numbers])?.iter().sum(),
            ("Points", []) => total(instance.call_as(&name, &[&points])?),
            ("Add", _) => instance.call(&name, &[call.into(), 1.into()])?.to::<f64>()?,
            ("Text", _) => instance.call(&name, &[text.as_str().into()])?.to::<String>()?.len() as f64,
            ("Numbers", _) => instance.call(&name, &[numbers[..].into()])?.to::<Vec<f64>>()?.iter().sum(),
            ("Points", _) => {
                let records = points.iter().map(|point| Record::new("Point").with("x", point.x).with("y", point.y));
                total(instance.call(&name, &[records.collect()])?.to()?)
            }
            _ => instance.call_as(&name, &[&source, &size])?,
        };
    }
    println!("{sum}");
    Ok(())
}
