//! Loads an image of native code and runs it. Nothing here depends on how the code was made.
//!
//! The code finds its `Machine` in a register of its own, and through that all else: the runtime, the image's
//! objects, the constants and the table of functions that it may call. So it needs no relocation.
//!
//! Whoever calls `Program::load` vouches for the image. Every `unsafe` block here rests on that.

mod executable;
mod image;
mod late_code;
mod machine;
mod services;
mod threads;
mod transfer;

pub use image::{ConstantSlot, Entry, Image, Isolation};
pub use late_code::{LateCode, LoadedCode};
pub use machine::{
    LARGEST_UNCHECKED_FRAME, LargeStack, LineEvent, LineHook, MOST_ARGUMENTS, Machine, Program, offset, on_large_stack,
    on_large_stack_meanwhile,
};
pub use services::{NO_FUNCTION, Routine, Service};
pub use strict_abi::{Architecture, System, Target};
pub use threads::Threads;

/// Whether this kind of computer can run an image.
pub const IS_SUPPORTED: bool = cfg!(all(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_endian = "little",
    target_pointer_width = "64",
    any(unix, windows)
));
