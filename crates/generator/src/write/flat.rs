//! Work on lists of small records and narrow Numbers.
//!
//! In the first spelling such a list is flat. In the second the same types have a member or a `from` more, which keeps
//! them objects and words. So the two layouts are compared with each other, and not only the back ends.

use super::Writer;
use super::methods::repeatable;
use crate::piece::Piece;

/// A member's type and constraint, and how a Number `#` is brought into its range.
const NUMBERS: &[(&str, &str)] = &[
    ("Number", "# / 4"),
    ("Number with Step 1 and value >= 0 and value < 256", "(# * 37).Absolute % 256"),
    ("Number with Step 1 Floor and value >= 0 and value <= 65535", "(# * 9973.3).Absolute % 65535"),
    ("Number with Step 1 Ceiling and value > -32769 and value < 32768", "(# * -7919.5) % 32767"),
    ("Number with Step 1 and value >= 0 and value <= 4294967295", "(# * 1234567891).Absolute % 4294967295"),
    ("Number with Step 1 and value >= -2147483648 and value < 2147483648", "(# * -987654321.5) % 2147483647"),
    ("Number with value is value.Floor and value >= -128 and value < 128", "(# * -13).Ceiling % 128"),
    ("Number with Step 1", "(# * -123456789012.5) % 2e15"),
    ("Number with value.Bits is 32", "# / 3"),
];
const LOCALS: &str = "mutable cells = Cell.Made(size)\nmutable others = Cell.Made(size + 1).Skip(1)\n\
    mutable rows = Kit.Single(cells).Repeated(2)\nmutable pairs = Pair.Made(size)\nmutable total = 0";
const RESULT: &str =
    "(total, Cell.Shown(cells), Cell.Shown(others), Cell.Shown(rows(0) + rows(1)), Pair.Shown(pairs)).Code";
const LISTS: &[&str] = &["cells", "cells", "others", "rows(0)", "rows(-1)"];
const POSITIONS: &[&str] = &["at", "at", "at", "at - 1", "size - 1 - at", "at / 2", "0", "-1"];

impl Writer {
    /// The files `Cell` and `Pair`.
    pub(super) fn flat_types(&mut self) -> [(String, Piece); 2] {
        let (declared, range) = self.pick(NUMBERS);
        let (mut members, mut arguments) = (vec![format!("has Amount {declared}")], vec![range.replace('#', "number")]);
        let mut parts = vec!["Amount".to_owned()];
        for position in 0..self.pick(&[0, 0, 1, 2, 3]) {
            let (declared, range, read) = match self.random.usize(..4) {
                0 => ("Boolean", "# % 2 is 0", "(# then 1 else 0)"),
                1 => ("Byte", "((# * 91.7).Absolute % 256).Floor", "(# to Number)"),
                _ => {
                    let (declared, range) = self.pick(NUMBERS);
                    (declared, range, "#")
                }
            };
            members.push(format!("has Part{position} {declared}"));
            arguments.push(range.replace('#', &format!("(number + {position})")));
            parts.push(read.replace('#', &format!("Part{position}")));
        }
        let unflat = if members.len() > 1 { "has note = \"\"" } else { "from(first Text, second Text)\n\tAmount = 0" };
        let cell = [
            members.join("\n"),
            format!(" ~ {unflat}"),
            format!("Of(number) = Cell({})", arguments.join(", ")),
            format!("Parts = Kit.Single({})", parts.join(") + Kit.Single(")),
            format!("Weight = {}", parts.join(" + ")),
            self.pick(&["Next = Cell(value, Amount = Amount / 2)", "Next = Cell.Of(Amount + 1)"]).into(),
            list_methods("Cell"),
        ];
        let pair = [
            "has Left Cell\nhas IsSet = false\nhas Right Cell".into(),
            " ~ has note = \"\"".into(),
            "Of(number) = Pair(Cell.Of(number), number > 2, Cell.Of(number + 5))".into(),
            "Parts = Left.Parts + Right.Parts + (IsSet then 1 else 0)\nNext = Pair(Right, not IsSet, Left)".into(),
            list_methods("Pair"),
        ];
        [("Cell".into(), Piece::lines(cell.map(Piece::text))), ("Pair".into(), Piece::lines(pair.map(Piece::text)))]
    }

