//! The operators and library methods that give each type.
//!
//! A letter in braces is an operand: `N`umber, `B`oolean, `T`ext, `C`haracter, a `W`hole number from 0 to 4, an `I`ndex,
//! the `R`esult's type, some `E`lement type with its `L`ist, some `D`ictionary with its `K`ey and `V`alue types, and `M`,
//! a list of Numbers. `Take` keeps whatever could double in each round of a loop from doing so.

use super::Writer;
use crate::piece::{Piece, Spelling};
use crate::types::Type;

#[rustfmt::skip]
const NUMBER: &[&str] = &[
    "{N} + {N}", "{N} + {N} ~ Kit.Plus($0, $1)", "{N} - {N}", "{N} * {N}", "{N} / {N}", "{N} + 1", "{N} - 1 ~ $0 + -1",
    "{N} * 2 ~ 2 * $0", "{N} / 4 ~ $0 * 0.25", "{N} * {W}", "{W} - {W}", "{W} * -3", "{N} * 1103515245 + 12345",
    "{N} + {N} * {N} ~ $0 + ($1 * $2)", "{N} - {N} - {N} ~ ($0 - $1) - $2", "-({N} * 1) ~ $0 * -1",
    "{N} % 7", "{N} % 2 ~ $0 % Kit.Same(2)", "{N} % -4", "{N} % 0.75", "{N} % 4294967296", "{N} % ({W} + 1)",
    "{N} ^ 2 ~ $0 ^ Kit.Same(2)", "{N} ^ {W}", "{N} ^ 0.5", "2 ^ {N}", "{N} and {N}", "{N} or {N}", "{N} xor {N}",
    "{N} and 255", "{N}.Floor", "{N}.Ceiling", "{N}.Truncated", "{N}.Round(0)", "{N}.Round({W})", "{N}.Absolute",
    "{N}.Sign", "{N}.Maximum({N})", "{N}.Minimum({N})", "{N}.Clamp(-2, 9)", "{N}.Wrap(0, 7)", "{N}.SquareRoot",
    "{N}.Quotient(3) ~ ($0 / 3).Floor", "{N}.Quotient({N})", "Kit.Same({N}.Increment(1)) ~ $0 + 1", "{N}.Lerp({N}, 0.5)",
    "{T}.Length", "{L}.Length", "{D}.Length ~ $0.Keys.Length", "{M}.Sum ~ Kit.Total($0)", "Kit.Total({N}, {N})",
    "{M}.Add(1).Maximum", "{M}.Add(1).IndexOfMinimum", "{M}.Add(2).Median", "{L}.Index({E})", "{L}.Count({E})",
    "{T}.IndexOf({T})", "{T}.LastIndexOf({T})", "{C}.number", "({W} to Text) to Number ~ $0 + 0", "{W}",
    "PseudoRandom({W}).Get(0, 99)", "PriorityQueue.Pushed({N}).Pushed({N}).Pushed({W}).Popped.First",
    "({N}, {T}, {B})(0)", "Degrees({N}).Sin", "{N}.Logarithm", "{N} % {N}", "{N} ^ {N}", "{W} - {N}",
    "Kit.Cents({N}) * 1",
    "{N}.ShiftedLeft({W})", "{N}.ShiftedRight({W})", "{W}.GreatestCommonDivisor({W} + 6)", "{T}.DisplayWidth",
    "Byte({W} / 3) to Number ~ ($0 / 3).Floor", "Set({M}).Length ~ $0.Unique.Length",
    "Range({W}, {W}).Sum", "Shade.Dark ~ 6", "Vector2({N}, {N}).Length", "(Vector2({N}, 1) + Vector2(2, {N})).Y",
];
#[rustfmt::skip]
const BOOLEAN: &[&str] = &[
    "{N} < {N} ~ Kit.Below($0, $1)", "{N} <= {N}", "{N} > {N}", "{N} >= {N}", "{N} is {N}", "{N} > 2 ~ 2 < $0",
    "not ({N} < {N})", "{W} < {W}", "{N} % 2 is 0", "{T} < {T}", "{C} >= {C}", "{C} is {T}", "{T} is {T}",
    "{E} is {E} ~ Kit.Equal($0, $1)", "{E} is not {E} ~ not ($0 is $1)", "{B} and {B} ~ $0 then $1 else false",
    "{B} or {B} ~ $0 then true else $1", "{B} xor {B} ~ $0 is not $1", "not {B} ~ $0 is false",
    "{B} or {B} and {B} ~ $0 or ($1 and $2)", "{E} is in {L}", "{E} is not in {L} ~ not ($0 is in $1)",
    "{K} is in {D} ~ $0 is in Kit.Same($1)", "{T} is in {T}", "{N} is in Range(0, 4)", "{N} is in (1, 2, 3)",
    "{T}.StartsWith({T})", "{T}.EndsWith({T})", "{C}.IsLetter", "{N}.IsFinite", "{N}.IsBitSet({W})",
    "Kit.Cents({N}) is {N}",
    "Kit.Same({E}.Code is Error)", "Kit.Same({L}({N}) is IndexOutOfRange)", "Kit.Same({D}({K}) is not KeyNotFound)",
    "Kit.Same(({T} to Number) is in (InvalidNumber, Kit.Oops))", "Kit.Same({N} % {N} > 1 or {N}.Code is Error)",
];
#[rustfmt::skip]
const TEXT: &[&str] = &[
    "{T} + {T}.Take(9)", "{T} + \"é\" ~ Kit.Plus($0, \"é\")", "\"<\" + {T} + \">\"", "{T} + {N} ~ $0 + ($1 to Text)",
    "{N} + {T}", "{T} + {C}", "{T} + {B}", "{C} + {C}", "{N} to Text", "({E} to Text).Take(40)", "{E}.Code.Take(40)",
    "{T}.Upper", "{T}.Lower", "{T}.Trim", "{T}.Reverse", "{T}.Take({W})", "{T}.Skip({W})", "{T}.PadStart({W})",
    "({T} + \"añb\").Substring(1, 2)", "{T}.Replace(\"a\", \"ü\")", "{N}.Fixed({W}).Take(30)", "{T}.Capitalize",
    "Text.Combine({T}.Split(\",\"), \";\") ~ $0.Replace(\",\", \";\")", "Text.Utf8({T}.Bytes) ~ $0",
    "Kit.Kind({N})", "Kit.Kind({C})", "Kit.Kind({B})", "{T}.Sorted", "{T}.Unique",
    "{N}.Grouped.Take(30)", "{T}.PadEndToWidth({W})",
];
const CHARACTER: &[&str] = &["({T} + \"xÿ\")({I})", "{C}.Upper", "Character({W} + 97)", "{W} to Character"];
#[rustfmt::skip]
const LIST: &[&str] = &[
    "{L} + {E} ~ $0.Add($1)", "{L}.Add({E})", "{L} + {L}.Take(3)", "{L} - {E}", "{L} - {L}", "{L}.Reverse",
    "{L}.Reverse.Reverse ~ $0", "{L}.Unique", "{L}.Take({W} + 1)", "{L}.Skip(1) + {E}", "{L}.Insert(0, {E})",
    "{L}.Add({E}).SwapRemoved(0)", "{L}.Add({E}).RemoveLast", "Kit.Single({E}).Repeated({W} + 1)",
    "({E}, {E}, {E}).Picked((2, 0))", "({E}, {E}).SortedBy(({N}, {N}))", "Slot({E}, 0).Twice", "{D}.Values + {E}",
];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "{M} * {N}", "{M} / {N}", "{M}.Sorted", "{M}.Order", "{N} + {M}", "({N}, {N}) * ({N}, {N})", "{T}.Take(5).Bytes",
    "({W} * 37).digits",
];
const DICTIONARY: &[&str] = &["{D}.Remove({K})", "{D}.Add({K}, {V})"];
#[rustfmt::skip]
const ANY: &[&str] = &[
    "{B} then {R} else {R}", "{B} then {R} else {R} ~ not $0 then $2 else $1",
    "{B} then {R} else {B} then {R} else {R} ~ $0 then $1 else ($2 then $3 else $4)",
    "{L}.Add({R})(0) ~ $0.Add($1).First", "({R}, {R})({I})", "{L}({I})", "{D}.Lookup({K}, {R})", "Slot({R}, 0).content ~ $0",
    "Slot(1, 2).Replaced({R}).content ~ $0",
];
#[rustfmt::skip]
const FAILING: &[&str] = &[
    "{L}({N})", "{L}.Last ~ $0(-1)", "{D}({K})", "{B} then {R} else Kit.Oops", "{B} then Error(\"Odd: ü\") else {R}",
    "{B} then {R} else Kit.Worse({N})",
];

