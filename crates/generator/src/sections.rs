//! Test sections of every shape, in every kind of method. A true one must pass, and with any one claim made false,
//! that very line must fail.

use fastrand::Rng;

use crate::program::Sources;

/// Stands for the number that a claim expects, which follows it.
const CLAIM: char = '§';
const FILE: &str = "Subject";
/// What `Main` logs: the line of the method's code, and nothing of its tests.
pub(crate) const LOGGED_BY_CODE: &str = "code\n";

const COUNTER: &str = "\
mutable Count = 0
Advance
	Count = Count + 1
Next Number
	Counter.Next is 1
	Count = Count + 1
	Count
";

const HELPERS: &str = "\
Half(number) Number
	Half(4) is 2
	number / 2
IsTwice(half Number, number) = Half(number) is half
Accept(number)
	number > 0
";

/// A kind of method: its header, a call of itself that gives 7 if it has a result, its code, and how `Main` calls it.
struct Kind {
    header: &'static str,
    own_call: &'static str,
    code: &'static str,
    call: &'static str,
}

#[rustfmt::skip]
const KINDS: &[Kind] = &[
    Kind { header: "Tested(number) Number", own_call: "Tested(6)", code: "logger.Log(\"code\")\nnumber + 1", call: "ignore(Subject.Tested(1))" },
    Kind { header: "Tested Number", own_call: "Tested", code: "logger.Log(\"code\")\n7", call: "ignore(Subject.Tested)" },
    Kind { header: "Tested(generic) Generic", own_call: "Tested(7)", code: "logger.Log(\"code\")\ngeneric", call: "ignore(Subject.Tested(\"a\"))" },
    Kind { header: "Tested(number) Number slow", own_call: "Tested(6)", code: "logger.Log(\"code\")\nnumber + 1", call: "ignore(Subject.Tested(1))" },
    Kind { header: "+(number) Number", own_call: "(Subject + 7)", code: "logger.Log(\"code\")\nnumber", call: "ignore(Subject + 1)" },
    Kind { header: "Tested(text)", own_call: "", code: "logger.Log(text)", call: "Subject.Tested(\"code\")" },
    Kind { header: "Tested(text) slow", own_call: "", code: "logger.Log(text)", call: "Subject.Tested(\"code\")" },
    Kind { header: "Tested", own_call: "", code: "logger.Log(\"code\")", call: "Subject.Tested" },
    Kind { header: "Run", own_call: "", code: "logger.Log(\"code\")", call: "Subject.Run" },
    Kind { header: "Tested", own_call: "", code: "", call: "logger.Log(\"code\")" },
    Kind { header: "Tested slow", own_call: "", code: "", call: "logger.Log(\"code\")" },
];

/// `@` is an expression that gives 7, and `#` makes names differ.
const SHAPES: &[&str] = &[
    "@ is §7",
    "not (@ is not §7)",
    "IsTwice(§7, 2 * @)",
    "@ > 0 and @ is §7",
    "(@ > 0 then @ else 0) is §7",
    "(@, 1) is (§7, 1)",
    "let a# = @\na# is §7",
    "a# = @\na# is §7\na# + 1 is §8",
    "constant a# = 7\n@ is a# + §0",
    "let a# = @\nlet b# = a# + 1\nlet holds# = b# is §8\nholds#",
    "mutable a# = @\na# is §7",
    "mutable a# = 0\na# = a# + @\na# is §7\na# = a# * 2\na# is §14",
    "mutable a# = Numbers\na#.Add(@)\na#.Add(1)\na#.Sum is §8",
    "mutable a# = Numbers(0)\na#(0) = @\na#.First is §7",
    "mutable a# = Counter\nfor @\n\ta#.Advance\na#.Count is §7",
    "mutable a# = Counter\na#.Next is §1\na#.Next is §2\nlet b# = a#.Count\na#.Advance\nb# is §2",
    "mutable a# = 0\nfor as long as a# < @\n\ta# = a# + 1\na# is §7",
    "mutable a# = 0\nfor as long as a# < 2\n\ta# = a# + 1\n\t@ is §7",
    "mutable a# = 0\nif @ > 0\n\ta# = 3\na# is §3",
    "mutable a# = 0\nfor step# in (1, 2)\n\ta# = a# + step#\n\t@ is §7\na# is §3",
    "mutable a# = 1\na# = 2\nfor any b# Number with Step 1 and value.Absolute < 99\n\ta# * b# + @ - 2 * b# is §7",
    "let a#, b# = (@, 1)\na# + b# is §8",
    "let a# = for 2\n\t@ > 0\na#.Count(true) is §2",
    "let a# = for all 2\n\t@ > 0\na# and @ is §7",
    "for all a# in (1, 2)\n\t@ is §7",
    "@ is §7 then true else None",
    "Accept(@)\n@ is §7",
    "ignore(@)\n@ is §7",
    "if @ > 0\n\t@ is §7",
    "if @ < 0\n\tAccept(1)\nelse\n\t@ is §7",
    "if @ is\n\t7 then @ is §7\n\telse false",
    "if 1 is\n\t1 then Accept(1)\n@ is §7",
    "for 1\n\t@ is §7",
    "for 3\n\t@ is §7\n\tAccept(1)",
    "for given#, wanted# in ((1, 8), (2, 9))\n\t@ + given# - wanted# is §0",
    "for a# in (1, 2)\n\tif a# is\n\t\t1 then @ is §7\n\t\t2 then @ + a# is §9\n\t@ is §7",
    "for a# in (1, 2)\n\tfor b# in 2\n\t\tif b# > 0\n\t\t\t@ is §7",
    "for any a# Boolean\n\tif (a# or true) is\n\t\ttrue then @ is §7\n\t@ is §7",
    "for any a# Numbers\n\tmutable b# = Counter\n\tfor a#\n\t\tb#.Advance\n\tb#.Count - a#.Length + @ is §7",
    "accepts\n\tHalf(1)\n@ is §7",
];

