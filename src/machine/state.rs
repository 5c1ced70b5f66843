//! What the instructions read and write.

use std::sync::Arc;

use super::output::Output;
use crate::story::{Addr, BlockId, ChoiceId, Compiled, Finished, Holder, NameId, Pair, Store, Text, ThingId, Value};

const FEW_PAIRS: usize = 8;

/// What decides how the story goes on. Two routes to equal cores are one state to the checker.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Core {
    /// The next instruction. At a prompt or an ending, that instruction itself.
    pub next: Addr,
    /// The instructions whose calls and visits are pending, the latest last.
    pub calls: Vec<Addr>,
    /// The values of the locals that those calls keep, in the same order.
    pub kept: Vec<Value>,
    /// The forks whose threads are running, the latest last, with what they go back to.
    pub threads: Vec<(Addr, Option<Arc<Frames>>)>,
    pub store: Store,
    /// Sorted.
    pub pairs: Vec<(ThingId, NameId)>,
    pub pending: Vec<Offered>,
    pub withheld: Vec<Offered>,
    pub output: Output,
    /// The option just picked, until the next event.
    pub picked: Option<Offered>,
    pub skips_to: Option<BlockId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Offered {
    pub choice: ChoiceId,
    /// Its text, unless that is constant.
    pub finished: Option<Arc<Finished>>,
    /// What it goes back to, if its choice keeps anything.
    pub frames: Option<Arc<Frames>>,
}

/// The pending calls at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frames {
    pub calls: Vec<Addr>,
    /// What those calls keep, and then the locals that the fork or the option keeps.
    pub kept: Vec<Value>,
}

impl Core {
    /// About to enter the block.
    pub fn new(story: &Compiled, block: BlockId) -> Self {
        Self { next: story[block].entry, store: Store::new(story), ..Self::default() }
    }

    #[inline]
    pub fn resolve(&self, story: &Compiled, pair: Pair) -> (ThingId, NameId) {
        match pair.holder {
            Holder::Named(name) => (pair.thing, name),
            Holder::In(variable) => (pair.thing, story.name_of(&self.store.values[variable])),
        }
    }

    /// Takes on all of the source but its variables, its output and its pick, in the memory that it has.
    /// The options, and the threads that gather them, may be left as they are.
    #[inline(always)]
    pub fn copy_course_from(&mut self, source: &Self, with_options: bool) {
        let Self { next, calls, kept, threads, store: _, pairs, pending, withheld, output: _, picked: _, skips_to } =
            source;
        (self.next, self.skips_to) = (*next, *skips_to);
        copy(&mut self.calls, calls);
        copy(&mut self.pairs, pairs);
        copy(&mut self.kept, kept);
        if with_options {
            copy(&mut self.pending, pending);
            copy(&mut self.threads, threads);
            copy(&mut self.withheld, withheld);
        }
    }

    #[inline]
    pub fn has(&self, story: &Compiled, pair: Pair) -> bool {
        let pair = self.resolve(story, pair);
        match self.pairs.len() {
            // With no early way out, there is no branch to guess.
            ..=FEW_PAIRS => self.pairs.iter().fold(false, |has, own| has | ((own.0 == pair.0) & (own.1 == pair.1))),
            _ => self.pairs.binary_search(&pair).is_ok(),
        }
    }

    pub fn put(&mut self, pair: (ThingId, NameId)) {
        if let Err(index) = self.pairs.binary_search(&pair) {
            self.pairs.insert(index, pair);
        }
    }
}

impl Offered {
    /// Unlike `push`, this puts the option together in its place, and spares a copy that stalls the processor.
    #[inline(always)]
    pub fn add_wordless(options: &mut Vec<Offered>, choice: ChoiceId, frames: Option<Arc<Frames>>) {
        options.extend(std::iter::once_with(|| Offered { choice, finished: None, frames }));
    }

    pub fn text<'a>(&'a self, story: &'a Compiled) -> &'a str {
        self.finished.as_ref().map_or_else(|| constant(story, story[story[self.choice].line].text), |own| &own.text)
    }
}

/// Nothing, if the text is computed.
#[inline]
pub(crate) fn constant(story: &Compiled, text: Text) -> &str {
    if let Text::Constant(words) = text { &story[words] } else { "" }
}

// `clone_from` is written out so that an undo point reuses the memory of the one that it replaces.
impl Clone for Core {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy_course_from(source, true);
        let Self { store, output, picked, .. } = source;
        self.picked.clone_from(picked);
        self.store.clone_from(store);
        if !(self.output.is_idle() && output.is_idle()) {
            self.output.clone_from(output);
        }
        self.output.is_muted = output.is_muted;
    }
}

/// Most of these are empty, and copying no bytes to or from a vector without memory is slow on some processors.
#[inline(always)]
fn copy<T: Clone>(to: &mut Vec<T>, from: &[T]) {
    empty(to);
    if !from.is_empty() {
        to.extend_from_slice(from);
    }
}

/// Clearing makes a call to drop the items, even if there are none.
#[inline(always)]
pub(super) fn empty<T>(items: &mut Vec<T>) {
    if !items.is_empty() {
        items.clear();
    }
}
