//! Reads the survey off the states that play can reach: what runs, what fails, and where no way out is left.

use std::collections::{BTreeMap, BTreeSet};

use super::closure::Closure;
use super::graph::{Direction, Edge, Graph, Happening, Node, Step};
use super::paths::{Path, Pathfinder, Spread, Target};
use super::replay::replay;
use super::sets::{Set, Sets};
use crate::check::limits::{Budget, Stopped};
use crate::check::survey::MOST_WALKTHROUGHS;
use crate::check::survey::{Fatal, Route, Routes, Survey};
use crate::source::Fault;
use crate::story::{Addr, BlockId, Compiled, Op};

/// A graph, with those of its states that are known to be reachable.
pub(super) struct Explored {
    pub graph: Graph,
    pub paths: Pathfinder,
}

/// A loop is reported at whichever of its jumps play is caught at, but its message names all of its lines.
fn is_same(a: &Fault, b: &Fault) -> bool {
    a.code == b.code && (a.span == b.span || (a.code == "endless-loop" && a.message == b.message))
}

impl Explored {
    /// Adds what runs, what ends the story and what fails. It is `false` if a fault did not replay.
    pub fn observe(&mut self, story: &Compiled, survey: &mut Survey, sets: &Sets<'_>) -> Result<bool, Stopped> {
        let mut endings: BTreeSet<Addr> = survey.endings.drain(..).collect();
        for (node, event) in self.graph.events() {
            let happens = || sets.meet(&event.when, &self.paths.reachable[node]) && sets.check().is_ok();
            match event.what {
                Happening::Runs(ref all) if all.iter().any(|&at| !survey.reached[at]) && happens() => {
                    all.iter().for_each(|&at| survey.reached[at] = true)
                }
                Happening::Ends(at) if !endings.contains(&at) && happens() => _ = endings.insert(at),
                _ => {}
            }
        }
        survey.endings.extend(endings);
        self.faults(story, &mut survey.faults, sets)
    }

    /// The reachable states in which something happens, by what `key` makes of it.
    pub fn targets<K: Ord>(&self, key: impl Fn(&Happening) -> Option<K>, sets: &Sets<'_>) -> BTreeMap<K, Vec<Target>> {
        let mut targets: BTreeMap<K, Vec<Target>> = BTreeMap::new();
        for (node, event) in self.graph.events() {
            let Some(key) = key(&event.what) else { continue };
            let states = sets.and(&event.when, &self.paths.reachable[node]);
            if !states.is_empty() {
                targets.entry(key).or_default().push(Target { node, states, step: event.step.clone() });
            }
        }
        targets
    }

    /// The states of the node in which one of these things happens.
    fn states_with(&self, node: usize, is_wanted: impl Fn(&Happening) -> bool, sets: &Sets<'_>) -> Set {
        let events = self.graph.nodes[node].events.iter().filter(|event| is_wanted(&event.what));
        sets.any(events.map(|event| event.when.clone()))
    }

    /// Adds the run-time errors and the endless loops. It is `false` if one of them did not replay.
    fn faults(&mut self, story: &Compiled, faults: &mut Vec<(Fault, Route)>, sets: &Sets<'_>) -> Result<bool, Stopped> {
        let errors = self.targets(|what| if let Happening::Fails(at) = what { Some(*at) } else { None }, sets);
        let mut all_replay = true;
        let mut add = |paths: &mut Pathfinder, graph: &Graph, targets: &[Target]| {
            match paths.find(targets, graph, sets).and_then(|path| replay(story, path.start, &path.steps)) {
                Some((_, Err(fault))) if faults.iter().any(|(known, _)| is_same(known, &fault)) => {}
                Some((route, Err(fault))) => faults.push((fault, route)),
                _ => all_replay = false,
            }
            sets.check()
        };
        errors.values().try_for_each(|targets| add(&mut self.paths, &self.graph, targets))?;
        self.endless(sets)?.chunks(1).try_for_each(|target| add(&mut self.paths, &self.graph, target))?;
        Ok(all_replay)
    }

    /// The states that never come to a prompt or an end, node by node.
    fn endless(&self, sets: &Sets<'_>) -> Result<Vec<Target>, Stopped> {
        let stops =
            |node: usize| sets.or(&self.graph.nodes[node].prompts, &self.states_with(node, Happening::stops, sets));
        let closure = Closure::new(&self.graph);
        let (_, endless) = closure.backward(&self.paths.reachable, stops, |edge| !edge.step.is_input(), sets)?;
        let targets = endless.into_iter().enumerate().filter(|(_, states)| !states.is_empty());
        Ok(targets.map(|(node, states)| Target { node, states, step: Step::Silent }).collect())
    }

