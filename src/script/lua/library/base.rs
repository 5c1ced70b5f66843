//! The global functions.

use std::cmp::Ordering;

use lua_types::{GcRef, LuaClosure, LuaError, LuaString, LuaValue};
use lua_vm::api;
use lua_vm::object::num_to_string;
use lua_vm::state::{LuaCallable, LuaState};

use super::{argument, closure, error, memory, returning, table_argument, wrong_type};
use crate::script::lua::access::{self, SLOTS_PER_INSTRUCTION};
use crate::script::lua::{Lua, OUTSIDE, Outcome, meter};

/// How much of what is printed at once is passed on, in bytes.
const LONGEST_PRINTED: usize = 10_000;
const ALL_RESULTS: i32 = -1;

/// What stands for a value's address.
pub(super) fn address(state: &mut LuaState, value: LuaValue) -> Outcome<String> {
    Ok(format!("0x{:014x}", access::serial(state, value)?))
}

/// What `tostring` gives. It may run Lua code.
pub(in crate::script::lua) fn to_text(state: &mut LuaState, value: LuaValue) -> Outcome<GcRef<LuaString>> {
    let method = access::metafield(state, value, "__tostring")?;
    let shown = if method.is_nil() { value } else { call(state, method, &[value])? };
    match shown {
        LuaValue::Str(text) => Ok(text),
        LuaValue::Int(_) | LuaValue::Float(_) => num_to_string(state, &shown),
        _ if !method.is_nil() => Err(error(state, "'__tostring' must return a string")),
        LuaValue::Nil => state.intern_str(b"nil"),
        LuaValue::Bool(flag) => state.intern_str(flag.to_string().as_bytes()),
        _ => {
            let (name, address) = (access::metafield(state, value, "__name")?, address(state, value)?);
            let kind = name.as_string().map_or(value.type_name().as_bytes(), |name| name.as_bytes());
            state.intern_str(&[kind, b": ", address.as_bytes()].concat())
        }
    }
}

/// The function's first result.
pub(super) fn call(state: &mut LuaState, function: LuaValue, arguments: &[LuaValue]) -> Outcome<LuaValue> {
    state.check_stack(arguments.len() as i32 + 1)?;
    [function].iter().chain(arguments).for_each(|&value| state.push(value));
    api::call_k(state, arguments.len() as i32, 1, 0, None)?;
    Ok(state.pop())
}

pub(super) fn tostring(state: &mut LuaState) -> Outcome<usize> {
    state.check_arg_any(1)?;
    let text = to_text(state, argument(state, 1))?;
    returning(state, [LuaValue::Str(text)])
}

pub(super) fn print(state: &mut LuaState) -> Outcome<usize> {
    let mut line = Vec::new();
    for index in 1..=api::get_top(state) {
        let text = to_text(state, argument(state, index))?;
        let room = LONGEST_PRINTED.saturating_sub(line.len());
        line.extend((index > 1).then_some(&b'\t').into_iter().chain(text.as_bytes()).take(room));
        meter::charge(state, 4)?;
    }
    meter::charge_bytes(state, line.len())?;
    OUTSIDE.with(|Lua(outside)| outside.print(String::from_utf8_lossy(&line).into_owned()));
    Ok(0)
}

pub(super) fn rawget(state: &mut LuaState) -> Outcome<usize> {
    let table = table_argument(state, 1)?;
    state.check_arg_any(2)?;
    let value = access::raw_get(state, table, argument(state, 2))?;
    returning(state, [value])
}

pub(super) fn rawset(state: &mut LuaState) -> Outcome<usize> {
    let table = table_argument(state, 1)?;
    state.check_arg_any(2)?;
    state.check_arg_any(3)?;
    access::raw_set(state, table, argument(state, 2), argument(state, 3))?;
    returning(state, [LuaValue::Table(table)])
}

pub(super) fn rawlen(state: &mut LuaState, original: &LuaCallable) -> Outcome<usize> {
    let LuaValue::Table(table) = argument(state, 1) else { return original.call(state) };
    let length = access::raw_length(state, table)?;
    returning(state, [LuaValue::Int(length)])
}

