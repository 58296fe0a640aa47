//! What the loops that threads share do in every round.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use strict_optimise::{Sharing, Value};
use strict_runtime::Representation;
use strict_runtime::native::{Service, offset as machine};

use super::{Translator, type_of};

impl Translator<'_> {
    pub fn sharing(&mut self, operation: Sharing, value: Value) -> Option<ir::Value> {
        let node = &self.graph[value];
        match operation {
            Sharing::IsDue(site) => {
                let (credits, place) = (self.read_machine(machine::CREDITS), 8 * site as usize);
                let credit = self.read(I64, credits, place);
                let left = self.ins().iadd_imm_s(credit, -1);
                self.write(left, credits, place);
                Some(self.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0))
            }
            Sharing::Note => {
                let stream = stream_of(self.graph[node.inputs[0]].representation);
                let next = self.read_machine(machine::NEXT_NOTE[stream]);
                let end = self.read_machine(machine::END_OF_NOTES[stream]);
                let is_full = self.ins().icmp(IntCC::Equal, next, end);
                let [next] = self.rarely(is_full, [next], |this| {
                    let stream = this.integer(stream as i64);
                    [this.call(Service::MakeRoomForNotes.into(), &[stream])]
                });
                let note = self.stored_form(node.inputs[0]);
                self.write(note, next, 0);
                self.pass_note(stream, next);
                None
            }
            Sharing::Poll => {
                let flag = self.read_machine(machine::INTERRUPT);
                let is_interrupted = self.read(I8, flag, 0);
                self.rarely(is_interrupted, [], |this| {
                    this.call_keeping_registers(Service::OutOfSteps.into(), &[]);
                    []
                });
                None
            }
            Sharing::Doubt => None,
            Sharing::Recall => {
                let stream = stream_of(node.representation);
                let next = self.read_machine(machine::NEXT_NOTE[stream]);
                self.pass_note(stream, next);
                Some(self.read(type_of(node.representation), next, 0))
            }
        }
    }

    fn pass_note(&mut self, stream: usize, note: ir::Value) {
        let (next, machine) = (self.ins().iadd_imm_s(note, 8), self.machine());
        self.write(next, machine, machine::NEXT_NOTE[stream]);
    }
}

fn stream_of(representation: Representation) -> usize {
    usize::from(representation == Representation::Counted)
}
