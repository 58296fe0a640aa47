//! Asks about many files in groups, each analysed by itself. That needs little memory, and threads can share it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Origin};
use strict_workspace::workers;

use crate::names::Inquiry;

const FILES_IN_A_GROUP: usize = 24;

impl Inquiry<'_> {
    /// The answers for all groups, in order. `ask` finds its files checked.
    ///
    /// What a name in a template means depends on all its uses. If any file has one, this inquiry is the only group.
    pub fn in_groups<T: Send + Sync>(
        &mut self,
        files: &[FileId],
        ask: impl Fn(&mut Inquiry, &[FileId]) -> T + Sync,
    ) -> Vec<T> {
        if files.len() > FILES_IN_A_GROUP && !self.has_met_template {
            if let Some(answers) = self.apart(files, &ask) {
                return answers;
            }
            self.has_met_template = true;
        }
        self.analysis.check_all(files);
        vec![ask(self, files)]
    }

    fn apart<T: Send + Sync>(
        &self,
        files: &[FileId],
        ask: &(impl Fn(&mut Inquiry, &[FileId]) -> T + Sync),
    ) -> Option<Vec<T>> {
        let groups: Vec<_> = files.chunks(FILES_IN_A_GROUP).collect();
        let (navigator, sources, is_in_vain) = (self.navigator, self.sources, AtomicBool::new(false));
        let answers = workers::map(&groups, None, |group, arena: &mut Bump| {
            if is_in_vain.load(Relaxed) {
                return None;
            }
            arena.reset();
            let mut inquiry = Inquiry::new(navigator, sources, arena);
            inquiry.analysis.check_all(group);
            if group.iter().any(|&file| inquiry.has_template(file)) {
                is_in_vain.store(true, Relaxed);
                return None;
            }
            Some(ask(&mut inquiry, group))
        });
        answers.into_iter().collect()
    }

    fn has_template(&mut self, file: FileId) -> bool {
        let index = &self.analysis.names(file).index;
        index.source.origin == Origin::Project && index.methods.iter().any(|method| method.is_template)
    }
}
