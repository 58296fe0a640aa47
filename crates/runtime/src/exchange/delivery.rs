//! A host's values, made straight in the heap on a stack: first the parts, then the step that joins them.
//!
//! Only Strict code can fill in a record's defaults and check its constraints. So from the first record that needs
//! this, steps wait in a queue. Code that analysis writes takes each such record, and gives it back finished.

use crate::decimal::Decimal;
use crate::dictionary::Dictionary;
use crate::exchange::given::Given;
use crate::list::List;
use crate::memory::object::{Header, Kind, NONE, Object, UNSET_OBJECT, UNSET_PLAIN, Word};
use crate::runtime::{Outcome, Runtime};
use crate::shape::view::Part;
use crate::shape::{Field, Representation, Shape, ShapeId};
use crate::text::{Text, code_of};

/// Room for more steps than this is given back after a call.
const STEPS_KEPT: usize = 1024;

/// An owned value, or the place of an omitted member.
#[derive(Clone, Copy)]
struct Made {
    word: Word,
    shape: ShapeId,
    is_omitted: bool,
}

#[derive(Clone, Copy)]
enum Step {
    Push(Made),
    Append,
    Store,
    Record(ShapeId),
    /// As `Record`, and then Strict code finishes it.
    Build(ShapeId),
    /// With the shape of the union or the trait.
    Box(ShapeId),
}

#[derive(Default)]
pub(crate) struct Delivery {
    stack: Vec<Made>,
    queue: Vec<Step>,
    steps_done: usize,
    values_taken: usize,
    /// How many steps in the queue are still to build a record.
    unbuilt: usize,
    /// For each member of the record that was taken last.
    omitted: Vec<bool>,
}

/// The host's access to a delivery. Once the runtime has stopped, as for lack of memory, nothing has an effect.
///
/// It panics if a part does not have the shape that its container wants.
pub struct Delivering<'d> {
    runtime: &'d mut Runtime,
    delivery: &'d mut Delivery,
    given: &'d [(Part, bool)],
}

/// How far a delivery had come.
#[derive(Clone, Copy)]
pub struct Mark {
    stack: usize,
    queue: usize,
    unbuilt: usize,
}

impl<'d> Delivering<'d> {
    #[inline]
    pub(crate) fn new(runtime: &'d mut Runtime, delivery: &'d mut Delivery, given: &'d [(Part, bool)]) -> Self {
        Delivering { runtime, delivery, given }
    }

