//! Each case changes a growing value many times, and must copy no more bytes for many rounds than for few.

use crate::passing_tests;

const STACK: &str = "\
has items Numbers
has count Number
Rebuilt(number) Stack
	Stack(items + number, count + 1)
Copied(number) Stack
	Stack(value, items = items + number)
ThroughLocal(number) Stack
	let old = items
	Stack(value, count = count + 1, items = old + number)
AfterReading(number) Stack
	let old = items
	let size = items.Length
	Stack(value, count = size, items = old + number)
Filled(rounds Number) Stack
	rounds is 0 then value else Stack(value, items = items + rounds).Filled(rounds - 1)
";

const JOURNAL: &str = "\
mutable items Numbers
mutable notes Text
mutable rows List(Numbers)
constant Refused = Error
Append(number)
	items = items + number
AppendLength
	items = items + items.Length
AppendThroughCall(number)
	items = Grown(items, number)
Grown(numbers, number) Numbers
	numbers + number
AppendOdd(number)
	items = number % 2 is 1 then items + number else items
Note(text)
	notes = notes + text
AppendToRow(row Number, number)
	rows(row).Add(number)
AppendThenRefuse(number) Number
	items.Add(number)
	number % 2 is 0 then Refused else number
";

const GAME: &str = "\
has board Stack
has turn Number
Played(number) Game
	Game(value, board = Stack(board, items = board.items + number))
Forwarded(number) Game
	Game(board.Copied(number), turn + 1)
";

const OFFICE: &str = "\
mutable journal Journal
mutable visits Number
Append(number)
	journal.Append(number)
	visits = visits + 1
AppendThenRefuse(number) Number
	journal.AppendThenRefuse(number)
";

const SINK: &str = "Put(number) Sink\nSize Number\n";

const BUCKET: &str = "\
has Sink
has items Numbers
has count Number
Put(number) Sink
	Bucket(items + number, count + 1)
Size Number
	items.Length
";

const HELPERS: &str = "\
Grown(numbers, number) Numbers
	numbers + number
Set(numbers, position Number) Numbers
	mutable changed = numbers
	changed(position) = 1
	changed
Collected(numbers, rounds Number) Numbers
	rounds is 0 then numbers else Collected(numbers + rounds, rounds - 1)
Nested(rounds Number) Numbers
	rounds is 0 then Numbers else Nested(rounds - 1) + rounds
Row(number) Number
	number % 2
";

/// The bytes that a body copies for 100 rounds and for 1,000. It must give `rounds`.
fn copied_bytes(body: &str) -> [u64; 2] {
    let body: String = body.lines().map(|line| format!("\t{line}\n")).collect();
    let case = format!("Size(rounds Number) Number\n\tSize(100) is 100\n\tSize(1000) is 1000\n{body}{HELPERS}");
    let types = [
        ("Case", &*case),
        ("Stack", STACK),
        ("Journal", JOURNAL),
        ("Game", GAME),
        ("Office", OFFICE),
        ("Sink", SINK),
        ("Bucket", BUCKET),
        ("Holder", "has sink\nhas puts Number\n"),
        ("Wrapper", "has sink\n"),
    ];
    let tests = passing_tests(&types);
    assert_eq!(tests.len(), 2);
    [0, 1].map(|position| tests[position].memory.copied_bytes)
}

#[test]
fn a_value_that_is_still_needed_is_copied() {
    let body = "mutable items = Numbers\nmutable size = 0\nfor rounds\n\tlet old = items\n\titems = items + index\n\t\
                size = old.Length + 1\nsize";
    let [few, many] = copied_bytes(body);
    assert_eq!([few, many], [8 * (0..100).sum::<u64>(), 8 * (0..1000).sum::<u64>()]);
}

/// Each case is its name, its start, the lines of one round, and an expression that counts the rounds done.
macro_rules! in_place {
    ($($name:ident: $start:expr, [$($round:literal),*], $size:literal;)*) => {$(
        #[test]
        fn $name() {
            let rounds: &[&str] = &[$($round),*];
            let repeated = if rounds.is_empty() { String::new() } else { format!("for rounds\n\t{}\n", rounds.join("\n\t")) };
            let [few, many] = copied_bytes(&format!("{}\n{repeated}{}", $start, $size));
            assert_eq!(few, many);
        }
    )*};
}

const ITEMS: &str = "mutable items = Numbers";
const ZEROS: &str = "mutable items = (0).Repeated(rounds)";
const ROWS: &str = "mutable rows = (Numbers, Numbers)";
const TABLE: &str = "mutable table = Dictionary((\"a\", Numbers), (\"b\", Numbers))";
const A_STACK: &str = "mutable stack = Stack(Numbers, 0)";
const STACKS: &str = "mutable stacks = (Stack(Numbers, 0), Stack(Numbers, 0))";
const A_JOURNAL: &str = "mutable journal = Journal(Numbers, \"\", (Numbers, Numbers))";
const A_GAME: &str = "mutable game = Game(Stack(Numbers, 0), 0)";
const AN_OFFICE: &str = "mutable office = Office(Journal, 0)";

