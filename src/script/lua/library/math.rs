//! Random numbers, from the story's one generator.

use lua_types::LuaValue;
use lua_vm::api;
use lua_vm::state::LuaState;

use super::{argument, check, error, integer_argument, returning};
use crate::script::Chance;
use crate::script::lua::{Lua, OUTSIDE, Outcome};
use crate::story::Value;

pub(super) fn random(state: &mut LuaState) -> Outcome<usize> {
    let chance = match api::get_top(state) {
        0 => Chance::Float(0.0, 1f64.next_down()),
        count @ (1 | 2) => {
            let low = if count == 1 { 1 } else { integer_argument(state, 1)? };
            match integer_argument(state, count)? {
                0 if count == 1 => Chance::Integer(i64::MIN, i64::MAX),
                high => check(state, count, low <= high, "interval is empty").map(|()| Chance::Integer(low, high))?,
            }
        }
        _ => return Err(error(state, "wrong number of arguments")),
    };
    let drawn = match OUTSIDE.with(|Lua(outside)| outside.draw(chance)) {
        Value::Float(x) => LuaValue::Float(x),
        other => LuaValue::Int(other.as_integer().unwrap_or(0)),
    };
    returning(state, [drawn])
}

pub(super) fn randomseed(state: &mut LuaState) -> Outcome<usize> {
    let seed = match argument(state, 1) {
        LuaValue::Nil => return Ok(0),
        LuaValue::Float(x) => x.floor() as i64,
        _ => integer_argument(state, 1)?,
    };
    OUTSIDE.with(|Lua(outside)| outside.reseed(seed));
    returning(state, [LuaValue::Int(seed), LuaValue::Int(0)])
}
