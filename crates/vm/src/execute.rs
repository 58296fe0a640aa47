//! The inner loop: one arm for each instruction.

use crate::words::flat_part;
use std::hint::{cold_path, unreachable_unchecked};

use strict_ir::{Forwarding, Selector};
use strict_runtime::{
    Failed, NONE, Primitive, ShapeId, Word, box_payload, box_shape, elements, fields, is_unique, length, number,
    position, retain,
};

use crate::code::{Code, Event};
use crate::drive::Position;
use crate::machine::Vm;
use crate::program::ConstantState;
use crate::words::{Frame, apply, element, is_object, keep_branch, key_slot, key_value, own, own_part, reached};

impl Vm {
    /// Runs from a position until something rare happens, and leaves the position just after that instruction.
    ///
    /// # Safety
    ///
    /// The position is the start of an instruction, with the frame of its function.
    #[inline(never)]
    pub(crate) unsafe fn execute(&mut self, at: &mut Position) -> Event {
        // SAFETY: the IR is well typed and correctly counted, and the loader's addresses and slots are in range.
        unsafe {
            let mut next = self.program.code.as_ptr().add(at.address as usize);
            let mut frame = Frame(self.stack.as_mut_ptr().add(at.frame));
            let event = 'run: loop {
                macro_rules! leave {
                    ($event:expr) => {{
                        cold_path();
                        break 'run $event;
                    }};
                }
                macro_rules! attempt {
                    ($outcome:expr) => {
                        match $outcome {
                            Ok(value) => value,
                            Err(Failed) => leave!(Event::Failed),
                        }
                    };
                }
                macro_rules! refuse {
                    ($word:expr) => {{
                        self.event_word = $word;
                        leave!(Event::Refused)
                    }};
                }
                macro_rules! jump_if {
                    ($condition:expr, $by:expr) => {
                        if $condition {
                            next = next.byte_offset($by as isize);
                            keep_branch();
                        }
                    };
                }
                macro_rules! take_step {
                    () => {
                        self.runtime.steps -= 1;
                        if self.runtime.steps < 0 {
                            leave!(Event::OutOfSteps);
                        }
                    };
                }
                macro_rules! count_up {
                    ($counter:expr, $end:expr, $by:expr) => {{
                        take_step!();
                        let count = frame.number($counter) + 1.0;
                        frame.set_number($counter, count);
                        jump_if!(count < frame.number($end), $by);
                    }};
                }
                /// Takes the next cell, which belongs to this instruction.
                macro_rules! operands {
                    () => {{
                        let Code::Operands(operands) = *next else { unreachable_unchecked() };
                        next = next.add(1);
                        operands
                    }};
                }
                /// The frame of the callee whose `Resume` is so many cells ahead.
                macro_rules! window {
                    ($cells:expr) => {{
                        let Code::Resume { window, .. } = *next.add($cells as usize) else { unreachable_unchecked() };
                        Frame(frame.at(window))
                    }};
                }
                macro_rules! pass_arguments {
                    ($cells:expr) => {{
                        let callee = window!($cells);
                        let mut argument = callee.0;
                        loop {
                            for slot in operands!() {
                                *argument = frame.get(slot);
                                argument = argument.add(1);
                            }
                            if !matches!(*next, Code::Operands(_)) {
                                break callee;
                            }
                        }
                    }};
                }
                /// `next` is at the `Resume`, and the arguments are in the callee's frame.
                macro_rules! enter {
                    ($function:expr, $callee:expr, $retained:expr) => {{
                        let mut retained = $retained;
                        while retained != 0 {
                            retain($callee.get(retained.trailing_zeros()));
                            retained &= retained - 1;
                        }
                        let Code::Resume { levels, .. } = *next else { unreachable_unchecked() };
                        next = next.add(1);
                        *$callee.0.sub(1) = next as Word;
                        self.runtime.steps -= 1;
                        self.depth_left -= i64::from(levels);
                        if (self.runtime.steps | self.depth_left) < 0 || $callee.0 > self.last_frame {
                            self.event_word = $function.into();
                            leave!(Event::CallHeld);
                        }
                        frame = $callee;
                        let start = self.program.entries.get_unchecked($function as usize).start;
                        next = self.program.code.as_ptr().add(start as usize);
                    }};
                }
                /// Goes back to the caller, and gives its slots for the result and the instance.
                macro_rules! resume {
                    () => {{
                        next = *frame.0.sub(1) as *const Code;
                        let Code::Resume { levels, to, window, instance } = *next.sub(1) else {
                            unreachable_unchecked()
                        };
                        frame = Frame(frame.0.sub(window as usize));
                        self.depth_left += i64::from(levels);
                        (to, instance)
                    }};
                }
                macro_rules! give {
                    ($result:expr) => {{
                        let result = $result;
                        let (to, _) = resume!();
                        frame.set(to, result);
                    }};
                }
                /// Jumps, and saves a dispatch if that leads to the end of a counting loop, as it often does.
                macro_rules! skip_if {
                    ($condition:expr, $by:expr) => {
                        if $condition {
                            next = next.byte_offset($by as isize);
                            if let Code::CountUp { by, counter, end } = *next {
                                next = next.add(1);
                                count_up!(counter, end, by);
                            }
                        }
                    };
                }
                macro_rules! finish_primitive {
                    ($to:expr, $result:expr) => {{
                        let result = $result;
                        if !self.runtime.is_running() {
                            leave!(Event::Failed);
                        }
                        frame.set($to, result);
                    }};
                }

                let code = &*next;
                next = next.add(1);
                let runtime = &mut self.runtime;
                match *code {
                    Code::Move { to, from } => frame.set(to, frame.get(from)),
                    Code::Set { to, word } => frame.set(to, word),
                    Code::Share { to, from } => {
                        let word = frame.get(from);
                        retain(word);
                        frame.set(to, word);
                    }
                    Code::Retain { value } => retain(frame.get(value)),
                    Code::Release { value } => runtime.release(frame.get(value)),
                    Code::ReleaseTwo { first, second } => {
                        runtime.release(frame.get(first));
                        runtime.release(frame.get(second));
                    }
                    Code::ReleaseSet { first, mut members } => {
                        while members != 0 {
                            runtime.release(frame.get(first + members.trailing_zeros()));
                            members &= members - 1;
                        }
                    }
                    Code::Constant { to, function } => {
                        next = next.add(1);
                        let entry = self.program.entries.get_unchecked(function as usize);
                        match entry.state {
                            ConstantState::Plain => {}
                            ConstantState::Counted => retain(entry.value),
                            _ => leave!(Event::ConstantWanted),
                        }
                        frame.set(to, entry.value);
                    }

                    Code::Add { to, left, right } => frame.set_number(to, frame.number(left) + frame.number(right)),
                    Code::Subtract { to, left, right } => {
                        frame.set_number(to, frame.number(left) - frame.number(right))
                    }
                    Code::Multiply { to, left, right } => {
                        frame.set_number(to, frame.number(left) * frame.number(right))
                    }
                    Code::Divide { to, left, right } => frame.set_number(to, frame.number(left) / frame.number(right)),
                    Code::Modulo { to, left, right } => {
                        frame.set_number(to, attempt!(runtime.modulo(frame.number(left), frame.number(right))));
                    }
                    Code::And { to, left, right } => {
                        let (left, right) = (frame.number(left), frame.number(right));
                        frame.set_number(to, attempt!(runtime.combine_bits(Primitive::NumberAnd, left, right)));
                    }
                    Code::Or { to, left, right } => {
                        let (left, right) = (frame.number(left), frame.number(right));
                        frame.set_number(to, attempt!(runtime.combine_bits(Primitive::NumberOr, left, right)));
                    }
                    Code::Xor { to, left, right } => {
                        let (left, right) = (frame.number(left), frame.number(right));
                        frame.set_number(to, attempt!(runtime.combine_bits(Primitive::NumberXor, left, right)));
                    }
                    Code::AddNumber { to, left, right } => frame.set_number(to, frame.number(left) + right),
                    Code::SubtractFromNumber { to, right, left } => frame.set_number(to, left - frame.number(right)),
                    Code::MultiplyByNumber { to, left, right } => frame.set_number(to, frame.number(left) * right),
                    Code::DivideByNumber { to, left, right } => frame.set_number(to, frame.number(left) / right),
                    Code::ModuloByWhole { to, left, right } => {
                        frame.set_number(to, number::modulo_by_whole(frame.number(left), right));
                    }
                    Code::Minimum { to, left, right } => {
                        frame.set_number(to, number::minimum(frame.number(left), frame.number(right)));
                    }
                    Code::Maximum { to, left, right } => {
                        frame.set_number(to, number::maximum(frame.number(left), frame.number(right)));
                    }
                    Code::Negate { to, number } => frame.set_number(to, -frame.number(number)),
                    Code::Absolute { to, number } => frame.set_number(to, frame.number(number).abs()),
                    Code::Floor { to, number } => frame.set_number(to, number::floor(frame.number(number))),
                    Code::SquareRoot { to, number } => frame.set_number(to, frame.number(number).sqrt()),

                    Code::Jump { by } => skip_if!(true, by),
                    Code::IfZero { by, word } => skip_if!(frame.get(word) == 0, by),
                    Code::UnlessZero { by, word } => skip_if!(frame.get(word) != 0, by),
                    Code::IfSame { by, left, right } => skip_if!(frame.get(left) == frame.get(right), by),
                    Code::UnlessSame { by, left, right } => skip_if!(frame.get(left) != frame.get(right), by),
                    Code::IfEqual { by, left, right } => skip_if!(frame.number(left) == frame.number(right), by),
                    Code::UnlessEqual { by, left, right } => skip_if!(frame.number(left) != frame.number(right), by),
                    Code::IfLess { by, left, right } => skip_if!(frame.number(left) < frame.number(right), by),
                    Code::UnlessLess { by, left, right } => skip_if!(!frame.number(left).lt(&frame.number(right)), by),
                    Code::IfAtMost { by, left, right } => skip_if!(frame.number(left) <= frame.number(right), by),
                    Code::UnlessAtMost { by, left, right } => {
                        skip_if!(!frame.number(left).le(&frame.number(right)), by)
                    }
                    Code::IfEqualNumber { left, by, right } => skip_if!(frame.number(left) == right, by),
                    Code::UnlessEqualNumber { left, by, right } => skip_if!(frame.number(left) != right, by),
                    Code::IfLessNumber { left, by, right } => skip_if!(frame.number(left) < right, by),
                    Code::UnlessLessNumber { left, by, right } => skip_if!(!frame.number(left).lt(&right), by),
                    Code::IfAtMostNumber { left, by, right } => skip_if!(frame.number(left) <= right, by),
                    Code::UnlessAtMostNumber { left, by, right } => skip_if!(!frame.number(left).le(&right), by),
                    Code::IfGreaterNumber { left, by, right } => skip_if!(frame.number(left) > right, by),
                    Code::UnlessGreaterNumber { left, by, right } => skip_if!(!frame.number(left).gt(&right), by),
                    Code::IfAtLeastNumber { left, by, right } => skip_if!(frame.number(left) >= right, by),
                    Code::UnlessAtLeastNumber { left, by, right } => skip_if!(!frame.number(left).ge(&right), by),

                    Code::Repeat { by } => {
                        take_step!();
                        next = next.byte_offset(by as isize);
                    }
                    Code::CountUp { by, counter, end } => count_up!(counter, end, by),
                    Code::CountDown { by, counter, end } => {
                        take_step!();
                        let count = frame.number(counter) - 1.0;
                        frame.set_number(counter, count);
                        jump_if!(count > frame.number(end), by);
                    }
                    Code::CountBy { by, counter, end } => {
                        take_step!();
                        let step = frame.number(operands!()[0]);
                        let count = frame.number(counter) + step;
                        frame.set_number(counter, count);
                        jump_if!(count * step < frame.number(end) * step, by);
                    }

                    Code::List { element, to, capacity } => {
                        frame.set(to, attempt!(runtime.new_list(element, capacity as usize)))
                    }
                    Code::Dictionary { to } => frame.set(to, attempt!(runtime.new_dictionary())),
                    Code::Box { representation, to, value, shape } => {
                        frame.set(to, attempt!(runtime.new_box(frame.get(value), shape, representation)));
                    }
                    Code::Pair { counted, to, first, second } => {
                        let record = attempt!(runtime.new_record(2, counted.into()));
                        *fields(record).cast() = [frame.get(first), frame.get(second)];
                        frame.set(to, record);
                    }
                    Code::Triple { counted, to, first, second, third } => {
                        let record = attempt!(runtime.new_record(3, counted.into()));
                        *fields(record).cast() = [frame.get(first), frame.get(second), frame.get(third)];
                        frame.set(to, record);
                    }
                    Code::Record { to, fields: count, counted } => {
                        let record = attempt!(runtime.new_record(count as usize, counted as usize));
                        for first in (0..count as usize).step_by(3) {
                            for (slot, value) in (first..count as usize).zip(operands!()) {
                                *fields(record).add(slot) = frame.get(value);
                            }
                        }
                        frame.set(to, record);
                    }

                    Code::Field { to, record, slot } => frame.set(to, *fields(frame.get(record)).add(slot as usize)),
                    Code::ObjectField { refused, to, record, slot } => {
                        let word = *fields(frame.get(record)).add(slot as usize);
                        if word == refused as Word {
                            refuse!(word);
                        }
                        frame.set(to, word);
                    }
                    Code::ShareField { refused, to, record, slot } => {
                        let word = *fields(frame.get(record)).add(slot as usize);
                        if is_object(word) {
                            retain(word);
                        } else if word == refused as Word {
                            refuse!(word);
                        }
                        frame.set(to, word);
                    }
                    Code::TakeField { refused, to, record, slot } => {
                        let record = frame.get(record);
                        let place = fields(record).add(slot as usize);
                        let word = *place;
                        if word == refused as Word {
                            refuse!(word);
                        }
                        if is_unique(record) {
                            *place = NONE
                        } else {
                            retain(word)
                        }
                        frame.set(to, word);
                    }
                    Code::Element { to, list, index } => {
                        frame.set(to, *attempt!(element(runtime, frame.get(list), frame.number(index))));
                    }
                    Code::ElementAt { to, list, position } => {
                        let list = frame.get(list);
                        if position as usize >= length(list) {
                            runtime.raise_index_out_of_range(position.into(), length(list));
                            leave!(Event::Failed);
                        }
                        frame.set(to, *elements(list).add(position as usize));
                    }
                    Code::ShareElement { to, list, index } => {
                        let word = *attempt!(element(runtime, frame.get(list), frame.number(index)));
                        retain(word);
                        frame.set(to, word);
                    }
                    Code::Key { to, table, key } => {
                        let shape = ShapeId(operands!()[0]);
                        frame.set(to, attempt!(key_value(runtime, frame.get(table), frame.get(key), shape)));
                    }
                    Code::Character { to, text, index } => {
                        frame.set_number(to, attempt!(runtime.character(frame.get(text), frame.number(index))));
                    }
                    Code::Length { to, sequence } => {
                        frame.set_number(to, f64::from(length(frame.get(sequence)) as u32))
                    }
                    Code::Unbox { to, boxed, shape } => {
                        let boxed = frame.get(boxed);
                        if !is_object(boxed) || box_shape(boxed) != shape {
                            refuse!(if is_object(boxed) { boxed } else { NONE });
                        }
                        frame.set(to, box_payload(boxed));
                    }
                    Code::Holds { to, boxed, shape } => {
                        let boxed = frame.get(boxed);
                        frame.set(to, Word::from(is_object(boxed) && box_shape(boxed) == shape));
                    }
                    Code::Refuse { value, word } => {
                        if frame.get(value) == word {
                            refuse!(word);
                        }
                    }

                    Code::OwnField { to, record, slot } => {
                        let place = fields(attempt!(own(runtime, frame.at(record)))).add(slot as usize);
                        frame.set(to, attempt!(own_part(runtime, place)));
                    }
                    Code::OwnElement { to, list, index } => {
                        let list = attempt!(own(runtime, frame.at(list)));
                        let place = attempt!(element(runtime, list, frame.number(index)));
                        frame.set(to, attempt!(own_part(runtime, place)));
                    }
                    Code::OwnKey { to, table, key } => {
                        let shape = ShapeId(operands!()[0]);
                        let place = attempt!(key_slot(runtime, frame.at(table), frame.get(key), shape));
                        frame.set(to, attempt!(own_part(runtime, place)));
                    }
                    Code::SetField { record, slot, value } => {
                        *fields(attempt!(own(runtime, frame.at(record)))).add(slot as usize) = frame.get(value);
                    }
                    Code::ReplaceField { record, slot, value } => {
                        let place = fields(attempt!(own(runtime, frame.at(record)))).add(slot as usize);
                        runtime.release(place.replace(frame.get(value)));
                    }
                    Code::SetElement { list, index, value } => {
                        let list = attempt!(own(runtime, frame.at(list)));
                        *attempt!(element(runtime, list, frame.number(index))) = frame.get(value);
                    }
                    Code::ReplaceElement { list, index, value } => {
                        let list = attempt!(own(runtime, frame.at(list)));
                        let place = attempt!(element(runtime, list, frame.number(index)));
                        runtime.release(place.replace(frame.get(value)));
                    }
                    Code::SetKey { table, key, value } => {
                        let shape = ShapeId(operands!()[0]);
                        attempt!(runtime.store_key(&mut *frame.at(table), frame.get(key), frame.get(value), shape));
                    }

                    Code::FlatList { elements, to, capacity } => {
                        frame.set(to, attempt!(runtime.new_flat_list(elements, capacity as usize)))
                    }
                    Code::FlatElement { place, to, list, index } => {
                        let part = attempt!(flat_part(runtime, frame.get(list), frame.number(index), place));
                        frame.set(to, place.storage.read_at(part));
                    }
                    Code::FlatRecord { place, to, list, index } => {
                        let shape = ShapeId(operands!()[0]);
                        let part = attempt!(flat_part(runtime, frame.get(list), frame.number(index), place));
                        frame.set(to, attempt!(runtime.load_flat_record(part, shape)));
                    }
                    Code::SetFlatElement { place, list, index, value } => {
                        let list = attempt!(own(runtime, frame.at(list)));
                        let part = attempt!(flat_part(runtime, list, frame.number(index), place));
                        place.storage.write_at(part, frame.get(value));
                    }
                    Code::SetFlatRecord { place, list, index, value } => {
                        let shape = ShapeId(operands!()[0]);
                        let list = attempt!(own(runtime, frame.at(list)));
                        let part = attempt!(flat_part(runtime, list, frame.number(index), place));
                        runtime.store_flat_record(part, frame.get(value), shape);
                    }
                    Code::AppendFlat { to, list, element } => {
                        let shape = ShapeId(operands!()[0]);
                        frame.set(to, attempt!(runtime.flat_list_append(frame.get(list), frame.get(element), shape)));
                    }

                    Code::ReachUnread { slot, to, record, function } => {
                        let is_read = self.program.details[function as usize].fields_read >> slot & 1 != 0;
                        frame.set(to, if is_read { NONE } else { frame.get(record) });
                    }
                    Code::ReachField { reach, to, record, slot } => {
                        let record = frame.get(record);
                        let place = (is_object(record) && is_unique(record)).then(|| fields(record).add(slot as usize));
                        reached(runtime, place, reach, frame.at(to));
                    }
                    Code::ReachElement { reach, to, list, index } => {
                        let list = Some(frame.get(list)).filter(|&list| is_object(list) && is_unique(list));
                        let place = list
                            .and_then(|list| Some(elements(list).add(position(frame.number(index), length(list))?)));
                        reached(runtime, place, reach, frame.at(to));
                    }
                    Code::ReachKey { reach, to, table, key } => {
                        let (table, shape) = (frame.get(table), ShapeId(operands!()[0]));
                        let is_owned = is_object(table) && is_unique(table);
                        let place =
                            if is_owned { attempt!(runtime.find_key_slot(table, frame.get(key), shape)) } else { None };
                        reached(runtime, place, reach, frame.at(to));
                    }

                    Code::Append { to, list, element } => {
                        frame.set(to, attempt!(runtime.list_append(frame.get(list), frame.get(element))));
                    }
                    Code::Primitive { primitive, to, first, second } => {
                        finish_primitive!(
                            to,
                            strict_runtime::implementation(primitive)(
                                runtime,
                                frame.get(first),
                                frame.get(second),
                                0,
                                0
                            )
                        );
                    }
                    Code::WidePrimitive { primitive, shape_at, to, first, second } => {
                        let [third, fourth, shape] = operands!();
                        let word = |position, slot| if position == shape_at { shape.into() } else { frame.get(slot) };
                        let function = strict_runtime::implementation(primitive);
                        finish_primitive!(
                            to,
                            function(runtime, word(0, first), word(1, second), word(2, third), word(3, fourth))
                        );
                    }

                    Code::Call { retained, function, first, second } => {
                        let callee = window!(0);
                        callee.set(0u32, frame.get(first));
                        callee.set(1u32, frame.get(second));
                        enter!(function, callee, retained);
                    }
                    Code::WideCall { retained, function, cells } => {
                        let callee = pass_arguments!(cells);
                        enter!(function, callee, retained);
                    }
                    Code::DynamicCall { retained, selector, cells } => {
                        let callee = pass_arguments!(cells);
                        let function = self.program.provision(box_shape(callee.get(0u32)), Selector(selector));
                        let Some(mut function) = function else { leave!(Event::Impossible) };
                        let mut retained = retained;
                        let forwarding = self.program.entries.get_unchecked(function as usize).forwarding;
                        if let Some(Forwarding { method, is_counted }) = forwarding {
                            let boxed = callee.get(0u32);
                            callee.set(0u32, box_payload(boxed));
                            if is_counted {
                                retain(box_payload(boxed));
                            }
                            if retained & 1 == 0 {
                                self.runtime.release(boxed);
                            }
                            (function, retained) = (method.0, retained & !1);
                        }
                        enter!(function, callee, retained);
                    }
                    Code::Return { value } => give!(frame.get(value)),
                    Code::ReturnWord { word } => give!(word),
                    Code::ReturnUpdated { value, instance } => {
                        let (word, updated) = (frame.get(value), frame.get(instance));
                        let (to, instance) = resume!();
                        frame.set(instance, updated);
                        frame.set(to, word);
                    }

                    Code::TwoMoves { first, second } => {
                        frame.set(first[0], frame.get(first[1]));
                        frame.set(second[0], frame.get(second[1]));
                    }
                    Code::MoveAndSet { first, to, word } => {
                        frame.set(first[0], frame.get(first[1]));
                        frame.set(to, word);
                    }
                    Code::TwoOperations { operators, first, second } => {
                        frame.operate(operators[0], first);
                        frame.operate(operators[1], second);
                    }
                    Code::TwoFields { first, second } => _ = (frame.load_field(first), frame.load_field(second)),
                    Code::FieldAndOperation { operator, field, operation } => {
                        frame.load_field(field);
                        frame.operate(operator, operation);
                    }
                    Code::OperationOnFields { operator, to, left, right } => {
                        let [left, right] = [frame.load_field(left), frame.load_field(right)].map(f64::from_bits);
                        frame.set_number(to, apply(operator, left, right));
                    }
                    Code::ElementOfField { to, record, slot, index } => {
                        let list = *fields(frame.get(record)).add(slot as usize);
                        frame.set(to, *attempt!(element(runtime, list, frame.number(index))));
                    }
                    Code::ElementOfElement { to, list, outer, inner } => {
                        let row = *attempt!(element(runtime, frame.get(list), frame.number(outer)));
                        frame.set(to, *attempt!(element(runtime, row, frame.number(inner))));
                    }
                    Code::ReleaseAndReturn { released, value } => {
                        runtime.release(frame.get(released));
                        give!(frame.get(value));
                    }
                    Code::ReleaseTwoAndReturn { first, second, value } => {
                        runtime.release(frame.get(first));
                        runtime.release(frame.get(second));
                        give!(frame.get(value));
                    }

                    Code::Raise { error } => {
                        runtime.raise(frame.get(error));
                        leave!(Event::Failed);
                    }
                    Code::Catch { to } => frame.set(to, runtime.take_error()),
                    Code::Fail { function } => {
                        self.add_trace(function);
                        resume!();
                        leave!(Event::Failed);
                    }
                    Code::FailHandingBack { function, instance } => {
                        self.add_trace(function);
                        let updated = frame.get(instance);
                        let (_, instance) = resume!();
                        frame.set(instance, updated);
                        leave!(Event::Failed);
                    }

                    Code::Leave(event) => leave!(event),
                    Code::Operands(_) | Code::Resume { .. } => unreachable_unchecked(),
                }
            };
            at.address = next.offset_from_unsigned(self.program.code.as_ptr()) as u32;
            at.frame = frame.0.offset_from_unsigned(self.stack.as_ptr());
            event
        }
    }
}
