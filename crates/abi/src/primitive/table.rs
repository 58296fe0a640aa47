//! Every primitive: its name, its signature and what it does.
//!
//! A line reads `Name(parameter: Type, ...; shape: OfFirst) -> Type Conduct = expression;`.
//!
//! - A parameter is borrowed, unless its type is `Consumed<Type>`.
//! - `shape` is an optional hidden argument: see `ShapeArgument`.
//! - The conduct is `Fails`, `Reads` (the outside) or `Slow`. Without one, a primitive is pure and raises nothing.
//! - The expression is Rust, and may use `?` and `runtime`.

/// Passes the table to a macro. This crate makes `Primitive` and the signatures from it, and drops the expressions.
/// The runtime compiles those in its `primitive.rs`, where their names are imported.
#[macro_export]
macro_rules! primitive_table { ($expand:ident) => { $expand! {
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
    NumberAnd(left: Number, right: Number) -> Number Fails = runtime.combine_bits(Primitive::NumberAnd, left, right)?;
    NumberOr(left: Number, right: Number) -> Number Fails = runtime.combine_bits(Primitive::NumberOr, left, right)?;
    NumberXor(left: Number, right: Number) -> Number Fails = runtime.combine_bits(Primitive::NumberXor, left, right)?;
    NumberFloor(number: Number) -> Number = number::floor(number);
    NumberCeiling(number: Number) -> Number = -number::floor(-number);
    NumberAbsolute(number: Number) -> Number = number.abs();
    NumberSquareRoot(number: Number) -> Number = number.sqrt();
    NumberMinimum(left: Number, right: Number) -> Number = number::minimum(left, right);
    NumberMaximum(left: Number, right: Number) -> Number = number::maximum(left, right);
    /// The mode is 0 for the nearest multiple, 1 for the one below and 2 for the one above.
    NumberRoundToStep(number: Number, step: Number, mode: Number) -> Number Fails
        = runtime.round_to_step(number, step, Rounding::from_mode(mode))?;
    NumberStepped(number: Number, step: Number) -> Number Fails
        = runtime.round_to_step(number, step, Rounding::Nearest)?;
    NumberToSingle(number: Number) -> Number = number::to_single(number);
    NumberToText(number: Number) -> Text = runtime.text_of(&NumberText::new(number))?;
    NumberTruncated(number: Number) -> Number = number.trunc();
    NumberRound(number: Number, decimals: Number) -> Number = number::round(number, decimals);
    NumberFixed(number: Number, decimals: Number) -> Text Fails = runtime.fixed(number, decimals)?;
    NumberExponential(number: Number) -> Number = pxfm::f_exp(number);
    NumberLogarithm(number: Number) -> Number = pxfm::f_log(number);
    /// Angles are in degrees.
    NumberSine(angle: Number) -> Number = number::sine_and_cosine(angle).0;
    NumberCosine(angle: Number) -> Number = number::sine_and_cosine(angle).1;
    NumberArcSine(ratio: Number) -> Number = pxfm::f_asin(ratio).to_degrees();
    NumberArcCosine(ratio: Number) -> Number = pxfm::f_acos(ratio).to_degrees();
    NumberArcTangent(ratio: Number) -> Number = pxfm::f_atan(ratio).to_degrees();
    /// The fraction at a position of a seed's sequence.
    NumberPseudoRandom(seed: Number, position: Number) -> Number
        = number::random_fraction(key_bits(seed), position as u64);
    NumberRandom(limit: Number) -> Number Reads = runtime.random_below(limit);

    DecimalAdd(left: Consumed<Decimal>, right: Decimal) -> Decimal = runtime.add_decimals(left, right)?;
    DecimalSubtract(left: Consumed<Decimal>, right: Decimal) -> Decimal = runtime.subtract_decimals(left, right)?;
    DecimalMultiply(left: Decimal, right: Decimal) -> Decimal Fails = runtime.multiply_decimals(left, right)?;
    DecimalDivide(left: Decimal, right: Decimal) -> Decimal Fails = runtime.divide_exactly(left, right)?;
    /// The rounding is a constant of the library's `Rounding`, as it is in the next two.
    DecimalDivideRounding(left: Decimal, right: Decimal, decimals: Number, rounding: Text) -> Decimal Fails
        = runtime.divide_rounding(left, right, decimals, rounding)?;
    DecimalRound(decimal: Decimal, decimals: Number, rounding: Text) -> Decimal Fails
        = runtime.round_decimal(decimal, decimals, rounding)?;
    DecimalStepped(decimal: Decimal, step: Decimal, rounding: Text) -> Decimal Fails
        = runtime.step_decimal(decimal, step, rounding)?;
    DecimalModulo(left: Decimal, right: Decimal) -> Decimal Fails = runtime.decimal_remainder(left, right)?;
    DecimalPower(base: Decimal, exponent: Decimal) -> Decimal Fails = runtime.decimal_power(base, exponent)?;
    DecimalEqual(left: Decimal, right: Decimal) -> Boolean = runtime.decimal_order(left, right)?.is_eq();
    DecimalLess(left: Decimal, right: Decimal) -> Boolean = runtime.decimal_order(left, right)?.is_lt();
    DecimalLessOrEqual(left: Decimal, right: Decimal) -> Boolean = runtime.decimal_order(left, right)?.is_le();
    DecimalGreater(left: Decimal, right: Decimal) -> Boolean = runtime.decimal_order(left, right)?.is_gt();
    DecimalGreaterOrEqual(left: Decimal, right: Decimal) -> Boolean = runtime.decimal_order(left, right)?.is_ge();
    DecimalFromText(text: Text) -> Decimal Fails = runtime.parse_decimal(text)?;
    /// It has the digits of the Number's `to Text`.
    DecimalFromNumber(number: Number) -> Decimal Fails = runtime.decimal_of_number(number)?;
    DecimalFromWhole(number: Number) -> Decimal Fails = runtime.decimal_of_whole(number)?;
    DecimalToNumber(decimal: Decimal) -> Number Fails = runtime.nearest_number(decimal)?;

    BooleanNot(truth: Boolean) -> Boolean = !truth;
    BooleanEqual(left: Boolean, right: Boolean) -> Boolean = left == right;
    BooleanAnd(left: Boolean, right: Boolean) -> Boolean = left & right;
    BooleanOr(left: Boolean, right: Boolean) -> Boolean = left | right;
    BooleanXor(left: Boolean, right: Boolean) -> Boolean = left ^ right;

    CharacterToText(code: Character) -> Text Fails = runtime.checked_character(code).and_then(|it| runtime.letter(it))?;
    CharacterUpper(code: Character) -> Character = character_in_case(code, Case::Upper);
    CharacterLower(code: Character) -> Character = character_in_case(code, Case::Lower);
    CharacterIsUpper(code: Character) -> Boolean = character_of(code).is_some_and(char::is_uppercase);
    CharacterIsLower(code: Character) -> Boolean = character_of(code).is_some_and(char::is_lowercase);
    CharacterIsLetter(code: Character) -> Boolean = character_of(code).is_some_and(char::is_alphabetic);

    TextJoin(text: Consumed<Text>, other: Text) -> Text = runtime.join_texts(text, other)?;
    TextAppendCharacter(text: Consumed<Text>, code: Character) -> Text Fails = runtime.append_character(text, code)?;
    TextAppendNumber(text: Consumed<Text>, number: Number) -> Text = runtime.append_number(text, number)?;
    TextEqual(left: Text, right: Text) -> Boolean = runtime.texts_equal(left, right)?;
    TextLess(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_lt();
    TextLessOrEqual(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_le();
    TextGreater(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_gt();
    TextGreaterOrEqual(left: Text, right: Text) -> Boolean = runtime.text_order(left, right)?.is_ge();
    TextLength(text: Text) -> Number = text.length() as f64;
    TextDisplayWidth(text: Text) -> Number = UnicodeWidthStr::width(&*runtime.utf8(&text)?) as f64;
    TextCharacters(text: Text) -> Numbers = runtime.list_of_numbers(text.length(), text.characters().map(code_of))?;
    TextFromCharacters(codes: Numbers) -> Text Fails = runtime.text_from_codes(codes)?;
    TextToCharacter(text: Text) -> Character Fails = runtime.only_character(text)?;
    TextToNumber(text: Text) -> Number Fails = runtime.parse_number(text)?;
    TextContains(text: Text, part: Text) -> Boolean = runtime.find_text(text, part, 0)?.is_some();
    TextStartsWith(text: Text, part: Text, start: Number) -> Boolean
        = runtime.text_has_at(text, Some(start_at(start, text.length())), part)?;
    TextEndsWith(text: Text, part: Text) -> Boolean
        = runtime.text_has_at(text, text.length().checked_sub(part.length()), part)?;
    TextIndexOf(text: Text, part: Text, start: Number) -> Number
        = found(runtime.find_text(text, part, start_at(start, text.length()))?);
    TextLastIndexOf(text: Text, part: Text) -> Number = found(runtime.find_last_text(text, part)?);
    TextCount(text: Text, part: Text) -> Number = runtime.count_text(text, part)? as f64;
    TextSubstring(text: Text, start: Number, count: Number) -> Text Fails
        = runtime.checked_substring(text, start, count)?;
    TextSlice(text: Text, start: Number, count: Number) -> Text Fails
        = runtime.checked_span(start, count, text.length()).and_then(|span| runtime.substring(text, span))?;
    TextTake(text: Consumed<Text>, count: Number) -> Text = runtime.truncate_text(text, amount(count))?;
    TextSkip(text: Text, count: Number) -> Text
        = runtime.substring(text, amount(count).min(text.length())..text.length())?;
    TextWithCharacter(text: Consumed<Text>, index: Number, code: Character) -> Text Fails
        = runtime.replace_character(text, index, code)?;
    TextRemoveLast(text: Consumed<Text>) -> Text Fails = runtime.remove_last_character(text)?;
    TextReverse(text: Text) -> Text = runtime.reverse_text(text)?;
    TextRepeated(text: Text, times: Number) -> Text = runtime.repeat_text(text, amount(times))?;
    TextSplit(text: Text, separator: Text) -> Texts = runtime.split(text, separator)?;
    TextLines(text: Text) -> Texts = runtime.lines(text)?;
    TextWords(text: Text) -> Texts = runtime.words(text)?;
    TextSplitCommandLine(line: Text) -> Texts Fails = runtime.split_command_line(line)?;
    TextCombine(texts: Texts, separator: Text) -> Text = runtime.combine(texts, separator)?;
    TextReplace(text: Text, old: Text, new: Text) -> Text = runtime.replace(text, old, new)?;
    TextTrim(text: Text) -> Text = runtime.trim(text, Ends::Both)?;
    TextTrimStart(text: Text) -> Text = runtime.trim(text, Ends::Start)?;
    TextTrimEnd(text: Text) -> Text = runtime.trim(text, Ends::End)?;
    TextUpper(text: Text) -> Text = runtime.text_in_case(text, Case::Upper)?;
    TextLower(text: Text) -> Text = runtime.text_in_case(text, Case::Lower)?;
    TextCapitalize(text: Text) -> Text = runtime.capitalize(text)?;
    TextBytes(text: Text) -> Numbers = runtime.utf8(&text).and_then(|it| runtime.list_of_bytes(it.as_bytes()))?;
    TextFromUtf8(bytes: Numbers) -> Text Fails
        = runtime.checked_bytes(bytes).and_then(|bytes| runtime.decode(&bytes))?;

    /// The examples are one `Json` of each kind, in the order that the runtime's `Example` has.
    JsonRead(document: Text, examples: Any) -> Any Fails = runtime.read_json(document, examples)?;
    JsonWrite(json: Any, line_break: Text, indentation: Text) -> Text Fails
        = runtime.write_json(json, line_break, indentation)?;
    JsonIsLong(numeral: Text) -> Boolean = is_long_numeral(&runtime.utf8(&numeral)?);

    ListLength(list: List) -> Number = list.length() as f64;
    ListAppend(list: Consumed<List>, element: Consumed<Element>) -> List = runtime.append(list, element)?;
    ListJoin(list: Consumed<List>, other: List) -> List = runtime.join_lists(list, other)?;
    ListInsert(list: Consumed<List>, index: Number, element: Consumed<Element>; shape: OfFirst) -> List Fails
        = runtime.insert_element(list, index, element, shape)?;
    /// Gives a list that was built of words the layout of its type.
    ListFlattened(list: Consumed<List>; shape: OfFirst) -> List = runtime.flattened(list, shape)?;
    /// Precedes whatever puts a value, or the elements of a list, into a flat list.
    ValueRequireMembers(value: Any; shape: OfFirst) -> Nothing Fails = runtime.require_members(value, shape)?;
    ListToSingle(list: Consumed<Numbers>) -> Numbers = runtime.rework(list, |words| {
        words.iter_mut().for_each(|word| *word = number::to_single(f64::from_bits(*word)).to_bits());
    })?;
    /// Analysis folds it to a constant, because only it knows which types have their own `<`. No is always safe.
    ListIsNaturallyOrdered(list: List) -> Boolean = false;
    ListTake(list: Consumed<List>, count: Number) -> List = runtime.truncate_list(list, amount(count))?;
    ListSkip(list: List, count: Number) -> List
        = runtime.copy_range(list, amount(count).min(list.length())..list.length())?;
    ListSlice(list: List, start: Number, count: Number) -> List Fails
        = runtime.checked_span(start, count, list.length()).and_then(|span| runtime.copy_range(list, span))?;
    ListRemoveLast(list: Consumed<List>) -> List Fails = runtime.swap_remove(list, -1.0)?;
    ListSwapRemoved(list: Consumed<List>, index: Number) -> List Fails = runtime.swap_remove(list, index)?;
    ListReverse(list: Consumed<List>) -> List = runtime.reverse_list(list)?;
    ListRepeated(list: List, times: Number) -> List = runtime.repeat_list(list, amount(times))?;
    ListPicked(list: List, order: Numbers) -> List Fails = runtime.pick(list, order)?;
    ListContains(list: List, wanted: Element; shape: OfFirst) -> Boolean
        = runtime.find_element(list, 0, wanted, shape)?.is_some();
    ListIndex(list: List, wanted: Element; shape: OfFirst) -> Number
        = found(runtime.find_element(list, 0, wanted, shape)?);
    ListCount(list: List, wanted: Element; shape: OfFirst) -> Number
        = runtime.count_element(list, wanted, shape)? as f64;
    ListRemove(list: Consumed<List>, unwanted: Element; shape: OfFirst) -> List
        = runtime.remove_element(list, unwanted, shape)?;
    ListRemoveAll(list: Consumed<List>, unwanted: List; shape: OfFirst) -> List
        = runtime.remove_elements(list, unwanted, shape)?;
    ListUnique(list: Consumed<List>; shape: OfFirst) -> List = runtime.remove_repeats(list, shape)?;
    /// For a naturally ordered list, as are the next three.
    ListSorted(list: Consumed<List>; shape: OfFirst) -> List = runtime.sort(list, shape)?;
    ListOrder(list: List; shape: OfFirst) -> Numbers = runtime.order(list, shape)?;
    ListLargest(list: List; shape: OfFirst) -> Number Fails = runtime.extreme(list, shape, Ordering::Greater)? as f64;
    ListSmallest(list: List; shape: OfFirst) -> Number Fails = runtime.extreme(list, shape, Ordering::Less)? as f64;
    ListSum(list: Numbers) -> Number
        = runtime.charge_elements(list.length()).map(|()| list.sum())?;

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
    /// The decimals are the sizes of numbers that the test writes, ascending, each followed by the gap that it allows.
    ValueMatchesDecimals(got: Any, expected: Any, decimals: Numbers; shape: OfFirst) -> Boolean
        = runtime.matches_decimals([got, expected], shape, decimals)?;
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
    RecordEntry(line: Number) -> Nothing = runtime.record_entry(line as u32);
    RecordValue(value: Any, line: Number, series: Number; shape: OfFirst) -> Nothing
        = runtime.record_value(line as u32, SeriesId(series as u32), value, shape);
    /// Takes the place of `RecordValue` where reading the value would cause a copy.
    RecordNothing(value: Any, line: Number, series: Number) -> Nothing = ();

    ErrorNew(name: Consumed<Text>) -> Error = runtime.new_error(name)?;
    /// The value is a box or `NONE`, as is the result of `ErrorValue`.
    ErrorWithValue(error: Consumed<Error>, value: Consumed<Any>) -> Error = runtime.attach_value(error, value)?;
    ErrorValue(error: Error) -> Any = share(error.value());
    ErrorName(error: Error) -> Text = error.name().shared();
    ErrorMatches(error: Error, name: Text) -> Boolean
        = runtime.charge_characters(name.length()).map(|()| error.matches(name))?;
    /// The method, path and line of each frame in turn.
    ErrorTrace(error: Error) -> Texts = runtime.trace_texts(error)?;

    /// Those that start with `Case` are the methods of `Chooser`.
    CaseOpen(label: Number) -> Number Reads = runtime.try_choose(|it| it.open(label as u32))? as f64;
    CaseList(label: Number) -> Number Reads = runtime.try_choose(|it| it.open_list(label as u32))? as f64;
    CaseAnswer(key: Number) -> Nothing Reads = runtime.try_choose(|it| it.open_answer(key as u64))?;
    CaseClose() -> Nothing Reads = runtime.choose(|it| it.close())?;
    CaseRetry(depth: Number, constraint: Text) -> Nothing Reads
        = runtime.try_choose(|it| it.retry(depth as usize, &|| constraint.to_string()))?;
    CaseBound(relation: Number, bound: Number) -> Nothing Reads
        = runtime.choose(|it| it.bound(Relation::from_number(relation), bound))?;
    CaseNumber() -> Number Reads = runtime.choose(|it| it.number())?;
    CaseNumbers() -> Numbers Reads = runtime.choose_numbers()?;
    CaseCharacter() -> Character Reads = code_of(runtime.choose(|it| it.character())?);
    CaseText() -> Text Reads = runtime.choose_text()?;
    CasePick(count: Number) -> Number Reads = runtime.choose(|it| it.pick(count as usize))? as f64;
    CaseIsPresent() -> Boolean Reads = runtime.choose(|it| it.is_present())?;
    CaseInstance() -> Number Reads = runtime.choose(|it| it.instance())? as f64;
    CaseIsDescribed() -> Boolean Reads = runtime.choose(|it| it.is_described())?;
    CaseNote(instance: Number, words: Text) -> Nothing Reads
        = runtime.choose(|it| it.note(instance as usize, words.to_string()))?;
    CaseClaim(number: Number) -> Nothing Reads = runtime.start_claim(number)?;
    CaseClaimHolds() -> Nothing Reads = runtime.choose(|it| it.claim_holds())?;

    /// Those that start with `Host` pass values through the `Exchange`.
    HostGive(value: Any; shape: OfFirst) -> Nothing Reads = runtime.give_to_host(value, shape)?;
    HostAsk(implementation: Number, method: Number) -> Nothing Reads
        = runtime.ask_implementation(implementation, method)?;
    HostHasUnbuilt() -> Boolean Reads = runtime.has_unbuilt_record();
    HostTake() -> Any Reads = runtime.take_from_host()?;
    HostOmits(position: Number) -> Boolean Reads = runtime.omits_member(position);
    HostKeep(record: Consumed<Any>; shape: OfFirst) -> Nothing Reads = runtime.keep_built(record, shape);
    HostClose() -> Nothing Reads = runtime.close_delivery();

    /// What the command line gives for one of the options, or for an empty name the arguments that are no options.
    /// The name of an option that takes a value ends in `=`.
    OptionValues(arguments: Texts, options: Texts, name: Text) -> Texts Fails
        = runtime.option_values(arguments, options, name)?;
    /// The position of the constant of an enum that the text gives the value or the name of.
    OptionChoice(given: Text, names: Texts, values: Texts, option: Text) -> Number Fails
        = runtime.option_choice(given, names, values, option)?;

    LoggerLog(line: Text) -> Nothing Reads = runtime.log(line)?;
    LoggerPrint(text: Text) -> Nothing Reads = runtime.output(text, b"")?;
    LoggerLogError(line: Text) -> Nothing Reads = runtime.complain(line)?;

    FileExists(path: Text) -> Boolean Reads = runtime.exists(path, EntryKind::File)?;
    FileReadText(path: Text) -> Text Reads = runtime.read_file_text(path)?;
    FileReadLines(path: Text) -> Texts Reads = runtime.read_file_lines(path)?;
    /// Its list is flat, as a list of Bytes is.
    FileReadBytes(path: Text) -> Numbers Reads = runtime.read_file_bytes(path)?;
    FileLength(path: Text) -> Number Reads = runtime.file_metadata(path)?.length as f64;
    FileModified(path: Text) -> Number Reads = runtime.file_modified(path)?;
    FileWriteText(path: Text, text: Text) -> Nothing Slow
        = runtime.utf8(&text).and_then(|content| runtime.change(path, Change::Write(content.as_bytes())))?;
    FileAppend(path: Text, text: Text) -> Nothing Slow
        = runtime.utf8(&text).and_then(|content| runtime.change(path, Change::Append(content.as_bytes())))?;
    FileWriteBytes(path: Text, bytes: Numbers) -> Nothing Slow
        = runtime.checked_bytes(bytes).and_then(|bytes| runtime.change(path, Change::Write(&bytes)))?;
    FileRename(path: Text, target: Text) -> Nothing Slow
        = runtime.utf8(&target).and_then(|target| runtime.change(path, Change::Rename(&target)))?;
    FileDelete(path: Text) -> Nothing Slow = runtime.delete_file(path)?;
    FileLock(path: Text) -> Boolean Slow = runtime.lock_file(path)?;
    FileUnlock(path: Text) -> Nothing Reads = runtime.unlock_file(path)?;

    DirectoryExists(path: Text) -> Boolean Reads = runtime.exists(path, EntryKind::Directory)?;
    DirectoryFiles(path: Text, pattern: Text) -> Texts Reads = runtime.list_directory(path, EntryKind::File, pattern)?;
    DirectoryDirectories(path: Text) -> Texts Reads
        = runtime.list_directory(path, EntryKind::Directory, text::Text::empty())?;
    DirectoryCreate(path: Text) -> Nothing Slow = runtime.change(path, Change::CreateDirectory)?;
    DirectoryDelete(path: Text) -> Nothing Slow = runtime.change(path, Change::DeleteDirectory)?;
    DirectoryChange(path: Text) -> Nothing Slow = runtime.change_directory(path)?;
    DirectoryCurrent() -> Text Reads = runtime.current_directory()?;
    DirectoryTemporary() -> Text Reads
        = runtime.ask_host(|host| host.temporary_directory()).and_then(|path| runtime.text_of(&path))?;

    /// Gives the exit code, the output and the error output.
    ProcessRunTool(name: Text, arguments: Texts, seconds: Number) -> Texts Slow
        = runtime.run_tool(name, arguments, seconds)?;
    ProcessInput() -> Text Slow = runtime.read_input(Input::All)?;
    ProcessInputLine() -> Text Slow = runtime.read_input(Input::Line)?;
    ProcessInputKey(seconds: Number) -> Text Slow = runtime.read_input(Input::Key(duration(seconds)))?;
    ProcessInputIsTerminal() -> Boolean Reads = runtime.host().input_is_terminal();
    ProcessWait(seconds: Number) -> Nothing Slow = runtime.wait(seconds)?;
    ProcessVariable(name: Text) -> Text Reads = runtime.variable(name)?;
    ProcessElapsed() -> Number Reads = runtime.ask_host(|host| host.elapsed())?;
    ProcessOperatingSystem() -> Text Reads
        = runtime.ask_host(|_| Ok(operating_system())).and_then(|name| runtime.text_of(name))?;
    ProcessId() -> Number Reads = runtime.ask_host(|_| Ok(process_id()))?.into();
    ProcessMemoryUsed() -> Number Reads = runtime.ask_host(|_| Ok(())).map(|()| runtime.bytes_in_use() as f64)?;
    ProcessFilesRead() -> Texts Reads = runtime.list_files_read()?;
    TimeNow() -> Number Reads = runtime.ask_host(|host| host.now())?;
} } }
