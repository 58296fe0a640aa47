//! The host's own data crosses without `Value`s, and means just what they would.

use std::collections::{BTreeMap, HashMap};

use strict_embed::{Argument, Borrowed, Error, FromValue, Inlet, Limits, Value};

use crate::instance;
use crate::values::ECHO;

#[derive(Debug, PartialEq)]
struct Item {
    name: String,
    price: f64,
}

fn item(name: &str, price: f64) -> Item {
    Item { name: name.into(), price }
}

impl Argument for Item {
    fn pass(&self, inlet: Inlet) {
        assert!(self.name != "bomb", "on the way in");
        inlet.record("Item", &[("price", &self.price), ("name", &self.name)]);
    }
}

impl FromValue for Item {
    fn from_value(_: &Value) -> Result<Item, Error> {
        unreachable!("no `Value` is made")
    }

    fn from_borrowed(value: Borrowed) -> Result<Item, Error> {
        let item = Item { name: value.member("name")?.to()?, price: value.member("price")?.to()? };
        assert!(item.name != "dud", "on the way out");
        Ok(item)
    }
}

#[test]
fn rust_types_go_in_and_come_out() {
    let mut echo = instance(ECHO);
    assert_eq!(echo.call_as::<Vec<u64>>("Echo.SameNumbers", &[&[1_u64, 1 << 53]]).unwrap(), [1, 1 << 53]);
    assert_eq!(echo.call_as::<Vec<f64>>("Echo.SameNumbers", &[&[Some(1), Some(2)]]).unwrap(), [1.0, 2.0]);
    assert_eq!(echo.call_as::<(String, char)>("Echo.SamePair", &[&("aé", 'é')]).unwrap(), ("aé".into(), 'é'));
    let ages: HashMap<String, u8> = echo.call_as("Echo.SameAges", &[&BTreeMap::from([("Ann", 31)])]).unwrap();
    assert_eq!(ages, HashMap::from([("Ann".into(), 31)]));
    for number in [None, Some(0.0)] {
        assert_eq!(echo.call_as::<Option<f64>>("Echo.SameMaybe", &[&number]).unwrap(), number);
    }
    assert_eq!(echo.call_as::<Vec<String>>("Echo.SameEither", &[&["a", "b"]]).unwrap(), ["a", "b"]);
    assert_eq!(echo.call_on_as::<String>(&"aé", "Text.Upper", &[]).unwrap(), "AÉ");
}

#[test]
fn own_records_get_defaults_and_constraints() {
    let mut echo = instance(ECHO);
    let items: Vec<Item> = echo.call_as("Echo.SameItems", &[&[item("tea", 1.3), item("cup", 2.0)]]).unwrap();
    assert_eq!(items, [item("tea", 1.5), item("cup", 2.0)]);
    let refused = echo.call_as::<Value>("Echo.SameItems", &[&[item("tea", 1.0), item("", 1.0), item("cup", 1.0)]]);
    assert!(refused.unwrap_err().is("ConstraintNotMet"));
}

#[test]
fn what_does_not_fit_is_named_and_leaves_nothing_behind() {
    struct Idle;
    impl Argument for Idle {
        fn pass(&self, _: Inlet) {}
    }
    let mut echo = instance(ECHO);
    let place = "the argument `items` of `Echo.SameItems`";
    let cases: [(&dyn Argument, String); 5] = [
        (&(item("tea", 1.0), 5), format!("{place}, at (1): Item is needed, but this is the Number 5")),
        (&[u64::MAX], format!("{place}, at (0): {} is too large for a Number to hold exactly", u64::MAX)),
        (&Idle, format!("{place}: its `Argument::pass` has not used the inlet")),
        (&[item("tea", 1.0), item("bomb", 1.0)], "the host's code panicked: on the way in".into()),
        (&[item("dud", 1.0)], "the host's code panicked: on the way out".into()),
    ];
    for (argument, message) in cases {
        assert_eq!(echo.call_as::<Vec<Item>>("Echo.SameItems", &[argument]).unwrap_err().to_string(), message);
        assert_eq!(echo.call_as::<Vec<Item>>("Echo.SameItems", &[&[item("a", 1.0)]]).unwrap(), [item("a", 1.0)]);
    }
    let error = echo.call_as::<Item>("Echo.Blank", &[]).unwrap_err();
    assert_eq!(error.to_string(), "a record of type Holder has no member `name`");
    let error = echo.call_as::<Vec<u8>>("Echo.SameNumbers", &[&[256]]).unwrap_err();
    assert_eq!(error.to_string(), "a whole number that fits `u8` is needed, but this is the Number 256");
}

#[test]
fn memory_may_run_out_at_any_point_of_a_delivery() {
    let (mut echo, random) = (instance(ECHO), &mut fastrand::Rng::with_seed(2));
    let trees: Vec<_> = (0..20).map(|_| crate::values::tree(3, random)).collect();
    let mut fitted = 0;
    for bytes in (0..3000).step_by(24) {
        echo.set_limits(Limits { bytes, ..Limits::default() });
        for tree in &trees {
            match echo.call_as::<Value>("Echo.SameTree", &[tree]) {
                Ok(back) => {
                    assert_eq!(back, *tree);
                    fitted += 1;
                }
                Err(error) => assert!(matches!(error, Error::TooMuchMemory | Error::WrongValue(_)), "{error}"),
            }
        }
    }
    assert!((100..2400).contains(&fitted), "{fitted}");
}

#[test]
fn a_large_value_takes_new_memory_only_for_the_result() {
    let (mut echo, numbers) = (instance(ECHO), vec![0.5; 100_000]);
    let mut call = || assert_eq!(echo.call_as::<Vec<f64>>("Echo.SameNumbers", &[&numbers]).unwrap(), numbers);
    call();
    let bytes = allocation_counter::measure(call).bytes_total;
    assert!((800_000..801_000).contains(&bytes), "{bytes}");
}

#[test]
fn a_panic_whose_cause_panics_too_leaves_no_result_behind() {
    #[derive(Debug)]
    struct Brittle;
    impl Drop for Brittle {
        fn drop(&mut self) {
            panic!("on being dropped");
        }
    }
    impl FromValue for Brittle {
        fn from_value(_: &Value) -> Result<Brittle, Error> {
            std::panic::panic_any(Brittle)
        }
    }
    let mut echo = instance(ECHO);
    assert!(matches!(echo.call_as::<Brittle>("Echo.SameNumbers", &[&[1]]), Err(Error::Panicked(_))));
    assert_eq!(echo.call_as::<Vec<u8>>("Echo.SameNumbers", &[&[2]]).unwrap(), [2]);
}

#[test]
fn a_panic_in_the_middle_of_a_list_of_numbers_leaks_nothing() {
    struct Unsure;
    impl Argument for Unsure {
        fn pass(&self, inlet: Inlet) {
            inlet.number(1.0);
        }

        fn as_number(&self) -> Option<f64> {
            panic!("on the way in")
        }
    }
    let refused = instance(ECHO).call_as::<Value>("Echo.SameNumbers", &[&[Unsure]]);
    assert!(matches!(refused, Err(Error::Panicked(_))));
}
