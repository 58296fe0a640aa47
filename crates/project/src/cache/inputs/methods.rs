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
    /// What it was when the rules last looked at the file.
    reviewed_conduct: Option<Conduct>,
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
                parts.push(PartInputs { method, bodies, reviewed_conduct: conduct.clone(), conduct });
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
    /// Says whether the rules would find what they found last. If not, they are to look at the file again.
    /// `had_issues` is absent if they have to in any case.
    pub fn complete(&mut self, earlier: &MethodInputs, methods: &[u32], had_issues: Option<bool>) -> bool {
        let is_chosen = |part: &PartInputs| part.method.is_none_or(|method| methods.contains(&method));
        let mut reviewed = earlier.0.iter().filter(|part| part.method.is_some() && is_chosen(part));
        let mut holds = had_issues.is_some();
        for part in self.0.iter_mut().filter(|part| part.method.is_some()) {
            let before = reviewed.next().filter(|before| before.method == part.method);
            part.reviewed_conduct = before.and_then(|before| before.reviewed_conduct.clone());
            holds &= match (&part.conduct, &part.reviewed_conduct) {
                (Some(now), Some(before)) if had_issues == Some(false) => now.is_same_or_more_broken(before),
                (Some(now), Some(before)) => now == before,
                _ => false,
            };
        }
        holds &= reviewed.next().is_none();
        self.0.extend(earlier.0.iter().filter(|part| !is_chosen(part)).cloned());
        self.0.sort_by_key(|part| part.method);
        if !holds {
            for part in &mut self.0 {
                part.reviewed_conduct = part.conduct.clone();
            }
        }
        holds
    }
}