    /// The arguments of the question that is being answered.
    #[inline]
    pub fn given(&self) -> impl Iterator<Item = Given<'_>> {
        self.given.iter().map(|&(part, _)| Given::new(&self.runtime.shapes, part))
    }

    #[inline]
    pub(crate) fn shape(&self, shape: ShapeId) -> &Shape {
        self.runtime.shapes.get(shape)
    }

    pub(crate) fn fields(&self, record: ShapeId) -> &[Field] {
        fields_of(self.runtime, record)
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        let Delivery { stack, queue, unbuilt, .. } = &*self.delivery;
        Mark { stack: stack.len(), queue: queue.len(), unbuilt: *unbuilt }
    }

    /// Drops the values that were begun since the mark.
    pub fn undo(&mut self, mark: Mark) {
        self.delivery.release_from(mark, self.runtime);
    }

    #[inline]
    pub fn number(&mut self, number: f64, shape: ShapeId) {
        self.push_plain(plain(number).to_bits(), shape, |shape| matches!(shape, Shape::Number));
    }

    pub fn boolean(&mut self, truth: bool, shape: ShapeId) {
        self.push_plain(Word::from(truth), shape, |shape| matches!(shape, Shape::Boolean));
    }

    pub fn character(&mut self, character: char, shape: ShapeId) {
        self.push_plain(code_of(character).to_bits(), shape, |shape| matches!(shape, Shape::Character));
    }

    pub fn none(&mut self, shape: ShapeId) {
        self.push_plain(NONE, shape, |shape| matches!(shape, Shape::Nothing | Shape::Optional(_) | Shape::Boxed));
    }

    /// Only for a member of a record that is to be built, or one that a default instance lacks.
    pub fn omit(&mut self, shape: ShapeId) {
        let is_counted = self.runtime.shapes.representation(shape) == Representation::Counted;
        let word = if is_counted { UNSET_OBJECT } else { UNSET_PLAIN };
        self.push(Made { word, shape, is_omitted: true });
    }

    #[inline]
    pub fn text(&mut self, text: &str, shape: ShapeId) {
        assert!(matches!(self.runtime.shapes.get(shape), Shape::Text));
        self.push_new(shape, |runtime| runtime.text_of(text).map(Text::word));
    }

    /// Panics unless `is_decimal` accepts the digits.
    pub fn decimal(&mut self, digits: &str, shape: ShapeId) {
        assert!(matches!(self.runtime.shapes.get(shape), Shape::Decimal) && crate::is_decimal(digits));
        self.push_new(shape, |runtime| runtime.decimal_of_digits(digits).map(Decimal::word));
    }

    /// An empty list with that much room.
    pub fn list(&mut self, length: usize, shape: ShapeId) {
        self.push_new(shape, |runtime| runtime.list_of_shape(shape, length).map(List::word));
    }

    /// A list with that much room, which starts with these numbers. Gives how many there were.
    #[inline]
    pub fn numbers(&mut self, length: usize, numbers: impl Iterator<Item = f64>, shape: ShapeId) -> usize {
        assert!(matches!(self.runtime.shapes.get(self.runtime.shapes.element(shape)), Shape::Number));
        let mut made = None;
        self.push_new(shape, |runtime| Ok(made.insert(runtime.list_with_room(Kind::PlainList, length)?).word()));
        // The delivery owns the list by now, so nothing leaks if the host's iterator panics.
        let Some(list) = made else { return length };
        list.0.fill(length, numbers.map(|number| plain(number).to_bits()));
        list.length()
    }

    /// An empty one.
    pub fn dictionary(&mut self, shape: ShapeId) {
        assert!(matches!(self.runtime.shapes.get(shape), Shape::Dictionary { .. }));
        self.push_new(shape, Runtime::new_dictionary);
    }

    /// Adds the last value to the list before it.
    #[inline]
    pub fn append(&mut self) {
        self.step(Step::Append);
    }

    /// Adds the last two values to the dictionary before them, as a key and its value.
    pub fn store(&mut self) {
        self.step(Step::Store);
    }

    /// Makes the last values the members of a record, in the order of their declarations.
    #[inline]
    pub fn record(&mut self, shape: ShapeId) {
        self.step(Step::Record(shape));
    }

    /// As `record`, with defaults for omitted members, and constraints.
    pub fn built_record(&mut self, shape: ShapeId) {
        self.delivery.unbuilt += 1;
        self.delivery.queue.push(Step::Build(shape));
    }

    /// Makes the last value one of that union or trait.
    pub fn boxed(&mut self, shape: ShapeId) {
        assert!(matches!(self.runtime.shapes.get(shape), Shape::Boxed));
        self.step(Step::Box(shape));
    }

    #[inline(always)]
    fn push_plain(&mut self, word: Word, shape: ShapeId, fits: impl Fn(&Shape) -> bool) {
        assert!(fits(self.runtime.shapes.get(shape)));
        self.push(Made { word, shape, is_omitted: false });
    }

    #[inline(always)]
    fn push_new(&mut self, shape: ShapeId, make: impl FnOnce(&mut Runtime) -> Outcome<Word>) {
        if self.runtime.is_running()
            && let Ok(word) = make(self.runtime)
        {
            self.push(Made { word, shape, is_omitted: false });
        }
    }

    #[inline(always)]
    fn push(&mut self, made: Made) {
        self.step(Step::Push(made));
    }

    #[inline(always)]
    fn step(&mut self, step: Step) {
        if !self.runtime.is_running() {
            return;
        }
        if self.delivery.queue.is_empty() {
            // A failure stops the runtime.
            _ = self.delivery.perform(step, self.runtime);
        } else {
            self.delivery.queue.push(step);
        }
    }
}

/// One NaN stands for a member that is not set, and a host's must never be taken for it.
#[inline]
fn plain(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number }
}

impl Made {
    #[inline]
    fn word_for(self, wanted: ShapeId, runtime: &Runtime) -> Word {
        let converts = || match runtime.shapes.get(wanted) {
            Shape::Optional(inner) => *inner == self.shape,
            Shape::Boxed => matches!(runtime.shapes.get(self.shape), Shape::Boxed | Shape::Nothing),
            _ => false,
        };
        assert!(self.shape == wanted || converts(), "a part has the shape that its container wants");
        self.word
    }

    fn release(self, runtime: &mut Runtime) {
        if !runtime.is_stopped() && runtime.shapes.representation(self.shape) == Representation::Counted {
            runtime.heap.release(self.word);
        }
    }
}

impl Delivery {
    #[inline]
    pub fn has_unbuilt(&self) -> bool {
        self.unbuilt > 0
    }

    /// The next unbuilt record in a box, or after them the next value.
    #[inline]
    pub fn take(&mut self, runtime: &mut Runtime) -> Outcome<Word> {
        if self.steps_done < self.queue.len()
            && let Some(unbuilt) = self.resume(runtime)?
        {
            return Ok(unbuilt);
        }
        self.values_taken += 1;
        Ok(self.stack[self.values_taken - 1].word)
    }

    #[inline(never)]
    fn resume(&mut self, runtime: &mut Runtime) -> Outcome<Option<Word>> {
        while let Some(&step) = self.queue.get(self.steps_done) {
            self.steps_done += 1;
            self.perform(step, runtime)?;
            if let Step::Build(_) = step {
                self.unbuilt -= 1;
                return self.pop_in_box(runtime).map(Some);
            }
        }
        Ok(None)
    }

