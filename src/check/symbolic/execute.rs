//! Runs all of a node's states at once, up to the next nodes. This is the second reading of the instructions, after the
//! machine's, and property tests hold it to the first.

use super::encoding::Field;
use super::executor::{Executor, Summary};
use super::graph::{EventKind, Step};
use super::state::{Context, NodeFields, Place, State};
use super::term::{Missing, Term};
use crate::check::limits::Stopped;
use crate::story::{Addr, Control, Id, Language, NameId, Op, Pair, Purpose, SwitchId, Text, ThingId, VarId};

/// Only visits that never come back nest deeper, and each depth would need a copy of the graph.
const DEEPEST_CALL: usize = 16;

/// Why there is no graph.
pub(super) enum Halt {
    Stopped,
    /// The story needs the explicit search.
    Declined,
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Halt {
        Halt::Stopped
    }
}

/// Follows the states through at most one step that they do not decide, so that each edge is a function of the state.
pub(super) fn summarise<'a>(
    context: &'a Context<'a>,
    place: &Place,
    fields: &'a NodeFields,
) -> Result<Summary<'a>, Halt> {
    let mut silent = Executor::new(context, Step::Silent);
    silent.execute(place, State::new(context, fields))?;
    silent.run()?;
    let (mut summary, moves) = silent.finish();
    for (step, place, state) in moves {
        let mut executor = Executor::new(context, step.clone());
        executor.go(None, place.clone(), state.clone());
        executor.run()?;
        if executor.has_offered {
            // A node before a menu needs no bits for its options, so the edge ends just after the step.
            summary.arrivals.push((step, place, state));
        } else {
            let (rest, _) = executor.finish();
            summary.arrivals.extend(rest.arrivals);
            summary.events.extend(rest.events);
        }
    }
    Ok(summary)
}

impl<'a> Executor<'a> {
    fn run(&mut self) -> Result<(), Halt> {
        while let Some((place, state)) = self.pop() {
            self.execute(&place, state)?;
            self.context.sets.budget.spend(8)?;
            if self.has_offered && self.step != Step::Silent {
                break;
            }
        }
        Ok(())
    }

    fn execute(&mut self, place: &Place, state: State<'a>) -> Result<(), Halt> {
        let story = self.context.story;
        if place.at().index() >= story.ops.len() {
            return Ok(());
        }
        let effects = story.effects(place.at());
        if effects.script().is_some_and(|it| story[it].language == Language::Lua) || place.calls().len() > DEEPEST_CALL
        {
            return Err(Halt::Declined);
        }
        if let Some(state) = self.decide_games_variables(place, state) {
            self.note_running(place.at(), &state);
            if let Some((to, state)) = self.instruction(place, state) {
                self.go(Some(place), to, state);
            }
        }
        Ok(())
    }

