//! The world as a search plays it: every draw and every answer of the game comes out as it is told to.

use super::Outcomes;
use crate::analysis::Demand;
use crate::machine::{Random, World};
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::story::{Addr, Compiled, HostCall, Value};

/// Holds the outcomes of one instruction.
pub(super) struct Told<'a> {
    story: &'a Compiled,
    /// Those that were given, and then those that had to be made up.
    pub outcomes: Vec<Value>,
    pub given: usize,
    used: usize,
    /// The draws whose outcomes were made up.
    pub made_up: Vec<Chance>,
    /// The generator, if it has been seeded.
    pub random: Option<Random>,
    pub spent: u64,
}

impl<'a> Told<'a> {
    pub fn new(story: &'a Compiled) -> Self {
        Self { story, outcomes: Vec::new(), given: 0, used: 0, made_up: Vec::new(), random: None, spent: 0 }
    }

    #[inline]
    pub fn clear(&mut self) {
        if !(self.outcomes.is_empty() && self.made_up.is_empty()) {
            self.outcomes.clear();
            self.made_up.clear();
        }
        (self.given, self.used) = (0, 0);
    }

    pub fn give(&mut self, outcomes: impl IntoIterator<Item = Value>) {
        self.outcomes.extend(outcomes);
        self.given = self.outcomes.len();
    }

    /// The answer that was given, or else the plainest.
    fn answer(&mut self, at: Addr) -> Option<Result<Value, ScriptError>> {
        self.outcomes.resize(1, self.story.default_answer(at).clone());
        Some(Ok(self.outcomes[0].clone()))
    }
}

impl Surroundings for Told<'_> {
    fn draw(&mut self, chance: Chance) -> Value {
        if self.used == self.outcomes.len() {
            if let Some(random) = &mut self.random {
                self.outcomes.push(random.draw(chance));
            } else {
                self.outcomes
                    .push(Outcomes::of_draw(chance.clone(), &Demand::default()).values.pop().unwrap_or_default());
                self.made_up.push(chance);
            }
        }
        self.used += 1;
        self.outcomes[self.used - 1].clone()
    }

    fn reseed(&mut self, seed: i64) {
        self.random = Some(Random(seed.cast_unsigned()));
    }

    fn print(&mut self, _: String) {}

    fn spent(&mut self) -> &mut u64 {
        &mut self.spent
    }
}

impl World for Told<'_> {
    /// With no outcome given, a call is left to its fallback, and a statement to the host.
    fn call(&mut self, at: Addr, call: &HostCall, _: &[Value]) -> Option<Result<Value, ScriptError>> {
        let is_answered = !self.outcomes.is_empty() || (call.result.is_some() && !call.has_fallback);
        if is_answered { self.answer(at) } else { None }
    }

    fn run(&mut self, at: Addr, code: Code<'_>, _: &mut Variables<'_>) -> Option<Result<Value, ScriptError>> {
        if code.is_statement() { None } else { self.answer(at) }
    }

    fn take_consulted(&mut self) -> bool {
        false
    }
}
