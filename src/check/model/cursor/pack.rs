//! From the cursor's state to its key.

use std::sync::Arc;

use super::codes::{Code, Codes};
use super::{Cursor, members};
use crate::analysis::{Analysis, Frame};
use crate::check::model::key::{
    FRAMES_AS_BEFORE, HAS_CALLS, HAS_RARITIES, HAS_THREADS, HAS_WON, KINDS_OF_FRAMES, Kind, NO_FRAMES, OWN_FRAMES,
};
use crate::check::model::key::{put, zigzag};
use crate::machine::{Core, Frames, Offered};
use crate::story::{Addr, Compiled, KeptId, List, NameId, Prompt, Scope, Slot, Value};

/// For each of so many calls, it is asked what is live after that very call. Asking for all would be quadratic.
const FRAMES_TOLD_APART: usize = 32;

impl Cursor<'_> {
    pub fn pack(&mut self, kind: Kind, key: &mut Vec<u8>) {
        let Self { story, core, codes, .. } = self;
        let analysis = &*self.analysis;
        continuations(story, core, kind, &mut codes.continuations);
        let has_calls = dead_calls(&codes.frames, &core.calls) < core.calls.len();
        let has_threads = kind != Kind::Prompt && !(core.threads.is_empty() && core.withheld.is_empty());
        let has_rarities = core.skips_to.is_some()
            || core.output.is_capturing()
            || self.random.is_some()
            || !core.store.others.is_empty();
        let flags =
            [(self.has_won, HAS_WON), (has_calls, HAS_CALLS), (has_threads, HAS_THREADS), (has_rarities, HAS_RARITIES)];
        key.clear();
        key.push(flags.iter().fold(kind as u8, |header, &(is_set, flag)| header | (u8::from(is_set) * flag)));
        put(key, core.next.0.into());

        let mut packer = Packer { story, analysis, codes, key };
        packer.options(&core.pending);
        if has_calls {
            let is_alone = core.pending.is_empty() && core.withheld.is_empty() && core.threads.is_empty();
            packer.frames(&core.calls, &core.kept, None, is_alone && core.skips_to.is_none());
        }
        if has_threads {
            packer.threads(core);
        }
        if has_rarities {
            packer.rarities(core, self.random.map(|random| random.0));
        }

        let mut last = 0;
        for (index, (touched, dirty)) in self.touched.0.iter().zip(&self.dirty.0).enumerate() {
            for variable in members(index, touched | dirty) {
                let is_spent = kind == Kind::Prompt && story[variable].scope == Scope::Temporary;
                if is_spent || !packer.is_live(Slot::Variable(variable)) {
                    continue;
                }
                let code = if self.dirty.contains(variable) {
                    let code = packer.codes.encode(story, analysis, variable, &core.store.values[variable]);
                    code.flipped_if(self.undecided[variable] != analysis.game.sets[variable])
                } else {
                    self.origin.codes[variable]
                };
                if code != Code::FIRST {
                    put(packer.key, u64::from(variable.0 - last) * Code::TAGS + u64::from(code.tag));
                    code.put_rest(packer.key);
                    last = variable.0;
                }
            }
        }
        packer.key.push(0);
        packer.pairs(core);
    }

    pub fn bytes(&self) -> usize {
        self.codes.bytes()
    }

    /// The places that play may go on from. All that might yet run follows one of them in the flow graph.
    pub fn continuations_of(&mut self, key: &[u8]) -> Vec<Addr> {
        let mut places = Vec::new();
        self.unpack(key);
        continuations(self.story, &self.core, Kind::of(key), &mut places);
        places
    }
}

#[inline(always)]
pub(crate) fn continuations<'c>(story: &Compiled, core: &'c Core, kind: Kind, places: &mut Vec<Addr>) {
    places.clear();
    if kind == Kind::Prompt
        && let Some(Prompt::Menu(menu)) = story.prompt(core.next)
    {
        // Here only the options that are on offer count.
        story[menu].otherwise.into_iter().for_each(|to| places.push(to));
    } else {
        places.push(core.next);
    }
    let returns = |call: &Addr| call.next();
    if !core.calls.is_empty() {
        places.extend(core.calls.iter().map(returns));
    }
    let mut last = &core.calls;
    let mut add = |place: Addr, frames: &'c Option<Arc<Frames>>| {
        places.push(place);
        if let Some(frames) = frames.as_ref().filter(|frames| frames.calls != *last) {
            places.extend(frames.calls.iter().map(returns));
            last = &frames.calls;
        }
    };
    for options in [&core.pending, &core.withheld] {
        options.iter().for_each(|option| add(story[option.choice].target, &option.frames));
    }
    core.threads.iter().for_each(|(fork, frames)| add(fork.next(), frames));
    core.skips_to.into_iter().for_each(|block| places.push(story[block].start));
    // A deep recursion has the same few many times.
    if places.len() > 32 {
        places.sort_unstable();
        places.dedup();
    }
}

