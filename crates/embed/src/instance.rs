//! One thread's machine for a project: it makes calls, each by itself and within the limits.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use bumpalo::Bump;
use strict_analysis::Receiver;
use strict_driver::{Ending, Runner};
use strict_project::Grants;
use strict_runtime::limits::HOSTED_DEPTH;
use strict_runtime::{Budget, Delivering, Given, Runtime, Stop};
use strict_testing::{TEST_BYTES, TEST_STEPS};
use strict_workspace::Part;

use crate::error::guarded;
use crate::implementation::Border;
use crate::inbound::{Inbound, Misfit};
use crate::methods::{Methods, Overload};
use crate::{Argument, Borrowed, Error, ErrorReport, FromValue, Value};

/// What each call may use. Both are counted and not timed, so a call ends the same way on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Calls, loop rounds, and the work of primitives by its size.
    pub steps: u64,
    /// For Strict's values, the arguments included.
    pub bytes: usize,
}

/// Those of a test: 10 million steps and 256 MB.
impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: TEST_STEPS as u64, bytes: TEST_BYTES }
    }
}

impl Limits {
    /// As many steps as it takes, and as much memory as the machine has.
    pub const NONE: Limits = Limits { steps: u64::MAX, bytes: usize::MAX };

    fn budget(self) -> Budget {
        let bytes = Some(self.bytes).filter(|&bytes| bytes != usize::MAX);
        Budget { steps: self.steps.try_into().unwrap_or(i64::MAX), bytes }
    }
}

/// Calls a project's methods. Each is compiled when it is first reached, and no value lasts from call to call.
///
/// An instance stays on its thread. Other threads make their own from the same [`Project`](crate::Project).
pub struct Instance {
    machine: MachineCell,
    limits: Limits,
}

self_cell::self_cell! {
    struct MachineCell {
        owner: (Arc<Part>, Bump),
        #[not_covariant]
        dependent: Machine,
    }
}

struct Machine<'a> {
    project: &'a Part,
    runner: Runner<'a>,
    methods: Methods<'a>,
    border: Rc<RefCell<Border>>,
}

struct HostCall<'c, A> {
    name: &'c str,
    receiver: Receiver,
    instance: Option<&'c dyn Argument>,
    arguments: &'c [A],
}

impl Instance {
    pub(crate) fn new(project: Arc<Part>) -> Instance {
        let machine = MachineCell::new((project, Bump::new()), |(project, arena)| {
            let mut runner = Runner::new(&project.files, arena, Grants::default().host());
            let border = Rc::<RefCell<Border>>::default();
            let shared = border.clone();
            runner
                .runtime_mut()
                .set_answerer(Box::new(move |question, delivery| shared.borrow_mut().answer(question, delivery)));
            Machine { project, runner, methods: Methods::default(), border }
        });
        Instance { machine, limits: Limits::default() }
    }

    /// For all later calls.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    /// For all later calls, in place of what was granted before.
    pub fn set_grants(&mut self, grants: &Grants) {
        self.machine.with_dependent_mut(|_, machine| machine.runner.leave_tests(grants.host()));
    }

    /// Calls `Type.Method` on the type's default instance, or reads `Type.Constant`.
    ///
    /// A generic type gets its arguments in brackets, and a method the types of its generic parameters:
    /// `Stack(Text).Pushed`, `Lists.Joined(Numbers, Texts)`.
    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.run(&HostCall { name, receiver: Receiver::DefaultInstance, instance: None, arguments }, result)
    }

    /// As `call`, straight from and to the host's own data, which spares the copies that are `Value`s.
    pub fn call_as<T: FromValue>(&mut self, name: &str, arguments: &[&dyn Argument]) -> Result<T, Error> {
        self.run(&HostCall { name, receiver: Receiver::DefaultInstance, instance: None, arguments }, result)
    }

    /// Calls `Type.Method` on a value of that type.
    pub fn call_on(&mut self, instance: &Value, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.run(&HostCall { name, receiver: Receiver::Delivered, instance: Some(instance), arguments }, result)
    }

    /// As `call_on`, straight from and to the host's own data.
    pub fn call_on_as<T: FromValue>(
        &mut self,
        instance: &dyn Argument,
        name: &str,
        arguments: &[&dyn Argument],
    ) -> Result<T, Error> {
        self.run(&HostCall { name, receiver: Receiver::Delivered, instance: Some(instance), arguments }, result)
    }

    /// As `call_on`, and the value keeps what the method assigns to its `mutable` members, unless the call fails.
    pub fn call_on_mut(&mut self, instance: &mut Value, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        let call = HostCall { name, receiver: Receiver::GivenBack, instance: Some(instance), arguments };
        let (result, changed) = self.run(&call, |runtime, border| {
            let [first, second] = [0, 1].map(|position| runtime.given(position));
            Ok((copy(second.and(first), border), copy(second.or(first), border)))
        })?;
        *instance = changed;
        Ok(result)
    }

    #[inline]
    fn run<T>(
        &mut self,
        call: &HostCall<impl Argument>,
        read: impl FnOnce(&Runtime, &Border) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.machine.with_dependent_mut(|_, machine| {
            let ended = machine.run(call, self.limits);
            let (runtime, border) = (machine.runner.runtime_mut(), &mut *machine.border.borrow_mut());
            let outcome = ended.and_then(|ending| match ending {
                Ending::Finished(()) => guarded(|| read(runtime, border))?,
                ending => Err(failure(ending, call.name, runtime, border)),
            });
            machine.runner.end_call_for_host();
            // This comes last, since dropping the host's methods may panic.
            border.lent.clear();
            outcome
        })
    }
}

