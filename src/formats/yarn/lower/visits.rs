//! Counts visits, also those that only a later release may ask an old save about. A visit counts once its node is left, by whatever way.
//!
//! A jump out of a detour leaves each node that waits for it too. So a counted node also counts its pending detours.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{Known, Lowering};
use crate::formats::yarn::syntax::{Action, Node, walk};
use crate::source::names::nfc;
use crate::story::{Addr, Binary, BlockKind, Builder, ExprId, Op, Tally, VarId};

/// Making an undo point looks at every count, so in a larger story only those that it reads are kept.
const MOST_COUNTED_UNREAD: usize = 1000;

#[derive(Default)]
pub(super) struct Visits {
    /// By `Title` or `Title.subtitle`.
    pub counters: HashMap<String, VarId>,
    /// Those of nodes with `tracking: never`, which read as 0. They count for a release that takes the header away.
    untracked: HashSet<VarId>,
    /// For a counter, how many of its node's detours are pending.
    waiting: BTreeMap<VarId, VarId>,
    /// A routine that adds those to their counters.
    flush: Option<Addr>,
}

fn full_name(node: &Node<'_>) -> Option<String> {
    Some(format!("{}.{}", node.title, node.subtitle?))
}

fn has(node: &Node<'_>, is_it: fn(&Action<'_>) -> bool) -> bool {
    let mut found = false;
    walk(&node.body, &mut |statement| found |= is_it(&statement.action));
    found
}

impl Visits {
    pub fn new(known: Known<'_, '_>, builder: &mut Builder) -> Self {
        let (mut visits, unit) = (Self::default(), builder.unit().file);
        let counts_all = known.typed.reads_any_visits || known.titles.groups.len() <= MOST_COUNTED_UNREAD;
        builder.unit().counts_every_block = counts_all;
        builder.hidden(Tally::UNKNOWN);
        for node in known.titles.groups.iter().flatten() {
            let names = [Some(nfc(node.title)), full_name(node).map(|name| nfc(&name).into_owned().into())];
            for (index, name) in names.into_iter().flatten().enumerate() {
                let is_read = known.typed.reads_any_visits || known.typed.visited.contains(&*name);
                if !counts_all && !node.is_tracked.unwrap_or(is_read) {
                    continue;
                }
                let path = format!("{}#{name}", builder.story.sources[unit].name);
                let (counter, is_of_a_block) = (zeroed(builder, &format!("{path}#visits")), index == 0);
                let within = if is_of_a_block { None } else { visits.kept(node.title) };
                let is_tracked = node.is_tracked != Some(false);
                let is_read = is_read && is_tracked;
                builder.story.tallies.push(Tally { within, is_of_a_block, ..Tally::new(counter, unit, is_read) });
                let is_first = visits.counters.insert(name.into_owned(), counter).is_none();
                if is_tracked {
                    visits.untracked.remove(&counter);
                } else if is_first {
                    visits.untracked.insert(counter);
                }
                if has(node, |action| matches!(action, Action::Detour(_))) {
                    visits.waiting.insert(counter, zeroed(builder, &format!("{path}#detours")));
                }
            }
        }
        visits
    }

    fn kept(&self, name: &str) -> Option<VarId> {
        self.counters.get(&*nfc(name)).copied()
    }

    /// The one that the story and the game read.
    pub fn counter(&self, name: &str) -> Option<VarId> {
        self.kept(name).filter(|counter| !self.untracked.contains(counter))
    }

    /// All of those, by their names.
    pub fn tracked(&self) -> Vec<(&String, VarId)> {
        let all = self.counters.iter().map(|(name, &counter)| (name, counter));
        all.filter(|(_, counter)| !self.untracked.contains(counter)).collect()
    }
}

fn zeroed(builder: &mut Builder, name: &str) -> VarId {
    let variable = builder.hidden(name);
    builder.story.variables[variable].initial = 0.into();
    variable
}

impl Lowering<'_, '_> {
    /// That of the node's title, and its own within its group.
    fn counters(&self) -> [Option<VarId>; 2] {
        [self.visits.kept(self.node.title), full_name(self.node).and_then(|name| self.visits.kept(&name))]
    }

    pub(super) fn count_titles_visit(&mut self) {
        self.counters()[0].into_iter().for_each(|counter| self.add(counter, 1));
    }

    pub(super) fn count_own_visit(&mut self) {
        self.counters()[1].into_iter().for_each(|counter| self.add(counter, 1));
    }

    pub(super) fn add_waiting(&mut self, amount: i64) {
        for counter in self.counters().into_iter().flatten() {
            self.visits.waiting.get(&counter).copied().into_iter().for_each(|waiting| self.add(waiting, amount));
        }
    }

    pub(super) fn count_waiting_nodes(&mut self) {
        if !self.visits.waiting.is_empty() {
            let flush = *self.visits.flush.get_or_insert_with(|| self.builder.label());
            self.builder.emit(Op::Call(flush));
        }
    }

    /// Emits that routine, and entries that forget the detours which a host has cut short.
    pub(super) fn count_abandoned_detours(&mut self) {
        let Some(flush) = self.visits.flush else { return };
        let (waiting, zero, forget) =
            (std::mem::take(&mut self.visits.waiting), self.builder.constant(0), self.builder.label());
        self.builder.block("(detours)", self.node.source.range(0, 0), BlockKind::Hidden);
        self.builder.place(flush);
        for (&counter, &detours) in &waiting {
            let detours = self.builder.read(detours);
            self.add_value(counter, detours);
        }
        self.builder.place(forget);
        waiting.values().for_each(|&detours| self.builder.emit(Op::Set(detours, zero)));
        self.builder.emit(Op::Return);
        for title in 0..self.known.titles.groups.len() {
            let block = self.block(title);
            self.builder.at = self.builder.story[block].span;
            self.builder.story.blocks[block].entry = self.builder.here();
            self.builder.emit(Op::Call(forget));
            self.builder.emit(Op::Jump(self.builder.story[block].start));
        }
    }

    pub(super) fn add(&mut self, counter: VarId, amount: i64) {
        let amount = self.builder.constant(amount);
        self.add_value(counter, amount);
    }

    fn add_value(&mut self, counter: VarId, amount: ExprId) {
        let before = self.builder.read(counter);
        let sum = self.builder.binary(Binary::Add, before, amount);
        self.builder.emit(Op::Set(counter, sum));
    }
}