in_place! {
    local_append: ITEMS, ["items = items + index"], "items.Length";
    local_add: ITEMS, ["items.Add(index)"], "items.Length";
    local_join: ITEMS, ["items = items + (index, index)", "items.RemoveLast"], "items.Length";
    local_own_length: ITEMS, ["items = items + items.Length"], "items.Length";
    local_element: ZEROS, ["items(index) = items(index) + 1"], "items.Sum";
    local_text: "mutable text = \"\"", ["text = text + \"x\""], "text.Length";
    local_dictionary: "mutable table = Dictionary(Number, Number)", ["table(index) = 1"], "table.Length";

    parameter_append: ITEMS, ["items = Grown(items, index)"], "items.Length";
    parameter_element: ZEROS, ["items = Set(items, index)"], "items.Sum";
    tail_call: "let items = Collected(Numbers, rounds)", [], "items.Length";
    recursion: "let items = Nested(rounds)", [], "items.Length";

    member_append: A_JOURNAL, ["journal.Append(index)"], "journal.items.Length";
    member_own_length: A_JOURNAL, ["journal.AppendLength"], "journal.items.Length";
    member_through_call: A_JOURNAL, ["journal.AppendThroughCall(index)"], "journal.items.Length";
    member_in_branch: A_JOURNAL, ["journal.AppendOdd(1)", "journal.AppendOdd(2)"], "journal.items.Length";
    member_text: A_JOURNAL, ["journal.Note(\"x\")"], "journal.notes.Length";
    member_row: A_JOURNAL, ["journal.AppendToRow(1, index)"], "journal.rows(1).Length";
    member_of_member: AN_OFFICE, ["office.Append(index)"], "office.journal.items.Length";
    member_of_element: "mutable journals = (Journal, Journal)", ["journals(index % 2).Append(index)"],
        "journals(0).items.Length * 2";

    record_rebuilt: A_STACK, ["stack = stack.Rebuilt(index)"], "stack.items.Length";
    record_copied: A_STACK, ["stack = stack.Copied(index)"], "stack.items.Length";
    record_in_local: A_STACK, ["stack = Stack(stack, items = stack.items + index)"], "stack.items.Length";
    record_through_local: A_STACK, ["stack = stack.ThroughLocal(index)"], "stack.items.Length";
    record_after_reading: A_STACK, ["stack = stack.AfterReading(index)"], "stack.items.Length";
    record_recursion: "let stack = Stack(Numbers, 0).Filled(rounds)", [], "stack.items.Length";
    record_in_record: A_GAME, ["game = game.Played(index)"], "game.board.items.Length";
    record_forwarded: A_GAME, ["game = game.Forwarded(index)"], "game.board.items.Length";
    record_behind_trait: "mutable holder = Holder(Bucket(Numbers, 0), 0)", ["holder = Holder(holder.sink.Put(index), index)"],
        "holder.sink.Size";
    record_behind_trait_copied: "mutable holder = Holder(Bucket(Numbers, 0), 0)",
        ["holder = Holder(holder, sink = holder.sink.Put(index))"], "holder.sink.Size";
    record_behind_trait_in_wrapper: "mutable wrapper = Wrapper(Bucket(Numbers, 0))",
        ["wrapper = Wrapper(wrapper.sink.Put(index))"], "wrapper.sink.Size";
    record_in_list: STACKS, ["stacks(1) = Stack(stacks(1), count = index + 1)"], "stacks(1).count";
    record_in_list_grown: STACKS, ["stacks(1) = Stack(stacks(1), items = stacks(1).items + index)"],
        "stacks(1).items.Length";
    record_in_list_called: STACKS, ["stacks(index % 2) = stacks(index % 2).Copied(index)"], "stacks(1).items.Length * 2";
    two_records_in_list: STACKS, [
        "let first = stacks(0)",
        "let second = stacks(1)",
        "stacks(0) = first.Copied(second.count)",
        "stacks(1) = second.Copied(index)"
    ], "stacks(0).items.Length";

    row_append: ROWS, ["rows(index % 2) = rows(index % 2) + index"], "rows(0).Length * 2";
    row_add: ROWS, ["rows(index % 2).Add(index)"], "rows(0).Length * 2";
    row_by_call: ROWS, ["rows(Row(index)) = rows(Row(index)) + index"], "rows(0).Length * 2";
    row_from_last: ROWS, ["rows(rows.Length - 1) = rows.Last + index"], "rows(1).Length";
    row_from_first_through_call: ROWS, ["rows(0) = Grown(rows.First, index)"], "rows(0).Length";
    row_from_last_of_member: A_JOURNAL, ["journal.rows(-1) = journal.rows.Last + index"], "journal.rows(1).Length";
    row_through_local: ROWS, ["let row = rows(index % 2)", "rows(index % 2) = row + index"], "rows(0).Length * 2";
    row_taken_out: ROWS, ["mutable row = rows(1)", "row.Add(index)", "rows(1) = row"], "rows(1).Length";
    row_element: "mutable rows = ((0).Repeated(rounds), Numbers)", ["rows(0)(index) = 1"], "rows(0).Sum";

    entry_append: TABLE, ["table(\"a\") = table(\"a\") + index"], "table(\"a\").Length";
    entry_add: TABLE, ["table(\"b\").Add(index)"], "table(\"b\").Length";
    entry_lookup: TABLE, ["table(\"c\") = table.Lookup(\"c\", Numbers) + index"], "table(\"c\").Length";

    caught_error: A_JOURNAL, ["ignore(journal.AppendThenRefuse(index))"], "journal.items.Length";
    caught_error_in_member: AN_OFFICE, ["ignore(office.AppendThenRefuse(index))"], "office.journal.items.Length";
    caught_error_in_element: "mutable journals = (Journal, Journal)", ["ignore(journals(1).AppendThenRefuse(index))"],
        "journals(1).items.Length";
    caught_error_beside: ITEMS, ["if items(index) is IndexOutOfRange", "\titems = items + index"], "items.Length";
}
