//! Run-time errors, followed broken links and endless loops, each in the words that play gives it.

use foldhash::{HashMap, HashSet};

use super::teller::Teller;
use crate::check::model::ENDLESS_LOOP;
use crate::check::report::Finding;
use crate::check::survey::Route;
use crate::check::walkthrough::{Replay, Rest};
use crate::source::Fault;

/// More outcomes than these are left out of a walkthrough that can do without them.
const MOST_OUTCOMES: usize = 100;

impl Teller<'_, '_, '_> {
    /// The route without its outcomes, if they are many and it runs into the fault all the same, as a loop that draws does.
    fn by_any_chance(&self, fault: &Fault, route: &Route) -> Option<Replay> {
        if route.outcomes.len() <= MOST_OUTCOMES {
            return None;
        }
        let mut played = self.replay(&Route { outcomes: Vec::new(), ..route.clone() })?;
        played.walkthrough.keep_seed();
        matches!(&played.rest, Rest::Error(error) if error.code == fault.code && error.code == ENDLESS_LOOP)
            .then_some(played)
    }

    pub fn tell_faults(&mut self) {
        let (mut faults, mut known) = (self.search.faults(), HashSet::default());
        faults.retain(|(fault, _)| !self.search.question.story.trusting.contains(&fault.span));
        faults.retain(|(fault, _)| known.insert((fault.span, fault.code)));
        // A broken link is known already, and only gains a walkthrough.
        let key = |finding: &Finding| (finding.diagnostic.code, finding.diagnostic.place.clone());
        let mut told: HashMap<_, usize> = self.findings.iter().map(key).zip(0..).collect();
        for (index, (fault, route)) in faults.iter().enumerate() {
            if self.leaves_out(index, faults.len(), "runtime-error", "fault") {
                break;
            }
            let played = self.by_any_chance(fault, route).or_else(|| self.replay(route));
            let Some(Replay { rest: Rest::Error(diagnostic), walkthrough, .. }) = played else {
                self.doubt(fault.span);
                continue;
            };
            // A loop may be named by any of its lines.
            let is_in_place =
                fault.code == ENDLESS_LOOP || diagnostic.place == Some(self.story.compiled.place(fault.span));
            if diagnostic.code != fault.code || !is_in_place {
                self.doubt(fault.span);
            }
            let finding = Finding::new(*diagnostic);
            let index = *told.entry(key(&finding)).or_insert(self.findings.len());
            if index == self.findings.len() {
                self.findings.push(finding);
            }
            self.findings[index].walkthrough.get_or_insert(walkthrough);
        }
        // A warning of compiling may have foretold an error, in the same words.
        let words = |finding: &Finding| (finding.diagnostic.place.clone(), finding.diagnostic.message.clone());
        let played: HashSet<_> = self.findings.iter().filter(|found| found.walkthrough.is_some()).map(words).collect();
        self.findings.retain(|found| found.walkthrough.is_some() || !played.contains(&words(found)));
    }
}