    /// A method of `Main`, and its call.
    pub(super) fn flat_work(&mut self) -> (Piece, Piece) {
        self.uses_flat_types = true;
        let name = self.name("Work");
        let header = format!("{name}(size Number) Text\n\t{}", repeatable(&format!("{name}(2)")));
        let mut lines = vec![Piece::text(LOCALS)];
        for _ in 0..self.random.usize(2..6) {
            let piece = if self.random.bool() {
                let body: Vec<_> = (0..self.random.usize(1..4)).map(|_| self.element_statement().removable()).collect();
                Piece::new(format!("for at in {}\n\t$0", self.pick(&["size", "size", "2"])), [Piece::lines(body)])
            } else {
                self.list_statement()
            };
            lines.push(piece.removable());
        }
        lines.push(Piece::text(RESULT));
        let call = Piece::text(format!("{name}({})", self.random.usize(2..12)));
        (Piece::new(header + "\n\t$0", [Piece::lines(lines)]).removable(), call)
    }

    fn flat_cell(&mut self) -> String {
        let position = if self.one_in(60) { "at + 1" } else { self.pick(POSITIONS) };
        match self.random.usize(..6) {
            0 => format!("pairs({position}).{}", self.pick(&["Left", "Right"])),
            _ => format!("{}({position})", self.pick(LISTS)),
        }
    }

    fn element_statement(&mut self) -> Piece {
        let ([place, other], list) = ([(); 2].map(|()| self.flat_cell()), self.pick(LISTS));
        Piece::text(match self.random.usize(..12) {
            0 => format!("let {0} = {place}\n{place} = {other}\n{other} = {0}", self.name("swapped")),
            1 => format!("{place} = Cell.Of(total + at)"),
            2 => format!("{place}.Amount = {other}.Amount / 2"),
            3 => format!("{place}.Amount.Increment({})", self.pick(&["1", "0.5", "0.25", "200"])),
            4 => format!("total = total + {place}.{}", self.pick(&["Amount", "Weight"])),
            5 => format!("if {place} is {other}\n\ttotal = total + 1"),
            6 => format!("if {list}.Length < 20\n\t{list}.Add({other})"),
            7 => format!("pairs(at) = pairs({}).Next", self.pick(POSITIONS)),
            8 => format!("let {0} = {list}\n{place} = {other}.Next\ntotal = {0}(at).Weight", self.name("old")),
            9 => format!("total = ({place}.Amount xor at) % 1000 + {other}.Amount.Quotient(4)"),
            10 => format!("{place} = Cell({other}, Amount = at)"),
            _ => format!("{place} = {other}.Next"),
        })
    }

    fn list_statement(&mut self) -> Piece {
        let [list, other] = [(); 2].map(|()| self.pick(LISTS));
        let cell = format!("Cell.Of({})", self.random.usize(..4));
        Piece::text(match self.random.usize(..16) {
            0 => format!("{list} = {other}.Reverse"),
            1 => format!("{list} = {other}.Skip(1) + {list}.Take(2)"),
            2 => format!("{list} = {other}.Slice(1, 1).Repeated(size + 1)"),
            3 => format!("{list} = {list}.Insert(1, {cell})"),
            4 => format!("{list} = ({other} + {list}).Unique + {other}"),
            5 => format!("total = total + {list}.Index({cell}) + {other}.Count({cell}) * 10"),
            6 => format!("{list} = ({other} - {cell}) + ({list} - {other}) + {other}"),
            7 => format!("{list} = ({cell}, Cell.Of(size), {other}.Last) + {other}.Picked((1, 0, -1)) + {list}"),
            8 => format!("{list} = Dictionary((1, {cell}), (2, {other}.First)).Values + {other}"),
            9 => format!("total = total + Dictionary(({list}, 1)).With({other}, 2).Length"),
            10 => format!("{list} = ({other} + {cell}).SwapRemoved(0)"),
            11 => "pairs = Pair.Stepped(pairs)".into(),
            12 => format!("total = total + Cell.Total({list})"),
            13 => format!("{list} = Cell.Stepped({other})"),
            _ => format!("{list} = Cell.Stepped({list})"),
        })
    }
}

fn list_methods(name: &str) -> String {
    let test = |method: &str, argument: &str| repeatable(&format!("{method}({argument})"));
    let mut methods = format!(
        "Made(size Number) List({name})\n\t{}\n\tfor size\n\t\tOf(index)\n\
        Stepped(all List({name})) List({name})\n\t{}\n\tfor each in all\n\t\teach.Next\n\
        Shown(all List({name})) List(Numbers)\n\t{}\n\tfor each in all\n\t\teach.Parts",
        test("Made", "1"),
        test("Stepped", "Made(1)"),
        test("Shown", "Made(1)"),
    );
    if name == "Cell" {
        methods += &format!(
            "\nTotal(all List(Cell)) Number\n\t{}\n\tfor each in all\n\t\teach.Amount",
            test("Total", "Made(1)")
        );
    }
    methods
}
