//! Calls primitives with the ownership that their signatures state.
//!
//! The `unsafe` blocks of these tests rest on one rule: a word lives until the harness is dropped, unless it was moved.

use strict_runtime::{
    Field, Host, Passing, Primitive, RecordShape, Representation, Runtime, Shape, ShapeArgument, ShapeId, Status,
    SystemHost, Word, elements, length, read_text, retain,
};

pub const NUMBER: ShapeId = ShapeId(3);
pub const BOOLEAN: ShapeId = ShapeId(4);
pub const CHARACTER: ShapeId = ShapeId(5);
pub const TEXT: ShapeId = ShapeId(6);
pub const ERROR: ShapeId = ShapeId(7);
pub const BOXED: ShapeId = ShapeId(8);
pub const NUMBERS: ShapeId = ShapeId(9);
pub const TEXTS: ShapeId = ShapeId(10);

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub word: Word,
    pub shape: ShapeId,
}

pub fn number(number: impl Into<f64>) -> Value {
    Value { word: number.into().to_bits(), shape: NUMBER }
}

pub fn character(character: char) -> Value {
    Value { shape: CHARACTER, ..number(u32::from(character)) }
}

pub struct Harness {
    pub runtime: Runtime,
    owned: Vec<Word>,
    next_shape: u32,
}

impl Harness {
    pub fn new() -> Harness {
        Harness::with_host(SystemHost::new())
    }

    pub fn with_host(host: impl Host + 'static) -> Harness {
        let mut runtime = Runtime::new(Box::new(host));
        for (id, shape) in [
            (NUMBER, Shape::Number),
            (BOOLEAN, Shape::Boolean),
            (CHARACTER, Shape::Character),
            (TEXT, Shape::Text),
            (ERROR, Shape::Error),
            (BOXED, Shape::Boxed),
            (NUMBERS, Shape::List { name: "List(Number)".into(), element: NUMBER, flat: None }),
            (TEXTS, Shape::List { name: "List(Text)".into(), element: TEXT, flat: None }),
        ] {
            unsafe { runtime.define_shape(id, shape) };
        }
        Harness { runtime, owned: Vec::new(), next_shape: 20 }
    }

    /// The id that the shape after `skipped` others will get.
    pub fn future_shape(&self, skipped: u32) -> ShapeId {
        ShapeId(self.next_shape + skipped)
    }

    pub fn shape(&mut self, shape: Shape) -> ShapeId {
        self.next_shape += 1;
        unsafe { self.runtime.define_shape(ShapeId(self.next_shape - 1), shape) };
        ShapeId(self.next_shape - 1)
    }

    pub fn list_shape(&mut self, element: ShapeId) -> ShapeId {
        self.shape(Shape::List { name: "List(Thing)".into(), element, flat: None })
    }

    pub fn record_layout(&self, name: &str, fields: &[(&str, ShapeId)]) -> RecordShape {
        let is_counted = |shape| self.representation(shape) == Representation::Counted;
        let mut order: Vec<usize> = (0..fields.len()).collect();
        order.sort_by_key(|&position| !is_counted(fields[position].1));
        let fields = fields.iter().enumerate().map(|(position, &(name, shape))| Field {
            name: name.into(),
            shape,
            representation: self.representation(shape),
            slot: order.iter().position(|&other| other == position).unwrap() as u32,
            exact: false,
            required: false,
            offset: 0,
            storage: strict_runtime::Storage::Word,
        });
        let fields = fields.collect();
        RecordShape {
            name: name.into(),
            fields,
            transparent: false,
            own_text: false,
            shows_field_alone: false,
            names_fields: false,
            method: None,
            is_set: false,
        }
    }

    pub fn record_shape(&mut self, name: &str, fields: &[(&str, ShapeId)]) -> ShapeId {
        self.shape(Shape::Record(self.record_layout(name, fields)))
    }

