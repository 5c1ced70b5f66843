//! Every state of a story, as the machine has it. It asks no analysis, and matches on the instructions itself.
//!
//! It knows two things of the [stories](super::stories): which few values of the game they can tell apart, and that they
//! cannot tell a count of seven from one of five.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashMap;

use crate::check::survey::Question;
use crate::machine::{Core, Random, Stop, World, step};
use crate::play::input::{apply, interpret};
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::source::Span;
use crate::story::{Access, Addr, Compiled, Cue, HostCall, Op, Opening, Purpose, Scope, Slot, Value, VarId};

const MOST_STATES: usize = 4000;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    core: Core,
    undecided: BTreeSet<VarId>,
    seeded: Option<u64>,
    has_won: bool,
    rest: Rest,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rest {
    WithinTurn,
    AfterEvent,
    Prompt,
    Ended,
}

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    option: Option<Span>,
    skips: bool,
}

#[derive(Default)]
pub struct Truth {
    /// If not, `reached`, `faults`, `endings` and `nearest_way_out` are only what was seen, and the rest means nothing.
    pub is_whole: bool,
    pub may_skip: bool,
    /// Whether play names a label to skip to that it never comes to. Nothing is claimed about what follows one.
    pub has_idle_override: bool,
    pub reached: BTreeSet<Addr>,
    pub faults: BTreeSet<Span>,
    pub endings: BTreeSet<Addr>,
    pub has_endless_loop: bool,
    /// In inputs and new conversations.
    pub nearest_way_out: Option<usize>,
    /// For each move of no return, the text of its option if that alone is to blame, and the fewest turns that end in it.
    pub traps: Vec<(Option<Span>, usize)>,
}

struct Brute<'a> {
    story: &'a Compiled,
    question: &'a Question<'a>,
    games_variables: BTreeSet<VarId>,
    /// The variables that each instruction names.
    reads: Vec<Vec<VarId>>,
    /// Those that some instruction names for more than counting them up.
    is_read: BTreeSet<VarId>,
    states: Vec<State>,
    ids: HashMap<State, usize>,
    edges: Vec<Edge>,
    stops: BTreeSet<usize>,
    wins: BTreeSet<usize>,
    ends: BTreeSet<usize>,
    truth: Truth,
}

pub fn explore(question: &Question<'_>) -> Truth {
    let story = question.story;
    let variables = |at| story.slots_read(at).into_iter().filter_map(Slot::variable).collect::<Vec<_>>();
    let reads: Vec<Vec<VarId>> = story.ops.iter().map(|(at, _)| variables(at)).collect();
    let is_count = |op: &Op, id: VarId| matches!(*op, Op::Set(set, _) if set == id) && story[id].scope == Scope::Hidden;
    let is_read = story.ops.0.iter().zip(&reads).flat_map(|(op, ids)| ids.iter().filter(move |&&id| !is_count(op, id)));
    let (states, ids, edges, stops, wins, ends, truth) = Default::default();
    let (is_read, games_variables) = (is_read.copied().collect(), games_variables(question));
    let mut brute =
        Brute { story, question, games_variables, reads, is_read, states, ids, edges, stops, wins, ends, truth };
    for &start in question.starts {
        let (mut core, undecided) = (Core::new(story, start), brute.games_variables.clone());
        core.output.mute();
        brute.id(State { core, undecided, seeded: None, has_won: false, rest: Rest::WithinTurn });
    }
    let (roots, mut tried) = (brute.states.len(), 0);
    while tried < brute.states.len().min(MOST_STATES) {
        brute.expand(tried);
        tried += 1;
    }
    brute.truth.is_whole = tried == brute.states.len();
    let reached = &brute.truth.reached;
    let is_idle = |&at: &Addr| matches!(story[at], Op::SkipsTo(Some(block)) if !reached.contains(&story[block].start));
    brute.truth.has_idle_override = reached.iter().any(is_idle);
    brute.judge(roots)
}

fn games_variables(question: &Question<'_>) -> BTreeSet<VarId> {
    let story = question.story;
    let is_set = |id| story.mentions.iter().any(|seen| seen.variable == id && seen.access == Access::Write);
    let in_lua =
        |id| story.scripts.0.iter().any(|it| it.is_built_in() && it.variables.iter().flatten().any(|&it| it == id));
    let games =
        story.variables.iter().filter(|&(id, variable)| variable.may_be_the_games && !is_set(id) && !in_lua(id));
    games.map(|(id, _)| id).filter(|_| question.has_game).collect()
}

