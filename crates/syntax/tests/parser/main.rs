//! Tests of the parser through its public functions.

mod damage;
mod mistakes;
mod show;
mod trees;
