//! Which of the library's names can hide one of the user's.
//!
//! A loop's element, a constraint's value and a member all lend their names to the code around them, and a base type
//! hides a type in another folder. So each name that the library gains could change what a program means. Only the
//! names below have that rank. The list is closed: any other *ranks last*, and applies only where nothing else does.

/// The names of a library type that rank as the language says. Nothing if the type itself ranks last.
#[rustfmt::skip]
fn leading_names(type_name: &str) -> Option<&'static str> {
    Some(match type_name {
        "Any" => "Code",
        "Boolean" => "",
        "Byte" => "number",
        "BytesReader" => "ReadBytes",
        "BytesWriter" => "Write",
        "Character" => "number NewLine Tab Upper Lower IsDigit IsLetter IsUpper IsLower IsSpace",
        "Closeable" => "Close",
        "Degrees" => "number Sin Cos Tan",
        "Dictionary" => "keys mappedValues Lookup Add With Remove Length Keys Values",
        "Directory" => "Exists Files Directories Create Delete Current Temporary unusedPath listingAfterCreating",
        "Duration" => "seconds Seconds Minutes Hours Days",
        "Error" => "Name Value Stacktraces traceParts",
        "File" => "path TextReader TextWriter BytesReader BytesWriter Closeable Exists ReadText ReadLines \
            ReadBytes Length Modified Write Append Rename Delete Close holding takeText",
        "HashCode" => "number",
        "Json" => "Content Null Array Object DeepestNesting longNumber oneOfEachKind Parse read get in for Kind \
            AsNumber AsNearestNumber AsText AsBoolean Items Members With Indented mismatch",
        "JsonNumeral" => "Digits IsLong Nearest isNumeral",
        "JsonReader" => "jsonScanner Document element quantity container array object continues",
        "JsonScanner" => "source Position Numeral WrittenNumeral String plainCharacters escaped codePoint codeUnit \
            skipDigits SkipBlanks Takes TakesWord Advance IsAtEnd Next found Unexpected Failure",
        "JsonWriter" => "lineBreak indentation Document write Hexadecimal",
        "List" => "elements Length First Last X Y Z W Key Value Sum sumOfNumbers Average Median Maximum \
            Minimum IndexOfMaximum IndexOfMinimum Index Count Add Remove RemoveLast RemoveAt Take \
            Skip Slice Repeated Reverse Unique Insert SwapRemoved Picked Sorted SortedBy Order \
            isNaturallyOrdered naturallySorted naturalOrder naturalLargest naturalSmallest \
            mergedOrder",
        "Logger" => "Log Print LogError",
        "Name" => "text Length",
        "Number" => "Epsilon E Pi Phi NotFound Floor Ceiling Truncated Round Fixed Stepped Absolute Sign \
            Maximum Minimum Clamp Wrap Lerp Quotient SquareRoot Exponential Logarithm IsFinite \
            IsNearlyEqual IsBitSet Increment Decrement digits UpTo Random",
        "Path" => "text FileName PathOnly RemoveExtension ChangeExtension lastSeparator",
        "PriorityQueue" => "entries Pushed Popped First Length",
        "Process" => "RunTool toolOutcome commandWords Input InputLine InputKey inputSequence keyName \
            InputIsTerminal Variable Elapsed Wait OperatingSystem FilesRead",
        "ProcessResult" => "exitCode Output error Succeeded",
        "PseudoRandom" => "seed drawn Next Get fractionAt",
        "Radians" => "number Sin Cos Tan",
        "Range" => "Start ExclusiveEnd Length Sum Reverse Every inexactSteps",
        "Ratio" => "number Asin Acos Atan",
        "Size" => "Width Height Area Length for Positions",
        "Stacktrace" => "Method FilePath Line",
        "Text" => "characters Length First Last StartsWith EndsWith IndexOf LastIndexOf Index Count \
            Substring Slice Take Skip Add Remove RemoveLast Reverse Repeated Split Lines Words \
            Combine Trim TrimStart TrimEnd Replace Upper Lower Capitalize PadStart PadEnd ToBrackets \
            Bytes Utf8",
        "TextReader" => "ReadLines",
        "TextWriter" => "Write",
        "Time" => "seconds Now Seconds IsoDate IsoTime Parse wholeSeconds dayNumber dateSeconds \
            zonedSeconds offsetSeconds clockSeconds padded",
        "Vector2" => "X Y Zero One Length Normalize DistanceTo Lerp Cross Rotated",
        "Vector3" => "X Y Z Zero One Length Normalize DistanceTo Lerp Cross",
        _ => return None,
    })
}

/// Whether a library type of this name yields to all that the name can mean in the project.
pub fn type_ranks_last(type_name: &str) -> bool {
    leading_names(type_name).is_none()
}

/// The same for a member or a method of a library type. Those of a type that ranks last hide nothing, since code has
/// to ask for that type first.
pub fn name_ranks_last(type_name: &str, name: &str) -> bool {
    leading_names(type_name).is_some_and(|leading| !leading.split(' ').any(|other| other == name))
}