    fn representation(&self, shape: ShapeId) -> Representation {
        match self.runtime.shape(shape) {
            Some(Shape::Number | Shape::Character) => Representation::Number,
            Some(Shape::Boolean) => Representation::Plain,
            Some(Shape::Record(record)) if record.transparent => record.fields[0].representation,
            _ => Representation::Counted,
        }
    }

    /// Takes over a word, to release it at the end.
    pub fn own(&mut self, word: Word, shape: ShapeId) -> Value {
        if self.representation(shape) == Representation::Counted {
            self.owned.push(word);
        }
        Value { word, shape }
    }

    /// A word for something that consumes it.
    pub fn share(&self, value: Value) -> Word {
        if self.representation(value.shape) == Representation::Counted {
            unsafe { retain(value.word) };
        }
        value.word
    }

    /// Gives up the harness's own claim on a value.
    pub fn take(&mut self, value: Value) -> Word {
        self.owned.swap_remove(self.owned.iter().rposition(|&word| word == value.word).unwrap())
    }

    pub fn text(&mut self, content: &str) -> Value {
        let word = self.runtime.new_text(content).unwrap();
        self.own(word, TEXT)
    }

    pub fn texts(&mut self, contents: &[impl AsRef<str>]) -> Value {
        let word = self.runtime.new_texts(contents).unwrap();
        self.own(word, TEXTS)
    }

    pub fn numbers(&mut self, numbers: &[impl Into<f64> + Copy]) -> Value {
        self.list(NUMBERS, &numbers.iter().map(|&each| number(each)).collect::<Vec<_>>())
    }

    pub fn list(&mut self, shape: ShapeId, values: &[Value]) -> Value {
        let words: Vec<Word> = values.iter().map(|&value| self.share(value)).collect();
        let representation = self.representation(self.element_shape(shape));
        let word = unsafe { self.runtime.list_from(representation, &words) }.unwrap();
        self.own(word, shape)
    }

    pub fn record(&mut self, shape: ShapeId, values: &[Value]) -> Value {
        let Some(Shape::Record(record)) = self.runtime.shape(shape) else { panic!("not a record") };
        let mut slots = vec![0; values.len()];
        record.fields.iter().zip(values).for_each(|(field, &value)| slots[field.slot as usize] = self.share(value));
        let counted = record.fields.iter().filter(|field| field.representation == Representation::Counted).count();
        let word = self.record_from(&slots, counted);
        self.own(word, shape)
    }

    /// Moves the words into a record, whose first `counted` slots are counted. The caller owns it.
    pub fn record_from(&mut self, slots: &[Word], counted: usize) -> Word {
        let record = unsafe { self.runtime.new_record(slots.len(), counted) }.unwrap();
        unsafe { strict_runtime::fields(record).copy_from(slots.as_ptr(), slots.len()) };
        record
    }

    pub fn boxed(&mut self, value: Value) -> Value {
        let word = unsafe { self.runtime.new_box(self.share(value), value.shape, self.representation(value.shape)) };
        self.own(word.unwrap(), BOXED)
    }

    pub fn dictionary(&mut self, shape: ShapeId, entries: &[(Value, Value)]) -> Value {
        let mut word = self.runtime.new_dictionary().unwrap();
        for &(key, value) in entries {
            unsafe { self.runtime.store_key(&mut word, key.word, self.share(value), shape) }.unwrap();
        }
        self.own(word, shape)
    }

    fn element_shape(&self, list: ShapeId) -> ShapeId {
        let Some(&Shape::List { element, .. }) = self.runtime.shape(list) else { panic!("not a list") };
        element
    }

    /// The arguments stay alive, so whatever the primitive changes is copied. A failure gives the name of its cause.
    pub fn try_call(&mut self, primitive: Primitive, arguments: &[Value], result: ShapeId) -> Result<Value, String> {
        self.invoke(primitive, arguments, result, 0)
    }

