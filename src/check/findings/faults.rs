//! Run-time errors, followed broken links and endless loops, each in the words that play gives it.

use foldhash::{HashMap, HashSet};

use super::teller::Teller;
use crate::check::report::Finding;
use crate::check::walkthrough::{Replay, Rest};

impl Teller<'_, '_, '_> {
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
            let Some(Replay { rest: Rest::Error(diagnostic), walkthrough, .. }) = self.replay(route) else {
                self.doubt(fault.span);
                continue;
            };
            // A loop may be named by any of its lines.
            let is_in_place =
                fault.code == "endless-loop" || diagnostic.place == Some(self.story.compiled.place(fault.span));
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
    }
}
