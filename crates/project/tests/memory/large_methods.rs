//! Methods with thousands of values alive at once release each of them, whichever way they are left.

use crate::passing_tests;

const LOCALS: usize = 3000;

/// Tests a method that has `exit` after each of its locals, where `#` stands for the local's number.
fn leave_by(exit: &str, expected: &str) {
    let local = |number| format!("\tlet text{number} = number to Text\n{}", exit.replace('#', &format!("{number}")));
    let locals: String = (0..LOCALS).map(local).collect();
    let lengths: Vec<_> = (0..LOCALS).map(|number| format!("Size(text{number})")).collect();
    let early: String = [0, 70, LOCALS - 1].map(|number| format!("\tTotal({number}) is {expected}\n")).concat();
    let source = format!(
        "Total(number) Number\n{early}\tTotal(-10) is {}\n{locals}\t{}\nSize(text) Number\n\ttext.Length\n",
        3 * LOCALS,
        lengths.join(" + ")
    );
    assert_eq!(passing_tests(&[("Large", &source)]).len(), 4);
}

#[test]
fn returns() {
    leave_by("\tif number is #\n\t\treturn 0\n", "0");
}

#[test]
fn errors() {
    leave_by("\tlet rest# = 1 % (number - #)\n", "ModuloByZero");
}
