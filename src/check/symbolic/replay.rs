//! Plays a path on the real machine, which gives the options their numbers and a fault its words.

use foldhash::HashMap;

use super::graph::Step;
use crate::check::limits::Budget;
use crate::check::survey::{Fatal, Route};
use crate::machine::{Core, LoopGuard, Stop, World};
use crate::play::input::{Answer, apply, interpret};
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::source::Fault;
use crate::story::{Addr, BlockId, Compiled, HostCall, Value, VarId};

/// The route, and the prompt, ending or fault that it comes to. `None` if the machine does not take these steps.
pub(super) fn replay(
    story: &Compiled,
    start: BlockId,
    steps: &[Step],
    budget: &Budget<'_>,
) -> Option<(Route, Result<Addr, Fault>)> {
    let (mut core, mut guard) = (Core::new(story, start), LoopGuard::default());
    let mut route = Route { start, ..Route::default() };
    let mut steps = steps.iter().filter(|step| **step != Step::Silent).peekable();
    let (mut world, mut needed) = (Scripted::default(), 0);
    let end = loop {
        budget.spend(1).ok()?;
        while let Some(Step::Setting(variable, value)) = steps.next_if(|step| matches!(step, Step::Setting(..))) {
            core.store.values[*variable] = value.clone();
            match world.loosened.get(variable) {
                Some(&index) => world.outcomes[index] = value.clone(),
                None => route.settings.extend((*value != Value::Null).then(|| (*variable, value.clone()))),
            }
        }
        let outcome = steps.next_if(|step| matches!(step, Step::Outcome(at, _) if *at == core.next));
        world.given = if let Some(Step::Outcome(_, value)) = outcome { Some(value.clone()) } else { None };
        let stop = guard.step(story, &mut core, &mut world);
        if outcome.is_some() {
            needed = world.outcomes.len();
        }
        match stop {
            Err(fault) => break Err(*fault),
            Ok(Some(stop @ (Stop::Prompt | Stop::End))) => {
                match steps.next() {
                    None => break Ok(core.next),
                    Some(&Step::Begin(sequel)) if stop == Stop::End => {
                        for (variable, value) in sequel.settings() {
                            core.store.values[variable] = value;
                        }
                        core = Core {
                            next: story[sequel.start].entry,
                            store: core.store,
                            pairs: core.pairs,
                            ..Core::default()
                        };
                        route.sequels.push(sequel);
                    }
                    Some(step) => {
                        let (typed, answer) = answer(story, &core, step)?;
                        apply(story, &mut core, &answer);
                        route.inputs.push(typed);
                    }
                }
                guard.new_turn();
            }
            Ok(_) => {}
        }
    };
    // Whatever is drawn after the last outcome that matters may be left to chance.
    world.outcomes.truncate(needed);
    steps.next().is_none().then_some((Route { outcomes: world.outcomes, ..route }, end))
}

fn answer(story: &Compiled, core: &Core, step: &Step) -> Option<(String, Answer)> {
    let understood = |typed: String| interpret(story, core, &typed, None).map(|answer| (typed, answer));
    match step {
        Step::Input(_, Some(typed)) => understood(typed.to_string()),
        Step::Input(Fatal::Option(choice), None) => {
            understood((core.pending.iter().position(|option| option.choice == *choice)? + 1).to_string())
        }
        Step::Input(_, None) => {
            let numbers = core.pending.len() + 1..=2 * core.pending.len() + 1;
            numbers.filter_map(|number| understood(number.to_string())).find(|(_, it)| matches!(it, Answer::Other(..)))
        }
        Step::Silent | Step::Outcome(..) | Step::Setting(..) | Step::Begin(_) => None,
    }
}

/// Gives the outcome that it is handed for an instruction, or else any, and notes them all.
#[derive(Default)]
struct Scripted {
    given: Option<Value>,
    outcomes: Vec<Value>,
    /// The outcome that last set each variable that the game's code names.
    loosened: HashMap<VarId, usize>,
    is_consulted: bool,
    spent: u64,
}

impl Scripted {
    fn next_or(&mut self, any: Value) -> Value {
        let value = self.given.take().unwrap_or(any);
        self.outcomes.push(value.clone());
        self.is_consulted = true;
        value
    }
}

impl Surroundings for Scripted {
    fn draw(&mut self, chance: Chance) -> Value {
        self.next_or(match chance {
            Chance::Integer(low, _) => low.into(),
            Chance::Float(low, _) => low.into(),
            Chance::Among(numbers) => numbers[0].into(),
            Chance::Odds(odds) => (odds >= 1.0).into(),
        })
    }

    fn reseed(&mut self, _: i64) {}

    fn print(&mut self, _: String) {}

    fn spent(&mut self) -> &mut u64 {
        &mut self.spent
    }
}

impl World for Scripted {
    fn call(&mut self, _: Addr, call: &HostCall, _: &[Value]) -> Option<Result<Value, ScriptError>> {
        self.is_consulted = true;
        call.result.map(|_| Ok(self.next_or(Value::Null)))
    }

    fn run(&mut self, _: Addr, code: Code<'_>, variables: &mut Variables<'_>) -> Option<Result<Value, ScriptError>> {
        self.is_consulted = true;
        if !code.is_statement() {
            return Some(Ok(self.next_or(Value::Null)));
        }
        for &variable in code.script.variables.iter().flatten() {
            self.loosened.insert(variable, self.outcomes.len());
            variables.store.values[variable] = self.next_or(Value::Null);
        }
        None
    }

    fn take_consulted(&mut self) -> bool {
        std::mem::take(&mut self.is_consulted)
    }
}
