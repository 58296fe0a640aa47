//! Checks a host's values against the types that Strict code wants, and finds the way into unions and wrappers.

use std::fmt::Display;

use strict_analysis::types::TypeId;
use strict_runtime::limits::HOSTED_DEPTH;
use strict_runtime::{Delivering, ShapeId, is_decimal};

use crate::implementation::Lent;
use crate::schema::{RecordInfo, Schema, TypeInfo};
use crate::value::Outside;
use crate::{Argument, Error, Inlet};

/// From here on, a whole `f64` may be the rounding of another.
const EXACT_WHOLES: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Why a value does not fit, and where in it.
pub(crate) struct Misfit {
    message: String,
    /// Such as `(2)` and `.price`, innermost first.
    steps: Vec<String>,
}

pub(crate) type Fitted = Result<(), Box<Misfit>>;

impl Misfit {
    #[cold]
    pub fn new(message: String) -> Box<Misfit> {
        Box::new(Misfit { message, steps: Vec::new() })
    }

    #[cold]
    pub fn within(mut self: Box<Self>, step: impl Display) -> Box<Misfit> {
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

pub(crate) struct Inbound<'b, 'd> {
    pub schema: &'b Schema,
    pub lent: &'b mut Lent,
    pub delivery: &'b mut Delivering<'d>,
    pub depth: usize,
}

/// Delivers a value with parts as one of a type whose outside is the same.
type Parts<'p> = &'p dyn Fn(&mut Inbound, TypeId) -> Fitted;

/// A value on its way to a type.
#[derive(Clone, Copy)]
struct Offer<'o> {
    outside: Outside<'o>,
    parts: Parts<'o>,
    /// The one-member type that it is being wrapped in, and the offer to that, since a union can lead back to it.
    wrapping: Option<(TypeId, &'o Offer<'o>)>,
}

impl Offer<'_> {
    fn is_wrapped_in(&self, ty: TypeId) -> bool {
        self.wrapping.is_some_and(|(wrapper, outer)| wrapper == ty || outer.is_wrapped_in(ty))
    }
}

#[inline]
pub(crate) fn shape(ty: TypeId) -> ShapeId {
    ShapeId(ty.0)
}

impl<'b, 'd> Inbound<'b, 'd> {
    #[inline]
    pub fn new(schema: &'b Schema, lent: &'b mut Lent, delivery: &'b mut Delivering<'d>) -> Self {
        Inbound { schema, lent, delivery, depth: 0 }
    }

    /// After a misfit, parts of the value are left in the delivery.
    #[inline(always)]
    pub fn add(&mut self, value: &(impl Argument + ?Sized), ty: TypeId) -> Fitted {
        self.deeper(|inbound| {
            let mut fitted = None;
            value.pass(Inlet { inbound, ty, fitted: &mut fitted });
            fitted.unwrap_or_else(|| Err(Misfit::new("its `Argument::pass` has not used the inlet".into())))
        })
    }

    #[inline(always)]
    fn deeper(&mut self, add: impl FnOnce(&mut Self) -> Fitted) -> Fitted {
        if self.depth == HOSTED_DEPTH {
            return Err(Misfit::new(format!("the value nests more than {HOSTED_DEPTH} deep")));
        }
        self.depth += 1;
        let fitted = add(self);
        self.depth -= 1;
        fitted
    }

    #[inline]
    pub fn fit(&mut self, outside: Outside, parts: Parts, ty: TypeId) -> Fitted {
        self.offer(&Offer { outside, parts, wrapping: None }, ty)
    }

