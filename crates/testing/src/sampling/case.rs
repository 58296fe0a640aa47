//! Answers the questions of one run, at random or by following earlier choices, and records the answers.

use std::ops::Range;

use rustc_hash::FxHashMap;
use strict_runtime::{Chooser, Refused, Relation, Word};

use super::bounds::Bounds;
use super::choice::{Choice, Choices, Label, children};
use super::dice::{Dice, scrambled};
use super::tour::Visit;
use super::{Origin, alphabet};

const MOST_CHOICES: usize = 1 << 20;
const DEEPEST: usize = 400;
/// Below this depth, random lists and optional parts end.
const DEEP: usize = 80;
/// Down to this depth, the tour makes sure that lists and optional parts are there.
const VISITED_DEPTH: usize = 12;
/// How often one value is drawn again, and how often all values of a case together.
const MOST_RETRIES: u32 = 100;
const MOST_RETRIES_IN_A_CASE: u32 = 5000;
const MOST_CALLS_SHOWN: usize = 20;

/// How far a run has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// No Boolean line was reached.
    Unclaimed,
    /// The line with this number was started, and did not turn out true.
    Checking(usize),
    Held(usize),
    /// No values could be drawn, for this reason.
    Refused(String),
}

/// A group that is being recorded.
struct OpenGroup {
    start: usize,
    /// The recorded children that are still to follow. Without them, the dice decide.
    guide: Option<Range<usize>>,
    /// For the first value within, and so for each new attempt at it.
    bounds: Bounds,
    retries: u32,
    /// How many children it has so far.
    children: u32,
    /// It answers a call again, and leaves no record.
    is_repeat: bool,
}

#[derive(Clone, Copy)]
enum Source {
    Dice,
    Recorded(usize),
    Simplest,
}

pub struct Case {
    dice: Dice,
    /// The number of a case that is drawn, and not replayed.
    drawn: Option<u32>,
    /// The choices to follow, and from `first` on those that were made.
    choices: Vec<Choice>,
    first: usize,
    groups: Vec<OpenGroup>,
    bounds: Bounds,
    retries: u32,
    /// The constraint that no value met. A record around it may still try other values for its members.
    unmet: Option<String>,
    /// The position of the answer for each call's key.
    answers: FxHashMap<u64, usize>,
    instances: usize,
    progress: Progress,
    is_described: bool,
    /// The `Code` of each name, with the number of instances that were made up to it.
    values: Vec<(String, usize)>,
    calls: Vec<(usize, String)>,
    numbers: Vec<Word>,
    text: String,
}

impl Case {
    pub(super) fn new(dice: Dice) -> Case {
        Case {
            dice,
            drawn: None,
            choices: Vec::new(),
            first: 0,
            groups: Vec::new(),
            bounds: Bounds::NONE,
            retries: 0,
            unmet: None,
            answers: FxHashMap::default(),
            instances: 0,
            progress: Progress::Unclaimed,
            is_described: false,
            values: Vec::new(),
            calls: Vec::new(),
            numbers: Vec::new(),
            text: String::new(),
        }
    }

    pub(super) fn start(&mut self, origin: Origin) {
        self.choices.clear();
        self.is_described = matches!(origin, Origin::Described(_));
        self.drawn = match origin {
            Origin::Drawn(number) => Some(number),
            Origin::Replayed(choices) | Origin::Described(choices) => {
                self.choices.extend_from_slice(&choices.0);
                None
            }
        };
        self.first = self.choices.len();
        self.restart();
    }

    /// Forgets all that a run has asked so far.
    pub(crate) fn restart(&mut self) {
        self.choices.truncate(self.first);
        self.groups.clear();
        self.answers.clear();
        self.values.clear();
        self.calls.clear();
        (self.bounds, self.retries, self.instances, self.progress) = (Bounds::NONE, 0, 0, Progress::Unclaimed);
        (self.unmet, self.dice.visit) = (None, None);
        let source = match self.drawn {
            Some(number) => {
                self.dice.start(number);
                Source::Dice
            }
            None => Source::Recorded(0),
        };
        self.enter(Label::CASE, source);
    }

