//! `find`, `match`, `gmatch` and `gsub`.

use std::ops::Range;

use lua_types::LuaValue;
use lua_vm::object::num_to_string;
use lua_vm::state::LuaState;

use super::base::call;
use super::pattern::{Capture, Matcher, Trouble};
use super::{argument, closure, error, memory, optional_integer, returning, room_for, string_argument, wrong_type};
use crate::script::lua::meter::{self, Stop};
use crate::script::lua::{Outcome, access};

/// So many of the matcher's steps take about as long as an instruction.
const STEPS_PER_INSTRUCTION: usize = 8;

/// The first match that starts within the range, unless it ends where the last one did.
fn search(
    state: &mut LuaState,
    matcher: &mut Matcher<'_>,
    starts: Range<usize>,
    last: Option<usize>,
) -> Outcome<Option<Range<usize>>> {
    let allowed = meter::remaining() * STEPS_PER_INSTRUCTION;
    matcher.steps_left = allowed;
    let mut attempt =
        |start| matcher.match_at(start).map(|end| end.filter(|_| end != last).map(|end| start..end)).transpose();
    let found = starts.into_iter().find_map(&mut attempt).transpose();
    meter::charge(state, (allowed - matcher.steps_left).div_ceil(STEPS_PER_INSTRUCTION))?;
    found.map_err(|trouble| match trouble {
        Trouble::OutOfSteps => meter::stop(state, Stop::Instructions),
        Trouble::Malformed(message) => error(state, message),
    })
}

/// The offset that the third argument means. It may lie past the end.
fn start_argument(state: &mut LuaState, length: usize) -> Outcome<usize> {
    let position = optional_integer(state, 3)?.unwrap_or(1);
    let size = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    Ok(if position < 0 { length.saturating_sub(size) } else { size.saturating_sub(1).min(length + 1) })
}

/// The pattern without its `^`, and the offset before which a match must start.
fn unanchored(pattern: &[u8], start: usize, length: usize) -> (&[u8], usize) {
    pattern.strip_prefix(b"^").map_or((pattern, length + 1), |rest| (rest, start.min(length) + 1))
}

fn captured(state: &mut LuaState, matcher: &Matcher<'_>, capture: &Capture) -> Outcome<LuaValue> {
    match capture {
        Capture::Open(_) => Err(error(state, "unfinished capture")),
        Capture::Position(offset) => Ok(LuaValue::Int(*offset as i64 + 1)),
        Capture::Text(range) => {
            meter::charge(state, 1).and_then(|_| access::string(state, &matcher.text[range.clone()]))
        }
    }
}

/// The captures, or the whole match if there are none.
fn captures(state: &mut LuaState, matcher: &Matcher<'_>, whole: Option<Range<usize>>) -> Outcome<Vec<LuaValue>> {
    let whole = whole.filter(|_| matcher.captures.is_empty()).map(Capture::Text);
    matcher.captures.iter().chain(&whole).map(|capture| captured(state, matcher, capture)).collect()
}

fn returning_all(state: &mut LuaState, values: &[LuaValue]) -> Outcome<usize> {
    room_for(state, values.len() as u64, "too many captures")?;
    values.iter().for_each(|&value| state.push(value));
    Ok(values.len())
}

pub(super) fn find(state: &mut LuaState) -> Outcome<usize> {
    let (text, pattern) = (string_argument(state, 1)?, string_argument(state, 2)?);
    let (start, bounds) = (start_argument(state, text.len())?, |found: Range<usize>| {
        [found.start + 1, found.end].map(|at| LuaValue::Int(at as i64))
    });
    meter::charge_bytes(state, 4 * pattern.len())?;
    if argument(state, 4).is_truthy() || !pattern.as_bytes().iter().any(|byte| b"^$*+?.([%-".contains(byte)) {
        let found = text.as_bytes().get(start..).and_then(|rest| memchr::memmem::find(rest, pattern.as_bytes()));
        meter::charge_bytes(state, found.unwrap_or(text.len().saturating_sub(start)))?;
        return match found {
            Some(offset) => returning(state, bounds(start + offset..start + offset + pattern.len())),
            None => returning(state, [LuaValue::Nil]),
        };
    }
    let (pattern, before) = unanchored(pattern.as_bytes(), start, text.len());
    let mut matcher = Matcher::new(text.as_bytes(), pattern);
    let Some(found) = search(state, &mut matcher, start..before, None)? else {
        return returning(state, [LuaValue::Nil]);
    };
    let captures = captures(state, &matcher, None)?;
    Ok(returning(state, bounds(found))? + returning_all(state, &captures)?)
}

pub(super) fn first_match(state: &mut LuaState) -> Outcome<usize> {
    let (text, pattern) = (string_argument(state, 1)?, string_argument(state, 2)?);
    let start = start_argument(state, text.len())?;
    let (pattern, before) = unanchored(pattern.as_bytes(), start, text.len());
    let mut matcher = Matcher::new(text.as_bytes(), pattern);
    let Some(found) = search(state, &mut matcher, start..before, None)? else {
        return returning(state, [LuaValue::Nil]);
    };
    let captures = captures(state, &matcher, Some(found))?;
    returning_all(state, &captures)
}

