//! Code that is not compiled to instructions: the game's own language, and Lua.

#[cfg(feature = "lua")]
pub(crate) mod lua;

use std::fmt;

use crate::story::{Compiled, Purpose, Script, Store, Value};

/// A language that a game plugs in. It gets the code that the built-in language cannot read,
/// or with [`Compiler::host_runs_all_code`](crate::Compiler::host_runs_all_code), all code.
pub trait Scripting {
    /// Runs the code. The result of a statement is ignored; an error stops the story at the code's place.
    fn run(&mut self, code: Code<'_>, variables: &mut Variables<'_>) -> Result<Value, ScriptError>;
}

/// A piece of a story's code, as it was written.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub(crate) story: &'a Compiled,
    pub(crate) script: &'a Script,
}

impl<'a> Code<'a> {
    /// The source text.
    pub fn source(self) -> &'a str {
        &self.story[self.script.code]
    }

    /// Whether it is run for what it does, and not for its value.
    pub fn is_statement(self) -> bool {
        self.script.purpose == Purpose::Statement
    }
}

/// The story's variables, as a script sees them.
pub struct Variables<'a> {
    pub(crate) story: &'a Compiled,
    pub(crate) store: &'a mut Store,
}

impl Variables<'_> {
    /// The variable's value, which is null if it was never set.
    pub fn get(&self, name: &str) -> Value {
        self.store.get(self.story, name)
    }

    /// Sets or creates a variable. It fails for what no save can hold: an infinite number, or tables nested over 64 deep.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), ScriptError> {
        let value = value.into();
        if !value.is_storable() {
            return Err(format!("`{name}` cannot hold an infinite number, or tables nested that deep.").into());
        }
        self.store.set(self.story, name, value);
        Ok(())
    }

    /// The variables that are not null, in no special order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.store.iter(self.story)
    }
}

/// Why code or a host's function failed. Make one from a message with `.into()`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    pub(crate) message: String,
    pub(crate) hint: Option<String>,
    /// The line within the code, from 1.
    pub(crate) line: Option<u32>,
}

impl From<String> for ScriptError {
    fn from(message: String) -> Self {
        Self { message, hint: None, line: None }
    }
}

impl From<&str> for ScriptError {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ScriptError {}

/// What is drawn, with its bounds worked out. The lower bound is never above the upper.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Chance {
    Integer(i64, i64),
    Float(f64, f64),
    Odds(f64),
    /// One of these, of which there is at least one.
    Among(Vec<i64>),
}

/// What a built-in language needs of its surroundings: the generator in play, the explorer in a check.
pub(crate) trait Surroundings {
    fn draw(&mut self, chance: Chance) -> Value;

    fn reseed(&mut self, seed: i64);

    /// A message for the writer, not the player.
    fn print(&mut self, text: String);

    /// How many of its instructions the language has run in this turn.
    fn spent(&mut self) -> &mut u64;
}
