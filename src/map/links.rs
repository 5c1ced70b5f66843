//! Follows the instructions from each drawn block to the next ones, passing through the blocks that are not drawn.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Kind;
use crate::source::{FileId, Span};
use crate::story::{Addr, BlockId, BlockKind, ChoiceId, Compiled, Control, EventKind, Id, LinkId, List, Write};

/// More instructions than a format spends between a pick and the option's own jump.
const LONGEST_PICK: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Target {
    Block(BlockId),
    Nowhere(LinkId),
}

/// One way from a block to another.
pub(super) struct Trace {
    pub from: BlockId,
    pub to: Target,
    pub kind: Kind,
    pub words: String,
    /// Where its option stands.
    pub option: Option<Span>,
}

pub(super) struct Tracer<'a> {
    story: &'a Compiled,
    might_run: &'a List<Addr, bool>,
    drawn: &'a [BlockId],
    /// The drawn block that each entry opens.
    entries: HashMap<Addr, BlockId>,
    /// A block without instructions shares its address with the next. These are the links that name one.
    empty_targets: HashMap<(BlockId, Addr), BlockId>,
    /// Where each piece of undrawn code leads, and whether as a visit. Many blocks may share one.
    beyond: HashMap<Addr, Vec<(Target, bool)>>,
    traces: Vec<Trace>,
}

impl<'a> Tracer<'a> {
    /// `drawn` is sorted.
    pub fn new(story: &'a Compiled, might_run: &'a List<Addr, bool>, drawn: &'a [BlockId]) -> Self {
        let entries = drawn.iter().map(|&block| (story[block].entry, block)).collect();
        let place = |span: Span| (span.file, span.start);
        let by_place: BTreeMap<(FileId, u32), BlockId> = drawn.iter().map(|&id| (place(story[id].span), id)).collect();
        let empty_targets = story.links.0.iter().filter_map(|link| {
            let to = link.block.filter(|&to| story.ops_of(to).is_empty())?;
            let (_, &from) = by_place.range((link.span.file, 0)..=place(link.span)).next_back()?;
            Some(((from, story[to].start), to))
        });
        let empty_targets = empty_targets.collect();
        Self { story, might_run, drawn, entries, empty_targets, beyond: HashMap::default(), traces: Vec::new() }
    }

    pub fn traces(mut self) -> Vec<Trace> {
        let story = self.story;
        for way in &story.ways {
            self.arrive(way.from, way.to, self.kind_at(story[way.from].start), &story[way.name], None);
        }
        for &block in self.drawn {
            if story.ops_of(block).is_empty() {
                let next = BlockId::new(block.index() + 1);
                let kind = self.kind_at(story[block].start);
                let trace = Trace { from: block, to: Target::Block(next), kind, words: String::new(), option: None };
                self.traces.extend(self.is_drawn(next).then_some(trace));
                continue;
            }
            // A room is left by its ways alone.
            if !matches!(story[block].kind, BlockKind::Room { .. }) {
                self.walk(block);
            }
            self.visits(block);
        }
        self.traces
    }

    fn is_drawn(&self, block: BlockId) -> bool {
        self.drawn.binary_search(&block).is_ok()
    }

    fn is_dead(&self, at: Addr) -> bool {
        self.might_run.0.get(at.index()) == Some(&false)
    }

    fn kind_at(&self, at: Addr) -> Kind {
        if self.is_dead(at) { Kind::Dead } else { Kind::Plain }
    }

    fn visits(&mut self, block: BlockId) {
        for (at, _) in self.story.ops.within(self.story.ops_of(block)) {
            let kind = if self.is_dead(at) { Kind::Dead } else { Kind::Visit };
            let control = self.story.effects(at).control;
            if let Control::Visit(to) | Control::Call(to) = control
                && (control == Control::Visit(to) || self.story.block_at(to) != block)
            {
                self.arrive(block, to, kind, "", None);
            }
        }
    }

