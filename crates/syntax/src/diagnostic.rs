//! A problem in source text as the front doors get it, and the means to declare the messages of a crate as data.

use std::fmt::{self, Display};

use crate::{Rule, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Diagnostic<'a> {
    pub rule: Rule,
    pub span: Span,
    /// What is wrong, in terms of the user's code. It is only for showing: no logic may read it.
    pub message: &'a str,
    /// The fix, where one is evident.
    pub hint: Option<&'a str>,
}

/// Source text, cut short enough to stand in a message.
pub fn excerpt(text: &str) -> impl Display {
    const LONGEST: usize = 60;
    fmt::from_fn(move |out| match text.char_indices().nth(LONGEST) {
        Some((end, _)) => write!(out, "{}...", &text[..end]),
        None => out.write_str(text),
    })
}

/// Declares an enum of messages, each variant beside its wording:
/// `Variant { field: Type } => "a message with {field}", "perhaps a hint";`.
///
/// The type of each field implements the given trait, whose `show(&self, context, formatter)` puts it into words.
/// If the variants stand in groups, `SomeRule { ... }`, the enum also gets a method `rule`.
#[macro_export]
macro_rules! messages {
    (
        $(#[$doc:meta])* $vis:vis enum $name:ident<$a:lifetime>: $show:ident($context:ty);
        $($variant:ident $({ $($field:ident: $ty:ty),* })? => $message:literal $(, $hint:literal)?;)*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis enum $name<$a> {
            $($variant $({ $($field: $ty),* })?,)*
        }

        impl $name<'_> {
            /// The message and the hint.
            $vis fn wording(&self, context: &$context) -> (String, Option<String>) {
                match self {
                    $($name::$variant $({ $($field),* })? => {
                        $($(let $field = std::fmt::from_fn(|out| $show::show($field, context, out));)*)?
                        (format!($message), None$(.or(Some(format!($hint))))?)
                    })*
                }
            }

            #[allow(dead_code)]
            fn fields(&self) -> Vec<&dyn $show> {
                match self {
                    $($name::$variant $({ $($field),* })? => vec![$($($field as &dyn $show),*)?],)*
                }
            }
        }
    };
    (
        $(#[$doc:meta])* $vis:vis enum $name:ident<$a:lifetime>: $show:ident($context:ty);
        $($rule:ident { $($variant:ident $({ $($fields:tt)* })? => $($wording:literal),+;)* })*
    ) => {
        $crate::messages! {
            $(#[$doc])* $vis enum $name<$a>: $show($context);
            $($($variant $({ $($fields)* })? => $($wording),+;)*)*
        }

        impl $name<'_> {
            pub fn rule(&self) -> $crate::Rule {
                match self {
                    $($($name::$variant { .. })|* => $crate::Rule::$rule,)*
                }
            }
        }
    };
}
