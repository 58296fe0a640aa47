//! The kinds of generated method. Each is written in Strict, Lua and Python, and in Rust for the expected values.

use std::array;

use super::value::Value;
use super::{METHODS_PER_FILE, TESTS_PER_METHOD};

const WORDS: [&str; 8] = ["amber", "birch", "cedar", "dune", "elm", "fjord", "granite", "heather"];

/// Each file takes a run of these, so neighbouring files differ in shape as well as in their numbers.
const KINDS: [fn(&mut Dice) -> Method; 12] = [
    polynomial,
    grade,
    sum_of_multiples,
    greeting,
    weighted_sum,
    is_between,
    halvings,
    shifted,
    limited,
    echoed,
    count_above,
    label,
];

pub fn of_file(file: usize, files: usize) -> Vec<Method> {
    let mut dice = Dice(file as u64);
    let mut methods = vec![scaled(file, &mut dice), borrowed((file + 1) % files, &mut dice)];
    let kinds = KINDS.iter().cycle().skip(file % KINDS.len()).take(METHODS_PER_FILE - methods.len());
    methods.extend(kinds.map(|kind| kind(&mut dice)));
    methods
}

/// A method of one parameter, whose type follows from its name: `number`, `text` or `numbers`.
pub struct Method {
    name: &'static str,
    strict_body: String,
    lua_body: String,
    python_body: String,
    tests: Tests,
}

/// Arguments with their results.
type Tests = [(Value, Value); TESTS_PER_METHOD];

impl Method {
    fn parameter(&self) -> &'static str {
        match self.tests[0].0 {
            Value::Number(_) => "number",
            Value::Boolean(_) => "boolean",
            Value::Text(_) => "text",
            Value::Numbers(_) => "numbers",
        }
    }

    fn result_type(&self) -> &'static str {
        match self.tests[0].1 {
            Value::Number(_) => "Number",
            Value::Boolean(_) => "Boolean",
            Value::Text(_) => "Text",
            Value::Numbers(_) => "Numbers",
        }
    }

    pub fn strict(&self) -> String {
        let mut text = format!("{}({}) {}\n", self.name, self.parameter(), self.result_type());
        for (argument, result) in &self.tests {
            let call = format!("{}({})", self.name, argument.strict());
            text += &match result {
                Value::Boolean(true) => format!("\t{call}\n"),
                _ => format!("\t{call} is {}\n", result.strict()),
            };
        }
        text.extend(self.strict_body.lines().map(|line| format!("\t{line}\n")));
        text
    }

    pub fn lua_function(&self) -> String {
        format!("function unit.{}({})\n{}\nend\n", self.name, self.parameter(), self.lua_body)
    }

    pub fn python_function(&self) -> String {
        let body: String = self.python_body.lines().map(|line| format!("\t{line}\n")).collect();
        format!("def {}({}):\n{body}", self.name, self.parameter())
    }

    pub fn python_test(&self) -> String {
        let line = |(argument, result): &(Value, Value)| {
            format!("\tassert unit.{}({}) == {}\n", self.name, argument.python(), result.python())
        };
        format!("def test_{}():\n{}", self.name, self.tests.iter().map(line).collect::<String>())
    }

    pub fn lua_asserts(&self) -> String {
        let line = |(argument, result): &(Value, Value)| {
            let call = format!("unit.{}({})", self.name, argument.lua());
            match result {
                Value::Numbers(_) => format!("assert(same({call}, {}))\n", result.lua()),
                _ => format!("assert({call} == {})\n", result.lua()),
            }
        };
        self.tests.iter().map(line).collect()
    }
}

/// A fixed random sequence (Knuth's linear congruence), so that the project is the same everywhere.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (self.0 >> 33) as i64 % (high - low + 1)
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.roll(0, WORDS.len() as i64 - 1) as usize]
    }

    /// One argument from each third of 1 to 30, which reaches most branches.
    fn number_tests(&mut self, result: impl Fn(i64) -> Value) -> Tests {
        array::from_fn(|test| {
            let number = test as i64 * 10 + self.roll(1, 10);
            (Value::Number(number), result(number))
        })
    }

    fn text_tests(&mut self, result: impl Fn(&str) -> Value) -> Tests {
        let first = self.roll(0, WORDS.len() as i64 - 1) as usize;
        array::from_fn(|test| {
            let word = WORDS[(first + test) % WORDS.len()];
            (Value::Text(word.to_owned()), result(word))
        })
    }

    fn list_tests(&mut self, result: impl Fn(&[i64]) -> Value) -> Tests {
        array::from_fn(|test| {
            let numbers: Vec<i64> = (0..test + 2).map(|_| self.roll(0, 40)).collect();
            let result = result(&numbers);
            (Value::Numbers(numbers), result)
        })
    }
}

