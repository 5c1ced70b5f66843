//! The `table` library, paying for each element.

use lua_types::{LuaClosure, LuaValue};
use lua_vm::api;
use lua_vm::object::num_to_string;
use lua_vm::state::{LuaCallable, LuaState};

use super::search::Buffer;
use super::{
    argument, check, error, integer_argument, optional_integer, optional_string, returning, returning_bytes, room_for,
    table_argument, wrong_type,
};
use crate::script::lua::{Outcome, access, meter};

/// Moving so many elements takes about as long as an instruction.
const MOVES_PER_INSTRUCTION: i64 = 2;

/// `#` of the first argument.
fn length(state: &mut LuaState) -> Outcome<i64> {
    access::awkward_length(state, argument(state, 1))?.map_or_else(|| state.length_at(1), Ok)
}

/// The first argument, and its length.
fn list(state: &mut LuaState) -> Outcome<(LuaValue, i64)> {
    Ok((LuaValue::Table(table_argument(state, 1)?), length(state)?))
}

/// Copies so many elements, in the order that suits ranges which overlap.
fn copy(
    state: &mut LuaState,
    (source, from): (LuaValue, i64),
    (target, to): (LuaValue, i64),
    count: i64,
) -> Outcome<()> {
    meter::charge(state, usize::try_from(count / MOVES_PER_INSTRUCTION).unwrap_or(usize::MAX))?;
    let is_backwards = source == target && to > from && to.wrapping_sub(from) < count;
    for step in 0..count {
        let offset = if is_backwards { count - 1 - step } else { step };
        let value = access::get(state, source, from.wrapping_add(offset))?;
        access::set(state, target, to.wrapping_add(offset), value)?;
    }
    Ok(())
}

pub(super) fn insert(state: &mut LuaState) -> Outcome<usize> {
    let ((table, length), count) = (list(state)?, api::get_top(state));
    let end = length.wrapping_add(1);
    let position = match count {
        2 => end,
        3 => integer_argument(state, 2)?,
        _ => return Err(error(state, "wrong number of arguments to 'insert'")),
    };
    check(
        state,
        2,
        count == 2 || position.cast_unsigned().wrapping_sub(1) < end.cast_unsigned(),
        "position out of bounds",
    )?;
    copy(state, (table, position), (table, position.wrapping_add(1)), end.saturating_sub(position).max(0))?;
    access::set(state, table, position, argument(state, count)).map(|()| 0)
}

pub(super) fn remove(state: &mut LuaState) -> Outcome<usize> {
    let (table, length) = list(state)?;
    let position = optional_integer(state, 2)?.unwrap_or(length);
    let is_within = position == length || position.cast_unsigned().wrapping_sub(1) <= length.cast_unsigned();
    check(state, 2, is_within, "position out of bounds")?;
    let removed = access::get(state, table, position)?;
    state.push(removed);
    copy(state, (table, position.wrapping_add(1)), (table, position), length.saturating_sub(position).max(0))?;
    access::set(state, table, length.max(position), LuaValue::Nil).map(|()| 1)
}

pub(super) fn move_range(state: &mut LuaState) -> Outcome<usize> {
    let (first, last, to) = (integer_argument(state, 2)?, integer_argument(state, 3)?, integer_argument(state, 4)?);
    let source = LuaValue::Table(table_argument(state, 1)?);
    let target = if argument(state, 5).is_nil() { source } else { LuaValue::Table(table_argument(state, 5)?) };
    if last >= first {
        check(state, 3, first > 0 || last < i64::MAX + first, "too many elements to move")?;
        let count = last - first + 1;
        check(state, 4, to <= i64::MAX - count + 1, "destination wrap around")?;
        copy(state, (source, first), (target, to), count)?;
    }
    returning(state, [target])
}

pub(super) fn concat(state: &mut LuaState) -> Outcome<usize> {
    let ((table, length), between) = (list(state)?, optional_string(state, 2)?);
    let (first, last) = (optional_integer(state, 3)?.unwrap_or(1), optional_integer(state, 4)?.unwrap_or(length));
    let mut joined = Buffer(Vec::new());
    for index in first..=last {
        let part = match access::get(state, table, index)? {
            LuaValue::Str(text) => text,
            number @ (LuaValue::Int(_) | LuaValue::Float(_)) => num_to_string(state, &number)?,
            other => {
                let kind = other.type_name();
                return Err(error(state, format!("invalid value ({kind}) at index {index} in table for 'concat'")));
            }
        };
        meter::charge(state, 1)?;
        joined.add(state, part.as_bytes())?;
        joined.add(state, between.as_ref().filter(|_| index < last).map_or(&[][..], |between| between.as_bytes()))?;
    }
    returning_bytes(state, &joined.0)
}

pub(super) fn unpack(state: &mut LuaState) -> Outcome<usize> {
    let first = optional_integer(state, 2)?.unwrap_or(1);
    let last = optional_integer(state, 3)?.map_or_else(|| length(state), Ok)?;
    if first > last {
        return Ok(0);
    }
    let (table, count) = (argument(state, 1), last.abs_diff(first).saturating_add(1));
    room_for(state, count, "too many results to unpack")?;
    meter::charge(state, count as usize / 4)?;
    for index in first..=last {
        let value = access::get(state, table, index)?;
        state.push(value);
    }
    Ok(count as usize)
}

/// Sorts a plain copy, by a comparison that pays.
pub(super) fn sort(state: &mut LuaState, original: &LuaCallable) -> Outcome<usize> {
    let (table, length) = list(state)?;
    if length <= 1 {
        return Ok(0);
    }
    check(state, 1, length < i32::MAX.into(), "array too big")?;
    let before = match argument(state, 2) {
        LuaValue::Nil => LuaValue::Function(LuaClosure::LightC(state.register_c_function(is_less, true))),
        function @ LuaValue::Function(_) => function,
        _ => return Err(wrong_type(state, 2, "function")),
    };
    meter::reserve(state, (length as usize).saturating_mul(size_of::<LuaValue>()))?;
    meter::charge(state, length as usize)?;
    let sorted = LuaValue::Table(state.new_table_with_sizes(length as u32, 0)?);
    state.push(sorted);
    copy(state, (table, 1), (sorted, 1), length)?;
    let LuaCallable::Bare(sort) = *original else { return Ok(0) };
    let sort = LuaValue::Function(LuaClosure::LightC(state.register_c_function(sort, true)));
    super::base::call(state, sort, &[sorted, before])?;
    copy(state, (sorted, 1), (table, 1), length).map(|()| 0)
}

fn is_less(state: &mut LuaState) -> Outcome<usize> {
    let (a, b) = (argument(state, 1), argument(state, 2));
    meter::charge_bytes(state, access::bytes_in(&a).min(access::bytes_in(&b)))?;
    let is_less = state.less_than(&a, &b)?;
    returning(state, [LuaValue::Bool(is_less)])
}
