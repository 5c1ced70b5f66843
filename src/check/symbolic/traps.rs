//! Finds the points of no return: the inputs that lead from a state with a way out to a prompt with none.
//!
//! A state is doomed only if the search backwards comes to it neither from a way out nor from anything unknown, even
//! over loose edges. It is hopeful only if it gets out wherever loose edges land. So a trap is real even where the graph
//! is not whole.

use std::collections::BTreeMap;

use super::faults::{Doubt, Explored};
use super::graph::{Direction, Edge, EventKind, Graph, Step};
use super::paths::{Pathfinder, Rings, Target};
use super::reach::{Reach, Reachable};
use super::sets::{Set, Sets};
use crate::check::limits::Stopped;
use crate::check::survey::{Fatal, MOST_WALKTHROUGHS, Question, Route};
use crate::story::Addr;

/// What leads into a trap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// The start that has this index.
    Start(usize),
    Input(Fatal),
    /// A new conversation at this node. It is a start of its own, however the last one ended.
    Sequel(usize),
}

/// The edges of each cause, each with the states in which it leads into a trap.
type Brinks<'a> = BTreeMap<Cause, Vec<(&'a Edge, Set)>>;

/// Adds the traps among the states that play can reach before any goal.
pub(super) fn find(
    question: &Question<'_>,
    explored: &mut Explored<'_>,
    before_goals: &Reachable,
    traps: &mut Vec<(Fatal, Route)>,
    sets: &Sets<'_>,
) -> Result<Doubt, Stopped> {
    sets.budget.check()?;
    let (graph, reach, goals) = (&explored.graph, Reach::new(&explored.graph, sets), question.goals);
    let exits = exits(goals, explored, sets)?;
    let (maybe_hopeful, rest) = reach.backward(&before_goals.possible, |node| exits[node].clone(), |_| true)?;
    let (_, doomed) =
        reach.backward(&rest, |node| graph.nodes[node].states_with(EventKind::is_open, sets), |_| true)?;
    let (hopeful, doubted) = if graph.has_loose_edges() {
        reach.surely_backward(&before_goals.possible, |node| exits[node].clone(), |_| true, |_| false)?
    } else {
        (maybe_hopeful.clone(), rest)
    };

    // A way to a trap must not pass a goal.
    let short_of_goals = |states: &[Set]| -> Vec<Set> {
        let kept = |(node, states): (usize, &Set)| {
            if goals.contains(&graph.nodes[node].addr) { Set::Empty } else { states.clone() }
        };
        states.iter().enumerate().map(kept).collect()
    };
    let (sure, possible) = (short_of_goals(&before_goals.sure), short_of_goals(&before_goals.possible));
    let at_prompt = |states: &[Set], node: usize| sets.and(&states[node], &graph.nodes[node].prompts);
    // The doomed prompts, and the states that can come to one within their turn.
    let mut falling = Rings::new(Direction::Backward);
    falling.grow((0..sure.len()).map(|node| (node, at_prompt(&doomed, node))), graph, &sure, sets)?;
    let real = brinks(graph, |node| falling.seen(node), &hopeful, &sure, false, sets);

    let mut doubt = Doubt::None;
    if graph.has_loose_edges() {
        let suspected = suspected_brinks(graph, &possible, &doubted, &maybe_hopeful, sets)?;
        if suspected.keys().any(|cause| !real.contains_key(cause)) {
            doubt = Doubt::Blurred;
        }
    }

    let mut own_paths = Pathfinder::new(sure);
    let paths = if goals.is_empty() { &mut explored.paths } else { &mut own_paths };
    for (cause, edges) in real {
        let input = if let Cause::Input(input) = cause { Some(input) } else { None };
        if let Some(input) = input.filter(|_| traps.len() >= MOST_WALKTHROUGHS) {
            traps.push((input, Route::default()));
            continue;
        }
        let mut play_through = || {
            let (start, mut steps, node, state) = if let Cause::Start(index) = cause {
                let start = &graph.starts[index];
                (start.block, Vec::new(), start.node, start.state.clone())
            } else {
                let target = |(edge, states): &(&Edge, Set)| Target {
                    node: edge.from,
                    states: states.clone(),
                    step: edge.step.clone(),
                };
                let path = paths.find(&edges.iter().map(target).collect::<Vec<_>>(), graph, sets)?;
                let (edge, last) = (edges[path.target].0, sets.only(&path.end.1, &graph.nodes[path.end.0].bits));
                (path.start, path.steps, edge.to, edge.image(&last, Direction::Forward, sets))
            };
            steps.extend(falling.trace((node, state.pick()?), graph, sets)?.0);
            let (route, prompt) = explored.replayer.play(start, &steps, sets.budget)?;
            prompt.ok().map(|prompt| (input.unwrap_or(Fatal::Start(prompt)), route))
        };
        let trap = play_through();
        sets.budget.check()?;
        match trap {
            Some(trap) if traps.iter().any(|known| known.0 == trap.0) => {}
            Some(trap) => traps.push(trap),
            None => doubt = Doubt::Unconfirmed,
        }
    }
    sets.budget.check()?;
    Ok(doubt)
}