    fn walk(&mut self, block: BlockId) {
        let (story, own) = (self.story, self.story.ops_of(block));
        // Each instruction, and whether an option is surely pending there.
        let (mut pending, mut seen) = (vec![(own.start, false)], HashSet::default());
        while let Some((at, has_option)) = pending.pop() {
            if !seen.insert((at, has_option)) {
                continue;
            }
            let mut go = |this: &mut Self, to: Addr, has_option: bool, words: &str| {
                if own.contains(&to) && to != own.start {
                    pending.push((to, has_option));
                } else {
                    this.arrive(block, to, this.kind_at(at), words, None);
                }
            };
            let effects = story.effects(at);
            match (effects.write, effects.control) {
                (Write::Offer(choice), _) => {
                    if let Some(within) = self.option(block, at, choice) {
                        go(self, within, false, "");
                    }
                    go(self, at.next(), true, "");
                }
                (Write::SkipsTo(Some(to)), _) => {
                    go(self, story[to].start, false, "(skip)");
                    go(self, at.next(), has_option, "");
                }
                (_, Control::Menu(menu)) => {
                    story[menu].otherwise.into_iter().for_each(|to| go(self, to, false, "(anything else)"));
                    if !has_option && (self.is_dead(at) || !self.is_dead(at.next())) {
                        go(self, at.next(), false, "");
                    }
                }
                (_, Control::Return | Control::Command(_)) => {}
                _ if effects.is_call() => go(self, at.next(), has_option, ""),
                (_, Control::Switch(..)) => go(self, at.next(), has_option, ""),
                _ => story.for_each_successor(at, |to| go(self, to, has_option, "")),
            }
        }
    }

    /// Notes where the option leads, or else gives the place in its own block at which play goes on.
    fn option(&mut self, block: BlockId, offer: Addr, choice: ChoiceId) -> Option<Addr> {
        let (story, own) = (self.story, self.story.ops_of(block));
        let mut at = story[choice].target;
        for _ in 0..LONGEST_PICK {
            if !own.contains(&at) || at == own.start {
                let line = &story[story[choice].line];
                self.arrive(block, at, self.kind_at(offer), &story.outline(line.text), Some(line.span));
                return None;
            }
            let echoes = |at: Addr| story.effects(at).event == Some(EventKind::Echo);
            let effects = story.effects(at);
            at = match (effects.control, effects.write) {
                (Control::Jump(to), _) => to,
                (Control::Branch(_, to), _) if echoes(at.next()) => to,
                (_, Write::Put(_)) => at.next(),
                _ if echoes(at) => at.next(),
                _ => break,
            };
        }
        Some(at)
    }

    fn arrive(&mut self, from: BlockId, at: Addr, kind: Kind, words: &str, option: Option<Span>) {
        let empty = self.empty_targets.get(&(from, at)).map(|&block| Target::Block(block));
        let targets = match empty.or_else(|| self.target(from, at)) {
            Some(target) => vec![(target, false)],
            None => self.beyond(at).to_vec(),
        };
        for (to, is_a_visit) in targets {
            let kind = if is_a_visit && kind == Kind::Plain { Kind::Visit } else { kind };
            self.traces.push(Trace { from, to, kind, words: words.to_owned(), option });
        }
    }

    fn target(&self, from: BlockId, at: Addr) -> Option<Target> {
        // Falling out of a block leads to the very next, even if that is empty.
        let next = BlockId::new(from.index() + 1);
        let is_next = self.is_drawn(next) && self.story[next].start == at;
        if is_next { Some(Target::Block(next)) } else { self.drawn_at(at) }
    }

    fn drawn_at(&self, at: Addr) -> Option<Target> {
        self.story.ops.0.get(at.index())?;
        if let Control::Broken(link) = self.story.effects(at).control {
            return Some(Target::Nowhere(link));
        }
        let block = self.entries.get(&at).copied().unwrap_or_else(|| self.story.block_at(at));
        self.is_drawn(block).then_some(Target::Block(block))
    }

    /// It stops at a parser's prompt and at a switch, which lead everywhere.
    fn beyond(&mut self, first: Addr) -> &[(Target, bool)] {
        if !self.beyond.contains_key(&first) {
            let (mut found, mut pending, mut seen) = (Vec::new(), vec![(first, false)], HashSet::default());
            while let Some((at, is_a_visit)) = pending.pop() {
                if at.index() >= self.story.ops.len() || !seen.insert((at, is_a_visit)) {
                    continue;
                }
                if let Some(target) = self.drawn_at(at) {
                    found.push((target, is_a_visit));
                    continue;
                }
                let control = self.story.effects(at).control;
                if let Control::Visit(to) = control {
                    pending.extend([(to, true), (at.next(), is_a_visit)]);
                } else if let Control::Call(_) | Control::Menu(_) = control {
                    pending.push((at.next(), is_a_visit));
                } else if !matches!(control, Control::Return | Control::Command(_) | Control::Switch(..)) {
                    self.story.for_each_successor(at, |to| pending.push((to, is_a_visit)));
                }
            }
            self.beyond.insert(first, found);
        }
        &self.beyond[&first]
    }
}
