//! What a game has plugged into a playthrough, and the table read that stands in for the rest.

use foldhash::{HashMap, HashSet};

use super::acts::Acts;
use crate::machine::{Random, World};
use crate::script::{Chance, Code, ScriptError, Scripting, Surroundings, Variables};
use crate::source::{Diagnostic, Fault, Severity};
use crate::story::{Addr, Compiled, HostCall, Value};

/// A host that never takes the notices must not run out of memory.
const MOST_NOTICES: usize = 100;

pub(super) type Function = Box<dyn FnMut(&[Value]) -> Result<Value, ScriptError> + Send>;

#[derive(Default)]
pub(super) struct Host {
    pub functions: HashMap<String, Function>,
    pub scripting: Option<Box<dyn Scripting + Send>>,
    pub outcomes: Vec<Value>,
    pub acts: Acts,
    pub notices: Vec<Diagnostic>,
    /// The built-in language's instructions in this turn.
    pub spent: u64,
    /// Those of the turns before.
    pub spent_earlier: u64,
    /// Whether the generator has ever been drawn from.
    pub has_drawn: bool,
    warned_of: HashSet<String>,
    consulted: bool,
}

/// The host, with the parts of the state that its answers change.
pub(super) struct Live<'a> {
    pub story: &'a Compiled,
    pub host: &'a mut Host,
    pub random: &'a mut Random,
    pub outcomes_used: &'a mut usize,
}

impl Live<'_> {
    fn scripted(&mut self) -> Option<Value> {
        let outcome = self.host.outcomes.get(*self.outcomes_used)?.clone();
        *self.outcomes_used += 1;
        Some(outcome)
    }

    fn notice(&mut self, notice: Diagnostic) {
        if self.host.notices.len() < MOST_NOTICES {
            self.host.notices.push(notice);
        }
    }

    /// The next scripted outcome. Without one, it warns once of each `what`.
    fn unanswered(
        &mut self,
        at: Addr,
        what: &str,
        hint: impl FnOnce() -> String,
    ) -> Option<Result<Value, ScriptError>> {
        let outcome = self.scripted();
        if outcome.is_none() && !self.host.warned_of.contains(what) {
            self.host.warned_of.insert(what.to_owned());
            let fault = Fault::warning(
                self.story.spans[at],
                format!("Only a game can answer `{what}`, so it gives null here."),
            );
            self.notice(self.story.diagnostic(fault.code("unanswered").hint(hint())));
        }
        outcome.map(Ok)
    }
}

impl Surroundings for Live<'_> {
    fn draw(&mut self, chance: Chance) -> Value {
        self.host.consulted = true;
        match (chance, self.scripted()) {
            (chance, None) => {
                self.host.has_drawn = true;
                self.random.draw(chance)
            }
            (Chance::Among(numbers), Some(outcome)) => {
                outcome.count().ok().filter(|number| numbers.contains(number)).unwrap_or(numbers[0]).into()
            }
            (Chance::Odds(_), Some(outcome)) => outcome.is_true().into(),
            (Chance::Integer(low, high), Some(outcome)) => outcome.count().unwrap_or(low).clamp(low, high).into(),
            (Chance::Float(low, high), Some(outcome)) => outcome.number().unwrap_or(low).clamp(low, high).into(),
        }
    }

    fn reseed(&mut self, seed: i64) {
        *self.random = Random(seed.cast_unsigned());
    }

    fn print(&mut self, text: String) {
        self.notice(Diagnostic { code: "print", ..Diagnostic::new(Severity::Warning, text) });
    }

    fn spent(&mut self) -> &mut u64 {
        &mut self.host.spent
    }
}

impl World for Live<'_> {
    fn call(&mut self, at: Addr, call: &HostCall, arguments: &[Value]) -> Option<Result<Value, ScriptError>> {
        self.host.consulted = true;
        let story = self.story;
        if let Some(function) = self.host.functions.get_mut(&story[call.function]) {
            return Some(function(arguments));
        }
        if let Some(answer) = self.host.acts.answer() {
            return Some(Ok(answer));
        }
        call.result?;
        if call.has_fallback {
            return None;
        }
        let hint = || format!("To try an answer, play with --set '{}=true'.", &story[call.code]);
        self.unanswered(at, &story[call.function], hint)
    }

    fn is_left_to_chance(&self) -> bool {
        *self.outcomes_used >= self.host.outcomes.len()
    }

    fn is_bound(&self, call: &HostCall) -> bool {
        self.host.functions.contains_key(&self.story[call.function])
    }

    fn run(&mut self, at: Addr, code: Code<'_>, variables: &mut Variables<'_>) -> Option<Result<Value, ScriptError>> {
        self.host.consulted = true;
        if let Some(scripting) = &mut self.host.scripting {
            return Some(scripting.run(code, variables));
        }
        if !code.is_statement() {
            let hint = || "This code is not in the built-in language; a game runs it with its own.".to_owned();
            return self.unanswered(at, &code.story[code.script.folded], hint);
        }
        // The game's code might have set any variable that it names, so each takes a scripted outcome.
        for &variable in code.script.variables.iter().flatten() {
            if let Some(outcome) = self.scripted() {
                variables.store.values[variable] = outcome;
            }
        }
        None
    }

    fn take_consulted(&mut self) -> bool {
        std::mem::take(&mut self.host.consulted)
    }
}
