//! The arguments and results of generated tests, and their literals in each language.

pub enum Value {
    Number(i64),
    Boolean(bool),
    /// Holds nothing that needs an escape.
    Text(String),
    /// Never empty, because Strict has no literal for that.
    Numbers(Vec<i64>),
}

impl Value {
    pub fn strict(&self) -> String {
        self.literal('(', ')')
    }

    pub fn lua(&self) -> String {
        self.literal('{', '}')
    }

    pub fn python(&self) -> String {
        match self {
            Value::Boolean(true) => "True".into(),
            Value::Boolean(false) => "False".into(),
            _ => self.literal('[', ']'),
        }
    }

    fn literal(&self, open: char, close: char) -> String {
        match self {
            Value::Number(number) => number.to_string(),
            Value::Boolean(boolean) => boolean.to_string(),
            Value::Text(text) => format!("\"{text}\""),
            Value::Numbers(numbers) => {
                format!("{open}{}{close}", numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