    /// Adds the points of no return among the states that come before any goal. It is `false` if one did not replay.
    pub fn traps(
        &mut self,
        story: &Compiled,
        goals: &[Addr],
        before_goals: Option<Vec<Set>>,
        traps: &mut Vec<(Fatal, Route)>,
        sets: &Sets<'_>,
    ) -> Result<bool, Stopped> {
        let (graph, closure) = (&self.graph, Closure::new(&self.graph));
        let endless = if goals.is_empty() { self.endless(sets)? } else { Vec::new() };
        let mut exits: Vec<Set> = (0..graph.nodes.len())
            .map(|node| match goals.is_empty() {
                true => self.states_with(node, |what| matches!(what, Happening::Ends(_) | Happening::Fails(_)), sets),
                false => goals.contains(&graph.nodes[node].addr).into(),
            })
            .collect();
        endless.into_iter().for_each(|Target { node, states, .. }| exits[node] = sets.or(&exits[node], &states));
        // A way to a trap must not pass a goal.
        let short_of_goal =
            |(node, states): (&Node, &Set)| if goals.contains(&node.addr) { Set::Empty } else { states.clone() };
        let mut to_goals = before_goals
            .as_ref()
            .map(|states| Pathfinder::new(graph.nodes.iter().zip(states).map(short_of_goal).collect()));
        let reachable = before_goals.as_ref().unwrap_or(&self.paths.reachable);
        let (hopeful, rest) = closure.backward(reachable, |node| exits[node].clone(), |_| true, sets)?;
        // Where play leaves what is known, it may yet get out.
        let (_, doomed) =
            closure.backward(&rest, |node| self.states_with(node, Happening::is_open, sets), |_| true, sets)?;

        let mut sliding = Spread::new(Direction::Backward);
        let stuck = graph.nodes.iter().zip(&doomed).map(|(node, states)| sets.and(states, &node.prompts));
        sliding.widen(stuck.enumerate(), graph, &to_goals.as_ref().unwrap_or(&self.paths).reachable, sets)?;
        let mut fatal: BTreeMap<_, (Vec<Target>, Vec<&Edge>)> = BTreeMap::new();
        for edge in graph.edges.iter().filter(|edge| !goals.contains(&graph.nodes[edge.from].addr)) {
            let (input, sources) = match edge.step {
                Step::Input(input, _) => (Ok(input), &hopeful[edge.from]),
                // A new conversation is a start of its own, however the last one ended.
                Step::Begin(_) => (Err(edge.to), &reachable[edge.from]),
                Step::Silent | Step::Outcome(..) | Step::Setting(..) => continue,
            };
            let states = sets.and(&edge.follow(&sliding.seen(edge.to), Direction::Backward, sets), sources);
            if !states.is_empty() {
                let (targets, edges) = fatal.entry(input).or_default();
                targets.push(Target { node: edge.from, states, step: edge.step.clone() });
                edges.push(edge);
            }
        }

        let slide = |start: BlockId, mut steps: Vec<Step>, node: usize, state: &Set| {
            let (rest, _) = sliding.trace((node, state.pick()?), graph, sets)?;
            steps.extend(rest);
            replay(story, start, &steps).and_then(|(route, prompt)| Some((route, prompt.ok()?)))
        };
        let mut all_replay = true;
        for (start, node, only) in graph.starts.iter().filter(|(_, node, only)| sets.meet(only, &sliding.seen(*node))) {
            let trap = slide(*start, Vec::new(), *node, only).map(|(route, prompt)| (Fatal::Start(prompt), route));
            all_replay &= trap.is_some();
            traps.extend(trap.filter(|new| traps.iter().all(|known| known.0 != new.0)));
        }
        let paths = to_goals.as_mut().unwrap_or(&mut self.paths);
        for (input, (targets, edges)) in fatal {
            if let (Ok(input), MOST_WALKTHROUGHS..) = (input, traps.len()) {
                traps.push((input, Route::default()));
                continue;
            }
            let trap =
                paths.find(&targets, graph, sets).and_then(|Path { start, steps, target, end: (node, state) }| {
                    let only = sets.only(&state, &graph.nodes[node].bits);
                    slide(start, steps, edges[target].to, &edges[target].follow(&only, Direction::Forward, sets))
                });
            sets.check()?;
            all_replay &= trap.is_some();
            let trap = trap.map(|(route, prompt)| (input.unwrap_or(Fatal::Start(prompt)), route));
            traps.extend(trap.filter(|new| traps.iter().all(|known| known.0 != new.0)));
        }
        sets.check().map(|()| all_replay)
    }
}

/// Stands in while a survey is put together.
pub(super) struct NoRoutes;

impl Routes for NoRoutes {
    fn to(&mut self, _: &Compiled, _: &[Addr], _: &Budget<'_>) -> Option<Route> {
        None
    }
}

impl Routes for Explored {
    fn to(&mut self, story: &Compiled, targets: &[Addr], budget: &Budget<'_>) -> Option<Route> {
        let sets = Sets::new(budget);
        let is_target = |what: &Happening| match what {
            Happening::Runs(all) => all.iter().any(|at| story[*at] != Op::End && targets.contains(at)),
            Happening::Ends(at) => targets.contains(at),
            _ => false,
        };
        let targets = self.targets(|what| is_target(what).then_some(()), &sets).remove(&())?;
        let path = self.paths.find(&targets, &self.graph, &sets)?;
        Some(replay(story, path.start, &path.steps)?.0)
    }
}
