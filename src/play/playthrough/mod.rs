//! One player's way through a story.

mod acting;
mod calling;
mod directing;
mod going_back;
mod peeking;
mod pulling;

pub use calling::Returned;
pub use directing::Begin;

use super::error::Error;
use super::history::History;
use super::host::Host;
use super::input::{self, Answer, Suggestion};
use super::state::{Moment, State};
use crate::machine::{LoopGuard, Random, Said};
use crate::script::{ScriptError, Scripting};
use crate::source::Diagnostic;
use crate::source::names::nfc;
use crate::story::{BlockKind, Op, Story, Value};

/// A story in play. Pull its [events](Playthrough::next_event) one at a time, and answer its prompts. No call blocks.
pub struct Playthrough {
    story: Story,
    state: State,
    seed: Option<u64>,
    history: History,
    host: Host,
    guard: LoopGuard,
    /// The error that play has stopped at.
    failure: Option<Box<Diagnostic>>,
    /// Whether the latest undo point is the prompt that this turn began at.
    turn_is_undoable: bool,
    /// The parts of the stage that the host is yet to be told of again.
    untold: [bool; 4],
    /// Set while the story answers input that was no move. Its lines go here, and stay out of the recap.
    aside: Option<Said>,
}

impl Playthrough {
    /// At the story's start, with unpredictable draws.
    pub fn new(story: &Story) -> Self {
        Self::start(story, None)
    }

    /// At the story's start. One seed gives the same draws on every platform.
    pub fn with_seed(story: &Story, seed: u64) -> Self {
        Self::start(story, Some(seed))
    }

    fn start(story: &Story, seed: Option<u64>) -> Self {
        Self {
            story: story.clone(),
            state: State::new(&story.compiled, seed.map_or_else(Random::unpredictable, Random)),
            seed,
            history: History::default(),
            host: Host::default(),
            guard: LoopGuard::default(),
            failure: None,
            turn_is_undoable: false,
            untold: [false; 4],
            aside: None,
        }
    }

    /// Picks an option by its index, from 0.
    pub fn choose(&mut self, index: usize) -> Result<(), Error> {
        if !self.is_asking() || self.state.core.pending.is_empty() {
            return Err(Error::NoPrompt);
        }
        if index >= self.state.core.pending.len() {
            return Err(Error::NoSuchOption);
        }
        self.accept(Answer::Pick(index));
        Ok(())
    }

    /// Answers any prompt with what the player typed: an option's number from 1, its words, or a command.
    pub fn answer(&mut self, typed: &str) -> Result<(), Error> {
        if !self.is_asking() {
            return Err(Error::NoPrompt);
        }
        self.accept(self.interpret(typed).ok_or(Error::NotUnderstood)?);
        Ok(())
    }

    /// Whether the story has a use for this text now. If not, a host may take it as a command of its own, such as `save`.
    pub fn understands(&self, typed: &str) -> bool {
        self.is_asking() && self.interpret(typed).is_some_and(|answer| !matches!(answer, Answer::Other(..)))
    }

    /// What the player could type now, for completion or for buttons. It gives away no hidden action.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        if self.is_asking() { input::suggestions(&self.story.compiled, &self.state.core) } else { Vec::new() }
    }

    fn is_asking(&self) -> bool {
        matches!(self.state.moment, Moment::Asking) && self.failure.is_none()
    }

    fn interpret(&self, typed: &str) -> Option<Answer> {
        input::interpret(&self.story.compiled, &self.state.core, typed, self.state.last_command.as_deref())
    }

    fn accept(&mut self, answer: Answer) {
        let story = &*self.story.compiled;
        let commands =
            if let Op::Command(commands) = story[self.state.core.next] { Some(&story[commands]) } else { None };
        let is_move = commands.is_none() || !matches!(answer, Answer::Other(..));
        if is_move {
            self.history.push(&mut self.state);
        }
        if let (Some(commands), Answer::Typed(text, to) | Answer::Other(text, to)) = (commands, &answer)
            && commands.again.as_ref().is_none_or(|(_, never_before)| never_before != to)
        {
            self.state.last_command = Some(text.clone());
        }
        self.state.moment = Moment::Answered(answer);
        self.new_turn();
        (self.turn_is_undoable, self.aside) = (is_move, (!is_move).then(Said::default));
    }

    fn new_turn(&mut self) {
        self.guard.new_turn();
        self.host.spent_earlier += self.host.spent;
        (self.host.spent, self.failure, self.turn_is_undoable, self.aside) = (0, None, false, None);
    }

    /// A variable's value, which is null if it was never set.
    pub fn variable(&self, name: &str) -> Value {
        self.state.core.store.get(&self.story.compiled, name)
    }

    /// Sets or creates a variable. Options that are already shown stay as they are.
    pub fn set_variable(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let value = Some(value.into()).filter(Value::is_storable).ok_or(Error::Unstorable)?;
        self.state.core.store.set(&self.story.compiled, name, value);
        self.guard.disturb();
        Ok(())
    }

    /// The variables that are not null, in no special order.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.state.core.store.iter(&self.story.compiled)
    }

    /// Lets the story call this function by name, which may be dotted. An error stops the story at the call.
    pub fn bind(&mut self, name: &str, function: impl FnMut(&[Value]) -> Result<Value, ScriptError> + Send + 'static) {
        self.host.functions.insert(nfc(name).into_owned(), Box::new(function));
    }

    /// Plugs in the game's own language.
    pub fn set_scripting(&mut self, scripting: impl Scripting + Send + 'static) {
        self.host.scripting = Some(Box::new(scripting));
    }

    /// Scripts the next draws and the answers of unbound code, in order, as a walkthrough's `--outcomes` does.
    pub fn set_outcomes(&mut self, outcomes: impl IntoIterator<Item = Value>) {
        self.host.outcomes = outcomes.into_iter().filter(Value::is_storable).collect();
        self.state.outcomes_used = 0;
    }

    /// What the writer should hear of since this was last called: code that nothing answered, and Lua's `print`.
    pub fn take_notices(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.host.notices)
    }

    /// The block, label, narrative or room that play is in, as `FILE#NAME`.
    pub fn block(&self) -> Option<String> {
        let (story, core) = (&*self.story.compiled, &self.state.core);
        let block = match (&self.state.moment, story.ops.0.get(core.next.0 as usize)) {
            (Moment::Entering(block) | Moment::Starting(block), _) => *block,
            (_, Some(&Op::Command(commands))) => {
                let unit = story.unit(story[story.block_at(core.next)].unit)?;
                unit.block(core.store.values[story[commands].room].as_str()?)?
            }
            _ => story.block_at(core.next),
        };
        (story[block].kind != BlockKind::Hidden).then(|| story.block_path(block))
    }

    /// The story that is being played.
    pub fn story(&self) -> &Story {
        &self.story
    }
}

impl std::fmt::Debug for Playthrough {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Playthrough").field("story", &self.story).field("block", &self.block()).finish_non_exhaustive()
    }
}