/// The collector is told neither of `__gc` nor of `__mode`, so that nothing shows when it runs.
pub(super) fn setmetatable(state: &mut LuaState) -> Outcome<usize> {
    let (table, given) = (table_argument(state, 1)?, argument(state, 2));
    if api::get_top(state) < 2 || !matches!(given, LuaValue::Nil | LuaValue::Table(_)) {
        return Err(wrong_type(state, 2, "nil or table"));
    }
    if !access::metafield(state, LuaValue::Table(table), "__metatable")?.is_nil() {
        return Err(error(state, "cannot change a protected metatable"));
    }
    if let LuaValue::Table(metatable) = given {
        meter::charge(state, access::slots(&metatable) / SLOTS_PER_INSTRUCTION)?;
        let key = access::string(state, b"__mode")?;
        let mode = metatable.get(&key);
        let set_mode = |value| {
            if mode.is_nil() {
            } else {
                metatable.raw_set(key, value)
            }
        };
        set_mode(LuaValue::Bool(false));
        table.set_metatable(Some(metatable));
        set_mode(mode);
    } else {
        table.set_metatable(None);
    }
    returning(state, [LuaValue::Table(table)])
}

pub(super) fn pcall(state: &mut LuaState) -> Outcome<usize> {
    state.check_arg_any(1)?;
    state.push(LuaValue::Bool(true));
    state.insert(1)?;
    match state.protected_call(api::get_top(state) - 2, ALL_RESULTS, 0) {
        Ok(()) => Ok(api::get_top(state) as usize),
        Err(error) if state.sandbox_aborting() => Err(error),
        Err(error) => {
            meter::charge_error(state)?;
            returning(state, [LuaValue::Bool(false), error.into_value()])
        }
    }
}

/// The interpreter would call a handler that fails again and again, for ever.
pub(super) fn xpcall(state: &mut LuaState, call_handled: usize) -> Outcome<usize> {
    if !matches!(argument(state, 2), LuaValue::Function(_)) {
        return Err(wrong_type(state, 2, "function"));
    }
    state.push(LuaValue::Function(LuaClosure::LightC(call_handled)));
    state.insert(1)?;
    pcall(state)
}

/// Takes what `xpcall` takes, and fails with what the handler makes of the error.
pub(super) fn call_handled(state: &mut LuaState) -> Outcome<usize> {
    let (function, handler) = (argument(state, 1), argument(state, 2));
    super::replace_argument(state, 1, handler);
    super::replace_argument(state, 2, function);
    let depth = state.n_ccalls;
    let Err(raised) = api::call_k(state, api::get_top(state) - 2, ALL_RESULTS, 0, None) else {
        return Ok(api::get_top(state) as usize - 1);
    };
    if state.sandbox_aborting() {
        return Err(raised);
    }
    state.n_ccalls = depth;
    // The frames that failed are still there, with their variables to close.
    let above = state.top_idx().0.max(state.current_call_info().top.0);
    state.set_top(lua_types::StackIdx(above));
    Err(LuaError::Runtime(call(state, handler, &[raised.into_value()])?))
}

pub(super) fn next(state: &mut LuaState) -> Outcome<usize> {
    let (table, key) = (table_argument(state, 1)?, argument(state, 2));
    let (entry, price) = table.with_inner(|inner| {
        let (slot, price) = if key.is_nil() { (None, 0) } else { access::find(inner, key) };
        // Only the interpreter can find a key that was removed before the last collection.
        let start = slot.map_or(0, |slot| slot + 1);
        let values = inner
            .array
            .iter()
            .skip(start)
            .chain(inner.node.iter().skip(start.saturating_sub(inner.array.len())).map(|node| &node.value));
        let passed =
            if slot.is_none() && !key.is_nil() { 0 } else { values.take_while(|value| value.is_nil()).count() };
        (table.try_next_pair(&key), price + passed / SLOTS_PER_INSTRUCTION)
    });
    meter::charge(state, price)?;
    match entry? {
        Some((key, value)) => returning(state, [key, value]),
        None => returning(state, [LuaValue::Nil]),
    }
}

