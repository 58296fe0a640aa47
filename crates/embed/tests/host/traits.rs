//! Traits that the host implements.

use std::sync::{Arc, Mutex};

use strict_embed::{Error, Implementation, Record, Value};

use crate::{assert_fails, instance};

pub const SHOP: &str = "--- Stock
Find(name Text, count Number) Item or None
Note(text)
--- EmptyStock
has Stock
has reason Text
Find(name Text, count Number) Item or None
\tFind(\"a\", 1) is None
\tNone
Note(text)
\ttext is not reason
--- Item
has name Text with Length > 0
has count = 1
--- Checked
has source Stock
has name Text with source.Find(value, 1) is not None
--- Shop
Find(stock, name Text) = stock.Find(name, 2)
Note(stock) = stock.Note(\"hello\")
IsMissing(stock) = stock.Find(\"a\", 1) is Error
Same(first Stock, second Stock) = first is second
Back(stocks) = stocks
Shown(stock) = stock to Text
Names(all List(Checked)) = all.Length
Failures(stock, rounds Number) Number
\tFailures(EmptyStock, 1) is 0
\tfor rounds
\t\tIsMissing(stock) then 1 else 0
";

pub fn stock(find: impl Fn(&[Value]) -> strict_embed::Answer + Send + Sync + 'static) -> Value {
    Implementation::new().with("Find", find).with("Note", |_| Ok(Value::None)).into()
}

pub fn named_item(arguments: &[Value]) -> strict_embed::Answer {
    Ok(Record::new("Item").with("name", arguments[0].clone()).into())
}

#[test]
fn arguments_reach_the_host_and_its_result_is_built() {
    let (mut shop, calls) = (instance(SHOP), Arc::new(Mutex::new(Vec::new())));
    let (found, noted) = (calls.clone(), calls.clone());
    let find = move |arguments: &[Value]| {
        found.lock().unwrap().push(arguments.to_vec());
        named_item(arguments)
    };
    let note =
        move |arguments: &[Value]| Ok(noted.lock().map(|mut calls| calls.push(arguments.to_vec())).is_ok().into());
    let stock = Value::from(Implementation::new().with("Find", find).with("Note", note));
    let item = shop.call("Shop.Find", &[stock.clone(), "tea".into()]).unwrap();
    assert_eq!(item, Record::new("Item").with("name", "tea").with("count", 1).into());
    assert_eq!(shop.call("Shop.Note", std::slice::from_ref(&stock)).unwrap(), Value::None);
    assert_eq!(*calls.lock().unwrap(), [vec!["tea".into(), 2.into()], vec!["hello".into()]]);
    assert!(shop.call("Shop.Find", &[stock, "".into()]).unwrap_err().is("ConstraintNotMet"));
    assert_eq!(Arc::strong_count(&calls), 1, "the instance has let go of the implementation");
}

#[test]
fn implementations_and_records_pass_as_values_of_the_trait() {
    let (mut shop, [first, second]) = (instance(SHOP), [stock(named_item), stock(named_item)]);
    assert_eq!(shop.call("Shop.Same", &[first.clone(), first.clone()]).unwrap(), true.into());
    assert_eq!(shop.call("Shop.Same", &[first.clone(), second.clone()]).unwrap(), false.into());
    assert!(shop.call("Shop.Shown", std::slice::from_ref(&first)).is_ok());
    let empty = Value::from(Record::new("EmptyStock").with("reason", "closed"));
    assert_eq!(shop.call("Shop.Find", &[empty.clone(), "tea".into()]).unwrap(), Value::None);
    let all = [Value::from([second, empty, first])];
    assert_eq!(shop.call("Shop.Back", &all).unwrap(), all[0]);
}

#[test]
fn a_constraint_of_an_argument_may_ask_the_host() {
    let checked = |name: &str| Record::new("Checked").with("source", stock(named_item)).with("name", name);
    let mut shop = instance(SHOP);
    assert_eq!(shop.call("Shop.Names", &[[checked("a"), checked("b")].into()]).unwrap(), 2.into());
    assert!(shop.call("Shop.Names", &[[checked("a"), checked("")].into()]).unwrap_err().is("ConstraintNotMet"));
}

#[test]
fn an_error_of_the_host_can_be_caught_and_its_faults_cannot() {
    let mut shop = instance(SHOP);
    let closed = stock(|_| Err("Closed: it is late".into()));
    assert_eq!(shop.call("Shop.Failures", &[closed.clone(), 3.into()]).unwrap(), 3.into());
    assert_fails(
        shop.call("Shop.Find", &[closed, "a".into()]),
        "Error: Closed: it is late\n\tat Stock.Find in Stock.strict:line 1\n\tat Shop.Find in Shop.strict:line 1",
    );
    assert_fails(
        shop.call("Shop.IsMissing", &[stock(|_| Ok(1.into()))]),
        "the result of the host's `Stock.Find`: Item or None is needed, but this is the Number 1",
    );
    let ended = shop.call("Shop.IsMissing", &[stock(|_| panic!("{} broke", "it"))]);
    assert!(matches!(ended, Err(Error::Panicked(message)) if message == "it broke"));
    assert_eq!(shop.call("Shop.IsMissing", &[stock(named_item)]).unwrap(), false.into());
}

#[test]
fn an_implementation_must_have_just_the_methods_of_its_trait() {
    let (mut shop, find) = (instance(SHOP), Implementation::new().with("Find", named_item));
    for (given, message) in [
        (find.clone(), "this implementation of Stock lacks the method `Note`"),
        (find.with("Nota", named_item), "the trait Stock has no method `Nota`"),
    ] {
        assert_fails(
            shop.call("Shop.Note", &[given.into()]),
            &format!("the argument `stock` of `Shop.Note`: {message}"),
        );
    }
}

#[test]
fn a_method_that_stands_for_a_trait_meets_the_host() {
    let mut rules = instance(
        "--- Rule\nApply(number) Number\n--- Rules\nDoubled(number) = number * 2\nMade = Doubled to Rule\n\
         Both(rule) = Once(rule) + Once(Doubled)\nOnce(rule) = rule.Apply(1)\n",
    );
    let seven = Value::from(Implementation::new().with("Apply", |_| Ok(7.into())));
    assert_eq!(rules.call("Rules.Both", &[seven]).unwrap(), 9.into());
    let made = rules.call("Rules.Made", &[]).unwrap();
    assert!(rules.call("Rules.Once", &[made]).is_err(), "a host cannot hand a method back");
}

#[test]
fn a_record_of_the_host_leaves_out_defaults_and_meets_conditions_on_elements() {
    let mut pages = instance(
        "--- Style\nhas size = 12\nhas font = \"serif\"\n--- Page\nhas widths List(Number with value > 0)\nhas style\n\
         Size(page) = page.style.size\n",
    );
    let page = |width: i32| [Value::from(Record::new("Page").with("widths", [width]))];
    assert_eq!(pages.call("Page.Size", &page(1)).unwrap(), 12.into());
    assert!(pages.call("Page.Size", &page(0)).unwrap_err().is("ConstraintNotMet"));
}
