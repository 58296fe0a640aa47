//! Trying a reading of the code, and taking it back.
//!
//! Nodes live in the arena and are simply dropped, and a spare local does no harm. What has to be taken back are the
//! problems that the attempt raised, and the functions that it would have pulled into the program.

use crate::body::Checker;

#[derive(Clone, Copy)]
pub struct Checkpoint {
    uses: usize,
    provides: usize,
    problems: usize,
}

impl Checker<'_, '_> {
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { uses: self.tree.uses.len(), provides: self.tree.provides.len(), problems: self.problems.len() }
    }

    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        self.tree.uses.truncate(checkpoint.uses);
        self.tree.provides.truncate(checkpoint.provides);
        self.problems.truncate(checkpoint.problems);
    }

    pub fn is_sound_since(&self, checkpoint: Checkpoint) -> bool {
        self.problems.len() == checkpoint.problems
    }

    /// Keeps what `attempt` has added to the function only if it succeeds.
    pub fn tentatively<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let checkpoint = self.checkpoint();
        let result = attempt(self);
        if result.is_none() {
            self.rollback(checkpoint);
        }
        result
    }

    /// Keeps nothing but the answer.
    pub fn preview<T>(&mut self, question: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.checkpoint();
        let answer = question(self);
        self.rollback(checkpoint);
        answer
    }
}
