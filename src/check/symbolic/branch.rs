//! The instructions at which the player, chance or the game has a say.

use foldhash::{HashMap, HashSet};

use super::graph::{Happening, Step};
use super::layout::Field;
use super::sets::Set;
use super::term::{Atom, Cases, Term};
use super::values::{Context, Thread};
use super::walk::{Place, Walk, is_live};
use crate::analysis::Demand;
use crate::check::model::Outcomes;
use crate::check::survey::{Fatal, Sequel};
use crate::machine::between;
use crate::play::input::fitting;
use crate::script::Chance;
use crate::story::{Addr, BlockId, Commands, Op, Operand, Script, Slot, Value, VarId};

fn sequels(start: BlockId) -> [Sequel; 4] {
    [0, 1, 2, 3].map(|way| Sequel { start, runs_setup: way & 1 == 1, keeps_marks: way & 2 == 2 })
}

/// How the host tells the story of a sequel.
pub(super) fn settings_of(sequel: Sequel) -> [(VarId, Value); 2] {
    let flags = [(VarId::RUN_SETUP, sequel.runs_setup), (VarId::KEEP_MARKS, sequel.keeps_marks)];
    flags.map(|(variable, is_set)| (variable, if is_set { true.into() } else { Value::Null }))
}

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

    /// Branches where the instruction reads a variable that the game has yet to decide, and gives the rest of the thread.
    pub fn decide_games_variables(&mut self, place: &Place, mut thread: Thread<'a>) -> Option<Thread<'a>> {
        let (Context { story, analysis, sets, .. }, at) = (self.context, *place.last()?);
        let is_open = |slot| matches!(slot, Slot::Variable(id) if thread.variable(at, id).troubles().next().is_some());
        for input in if analysis.reads(at).any(is_open) { story.operands(at) } else { Vec::new() } {
            let term = match input {
                Operand::Whole(variable) | Operand::Holder(_, variable) => Term::clone(&thread.variable(at, variable)),
                _ => thread.evaluate(at, input.expr()?),
            };
            for (when, variable) in term.troubles().filter_map(|(when, atom)| Some((when, atom.undecided()?))) {
                if let Some(open) = thread.within(&when).and_then(|open| self.if_free(place, open)) {
                    for value in self.all_of(Outcomes::of_the_game(analysis.demand(variable)), &open) {
                        let mut decided = open.clone();
                        decided.set(Field::Variable(variable), value.clone());
                        self.branches.push((Step::Setting(variable, value), place.clone(), decided));
                    }
                }
                thread = thread.within(&sets.not(&when))?;
            }
        }
        Some(thread)
    }

    /// A statement of the game's code, which may set any variable that it names.
    pub fn run_games_code(&mut self, place: &Place, script: &Script, thread: Thread<'a>) {
        let (at, variables) = (place[place.len() - 1], script.variables.iter().flatten());
        let next = moved(place, at.next());
        self.note(if script.variables.is_some() { Set::Empty } else { thread.states.clone() }, Happening::Unknown);
        if !variables.clone().any(|&variable| is_live(self.context, &next, Field::Variable(variable))) {
            return self.go(place, next, thread);
        }
        let Some(mut thread) = self.if_free(place, thread) else { return };
        variables.for_each(|&variable| thread.set(Field::Variable(variable), Term::of(Atom::Undecided(variable))));
        self.branches.push((Step::Outcome(at, Value::Null), next, thread));
    }

    /// A draw, or a question to the game.
    pub fn consult(&mut self, place: &Place, thread: Thread<'a>) -> Option<()> {
        let (Context { story, analysis, .. }, at) = (self.context, *place.last()?);
        let operands = story.operands(at).into_iter().filter_map(Operand::expr);
        let operands: Vec<Term> = operands.map(|operand| thread.evaluate(at, operand)).collect();
        let mut thread =
            operands.iter().try_fold(thread, |thread, term| self.unless_troubled(at, thread, term.troubles()))?;
        let next = moved(place, at.next());
        if let Some(variable) = story.effects(at).variable() {
            let (field, demand) = (Field::Variable(variable), analysis.demand_on_stored(at, variable));
            let outcomes = if let Op::Draw(..) = story[at] {
                let (outcomes, troubles) = self.draws(&operands, demand, &thread);
                thread = self.unless_troubled(at, thread, troubles)?;
                outcomes
            } else {
                self.all_of(Outcomes::of_the_game(demand), &thread)
                    .into_iter()
                    .map(|value| (Set::Full, value))
                    .collect()
            };
            if is_live(self.context, &next, field) {
                let thread = self.if_free(place, thread)?;
                for (mut thread, value) in
                    outcomes.into_iter().filter_map(|(when, value)| Some((thread.within(&when)?, value)))
                {
                    thread.set(field, value.clone());
                    self.branches.push((Step::Outcome(at, value), next.clone(), thread));
                }
                return Some(());
            }
            // What is only shown must still be of the right type.
            thread.set(field, outcomes.into_iter().next()?.1);
        }
        self.go(place, next, thread);
        Some(())
    }

    /// Each value that a draw with these odds or bounds may give, with the states in which it may; and where it fails.
    fn draws(&mut self, operands: &[Term], demand: &Demand, thread: &Thread<'a>) -> (Cases<Value>, Cases<Atom>) {
        let sets = self.context.sets;
        let (combinations, mut troubles) = Term::combinations(operands, sets);
        let (mut outcomes, mut indices): (Vec<(Vec<Set>, Value)>, _) = (Vec::new(), HashMap::default());
        for (when, operands) in combinations {
            let Some(within) = thread.within(&when).filter(|_| sets.spend(outcomes.len()).is_ok()) else { continue };
            let chance = match &operands[..] {
                [low, high] => between(low, high),
                _ => operands[0].number().map(Chance::Odds),
            };
            let Ok(chance) = chance else {
                troubles.push((when, Atom::Failed));
                continue;
            };
            for value in self.all_of(Outcomes::of_draw(chance, demand), &within) {
                let index = *indices.entry(value.clone()).or_insert(outcomes.len());
                outcomes.extend((index == outcomes.len()).then_some((Vec::new(), value)));
                outcomes[index].0.push(when.clone());
            }
        }
        (outcomes.into_iter().map(|(whens, value)| (sets.any(whens), value)).collect(), troubles)
    }

    /// The story's end, after which the game may begin anew.
    pub fn end(&mut self, place: &Place, thread: Thread<'a>) {
        let Context { story, again, .. } = self.context;
        self.note(thread.states.clone(), Happening::Ends(place[place.len() - 1]));
        let Some(mut thread) = Some(thread).filter(|_| !again.is_empty()).and_then(|it| self.if_free(place, it)) else {
            return;
        };
        Walk::pending(&thread).into_iter().for_each(|(choice, _)| thread.set(Field::Pending(choice), false));
        for sequel in again.iter().flat_map(|&start| sequels(start)) {
            settings_of(sequel).into_iter().for_each(|(variable, value)| thread.set(Field::Variable(variable), value));
            self.branches.push((Step::Begin(sequel), vec![story[sequel.start].entry], thread.clone()));
        }
    }

    pub fn prompt(&mut self, place: &Place, thread: Thread<'a>) {
        let (Context { story, analysis, sets, .. }, at) = (self.context, place[place.len() - 1]);
        let (pending, mut answered) = (Walk::pending(&thread), thread.clone());
        pending.iter().for_each(|&(choice, _)| answered.set(Field::Pending(choice), false));
        let mut asking = Set::Full;
        if let Op::Ask(_) = story[at] {
            asking = sets.any(pending.iter().map(|(_, when)| when.clone()));
            answered
                .within(&sets.not(&asking))
                .into_iter()
                .for_each(|thread| self.go(place, moved(place, at.next()), thread));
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
                for value in self.all_of(Outcomes::of_typing(analysis.demand_on_stored(at, variable)), &thread) {
                    let (step, mut thread) =
                        (Step::Input(Fatal::Other(at), value.as_str().map(Into::into)), thread.clone());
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
