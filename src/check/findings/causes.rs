//! Traces each barrier to the one thing that the writer must mend, so that one cause is one finding.

use foldhash::HashMap;

use super::barriers::{Barrier, Barriers, fixed_condition, is_the_writers, line_of, tested};
use crate::analysis::Analysis;
use crate::check::bounds::Digest;
use crate::source::FileId;
use crate::story::{Addr, Compiled, List, Purpose, Scope, Slot, VarId, Write};

/// A chain of causes may be a circle: the key is behind the door that it opens.
const LONGEST_CHAIN: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cause<'a> {
    /// A condition on a named constant, wherever it is written, and whether it never holds or always does.
    Fixed(&'a str, bool),
    /// Nothing ever changes it.
    Constant(VarId),
    /// A condition by its line and its text, since it may be compiled or written there more than once, and whether it
    /// never holds or always does.
    Condition((FileId, u32), &'a str, bool),
    Other(Barrier),
}

/// The instructions that may change each variable and thing.
pub(super) struct Writers {
    by_slot: HashMap<Slot, Vec<Addr>>,
    /// The code that may set any of the writer's variables.
    of_any: Vec<Addr>,
}

impl Writers {
    pub fn new(story: &Compiled) -> Self {
        let mut writers = Self { by_slot: HashMap::default(), of_any: Vec::new() };
        for (at, effects) in story.all_effects() {
            let mut slots: Vec<Slot> = effects.variable().map(Slot::Variable).into_iter().collect();
            if let Write::Put(pair) | Write::Remove(pair) = effects.write {
                slots.push(Slot::Thing(pair.thing));
            }
            if let Some(script) = effects.script().filter(|&script| story[script].purpose == Purpose::Statement) {
                match &story[script].variables {
                    Some(named) => slots.extend(named.iter().copied().map(Slot::Variable)),
                    None => writers.of_any.push(at),
                }
            }
            slots.into_iter().for_each(|slot| writers.by_slot.entry(slot).or_default().push(at));
        }
        writers
    }

    pub fn of(&self, slot: Slot) -> impl Iterator<Item = Addr> {
        self.by_slot.get(&slot).into_iter().flatten().chain(&self.of_any).copied()
    }
}

pub(super) struct Causes<'a> {
    pub story: &'a Compiled,
    pub analysis: &'a Analysis,
    pub writers: &'a Writers,
    pub digest: Option<&'a Digest>,
    pub barriers: &'a Barriers,
    pub might_run: &'a List<Addr, bool>,
}

impl<'a> Causes<'a> {
    /// The barrier that is to blame for this one, which may be itself, and its cause.
    pub fn root(&self, barrier: Barrier) -> (Barrier, Cause<'a>) {
        let mut chain = vec![barrier];
        while let Some(earlier) = self.behind(chain[chain.len() - 1]).filter(|_| chain.len() < LONGEST_CHAIN) {
            if let Some(circle) = chain.iter().position(|&known| known == earlier) {
                let first = chain[circle..].iter().copied().min().unwrap_or(earlier);
                return (first, self.cause(first));
            }
            chain.push(earlier);
        }
        let root = chain[chain.len() - 1];
        (root, self.cause(root))
    }

    /// The one barrier that keeps play from all that could change the condition.
    fn behind(&self, barrier: Barrier) -> Option<Barrier> {
        let mut found = None;
        for writer in self.remembered(barrier)?.into_iter().flat_map(|slot| self.writers.of(slot)) {
            let (earlier, _) = self.barriers[writer].filter(|_| !self.might_run[writer])?;
            if *found.get_or_insert(earlier) != earlier {
                return None;
            }
        }
        found
    }

    fn cause(&self, barrier: Barrier) -> Cause<'a> {
        let (Some(test), Some(slots)) = (barrier.at, self.remembered(barrier)) else { return Cause::Other(barrier) };
        let (span, never_holds) = (self.story.spans[test], barrier.closed == test.next());
        let has_one_value = |id: VarId| {
            self.writers.of(Slot::Variable(id)).next().is_none()
                || (self.story[id].scope == Scope::Story && self.digest.is_some_and(|it| it.only_value(id).is_some()))
        };
        match slots[..] {
            [Slot::Variable(id)] if has_one_value(id) => Cause::Constant(id),
            [] if let Some(text) = fixed_condition(self.story, test) => Cause::Fixed(text, never_holds),
            _ if span.start < span.end => {
                Cause::Condition(line_of(self.story, span), self.story.sources.text(span), never_holds)
            }
            _ => Cause::Other(barrier),
        }
    }

    /// What a condition of the writer's reads, unless the game has a say in it.
    fn remembered(&self, barrier: Barrier) -> Option<Vec<Slot>> {
        let (story, analysis) = (self.story, self.analysis);
        let test = barrier.at.filter(|&at| is_the_writers(story, analysis, at))?;
        let mut slots: Vec<Slot> = tested(story, analysis, test).into_iter().collect();
        slots.retain(|slot| slot.variable().is_none_or(|id| story[id].scope != Scope::Temporary));
        // What is changed only behind the condition, such as an option's own mark, is not why it fails.
        let is_behind = |at: Addr| self.barriers[at].is_some_and(|(its, _)| its == barrier);
        slots.retain(|&slot| self.writers.of(slot).next().is_none() || !self.writers.of(slot).all(is_behind));
        slots.iter().all(|slot| slot.variable().is_none_or(|id| !analysis.game.owns[id])).then_some(slots)
    }
}
