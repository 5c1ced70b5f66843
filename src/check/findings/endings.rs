//! The places where a story stops, as its writer would count them.
//!
//! An ending is an instruction that ends the story, with two refinements. A game of typed commands ends at its one
//! prompt, once a variable says so, and to its writer it ends where that is set. And where a story stops straight after
//! a visit, the place where the visit ended tells endings apart.

use std::collections::BTreeMap;

use super::teller::Teller;
use crate::check::report::Ending;
use crate::check::survey::MOST_WALKTHROUGHS;
use crate::check::walkthrough::{Replay, Rest, Walkthrough};
use crate::source::Span;
use crate::story::{Addr, Compiled, Control, Scope, Slot};

/// For each place that stops the story, a way through each place at which a visit ends just before.
type Ways = BTreeMap<Span, BTreeMap<Option<Span>, Walkthrough>>;

impl Teller<'_, '_, '_> {
    pub fn endings(&mut self) -> Vec<Ending> {
        let story = &*self.story.compiled;
        let mut places: BTreeMap<Span, Vec<Addr>> = BTreeMap::new();
        self.search.endings().into_iter().for_each(|end| places.entry(story.spans[end]).or_default().push(end));
        let causes: BTreeMap<Addr, Vec<Addr>> = places.values().flatten().map(|&end| (end, self.causes(end))).collect();

        let (mut ways, mut without_a_way) = (Ways::new(), Vec::new());
        for (span, ends) in places {
            if ways.len() >= MOST_WALKTHROUGHS || (self.is_late() && !ways.is_empty()) {
                without_a_way.push(span);
                continue;
            }
            let mut is_found = false;
            for &cause in &causes[&ends[0]] {
                is_found |= self.add_way(&[cause], &causes, &mut ways).is_some_and(|end| ends.contains(&end));
            }
            if !is_found && !self.add_way(&ends, &causes, &mut ways).is_some_and(|end| ends.contains(&end)) {
                if self.is_late() { without_a_way.push(span) } else { self.unconfirmed.push(span) }
            }
        }
        if ways.values().flat_map(BTreeMap::keys).any(Option::is_some) {
            let ends = story.all_effects().filter(|(_, effects)| effects.control == Control::End);
            for (end, _) in ends.filter(|(end, _)| !causes.contains_key(end)).take(MOST_WALKTHROUGHS) {
                if self.search.has_run(end) && !self.is_late() {
                    self.add_way(&[end], &causes, &mut ways);
                }
            }
        }

        let mut endings: BTreeMap<Span, Option<Walkthrough>> =
            without_a_way.into_iter().map(|span| (span, None)).collect();
        for (stop, by_visit) in ways {
            let are_several = by_visit.len() > 1;
            for (visit, walkthrough) in by_visit {
                endings.entry(visit.filter(|_| are_several).unwrap_or(stop)).or_insert(Some(walkthrough));
            }
        }
        endings
            .into_iter()
            .map(|(span, walkthrough)| Ending { place: story.place(span), block: None, walkthrough })
            .collect()
    }

    /// Plays a route through one of the instructions. If the story ends in that turn, it notes how, and gives where.
    fn add_way(&mut self, through: &[Addr], causes: &BTreeMap<Addr, Vec<Addr>>, ways: &mut Ways) -> Option<Addr> {
        let story = &*self.story.compiled;
        let route = self.search.route_to(through)?;
        let Replay { rest: Rest::End(end), last_turn, walkthrough, .. } = self.replay(&route)? else { return None };
        let cause = last_turn.iter().rfind(|at| causes.get(&end).is_some_and(|causes| causes.contains(at)));
        let visit = last_visit_end(story, &last_turn).map(|at| story.spans[at]);
        let by_visit = ways.entry(story.spans[*cause.unwrap_or(&end)]).or_default();
        if by_visit.get(&visit).is_none_or(|known| walkthrough.inputs.len() < known.inputs.len()) {
            by_visit.insert(visit, walkthrough);
        }
        Some(end)
    }

    /// The instructions that set the variable on which a game of typed commands ends here.
    fn causes(&self, end: Addr) -> Vec<Addr> {
        let (story, analysis) = (&*self.story.compiled, self.search.analysis);
        let block = story.ops_of(story.block_at(end));
        let tested = |(at, _)| match story.slots_read(at)[..] {
            [Slot::Variable(variable)] if story[variable].scope == Scope::Story => Some((at, variable)),
            _ => None,
        };
        if story.ops.within(block.clone()).any(|(at, _)| matches!(story.effects(at).control, Control::Command(_)))
            && let Some((test, variable)) = story.ops.within(block.start..end).rev().find_map(tested)
        {
            let writers = analysis.writers(test, variable).iter().copied();
            return writers.filter(|&at| self.search.has_run(at)).take(MOST_WALKTHROUGHS).collect();
        }
        Vec::new()
    }
}

/// Where the turn's last visit has ended. If that one only passed on the end of a visit within it, it is the inner one.
fn last_visit_end(story: &Compiled, turn: &[Addr]) -> Option<Addr> {
    let is_end = |at: Addr| story.effects(at).control == Control::End;
    let (_, before) = turn.split_last()?;
    let mut found = None;
    for &at in before.iter().rev() {
        if is_end(at) {
            found = Some(at);
        } else if found.is_some() && story.effects(at).shows.is_some() {
            break;
        }
    }
    found
}