    pub fn omits(&self, member: usize) -> bool {
        self.omitted[member]
    }

    /// Takes over a record that was taken unbuilt.
    #[inline]
    pub fn keep(&mut self, Part { word, shape }: Part) {
        self.stack.push(Made { word, shape, is_omitted: false });
    }

    /// Values are left only if the delivery was given up, or building a record has failed.
    #[inline]
    pub fn clear(&mut self, runtime: &mut Runtime) {
        if self.values_taken < self.stack.len() || !self.queue.is_empty() {
            self.release_from(Mark { stack: self.values_taken, queue: self.steps_done, unbuilt: 0 }, runtime);
            self.queue.clear();
            self.queue.shrink_to(STEPS_KEPT);
        }
        self.stack.clear();
        (self.values_taken, self.steps_done) = (0, 0);
    }

    #[cold]
    fn release_from(&mut self, mark: Mark, runtime: &mut Runtime) {
        let waiting = self.queue.drain(mark.queue..).filter_map(|step| match step {
            Step::Push(made) => Some(made),
            _ => None,
        });
        // A step that stopped the runtime may have left fewer.
        let first = mark.stack.min(self.stack.len());
        waiting.chain(self.stack.drain(first..)).for_each(|made| made.release(runtime));
        self.unbuilt = mark.unbuilt;
    }

    #[inline(always)]
    fn perform(&mut self, step: Step, runtime: &mut Runtime) -> Outcome<()> {
        match step {
            Step::Push(made) => self.stack.push(made),
            Step::Append => {
                let [.., list, element] = &mut self.stack[..] else { unreachable!("a list comes before its elements") };
                let element = element.word_for(runtime.shapes.element(list.shape), runtime);
                // SAFETY: its shape has elements, and so it is a list unless it is unset.
                let object = unsafe { Object::from_counted(list.word) }.expect("a list is not omitted");
                list.word = runtime.append_by_shape(List(object), element, list.shape)?.word();
                self.stack.pop();
            }
            Step::Store => self.store(runtime)?,
            Step::Record(shape) => self.record(shape, runtime)?,
            Step::Build(shape) => {
                let first = self.stack.len() - fields_of(runtime, shape).len();
                self.omitted.clear();
                self.omitted.extend(self.stack[first..].iter().map(|member| member.is_omitted));
                self.record(shape, runtime)?;
            }
            Step::Box(shape) => {
                let word = self.pop_in_box(runtime)?;
                self.keep(Part { word, shape });
            }
        }
        Ok(())
    }

    fn store(&mut self, runtime: &mut Runtime) -> Outcome<()> {
        let [.., table, key, mapped] = &mut self.stack[..] else { unreachable!("a dictionary comes before entries") };
        let shapes = runtime.shapes.key_and_mapped(table.shape);
        let (key_word, mapped) = (key.word_for(shapes.0, runtime), mapped.word_for(shapes.1, runtime));
        assert!(!key.is_omitted, "a key is not omitted");
        // SAFETY: its shape has keys, and so it is a dictionary unless it is unset.
        let object = unsafe { Object::from_counted(table.word) }.expect("a dictionary is not omitted");
        table.word = runtime.set_entry(Dictionary(object), key_word, mapped, table.shape)?.word();
        key.release(runtime);
        self.stack.truncate(self.stack.len() - 2);
        Ok(())
    }

    fn record(&mut self, shape: ShapeId, runtime: &mut Runtime) -> Outcome<()> {
        let Shape::Record(record) = runtime.shapes.get(shape) else { unreachable!("only a record has members") };
        let first = self.stack.len() - record.fields.len();
        let word = match &record.fields[..] {
            [] => 0,
            [only] if record.transparent => self.stack[first].word_for(only.shape, runtime),
            fields => {
                let counted = fields.iter().filter(|field| field.representation == Representation::Counted).count();
                let object = runtime.allocate_fields(Header::new(Kind::Record, fields.len(), counted))?;
                for (field, member) in fields_of(runtime, shape).iter().zip(&self.stack[first..]) {
                    object.set_field(field.slot as usize, member.word_for(field.shape, runtime));
                }
                object.word()
            }
        };
        self.stack.truncate(first);
        self.keep(Part { word, shape });
        Ok(())
    }

    fn pop_in_box(&mut self, runtime: &mut Runtime) -> Outcome<Word> {
        let Made { word, shape, .. } = self.stack.pop().expect("a value comes before its box");
        runtime.box_of(word, shape, runtime.shapes.representation(shape))
    }
}

#[inline]
fn fields_of(runtime: &Runtime, shape: ShapeId) -> &[Field] {
    let Shape::Record(record) = runtime.shapes.get(shape) else { unreachable!("only a record has members") };
    &record.fields
}
