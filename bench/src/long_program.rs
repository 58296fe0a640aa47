//! Generates a program of about 1,000 lines, all reachable from `Run`, and its twin in C.

use std::path::Path;
use std::{fs, io};

pub const ENTRY: &str = "Long.strict";
pub const C_TWIN: &str = "twin.c";
const PARTS: u32 = 28;
/// What each method's test gives it.
const TESTED: u32 = 7;

/// A method from a whole number to a whole number. `K` in its bodies stands for a number that differs in each part.
struct Kind {
    name: &'static str,
    strict: &'static str,
    c: &'static str,
    result: fn(u32, u32) -> u32,
}

const KINDS: [Kind; 5] = [
    Kind {
        name: "Graded",
        strict: "if number > K * 3\n\treturn number - K\nif number > K\n\treturn number * 2\nnumber + K",
        c: "if (number > K * 3) return number - K;\nif (number > K) return number * 2;\nreturn number + K;",
        result: |number, k| match number {
            _ if number > k * 3 => number - k,
            _ if number > k => number * 2,
            _ => number + k,
        },
    },
    Kind {
        name: "Multiples",
        strict: "for number\n\tif index % K is 0\n\t\tindex",
        c: "long total = 0;\nfor (long index = 0; index < number; index++)\n  if (index % K == 0) total += index;\n\
            return total;",
        result: |number, k| (0..number).filter(|index| index % k == 0).sum(),
    },
    Kind {
        name: "Halvings",
        strict: "mutable rest = number * K\nmutable count = 0\nfor as long as rest > 1\n\trest = rest / 2\n\
                 \tcount = count + 1\ncount",
        c: "double rest = number * K;\nlong count = 0;\nwhile (rest > 1) {\n  rest /= 2;\n  count++;\n}\nreturn count;",
        result: |number, k| (number * k).next_power_of_two().ilog2(),
    },
    Kind {
        name: "Tallied",
        strict: "mutable counts = (0, 0, 0, 0)\nfor number\n\tlet slot = index * K % 4\n\
                 \tcounts(slot) = counts(slot) + index\ncounts(0) + 2 * counts(2)",
        c: "long counts[4] = {0};\nfor (long index = 0; index < number; index++)\n  counts[index * K % 4] += index;\n\
            return counts[0] + 2 * counts[2];",
        result: |number, k| (0..number).map(|index| index * [1, 0, 2, 0][(index * k % 4) as usize]).sum(),
    },
    Kind {
        name: "Width",
        strict: "let label = \"item \" + number * K\nlabel.Length",
        c: "char label[32];\nreturn snprintf(label, sizeof label, \"item %ld\", number * K);",
        result: |number, k| format!("item {}", number * k).len() as u32,
    },
];

/// Writes both, and gives the number of lines in Strict. They take a whole number, and print the same.
pub fn write(folder: &Path) -> io::Result<usize> {
    let mut files = Vec::new();
    let mut entry = String::from("Run(number)\n");
    let mut twin = String::from("#include <stdio.h>\n#include <stdlib.h>\n");
    let mut main =
        String::from("int main(int count, char **arguments) {\n  long number = atol(arguments[count - 1]);\n");
    for k in 2..PARTS + 2 {
        let body = |template: &str, indent: &str| -> String {
            template.replace('K', &k.to_string()).lines().map(|line| format!("{indent}{line}\n")).collect()
        };
        let mut part = String::new();
        for Kind { name, strict, c, result } in KINDS {
            part += &format!("{name}(number) Number\n\t{name}({TESTED}) is {}\n", result(TESTED, k));
            part += &body(strict, "\t");
            entry += &format!("\tlogger.Log(Part{k}.{name}(number))\n");
            twin += &format!("static long {name}{k}(long number) {{\n{}}}\n", body(c, "  "));
            main += &format!("  printf(\"%ld\\n\", {name}{k}(number));\n");
        }
        files.push((format!("Part{k}.strict"), part));
    }
    files.push((ENTRY.into(), entry));
    fs::create_dir_all(folder)?;
    fs::write(folder.join(C_TWIN), twin + &main + "}\n")?;
    files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    Ok(files.iter().map(|(_, text)| text.lines().count()).sum())
}
