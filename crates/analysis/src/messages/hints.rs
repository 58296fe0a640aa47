//! The hints that depend on more than the error. One that is given takes the place of the error's own.

use strict_syntax::Span;
use strict_syntax::ast::Operator;

use super::fields::{Context, Joined, ListOfOne, Operand, Show};
use crate::types::TypeId;

strict_syntax::messages! {
    pub(crate) enum Hint<'a>: Show(Context);

    // Names
    Worded { text: &'a str } => "{text}";
    DidYouMean { name: &'a str } => "did you mean `{name}`?";
    RenameFile { name: &'a str } => "rename the file to `{name}.strict`";
    IrregularPlural { element: &'a str } => "only one `s` makes a plural, so write `List({element})`";
    WriteType { name: &'a str } => "write its type after it, as in `{name} Number`";
    WriteTypeOrMeant { name: &'a str, near: &'a str } =>
        "write its type after it, as in `{name} Number`, or did you mean `{near}`?";
    IndexNeedsLoop => "`index` exists only inside a `for` loop that has one source";
    NameElementOfAll => "to ask whether all rounds hold, name the element, as in `for all item in (1, 2)`";
    EndedWithBlock { name: &'a str } => "a name ends with its block: declare `mutable {name} = ...` above that block";
    HiddenBaseType { name: &'a str } => "`{name}.strict` in this folder hides the base type `{name}`: rename it";
    BareCollection { name: &'a str, example: &'a str } =>
        "`{name}` holds Numbers, as its declaration names no type: write it like `{name} = {example}`";

    // Members and calls
    SeeDocumentation { owner: &'a str } => "`strict doc {owner}` lists what it has";
    NotInTrait { name: &'a str } => "a trait offers only its own methods: name the type, as in `(found to Type).{name}`";
    ElementsHaveIt { element: TypeId } =>
        "each {element} has it: a loop collects it from all of them, as in `let all = for item in items`";
    TextHasIt { name: &'a str } => "a Text has it: `(character to Text).{name}`";
    ListHasIt { name: &'a str } => "a list has it: `(range to Numbers).{name}`";
    TestTypeFirst => "its type is known only at run time: give it a name and test that with `is` first";
    DeclaredAs { headers: Joined<'a> } => "it is declared as `{headers}`";
    BuiltAs { ty: TypeId, members: Joined<'a> } => "it is built as `{ty}({members})`";
    StoresNothing { ty: TypeId } => "`{ty}` stores nothing, so its bare name is its value";
    ConvertInstead { value: Span, ty: TypeId } => "to convert, write `{value} to {ty}`";
    RangeWithStep => "for other steps than 1, write `Range(0, 10).Every(2)`";
    CountIsNotLength => "the number of elements is `Length`; `Count(x)` says how often `x` occurs";
    DefineOrder => "a type of yours is ordered by its method `<`; `SortedBy(keys)` needs none";

    // Conversions
    RemoveBrackets { value: Span } => "brackets around a single value make a list of one: write `{value}` without them";
    ListOfLiteral { value: Operand } => "a list of one is written `({value})`";
    ListOfValue { list: ListOfOne<'a> } => "a list of one is written `{list}`";
    ConvertElements { value: Operand, plural: &'a str } => "convert each element with `{value} to {plural}`";
    Convert { value: Operand, ty: TypeId } => "convert it with `{value} to {ty}`";
    CodeOrDigit { value: Operand } => "its code is `{value}.number`, its digit `{value} to Number`";
    CompareWith { value: Operand, empty: &'a str } => "compare it: `{value} is not {empty}`";
    CompareLength { value: Operand } => "compare it: `{value}.Length > 0`";
    DefineTo { from: TypeId, to: TypeId } => "give `{from}` a method `to {to}`";
    DefineFrom { to: TypeId } => "give `{to}` a method `from`";
    BooleanAsNumber { value: Span } => "write `{value} then 1 else 0`";
    ImplementTrait { ty: TypeId, wanted: TypeId } =>
        "to be one, `{ty}` needs the line `has {wanted}` and all the methods of `{wanted}`";
    SharedTrait { first: TypeId, shared: TypeId } =>
        "both implement `{shared}`: write `to {shared}` after the {first}, where it is made";
    TraitMeantAsEnum => "use a type that implements it; if it is meant as an enum, start each line with `constant`";
    OptionalType { ty: TypeId } => "a value that may be missing has the type `{ty} or None`";
    NameConstant { name: &'a str } => "name one of its constants after `{name}.`";
    WriteValue { value: &'a str, ty: TypeId } => "write `{value}`, or test a value with `is {ty}`";
    DictionaryTypes => "a dictionary has two types: `Dictionary(Text, Number)`";
    ListType => "a list has one type: `List(Text)`, or `List((Text, Number))` for pairs";
    EmptyList => "its name alone is the empty list";

    // Operators and indexes
    DefineOperator { left: TypeId, operator: Operator, right: TypeId } =>
        "`{left}` needs a method `{operator}` that takes {right:#}";
    RepeatText { text: Span, times: Span } => "repeat it with `.Repeated({times})`, or convert it with `{text} to Number`";
    ListToText { list: Span } => "convert the list with `{list} to Text`";
    DictionaryToText { dictionary: Span } => "convert the dictionary with `{dictionary} to Text`";
    MixedUnits { member: &'a str } => "convert one to the other's type, or read the bare Number with `.{member}`";
    SubtractCodes => "subtract their codes: `letter.number - Character(\"a\").number`";
    ComparisonsDoNotChain => "comparisons do not chain: write `low < number and number < high`";
    OneOfSeveral { last: Span } =>
        "each side needs its own comparison; for one of several, write `is in (..., {last})`";
    CompareMaximum { list: Span } => "to ask it of all elements, compare `{list}.Maximum`";
    CompareMinimum { list: Span } => "to ask it of all elements, compare `{list}.Minimum`";
    NotBindsTightly => "`not` takes only the value next to it: write `a is not b`, or `not (a < b)`";
    Searchable => "only lists, texts, dictionaries, ranges and types with an `in` method can be searched";
    Multiply => "to multiply, write `*`";
    CompoundKey => "a key of several parts has brackets of its own: `table((1, 2))`";
    Slice => "a part of it is `.Slice(start, count)`";
    BracketsIndexResult => "what stands before these brackets takes no arguments, so they index its result";
    PairAsKey => "a loop over a dictionary gives pairs: write `for key, count in table`, or loop over `table.Keys`";

    // Statements
    AssignBack { name: &'a str, value: Span } => "this leaves `{name}` as it is: write `{name} = {value}`";
    TupleMeantAsList { name: &'a str, list: TypeId } =>
        "`{name}` is a tuple, as its elements differ in type: declare it with `to {list}`";
    TestExpectsNothing { value: Span } => "a test says what it expects: `{value} is ...`";
    ReturnIt { value: Span } => "only the method's last line is its result: write `return {value}`";
    DeclareResult { ty: TypeId } => "to give it as the result, write `{ty}` at the end of the method's header";
    LoopIsNotLast => "to keep what the rounds give, name the loop: `let results = for ...`";
    FirstRoundDecides => "the first line that gives a value decides the type of the list";
    CountRounds { condition: Span } => "to count, write `{condition} then 1 else 0`";
    InnerLoopAdds => "an inner loop adds to the outer one's result: name each row first, with `let row = for ...`";
    LoopWhile => "to repeat while it holds, write `for as long as ...`";
    UseIndex => "for the position, give the loop one name and read `index`";
    CopyParameter { name: &'a str } => "parameters never change: start with `mutable changed = {name}`";
    CopyLoopName { name: &'a str } =>
        "a loop's names never change: assign `items(index)`, or start with `mutable changed = {name}`";
    MakeLocalMutable { name: &'a str } => "declare it with `mutable {name} = ...`";
    MakeMemberMutable { owner: &'a str, name: &'a str } =>
        "declare it as `mutable {name}`, or give a changed copy: `{owner}(value, {name} = ...)`";
    GiveMutable { owner: &'a str } => "only a method that gives `Mutable({owner})` assigns to `value`";
    CompareWithIs => "`=` assigns; to compare, write `is`";

    // Methods without code
    TraitHasNoMembers => "write its tests and then its code below it; a trait has headers alone, and no members";
    WriteBody => "write its tests and then its code below it, indented by one tab";
    WriteAssertion => "write the code below the tests; an assertion names its instance, as in `value.IsValid`";
    WriteResult => "write the code below the tests: the last line is the result";
}
