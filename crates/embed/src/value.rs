//! Strict's values as plain Rust data.

use std::fmt;
use std::sync::Arc;

use crate::{Error, FromValue, Implementation};

/// An argument or a result. It is a copy, so it outlives its call and may go to any thread.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `None`, and the result of a method that gives nothing.
    #[default]
    None,
    /// Also a value of an enum of numbers.
    Number(f64),
    /// `true` or `false`.
    Boolean(bool),
    /// Also a Character.
    Text(String),
    /// Also a tuple.
    List(Vec<Value>),
    /// Keys and values, in the dictionary's order.
    Dictionary(Vec<(Value, Value)>),
    /// A value of a declared type.
    Record(Box<Record>),
    /// A value of a trait, whose methods are the host's.
    Implementation(Implementation),
}

/// A value of a declared type. In an argument, a member may be left out if a constructor's could be.
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) type_name: Arc<str>,
    pub(crate) members: Vec<(Arc<str>, Value)>,
}

impl Value {
    /// The value as a Rust type. A record of one member converts as that member does.
    pub fn to<T: FromValue>(&self) -> Result<T, Error> {
        T::from_value(self)
    }

    /// A record's member.
    pub fn member(&self, name: &str) -> Result<&Value, Error> {
        let found = if let Value::Record(record) = self { record.get(name) } else { None };
        found.ok_or_else(|| self.lacks_member(name))
    }

    #[cold]
    pub(crate) fn lacks_member(&self, name: &str) -> Error {
        Error::WrongValue(format!("{} has no member `{name}`", self.outside()))
    }

    pub(crate) fn outside(&self) -> Outside<'_> {
        match self {
            Value::None => Outside::None,
            Value::Number(number) => Outside::Number(*number),
            Value::Boolean(truth) => Outside::Boolean(*truth),
            Value::Text(text) => Outside::Text(text),
            Value::List(elements) => Outside::List(elements.len()),
            Value::Dictionary(_) => Outside::Dictionary,
            Value::Record(record) => Outside::Record(&record.type_name),
            Value::Implementation(_) => Outside::Implementation,
        }
    }
}

/// A host's value without its parts.
#[derive(Clone, Copy)]
pub(crate) enum Outside<'o> {
    None,
    Number(f64),
    Boolean(bool),
    Text(&'o str),
    /// With its length.
    List(usize),
    Dictionary,
    /// With the name of its type.
    Record(&'o str),
    Implementation,
}

/// For the middle of a message.
impl fmt::Display for Outside<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Outside::None => write!(out, "None"),
            Outside::Number(number) => write!(out, "the Number {}", &*strict_runtime::NumberText::new(number)),
            Outside::Boolean(truth) => write!(out, "the Boolean {truth}"),
            Outside::Text(text) if text.len() <= 40 => write!(out, "the Text {text:?}"),
            Outside::Text(_) => write!(out, "a long Text"),
            Outside::List(length) => write!(out, "a list of length {length}"),
            Outside::Dictionary => write!(out, "a dictionary"),
            Outside::Record(type_name) => write!(out, "a record of type {type_name}"),
            Outside::Implementation => write!(out, "an implementation of a trait"),
        }
    }
}

impl Record {
    /// A record without members so far. The name has no package and no type arguments.
    pub fn new(type_name: impl Into<Arc<str>>) -> Record {
        Record { type_name: type_name.into(), members: Vec::new() }
    }

    /// The record with this member added or replaced.
    pub fn with(mut self, name: impl Into<Arc<str>>, value: impl Into<Value>) -> Record {
        let name = name.into();
        match self.members.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = value.into(),
            None => self.members.push((name, value.into())),
        }
        self
    }

    /// As `new` takes it.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The member of that name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.members().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Those of a result are in the order of their declarations.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.members.iter().map(|(name, value)| (&**name, value))
    }
}

/// The order of the members does not count.
impl PartialEq for Record {
    fn eq(&self, other: &Record) -> bool {
        self.type_name == other.type_name
            && self.members.len() == other.members.len()
            && self.members().all(|(name, value)| other.get(name) == Some(value))
    }
}
