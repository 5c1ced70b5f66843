//! Proves that the lines, endings and faults which play has not met can never be. Each has its own
//! [attempts](super::refine), and each that is proved spares the others a guess.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::focus::{Focus, Sources};
use super::guards::Guards;
use super::precision::Precision;
use super::refine::{Attempt, Outcome};
use super::suspects::{Suspects, Target, Witness};
use crate::analysis::{Analysis, Proven};
use crate::check::limits::Budget;
use crate::source::Span;
use crate::story::{Addr, Compiled, Control, List};

/// How many bits several attempts may have between them to share a round, at first. They get more for as long as a round
/// takes no more than so many times the first, or this much work.
const FIRST_ROOM: usize = 12;
const CHEAP_MULTIPLE: u64 = 3;
const CHEAP_ROUND: u64 = 1_500_000;

/// What play has met, besides the instructions that the slice no longer watches.
pub(in crate::check) struct Met {
    pub endings: Vec<Addr>,
    pub faults: BTreeSet<Span>,
}

/// An attempt, and what it is to rule out.
type Task = (Attempt, BTreeSet<Target>);

/// What a round has shown.
struct Findings {
    might_run: List<Addr, bool>,
    may_happen: BTreeSet<Target>,
    /// For each task that has shared it.
    suspects: Vec<BTreeMap<Target, Suspects>>,
}

struct Prover<'a> {
    sources: Sources<'a>,
    guards: Guards,
    open: BTreeSet<Target>,
    tasks: Vec<Task>,
    /// The bits that every attempt has, and how many more a shared round may have.
    least_cost: usize,
    room: usize,
    /// The work of the first round.
    least_work: Option<u64>,
}

/// Adds to what is `proven`, and tells whether nothing is left that play has not met. It gives up once it has proved
/// nothing for as much work as it has `patience` for.
pub(super) fn rule_out(
    precision: &mut Precision<'_>,
    met: &Met,
    proven: &mut Proven,
    patience: u64,
    whole: &Budget<'_>,
) -> bool {
    let (question, analysis) = (precision.question, precision.analysis);
    let sources = Sources::new(question.story, analysis, &precision.capacities, whole);
    let (open, least) = (unmet(question.story, analysis, met, proven), sources.least(|_| false));
    let mut prover = Prover {
        guards: Guards::new(question, analysis),
        least_cost: sources.cost(&least.slots),
        tasks: vec![(Attempt::new(least), open.clone())],
        room: FIRST_ROOM,
        least_work: None,
        sources,
        open,
    };
    let mut budget = whole.clone();
    while let Some((joint, batch)) = prover.next_batch().filter(|_| budget.poll().is_ok()) {
        let (were_open, is_first) = (prover.open.len(), prover.least_work.is_none());
        prover.round(joint, batch, precision, proven, &budget);
        if let Some(least_work) = prover.least_work.filter(|_| is_first || prover.open.len() < were_open) {
            budget = whole.at_most(patience.max(CHEAP_MULTIPLE * least_work));
        }
    }
    prover.open.is_empty()
}

fn unmet(story: &Compiled, analysis: &Analysis, met: &Met, proven: &Proven) -> BTreeSet<Target> {
    let mut targets = BTreeSet::new();
    for (at, effects) in story.all_effects().filter(|&(at, _)| analysis.is_reachable[at] && proven.might_run[at]) {
        let may_fail = analysis.may_fail(at) || matches!(effects.control, Control::Fail | Control::Broken(_));
        targets.extend(analysis.is_watched(at).then_some(Target::Runs(at)));
        targets.extend((effects.control == Control::End && !met.endings.contains(&at)).then_some(Target::Ends(at)));
        targets.extend((may_fail && !met.faults.contains(&story.spans[at])).then_some(Target::Fails(at)));
    }
    targets
}

