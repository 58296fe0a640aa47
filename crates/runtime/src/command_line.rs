//! Reads the options of a command line, for `Run` and for `Parsed`. Analysis writes the code that converts their values.

use crate::list::List;
use crate::runtime::{Outcome, Runtime};
use crate::text::Text;

/// An error's name, and its detail.
type Mistake = (&'static str, String);

struct Known<'a> {
    name: &'a str,
    takes_value: bool,
}

impl<'a> Known<'a> {
    fn new(declared: &'a str) -> Self {
        Known { name: declared.trim_end_matches('='), takes_value: declared.ends_with('=') }
    }
}

/// `dry-run`, `dry_run` and `dryRun` are one name.
fn plain(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

fn position_of(wanted: &str, mut names: impl Iterator<Item: AsRef<str>> + Clone) -> Option<usize> {
    let exact = names.clone().position(|name| name.as_ref() == wanted);
    let wanted = plain(wanted);
    exact.or_else(|| names.position(|name| plain(name.as_ref()) == wanted))
}

/// What follows the dashes. Others with dashes, such as `-5` and `-`, are no options.
fn as_option(argument: &str) -> Option<&str> {
    argument.strip_prefix("--").filter(|rest| rest.starts_with(char::is_alphabetic))
}

/// A user's text, short and unable to steer a terminal.
fn shown(text: &str) -> String {
    text.chars().take(100).flat_map(char::escape_debug).collect()
}

/// Each value with the name of its option, which is empty for an argument that is no option.
/// A flag's value is `true` or `false`.
fn read<'a>(arguments: &'a [String], known: &[Known<'a>]) -> Result<Vec<(&'a str, &'a str)>, Mistake> {
    let find = |name: &str| position_of(name, known.iter().map(|option| option.name)).map(|found| &known[found]);
    let (mut found, mut rest) = (Vec::new(), arguments.iter().map(String::as_str).peekable());
    while let Some(argument) = rest.next() {
        if argument == "--" {
            found.extend(rest.by_ref().map(|argument| ("", argument)));
            break;
        }
        let Some(written) = as_option(argument) else {
            found.push(("", argument));
            continue;
        };
        let (name, value) = written.split_once('=').map_or((written, None), |(name, value)| (name, Some(value)));
        let Some(option) = find(name) else {
            let negated = name.strip_prefix("no-").and_then(find).filter(|flag| !flag.takes_value && value.is_none());
            found.push((negated.ok_or_else(|| unknown_option(name, known))?.name, "false"));
            continue;
        };
        let value = if option.takes_value {
            let next = value.or_else(|| rest.next_if(|next| as_option(next).is_none() && *next != "--"));
            next.ok_or_else(|| ("MissingValue", format!("`--{}` takes a value", option.name)))?
        } else {
            value.or_else(|| rest.next_if(|next| matches!(*next, "true" | "false"))).unwrap_or("true")
        };
        found.push((option.name, value));
    }
    Ok(found)
}

fn unknown_option(name: &str, known: &[Known]) -> Mistake {
    let name = shown(name);
    let typed = plain(&name);
    let distance = |option: &Known| match plain(option.name) {
        whole if whole.starts_with(&typed) => 1,
        whole => strsim::osa_distance(&typed, &whole),
    };
    let near = known
        .iter()
        .filter(|option| distance(option) <= (typed.len() / 3).clamp(1, 3))
        .min_by_key(|option| distance(option));
    let advice = match near {
        Some(option) => format!("did you mean `--{}`?", option.name),
        None => format!("the options are {}", listed(known.iter().map(|option| format!("--{}", option.name)))),
    };
    ("UnknownOption", format!("there is no option `--{name}`; {advice}"))
}

fn listed(names: impl IntoIterator<Item = String>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

impl Runtime {
    fn strings_of(&mut self, texts: List) -> Outcome<Vec<String>> {
        // SAFETY: the signatures of the primitives below say that these lists hold Texts.
        texts.iter().map(|word| Ok(self.utf8(&unsafe { Text::from_word(word) })?.into_owned())).collect()
    }

    pub(crate) fn option_values(&mut self, arguments: List, options: List, name: Text) -> Outcome<List> {
        let (arguments, options, name) = (self.strings_of(arguments)?, self.strings_of(options)?, self.utf8(&name)?);
        let known: Vec<Known> = options.iter().map(|declared| Known::new(declared)).collect();
        let found = read(&arguments, &known).map_err(|(error, detail)| self.raise_named(error, &detail))?;
        let values: Vec<&str> =
            found.into_iter().filter(|(option, _)| *option == name).map(|(_, value)| value).collect();
        self.texts_of(&values)
    }

    pub(crate) fn option_choice(&mut self, given: Text, names: List, values: List, option: Text) -> Outcome<f64> {
        let (given, names, values) = (self.utf8(&given)?, self.strings_of(names)?, self.strings_of(values)?);
        match values.iter().position(|value| *value == given).or_else(|| position_of(&given, names.iter())) {
            Some(position) => Ok(position as f64),
            None => Err(self.raise_named(
                "UnknownChoice",
                &format!("`{option}` takes one of {}, but got `{}`", listed(names), shown(&given)),
            )),
        }
    }
}
