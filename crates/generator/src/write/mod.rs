//! Writes one program. Code only uses what was written before it, and every program ends.

mod calls;
mod exact;
mod expressions;
mod flat;
mod kernels;
mod literals;
mod loops;
mod methods;
mod mistakes;
mod operations;
mod records;
mod shorthands;
mod statements;
mod tables;
mod texts;
mod updates;
mod vectors;

use fastrand::Rng;

use crate::piece::Piece;
use crate::program::Program;
use crate::types::{Access, Effects, Method, Record, RecordId, Type};
use crate::worker::Route;

pub(crate) use statements::{CODE_LINE, FAILED_CHECK};

const SUPPORT: [(&str, &str); 10] = [
    ("Gauge", include_str!("../../support/Gauge.strict")),
    ("Meter", include_str!("../../support/Meter.strict")),
    ("Kit", include_str!("../../support/Kit.strict")),
    ("Mapping", include_str!("../../support/Mapping.strict")),
    ("Measure", include_str!("../../support/Measure.strict")),
    ("Ruler", include_str!("../../support/Ruler.strict")),
    ("Scale", include_str!("../../support/Scale.strict")),
    ("Shade", include_str!("../../support/Shade.strict")),
    ("Slot", include_str!("../../support/Slot.strict")),
    ("Tree", include_str!("../../support/Tree.strict")),
];

struct Writer {
    random: Rng,
    records: Vec<Record>,
    methods: Vec<Method>,
    /// The few types that this program is mostly about, so that its values meet each other.
    favourites: Vec<Type>,
    /// The types for which `Cast` has a method.
    casts: Vec<Type>,
    constants: Vec<Variable>,
    names: usize,
    uses_flat_types: bool,
    /// The file `Dot`, if the program has it.
    dot: Option<Piece>,
    /// How many more places for a mistake to pass before making it.
    places_before_mistake: Option<usize>,
    scope: Scope,
}

/// The method being written.
#[derive(Clone)]
struct Scope {
    owner: Option<RecordId>,
    /// Whether the method may assign the members of its instance.
    instance: Access,
    result: Option<Type>,
    variables: Vec<Variable>,
    effects: Effects,
    /// The type tests that the current line lies under.
    guards: usize,
    /// How often the current line may run in one call.
    rounds: usize,
    cost: usize,
}

#[derive(Clone)]
struct Variable {
    /// In each spelling.
    names: [String; 2],
    kind: Type,
    access: Access,
}

impl Variable {
    fn new(name: &str, kind: &Type, access: Access) -> Variable {
        Variable { names: [name.into(), name.into()], kind: kind.clone(), access }
    }

    fn piece(&self) -> Piece {
        Piece::text(self.names.join(" ~ "))
    }
}

impl Scope {
    fn new(owner: Option<RecordId>, effects: Effects) -> Scope {
        Scope {
            owner,
            instance: Access::Fixed,
            result: None,
            variables: Vec::new(),
            effects,
            guards: 0,
            rounds: 1,
            cost: 0,
        }
    }
}

pub(crate) fn program(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let mut writer = Writer {
        places_before_mistake: Some(random.usize(..12)),
        random,
        records: Vec::new(),
        methods: Vec::new(),
        favourites: vec![Type::Number, Type::Text, Type::Number.list()],
        casts: Vec::new(),
        constants: Vec::new(),
        names: 0,
        uses_flat_types: false,
        dot: None,
        scope: Scope::new(None, Effects::Pure),
    };
    let mut files = Vec::new();
    for record in (0..writer.pick(&[1, 1, 1, 2, 2, 3])).map(RecordId) {
        writer.add_favourite();
        files.push((record.to_string(), writer.record(record).removable()));
        writer.favourites.push(Type::Record(record));
    }
    writer.add_favourite();
    writer.add_favourite();
    files.push(("Main".into(), writer.main()));
    if writer.uses_flat_types {
        files.extend(writer.flat_types());
    }
    files.extend(writer.dot.take().map(|dot| ("Dot".into(), dot)));
    let casts = writer.casts.iter().enumerate().map(|(number, kind)| format!("As{number}(given {kind}) = given"));
    files.push(("Cast".into(), Piece::lines(casts.map(|line| Piece::text(line).removable()).collect::<Vec<_>>())));
    files.extend(SUPPORT.map(|(name, text)| (name.into(), support(text))));
    let (type_names, files) = files.into_iter().unzip();
    let routes = match writer.random.usize(..16) {
        0 => vec![Route::Unoptimised, Route::Optimised, Route::Threads],
        1..=7 => vec![Route::Optimised],
        _ => vec![Route::Threads],
    };
    Program { type_names, files, routes }
}

fn support(text: &str) -> Piece {
    Piece::lines(text.lines().map(|line| Piece::text(line).removable()).collect::<Vec<_>>()).removable()
}

impl Writer {
    fn one_in(&mut self, times: usize) -> bool {
        self.random.usize(..times) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn pick_any<T>(&mut self, choices: Vec<T>) -> Option<T> {
        self.random.choice(choices)
    }

    /// Tries until `attempt` finds what it needs in scope.
    fn retry<T>(&mut self, mut attempt: impl FnMut(&mut Writer) -> Option<T>) -> T {
        loop {
            if let Some(found) = attempt(self) {
                return found;
            }
        }
    }

    /// No name is used twice in a program, so none hides another.
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, stem: &str, kind: &Type, access: Access) -> String {
        let name = self.name(stem);
        self.scope.variables.push(Variable::new(&name, kind, access));
        name
    }

    fn variable(&mut self, fits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        self.pick_any(self.scope.variables.iter().filter(|variable| fits(variable)).cloned().collect())
    }

    /// Forgets what `write` declares.
    fn nested<T>(&mut self, write: impl FnOnce(&mut Writer) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = Scope { cost: self.scope.cost, ..outer };
        written
    }

    /// For operands that two spellings evaluate before and after they read a variable.
    fn without_mutation<T>(&mut self, write: impl FnOnce(&mut Writer) -> T) -> T {
        self.nested(|writer| {
            writer.scope.effects = writer.scope.effects.min(Effects::Logs);
            write(writer)
        })
    }

    fn any_type(&mut self) -> Type {
        match self.random.usize(..10) {
            0 => Type::Number,
            1 => self.pick(&[Type::Boolean, Type::Boolean, Type::Character]),
            _ => self.favourites[self.random.usize(..self.favourites.len())].clone(),
        }
    }

    fn any_record(&mut self) -> Option<RecordId> {
        self.random.choice(0..self.records.len()).map(RecordId)
    }

    fn add_favourite(&mut self) {
        let (inner, record) = (self.any_type(), self.any_record());
        let plain = self.pick(&[Type::Number, Type::Boolean, Type::Number.list()]);
        let kind = match (self.random.usize(..12), record) {
            (0..=2, _) => {
                let other = self.any_type();
                Type::Dictionary(self.pick(&[Type::Text, Type::Number, other]).into(), inner.into())
            }
            (3, _) => Type::Labelled(plain.into()),
            (4, Some(record)) => Type::Optional(record),
            (5, Some(record)) if self.records[record.0].members.len() > 1 => Type::TextOr(Type::Record(record).into()),
            (5 | 6, _) => Type::TextOr(plain.into()),
            (7, _) => self.pick(&[Type::Measure, Type::Gauge, Type::Tree]),
            (8, _) => Type::Slot(inner.into()),
            _ => inner.list(),
        };
        self.favourites.push(kind);
    }
}
