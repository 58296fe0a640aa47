//! Makes one kind of call many times, and prints a sum of the results. The benchmarks time it beside a twin for Lua.
//!
//! `timed_calls <method> <size> <calls>`. Each call converts Rust's own data to an argument, and its result back.

use std::error::Error;

use strict_embed::{Implementation, Limits, Project, Record, Value};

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

fn main() -> Result<(), Box<dyn Error>> {
    let [method, size, calls] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give a method, a size and a number of calls".into());
    };
    let (name, size, calls) = (format!("Calls.{method}"), size.parse::<u32>()?, calls.parse::<u32>()?);
    let mut instance = Project::from_memory(FILES)?.instance();
    instance.set_limits(Limits::NONE);
    let (text, numbers) = ("a".repeat(size as usize), Vec::from_iter((0..size).map(f64::from)));
    let source = Implementation::new().with("Next", |arguments| Ok((arguments[0].to::<f64>()? + 1.0).into()));
    let mut sum = 0.0;
    for call in 0..calls {
        sum += match method.as_str() {
            "Add" => instance.call(&name, &[call.into(), 1.into()])?.to::<f64>()?,
            "Text" => instance.call(&name, &[text.as_str().into()])?.to::<String>()?.len() as f64,
            "Numbers" => instance.call(&name, &[numbers[..].into()])?.to::<Vec<f64>>()?.iter().sum(),
            "Points" => {
                let points = numbers.iter().map(|&x| Record::new("Point").with("x", x).with("y", 1)).collect();
                let Value::List(points) = instance.call(&name, &[points])? else { unreachable!("it gives a list") };
                let both = |point: &Value| Ok(point.member("x")?.to::<f64>()? + point.member("y")?.to::<f64>()?);
                points.iter().map(both).sum::<Result<f64, strict_embed::Error>>()?
            }
            _ => instance.call(&name, &[source.clone().into(), size.into()])?.to()?,
        };
    }
    println!("{sum}");
    Ok(())
}
