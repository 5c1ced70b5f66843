//! Reads from a round what may happen in it, and which guesses are to blame for that.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::field::Place;
use super::focus::{Focus, Sources};
use super::graph::{Direction, EventKind};
use super::guards::Guards;
use super::round::Round;
use super::sets::{Set, Sets};
use crate::story::Addr;

/// A guard that is further from a target is no likelier than any other suspect.
const DEEPEST_GUARD: usize = 5;

/// Something that is to be proved never to happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Target {
    Runs(Addr),
    Ends(Addr),
    Fails(Addr),
}

impl Target {
    pub fn at(self) -> Addr {
        let (Target::Runs(at) | Target::Ends(at) | Target::Fails(at)) = self;
        at
    }
}

/// The places that may have had to do with an untracked value to let a target happen.
pub(super) struct Suspects {
    /// Those on the way to it, and on the way to where what is tracked is set.
    pub all: BTreeSet<Place>,
    /// Those that decide it at the last.
    direct: BTreeSet<Addr>,
}

impl Suspects {
    /// Adds the likeliest to the focus: those that decide the target, then its guards, and those of what is tracked.
    pub fn narrow_down(&self, target: Target, focus: &mut Focus, sources: &Sources<'_>, guards: &Guards) {
        let mut depths: HashMap<Addr, usize> = HashMap::default();
        for (first, at) in sources.lasting_writers(focus).map(|at| (1, at)).chain([(0, target.at())]) {
            for (guard, depth) in guards.of(at).zip(first..DEEPEST_GUARD) {
                depths.entry(guard).and_modify(|known| *known = depth.min(*known)).or_insert(depth);
            }
        }
        let nearest = guards.of(target.at()).next();
        let is_behind_it = |at| nearest.is_none_or(|nearest| guards.of(at).take(DEEPEST_GUARD).any(|it| it == nearest));
        let remoteness = |at| {
            let is_direct = self.direct.contains(&at) && is_behind_it(at);
            if is_direct { 0 } else { 2 * depths.get(&at).unwrap_or(&DEEPEST_GUARD) }
        };
        sources.grow(focus, &self.all, remoteness, 0);
    }
}

/// What happens in a round, and in which states of which nodes.
pub(super) struct Witness<'a> {
    round: &'a Round,
    sets: &'a Sets<'a>,
    happens: HashMap<Target, Vec<(usize, Set)>>,
    gaps: Vec<(usize, Set)>,
}

impl<'a> Witness<'a> {
    pub fn new(round: &'a Round, sets: &'a Sets<'a>) -> Self {
        let (mut happens, mut gaps) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let possible = &round.reachable.possible;
        for (node, event) in round.graph.events().filter(|(node, it)| sets.overlap(&it.when, &possible[*node])) {
            let mut note = |target| happens.entry(target).or_default().push((node, event.when.clone()));
            match event.kind {
                EventKind::Runs(ref all) => all.iter().copied().map(Target::Runs).for_each(note),
                EventKind::Ends(at) => note(Target::Ends(at)),
                EventKind::Fails(at) | EventKind::MayFail(at) => note(Target::Fails(at)),
                EventKind::RuledOut => {}
                EventKind::Open(_) => gaps.push((node, event.when.clone())),
            }
        }
        Self { round, sets, happens, gaps }
    }

    /// Beyond a gap, anything may.
    pub fn may_happen(&self, target: Target) -> bool {
        !self.gaps.is_empty() || self.happens.contains_key(&target)
    }

    pub fn suspects(
        &self,
        sources: &Sources<'_>,
        focus: &Focus,
        targets: &BTreeSet<Target>,
    ) -> BTreeMap<Target, Suspects> {
        let writings = sources.lasting_writers(focus).filter_map(|at| self.happens.get(&Target::Runs(at))).flatten();
        let is_exact = |at| sources.is_exact(at, focus);
        let shared = self.last_guesses(writings.chain(&self.gaps), is_exact);
        let own = |&target: &Target| {
            let (at, happenings) = (target.at(), self.happens.get(&target).into_iter().flatten());
            let mut all = self.last_guesses(happenings.clone(), is_exact);
            all.extend(shared.iter().cloned());
            all.extend((target == Target::Fails(at) && sources.analysis.may_fail(at)).then(|| Place(vec![at])));
            let direct = self.last_guesses(happenings, |_| false).iter().map(Place::at).chain([at]).collect();
            (target, Suspects { all, direct })
        };
        targets.iter().map(own).collect()
    }

    /// Follows each way back from these states until it depends on a guess that is not settled.
    fn last_guesses<'s>(
        &self,
        states: impl Iterator<Item = &'s (usize, Set)>,
        is_settled: impl Fn(Addr) -> bool,
    ) -> BTreeSet<Place> {
        let Round { graph, reachable, .. } = self.round;
        let (mut guesses, mut seen) = (BTreeSet::new(), HashSet::default());
        let mut pending: Vec<(usize, &Set)> = states.map(|(node, states)| (*node, states)).collect();
        while let Some((node, states)) = pending.pop() {
            let mut own = graph.nodes[node].guesses_in(states);
            own.retain(|place| !is_settled(place.at()));
            if own.is_empty() && seen.insert(node) {
                let arriving = graph.leaving(node, Direction::Backward);
                let taken = arriving.filter(|edge| !reachable.possible[edge.from].is_empty());
                pending.extend(taken.map(|edge| (edge.from, &edge.relation.pairs)));
            }
            guesses.extend(own);
            _ = self.sets.budget.spend(1 + states.size() as u64 / 16);
        }
        guesses
    }
}
