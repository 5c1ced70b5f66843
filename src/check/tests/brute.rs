//! Every state of a story, as the machine has it: nothing is forgotten, capped or split.

use std::collections::{BTreeSet, HashMap, VecDeque};

use crate::machine::{Core, Stop, World, step};
use crate::play::input::{apply, interpret};
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::source::Span;
use crate::story::{Addr, BlockId, Compiled, HostCall, Language, Op, Purpose, Scope, Slot, Value, VarId};

const MOST_STATES: usize = 1500;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    core: Core,
    undecided: BTreeSet<VarId>,
    has_won: bool,
    is_at_prompt: bool,
}

#[derive(Default)]
pub struct Truth {
    /// If not, `reached`, `faults` and `nearest_way_out` are only what was seen, and the rest means nothing.
    pub is_whole: bool,
    pub reached: BTreeSet<Addr>,
    pub faults: BTreeSet<Span>,
    pub has_endless_loop: bool,
    /// In inputs.
    pub nearest_way_out: Option<usize>,
    /// For each input of no return, the text of its option if it is one, and the fewest inputs that end in it.
    pub traps: Vec<(Option<Span>, usize)>,
}

struct Brute<'a> {
    story: &'a Compiled,
    goals: &'a [Addr],
    states: Vec<State>,
    ids: HashMap<State, usize>,
    /// From, to, and the option picked.
    edges: Vec<(usize, usize, Option<Span>)>,
    stops: BTreeSet<usize>,
    wins: BTreeSet<usize>,
    ends: BTreeSet<usize>,
    truth: Truth,
}

pub fn explore(story: &Compiled, starts: &[BlockId], goals: &[Addr]) -> Truth {
    let is_set =
        |id| story.mentions.iter().any(|seen| seen.variable == id && seen.access != crate::story::Access::Read);
    let in_lua = |id| {
        story.scripts.0.iter().any(|script| {
            script.language == Language::Lua && script.variables.iter().flatten().any(|&named| named == id)
        })
    };
    let games = story.variables.iter().filter(|(id, variable)| {
        variable.may_be_the_games && variable.initial == Value::Null && !is_set(*id) && !in_lua(*id)
    });
    let undecided: BTreeSet<VarId> = games.map(|(id, _)| id).collect();
    let (states, ids, edges, stops, wins, ends, truth) = Default::default();
    let mut brute = Brute { story, goals, states, ids, edges, stops, wins, ends, truth };
    for &start in starts {
        brute.id(State {
            core: Core::new(story, start),
            undecided: undecided.clone(),
            has_won: false,
            is_at_prompt: false,
        });
    }
    let (roots, mut tried) = (brute.states.len(), 0);
    while tried < brute.states.len().min(MOST_STATES) {
        brute.expand(tried);
        tried += 1;
    }
    brute.truth.is_whole = tried == brute.states.len();
    brute.judge(roots)
}

fn games_values() -> Vec<Value> {
    [Value::Null, false.into(), true.into()].into_iter().chain((-2..=4).map(Value::Integer)).collect()
}