    fn offer(&mut self, value: &Offer, ty: TypeId) -> Fitted {
        match (self.schema.info(ty), value.outside) {
            (TypeInfo::None | TypeInfo::Optional(_), Outside::None) => self.delivery.none(shape(ty)),
            (TypeInfo::Number, Outside::Number(number)) => self.delivery.number(number, shape(ty)),
            (TypeInfo::Boolean, Outside::Boolean(truth)) => self.delivery.boolean(truth, shape(ty)),
            (TypeInfo::Text, Outside::Text(text)) => self.delivery.text(text, shape(ty)),
            (TypeInfo::Character, Outside::Text(text)) if let Ok(one) = text.parse() => {
                self.delivery.character(one, shape(ty))
            }
            (TypeInfo::Decimal, Outside::Text(digits)) if is_decimal(digits) => {
                self.delivery.decimal(digits, shape(ty))
            }
            (TypeInfo::Decimal, Outside::Number(whole)) if whole.fract() == 0.0 && whole.abs() < EXACT_WHOLES => {
                self.delivery.decimal(&whole.to_string(), shape(ty))
            }
            (TypeInfo::List(_) | TypeInfo::Set(_), Outside::List(_))
            | (TypeInfo::Dictionary(..), Outside::Dictionary)
            | (TypeInfo::Trait(_), Outside::Implementation) => (value.parts)(self, ty)?,
            (TypeInfo::Tuple(parts), Outside::List(length)) if parts.len() == length => (value.parts)(self, ty)?,
            (TypeInfo::Record(info), Outside::Record(name)) if info.name == name => (value.parts)(self, ty)?,
            (TypeInfo::Optional(inner), _) if self.resembles(value, *inner) != Resemblance::None => {
                self.offer(value, *inner)?
            }
            (TypeInfo::Union(alternatives), _) => self.alternative(value, ty, alternatives)?,
            (TypeInfo::Record(info), _) if self.resembles(value, ty) != Resemblance::None => {
                let wrapped = Offer { wrapping: Some((ty, value)), ..*value };
                self.deeper(|inbound| inbound.offer(&wrapped, info.members[0].ty))?;
                self.join_members(1, ty, info);
            }
            (TypeInfo::Trait(info), Outside::Record(_)) => self.alternative(value, ty, &info.records)?,
            _ => return Err(self.mismatch(value, ty)),
        }
        Ok(())
    }

    #[cold]
    fn mismatch(&self, value: &Offer, ty: TypeId) -> Box<Misfit> {
        Misfit::new(format!("{} is needed, but this is {}", self.schema.name(ty), value.outside))
    }

    /// The first alternative that the value fits as it is, or else the first that it fits when converted.
    fn alternative(&mut self, value: &Offer, whole: TypeId, alternatives: &[TypeId]) -> Fitted {
        let (mark, mut first_misfit) = (self.delivery.mark(), None);
        for wanted in [Resemblance::Direct, Resemblance::Converted] {
            for &ty in alternatives {
                if self.resembles(value, ty) != wanted {
                    continue;
                }
                let Err(misfit) = self.offer(value, ty) else {
                    if !matches!(self.schema.info(ty), TypeInfo::None | TypeInfo::Trait(_)) {
                        self.delivery.boxed(shape(whole));
                    }
                    return Ok(());
                };
                first_misfit.get_or_insert(misfit);
                self.delivery.undo(mark);
            }
        }
        Err(first_misfit.unwrap_or_else(|| self.mismatch(value, whole)))
    }

    /// Judges only the outside of the value.
    fn resembles(&self, value: &Offer, ty: TypeId) -> Resemblance {
        match (self.schema.info(ty), value.outside) {
            (TypeInfo::None, Outside::None)
            | (TypeInfo::Number, Outside::Number(_))
            | (TypeInfo::Boolean, Outside::Boolean(_))
            | (TypeInfo::Text, Outside::Text(_))
            | (TypeInfo::List(_) | TypeInfo::Tuple(_), Outside::List(_))
            | (TypeInfo::Dictionary(..), Outside::Dictionary)
            | (TypeInfo::Trait(_), Outside::Implementation | Outside::Record(_)) => Resemblance::Direct,
            (TypeInfo::Record(info), Outside::Record(name)) if info.name == name => Resemblance::Direct,
            (TypeInfo::Character, Outside::Text(_))
            | (TypeInfo::Decimal, Outside::Text(_) | Outside::Number(_))
            | (TypeInfo::Set(_), Outside::List(_))
            | (TypeInfo::Optional(_) | TypeInfo::Union(_), _) => Resemblance::Converted,
            (TypeInfo::Record(info), _) if let [only] = &info.members[..] => {
                let fits = !value.is_wrapped_in(ty) && self.resembles(value, only.ty) != Resemblance::None;
                if fits { Resemblance::Converted } else { Resemblance::None }
            }
            _ => Resemblance::None,
        }
    }

    /// Makes a record of the last values, of which so many were not omitted.
    #[inline]
    pub fn join_members(&mut self, given: usize, ty: TypeId, info: &RecordInfo) {
        if info.has_constraints || given < info.members.len() {
            self.delivery.built_record(shape(ty));
        } else {
            self.delivery.record(shape(ty));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resemblance {
    None,
    Direct,
    Converted,
}
