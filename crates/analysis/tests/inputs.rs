//! What a piece of work rests on does not depend on what earlier work has left behind.

use std::collections::HashSet;

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Lookup, Origin, Reach, Source, Sources};
use strict_analysis::{Input, Program};

/// Files by name and text, which all see one another. There is no base library.
struct Folder(&'static [(&'static str, &'static str)], Vec<String>);

impl Folder {
    fn new(files: &'static [(&'static str, &'static str)]) -> Folder {
        Folder(files, files.iter().map(|(name, _)| name.to_string()).collect())
    }
}

impl Sources for Folder {
    fn source(&self, file: FileId) -> Source<'_> {
        let (name, text) = self.0[file.0 as usize];
        Source { name, path: name, origin: Origin::Project, text, unreadable: None }
    }

    fn base_type(&self, _: &str) -> Option<FileId> {
        None
    }

    fn find_type(&self, _: FileId, name: &str, _: Reach) -> Lookup {
        let position = self.1.iter().position(|known| known == name);
        position.map_or(Lookup::Missing, |position| Lookup::Found(FileId(position as u32)))
    }

    fn find_in_package(&self, _: FileId, _: &str, _: &str) -> Lookup {
        Lookup::Missing
    }

    fn type_names(&self, _: FileId) -> &[String] {
        &self.1
    }
}

/// Checks the files in order with one program, and gives the inputs of the last.
fn inputs_of_last<'a>(folder: &'a Folder, arena: &'a Bump, files: &[u32]) -> HashSet<Input<'a>> {
    let mut program = Program::new(folder, arena);
    program.track_inputs();
    for &file in files {
        program.start_work();
        let checked = program.check_file(FileId(file));
        assert_eq!(checked.problems, []);
        for function in checked.tests.iter().flat_map(|test| test.form.functions()) {
            assert!(program.is_sound(function));
        }
    }
    program.inputs_of_work().collect()
}

#[test]
fn remembered_facts_bring_their_inputs_along() {
    let folder = Folder::new(&[
        ("Rate", "constant Vat = 2"),
        ("Bill", "has net = 1\nShow\n\tlet tax = net * Rate.Vat\nHide\n\tlet rest = net"),
        ("Guest", "has bill\nRun\n\tbill.Show"),
        ("Other", "has bill\nRun\n\tbill.Show\n\tbill.Hide"),
    ]);
    let arena = Bump::new();
    let fresh = inputs_of_last(&folder, &arena, &[2]);
    assert!(fresh.contains(&Input::Body(FileId(1), 0)) && fresh.contains(&Input::Source(FileId(0))));
    assert!(!fresh.contains(&Input::Body(FileId(1), 1)));
    assert_eq!(inputs_of_last(&folder, &arena, &[3, 1, 2]), fresh);
}

#[test]
fn a_search_for_callers_rests_on_all_types_and_bodies() {
    let folder = Folder::new(&[("Store", "Save slow\n\t1 is 1"), ("User", "has count = 1\nGo\n\tlet next = count")]);
    let arena = Bump::new();
    let inputs = inputs_of_last(&folder, &arena, &[0]);
    assert!(inputs.contains(&Input::AllTypes { from: FileId(0) }));
    assert!(inputs.contains(&Input::Body(FileId(1), 0)));
}
