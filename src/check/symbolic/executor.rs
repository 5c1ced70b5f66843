//! The worklist of symbolic execution, which merges the states that come to one place before any goes on.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::field::{Field, Place};
use super::graph::{Event, EventKind, Gap, Step};
use super::sets::Set;
use super::state::{Context, State};
use super::term::{Leaf, Missing, Term};
use crate::story::{Addr, Scope, Slot, Value};

/// Where a merged state's diagrams have more nodes than this, the rest of the way is left to another edge.
const LARGEST_STATE: usize = 4096;
/// The same, after so many guesses. Each may double the diagram of an edge.
const MOST_GUESSES: usize = 8;

/// A state that has taken a step, and the place that it has come to.
pub(super) type Arrival<'a> = (Step, Place, State<'a>);

/// What a node's states come to.
#[derive(Default)]
pub(super) struct Summary<'a> {
    /// At the next nodes.
    pub arrivals: Vec<Arrival<'a>>,
    pub events: Vec<Event>,
    pub prompts: Vec<Set>,
    /// The branch that follows each [`Field::Guess`].
    pub guesses: Vec<Place>,
}

pub(super) struct Executor<'a> {
    pub context: &'a Context<'a>,
    /// The step that has been taken, if any.
    pub step: Step,
    /// The states that are yet to run, by the rank of their place.
    due: BTreeMap<Vec<u32>, (Place, Vec<State<'a>>)>,
    /// The states that have ended at a node.
    arrived: BTreeMap<Place, Vec<State<'a>>>,
    /// The steps that have come up while none was taken. Each gets an executor of its own.
    pub moves: Vec<Arrival<'a>>,
    /// Whether it has come to an option.
    pub has_offered: bool,
    pub summary: Summary<'a>,
}

impl<'a> Executor<'a> {
    pub fn new(context: &'a Context<'a>, step: Step) -> Self {
        let (due, arrived, moves, summary) = Default::default();
        Self { context, step, due, arrived, moves, has_offered: false, summary }
    }

    /// Sends the state on, without calls that it cannot come back to. It ends at a node if it has gone round a loop.
    pub fn go(&mut self, from: Option<&Place>, mut to: Place, mut state: State<'a>) {
        if self.context.is_ruled_out(to.at()) {
            return self.note(state.guard, EventKind::RuledOut);
        }
        if !to.frames().is_empty() && !self.context.calls.may_return(to.at()) && to.base(self.context.story) == 0 {
            state.drop_frames(0);
            to = Place::new(&[], to.at());
        }
        let (cuts, rank) = (self.context.cuts, self.context.cuts.rank(&to.0));
        if from.is_some_and(|from| rank <= cuts.rank(&from.0)) || to.at() == Place::ENDED {
            self.arrived.entry(to).or_default().push(state);
        } else {
            self.due.entry(rank).or_insert((to, Vec::new())).1.push(state);
        }
    }

    /// The state that is to run next.
    pub fn pop(&mut self) -> Option<(Place, State<'a>)> {
        loop {
            let (_, (place, states)) = self.due.pop_first()?;
            let state = State::merge(&states, &place);
            if !self.ends_here(&place, &state, states.len() > 1) {
                return Some((place, state));
            }
            self.arrived.entry(place).or_default().push(state);
        }
    }

    /// Options, threads and temporaries would take many bits, far from what they depend on. So a state that has any
    /// goes on if it may.
    fn ends_here(&self, place: &Place, state: &State<'a>, is_merged: bool) -> bool {
        let Context { story, question, cuts, crowded, has_last_layout, .. } = self.context;
        let needs_temporary = |(&field, term): (&Field, &Rc<Term>)| {
            matches!(field, Field::Variable(id) if story[id].scope == Scope::Temporary)
                && term.uniform().is_none()
                && self.context.is_live(place, field)
        };
        if cuts.has(place.at()) {
            return question.goals.contains(&place.at()) || !state.gathers_options(place);
        }
        if !is_merged || state.gathers_options(place) || state.written.iter().any(needs_temporary) {
            return false;
        }
        let size = || state.guard.size() + state.written.values().map(|term| term.size()).sum::<usize>();
        if !has_last_layout && size() > LARGEST_STATE {
            crowded.borrow_mut().insert(place.clone());
        }
        crowded.borrow().contains(place)
    }

