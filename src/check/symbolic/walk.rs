//! Runs all of a node's states at once up to the next nodes. This is the second reading of the instructions, after the machine's.

use std::collections::BTreeMap;

use super::graph::{Event, Happening, Step};
use super::layout::Field;
use super::sets::Set;
use super::term::{Atom, Term};
use super::values::{Context, Known, Thread};
use crate::check::limits::Stopped;
use crate::story::{Addr, ChoiceId, Id, Language, NameId, Op, Pair, Purpose, Scope, Slot, ThingId, Value};

/// Only visits that never come back nest deeper, and each depth would need a copy of the graph.
const DEEPEST_CALL: usize = 16;
/// Where what has been worked out takes more nodes than this, the rest is left to another edge.
const LARGEST_THREAD: usize = 4096;

/// The pending calls, and then the next instruction.
pub(super) type Place = Vec<Addr>;

/// Why there is no graph.
pub(super) enum Halt {
    Spent,
    /// The story needs the explicit search.
    Unsuited,
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Halt {
        Halt::Spent
    }
}

/// What a node's states come to.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub arrivals: Vec<(Step, Place, Thread<'a>)>,
    pub events: Vec<Event>,
    pub prompts: Vec<Set>,
}

/// Follows the states through at most one step that they do not decide, so that each edge is a function of the state.
pub(super) fn outline<'a>(context: &'a Context<'a>, place: &Place, known: &'a Known) -> Result<Outline<'a>, Halt> {
    let mut first = Walk::new(context, Step::Silent);
    first.run(place, Thread::new(context, known))?;
    first.finish()?;
    let mut outline = first.outline;
    for (step, place, thread) in first.branches {
        let mut walk = Walk::new(context, step.clone());
        walk.go(&[], place.clone(), thread.clone());
        walk.finish()?;
        if walk.has_met_a_menu {
            outline.arrivals.push((step, place, thread));
        } else {
            outline.arrivals.extend(walk.outline.arrivals);
            outline.events.extend(walk.outline.events);
        }
    }
    Ok(outline)
}

pub(super) fn is_live(context: &Context<'_>, place: &[Addr], field: Field) -> bool {
    let slot = match field {
        Field::Variable(variable) => Slot::Variable(variable),
        Field::Pair(thing, _) => Slot::Thing(thing),
        Field::Pending(_) => return true,
    };
    let next = |(index, &at): (usize, &Addr)| if index + 1 < place.len() { at.next() } else { at };
    place.iter().enumerate().map(next).any(|at| context.analysis.live.has(at, slot))
}

