//! Finds the one call of a base-library method that does what a method's loop does.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::types::{Type, TypeId};
use strict_analysis::{Offer, OperationKind};
use strict_driver::Runner;
use strict_syntax::parse_outline;

use crate::draft::{Draft, HostMaker};
use crate::operations::{MOST_OPERANDS, Operations, TIGHTEST, Written};
use crate::task::{Leaf, Task};
use crate::values::Cell;

/// What one runner has learnt about the library, so that each further method costs only its own examples.
#[derive(Default)]
pub struct Replacements<'a> {
    operations: Operations<'a>,
    offers: FxHashMap<TypeId, Vec<Offer<'a>>>,
}

impl<'a> Replacements<'a> {
    /// A call that passes the method's tests and agrees with its loop on generated inputs.
    pub fn find(
        &mut self,
        runner: &mut Runner<'a>,
        sources: &dyn Sources,
        host: HostMaker,
        file: FileId,
        method: u32,
    ) -> Option<String> {
        // A slow method's tests may do anything, so they never run here.
        if !runner.program().has_loop(file, method) || runner.program().is_marked_slow(file, method) {
            return None;
        }
        // One test rules out nearly every method, and compiling the others is most of the cost.
        let last = Task::read_last(runner, &mut self.operations.values, file, method);
        if last.is_some_and(|last| self.fitting_calls(runner, file, &last).is_empty()) {
            return None;
        }
        let task = Task::read(runner, &mut self.operations.values, file, method)?;
        let calls = self.fitting_calls(runner, file, &task);
        // No call of the library would log or read what the loop does.
        if calls.is_empty() || runner.program().touches_outside(file, method) {
            return None;
        }
        let draft = Draft::new(sources, host, file, method)?;
        let mut arena = Bump::new();
        calls.into_iter().find(|call| draft.judge(call, &mut arena).is_ok() && always_agrees(&draft, call, &mut arena))
    }

    /// The calls on the inputs that give the examples' results.
    fn fitting_calls(&mut self, runner: &mut Runner<'a>, file: FileId, task: &Task) -> Vec<String> {
        let mut tried = Vec::new();
        for receiver in &task.inputs {
            let offers = self.offers.entry(receiver.ty).or_insert_with(|| runner.program().offers(receiver.ty));
            for offer in
                offers.iter().filter(|offer| offer.is_base && offer.result == task.result && offer.name != "Random")
            {
                let choices = choices(receiver, &offer.operands[1..], &task.inputs);
                tried.extend(choices.into_iter().map(|operands| (OperationKind::Member(offer.name), operands)));
            }
            let is_collection =
                matches!(runner.program().types().get(receiver.ty), Type::List(_) | Type::Text | Type::Dictionary(..));
            let elements = task
                .inputs
                .iter()
                .filter(|other| is_collection && task.result == TypeId::BOOLEAN && other.text != receiver.text);
            tried.extend(elements.map(|element| (OperationKind::Binary("is in"), vec![element, receiver])));
        }
        let written_if_fitting = |(form, operands): (OperationKind<'a>, Vec<&Leaf>)| {
            let types: Vec<TypeId> = operands.iter().map(|operand| operand.ty).collect();
            let operation = self.operations.add(runner, file, form, &types)?;
            let fits = task.expected.iter().enumerate().all(|(row, &expected)| {
                let cells = std::array::from_fn(|at| operands.get(at).map_or(Cell(0), |operand| operand.cells[row]));
                let got = self.operations.apply(runner, operation, cells);
                self.operations.values.matches(got, expected, task.result)
            });
            let name = |operand: &&Leaf| Written { text: operand.text.clone(), level: TIGHTEST };
            fits.then(|| {
                self.operations.all[operation].write(runner, &operands.iter().map(name).collect::<Vec<_>>()).text
            })
        };
        tried.into_iter().filter_map(written_if_fitting).collect()
    }
}

/// The ways to fill the parameters with other inputs, each used once.
fn choices<'l>(receiver: &'l Leaf, parameters: &[TypeId], inputs: &'l [Leaf]) -> Vec<Vec<&'l Leaf>> {
    let mut choices = if parameters.len() < MOST_OPERANDS { vec![vec![receiver]] } else { Vec::new() };
    for &ty in parameters {
        let extended = |chosen: &Vec<&'l Leaf>| {
            let unused =
                inputs.iter().filter(|input| input.ty == ty && chosen.iter().all(|used| used.text != input.text));
            unused.map(|input| [&chosen[..], &[input]].concat()).collect::<Vec<_>>()
        };
        choices = choices.iter().flat_map(extended).collect();
    }
    choices
}

/// Adds the call to the file as a method of its own, whose test is the property that the two agree.
fn always_agrees(draft: &Draft, call: &str, arena: &mut Bump) -> bool {
    const REPLACEMENT: &str = "LibraryCallInItsPlace";
    let source = draft.sources.source(draft.file);
    let outline_arena = Bump::new();
    let methods = parse_outline(source.text, &outline_arena).methods;
    let method = methods[draft.method as usize];
    if !method.name.text.starts_with(char::is_alphabetic) || matches!(method.name.text, "to" | "in" | "for" | "from") {
        return false;
    }
    let declare = |parameter: &strict_syntax::ast::Declaration| {
        let ty = match (parameter.declared, parameter.default.map(|default| default.span.text(source.text))) {
            (Some(declared), _) => declared.span.text(source.text),
            (None, Some(default)) if default.starts_with('"') => "Text",
            (None, Some("true" | "false")) => "Boolean",
            (None, default) => default.map_or("", |_| "Number"),
        };
        let constraint = parameter
            .constraint
            .filter(|constraint| !constraint.span.range().is_empty())
            .map(|constraint| format!(" with {}", constraint.span.text(source.text)));
        format!(", {} {ty}{}", parameter.name.text, constraint.unwrap_or_default())
    };
    let declared: String = method.parameters.iter().map(declare).collect();
    let names: Vec<&str> = method.parameters.iter().map(|parameter| parameter.name.text).collect();
    let arguments = if names.is_empty() { String::new() } else { format!("({})", names.join(", ")) };
    let header = method.name.span.to(method.header).text(source.text).replacen(method.name.text, REPLACEMENT, 1);
    let body = format!(
        "for any testedInstance {}{declared}\n\
         \tlet loopResult = testedInstance.{}{arguments}\n\
         \tlet callResult = testedInstance.{REPLACEMENT}{arguments}\n\
         \tif loopResult is Error or callResult is Error\n\
         \t\t(loopResult is Error) is (callResult is Error)\n\
         \telse\n\
         \t\tloopResult is callResult\n\
         {call}",
        source.name, method.name.text
    );
    let text = format!("{}\n{header}{}\n", source.text.trim_end(), draft.indented(&body));
    draft.judge_text(&text, methods.len() as u32, arena).is_ok()
}
