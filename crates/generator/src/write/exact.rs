//! Decimals that are shared, changed in place and kept in lists and Sets. They pass between their small and their large
//! form, which the second spellings do by other ways.

use super::Writer;
use super::methods::repeatable;
use crate::piece::Piece;

const LOCALS: &str = "mutable total = start\nmutable other = Decimal(1.5)\n\
    mutable kept = Decimals(start)\nmutable seen = Set(Decimal)";
const RESULT: &str = "((total, other, kept, seen) to HashCode, kept.Length, seen.Length, total.Fixed(3).Take(60)).Code";

#[rustfmt::skip]
const LITERALS: &[&str] = &[
    "0.1", "19.99", "-3", "7", "1e18", "1e-18", "0.25", "922337203685477580.7", "-9223372036854775808",
    "1.00000000000000000001",
];
const ROUNDINGS: &[&str] = &["Away", "Even", "Floor", "Ceiling", "Truncated"];
/// `@` and `&` are Decimals, which may be the same one. `#` is a literal, and `?` a rounding.
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "@ = @ + & ~ @ = & + @",
    "@ = @ + # ~ @ = @ + Decimal(\"#\")",
    "@ = & - @ ~ @ = -@ + &",
    "@ = & * # ~ @ = Kit.Same(Decimal(\"#\")) * &",
    "@ = (@ * &).Round(20, Rounding.?) % 1e40",
    "@ = & / 8 ~ @ = & * 0.125",
    "@ = &.DividedBy(#, 19, Rounding.?)",
    "@ = &.Round(2, Rounding.?) ~ @ = &.Stepped(0.01, Rounding.?)",
    "@ = (& % 1000) ^ 2 ~ @ = (& % 1000) * (& % 1000)",
    "@ = (& to Text) to Decimal ~ @ = &",
    "for size\n\t@ = @ + index ~ @ = @ + Range(0, size).Sum",
    "for size\n\t@ = @ + #\n\tkept.Add(@)",
    "@ = kept.Sum ~ @ = kept.Reverse.Sum",
    "@ = kept.Maximum ~ @ = kept.Sorted.Last",
    "kept(0) = kept(0) + &",
    "if @ < & or @ is #\n\t@ = @.Absolute ~ if not (@ >= &) or @ - # is 0\n\t@ = @.Maximum(-@)",
    "seen.Add(@) ~ seen = seen + Set(@)",
    "seen = seen + Set(kept) ~ for amount in kept\n\tseen.Add(amount)",
    "seen.Remove(&) ~ seen = seen - Set(&)",
    "if @ is in seen\n\tkept.Add(&) ~ if @ is in seen.Elements\n\tkept = kept + &",
];

impl Writer {
    /// A method of `Main`, and its call.
    pub(super) fn decimal_work(&mut self) -> (Piece, Piece) {
        let name = self.name("Tally");
        let statements: Vec<_> = (0..self.random.usize(3..=10)).map(|_| self.decimal_statement().removable()).collect();
        let header = format!("{name}(start Decimal, size Number) Text\n\t{}", repeatable(&format!("{name}(0.5, 2)")));
        let body = Piece::lines([Piece::text(LOCALS), Piece::lines(statements), Piece::text(RESULT)]);
        let parts = [Piece::text(self.pick(LITERALS)), Piece::text(self.pick(&["0", "3", "40"]))];
        (Piece::new(header + "\n\t$0", [body]).removable(), Piece::new(format!("{name}($0, $1)"), parts))
    }

    fn decimal_statement(&mut self) -> Piece {
        let [one, another] = [(); 2].map(|()| self.pick(&["total", "other"]));
        let statement = self.pick(STATEMENTS).replace('#', self.pick(LITERALS)).replace('?', self.pick(ROUNDINGS));
        Piece::text(statement.replace('@', one).replace('&', another))
    }
}
