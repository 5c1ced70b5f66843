//! The functions that read UTF-8, paying only for the part that they read.

use lua_types::LuaValue;
use lua_vm::state::LuaState;

use super::{
    argument, check, closure, error, integer_argument, memory, optional_integer, returning, room_for, string_argument,
};
use crate::script::lua::{Outcome, meter};

const INVALID: &str = "invalid UTF-8 code";
/// Decoding a byte takes as long as copying so many.
const DECODING: usize = 8;

/// The code point that starts the bytes, and its length. Lua's lax form goes up to six bytes, and allows surrogates.
fn decode(bytes: &[u8], is_lax: bool) -> Option<(u32, usize)> {
    const SMALLEST: [u32; 5] = [0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000];
    let first = *bytes.first()?;
    let length = first.leading_ones() as usize;
    if length == 0 {
        return Some((first.into(), 1));
    }
    let smallest = *SMALLEST.get(length.checked_sub(2)?)?;
    let add = |code: u32, &byte: &u8| is_continuation(Some(&byte)).then(|| code << 6 | u32::from(byte & 0x3f));
    let code = bytes.get(1..length)?.iter().try_fold(u32::from(first & (0x7f >> length)), add)?;
    (code >= smallest && (is_lax || char::from_u32(code).is_some())).then_some((code, length))
}

fn is_continuation(byte: Option<&u8>) -> bool {
    byte.is_some_and(|byte| byte & 0xc0 == 0x80)
}

/// A position from 1, where a negative one counts from the end.
fn position(state: &mut LuaState, index: i32, default: i64, length: usize) -> Outcome<i64> {
    let given = optional_integer(state, index)?.unwrap_or(default);
    Ok(if given < 0 { (given + length as i64 + 1).max(0) } else { given })
}

pub(super) fn len(state: &mut LuaState) -> Outcome<usize> {
    let text = string_argument(state, 1)?;
    let (first, last) = (position(state, 2, 1, text.len())?, position(state, 3, -1, text.len())?);
    check(state, 2, (1..=text.len() as i64 + 1).contains(&first), "initial position out of bounds")?;
    check(state, 3, last <= text.len() as i64, "final position out of bounds")?;
    meter::charge_bytes(state, DECODING * (last - first).max(0) as usize)?;
    let (mut at, mut count, is_lax) = (first as usize - 1, 0, argument(state, 4).is_truthy());
    while at < last as usize {
        let Some((_, length)) = decode(&text.as_bytes()[at..], is_lax) else {
            return returning(state, [LuaValue::Nil, LuaValue::Int(at as i64 + 1)]);
        };
        (at, count) = (at + length, count + 1);
    }
    returning(state, [LuaValue::Int(count)])
}

pub(super) fn codepoint(state: &mut LuaState) -> Outcome<usize> {
    let text = string_argument(state, 1)?;
    let first = position(state, 2, 1, text.len())?;
    let (last, is_lax) = (position(state, 3, first, text.len())?, argument(state, 4).is_truthy());
    check(state, 2, first >= 1, "out of bounds")?;
    check(state, 3, last <= text.len() as i64, "out of bounds")?;
    if first > last {
        return Ok(0);
    }
    room_for(state, last.abs_diff(first) + 1, "string slice too long")?;
    meter::charge_bytes(state, DECODING * (last - first) as usize)?;
    let (mut at, mut count) = (first as usize - 1, 0);
    while at < last as usize {
        let (code, length) = decode(&text.as_bytes()[at..], is_lax).ok_or_else(|| error(state, INVALID))?;
        state.push(LuaValue::Int(code.into()));
        (at, count) = (at + length, count + 1);
    }
    Ok(count)
}

pub(super) fn offset(state: &mut LuaState) -> Outcome<usize> {
    let (text, count) = (string_argument(state, 1)?, integer_argument(state, 2)?);
    let (bytes, end) = (text.as_bytes(), text.len() as i64 + 1);
    let from = position(state, 3, if count >= 0 { 1 } else { end }, bytes.len())?;
    check(state, 3, (1..=end).contains(&from), "position out of bounds")?;
    let (from, skipped) =
        (from as usize - 1, usize::try_from(count.unsigned_abs().saturating_sub(1)).unwrap_or(usize::MAX));
    if count != 0 && is_continuation(bytes.get(from)) {
        return Err(error(state, "initial position is a continuation byte"));
    }
    let starts_one = |&at: &usize| at == 0 || !is_continuation(bytes.get(at));
    let found = match count {
        0 => (0..=from).rev().find(starts_one),
        ..0 => (0..from).rev().filter(starts_one).nth(skipped),
        _ => (from..=bytes.len()).filter(starts_one).nth(skipped),
    };
    meter::charge_bytes(state, DECODING * found.unwrap_or(if count < 0 { 0 } else { bytes.len() }).abs_diff(from))?;
    returning(state, [found.map_or(LuaValue::Nil, |at| LuaValue::Int(at as i64 + 1))])
}

pub(super) fn codes(state: &mut LuaState, step: usize) -> Outcome<usize> {
    let text = string_argument(state, 1)?;
    check(state, 1, !is_continuation(text.as_bytes().first()), INVALID)?;
    let is_lax = LuaValue::Bool(argument(state, 2).is_truthy());
    returning(state, [closure(step, vec![is_lax]), LuaValue::Str(text), LuaValue::Int(0)])
}

pub(super) fn codes_step(state: &mut LuaState) -> Outcome<usize> {
    let (text, last) = (string_argument(state, 1)?, argument(state, 2).as_int().unwrap_or(0));
    let (bytes, last) = (text.as_bytes(), usize::try_from(last).unwrap_or(usize::MAX));
    let next = (last..bytes.len()).find(|&at| !is_continuation(bytes.get(at)));
    meter::charge_bytes(state, DECODING * next.unwrap_or(bytes.len()).saturating_sub(last))?;
    let Some(at) = next else { return Ok(0) };
    match decode(&bytes[at..], memory(state, |is_lax| is_lax[0].is_truthy())) {
        Some((code, length)) if !is_continuation(bytes.get(at + length)) => {
            returning(state, [LuaValue::Int(at as i64 + 1), LuaValue::Int(code.into())])
        }
        _ => Err(error(state, INVALID)),
    }
}
