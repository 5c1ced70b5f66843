//! Finds the points of no return: the inputs that lead from a state with a way out to a prompt with none.
//!
//! A state is doomed only if the search backwards comes to it neither from a way out nor from anything unknown. So a trap
//! is real even where the graph is not whole.

use std::collections::BTreeMap;

use super::faults::Explored;
use super::graph::{Direction, Edge, EventKind, Step};
use super::paths::{Pathfinder, Rings, Target};
use super::reach::Reach;
use super::sets::{Set, Sets};
use crate::check::limits::Stopped;
use crate::check::survey::{Fatal, MOST_WALKTHROUGHS, Question, Route};

/// What leads into a trap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Input(Fatal),
    /// A new conversation at this node. It is a start of its own, however the last one ended.
    Sequel(usize),
}

/// Adds the traps among the states that come before any goal. It is `false` if one did not replay.
pub(super) fn find(
    question: &Question<'_>,
    explored: &mut Explored<'_>,
    before_goals: Option<Vec<Set>>,
    traps: &mut Vec<(Fatal, Route)>,
    sets: &Sets<'_>,
) -> Result<bool, Stopped> {
    let exits = exits(question, explored, sets)?;
    let (graph, reach) = (&explored.graph, Reach::new(&explored.graph, sets));
    let is_goal = |node: usize| question.goals.contains(&graph.nodes[node].addr);
    let reachable = before_goals.unwrap_or_else(|| explored.paths.reachable.clone());
    let (hopeful, rest) = reach.backward(&reachable, |node| exits[node].clone(), |_| true)?;
    let (_, doomed) =
        reach.backward(&rest, |node| graph.nodes[node].states_with(EventKind::is_open, sets), |_| true)?;

    // A way to a trap must not pass a goal.
    let mut short_of_goals = Pathfinder::new(
        (0..).zip(&reachable).map(|(node, all)| if is_goal(node) { Set::Empty } else { all.clone() }).collect(),
    );
    let paths = if question.goals.is_empty() { &mut explored.paths } else { &mut short_of_goals };
    // The doomed prompts, and the states that can come to one within their turn.
    let mut falling = Rings::new(Direction::Backward);
    let stuck = graph.nodes.iter().zip(&doomed).map(|(node, states)| sets.and(states, &node.prompts));
    falling.grow(stuck.enumerate(), graph, &paths.reachable, sets)?;

    let mut brinks: BTreeMap<Cause, (Vec<Target>, Vec<&Edge>)> = BTreeMap::new();
    for edge in graph.edges.iter().filter(|edge| !is_goal(edge.from)) {
        let (cause, sources) = match edge.step {
            Step::Pick(choice, _) => (Cause::Input(Fatal::Option(choice)), &hopeful[edge.from]),
            Step::Input(input, _) => (Cause::Input(input), &hopeful[edge.from]),
            Step::Begin(_) => (Cause::Sequel(edge.to), &reachable[edge.from]),
            Step::Silent | Step::Outcome(..) => continue,
        };
        let states = sets.and(&edge.image(&falling.seen(edge.to), Direction::Backward, sets), sources);
        if !states.is_empty() {
            let (targets, edges) = brinks.entry(cause).or_default();
            targets.push(Target { node: edge.from, states, step: edge.step.clone() });
            edges.push(edge);
        }
    }

    // Goes on from a falling state to its prompt, and plays the whole way.
    let mut fall = |start, mut steps: Vec<Step>, node: usize, state: &Set, input: Option<Fatal>| {
        steps.extend(falling.trace((node, state.pick()?), graph, sets)?.0);
        let (route, prompt) = explored.replayer.play(start, &steps, sets.budget)?;
        prompt.ok().map(|prompt| (input.unwrap_or(Fatal::Start(prompt)), route))
    };
    let mut all_replay = true;
    let mut add = |trap: Option<(Fatal, Route)>| {
        sets.budget.check()?;
        all_replay &= trap.is_some();
        traps.extend(trap.filter(|new| traps.iter().all(|known| known.0 != new.0)));
        Ok(())
    };
    for start in graph.starts.iter().filter(|start| sets.overlap(&start.state, &falling.seen(start.node))) {
        add(fall(start.block, Vec::new(), start.node, &start.state, None))?;
    }
    for (count, (cause, (targets, edges))) in brinks.into_iter().enumerate() {
        let input = if let Cause::Input(input) = cause { Some(input) } else { None };
        if let Some(input) = input.filter(|_| count >= MOST_WALKTHROUGHS) {
            add(Some((input, Route::default())))?;
            continue;
        }
        add(paths.find(&targets, graph, sets).and_then(|path| {
            let (edge, last) = (edges[path.target], sets.only(&path.end.1, &graph.nodes[path.end.0].bits));
            fall(path.start, path.steps, edge.to, &edge.image(&last, Direction::Forward, sets), input)
        }))?;
    }
    sets.budget.check()?;
    Ok(all_replay)
}

/// Each node's states that get the player out. With no goals, a fault does: it is reported for itself.
fn exits(question: &Question<'_>, explored: &Explored<'_>, sets: &Sets<'_>) -> Result<Vec<Set>, Stopped> {
    let nodes = explored.graph.nodes.iter();
    if !question.goals.is_empty() {
        return Ok(nodes.map(|node| question.goals.contains(&node.addr).into()).collect());
    }
    let stops =
        nodes.map(|node| node.states_with(|kind| matches!(kind, EventKind::Ends(_) | EventKind::Fails(_)), sets));
    Ok(stops.zip(explored.endless(sets)?).map(|(stops, endless)| sets.or(&stops, &endless)).collect())
}
