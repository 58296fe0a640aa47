//! A shop whose prices are decided by Strict code that it did not write, and so trusts with nothing.
//!
//! `cargo run -p strict-embed --example shop -- [folder of rules]`

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use strict_embed::{Grants, Implementation, Limits, Project, Record, Value};

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop/rules");
/// Articles with their counts, and a coupon.
type Order = (&'static [(&'static str, i32)], Option<&'static str>);
const ORDERS: [Order; 4] =
    [(&[("tea", 2), ("cup", 1)], None), (&[("tea", 12)], Some("HALF")), (&[("cup", -1)], None), (&[("cake", 1)], None)];

fn main() -> ExitCode {
    let folder = std::env::args_os().nth(1).unwrap_or(RULES.into());
    let shown = receipts(folder.as_ref()).map(|receipts| print!("{receipts}"));
    shown.map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn receipts(rules: &Path) -> Result<String, Box<dyn Error>> {
    let project = Project::from_folder(rules)?;
    let results = project.test(&Grants::default());
    if !results.failed.is_empty() {
        return Err(results.to_string().into());
    }
    let mut instance = project.instance();
    instance.set_limits(Limits { steps: 100_000, bytes: 1 << 20 });
    let (catalogue, mut receipts) = (catalogue(), String::new());
    for (number, (lines, coupon)) in (1..).zip(ORDERS) {
        let line = |&(article, count): &(&str, i32)| Record::new("Line").with("article", article).with("count", count);
        let order = Record::new("Order").with("lines", Value::from_iter(lines.iter().map(line))).with("coupon", coupon);
        match instance.call_on(&order.into(), "Order.Total", &[catalogue.clone().into()]) {
            Ok(total) => writeln!(receipts, "Order {number}: {:.2}", total.to::<f64>()?)?,
            Err(refusal) => writeln!(receipts, "Order {number}: {refusal}")?,
        }
    }
    Ok(receipts)
}

/// The trait `Catalogue` of the rules. Their own tests use a stand-in.
fn catalogue() -> Implementation {
    let prices = BTreeMap::from([("tea", 4.5), ("cup", 7.0)]);
    Implementation::new().with("Price", move |arguments| {
        let article: String = arguments[0].to()?;
        Ok((*prices.get(&*article).ok_or(format!("NotSold: {article}"))?).into())
    })
}

#[test]
fn it_prices_orders_and_explains_refusals() {
    assert_eq!(receipts(RULES.as_ref()).unwrap(), include_str!("receipts.txt"));
}