/// A name that ends in `y` or `count` is compared with numbers, and any other only with its like or for its truth.
fn games_values(name: &str, like: &Value) -> Vec<Value> {
    let numbers = (-1..=4).map(Value::Integer).chain([0.5, 1.5, 2.5].map(Value::Float));
    match like {
        Value::Bool(_) => vec![false.into(), true.into()],
        Value::Integer(_) => numbers.collect(),
        _ if name.ends_with('y') || name.ends_with("count") => numbers.chain([Value::Null]).collect(),
        Value::Null | Value::Float(_) | Value::String(_) | Value::Table(_) | Value::List(_) | Value::Target(_) => {
            vec![Value::Null, false.into(), true.into(), 2.into()]
        }
    }
}

impl Brute<'_> {
    fn id(&mut self, mut state: State) -> usize {
        state.core.picked = None;
        state.core.pending.iter_mut().chain(&mut state.core.withheld).for_each(|option| option.finished = None);
        for (id, variable) in self.story.variables.iter() {
            let value = &mut state.core.store.values[id];
            if !self.is_read.contains(&id) || (state.rest == Rest::Prompt && variable.scope == Scope::Temporary) {
                *value = variable.initial.clone();
            } else if let Value::Integer(count @ 7..1000) = value {
                *count = 5 + (*count - 5) % 2;
            }
        }
        *self.ids.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        })
    }

    fn first_undecided(&self, state: &State) -> Option<VarId> {
        self.reads[state.core.next.0 as usize].iter().copied().find(|id| state.undecided.contains(id))
    }

    fn loosen(&self, state: &mut State, variables: impl IntoIterator<Item = VarId>) {
        for variable in variables {
            state.undecided.insert(variable);
            state.core.store.values[variable] = self.story[variable].initial.clone();
        }
    }

    fn expand(&mut self, from: usize) {
        let (story, state) = (self.story, self.states[from].clone());
        let (edge, next) =
            (Edge { from, to: from, option: None, skips: false }, State { rest: Rest::WithinTurn, ..state.clone() });
        match state.rest {
            Rest::Prompt => self.answer(edge, &next),
            Rest::AfterEvent => self.run(edge, next.clone(), None),
            Rest::Ended => self.begin_anew(edge, &next),
            Rest::WithinTurn if let Some(variable) = self.first_undecided(&state) => {
                for value in games_values(&story[variable].name, &story[variable].initial) {
                    let mut next = state.clone();
                    next.undecided.remove(&variable);
                    next.core.store.values[variable] = value;
                    self.run(edge, next, None);
                }
            }
            Rest::WithinTurn => {
                let mut probe = self.world(&state, None);
                _ = step(story, &mut state.core.clone(), &mut probe);
                probe.possible.into_iter().for_each(|outcome| self.run(edge, state.clone(), Some(outcome)));
            }
        }
        if matches!(state.rest, Rest::Prompt | Rest::AfterEvent) && state.core.skips_to.is_some() {
            let mut skipped = next;
            skipped.core.skip(story);
            self.truth.may_skip = true;
            let to = self.id(skipped);
            self.edges.push(Edge { to, skips: true, ..edge });
        }
    }

    fn answer(&mut self, edge: Edge, state: &State) {
        let (story, prompt) = (self.story, self.story[state.core.next]);
        let mut inputs: Vec<String> = ["zzz", "red", "RED", "0", "9223372036854775807"].map(str::to_owned).into();
        inputs.extend((1..=state.core.pending.len()).map(|number| number.to_string()));
        if let Op::Command(commands) = prompt {
            inputs.extend(story[commands].phrases.iter().map(|phrase| story[phrase.sample].to_owned()));
        }
        let mut tried = BTreeSet::new();
        for answer in inputs.iter().filter_map(|typed| interpret(story, &state.core, typed, None)) {
            let mut next = state.clone();
            apply(story, &mut next.core, &answer);
            let option = next.core.picked.as_ref().map(|picked| story[story[picked.choice].line].span);
            if !matches!(prompt, Op::Command(_)) || tried.insert(next.core.next) {
                self.run(Edge { option, ..edge }, next, None);
            }
        }
    }

    fn begin_anew(&mut self, edge: Edge, state: &State) {
        for &start in self.question.starts {
            for opening in Opening::ALL {
                let mut next = state.clone();
                next.core.abandon();
                (next.core.next, next.core.skips_to) = (self.story[start].entry, None);
                opening.settings().into_iter().for_each(|(variable, value)| next.core.store.values[variable] = value);
                self.loosen(&mut next, self.games_variables.clone());
                self.run(edge, next, None);
            }
        }
    }

    fn world(&self, state: &State, outcome: Option<Value>) -> Given<'_> {
        let (story, has_game, random) = (self.story, self.question.has_game, state.seeded.map(Random));
        Given { story, has_game, outcome, possible: vec![None], random, spent: 0 }
    }

    /// Up to the next prompt, jump back, chance to skip, or instruction that consults the world.
    fn run(&mut self, edge: Edge, mut state: State, mut outcome: Option<Option<Value>>) {
        while state.rest == Rest::WithinTurn {
            let (story, at) = (self.story, state.core.next);
            let consults = matches!(story[at], Op::Draw(..) | Op::CallHost(_) | Op::Run(_));
            if outcome.is_none() && (consults || self.first_undecided(&state).is_some()) {
                break;
            }
            self.truth.reached.insert(at);
            state.has_won |= self.question.goals.contains(&at);
            self.wins.extend(state.has_won.then_some(edge.from));
            let mut world = self.world(&state, outcome.take().flatten());
            let stop = step(story, &mut state.core, &mut world);
            state.seeded = world.random.map(|random| random.0);
            self.note_what_the_game_may_set(at, &mut state);
            match stop {
                Ok(Some(Stop::Prompt)) => state.rest = Rest::Prompt,
                Ok(Some(Stop::End)) => {
                    self.ends.insert(edge.from);
                    self.stops.insert(edge.from);
                    self.truth.endings.insert(at);
                    if !self.question.repeats {
                        return;
                    }
                    state.rest = Rest::Ended;
                }
                Err(fault) => {
                    self.truth.faults.insert(fault.span);
                    self.stops.insert(edge.from);
                    return;
                }
                Ok(Some(_)) if state.core.skips_to.is_some() => state.rest = Rest::AfterEvent,
                Ok(_)
                    if state.core.next <= at && matches!(story[at], Op::Jump(_) | Op::JumpUnless(..) | Op::Ask(_)) =>
                {
                    break;
                }
                Ok(_) => {}
            }
        }
        let to = self.id(state);
        self.edges.push(Edge { to, ..edge });
    }

    fn note_what_the_game_may_set(&self, at: Addr, state: &mut State) {
        let story = self.story;
        let op = story[at];
        if let Op::Set(variable, _) | Op::Read(variable) = op {
            state.undecided.remove(&variable);
        }
        let mut has_control = matches!(op, Op::CallHost(_));
        if let Op::Cue(cue) = op {
            has_control =
                matches!(story[cue], Cue::Pause { .. } | Cue::PauseIn(_) | Cue::WaitWhile { .. } | Cue::Command(_));
        } else if let Op::Run(script) = op
            && !story[script].is_built_in()
        {
            has_control = true;
            if story[script].purpose == Purpose::Statement && self.question.has_game {
                self.loosen(state, story[script].variables.iter().flatten().copied());
            }
        }
        if has_control {
            self.loosen(state, self.games_variables.iter().copied());
        }
    }

    /// The states that lead to these, by edges that `passes` admits.
    fn leading_to(&self, states: impl Iterator<Item = usize>, passes: impl Fn(&Edge) -> bool) -> Vec<bool> {
        let mut leads = vec![false; self.states.len()];
        states.for_each(|id| leads[id] = true);
        loop {
            let mut has_grown = false;
            for edge in self.edges.iter().rev() {
                if leads[edge.to] && !leads[edge.from] && passes(edge) {
                    (leads[edge.from], has_grown) = (true, true);
                }
            }
            if !has_grown {
                return leads;
            }
        }
    }

    fn judge(mut self, roots: usize) -> Truth {
        let (all, rest) = (0..self.states.len(), |id: usize| self.states[id].rest);
        let ends_turn = |id: usize| matches!(rest(id), Rest::Prompt | Rest::Ended);
        let mut turns = vec![usize::MAX; all.len()];
        let mut pending: VecDeque<(usize, usize)> = (0..roots).map(|root| (root, 0)).collect();
        while let Some((id, count)) = pending.pop_front() {
            if count < turns[id] {
                turns[id] = count;
                let onward = self.edges[self.edges.partition_point(|edge| edge.from < id)..].iter();
                pending.extend(
                    onward.take_while(|edge| edge.from == id).map(|edge| (edge.to, count + usize::from(ends_turn(id)))),
                );
            }
        }
        let after = |id: usize| turns[id] + usize::from(ends_turn(id));
        let has_goals = !self.question.goals.is_empty();
        self.truth.nearest_way_out = if has_goals { &self.wins } else { &self.ends }.iter().map(|&id| after(id)).min();
        if !self.truth.is_whole {
            return self.truth;
        }

        let leaves =
            self.leading_to(all.clone().filter(|&id| ends_turn(id) || self.stops.contains(&id)), |edge| !edge.skips);
        self.truth.has_endless_loop = leaves.contains(&false);
        let is_out =
            |id: &usize| if has_goals { self.wins.contains(id) } else { !leaves[*id] || self.stops.contains(id) };
        let safe = self.leading_to(all.clone().filter(is_out), |_| true);
        let traps = || all.clone().filter(|&id| rest(id) == Rest::Prompt && !safe[id]);
        let fatal = self.leading_to(traps(), |edge| !ends_turn(edge.from));
        let fatal_unskipped = self.leading_to(traps(), |edge| !ends_turn(edge.from) && !edge.skips);
        let is_brink = |id: usize| rest(id) == Rest::Ended || (rest(id) == Rest::Prompt && safe[id]);
        let moves = self.edges.iter().filter(|edge| is_brink(edge.from) && fatal[edge.to]);
        let moves = moves.map(|edge| (edge.option.filter(|_| fatal_unskipped[edge.to]), after(edge.from)));
        self.truth.traps = moves.chain((0..roots).filter(|&root| fatal[root]).map(|_| (None, 0))).collect();
        self.truth
    }
}

