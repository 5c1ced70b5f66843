//! Runs all of a node's states at once, up to the next nodes. This is the second reading of the instructions, after the
//! machine's, and property tests hold it to the first.

use super::executor::{Executor, Summary};
use super::field::{Field, Offer, Place, Standing};
use super::graph::{EventKind, Gap, Step};
use super::sets::Set;
use super::state::{Context, NodeFields, State};
use super::term::{Leaf, Missing, Term};
use crate::analysis::Frame;
use crate::check::limits::Stopped;
use crate::story::{Addr, ChoiceId, Control, ExprId, Id, Op, Out, Pair, SwitchId, Text, VarId};

/// Follows the states through at most one step that they do not decide, so that each edge is a function of the state.
pub(super) fn summarise<'a>(
    context: &'a Context<'a>,
    place: &Place,
    fields: &'a NodeFields,
) -> Result<Summary<'a>, Stopped> {
    let mut silent = Executor::new(context, Step::Silent);
    silent.execute(place, State::new(context, fields));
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
    fn run(&mut self) -> Result<(), Stopped> {
        while let Some((place, state)) = self.pop() {
            self.execute(&place, state);
            self.context.sets.budget.spend(16)?;
            if self.has_offered && !self.step.is_silent() {
                break;
            }
        }
        self.context.sets.budget.check()
    }

    fn execute(&mut self, place: &Place, state: State<'a>) {
        let (Context { story, analysis, .. }, at) = (self.context, place.at());
        if at == Place::ENDED {
            self.begin_anew(state);
        } else if at.index() >= story.ops.len() {
            self.note(state.guard, EventKind::Open(Gap::Unknown));
        } else if let Some(to) = analysis.passes_to(at) {
            self.note_running(at, &state);
            self.go(Some(place), place.moved(to), state);
        } else if let Some(state) = self.with_operands(place, state) {
            self.note_running(at, &state);
            if let Some((to, state)) = self.instruction(place, state) {
                self.go(Some(place), to, state);
            }
        }
    }

    /// Gives the states that go straight on. Any others it has sent on their way, or noted as an event.
    fn instruction(&mut self, place: &Place, mut state: State<'a>) -> Option<(Place, State<'a>)> {
        let (Context { story, analysis, abstraction, calls, .. }, at) = (self.context, place.at());
        let latest_call = || Some(place.frames().len()).filter(|&len| len > place.base(story)).map(|len| len - 1);
        let mut to = place.next();
        match story[at] {
            Op::Say(line) => {
                state = self.show(at, story[line].speaker, 0, state)?;
                state = self.show(at, story[line].text, 0, state)?;
            }
            Op::Output(Out::Append(line, part)) => state = self.show(at, story[line].text, part, state)?,
            Op::Compose(variable, line) if analysis.demand_on_stored(at, variable).matters() => {
                state = self.assign(at, variable, state.spell(at, story[line].text), state)?
            }
            Op::Compose(variable, line) => {
                state = self.assign(at, variable, state.try_showing(at, story[line].text, 0), state)?
            }
            // The output is no part of a state here, so a capture's words are not known.
            Op::Captured(variable) if analysis.is_captured(at) => {
                state = self.assign(at, variable, Term::missing(Missing::Unknown), state)?
            }
            Op::Captured(variable) => state.set(Field::Variable(variable), Term::constant("")),
            Op::Cue(_) if story.hands_over(at) => self.hand_over(&mut state),
            Op::Output(_) | Op::Echo(_) | Op::Cue(_) | Op::SkipsTo(None) => {}
            Op::Seed(_) if abstraction.is_some() => {
                state = self.going_on(&Term::missing(Missing::Untracked), at, state)?.0
            }
            Op::Seed(_) | Op::SkipsTo(Some(_)) => return self.stop(EventKind::Open(Gap::Unknown), state),

            Op::Set(variable, value) => state = self.assign(at, variable, state.evaluate(at, value), state)?,
            Op::Put(pair) => self.change_pair(at, pair, true, &mut state),
            Op::Remove(pair) => self.change_pair(at, pair, false, &mut state),
            Op::Forget(group) => {
                for field in state.fields(Field::FIRST_PAIR..Field::FIRST_KEPT) {
                    if matches!(field, Field::Pair(thing, _) if story[thing].group == group) {
                        state.set(field, Term::constant(false));
                    }
                }
            }
            Op::Draw(variable, draw) => state = self.draw(place, variable, story[draw], state)?,
            Op::CallHost(_) | Op::Run(_) => {
                self.call_the_game(place, state);
                return None;
            }

            Op::Jump(target) => to = place.moved(target),
            Op::JumpUnless(condition, target) => {
                self.branch(place, condition, target, state);
                return None;
            }
            Op::Switch(variable, table) => {
                self.switch(place, variable, table, &state);
                return None;
            }
            Op::Call(target) | Op::CallKeeping(target, _) if let Some(body) = self.opaque_body(target, &state) => {
                self.call_opaquely(at, body, &mut state)
            }
            Op::Call(target) | Op::CallKeeping(target, _)
                if calls.frames[at] == Frame::Tail && place.frames().last() == Some(&at) =>
            {
                to = place.moved(target)
            }
            Op::Call(_) | Op::CallKeeping(..) | Op::Visit(_) | Op::Fork(..)
                if place.recursion(story) > self.context.unrolling =>
            {
                return self.stop(EventKind::Open(Gap::TooDeep), state);
            }
            Op::Call(target) | Op::CallKeeping(target, _) | Op::Visit(target) => to = state.call(place, target),
            Op::Return if let Some(depth) = latest_call() => to = state.end_calls(place, depth, place.0[depth].next()),
            Op::ReturnTo(target) if let Some(depth) = latest_call() => to = state.end_calls(place, depth, target),
            Op::Return | Op::ReturnTo(_) => {}
            Op::Fork(target, _) => to = state.fork(place, target),
            Op::Join => to = state.join(place),
            Op::Unwind { visits_too } => {
                let after_visit = self.latest_visit(place).filter(|_| !visits_too).map(|depth| depth + 1);
                to = state.end_calls(place, after_visit.unwrap_or(place.base(story)), at.next());
            }
            Op::End => to = self.end(place, &mut state)?,
            Op::Broken(_) | Op::Fail(_) => return self.stop(EventKind::Fails(at), state),

            Op::Offer(choice) | Op::Withhold(choice) => {
                self.offer(place, choice, story[at] == Op::Offer(choice), state);
                return None;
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
        }
        Some((to, state))
    }

    /// The function that begins here, if its call is to be [opaque](super::abstraction).
    fn opaque_body(&self, start: Addr, state: &State<'a>) -> Option<&'a [Addr]> {
        let abstraction = self.context.abstraction?;
        let function = abstraction.opaque.get(&start)?;
        let is_untracked = |field: Field| {
            field.slot().is_some_and(|slot| matches!(field, Field::Variable(_)) && abstraction.tracked.has(start, slot))
                && state.get(field).absent().next().is_some()
        };
        (!function.has_exact_reader || state.fields(..).into_iter().any(is_untracked)).then_some(&function.body)
    }

    fn call_opaquely(&mut self, call: Addr, body: &[Addr], state: &mut State<'a>) {
        let Context { story, analysis, sets, .. } = self.context;
        self.note(state.guard.clone(), EventKind::Runs(body.to_vec()));
        self.hand_over(state);
        for (at, effects) in body.iter().map(|&at| (at, story.effects(at))) {
            if analysis.may_fail(at) || effects.control == Control::Fail {
                self.note(state.guard.clone(), EventKind::MayFail(at));
            }
            let written = effects
                .variable()
                .filter(|it| analysis.passes_to(at).is_none() && !self.context.kept_by(call).contains(it));
            written.into_iter().for_each(|variable| state.loosen(variable));
        }
        _ = sets.budget.spend(body.len() as u64);
    }

    fn stop<T>(&mut self, why: EventKind, state: State<'a>) -> Option<T> {
        self.note(state.guard, why);
        None
    }

    fn show(&mut self, at: Addr, text: Text, part: u32, state: State<'a>) -> Option<State<'a>> {
        if !self.context.analysis.may_fail(at) {
            return Some(state);
        }
        Some(self.going_on(&state.try_showing(at, text, part), at, state)?.0)
    }

    fn assign(&mut self, at: Addr, variable: VarId, value: Term, state: State<'a>) -> Option<State<'a>> {
        let (mut state, untracked) = self.going_on(&value, at, state)?;
        let untracked = Some((untracked, Leaf::Missing(Missing::Untracked))).filter(|(when, _)| !when.is_empty());
        state.set(Field::Variable(variable), Term(value.present().cloned().chain(untracked).collect()));
        Some(state)
    }

    fn branch(&mut self, place: &Place, condition: ExprId, otherwise: Addr, state: State<'a>) -> Option<()> {
        let (sets, value) = (self.context.sets, state.evaluate(place.at(), condition));
        let (state, untracked) = self.going_on(&value, place.at(), state)?;
        let ways = [place.next(), place.moved(otherwise)];
        if let Some(closed) = ways.iter().position(|to| self.context.is_ruled_out(to.at())) {
            self.go(Some(place), ways[1 - closed].clone(), state);
            return Some(());
        }
        let having = |truth| {
            if untracked.is_empty() { value.truth(truth, sets) } else { state.surely(place.at(), condition, truth) }
        };
        let known = [true, false].map(having);
        let unknown = sets.minus(&untracked, &sets.any(known.clone()));
        let (known, guessed) =
            (known.map(|it| state.within(&it)), state.within(&unknown).and_then(|state| self.guess(place, state)));
        for states in [known].into_iter().chain(guessed) {
            for (to, state) in ways.iter().zip(states) {
                state.into_iter().for_each(|state| self.go(Some(place), to.clone(), state));
            }
        }
        Some(())
    }

    fn change_pair(&self, at: Addr, pair: Pair, is_put: bool, state: &mut State<'a>) {
        let Context { analysis, sets, .. } = self.context;
        if !analysis.thing_matters(pair.thing) {
            return;
        }
        for (when, field) in state.pairs(at, pair) {
            let (before, elsewhere) = (state.get(field), sets.not(&when));
            let after = before.within(&elsewhere, sets).chain([(when.clone(), Leaf::Constant(is_put.into()))]);
            let after = Term::new(after, sets);
            if after != *before && sets.overlap(&when, &state.guard) {
                state.set(field, after);
            }
        }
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

    /// Its depth among the frames.
    fn latest_visit(&self, place: &Place) -> Option<usize> {
        let story = self.context.story;
        (place.base(story)..place.frames().len())
            .rfind(|&depth| matches!(story.effects(place.0[depth]).control, Control::Visit(_)))
    }

    /// Where play goes on, if it does.
    fn end(&mut self, place: &Place, state: &mut State<'a>) -> Option<Place> {
        let place = state.drop_threads(place);
        if let Some(depth) = self.latest_visit(&place) {
            return Some(state.end_calls(&place, depth, place.0[depth].next()));
        }
        self.note(state.guard.clone(), EventKind::Ends(place.at()));
        state.reset(Field::FIRST_KEPT..);
        self.context.question.repeats.then(|| Place(vec![Place::ENDED]))
    }

    fn offer(&mut self, place: &Place, choice: ChoiceId, is_pending: bool, mut state: State<'a>) -> Option<()> {
        let Context { story, sets, counts_options, unrolling, .. } = self.context;
        self.has_offered = true;
        if !story[choice].is_captured {
            state = self.show(place.at(), story[story[choice].line].text, 0, state)?;
        }
        let mut add = |state: &State<'a>, unless: &Set, offer: Offer| {
            if let Some(mut state) = state.within(&sets.not(unless)) {
                state.add_option(place, offer);
                self.go(Some(place), place.next(), state);
            }
            state.within(unless)
        };
        let first = |standing| Offer { choice, standing, repeat: 0, calls: 0 };
        if !is_pending {
            let fallbacks = state.options().into_iter().filter(|(_, offer)| offer.standing == Standing::Fallback);
            state = add(&state, &sets.any(fallbacks.map(|(when, _)| when)), first(Standing::Fallback))?;
            if !counts_options {
                self.go(Some(place), place.next(), state);
                return None;
            }
        }
        for repeat in 0..=*unrolling as u32 {
            let offer = Offer { repeat, ..first(if is_pending { Standing::Pending } else { Standing::Withheld }) };
            state = add(&state, &state.has_option(offer), offer)?;
        }
        self.stop(EventKind::Open(Gap::TooDeep), state)
    }
}
