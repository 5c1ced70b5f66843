//! The instructions at which the player, chance or the game has a say.

use foldhash::HashMap;

use super::encoding::Field;
use super::executor::Executor;
use super::graph::{EventKind, Step};
use super::sets::Set;
use super::state::{Context, Place, State};
use super::term::{Cases, Leaf, Missing, Term};
use crate::analysis::Demand;
use crate::check::model::{Outcomes, Repertoire};
use crate::check::survey::{Fatal, Sequel};
use crate::machine::between;
use crate::script::Chance;
use crate::story::{ChoiceId, Commands, Draw, Menu, Operand, Origin, Script, Slot, Value, VarId, Write};

impl<'a> Executor<'a> {
    /// The values to try. If they are only samples, what the rest would lead to is unknown.
    fn tried(&mut self, outcomes: Outcomes, when: &Set) -> Vec<Value> {
        if !outcomes.are_all {
            self.note(when.clone(), EventKind::Unknown);
        }
        outcomes.values
    }

    fn store(&mut self, step: Step, to: Place, mut state: State<'a>, variable: VarId, value: Value) {
        state.set(Field::Variable(variable), Term::constant(value));
        self.moves.push((step, to, state));
    }

    /// Takes a step where the instruction reads a variable that the game has yet to decide, and gives the other states.
    pub fn decide_games_variables(&mut self, place: &Place, mut state: State<'a>) -> Option<State<'a>> {
        let (Context { story, analysis, sets, .. }, at) = (self.context, place.at());
        if analysis.reads(at).filter_map(Slot::variable).all(|id| state.variable(at, id).absent().next().is_none()) {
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
                    for value in
                        self.tried(Outcomes::of_the_game(analysis.demand(variable), &crate::Value::Null), &open.guard)
                    {
                        self.store(
                            Step::Setting(variable, value.clone()),
                            place.clone(),
                            open.clone(),
                            variable,
                            value,
                        );
                    }
                }
                state = state.within(&sets.not(&when))?;
            }
        }
        Some(state)
    }

    /// A statement of the game's code, which may set any variable that it names.
    pub fn run_games_code(&mut self, place: &Place, script: &Script, state: State<'a>) -> Option<State<'a>> {
        let Some(variables) = &script.variables else {
            self.note(state.guard.clone(), EventKind::Unknown);
            return Some(state);
        };
        if !variables.iter().any(|&variable| self.context.is_live(&place.next(), Field::Variable(variable))) {
            return Some(state);
        }
        let mut state = self.before_step(place, state)?;
        for &variable in variables {
            state.set(Field::Variable(variable), Term::missing(Missing::Undecided(variable)));
        }
        self.moves.push((Step::Outcome(place.at(), Value::Null), place.next(), state));
        None
    }

    /// A draw, or a question to the game. It gives the state back if the answer is no step, since nothing reads it.
    pub fn consult(&mut self, place: &Place, mut state: State<'a>) -> Option<State<'a>> {
        let (Context { story, analysis, .. }, at) = (self.context, place.at());
        let operands = story.operands(at).into_iter().filter_map(Operand::expr);
        let operands: Vec<Term> = operands.map(|operand| state.evaluate(at, operand)).collect();
        for operand in &operands {
            state = self.without(operand.absent(), at, state)?;
        }
        let Write::Variable(variable, origin) = story.effects(at).write else { return Some(state) };
        let demand = analysis.demand_on_stored(at, variable);
        let outcomes: Cases<Value> = if let Origin::Draw(draw) = origin {
            let (outcomes, absent) = self.draws(draw, &operands, demand, &state);
            state = self.without(absent, at, state)?;
            outcomes
        } else {
            self.tried(Outcomes::of_the_game(demand, &crate::Value::Null), &state.guard)
                .into_iter()
                .map(|it| (Set::Full, it))
                .collect()
        };
        if !self.context.is_live(&place.next(), Field::Variable(variable)) {
            // What is only shown must still be of the right type.
            state.set(Field::Variable(variable), Term::constant(outcomes.into_iter().next()?.1));
            return Some(state);
        }
        let state = self.before_step(place, state)?;
        for (when, value) in outcomes {
            if let Some(state) = state.within(&when) {
                self.store(Step::Outcome(at, value.clone()), place.next(), state, variable, value);
            }
        }
        None
    }

    /// Each value that the draw may give, and the states in which it cannot be made.
    fn draws(
        &mut self,
        draw: Draw,
        operands: &[Term],
        demand: &Demand,
        state: &State<'a>,
    ) -> (Cases<Value>, Cases<Leaf>) {
        let sets = self.context.sets;
        let (combinations, mut absent) = Term::combinations(operands, sets);
        let (mut outcomes, mut indices) = (Vec::<(Vec<Set>, Value)>::new(), HashMap::default());
        for (when, operands) in combinations {
            let when = sets.and(&when, &state.guard);
            if when.is_empty() || sets.budget.spend(outcomes.len() as u64).is_err() {
                continue;
            }
            let chance = match draw {
                Draw::Between(..) => between(&operands[0], &operands[1]).map_err(|_| Missing::Error),
                Draw::Odds(_) => operands[0].number().map(Chance::Odds).map_err(|_| Missing::Error),
                Draw::Among(_) => Err(Missing::Unknown),
            };
            match chance {
                Err(why) => absent.push((when, Leaf::Missing(why))),
                Ok(chance) => {
                    for value in self.tried(Outcomes::of_draw(chance, demand), &when) {
                        let index = *indices.entry(value.clone()).or_insert(outcomes.len());
                        outcomes.resize(outcomes.len().max(index + 1), (Vec::new(), value));
                        outcomes[index].0.push(when.clone());
                    }
                }
            }
        }
        (outcomes.into_iter().map(|(whens, value)| (sets.any(whens), value)).collect(), absent)
    }

    /// The story's end, after which the game may begin anew.
    pub fn end(&mut self, place: &Place, state: State<'a>) {
        let Context { story, again, .. } = self.context;
        self.note(state.guard.clone(), EventKind::Ends(place.at()));
        if again.is_empty() {
            return;
        }
        let Some(mut state) = self.before_step(place, state) else { return };
        take_options(&mut state);
        for sequel in again.iter().flat_map(|&start| Sequel::all(start)) {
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
        let (Context { story, sets, .. }, mut answered) = (self.context, state.clone());
        let options = take_options(&mut answered);
        let has_options = sets.any(options.iter().map(|(when, _)| when.clone()));
        if let Some(state) = answered.within(&sets.not(&has_options)) {
            self.go(Some(place), place.next(), state);
        }
        let Some(asking) = state.within(&has_options).and_then(|state| self.at_prompt(place, state)) else { return };
        answered.guard = asking.guard;
        let picks = options.into_iter().map(|(when, choice)| (when, Fatal::Option(choice), story[choice].target));
        for (when, input, to) in picks.chain(menu.otherwise.map(|to| (Set::Full, Fatal::Other(place.at()), to))) {
            self.moves.extend(answered.within(&when).map(|state| (Step::Input(input, None), place.moved(to), state)));
        }
    }

    /// A step for each phrase that a sample leads to, in the states in which it answers.
    pub fn command(&mut self, place: &Place, commands: &Commands, state: State<'a>) {
        let (Context { story, sets, .. }, at) = (self.context, place.at());
        let Some(mut state) = self.at_prompt(place, state) else { return };
        take_options(&mut state);
        let mut covered = vec![Set::Empty; commands.phrases.len()];
        for sample in Repertoire::new(story, commands).samples {
            let mut unanswered = Set::Full;
            for index in sample.phrases {
                let (phrase, covered) = (&commands.phrases[index as usize], &mut covered[index as usize]);
                let holds = phrase.guard.map_or(Set::Full, |guard| state.evaluate(at, guard).truth(true, sets));
                let when = sets.minus(&sets.and(&unanswered, &holds), covered);
                unanswered = sets.minus(&unanswered, &holds);
                *covered = sets.or(covered, &when);
                let step = Step::Input(Fatal::Phrase(at, index), Some(story[sample.typed].into()));
                self.moves.extend(state.within(&when).map(|state| (step, place.moved(phrase.target), state)));
            }
        }
    }

    pub fn read(&mut self, place: &Place, variable: VarId, state: State<'a>) {
        let Some(mut state) = self.at_prompt(place, state) else { return };
        take_options(&mut state);
        let demand = self.context.analysis.demand_on_stored(place.at(), variable);
        for value in self.tried(Outcomes::of_typing(demand), &state.guard) {
            let step = Step::Input(Fatal::Other(place.at()), value.as_str().map(Into::into));
            self.store(step, place.next(), state.clone(), variable, value);
        }
    }
}

/// Clears the pending options, and gives them.
fn take_options(state: &mut State<'_>) -> Cases<ChoiceId> {
    let mut options = Vec::new();
    for field in state.fields(Field::Pending(ChoiceId(0))..) {
        let Field::Pending(choice) = field else { continue };
        options.push((state.holds(field), choice));
        state.set(field, Term::constant(false));
    }
    options
}
