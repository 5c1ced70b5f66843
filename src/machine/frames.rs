//! Calls, the locals that they keep, and threads. A local has one slot, so a frame holds only what must come back.

use std::sync::Arc;

use super::state::{Core, Frames, Offered, empty};
use crate::story::{Addr, ChoiceId, Compiled, KeptId, Op};

impl Core {
    /// Notes the values that the call at this address gets back when it returns.
    pub(super) fn keep(&mut self, story: &Compiled, locals: KeptId) {
        self.kept.extend(story[locals].iter().map(|&local| self.store.values[local].clone()));
    }

    /// Ends the latest call, and gives its address.
    #[inline]
    pub(super) fn end_call(&mut self, story: &Compiled) -> Option<Addr> {
        let call = self.calls.pop()?;
        if let Op::CallKeeping(_, locals) = story[call] {
            self.take_back(story, locals);
        }
        Some(call)
    }

    pub(super) fn end_calls_from(&mut self, story: &Compiled, depth: usize) {
        while self.calls.len() > depth {
            self.end_call(story);
        }
    }

    pub(super) fn latest_visit(&self, story: &Compiled) -> Option<usize> {
        self.calls.iter().rposition(|&call| matches!(story[call], Op::Visit(_)))
    }

    fn take_back(&mut self, story: &Compiled, locals: KeptId) {
        for &local in story[locals].iter().rev() {
            self.store.values[local] = self.kept.pop().unwrap_or_default();
        }
    }

    /// The pending calls and these locals as they are now, unless there are none of either.
    pub fn frames(&self, story: &Compiled, locals: KeptId) -> Option<Arc<Frames>> {
        if self.calls.is_empty() && story[locals].is_empty() {
            return None;
        }
        let own = story[locals].iter().map(|&local| &self.store.values[local]);
        Some(Arc::new(Frames { calls: self.calls.clone(), kept: self.kept.iter().chain(own).cloned().collect() }))
    }

    /// Goes back to frames that were taken with these locals.
    pub fn resume(&mut self, story: &Compiled, frames: Option<&Frames>, locals: KeptId) {
        let Frames { calls, kept } = frames.unwrap_or(const { &Frames { calls: Vec::new(), kept: Vec::new() } });
        self.calls.clone_from(calls);
        self.kept.clone_from(kept);
        self.take_back(story, locals);
    }

    /// Ends the latest thread, if there is one, and goes back to where it was begun.
    pub(super) fn join(&mut self, story: &Compiled) {
        if let Some((fork, frames)) = self.threads.pop()
            && let Op::Fork(_, locals) = story[fork]
        {
            self.resume(story, frames.as_deref(), locals);
            self.next = fork.next();
        }
    }

    /// Goes where the option leads, in the frames in which it was offered. The other options are dropped.
    #[inline]
    pub fn follow(&mut self, story: &Compiled, option: &Offered) {
        let choice = &story[option.choice];
        if let Some(locals) = choice.keeps {
            self.resume(story, option.frames.as_deref(), locals);
        }
        self.next = choice.target;
        self.drop_options();
    }

    /// What the option would go back to, if it were offered now.
    #[inline]
    pub fn frames_of(&self, story: &Compiled, choice: ChoiceId) -> Option<Arc<Frames>> {
        story[choice].keeps.and_then(|locals| self.frames(story, locals))
    }

    /// Goes to where a skip leads, if anywhere.
    pub fn skip(&mut self, story: &Compiled) {
        if let Some(block) = self.skips_to.take() {
            self.next = story[block].start;
            self.drop_options();
        }
    }

    /// Forgets the options, and the threads that gather them.
    #[inline]
    pub fn drop_options(&mut self) {
        empty(&mut self.pending);
        empty(&mut self.withheld);
        empty(&mut self.threads);
    }

    /// Forgets all that is under way. What the story remembers stays.
    #[inline]
    pub fn abandon(&mut self) {
        self.calls.clear();
        empty(&mut self.kept);
        self.drop_options();
        self.output.clear();
    }
}