pub(super) fn gmatch(state: &mut LuaState, step: usize) -> Outcome<usize> {
    let (text, pattern) = (string_argument(state, 1)?, string_argument(state, 2)?);
    let start = LuaValue::Int(start_argument(state, text.len())? as i64);
    returning(state, [closure(step, vec![LuaValue::Str(text), LuaValue::Str(pattern), start, LuaValue::Bool(false)])])
}

pub(super) fn gmatch_step(state: &mut LuaState) -> Outcome<usize> {
    let Ok([LuaValue::Str(text), LuaValue::Str(pattern), LuaValue::Int(start), has_matched]) =
        memory(state, |all| <[_; 4]>::try_from(&*all))
    else {
        return Ok(0);
    };
    let (start, mut matcher) = (start as usize, Matcher::new(text.as_bytes(), pattern.as_bytes()));
    let last = has_matched.is_truthy().then_some(start);
    let Some(found) = search(state, &mut matcher, start..text.len() + 1, last)? else { return Ok(0) };
    memory(state, |all| all[2..].copy_from_slice(&[LuaValue::Int(found.end as i64), LuaValue::Bool(true)]));
    let captures = captures(state, &matcher, Some(found))?;
    returning_all(state, &captures)
}

pub(super) fn gsub(state: &mut LuaState) -> Outcome<usize> {
    let (text, written) = (string_argument(state, 1)?, string_argument(state, 2)?);
    let most = optional_integer(state, 4)?.unwrap_or(i64::MAX);
    let replacement = match argument(state, 3) {
        LuaValue::Int(_) | LuaValue::Float(_) => LuaValue::Str(string_argument(state, 3)?),
        given @ (LuaValue::Str(_) | LuaValue::Table(_) | LuaValue::Function(_)) => given,
        _ => return Err(wrong_type(state, 3, "string/function/table")),
    };
    let (pattern, before) = unanchored(written.as_bytes(), 0, text.len());
    let most = if pattern.len() < written.len() { most.min(1) } else { most };
    let (mut matcher, mut result, mut count, mut last) =
        (Matcher::new(text.as_bytes(), pattern), Buffer(Vec::new()), 0, None);
    while count < most {
        let start = last.unwrap_or(0);
        let Some(found) = search(state, &mut matcher, start..before, last)? else { break };
        (count, last) = (count + 1, Some(found.end));
        result.add(state, &text.as_bytes()[start..found.start])?;
        match replacement {
            LuaValue::Str(template) => expand(state, &matcher, found, template.as_bytes(), &mut result)?,
            _ => {
                let captures = captures(state, &matcher, Some(found.clone()))?;
                let value = match replacement {
                    LuaValue::Function(_) => call(state, replacement, &captures)?,
                    _ => access::pay_to_get(replacement, captures[0], state)
                        .and_then(|()| state.table_get_with_tm(&replacement, &captures[0]))?,
                };
                if value.is_truthy() {
                    result.add_value(state, value)?
                } else {
                    result.add(state, &text.as_bytes()[found])?
                }
            }
        }
    }
    let Some(last) = last else { return returning(state, [LuaValue::Str(text), LuaValue::Int(0)]) };
    result.add(state, &text.as_bytes()[last..])?;
    let result = access::string(state, &result.0)?;
    returning(state, [result, LuaValue::Int(count)])
}

/// Adds a replacement string, in which `%0` to `%9` stand for what was matched.
fn expand(
    state: &mut LuaState,
    matcher: &Matcher<'_>,
    whole: Range<usize>,
    mut template: &[u8],
    result: &mut Buffer,
) -> Outcome<()> {
    while let Some(at) = memchr::memchr(b'%', template) {
        result.add(state, &template[..at])?;
        meter::charge(state, 1)?;
        match template.get(at + 1) {
            Some(b'%') => result.add(state, b"%")?,
            Some(&digit @ b'0'..=b'9') => {
                let number = usize::from(digit - b'0');
                match number.checked_sub(1).and_then(|index| matcher.captures.get(index)) {
                    Some(Capture::Text(range)) => result.add(state, &matcher.text[range.clone()])?,
                    Some(other) => captured(state, matcher, other).and_then(|value| result.add_value(state, value))?,
                    None if number <= 1 => result.add(state, &matcher.text[whole.clone()])?,
                    None => return Err(error(state, format!("invalid capture index %{number}"))),
                }
            }
            _ => return Err(error(state, "invalid use of '%' in replacement string")),
        }
        template = &template[at + 2..];
    }
    result.add(state, template)
}

/// A string that is being built, and paid for.
pub(super) struct Buffer(pub Vec<u8>);

impl Buffer {
    pub fn add(&mut self, state: &mut LuaState, bytes: &[u8]) -> Outcome<()> {
        meter::reserve(state, self.0.len() + bytes.len())?;
        // Calls may nest, each with a buffer that the heap knows nothing of. At this price, they stay small together.
        let price = |length: usize| length * 4 / meter::BYTES_PER_INSTRUCTION;
        meter::charge(state, price(self.0.len() + bytes.len()) - price(self.0.len()))?;
        self.0.extend(bytes);
        Ok(())
    }

    fn add_value(&mut self, state: &mut LuaState, value: LuaValue) -> Outcome<()> {
        let text = match value {
            LuaValue::Str(text) => text,
            LuaValue::Int(_) | LuaValue::Float(_) => num_to_string(state, &value)?,
            _ => return Err(error(state, format!("invalid replacement value (a {})", value.type_name()))),
        };
        self.add(state, text.as_bytes())
    }
}
