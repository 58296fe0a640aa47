//! Follows a function to everything it can reach, and finds out whether all of that can run.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::checked::Prepared;
use crate::functions::{Checked, Readiness};
use crate::program::Program;
use crate::tree::{FunctionId, FunctionKind};

/// For each function, those among a given set that use it.
type Users = FxHashMap<FunctionId, Vec<FunctionId>>;

impl<'a> Program<'a> {
    pub fn prepare(&mut self, root: FunctionId) -> Prepared<'a> {
        self.settle(root);
        while let Some(ty) = self.without_layout.pop() {
            self.members(ty);
        }
        let blocked = self.functions.entry(root).readiness == Readiness::Blocked;
        let mut prepared = Prepared { blocked, ..Prepared::default() };
        let mut reached = SmallVec::new();
        let mut reach = |program: &mut Self, id, reached: &mut SmallVec<_>| {
            let entry = program.functions.entry(id);
            // What a blocked function uses is handed out when a sound one needs it.
            if !entry.handed_out && (entry.readiness == Readiness::Blocked) == blocked {
                entry.handed_out = true;
                reached.push(id);
                prepared.problems.extend_from_slice(program.settled(id).problems);
            }
        };
        reach(self, root, &mut reached);
        let mut next = 0;
        while let Some(&id) = reached.get(next) {
            next += 1;
            for &used in self.function(id).uses {
                reach(self, used, &mut reached);
            }
        }
        if !blocked {
            prepared.new_functions = reached;
        }
        prepared
    }

    /// Has `prepare` give the problems that it has given before once more.
    pub fn give_problems_again(&mut self) {
        for id in (0..self.functions.count()).map(FunctionId) {
            let entry = self.functions.entry(id);
            entry.handed_out &= entry.readiness != Readiness::Blocked;
        }
    }

    /// Checks all that `root` reaches, and marks each function as sound or blocked.
    pub(crate) fn settle(&mut self, root: FunctionId) {
        // Even if it was settled before, the work in hand now depends on it.
        self.checked(root);
        let mut fresh = SmallVec::<[FunctionId; 8]>::new();
        let visit = |program: &mut Self, id, fresh: &mut SmallVec<_>| {
            let entry = program.functions.entry(id);
            if entry.readiness == Readiness::Unsettled {
                entry.readiness = Readiness::Settling;
                fresh.push(id);
            }
            entry.readiness == Readiness::Blocked
        };
        visit(self, root, &mut fresh);
        let mut blocked = Vec::new();
        let mut has_constant = false;
        let mut next = 0;
        while let Some(&id) = fresh.get(next) {
            next += 1;
            let checked = self.check(id).expect("nothing is being checked while functions settle");
            has_constant |= checked.function.kind == FunctionKind::Constant;
            let mut is_blocked = !checked.problems.is_empty();
            for &used in checked.function.uses {
                is_blocked |= visit(self, used, &mut fresh);
            }
            if is_blocked {
                blocked.push(id);
            }
        }
        if has_constant || !blocked.is_empty() {
            let users = self.users(&fresh);
            if has_constant {
                self.report_constant_cycles(&fresh, &users, &mut blocked);
            }
            while let Some(id) = blocked.pop() {
                if std::mem::replace(&mut self.functions.entry(id).readiness, Readiness::Blocked) != Readiness::Blocked
                {
                    blocked.extend(users.get(&id).into_iter().flatten());
                }
            }
        }
        for id in fresh {
            let entry = self.functions.entry(id);
            if entry.readiness == Readiness::Settling {
                entry.readiness = Readiness::Sound;
            }
        }
    }

    pub(crate) fn settled(&self, id: FunctionId) -> Checked<'a> {
        self.checked(id).expect("a settled function is checked")
    }

    fn users(&self, functions: &[FunctionId]) -> Users {
        let mut users = Users::default();
        for &id in functions {
            for &used in self.function(id).uses {
                users.entry(used).or_default().push(id);
            }
        }
        users
    }

    /// A constant may reach itself through methods, which inferring its type does not notice.
    fn report_constant_cycles(&mut self, fresh: &[FunctionId], users: &Users, blocked: &mut Vec<FunctionId>) {
        // Kosaraju: in reverse order of finishing, each search along reversed edges finds one component.
        let mut unseen: FxHashSet<FunctionId> = fresh.iter().copied().collect();
        let mut finished = Vec::with_capacity(fresh.len());
        let mut path = vec![(fresh[0], 0)];
        unseen.remove(&fresh[0]);
        while let Some((id, position)) = path.pop() {
            let Some(&used) = self.function(id).uses.get(position) else {
                finished.push(id);
                continue;
            };
            path.push((id, position + 1));
            if unseen.remove(&used) {
                path.push((used, 0));
            }
        }
        unseen.extend(fresh);
        while let Some(first) = finished.pop() {
            if !unseen.remove(&first) {
                continue;
            }
            let mut component = vec![first];
            let mut next = 0;
            while let Some(id) = component.get(next).copied() {
                next += 1;
                component.extend(users.get(&id).into_iter().flatten().filter(|user| unseen.remove(user)));
            }
            if component.len() == 1 && !self.function(first).uses.contains(&first) {
                continue;
            }
            component.retain(|&id| self.function(id).kind == FunctionKind::Constant);
            if component.is_empty() {
                continue;
            }
            let problem = self.cycle_problem(&component);
            for id in component {
                let checked = self.settled(id);
                let problems = self.arena.alloc_slice_copy(&[checked.problems, &[problem]].concat());
                self.functions.replace(id, Checked { problems, ..checked });
                blocked.push(id);
            }
        }
    }
}