/// What the letters of a template stand for.
struct Operands {
    result: Type,
    element: Type,
    key: Type,
    mapped: Type,
}

impl Writer {
    pub(super) fn operation(&mut self, kind: &Type, depth: usize) -> Piece {
        let templates = match kind {
            _ if self.one_in(7) => ANY,
            Type::Number => NUMBER,
            Type::Boolean => BOOLEAN,
            Type::Text => TEXT,
            Type::Character => CHARACTER,
            Type::List(element) if **element == Type::Number && self.one_in(3) => NUMBERS,
            Type::List(_) => LIST,
            Type::Dictionary(..) if self.one_in(4) => DICTIONARY,
            _ => ANY,
        };
        let element = match kind {
            _ if templates == ANY => kind.clone(),
            Type::List(element) => (**element).clone(),
            _ => self.any_type(),
        };
        let mut operands = self.operands(kind, element);
        if let Type::Dictionary(key, mapped) = kind
            && templates == DICTIONARY
        {
            (operands.key, operands.mapped) = ((**key).clone(), (**mapped).clone());
        }
        let template = self.pick(templates);
        self.fill(template, &operands, depth)
    }

    /// An expression that often ends in an error.
    pub(super) fn failing(&mut self, kind: &Type, depth: usize) -> Piece {
        let (template, operands) = (self.pick(FAILING), self.operands(kind, kind.clone()));
        self.fill(template, &operands, depth)
    }