impl Brute<'_> {
    fn id(&mut self, mut state: State) -> usize {
        state.core.picked = None;
        for (id, variable) in self.story.variables.iter() {
            if state.is_at_prompt && variable.scope == Scope::Temporary {
                state.core.store.values[id] = Value::Null;
            }
        }
        *self.ids.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        })
    }

    fn first_undecided(&self, state: &State) -> Option<VarId> {
        let read = || self.story.slots_read(state.core.next);
        state.undecided.iter().copied().find(|&id| read().contains(&Slot::Variable(id)))
    }

    fn expand(&mut self, from: usize) {
        let (story, state) = (self.story, self.states[from].clone());
        if state.is_at_prompt {
            let mut inputs: Vec<String> = ["zzz", "red", "RED", "0"].map(str::to_owned).into();
            inputs.extend((1..=state.core.pending.len()).map(|number| number.to_string()));
            if let Op::Command(commands) = story[state.core.next] {
                inputs.extend(story[commands].phrases.iter().map(|phrase| story[phrase.sample].to_owned()));
            }
            let mut tried = BTreeSet::new();
            for answer in inputs.iter().filter_map(|typed| interpret(story, &state.core, typed, None)) {
                let mut next = State { is_at_prompt: false, ..state.clone() };
                apply(story, &mut next.core, &answer);
                let option = next.core.picked.as_ref().map(|picked| story[story[picked.choice].line].span);
                if !matches!(story[state.core.next], Op::Command(_)) || tried.insert(next.core.next) {
                    self.run(from, next, option, None);
                }
            }
        } else if let Some(variable) = self.first_undecided(&state) {
            for value in games_values() {
                let mut next = state.clone();
                next.undecided.remove(&variable);
                next.core.store.values[variable] = value;
                self.run(from, next, None, None);
            }
        } else {
            let mut probe = Given::default();
            _ = step(story, &mut state.core.clone(), &mut probe);
            for outcome in probe.possible.unwrap_or(vec![Value::Null]) {
                self.run(from, state.clone(), None, Some(outcome));
            }
        }
    }

    /// Up to the next prompt, jump back, or instruction that consults the world.
    fn run(&mut self, from: usize, mut state: State, option: Option<Span>, mut outcome: Option<Value>) {
        loop {
            let (story, at) = (self.story, state.core.next);
            let consults = matches!(story[at], Op::Draw(..) | Op::CallHost(_) | Op::Run(_));
            if outcome.is_none() && (consults || self.first_undecided(&state).is_some()) {
                break;
            }
            self.truth.reached.insert(at);
            state.has_won |= self.goals.contains(&at);
            self.wins.extend(state.has_won.then_some(from));
            let stop = step(
                story,
                &mut state.core,
                &mut Given { outcome: outcome.take().unwrap_or_default(), ..Given::default() },
            );
            match story[at] {
                Op::Set(variable, _) | Op::Read(variable) => _ = state.undecided.remove(&variable),
                Op::Run(script)
                    if (story[script].language, story[script].purpose) == (Language::Host, Purpose::Statement) =>
                {
                    for &variable in story[script].variables.iter().flatten() {
                        state.undecided.insert(variable);
                        state.core.store.values[variable] = Value::Null;
                    }
                }
                _ => {}
            }
            match stop {
                Ok(Some(Stop::Prompt)) => state.is_at_prompt = true,
                Ok(Some(Stop::End)) | Err(_) => {
                    self.ends.extend(stop.is_ok().then_some(from));
                    self.truth.faults.extend(stop.err().map(|fault| fault.span));
                    self.stops.insert(from);
                    return;
                }
                Ok(_) => {}
            }
            if state.is_at_prompt
                || (state.core.next <= at && !matches!(story[at], Op::Return | Op::Call(_) | Op::Switch(..)))
            {
                break;
            }
        }
        let to = self.id(state);
        self.edges.push((from, to, option));
    }

    /// The states that lead to these, through states that `passes` admits.
    fn leading_to(&self, mut states: BTreeSet<usize>, passes: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        loop {
            let before = states.len();
            for &(from, to, _) in self.edges.iter().rev() {
                if states.contains(&to) && passes(from) {
                    states.insert(from);
                }
            }
            if states.len() == before {
                return states;
            }
        }
    }

    fn judge(mut self, roots: usize) -> Truth {
        let (all, is_prompt) = (0..self.states.len(), |id: usize| self.states[id].is_at_prompt);
        let mut inputs = vec![usize::MAX; all.len()];
        let mut pending: VecDeque<(usize, usize)> = (0..roots).map(|root| (root, 0)).collect();
        while let Some((id, count)) = pending.pop_front() {
            if count < inputs[id] {
                inputs[id] = count;
                let onward =
                    self.edges[self.edges.partition_point(|edge| edge.0 < id)..].iter().take_while(|edge| edge.0 == id);
                pending.extend(onward.map(|edge| (edge.1, count + usize::from(is_prompt(id)))));
            }
        }
        let after = |id: usize| inputs[id] + usize::from(is_prompt(id));
        let ways_out = if self.goals.is_empty() { &self.ends } else { &self.wins };
        self.truth.nearest_way_out = ways_out.iter().map(|&id| after(id)).min();
        if !self.truth.is_whole {
            return self.truth;
        }

        let leaves =
            self.leading_to(all.clone().filter(|&id| is_prompt(id) || self.stops.contains(&id)).collect(), |_| true);
        let stuck = all.clone().filter(|id| !leaves.contains(id));
        self.truth.has_endless_loop = stuck.clone().next().is_some();
        let outs = if self.goals.is_empty() { stuck.chain(self.stops.clone()).collect() } else { self.wins.clone() };
        let safe = self.leading_to(outs, |_| true);
        let fatal =
            self.leading_to(all.filter(|&id| is_prompt(id) && !safe.contains(&id)).collect(), |id| !is_prompt(id));
        let brinks =
            self.edges.iter().filter(|(from, to, _)| is_prompt(*from) && safe.contains(from) && fatal.contains(to));
        let at_starts = (0..roots).filter(|root| fatal.contains(root)).map(|_| (None, 0));
        self.truth.traps = brinks.map(|&(from, _, option)| (option, after(from))).chain(at_starts).collect();
        self.truth
    }
}

/// Gives one outcome, and notes all that it might have been.
#[derive(Default)]
struct Given {
    outcome: Value,
    possible: Option<Vec<Value>>,
    spent: u64,
}

impl Given {
    fn answer(&mut self) -> Option<Result<Value, ScriptError>> {
        self.possible = Some(games_values());
        Some(Ok(self.outcome.clone()))
    }
}

impl Surroundings for Given {
    fn draw(&mut self, chance: Chance) -> Value {
        let possible = self.possible.insert(match chance {
            Chance::Integer(low, high) => (low..=high).map(Value::Integer).collect(),
            Chance::Among(numbers) => numbers.into_iter().map(Value::Integer).collect(),
            Chance::Odds(_) => vec![false.into(), true.into()],
            Chance::Float(..) => unreachable!("the stories draw no floats"),
        });
        if self.outcome == Value::Null { possible[0].clone() } else { self.outcome.clone() }
    }

    fn reseed(&mut self, _: i64) {}

    fn print(&mut self, _: String) {}

    fn spent(&mut self) -> &mut u64 {
        &mut self.spent
    }
}

impl World for Given {
    fn call(&mut self, _: Addr, call: &HostCall, _: &[Value]) -> Option<Result<Value, ScriptError>> {
        call.result.and_then(|_| self.answer())
    }

    fn run(&mut self, _: Addr, code: Code<'_>, _: &mut Variables<'_>) -> Option<Result<Value, ScriptError>> {
        if code.is_statement() { None } else { self.answer() }
    }

    fn take_consulted(&mut self) -> bool {
        false
    }
}
