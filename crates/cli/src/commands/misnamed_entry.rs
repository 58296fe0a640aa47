//! Says why a program did not start when its entry has the name that other languages give it.

use std::path::Path;

use crate::output::print_error;

pub fn point_out(file: &Path) {
    if let Some(habit) = strict_project::misnamed_entry(file) {
        print_error(&format!("hint: a program starts at `Run`, so rename `{habit}` to that\n"));
    }
}
