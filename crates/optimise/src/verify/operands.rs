//! Checks the number and the representations of what each node and exit is given, and of what it gives.

use strict_ir::representation_of;
use strict_runtime::Representation::{self, Counted, Number, Plain};
use strict_runtime::native::Routine;

use super::Checked;
use crate::graph::{BlockId, CallSite, Callee, Exit, Graph, Node, Value};
use crate::kernel::{Input, Kernel};
use crate::module::Module;
use crate::operation::{Operation, Part, Sharing};

/// The representation that a value must have, if that matters.
type Expected = Option<Representation>;

const ANY: Expected = None;
const COUNTED: Expected = Some(Counted);
const NUMBER: Expected = Some(Number);
const PLAIN: Expected = Some(Plain);

pub(super) fn check_block(module: &Module, graph: &Graph, id: BlockId) -> Checked {
    for &value in &graph[id].nodes {
        let node = &graph[value];
        let is_count = matches!(node.operation, Operation::Retain(_) | Operation::Release(_) | Operation::Store(_));
        let Some((inputs, result)) = signature(node).filter(|_| module.has_counts || !is_count) else {
            return Err(format!("{:?} must not be here", node.operation));
        };
        let what = || format!("value {}", value.0);
        check_values(graph, &node.inputs, &inputs).map_err(|fault| format!("the inputs of {} {fault}", what()))?;
        check_values(graph, &[value], &[result]).map_err(|fault| format!("the results of {} {fault}", what()))?;
    }
    check_exit(module, graph, &graph[id].exit).map_err(|fault| format!("the values of the exit {fault}"))
}

fn check_exit(module: &Module, graph: &Graph, exit: &Exit) -> Checked {
    match exit {
        Exit::Unreachable => Ok(()),
        Exit::Jump(target, arguments) => {
            check_exactly(graph, arguments, &graph.representations(&graph[*target].parameters))
        }
        Exit::Branch(condition, [then, otherwise]) => {
            check_exactly(graph, &[*condition], &[Plain])?;
            check_exactly(graph, &graph[*then].parameters, &[])?;
            check_exactly(graph, &graph[*otherwise].parameters, &[])
        }
        Exit::Return(results) => check_exactly(graph, results, &graph.results),
        Exit::Fail(handed_over) => check_exactly(graph, handed_over, &graph.failure),
        Exit::Call(CallSite { callee: Callee::Routine(routine), arguments, success, failure }) => {
            let (parameters, result) = routine_signature(*routine);
            check_values(graph, arguments, &parameters)?;
            check_values(graph, &graph[*success].parameters, &[result])?;
            failure.map_or(Ok(()), |failure| check_exactly(graph, &graph[failure].parameters, &[Counted]))
        }
        Exit::Call(CallSite { callee: Callee::Graph(callee), arguments, success, failure }) => {
            let callee = &module[*callee];
            check_exactly(graph, arguments, &callee.representations(callee.parameters()))?;
            check_exactly(graph, &graph[*success].parameters, &callee.results)?;
            match failure {
                // The path of an error that cannot arise stays until `dead-error-paths` comes to it.
                _ if callee.failure.is_empty() => Ok(()),
                Some(failure) => check_exactly(graph, &graph[*failure].parameters, &callee.failure),
                None => Err("leave no way for the callee's error".to_owned()),
            }
        }
    }
}