/// Whether no input but these may lead from a state that may get out to a prompt that is `doubted` to.
pub(super) fn are_all_among(
    known: &[Fatal],
    graph: &Graph,
    possible: &[Set],
    doubted: &[Set],
    sets: &Sets<'_>,
) -> Result<bool, Stopped> {
    let stops = |node: usize| {
        graph.nodes[node].states_with(|kind| kind.is_exit() || matches!(kind, EventKind::MayFail(_)), sets)
    };
    let (maybe_hopeful, _) = Reach::new(graph, sets).backward(possible, stops, |_| true)?;
    let suspected = suspected_brinks(graph, possible, doubted, &maybe_hopeful, sets)?;
    Ok(suspected.keys().all(|cause| matches!(cause, Cause::Input(input) if known.contains(input))))
}

fn suspected_brinks<'a>(
    graph: &'a Graph,
    possible: &[Set],
    doubted: &[Set],
    maybe_hopeful: &[Set],
    sets: &Sets<'_>,
) -> Result<Brinks<'a>, Stopped> {
    let at_prompt = |node: usize| sets.and(&doubted[node], &graph.nodes[node].prompts);
    let (may_fall, _) = Reach::new(graph, sets).backward(possible, at_prompt, |edge| !edge.step.is_input())?;
    Ok(brinks(graph, |node| may_fall[node].clone(), maybe_hopeful, possible, true, sets))
}

/// Each node's states that get the player out. With no goals, a fault does: it is reported for itself.
fn exits(goals: &[Addr], explored: &Explored<'_>, sets: &Sets<'_>) -> Result<Vec<Set>, Stopped> {
    let nodes = explored.graph.nodes.iter();
    if !goals.is_empty() {
        return Ok(nodes.map(|node| goals.contains(&node.addr).into()).collect());
    }
    let stops = nodes.map(|node| node.states_with(EventKind::is_exit, sets));
    Ok(stops.zip(explored.endless(sets)?.0).map(|(stops, endless)| sets.or(&stops, &endless)).collect())
}

fn brinks<'a>(
    graph: &'a Graph,
    falling: impl Fn(usize) -> Set,
    hopeful: &[Set],
    reachable: &[Set],
    counts_loose: bool,
    sets: &Sets<'_>,
) -> Brinks<'a> {
    let starts = graph.starts.iter().enumerate().filter(|(_, start)| sets.overlap(&start.state, &falling(start.node)));
    let mut brinks: Brinks<'a> = starts.map(|(index, _)| (Cause::Start(index), Vec::new())).collect();
    for edge in graph.edges.iter().filter(|edge| counts_loose || !edge.is_loose) {
        let (cause, hopeful) = match edge.step {
            Step::Pick(choice, _) => (Cause::Input(Fatal::Option(choice)), &hopeful[edge.from]),
            Step::Input(input, _) => (Cause::Input(input), &hopeful[edge.from]),
            Step::Begin(_) => (Cause::Sequel(edge.to), &Set::Full),
            Step::Silent | Step::Outcome(..) => continue,
        };
        let states = sets.and(&edge.image(&falling(edge.to), Direction::Backward, sets), hopeful);
        let states = sets.and(&states, &reachable[edge.from]);
        if !states.is_empty() {
            brinks.entry(cause).or_default().push((edge, states));
        }
    }
    brinks
}
