//! Checks a host's values against the types that Strict code wants, and makes a delivery of them.

use std::fmt::Display;

use strict_analysis::types::TypeId;
use strict_runtime::limits::HOSTED_DEPTH;
use strict_runtime::{Datum, Delivery, ShapeId};

use crate::implementation::Lent;
use crate::schema::{Form, RecordForm, Schema, TraitForm};
use crate::{Error, Implementation, Record, Value};

/// Why a value does not fit, and where in it.
pub(crate) struct Misfit {
    message: String,
    /// Such as `(2)` and `.price`, innermost first.
    steps: Vec<String>,
}

type Fitted = Result<Datum, Box<Misfit>>;

impl Misfit {
    #[cold]
    fn new(message: String) -> Box<Misfit> {
        Box::new(Misfit { message, steps: Vec::new() })
    }

    #[cold]
    fn within(mut self: Box<Self>, step: impl Display) -> Box<Misfit> {
        self.steps.push(step.to_string());
        self
    }

    pub fn at(&self, place: impl Display) -> Error {
        const MOST_STEPS: usize = 12;
        let mut path: String = self.steps.iter().rev().take(MOST_STEPS).map(String::as_str).collect();
        if self.steps.len() > MOST_STEPS {
            path += "...";
        }
        let at = if path.is_empty() { "" } else { ", at " };
        Error::WrongValue(format!("{place}{at}{path}: {}", self.message))
    }
}

pub(crate) struct Inbound<'i> {
    schema: &'i Schema,
    lent: &'i mut Lent,
    delivery: &'i mut Delivery,
    depth: usize,
    /// The one-member types that bare values are being wrapped in, since a union can lead back to the same one.
    wrapping: Vec<(*const Value, TypeId)>,
}

