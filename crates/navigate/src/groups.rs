//! Asks about many files in groups, each analysed by itself. That needs little memory, and threads can share it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Origin};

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
        let groups: Vec<_> = files.chunks(FILES_IN_A_GROUP).map(|group| (group, OnceLock::new())).collect();
        let (navigator, sources, is_in_vain) = (self.navigator, self.sources, AtomicBool::new(false));
        navigator.workspace.share_out(groups.len(), &|position| {
            if is_in_vain.load(Relaxed) {
                return;
            }
            let ((group, answer), arena) = (&groups[position], Bump::new());
            let mut inquiry = Inquiry::new(navigator, sources, &arena);
            inquiry.analysis.check_all(group);
            if group.iter().any(|&file| inquiry.has_template(file)) {
                return is_in_vain.store(true, Relaxed);
            }
            _ = answer.set(ask(&mut inquiry, group));
        });
        groups.into_iter().map(|(_, answer)| answer.into_inner()).collect()
    }

    fn has_template(&mut self, file: FileId) -> bool {
        let index = &self.analysis.names(file).index;
        index.source.origin == Origin::Project && index.methods.iter().any(|method| method.is_template)
    }
}
