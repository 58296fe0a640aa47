//! A trait of Strict with methods in Rust, and how their calls are answered.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use strict_analysis::types::TypeId;
use strict_runtime::{Delivery, NoAnswer, Question, Runtime};

use crate::inbound::Inbound;
use crate::outbound::{Names, Outbound};
use crate::schema::{Form, Schema};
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

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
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
    all: Vec<(Implementation, TypeId)>,
    positions: FxHashMap<(usize, TypeId), usize>,
}

impl Lent {
    pub fn position(&mut self, implementation: &Implementation, implemented: TypeId) -> usize {
        *self.positions.entry((Arc::as_ptr(&implementation.0).addr(), implemented)).or_insert_with(|| {
            self.all.push((implementation.clone(), implemented));
            self.all.len() - 1
        })
    }

    pub fn get(&self, position: usize) -> &Implementation {
        &self.all[position].0
    }

    #[inline]
    pub fn clear(&mut self) {
        if !self.all.is_empty() {
            self.all.clear();
            self.positions.clear();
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
    pub fn answer(&mut self, runtime: &Runtime, question: Question, delivery: &mut Delivery) -> Result<(), NoAnswer> {
        // The host's code runs in `Display` and `Drop` too, so all of the answer is guarded.
        let answer = catch_unwind(AssertUnwindSafe(|| self.run_method(runtime, question, delivery)));
        self.arguments.clear();
        answer.unwrap_or_else(|cause| Err(self.stop(Error::Panicked(message(&*cause)))))
    }

    fn run_method(&mut self, runtime: &Runtime, question: Question, delivery: &mut Delivery) -> Result<(), NoAnswer> {
        for given in question.arguments {
            let argument = Outbound { runtime, border: self }.value(given);
            self.arguments.push(argument);
        }
        let (ref implementation, implemented) = self.lent.all[question.implementation];
        let Form::Trait(form) = self.schema.form(implemented) else { unreachable!("it was lent as a trait") };
        let (title, result) = &form.methods[question.method];
        let (_, method) = implementation.0.iter().find(|(name, _)| name == title).expect("it has every method");
        let added = match &method(&self.arguments) {
            Ok(_) if *result == TypeId::NOTHING => Ok(()),
            Ok(answer) => Inbound::new(&self.schema, &mut self.lent, delivery).add(answer, *result),
            Err(error) => return Err(NoAnswer::Raise(error.to_string())),
        };
        let Err(misfit) = added else { return Ok(()) };
        let error = misfit.at(format_args!("the result of the host's `{}.{title}`", self.schema.name(implemented)));
        Err(self.stop(error))
    }

    fn stop(&mut self, fault: Error) -> NoAnswer {
        self.fault = Some(fault);
        NoAnswer::Stop
    }
}

fn message(cause: &dyn Any) -> String {
    let text = cause.downcast_ref::<&str>().copied().or(cause.downcast_ref::<String>().map(String::as_str));
    text.unwrap_or("no message").into()
}