pub(super) fn ipairs(state: &mut LuaState, step: usize) -> Outcome<usize> {
    state.check_arg_any(1)?;
    returning(state, [LuaValue::Function(LuaClosure::LightC(step)), argument(state, 1), LuaValue::Int(0)])
}

pub(super) fn ipairs_step(state: &mut LuaState) -> Outcome<usize> {
    let index = super::integer_argument(state, 2)?.wrapping_add(1);
    match access::get(state, argument(state, 1), index)? {
        LuaValue::Nil => returning(state, [LuaValue::Nil]),
        value => returning(state, [LuaValue::Int(index), value]),
    }
}

pub(super) fn pairs(state: &mut LuaState, step: usize) -> Outcome<usize> {
    let method = access::metafield(state, argument(state, 1), "__pairs")?;
    if !method.is_nil() {
        returning(state, [method, argument(state, 1)])?;
        return api::call_k(state, 1, 3, 0, None).map(|()| 3);
    }
    state.check_arg_any(1)?;
    // As in Lua, it is the iterator that refuses what is no table.
    let table = argument(state, 1).as_table().copied().unwrap_or_else(|| state.new_table());
    let (mut keys, mut bytes) = (Vec::new(), 0);
    for (key, _) in access::entries(&table) {
        let rank = match key {
            LuaValue::Int(_) | LuaValue::Float(_) => -4,
            LuaValue::Str(_) => -3,
            LuaValue::Bool(flag) => i64::from(flag) - 2,
            _ => access::serial(state, key)?,
        };
        bytes += access::bytes_in(&key);
        keys.push((rank, key));
    }
    let sorting = (keys.len() + bytes / meter::BYTES_PER_INSTRUCTION) * keys.len().max(1).ilog2() as usize;
    meter::charge(state, (access::slots(&table) + sorting) / SLOTS_PER_INSTRUCTION)?;
    keys.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| order(&a.1, &b.1)));
    // The iterator remembers how many keys it has passed, and then the keys.
    let remembered = [LuaValue::Int(0)].into_iter().chain(keys.into_iter().map(|(_, key)| key)).collect();
    returning(state, [closure(step, remembered), argument(state, 1), LuaValue::Nil])
}

/// Of two keys that are both numbers or both strings.
fn order(a: &LuaValue, b: &LuaValue) -> Ordering {
    // A float that is a key has a fraction, or is larger than any integer.
    let mixed = |n: i64, x: f64| (n as f64).total_cmp(&x).then(0f64.total_cmp(&x));
    match (a, b) {
        (LuaValue::Str(a), LuaValue::Str(b)) => a.as_bytes().cmp(b.as_bytes()),
        (LuaValue::Int(a), LuaValue::Int(b)) => a.cmp(b),
        (LuaValue::Float(a), LuaValue::Float(b)) => a.total_cmp(b),
        (LuaValue::Int(n), LuaValue::Float(x)) => mixed(*n, *x),
        (LuaValue::Float(x), LuaValue::Int(n)) => mixed(*n, *x).reverse(),
        _ => Ordering::Equal,
    }
}

pub(super) fn pairs_step(state: &mut LuaState) -> Outcome<usize> {
    let (table, last) = (table_argument(state, 1)?, argument(state, 2));
    let (passed, searched) = memory(state, |keys| match keys[0].as_int().unwrap_or(0) as usize {
        _ if last.is_nil() => (Some(0), 0),
        passed if passed > 0 && keys[passed] == last => (Some(passed), 0),
        _ => (keys[1..].iter().position(|key| *key == last).map(|index| index + 1), keys.len()),
    });
    meter::charge(state, searched + access::bytes_in(&last) / meter::BYTES_PER_INSTRUCTION)?;
    let mut passed = passed.ok_or_else(|| error(state, "invalid key to 'next'"))?;
    while let Some(key) = memory(state, |keys| keys.get(passed + 1).copied()) {
        passed += 1;
        let value = access::raw_get(state, table, key)?;
        if !value.is_nil() {
            memory(state, |keys| keys[0] = LuaValue::Int(passed as i64));
            return returning(state, [key, value]);
        }
        meter::charge(state, 1)?;
    }
    returning(state, [LuaValue::Nil])
}