    /// Moves the first argument into the call, and takes the result for its new value.
    pub fn update(&mut self, primitive: Primitive, arguments: &[Value]) -> Value {
        assert_eq!(primitive.signature().parameters[0].passing, Passing::Consumed);
        self.take(arguments[0]);
        self.invoke(primitive, arguments, arguments[0].shape, 1).unwrap()
    }

    fn invoke(
        &mut self,
        primitive: Primitive,
        arguments: &[Value],
        result: ShapeId,
        moved: usize,
    ) -> Result<Value, String> {
        let signature = primitive.signature();
        assert_eq!(signature.parameters.len(), arguments.len());
        let mut words: Vec<Word> = arguments.iter().map(|argument| argument.word).collect();
        for (parameter, &argument) in signature.parameters.iter().zip(arguments).skip(moved) {
            if parameter.passing == Passing::Consumed {
                self.share(argument);
            }
        }
        match signature.shape {
            ShapeArgument::None => {}
            ShapeArgument::OfFirst => words.push(arguments[0].shape.0.into()),
            ShapeArgument::OfResult => words.push(result.0.into()),
        }
        words.resize(4, 0);
        let word = unsafe {
            strict_runtime::implementation(primitive)(&mut self.runtime, words[0], words[1], words[2], words[3])
        };
        match self.runtime.status() {
            Status::Running => Ok(self.own(word, result)),
            Status::Raised => {
                assert!(signature.can_fail, "{primitive:?} raised an error");
                Err(self.runtime.take_error_report().unwrap().name)
            }
            Status::Stopped(reason) => {
                self.owned.clear();
                unsafe { self.runtime.reset() };
                Err(reason.name().into())
            }
        }
    }

    pub fn call(&mut self, primitive: Primitive, arguments: &[Value], result: ShapeId) -> Value {
        self.try_call(primitive, arguments, result).unwrap()
    }

    pub fn failure(&mut self, primitive: Primitive, arguments: &[Value]) -> String {
        self.try_call(primitive, arguments, NUMBER).unwrap_err()
    }

    pub fn holds(&mut self, primitive: Primitive, arguments: &[Value]) -> bool {
        self.call(primitive, arguments, BOOLEAN).word != 0
    }

    pub fn number_from(&mut self, primitive: Primitive, arguments: &[Value]) -> f64 {
        f64::from_bits(self.call(primitive, arguments, NUMBER).word)
    }

    pub fn text_from(&mut self, primitive: Primitive, arguments: &[Value]) -> String {
        let text = self.call(primitive, arguments, TEXT);
        self.read_text(text)
    }

    /// Also checks that the text is stored as narrowly as a fresh one, on which equality relies.
    pub fn read_text(&mut self, text: Value) -> String {
        let content = unsafe { read_text(text.word) };
        let fresh = self.text(&content);
        assert!(self.holds(Primitive::TextEqual, &[text, fresh]), "{content:?} is not canonical");
        content
    }

    pub fn elements(&self, list: Value) -> Vec<Value> {
        let words = unsafe { std::slice::from_raw_parts(elements(list.word), length(list.word)) };
        words.iter().map(|&word| Value { word, shape: self.element_shape(list.shape) }).collect()
    }

    pub fn texts_from(&mut self, primitive: Primitive, arguments: &[Value]) -> Vec<String> {
        let list = self.call(primitive, arguments, TEXTS);
        self.elements(list).into_iter().map(|text| self.read_text(text)).collect()
    }

    pub fn numbers_from(&mut self, primitive: Primitive, arguments: &[Value]) -> Vec<f64> {
        let list = self.call(primitive, arguments, NUMBERS);
        self.elements(list).iter().map(|number| f64::from_bits(number.word)).collect()
    }

    pub fn code(&mut self, value: Value) -> String {
        self.text_from(Primitive::ValueCode, &[value])
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        self.runtime.clear_observations();
        self.owned.drain(..).for_each(|word| unsafe { self.runtime.release(word) });
        assert_eq!(self.runtime.bytes_in_use(), 0, "leaked bytes");
    }
}