#[inline]
fn result<T: FromValue>(runtime: &Runtime, border: &Border) -> Result<T, Error> {
    match runtime.given(0) {
        Some(given) => Borrowed { given, border }.to(),
        None => Value::None.to(),
    }
}

fn copy(given: Option<Given>, border: &Border) -> Value {
    given.map_or(Value::None, |given| Borrowed { given, border }.copy())
}

#[cold]
fn failure(ending: Ending<()>, name: &str, runtime: &Runtime, border: &mut Border) -> Error {
    let fault = border.fault.take();
    match ending {
        Ending::Finished(()) => unreachable!("the call has failed"),
        Ending::Raised(strict_runtime::ErrorReport { name, code, trace }) => {
            Error::Raised(ErrorReport { name, code, trace, value: copy(runtime.given_error_value(), border) })
        }
        Ending::Stopped(Stop::TestTookTooLong) => Error::TooManySteps,
        Ending::Stopped(Stop::TestUsedTooMuchMemory | Stop::OutOfMemory) => Error::TooMuchMemory,
        Ending::Stopped(Stop::OutputClosed) => fault.unwrap_or_else(|| refused(name)),
        Ending::Stopped(Stop::InputOutputMustBeSlow) => unreachable!("only tests run in a sandbox"),
    }
}

/// Why an overload was not called.
enum Refusal<'a> {
    Instance(Box<Misfit>),
    /// With the parameter's name.
    Argument(&'a str, Box<Misfit>),
    Panic(Box<Error>),
}

impl Machine<'_> {
    /// Runs the first overload that the values fit.
    #[inline]
    fn run(&mut self, call: &HostCall<impl Argument>, limits: Limits) -> Result<Ending<()>, Error> {
        let (Machine { project, runner, methods, border }, &HostCall { name, receiver, arguments, .. }) = (self, call);
        // Shared parts can make a small value's copy huge. Without sharing, a part takes about a word or more.
        let most_parts = limits.bytes.min(MOST_COPIED_BYTES) / size_of::<u64>();
        let (overloads, mut first_misfit) = (methods.overloads(name, project, runner)?, None);
        for overload in overloads.iter_mut().filter(|overload| overload.takes(arguments.len())) {
            let form = (receiver, arguments.len());
            let function = overload.function(form, (project, &mut border.borrow_mut().schema), runner)?;
            let deliver = |delivery: &mut Delivering| {
                let Border { schema, lent, .. } = &mut *border.borrow_mut();
                let delivered = guarded(|| add_values(call, overload, Inbound::new(schema, lent, delivery)));
                delivered.unwrap_or_else(|panic| Err(Refusal::Panic(panic.into())))
            };
            // SAFETY: analysis has written the function for this overload. `Inbound` checks every argument and every
            // answer against the type that the code takes, and if one does not fit, no code gets to see it.
            let ran = unsafe { runner.run_for_host(function, limits.budget(), most_parts, deliver) };
            match ran {
                Ok(ending) => return Ok(ending),
                Err(Refusal::Instance(misfit)) => return Err(misfit.at(format_args!("the instance for `{name}`"))),
                Err(Refusal::Panic(panic)) => return Err(*panic),
                Err(Refusal::Argument(parameter, misfit)) => _ = first_misfit.get_or_insert((parameter, misfit)),
            }
        }
        Err(match first_misfit {
            Some((parameter, misfit)) => misfit.at(format_args!("the argument `{parameter}` of `{name}`")),
            None => wrong_count(name, arguments.len(), overloads),
        })
    }
}

#[inline]
fn add_values<'a>(
    call: &HostCall<impl Argument>,
    overload: &Overload<'a>,
    mut inbound: Inbound,
) -> Result<(), Refusal<'a>> {
    if let Some(instance) = call.instance {
        inbound.add(instance, overload.callable.owner).map_err(Refusal::Instance)?;
    }
    for (&(parameter, ty), value) in overload.parameters().iter().zip(call.arguments) {
        inbound.add(value, ty).map_err(|misfit| Refusal::Argument(parameter, misfit))?;
    }
    Ok(())
}

fn wrong_count(name: &str, count: usize, overloads: &[Overload]) -> Error {
    let headers: Vec<_> = overloads.iter().map(|overload| overload.callable.header).collect();
    let (headers, noun) = (headers.join("` or `"), if count == 1 { "argument" } else { "arguments" });
    Error::WrongValue(format!("`{name}` does not take {count} {noun}: it is declared as `{headers}`"))
}

/// Even without a limit, copying must end before the machine's memory does.
const MOST_COPIED_BYTES: usize = 1 << 30;

fn refused(name: &str) -> Error {
    let reasons =
        format!("it nests more than {HOSTED_DEPTH} deep, holds an error, or is larger than the limit on memory");
    Error::WrongValue(format!("`{name}` has a value for the host that cannot be copied: {reasons}"))
}
