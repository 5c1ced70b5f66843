//! Finds where a save's calls return, and gives each routine its locals.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::halt::{Halt, expect};
use super::loader::Loader;
use super::only;
use super::schema::{SavedCall, Site, Variables};
use crate::machine::Frames;
use crate::play::SaveError;
use crate::story::{
    Addr, BlockId, BlockKind, Compiled, Control, Expr, KeptId, Kind, Origin, Slot, Value, VarId, Write,
};

impl<'a> Loader<'a> {
    /// The calls, with what they keep. `callee` is the block that the last of them has led to, if that is known.
    pub fn calls(&self, saved: &'a [SavedCall<'a>], mut callee: Option<BlockId>) -> Result<Frames, Halt<'a>> {
        let mut found = Vec::with_capacity(saved.len());
        for call in saved.iter().rev() {
            found.push(self.call(call.site, callee)?);
            callee = found.last().and_then(|&call| Some(self.story.block_at(call?)));
        }
        let mut frames = Frames::default();
        for (depth, (call, found)) in saved.iter().zip(found.into_iter().rev()).enumerate() {
            let lost = Halt::Lost { site: call.site, calls: &saved[..depth], locals: Some(&call.locals) };
            let Some(at) = found else { return Err(lost) };
            let keeps = self.story.effects(at).keeps;
            let Some(kept) = self.kept(keeps, &call.locals, at.next())? else { return Err(lost) };
            frames.calls.push(at);
            frames.kept.extend(kept);
        }
        Ok(frames)
    }

    /// What the option or the fork at this site goes back to, before it goes on at `next`. With no frames of its own,
    /// that is to those of the save's place.
    pub fn frames(
        &self,
        index: Option<usize>,
        keeps: Option<KeptId>,
        site: Site,
        next: Addr,
    ) -> Result<Option<Arc<Frames>>, Halt<'a>> {
        let own = index.map(|index| &self.save.frames[index]);
        let (calls, locals) = own.map_or((&self.save.calls, &self.save.locals), |own| (&own.calls, &own.locals));
        let mut frames = self.calls(calls, None)?;
        let lost = Halt::Lost { site, calls, locals: Some(locals) };
        frames.kept.extend(self.kept(keeps, locals, next)?.ok_or(lost)?);
        Ok((keeps.is_some() && frames != Frames::default()).then(|| Arc::new(frames)))
    }

    /// A call means what happens on coming back from it, so its own words are not enough: a neighbour must agree.
    pub fn call(&self, site: Site, callee: Option<BlockId>) -> Result<Option<Addr>, SaveError> {
        let Some((revision, old)) = self.revision(site) else { return Ok(None) };
        let (story, alignment) = (self.story, &revision.alignment);
        expect(alignment.old[old].kind, &[Kind::Call, Kind::Visit, Kind::Thread])?;

        // A format's own calls of equally named routines differ only in where they lead.
        let is_hidden = |block: BlockId| story[block].kind == BlockKind::Hidden;
        if let Some(callee) = callee.filter(|&callee| is_hidden(callee) && is_hidden(revision.block)) {
            let leads_there =
                |&at: &Addr| matches!(story.effects(at).control, Control::Call(to) if story.block_at(to) == callee);
            let equals = revision.today.all.iter().filter(|landmark| landmark.sign == alignment.old[old]);
            if let Some(call) = only(equals.map(|landmark| landmark.at).filter(leads_there)) {
                return Ok(Some(call));
            }
        }
        let has_a_better_claim = |new: usize| {
            let mut rivals = (0..alignment.old.len()).filter(|&rival| alignment.same[rival].is_none());
            rivals.any(|rival| {
                alignment.old[rival] == alignment.old[old] && alignment.neighbours_in_common(rival, new) == 2
            })
        };
        let same = alignment.same[old].filter(|&new| match alignment.neighbours_in_common(old, new) {
            0 => false,
            1 => !has_a_better_claim(new),
            _ => true,
        });
        // A function's result goes into the very expression that called it.
        let is_in_a_function = self.save.output.as_ref().is_some_and(|output| !output.functions.is_empty());
        let stand_in =
            alignment.stand_in[old].filter(|&new| !is_in_a_function && alignment.neighbours_in_common(old, new) == 2);
        Ok(same.or(stand_in).map(|new| revision.today.all[new].at))
    }

    pub fn locals(&self, saved: &Variables<'_>) -> Result<HashMap<VarId, Value>, SaveError> {
        let known = saved.iter().filter_map(|(name, json)| Some((self.hidden_variable(name)?, json)));
        known.map(|(id, json)| Ok((id, self.value(json, Some(id))?))).collect()
    }

    /// The values of these locals, or `None` if play cannot go on at `next` without one that the save lacks.
    fn kept(&self, keeps: Option<KeptId>, saved: &Variables<'_>, next: Addr) -> Result<Option<Vec<Value>>, SaveError> {
        let mut values = self.locals(saved)?;
        let locals = keeps.map_or(&[][..], |keeps| &self.story[keeps]);
        Ok(locals.iter().map(|&local| values.remove(&local).or_else(|| self.unset_local(local, next))).collect())
    }

    /// The value for a local that the save lacks. An edit may have added it before `next`: then it must be a constant.
    pub fn unset_local(&self, local: VarId, next: Addr) -> Option<Value> {
        let story = self.story;
        if !is_needed(story, local, next) {
            return Some(story[local].initial.clone());
        }
        let block = story.ops.within(story.ops_of(story.block_at(next)));
        let writes = block.filter(|&(at, _)| at < next && story.effects(at).variable() == Some(local));
        let Write::Variable(_, Origin::Expr(value)) = story.effects(only(writes)?.0).write else { return None };
        if let Expr::Constant(value) = &story[value] { Some(value.clone()) } else { None }
    }
}

/// Whether the block may read the local, from here on, before it sets it.
fn is_needed(story: &Compiled, local: VarId, from: Addr) -> bool {
    let (block, mut seen, mut pending) = (story.ops_of(story.block_at(from)), HashSet::default(), vec![from]);
    while let Some(at) = pending.pop() {
        if !block.contains(&at) || !seen.insert(at) {
            continue;
        }
        if story.slots_read(at).contains(&Slot::Variable(local)) {
            return true;
        }
        if story.effects(at).variable() != Some(local) {
            story.for_each_successor(at, |next| pending.push(next));
        }
    }
    false
}
