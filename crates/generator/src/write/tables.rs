//! Loops that read and store at computed positions, as numeric code does. An optimiser moves or drops the checks of
//! such loops, so the positions lie at the edges, and the lists change their length and gain owners on the way.

use super::Writer;
use super::methods::repeatable;
use crate::piece::Piece;

const LOCALS: &str = "mutable cells = numbers\nmutable others = (0).Repeated(size)\n\
    mutable grid = Kit.Single(numbers).Repeated(size)\nmutable points = Kit.Single(Vector2(1, 2)).Repeated(size)\n\
    mutable kept = List(List(Number))\nmutable total = 0";
const RESULT: &str = "(cells, others, grid, points, kept, total).Code";

const LISTS: &[&str] = &["cells", "cells", "others", "grid(0)", "grid(-1)"];
#[rustfmt::skip]
const ENDS: &[&str] = &[
    "size", "size", "cells.Length", "cells.Length", "others.Length", "grid.Length", "size - 1", "cells.Length - 1", "3",
    "size / 2",
];
/// `#` is a counter. These are valid wherever the counter is, unless a list has shrunk.
const INSIDE: &[&str] = &["#", "#", "#", "#", "# - 1", "size - 1 - #", "# / 2", "(# * 3) % size", "0", "-1", "-#"];
const AT_THE_EDGE: &[&str] = &["# + 1", "# * 2", "# - size", "# - size - 1", "total", "size", "# + 0.5", "0 / 0"];

impl Writer {
    /// A method of `Main`, and its call.
    pub(super) fn table_work(&mut self) -> (Piece, Piece) {
        let name = self.name("Work");
        let loops: Vec<_> = (0..self.random.usize(1..=3)).map(|_| self.counting_loop(&[]).removable()).collect();
        let header = format!("{name}(numbers, size Number) Text\n\t{}", repeatable(&format!("{name}((1, 2, 0), 3)")));
        let body = Piece::lines([Piece::text(LOCALS), Piece::lines(loops), Piece::text(RESULT)]);
        let (size, missing) = (self.random.usize(2..7), usize::from(self.one_in(8)));
        let numbers: Vec<_> = (missing..size).map(|_| self.random.usize(..size).to_string()).collect();
        let arguments = self.pick(&["$0, $1", "Kit.Same($0), $1.Floor", "$0, $0.Length"]);
        let parts = [Piece::text(format!("({})", numbers.join(", "))), Piece::text(size.to_string())];
        (Piece::new(header + "\n\t$0", [body]).removable(), Piece::new(format!("{name}({arguments})"), parts))
    }

    fn counting_loop(&mut self, outer: &[String]) -> Piece {
        let counter = self.name("at");
        let end = match self.random.choice(outer) {
            Some(outer) if self.one_in(3) => outer.as_str(),
            _ => self.pick(ENDS),
        };
        let counters = [outer, std::slice::from_ref(&counter)].concat();
        let template = match self.random.usize(..8) {
            0 => format!("for {counter} in Range(1, {end})\n\t$0"),
            1 => format!("for {counter} in Range({end} - 1, -1)\n\t$0"),
            2 | 3 => {
                let (test, step) = (self.pick(&["<", "<", "<", "<="]), self.pick(&["1", "1", "2"]));
                let header = format!("for as long as {counter} {test} {end} and {counter} < 9");
                format!("mutable {counter} = 0\n{header}\n\t$0\n\t{counter} = {counter} + {step}")
            }
            4 => format!("mutable {counter} = {end}\nfor as long as {counter} > 0\n\t{counter} = {counter} - 1\n\t$0"),
            _ => format!("for {counter} in {end}\n\t$0"),
        };
        Piece::new(template, [self.table_block(&counters, 1)])
    }

    fn table_block(&mut self, counters: &[String], branches: usize) -> Piece {
        let count = self.random.usize(1..=3);
        Piece::lines((0..count).map(|_| self.table_statement(counters, branches).removable()).collect::<Vec<_>>())
    }

    fn table_statement(&mut self, counters: &[String], branches: usize) -> Piece {
        let [place, other] = [(); 2].map(|()| self.cell(counters));
        let (list, position, value) = (self.pick(LISTS), self.position(counters), self.cell_value(counters));
        Piece::text(match self.random.usize(..24) {
            0..=2 if counters.len() < 3 => return self.counting_loop(counters),
            3..=5 if branches > 0 => {
                let condition = match self.random.usize(..4) {
                    0 => format!("{position} < {list}.Length"),
                    1 => format!("{position} >= 0 and {position} <= {list}.Length"),
                    2 => format!("Kit.Same({place} is IndexOutOfRange)"),
                    _ => format!("{place} < {value}"),
                };
                return Piece::new(format!("if {condition}\n\t$0"), [self.table_block(counters, branches - 1)]);
            }
            6 => format!("let {0} = {place}\n{place} = {other}\n{other} = {0}", self.name("swapped")),
            7 | 8 => format!("total = total + {value}"),
            9 => format!("points({position}) = points({}) + Vector2({value}, 1)", self.position(counters)),
            10 => format!("if kept.Length < 9\n\tkept.Add({list})"),
            11 => self.pick(&["others = cells", "cells = others", "grid(0) = cells", "cells = grid(-1)"]).into(),
            12 => format!("let {0} = cells\ncells = others\nothers = {0}", self.name("swapped")),
            13 if self.random.bool() => format!("if {list}.Length > 1\n\t{list}.RemoveLast"),
            13 => format!("if {list}.Length < 9\n\t{list}.Add({value})"),
            14 => format!("let {0} = {list}\n{list}({position}) = {value}\ntotal = {0}({position})", self.name("old")),
            15 => format!("grid({position}) = grid({})", self.position(counters)),
            _ => format!("{place} = {value}"),
        })
    }

    fn cell(&mut self, counters: &[String]) -> String {
        let list = if self.one_in(4) { format!("grid({})", self.position(counters)) } else { self.pick(LISTS).into() };
        format!("{list}({})", self.position(counters))
    }

    fn position(&mut self, counters: &[String]) -> String {
        let positions = if self.one_in(40) { AT_THE_EDGE } else { INSIDE };
        self.pick(positions).replace('#', &self.pick(counters))
    }

    fn cell_value(&mut self, counters: &[String]) -> String {
        let ([one, other], counter) = ([(); 2].map(|()| self.cell(counters)), self.pick(counters));
        match self.random.usize(..7) {
            0 => format!("{counter} + 1"),
            1 => format!("{one} + {other}"),
            2 => format!("({one} * 7 + {counter}) % 11"),
            3 => format!("{one}.Minimum({other} + 1)"),
            4 => format!("points({}).X", self.position(counters)),
            5 => format!("numbers({}) - total", self.position(counters)),
            _ => one,
        }
    }
}
