//! A backward slice: the instructions that a search must run, and where it goes on from each of the others.
//!
//! An instruction is an *anchor* if it must be run, or if the search must know whether play comes to it. A branch all of
//! whose ways lead to the same next anchor decides nothing, and neither does a call of a routine that has none.
//!
//! Why passing over them loses nothing: what is passed over cannot fail, and changes nothing that is read to any effect.
//! It also comes to an end, since each loop gets an anchor, and so does each recursion that is not proved to end.

use foldhash::HashSet;

use super::Facts;
use crate::story::{Addr, Compiled, Control, Id, List};

/// For each instruction that need not be run, the one to go on with.
pub(super) type Slice = List<Addr, Option<Addr>>;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    /// With the next anchor from here on.
    Done(Addr),
}

pub(super) fn slice(
    story: &Compiled,
    facts: &Facts,
    must_run: &List<Addr, bool>,
    is_watched: &List<Addr, bool>,
) -> Slice {
    let mut slice: Slice = story.ops.0.iter().map(|_| None).collect();
    let mut visits: List<Addr, Visit> = story.ops.0.iter().map(|_| Visit::New).collect();
    let is_plain_return = |at: Addr| {
        story.effects(at).control == Control::Return
            && facts.flow.successors(at).is_empty()
            && !must_run[at]
            && !is_watched[at]
    };
    let is_idle = |&routine: &Addr| {
        facts.function_body(story, routine).is_some_and(|body| {
            body.iter().all(|&at| !must_run[at] && !is_watched[at] && story.effects(at).control != Control::Fail)
        })
    };
    let idle_recursions: HashSet<Addr> = facts.proven.ending_recursions.iter().copied().filter(is_idle).collect();
    // Depth first, so that each instruction is settled after those that it leads to.
    let mut stack: Vec<Addr> = story.ops.iter().rev().map(|(at, _)| at).filter(|&at| facts.is_reachable[at]).collect();
    while let Some(&at) = stack.last() {
        let (mut control, next) = (story.effects(at).control, [at.next()]);
        let mut ways = if must_run[at] || !may_be_passed(control) { &[] } else { facts.successors(at) };
        if matches!(control, Control::Call(routine) if idle_recursions.contains(&routine)) && !ways.is_empty() {
            (control, ways) = (Control::Next, &next);
        }
        if visits[at] == Visit::New {
            visits[at] = Visit::Open;
            stack.extend(ways.iter().filter(|&&to| visits[to] == Visit::New));
            continue;
        }
        stack.pop();
        if visits[at] != Visit::Open {
            continue;
        }
        // A way that is still open leads round a loop, and has no anchor yet.
        let anchor = |to: Addr| if let Visit::Done(anchor) = visits[to] { Some(anchor) } else { None };
        let anchors: Option<Vec<Addr>> = ways.iter().map(|&to| anchor(to)).collect();
        slice[at] = match (control, anchors.as_deref().unwrap_or_default()) {
            (_, []) => None,
            (Control::Call(routine), _) => anchor(routine).is_some_and(is_plain_return).then(|| at.next()),
            (_, [_]) => Some(ways[0]),
            (_, all @ &[first, ..]) => {
                let are_one = all.iter().all(|&it| it == first) || all.iter().all(|&it| is_plain_return(it));
                are_one.then_some(first)
            }
        }
        .filter(|to| to.index() < story.ops.len());
        visits[at] = Visit::Done(slice[at].filter(|_| !is_watched[at]).and_then(anchor).unwrap_or(at));
    }
    slice
}

/// Whether it leaves the calls, the threads and the options as they are, at least by the time that play goes on from it.
fn may_be_passed(control: Control) -> bool {
    use Control::{Branch, Call, Jump, Next, Switch, Unanswered};
    matches!(control, Next | Jump(_) | Branch(..) | Unanswered(_) | Switch(..) | Call(_))
}
