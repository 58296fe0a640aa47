//! A trait of Strict with methods in Rust, and how their calls are answered.

use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use strict_analysis::types::TypeId;
use strict_runtime::{Delivering, NoAnswer, Question};

use crate::error::guarded;
use crate::inbound::Inbound;
use crate::outbound::{Borrowed, Names};
use crate::schema::{Schema, TypeInfo};
use crate::{Error, Value};

/// An `Err` becomes an error that Strict code may catch, with the text of the Rust error as its name.
pub type Answer = Result<Value, Box<dyn std::error::Error>>;

type Method = Arc<dyn Fn(&[Value]) -> Answer + Send + Sync>;

/// Methods in Rust. It may be passed wherever a trait with exactly these methods is wanted. Clones are equal.
#[derive(Clone, Default)]
pub struct Implementation(Arc<Vec<(String, Method)>>);

impl Implementation {
    /// Without methods so far.
    pub fn new() -> Implementation {
        Implementation::default()
    }

    /// Adds or replaces a method, which also answers for its overloads. It gets the arguments in order.
    pub fn with(mut self, name: &str, method: impl Fn(&[Value]) -> Answer + Send + Sync + 'static) -> Implementation {
        let methods = Arc::make_mut(&mut self.0);
        methods.retain(|(known, _)| known != name);
        methods.push((name.into(), Arc::new(method)));
        self
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|(name, _)| name.as_str())
    }
}

impl PartialEq for Implementation {
    fn eq(&self, other: &Implementation) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Implementation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_set().entries(self.names()).finish()
    }
}

/// The implementations that the running call has been given, each with its trait. Strict code holds only positions.
#[derive(Default)]
pub(crate) struct Lent {
    all: Vec<Loan>,
    positions: FxHashMap<(usize, TypeId), usize>,
}

struct Loan {
    implementation: Implementation,
    implemented: TypeId,
    /// For each method of the trait, its position in the implementation, and its result.
    methods: Vec<(usize, TypeId)>,
}

impl Loan {
    fn new(implementation: &Implementation, implemented: TypeId, schema: &Schema) -> Result<Loan, String> {
        let (name, wanted) = (schema.name(implemented), methods_of(implemented, schema));
        if let Some(extra) = implementation.names().find(|&given| wanted.iter().all(|(title, _)| title != given)) {
            return Err(format!("the trait {name} has no method `{extra}`"));
        }
        let method = |(title, result): &(String, TypeId)| match implementation.names().position(|it| it == title) {
            Some(position) => Ok((position, *result)),
            None => Err(format!("this implementation of {name} lacks the method `{title}`")),
        };
        let methods = wanted.iter().map(method).collect::<Result<_, _>>()?;
        Ok(Loan { implementation: implementation.clone(), implemented, methods })
    }
}

fn methods_of(implemented: TypeId, schema: &Schema) -> &[(String, TypeId)] {
    let TypeInfo::Trait(info) = schema.info(implemented) else { unreachable!("it is lent as a trait") };
    &info.methods
}

impl Lent {
    /// Or else why it does not fit the trait.
    pub fn position(&mut self, given: &Implementation, implemented: TypeId, schema: &Schema) -> Result<usize, String> {
        Ok(match self.positions.entry((Arc::as_ptr(&given.0).addr(), implemented)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                self.all.push(Loan::new(given, implemented, schema)?);
                *unknown.insert(self.all.len() - 1)
            }
        })
    }

    pub fn get(&self, position: usize) -> &Implementation {
        &self.all[position].implementation
    }

    #[inline]
    pub fn clear(&mut self) {
        if !self.all.is_empty() {
            // If dropping a method panics, no position may be left to name another call's implementation.
            self.positions.clear();
            self.all.clear();
        }
    }
}

/// What an instance shares with the answerer inside its runtime.
#[derive(Default)]
pub(crate) struct Border {
    pub schema: Schema,
    pub lent: Lent,
    pub names: Names,
    /// Empty between answers. It only spares an allocation for each.
    arguments: Vec<Value>,
    /// Why the answerer has stopped the run.
    pub fault: Option<Error>,
}

impl Border {
    #[inline]
    pub fn answer(&mut self, question: Question, delivery: &mut Delivering) -> Result<(), NoAnswer> {
        // The host's code runs in `Display` and `Drop` too, so all of the answer is guarded.
        let answer = guarded(|| self.run_method(question, delivery));
        self.arguments.clear();
        answer.unwrap_or_else(|fault| Err(self.stop(fault)))
    }

    #[inline]
    fn run_method(&mut self, question: Question, delivery: &mut Delivering) -> Result<(), NoAnswer> {
        for given in delivery.given() {
            let argument = Borrowed { given, border: self }.copy();
            self.arguments.push(argument);
        }
        let Loan { ref implementation, implemented, ref methods } = self.lent.all[question.implementation];
        let (position, result) = methods[question.method];
        let added = match &implementation.0[position].1(&self.arguments) {
            Ok(_) if result == TypeId::NOTHING => Ok(()),
            Ok(answer) => Inbound::new(&self.schema, &mut self.lent, delivery).add(answer, result),
            Err(error) => return Err(NoAnswer::Raise(error.to_string())),
        };
        let Err(misfit) = added else { return Ok(()) };
        let (name, (title, _)) =
            (self.schema.name(implemented), &methods_of(implemented, &self.schema)[question.method]);
        Err(self.stop(misfit.at(format_args!("the result of the host's `{name}.{title}`"))))
    }

    fn stop(&mut self, fault: Error) -> NoAnswer {
        self.fault = Some(fault);
        NoAnswer::Stop
    }
}