/// The factor and offset of a file's `Scaled`, which the file that calls it must know too.
fn scale_of(file: usize) -> (i64, i64) {
    (file as i64 % 7 + 2, file as i64 + 1)
}

fn scaled(file: usize, dice: &mut Dice) -> Method {
    let (factor, offset) = scale_of(file);
    Method {
        name: "Scaled",
        strict_body: format!("number * {factor} + {offset}"),
        lua_body: format!("return number * {factor} + {offset}"),
        python_body: format!("return number * {factor} + {offset}"),
        tests: dice.number_tests(|number| Value::Number(number * factor + offset)),
    }
}

fn borrowed(lender: usize, dice: &mut Dice) -> Method {
    let (factor, offset) = scale_of(lender);
    let step = dice.roll(1, 9);
    Method {
        name: "Borrowed",
        strict_body: format!("Unit{lender}.Scaled(number + {step}) - number"),
        lua_body: format!("return units[{lender}].Scaled(number + {step}) - number"),
        python_body: format!("return unit{lender}.Scaled(number + {step}) - number"),
        tests: dice.number_tests(|number| Value::Number((number + step) * factor + offset - number)),
    }
}

fn polynomial(dice: &mut Dice) -> Method {
    let (factor, modulus) = (dice.roll(2, 9), dice.roll(50, 99));
    Method {
        name: "Polynomial",
        strict_body: format!("let square = number * number\n(square + {factor} * number) % {modulus}"),
        lua_body: format!("local square = number * number\nreturn (square + {factor} * number) % {modulus}"),
        python_body: format!("square = number * number\nreturn (square + {factor} * number) % {modulus}"),
        tests: dice.number_tests(|number| Value::Number((number * number + factor * number) % modulus)),
    }
}

fn grade(dice: &mut Dice) -> Method {
    let (low, high) = (dice.roll(8, 12), dice.roll(18, 22));
    let grade = |number| match number {
        _ if number < low => "low",
        _ if number < high => "middle",
        _ => "high",
    };
    Method {
        name: "Grade",
        strict_body: format!("if number < {low}\n\treturn \"low\"\nnumber < {high} then \"middle\" else \"high\""),
        lua_body: format!(
            "if number < {low} then return \"low\" end\nreturn number < {high} and \"middle\" or \"high\""
        ),
        python_body: format!("if number < {low}:\n\treturn 'low'\nreturn 'middle' if number < {high} else 'high'"),
        tests: dice.number_tests(|number| Value::Text(grade(number).to_owned())),
    }
}

fn sum_of_multiples(dice: &mut Dice) -> Method {
    let divisor = dice.roll(2, 5);
    Method {
        name: "SumOfMultiples",
        strict_body: format!("for number\n\tif index % {divisor} is 0\n\t\tindex"),
        lua_body: format!(
            "local sum = 0\nfor index = 0, number - 1 do\nif index % {divisor} == 0 then sum = sum + index end\nend\n\
             return sum"
        ),
        python_body: format!("return sum(index for index in range(number) if index % {divisor} == 0)"),
        tests: dice.number_tests(|number| Value::Number((0..number).filter(|index| index % divisor == 0).sum())),
    }
}

fn greeting(dice: &mut Dice) -> Method {
    let word = dice.word();
    Method {
        name: "Greeting",
        strict_body: format!("\"{word}, \" + text.Upper + \"!\""),
        lua_body: format!("return \"{word}, \" .. text:upper() .. \"!\""),
        python_body: format!("return '{word}, ' + text.upper() + '!'"),
        tests: dice.text_tests(|text| Value::Text(format!("{word}, {}!", text.to_uppercase()))),
    }
}

fn weighted_sum(dice: &mut Dice) -> Method {
    let first = dice.roll(1, 9);
    Method {
        name: "WeightedSum",
        strict_body: format!("for numbers\n\tvalue * (index + {first})"),
        lua_body: format!(
            "local sum = 0\nfor index = 1, #numbers do sum = sum + numbers[index] * (index + {}) end\nreturn sum",
            first - 1
        ),
        python_body: format!("return sum(value * (index + {first}) for index, value in enumerate(numbers))"),
        tests: dice
            .list_tests(|numbers| Value::Number(numbers.iter().zip(first..).map(|(each, weight)| each * weight).sum())),
    }
}

