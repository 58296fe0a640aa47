//! An interrupted entry of the REPL stops, and the locals outlast it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use strict_project::{Ending, Repl, Stop};

#[test]
fn an_endless_entry_stops_and_changes_nothing() {
    let (calm, pressed) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(true)));
    let conversation = |repl: &mut Repl| {
        assert_eq!(repl.enter("mutable words = \"a b\".Words", &calm).unwrap(), Ending::Finished(()));
        let endless = repl.enter("for as long as true\n\twords.Add(\"c\")", &pressed).unwrap();
        assert_eq!(endless, Ending::Stopped(Stop::TestTookTooLong));
        let check = "if words is not (\"a\", \"b\")\n\tError(\"Changed\")";
        assert_eq!(repl.enter(check, &calm).unwrap(), Ending::Finished(()));
    };
    Repl::open(conversation).unwrap();
}