/// Gives one outcome, and notes all that it might have been. `None` leaves a call to its fallback.
struct Given<'a> {
    story: &'a Compiled,
    has_game: bool,
    outcome: Option<Value>,
    possible: Vec<Option<Value>>,
    random: Option<Random>,
    spent: u64,
}

impl Given<'_> {
    fn answer(&mut self, at: Addr, name: &str) -> Option<Result<Value, ScriptError>> {
        let like = self.story.default_answer(at);
        if self.has_game {
            self.possible = games_values(name, like).into_iter().map(Some).collect();
        }
        Some(Ok(self.outcome.clone().unwrap_or(like.clone())))
    }
}

impl Surroundings for Given<'_> {
    fn draw(&mut self, chance: Chance) -> Value {
        if let Some(random) = &mut self.random {
            return random.draw(chance);
        }
        let possible: Vec<Value> = match chance {
            Chance::Integer(low, high) => (low..=high).map(Value::Integer).collect(),
            Chance::Odds(_) => vec![false.into(), true.into()],
            Chance::Among(numbers) => numbers.into_iter().map(Value::Integer).collect(),
            Chance::Float(..) => unreachable!("the stories draw no floats"),
        };
        self.possible = possible.iter().cloned().map(Some).collect();
        self.outcome.clone().unwrap_or(possible[0].clone())
    }

    fn reseed(&mut self, seed: i64) {
        self.random = Some(Random(seed.cast_unsigned()));
    }

    fn print(&mut self, _: String) {}

    fn spent(&mut self) -> &mut u64 {
        &mut self.spent
    }
}

impl World for Given<'_> {
    fn call(&mut self, at: Addr, call: &HostCall, _: &[Value]) -> Option<Result<Value, ScriptError>> {
        if !call.has_fallback {
            return call.result.and_then(|_| self.answer(at, &self.story[call.function]));
        }
        self.answer(at, &self.story[call.function]);
        self.possible.push(None);
        self.outcome.clone().map(Ok)
    }

    fn run(&mut self, at: Addr, code: Code<'_>, _: &mut Variables<'_>) -> Option<Result<Value, ScriptError>> {
        if code.is_statement() { None } else { self.answer(at, "") }
    }

    fn take_consulted(&mut self) -> bool {
        false
    }
}
