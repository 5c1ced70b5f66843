//! Where the way to an instruction that never runs is closed.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;

use crate::analysis::Analysis;
use crate::source::{FileId, Span};
use crate::story::{Addr, Compiled, Control, Id, List, Scope, Slot, VarId};

/// How many writers of temporaries are followed from one test. Each option of a menu writes the count of its options.
const MOST_TRACED: usize = 32;

/// The first instruction of a part of the story that never runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Barrier {
    pub closed: Addr,
    /// The instruction before it, which does run. With none, nothing leads there.
    pub at: Option<Addr>,
}

/// For each instruction that never runs, its barrier, and how many instructions behind that it lies.
pub(super) type Barriers = List<Addr, Option<(Barrier, u32)>>;

/// Finds the nearest barrier on a way to each instruction. A condition is the best reason.
pub(super) fn barriers(story: &Compiled, analysis: &Analysis, might_run: &List<Addr, bool>) -> Barriers {
    let after = |at: Addr| {
        let (effects, mut after) = (story.effects(at), Vec::new());
        // An option's target lies behind its offer, and not behind the prompt.
        match (effects.offered(), effects.control) {
            (Some(choice), _) => after.extend([at.next(), story[choice].target]),
            (_, Control::Menu(menu)) if !might_run[at] => after.extend(story[menu].otherwise),
            (_, Control::Menu(_)) => after.push(at.next()),
            (_, Control::Return) => {}
            _ => story.for_each_successor(at, |to| after.push(to)),
        }
        after
    };
    let is_dead = |at: Addr| might_run.0.get(at.index()) == Some(&false);
    let mut ranked = Vec::new();
    for (at, effects) in story.all_effects().filter(|&(at, _)| might_run[at]) {
        for closed in after(at).into_iter().filter(|&to| is_dead(to)) {
            if let Control::Switch(..) = effects.control {
                continue;
            }
            let is_a_test = matches!(effects.control, Control::Branch(..) | Control::Command(_));
            let rank = (!is_the_writers(story, analysis, at), !is_a_test);
            ranked.push((rank, Barrier { at: Some(at), closed }));
        }
    }
    ranked.sort_unstable();

    let mut barriers: Barriers = story.ops.0.iter().map(|_| None).collect();
    let mut spread = |sources: &mut dyn Iterator<Item = Barrier>| {
        let mut pending: VecDeque<_> = sources.map(|barrier| (barrier.closed, barrier, 0)).collect();
        while let Some((at, barrier, distance)) = pending.pop_front() {
            if is_dead(at) && barriers[at].is_none() {
                barriers[at] = Some((barrier, distance));
                pending.extend(after(at).into_iter().map(|to| (to, barrier, distance + 1)));
            }
        }
    };
    for alike in ranked.chunk_by(|a, b| a.0 == b.0) {
        spread(&mut alike.iter().map(|&(_, barrier)| barrier));
    }
    // The rest lies behind instructions that nothing leads to, or in circles that nothing leads into.
    let dead = || might_run.iter().map(|(at, _)| at).filter(|&at| is_dead(at));
    let led_to: HashSet<Addr> = dead().flat_map(after).collect();
    for closed in dead().filter(|at| !led_to.contains(at)).chain(dead()) {
        spread(&mut [Barrier { closed, at: None }].into_iter());
    }
    barriers
}

/// Whether the instruction is a test that the writer wrote, and not a format's own bookkeeping.
pub(super) fn is_the_writers(story: &Compiled, analysis: &Analysis, test: Addr) -> bool {
    if !matches!(story.effects(test).control, Control::Branch(..)) {
        return false;
    }
    let tested = tested(story, analysis, test);
    let is_named = |id: VarId| {
        let variable = &story[id];
        matches!(variable.scope, Scope::Story | Scope::Local)
            || variable.counted_place().or(variable.timed_place()).is_some()
    };
    tested.is_empty() || tested.iter().any(|slot| slot.variable().is_none_or(is_named))
}

/// The text of a condition that only tests a named constant, such as a switch for debugging.
pub(super) fn fixed_condition(story: &Compiled, test: Addr) -> Option<&str> {
    let text = story.sources.text(story.spans[test]).trim();
    let is_a_literal = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            || ["true", "false", "yes", "no", "null", "nil"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    let name = text.strip_prefix("not ").or(text.strip_prefix('!')).unwrap_or(text).trim();
    let is_a_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') && !is_a_literal(name);
    (is_a_name && story.slots_read(test).is_empty()).then_some(text)
}

/// What an instruction reads, itself or by way of temporaries. One that is only ever given constants stands for itself.
pub(super) fn tested(story: &Compiled, analysis: &Analysis, test: Addr) -> BTreeSet<Slot> {
    let (mut slots, mut pending, mut seen) = (BTreeSet::new(), vec![test], BTreeSet::new());
    while let Some(at) = pending.pop() {
        for slot in story.slots_read(at) {
            match slot {
                Slot::Variable(id) if story[id].scope == Scope::Temporary => {
                    let writers = analysis.writers(at, id);
                    slots.extend((writers.len() > 1).then_some(slot));
                    pending
                        .extend(writers.iter().take(MOST_TRACED - seen.len()).filter(|&&writer| seen.insert(writer)));
                }
                Slot::Variable(_) | Slot::Thing(_) => _ = slots.insert(slot),
            }
        }
    }
    slots
}

pub(super) fn line_of(story: &Compiled, span: Span) -> (FileId, u32) {
    (span.file, story.sources[span.file].line_at(span.start).0)
}
