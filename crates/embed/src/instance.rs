//! One thread's machine for a project: it makes calls, each by itself and within the limits.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use strict_analysis::Receiver;
use strict_analysis::tree::FunctionId;
use strict_project::{Grants, Hosted};
use strict_runtime::limits::HOSTED_DEPTH;
use strict_runtime::{Budget, Stop};
use strict_testing::{Ending, Runner, TEST_BYTES, TEST_STEPS};

use crate::implementation::Border;
use crate::inbound::Inbound;
use crate::methods::{self, Overload};
use crate::outbound::Outbound;
use crate::{Error, Value};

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
        owner: (Arc<Hosted>, Bump),
        #[not_covariant]
        dependent: Machine,
    }
}

struct Machine<'a> {
    project: &'a Hosted,
    runner: Runner<'a>,
    methods: FxHashMap<String, Vec<Overload<'a>>>,
    border: Rc<RefCell<Border>>,
}

struct Call<'c> {
    name: &'c str,
    receiver: Receiver,
    instance: Option<&'c Value>,
    arguments: &'c [Value],
}

impl Instance {
    pub(crate) fn new(project: Arc<Hosted>) -> Instance {
        let machine = MachineCell::new((project, Bump::new()), |(project, arena)| {
            let mut runner = Runner::new(project.sources(), arena, Grants::default().host());
            let border = Rc::<RefCell<Border>>::default();
            let shared = border.clone();
            runner.runtime_mut().exchange().answerer = Some(Box::new(move |runtime, question, delivery| {
                shared.borrow_mut().answer(runtime, question, delivery)
            }));
            Machine { project, runner, methods: FxHashMap::default(), border }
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
    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.run(&Call { name, receiver: Receiver::DefaultInstance, instance: None, arguments })?;
        Ok(self.take_given())
    }

    /// Calls `Type.Method` on a value of that type.
    pub fn call_on(&mut self, instance: &Value, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.run(&Call { name, receiver: Receiver::Delivered, instance: Some(instance), arguments })?;
        Ok(self.take_given())
    }

    /// As `call_on`, and the value keeps what the method assigns to its `mutable` members, unless the call fails.
    pub fn call_on_mut(&mut self, instance: &mut Value, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.run(&Call { name, receiver: Receiver::GivenBack, instance: Some(instance), arguments })?;
        *instance = self.take_given();
        Ok(self.take_given())
    }

    fn run(&mut self, call: &Call) -> Result<(), Error> {
        self.machine.with_dependent_mut(|_, machine| {
            let ended = machine.prepare(call).and_then(|function| machine.run(call, function, self.limits));
            ended.inspect_err(|_| {
                machine.runner.runtime_mut().exchange().abandon();
                machine.border.borrow_mut().lent.clear();
            })
        })
    }

    /// The last of the values that a finished call has given, or `None` for a method without a result.
    #[inline]
    fn take_given(&mut self) -> Value {
        self.machine.with_dependent_mut(|_, machine| {
            let (runtime, border) = (machine.runner.runtime_mut(), &mut *machine.border.borrow_mut());
            let given = runtime.exchange().given.pop();
            let value = given.map_or(Value::None, |given| Outbound { runtime, border }.value(given));
            if runtime.exchange().given.is_empty() {
                border.lent.clear();
            }
            value
        })
    }
}

impl Machine<'_> {
    /// Chooses the first overload that the values fit, and delivers them.
    #[inline]
    fn prepare(&mut self, &Call { name, receiver, instance, arguments }: &Call) -> Result<FunctionId, Error> {
        let overloads = match self.methods.get_mut(name) {
            Some(known) => known,
            None => {
                let found = methods::overloads(name, self.project, &mut self.runner)?;
                self.methods.entry(name.into()).or_insert(found)
            }
        };
        let (Border { schema, lent, .. }, mut first_misfit) = (&mut *self.border.borrow_mut(), None);
        for overload in overloads.iter_mut().filter(|overload| overload.takes(arguments.len())) {
            let function = overload.function((receiver, arguments.len()), (self.project, schema), &mut self.runner)?;
            let mut inbound = Inbound::new(schema, lent, self.runner.runtime_mut().exchange().start());
            if let Some(instance) = instance {
                let added = inbound.add(instance, overload.callable.owner);
                added.map_err(|misfit| misfit.at(format_args!("the instance for `{name}`")))?;
            }
            let mut parameters = overload.parameters().iter().zip(arguments);
            match parameters
                .try_for_each(|(&(parameter, ty), value)| inbound.add(value, ty).map_err(|it| (parameter, it)))
            {
                Ok(()) => return Ok(function),
                Err(misfit) => _ = first_misfit.get_or_insert(misfit),
            }
        }
        Err(match first_misfit {
            Some((parameter, misfit)) => misfit.at(format_args!("the argument `{parameter}` of `{name}`")),
            None => {
                let headers: Vec<_> = overloads.iter().map(|overload| overload.callable.header).collect();
                let (count, headers) = (arguments.len(), headers.join("` or `"));
                let noun = if count == 1 { "argument" } else { "arguments" };
                Error::WrongValue(format!("`{name}` does not take {count} {noun}: it is declared as `{headers}`"))
            }
        })
    }

    #[inline]
    fn run(&mut self, call: &Call, function: FunctionId, limits: Limits) -> Result<(), Error> {
        // Shared parts can make a small value's copy huge. Without sharing, a part takes about a word or more.
        self.runner.runtime_mut().exchange().most_parts = limits.bytes.min(MOST_COPIED_BYTES) / size_of::<u64>();
        Err(match self.runner.run_for_host(function, limits.budget()) {
            Ending::Finished(()) => return Ok(()),
            Ending::Raised(error) => Error::Raised(error),
            Ending::Stopped(Stop::TestTookTooLong) => Error::TooManySteps,
            Ending::Stopped(Stop::TestUsedTooMuchMemory | Stop::OutOfMemory) => Error::TooMuchMemory,
            Ending::Stopped(Stop::OutputClosed) => {
                self.border.borrow_mut().fault.take().unwrap_or_else(|| refused(call.name))
            }
        })
    }
}

/// Even without a limit, copying must end before the machine's memory does.
const MOST_COPIED_BYTES: usize = 1 << 30;

fn refused(name: &str) -> Error {
    let reasons =
        format!("it nests more than {HOSTED_DEPTH} deep, holds an error, or is larger than the limit on memory");
    Error::WrongValue(format!("`{name}` has a value for the host that cannot be copied: {reasons}"))
}