    fn operands(&mut self, result: &Type, element: Type) -> Operands {
        let known_key = self.favourites.iter().find_map(|kind| match kind {
            Type::Dictionary(key, mapped) if **mapped == element => Some((**key).clone()),
            _ => None,
        });
        let key = known_key.unwrap_or_else(|| self.pick(&[Type::Number, Type::Text]));
        Operands { result: result.clone(), mapped: element.clone(), element, key }
    }

    fn fill(&mut self, template: &str, operands: &Operands, depth: usize) -> Piece {
        let mut segments = template.split('{');
        let mut numbered = String::from(segments.next().unwrap_or_default());
        let mut parts = Vec::new();
        for segment in segments {
            numbered += &format!("${}{}", parts.len(), &segment[2..]);
            parts.push(self.operand(&segment[..1], operands, depth));
        }
        // There `and` and `or` can go on after an error on their left, and a conditional cannot.
        if matches!(&parts[..], [_, right] if compares_with_an_error(right)) && template.starts_with("{B}") {
            numbered.truncate(numbered.find(" ~ ").unwrap_or(numbered.len()));
        }
        Piece::new(numbered, parts)
    }

    fn operand(&mut self, letter: &str, operands: &Operands, depth: usize) -> Piece {
        let kind = match letter {
            "W" => return self.small_whole_number(depth),
            "I" => return self.index(depth),
            "N" => Type::Number,
            "B" => Type::Boolean,
            "T" => Type::Text,
            "C" => Type::Character,
            "M" => Type::Number.list(),
            "R" => operands.result.clone(),
            "E" => operands.element.clone(),
            "L" => operands.element.clone().list(),
            "K" => operands.key.clone(),
            "V" => operands.mapped.clone(),
            "D" => Type::Dictionary(operands.key.clone().into(), operands.mapped.clone().into()),
            _ => unreachable!("no operand is called {letter}"),
        };
        self.expression(&kind, depth)
    }

    /// From 0 to 4.
    pub(super) fn small_whole_number(&mut self, depth: usize) -> Piece {
        let piece = match self.random.usize(..6) {
            0 => Piece::new("$0 and 3", [self.expression(&Type::Number, depth)]),
            1 => Piece::new("$0.Length % 5", [self.expression(&Type::Number.list(), depth)]),
            _ => Piece::text(self.random.usize(..5).to_string()),
        };
        piece.reducible_to("2".into())
    }

    /// A position in a list of two.
    pub(super) fn index(&mut self, depth: usize) -> Piece {
        let piece = match self.random.usize(..4) {
            0 => Piece::new("$0 and 1", [self.expression(&Type::Number, depth)]),
            _ => Piece::text(self.pick(&["0", "0", "0", "-1", "-1", "1", "0.5", "-1.5"])),
        };
        piece.reducible_to("0".into())
    }
}

fn compares_with_an_error(operand: &Piece) -> bool {
    let text = operand.spell(Spelling::First);
    ["is Error", "IndexOutOfRange", "KeyNotFound", "InvalidNumber"].iter().any(|comparison| text.contains(comparison))
}
