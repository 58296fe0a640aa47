//! Which methods of a file read which bodies of other files, so that an editor tests no others after an edit there.

use strict_analysis::index::Conduct;
use strict_analysis::sources::FileId;
use strict_analysis::{Input, Program, Test};
use strict_workspace::{Digest, Files};

use super::sources::is_embedded;

/// A file with a method that reads more is tested as a whole.
const MOST_BODIES: usize = 4096;

/// Only the parts that read any such body.
#[derive(Clone, Default)]
pub struct MethodInputs(Vec<PartInputs>);

#[derive(Clone)]
struct PartInputs {
    /// The method's position. Absent for the file's members.
    method: Option<u32>,
    /// Each by its file's identity, which outlasts the ids, and its method's position.
    bodies: Vec<(Digest, u32)>,
    /// Absent if the rules may see more of those bodies.
    conduct: Option<Conduct>,
}

impl MethodInputs {
    /// For the members and the chosen methods, which have just been checked and have these tests.
    /// `note` gets all that they read, tested or not.
    pub(crate) fn new<'a>(
        program: &mut Program<'a>,
        (files, file): (&Files, FileId),
        is_chosen: impl Fn(u32) -> bool,
        tests: &[Test],
        mut note: impl FnMut(Input<'a>),
    ) -> Option<MethodInputs> {
        let methods = (0..program.method_count(file)).filter(|&method| is_chosen(method));
        let mut parts = Vec::new();
        for method in methods.map(Some).chain([None]) {
            program.start_work_on_part(file, method);
            let own_tests = &tests[tests.partition_point(|test| Some(test.method_index) < method)..];
            let own_tests = &own_tests[..own_tests.partition_point(|test| Some(test.method_index) == method)];
            let conduct = method.and_then(|method| program.conduct(file, method, own_tests));
            let mut bodies = Vec::new();
            for input in program.inputs_of_work() {
                note(input);
                match input {
                    _ if bodies.len() > MOST_BODIES => return None,
                    Input::Body(other, position) if other != file && !is_embedded(other) => {
                        bodies.push((other, position))
                    }
                    _ => {}
                }
            }
            if !bodies.is_empty() {
                let conduct = conduct.filter(|_| !bodies.iter().any(|&(other, at)| program.is_template_at(other, at)));
                let bodies = bodies.into_iter().map(|(other, at)| (files.identity(other), at)).collect();
                parts.push(PartInputs { method, bodies, conduct });
            }
        }
        Some(MethodInputs(parts))
    }

    /// The methods that read any of these bodies of the file with that identity. Nothing if the members do.
    pub fn readers(&self, edited: Digest, changed_bodies: &[u32]) -> Option<Vec<u32>> {
        let is_changed = |(file, method): &(Digest, u32)| *file == edited && changed_bodies.contains(method);
        self.0.iter().filter(|part| part.bodies.iter().any(is_changed)).map(|part| part.method).collect()
    }

    /// `self` has only the members and these methods, and takes the others from `earlier`.
    /// Says whether the rules would find in them what they found then.
    pub fn complete(&mut self, earlier: &MethodInputs, methods: &[u32]) -> bool {
        let others = |part: &&PartInputs| part.method.is_some_and(|method| !methods.contains(&method));
        let chosen = |part: &&PartInputs| part.method.is_some_and(|method| methods.contains(&method));
        let before = earlier.0.iter().filter(chosen).map(|part| (part.method, &part.conduct));
        let now = self.0.iter().filter(chosen).map(|part| (part.method, &part.conduct));
        let is_same = now.clone().all(|(_, conduct)| conduct.is_some()) && now.eq(before);
        self.0.extend(earlier.0.iter().filter(others).cloned());
        self.0.sort_by_key(|part| part.method);
        is_same
    }
}
