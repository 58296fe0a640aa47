//! Finds the name that a mistyped one was meant to be.

/// `did you mean ...?` with the nearest candidate, if one is near enough.
pub fn near_name<S: AsRef<str>>(wanted: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    // Comparing is quadratic in the names' length and is done for each error, so both are bounded.
    const LONGEST_NAME: usize = 64;
    const MOST_CANDIDATES: usize = 2000;
    if wanted.len() > LONGEST_NAME {
        return None;
    }
    let lower = wanted.to_ascii_lowercase();
    let allowed = (wanted.len() / 3).clamp(1, 3);
    let distances = candidates.into_iter().take(MOST_CANDIDATES).filter_map(|candidate| {
        let name = candidate.as_ref();
        if name == wanted || name.len().abs_diff(wanted.len()) > allowed || !name.starts_with(char::is_alphabetic) {
            return None;
        }
        let distance = strsim::osa_distance(&lower, &name.to_ascii_lowercase());
        (distance <= allowed && distance < wanted.len()).then(|| (distance, name.to_owned()))
    });
    distances.min().map(|(_, name)| format!("did you mean `{name}`?"))
}

/// The Strict way to say what a name means in other languages.
pub fn foreign_name(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().as_str() {
        "print" | "println" | "console" | "puts" | "echo" => "print with `logger.Log(value)`",
        "this" | "self" => "the instance is `value`, and its members need no prefix",
        "null" | "nil" | "undefined" | "none" => "a missing value is `None`",
        "true" | "false" => "write `true` and `false` in lower case",
        "string" | "str" => "the type is called `Text`",
        "int" | "integer" | "float" | "double" => "every number is a `Number`",
        "bool" => "the type is called `Boolean`",
        "char" => "the type is called `Character`",
        "array" | "vec" => "a list is `Numbers`, `Texts` or `List(Type)`",
        "dict" | "map" | "hashmap" => "use `Dictionary(Text, Number)`, or a `for` loop to map a list",
        "len" | "size" => "the number of elements is `items.Length`",
        "push" | "append" => "append with `items.Add(element)` or `items + element`",
        "contains" | "includes" => "write `element is in items`",
        "tostring" | "totext" => "write `value to Text`",
        "join" => "join texts with `Text.Combine(texts, \", \")`",
        "abs" => "write `number.Absolute`",
        "sqrt" => "write `number.SquareRoot`",
        "max" => "write `number.Maximum(other)` or `numbers.Maximum`",
        "min" => "write `number.Minimum(other)` or `numbers.Minimum`",
        "break" | "continue" => "loops have no `break`: `return` leaves the method, and `if` skips a round",
        _ => return None,
    })
}

/// A valid type name made of the words in a file's or folder's name.
pub fn type_name_for(name: &str) -> Option<String> {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric());
    let joined: String = words.map(crate::declarations::capitalised).collect();
    Some(joined.trim_start_matches(|first: char| !first.is_ascii_uppercase()).to_owned())
        .filter(|name| !name.is_empty())
}

/// The type's name with its article, for the middle of a sentence.
pub(crate) fn with_article(name: &str) -> String {
    match name {
        "None" => "nothing".to_owned(),
        _ if name.starts_with('(') => format!("a tuple {name}"),
        _ if name.starts_with(['A', 'E', 'I', 'O']) => format!("an {name}"),
        _ => format!("a {name}"),
    }
}

/// Source text, cut short enough to stand in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