/// The locals whose values a stack holds, in order.
pub(crate) fn kept_locals(story: &Compiled, calls: &[Addr], own: Option<KeptId>) -> impl Iterator<Item = KeptId> {
    calls.iter().filter_map(|&call| story.effects(call).keeps).chain(own)
}

/// How many of the oldest calls play cannot come back to.
#[inline]
fn dead_calls(frames: &List<Addr, Frame>, calls: &[Addr]) -> usize {
    let last = calls.iter().rposition(|&call| matches!(frames[call], Frame::Dead | Frame::Outermost));
    last.map_or(0, |last| last + usize::from(frames[calls[last]] == Frame::Dead))
}

struct Packer<'p> {
    story: &'p Compiled,
    analysis: &'p Analysis,
    codes: &'p mut Codes,
    key: &'p mut Vec<u8>,
}

impl Packer<'_> {
    #[inline]
    fn is_live(&self, slot: Slot) -> bool {
        self.analysis.live.has_at_any(&self.codes.continuations, slot)
    }

    #[inline(always)]
    fn options(&mut self, options: &[Offered]) {
        put(self.key, options.len() as u64);
        let (mut last_choice, mut last_frames) = (0, None);
        for Offered { choice, frames, .. } in options {
            let step = zigzag(i64::from(choice.0) - last_choice) * KINDS_OF_FRAMES;
            last_choice = choice.0.into();
            let Some(frames) = frames else {
                put(self.key, step + NO_FRAMES);
                continue;
            };
            let own = self.story[*choice].keeps;
            if last_frames == Some((frames, own)) {
                put(self.key, step + FRAMES_AS_BEFORE);
            } else {
                put(self.key, step + OWN_FRAMES);
                self.frames(&frames.calls, &frames.kept, own, false);
                last_frames = Some((frames, own));
            }
        }
    }

    /// `is_alone` says that play can go on only by returning through these calls.
    #[inline(never)]
    fn frames(&mut self, calls: &[Addr], kept: &[Value], own: Option<KeptId>, is_alone: bool) {
        let (story, dead) = (self.story, dead_calls(&self.codes.frames, calls));
        let is_needed = |frames: &List<Addr, Frame>, depth: usize| {
            depth >= dead && !(depth > dead && frames[calls[depth]] == Frame::Tail && calls[depth - 1] == calls[depth])
        };
        let needed = (0..calls.len()).filter(|&depth| is_needed(&self.codes.frames, depth));
        put(self.key, needed.clone().count() as u64);
        needed.for_each(|depth| put(self.key, calls[depth].0.into()));

        let mut values = kept.iter();
        for (depth, locals) in calls.iter().map(|&call| story.effects(call).keeps).chain([own]).enumerate() {
            let is_packed = depth == calls.len() || is_needed(&self.codes.frames, depth);
            for (&local, value) in
                locals.iter().flat_map(|&locals| &story[locals]).zip(&mut values).filter(|_| is_packed)
            {
                // A kept value comes back only once its call has returned.
                let is_read_after = |call: &Addr| self.analysis.live.has(call.next(), Slot::Variable(local));
                let is_live = match is_alone && depth < FRAMES_TOLD_APART {
                    true => calls[..=depth].iter().any(is_read_after),
                    false => self.is_live(Slot::Variable(local)),
                };
                let code = if is_live { self.codes.encode(story, self.analysis, local, value) } else { Code::FIRST };
                self.key.push(code.tag);
                code.put_rest(self.key);
            }
        }
    }

    #[inline(never)]
    fn threads(&mut self, core: &Core) {
        self.options(&core.withheld);
        put(self.key, core.threads.len() as u64);
        for (fork, frames) in &core.threads {
            let none = Frames::default();
            let Frames { calls, kept } = frames.as_deref().unwrap_or(&none);
            put(self.key, fork.0.into());
            self.frames(calls, kept, self.story.effects(*fork).keeps, false);
        }
    }

    /// Each of the first three is 0 if it is not there.
    #[inline(never)]
    fn rarities(&mut self, core: &Core, random: Option<u64>) {
        let weight = |output: &crate::machine::Output| output.captures.iter().map(|it| 2 * (it.text.len() + 128)).sum();
        let output = core.output.is_capturing().then(|| self.codes.outputs.id(&core.output, weight));
        let random = random.map(|bits| self.codes.intern(&bits.cast_signed().into()));
        for number in [core.skips_to.map(|block| block.0.into()), output, random] {
            put(self.key, number.map_or(0, |number| number + 1));
        }
        put(self.key, core.store.others.len() as u64);
        for (name, value) in &core.store.others {
            put(self.key, self.codes.intern(&Value::String(name.clone())));
            put(self.key, self.codes.intern(value));
        }
    }

    #[inline]
    fn pairs(&mut self, core: &Core) {
        let mut last = 0;
        for &(thing, holder) in &core.pairs {
            if self.is_live(Slot::Thing(thing)) {
                put(self.key, u64::from(thing.0 - last) << 1 | u64::from(holder != NameId::NONE));
                if holder != NameId::NONE {
                    put(self.key, holder.0.into());
                }
                last = thing.0;
            }
        }
    }
}