pub(super) struct Walk<'a> {
    pub context: &'a Context<'a>,
    /// The step that has been taken. If there is none yet, the steps that come up go to `branches`.
    pub step: Step,
    /// By rank, so that all the threads that come to a place are joined before any goes on.
    due: BTreeMap<Vec<u32>, (Place, Vec<Thread<'a>>)>,
    arrived: BTreeMap<Place, Vec<Thread<'a>>>,
    pub branches: Vec<(Step, Place, Thread<'a>)>,
    /// A node before a menu needs no bits for its options, so a step that leads to one is not followed.
    has_met_a_menu: bool,
    pub outline: Outline<'a>,
}

impl<'a> Walk<'a> {
    fn new(context: &'a Context<'a>, step: Step) -> Self {
        let (due, arrived, branches, outline) = Default::default();
        Self { context, step, due, arrived, branches, has_met_a_menu: false, outline }
    }

    fn finish(&mut self) -> Result<(), Halt> {
        let context = self.context;
        while let Some((_, (place, threads))) = self.due.pop_first().filter(|_| !self.has_met_a_menu) {
            let is_join = threads.len() > 1;
            match Thread::join(threads, |field| is_live(context, &place, field)) {
                Some(thread) if is_join && self.is_unwieldy(&place, &thread) => self.arrive(place, thread),
                Some(thread) => self.run(&place, thread)?,
                None => {}
            }
            context.sets.spend(8)?;
        }
        for (place, threads) in std::mem::take(&mut self.arrived) {
            let joined = Thread::join(threads, |field| is_live(context, &place, field));
            self.outline.arrivals.extend(joined.map(|thread| (self.step.clone(), place, thread)));
        }
        Ok(())
    }

    /// Temporaries and pending options would be far from what they depend on, so a thread that has any goes on.
    fn is_unwieldy(&self, place: &Place, thread: &Thread<'a>) -> bool {
        let is_fleeting = |field: Field| match field {
            Field::Variable(variable) => self.context.story[variable].scope == Scope::Temporary,
            _ => matches!(field, Field::Pending(_)),
        };
        thread.states.size() + thread.written.values().map(|term| term.size()).sum::<usize>() > LARGEST_THREAD
            && !(thread.written.iter()).any(|(&field, term)| {
                is_fleeting(field) && term.constant().is_none() && is_live(self.context, place, field)
            })
    }

    pub fn arrive(&mut self, place: Place, thread: Thread<'a>) {
        self.arrived.entry(place).or_default().push(thread);
    }

    pub fn go(&mut self, from: &[Addr], to: Place, thread: Thread<'a>) {
        let (regions, rank) = (self.context.regions, self.context.regions.rank(&to));
        if rank <= regions.rank(from) || to.last().is_some_and(|&at| regions.cuts(at)) {
            return self.arrive(to, thread);
        }
        self.due.entry(rank).or_insert((to, Vec::new())).1.push(thread);
    }

    pub fn note(&mut self, when: Set, what: Happening) {
        if !when.is_empty() {
            self.outline.events.push(Event { when, step: self.step.clone(), what });
        }
    }

    /// Notes the cases that are no value, and gives the thread without them.
    pub fn unless_troubled(
        &mut self,
        at: Addr,
        mut thread: Thread<'a>,
        troubles: impl IntoIterator<Item = (Set, Atom)>,
    ) -> Option<Thread<'a>> {
        let Context { story, analysis, sets, .. } = self.context;
        let is_text = |(_, atom): &(Set, Atom)| matches!(atom, Atom::Known(Value::String(_)));
        // The code that stands in for a failed instruction fails too, unless it can read a number from a text.
        let may_recover = story.fallbacks.contains_key(&at)
            && (analysis.reads(at))
                .any(|slot| matches!(slot, Slot::Variable(id) if thread.variable(at, id).0.iter().any(is_text)));
        for (when, atom) in troubles {
            let what = if atom == Atom::Failed && !may_recover { Happening::Fails(at) } else { Happening::Unknown };
            self.note(sets.and(&when, &thread.states), what);
            thread.states = sets.minus(&thread.states, &when);
        }
        (!thread.states.is_empty()).then_some(thread)
    }

    fn run(&mut self, place: &Place, thread: Thread<'a>) -> Result<(), Halt> {
        let Context { story, analysis, sets, .. } = *self.context;
        let Some((&at, calls)) = place.split_last().filter(|(at, _)| at.index() < story.ops.len()) else {
            return Ok(());
        };
        let Some(mut thread) = self.decide_games_variables(place, thread) else { return Ok(()) };
        match self.outline.events.last_mut() {
            Some(Event { when, what: Happening::Runs(all), .. }) if *when == thread.states => all.push(at),
            _ => self.note(thread.states.clone(), Happening::Runs(vec![at])),
        }
        let to = |next: Addr| [calls, &[next]].concat();
        let visit = || calls.iter().rposition(|&call| matches!(story[call], Op::Visit(_)));
        let back_from = |depth: usize| [&calls[..depth], &[calls[depth].next()]].concat();
        let wants_words = |variable| analysis.demand_on_stored(at, variable).matters();
        let (mut next, mut worked_out) = (Some(to(at.next())), Vec::new());
        match story[at] {
            Op::Say(line) => {
                worked_out.extend([story[line].speaker, story[line].text].map(|text| thread.render(at, text, false)))
            }
            Op::Echo(_) | Op::Cue(_) | Op::SkipsTo(_) => {}
            Op::Output(_)
            | Op::Captured(_)
            | Op::Seed(_)
            | Op::CallKeeping(..)
            | Op::ReturnTo(_)
            | Op::Fork(..)
            | Op::Join
            | Op::Fail(_)
            | Op::Withhold(_) => {}
            Op::Compose(variable, _) | Op::Set(variable, _) => {
                let term = match story[at] {
                    Op::Compose(_, line) => thread.render(at, story[line].text, wants_words(variable)),
                    Op::Set(_, value) => thread.evaluate(at, value),
                    _ => Term::default(),
                };
                let Some(mut thread) = self.unless_troubled(at, thread, term.troubles()) else { return Ok(()) };
                thread.set(
                    Field::Variable(variable),
                    Term(term.0.into_iter().filter(|case| case.1.is_value()).collect()),
                );
                self.go(place, to(at.next()), thread);
                return Ok(());
            }
            Op::Put(pair) => self.change_pair(at, pair, true, &mut thread),
            Op::Remove(pair) => self.change_pair(at, pair, false, &mut thread),
            Op::Forget(group) => {
                let fields = thread.fields_from(Field::Pair(ThingId(0), NameId(0)));
                let is_of_group =
                    |field: &Field| matches!(*field, Field::Pair(thing, _) if story[thing].group == group);
                fields.filter(is_of_group).collect::<Vec<_>>().into_iter().for_each(|field| thread.set(field, false));
            }
            Op::Run(script) if story[script].language == Language::Lua => return Err(Halt::Unsuited),
            Op::Run(script) if story[script].purpose == Purpose::Statement => {
                self.run_games_code(place, &story[script], thread);
                return Ok(());
            }
            Op::Draw(..) | Op::CallHost(_) | Op::Run(_) => {
                self.consult(place, thread);
                return Ok(());
            }

            Op::Jump(target) => next = Some(to(target)),
            Op::JumpUnless(condition, target) => {
                let term = thread.evaluate(at, condition);
                thread
                    .within(&term.truth(false, sets))
                    .into_iter()
                    .for_each(|thread| self.go(place, to(target), thread));
                thread
                    .within(&term.truth(true, sets))
                    .into_iter()
                    .for_each(|thread| self.go(place, to(at.next()), thread));
                (next, worked_out) = (None, vec![term]);
            }
            Op::Switch(variable, table) => {
                for (when, name) in thread.names(at, variable) {
                    let Some(mut thread) = thread.within(&when) else { continue };
                    let target = story[table].get(&name).copied();
                    // Each branch would otherwise go through all the names again whenever it reads the variable.
                    if target.is_some() && name != NameId::NONE {
                        thread.set(Field::Variable(variable), &*story[name]);
                    }
                    self.go(place, to(target.unwrap_or(at.next())), thread);
                }
                next = None;
            }
            Op::Call(_) | Op::Visit(_) if calls.len() >= DEEPEST_CALL => return Err(Halt::Unsuited),
            Op::Call(target) | Op::Visit(target) => next = Some([&place[..], &[target]].concat()),
            Op::Return => next = calls.len().checked_sub(1).map(back_from).or(next),
            Op::Unwind { visits_too } => {
                next = Some(
                    [&calls[..visit().filter(|_| !visits_too).map_or(0, |depth| depth + 1)], &[at.next()]].concat(),
                )
            }
            Op::End if let Some(depth) = visit() => next = Some(back_from(depth)),
            Op::End => {
                self.end(place, thread);
                return Ok(());
            }
            Op::Broken(_) => worked_out.push(Term::of(Atom::Failed)),

            Op::Offer(choice) => {
                self.has_met_a_menu = self.step != Step::Silent;
                worked_out.push(thread.render(at, story[story[choice].line].text, false));
                thread.set(Field::Pending(choice), true);
            }
            Op::Ask(_) | Op::Command(_) | Op::Read(_) => {
                self.prompt(place, thread);
                return Ok(());
            }
        }
        let thread =
            worked_out.iter().try_fold(thread, |thread, term| self.unless_troubled(at, thread, term.troubles()));
        next.zip(thread).into_iter().for_each(|(next, thread)| self.go(place, next, thread));
        Ok(())
    }

    fn change_pair(&self, at: Addr, pair: Pair, is_put: bool, thread: &mut Thread<'a>) {
        let Context { analysis, sets, .. } = self.context;
        for (when, field) in if analysis.thing_matters(pair.thing) { thread.pairs(at, pair) } else { Vec::new() } {
            let before = thread.holds(field);
            let after = if is_put { sets.or(&before, &when) } else { sets.minus(&before, &when) };
            if after != before && sets.meet(&when, &thread.states) {
                thread.set(field, Term::flag(after, sets));
            }
        }
    }

    /// The options that may be pending, each with its states.
    pub fn pending(thread: &Thread<'a>) -> Vec<(ChoiceId, Set)> {
        let offered =
            |field| if let Field::Pending(choice) = field { Some((choice, thread.holds(field))) } else { None };
        thread
            .fields_from(Field::Pending(ChoiceId(0)))
            .filter_map(offered)
            .filter(|(_, when)| !when.is_empty())
            .collect()
    }
}
