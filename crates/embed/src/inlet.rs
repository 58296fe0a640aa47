//! Takes one of a host's values, and delivers its parts once `Inbound` has chosen the type that it gets.

use std::fmt::Display;

use strict_analysis::types::TypeId;
use strict_runtime::limits::HOSTED_DEPTH;

use crate::inbound::{Fitted, Inbound, Misfit, shape};
use crate::schema::{RecordInfo, TypeInfo};
use crate::value::Outside;
use crate::{Argument, Implementation};

/// Where an [`Argument`] goes. It knows the type that is wanted, and a value that does not fit fails the call.
pub struct Inlet<'i, 'b, 'd> {
    pub(crate) inbound: &'i mut Inbound<'b, 'd>,
    pub(crate) ty: TypeId,
    pub(crate) fitted: &'i mut Option<Fitted>,
}

impl Inlet<'_, '_, '_> {
    /// `None`.
    pub fn none(self) {
        self.plain(Outside::None);
    }

    /// A Number.
    #[inline]
    pub fn number(self, number: f64) {
        if self.ty != TypeId::NUMBER {
            return self.plain(Outside::Number(number));
        }
        self.inbound.delivery.number(number, shape(TypeId::NUMBER));
        *self.fitted = Some(Ok(()));
    }

    /// A Boolean.
    pub fn boolean(self, truth: bool) {
        self.plain(Outside::Boolean(truth));
    }

    /// A Text, or a Character.
    pub fn text(self, text: &str) {
        self.plain(Outside::Text(text));
    }

    /// A list, or a tuple.
    pub fn list(self, elements: &[impl Argument]) {
        self.compound(Outside::List(elements.len()), |inbound, ty| inbound.list(elements, ty));
    }

    /// A dictionary of these keys and values.
    pub fn dictionary(self, entries: impl Iterator<Item = (impl Argument, impl Argument)> + Clone) {
        self.compound(Outside::Dictionary, |inbound, ty| inbound.dictionary(entries.clone(), ty));
    }

    /// A value of a declared type, as a [`Record`](crate::Record) with these members would give.
    #[inline]
    pub fn record(self, type_name: &str, members: &[(&str, &dyn Argument)]) {
        self.record_of(type_name, members);
    }

    /// Fails the call with this reason.
    pub fn refuse(self, reason: impl Display) {
        *self.fitted = Some(Err(Misfit::new(reason.to_string())));
    }

    pub(crate) fn record_of(self, type_name: &str, members: &[(impl AsRef<str>, impl Argument)]) {
        self.compound(Outside::Record(type_name), |inbound, ty| inbound.record(members, ty));
    }

    pub(crate) fn implementation(self, methods: &Implementation) {
        self.compound(Outside::Implementation, |inbound, ty| inbound.implementation(methods, ty));
    }

    fn plain(self, value: Outside) {
        self.compound(value, |_, _| unreachable!("it has no parts"));
    }

    #[inline]
    fn compound(self, value: Outside, parts: impl Fn(&mut Inbound, TypeId) -> Fitted) {
        *self.fitted = Some(self.inbound.fit(value, &parts, self.ty));
    }
}

impl Inbound<'_, '_> {
    fn list(&mut self, elements: &[impl Argument], ty: TypeId) -> Fitted {
        let within = |position: usize| move |misfit: Box<Misfit>| misfit.within(format_args!("({position})"));
        let element = match self.schema.info(ty) {
            &TypeInfo::List(element) => element,
            &TypeInfo::Set(table) => {
                let &TypeInfo::Dictionary(key, none) = self.schema.info(table) else { unreachable!("a set has keys") };
                self.delivery.dictionary(shape(table));
                for (position, value) in elements.iter().enumerate() {
                    self.add(value, key).map_err(within(position))?;
                    self.delivery.none(shape(none));
                    self.delivery.store();
                }
                self.delivery.record(shape(ty));
                return Ok(());
            }
            TypeInfo::Tuple(parts) => {
                for (position, (value, &part)) in elements.iter().zip(parts).enumerate() {
                    self.add(value, part).map_err(within(position))?;
                }
                self.delivery.record(shape(ty));
                return Ok(());
            }
            _ => unreachable!("nothing else takes a list"),
        };
        let added = if element == TypeId::NUMBER && self.depth < HOSTED_DEPTH {
            self.delivery.numbers(elements.len(), elements.iter().map_while(Argument::as_number), shape(ty))
        } else {
            self.delivery.list(elements.len(), shape(ty));
            0
        };
        for (position, value) in elements.iter().enumerate().skip(added) {
            self.add(value, element).map_err(within(position))?;
            self.delivery.append();
        }
        Ok(())
    }

    fn dictionary(&mut self, entries: impl Iterator<Item = (impl Argument, impl Argument)>, ty: TypeId) -> Fitted {
        let &TypeInfo::Dictionary(key, mapped) = self.schema.info(ty) else {
            unreachable!("nothing else takes entries")
        };
        self.delivery.dictionary(shape(ty));
        for (position, entry) in entries.enumerate() {
            let within = |side| move |misfit: Box<Misfit>| misfit.within(format_args!(".{side}({position})"));
            self.add(&entry.0, key).map_err(within("Keys"))?;
            self.add(&entry.1, mapped).map_err(within("Values"))?;
            self.delivery.store();
        }
        Ok(())
    }

    fn record(&mut self, members: &[(impl AsRef<str>, impl Argument)], ty: TypeId) -> Fitted {
        let TypeInfo::Record(info) = self.schema.info(ty) else { unreachable!("nothing else takes members") };
        let (mut found, mut lacking) = (0, None);
        for member in &info.members {
            // They mostly come in order.
            let (earlier, later) = members.split_at(found);
            match later.iter().chain(earlier).find(|(name, _)| name.as_ref() == member.name) {
                Some((_, value)) => {
                    self.add(value, member.ty).map_err(|misfit| misfit.within(format_args!(".{}", member.name)))?;
                    found += 1;
                }
                None => {
                    lacking = lacking.or(member.is_required.then_some(&member.name));
                    self.delivery.omit(shape(member.ty));
                }
            }
        }
        if found < members.len() {
            return Err(surplus(members.iter().map(|(name, _)| name.as_ref()), info));
        }
        if let Some(member) = lacking {
            return Err(Misfit::new(format!("{} needs its member `{member}`", info.name)));
        }
        self.join_members(found, ty, info);
        Ok(())
    }

    fn implementation(&mut self, implementation: &Implementation, ty: TypeId) -> Fitted {
        let TypeInfo::Trait(info) = self.schema.info(ty) else { unreachable!("nothing else takes methods") };
        let position = self.lent.position(implementation, ty, self.schema).map_err(Misfit::new)?;
        self.delivery.number(position as f64, shape(TypeId::NUMBER));
        self.delivery.record(shape(info.hosted));
        self.delivery.boxed(shape(ty));
        Ok(())
    }
}

#[cold]
fn surplus<'n>(mut names: impl Iterator<Item = &'n str>, info: &RecordInfo) -> Box<Misfit> {
    Misfit::new(match names.find(|&name| info.members.iter().all(|member| member.name != name)) {
        Some(name) => format!("{} has no member `{name}`", info.name),
        None => format!("a member of {} is given twice", info.name),
    })
}
