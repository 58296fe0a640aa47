//! The Strict way to say what a name means in other languages.

use super::Hint;

pub(crate) fn foreign_hint(name: &str) -> Option<Hint<'static>> {
    foreign_name(name).map(|text| Hint::Worded { text })
}

fn foreign_name(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().as_str() {
        "print" | "println" | "console" | "puts" | "echo" => "print with `logger.Log(value)`",
        "this" | "self" => "the instance is `value`, and its members need no prefix",
        "null" | "nil" | "undefined" | "none" => "a missing value is `None`",
        "true" | "false" => "write `true` and `false` in lower case",
        "string" | "str" => "the type is called `Text`, and `count to Text` converts",
        "int" | "integer" | "float" | "double" => {
            "every number is a `Number`: `text to Number` converts, `.Floor` rounds"
        }
        "bool" => "the type is called `Boolean`",
        "char" => "the type is called `Character`",
        "array" | "vec" => "a list is `Numbers`, `Texts` or `List(Type)`",
        "dict" | "map" | "hashmap" => "use `Dictionary(Text, Number)`, or a `for` loop to map a list",
        "len" | "size" => "the number of elements is `items.Length`",
        "push" | "append" => "append with `items.Add(element)` or `items + element`",
        "contains" | "includes" | "containskey" | "haskey" => "write `element is in items`",
        "tostring" | "totext" => "write `value to Text`",
        "join" => "join texts with `Text.Combine(texts, \", \")`",
        "abs" => "write `number.Absolute`",
        "sqrt" => "write `number.SquareRoot`",
        "max" => "write `number.Maximum(other)` or `numbers.Maximum`",
        "min" => "write `number.Minimum(other)` or `numbers.Minimum`",
        "break" => "loops have no `break`: `return` leaves the method, and `for as long as` has a condition",
        "continue" => "loops have no `continue`: put the rest of the round below an `if`",
        "pass" => "a block needs a statement that does something: write one, or remove the block",
        "range" => "write `Range(1, 10)`, or `for 10` to count from 0",
        "enumerate" => "write `for item in items`; inside it, `index` is the position",
        "zip" => "loop over one list, and read the other with `others(index)`",
        "sum" => "write `numbers.Sum`",
        "round" => "write `number.Round` or `number.Round(2)`",
        "pow" => "a power is `a ^ b`",
        "sort" | "sorted" => "`items.Sorted` and `items.SortedBy(keys)` give a sorted list",
        "reversed" => "write `items.Reverse`",
        "pop" => "read `items.Last`, then call `items.RemoveLast`",
        "extend" | "addrange" | "addall" | "concat" => "join lists with `items + others`",
        "isempty" => "write `items.Length is 0`",
        "filter" | "where" | "select" => {
            "write `let chosen = for item in items`: the loop collects the values that its `if` lets through"
        }
        "any" | "all" => {
            "a `for` loop that ends a Boolean method says whether any round is true, and `for all item in items` \
             whether all are"
        }
        "set" => "keep distinct elements with `items.Unique`, or as the keys of a `Dictionary`",
        "isinstance" => "write `found is Text`",
        "strip" | "lstrip" | "rstrip" => "write `text.Trim`, `text.TrimStart` or `text.TrimEnd`",
        "find" => "`text.IndexOf(part)` and `items.Index(element)` give a position",
        "splitlines" => "write `text.Lines`",
        "format" => "build a text with `+`; `number.Fixed(2)` and `text.PadStart(8)` shape its parts",
        "zfill" | "rjust" | "ljust" => {
            "`text.PadStart(8)` and `text.PadEnd(8)` add spaces, and `text.PadStart(3, \"0\")` zeros"
        }
        "isalpha" => "a Character has `IsLetter`",
        "ord" => "a Character's code is `character.number`",
        "chr" => "write `Character(65)`",
        "input" => "read a line with `Process.InputLine`",
        "open" | "readlines" => "write `File(path).ReadLines`, `File(path).ReadText` or `File(path).Write(text)`",
        "exit" | "quit" => "`return` from `Run`; with `Run Number`, its result is the exit code",
        "sys" | "argv" => "the command line arrives as the parameters of `Run`, as in `Run(texts)`",
        "random" | "randint" => "`10.Random` is a fraction below 10, and `10.Random.Floor` a whole number",
        "math" => "numbers have the methods themselves: `2.SquareRoot`, `2.5.Floor`, `Number.Pi`, `Degrees(30).Sin`",
        "infinity" | "inf" => "infinity is `1 / 0`",
        "nan" => "NaN is `0 / 0`, and `number.IsFinite` is false for it",
        "distinct" => "write `items.Unique`",
        "copy" | "clone" => "values are never shared, so `mutable other = items` is a copy already",
        "clear" => "assign an empty one, such as `Numbers` or `Dictionary(Text, Number)`",
        "reduce" | "fold" | "aggregate" => {
            "a `for` loop that ends a method adds up its rounds; or use a `mutable` local"
        }
        "flatten" | "flat" | "flatmap" => "two nested `for` loops that end a method collect one flat list",
        "sin" | "cos" | "tan" => "an angle has it: `Degrees(30).Sin`",
        _ => return None,
    })
}

/// The same for a method that a base type lacks.
pub fn foreign_method(type_name: &str, name: &str) -> Option<&'static str> {
    Some(match (type_name, name.to_ascii_lowercase().as_str()) {
        ("Dictionary", "items" | "entries") => "loop over the dictionary itself: `for key, count in table`",
        ("Dictionary", "get") => "write `table(key)`, or `table.Lookup(key, fallback)`",
        ("Dictionary", "has") => "write `key is in table`",
        ("List", "get" | "at") | ("Text", "at" | "charat") => "read an element with `items(0)`",
        ("List", "shift" | "removefirst" | "dequeue" | "popleft") => {
            "read `items.First`, then call `items.RemoveAt(0)`"
        }
        ("List", "product") => "a `for` loop that ends a method in the line `* value` multiplies",
        ("Text", "chars" | "tochararray") => {
            "a text is indexed and looped over as it is, and `text.Split(\"\")` is a list"
        }
        ("Number", "mod" | "iseven" | "isodd") => "the remainder is `number % 2`",
        ("Number", "log" | "ln") => "write `number.Logarithm`",
        ("Json", "length" | "count") => "write `json.Items.Length`, or for an object `json.Members.Length`",
        ("Dictionary", "pop" | "delete") => "write `table.Remove(key)`",
        ("Dictionary", "set" | "put" | "update") => "write `table(key) = ...`",
        ("Text", "isdigit" | "isletter" | "isupper" | "islower" | "isspace") => {
            "each Character has it: ask `text.First`, or loop over the text"
        }
        ("Text", "title") => "`text.Capitalize` gives the first letter a capital",
        ("File", "read") => "write `file.ReadText` or `file.ReadLines`",
        ("Logger", "write") => "`logger.Print(text)` prints without a line end",
        ("Logger", "error" | "warn") => "`logger.LogError(text)` prints on standard error",
        _ => return foreign_name(name),
    })
}
