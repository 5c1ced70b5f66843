//! The instructions at which the player, chance or the game has a say. The moves are those of the
//! [`Player`](crate::check::model::Player), which replays them.

use foldhash::HashMap;

use super::abstraction::Abstraction;
use super::executor::Executor;
use super::field::{Field, Place, Standing};
use super::graph::{EventKind, Gap, Step};
use super::sets::Set;
use super::state::{Context, State};
use super::term::{Cases, Leaf, Missing, Term};
use crate::analysis::Demand;
use crate::check::model::{Move, Outcomes, Repertoire, forks};
use crate::check::survey::{Fatal, Sequel};
use crate::machine::between;
use crate::script::Chance;
use crate::story::{Commands, Draw, Menu, Operand, Purpose, Slot, Value, VarId};

impl<'a> Executor<'a> {
    /// The values to try. If they are only samples, what the rest would lead to is unknown.
    fn tried(&mut self, outcomes: Outcomes, when: &Set) -> Vec<Value> {
        if !outcomes.are_all {
            self.note(when.clone(), EventKind::Open(Gap::Unknown));
        }
        outcomes.values
    }

    fn store(&mut self, step: Step, to: Place, mut state: State<'a>, variable: VarId, value: Value) {
        state.set(Field::Variable(variable), Term::constant(value));
        self.moves.push((step, to, state));
    }

