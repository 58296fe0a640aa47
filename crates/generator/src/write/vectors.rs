//! Maps, updates and sums over lists of small records, long enough for vectors and mostly simple enough for them.

use super::Writer;
use super::methods::repeatable;
use crate::piece::Piece;

/// A member's type and constraint, with the least and the most that it holds if that is whole.
type Member = (&'static str, Option<(i64, i64)>);

const BYTE: Member = ("Byte", Some((0, 255)));
const BOOLEAN: Member = ("Boolean", None);
const MEMBERS: &[Member] = &[
    BYTE,
    BYTE,
    BYTE,
    BOOLEAN,
    ("Number with Step 1 and value >= 0 and value <= 65535", Some((0, 65535))),
    ("Number with value is value.Floor and value >= -32768 and value <= 32767", Some((-32768, 32767))),
    ("Number with Step 1 and value >= -2147483648 and value <= 2147483647", Some((-2147483648, 2147483647))),
    ("Number with Step 1 and value >= 0 and value <= 4294967295", Some((0, 4294967295))),
    ("Number with Step 1", Some((-9999999999, 9999999999))),
    ("Number with value.Bits is 32", None),
    ("Number", None),
];

/// The members of `Dot`, and what stands for the elements that a round can read.
struct Sources {
    members: Vec<Member>,
    elements: &'static [&'static str],
}

impl Writer {
    /// Methods of `Main`, and the call of the last.
    pub(super) fn vector_work(&mut self) -> (Piece, Piece) {
        let kinds = if self.one_in(3) { &MEMBERS[..6] } else { MEMBERS };
        let members = (0..self.random.usize(1..=5)).map(|_| self.pick(kinds)).collect();
        let mut sources = Sources { members, elements: &[] };
        self.dot = Some(self.dot_type(&sources));
        let (mut methods, mut steps) = (Vec::new(), Vec::new());
        for _ in 0..self.random.usize(2..5) {
            let name = self.name("Step");
            let (result, body, step) = self.vector_step(&mut sources);
            let test = repeatable(&format!("{name}(Dot.Made(3), 1)"));
            let header = format!("{name}(dots List(Dot), by Number with Step 1) {result}\n\t{test}\n\t$0");
            methods.push(Piece::new(header, [Piece::text(body)]).removable());
            let call = format!("{name}(dots, {})", self.pick(&["size", "size", "-size", "3", "size * 1e9"]));
            steps.push(Piece::text(step.replace('#', &call)).removable());
        }
        let name = self.name("Work");
        let work = format!(
            "{name}(size Number) Text\n\t{}\n\tmutable dots = Dot.Made(size)\n\tmutable shown = \"\"\n\t$0\n\t\
            shown + Dot.Shown(dots).Code",
            repeatable(&format!("{name}(3)")),
        );
        methods.push(Piece::new(work, [Piece::lines(steps)]).removable());
        (Piece::lines(methods), Piece::text(format!("{name}({})", self.random.usize(16..70))))
    }