    /// Gives the states that go straight on. Any others it has sent on their way, or noted as an event.
    fn instruction(&mut self, place: &Place, mut state: State<'a>) -> Option<(Place, State<'a>)> {
        let (Context { story, analysis, sets, .. }, at, calls) = (self.context, place.at(), place.calls());
        let visit = || calls.iter().rposition(|&call| matches!(story.effects(call).control, Control::Visit(_)));
        let back_from = |depth: usize| Place::new(&calls[..depth], calls[depth].next());
        let mut to = place.next();
        match story[at] {
            Op::Say(line) => {
                state = self.show(at, story[line].speaker, state)?;
                state = self.show(at, story[line].text, state)?;
            }
            Op::Compose(variable, line) if analysis.demand_on_stored(at, variable).matters() => {
                state = self.assign(at, variable, state.spell(at, story[line].text), state)?
            }
            Op::Compose(variable, line) => {
                state = self.assign(at, variable, state.try_showing(at, story[line].text), state)?
            }
            Op::Echo(_) | Op::Cue(_) | Op::SkipsTo(_) => {}

            Op::Set(variable, value) => state = self.assign(at, variable, state.evaluate(at, value), state)?,
            Op::Put(pair) => self.change_pair(at, pair, true, &mut state),
            Op::Remove(pair) => self.change_pair(at, pair, false, &mut state),
            Op::Forget(group) => {
                for field in state.fields(Field::Pair(ThingId(0), NameId(0))..) {
                    if matches!(field, Field::Pair(thing, _) if story[thing].group == group) {
                        state.set(field, Term::constant(false));
                    }
                }
            }
            Op::Run(script) if story[script].purpose == Purpose::Statement => {
                state = self.run_games_code(place, &story[script], state)?
            }
            Op::CallHost(call) if story[call].unbound.is_some() => return self.stop(Missing::Unknown, at, state),
            Op::Draw(..) | Op::CallHost(_) | Op::Run(_) => state = self.consult(place, state)?,

            Op::Jump(target) => to = place.moved(target),
            Op::JumpUnless(condition, target) => {
                let condition = state.evaluate(at, condition);
                state = self.without(condition.absent(), at, state)?;
                if let Some(state) = state.within(&condition.truth(false, sets)) {
                    self.go(Some(place), place.moved(target), state);
                }
                state = state.within(&condition.truth(true, sets))?;
            }
            Op::Switch(variable, table) => {
                self.switch(place, variable, table, &state);
                return None;
            }
            Op::Call(target) | Op::Visit(target) => to = Place::new(&place.0, target),
            Op::Return => to = calls.len().checked_sub(1).map_or(to, back_from),
            Op::Unwind { visits_too } => {
                to = Place::new(&calls[..visit().filter(|_| !visits_too).map_or(0, |depth| depth + 1)], at.next())
            }
            Op::End if let Some(depth) = visit() => to = back_from(depth),
            Op::End => {
                self.end(place, state);
                return None;
            }
            Op::Broken(_) | Op::Fail(_) => return self.stop(Missing::Error, at, state),

            Op::Offer(choice) if story[choice].keeps.is_none() => {
                self.has_offered = true;
                state = self.show(at, story[story[choice].line].text, state)?;
                state.set(Field::Pending(choice), Term::constant(true));
            }
            Op::Ask(menu) => {
                self.ask(place, &story[menu], state);
                return None;
            }
            Op::Command(commands) => {
                self.command(place, &story[commands], state);
                return None;
            }
            Op::Read(variable) => {
                self.read(place, variable, state);
                return None;
            }
            Op::Output(_) | Op::Captured(_) | Op::Seed(_) | Op::Offer(_) | Op::Withhold(_) => {
                return self.stop(Missing::Unknown, at, state);
            }
            Op::CallKeeping(..) | Op::ReturnTo(_) | Op::Fork(..) | Op::Join => {
                return self.stop(Missing::Unknown, at, state);
            }
        }
        Some((to, state))
    }

    fn stop<T>(&mut self, why: Missing, at: Addr, state: State<'a>) -> Option<T> {
        self.note(state.guard, if why == Missing::Error { EventKind::Fails(at) } else { EventKind::Unknown });
        None
    }

    fn show(&mut self, at: Addr, text: Text, state: State<'a>) -> Option<State<'a>> {
        self.without(state.try_showing(at, text).absent(), at, state)
    }

    fn assign(&mut self, at: Addr, variable: VarId, value: Term, state: State<'a>) -> Option<State<'a>> {
        let mut state = self.without(value.absent(), at, state)?;
        state.set(Field::Variable(variable), Term(value.present().cloned().collect()));
        Some(state)
    }

    fn switch(&mut self, place: &Place, variable: VarId, table: SwitchId, state: &State<'a>) {
        let story = self.context.story;
        for (when, leaf) in state.variable(place.at(), variable).present() {
            let Some(mut state) = state.within(when) else { continue };
            let target = story[table].get(&leaf.name(story)).copied();
            // Each branch would otherwise go through all the names again whenever it reads the variable.
            if target.is_some() {
                state.set(Field::Variable(variable), Term::of(leaf.clone()));
            }
            self.go(Some(place), place.moved(target.unwrap_or(place.at().next())), state);
        }
    }

    fn change_pair(&self, at: Addr, pair: Pair, is_put: bool, state: &mut State<'a>) {
        let Context { analysis, sets, .. } = self.context;
        if !analysis.thing_matters(pair.thing) {
            return;
        }
        for (when, field) in state.pairs(at, pair) {
            let before = state.holds(field);
            let after = if is_put { sets.or(&before, &when) } else { sets.minus(&before, &when) };
            if after != before && sets.overlap(&when, &state.guard) {
                state.set(field, Term::flag(after, sets));
            }
        }
    }
}
