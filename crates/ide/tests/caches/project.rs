//! A generated project whose types depend on one another in every way that the language offers.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use strict_project::{Caching, Entry, Status};
use tempfile::TempDir;

pub const TYPES: usize = 7;
pub const METHODS: usize = 3;
pub const FOLDERS: [&str; 4] = ["", "Near", "Near/Deep", "Other"];

const SHARED: [(&str, &str); 4] = [
    ("Shape.strict", "Area Number\n"),
    ("Ruler.strict", "Measure(source Shape) Number\n\tMeasure(Type6(0)) >= 0\n\tsource.Area\n"),
    ("Slot.strict", "has generic\nTotal Number\n\tSlot(Type6(0)).Total >= 0\n\tgeneric.Area\n"),
    (
        "Main.strict",
        "Run Number\n\tlet sum = Type0.Step0 + Type1.Step1 + Ruler.Measure(Type2(1)) + Type3.Spin(3)\n\tsum % 100\n",
    ),
];

#[derive(Clone)]
pub struct Type {
    pub number: usize,
    /// The default of its member, its constant, its area, and the default of a parameter.
    pub values: [u32; 4],
    pub member: &'static str,
    /// The type of a second member, to which unknown names are forwarded.
    pub inner: Option<usize>,
    pub own_text: bool,
    pub spins_to: usize,
    pub blank_lines: usize,
    pub short: String,
    /// Each with the result that its test expects.
    pub methods: [(String, String); METHODS],
}

impl Type {
    pub fn new(number: usize, rng: &mut Rng) -> Type {
        Type {
            number,
            values: [(); 4].map(|()| rng.u32(1..8)),
            member: rng.choice(["amount", "quantity"]).unwrap(),
            inner: later(number, rng).filter(|_| rng.bool()),
            own_text: rng.bool(),
            spins_to: rng.usize(..TYPES),
            blank_lines: 0,
            short: expression(number, rng),
            methods: [(); METHODS].map(|()| (expression(number, rng), "0".into())),
        }
    }

    pub fn text(&self) -> String {
        let Type { number, values: [default, limit, area, factor], member, spins_to, short, .. } = self;
        let mut text = format!("has Shape\nhas {member} = {default}\n");
        text.extend(self.inner.map(|inner| format!("has inner = Type{inner}(2)\n")));
        text += &format!("constant Limit = {limit}\nconstant Mark{number} = {area}\n{}", "\n".repeat(self.blank_lines));
        text += &format!("Area Number\n\tType{number}(1).Area > 0\n\t{member} * {area}\nShort = {short}\n");
        text += &format!("Scaled(number, factor = {factor}) Number\n\tScaled(0) is 0\n\tnumber * factor\n");
        text += &format!(
            "Spin(number) Number\n\tSpin(0) > 0\n\tnumber < 1 then Limit else Type{spins_to}.Spin(number - 1) + 1\n"
        );
        text += &format!("Pick Number or Text\n\tPick is not 0\n\t{limit} > 4 then \"many\" else {limit}\n");
        // Both fail once the other type's constant has passed 7.
        let bound = format!("Type{spins_to}.Limit");
        text += &format!("Small(number) Boolean\n\tfor row in Range(5, {bound} + 6)\n\t\tSmall(row - 5)\n");
        text += &format!("\tfor any flag Boolean\n\t\tSmall(flag then {bound} else 0)\n\tnumber < 8\n");
        if self.own_text {
            text +=
                &format!("to Text\n\t(Type{number}(1) to Text) is not \"\"\n\t\"{}\"\n", "x".repeat(*factor as usize));
        }
        for (position, (body, expected)) in self.methods.iter().enumerate() {
            text += &format!("Step{position} Number\n\tStep{position} is {expected}\n\t{body}\n");
        }
        text
    }
}

fn later(number: usize, rng: &mut Rng) -> Option<usize> {
    (number + 1 < TYPES).then(|| rng.usize(number + 1..TYPES))
}

/// A Number that mostly depends on a later type.
pub fn expression(number: usize, rng: &mut Rng) -> String {
    let Some(other) = later(number, rng) else { return rng.u32(1..9).to_string() };
    let other = format!("Type{other}");
    match rng.u32(..17) {
        0 => rng.u32(1..9).to_string(),
        1 => format!("{other}.Limit"),
        2 => format!("{other}.Area"),
        3 => format!("{other}.Scaled(2)"),
        4 => format!("(({other}(1), {other}(2)) to Text).Length"),
        5 => format!("{other}(1).Code.Length + ({other}(1) to Text).Length"),
        6 => format!("Ruler.Measure({other}(2))"),
        7 => format!("Slot({other}(3)).Total"),
        8 => format!("File(\"data/{}.txt\").Exists then File(\"data/0.txt\").ReadText.Length else 0", rng.u32(..3)),
        9 => "Directory.Files(\"data\").Length".into(),
        10 => format!("{other}.Spin(4)"),
        11 => format!("{other}.Pick is Text then 1 else 2"),
        12 => format!("{other}.Short"),
        13 => "Colour.Green".into(),
        _ => format!("{other}.Step{} + 1", rng.usize(..METHODS)),
    }
}

pub struct Project {
    folder: TempDir,
    pub types: BTreeMap<PathBuf, Type>,
}

impl Project {
    /// All of its tests pass.
    pub fn new(rng: &mut Rng) -> Project {
        let mut project = Project { folder: TempDir::new().unwrap(), types: BTreeMap::new() };
        for folder in FOLDERS.into_iter().chain([".git", "data"]) {
            fs::create_dir_all(project.root().join(folder)).unwrap();
        }
        let others = [("Colour.strict", "constant Red\nconstant Green\n"), ("data/0.txt", "abc")];
        for (name, text) in SHARED.into_iter().chain(others) {
            fs::write(project.root().join(name), text).unwrap();
        }
        for number in 0..TYPES {
            let path = project.path(rng.choice(FOLDERS).unwrap(), number);
            project.save(path, Type::new(number, rng));
        }
        for (path, mended) in project.mended() {
            project.save(path, mended);
        }
        let report = crate::test(project.root(), Caching::Off);
        assert_eq!(report.counts.faults(), 0, "{:#?}", crate::verdicts(&report));
        project
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, folder: &str, number: usize) -> PathBuf {
        self.root().join(folder).join(format!("Type{number}.strict"))
    }

    pub fn save(&mut self, path: PathBuf, ty: Type) {
        fs::write(&path, ty.text()).unwrap();
        self.types.insert(path, ty);
    }

    /// The types with failed tests, now expecting what they got.
    pub fn mended(&self) -> BTreeMap<PathBuf, Type> {
        let mut mended = BTreeMap::new();
        for file in crate::test(self.root(), Caching::Off).files {
            for entry in &file.entries {
                if let Entry::Test(test) = entry
                    && let (Status::Failed(failure), Some(step)) = (&test.status, test.method.strip_prefix("Step"))
                    && failure.got.parse::<f64>().is_ok()
                {
                    let ty =
                        mended.entry(PathBuf::from(&file.path)).or_insert_with_key(|path| self.types[path].clone());
                    ty.methods[step.parse::<usize>().unwrap()].1 = failure.got.clone();
                }
            }
        }
        mended
    }
}
