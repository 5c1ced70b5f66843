//! A few walkthroughs that together show every line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::guided::Guide;
use super::limits::Budget;
use super::lines::Lines;
use super::search::Search;
use super::walkthrough::{Walkthrough, replay};
use crate::machine::Core;
use crate::story::{Addr, Compiled, List, Out, Story, Write};

/// By this share of the limits, a walkthrough no longer goes on past the line that it is for.
const SHARE_FOR_TOURS: f64 = 0.9;
/// In inputs.
const LONG_WAY: usize = 1000;
/// How often, and for how much work in all, [`say_too`] may play.
const MOST_WANDERINGS: usize = 300;
const WORK_OF_WANDERING: u64 = 100_000_000;

/// Walkthroughs that together show a story's text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coverage {
    /// Each shows some text that none before it does, or that those show only within an option.
    pub walkthroughs: Vec<Walkthrough>,
    /// How many lines and options they show.
    pub lines_shown: usize,
    /// Whether it is proved that plain play can show no other.
    pub complete: bool,
}

pub(super) fn cover(story: &Story, search: &mut Search<'_, '_>) -> Coverage {
    let (lines, might_run) = (Lines::new(&story.compiled), search.might_run());
    let mut pieces = pieces(&story.compiled);
    pieces.retain(|copies| copies.iter().any(|&at| search.has_run(at)));
    // The way to a far piece shows many near ones. But one that is very far may take all the time that is left.
    pieces.sort_by_cached_key(|copies| {
        let distance = search.guides.iter().flat_map(|guide| copies.iter().filter_map(|&at| guide.distance(at))).min();
        (distance.filter(|&it| it > LONG_WAY), Reverse(distance))
    });
    let piece_at: HashMap<Addr, &[Addr]> =
        pieces.iter().flat_map(|copies| copies.iter().map(|&at| (at, &copies[..]))).collect();
    let mut wanted: List<Addr, bool> = might_run.iter().map(|(at, _)| piece_at.contains_key(&at)).collect();

    let (mut walkthroughs, to_go_on, overtime) =
        (Vec::new(), search.budget.part(SHARE_FOR_TOURS), search.budget.overtime());
    let mut in_running_text = HashSet::default();
    for copies in &pieces {
        if !wanted[copies[0]] {
            continue;
        } else if overtime.poll().is_err() {
            break;
        }
        let played =
            search.guides.iter_mut().find_map(|guide| guide.tour(copies, wanted.clone(), &to_go_on, &overtime));
        let may_tour = to_go_on.poll().is_ok();
        let listed = || copies.iter().filter(|_| may_tour).find_map(|&at| search.explorer.tour(at, wanted.clone()));
        let Some(route) = played.or_else(listed).or_else(|| search.route_to(copies)) else { continue };
        let (mut shown, mut said) = (HashSet::default(), Vec::new());
        let note = |core: &Core| {
            shown.extend(wanted[core.next].then_some(core.next));
            said.extend(is_said(&story.compiled, core).then_some(core.next));
            false
        };
        if let Some(played) = replay(story, &route, &overtime, note).filter(|_| !shown.is_empty()) {
            shown.iter().flat_map(|at| piece_at[at]).for_each(|&at| wanted[at] = false);
            walkthroughs.push(played.walkthrough);
            in_running_text.extend(said);
        }
    }
    let is_unsaid = |copies: &&Vec<Addr>| {
        !wanted[copies[0]]
            && is_in_a_function(&story.compiled, copies[0])
            && !copies.iter().any(|at| in_running_text.contains(at))
    };
    walkthroughs.extend(say_too(story, search, pieces.iter().filter(is_unsaid).collect(), &to_go_on));
    let lines_shown = lines.count(|at| piece_at.contains_key(&at) && !wanted[at]);
    let complete = lines_shown == lines.count(|at| might_run[at]) && !wanted.0.contains(&true);
    Coverage { walkthroughs, lines_shown, complete }
}

/// A function may print into an option's words in one place, and into the running text in another. Searches do not tell
/// the two apart, so the pieces that were only shown in the first way are sought in the second by playing at random.
fn say_too(
    story: &Story,
    search: &Search<'_, '_>,
    mut unsaid: Vec<&Vec<Addr>>,
    budget: &Budget<'_>,
) -> Vec<Walkthrough> {
    let mut walkthroughs = Vec::new();
    if unsaid.is_empty() {
        return walkthroughs;
    }
    let budget = &budget.at_most(WORK_OF_WANDERING);
    let mut guide = Guide::new(search.question, search.question.slice(search.analysis, |_| false), budget);
    for _ in 0..MOST_WANDERINGS {
        let Some(route) = guide.wander(budget).filter(|_| !unsaid.is_empty()) else { break };
        let mut said = HashSet::default();
        let note = |core: &Core| {
            said.extend(is_said(&story.compiled, core).then_some(core.next));
            false
        };
        let Some(played) = replay(story, &route, budget, note) else { continue };
        if unsaid.extract_if(.., |copies| copies.iter().any(|at| said.contains(at))).count() > 0 {
            walkthroughs.push(played.walkthrough);
        }
    }
    walkthroughs
}

/// Whether the next instruction adds to the running text.
fn is_said(story: &Compiled, core: &Core) -> bool {
    !core.output.is_capturing() && story.effects(core.next).shows.is_some()
}

fn is_in_a_function(story: &Compiled, at: Addr) -> bool {
    story.signatures.get(&story.block_at(at)).is_some_and(|signature| signature.is_function)
}

/// Each piece of the writer's text, as the instructions that show it. An option is one piece where it is offered and
/// another where it is said, and code within a line cuts that in two.
fn pieces(story: &Compiled) -> Vec<Vec<Addr>> {
    let mut pieces = Vec::new();
    for shown_at in Lines::new(story).0.into_values() {
        let mut parts: BTreeMap<Option<u32>, Vec<Addr>> = BTreeMap::new();
        for at in shown_at {
            let part =
                if let Write::Output(Out::Append(_, part)) = story.effects(at).write { Some(part) } else { None };
            parts.entry(part).or_default().push(at);
        }
        pieces.extend(parts.into_values());
    }
    pieces
}
