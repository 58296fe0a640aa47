//! The layout, line by line.

use bumpalo::Bump;
use strict_format::format;

fn formatted(text: &str) -> String {
    format(text, &Bump::new()).unwrap_or_else(|problems| panic!("{text}\n{problems:?}"))
}

fn assert_layout(written: &str, expected: &str) {
    assert_eq!(formatted(written), expected);
    assert_eq!(formatted(expected), expected);
}

#[test]
fn statements_get_one_spacing() {
    for (written, expected) in [
        ("a+b*  -c", "a + b * -c"),
        ("a -1- - 2", "a - 1 - -2"),
        ("Box ( 1 ,b=2 ) . Width ( 0 ) ( 1 )", "Box(1, b = 2).Width(0)(1)"),
        ("not(a)and(b)is not in(1,2)", "not (a) and (b) is not in (1, 2)"),
        ("a.to (1)-a.not -1", "a.to(1) - a.not - 1"),
        ("return-\"a  ( b\" . Length", "return -\"a  ( b\".Length"),
        ("a to List ( Shapes / Point )/2", "a to List(Shapes/Point) / 2"),
        ("a to(Text,Number)", "a to (Text, Number)"),
        ("*value", "* value"),
        ("ignore (a)", "ignore(a)"),
    ] {
        assert_layout(&format!("Run\n\t{written}"), &format!("Run\n\t{expected}"));
    }
}

#[test]
fn declarations_keep_their_reading() {
    for (written, expected) in [
        ("has  pair(Text,Number)", "has pair (Text, Number)"),
        ("has at Shapes / Point=Point( 1/2 )with value>-1", "has at Shapes/Point = Point(1 / 2) with value > -1"),
        ("Pair   (Text,Number)", "Pair (Text, Number)"),
        ("Pair(Text,Number)", "Pair(Text, Number)"),
        ("Swap (pair(Text,Number))(Number,Text)  slow", "Swap(pair (Text, Number)) (Number, Text) slow"),
        ("- ( other )Money", "-(other) Money"),
        ("-Money", "- Money"),
        ("-  =  - - 2", "- = --2"),
        ("in (number)Slow( Boolean )", "in(number) Slow(Boolean)"),
        ("Area=Width*Height", "Area = Width * Height"),
        ("Run\n\tfor as long as(a or b)\n\t\tc", "Run\n\tfor as long as (a or b)\n\t\tc"),
        ("Run\n\tfor as long as-a<b\n\t\tc", "Run\n\tfor as long as -a < b\n\t\tc"),
        ("Run\n\tfor any pair(Text,Number)\n\t\tc", "Run\n\tfor any pair (Text, Number)\n\t\tc"),
    ] {
        assert_layout(written, expected);
    }
}

#[test]
fn lines_are_indented_by_tabs_without_blanks_around_them() {
    let written =
        "\r\nhas text \r\n\r\nRun\r\n   if a  is\r\n      1 then 2\r\r   if b\n      c\n   else\n      d\t\n\n";
    assert_layout(written, "has text\nRun\n\tif a is\n\t\t1 then 2\n\tif b\n\t\tc\n\telse\n\t\td\n");
    assert_layout("has text  ", "has text");
    assert_layout(" \n\n", "");
}

#[test]
fn a_compile_test_keeps_its_text_and_its_faults() {
    let with_tabs = "Run\n\trejects ParsingFailed\n\t\ta  ==  (b \n\n\t\t  c\n  d\n\te";
    assert_layout(with_tabs, with_tabs);
    assert_layout(
        "Run\r\n  accepts\r\n    if  a\r\n      b\r\n       c\r\n  d",
        "Run\n\taccepts\n\t\tif  a\n\t\t\tb\n\t\t c\n\td",
    );
}

#[test]
fn every_line_that_does_not_parse_is_reported() {
    assert_eq!(format("has 1\nRun\n\ta ==\n\tif b\n\t\t(c", &Bump::new()).unwrap_err().len(), 3);
}
