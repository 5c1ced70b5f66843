//! A few walkthroughs that together show every line.

use super::lines::Lines;
use super::search::Search;
use super::walkthrough::{Walkthrough, replay};
use crate::story::{Addr, List, Story};

/// Walkthroughs that together show a story's text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coverage {
    /// Each shows some line that none before it does.
    pub walkthroughs: Vec<Walkthrough>,
    /// How many lines and options they show.
    pub lines_shown: usize,
    /// Whether it is proved that plain play can show no other.
    pub complete: bool,
}

pub(super) fn cover(story: &Story, search: &mut Search<'_, '_>) -> Coverage {
    let (lines, might_run) = (Lines::new(&story.compiled), search.might_run());
    let mut has_run: List<Addr, bool> = story.compiled.ops.0.iter().map(|_| false).collect();
    let mut wanted = has_run.clone();
    lines.0.values().flatten().for_each(|&at| wanted[at] = true);
    let mut walkthroughs = Vec::new();
    // A search that has used up its time leaves a little for this.
    let budget = search.budget.overtime();
    for shown_at in lines.0.values() {
        if shown_at.iter().any(|&at| has_run[at]) || !shown_at.iter().any(|&at| search.has_run(at)) {
            continue;
        }
        if budget.poll().is_err() {
            break;
        }
        let tour = shown_at.iter().find_map(|&at| search.explorer.tour(at, wanted.clone()));
        let Some(route) = tour.or_else(|| search.route_to(shown_at)) else { continue };
        let mut ran = Vec::new();
        let note = |&crate::machine::Core { next: at, .. }: &_| {
            ran.extend(wanted[at].then_some(at));
            false
        };
        if let Some(played) = replay(story, &route, note).filter(|_| !ran.is_empty()) {
            ran.into_iter().for_each(|at| (has_run[at], wanted[at]) = (true, false));
            walkthroughs.push(played.walkthrough);
        }
    }
    let lines_shown = lines.count(|at| has_run[at]);
    Coverage { walkthroughs, lines_shown, complete: lines_shown == lines.count(|at| might_run[at]) }
}
