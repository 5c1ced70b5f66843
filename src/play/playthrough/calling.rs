//! What a game may ask of a story without moving it on: a function's value, and how often a place was visited.

use super::Playthrough;
use crate::machine::{Core, LoopGuard, Stop, constant};
use crate::play::Error;
use crate::play::host::Live;
use crate::source::{Diagnostic, Severity};
use crate::story::{BlockId, Control, Scope, Value};

/// What a [called](Playthrough::call) function gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Returned {
    /// Null, if it returns none.
    pub value: Value,
    /// The lines that it printed, with line breaks between them.
    pub text: String,
}

impl Playthrough {
    /// Runs one of the story's functions to its end, at any time. Play stays where it is, but what the function sets
    /// stays set. After an error nothing has changed, and play can go on.
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Returned, Error> {
        let block = self.callable(function, true, arguments)?;
        let (before, random) = (self.state.core.clone(), self.state.random);
        self.state.core.abandon();
        self.pass(block, arguments);
        let returned = self.run_function(block);
        let after = std::mem::replace(&mut self.state.core, before);
        match returned {
            Ok(_) => self.keep_what_was_set(after),
            Err(_) => self.state.random = random,
        }
        self.guard.disturb();
        returned
    }

    /// How often play has come to an ink knot, stitch or label, or to a Yarn node. `None` for any other target.
    pub fn visits(&self, target: &str) -> Option<i64> {
        let story = &*self.story.compiled;
        let counter = story.signatures.get(&story.find_target(target).ok()?)?.visits?;
        self.state.core.store.values[counter].as_integer()
    }

    /// The block that the target names, if it is of this kind and takes these arguments.
    pub(super) fn callable(&self, target: &str, is_function: bool, arguments: &[Value]) -> Result<BlockId, Error> {
        let story = &*self.story.compiled;
        let block = story.find_target(target).map_err(|(message, hint)| {
            Error::NoSuchTarget(Box::new(Diagnostic::new(Severity::Error, message).with_hint(hint)))
        })?;
        let signature = story.signatures.get(&block);
        let parameters = signature.map_or(0, |signature| signature.parameters.len());
        if signature.is_some_and(|signature| signature.is_function) != is_function {
            Err(Error::WrongKind)
        } else if parameters != arguments.len() {
            Err(Error::Arguments(parameters))
        } else if !arguments.iter().all(Value::is_storable) {
            Err(Error::Unstorable)
        } else {
            Ok(block)
        }
    }

    pub(super) fn pass(&mut self, block: BlockId, arguments: &[Value]) {
        let Some(signature) = self.story.compiled.signatures.get(&block) else { return };
        for (&parameter, argument) in signature.parameters.iter().zip(arguments) {
            self.state.core.store.values[parameter] = argument.clone();
        }
    }

    fn run_function(&mut self, block: BlockId) -> Result<Returned, Error> {
        let (story, state) = (&*self.story.compiled, &mut self.state);
        let mut world =
            Live { story, host: &mut self.host, random: &mut state.random, outcomes_used: &mut state.outcomes_used };
        let (core, mut guard, mut lines) = (&mut state.core, LoopGuard::default(), Vec::new());
        core.next = story[block].entry;
        while !(core.calls.is_empty() && story.effects(core.next).control == Control::Return) {
            match guard
                .step(story, core, &mut world)
                .map_err(|fault| Error::Story(Box::new(story.diagnostic(*fault))))?
            {
                Some(Stop::Line(line)) => lines.push(constant(story, story[line].text).to_owned()),
                Some(Stop::Said(said)) => lines.push(said.view(story).text().to_owned()),
                Some(Stop::Prompt | Stop::End) => break,
                None | Some(Stop::Echo(_) | Stop::Cue(_) | Stop::Unbound(_)) => {}
            }
        }
        lines.extend(core.output.take_line(story).map(|said| said.view(story).text().to_owned()));
        let value = story.signatures[&block].result.map(|result| core.store.values[result].clone());
        Ok(Returned { value: value.unwrap_or_default(), text: lines.join("\n") })
    }

    /// Play may have stopped within the same function, so locals stay as they were.
    fn keep_what_was_set(&mut self, after: Core) {
        let core = &mut self.state.core;
        for ((id, variable), value) in self.story.compiled.variables.iter().zip(&after.store.values.0) {
            if matches!(variable.scope, Scope::Story | Scope::Hidden) {
                core.store.values[id] = value.clone();
            }
        }
        (core.store.others, core.pairs) = (after.store.others, after.pairs);
    }
}
