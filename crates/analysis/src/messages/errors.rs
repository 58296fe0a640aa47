//! Every error that analysis can report, by rule: its fields, its message, and its hint if that is always the same.

use strict_syntax::Span;
use strict_syntax::ast::Operator;
use strict_syntax::limits::{GENERIC_DEPTH, MEMBERS, PARAMETERS};

use super::fields::{AsCondition, Change, Context, Counted, Culprit, Joined, ListOfOne, Outside, Outward, Show};
use crate::checked::Problem;
use crate::declarations::Wanted;
use crate::types::TypeId;

strict_syntax::messages! {
    pub(crate) enum Error<'a>: Show(Context);

    InvalidTypeName {
        InvalidTypeName { name: &'a str } =>
            "`{name}` cannot name a type: a capital letter comes first, then only letters and digits";
    }
    NameAlreadyDeclared {
        RepeatedMember { owner: &'a str, name: &'a str } =>
            "`{owner}` already has a member `{name}`", "rename or remove one of them";
        RepeatedMethod { owner: &'a str, name: &'a str } =>
            "`{owner}` already has a method with these parameters called `{name}`", "rename or remove one of them";
        RepeatedParameter { name: &'a str } =>
            "`{name}` is already declared", "a parameter has this name, in the tests too: choose another";
        RepeatedLocal { name: &'a str } =>
            "`{name}` is already declared", "choose another name, or declare the first one `mutable` and assign it";
        RepeatedOption { owner: TypeId, name: &'a str } =>
            "{owner} would have two options `--{name}`", "rename one of the members";
        NameOfLoops { name: &'a str } => "`{name}` is the name that this method's loops use", "choose another name";
    }
    TypeNotFound {
        NoSuchType { name: &'a str } => "there is no type `{name}`";
        NoImpliedType { name: &'a str, implied: &'a str } =>
            "`{name}` has no type, and there is no type `{implied}` for its name to imply";
        SelfParameter { name: &'a str } =>
            "a method takes no `{name}`", "remove it; the instance is `value`, and its members need no prefix";
        NoLogger => "the base library has no Logger";
    }
    AmbiguousType {
        AmbiguousType { name: &'a str, paths: Joined<'a>, folder: &'a str } =>
            "`{name}` could be {paths}", "in a declaration, choose one with its folder: `{folder}/{name}`";
    }
    NameNotFound {
        NoSuchName { name: &'a str } => "there is no `{name}` here";
        NoSuchParameter { callee: &'a str, name: &'a str } => "`{callee}` has no parameter `{name}`";
        NoOuterIndex => "there is no loop with an `index` outside this one";
    }
    MethodNotFound {
        NoSuchMember { ty: TypeId, name: &'a str } => "{ty} has no member or method `{name}`";
    }
    TypeMismatch {
        WrongType { wanted: TypeId, found: TypeId } => "{wanted:#} is needed here, but this is {found:#}";
        WrongArgument { callee: &'a str, parameter: &'a str, wanted: Wanted, found: TypeId } =>
            "`{callee}` needs {wanted:#} for `{parameter}`, but this is {found:#}";
        WrongOperands { operator: Operator, left: TypeId, right: TypeId } =>
            "`{operator}` does not work on {left:#} and {right:#}";
        TemplateDoesNotFit { method: &'a str, types: Joined<'a>, cause: &'a Problem<'a> } =>
            "`{method}` does not work with {types}: {cause}";
        CannotConvert { from: TypeId, to: TypeId } => "{from} cannot be converted to {to}";
        BranchesDiffer { then: TypeId, otherwise: TypeId } =>
            "the `then` part is {then:#}, but the `else` part is {otherwise:#}",
            "give both the same type, or declare a union such as `Number or Text`";
        NeverOfType { found: TypeId, tested: TypeId } => "this is {found:#}, so it can never be {tested}";
        NeverEqual { left: TypeId, right: TypeId } => "{left:#} can never be equal to {right:#}";
        NeverIn { element: TypeId, container: TypeId } => "{element:#} cannot be in {container:#}";
        NotAnErrorValue => "this is compared as an error, but is none";
        NoValue { call: Span } => "`{call}` gives no value", "its method declares no result type";
        NoDefaultInstance { ty: TypeId } => "`{ty}` has no value of its own", "use a type that implements it";
        MemberWithoutValues { name: &'a str } => "`{name}` needs a type that has values",
            "an error is declared with `constant`, and an optional member like `has parent Node or None`";
        MutableNone { name: &'a str } => "`None` alone does not say what type this will hold",
            "name the type too, as in `mutable {name} = Text or None`";
        GenericInTrait => "a trait's method cannot take or give a Generic, because its calls are chosen at run time";
        TwoTraitsInUnion { union: TypeId } =>
            "a value of {union} cannot be told apart, because more than one of those is a trait",
            "use one trait that covers both";
        TypeAsValue { name: &'a str } => "`{name}` is a type, and a value is needed here";
        TypesAsArguments { name: &'a str } => "`{name}` cannot be made of these types";
        TypesAsElements { element: Span, first: Span } => "`is in` looks among values, and `{first}` is a type",
            "test each type by itself: `{element} is {first} or {element} is ...`";
        ComputedTupleIndex => "a tuple is read by a literal index, because its elements differ in type";
        NotIndexable { value: Span, ty: TypeId } => "`{value}` is {ty:#}, which takes no arguments",
            "only lists, texts, dictionaries and types with a `get` method can be indexed";
        CannotTakeApart { ty: TypeId, count: usize } => "{ty:#} cannot be taken apart into {count} values";
        WrongNumberOfNames { names: usize, length: usize } =>
            "this has the length {length}, but the line has {names} names", "give each part a name";
        ComparedPart { name: &'a str, whole: Span } => "`{name}` is compared with an error, but a part never holds one",
            "name the whole first, as in `let whole = {whole}`, and compare that";
        DictionaryWithoutPairs => "a dictionary is built from pairs",
            "write `Dictionary((\"red\", 3), (\"blue\", 4))`, or `Dictionary(Text, Number)` for an empty one";
        NoElements { ty: TypeId } => "only the elements of lists and dictionaries have constraints, but this is {ty:#}";
        MethodDoesNotFitTrait { name: &'a str, wanted: TypeId, header: &'a str } =>
            "`{name}` cannot stand for {wanted:#}, whose method is `{header}`",
            "it has to take those arguments, and give that result";
        TraitOfSeveralMethods { name: &'a str, wanted: TypeId } =>
            "`{name}` cannot stand for {wanted:#}, which has more than one method",
            "implement the trait in a type, or give `{name}` its arguments to call it";
        ChangingMethodAsValue { name: &'a str, wanted: TypeId } =>
            "`{name}` changes its instance, so it cannot stand for {wanted:#}: the change would reach only a copy",
            "implement the trait in a type, and keep its value in a `mutable` variable";
        CannotRound { ty: TypeId } => "only Numbers can be rounded, but this is {ty:#}";
        UnparsableArgument { ty: TypeId } =>
            "a command-line argument cannot become {ty:#}", "take a Text, or give the type a method `from(text)`";
        CannotGenerateOpenType { name: &'a str } => "`{name}` cannot be generated: its type is left open",
            "name the type to try, as in `Number`, `Numbers` or `Slot(Text)`";
        CannotGenerateErrorValue { whole: TypeId, culprit: Culprit<'a> } =>
            "{whole:#} cannot be generated{culprit}: an error ends a case, so it is no value to draw",
            "declare names of other types, and build the value from them in the property's body";
        CannotGenerateAny { whole: TypeId, culprit: Culprit<'a> } =>
            "{whole:#} cannot be generated{culprit}: `Any` does not say which type to draw",
            "declare names of other types, and build the value from them in the property's body";
    }
    ReturnTypeMismatch {
        WrongResult { wanted: TypeId, found: TypeId } => "the method gives {wanted:#}, but this is {found:#}";
        UndeclaredResult { found: TypeId } =>
            "the method declares no result, but this is {found:#}", "write `{found}` at the end of its header";
        LastLineWithoutValue { result: Wanted } => "the method gives {result:#}, but this last line gives no value",
            "end the method with a line that is its result";
        ReturnWithoutValue { result: Wanted } => "the method gives {result:#}, but this `return` gives no value",
            "end the method with a line that is its result";
        LoopWithoutValue { result: Wanted } => "the method gives {result:#}, but no round of this loop gives a value",
            "end the method with a line that is its result";
        NoRoundGivesValue => "no round of this loop gives a value", "end its block with the value of a round";
        LoopIsProduct { result: Wanted } => "the method gives {result:#}, but `*` makes this loop a product of Numbers",
            "end the method with a line that is its result";
        LoopCannotCombine { result: Wanted } => "the method gives {result:#}, but a loop cannot add up to that",
            "end the method with a line that is its result, such as a `mutable` local that the loop fills";
        SumAndProduct =>
            "this loop adds in one branch and multiplies in another", "keep the total in a `mutable` local instead";
        WrongRound { wanted: TypeId, found: TypeId } =>
            "each round of this loop must give {wanted:#}, but this is {found:#}";
        ReturnOutsideMethod => "this would end a method, but stands in none", "choose with `a then b else c`";
    }
    NotIterable {
        NotIterable { ty: TypeId } => "`for` cannot visit {ty:#}",
            "loops visit numbers, ranges, lists, texts, dictionaries, enums and types with a `for` method";
    }
    ArgumentMissing {
        MissingArgument { callee: &'a str, parameter: &'a str } => "`{callee}` needs a value for `{parameter}`";
        MissingTypeArguments { name: &'a str, count: Counted, example: Joined<'a> } =>
            "`{name}` takes {count}", "write it like `{name}({example})`";
        MutableWithoutValue => "`Mutable` takes one value";
    }
    TooManyArguments {
        TakesNoArguments { callee: &'a str } => "`{callee}` takes no arguments";
        ExtraArgument { callee: &'a str, most: Counted } => "`{callee}` takes only {most}";
        RepeatedArgument { callee: &'a str, parameter: &'a str } => "`{callee}` is given `{parameter}` twice";
        TakesNoTypeArguments { name: &'a str } => "`{name}` takes no type arguments";
        ExtraTypeArguments { name: &'a str, count: Counted, example: Joined<'a> } =>
            "`{name}` takes {count}", "write it like `{name}({example})`";
        ExtraIndex { container: TypeId } =>
            "{container:#} takes one index", "index a list of lists one step at a time: `rows(1)(2)`";
        ExtraErrorValue => "`Error` takes a name and at most one value";
    }
    TraitNotImplemented {
        TraitMethodsMissing { owner: &'a str, missing: Joined<'a>, required: &'a str } =>
            "`{owner}` lacks `{missing}` of `{required}`",
            "a type defines all of a trait's methods to implement it, or none to hold one";
        TraitMethodDiffers { name: &'a str, required: &'a str, header: &'a str } =>
            "`{name}` does not fit the method of that name in `{required}`", "declare it as `{header}`";
    }
    ConstantUsesItself {
        ConstantUsesItself { name: &'a str } =>
            "the value of `{name}` depends on itself", "compute it from values that do not need it";
        ValueUsesItself => "a value depends on itself";
    }
    TypeContainsItself {
        TypeContainsItself { owner: &'a str, member: &'a str } =>
            "`{owner}` contains itself through `{member}`, so no value of it could end",
            "make the member optional with `or None`, or keep a list of them";
    }
    AssignmentNeedsMutableVariable {
        CannotAssign { place: Span } => "`{place}` cannot be assigned, because it is not mutable",
            "only a `mutable` variable or member can change";
    }
    MutatingCallNeedsMutableVariable {
        CannotChange { place: Span, method: &'a str } =>
            "`{place}` cannot be changed by `{method}`, because it is not mutable",
            "only a `mutable` variable or member can change";
        ChangedCopy { copy: Span, method: &'a str, instead: Change } =>
            "`{copy}` is a copy, so what `{method}` changes would be lost",
            "call it on {instead}, or name the copy: `mutable copy = {copy}`";
    }
    ResultMustBeUsed {
        UnusedValue { value: Span, ty: TypeId } => "this gives {ty:#} that is never used",
            "values never change in place: keep it with `let result = {value}`, or drop it with `ignore({value})`";
        UnusedAll => "`for all` gives a Boolean that is never used",
            "name it with `let holds = for all ...`; to assert each round, remove `all`";
        StrayFactor => "a line can start with `*` only at the end of a loop that gives its method's result";
    }
    ElseBranchMissing {
        ElseMissing => "this `if` ends the method, so it needs an `else` that gives the result in the other case",
            "add `else`, or a last line with the result";
    }
    MethodMustHaveTest {
        Untested { method: &'a str, call: &'a str, result: &'a str } =>
            "`{method}` has no test", "start it with a line like `{call} is {result}`";
    }
    ImplementationNotFound {
        NoCode { method: &'a str } => "`{method}` has no code yet";
    }
    TestBelowCode {
        TestBelowCode => "this is a test, but it stands among the method's code",
            "move it above the first line that names a parameter or a member";
    }
    TestOrCodeIsUnclear {
        EffectAmongTests { effect: Outside, as_code: AsCondition } =>
            "this {effect} as code would, but needs no input and so stands among the tests",
            "for a test, indent its lines below `for 1`; for code, {as_code}";
        EffectSkippedByCall { effect: Outside, method: &'a str, as_code: AsCondition } =>
            "this {effect}, but a call of `{method}` would skip it: the method holds tests alone",
            "for tests, remove the calls of `{method}`; for code, {as_code}";
        InstanceSkippedByCall { method: &'a str, callee: &'a str } =>
            "this asks about the instance, but a call of `{method}` would skip it: the method holds tests alone",
            "for tests, remove the calls of `{method}`; for code, write `value.{callee}`";
        ClaimInBlockOfCode { as_code: AsCondition } =>
            "this needs no input, as a test does, but its block goes on with code",
            "for a test, move it above the block; for code, {as_code}";
        ClaimBelowReturn { as_code: AsCondition } => "this needs no input, as a test does, but a `return` can skip it",
            "for a test, move it above the line that returns; for code, {as_code}";
        StepOnInstance { owner: &'a str, callee: &'a str } =>
            "`{callee}` needs an instance, so the Boolean line below it could be a test or an assertion",
            "for a test, call it on an instance, as in `{owner}.{callee}`; for code, write `value.{callee}`";
        MarkedWithInput { owner: &'a str } => "`for 1` marks a test, but these lines name a parameter or a member",
            "for a test, make an instance such as `{owner}` and ask that; for code, remove `for 1`";
        UncalledChecks { method: &'a str } =>
            "nothing calls `{method}`, so the checks from here on never run: they are code, not tests",
            "for tests, name no member and end in a Boolean line, such as `helper(1) is not Error`; for code, add a \
             test that calls `{method}`";
        StepWithoutClaim { method: &'a str } =>
            "this calls `{method}` itself, as a test does, but no Boolean line without input follows",
            "for a test, end the steps in a Boolean line that names no parameter or member; for code, put the call \
             below an `if`";
    }
    TestCannotFail {
        SettledTypeTest { value: Span, ty: TypeId } =>
            "`{value}` is always {ty:#}, so this checks nothing", "compare it with the value that you expect";
    }
    MeaningIsUnclear {
        UnclearBrackets { inner: &'a str, as_list: ListOfOne<'a> } => "these brackets could group, or make a list of one",
            "write `{inner}` for the value itself, or `{as_list}` for a list";
        AllOrAny => "below `for all`, this loop could ask for all of its rounds, or for any",
            "write `for all` here too; for any, end a Boolean method of its own with this loop";
        OrderOfWrapper { operator: Operator, ty: TypeId, member: &'a str } =>
            "`{operator}` could follow the `<` of {ty}, or the order of its member `{member}`",
            "define `{operator}` too, or compare with `<` alone; for the member's order, write `.{member}` on both \
             sides";
        EnumTypeTest { value: Span, name: &'a str } =>
            "the values of `{name}` are not a type of their own, so this cannot tell them apart",
            "to ask whether it is one of them, write `{value} is in {name}`";
        MemberOrType { name: &'a str, instance: Outward, types: Outward } => "`{name}` could be the member or the type",
            "write `{instance}{name}` for the member, or `{types}{name}` for the type";
        UpdateOrValue { name: &'a str, line: Span } => "this could update `{name}`, or give its new value to the result",
            "to update it, write `{name} = {line}` on a line of its own; for the value, name it with `let` first";
        LabelAsElement => "this is a list, since a Text beside a list becomes one of its elements",
            "for one text, write `to Text` after the list; for a longer list, name it with `let` first";
        UnclearPathSum { path: &'a str, part: &'a str } =>
            "`+` on a Path puts in a slash, but this may mean joining texts",
            "write `{path} to Text + {part}` to join texts, or `{path} / {part}` to go into a folder";
        TwoTexts { owner: &'a str, member: &'a str } => "a `{owner}` has two texts: its own `to Text`, and its member",
            "write `to Text` after it, or `to Texts` after a list; or write `.{member}`";
    }
    UnknownRule {
        NoSuchRule { name: &'a str } => "there is no rule `{name}`";
    }
    LimitExceeded {
        TooManyMembers => "a type may store at most {MEMBERS} members";
        TooManyParameters => "a method may have at most {PARAMETERS} parameters";
        TupleTooLong =>
            "a tuple may have at most {MEMBERS} elements", "this is a tuple because its elements differ in type";
        GenericsTooDeep => "generic types nest more than {GENERIC_DEPTH} deep here",
            "a generic type or method that wraps its own argument again on each round never ends";
        TooManyCases => "this combines too many cases of types",
            "give the parts names of their own, or test a union with `is` before using it";
        TemplateExceedsLimit { method: &'a str, types: Joined<'a>, cause: &'a Problem<'a> } =>
            "`{method}` does not work with {types}: {cause}";
        LostDigits { nearest: &'a str } => "a Number cannot hold all the digits of this whole number",
            "the nearest Number is `{nearest}`; keep an id as a Text, or compute with `Decimal(...)`";
        LostFraction { nearest: &'a str } => "a Number would lose the whole fraction of this literal",
            "write `{nearest}`, which is the nearest Number, or keep the digits with `Decimal(...)`";
    }
    AssignedNameIsNeverRead {
        NeverRead { name: &'a str } => "`{name}` is a new name that is never read, so it is probably a typo",
            "use it, or remove the line; to read it after its block, declare it `mutable` above that block";
    }
    ResultTypeMustBeDeclared {
        RecursiveOneLiner { name: &'a str } => "`{name}` calls itself, so its result type cannot be inferred",
            "write the result type after `{name}`, and its tests and code on the lines below";
        RecursiveDefault { name: &'a str } => "a default of `{name}` calls the method, so its type cannot be inferred",
            "write the parameter's type before its default";
        WrongAssumedResult { assumed: TypeId, found: TypeId } =>
            "this calls itself as if it gave {assumed:#}, but it gives {found:#}", "write the result type out";
    }
    PrimitiveMismatch {
        PrimitiveOutsideLibrary => "only a method of the base library can end in `primitive`",
            "to work on a base library that you trust, pass `--base-library`";
        NoSuchPrimitive { name: &'a str } => "the primitive `{name}` is not one that this runtime offers";
        PrimitiveArity { name: &'a str } => "the primitive `{name}` takes another number of arguments";
        PrimitiveTypes { name: &'a str } => "the primitive `{name}` has other types than this header";
    }
}

impl Error<'_> {
    /// The names of the types that the error is about, with those of their parts, as often as each occurs.
    pub fn type_names(&self, context: &Context) -> Vec<String> {
        self.fields().iter().flat_map(|field| field.type_names(context)).collect()
    }
}