    /// Gives the states in which the instruction can be run. In the others it looks up a name that is untracked, or reads
    /// a variable that the game has yet to decide, which is a step.
    pub fn with_operands(&mut self, place: &Place, mut state: State<'a>) -> Option<State<'a>> {
        let (Context { story, analysis, abstraction, sets, .. }, at) = (self.context, place.at());
        if analysis.reads(at).filter_map(Slot::variable).all(|id| state.variable(at, id).absent().next().is_none()) {
            return Some(state);
        }
        if abstraction.is_some() {
            for variable in story.operands(at).into_iter().filter_map(Operand::variable) {
                state = self.without(state.variable(at, variable).absent(), at, state)?;
            }
            return Some(state);
        }
        for operand in story.operands(at) {
            let term = match operand.variable() {
                Some(variable) => Term::clone(&state.variable(at, variable)),
                None => state.evaluate(at, operand.expr()?),
            };
            for (when, leaf) in term.absent() {
                let Some(Missing::Undecided(variable)) = leaf.missing() else { continue };
                if let Some(open) = state.within(&when).and_then(|open| self.before_step(place, open)) {
                    let outcomes = Outcomes::of_the_game(analysis.demand(variable), &story[variable].initial);
                    for value in self.tried(outcomes, &open.guard) {
                        let step = Step::Outcome(Move::Decide(variable, value.clone()));
                        self.store(step, place.clone(), open.clone(), variable, value);
                    }
                }
                state = state.within(&sets.not(&when))?;
            }
        }
        Some(state)
    }

    /// The game has control, and so may set its variables.
    pub fn hand_over(&self, state: &mut State<'a>) {
        for &variable in &self.context.volatile {
            state.loosen(variable);
        }
    }

    /// A call of the game, or code in its language.
    pub fn call_the_game(&mut self, place: &Place, mut state: State<'a>) -> Option<()> {
        let (Context { story, analysis, .. }, at) = (self.context, place.at());
        let (effects, call) = (story.effects(at), story.host_call(at));
        for argument in story.operands(at).into_iter().filter_map(Operand::expr).filter(|_| analysis.may_fail(at)) {
            state = self.going_on(&state.evaluate(at, argument), at, state)?.0;
        }
        let is_step = forks(story, analysis, at);
        if is_step {
            state = self.before_step(place, state)?;
        }
        // `None` is no answer, which leaves the call to the story's own code.
        let has_fallback = call.is_some_and(|call| call.has_fallback);
        let mut answers = if has_fallback || effects.variable().is_none() { vec![None] } else { Vec::new() };
        match effects.variable() {
            Some(variable) if is_step => {
                let outcomes = Outcomes::of_the_game(analysis.demand_on_stored(at, variable), story.default_answer(at));
                answers.extend(self.tried(outcomes, &state.guard).into_iter().map(Some));
            }
            _ if is_step || answers.is_empty() => answers.push(Some(story.default_answer(at).clone())),
            _ => {}
        }
        for answer in answers {
            let mut state = state.clone();
            if let Some(variable) = effects.variable() {
                state.set(Field::Variable(variable), Term::constant(answer.clone().unwrap_or_default()));
            }
            self.hand_over(&mut state);
            self.loosen_named(place, &mut state);
            let to = place.moved(call.and_then(|call| call.unbound).filter(|_| answer.is_none()).unwrap_or(at.next()));
            if is_step {
                self.moves.push((Step::Outcome(answer.map_or(Move::GiveAll(Vec::new()), Move::Give)), to, state));
            } else {
                self.go(Some(place), to, state);
            }
        }
        Some(())
    }

    /// A statement in the game's own language may set any variable that it names.
    fn loosen_named(&mut self, place: &Place, state: &mut State<'a>) {
        let Context { story, analysis, .. } = self.context;
        let script = story.effects(place.at()).script().map(|script| &story[script]);
        match script.filter(|it| it.purpose == Purpose::Statement && analysis.game.exists).map(|it| &it.variables) {
            Some(Some(variables)) => variables.iter().for_each(|&variable| state.loosen(variable)),
            Some(None) => self.note(state.guard.clone(), EventKind::Open(Gap::Unknown)),
            None => {}
        }
    }

    /// It gives the state back if the draw is no step, since nothing depends on it or it is untracked.
    pub fn draw(&mut self, place: &Place, variable: VarId, draw: Draw, state: State<'a>) -> Option<State<'a>> {
        let (Context { story, analysis, abstraction, .. }, at) = (self.context, place.at());
        let bounds = story.operands(at).into_iter().filter_map(Operand::expr);
        let bounds: Vec<Term> = bounds.map(|bound| state.evaluate(at, bound)).collect();
        let ((chances, absent), demand) = (chances(draw, &bounds, &state), analysis.demand_on_stored(at, variable));
        let (mut state, untracked) = self.going_on(&Term(absent), at, state)?;
        let is_untracked = |it: &Abstraction| it.is_seeded || !it.tracked.has(at.next(), Slot::Variable(variable));
        if abstraction.is_some_and(is_untracked) || state.within(&untracked).is_some() {
            state.set(Field::Variable(variable), Term::missing(Missing::Untracked));
            return Some(state);
        }
        if !forks(story, analysis, at) {
            let (_, any) = self.outcomes(chances, demand, &state).into_iter().next()?;
            state.set(Field::Variable(variable), Term::constant(any));
            return Some(state);
        }
        // This comes first, or the outcomes would be listed anew after each outcome of the draw before.
        let state = self.before_step(place, state)?;
        for (when, value) in self.outcomes(chances, demand, &state) {
            if let Some(state) = state.within(&when) {
                self.store(Step::Outcome(Move::Give(value.clone())), place.next(), state, variable, value);
            }
        }
        None
    }

    /// Each value that the draw may give.
    fn outcomes(&mut self, chances: Cases<Chance>, demand: &Demand, state: &State<'a>) -> Cases<Value> {
        let sets = self.context.sets;
        let (mut outcomes, mut indices) = (Vec::<(Vec<Set>, Value)>::new(), HashMap::default());
        for (when, chance) in chances {
            let when = sets.and(&when, &state.guard);
            if when.is_empty() || sets.budget.spend(outcomes.len() as u64).is_err() {
                continue;
            }
            for value in self.tried(Outcomes::of_draw(chance, demand), &when) {
                let index = *indices.entry(value.clone()).or_insert(outcomes.len());
                outcomes.resize(outcomes.len().max(index + 1), (Vec::new(), value));
                outcomes[index].0.push(when.clone());
            }
        }
        outcomes.into_iter().map(|(whens, value)| (sets.any(whens), value)).collect()
    }

    pub fn begin_anew(&mut self, mut state: State<'a>) {
        let Context { story, analysis, question, .. } = self.context;
        let is_noticed = |(id, value): &(VarId, Value)| *value == Value::Null || analysis.demand(*id).matters();
        self.hand_over(&mut state);
        let sequels = question.starts.iter().flat_map(|&start| Sequel::all(start));
        for sequel in sequels.filter(|sequel| sequel.settings().iter().all(is_noticed)) {
            for (variable, value) in sequel.settings() {
                state.set(Field::Variable(variable), Term::constant(value));
            }
            self.moves.push((Step::Begin(sequel), Place(vec![story[sequel.start].entry]), state.clone()));
        }
    }

    /// Gives the state back if it may take an input here.
    fn at_prompt(&mut self, place: &Place, state: State<'a>) -> Option<State<'a>> {
        let state = self.before_step(place, state)?;
        self.summary.prompts.push(state.guard.clone());
        Some(state)
    }

    pub fn ask(&mut self, place: &Place, menu: &Menu, state: State<'a>) {
        let (sets, options) = (self.context.sets, state.options());
        let standing = |standing| options.iter().filter(move |(_, offer)| offer.standing == standing);
        let mut answered = state.clone();
        let after = answered.drop_threads(place);

        let has_pending = sets.any(standing(Standing::Pending).map(|(when, _)| when.clone()));
        let mut unasked = sets.not(&has_pending);
        for (when, offer) in standing(Standing::Fallback).filter(|_| menu.is_open) {
            if let Some(mut falling_back) = answered.within(&sets.and(when, &unasked)) {
                let to = falling_back.follow(&state, &after, *offer);
                self.go(Some(place), to, falling_back);
            }
            unasked = sets.minus(&unasked, when);
        }
        if let Some(mut state) = state.within(&unasked) {
            state.drop_options();
            self.go(Some(place), place.next(), state);
        }

        let Some(asking) = state.within(&has_pending).and_then(|state| self.at_prompt(place, state)) else { return };
        answered.guard = asking.guard;
        for (when, offer) in standing(Standing::Pending) {
            if let Some(mut picking) = answered.within(when) {
                let to = picking.follow(&state, &after, *offer);
                self.moves.push((Step::Pick(offer.choice, offer.repeat), to, picking));
            }
        }
        if let Some(to) = menu.otherwise {
            self.moves.push((Step::Input(Fatal::Other(place.at()), Move::Other(to)), after.moved(to), answered));
        }
    }

    /// A step for each phrase that a sample leads to, in the states in which it answers.
    pub fn command(&mut self, place: &Place, commands: &Commands, state: State<'a>) {
        let (Context { story, sets, .. }, at) = (self.context, place.at());
        let Some(mut state) = self.at_prompt(place, state) else { return };
        let mut covered = vec![Set::Empty; commands.phrases.len()];
        for sample in Repertoire::new(story, commands).samples {
            let mut unanswered = Set::Full;
            for index in sample.phrases {
                let (phrase, covered) = (&commands.phrases[index as usize], &mut covered[index as usize]);
                let guard = phrase.guard.map_or(Term::constant(true), |guard| state.evaluate(at, guard));
                let Some(rest) =
                    self.without(guard.absent().map(|(when, why)| (sets.and(&when, &unanswered), why)), at, state)
                else {
                    return;
                };
                state = rest;
                let holds = guard.truth(true, sets);
                let when = sets.minus(&sets.and(&unanswered, &holds), covered);
                unanswered = sets.minus(&unanswered, &holds);
                *covered = sets.or(covered, &when);
                let step = Step::Input(Fatal::Phrase(at, index), Move::Command(sample.typed, index));
                self.moves.extend(state.within(&when).map(|state| (step, place.moved(phrase.target), state)));
            }
        }
    }

    pub fn read(&mut self, place: &Place, variable: VarId, state: State<'a>) {
        let Some(state) = self.at_prompt(place, state) else { return };
        let demand = self.context.analysis.demand_on_stored(place.at(), variable);
        for value in self.tried(Outcomes::of_typing(demand), &state.guard) {
            let step = Step::Input(Fatal::Other(place.at()), Move::Type(value.clone()));
            self.store(step, place.next(), state.clone(), variable, value);
        }
    }
}

/// What is drawn from in each state, and the states in which that cannot be told. A list counts as a draw of each item.
fn chances(draw: Draw, bounds: &[Term], state: &State<'_>) -> (Cases<Chance>, Cases<Leaf>) {
    let sets = state.context.sets;
    let (mut chances, mut absent) = (Vec::new(), Vec::new());
    if let Draw::Among(_) = draw {
        for (when, leaf) in &bounds[0].0 {
            let Some(list) = leaf.members() else {
                absent.push((when.clone(), Leaf::Missing(leaf.missing().unwrap_or(Missing::Error))));
                continue;
            };
            let items = list.items().into_iter().map(|(item, has)| (sets.and(when, &has), i64::from(item.number())));
            let numbers = items.chain([(sets.minus(when, &list.is_filled(sets)), 0)]);
            chances.extend(numbers.map(|(when, number)| (when, Chance::Integer(number, number))));
        }
        return (chances, absent);
    }
    let (combinations, mut absent) = Term::combinations(bounds, sets);
    for (when, values) in combinations {
        match if let [low, high] = &values[..] { between(low, high) } else { values[0].number().map(Chance::Odds) } {
            Ok(chance) => chances.push((when, chance)),
            Err(_) => absent.push((when, Leaf::Missing(Missing::Error))),
        }
    }
    (chances, absent)
}