    pub(super) fn finish(&mut self) {
        while !self.groups.is_empty() {
            self.leave();
        }
        if let Some(constraint) = self.unmet.take() {
            self.refuse(|| format!("no value met {constraint}"));
        }
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn choices(&self) -> Choices {
        Choices(self.choices[self.first..].to_vec())
    }

    /// For each name of a described run, its `Code` and the calls that the traits in it answered.
    /// The calls are absent if it holds no trait.
    pub fn values(&self) -> impl Iterator<Item = (&str, Option<Vec<&str>>)> {
        let before = [0].into_iter().chain(self.values.iter().map(|&(_, instances)| instances));
        let named = self.values.last().map_or(0, |&(_, instances)| instances);
        self.values.iter().zip(before).map(move |((code, made), before)| {
            // The last name with a trait also shows those that were given as answers.
            let own = before + 1..=if *made == named { usize::MAX } else { *made };
            let calls = self.calls.iter().filter(|(instance, _)| own.contains(instance));
            (code.as_str(), (*made > before).then(|| calls.map(|(_, call)| call.as_str()).collect()))
        })
    }

    fn made(&self) -> &[Choice] {
        &self.choices[self.first..]
    }

    fn refuse(&mut self, why: impl FnOnce() -> String) -> Refused {
        if !matches!(self.progress, Progress::Refused(_)) {
            self.progress = Progress::Refused(why());
        }
        Refused
    }

    fn make_room(&mut self, count: usize) -> Result<(), Refused> {
        let is_too_large = self.made().len().saturating_add(count) > MOST_CHOICES || self.groups.len() > DEEPEST;
        if is_too_large || matches!(self.progress, Progress::Refused(_)) {
            return Err(self.refuse(|| "the values grew too large".into()));
        }
        Ok(())
    }

    /// Whether the value of the current name has had its share of choices.
    fn is_crowded(&self) -> bool {
        let taken = self.groups.get(1).map_or(0, |name| self.choices.len() - name.start);
        taken > self.dice.room() || self.groups.len() > DEEP
    }

    /// What the tour asks of the next value. One that is drawn again for its constraint is left to chance.
    #[inline]
    fn visit(&self) -> Option<Visit> {
        self.dice.visit.filter(|_| !self.is_retrying())
    }

    #[inline]
    fn visited_values(&self) -> Option<usize> {
        if let Visit::Values(visit) = self.visit()? { Some(visit) } else { None }
    }

    fn is_retrying(&self) -> bool {
        self.groups.iter().any(|group| group.retries > 0)
    }

    /// Stands for the way down to the newest choice, such as the second member of the first name.
    fn place(&self) -> u64 {
        place_within(&self.groups)
    }

    /// Fills the list that has just been entered as `next_number` would, where nothing bounds its numbers.
    fn add_visited_numbers(&mut self, visit: usize, count: usize) {
        let (list, tour) = (place_within(&self.groups[..self.groups.len() - 1]), self.dice.tour());
        let number = |child| tour.number(visit, place_of_child(list, child)) + 0.0;
        self.choices.extend((1..=count as u32).map(|child| Choice {
            label: Label::NUMBER,
            size: 1,
            value: number(child),
        }));
    }

    /// Where the next child of the open group comes from.
    #[inline]
    fn follow(&mut self, label: Label) -> Source {
        let Some(group) = self.groups.last_mut() else { return Source::Dice };
        group.children += 1;
        let Some(guide) = &mut group.guide else { return Source::Dice };
        if guide.start >= guide.end {
            return Source::Simplest;
        }
        let position = guide.start;
        guide.start += self.choices[position].size as usize;
        if self.choices[position].label == label { Source::Recorded(position) } else { Source::Simplest }
    }

    /// As `follow`, but the dice may choose to repeat an earlier group.
    fn follow_group(&mut self, label: Label) -> Source {
        match self.follow(label) {
            Source::Dice if self.made().len() > 1 && self.dice.repeats() && !self.is_crowded() => {
                let start = self.dice.below(self.made().len() as u64) as usize;
                let near = (0..=start).rev().take(200).chain((start..self.made().len()).take(200));
                let is_alike =
                    |&position: &usize| self.choices[position].label == label && self.choices[position].size > 0;
                near.map(|position| self.first + position).find(is_alike).map_or(Source::Dice, Source::Recorded)
            }
            source => source,
        }
    }

    fn enter(&mut self, label: Label, source: Source) {
        let guide = match source {
            Source::Dice => None,
            Source::Recorded(position) => Some(position + 1..position + self.choices[position].size as usize),
            Source::Simplest => Some(0..0),
        };
        self.groups.push(OpenGroup {
            start: self.choices.len(),
            guide,
            bounds: self.bounds,
            retries: 0,
            children: 0,
            is_repeat: false,
        });
        self.choices.push(Choice { label, size: 0, value: 0.0 });
    }

    fn leave(&mut self) {
        let Some(group) = self.groups.pop() else { return };
        self.choices[group.start].size = (self.choices.len() - group.start) as u32;
        self.bounds = Bounds::NONE;
        if group.is_repeat {
            self.choices.truncate(group.start);
        }
    }

    /// Gives the length, and whether the dice chose it.
    fn enter_list(&mut self, label: Label) -> Result<(usize, bool), Refused> {
        let (least, most) = std::mem::replace(&mut self.bounds, Bounds::NONE).lengths();
        self.make_room(least)?;
        let source = self.follow_group(label);
        let length = match source {
            Source::Recorded(position) => children(&self.choices, position).count().clamp(least, most),
            Source::Dice if label == Label::TEXT || !self.is_crowded() => {
                let around = self.groups.iter().filter(|group| self.choices[group.start].label.is_list()).count();
                let visit = self.visit().filter(|_| self.groups.len() <= VISITED_DEPTH);
                let visited = visit.and_then(|visit| self.dice.visited_length(visit, (least, most), around));
                visited.unwrap_or_else(|| self.dice.length((least, most), around))
            }
            Source::Dice | Source::Simplest => least,
        };
        self.enter(label, source);
        Ok((length, matches!(source, Source::Dice)))
    }

    #[inline]
    fn record(&mut self, label: Label, value: f64) -> f64 {
        self.choices.push(Choice { label, size: 1, value });
        value
    }

    #[inline]
    fn next_number(&mut self, bounds: Bounds, count: usize) -> f64 {
        let number = match self.follow(Label::NUMBER) {
            Source::Dice if let Some(visit) = self.visited_values() => {
                let number = self.dice.tour().number(visit, self.place());
                bounds.admitted(number).unwrap_or_else(|| self.dice.instead_of(number, bounds))
            }
            Source::Dice => self.dice.bounded_number(bounds, &self.choices, count),
            Source::Recorded(position) => bounds.fitted(self.choices[position].value),
            Source::Simplest => bounds.fitted(0.0),
        };
        self.record(Label::NUMBER, number)
    }

    /// A whole number from 0 to `last`.
    fn next_whole(&mut self, label: Label, last: f64, roll: impl FnOnce(&mut Case) -> f64) -> f64 {
        let whole = match self.follow(label) {
            Source::Dice => roll(self),
            Source::Recorded(position) => self.choices[position].value.trunc().clamp(0.0, last) + 0.0,
            Source::Simplest => 0.0,
        };
        self.record(label, whole)
    }

    /// Starts a random text of about this length, which may hold literals of the code.
    fn roll_text(&mut self, length: usize, (least, most): (usize, usize)) {
        let start = self.choices.len();
        let character = |&value: &f64| Choice { label: Label::CHARACTER, size: 1, value };
        if self.visit().is_some() {
            let literal = self.visited_values().and_then(|visit| self.dice.tour().text(visit));
            match literal.filter(|literal| (least..=most).contains(&literal.len())) {
                Some(ranks) => self.choices.extend(ranks.iter().map(character)),
                None => (0..length).for_each(|_| _ = self.character()),
            }
            return;
        }
        let is_literal = self.dice.percent(15);
        while is_literal || self.choices.len() - start < length {
            let word = if is_literal || self.dice.percent(4) { self.dice.word() } else { None };
            match word {
                Some(ranks) => self.choices.extend(ranks.iter().map(character)),
                None => _ = self.character(),
            }
            if is_literal && self.choices.len() - start >= least {
                break;
            }
        }
        self.choices.truncate(start.saturating_add(most));
    }
}

fn place_within(groups: &[OpenGroup]) -> u64 {
    groups.iter().fold(0, |place, group| place_of_child(place, group.children))
}

fn place_of_child(parent: u64, child: u32) -> u64 {
    scrambled(parent + u64::from(child)) >> 1
}

impl Chooser for Case {
    fn open(&mut self, label: u32) -> Result<usize, Refused> {
        self.make_room(1)?;
        let source = self.follow_group(Label::group(label));
        self.enter(Label::group(label), source);
        Ok(self.groups.len())
    }

