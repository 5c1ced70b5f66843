//! From a key to the cursor's state.

use std::sync::Arc;

use super::codes::{Code, Codes};
use super::pack::kept_locals;
use super::{Cursor, Origin};
use crate::check::model::key::{
    HAS_CALLS, HAS_RARITIES, HAS_THREADS, HAS_WON, KINDS_OF_FRAMES, NO_FRAMES, OWN_FRAMES, take, unzigzag,
};
use crate::machine::{Frames, Offered, Random};
use crate::story::{Addr, BlockId, ChoiceId, Compiled, KeptId, NameId, ThingId, VarId};

impl Cursor<'_> {
    pub fn unpack(&mut self, key: &[u8]) {
        let Self { story, origin, codes, touched, stale, dirty, analysis, .. } = self;
        origin.core.abandon();
        origin.core.store.others.clear();
        origin.kept.clear();
        (origin.has_won, origin.random, origin.core.skips_to) = (key[0] & HAS_WON != 0, None, None);

        let mut reader = Reader { story, codes, rest: &key[1..], kept: std::mem::take(&mut origin.kept) };
        origin.core.next = Addr(reader.number() as u32);
        reader.options(&mut origin.core.pending);
        if key[0] & HAS_CALLS != 0 {
            Frames { calls: origin.core.calls, kept: origin.core.kept } = reader.frames(None);
        }
        if key[0] & HAS_THREADS != 0 {
            reader.threads(origin);
        }
        if key[0] & HAS_RARITIES != 0 {
            reader.rarities(origin);
        }
        // One state is much like the next, so a variable that keeps its code is left alone.
        let mut give = |variable: VarId, code: Code| {
            if origin.codes[variable] != code {
                origin.core.store.values[variable] = codes.decode(story, variable, code);
                origin.undecided[variable] = analysis.game.sets[variable] ^ code.is_flipped();
                origin.codes[variable] = code;
                dirty.insert(variable);
            }
        };
        std::mem::swap(touched, stale);
        let mut variable = VarId(0);
        while let head @ 1.. = reader.number() {
            variable.0 += (head / Code::TAGS) as u32;
            give(variable, Code::take_rest(head % Code::TAGS, &mut reader.rest));
            touched.insert(variable);
        }
        stale.drain().filter(|&variable| !touched.contains(variable)).for_each(|variable| give(variable, Code::FIRST));
        reader.pairs(&mut origin.core.pairs);
        origin.kept = reader.kept;
        origin.kept.sort_unstable();
        origin.kept.dedup();
        self.rewind();
    }
}

struct Reader<'r> {
    story: &'r Compiled,
    codes: &'r Codes,
    rest: &'r [u8],
    /// The tables of the locals that have been met.
    kept: Vec<KeptId>,
}

impl Reader<'_> {
    #[inline]
    fn number(&mut self) -> u64 {
        take(&mut self.rest)
    }

    fn optional(&mut self) -> Option<usize> {
        (self.number() as usize).checked_sub(1)
    }

    fn options(&mut self, options: &mut Vec<Offered>) {
        let (mut choice, mut last_frames) = (ChoiceId(0), None);
        for _ in 0..self.number() {
            let head = self.number();
            choice.0 = (i64::from(choice.0) + unzigzag(head / KINDS_OF_FRAMES)) as u32;
            if head % KINDS_OF_FRAMES == OWN_FRAMES {
                last_frames = Some(Arc::new(self.frames(self.story[choice].keeps)));
            }
            let frames = if head % KINDS_OF_FRAMES == NO_FRAMES { None } else { last_frames.clone() };
            options.push(Offered { choice, finished: None, frames });
        }
    }

    fn frames(&mut self, own: Option<KeptId>) -> Frames {
        let story = self.story;
        let calls: Vec<Addr> = (0..self.number()).map(|_| Addr(self.number() as u32)).collect();
        let mut kept = Vec::new();
        for locals in kept_locals(story, &calls, own) {
            self.kept.push(locals);
            for &local in &story[locals] {
                let code = Code::take_rest(self.number(), &mut self.rest);
                kept.push(self.codes.decode(story, local, code));
            }
        }
        Frames { calls, kept }
    }

    fn threads(&mut self, origin: &mut Origin) {
        self.options(&mut origin.core.withheld);
        for _ in 0..self.number() {
            let fork = Addr(self.number() as u32);
            origin.core.threads.push((fork, Some(Arc::new(self.frames(self.story.effects(fork).keeps)))));
        }
    }

    fn rarities(&mut self, origin: &mut Origin) {
        let (values, outputs) = (&self.codes.values.all, &self.codes.outputs.all);
        origin.core.skips_to = self.optional().map(|block| BlockId(block as u32));
        if let Some(output) = self.optional() {
            origin.core.output.clone_from(&outputs[output]);
        }
        origin.random = self.optional().and_then(|id| values[id].as_integer()).map(|bits| Random(bits.cast_unsigned()));
        for _ in 0..self.number() {
            let (name, value) = (&values[self.number() as usize], &values[self.number() as usize]);
            origin.core.store.others.insert(name.as_str().unwrap_or_default().into(), value.clone());
        }
    }

    fn pairs(&mut self, pairs: &mut Vec<(ThingId, NameId)>) {
        pairs.clear();
        let mut thing = ThingId(0);
        while !self.rest.is_empty() {
            let head = self.number();
            thing.0 += (head >> 1) as u32;
            pairs.push((thing, if head & 1 == 1 { NameId(self.number() as u32) } else { NameId::NONE }));
        }
    }
}
