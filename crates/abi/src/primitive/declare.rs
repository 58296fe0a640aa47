//! Makes `Primitive` and its signatures from the table.

use super::{Effect, Parameter, Passing, Pattern, ShapeArgument, Signature};

#[rustfmt::skip]
macro_rules! pattern {
    (List) => { Pattern::Same };
    (Dictionary) => { Pattern::Same };
    ($type:ident) => { Pattern::$type };
}

#[rustfmt::skip]
macro_rules! parameter {
    (Consumed $type:ident) => { Parameter { pattern: pattern!($type), passing: Passing::Consumed } };
    ($type:ident) => { Parameter { pattern: pattern!($type), passing: Passing::Borrowed } };
}

#[rustfmt::skip]
macro_rules! shape {
    () => { ShapeArgument::None };
    ($of:ident) => { ShapeArgument::$of };
}

/// Whether the primitive can fail, and its effect.
#[rustfmt::skip]
macro_rules! conduct {
    () => { (false, Effect::Pure) };
    (Fails) => { (true, Effect::Pure) };
    ($effect:ident) => { (true, Effect::$effect) };
}

macro_rules! declare {
    ($runtime:ident; $(
        $(#[$documentation:meta])*
        $name:ident($($parameter:ident: $type:ident $(<$inner:ident>)?),* $(; $shape:ident: $of:ident)?)
            -> $result:ident $($conduct:ident)? = $body:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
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

            #[inline]
            pub fn signature(self) -> &'static Signature {
                match self {
                    $(Primitive::$name => &const {
                        let (can_fail, effect) = conduct!($($conduct)?);
                        Signature {
                            parameters: &[$(parameter!($type $($inner)?),)*],
                            result: pattern!($result),
                            shape: shape!($($of)?),
                            can_fail,
                            effect,
                        }
                    },)*
                }
            }
        }
    };
}

crate::primitive_table!(declare);
