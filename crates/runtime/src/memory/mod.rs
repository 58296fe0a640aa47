//! Objects: their layout, where they live, and how their owners are counted.

pub(crate) mod bytes;
pub(crate) mod heap;
pub(crate) mod kept;
pub(crate) mod machine;
pub(crate) mod object;
pub(crate) mod pages;
pub(crate) mod statics;
pub(crate) mod words;
