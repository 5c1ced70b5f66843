//! The world as the search plays it: every draw and every answer of the game comes out as it is told to.

use crate::analysis::Demand;
use crate::check::model::Outcomes;
use crate::machine::World;
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::story::{Addr, HostCall, Value};

/// Holds the outcomes of one instruction.
#[derive(Default)]
pub(super) struct Told {
    /// Those that were given, and then those that had to be made up.
    pub outcomes: Vec<Value>,
    pub used: usize,
    /// The draws whose outcomes were made up.
    pub made_up: Vec<Chance>,
    pub spent: u64,
}

impl Told {
    fn answer(&mut self) -> Option<Result<Value, ScriptError>> {
        self.outcomes.resize(1, Value::Null);
        self.used = 1;
        Some(Ok(self.outcomes[0].clone()))
    }
}

impl Surroundings for Told {
    fn draw(&mut self, chance: Chance) -> Value {
        if self.used == self.outcomes.len() {
            self.outcomes
                .extend(Outcomes::of_draw(chance.clone(), &Demand::default()).values.pop().or(Some(Value::Null)));
            self.made_up.push(chance);
        }
        self.used += 1;
        self.outcomes[self.used - 1].clone()
    }

    fn reseed(&mut self, _: i64) {}

    fn print(&mut self, _: String) {}

    fn spent(&mut self) -> &mut u64 {
        &mut self.spent
    }
}

impl World for Told {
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
