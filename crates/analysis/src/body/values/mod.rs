//! How values are made, and how they pass from one type to another.

mod bytes;
pub mod constraints;
pub mod construction;
pub mod conversion;
pub mod decimal;
pub mod elements;
pub mod text_form;
pub mod unions;