    fn open_list(&mut self, label: u32) -> Result<usize, Refused> {
        Ok(self.enter_list(Label::list(label))?.0)
    }

    fn open_answer(&mut self, key: u64) -> Result<(), Refused> {
        self.make_room(1)?;
        self.bounds = Bounds::NONE;
        let position = *self.answers.entry(key).or_insert(self.choices.len());
        let is_repeat = position < self.choices.len();
        let source = if is_repeat { Source::Recorded(position) } else { self.follow(Label::ANSWER) };
        self.enter(Label::ANSWER, source);
        self.groups.last_mut().expect("just entered").is_repeat = is_repeat;
        Ok(())
    }

    fn close(&mut self) {
        self.leave();
    }

    fn retry(&mut self, depth: usize, constraint: &dyn Fn() -> String) -> Result<(), Refused> {
        self.groups.truncate(depth);
        self.retries += 1;
        let may_roll = self.first == 0 && self.retries <= MOST_RETRIES_IN_A_CASE;
        let Some(group) = self.groups.last_mut().filter(|group| may_roll && group.retries < MOST_RETRIES) else {
            self.unmet.get_or_insert_with(constraint);
            return Err(Refused);
        };
        self.unmet = None;
        self.dice.change_mood();
        (group.guide, group.retries, self.bounds) = (None, group.retries + 1, group.bounds);
        let kept = group.start + 1;
        self.choices.truncate(kept);
        self.answers.retain(|_, position| *position < kept);
        self.make_room(0)
    }

