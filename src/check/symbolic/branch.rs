//! The instructions at which the player, chance or the game has a say.

use foldhash::{HashMap, HashSet};

use super::graph::{Happening, Step};
use super::layout::Field;
use super::sets::Set;
use super::term::Term;
use super::values::{Context, Thread};
use super::walk::{Place, Walk, is_live};
use crate::check::analysis::{Outcomes, Slot, written};
use crate::check::survey::Fatal;
use crate::play::input::fitting;
use crate::play::machine::between;
use crate::script::Chance;
use crate::story::{Addr, Commands, Draw, Op, Purpose, Value, VarId};

/// How many combinations of values are tried for the variables that one piece of the game's code names.
const MOST_COMBINATIONS: usize = 4096;

/// The same calls, and another instruction.
fn moved(place: &Place, to: Addr) -> Place {
    [&place[..place.len() - 1], &[to]].concat()
}

impl<'a> Walk<'a> {
    /// Gives the thread back if it may take a step. One that has taken its step ends at a node here.
    fn if_free(&mut self, place: &Place, thread: Thread<'a>) -> Option<Thread<'a>> {
        if self.step == Step::Silent {
            return Some(thread);
        }
        self.arrive(place.clone(), thread);
        None
    }

    fn all_of(&mut self, outcomes: Outcomes, thread: &Thread<'a>) -> Vec<Value> {
        self.note(if outcomes.are_all { Set::Empty } else { thread.states.clone() }, Happening::Unknown);
        outcomes.values
    }

    /// Branches where the instruction is the first to read one of the game's variables, and gives the rest of the thread.
    pub fn decide_games_variables(&mut self, place: &Place, mut thread: Thread<'a>) -> Option<Thread<'a>> {
        let analysis = self.context.analysis;
        for slot in analysis.reads(*place.last()?) {
            let Slot::Variable(variable) = slot else { continue };
            if !analysis.is_the_games[variable] {
                continue;
            }
            let decided = thread.holds(Field::Decided(variable));
            let undecided = thread.within(&self.context.sets.not(&decided));
            if let Some(undecided) = undecided.and_then(|thread| self.if_free(place, thread)) {
                for value in self.all_of(analysis.uses(variable).of_the_game(), &undecided) {
                    let mut thread = undecided.clone();
                    self.store(&mut thread, variable, &value);
                    self.branches.push((Step::Setting(variable, value), place.clone(), thread));
                }
            }
            thread = thread.within(&decided)?;
        }
        Some(thread)
    }

    fn store(&self, thread: &mut Thread<'a>, variable: VarId, value: &Value) {
        thread.set(Field::Variable(variable), value.clone());
        if self.context.analysis.is_the_games[variable] {
            thread.set(Field::Decided(variable), true);
        }
    }

    /// A draw, a call of the host or a piece of its code.
    pub fn consult(&mut self, place: &Place, thread: Thread<'a>) {
        let (context @ &Context { story, analysis, sets, .. }, at) = (self.context, place[place.len() - 1]);
        let (operands, variables): (Vec<_>, Vec<_>) = match story[at] {
            Op::Draw(variable, draw) => match story[draw] {
                Draw::Between(a, b) => (vec![a, b], vec![variable]),
                Draw::Odds(odds) => (vec![odds], vec![variable]),
            },
            Op::CallHost(call) => (story[call].arguments.to_vec(), story[call].result.into_iter().collect()),
            Op::Run(script) if story[script].purpose == Purpose::Statement => {
                (Vec::new(), story[script].variables.iter().flatten().copied().collect())
            }
            op => (Vec::new(), written(story, op).into_iter().collect()),
        };
        let operands: Vec<Term> = operands.into_iter().map(|operand| thread.evaluate(at, operand)).collect();
        let thread = operands.iter().try_fold(thread, |thread, term| self.unless_troubled(at, thread, term.troubles()));
        let Some(mut thread) = thread else { return };
        let next = moved(place, at.next());
        let matters = |variable| is_live(context, &next, Field::Variable(variable));

        let mut outcomes: Vec<(Set, Vec<Value>)> = vec![(Set::Full, Vec::new())];
        if let Op::Draw(variable, _) = story[at] {
            let (bounds, mut troubles) = Term::combinations(&operands, sets);
            let mut states_of: HashMap<Value, Vec<Set>> = HashMap::default();
            outcomes.clear();
            for (when, bounds) in bounds {
                let Some(within) = thread.within(&when) else { continue };
                match bounds.get(1).map_or_else(|| bounds[0].number().map(Chance::Odds), |high| between(&bounds[0], high)) {
                    Ok(chance) => {
                        for value in self.all_of(analysis.uses_of_stored(at, variable).of_draw(chance), &within) {
                            let states = states_of.entry(value.clone()).or_default();
                            outcomes.extend(states.is_empty().then(|| (Set::Empty, vec![value])));
                            states.push(when.clone());
                        }
                    }
                    Err(trouble) => troubles.push((when, Err(trouble).into())),
                }
                if sets.spend(states_of.len()).is_err() {
                    return;
                }
            }
            outcomes.iter_mut().for_each(|(when, values)| *when = sets.any(states_of.remove(&values[0]).unwrap_or_default()));
            let Some(rest) = self.unless_troubled(at, thread, troubles) else { return };
            thread = rest;
        } else {
            for &variable in &variables {
                let values = match matters(variable) {
                    true => self.all_of(analysis.uses_of_stored(at, variable).of_the_game(), &thread),
                    false => vec![Value::Null],
                };
                let longer = |(_, so_far): &(Set, Vec<Value>)| {
                    values.iter().map(|value| (Set::Full, [so_far, std::slice::from_ref(value)].concat())).collect::<Vec<_>>()
                };
                outcomes = outcomes.iter().flat_map(longer).collect();
                if outcomes.len() > MOST_COMBINATIONS {
                    outcomes.truncate(MOST_COMBINATIONS);
                    self.note(thread.states.clone(), Happening::Unknown);
                }
            }
        }
        if !variables.iter().any(|&variable| matters(variable)) {
            // What is only shown must still be of the right type.
            let any = outcomes.first().into_iter().flat_map(|(_, values)| values);
            variables.iter().zip(any).for_each(|(&variable, value)| self.store(&mut thread, variable, value));
            return self.go(place, next, thread);
        }
        let Some(thread) = self.if_free(place, thread) else { return };
        for (when, values) in outcomes {
            let Some(mut thread) = thread.within(&when) else { continue };
            variables.iter().zip(&values).for_each(|(&variable, value)| self.store(&mut thread, variable, value));
            self.branches.push((Step::Outcomes(at, values), next.clone(), thread));
        }
    }

    pub fn prompt(&mut self, place: &Place, thread: Thread<'a>) {
        let (Context { story, analysis, sets, .. }, at) = (self.context, place[place.len() - 1]);
        let (pending, mut answered) = (Walk::pending(&thread), thread.clone());
        pending.iter().for_each(|&(choice, _)| answered.set(Field::Pending(choice), false));
        let mut asking = Set::Full;
        if let Op::Ask(_) = story[at] {
            asking = sets.any(pending.iter().map(|(_, when)| when.clone()));
            answered.within(&sets.not(&asking)).into_iter().for_each(|thread| self.go(place, moved(place, at.next()), thread));
        }
        let Some(thread) = thread.within(&asking).and_then(|thread| self.if_free(place, thread)) else { return };
        self.outline.prompts.push(thread.states.clone());
        let thread = Thread { states: thread.states, ..answered };
        let mut answers = Vec::new();
        match story[at] {
            Op::Ask(menu) => {
                let pick = |(choice, when)| (Step::Input(Fatal::Option(choice), None), story[choice].target, when);
                answers.extend(pending.into_iter().map(pick));
                answers.extend(story[menu].otherwise.map(|to| (Step::Input(Fatal::Other(at), None), to, Set::Full)));
            }
            Op::Command(commands) => answers = commands_of(&story[commands], at, &thread),
            Op::Read(variable) => {
                for value in self.all_of(analysis.uses_of_stored(at, variable).of_typing(), &thread) {
                    let (step, mut thread) = (Step::Input(Fatal::Other(at), value.as_str().map(Into::into)), thread.clone());
                    thread.set(Field::Variable(variable), value);
                    self.branches.push((step, moved(place, at.next()), thread));
                }
            }
            _ => {}
        }
        for (step, to, when) in answers {
            self.branches.extend(thread.within(&when).map(|thread| (step, moved(place, to), thread)));
        }
    }
}

/// Each phrase that a sample leads to, with its target and the states in which it answers.
fn commands_of(commands: &Commands, at: Addr, thread: &Thread<'_>) -> Vec<(Step, Addr, Set)> {
    let Context { story, sets, .. } = thread.context;
    let (mut answers, mut tried) = (Vec::new(), HashSet::default());
    let mut covered = vec![Set::Empty; commands.phrases.len()];
    for sample in commands.phrases.iter().map(|phrase| &story[phrase.sample]).filter(|&sample| tried.insert(sample)) {
        let mut unanswered = Set::Full;
        for phrase in fitting(commands, &(commands.normalise)(sample)) {
            let Some(index) = commands.phrases.element_offset(phrase).filter(|_| !unanswered.is_empty()) else { break };
            let holds = phrase.guard.map_or(Set::Full, |guard| thread.evaluate(at, guard).truth(true, sets));
            let when = sets.minus(&sets.and(&unanswered, &holds), &covered[index]);
            (unanswered, covered[index]) = (sets.minus(&unanswered, &holds), sets.or(&covered[index], &when));
            answers.push((Step::Input(Fatal::Phrase(at, index as u32), Some(sample.into())), phrase.target, when));
        }
    }
    answers
}