    fn dot_type(&mut self, sources: &Sources) -> Piece {
        let (mut lines, mut arguments, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for (position, &(declared, bounds)) in sources.members.iter().enumerate() {
            lines.push(format!("has Part{position} {declared}"));
            let factor = self.pick(&[1, 7, 97, 7919, 123456789]);
            arguments.push(match bounds {
                Some((low, high)) => format!("{low} + index * {factor} % {}", high - low + 1),
                None if declared == BOOLEAN.0 => format!("index * {factor} % 5 < 2"),
                None => self.pick(&["index / 3 - 4", "index", "0 / (index - 9)", "1e37 * index"]).into(),
            });
            parts.push(format!("Kit.Single({})", read("each", position, declared)));
        }
        lines.push(format!(
            "Made(size Number) List(Dot)\n\t{}\n\tfor size\n\t\tDot({})\n\
            Shown(all List(Dot)) List(Numbers)\n\t{}\n\tfor each in all\n\t\t{}",
            repeatable("Made(1)"),
            arguments.join(", "),
            repeatable("Shown(Made(1))"),
            parts.join(" + "),
        ));
        Piece::text(lines.join("\n"))
    }

    /// The result type and body of a method, and the line that uses its call `#`.
    fn vector_step(&mut self, sources: &mut Sources) -> (&'static str, String, &'static str) {
        let (head, elements): (_, &[_]) = match self.random.usize(..6) {
            0 => ("for at in Range(1, dots.Length - 1)", &["dots(at)", "dots(at - 1)", "dots(at + 1)"]),
            1 => ("for at in dots.Length", &["dots(at)", "dots(at)", "dots(at)", "dots(at - 1)"]),
            _ => ("for dot in dots", &["dot"]),
        };
        sources.elements = elements;
        let shown = "shown = shown + #.Code + \" \"";
        match self.random.usize(..10) {
            0..=2 => (
                "List(Dot)",
                format!("{head}\n\t{}", self.dot(sources)),
                self.pick(&["dots = #", "shown = shown + Dot.Shown(#).Code"]),
            ),
            3 | 4 => ("List(Dot)", self.updates(sources), "dots = #"),
            5 => ("Bytes", format!("{head}\n\tByte({})", self.fitting(sources, BYTE)), shown),
            6 => (
                "Numbers",
                format!("{head}\n\t{}", self.term(sources, 2)),
                self.pick(&[shown, "shown = shown + #.Sum"]),
            ),
            7 => ("Number", format!("{head}\n\t{}", self.term(sources, 2)), shown),
            8 => ("Number", format!("{head}\n\tif {}\n\t\t{}", self.question(sources), self.term(sources, 1)), shown),
            _ => {
                let ([first, second], question) = ([(); 2].map(|()| self.term(sources, 1)), self.question(sources));
                let round = format!("first = first + {first}\n\tif {question}\n\t\tsecond = second - {second}");
                (
                    "Numbers",
                    format!("mutable first = by\nmutable second = 0\n{head}\n\t{round}\n(first, second)"),
                    shown,
                )
            }
        }
    }

    fn updates(&mut self, sources: &mut Sources) -> String {
        sources.elements = if self.one_in(5) { &["result(at)", "result(at - 1)", "dots(at)"] } else { &["result(at)"] };
        let mut body = "mutable result = dots\nfor at in result.Length".to_owned();
        for _ in 0..self.random.usize(1..4) {
            body += "\n\t";
            if self.one_in(3) {
                body += &format!("if {}\n\t\t", self.question(sources));
            }
            let position = self.random.usize(..sources.members.len());
            body += &match self.fitting(sources, sources.members[position]) {
                _ if self.one_in(4) => format!("result(at) = {}", self.dot(sources)),
                part if sources.members[position] == BYTE => format!("result(at).Part{position} = Byte({part})"),
                part => format!("result(at).Part{position} = {part}"),
            };
        }
        body + "\nresult"
    }

    fn dot(&mut self, sources: &Sources) -> String {
        let argument = |(position, &member): (usize, &Member)| {
            if self.one_in(4) {
                format!("{}.Part{position}", sources.elements[0])
            } else {
                self.fitting(sources, member)
            }
        };
        format!("Dot({})", sources.members.iter().enumerate().map(argument).collect::<Vec<_>>().join(", "))
    }

    /// A value for a member. A few break its constraint in some round.
    fn fitting(&mut self, sources: &Sources, member: Member) -> String {
        if member == BOOLEAN {
            return self.question(sources);
        }
        let term = self.term(sources, 2);
        let Some((low, high)) = member.1 else { return term };
        match self.random.usize(..12) {
            0 => format!("Kit.Same({term} + index).Floor"),
            1..=3 => format!("Kit.Same({term}).Floor.Absolute % {}", high + 1),
            4 | 5 => format!("(0 + Kit.Same({term}).Floor and {high})"),
            _ => format!("Kit.Same({term}).Floor.Minimum({high}).Maximum({low})"),
        }
    }

    fn question(&mut self, sources: &Sources) -> String {
        let (left, right) = (self.term(sources, 1), self.term(sources, 0));
        let comparison = format!("{left} {} {right}", self.pick(&["<", "<=", ">", "is", "is not"]));
        if !self.one_in(4) {
            return comparison;
        }
        format!("{comparison} {} {}", self.pick(&["and", "or"]), self.question(sources))
    }

    fn term(&mut self, sources: &Sources, depth: usize) -> String {
        if depth == 0 || self.one_in(4) {
            if self.one_in(4) {
                return self.pick(&["index", "by", "3", "100", "-5", "70000"]).into();
            }
            let position = self.random.usize(..sources.members.len());
            return read(self.pick(sources.elements), position, sources.members[position].0);
        }
        let [left, right] = [(); 2].map(|()| self.term(sources, depth - 1));
        let divisor = self.pick(&[2, 3, 7, 9, 10, 256, 1000, 65521]);
        match self.random.usize(..12) {
            0 => format!("Kit.Same({left}).Quotient({divisor})"),
            1 => format!("({left} % {divisor})"),
            2 => format!("({left} * {})", self.pick(&["3", "77", "-2", "65536", "0.7"])),
            3 => format!("Kit.Same({left}).{}({right})", self.pick(&["Minimum", "Maximum"])),
            4 => format!("Kit.Lesser({left}, {right})"),
            5 => format!("Kit.Same({left}).Absolute"),
            6 => format!("(0 + Kit.Same({left}).Floor {} {divisor})", self.pick(&["and", "or", "xor"])),
            _ => format!("({left} {} {right})", self.pick(&["+", "+", "-", "*"])),
        }
    }
}

/// A member of an element, as a Number.
fn read(element: &str, position: usize, declared: &str) -> String {
    match declared {
        "Boolean" => format!("Kit.Bit({element}.Part{position})"),
        "Byte" => format!("({element}.Part{position} to Number)"),
        _ => format!("({element}.Part{position} * 1)"),
    }
}