    fn bound(&mut self, relation: Relation, bound: f64) {
        self.bounds.narrow(relation, bound);
    }

    fn number(&mut self) -> f64 {
        let bounds = std::mem::replace(&mut self.bounds, Bounds::NONE);
        self.next_number(bounds, 0)
    }

    fn numbers(&mut self) -> Result<&[Word], Refused> {
        let bounds = Bounds { step: self.bounds.step, ..Bounds::NONE };
        let (length, is_rolled) = self.enter_list(Label::NUMBERS)?;
        let start = self.choices.len();
        match self.visited_values() {
            _ if !is_rolled || bounds.step.is_some() => (0..length).for_each(|_| _ = self.next_number(bounds, length)),
            Some(visit) => self.add_visited_numbers(visit, length),
            None => self.dice.add_numbers(&mut self.choices, length),
        }
        self.numbers.clear();
        self.numbers.extend(self.choices[start..].iter().map(|choice| choice.value.to_bits()));
        self.leave();
        Ok(&self.numbers)
    }

    fn character(&mut self) -> char {
        let rank = self.next_whole(Label::CHARACTER, alphabet::LAST_RANK, |case| match case.visited_values() {
            Some(visit) => case.dice.tour().character(visit),
            None => case.dice.character(&case.choices),
        });
        alphabet::character(rank)
    }

    fn text(&mut self) -> Result<&str, Refused> {
        let lengths = self.bounds.lengths();
        let (length, is_rolled) = self.enter_list(Label::TEXT)?;
        let start = self.choices.len();
        if is_rolled {
            self.roll_text(length, lengths)
        } else {
            (0..length).for_each(|_| _ = self.character())
        }
        self.text.clear();
        self.text.extend(self.choices[start..].iter().map(|choice| alphabet::character(choice.value)));
        self.leave();
        Ok(&self.text)
    }

    fn pick(&mut self, count: usize) -> usize {
        let last = count.saturating_sub(1) as f64;
        let roll = |case: &mut Case| match case.dice.plans_picks(count) && !case.is_retrying() {
            true => case.dice.planned_pick(count, case.place()) as f64,
            false => case.dice.below(count as u64) as f64,
        };
        self.next_whole(Label::PICK, last, roll) as usize
    }

    fn is_present(&mut self) -> bool {
        let roll = |case: &mut Case| {
            let chance = 85_u64.saturating_sub(3 * case.groups.len() as u64).max(50);
            let is_visited = case.visit().is_some() && case.groups.len() <= VISITED_DEPTH;
            f64::from(!case.is_crowded() && (is_visited || case.dice.percent(chance)))
        };
        self.next_whole(Label::PRESENCE, 1.0, roll) > 0.0
    }

    fn instance(&mut self) -> usize {
        let instance = match self.follow(Label::INSTANCE) {
            Source::Recorded(position) if self.groups.iter().any(|group| group.is_repeat) => {
                self.choices[position].value
            }
            _ => {
                self.instances += 1;
                self.instances as f64
            }
        };
        self.record(Label::INSTANCE, instance) as usize
    }

    fn is_described(&self) -> bool {
        self.is_described
    }

    fn note(&mut self, instance: usize, text: String) {
        if instance == 0 {
            return self.values.push((text, self.instances));
        }
        let call = (instance, text);
        if self.calls.len() < MOST_CALLS_SHOWN && !self.calls.contains(&call) {
            self.calls.push(call);
        }
    }

    fn claim(&mut self, number: usize) {
        if !matches!(self.progress, Progress::Refused(_)) {
            self.progress = Progress::Checking(number);
        }
    }

    fn claim_holds(&mut self) {
        if let Progress::Checking(number) = self.progress {
            self.progress = Progress::Held(number);
        }
    }
}
