//! What names mean, which overload is chosen, and how errors come back.

use strict_embed::{Error, Record, Value};

use crate::{assert_fails, instance};

const BANK: &str = "--- Account
has balance Number with value >= 0
constant Limit = 12 * 12
constant NotEnough = Error
from(text)
\tAccount(\"5\") is Account(5)
\tbalance = text to Number
Withdrawn(amount Number, fee = 1) Account
\tAccount(5).Withdrawn(2) is Account(2)
\tamount > balance then NotEnough else Account(balance - amount - fee)
Emptied = Withdrawn(1000)
Kind(number) = \"number\"
Kind(text) = \"text\"
Kind(numbers) = \"numbers\"
Same(generic) = generic
Halved(generic) = generic / 2
to Text
\tAccount(5) to Text is \"5 coins\"
\tbalance + \" coins\"
--- Counter
mutable count = 0
Add(step Number with value > 0) Number
\tCounter(1).Add(2) is 3
\tcount = count + step
\tcount
Reset
\tcount = 0
--- Left/Point
Side = \"left\"
--- Right/Point
Side = \"right\"
--- Slot
has generic
Held = generic
Paired(other Generic, count = 1) = (generic, other, count)
--- Oven
constant TooCold = Error
Baked(generic) Number
\tBaked(1) is TooCold
\tTooCold(generic)
Nested = Baked((Account(1), Account(2)))
--- Colour
constant Red
constant Green
";

fn account(balance: i32) -> Value {
    Record::new("Account").with("balance", balance).into()
}

#[test]
fn methods_constants_conversions_and_the_library_are_called_by_name() {
    let mut bank = instance(BANK);
    assert_eq!(bank.call_on(&account(50), "Account.Withdrawn", &[20.into()]).unwrap(), account(29));
    assert_eq!(bank.call_on(&50.into(), "Account.Withdrawn", &[20.into(), 0.into()]).unwrap(), account(30));
    assert_eq!(bank.call("Account.from", &["7".into()]).unwrap(), account(7));
    assert_eq!(bank.call_on(&account(3), "Account.to Text", &[]).unwrap(), "3 coins".into());
    assert_eq!(bank.call("Account.Limit", &[]).unwrap(), 144.into());
    assert_eq!(bank.call("Colour.Green", &[]).unwrap(), 1.into());
    assert_eq!(bank.call("Right/Point.Side", &[]).unwrap(), "right".into());
    assert_eq!(bank.call_on(&"aé".into(), "Text.Upper", &[]).unwrap(), "AÉ".into());
    for (argument, kind) in [(1.into(), "number"), ("a".into(), "text"), ([1].into(), "numbers")] {
        assert_eq!(bank.call("Account.Kind", &[argument]).unwrap(), kind.into());
    }
}

#[test]
fn only_call_on_mut_keeps_changes() {
    let (mut bank, mut counter) = (instance(BANK), Value::from(Record::new("Counter")));
    assert_eq!(bank.call_on(&counter, "Counter.Add", &[5.into()]).unwrap(), 5.into());
    for total in [2, 4] {
        assert_eq!(bank.call_on_mut(&mut counter, "Counter.Add", &[2.into()]).unwrap(), total.into());
    }
    assert!(bank.call_on_mut(&mut counter, "Counter.Add", &[0.into()]).unwrap_err().is("ConstraintNotMet"));
    assert_eq!(counter.member("count").unwrap(), &4.into());
    assert_eq!(bank.call_on_mut(&mut counter, "Counter.Reset", &[]).unwrap(), Value::None);
    assert_eq!(counter.to::<u8>().unwrap(), 0);
}

#[test]
fn an_error_has_its_name_and_trace() {
    let mut bank = instance(BANK);
    let error = bank.call("Account.Emptied", &[]).unwrap_err();
    assert!(error.is("NotEnough") && !error.is("Not"));
    let trace = "\tat Account.Withdrawn in Account.strict:line 9\n\tat Account.Emptied in Account.strict:line 10";
    assert_eq!(error.to_string(), format!("Error: NotEnough\n{trace}"));
    assert!(bank.call("Account.NotEnough", &[]).unwrap_err().is("NotEnough"));
}

#[test]
fn an_error_has_its_value() {
    let mut bank = instance(BANK);
    let mut value = |name: &str, arguments: &[Value]| match bank.call(name, arguments) {
        Err(Error::Raised(error)) => error.value,
        other => panic!("{other:?}"),
    };
    assert_eq!(value("Oven.Baked(Number)", &[80.into()]), 80.into());
    assert_eq!(value("Oven.Baked(Text)", &["cold".into()]), "cold".into());
    assert_eq!(value("Oven.Nested", &[]), [account(1), account(2)].into());
    assert_eq!(value("Account.Emptied", &[]), Value::None);
}

#[test]
fn generic_methods_are_called_with_their_types() {
    let mut bank = instance(BANK);
    assert_eq!(bank.call("Account.Same(Texts)", &[["a"].into()]).unwrap(), ["a"].into());
    assert_eq!(bank.call("Account.Same(Account)", &[5.into()]).unwrap(), account(5));
    let paired = bank.call_on(&"a".into(), "Slot(Text).Paired(Boolean)", &[true.into()]).unwrap();
    assert_eq!(paired, Value::List(vec!["a".into(), true.into(), 1.into()]));
    let accounts = Value::from([account(1), account(2)]);
    assert_eq!(bank.call_on(&accounts, "List(Account).Reverse", &[]).unwrap(), [account(2), account(1)].into());
    assert!(matches!(bank.call("Account.Halved(Text)", &["a".into()]), Err(Error::Compile(_))));
    for name in ["Account.Same", "Account.Same(Text, Text)", "Slot.Held", "Account.Limit(Text)"] {
        let error = bank.call(name, &[1.into()]).unwrap_err().to_string();
        assert!(error.starts_with(&format!("`{name}` does not fit `")), "{error}");
    }
    for name in ["Account.Same()", "Account.Same(Text) or (Text)", "Account.Same(Text\n)", "Account.Same((é)", "(.)"] {
        assert!(matches!(bank.call(name, &[1.into()]), Err(Error::UnknownName(_))), "{name}");
    }
}

#[test]
fn a_wrong_name_says_what_is_wrong() {
    let mut bank = instance(BANK);
    for (name, message) in [
        ("Withdrawn", "write `Withdrawn` as `Type.Method`"),
        ("Acount.Limit", "there is no type `Acount`; did you mean `Account`?"),
        (".", "there is no type ``"),
        ("Account.Withdraw", "`Account` has no method or constant `Withdraw`; did you mean `Withdrawn`?"),
        ("Point.Side", "`Point` may mean Left/Point.strict or Right/Point.strict; put its folder before it"),
        ("Account.Same(Txet)", "in `Account.Same(Txet)`: there is no type `Txet`"),
        ("Left/Point.Side(Number, Txet)", "in `Left/Point.Side(Number, Txet)`: there is no type `Txet`"),
        ("Account(Text).Limit", "in `Account(Text).Limit`: `Account` takes no type arguments"),
        ("Slot(Text, Text).Held", "in `Slot(Text, Text).Held`: `Slot` takes 1 type argument"),
    ] {
        let Err(Error::UnknownName(found)) = bank.call(name, &[]) else { panic!("{name}") };
        assert_eq!(found, message);
    }
}

#[test]
fn wrong_arguments_are_named() {
    let mut bank = instance(BANK);
    let header = "it is declared as `Withdrawn(amount Number, fee = 1) Account`";
    assert_fails(
        bank.call("Account.Withdrawn", &[]),
        &format!("`Account.Withdrawn` does not take 0 arguments: {header}"),
    );
    assert_fails(
        bank.call("Account.Withdrawn", &[1.into(), "x".into()]),
        "the argument `fee` of `Account.Withdrawn`: Number is needed, but this is the Text \"x\"",
    );
    assert_fails(
        bank.call_on(&true.into(), "Account.Emptied", &[]),
        "the instance for `Account.Emptied`: Account is needed, but this is the Boolean true",
    );
}

/// Each gives a result or an error, also those of traits and of types without a default instance.
#[test]
fn every_method_of_the_library_can_be_named() {
    let (mut bank, mut finished) = (instance(BANK), 0);
    let library = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../library/Strict")).unwrap();
    for path in library.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "strict") {
        for header in std::fs::read_to_string(&path).unwrap().lines().filter(|line| !line.starts_with('\t')) {
            let owner = match path.file_stem().unwrap().to_str().unwrap() {
                "List" => "List(Text)",
                "Dictionary" => "Dictionary(Text, Number)",
                plain => plain,
            };
            let name = format!("{owner}.{}", header.split(['(', ' ']).next().unwrap());
            for arguments in [&[][..], &[1.into()], &["a".into()], &["a".into(), 1.into()]] {
                finished += usize::from(bank.call(&name, arguments).is_ok());
                finished += usize::from(bank.call(&format!("{name}(Text)"), arguments).is_ok());
                finished += usize::from(bank.call_on(&"a".into(), &name, arguments).is_ok());
            }
        }
    }
    assert!(finished > 100, "{finished}");
}