/// The inputs and the result. Gives nothing for what no block may hold.
fn signature(node: &Node) -> Option<(Vec<Expected>, Expected)> {
    use Operation::*;
    let own = Some(node.representation);
    let count = node.inputs.len();
    Some(match &node.operation {
        Word(_) | Static(_) | Parameter | Replaced => return None,
        Bits => (vec![ANY], ANY),
        Same => (vec![ANY, ANY], PLAIN),
        Select if own == COUNTED => return None,
        Select => (vec![PLAIN, own, own], own),
        Integer(_) | Position => (vec![PLAIN, PLAIN], PLAIN),
        Remainder => (vec![NUMBER, PLAIN], PLAIN),
        Bitwise(_) => (vec![ANY, ANY], PLAIN),
        ToNumber | Widen(_) => (vec![PLAIN], NUMBER),
        Round(_) => (vec![NUMBER], NUMBER),
        ToInteger | ToLargeInteger | Truncate | Ceiling => (vec![NUMBER], PLAIN),
        IsAmong(_) | TooDeep(_) => (vec![PLAIN], PLAIN),
        Letter => (vec![PLAIN], COUNTED),
        Routine(routine) => routine_signature(*routine),
        Field(_) | Payload => (vec![COUNTED], ANY),
        IsObject | IsText(_) | Shape | Length | DictionaryLength | IsUnique | Retain(_) | Release(_) => {
            (vec![COUNTED], PLAIN)
        }
        FlatList { .. } => (vec![ANY; count], COUNTED),
        Append(places) => (std::iter::once(COUNTED).chain(places.iter().map(|_| ANY)).collect(), COUNTED),
        Element(_) | Entry => (vec![COUNTED, PLAIN], ANY),
        Character => (vec![COUNTED, PLAIN], PLAIN),
        ElementOr(_) => (vec![COUNTED, PLAIN, own], own),
        Record(header) => {
            let slots = (0..header.fields()).map(|slot| if slot < header.counted_fields() { COUNTED } else { ANY });
            (slots.collect(), COUNTED)
        }
        List { capacity, .. } => (vec![ANY; count.min(*capacity as usize)], COUNTED),
        Update(path) => (path_inputs(&[COUNTED, ANY], path), COUNTED),
        Store(path) => (path_inputs(&[COUNTED, ANY], path), PLAIN),
        Forget(path) => (path_inputs(&[COUNTED], path), COUNTED),
        Map(kernel) => (kernel_inputs(kernel), COUNTED),
        MapInPlace(kernel) | Sum(kernel) => (kernel_inputs(kernel), PLAIN),
        Constant(_) | Sharing(self::Sharing::Recall) => (vec![], ANY),
        Sharing(self::Sharing::Note | self::Sharing::Doubt) => (vec![ANY], PLAIN),
        ConstantIsReadable(_) | StackIsFull | StackPointer | Step | Sharing(_) => (vec![], PLAIN),
    })
}

fn routine_signature(routine: Routine) -> (Vec<Expected>, Expected) {
    let Routine::Primitive(primitive) = routine else { return (vec![ANY; routine.parameters()], ANY) };
    let signature = primitive.signature();
    let mut inputs: Vec<_> = signature.parameters.iter().map(|each| representation_of(each.pattern)).collect();
    // One more is a shape.
    inputs.resize(routine.parameters(), PLAIN);
    (inputs, representation_of(signature.result))
}

fn path_inputs(first: &[Expected], path: &[Part]) -> Vec<Expected> {
    let of_parts = path.iter().filter_map(|part| match part {
        Part::Field(_) => None,
        Part::Element(_) | Part::Entry => Some(PLAIN),
        Part::Key(_) => Some(ANY),
    });
    first.iter().copied().chain(of_parts).collect()
}

fn kernel_inputs(kernel: &Kernel) -> Vec<Expected> {
    let of_inputs = kernel.inputs.iter().flat_map(|input| match input {
        Input::List { .. } => vec![COUNTED, PLAIN],
        Input::Counter | Input::Integer => vec![PLAIN],
        Input::Number => vec![NUMBER],
    });
    std::iter::once(PLAIN).chain(of_inputs).collect()
}

fn check_exactly(graph: &Graph, values: &[Value], expected: &[Representation]) -> Checked {
    let found = graph.representations(values);
    if found == expected { Ok(()) } else { Err(format!("are {found:?} instead of {expected:?}")) }
}

fn check_values(graph: &Graph, values: &[Value], expected: &[Expected]) -> Checked {
    // A literal word is any kind of value, unless it is a Number, which lies in other registers.
    let fits = |(&value, &expected): (&Value, &Expected)| match expected {
        COUNTED if graph.word_of(value).is_some() => graph[value].representation != Number,
        _ => expected.is_none_or(|expected| expected == graph[value].representation),
    };
    if values.len() == expected.len() && values.iter().zip(expected).all(fits) {
        return Ok(());
    }
    Err(format!("are {:?} instead of {expected:?}", graph.representations(values)))
}
