//! How values are made, and how they pass from one type to another.

pub mod constraints;
pub mod construction;
pub mod conversion;
pub mod elements;
pub mod text_form;
pub mod unions;
