//! Run-time errors, followed broken links and endless loops, each in the words that play gives it.

use foldhash::HashSet;

use super::teller::Teller;
use crate::check::report::Finding;
use crate::check::walkthrough::{Rest, replay};

impl Teller<'_, '_, '_> {
    pub fn tell_faults(&mut self) {
        let mut known = HashSet::default();
        let faults =
            self.search.faults().into_iter().filter(|(fault, _)| known.insert((fault.span, fault.code))).collect();
        for (fault, route) in self.first_of(faults, "runtime-error", "faults") {
            let played = replay(self.story, &route, |_| false).map(|played| (played.rest, played.walkthrough));
            let Some((Rest::Error(diagnostic), walkthrough)) = played else {
                self.unconfirmed.push(fault.span);
                continue;
            };
            // A loop may be named by any of its lines.
            if diagnostic.code != fault.code
                || (fault.code != "endless-loop" && diagnostic.place != Some(self.story.compiled.place(fault.span)))
            {
                self.unconfirmed.push(fault.span);
            }
            let is_same = |known: &&mut Finding| {
                (known.diagnostic.code, &known.diagnostic.place) == (diagnostic.code, &diagnostic.place)
            };
            match self.findings.iter_mut().find(is_same) {
                Some(known) => _ = known.walkthrough.get_or_insert(walkthrough),
                None => self.findings.push(Finding { walkthrough: Some(walkthrough), ..Finding::new(*diagnostic) }),
            }
        }
    }
}