impl Prover<'_> {
    /// The task whose turn it is and all that fit in with it, and one attempt for them all.
    fn next_batch(&mut self) -> Option<(Attempt, Vec<Task>)> {
        let Prover { sources, open, tasks, .. } = self;
        tasks.iter_mut().for_each(|(_, targets)| targets.retain(|target| open.contains(target)));
        tasks.retain(|(_, targets)| !targets.is_empty());
        tasks.sort_by_cached_key(|(attempt, _)| Reverse(attempt.rank(sources)));
        let first = tasks.pop()?;
        let (mut joint, mut batch) = (first.0.clone(), vec![first]);
        tasks.reverse();
        batch.extend(tasks.extract_if(.., |(other, _)| {
            let cost = sources.cost(joint.focus.slots.union(&other.focus.slots));
            let fits = !joint.is_greedy && !other.is_greedy && cost <= self.least_cost + self.room;
            fits.then(|| joint.focus.add(&other.focus)).is_some()
        }));
        Some((joint, batch))
    }

    fn round(
        &mut self,
        mut joint: Attempt,
        mut batch: Vec<Task>,
        precision: &mut Precision<'_>,
        proven: &mut Proven,
        budget: &Budget<'_>,
    ) {
        let (Prover { sources, open, .. }, began) = (&*self, budget.work());
        let (abstraction, is_alone) =
            (joint.abstraction(sources, proven, false), self.tasks.is_empty() && batch.len() == 1);
        let outcome = joint.round(precision, abstraction, is_alone, budget, |round, sets| {
            let witness = Witness::new(round, sets);
            let findings = Findings {
                might_run: round.might_run(sources.story, sources.analysis, sets),
                may_happen: open.iter().copied().filter(|&target| witness.may_happen(target)).collect(),
                suspects: batch.iter().map(|(own, targets)| witness.suspects(sources, &own.focus, targets)).collect(),
            };
            sets.budget.check().map(|()| findings)
        });

        let (work, is_first) = (budget.work() - began, self.least_work.is_none());
        if let [(only, _)] = &mut batch[..] {
            *only = joint;
        } else {
            let is_cheap = work <= CHEAP_ROUND.max(CHEAP_MULTIPLE * self.least_work.unwrap_or(0));
            let (used, share) = (self.sources.cost(&joint.focus.slots) - self.least_cost, work / batch.len() as u64);
            self.room = if is_cheap { self.room + self.room / 2 + 1 } else { used * 2 / 3 };
            batch.iter_mut().for_each(|(attempt, _)| attempt.spent += share);
        }
        match outcome {
            Outcome::Done(findings) => {
                self.least_work.get_or_insert(work);
                self.learn(&findings, proven);
                for ((attempt, _), suspects) in batch.iter().zip(&findings.suspects) {
                    self.follow_thriftily(attempt, suspects);
                    if is_first || attempt.is_greedy {
                        self.follow_greedily(attempt, suspects);
                    }
                }
            }
            Outcome::Hopeless if batch.len() == 1 => {}
            Outcome::Again | Outcome::Hopeless => self.tasks.extend(batch),
        }
    }

    fn learn(&mut self, findings: &Findings, proven: &mut Proven) {
        proven.learn(&findings.might_run);
        self.open.retain(|&target| {
            let is_open = proven.might_run[target.at()] && findings.may_happen.contains(&target);
            proven.might_fail[target.at()] &= is_open || !matches!(target, Target::Fails(_));
            is_open
        });
    }

    /// Each target that is still open gets an attempt that tracks a little more, if there is any more.
    fn follow_thriftily(&mut self, attempt: &Attempt, suspects: &BTreeMap<Target, Suspects>) {
        let mut indices: HashMap<Focus, usize> = HashMap::default();
        for (&target, suspects) in suspects.iter().filter(|(it, _)| !attempt.is_greedy && self.open.contains(it)) {
            let mut next = attempt.clone();
            suspects.narrow_down(target, &mut next.focus, &self.sources, &self.guards);
            if next.focus != attempt.focus {
                let index = *indices.entry(next.focus.clone()).or_insert(self.tasks.len());
                self.tasks.extend((index == self.tasks.len()).then(|| (next, BTreeSet::new())));
                self.tasks[index].1.insert(target);
            }
        }
    }

    fn follow_greedily(&mut self, attempt: &Attempt, suspects: &BTreeMap<Target, Suspects>) {
        let (mut next, open) = (attempt.greedy(), suspects.iter().filter(|(target, _)| self.open.contains(target)));
        let places: BTreeSet<_> = open.clone().flat_map(|(_, suspects)| &suspects.all).collect();
        places.into_iter().for_each(|place| next.focus.add(&self.sources.of(place)));
        if next.focus != attempt.focus {
            self.tasks.push((next, open.map(|(&target, _)| target).collect()));
        }
    }
}
