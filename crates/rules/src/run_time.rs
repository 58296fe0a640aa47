//! The errors and stops that running code can meet, and the other names that reports print, in words.

pub struct RunTimeError {
    pub name: &'static str,
    /// What kind of thing it names.
    kind: &'static str,
    /// Markdown, in lines of at most 120 characters.
    pub text: &'static str,
}

const fn error(name: &'static str, text: &'static str) -> RunTimeError {
    RunTimeError { name, kind: "an error at run time", text }
}

const fn stop(name: &'static str, text: &'static str) -> RunTimeError {
    RunTimeError { name, kind: "a stop at run time, which no code can handle", text }
}

const fn finding(name: &'static str, text: &'static str) -> RunTimeError {
    RunTimeError { name, kind: "a finding in a report", text }
}

pub const RUN_TIME_ERRORS: &[RunTimeError] = &[
    error(
        "AccessDenied",
        "The system does not let this user read, change or start the file that the detail names, or the disk is\n\
         read-only. In an embedded program it also means that the host has not granted the access.",
    ),
    error("AlreadyExists", "Something else has the path already, as when a file stands where a folder is to be made."),
    error(
        "ArgumentMissing",
        "A program was started with fewer arguments than its `Run` takes. The detail shows the header.",
    ),
    error(
        "AssertionFailed",
        "A Boolean line in a method's code was false. The detail quotes it. Mend the caller, or return an error of\n\
         your own if the case is to be expected.",
    ),
    error(
        "CaseDiscarded",
        "No value could be drawn for a property's case, so the property goes on with another case. A generated\n\
         stand-in for a trait raises it when it has no answer that meets the method's constraint.",
    ),
    error("ConstantUsesItself", "Computing a constant came back to that constant, by way of a call through a trait."),
    error(
        "ConstraintNotMet",
        "A value broke the condition after `with` of a member or a parameter. The detail shows both. A name can imply\n\
         such a type: a parameter `name` is a `Name`, which has no spaces. Write `name Text` to accept any text.",
    ),
    error(
        "DecimalOverflow",
        "A number is too large to be rounded to its `Step`: a Number cannot tell such multiples apart. Or a Decimal\n\
         is too large for a Number, or would have more than a billion decimals.",
    ),
    error(
        "DirectoryNotEmpty",
        "A folder with content stands in the way, as when something is renamed to its path. Delete it first.",
    ),
    error(
        "DirectoryNotFound",
        "The folder is not there, or the one in which a file was to be written. `Directory.Create` makes it.",
    ),
    error("DivisionByZero", "A Decimal was divided by 0. Unlike a Number, it has no infinity."),
    error("DuplicateKey", "`Add` was given a key that the dictionary has already. `With` replaces the value instead."),
    error("EndOfInput", "Standard input has no more lines or keys. Compare with this error to end a loop that reads."),
    error(
        "FileNotFound",
        "No file has that path. A program's relative paths start in the current folder. A test's start at the\n\
         project's root, and are tried beside its file too.",
    ),
    error(
        "IndexOutOfRange",
        "A position lies outside the list or text. Positions start at 0, and an empty list has no first or last element.",
    ),
    error(
        "InexactNumber",
        "The result needs whole numbers beyond 2^53, of which a Number holds only some. Keep the operands of `and`, `or`\n\
         and `xor`, and the ends of a range, below that. Or a Decimal would not be exact: round a quotient with\n\
         `DividedBy`, and convert a computed Number that has a fraction with `to Decimal`.",
    ),
    error(
        "InputOutputFailed",
        "The system could not read or write, for a reason that has no name of its own, such as a full disk. The\n\
         detail has the system's words.",
    ),
    stop(
        "InputOutputMustBeSlow",
        "A unit test tried to write, start a process, wait, read standard input or read outside its project. Mark the\n\
         tested method `slow`, or put that part behind a trait and pass a stand-in.",
    ),
    finding(
        "InternalError",
        "The toolchain itself failed while it checked this file for an editor. That is no fault of the file, and\n\
         worth reporting together with it.",
    ),
    error("InvalidByte", "A list of bytes holds something other than a whole number from 0 to 255."),
    error(
        "InvalidCharacter",
        "A Character was to be made from a text whose length is not 1, or from a number that is no code point.",
    ),
    error("InvalidCommandLine", "The command line for `Process.RunTool` names no tool, or leaves a quote open."),
    error(
        "InvalidEncoding",
        "Bytes that were to become a Text are not UTF-8. The detail says where. `ReadBytes` reads any file.",
    ),
    error("InvalidJson", "The text is not JSON, or nests more than 1,000 deep. The detail says where."),
    error(
        "InvalidNumber",
        "A text that was to become a Number is not one, or is a whole number that would lose digits. To handle that,\n\
         compare the result: `if parsed is InvalidNumber`.",
    ),
    error("InvalidTime", "The text is no date or time in the form `2026-03-01T12:00:00Z`, or there is no such time."),
    error("KeyNotFound", "The dictionary lacks the key. Ask first with `is in`, or give `Lookup` a fallback."),
    error(
        "MemberNotSet",
        "A member without a default was read from a default instance. Give the member a default, or construct the\n\
         instance with its values.",
    ),
    error("MissingValue", "An option on the command line takes a value, but none follows it."),
    error("ModuloByZero", "The right side of `%` was 0."),
    error(
        "MutatingCallNeedsMutableVariable",
        "A call through a trait reached a method that changes its instance, which was not in a `mutable` variable.",
    ),
    finding(
        "MutationSurvived",
        "The code was changed on purpose in one place, and its tests still passed, although there is an input for\n\
         which the change matters or no test runs that line. Add a test that tells the two apart.",
    ),
    finding(
        "MutationUndecided",
        "The code was changed on purpose in one place, its tests still passed, and no input was found for which the\n\
         change matters. It may change nothing, so it does not fail the run.",
    ),
    error("NoCaseMatched", "No case of an `if ... is` that must give a value matched. Add the case, or an `else`."),
    error("NotAFile", "The path names a folder, where a file is needed."),
    stop(
        "OutOfMemory",
        "A program needed more memory than it may have, which on Linux is three quarters of what is free. Look for a\n\
         list or a text that grows without end.",
    ),
    stop("OutputClosed", "Nothing reads the program's output any more, as after `| head`. The program ends quietly."),
    error("ProcessTimedOut", "A tool ran longer than `Process.RunTool` allowed, and was ended. Give it more seconds."),
    finding(
        "PropertyGaveUp",
        "Under a tenth of a property's cases reached a Boolean line, so it has checked too little. The detail gives\n\
         the counts and the cause. Write conditions as bounds after `with`, or build the values from simpler ones.",
    ),
    error(
        "StackOverflow",
        "Calls nested more than 120,000 deep. Mostly a method calls itself without a case that ends it. For deep\n\
         work, use a loop.",
    ),
    error("SubstringOutOfRange", "The start and the length given to `Substring` reach outside the text."),
    finding(
        "TableHasNoRows",
        "A table or a block of tests checked nothing: its loop has no rows, or none reached a Boolean line. Give it\n\
         rows, or loosen the `if` that lets none through.",
    ),
    finding("TestFailed", "A test was false, or ended in an error. The report shows what it got and what it expected."),
    stop(
        "TestTookTooLong",
        "A test, or a constant that it reads, took more than 10 million steps. A step is a call, a round of a loop, or\n\
         built-in work in proportion to its size. Look for an endless loop, test with less data, or mark the method\n\
         `slow`, which allows 1,000 times as many.",
    ),
    stop(
        "TestUsedTooMuchMemory",
        "A test, or a constant that it reads, needed more than 256 MB. Look for a list or a text that grows without\n\
         end, or test with less data.",
    ),
    error(
        "TooManyArguments",
        "A program was started with more arguments than its `Run` takes. Quote an argument that has spaces.",
    ),
    error("ToolNotFound", "`Process.RunTool` found no program of that name, neither by its path nor along `PATH`."),
    error(
        "UnknownChoice",
        "An option that takes a constant of an enum was given something else. The detail lists them.",
    ),
    error("UnknownOption", "The command line has an option that `Run`, or the type that is `Parsed`, does not have."),
    error(
        "VariableNotFound",
        "The environment has no variable of that name. That of a unit test is empty; the tests of a `slow` method see\n\
         the real one.",
    ),
    error(
        "WrongType",
        "A value of a union, of `Any` or of Json was used as a type that it is not. Ask first, as in `is Number`.",
    ),
    error("canOnlyConvertSingleDigit", "`to Character` takes a whole number from 0 to 9. `to Text` takes any number."),
    error("listsHaveDifferentDimensions", "Two lists that are combined element by element differ in length."),
    error("notANumber", "`to Number` was given a Character that is no digit."),
];

impl RunTimeError {
    /// As plain text for a terminal.
    pub fn page(&self) -> String {
        format!("{}: {}\n\n{}\n", self.name, self.kind, self.text)
    }
}
