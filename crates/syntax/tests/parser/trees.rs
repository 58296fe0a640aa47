//! What correct text parses as.

use bumpalo::Bump;
use strict_syntax::ast::{Body, StatementKind};
use strict_syntax::limits::NESTING;
use strict_syntax::{LineIndex, Position, Rule, parse_block, parse_expression, parse_outline};

use crate::show;

#[track_caller]
fn tree(text: &str) -> String {
    let shown = show::file(text);
    assert_eq!(shown.problems, [""; 0], "in {text:?}");
    shown.tree
}

#[test]
fn expressions_follow_the_precedence_table() {
    for (text, expected) in [
        ("a or b xor c and d is e + f * g ^ h to Text", "[a or [b xor [c and [d is [e + [f * [g ^ [h to Text]]]]]]]]"),
        ("a - b - c ^ d ^ e", "[[a - b] - [[c ^ d] ^ e]]"),
        ("4 > 9 is false", "[[4 > 9] is <false>]"),
        ("a is not b and c is not in d or e is in f", "[[[a is not b] and [c is not in d]] or [e is in f]]"),
        ("not x is y", "[[not x] is y]"),
        ("-x.Y to Text to Number", "[[[-x.Y] to Text] to Number]"),
        ("x is -1 + 2 ^ -1 -3", "[x is [[-1 + [2 ^ -1]] - 3]]"),
        ("-4.Absolute + 7.25.Floor + 3e-2 + 3e+2", "[[[-4.Absolute + 7.25.Floor] + 0.03] + 300]"),
        ("x to Number or y to Number / Two", "[[x to Number] or [[y to Number] / Two]]"),
        ("a then b then 1 else 2 else c then 3 else 4", "[a ? [b ? 1 : 2] : [c ? 3 : 4]]"),
        ("Lamp(60, dimmed = true).from.is(1)(2)", "Lamp(60, dimmed=<true>).from.is(1)(2)"),
        ("((8), (-4), (-a), (a.B), ((1, 2)))", "list(list(8), list(-4), group[-a], list(a.B), list(list(1, 2)))"),
        ("((a + b)) + (not a)", "[list(group[a + b]) + group[not a]]"),
        (r#""é\t\"\\\d""#, "'é\t\"\\\\d'"),
        ("any + slow + Step + 12345678901234567890", "[[[any + slow] + Step] + 12345678901234567000]"),
    ] {
        assert_eq!(tree(&format!("A = {text}")), format!("A() = {expected}"));
    }
}

#[test]
fn members_and_headers() {
    for (text, expected) in [
        ("has parent Shapes/Flat/Node or None", "Has parent union(Shapes/Flat:Node, None)"),
        ("mutable pairs List((Text, Number))", "Mutable pairs List(tuple(Text, Number))"),
        ("has a = 1 with value > 0 and Step 0.5 Floor and b", "Has a = 1 with <0.5 Floor>[value > 0], b"),
        ("has a with b or c and Step 1", "Has a with <1 Nearest>[b or c]"),
        ("has a with b and value.Bits is 32 and Step > 1", "Has a with <single>b, [Step > 1]"),
        ("constant Red", "Constant Red"),
        ("to Text", "to() Text"),
        ("for Iterator(Number)", "for() Iterator(Number)"),
        ("not Boolean", "not() Boolean"),
        ("<=(other) Boolean", "<=(other) Boolean"),
        ("Save(text, slow = 1) slow", "Save(text, slow = 1) slow"),
        ("Load Slow(Text)", "Load() Text slow"),
        ("Price Number with Step 0.01 native", "Price() Number with <0.01 Nearest> slow"),
        ("Pair (Text, Number)", "Pair() tuple(Text, Number)"),
        ("Pair (text, number) (Text, Number)", "Pair(text, number) tuple(Text, Number)"),
        ("Part(count = 2) = Width / count", "Part(count = 2) = [Width / count]"),
        ("function Text", "function() Text"),
    ] {
        assert_eq!(tree(text), expected);
    }
}

pub const STATEMENTS: &str = "has numbers
Run(count Number with value > 0) Number
\trejects ParsingFailed
\t\t(1 + \"é
\t\t  x
\taccepts
\t\tif a
\t\t\tb
\tfor any low, high Number with Step 1
\t\tlow < high
\tlet accepts = 1
\taccepts
\trows(1)(2) = 0
\tignore(Save)
\tif a
\t\treturn
\telse if b
\t\tfor as long as c
\t\t\treturn 1
\telse
\t\tfor any in 2
\t\t\tfor
\t\t\t\t* value
\tif a + 1 is
\t\t1 then b then 2 else 3
\t\telse 0
\tprimitive ListAppend
";

#[test]
fn statements() {
    let expected = "Has numbers\nRun(count Number with [value > 0]) Number {Compile ParsingFailed {Broken()}; \
        Compile {If a {b}}; Any low, high Number with <1 Nearest> {[low < high]}; Let accepts = 1; accepts; \
        rows(1)(2) = 0; Ignore Save; If a {Return}, If b {While c {Return 1}}, Else {For any In 2 {For {Factor value}}}; \
        Select [a + 1] {1:[b ? 2 : 3], :0}; Primitive ListAppend}";
    assert_eq!(tree(STATEMENTS), expected);
}

#[test]
fn text_as_editors_save_it_parses_like_clean_text() {
    for (clean, saved) in
        [("\n", "\r\n"), ("\n", "\r"), ("\n", " \t\n\n  \n"), ("\t", "    "), ("\t", "   "), (" ", "  ")]
    {
        assert_eq!(tree(&STATEMENTS.replace(clean, saved)), tree(STATEMENTS), "with {saved:?}");
    }
}

#[test]
fn positions_count_lines_and_characters() {
    let index = LineIndex::new("a\r\né b\rc\n");
    assert_eq!(index.position(6), Position { line: 2, column: 3 });
    assert_eq!(index.position(10), Position { line: 4, column: 1 });
    assert_eq!(index.line(2).map(|span| span.range()), Some(3..7));
    assert_eq!(index.line(5), None);
}

#[test]
fn chains_of_any_length_parse() {
    let arena = Bump::new();
    for link in [" + 1", ".A", "(1)", " to Text", " then 1 else b", " and c"] {
        let text = arena.alloc_str(&format!("a{}", link.repeat(100_000)));
        assert_eq!(parse_expression(text, &arena).map(|whole| whole.span.range()), Ok(0..text.len()));
    }
    let text = format!("Run\n\tif a\n\t\t1\n{}", "\telse if b\n\t\t2\n".repeat(100_000));
    let Body::Block(block) = parse_outline(&text, &arena).methods[0].body else { panic!("no body") };
    let StatementKind::If(branches) = parse_block(&text, block, &arena)[0].kind else { panic!("no if") };
    assert_eq!(branches.len(), 100_001);
}

#[test]
fn nesting_works_up_to_its_limit() {
    for (open, close) in [("(", ")"), ("A(1, ", ")"), ("not ", ""), ("a then ", " else b"), ("a or b + c * -(", ")")] {
        let rule = |depth| {
            let text = format!("{}x{}", open.repeat(depth), close.repeat(depth));
            parse_expression(&text, &Bump::new()).err().map(|problem| problem.rule)
        };
        assert_eq!((rule(NESTING), rule(NESTING + 1)), (None, Some(Rule::LimitExceeded)), "{open}");
    }
    let problems = |depth: usize| {
        let headers: String = (1..depth).map(|level| format!("{}if a\n", "\t".repeat(level))).collect();
        show::file(&format!("Run\n{headers}{}x", "\t".repeat(depth))).problems
    };
    assert_eq!(problems(NESTING), [""; 0]);
    for depth in [NESTING + 1, NESTING * 5] {
        assert!(matches!(&problems(depth)[..], [only] if only.starts_with("201 LimitExceeded")));
    }
}
