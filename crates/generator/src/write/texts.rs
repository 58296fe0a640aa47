//! Long texts that are cut, edited and read by position. So they take each form that the runtime has for a text, and
//! pass from one to another, which the second spellings do by other ways.

use super::Writer;
use super::methods::repeatable;
use crate::piece::Piece;

const LOCALS: &str = "mutable whole = text.Repeated(size)\nmutable other = whole.Skip(1)\n\
    mutable kept = List(Text)\nmutable total = 0";
const RESULT: &str = "(total, kept.Length, (whole, other, kept) to HashCode, whole.Length, other.Take(20)).Code";

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "plain words, ", "ab", "a line\\n", "mostly plain, but for one é in all of this ", "größe ", "текст ", "日本語", "a😀é語 ",
];
const LETTERS: &[&str] = &["x", " ", "é", "語", "😀"];
#[rustfmt::skip]
const POSITIONS: &[&str] = &[
    "0", "1", "7", "8", "63", "64", "65", "@.Length - 1", "@.Length - 9", "@.Length.Quotient(2)", "@.Length.Quotient(5)",
];
/// `@` and `&` are texts, which may be the same one. `#` is a position, and `?` a character.
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "@ = &.Skip(#) ~ @ = Text.Utf8(&.Skip(#).Bytes)",
    "@ = &.Take(#) + @.Take(70) ~ @ = Text.Combine((&.Take(#), @.Take(70)), \"\")",
    "@ = @.Take(#)",
    "@ = &.Trim",
    "@ = &.Reverse.Skip(3)",
    "@ = @ + \"?\" ~ @.Add(Character(\"?\"))",
    "@ = (@ + &).Take(6000)",
    "@ = &.Replace(\"?\", \"ñ\")",
    "if @.Length > 0\n\t@.RemoveLast ~ @ = @.Take(@.Length - 1)",
    "if @.Length > 65\n\t@(#) = Character(\"?\") ~ if @.Length > 65\n\t@ = @.Take(#) + \"?\" + @.Skip(# + 1)",
    "for @.Length.Quotient(3)\n\t@(3 * index) = Character(\"?\")",
    "for character in @\n\ttotal = (total * 3 + character.number) % 65521 \
     ~ for character in @.characters\n\ttotal = (total * 3 + character.number) % 65521",
    "for character in @\n\tif character is in \"aeiou\" or character is \"?\"\n\t\ttotal = total + index",
    "for @.Length\n\ttotal = (total * 3 + @(-1 - index).number) % 65521 \
     ~ for character in @.Reverse\n\ttotal = (total * 3 + character.number) % 65521",
    "for @.Length.Minimum(&.Length)\n\ttotal = total + @(index * 37 % @.Length).number - &(index).number",
    "total = total + @.IndexOf(&.Skip(#).Take(40), #) + @.LastIndexOf(\"?\")",
    "total = total + @.Count(\"?\") ~ total = total + @.Split(\"?\").Length - 1",
    "if @.Take(2) is \"ab\" or @ is & or @ < &.Skip(#) or @.StartsWith(&.Take(3), #)\n\ttotal = total + 1",
    "total = total + Kit.Tails(@).Sorted.Unique.Length",
    "kept = kept + Kit.Tails(@).Skip(3).Take(2)",
    "kept = kept + @.Split(\"?\").Take(3) + @.Words.Take(2) + @.Lines.Take(2)",
    "kept.Add(@)",
];

impl Writer {
    /// A method of `Main`, and its call.
    pub(super) fn text_work(&mut self) -> (Piece, Piece) {
        let name = self.name("Edit");
        let statements: Vec<_> = (0..self.random.usize(2..=9)).map(|_| self.text_statement().removable()).collect();
        let header = format!("{name}(text, size Number) Text\n\t{}", repeatable(&format!("{name}(\"añb\", 3)")));
        let body = Piece::lines([Piece::text(LOCALS), Piece::lines(statements), Piece::text(RESULT)]);
        let text = [self.pick(PIECES), self.pick(PIECES)][..self.random.usize(1..=2)].concat();
        let arguments = self.pick(&["$0, $1", "Kit.Same($0), $1", "$0.Repeated($1), 1"]);
        let parts = [Piece::text(format!("\"{text}\"")), Piece::text(self.pick(&["5", "11", "40", "130"]))];
        (Piece::new(header + "\n\t$0", [body]).removable(), Piece::new(format!("{name}({arguments})"), parts))
    }

    fn text_statement(&mut self) -> Piece {
        let [one, another] = [(); 2].map(|()| self.pick(&["whole", "other"]));
        let statement = self.pick(STATEMENTS).replace('#', self.pick(POSITIONS)).replace('?', self.pick(LETTERS));
        Piece::text(statement.replace('@', one).replace('&', another))
    }
}
