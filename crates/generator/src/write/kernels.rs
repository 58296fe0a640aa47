//! Short numeric loops over lists that are long enough for vectors, and arithmetic at the edges of what integers hold.

use super::Writer;
use super::methods::repeatable;
use crate::piece::Piece;

const LOCALS: &str = "mutable cells = Kit.Ramp(size, start)\nmutable others = Kit.Ramp(size + 2, start + side % 2)\n\
    mutable grid = Kit.Single(cells) + Kit.Single(others)\nmutable total = 0\nmutable bits = 1\n\
    let row = Kit.Same(size % 2)";
const RESULT: &str = "(total, bits, cells, others, grid).Code";
const LISTS: &[&str] = &["cells", "cells", "others", "others", "grid(0)", "grid(row)"];
const POSITIONS: &[&str] = &["at", "at", "at", "at", "at", "at - 1", "at + 1", "at + row", "cells(at) % size"];
const FIXED: &[&str] = &["2", "0.3", "-1.5", "0", "start", "total", "at", "(at + 3)"];
const WHOLE: &[&str] = &[
    "at",
    "at",
    "side",
    "bits",
    "bits",
    "255",
    "4294967295",
    "9007199254740991",
    "-3",
    "size",
    "cells(at)",
    "grid(0)(at)",
];

impl Writer {
    /// A method of `Main`, and its call.
    pub(super) fn kernel_work(&mut self) -> (Piece, Piece) {
        let (name, map) = (self.name("Work"), self.name("Mapped"));
        let mapped =
            self.arithmetic(3, &mut |writer| writer.pick(&["number", "number", "index", "factor", "3"]).into());
        let methods = format!(
            "{map}(numbers, factor Number) Numbers\n\t{}\n\tfor number in numbers\n\t\t{mapped}\n\
            {name}(size Number, start Number, side Number with Step 1) Text\n\t{}\n\t$0",
            repeatable(&format!("{map}((1, 2), 3)")),
            repeatable(&format!("{name}(3, 0, 1)")),
        );
        let mut lines = vec![Piece::text(LOCALS)];
        lines.extend(
            (0..self.random.usize(2..5)).map(|_| Piece::text(self.kernel(&map)).removable()).collect::<Vec<_>>(),
        );
        lines.push(Piece::text(RESULT));
        let start = self.pick(&["0", "0", "-7", "0.25", "1e308", "-0", "0 / 0"]);
        let side = self.pick(&["1", "2", "3", "3", "-2", "2e15"]);
        let call = Piece::text(format!("{name}({}, {start}, {side})", self.random.usize(12..45)));
        (Piece::new(methods, [Piece::lines(lines)]).removable(), call)
    }

    fn kernel(&mut self, map: &str) -> String {
        let (list, other) = (self.pick(LISTS), self.pick(LISTS));
        let range =
            self.pick(&["Range(1, size - 1)", "Range(1, size - 1)", "size - 1", "cells.Length - 1", "Range(-1, 2)"]);
        let body = match self.random.usize(..10) {
            0 => return format!("{list} = {map}({list}, start)"),
            1 => return format!("{list} = {map}({other}, 2)"),
            2 => format!("bits = {}", self.whole(2)),
            3 => format!("bits = {}\n\ttotal = total + bits % 7", self.whole(2)),
            4 => format!("if at % 3 > 0\n\t\ttotal = total + ({} and 1023)", self.whole(1)),
            5 => {
                let index =
                    self.pick(&["down * side + at % 3", "at % 2 - side * down", "(down + 1) * side - 2 + down"]);
                format!("for down in Range(-1, 2)\n\t\ttotal = total + {list}({index})")
            }
            _ => {
                let mut leaf = |writer: &mut Writer| match writer.random.usize(..3) {
                    0 => writer.pick(FIXED).into(),
                    _ => format!("{}({})", writer.pick(LISTS), writer.pick(POSITIONS)),
                };
                format!("{list}({}) = {}", self.pick(POSITIONS), self.arithmetic(2, &mut leaf))
            }
        };
        format!("for at in {range}\n\t{body}")
    }

    fn arithmetic(&mut self, depth: usize, leaf: &mut dyn FnMut(&mut Writer) -> String) -> String {
        if depth == 0 || self.one_in(5) {
            return leaf(self);
        }
        let [left, right] = [(); 2].map(|()| self.arithmetic(depth - 1, leaf));
        match self.random.usize(..8) {
            0 => format!("Kit.Same({left}).{}({right})", self.pick(&["Minimum", "Maximum"])),
            1 => format!("Kit.Same({left}).{}", self.pick(&["Absolute", "Floor", "SquareRoot"])),
            2 => format!("Kit.Lesser({left}, {right})"),
            _ => format!("({left} {} {right})", self.pick(&["+", "+", "-", "*", "*", "/"])),
        }
    }

    fn whole(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.pick(WHOLE).into();
        }
        let [left, right] = [(); 2].map(|()| self.whole(depth - 1));
        match self.random.usize(..7) {
            0 => format!("({left} + 1).Quotient({})", self.pick(&["1", "2", "9", "256"])),
            1 => format!("(({left} * {right} + at) % {})", self.pick(&["256", "65521", "4294967296", "(at + 2)"])),
            2 => format!("Kit.Whole({left} / 2 + cells(at))"),
            3 => format!("({left} {} {right})", self.pick(&["+", "-", "*"])),
            _ => format!("(0 + {left} {} 0 + {right})", self.pick(&["and", "or", "xor", "xor"])),
        }
    }
}
