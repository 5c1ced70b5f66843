//! From a key to the cursor's state.

use std::sync::Arc;

use super::codes::{Code, Codes};
use super::pack::kept_locals;
use super::{Cursor, Origin, members};
use crate::check::model::key::{
    HAS_CALLS, HAS_RARITIES, HAS_THREADS, HAS_WON, KINDS_OF_FRAMES, Kind, NO_FRAMES, OWN_FRAMES, take, unzigzag,
};
use crate::machine::{Frames, Offered, Random};
use crate::story::{Addr, BlockId, ChoiceId, Compiled, KeptId, NameId, Prompt, ThingId, Value, VarId};

impl Cursor<'_> {
    pub fn unpack(&mut self, key: &[u8]) {
        self.read(key);
        self.rewind();
    }

    /// The same, but a menu's options are only in [`Cursor::opened`], since every move from there drops them.
    pub fn open(&mut self, key: &[u8]) {
        self.read(key);
        if Kind::of(key) == Kind::Prompt && matches!(self.story.prompt(self.origin.core.next), Some(Prompt::Menu(_))) {
            self.core.drop_options();
            self.go_back(false);
        } else {
            self.rewind();
        }
    }

    fn read(&mut self, key: &[u8]) {
        let Self { story, origin, codes, touched, stale, dirty, analysis, .. } = self;
        origin.core.abandon();
        if !origin.core.store.others.is_empty() {
            origin.core.store.others.clear();
        }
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
                codes.decode_into(&mut origin.core.store.values[variable], story, variable, code);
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
        for (index, (stale, touched)) in stale.0.iter_mut().zip(&touched.0).enumerate() {
            members(index, std::mem::take(stale) & !touched).for_each(|variable| give(variable, Code::FIRST));
        }
        reader.pairs(&mut origin.core.pairs);
        origin.kept = reader.kept;
        if origin.kept.len() > 1 {
            origin.kept.sort_unstable();
            origin.kept.dedup();
        }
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
            Offered::add_wordless(options, choice, frames);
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
                self.codes.decode_into(kept.push_mut(Value::Null), story, local, code);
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
