//! What is sure to run in the same turn as an instruction, as far as its own block shows.

use foldhash::HashMap;

use crate::story::{Addr, Compiled, Control};

/// The instructions of the block that must have run just before this one, the nearest first.
pub(super) fn certain_before(story: &Compiled, at: Addr) -> Vec<Addr> {
    let block = story.ops_of(story.block_at(at));
    // The first and the last instruction that lead to each one.
    let mut sources = HashMap::<Addr, (Addr, Addr)>::default();
    for (from, _) in story.ops.within(block.clone()) {
        story.for_each_successor(from, |to| sources.entry(to).or_insert((from, from)).1 = from);
    }
    let (mut certain, mut earliest) = (Vec::new(), at);
    for (before, _) in story.ops.within(block.start..at).rev() {
        let (first, last) = sources.get(&before.next()).copied().unwrap_or((before, before));
        let effects = story.effects(before);
        if last > at || effects.is_prompt() || effects.is_call() {
            break;
        }
        earliest = earliest.min(first);
        if earliest == before {
            certain.push(before);
        }
    }
    certain
}

/// The instructions of the block that must run from this one on, unless they lead to another prompt than this.
pub(super) fn certain_after(story: &Compiled, at: Addr, prompt: Option<Addr>) -> Vec<Addr> {
    let end = story.ops_of(story.block_at(at)).end;
    let (mut certain, mut farthest) = (Vec::new(), at);
    for (next, _) in story.ops.within(at..end) {
        if farthest <= next {
            certain.push(next);
        }
        let effects = story.effects(next);
        if effects.is_prompt() && prompt != Some(next) {
            return Vec::new();
        }
        if let Control::Jump(to) | Control::Branch(_, to) = effects.control
            && (next < to && to < end)
        {
            farthest = farthest.max(to);
        } else if effects.control != Control::Next {
            break;
        }
    }
    certain
}
