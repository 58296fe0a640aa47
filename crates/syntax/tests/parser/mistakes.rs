//! Each mistake gives one problem, which shows the way out.

use crate::show;

#[track_caller]
fn assert_one_problem(text: &str, expected: &str) {
    let problems = show::file(text).problems;
    assert!(matches!(&problems[..], [only] if only.contains(expected)), "{text:?} gave {problems:#?}");
}

#[test]
fn statements_with_habits_from_other_languages() {
    for (lines, expected) in [
        ("a == b", "compare with `is`"),
        ("a != b", "`is not`"),
        ("a && b", "`and`"),
        ("!a", "`not`"),
        ("// note", "no comments"),
        ("a # note", "no comments"),
        ("-- a note", "no comments"),
        ("a;", "no semicolons"),
        ("if a {\n\t\tb\n\t} else {\n\t\tc\n\t}", "no braces"),
        ("[1, 2]", "`(1, 2)`"),
        ("a[1]", "`items(0)`"),
        ("'a'", "double quotes"),
        ("“a”", "typographic"),
        ("Name()", "no empty `()`"),
        ("a.b += 2", "`a.b = a.b + ...`"),
        ("a++", "`a = a + 1`"),
        ("a--", "no `--`"),
        ("x => x", "no lambdas"),
        ("while a < 3\n\t\tb", "for as long as"),
        ("var a = 1", "`mutable name"),
        ("Number a = 1", "`let a = ...`"),
        ("let a Number = 1", "takes no type"),
        ("if a\n\t\tb\n\telif c\n\t\td\n\telse\n\t\te", "`else if`"),
        ("if a:\n\t\tb", "colon"),
        ("if a = 1\n\t\tb", "write `is`"),
        ("if a then\n\t\tb\n\tend", "takes no `then`"),
        ("print \"a\"", "logger.Log"),
        ("a\u{a0}+ b", "no-break space"),
        ("my_name", "`myName`"),
        ("größe", "ASCII"),
        ("0xFG", "not a number"),
        ("1e999", "too large"),
        ("a not in b", "`is not in`"),
        ("a to Text.Length", "in brackets"),
        ("let a = (1,\n\t\t2)", "the line ends"),
        ("(1 + 2", "never closed"),
        ("\"abc\\", "never closed"),
        ("a then b", "no `else`"),
        ("else\n\t\ta", "follows no `if`"),
        ("for 3", "needs a block"),
        ("for a in 1, 2\n\t\ta", "2 sources"),
        ("if a == b is\n\t\t1 then 2", "`is`"),
        ("if a is\n\t\telse 1\n\t\t2 then 3", "4 ParsingFailed: no case"),
        ("let from = 1\n\tfrom + 1", "2 CannotUseKeywordsAsName"),
    ] {
        assert_one_problem(&format!("Run\n\t{lines}\n"), expected);
    }
}

#[test]
fn top_level_mistakes() {
    for (text, expected) in [
        ("Run\n\ta\nhas b", "3 MembersMustComeBeforeMethods"),
        ("has in Number", "CannotUseKeywordsAsName"),
        ("return Number\n\t1", "CannotUseKeywordsAsName"),
        ("Move(to Number)", "CannotUseKeywordsAsName"),
        ("Grow(mutable items)", "ParameterMustNotBeMutableReturnTheChangedValue"),
        ("def area(width):\n\twidth", "no `def`"),
        ("import Math", "no `import`"),
        ("Area(width: Number)", "after a space"),
        ("has items List<Number>", "round brackets"),
        ("has a Number with Step 0", "above 0"),
        ("has a Number with Step -1", "above 0"),
        ("logger.Log(1)", "outside any method"),
        ("Run()\n\ta", "no empty `()`"),
    ] {
        assert_one_problem(text, expected);
    }
}

#[test]
fn indentation_without_one_reading() {
    for (text, expected) in [
        ("\thas a\n\thas b", "1 InvalidIndentation"),
        ("has a\n\tb", "2 InvalidIndentation"),
        ("A = 1\n\tb", "2 InvalidIndentation"),
        ("Run\n\t\ta\n\t\tb", "deeper"),
        ("Run\n\ta\n\t\tb\n\tc", "3 InvalidIndentation"),
        ("Run\n\ta\n    b\n    c", "with spaces, but"),
        ("Run\n\t a", "mixes"),
        ("Run\n    if a\n      b", "6 spaces, but a level here is 4 spaces"),
        ("Run\n    a\n  b", "2 spaces"),
        ("Run\n\u{a0}\u{a0}a", "no-break"),
    ] {
        assert_one_problem(text, expected);
    }
}

#[test]
fn a_broken_line_keeps_its_names_and_its_neighbours() {
    let shown = show::file("has a = (\nRun(b\n\tlet c = 1 +\n\tif d ==\n\t\te;\n\telse\n\t\tf\n\tg\n");
    assert_eq!(shown.tree, "Has a\nRun(b) {Broken(c); Broken() {Broken(); f}; g}");
    assert_eq!(shown.problems.iter().map(|problem| &problem[..1]).collect::<String>(), "12345");
}
