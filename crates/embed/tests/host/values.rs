//! Values cross in both directions unchanged, and records get their defaults and constraints on the way in.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use strict_embed::{Record, Value};

use crate::{assert_fails, instance};

pub const ECHO: &str = "--- Echo
SameTree(tree) = tree
SameNumbers(numbers) = numbers
SamePair(pair (Text, Character)) = pair
SameAges(ages Dictionary(Text, Number)) = ages
SameMaybe(number Number or None) = number
SameEither(either Numbers or Texts or Item) = either
SameItems(items) = items
SameHolder(holder) = holder
Blank = Holder
Doubling(count Number) Tree
\tDoubling(0) is Tree(\"\")
\tmutable tree = Tree(\"\")
\tfor count
\t\ttree = Tree(\"\", (tree, tree))
\ttree
Chain(count Number) Link
\tChain(1) is Link(0)
\tmutable link = Link(0)
\tfor count - 1
\t\tlink = Link(0, link)
\tlink
SameLink(link) = link
Document(json) = json to Text
--- Tree
has label Text or Number or Boolean or None
has trees
has byKey Dictionary(Item, Tree)
--- Item
has name Text with Length > 0
has price = 9 with Step 0.5
has tags Texts
--- Holder
has item Item
has count Number
--- Link
has number
has next Link or None
";

fn item(name: &str, price: f64) -> Value {
    Record::new("Item").with("name", name).with("price", price).with("tags", ["new"]).into()
}

pub fn tree(depth: usize, random: &mut Rng) -> Value {
    let text: String = (0..random.usize(..4)).map(|_| if random.bool() { 'a' } else { random.char(..) }).collect();
    let label = [text.into(), random.f64().into(), random.bool().into(), Value::None][random.usize(..4)].clone();
    let trees = Value::from_iter((0..random.usize(..=depth)).map(|_| tree(depth - 1, random)));
    let by_key = (0..random.usize(..=depth)).map(|key| (item("key", key as f64), tree(depth - 1, random))).collect();
    Record::new("Tree").with("byKey", Value::Dictionary(by_key)).with("label", label).with("trees", trees).into()
}

#[test]
fn random_values_come_back_as_they_went() {
    let (mut echo, random) = (instance(ECHO), &mut Rng::with_seed(1));
    for _ in 0..300 {
        let value = [tree(3, random)];
        assert_eq!(echo.call("Echo.SameTree", &value).unwrap(), value[0]);
    }
}

#[test]
fn rust_types_convert_both_ways() {
    let mut echo = instance(ECHO);
    let mut call = |name: &str, value: Value| echo.call(&format!("Echo.{name}"), &[value]).unwrap();
    assert_eq!(call("SameNumbers", vec![1, 2].into()).to::<Vec<u64>>().unwrap(), [1, 2]);
    assert_eq!(call("SamePair", ("ab", 'é').into()).to::<(String, char)>().unwrap(), ("ab".into(), 'é'));
    let ages: HashMap<String, u8> = call("SameAges", BTreeMap::from([("Ann", 31)]).into()).to().unwrap();
    assert_eq!(ages, HashMap::from([("Ann".into(), 31)]));
    for number in [None, Some(0.0), Some(f64::INFINITY)] {
        assert_eq!(call("SameMaybe", number.into()).to::<Option<f64>>().unwrap(), number);
    }
    for either in [[1].into(), ["a"].into(), Value::List(Vec::new()), item("tea", 1.0)] {
        assert_eq!(call("SameEither", either.clone()), either);
    }
    let unset = f64::from_bits(strict_runtime::UNSET_PLAIN);
    assert!(call("SameMaybe", unset.into()).to::<f64>().unwrap().is_nan());
    let json = BTreeMap::from([("a", Value::from([Value::None, 1.into(), "b".into()]))]);
    assert_eq!(call("Document", json.into()), r#"{"a":[null,1,"b"]}"#.into());
}

#[test]
fn whole_numbers_are_never_rounded() {
    assert_eq!(Value::try_from(-(1_i64 << 53)).unwrap().to::<i64>().unwrap(), -(1 << 53));
    assert!(Value::try_from((1_u64 << 53) + 1).is_err());
    for number in [1.5, 256.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Value::from(number).to::<u8>().is_err(), "{number}");
    }
    assert!(Value::from((1u64 << 63) as f64).to::<i64>().is_err());
}

#[test]
fn records_are_built_as_a_constructor_would() {
    let mut echo = instance(ECHO);
    let bare = |name: &str| Value::from(Record::new("Item").with("name", name));
    let filled = Record::new("Item").with("name", "tea").with("price", 9).with("tags", Value::List(Vec::new()));
    let items = echo.call("Echo.SameItems", &[[bare("tea"), item("cup", 1.3)].into()]).unwrap();
    assert_eq!(items, [filled.into(), item("cup", 1.5)].into());
    assert!(echo.call("Echo.SameItems", &[[bare("tea"), bare("")].into()]).unwrap_err().is("ConstraintNotMet"));
    assert_eq!(echo.call("Echo.Blank", &[]).unwrap(), Record::new("Holder").with("count", 0).into());
}

#[test]
fn a_misfit_is_located() {
    let mut echo = instance(ECHO);
    let holder = || Record::new("Holder");
    for (value, message) in [
        (holder(), ": Holder needs its member `item`"),
        (holder().with("itme", 1), ": Holder has no member `itme`"),
        (Record::new("Item"), ": Holder is needed, but this is a record of type Item"),
        (
            holder().with("item", Record::new("Item").with("tags", ("a", 2))),
            ", at .item.tags(1): Text is needed, but this is the Number 2",
        ),
    ] {
        assert_fails(
            echo.call("Echo.SameHolder", &[value.into()]),
            &format!("the argument `holder` of `Echo.SameHolder`{message}"),
        );
    }
}

#[test]
fn a_value_may_nest_200_deep() {
    let mut echo = instance(ECHO);
    // The innermost link's members are the last level.
    let deepest = [echo.call("Echo.Chain", &[199.into()]).unwrap()];
    assert_eq!(echo.call("Echo.SameLink", &deepest).unwrap(), deepest[0]);
    let deeper = Record::new("Link").with("next", deepest[0].clone());
    assert!(
        echo.call("Echo.SameLink", &[deeper.into()]).unwrap_err().to_string().ends_with("nests more than 200 deep")
    );
    for (name, count) in [("Echo.Chain", 200), ("Echo.Chain", 1_000_000)] {
        assert!(echo.call(name, &[count.into()]).unwrap_err().to_string().contains("cannot be copied"));
    }
}

#[test]
fn a_result_of_shared_parts_is_copied_only_within_the_limit() {
    let mut echo = instance(ECHO);
    echo.set_limits(strict_embed::Limits { bytes: 1 << 20, ..Default::default() });
    assert!(echo.call("Echo.Doubling", &[10.into()]).is_ok());
    assert!(echo.call("Echo.Doubling", &[60.into()]).unwrap_err().to_string().contains("cannot be copied"));
}

#[test]
fn a_decimal_crosses_as_its_digits_and_a_set_as_a_list() {
    let mut till = instance("--- Till\nGross(net Decimal) = net * 1.19\nWithOne(set Set(Decimal)) = set + 1\n");
    let mut call = |name: &str, value: Value| till.call(&format!("Till.{name}"), &[value]);
    let long = call("Gross", "100000000000000000000.1".into()).unwrap();
    assert_eq!(long.to::<String>().unwrap(), "119000000000000000000.119");
    assert_eq!(call("Gross", 100.into()).unwrap(), "119".into());
    for inexact in [Value::from(0.1), 1e20.into(), "1,5".into()] {
        assert!(call("Gross", inexact).unwrap_err().to_string().contains("Decimal is needed"));
    }
    assert_eq!(call("WithOne", ["2.50", "2.5", "3"].into()).unwrap(), ["2.5", "3", "1"].into());
}
