//! Every primitive: its name, its signature and what it does.

use super::declare::types::*;
use super::declare::{Conduct, Crossing};
use super::{Parameter, PrimitiveFunction, ShapeArgument, Signature};
use crate::compare::Equality;
use crate::number::{self, Rounding};
use crate::number_text::NumberText;
use crate::object::{Word, share};
use crate::observe::Side;
use crate::print::Form;
use crate::runtime::{Outcome, Runtime};
use crate::shape::ShapeId;
use crate::text::code_of;

primitives! {
    runtime;

    NumberAdd(left: Number, right: Number) -> Number = left + right;
    NumberSubtract(left: Number, right: Number) -> Number = left - right;
    NumberMultiply(left: Number, right: Number) -> Number = left * right;
    NumberDivide(left: Number, right: Number) -> Number = left / right;
    NumberModulo(left: Number, right: Number) -> Number Fails = runtime.modulo(left, right)?;
    NumberPower(base: Number, exponent: Number) -> Number = number::power(base, exponent);
    NumberNegate(number: Number) -> Number = -number;
    NumberLess(left: Number, right: Number) -> Boolean = left < right;
    NumberLessOrEqual(left: Number, right: Number) -> Boolean = left <= right;
    NumberGreater(left: Number, right: Number) -> Boolean = left > right;
    NumberGreaterOrEqual(left: Number, right: Number) -> Boolean = left >= right;
    NumberEqual(left: Number, right: Number) -> Boolean = left == right;
    NumberMatches(left: Number, right: Number) -> Boolean = number::matches(left, right);
    NumberAnd(left: Number, right: Number) -> Number = (number::bits(left) & number::bits(right)) as f64;
    NumberOr(left: Number, right: Number) -> Number = (number::bits(left) | number::bits(right)) as f64;
    NumberXor(left: Number, right: Number) -> Number = (number::bits(left) ^ number::bits(right)) as f64;
    NumberFloor(number: Number) -> Number = number::floor(number);
    NumberCeiling(number: Number) -> Number = -number::floor(-number);
    NumberAbsolute(number: Number) -> Number = number.abs();
    NumberSquareRoot(number: Number) -> Number = number.sqrt();
    NumberMinimum(left: Number, right: Number) -> Number = number::minimum(left, right);
    NumberMaximum(left: Number, right: Number) -> Number = number::maximum(left, right);
    /// The mode is 0 for the nearest multiple, 1 for the one below and 2 for the one above.
    NumberRoundToStep(number: Number, step: Number, mode: Number) -> Number Fails
        = runtime.round_to_step(number, step, Rounding::from_mode(mode))?;
    NumberToSingle(number: Number) -> Number = number::to_single(number);
    NumberToText(number: Number) -> Text = runtime.text_of(&NumberText::new(number))?;
    NumberTruncated(number: Number) -> Number = number.trunc();
    NumberRound(number: Number, decimals: Number) -> Number = number::round(number, decimals);
    NumberFixed(number: Number, decimals: Number) -> Text Fails = runtime.fixed(number, decimals)?;
    NumberExponential(number: Number) -> Number = number.exp();
    NumberLogarithm(number: Number) -> Number = number.ln();
    /// Angles are in degrees.
    NumberSine(angle: Number) -> Number = number::sine_and_cosine(angle).0;
    NumberCosine(angle: Number) -> Number = number::sine_and_cosine(angle).1;
    NumberArcSine(ratio: Number) -> Number = ratio.asin().to_degrees();
    NumberArcCosine(ratio: Number) -> Number = ratio.acos().to_degrees();
    NumberArcTangent(ratio: Number) -> Number = ratio.atan().to_degrees();
    /// The fraction at a position of a seed's sequence.
    NumberPseudoRandom(seed: Number, position: Number) -> Number
        = number::random_fraction(crate::hash::key_bits(seed), position as u64);

    BooleanNot(truth: Boolean) -> Boolean = !truth;
    BooleanEqual(left: Boolean, right: Boolean) -> Boolean = left == right;
    BooleanAnd(left: Boolean, right: Boolean) -> Boolean = left & right;
    BooleanOr(left: Boolean, right: Boolean) -> Boolean = left | right;
    BooleanXor(left: Boolean, right: Boolean) -> Boolean = left ^ right;

    CharacterToText(code: Character) -> Text Fails = runtime.checked_character(code).and_then(|it| runtime.letter(it))?;

    TextJoin(text: Consumed<Text>, other: Text) -> Text = runtime.join_texts(text, other)?;
    TextAppendCharacter(text: Consumed<Text>, code: Character) -> Text Fails = runtime.append_character(text, code)?;
    TextAppendNumber(text: Consumed<Text>, number: Number) -> Text = runtime.append_number(text, number)?;
    TextEqual(left: Text, right: Text) -> Boolean = runtime.texts_equal(left, right)?;
    TextLess(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_lt();
    TextLessOrEqual(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_le();
    TextGreater(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_gt();
    TextGreaterOrEqual(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_ge();
    TextLength(text: Text) -> Number = text.length() as f64;
    TextCharacters(text: Text) -> Numbers = runtime.list_of_numbers(text.length(), text.characters().map(code_of))?;
    TextFromCharacters(codes: Numbers) -> Text Fails = runtime.text_from_codes(codes)?;
    TextToCharacter(text: Text) -> Character Fails = runtime.only_character(text)?;
    TextToNumber(text: Text) -> Number Fails = runtime.parse_number(text)?;

    ListLength(list: List) -> Number = list.length() as f64;
    ListAppend(list: Consumed<List>, element: Consumed<Element>) -> List = runtime.append(list, element)?;
    ListJoin(list: Consumed<List>, other: List) -> List = runtime.join_lists(list, other)?;
    ListInsert(list: Consumed<List>, index: Number, element: Consumed<Element>) -> List Fails
        = runtime.insert_element(list, index, element)?;
    /// For a list of Numbers.
    ListToSingle(list: Consumed<List>) -> List = runtime.rework(list, |words| {
        words.iter_mut().for_each(|word| *word = number::to_single(f64::from_bits(*word)).to_bits());
    })?;
    /// Analysis folds it to a constant, because only it knows which types have their own `<`. No is always safe.
    ListIsNaturallyOrdered(list: List) -> Boolean = false;
    ListTake(list: Consumed<List>, count: Number) -> List = runtime.truncate_list(list, crate::list::amount(count))?;
    ListSkip(list: List, count: Number) -> List
        = runtime.copy_range(list, crate::list::amount(count).min(list.length())..list.length())?;
    ListSlice(list: List, start: Number, count: Number) -> List Fails
        = runtime.checked_span(start, count, list.length()).and_then(|span| runtime.copy_range(list, span))?;
    ListRemoveLast(list: Consumed<List>) -> List Fails = runtime.swap_remove(list, -1.0)?;
    ListSwapRemoved(list: Consumed<List>, index: Number) -> List Fails = runtime.swap_remove(list, index)?;
    ListReverse(list: Consumed<List>) -> List = runtime.rework(list, <[Word]>::reverse)?;
    ListRepeated(list: List, times: Number) -> List = runtime.repeat_list(list, crate::list::amount(times))?;
    ListPicked(list: List, order: Numbers) -> List Fails = runtime.pick(list, order)?;

    DictionaryLength(table: Dictionary) -> Number = table.length() as f64;
    DictionarySet(table: Consumed<Dictionary>, key: Key, value: Consumed<Element>; shape: OfFirst) -> Dictionary
        = runtime.set_entry(table, key, value, shape)?;
    DictionaryAdd(table: Consumed<Dictionary>, key: Key, value: Consumed<Element>; shape: OfFirst) -> Dictionary Fails
        = runtime.add_entry(table, key, value, shape)?;
    DictionaryRemove(table: Consumed<Dictionary>, key: Key; shape: OfFirst) -> Dictionary
        = runtime.remove_entry(table, key, shape)?;
    DictionaryLookup(table: Dictionary, key: Key, fallback: Element; shape: OfFirst) -> Element
        = runtime.lookup(table, key, fallback, shape)?;
    DictionaryContains(table: Dictionary, key: Key; shape: OfFirst) -> Boolean
        = runtime.find_entry(table, key, shape)?.is_some();
    DictionaryKeys(table: Dictionary; shape: OfFirst) -> Keys
        = runtime.column(table, table.keys(), runtime.shapes.key_and_mapped(shape).0)?;
    DictionaryValues(table: Dictionary; shape: OfFirst) -> Elements
        = runtime.column(table, table.values(), runtime.shapes.key_and_mapped(shape).1)?;
    /// A list of tuples of key and value.
    DictionaryPairs(table: Dictionary; shape: OfResult) -> Any = runtime.pairs(table, shape)?.word();

    ValueEqual(left: Any, right: Any; shape: OfFirst) -> Boolean = runtime.equal(left, right, shape, Equality::Exact)?;
    ValueMatches(left: Any, right: Any; shape: OfFirst) -> Boolean
        = runtime.equal(left, right, shape, Equality::Tolerant)?;
    /// A whole number below 2^53.
    ValueHash(value: Any; shape: OfFirst) -> Number = (runtime.hash(value, shape)? >> 11) as f64;
    ValueCode(value: Any; shape: OfFirst) -> Text = runtime.print_to_text(value, shape, Form::Code)?;
    /// Takes no notice of a type's own `to Text`.
    ValueToText(value: Any; shape: OfFirst) -> Text Fails = runtime.print_to_text(value, shape, Form::Text)?;
    /// A list of boxes of the outermost parts that have their own `to Text`.
    ValueOwnTextParts(value: Any; shape: OfFirst) -> Any Fails = runtime.own_text_parts(value, shape)?.word();
    /// Prints the texts in place of those parts.
    ValueToTextWith(value: Any, texts: Texts; shape: OfFirst) -> Text Fails
        = runtime.print_to_text(value, shape, Form::TextWith(texts.words()))?;
    ObserveGot(value: Any; shape: OfFirst) -> Nothing = runtime.keep(Side::Got, value, shape);
    ObserveExpected(value: Any; shape: OfFirst) -> Nothing = runtime.keep(Side::Expected, value, shape);

    ErrorNew(name: Consumed<Text>) -> Error = runtime.new_error(name)?;
    /// The value is a box or `NONE`, as is the result of `ErrorValue`.
    ErrorWithValue(error: Consumed<Error>, value: Consumed<Any>) -> Error = runtime.attach_value(error, value)?;
    ErrorValue(error: Error) -> Any = share(error.value());
    ErrorName(error: Error) -> Text = error.name().shared();
    ErrorMatches(error: Error, name: Text) -> Boolean
        = runtime.charge_characters(name.length()).map(|()| error.matches(name))?;
    /// The method, path and line of each frame in turn.
    ErrorTrace(error: Error) -> Texts = runtime.trace_texts(error)?;

    LoggerLog(line: Text) -> Nothing Reads = runtime.log(line)?;
}