    pub fn finish(mut self) -> (Summary<'a>, Vec<Arrival<'a>>) {
        for (place, states) in self.arrived {
            let state = State::merge(&states, &place);
            self.summary.arrivals.push((self.step.clone(), place, state));
        }
        (self.summary, self.moves)
    }

    /// Gives the state back if it may take a step. An edge has only one, so otherwise it ends at a node here.
    pub fn before_step(&mut self, place: &Place, state: State<'a>) -> Option<State<'a>> {
        if self.step.is_silent() {
            return Some(state);
        }
        self.arrived.entry(place.clone()).or_default().push(state);
        None
    }

    /// Splits the state by a new guess. Only a node makes guesses, so after a step it ends at a node here.
    pub fn guess(&mut self, place: &Place, state: State<'a>) -> Option<[Option<State<'a>>; 2]> {
        let (Context { layout, sets, .. }, count) = (self.context, self.summary.guesses.len());
        if count >= MOST_GUESSES && !state.gathers_options(place) {
            self.arrived.entry(place.clone()).or_default().push(state);
            return None;
        }
        let state = self.before_step(place, state)?;
        let Some(encoding) = layout.encoding(Field::Guess(count as u32)) else {
            self.note(state.guard, EventKind::Open(Gap::Unknown));
            return None;
        };
        self.summary.guesses.push(place.clone());
        let guess = encoding.read(sets);
        Some([true, false].map(|truth| state.within(&guess.truth(truth, sets))))
    }

    pub fn note(&mut self, when: Set, kind: EventKind) {
        if !when.is_empty() {
            self.summary.events.push(Event { when, step: self.step.clone(), kind });
        }
    }

    pub fn note_running(&mut self, at: Addr, state: &State<'a>) {
        match self.summary.events.last_mut() {
            Some(Event { when, kind: EventKind::Runs(all), .. }) if *when == state.guard => all.push(at),
            _ => self.note(state.guard.clone(), EventKind::Runs(vec![at])),
        }
    }

    /// As [`Executor::without`], but an abstraction goes on where the value is merely not known. It gives those states too.
    pub fn going_on(&mut self, term: &Term, at: Addr, state: State<'a>) -> Option<(State<'a>, Set)> {
        let Context { story, analysis, abstraction, sets, .. } = self.context;
        let may_go_on = abstraction.is_some() && !(analysis.may_fail(at) && story.fallbacks.contains_key(&at));
        let (untracked, rest): (Vec<_>, Vec<_>) =
            term.absent().partition(|(_, leaf)| may_go_on && leaf.missing() != Some(Missing::Error));
        let state = self.without(rest, at, state)?;
        let untracked = sets.any(untracked.into_iter().map(|(when, _)| when));
        if analysis.may_fail(at) {
            self.note(sets.and(&untracked, &state.guard), EventKind::MayFail(at));
        }
        Some((state, untracked))
    }

    /// Notes where a value is missing, and gives the rest of the state.
    pub fn without(
        &mut self,
        absent: impl IntoIterator<Item = (Set, Leaf)>,
        at: Addr,
        mut state: State<'a>,
    ) -> Option<State<'a>> {
        let Context { story, analysis, sets, .. } = self.context;
        for (when, leaf) in absent {
            // The code that stands in for a failed instruction fails too, unless it can read a number from a text.
            let is_text = |(_, leaf): &(Set, Leaf)| matches!(leaf, Leaf::Constant(Value::String(_)));
            let may_recover = story.fallbacks.contains_key(&at)
                && analysis.reads(at).filter_map(Slot::variable).any(|id| state.variable(at, id).0.iter().any(is_text));
            let kind = match leaf.missing() {
                Some(Missing::Error) if !may_recover => EventKind::Fails(at),
                Some(Missing::Vague) => EventKind::Open(Gap::Vague),
                _ => EventKind::Open(Gap::Unknown),
            };
            self.note(sets.and(&when, &state.guard), kind);
            state = state.within(&sets.not(&when))?;
        }
        Some(state)
    }
}