fn is_between(dice: &mut Dice) -> Method {
    let (low, high) = (dice.roll(5, 11), dice.roll(20, 25));
    Method {
        name: "IsBetween",
        strict_body: format!("number >= {low} and number <= {high}"),
        lua_body: format!("return number >= {low} and number <= {high}"),
        python_body: format!("return number >= {low} and number <= {high}"),
        tests: dice.number_tests(|number| Value::Boolean((low..=high).contains(&number))),
    }
}

fn halvings(dice: &mut Dice) -> Method {
    let limit = dice.roll(1, 4);
    Method {
        name: "Halvings",
        strict_body: format!(
            "mutable rest = number\nmutable rounds = 0\nfor as long as rest > {limit}\n\trest = rest / 2\n\
             \trounds = rounds + 1\nrounds"
        ),
        lua_body: format!(
            "local rest, rounds = number, 0\nwhile rest > {limit} do\nrest = rest / 2\nrounds = rounds + 1\nend\n\
             return rounds"
        ),
        python_body: format!(
            "rest, rounds = number, 0\nwhile rest > {limit}:\n\trest = rest / 2\n\trounds = rounds + 1\nreturn rounds"
        ),
        tests: dice.number_tests(|number| Value::Number((0..8).filter(|round| number > limit << round).count() as i64)),
    }
}

fn shifted(dice: &mut Dice) -> Method {
    let step = dice.roll(1, 50);
    Method {
        name: "Shifted",
        strict_body: format!("for numbers\n\tvalue + {step}"),
        lua_body: format!(
            "local result = {{}}\nfor index = 1, #numbers do result[index] = numbers[index] + {step} end\nreturn result"
        ),
        python_body: format!("return [value + {step} for value in numbers]"),
        tests: dice.list_tests(|numbers| Value::Numbers(numbers.iter().map(|number| number + step).collect())),
    }
}

fn limited(dice: &mut Dice) -> Method {
    let (low, high) = (dice.roll(8, 12), dice.roll(18, 22));
    Method {
        name: "Limited",
        strict_body: format!("if number < {low}\n\t{low}\nelse if number > {high}\n\t{high}\nelse\n\tnumber"),
        lua_body: format!(
            "if number < {low} then return {low} elseif number > {high} then return {high} else return number end"
        ),
        python_body: format!("if number < {low}:\n\treturn {low}\nif number > {high}:\n\treturn {high}\nreturn number"),
        tests: dice.number_tests(|number| Value::Number(number.clamp(low, high))),
    }
}

fn echoed(dice: &mut Dice) -> Method {
    let count = dice.roll(2, 4);
    Method {
        name: "Echoed",
        strict_body: format!("for {count}\n\ttext + index"),
        lua_body: format!(
            "local result = \"\"\nfor index = 0, {} do result = result .. text .. index end\nreturn result",
            count - 1
        ),
        python_body: format!("return ''.join(text + str(index) for index in range({count}))"),
        tests: dice.text_tests(|text| Value::Text((0..count).map(|index| format!("{text}{index}")).collect())),
    }
}

fn count_above(dice: &mut Dice) -> Method {
    let limit = dice.roll(10, 30);
    Method {
        name: "CountAbove",
        strict_body: format!("for numbers\n\tif value > {limit}\n\t\t1"),
        lua_body: format!(
            "local count = 0\nfor index = 1, #numbers do\nif numbers[index] > {limit} then count = count + 1 end\nend\n\
             return count"
        ),
        python_body: format!("return sum(1 for value in numbers if value > {limit})"),
        tests: dice.list_tests(|numbers| Value::Number(numbers.iter().filter(|&&each| each > limit).count() as i64)),
    }
}

fn label(dice: &mut Dice) -> Method {
    let margin = dice.roll(1, 20);
    Method {
        name: "Label",
        strict_body: format!("let width = text.Length + {margin}\ntext + \":\" + width"),
        lua_body: format!("local width = #text + {margin}\nreturn text .. \":\" .. width"),
        python_body: format!("width = len(text) + {margin}\nreturn text + ':' + str(width)"),
        tests: dice.text_tests(|text| Value::Text(format!("{text}:{}", text.len() as i64 + margin))),
    }
}