/// For slow methods. They are marked as tests, or stand alone.
const SHAPES_WITH_FILES: &[&str] = &[
    "File(\"#.txt\").Write(@ to Text)\nFile(\"#.txt\").ReadText to Number is §7",
    "let a# = File(\"#.txt\")\na#.Write(\"\")\na#.Append(\"1\")\na#.Length is §1\na#.Append(\"2\")\na#.Length is §2",
];

/// One method with its test section, among the types that it needs.
pub struct Section {
    /// Still with the marks of its claims.
    subject: String,
    call: &'static str,
    /// Which of the claims is made false.
    falsified: usize,
}

impl Section {
    pub fn generate(seed: u64) -> Section {
        let mut random = Rng::with_seed(seed);
        let kind = &KINDS[random.usize(..KINDS.len())];
        let mut lines = Vec::new();
        for number in 0..random.usize(1..=4) {
            let mut shape = SHAPES[random.usize(..SHAPES.len())].to_owned();
            if kind.header.ends_with("slow") && random.usize(..3) == 0 {
                shape = SHAPES_WITH_FILES[random.usize(..SHAPES_WITH_FILES.len())].to_owned();
                if !kind.code.is_empty() {
                    shape = format!("for 1\n{}", indented(&shape));
                }
            }
            let own_call = Some(kind.own_call).filter(|call| !call.is_empty() && random.bool());
            let seven = own_call.unwrap_or(["Half(14)", "Subject.Half(14)", "(3, 4).Sum"][random.usize(..3)]);
            lines.push(shape.replace('@', seven).replace('#', &number.to_string()));
        }
        lines.extend(Some(kind.code.to_owned()).filter(|code| !code.is_empty()));
        let members = ["", "has name Text\n", "mutable level = 0\n"][random.usize(..3)];
        let subject = format!("{members}{HELPERS}{}\n{}\n", kind.header, indented(&lines.join("\n")));
        let falsified = random.usize(..subject.matches(CLAIM).count());
        Section { subject, call: kind.call, falsified }
    }

    pub fn true_sources(&self) -> Sources {
        self.sources(&self.subject)
    }

    /// With the place of the Boolean line that is false.
    pub fn false_sources(&self) -> (Sources, String) {
        let (mark, _) = self.subject.match_indices(CLAIM).nth(self.falsified).expect("it is one of the claims");
        let (before, after) = self.subject.split_at(mark);
        let names_claim = before.rsplit('\t').next().is_some_and(|line| line.starts_with("let "));
        let line = before.lines().count() + usize::from(names_claim);
        (self.sources(&format!("{before}9{after}")), format!("{FILE}.strict:{line}"))
    }

    fn sources(&self, subject: &str) -> Sources {
        Sources(vec![
            (format!("{FILE}.strict"), subject.replace(CLAIM, "")),
            ("Counter.strict".into(), COUNTER.into()),
            ("Main.strict".into(), format!("Run\n\t{}\n", self.call)),
        ])
    }
}

fn indented(lines: &str) -> String {
    format!("\t{}", lines.replace('\n', "\n\t"))
}
