//! The places where a story stops, as its writer would count them.

use std::collections::BTreeMap;

use super::teller::Teller;
use crate::check::report::Ending;
use crate::check::survey::MOST_WALKTHROUGHS;
use crate::check::walkthrough::{Rest, replay};
use crate::source::Span;
use crate::story::{Addr, Control, Slot};

impl Teller<'_, '_, '_> {
    pub fn endings(&mut self) -> Vec<Ending> {
        let story = &*self.story.compiled;
        let mut places: BTreeMap<Span, Vec<Addr>> = BTreeMap::new();
        self.search.endings().into_iter().for_each(|end| places.entry(story.spans[end]).or_default().push(end));
        let mut endings = Vec::new();
        for (span, ends) in places {
            if endings.len() >= MOST_WALKTHROUGHS {
                endings.push(Ending { place: story.place(span), block: None, walkthrough: None });
                continue;
            }
            let mut found: Vec<_> = self
                .causes(ends[0])
                .into_iter()
                .filter_map(|cause| self.ending(story.spans[cause], &[cause], &ends))
                .collect();
            if found.is_empty() {
                found.extend(self.ending(span, &ends, &ends));
                self.unconfirmed.extend(found.is_empty().then_some(span));
            }
            endings.extend(found);
        }
        endings
    }

    fn ending(&mut self, span: Span, through: &[Addr], ends: &[Addr]) -> Option<Ending> {
        let played = replay(self.story, &self.search.route_to(through)?, |_| false)?;
        let ending =
            Ending { place: self.story.compiled.place(span), block: None, walkthrough: Some(played.walkthrough) };
        matches!(played.rest, Rest::End(at) if ends.contains(&at)).then_some(ending)
    }

    /// A game of typed commands ends at its one prompt, once a variable says so. To its writer, it ends where that is set.
    fn causes(&self, end: Addr) -> Vec<Addr> {
        let (story, analysis) = (&*self.story.compiled, self.search.analysis);
        let is_at_the_prompt = story
            .ops
            .within(story.ops_of(story.block_at(end)))
            .any(|(at, _)| matches!(story.effects(at).control, Control::Command(_)));
        match (is_at_the_prompt, analysis.flow.predecessors(end).first()) {
            (true, Some(&test)) if let [Slot::Variable(variable)] = story.slots_read(test)[..] => analysis
                .writers(test, variable)
                .iter()
                .copied()
                .filter(|&at| self.search.has_run(at))
                .take(MOST_WALKTHROUGHS)
                .collect(),
            _ => Vec::new(),
        }
    }
}