impl<'i> Inbound<'i> {
    #[inline]
    pub fn new(schema: &'i Schema, lent: &'i mut Lent, delivery: &'i mut Delivery) -> Self {
        Inbound { schema, lent, delivery, depth: 0, wrapping: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, value: &Value, ty: TypeId) -> Result<(), Box<Misfit>> {
        let datum = self.part(value, ty)?;
        self.delivery.values.push((datum, ShapeId(ty.0)));
        Ok(())
    }

    #[inline(always)]
    fn part(&mut self, value: &Value, ty: TypeId) -> Fitted {
        if self.depth == HOSTED_DEPTH {
            return Err(Misfit::new(format!("the value nests more than {HOSTED_DEPTH} deep")));
        }
        if let (TypeId::NUMBER, Value::Number(number)) = (ty, value) {
            return Ok(Datum::Number(plain(*number)));
        }
        self.depth += 1;
        let datum = self.datum(value, ty);
        self.depth -= 1;
        datum
    }

    fn datum(&mut self, value: &Value, ty: TypeId) -> Fitted {
        match (self.schema.form(ty), value) {
            (Form::None | Form::Optional(_), Value::None) => Ok(Datum::None),
            (Form::Number, Value::Number(number)) => Ok(Datum::Number(plain(*number))),
            (Form::Boolean, Value::Boolean(truth)) => Ok(Datum::Boolean(*truth)),
            (Form::Text, Value::Text(text)) => Ok(Datum::Text(text.clone())),
            (Form::Character, Value::Text(text)) if let Ok(character) = text.parse() => Ok(Datum::Character(character)),
            (Form::List(TypeId::NUMBER), Value::List(elements)) if let Some(numbers) = self.numbers(elements) => {
                Ok(numbers)
            }
            (Form::List(element), Value::List(elements)) => self.parts(elements, |_| *element).map(Datum::List),
            (Form::Tuple(parts), Value::List(elements)) if parts.len() == elements.len() => {
                self.parts(elements, |position| parts[position]).map(Datum::Record)
            }
            (Form::Dictionary(key, mapped), Value::Dictionary(entries)) => self.dictionary(entries, *key, *mapped),
            (Form::Optional(inner), _) if self.resembles(value, *inner) != Resemblance::None => {
                self.datum(value, *inner)
            }
            (Form::Union(alternatives), _) => self.alternative(value, ty, alternatives),
            (Form::Record(form), Value::Record(record)) if *form.name == *record.type_name => {
                self.record(record, ty, form)
            }
            (Form::Record(form), _) if self.resembles(value, ty) != Resemblance::None => self.wrapped(value, ty, form),
            (Form::Trait(form), Value::Implementation(methods)) => self.implementation(methods, ty, form),
            (Form::Trait(form), Value::Record(_)) => self.alternative(value, ty, &form.records),
            _ => Err(self.mismatch(value, ty)),
        }
    }

    #[cold]
    fn mismatch(&self, value: &Value, ty: TypeId) -> Box<Misfit> {
        Misfit::new(format!("{} is needed, but this is {}", self.schema.name(ty), value.described()))
    }

    fn numbers(&self, elements: &[Value]) -> Option<Datum> {
        let mut are_numbers = self.depth < HOSTED_DEPTH;
        let bits = elements.iter().map(|element| match element {
            Value::Number(number) => plain(*number).to_bits(),
            _ => std::mem::replace(&mut are_numbers, false).into(),
        });
        Some(Datum::Numbers(bits.collect())).filter(|_| are_numbers)
    }

    fn parts(&mut self, values: &[Value], ty: impl Fn(usize) -> TypeId) -> Result<Vec<Datum>, Box<Misfit>> {
        let mut parts = Vec::with_capacity(values.len());
        for (position, value) in values.iter().enumerate() {
            parts.push(self.part(value, ty(position)).map_err(|misfit| misfit.within(format_args!("({position})")))?);
        }
        Ok(parts)
    }

    fn dictionary(&mut self, entries: &[(Value, Value)], key: TypeId, mapped: TypeId) -> Fitted {
        let mut table = Vec::with_capacity(entries.len());
        for (position, entry) in entries.iter().enumerate() {
            let within = |side| move |misfit: Box<Misfit>| misfit.within(format_args!(".{side}({position})"));
            let key = self.part(&entry.0, key).map_err(within("Keys"))?;
            table.push((key, self.part(&entry.1, mapped).map_err(within("Values"))?));
        }
        Ok(Datum::Dictionary(table))
    }

    /// The first alternative that the value fits as it is, or else the first that it fits when converted.
    fn alternative(&mut self, value: &Value, whole: TypeId, alternatives: &[TypeId]) -> Fitted {
        let (unbuilt, mut first_misfit) = (self.delivery.unbuilt.len(), None);
        for wanted in [Resemblance::Direct, Resemblance::Converted] {
            for &ty in alternatives {
                if self.resembles(value, ty) != wanted {
                    continue;
                }
                match (self.datum(value, ty), self.schema.form(ty)) {
                    (Ok(datum), Form::None | Form::Trait(_)) => return Ok(datum),
                    (Ok(datum), _) => return Ok(Datum::Boxed(ShapeId(ty.0), datum.into())),
                    (Err(misfit), _) => _ = first_misfit.get_or_insert(misfit),
                }
                self.delivery.unbuilt.truncate(unbuilt);
            }
        }
        Err(first_misfit.unwrap_or_else(|| self.mismatch(value, whole)))
    }

    /// Judges only the outside of the value.
    fn resembles(&self, value: &Value, ty: TypeId) -> Resemblance {
        match (self.schema.form(ty), value) {
            (Form::None, Value::None)
            | (Form::Number, Value::Number(_))
            | (Form::Boolean, Value::Boolean(_))
            | (Form::Text, Value::Text(_))
            | (Form::List(_) | Form::Tuple(_), Value::List(_))
            | (Form::Dictionary(..), Value::Dictionary(_))
            | (Form::Trait(_), Value::Implementation(_) | Value::Record(_)) => Resemblance::Direct,
            (Form::Record(form), Value::Record(record)) if *form.name == *record.type_name => Resemblance::Direct,
            (Form::Character, Value::Text(_)) | (Form::Optional(_) | Form::Union(_), _) => Resemblance::Converted,
            (Form::Record(form), _) if let [only] = &form.members[..] => {
                let is_new = !self.wrapping.contains(&(std::ptr::from_ref(value), ty));
                let fits = is_new && self.resembles(value, only.ty) != Resemblance::None;
                if fits { Resemblance::Converted } else { Resemblance::None }
            }
            _ => Resemblance::None,
        }
    }

    fn record(&mut self, record: &Record, ty: TypeId, form: &RecordForm) -> Fitted {
        let mut values = vec![Datum::Unset; form.members.len()];
        for (usual, (name, value)) in record.members().enumerate() {
            let mut positions = (usual..form.members.len()).chain(0..usual.min(form.members.len()));
            let Some(position) = positions.find(|&position| form.members[position].name == name) else {
                return Err(Misfit::new(format!("{} has no member `{name}`", form.name)));
            };
            let datum = self.part(value, form.members[position].ty);
            values[position] = datum.map_err(|misfit| misfit.within(format_args!(".{name}")))?;
        }
        let mut omitted = form.members.iter().zip(&values).filter(|(_, value)| matches!(value, Datum::Unset));
        match omitted.find(|(member, _)| member.is_required) {
            Some((member, _)) => Err(Misfit::new(format!("{} needs its member `{}`", form.name, member.name))),
            None => Ok(self.built(values, ty, form)),
        }
    }

    fn wrapped(&mut self, value: &Value, ty: TypeId, form: &RecordForm) -> Fitted {
        self.wrapping.push((value, ty));
        let member = self.part(value, form.members[0].ty);
        self.wrapping.pop();
        Ok(self.built(vec![member?], ty, form))
    }

    fn built(&mut self, values: Vec<Datum>, ty: TypeId, form: &RecordForm) -> Datum {
        if !form.has_constraints && !values.iter().any(|value| matches!(value, Datum::Unset)) {
            return Datum::Record(values);
        }
        let boxed = Datum::Boxed(ShapeId(ty.0), Datum::Record(values).into());
        self.delivery.unbuilt.push((boxed, ShapeId(TypeId::ANY.0)));
        Datum::Built(self.delivery.unbuilt.len() - 1)
    }

    fn implementation(&mut self, implementation: &Implementation, ty: TypeId, form: &TraitForm) -> Fitted {
        let (name, titles) = (self.schema.name(ty), form.methods.iter().map(|(title, _)| title.as_str()));
        if let Some(extra) = implementation.names().find(|&given| titles.clone().all(|title| title != given)) {
            return Err(Misfit::new(format!("the trait {name} has no method `{extra}`")));
        }
        if let Some(missing) = titles.clone().find(|&title| implementation.names().all(|given| given != title)) {
            return Err(Misfit::new(format!("this implementation of {name} lacks the method `{missing}`")));
        }
        let position = Datum::Number(self.lent.position(implementation, ty) as f64);
        Ok(Datum::Boxed(ShapeId(form.hosted.0), Datum::Record(vec![position]).into()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resemblance {
    None,
    Direct,
    Converted,
}

/// One NaN stands for a member that is not set, and a host's must never be taken for it.
#[inline]
fn plain(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number }
}
