//! Lua 5.4 in a sandbox.

use super::{Code, ScriptError, Scripting, Surroundings, Variables};
use crate::story::Value;

pub(crate) struct Lua<'a>(pub &'a mut dyn Surroundings);

impl Scripting for Lua<'_> {
    fn run(&mut self, _: Code<'_>, _: &mut Variables<'_>) -> Result<Value, ScriptError> {
        Err("No format uses Lua yet.".into())
    }
}
