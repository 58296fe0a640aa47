//! The passes that remove and move parts of a case.

use super::{PARTNERS, Reach, Shrinker};
use crate::sampling::choice::{Choice, Choices, Label};

impl Shrinker<'_> {
    /// Empties a group, puts a part of it in its place, or removes elements.
    pub(super) fn prune(&mut self, position: usize, reach: Reach) {
        let group = self.best.0[position];
        if group.size == 1 || (reach == Reach::Copies && self.copies(position).is_empty()) {
            return;
        }
        if self.rewrite(position, reach, |tree| tree.replace(0, &[Choice { size: 1, ..group }])) {
            return;
        }
        let within: Vec<usize> =
            self.best.range(position).skip(1).filter(|&it| self.has_label(it, group.label)).collect();
        for part in within {
            if self.rewrite(position, reach, |tree| *tree = Choices(tree.tree(part - position).to_vec())) {
                return;
            }
        }
        // The children of a case end with the answers of its traits.
        if group.label.is_list() || group.label == Label::CASE {
            self.remove_runs(position, group.label, reach);
        }
    }

    /// Removes runs of elements, from long ones down to single ones.
    fn remove_runs(&mut self, list: usize, label: Label, reach: Reach) {
        let mut elements = self.best.children(list);
        let halves = std::iter::successors(Some(elements.len() / 2), |length| Some(length / 2));
        for length in halves.take_while(|&length| length > 3).chain([3, 2, 1]) {
            let mut first = 0;
            while first + length <= elements.len() && !self.is_spent() {
                let run = elements[first] - list..self.best.range(elements[first + length - 1]).end - list;
                if !self.rewrite(list, reach, |tree| tree.splice(0, run, &[])) {
                    first += if length > 3 { length } else { 1 };
                } else if self.has_label(list, label) {
                    elements = self.best.children(list);
                } else {
                    return;
                }
            }
        }
    }

    /// Removes an element together with what depends on it: positions, a count, or the elements of other lists.
    pub(super) fn remove_and_adjust(&mut self, list: usize) {
        let label = self.best.0[list].label;
        let mut index = 0;
        while label.is_list() && self.has_label(list, label) && !self.is_spent() {
            let elements = self.best.children(list);
            if index >= elements.len() {
                return;
            }
            index += usize::from(!self.remove_element(list, index, elements.len()));
        }
    }

    fn remove_element(&mut self, list: usize, index: usize, length: usize) -> bool {
        let (own, all) = (self.best.range(list), 0..self.best.0.len());
        let numbers: Vec<(usize, f64)> =
            all.clone().filter(|&it| self.has_label(it, Label::NUMBER)).map(|it| (it, self.best.0[it].value)).collect();
        let select = |test: &dyn Fn(usize, f64) -> bool| -> Vec<usize> {
            numbers.iter().filter(|&&(position, value)| test(position, value)).map(|&(position, _)| position).collect()
        };
        let counts = select(&|position, value| !own.contains(&position) && value == length as f64);
        let is_as_long =
            |&other: &usize| self.best.0[other].label.is_list() && self.best.children(other).len() == length;
        let parallel: Vec<usize> = all.filter(is_as_long).collect();
        let mut proposals = vec![
            (vec![list], counts.clone()),
            (parallel.clone(), counts),
            (parallel, Vec::new()),
            (vec![list], select(&|position, value| own.contains(&position) && value > index as f64)),
            (vec![list], select(&|position, value| !own.contains(&position) && value > index as f64)),
            (vec![list], select(&|_, value| value > index as f64)),
        ];
        let outside = select(&|position, value| !own.contains(&position) && value >= 1.0);
        proposals.extend(outside.into_iter().take(PARTNERS).map(|number| (vec![list], vec![number])));
        proposals.into_iter().any(|(lists, lowered)| {
            self.attempt(|all| {
                lowered.iter().for_each(|&number| all.0[number].value -= 1.0);
                for &list in lists.iter().rev() {
                    all.splice(list, all.range(all.children(list)[index]), &[]);
                }
            })
        })
    }

    /// Swaps a value with a later one, or hands a list's elements to a later list.
    pub(super) fn rearrange(&mut self, first: usize) {
        let partners: Vec<usize> = self.later_alike(first).take(4 * PARTNERS).collect();
        for second in partners {
            let (one, other) = (self.best.tree(first).to_vec(), self.best.tree(second).to_vec());
            let swap = |all: &mut Choices| {
                all.replace(second, &one);
                all.replace(first, &other);
            };
            // Changing signs as well keeps what was out of order out of order.
            let mirror = |all: &mut Choices| {
                swap(all);
                all.0.iter_mut().filter(|it| it.label == Label::NUMBER).for_each(|it| it.value = 0.0 - it.value);
            };
            if self.attempt(swap) || self.attempt(mirror) || (one[0].label.is_list() && self.hand_over(first, second)) {
                return;
            }
        }
    }

    fn hand_over(&mut self, giver: usize, taker: usize) -> bool {
        let (elements, end) = (self.best.children(giver), self.best.range(giver).end);
        [elements.first(), elements.last()].into_iter().flatten().any(|&first| {
            let moved = self.best.0[first..end].to_vec();
            self.attempt(|all| {
                all.splice(taker, taker + 1..taker + 1, &moved);
                all.splice(giver, first..end, &[]);
            })
        })
    }
}
