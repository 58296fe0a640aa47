//! The notation of the table, which derives a primitive's signature and its function from one line.

use super::{Effect, Passing, Pattern};
use crate::memory::object::{Object, Word};

/// How a value of a pattern crosses between a word and Rust.
pub(super) trait Crossing {
    const PATTERN: Pattern;
    const PASSING: Passing = Passing::Borrowed;
    type Rust;
    fn read(word: Word) -> Self::Rust;
    fn write(value: Self::Rust) -> Word;
}

/// The types that the table's lines name.
pub(super) mod types {
    use super::{Crossing, Object, Passing, Pattern, Word};
    use crate::{dictionary, error, list, text};

    pub struct Consumed<T>(T);

    impl<T: Crossing> Crossing for Consumed<T> {
        const PATTERN: Pattern = T::PATTERN;
        const PASSING: Passing = Passing::Consumed;
        type Rust = T::Rust;
        #[inline]
        fn read(word: Word) -> T::Rust {
            T::read(word)
        }
        #[inline]
        fn write(value: T::Rust) -> Word {
            T::write(value)
        }
    }

    macro_rules! crossings {
        ($($name:ident: $pattern:ident, $rust:ty, $read:expr, $write:expr;)*) => {$(
            pub enum $name {}

            impl Crossing for $name {
                const PATTERN: Pattern = Pattern::$pattern;
                type Rust = $rust;
                #[inline]
                fn read(word: Word) -> $rust {
                    $read(word)
                }
                #[inline]
                fn write(value: $rust) -> Word {
                    $write(value)
                }
            }
        )*};
    }

    fn as_list(word: Word) -> list::List {
        list::List(Object(word))
    }

    crossings! {
        Nothing: Nothing, (), |_| (), |()| 0;
        Number: Number, f64, f64::from_bits, f64::to_bits;
        Boolean: Boolean, bool, |word| word != 0, Word::from;
        Character: Character, f64, f64::from_bits, f64::to_bits;
        Text: Text, text::Text, text::Text::from_word, text::Text::word;
        Error: Error, error::Error, |word| error::Error(Object(word)), |error: error::Error| error.0.0;
        Numbers: Numbers, list::List, as_list, list::List::word;
        Texts: Texts, list::List, as_list, list::List::word;
        List: Same, list::List, as_list, list::List::word;
        Dictionary: Same, dictionary::Dictionary, |word| dictionary::Dictionary(Object(word)),
            |table: dictionary::Dictionary| table.0.0;
        Element: Element, Word, Word::from, Word::from;
        Key: Key, Word, Word::from, Word::from;
        Keys: Keys, list::List, as_list, list::List::word;
        Elements: Elements, list::List, as_list, list::List::word;
        Any: Any, Word, Word::from, Word::from;
    }
}

/// What a line may say after its result. Without any of them a primitive is pure and raises nothing.
#[derive(Clone, Copy)]
pub(super) enum Conduct {
    Total,
    Fails,
    /// Reads the outside, and may fail.
    Reads,
    /// Is slow, and may fail.
    Slow,
}

impl Conduct {
    pub const fn can_fail(self) -> bool {
        !matches!(self, Conduct::Total)
    }

    pub const fn effect(self) -> Effect {
        match self {
            Conduct::Total | Conduct::Fails => Effect::Pure,
            Conduct::Reads => Effect::Reads,
            Conduct::Slow => Effect::Slow,
        }
    }
}

/// Each line is `Name(parameter: Type, ...; shape: OfFirst) -> Type Conduct = expression;`, where the shape and the
/// conduct are optional, and the expression may use `?` and the runtime under the name given first.
macro_rules! primitives {
    ($runtime:ident; $(
        $(#[$documentation:meta])*
        $name:ident($($parameter:ident: $type:ty),* $(; $shape:ident: $of:ident)?) -> $result:ident $($conduct:ident)?
            = $body:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive {
            $($(#[$documentation])* $name,)*
        }

        impl Primitive {
            /// In the order of their discriminants.
            pub const ALL: &[Primitive] = &[$(Primitive::$name,)*];

            pub fn named(name: &str) -> Option<Primitive> {
                match name {
                    $(stringify!($name) => Some(Primitive::$name),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Primitive::$name => stringify!($name),)*
                }
            }

            pub fn signature(self) -> &'static Signature {
                match self {
                    $(Primitive::$name => &const {
                        let conduct = [$(Conduct::$conduct,)? Conduct::Total][0];
                        Signature {
                            parameters: &[$(Parameter { pattern: <$type>::PATTERN, passing: <$type>::PASSING },)*],
                            result: $result::PATTERN,
                            shape: [$(ShapeArgument::$of,)? ShapeArgument::None][0],
                            can_fail: conduct.can_fail(),
                            effect: conduct.effect(),
                        }
                    },)*
                }
            }

            #[inline]
            pub fn function(self) -> PrimitiveFunction {
                static FUNCTIONS: [PrimitiveFunction; Primitive::ALL.len()] = [
                    $({
                        #[inline(always)]
                        #[allow(unused_variables, clippy::needless_question_mark, clippy::unit_arg)]
                        fn run($runtime: &mut Runtime, words: [Word; 4]) -> Outcome<<$result as Crossing>::Rust> {
                            let [$($parameter,)* $($shape,)? ..] = words;
                            $(let $parameter = <$type>::read($parameter);)*
                            $(let $shape = ShapeId($shape as u32);)?
                            Ok($body)
                        }
                        #[allow(non_snake_case)]
                        unsafe extern "C" fn $name(runtime: &mut Runtime, a: Word, b: Word, c: Word, d: Word) -> Word {
                            run(runtime, [a, b, c, d]).map_or_else(|_| runtime.give_up(), $result::write)
                        }
                        $name
                    },)*
                ];
                FUNCTIONS[self as usize]
            }
        }
    };
}
