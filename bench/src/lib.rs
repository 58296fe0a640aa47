//! The work that the benchmarks measure, which tests elsewhere can use too.

pub mod long_program;
pub mod programs;
pub mod test_project;
pub mod text_files;
